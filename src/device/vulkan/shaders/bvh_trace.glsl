/* The bvh tracer's trace_closest and trace_shadow, for kernels that trace as they go. */
#include "device/vulkan/shaders/bvh_traversal.glsl"

Ray traced_ray;

Ray traversal_ray() { return traced_ray; }

void traverse(Ray ray, bool is_shadow) {
    traced_ray = ray;
    traversal_begin(ray);
    while (traversal_step(is_shadow)) {}
}

Hit trace_closest(Ray ray) {
    traverse(ray, false);
    return traversal_hit;
}

u32 trace_shadow(Ray ray) {
    traverse(ray, true);
    return traversal_answer;
}

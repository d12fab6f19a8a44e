/* One thread's part of a kernel, in any stage. */
#include "device/vulkan/shaders/launch.glsl"

void trace_closest_batch(const Ray rays[RAY_BATCH], u32 ray_count, bool are_coherent, out Hit hits[RAY_BATCH]) {
    hits[0] = ray_count > 0u ? trace_closest(rays[0]) : hit_none();
}

void trace_shadow_batch(const Ray rays[RAY_BATCH], u32 ray_count, out u32 answers[RAY_BATCH]) {
    answers[0] = ray_count > 0u ? trace_shadow(rays[0]) : SHADOW_BLOCKED;
}

/* A long list is launched as several rows. */
void run_kernel(uvec2 thread, u32 row_length) {
    u32 entry = thread.y * row_length + thread.x;
#if defined(GRID_PIXELS)
    if (thread.x < launch.width && thread.y < launch.height) KERNEL(arguments, thread.x, thread.y);
#elif defined(GRID_LIST)
    if (entry < list_length()) KERNEL(arguments, entry);
#elif defined(GRID_BATCHES)
    if (entry < list_length()) KERNEL(arguments, entry, 1u);
#endif
}

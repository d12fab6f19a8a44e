/* Runs KERNEL in a compute shader. */
#include "device/vulkan/shaders/run_kernel.glsl"

layout(local_size_x = GROUP_WIDTH * GROUP_HEIGHT) in;

void main() {
    uvec2 corner = gl_WorkGroupID.xy * uvec2(GROUP_WIDTH, GROUP_HEIGHT);
#ifdef GRID_TILES
    KERNEL(arguments, corner.x, corner.y);
#else
    u32 lane = gl_LocalInvocationIndex;
    run_kernel(corner + uvec2(lane % GROUP_WIDTH, lane / GROUP_WIDTH), gl_NumWorkGroups.x * GROUP_WIDTH);
#endif
    count_any_hits();
}

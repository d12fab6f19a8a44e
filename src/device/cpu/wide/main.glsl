/* Runs KERNEL in each lane. The group's id is the first lane's pixel or entry, or the corner of a tile. */
layout(push_constant, std430) uniform ArgumentBlock { ARGUMENTS arguments; };

void main() {
#if defined(GRID_TILES)
    KERNEL(arguments, gl_WorkGroupID.x, gl_WorkGroupID.y);
#elif defined(GRID_PIXELS)
    KERNEL(arguments, gl_WorkGroupID.x + gl_LocalInvocationIndex, gl_WorkGroupID.y);
#elif defined(GRID_BATCHES)
    KERNEL(arguments, gl_WorkGroupID.x + gl_LocalInvocationIndex, 1u);
#else
    KERNEL(arguments, gl_WorkGroupID.x + gl_LocalInvocationIndex);
#endif
}

/* The kernel language as glslang sees it. Include math/lang.h instead. */
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require

#define KERNEL_FN
#define CONST const
#define STRUCT(Name) struct Name
#define BUFFER(Name, Type, alignment)                                                                                  \
    layout(buffer_reference, std430, buffer_reference_align = alignment) buffer Name { Type at[]; }
#define READ_BUFFER(Name, Type, alignment)                                                                             \
    layout(buffer_reference, std430, buffer_reference_align = alignment) restrict readonly buffer Name { Type at[]; }
#define UNROLL [[unroll]]
#define NO_UNROLL [[dont_unroll]]
#define BUFFER_CAST(Name, other) Name(other)
#define UNUSED
#define OUT out
#define GROUP_SHARED shared
#define GROUP_FOR(i, count) for (u32 i = gl_LocalInvocationIndex; i < (count); i += GROUP_WIDTH * GROUP_HEIGHT)
#define group_barrier() barrier()
#define PREFETCH(place)
#define f32 float
#define i32 int
#define u32 uint
#define atomic_max(place, value) atomicMax(place, value)
#define atomic_add(place, amount) atomicAdd(place, amount)

#ifdef WITH_POLYNOMIAL_ATAN2
#include "math/atan2.h"
#define atan2 polynomial_atan2
#else
f32 atan2(f32 y, f32 x) { return x == 0.0f && y == 0.0f ? 0.0f : atan(y, x); }
#endif

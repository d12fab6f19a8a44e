/* What the processor's vectors supply to the kernels; see kernel/device.h. tools/widen turns a call of a function named
 * wide_* into one of its namesake in lanes.h, so their bodies here are never run. */
#extension GL_EXT_spirv_intrinsics : require
#define WITH_POLYNOMIAL_ATAN2
#include "kernel/frame_data.h"

layout(binding = 0, std430) uniform ParameterBlock { Parameters parameters; };

#ifdef NEEDS_REPLAYS
#define COMPILED_FEATURES ALL_FEATURES
#else
#define COMPILED_FEATURES (ALL_FEATURES & ~HOOK_REPLAY)
#endif
#define RAY_BATCH 1u
#define SCENE parameters.scene
#define FRAME parameters.frame
#define GROUP_HEIGHT 1u /* the build gives the width: a thread for each lane */

#include "kernel/device.h"
#undef OUT /* tools/widen copies no argument back */

/* SPIR-V for Vulkan has no prefetch, so OpLifetimeStart stands for one. */
spirv_instruction(id = 256) void prefetch(spirv_by_reference f32 place, spirv_literal i32 size);
spirv_instruction(id = 256) void prefetch(spirv_by_reference vec4 place, spirv_literal i32 size);
spirv_instruction(id = 256) void prefetch(spirv_by_reference uvec4 place, spirv_literal i32 size);
#undef PREFETCH
#define PREFETCH(place) prefetch(place, 0)

vec4 wide_texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level) { return vec4(0.0f); }
Hit wide_trace_closest(Ray ray) { return hit_none(); }
u32 wide_trace_shadow(Ray ray) { return SHADOW_CLEAR; }
void wide_count(u32 counter, u32 amount) {}

vec4 texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level) { return wide_texture_fetch(image, sampler_index, uv, level); }
Hit trace_closest(Ray ray) { return wide_trace_closest(ray); }
#define trace_closest_batch(rays, ray_count, are_coherent, hits) if (ray_count > 0u) hits[0] = trace_closest(rays[0])
u32 trace_shadow(Ray ray) { return wide_trace_shadow(ray); }
void count(u32 counter, u32 amount) { wide_count(counter, amount); }

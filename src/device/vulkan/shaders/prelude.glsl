/* What Vulkan supplies to the kernels in every stage; see kernel/device.h. */
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

#include "device/vulkan/tracer_data.h"

layout(constant_id = 0) const u32 COMPILED_FEATURES = ALL_FEATURES;
layout(set = 0, binding = 0) uniform sampler samplers[SAMPLER_COUNT];
layout(set = 0, binding = 1) uniform texture2D textures[];
layout(set = 1, binding = 0, std430) uniform UniformBlock { Uniforms uniforms; };

#define RAY_BATCH 1u
#define SCENE uniforms.parameters.scene
#define FRAME uniforms.parameters.frame
#define TRACER uniforms.tracer

#include "kernel/device.h"

vec4 texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level) {
    return textureLod(nonuniformEXT(sampler2D(textures[nonuniformEXT(image)], samplers[nonuniformEXT(sampler_index)])), uv, level);
}

void texture_prefetch(u32 image, vec2 uv, f32 level) {}

void add_to_counter(u32 counter, u32 amount) {
#ifdef COMPUTE_STAGE /* other stages need not have subgroup operations */
    amount = subgroupAdd(amount);
    if (!subgroupElect()) return;
#endif
    if (amount != 0u) atomicAdd(TRACER.counters.at[counter], amount);
}

/* A subgroup operation inside a traversal slows it by a fifth, even one that never runs. So a thread of a compute shader
 * counts its any-hit tests by itself, and adds them as it ends. */
u32 thread_any_hits = 0u;

void count(u32 counter, u32 amount) {
#ifdef COMPUTE_STAGE
    if (counter == COUNTER_ANYHIT_INVOCATIONS) {
        thread_any_hits += amount;
        return;
    }
#endif
    add_to_counter(counter, amount);
}

void count_any_hits() {
    if (thread_any_hits != 0u) add_to_counter(COUNTER_ANYHIT_INVOCATIONS, thread_any_hits);
}

/* What each device supplies to the kernels: all that truly differs between them.
 *
 * Before any kernel is included, the device also defines SCENE and FRAME, which name the SceneData and FrameData of the
 * running dispatch; COMPILED_FEATURES, a constant mask of the features that the kernel can handle; and RAY_BATCH, the
 * number of rays that one thread likes to trace together. */
#ifndef KERNEL_DEVICE_H
#define KERNEL_DEVICE_H

#include "kernel/counters.h"
#include "kernel/frame_data.h"

/* Trilinear, with sRGB decoded. `level` may lie outside the image's levels. */
vec4 texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level);
/* A hint that such a fetch will follow. */
void texture_prefetch(u32 image, vec2 uv, f32 level);

/* Only in kernels that the table marks as tracing. They ask kernel/material/any_hit.h about parts that are not opaque.
 * A batch's rays do not cull. */
Hit trace_closest(Ray ray);
u32 trace_shadow(Ray ray);
void trace_closest_batch(const Ray rays[RAY_BATCH], u32 ray_count, bool are_coherent, OUT Hit hits[RAY_BATCH]);
void trace_shadow_batch(const Ray rays[RAY_BATCH], u32 ray_count, OUT u32 answers[RAY_BATCH]);

/* Adds to one of the frame's counters. */
void count(u32 counter, u32 amount);

/* The constant bound lets a GPU, whose batches hold one ray, keep its arrays in registers. */
#define FOR_BATCH(i, count) for (u32 i = 0u; i < RAY_BATCH && i < (count); i++)

KERNEL_FN bool is_in_use(u32 feature) {
    bool is_fixed =
        !has_flag(COMPILED_FEATURES, FORM_IS_GENERAL) && has_flag(COMPILED_FEATURES & FIXED_FEATURES, feature);
    return is_fixed || has_flag(FRAME.features, feature);
}

/* A macro, so that a driver drops what a kernel does not need before it inlines anything. */
#define has_feature(feature) ((COMPILED_FEATURES & (feature)) != 0u && is_in_use(feature))
KERNEL_FN bool frame_has(u32 flag) { return has_flag(FRAME.flags, flag); }

/* For the counters that are not always on. */
KERNEL_FN void count_on_request(u32 counter, bool happened) {
    if (frame_has(FRAME_COUNTS) && happened) count(counter, 1u);
}

#endif

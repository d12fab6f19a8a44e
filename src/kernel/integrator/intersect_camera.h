/* Tracing the camera's rays. */
#ifndef KERNEL_INTEGRATOR_INTERSECT_CAMERA_H
#define KERNEL_INTEGRATOR_INTERSECT_CAMERA_H

#include "kernel/backdrop/background.h"
#include "kernel/material/any_hit.h"
#include "kernel/path/radiance.h"

STRUCT(IntersectCamera) {
    Wave wave;
    HitBuffer hits;    /* for each slot */
    RadianceSums sums; /* a still's, which it clears */
};

KERNEL_FN void clear_sums(RadianceSums sums, u32 slot) {
    sums.totals.at[slot] = vec4(0.0f);
    for (u32 i = 0u; has_feature(HOOK_LIGHT_GROUPS) && i < FRAME.light_group_count; i++)
        sums.groups.at[slot * FRAME.light_group_count + i] = vec4(0.0f);
    if (!frame_has(FRAME_SPLITS_LOBES)) return;
    sums.lobes.at[slot] = uvec4(0u, 0u, 0u, 0u);
    sums.emission.at[slot] = uvec2(0u, 0u);
}

/* Kernel, over batches of the wave's samples. */
KERNEL_FN void intersect_camera(IntersectCamera pass, u32 first, u32 ray_count) {
    Ray rays[RAY_BATCH];
    Hit hits[RAY_BATCH];
    u32 slots[RAY_BATCH];
    FOR_BATCH(i, ray_count) {
        PixelSample pixel = wave_sample(pass.wave, first + i);
        slots[i] = pixel.slot;
        rays[i] = view_clip(FRAME.view, camera_ray(pass.wave, pixel));
    }
    trace_closest_batch(rays, ray_count, true, hits);
    FOR_BATCH(i, ray_count) {
        /* Culling slows a tracer and few rays need it, so those that do are traced again. */
        bool is_passed = SCENE.has_culling != 0u && hits[i].triangle != NONE && is_culled(hits[i], rays[i].direction);
        for (u32 tries = 0u; (is_passed || is_hidden_light(hits[i])) && tries < HIDDEN_LIGHT_LIMIT; tries++) {
            if (!is_passed) rays[i] = ray_beyond(rays[i], hits[i]);
            rays[i].flags = RAY_CULLS;
            hits[i] = trace_closest(rays[i]);
            is_passed = false;
        }
        pass.hits.at[slots[i]] = hits[i];
        if (!has_feature(HOOK_REALTIME)) clear_sums(pass.sums, slots[i]);
    }
    count(COUNTER_PRIMARY_RAYS, ray_count);
}

#endif

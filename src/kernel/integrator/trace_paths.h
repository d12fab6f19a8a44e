/* The path loop: a unidirectional path tracer with next-event estimation. Start reading the integrator here.
 *
 * A thread takes a batch of paths through each stage together. On the CPU that lets one stage prefetch for the next,
 * and lets rays go in packets. A GPU's batch is one path; it mostly runs the same stages as a wavefront instead
 * (wavefront.h). */
#ifndef KERNEL_INTEGRATOR_TRACE_PATHS_H
#define KERNEL_INTEGRATOR_TRACE_PATHS_H

#include "kernel/integrator/shade.h"
#include "kernel/integrator/start_path.h"
#include "kernel/path/subsurface_walk.h"
#include "kernel/path/transmittance.h"

KERNEL_FN void prefetch_texels(Path path, Hit hit) {
    u32 material = hit_material(hit);
    if (SCENE.materials.at[material].textured == 0u || path.bounces >= FRAME.max_bounces) return;
    if (has_feature(HOOK_REALTIME) && path.depth == 0u) return;
    TexturePoint point = surface_at(hit, path.ray, path.cone_width, path.cone_spread).point;
    for (u32 slots = point.textured; slots != 0u; slots &= slots - 1u) {
        Binding binding = slot_binding(material, u32(findLSB(slots)));
        vec3 place = binding_place(binding, binding_uv(binding, point));
        texture_prefetch(binding.image, place.xy, place.z);
    }
}

/* Kernel, over batches of the wave's samples. */
KERNEL_FN void trace_paths(Integrator integrator, u32 first, u32 sample_count) {
    Path paths[RAY_BATCH];
    Hit hits[RAY_BATCH];
    u32 path_count = 0u, shadow_ray_total = 0u, ray_total = 0u;
    FOR_BATCH(i, sample_count) {
        PathStart start = start_path(integrator, first + i);
        paths[path_count % RAY_BATCH] = start.path;
        hits[path_count % RAY_BATCH] = start.hit;
        if (start.exists) path_count++;
    }
    while (path_count > 0u) {
        if (RAY_BATCH > 1u) {
            FOR_BATCH(i, path_count) if (hits[i].triangle != NONE) prefetch_vertices(hits[i]);
            FOR_BATCH(i, path_count) if (hits[i].triangle != NONE) prefetch_texels(paths[i], hits[i]);
        }
        ShadowRay shadows[RAY_BATCH];
        u32 slots[RAY_BATCH], shadow_count = 0u, survivors = 0u;
        FOR_BATCH(i, path_count) {
            ScatterResult result = shade(integrator, paths[i], hits[i]);
            if (carries_light(result.shadow.contribution.radiance)) {
                slots[shadow_count % RAY_BATCH] = paths[i].slot;
                shadows[shadow_count++ % RAY_BATCH] = result.shadow;
            }
            if (result.continues && is_below_surface(result.path)) {
                result.path = subsurface_walk(result.path, hits[i]);
                result.continues = max_component(result.path.throughput) > 0.0f;
            }
            if (result.continues) paths[survivors++ % RAY_BATCH] = result.path;
        }
        path_count = survivors;

        Ray rays[RAY_BATCH];
        u32 answers[RAY_BATCH];
        FOR_BATCH(i, shadow_count) rays[i] = shadows[i].ray;
        trace_shadow_batch(rays, shadow_count, answers);
        FOR_BATCH(i, shadow_count) {
            shadows[i].contribution.radiance *= shadow_transmittance(shadows[i], answers[i]);
            deposit(integrator.sums, slots[i], shadows[i].contribution);
        }

        FOR_BATCH(i, path_count) rays[i] = paths[i].ray;
        trace_closest_batch(rays, path_count, false, hits);
        FOR_BATCH(i, path_count) if (hits[i].triangle != NONE) PREFETCH(SCENE.triangles.at[hits[i].triangle]);
        shadow_ray_total += shadow_count;
        ray_total += path_count;
    }
    count_path_rays(shadow_ray_total, ray_total);
}

#endif

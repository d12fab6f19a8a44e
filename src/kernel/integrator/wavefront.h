/* The stages of trace_paths.h as a wavefront (Laine, Karras and Aila 2013): one kernel for each, over queues.
 *
 * In each round, sort_paths sorts the paths by the class of what they hit, a kernel for each class shades them, and the
 * kernels of intersect.h trace the rays that this gives. Paths that have left the scene end in sort_paths.
 *
 * The place of a path that ends stays empty. Filling it with a new sample scatters neighbouring pixels over the pool,
 * which was measured to cost more than fuller rounds gain. */
#ifndef KERNEL_INTEGRATOR_WAVEFRONT_H
#define KERNEL_INTEGRATOR_WAVEFRONT_H

#include "kernel/integrator/path_pool.h"
#include "kernel/integrator/shade.h"
#include "kernel/integrator/start_path.h"
#include "kernel/path/queue.h"

STRUCT(Wavefront) {
    Integrator integrator;
    PathPool pool;
    U32Input entries; /* of the queue that the kernel runs over, if `has_entries`; else it runs over all paths */
    IndexQueue plain, layered, traced;
    ShadowQueue shadows;
    u32 has_entries;
    u32 is_first_round; /* paths are then not yet stored, but made from their numbers */
};

KERNEL_FN u32 wavefront_index(Wavefront pass, u32 entry) {
    return pass.has_entries != 0u ? pass.entries.at[entry] : entry;
}

KERNEL_FN Path stored_path(Wavefront pass, u32 index) {
    u32 number = path_number(pass.integrator, index);
    PixelSample pixel = wave_sample(pass.integrator.wave, number);
    if (has_feature(HOOK_REPLAY)) {
        pixel.slot = first_slot(pass.integrator.wave) + number;
        pixel.points = shift_reservoir(pass.integrator.shift, pixel.slot).points;
    }
    return pool_load(pass.pool, index, pixel);
}

/* Kernel. Plain materials have a kernel of their own, which needs fewer registers. */
KERNEL_FN void sort_paths(Wavefront pass, u32 entry) {
    u32 index = wavefront_index(pass, entry);
    bool is_first = pass.is_first_round != 0u;
    Integrator integrator = pass.integrator;
    Hit hit = is_first ? integrator.camera_hits.at[wave_sample(integrator.wave, path_number(integrator, index)).slot]
                       : pass.pool.hits.at[index];
    bool in_volume = has_feature(FEATURE_RARE_LAYERS) &&
                     medium_scatters(is_first ? SCENE.camera_medium : top_medium(pool_media(pass.pool, index)));
    if (in_volume || (hit.triangle != NONE && has_layers(SCENE.materials.at[hit_material(hit)].flags)))
        queue_append(pass.layered, index);
    else if (hit.triangle != NONE || is_first)
        queue_append(pass.plain, index);
    else
        shade_background(integrator, stored_path(pass, index));
}

/* Kernel, over one class of paths. */
KERNEL_FN void shade_paths(Wavefront pass, u32 entry) {
    u32 index = wavefront_index(pass, entry);
    PathStart arrived;
    if (pass.is_first_round != 0u) {
        arrived = start_path(pass.integrator, index);
        if (!arrived.exists) return;
    } else {
        arrived.path = stored_path(pass, index);
        arrived.hit = pass.pool.hits.at[index];
    }
    ScatterResult result = shade(pass.integrator, arrived.path, arrived.hit);
    bool lights = carries_light(result.shadow.contribution.radiance);
    if (lights) queue_shadow_ray(pass.shadows, result.shadow, arrived.path.slot);
    if (result.continues) {
        pool_store(pass.pool, index, result.path);
        if (is_below_surface(result.path)) pass.pool.hits.at[index] = arrived.hit;
        queue_append(pass.traced, index);
    }
    count_path_rays(lights ? 1u : 0u, result.continues ? 1u : 0u);
}

#endif

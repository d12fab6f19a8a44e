/* The stages of trace_paths.h as a wavefront (Laine, Karras and Aila 2013): one kernel for each, over queues.
 *
 * In each round, sort_paths and start_paths sort the paths by the class of what they hit, a kernel for each class
 * shades them, and the kernels of intersect.h trace the rays that this gives. In a still, a path that ends frees its
 * place in the pool, and the next round starts a new sample there. */
#ifndef KERNEL_INTEGRATOR_WAVEFRONT_H
#define KERNEL_INTEGRATOR_WAVEFRONT_H

#include "kernel/integrator/path_pool.h"
#include "kernel/integrator/shade.h"
#include "kernel/integrator/start_path.h"
#include "kernel/path/queue.h"

/* Marks the index of a path that has only just started. It is not stored, but made again from its sample's number. */
CONST u32 NEW_PATH = 0x80000000u;

STRUCT(Wavefront) {
    Integrator integrator;
    PathPool pool;
    U32Input entries; /* of the queue that the kernel runs over */
    IndexQueue plain, layered, traced, freed;
    ShadowQueue shadows;
    u32 is_first_round;    /* start_paths then runs over the whole pool, not over a queue */
    u32 regenerates;       /* the wave has more samples than the pool has places */
    U32Buffer next_sample; /* the number of the first that is yet to start */
};

KERNEL_FN void free_path(Wavefront pass, u32 index) {
    if (pass.regenerates != 0u) queue_append(pass.freed, index);
}

/* Plain materials have a kernel of their own, which needs fewer registers. */
KERNEL_FN void queue_for_shading(Wavefront pass, u32 index, Hit hit, bool may_scatter_in_volume) {
    if (may_scatter_in_volume || (has_feature(FEATURE_LAYERS) && hit.triangle != NONE &&
                                  has_layers(SCENE.materials.at[hit_material(hit)].flags)))
        queue_append(pass.layered, index);
    else
        queue_append(pass.plain, index);
}

/* Kernel, over the free places of the pool. */
KERNEL_FN void start_paths(Wavefront pass, u32 entry) {
    u32 index = entry, number = entry;
    if (pass.is_first_round == 0u) {
        index = pass.entries.at[entry];
        number = atomic_add(pass.next_sample.at[0], 1u);
        if (number >= FRAME.width * pass.integrator.wave.row_count * pass.integrator.wave.sample_count) return;
    }
    PathStart start = start_path(pass.integrator, number);
    if (!has_feature(HOOK_REALTIME)) pass.pool.extras.at[index] = uvec2(number, 0u);
    if (start.exists) queue_for_shading(pass, index | NEW_PATH, start.hit, path_may_scatter_in_volume(start.path));
}

/* Kernel, over the paths whose rays were traced. It finishes those that have left the scene. */
KERNEL_FN void sort_paths(Wavefront pass, u32 entry) {
    u32 index = pass.entries.at[entry];
    Hit hit = pass.pool.hits.at[index];
    bool in_volume = has_feature(FEATURE_RARE_LAYERS) && medium_scatters(top_medium(pool_media(pass.pool, index)));
    if (hit.triangle != NONE || in_volume) {
        queue_for_shading(pass, index, hit, in_volume);
    } else {
        shade_background(pass.integrator, pool_load(pass.pool, pass.integrator.wave, index));
        free_path(pass, index);
    }
}

/* Kernel, over one class of paths. */
KERNEL_FN void shade_paths(Wavefront pass, u32 entry) {
    u32 index = pass.entries.at[entry] & ~NEW_PATH;
    PathStart arrived;
    if (has_flag(pass.entries.at[entry], NEW_PATH)) {
        arrived = start_path(pass.integrator, pool_sample_number(pass.pool, index));
    } else {
        arrived.path = pool_load(pass.pool, pass.integrator.wave, index);
        arrived.hit = pass.pool.hits.at[index];
    }
    ScatterResult result = shade(pass.integrator, arrived.path, arrived.hit);
    bool lights = carries_light(result.shadow.contribution.radiance);
    if (lights) queue_shadow_ray(pass.shadows, result.shadow, arrived.path.slot);
    if (result.continues) {
        pool_store(pass.pool, index, result.path);
        queue_append(pass.traced, index);
    } else {
        free_path(pass, index);
    }
    count(COUNTER_SHADOW_RAYS, lights ? 1u : 0u);
    count(COUNTER_SECONDARY_RAYS, result.continues ? 1u : 0u);
}

#endif

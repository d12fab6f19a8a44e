/* Where all that is not a plain path tracer attaches to the integrator. Each hook is fixed when a kernel is compiled,
 * and does nothing unless its HOOK_* is on.
 *
 *     HOOK_REALTIME  reads the first hit from the G-buffer, follows each pixel's plan, and records hit distances
 *     HOOK_GUIDING   guides directions, the choice of lights and Russian roulette, and records vertices to train on
 *     HOOK_CACHE     ends paths in the radiance cache
 *     HOOK_RESTIR    leaves the first light sample to DI, and records the reconnection vertex for GI and PT
 *     HOOK_REPLAY    runs the paths of PT's shifts in place of the camera's
 *     HOOK_BACKDROP  starts a still's paths from the shadow catcher, and lets those through glass show the background
 */
#ifndef KERNEL_INTEGRATOR_HOOKS_H
#define KERNEL_INTEGRATOR_HOOKS_H

#include "kernel/backdrop/samples.h"
#include "kernel/cache/gradient.h"
#include "kernel/cache/record.h"
#include "kernel/gbuffer/plan.h"
#include "kernel/gbuffer/replacement.h"
#include "kernel/guiding/guide.h"
#include "kernel/restir/shift.h"

/* A path that was guided towards light has a low throughput, and is worth more than that says. */
CONST f32 GUIDED_THROUGHPUT_SCALE = 3.0f;
CONST f32 LEAST_LIGHT_SURVIVAL = 0.05f;

STRUCT(RealtimeHook) {
    Uvec4Input materials; /* of the first hits */
    U32Input plans;
    U32Buffer hit_distances; /* pack_coarse of the distance to the next hit along each lobe, or 0 */
};

/* All that the integrator's stages read and write. */
STRUCT(Integrator) {
    Wave wave;
    HitInput camera_hits;
    RadianceSums sums;
    RealtimeHook realtime;
    Guiding guiding;
    RadianceCache cache;
    CacheRecordBuffer cache_records;
    u32 trains_cache;
    Uvec4Buffer reconnections; /* kernel/restir/reconnection.h */
    Shift shift;
    U32Input listed; /* if `has_list`: which samples of the wave the path loop runs, or which pixels it replays */
    u32 has_list;
    BackdropHook backdrop;
};

KERNEL_FN bool has_frame_plan() { return has_feature(HOOK_REALTIME) && !has_feature(HOOK_REPLAY); }
KERNEL_FN f32 light_so_far(Integrator integrator, Path path) {
    return average(integrator.sums.totals.at[path.slot].xyz);
}
KERNEL_FN bool trains_guiding(Integrator integrator, Path path) {
    return has_feature(HOOK_GUIDING) && !has_feature(HOOK_REALTIME) && is_recorded(integrator.guiding, path);
}

KERNEL_FN void count_path_rays(u32 shadow_rays, u32 onward_rays) {
    count(has_feature(HOOK_REPLAY) ? COUNTER_PT_VISIBILITY_RAYS : COUNTER_SHADOW_RAYS, shadow_rays);
    count(has_feature(HOOK_REPLAY) ? COUNTER_PT_VISIBILITY_RAYS : COUNTER_SECONDARY_RAYS, onward_rays);
}

/* What is known about the lights in a cell of the guiding field. */
KERNEL_FN LearntLights hook_lights(Integrator integrator, u32 cell) {
    return field_lights(integrator.guiding.field, has_feature(HOOK_GUIDING) ? cell : NONE);
}

/* Amends a path that is about to start from the camera. */
KERNEL_FN PathStart hook_start(Integrator integrator, PathStart start) {
    if (uses_backdrop(integrator.backdrop)) return backdrop_start(integrator.backdrop, start);
    if (!has_feature(HOOK_REALTIME)) return start;
    u32 samples = integrator.realtime.plans.at[start.path.slot] & PLAN_SAMPLES_MASK;
    start.path.throughput = vec3(1.0f / f32(samples));
    start.exists = start.hit.triangle != NONE || SCENE.camera_medium != 0u;
    if (has_feature(HOOK_RESTIR) && frame_has(FRAME_RESTIR_INDIRECT))
        forget_reconnection(integrator.reconnections, start.path.slot);
    return start;
}

/* At the end of each segment. */
KERNEL_FN void hook_arrive(Integrator integrator, Path path, f32 distance) {
    if (trains_guiding(integrator, path)) {
        record_arrival(integrator.guiding, path, light_so_far(integrator, path));
        if (integrator.trains_cache != 0u) record_cache_arrival(integrator.cache_records, path);
    }
    if (has_frame_plan() && path_has(path, PATH_RECORDS_DISTANCE)) {
        vec2 distances = unpack_coarse(integrator.realtime.hit_distances.at[path.slot]);
        bool specular = average(path.specular_fraction) > 0.5f;
        integrator.realtime.hit_distances.at[path.slot] =
            pack_coarse(specular ? distances.x : distance, specular ? distance : distances.y);
    }
}

KERNEL_FN MaterialInputs hook_material(Integrator integrator, Path path, Surface surface) {
    if (!has_feature(HOOK_REALTIME) || path.depth > 0u) return material_inputs(surface);
    if (has_feature(HOOK_REPLAY)) return unpack_material_inputs(shift_material(integrator.shift, path.slot));
    return unpack_material_inputs(integrator.realtime.materials.at[path.slot]);
}

/* Whether the path adds the emission that it finds. */
KERNEL_FN bool hook_gathers_emission(Path path) {
    return !has_feature(HOOK_REALTIME) || !path_has(path, PATH_FOLLOWS_GBUFFER);
}

/* A frame's training paths keep what they find beyond the gradients' depth out of the signals. */
KERNEL_FN u32 signal_channel(u32 channel, u32 depth, u32 bounces) {
    if (channel != CHANNEL_SCATTERED) return channel;
    if (!has_feature(HOOK_REALTIME) && depth > GRADIENT_DEPTH) return CHANNEL_EMISSION;
    return bounces <= 1u ? CHANNEL_DIRECT : CHANNEL_SCATTERED;
}

/* Sorts light that has scattered `bounces` times, from the path's vertex number `depth`, into its channel. */
KERNEL_FN Contribution hook_contribution(Path path, Contribution found, u32 depth, u32 bounces, u32 emitter) {
    u32 shown = FRAME.light_filter;
    if (has_feature(HOOK_GUIDING) && frame_has(FRAME_SPLITS_DIRECT))
        found.channel = signal_channel(found.channel, depth, bounces);
    found.channel = with_light_group(found.channel, emitter);
    if (shown != SHOW_ALL_LIGHT && !(shown == SHOW_DIRECT_LIGHT && bounces == 1u) &&
        !(shown == SHOW_INDIRECT_LIGHT && bounces > 1u) &&
        !(shown == SHOW_ENVIRONMENT_LIGHT && emitter == SCENE.environment_emitter))
        found.radiance = vec3(0.0f);
    if (has_feature(HOOK_RESTIR)) found = restir_sort_light(path, found, depth);
    if (has_feature(HOOK_REPLAY)) found = replay_keep_light(path, found);
    return found;
}

/* Amends emission that a path has found. `light_pdf` is that of the light sample which competes with it. */
KERNEL_FN Contribution hook_emission(Integrator integrator, Path path, Emission emission, f32 light_pdf,
                                     Contribution found) {
    if (has_feature(HOOK_RESTIR))
        found = restir_weigh_emission(integrator.reconnections, path, emission, light_pdf, found);
    return hook_contribution(path, found, path.depth, path.bounces, emission.emitter);
}

/* Amends the path that has reached a vertex. */
KERNEL_FN Path hook_enter(Integrator integrator, PathVertex vertex) {
    if (has_feature(HOOK_RESTIR) && !has_feature(HOOK_REPLAY) && reconnects_as_matte(vertex))
        return record_matte_reconnection(integrator.reconnections, vertex);
    return vertex.path;
}

/* Adds what the cache holds, if the path ends there. */
KERNEL_FN bool ends_in_cache(Integrator integrator, PathVertex vertex) {
    Path path = vertex.path;
    /* A path that PT may replay in another pixel must not depend on its own. */
    bool may_end_early = has_frame_plan() && !may_be_replayed(path);
    f32 pixel_light = 0.0f;
    if (may_end_early) pixel_light = planned_light(integrator.realtime.plans.at[path.slot]);
    if (has_feature(HOOK_RESTIR) && may_end_early && path_has(path, PATH_IS_SUFFIX))
        pixel_light = ratio(pixel_light, luminance(prefix_throughput(integrator.reconnections, path.slot)));
    CachedLight cached = cached_light(integrator.cache, vertex, pixel_light);
    if (!cached.ends_path) return false;
    Contribution found = contribution_of(cached.radiance, path.specular_fraction, CHANNEL_SCATTERED);
    deposit(integrator.sums, path.slot, hook_contribution(path, found, path.depth + 1u, path.bounces + 2u, NONE));
    return true;
}

/* What is done at a vertex. */
STRUCT(Strategy) {
    bool ends_path; /* with hook_last_ray */
    bool samples_light;
    bool reconnects; /* it is ReSTIR's reconnection vertex */
    Guide guide;
};

KERNEL_FN Strategy hook_vertex(Integrator integrator, PathVertex vertex) {
    Path path = vertex.path;
    Strategy strategy;
    strategy.ends_path = strategy.reconnects = false;
    strategy.samples_light = true;
    strategy.guide = no_guide(path);
    if (FRAME.light_filter == SHOW_BOUNCE_COUNT && path.bounces < FRAME.max_bounces)
        deposit(integrator.sums, path.slot, contribution_of(vec3(1.0f), vec3(0.0f), CHANNEL_SCATTERED));
    if (trains_guiding(integrator, path)) {
        record_vertex(integrator.guiding, vertex, light_so_far(integrator, path));
        if (integrator.trains_cache != 0u)
            record_cache_vertex(integrator.cache_records, vertex, integrator.sums.totals.at[path.slot].xyz);
    }
    if (has_feature(HOOK_RESTIR)) {
        strategy.reconnects = is_reconnection_vertex(vertex);
        strategy.samples_light = !is_lit_by_reservoir(path);
    }
    if (has_feature(HOOK_REPLAY)) {
        strategy.ends_path = strategy.reconnects || replay_reconnects(integrator.shift, path);
        strategy.samples_light = path_has(path, PATH_REPLAYS_LIGHT) && path.depth > 0u;
    }
    if (has_feature(HOOK_CACHE) && !strategy.ends_path) strategy.ends_path = ends_in_cache(integrator, vertex);
    if (has_feature(HOOK_GUIDING) && integrator.guiding.guides != 0u && !strategy.ends_path)
        strategy.guide = guide_at(integrator.guiding.field, vertex);
    /* What PT may replay in a later frame must not depend on what the field knows now. */
    if (has_feature(HOOK_RESTIR) && may_be_replayed(path) && !strategy.reconnects) {
        strategy.guide.probability = 0.0f;
        if (path.depth > 0u) strategy.guide.cell = NONE;
    }
    return strategy;
}

KERNEL_FN ShadowRay hook_last_ray(Integrator integrator, PathVertex vertex) {
    if (!has_feature(HOOK_REPLAY) || !replay_reconnects(integrator.shift, vertex.path)) return no_shadow_ray();
    return reconnect(vertex, shift_reservoir(integrator.shift, vertex.path.slot));
}

/* Indirect light that is dimmer than its pixel does not always get a shadow ray. Gives its weight, which may be 0. */
KERNEL_FN f32 light_roulette(u32 plan, Path path, vec3 radiance) {
    f32 pixel_light = planned_light(plan);
    if (max_component(radiance) >= pixel_light) return 1.0f;
    f32 survival = max(max_component(radiance) / pixel_light, LEAST_LIGHT_SURVIVAL);
    return unit_float(hash(path_bits(path, DIMENSION_ROULETTE))) < survival ? 1.0f / survival : 0.0f;
}

/* The shadow ray for a vertex's light sample. */
KERNEL_FN ShadowRay hook_light_sample(Integrator integrator, Path path, Strategy strategy, DirectLight direct) {
    ShadowRay shadow = direct.shadow;
    if (trains_guiding(integrator, path) && direct.emitter != NONE)
        record_light_sample(integrator.guiding, path, direct.emitter);
    if (strategy.reconnects)
        shadow.contribution = contribution_of(direct.incident, vec3(0.0f), CHANNEL_RECONNECTION_LIGHT);
    shadow.contribution =
        hook_contribution(path, shadow.contribution, path.depth + 1u, path.bounces + 1u, direct.emitter);
    if (has_feature(HOOK_REALTIME) && !frame_has(FRAME_RESTIR_INDIRECT) && path.pdf > 0.0f &&
        carries_light(shadow.contribution.radiance))
        shadow.contribution.radiance *=
            light_roulette(integrator.realtime.plans.at[path.slot], path, shadow.contribution.radiance);
    return shadow;
}

KERNEL_FN BsdfSample hook_sample_bsdf(Integrator integrator, Strategy strategy, Bsdf bsdf, f32 choice, vec2 u) {
    return guided_sample(integrator.guiding.field, strategy.guide, bsdf, choice, u);
}

/* Once both samples are drawn, whether or not the path goes on. */
KERNEL_FN void hook_sampled(Integrator integrator, PathVertex vertex, Strategy strategy, DirectLight direct,
                            BsdfSample scattered) {
    if (strategy.reconnects) record_reconnection(integrator.reconnections, vertex, direct, scattered);
    if (has_feature(HOOK_RESTIR) && has_frame_plan() && frame_has(FRAME_RESTIR_INDIRECT) && vertex.path.depth == 0u)
        record_first_pdf(integrator.reconnections, vertex.path.slot,
                         scattered.pdf +
                             guided_extra_pdf(integrator.guiding.field, strategy.guide, vertex.bsdf, scattered.wi));
}

/* Amends the path that leaves a vertex, before Russian roulette. */
KERNEL_FN Path hook_scatter(PathVertex vertex, Strategy strategy, BsdfSample scattered, Path next) {
    next.pixel_estimate = strategy.guide.pixel_estimate;
    if (!passes_straight(vertex, scattered)) next.guiding_cell = strategy.guide.cell;
    if (has_feature(HOOK_REALTIME)) next = follow_replacement(vertex, scattered, next);
    if (has_feature(HOOK_RESTIR)) next = restir_scatter(vertex, scattered, strategy.reconnects, next);
    return next;
}

/* What Russian roulette takes a unit of throughput to be worth. */
KERNEL_FN f32 hook_worth(Path next) {
    return has_feature(HOOK_GUIDING) && next.pixel_estimate > 0.0f ? GUIDED_THROUGHPUT_SCALE : 1.0f;
}

KERNEL_FN f32 hook_survival(Path path, Path next, f32 survival) {
    return has_feature(HOOK_RESTIR) ? restir_survival(path, next, survival) : survival;
}

/* The throughput of a path that has survived with this probability. */
KERNEL_FN vec3 hook_continue(Integrator integrator, PathVertex vertex, Strategy strategy, BsdfSample scattered,
                             vec3 throughput, f32 survival) {
    if (trains_guiding(integrator, vertex.path)) record_direction(integrator.guiding, vertex, scattered);
    if (strategy.reconnects && scattered.pdf > 0.0f) throughput = vec3(1.0f);
    if (has_frame_plan() && vertex.path.depth == 0u)
        throughput *= secondary_weight(integrator.realtime.plans.at[vertex.path.slot]);
    return throughput / survival;
}

#endif

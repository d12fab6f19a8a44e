/* ReSTIR DI (Bitterli et al. 2020). Each pixel picks a fresh light sample among candidates and traces it, merges its
 * history, and then its partners' samples. A reservoir holds only what was seen, with the shadow ray's answer: history
 * reuses that, and two partners each trace the other's sample, which gives both the visibility that MIS needs. */
#ifndef KERNEL_RESTIR_DIRECT_H
#define KERNEL_RESTIR_DIRECT_H

#include "kernel/guiding/guide.h"
#include "kernel/path/queue.h"
#include "kernel/restir/direct_reservoir.h"
#include "kernel/restir/direct_target.h"
#include "kernel/restir/reconnection.h"

CONST u32 STREAM_DIRECT = 32u; /* the samplers below it are those of paths */

CONST vec2 CANDIDATE_STEP = {0.7548777f,
                             0.5698403f}; /* between their points on a light: the R2 sequence (Roberts 2018) */

STRUCT(FirstHits) {
    HitInput hits;
    Uvec4Input materials;
    GuidingField field;
};

KERNEL_FN PathVertex lit_vertex(FirstHits first, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    return first_vertex(path_from_camera(frame_ray(pixel), frame_sample(pixel, 0u).points, slot), first.hits.at[slot],
                        first.materials.at[slot]);
}

KERNEL_FN LearntLights lights_at(FirstHits first, PathVertex vertex) {
    return field_lights(first.field, guiding_cell_of(first.field, vertex));
}

/* What a point of light adds to the pixel for each unit of its measure, if nothing is in the way. The path's next ray
 * finds the rest, as it would beside one light sample whose emitter was picked with this `probability`. */
KERNEL_FN LobeRadiance direct_value(PathVertex vertex, LightSample light, f32 probability) {
    BsdfValue value = bsdf_evaluate(vertex.bsdf, light.wi);
    f32 weight = light.jacobian;
    if (light.can_be_hit && light.pdf > 0.0f && vertex_samples_bsdf(vertex))
        weight *= probability > 0.0f ? power_heuristic(probability * light.pdf, value.pdf) : 0.0f;
    LobeRadiance lobes;
    lobes.diffuse = value.diffuse * light.radiance * weight;
    lobes.specular = value.specular * light.radiance * weight;
    return lobes;
}

/* Its answer is summed as light: the fraction that arrives. */
KERNEL_FN void queue_visibility_ray(ShadowQueue shadows, PathVertex vertex, LightSample light) {
    queue_shadow_ray(shadows,
                     shadow_ray_towards(vertex, light, contribution_of(vec3(1.0f), vec3(0.0f), CHANNEL_SCATTERED)),
                     vertex.path.slot);
    count(COUNTER_DI_VISIBILITY_RAYS, 1u);
}

KERNEL_FN vec3 traced_visibility(Uvec4Input answers, u32 index) {
    return min(unpack_lobe_radiance(answers.at[index]).diffuse, vec3(1.0f));
}

KERNEL_FN LobeRadiance tinted(LobeRadiance lobes, vec3 factor) {
    lobes.diffuse *= factor;
    lobes.specular *= factor;
    return lobes;
}

STRUCT(DirectCandidate) {
    DirectReservoir reservoir;
    f32 probability; /* with which its emitter was picked */
};

/* All candidates come from one cluster of lights, since only the guiding field knows which clusters can be seen. */
KERNEL_FN DirectCandidate pick_candidate(PathVertex vertex, LearntLights learnt, TargetSurface surface,
                                         u32 candidates) {
    LightReceiver receiver = light_receiver(vertex);
    Sampler points = vertex.path.points;
    ClusterChoice cluster = select_cluster(receiver, learnt, sampler_pair(points, DIMENSION_CHOICES).x);
    if (is_directional(cluster.choice.emitter)) candidates = 1u;
    Resampler resampler = resampler_start(vertex.path.slot, STREAM_DIRECT);
    DirectCandidate picked;
    picked.reservoir = direct_none();
    picked.probability = 0.0f;
    vec2 place = sampler_pair(points, DIMENSION_LIGHT);
    f32 mis_weight = 1.0f / f32(candidates), stratum = cluster.choice.rest;
    for (u32 i = 0u; i < candidates; i++) {
        cluster.choice.rest = min((f32(i) + stratum) * mis_weight, ALMOST_ONE);
        EmitterChoice choice =
            select_within_cluster(receiver, cluster, hash_pair(sampler_bits(points, DIMENSION_LIGHT), i));
        if (choice.emitter == NONE) continue;
        LightPoint point = emitter_sample(choice, receiver.position, fract(place + CANDIDATE_STEP * f32(i)));
        LightSample light = emitter_estimate(point, receiver.position);
        Weights fresh = weights_none(1.0f);
        fresh.contribution = ratio(1.0f, choice.probability * (light.pdf > 0.0f ? light.pdf * light.jacobian : 1.0f));
        resampler = resampler_offer(resampler, fresh, mis_weight, target_function(surface, light));
        if (!resampler.took) continue;
        picked.reservoir.point = point;
        picked.probability = choice.probability;
    }
    picked.reservoir.weights = resampler_finish(resampler, 1.0f);
    return picked;
}

STRUCT(DirectInitial) {
    Wave wave;
    GBuffer gbuffer;
    FirstHits first;
    u32 candidates;
    Uvec2Buffer reservoirs;
    Uvec4Buffer values, answers;
    ShadowQueue shadows;
};

/* Kernel, over the wave's pixels. */
KERNEL_FN void direct_initial(DirectInitial pass, u32 x, u32 row) {
    ivec2 pixel = pixel_at(x, pass.wave.first_row + row);
    u32 slot = slot_at(pixel);
    TargetSurface here = target_surface_at(pass.gbuffer, pixel);
    DirectReservoir reservoir = direct_none();
    LobeRadiance value = no_radiance();
    if (here.takes_light) {
        PathVertex vertex = lit_vertex(pass.first, pixel);
        DirectCandidate picked = pick_candidate(vertex, lights_at(pass.first, vertex), here, pass.candidates);
        reservoir = picked.reservoir;
        LightSample light = emitter_evaluate(reservoir.point, vertex.surface.position);
        if (reservoir.weights.contribution > 0.0f)
            value = add_scaled(value, direct_value(vertex, light, picked.probability), reservoir.weights.contribution);
        if (carries_light(total_radiance(value))) queue_visibility_ray(pass.shadows, vertex, light);
    }
    direct_store(pass.reservoirs, slot, reservoir);
    pass.answers.at[slot] = uvec4(0u, 0u, 0u, 0u);
    pass.values.at[slot] = pack_lobe_radiance(value);
}

/* The target function of a reservoir's sample on a surface that sees this much of it. */
KERNEL_FN f32 direct_target(TargetSurface surface, DirectReservoir reservoir, vec3 visibility) {
    if (!surface.takes_light || reservoir.weights.contribution <= 0.0f) return 0.0f;
    return target_function(surface, emitter_estimate(reservoir.point, surface.receiver.position)) * average(visibility);
}

STRUCT(DirectTemporal) {
    Reuse reuse;
    GBuffer previous;
    Uvec2Input history;
    Uvec4Input values, answers;
    Uvec2Buffer reservoirs;
    Uvec4Buffer lobes; /* RadianceSums.lobes */
};

KERNEL_FN DirectReservoir merge_direct_history(DirectTemporal pass, ivec2 pixel, DirectReservoir own, u32 before) {
    DirectReservoir other = direct_load(pass.history, before);
    other.weights = aged(pass.reuse, pixel, other.weights);
    if (other.point.emitter > SCENE.environment_emitter) other.weights = weights_none(0.0f);
    other.from_neighbour = false;
    TargetSurface there = target_surface(pass.previous, FRAME.previous_view, FRAME.previous_width,
                                         FRAME.previous_height, pixel_of_slot(before, FRAME.previous_width));
    f32 others = other.weights.confidence,
        target = direct_target(target_surface_at(pass.reuse.gbuffer, pixel), other, other.visibility);
    if (others <= 0.0f) return own;
    vec2 mis_weights =
        pairwise_mis(own.weights, other.weights, others, target, direct_target(there, own, own.visibility));
    Resampler resampler =
        resampler_offer(resampler_start(slot_at(pixel), STREAM_DIRECT + 1u), other.weights, mis_weights.x, target);
    resampler = resampler_offer(resampler, own.weights, mis_weights.y, own.weights.target);
    DirectReservoir chosen = resampler.took ? own : other;
    chosen.weights = resampler_finish(resampler, 1.0f + others);
    return chosen;
}

/* Kernel, over the picture: adds the fresh sample's share of the light, and merges history. */
KERNEL_FN void direct_temporal(DirectTemporal pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel), before = reused_slot(pass.reuse, pixel);
    DirectReservoir own = direct_load(BUFFER_CAST(Uvec2Input, pass.reservoirs), slot);
    if (own.weights.confidence <= 0.0f) return;
    vec3 visibility = traced_visibility(pass.answers, slot);
    /* Any sample of a sun is the same, so reuse could only blur its shadows. */
    bool is_reused = !is_directional(own.point.emitter);
    add_to_channel(pass.lobes, CHANNEL_DIRECT, slot, tinted(unpack_lobe_radiance(pass.values.at[slot]), visibility),
                   is_reused ? 1.0f - reused_share(pass.reuse, slot) : 1.0f);
    own.visibility = visibility;
    own.weights.target *= average(visibility);
    if (!is_reused || own.weights.target <= 0.0f) own.weights = weights_none(1.0f);
    direct_store(pass.reservoirs, slot, before != NONE ? merge_direct_history(pass, pixel, own, before) : own);
}

STRUCT(DirectShift) {
    Wave wave;
    Reuse reuse;
    u32 turn;
    FirstHits first;
    Uvec2Input reservoirs;
    Uvec4Buffer answers;
    ShadowQueue shadows;
};

/* Kernel, over the wave's pixels: traces the sample of each one's partner. */
KERNEL_FN void direct_shift(DirectShift pass, u32 x, u32 row) {
    ivec2 pixel = pixel_at(x, pass.wave.first_row + row);
    u32 partner = partner_slot(pass.reuse, pixel, pass.turn);
    if (partner == NONE) return;
    pass.answers.at[slot_at(pixel)] = uvec4(0u, 0u, 0u, 0u);
    DirectReservoir other = direct_load(pass.reservoirs, partner);
    if (direct_target(target_surface_at(pass.reuse.gbuffer, pixel), other, vec3(1.0f)) <= 0.0f) return;
    PathVertex vertex = lit_vertex(pass.first, pixel);
    LightSample light = emitter_evaluate(other.point, vertex.surface.position);
    if (carries_light(total_radiance(direct_value(vertex, light, 1.0f))))
        queue_visibility_ray(pass.shadows, vertex, light);
}

STRUCT(DirectSpatial) {
    Reuse reuse;
    FirstHits first;
    Uvec2Input reservoirs;
    Uvec4Input answers; /* a plane for each turn */
    Uvec2Buffer history;
    Uvec4Buffer lobes;
};

/* Kernel, over the picture: merges the partners' samples, and adds the reused share of the light. */
KERNEL_FN void direct_spatial(DirectSpatial pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    DirectReservoir own = direct_load(pass.reservoirs, slot), chosen = own;
    f32 others = 0.0f, share = reused_share(pass.reuse, slot);
    for (u32 turn = 0u; turn < pass.reuse.neighbours && own.weights.confidence > 0.0f; turn++) {
        u32 partner = partner_slot(pass.reuse, pixel, turn);
        if (partner != NONE) others += direct_load(pass.reservoirs, partner).weights.confidence;
    }
    Resampler resampler = resampler_start(slot, STREAM_DIRECT + 2u);
    f32 own_mis_weight = others > 0.0f ? 0.0f : 1.0f;
    for (u32 turn = 0u; turn < pass.reuse.neighbours && others > 0.0f; turn++) {
        u32 partner = partner_slot(pass.reuse, pixel, turn);
        if (partner == NONE) continue;
        DirectReservoir other = direct_load(pass.reservoirs, partner);
        other.visibility = traced_visibility(pass.answers, channel_index(turn, slot));
        other.from_neighbour = true;
        f32 target = direct_target(target_surface_at(pass.reuse.gbuffer, pixel), other, other.visibility);
        vec2 mis_weights =
            pairwise_mis(own.weights, other.weights, others, target,
                         direct_target(target_surface_at(pass.reuse.gbuffer, pixel_of_slot(partner, FRAME.width)), own,
                                       traced_visibility(pass.answers, channel_index(turn, partner))));
        own_mis_weight += mis_weights.y;
        resampler = resampler_offer(resampler, other.weights, mis_weights.x, target);
        if (resampler.took) chosen = other;
    }
    resampler = resampler_offer(resampler, own.weights, own_mis_weight, own.weights.target);
    if (resampler.took) chosen = own;
    chosen.weights = resampler_finish(resampler, own.weights.confidence);
    direct_store(pass.history, slot, chosen);
    if (chosen.weights.contribution <= 0.0f || share <= 0.0f) return;
    PathVertex vertex = lit_vertex(pass.first, pixel);
    LobeRadiance value = direct_value(
        vertex, emitter_evaluate(chosen.point, vertex.surface.position),
        selection_probability(light_receiver(vertex), lights_at(pass.first, vertex), chosen.point.emitter));
    add_to_channel(pass.lobes, CHANNEL_DIRECT, slot, tinted(value, chosen.visibility),
                   share * chosen.weights.contribution);
}

#endif

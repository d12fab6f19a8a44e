/* ReSTIR DI (Bitterli et al. 2020), in two passes: candidates and temporal reuse; then spatial reuse, the exact BSDF
 * and one shadow ray. The target function ignores shadows, which keeps it unbiased without further rays. */
#ifndef KERNEL_RESTIR_DIRECT_H
#define KERNEL_RESTIR_DIRECT_H

#include "kernel/guiding/field.h"
#include "kernel/path/queue.h"
#include "kernel/restir/direct_reservoir.h"
#include "kernel/restir/reconnection.h"

CONST u32 STREAM_DIRECT = 32u; /* the samplers below it are those of paths */
CONST f32 LEAST_TARGET_ALPHA = 0.015f;
CONST f32 YOUNG_CONFIDENCE = 4.0f; /* below which a pixel takes twice the neighbours */

/* A surface as the G-buffer describes it: enough for the target function. */
STRUCT(TargetSurface) {
    LightReceiver receiver;
    vec3 normal, wo;
    f32 diffuse, specular, alpha;
    bool takes_light;
};

KERNEL_FN TargetSurface target_surface(GBuffer gbuffer, View view, u32 width, u32 height, ivec2 pixel) {
    u32 slot = u32(pixel.y) * width + u32(pixel.x);
    PixelGeometry geometry = geometry_at(gbuffer, slot);
    PixelSurface shown = pixel_surface_at(gbuffer, slot);
    TargetSurface surface;
    surface.takes_light = has_flag(shown.bits, SURFACE_TAKES_LIGHT);
    vec3 offset = pixel_offset(view, vec2(f32(width), f32(height)), pixel, surface.takes_light ? geometry.depth : 1.0f);
    surface.normal = normalize_or(geometry.normal, view.forward.xyz);
    surface.receiver.position = view.position.xyz + offset;
    surface.receiver.normal = has_flag(shown.bits, SURFACE_LIT_FROM_BEHIND) ? vec3(0.0f) : surface.normal;
    surface.wo = view.orthographic != 0u ? -view.forward.xyz : normalize_or(-offset, surface.normal);
    surface.specular = shown.specular_albedo;
    surface.diffuse = luminance(shown.albedo) + 0.02f * surface.specular + 1e-4f; /* never 0 where light can scatter */
    surface.alpha = max(square(geometry.roughness), LEAST_TARGET_ALPHA);
    return surface;
}

KERNEL_FN TargetSurface target_surface_at(GBuffer gbuffer, ivec2 pixel) {
    return target_surface(gbuffer, FRAME.view, FRAME.width, FRAME.height, pixel);
}

/* The unshadowed light that a Lambertian lobe and a GGX lobe without masking would reflect. */
KERNEL_FN f32 target_function(TargetSurface surface, LightSample light) {
    f32 cosine = dot(light.wi, surface.normal), radiance = average(light.radiance) * light.jacobian;
    if (dot(surface.receiver.normal, surface.normal) == 0.0f && cosine < 0.05f)
        return radiance * (surface.diffuse + surface.specular) * (0.05f - cosine) * INVERSE_PI + radiance * 1e-3f;
    if (cosine <= 0.0f) return 0.0f;
    cosine += 0.01f; /* the G-buffer's normal is rounded, and a target far below the truth makes fireflies */
    f32 alignment = dot(normalize_or(surface.wo + light.wi, surface.normal), surface.normal),
        alpha_squared = square(surface.alpha);
    f32 highlight = alpha_squared / square(mix(1.0f, alpha_squared, saturate(alignment * alignment))) /
                    (4.0f * max(dot(surface.wo, surface.normal), 0.1f));
    return radiance * INVERSE_PI * (surface.diffuse * cosine + surface.specular * highlight * min(8.0f * cosine, 1.0f));
}

KERNEL_FN f32 direct_target(TargetSurface surface, DirectReservoir reservoir) {
    if (!surface.takes_light || reservoir.weights.contribution <= 0.0f) return 0.0f;
    return target_function(surface, emitter_estimate(reservoir.point, surface.receiver.position));
}

KERNEL_FN DirectReservoir direct_none() {
    DirectReservoir reservoir;
    reservoir.point.emitter = 0u;
    reservoir.from_neighbour = false;
    reservoir.point.uv = vec2(0.0f);
    reservoir.weights = weights_none(0.0f);
    return reservoir;
}

KERNEL_FN DirectReservoir direct_candidates(GuidingField field, ivec2 pixel, TargetSurface surface, u32 candidates) {
    Sampler points = frame_sample(pixel, STREAM_DIRECT).points;
    Resampler resampler = resampler_start(slot_at(pixel), STREAM_DIRECT);
    DirectReservoir reservoir = direct_none();
    f32 mis_weight = 1.0f / f32(candidates), stratum = sampler_pair(points, DIMENSION_CHOICES).x;
    for (u32 i = 0u; i < candidates; i++) {
        EmitterChoice choice = select_emitter(
            surface.receiver,
            field_lights(field, guiding_cell_at(field, surface.receiver.position, facing_of(surface.receiver.normal))),
            min((f32(i) + stratum) * mis_weight, ALMOST_ONE), sampler_bits(points, i));
        if (choice.emitter == NONE) continue;
        LightPoint point = emitter_sample(choice, surface.receiver.position, sampler_pair(points, DIMENSION_LIGHT + i));
        LightSample light = emitter_estimate(point, surface.receiver.position);
        Weights fresh = weights_none(1.0f);
        fresh.contribution = ratio(1.0f, choice.probability * (light.pdf > 0.0f ? light.pdf * light.jacobian : 1.0f));
        resampler = resampler_offer(resampler, fresh, mis_weight, target_function(surface, light));
        if (resampler.took) reservoir.point = point;
    }
    reservoir.weights = resampler_finish(resampler, 1.0f);
    return reservoir;
}

/* A pixel's own reservoir, as it is paired with one other after another. */
STRUCT(DirectMerge) {
    Resampler resampler;
    DirectReservoir chosen;
    f32 own_mis_weight;
};

KERNEL_FN DirectMerge direct_merge_start(DirectReservoir own, u32 slot, u32 stream, f32 others) {
    DirectMerge merge;
    merge.resampler = resampler_start(slot, stream);
    merge.chosen = own;
    merge.own_mis_weight = others > 0.0f ? 0.0f : 1.0f;
    return merge;
}

KERNEL_FN DirectMerge direct_merge_pair(DirectMerge merge, DirectReservoir own, TargetSurface here,
                                        DirectReservoir other, TargetSurface there, f32 others) {
    f32 target = direct_target(here, other);
    vec2 mis_weights = pairwise_mis(own.weights, other.weights, others, target, direct_target(there, own));
    merge.own_mis_weight += mis_weights.y;
    merge.resampler = resampler_offer(merge.resampler, other.weights, mis_weights.x, target);
    if (merge.resampler.took) merge.chosen = other;
    return merge;
}

KERNEL_FN DirectReservoir direct_merge_finish(DirectMerge merge, DirectReservoir own, f32 confidence) {
    merge.resampler = resampler_offer(merge.resampler, own.weights, merge.own_mis_weight, own.weights.target);
    if (merge.resampler.took) merge.chosen = own;
    merge.chosen.weights = resampler_finish(merge.resampler, confidence);
    return merge.chosen;
}

STRUCT(DirectTemporal) {
    Reuse reuse;
    GBuffer previous;
    Uvec2Input history;
    Uvec2Buffer reservoirs;
    u32 candidates;
    GuidingField field;
};

/* Kernel, over the picture. */
KERNEL_FN void direct_temporal(DirectTemporal pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    TargetSurface here = target_surface_at(pass.reuse.gbuffer, pixel);
    DirectReservoir own = direct_none();
    if (here.takes_light) {
        own = direct_candidates(pass.field, pixel, here, pass.candidates);
        u32 before = reused_slot(pass.reuse, pixel);
        if (before != NONE) {
            DirectReservoir other = direct_load(pass.history, before);
            other.weights = aged(pass.reuse, other.weights);
            if (other.point.emitter > SCENE.environment_emitter) other.weights = weights_none(0.0f);
            other.from_neighbour = false;
            f32 others = other.weights.confidence;
            TargetSurface there = target_surface(pass.previous, FRAME.previous_view, FRAME.previous_width,
                                                 FRAME.previous_height, pixel_of_slot(before, FRAME.previous_width));
            DirectMerge merge = direct_merge_start(own, slot_at(pixel), STREAM_DIRECT + 1u, others);
            own = direct_merge_finish(direct_merge_pair(merge, own, here, other, there, others), own, 1.0f + others);
        }
    }
    direct_store(pass.reservoirs, slot_at(pixel), own);
}

STRUCT(DirectSpatial) {
    Wave wave;
    Reuse reuse;
    Uvec2Input reservoirs;
    HitInput camera_hits;
    Uvec4Input materials;
    Uvec2Buffer history;
    ShadowQueue shadows;
};

KERNEL_FN DirectReservoir direct_reuse_neighbours(Reuse reuse, Uvec2Input reservoirs, ivec2 pixel,
                                                  DirectReservoir own) {
    u32 neighbours = reuse.neighbours * (own.weights.confidence < YOUNG_CONFIDENCE ? 2u : 1u), similar = 0u;
    f32 others = 0.0f;
    for (u32 turn = 0u; turn < neighbours; turn++) {
        ivec2 partner = partner_of(reuse, pixel, STREAM_DIRECT + turn);
        if (!are_similar(reuse.gbuffer, pixel, partner)) continue;
        similar |= 1u << turn;
        others += direct_load(reservoirs, slot_at(partner)).weights.confidence;
    }
    TargetSurface here = target_surface_at(reuse.gbuffer, pixel);
    DirectMerge merge = direct_merge_start(own, slot_at(pixel), STREAM_DIRECT + 2u, others);
    for (u32 turn = 0u; turn < neighbours; turn++) {
        if (!has_flag(similar, 1u << turn)) continue;
        ivec2 partner = partner_of(reuse, pixel, STREAM_DIRECT + turn);
        DirectReservoir other = direct_load(reservoirs, slot_at(partner));
        other.from_neighbour = true;
        merge = direct_merge_pair(merge, own, here, other, target_surface_at(reuse.gbuffer, partner), others);
    }
    return direct_merge_finish(merge, own, own.weights.confidence);
}

/* Kernel, over the wave's pixels. */
KERNEL_FN void direct_spatial(DirectSpatial pass, u32 x, u32 row) {
    ivec2 pixel = pixel_at(x, pass.wave.first_row + row);
    u32 slot = slot_at(pixel);
    DirectReservoir reservoir = direct_load(pass.reservoirs, slot);
    if (reservoir.weights.confidence > 0.0f)
        reservoir = direct_reuse_neighbours(pass.reuse, pass.reservoirs, pixel, reservoir);
    direct_store(pass.history, slot, reservoir);
    if (reservoir.weights.contribution <= 0.0f) return;

    Path path = path_from_camera(frame_ray(pixel), frame_sample(pixel, 0u).points, slot);
    PathVertex vertex = first_vertex(path, pass.camera_hits.at[slot], pass.materials.at[slot]);
    LightSample light = emitter_evaluate(reservoir.point, vertex.surface.position);
    BsdfValue value = bsdf_evaluate(vertex.bsdf, light.wi);
    f32 weight = reservoir.weights.contribution * light.jacobian;
    if (light.can_be_hit && light.pdf > 0.0f && vertex_samples_bsdf(vertex))
        weight *= reservoir_mis_weight(reservoir.point.emitter, light.pdf, value.pdf);
    vec3 radiance = (value.diffuse + value.specular) * light.radiance * weight;
    if (!carries_light(radiance)) return;
    Contribution found =
        contribution_of(radiance, specular_fraction_of(value.diffuse, value.specular), CHANNEL_SCATTERED);
    queue_shadow_ray(pass.shadows, shadow_ray_towards(vertex, light, found), slot);
    count(COUNTER_DI_VISIBILITY_RAYS, 1u);
}

#endif

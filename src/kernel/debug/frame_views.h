/* The debug views and layers that come from an interactive frame's buffers. */
#ifndef KERNEL_DEBUG_FRAME_VIEWS_H
#define KERNEL_DEBUG_FRAME_VIEWS_H

#include "kernel/denoise/signals.h"
#include "kernel/film/display.h"
#include "kernel/restir/direct_reservoir.h"
#include "kernel/restir/indirect.h"

/* Layers that are no debug view, numbered after those. */
CONST u32 LAYER_VIEW_ALBEDO_ROUGHNESS = 100u;
CONST u32 LAYER_VIEW_SURFACE_ID = 101u;
CONST u32 LAYER_VIEW_PREVIOUS_SURFACE_ID = 102u;
CONST u32 LAYER_VIEW_DIFFUSE_CONFIDENCE = 103u;
CONST u32 LAYER_VIEW_SPECULAR_CONFIDENCE = 104u;

STRUCT(ShowFrame) {
    u32 view;
    GBuffer gbuffer, previous;
    Uvec2Input motions;
    U32Input plans, hit_distances;
    Uvec4Input lobes; /* only in a raw frame, which has no `resolved` */
    Uvec4Input signals, denoised;
    Remodulation remodulation;
    Uvec4Input history; /* not in a raw frame */
    f32 history_limit;
    Uvec2Input resolved;
    u32 is_raw;
    Uvec2Input direct_reservoirs, indirect_reservoirs;
    Candidates candidates;
    U32Input fresh_light;

    /* The grid is part of a picture of this size, from this corner. Its values go to the display, or else to `values`.
     */
    u32 width, height, left, top, grid_width;
    u32 displays;
    DisplayOutput shown;
    Vec4Buffer values;
};

/* Those views that name no kind of reservoir show DI's if there are any. */
KERNEL_FN f32 reservoir_view(ShowFrame pass, u32 slot) {
    u32 view = pass.view;
    bool direct = view == VIEW_DI_RESERVOIR_WEIGHT || view == VIEW_DI_TEMPORAL_REUSE || view == VIEW_DI_SPATIAL_REUSE ||
                  (view <= VIEW_RESERVOIR_VALIDITY && frame_has(FRAME_RESTIR_DI));
    if (!frame_has(direct ? FRAME_RESTIR_DI : FRAME_RESTIR_INDIRECT)) return 0.0f;
    Weights weights = direct ? direct_load(pass.direct_reservoirs, slot).weights
                             : indirect_load(pass.indirect_reservoirs, slot).weights;
    bool from_neighbour = direct ? direct_load(pass.direct_reservoirs, slot).from_neighbour
                                 : indirect_load(pass.indirect_reservoirs, slot).from_neighbour;
    f32 weight = weights.contribution * weights.target, valid = weight > 0.0f ? 1.0f : 0.0f;
    switch (view) {
    case VIEW_TEMPORAL_REUSE:
    case VIEW_GI_TEMPORAL_REUSE:
    case VIEW_DI_TEMPORAL_REUSE: return weights.age > 0u ? valid : 0.0f;
    case VIEW_SPATIAL_REUSE:
    case VIEW_GI_SPATIAL_REUSE:
    case VIEW_DI_SPATIAL_REUSE: return from_neighbour ? valid : 0.0f;
    case VIEW_RESERVOIR_AGE:
    case VIEW_GI_AGE: return f32(weights.age);
    case VIEW_RESERVOIR_VALIDITY:
    case VIEW_GI_VALIDITY: return valid;
    case VIEW_GI_TEMPORAL_ACCEPTANCE: return weights.confidence > 1.0f ? 1.0f : 0.0f;
    default: return weight;
    }
}

/* Packed signals as radiance, each with its albedo. */
KERNEL_FN Signals modulated_signals(ShowFrame pass, uvec4 bits, u32 slot) {
    Signals signals = unpack_signals(bits);
    Albedos albedos = unpack_albedos(pass.remodulation.albedos.at[slot]);
    FOR_SIGNALS(signal) signals.light[signal] *= signal_albedo(albedos, signal) / FRAME.signal_scale;
    return signals;
}

KERNEL_FN vec3 demodulated_light(uvec4 signal_bits) {
    return sum_of_signals(unpack_signals(signal_bits)) / FRAME.signal_scale;
}

/* A raw frame's history is that frame alone. */
KERNEL_FN vec4 denoiser_view(ShowFrame pass, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    uvec4 signal = pass.signals.at[slot], denoised = pass.denoised.at[slot];
    Signals means = unpack_signals(signal);
    vec3 frames = vec3(1.0f), deviations = vec3(0.0f), changes = vec3(0.0f);
    for (u32 i = 0u; pass.is_raw == 0u && i < SIGNAL_COUNT; i++) {
        SignalHistory known = history_at(pass.history, slot, i);
        means.light[i] = known.mean.xyz;
        frames[i] = known.frames;
        deviations[i] = known.deviation / FRAME.signal_scale;
        changes[i] = known.change;
    }
    uvec4 history = pack_signals(means, 0u);
    f32 diffuse_frames = min(frames[SIGNAL_DIRECT], frames[SIGNAL_INDIRECT]);
    vec2 confidence = min(vec2(diffuse_frames, frames[SIGNAL_SPECULAR]) / max(pass.history_limit, 1.0f), vec2(1.0f));
    vec3 distances = unpack_hit_ratios(signal.w) * min(geometry_at(pass.gbuffer, slot).depth, 1e18f),
         value = vec3(0.0f);
    Signals noisy = modulated_signals(pass, signal, slot), clean = modulated_signals(pass, denoised, slot);
    switch (pass.view) {
    case VIEW_CURRENT_RADIANCE: value = remodulate(pass.remodulation, signal, slot) / FRAME.signal_scale; break;
    case VIEW_TEMPORAL_OUTPUT: value = remodulate(pass.remodulation, history, slot) / FRAME.signal_scale; break;
    case VIEW_A_TROUS_OUTPUT: value = remodulate(pass.remodulation, denoised, slot) / FRAME.signal_scale; break;
    case VIEW_TEMPORAL_INPUT: value = demodulated_light(signal); break;
    case VIEW_TEMPORAL_OUTPUT_DETAIL: value = demodulated_light(history); break;
    case VIEW_DENOISED_INDIRECT: value = clean.light[SIGNAL_INDIRECT]; break;
    case VIEW_DENOISE_DELTA: value = abs(sum_of_signals(clean) - sum_of_signals(noisy)); break;
    case VIEW_DIFFUSE_SIGNAL: return vec4(noisy.light[SIGNAL_DIRECT] + noisy.light[SIGNAL_INDIRECT], distances.x);
    case VIEW_SPECULAR_SIGNAL: return vec4(noisy.light[SIGNAL_SPECULAR], distances.z);
    case VIEW_EMISSION_SKY: value = unpack_color(pass.remodulation.emission.at[slot]); break;
    case VIEW_HISTORY_LENGTH: value = vec3(diffuse_frames); break;
    case VIEW_VARIANCE: value = vec3(dot(deviations.xy, deviations.xy)); break;
    case VIEW_REACTIVE_MASK:
        value =
            vec3(max(max_component(changes), saturate(2.0f - unpack_motion(pass.motions.at[slot]).lifetime / 4.0f)));
        break;
    case VIEW_HISTORY_CONFIDENCE:
    case LAYER_VIEW_DIFFUSE_CONFIDENCE: value = vec3(confidence.x); break;
    case LAYER_VIEW_SPECULAR_CONFIDENCE: value = vec3(confidence.y); break;
    case VIEW_NRD_DISOCCLUSION_HISTORY:
        value = vec3(diffuse_frames <= 1.0f ? 1.0f : 0.0f, confidence.x, confidence.y);
        break;
    case VIEW_GI_INITIAL_VS_RESAMPLED: /* the left half and the right */
        if (!frame_has(FRAME_RESTIR_INDIRECT)) break;
        value = u32(pixel.x) < FRAME.width / 2u
                    ? unpack_radiance(pass.fresh_light.at[slot])
                    : total_radiance(sample_value(pass.candidates.values, slot)) *
                          indirect_load(pass.candidates.reservoirs, slot).weights.contribution;
        break;
    default: value = vec3(reservoir_view(pass, slot));
    }
    return vec4(value, 1.0f);
}

/* The id, and the coverage. */
KERNEL_FN vec4 surface_id_layer(u32 bits) {
    return vec4(f32(bits & SURFACE_ID_MASK),
                bits == 0u                           ? 0.0f
                : has_flag(bits, SURFACE_IS_CUT_OUT) ? 0.5f
                                                     : 1.0f,
                0.0f, 1.0f);
}

KERNEL_FN vec3 raw_radiance(ShowFrame pass, u32 slot) {
    if (pass.hit_distances.at[slot] == NON_FINITE_PIXEL) return vec3(0.0f);
    if (pass.remodulation.occlusion != OCCLUSION_OFF)
        return remodulate(pass.remodulation, pass.signals.at[slot], slot) / FRAME.signal_scale;
    return sum_of_signals(summed_signals(pass.lobes, slot)) + unpack_color(pass.remodulation.emission.at[slot]);
}

CONST f32 UNIT_LENGTH_TOLERANCE = 0.02f; /* of a normal that is stored in bytes */

/* Green for a surface and blue for the sky, if all that the denoiser takes is sound. Else the first fault: red for
 * light that is not finite, yellow for a normal that is not of unit length, magenta for a depth that is not
 * positive, cyan for motion by more than the picture's size, and white for a hit distance or an albedo out of range. */
KERNEL_FN vec3 validate_inputs(ShowFrame pass, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    PixelGeometry geometry = geometry_at(pass.gbuffer, slot);
    Motion motion = unpack_motion(pass.motions.at[slot]);
    Albedos albedos = unpack_albedos(pass.remodulation.albedos.at[slot]);
    if (pass.hit_distances.at[slot] == NON_FINITE_PIXEL) return vec3(1.0f, 0.0f, 0.0f);
    if (!(max(abs(motion.offset.x), abs(motion.offset.y)) <= 1.0f) || !is_finite(motion.depth_change))
        return vec3(0.0f, 1.0f, 1.0f);
    if (is_sky(geometry)) return vec3(0.0f, 0.0f, 1.0f);
    if (!(geometry.depth > 0.0f)) return vec3(1.0f, 0.0f, 1.0f);
    if (!(abs(length(geometry.normal) - 1.0f) < UNIT_LENGTH_TOLERANCE)) return vec3(1.0f, 1.0f, 0.0f);
    vec3 hit_ratios = unpack_hit_ratios(pass.signals.at[slot].w);
    bool are_in_range = is_finite(average(hit_ratios)) && min(hit_ratios.x, hit_ratios.z) >= 0.0f &&
                        is_finite(average(albedos.diffuse + albedos.specular));
    return are_in_range ? vec3(0.0f, 1.0f, 0.0f) : vec3(1.0f);
}

/* At a rendered pixel. `resolved` is TAA's result there. */
KERNEL_FN vec4 frame_view(ShowFrame pass, ivec2 pixel, vec4 resolved) {
    u32 slot = slot_at(pixel);
    PixelGeometry geometry = geometry_at(pass.gbuffer, slot);
    Motion motion = unpack_motion(pass.motions.at[slot]);
    Albedos albedos = unpack_albedos(pass.remodulation.albedos.at[slot]);
    f32 depth = is_sky(geometry) ? 0.0f : geometry.depth;
    f32 distance =
        FRAME.view.orthographic != 0u ? depth : length(pixel_offset(FRAME.view, render_size(), pixel, depth));
    vec3 value;
    switch (pass.view) {
    case VIEW_FINAL:
    case VIEW_DIRECT_NEE:
    case VIEW_INDIRECT:
    case VIEW_AMBIENT_OCCLUSION:
        value = pass.is_raw != 0u ? raw_radiance(pass, slot) : resolved.xyz / FRAME.signal_scale;
        break;
    case VIEW_ACCUMULATION_SAMPLES: value = vec3(f32(pass.plans.at[slot] & PLAN_SAMPLES_MASK)); break;
    case VIEW_MOTION_VECTOR: value = vec3(motion.offset, 0.0f); break;
    case VIEW_NRD_2_5D_MOTION: return vec4(vec3(motion.offset, motion.depth_change * depth), distance);
    case VIEW_DISOCCLUSION_MASK: value = vec3(motion.taps == 0u ? 1.0f : 0.0f); break;
    case VIEW_HISTORY_MATCH: value = vec3(pixel_footprint(pixel, motion).match); break;
    case VIEW_NRD_WORLD_NORMAL: return vec4(is_sky(geometry) ? vec3(0.0f) : geometry.normal, depth);
    case VIEW_NRD_ROUGHNESS: value = vec3(geometry.roughness); break;
    case VIEW_NRD_LINEAR_VIEW_Z: value = vec3(depth); break;
    case VIEW_NRD_INPUT_VALIDATION: value = validate_inputs(pass, pixel); break;
    case VIEW_TAA_HISTORY_LENGTH: value = vec3(resolved.w); break;
    case VIEW_TAA_HISTORY_ACCEPTANCE: value = vec3(resolved.w > 1.05f ? 1.0f : 0.0f); break;
    case LAYER_VIEW_ALBEDO_ROUGHNESS:
        return vec4(min(albedos.diffuse + albedos.specular, vec3(1.0f)), geometry.roughness);
    case LAYER_VIEW_SURFACE_ID: return surface_id_layer(pass.gbuffer.surfaces.at[slot].x);
    case LAYER_VIEW_PREVIOUS_SURFACE_ID:
        return surface_id_layer(is_inside(pixel, FRAME.previous_width, FRAME.previous_height)
                                    ? pass.previous.surfaces.at[previous_slot_at(pixel)].x
                                    : 0u);
    default: return denoiser_view(pass, pixel);
    }
    return vec4(value, 1.0f);
}

/* Kernel. */
KERNEL_FN void show_frame(ShowFrame pass, u32 x, u32 y) {
    vec2 point = (vec2(f32(pass.left + x), f32(pass.top + y)) + 0.5f) / vec2(f32(pass.width), f32(pass.height));
    ivec2 shown = ivec2(point * vec2(f32(pass.shown.width), f32(pass.shown.height)));
    vec4 resolved = pass.is_raw != 0u ? vec4(0.0f)
                                      : unpack_halves(pass.resolved.at[u32(shown.y) * pass.shown.width + u32(shown.x)]);
    vec4 value = frame_view(pass, ivec2(point * render_size()), resolved);
    if (pass.displays != 0u)
        display_pixel(pass.shown, x, y, value.xyz, 1.0f);
    else
        pass.values.at[y * pass.grid_width + x] = value;
}

#endif

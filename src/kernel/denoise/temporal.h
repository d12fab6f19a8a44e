/* The denoiser's first pass: each signal's running mean and moments (Schied et al. 2017), with a fast mean beside them
 * against lag. Sharp reflections look for their history where the reflected thing was: virtual motion (Zhdan 2021). */
#ifndef KERNEL_DENOISE_TEMPORAL_H
#define KERNEL_DENOISE_TEMPORAL_H

#include "kernel/denoise/options.h"
#include "kernel/gbuffer/history.h"

CONST f32 FAST_HISTORY_FRAMES = 4.0f;
CONST f32 HIT_DISTANCE_FRAMES = 8.0f;
CONST f32 RESAMPLING_LOSS = 0.15f; /* of history's length, for each resampling halfway between pixels */
CONST f32 BUMP_ROUGHNESS = 2.0f; /* for each radian by which a normal map tilts the normal */

STRUCT(DenoiseTemporal) {
    DenoiseOptions options;
    GBuffer gbuffer;
    Reprojection reprojection;
    LightChanges changes;
    Uvec2Input motions;
    Uvec4Input signals, history;
    u32 has_history;
    Uvec4Buffer accumulated;
};

/* Bicubic where all four taps are valid, except for the smooth indirect light. The outer taps are not checked, so the
 * inner ones bound the result. */
KERNEL_FN SignalHistory read_history(Uvec4Input stored, Footprint footprint, u32 signal) {
    SignalHistory history = unpack_history(uvec4(0u, 0u, 0u, 0u));
    vec3 sums = vec3(0.0f);
    vec4 low = vec4(FAR), high = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        if (footprint.weights[tap] <= 0.0f) continue;
        SignalHistory read = history_at(stored, previous_slot_at(footprint.corner + tap_offset(tap)), signal);
        history.mean += read.mean * footprint.weights[tap];
        sums += vec3(square(read.deviation), read.fast_mean, read.frames) * footprint.weights[tap];
        low = min(low, read.mean);
        high = max(high, read.mean);
    }
    history.deviation = sqrt(sums.x);
    history.fast_mean = sums.y;
    history.frames = sums.z;
    if (footprint.match < 0.999f || footprint.weights.x > 0.999f || signal == SIGNAL_INDIRECT) return history;
    vec4 across = catmull_rom_weights(fract(footprint.place.x)), down = catmull_rom_weights(fract(footprint.place.y)),
         sum = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 16u; tap++) {
        ivec2 pixel = clamp_pixel(footprint.corner + pixel_at(tap & 3u, tap >> 2u) - 1, FRAME.previous_width,
                                  FRAME.previous_height);
        sum += unpack_halves(stored.at[history_index(previous_slot_at(pixel), signal)].xy) *
               (across[tap & 3u] * down[tap >> 2u]);
    }
    history.mean = clamp(sum, low, high);
    return history;
}

/* `limit` is the most frames that history may count for. */
KERNEL_FN SignalHistory accumulate(SignalHistory history, vec3 light, f32 hit_ratio, f32 limit, Footprint footprint) {
    /* Each resampling blurs history a little and each lost tap skews it, so in motion it counts for less. */
    f32 spread =
        1.0f - max(max(footprint.weights.x, footprint.weights.y), max(footprint.weights.z, footprint.weights.w));
    f32 confidence =
        FRAME.rest_frames > 0u ? 1.0f : sqrt(0.5f + 0.5f * footprint.match) * (1.0f - RESAMPLING_LOSS * spread);
    history.frames = min(history.frames * confidence + 1.0f, max(limit, 1.0f));
    f32 brightness = luminance(light), alpha = 1.0f / history.frames;
    f32 hit_alpha = hit_ratio <= 0.0f ? 0.0f : history.mean.w <= 0.0f ? 1.0f : max(alpha, 1.0f / HIT_DISTANCE_FRAMES);
    /* Hit distances are averaged as 1 / (1 + d), so that a miss does not swamp them. */
    f32 nearness = mix(1.0f / (1.0f + history.mean.w), 1.0f / (1.0f + hit_ratio), hit_alpha);
    /* The variance is kept about the mean, not as a mean square. Else resampling across an edge would pass for noise.
     */
    history.deviation =
        sqrt((1.0f - alpha) * (square(history.deviation) + alpha * square(brightness - luminance(history.mean.xyz))));
    history.mean = vec4(mix(history.mean.xyz, light, alpha), 1.0f / nearness - 1.0f);
    history.fast_mean = mix(history.fast_mean, brightness, max(alpha, 1.0f / FAST_HISTORY_FRAMES));
    return history;
}

/* How far behind a mirror its picture seems to lie, for each unit of the reflected thing's distance: the equation of a
 * spherical mirror. Its curvature is read from the smooth normals of the next pixels. */
KERNEL_FN f32 virtual_distance_factor(GBuffer gbuffer, ivec2 pixel, PixelSurface surface, f32 depth, f32 hit_ratio) {
    if (!has_flag(surface.bits, SURFACE_IS_CURVED)) return 1.0f;
    f32 turn = 0.0f, sides = 0.0f;
    UNROLL for (u32 side = 0u; side < 4u; side++) {
        PixelSurface other = pixel_surface_at(gbuffer, clamped_slot(pixel + 2 * block_offset(2u * side + 1u)));
        if (other.bits != surface.bits) continue;
        turn += length(other.smooth_normal - surface.smooth_normal);
        sides += 2.0f;
    }
    f32 curvature = sides > 0.0f ? ratio(turn / sides, view_pixel_width(FRAME.view, depth)) : FAR;
    return 1.0f / (1.0f + 2.0f * min(curvature * hit_ratio * depth, 1e6f));
}

/* The footprint of what a glossy surface reflects, which seems to lie behind it; else that of the surface. */
KERNEL_FN Footprint reflection_footprint(DenoiseTemporal pass, ivec2 pixel, PixelGeometry geometry, Motion motion,
                                         Footprint surface, f32 hit_ratio) {
    HistoryQuery query;
    query.geometry = geometry;
    query.surface = pixel_surface_at(pass.gbuffer, slot_at(pixel));
    /* A normal map scatters the reflection as roughness does, and pins it to the surface. */
    f32 roughness =
        geometry.roughness + BUMP_ROUGHNESS * max(length(geometry.normal - query.surface.smooth_normal) - 0.01f, 0.0f);
    f32 behind = hit_ratio * square(saturate(1.0f - 1.6f * roughness));
    if (behind < 0.02f || FRAME.view.orthographic != 0u) return surface;
    behind *= virtual_distance_factor(pass.gbuffer, pixel, query.surface, geometry.depth, hit_ratio);
    View before = FRAME.previous_view;
    before.position = vec4(0.0f);
    vec2 point = film_point(pixel, FRAME.view.jitter + 0.5f);
    query.offset = view_unproject(before, point + motion.offset, geometry.depth * (1.0f + motion.depth_change));
    vec3 apparent =
        view_project(before, query.offset + pixel_offset(FRAME.view, render_size(), pixel, geometry.depth) * behind);
    vec2 place = previous_place(pixel, apparent.xy - point);
    u32 taps = apparent.z > 0.0f ? find_taps(pass.reprojection, query, place, false) : 0u;
    return taps != 0u ? footprint_of(place, taps) : surface;
}

/* Kernel, over the picture. */
KERNEL_FN void denoise_temporal(DenoiseTemporal pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    PixelGeometry geometry = geometry_at(pass.gbuffer, slot);
    Motion motion = unpack_motion(pass.motions.at[slot]);
    Signals signals = unpack_signals(pass.signals.at[slot]);
    vec3 hit_ratios = unpack_hit_ratios(pass.signals.at[slot].w), limits = vec3(pass.options.history_limit);
    Footprint footprint = pass.has_history != 0u ? pixel_footprint(pixel, motion) : footprint_of(vec2(0.0f), 0u),
              reflection = footprint;
    if (has_flag(pass.options.flags, DENOISE_SPLITS_LOBES)) {
        limits.z = mix(pass.options.specular_history_limit, limits.z, saturate(geometry.roughness * 2.0f - 0.3f));
        if (!has_flag(pass.options.flags, DENOISE_TRACKS_REFLECTIONS)) {
            limits.z = mix(2.0f, limits.z, saturate(geometry.roughness * 4.0f));
        } else if (FRAME.rest_frames == 0u && footprint.match > 0.0f && !is_sky(geometry)) {
            f32 hit_ratio = history_at(pass.history, footprint_pick(footprint, 0.5f), SIGNAL_SPECULAR).mean.w;
            reflection = reflection_footprint(pass, pixel, geometry, motion, footprint,
                                              hit_ratio > 0.0f ? hit_ratio : hit_ratios.z);
        }
    }
    /* At rest nothing goes out of date, so history grows, and the picture converges. */
    limits += pass.options.history_limit > 0.0f ? f32(FRAME.rest_frames) : -FAR;
    limits = min(limits, light_lifetimes(pass.changes, footprint.place));
    FOR_SIGNALS(signal) {
        Footprint past = signal == SIGNAL_SPECULAR ? reflection : footprint;
        pass.accumulated.at[history_index(slot, signal)] =
            pack_history(accumulate(read_history(pass.history, past, signal), signals.light[signal], hit_ratios[signal],
                                    limits[signal], past),
                         slot);
    }
}

#endif

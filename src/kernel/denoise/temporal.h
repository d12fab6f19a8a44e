/* The denoiser's first pass: each lobe's running mean and moments (Schied et al. 2017), with a fast mean beside them
 * against lag. Sharp reflections look for their history where the reflected thing was: virtual motion (Zhdan 2021). */
#ifndef KERNEL_DENOISE_TEMPORAL_H
#define KERNEL_DENOISE_TEMPORAL_H

#include "kernel/denoise/options.h"
#include "kernel/gbuffer/history.h"

CONST f32 FAST_HISTORY_FRAMES = 4.0f;
CONST f32 HIT_DISTANCE_FRAMES = 8.0f;
CONST f32 RESAMPLING_LOSS = 0.15f; /* of history's length, for each resampling halfway between pixels */
/* A firefly is this many times what its pixel has seen for at least so many frames, and this many times its neighbours.
 */
CONST f32 FIREFLY_OVER_HISTORY = 24.0f;
CONST f32 FIREFLY_HISTORY_FRAMES = 8.0f;
CONST f32 FIREFLY_OVER_NEIGHBOURS = 8.0f;
CONST f32 CURVED_VIRTUAL_DISTANCE =
    0.1f; /* a curved mirror's picture lies this much as far behind it as a flat one's */

STRUCT(DenoiseTemporal) {
    DenoiseOptions options;
    GBuffer gbuffer;
    Reprojection reprojection;
    Uvec2Input motions;
    Uvec4Input signals;
    History history;
    u32 has_history;
    HistoryOutput accumulated;
};

/* One lobe's history. */
STRUCT(LobeHistory) {
    vec4 mean;
    f32 deviation, fast_mean, frames;
};

KERNEL_FN vec4 lobe_signal(uvec4 bits, bool specular) { return unpack_halves(specular ? bits.zw : bits.xy); }
KERNEL_FN f32 lobe_lane(vec2 lanes, bool specular) { return specular ? lanes.y : lanes.x; }

/* Bicubic where all four taps are valid. The outer taps are not checked, so the inner ones bound the result. */
KERNEL_FN LobeHistory read_history(History stored, Footprint footprint, bool specular) {
    LobeHistory history;
    history.mean = vec4(0.0f);
    vec3 sums = vec3(0.0f);
    vec4 low = vec4(FAR), high = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        if (footprint.weights[tap] <= 0.0f) continue;
        u32 slot = previous_slot_at(footprint.corner + tap_offset(tap));
        vec4 mean = lobe_signal(stored.means.at[slot], specular);
        Moments moments = unpack_moments(stored.moments.at[slot]);
        history.mean += mean * footprint.weights[tap];
        sums += vec3(square(lobe_lane(moments.deviation, specular)), lobe_lane(moments.fast_mean, specular),
                     lobe_lane(moments.frames, specular)) *
                footprint.weights[tap];
        low = min(low, mean);
        high = max(high, mean);
    }
    history.deviation = sqrt(sums.x);
    history.fast_mean = sums.y;
    history.frames = sums.z;
    if (footprint.match < 0.999f || footprint.weights.x > 0.999f) return history;
    vec4 across = catmull_rom_weights(fract(footprint.place.x)), down = catmull_rom_weights(fract(footprint.place.y)),
         sum = vec4(0.0f);
    UNROLL for (u32 tap = 0u; tap < 16u; tap++) {
        ivec2 pixel = clamp_pixel(footprint.corner + pixel_at(tap & 3u, tap >> 2u) - 1, FRAME.previous_width,
                                  FRAME.previous_height);
        sum += lobe_signal(stored.means.at[previous_slot_at(pixel)], specular) * (across[tap & 3u] * down[tap >> 2u]);
    }
    history.mean = clamp(sum, low, high);
    return history;
}

/* `limit` is the most frames that history may count for. */
KERNEL_FN LobeHistory accumulate(LobeHistory history, vec4 signal, f32 limit, Footprint footprint) {
    /* Each resampling blurs history a little and each lost tap skews it, so in motion it counts for less. */
    f32 spread =
        1.0f - max(max(footprint.weights.x, footprint.weights.y), max(footprint.weights.z, footprint.weights.w));
    f32 confidence =
        FRAME.rest_frames > 0u ? 1.0f : sqrt(0.5f + 0.5f * footprint.match) * (1.0f - RESAMPLING_LOSS * spread);
    history.frames = min(history.frames * confidence + 1.0f, max(limit, 1.0f));
    f32 brightness = luminance(signal.xyz), alpha = 1.0f / history.frames;
    f32 hit_alpha = signal.w <= 0.0f ? 0.0f : history.mean.w <= 0.0f ? 1.0f : max(alpha, 1.0f / HIT_DISTANCE_FRAMES);
    /* Hit distances are averaged as 1 / (1 + d), so that a miss does not swamp them. */
    f32 nearness = mix(1.0f / (1.0f + history.mean.w), 1.0f / (1.0f + signal.w), hit_alpha);
    /* The variance is kept about the mean, not as a mean square. Else resampling across an edge would pass for noise.
     */
    history.deviation =
        sqrt((1.0f - alpha) * (square(history.deviation) + alpha * square(brightness - luminance(history.mean.xyz))));
    history.mean = vec4(mix(history.mean.xyz, signal.xyz, alpha), 1.0f / nearness - 1.0f);
    history.fast_mean = mix(history.fast_mean, brightness, max(alpha, 1.0f / FAST_HISTORY_FRAMES));
    return history;
}

/* A sample far above all that its pixel has seen, and above its neighbours, is cut down towards them, by half at most.
 */
KERNEL_FN vec4 suppress_firefly(DenoiseTemporal pass, LobeHistory history, ivec2 pixel, bool specular) {
    vec4 signal = lobe_signal(pass.signals.at[slot_at(pixel)], specular);
    f32 brightness = luminance(signal.xyz),
        limit = FIREFLY_OVER_HISTORY * (history.deviation + luminance(history.mean.xyz));
    if (!has_flag(pass.options.flags, DENOISE_FIXES_HISTORY) || history.frames < FIREFLY_HISTORY_FRAMES ||
        brightness <= limit)
        return signal;
    for (u32 place = 0u; place < 9u; place++) {
        vec3 neighbour = lobe_signal(pass.signals.at[clamped_slot(pixel + block_offset(place))], specular).xyz;
        if (place != 4u) limit = max(limit, FIREFLY_OVER_NEIGHBOURS * luminance(neighbour));
    }
    return vec4(signal.xyz * clamp(limit / brightness, 0.5f, 1.0f), signal.w);
}

/* The footprint of what a glossy surface reflects, which seems to lie behind it; else that of the surface. */
KERNEL_FN Footprint reflection_footprint(DenoiseTemporal pass, ivec2 pixel, PixelGeometry geometry, Motion motion,
                                         Footprint surface, f32 hit_ratio) {
    HistoryQuery query;
    query.geometry = geometry;
    query.surface = pixel_surface_at(pass.gbuffer, slot_at(pixel));
    f32 behind = hit_ratio * square(saturate(1.0f - 1.6f * geometry.roughness)) *
                 (has_flag(query.surface.bits, SURFACE_IS_CURVED) ? CURVED_VIRTUAL_DISTANCE : 1.0f);
    if (behind < 0.02f || FRAME.view.orthographic != 0u) return surface;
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
    Footprint footprint = pass.has_history != 0u ? pixel_footprint(pixel, motion) : footprint_of(vec2(0.0f), 0u),
              reflection = footprint;

    /* At rest nothing goes out of date, so history grows, and the picture converges. */
    f32 limit = pass.options.history_limit, specular_limit = limit, rest = limit > 0.0f ? f32(FRAME.rest_frames) : -FAR;
    LobeHistory diffuse = read_history(pass.history, footprint, false),
                specular = read_history(pass.history, footprint, true);
    if (has_flag(pass.options.flags, DENOISE_SPLITS_LOBES)) {
        specular_limit = mix(pass.options.specular_history_limit, limit, saturate(geometry.roughness * 2.0f - 0.3f));
        if (!has_flag(pass.options.flags, DENOISE_TRACKS_REFLECTIONS)) {
            specular_limit = mix(2.0f, specular_limit, saturate(geometry.roughness * 4.0f));
        } else if (FRAME.rest_frames == 0u && footprint.match > 0.0f && !is_sky(geometry)) {
            f32 hit_ratio = specular.mean.w > 0.0f ? specular.mean.w : lobe_signal(pass.signals.at[slot], true).w;
            reflection = reflection_footprint(pass, pixel, geometry, motion, footprint, hit_ratio);
            specular = read_history(pass.history, reflection, true);
        }
    }
    diffuse = accumulate(diffuse, suppress_firefly(pass, diffuse, pixel, false), min(limit + rest, motion.lifetime),
                         footprint);
    specular = accumulate(specular, suppress_firefly(pass, specular, pixel, true),
                          min(specular_limit + rest, motion.lifetime), reflection);
    Moments moments;
    moments.deviation = vec2(diffuse.deviation, specular.deviation);
    moments.fast_mean = vec2(diffuse.fast_mean, specular.fast_mean);
    moments.frames = vec2(diffuse.frames, specular.frames);
    moments.change = vec2(0.0f);
    pass.accumulated.means.at[slot] = join_words(pack_running_mean(diffuse.mean.xyz, diffuse.mean.w, slot),
                                                 pack_running_mean(specular.mean.xyz, specular.mean.w, slot));
    pass.accumulated.moments.at[slot] = pack_moments(moments);
}

#endif

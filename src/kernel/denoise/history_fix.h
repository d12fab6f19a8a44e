/* The denoiser's second pass. It estimates each pixel's variance, fills young history from further away, and clamps
 * history that lags to the last few frames' light (as ReLAX does: Zhdan and Kozlowski 2021). */
#ifndef KERNEL_DENOISE_HISTORY_FIX_H
#define KERNEL_DENOISE_HISTORY_FIX_H

#include "kernel/denoise/edges.h"

CONST f32 YOUNG_FRAMES = 4.0f; /* history that is shorter says too little of its own variance */
CONST f32 LARGEST_HISTORY_GAIN = 16.0f;
CONST f32 FAST_MEAN_NOISE = 0.05f; /* of the samples' variance, that is left in a neighbourhood's fast means */

STRUCT(FixHistory) {
    SpatialFilter spatial; /* with the history that this frame has accumulated */
    HistoryOutput fixed_history;
    Uvec4Buffer filtered;
};

/* Weighted sums over a neighbourhood, with a lane for each lobe. */
STRUCT(Neighbourhood) {
    Signals light; /* w: the weights */
    vec2 variance, mean_square, fast, fast_square;
};

KERNEL_FN Neighbourhood sum_neighbourhood(SpatialFilter spatial, ivec2 pixel, EdgeStopping edges, i32 radius,
                                          i32 stride) {
    Neighbourhood sums;
    sums.light = signals_of(vec4(0.0f), vec4(0.0f));
    sums.variance = sums.mean_square = sums.fast = sums.fast_square = vec2(0.0f);
    for (i32 dy = -radius; dy <= radius; dy++) {
        for (i32 dx = -radius; dx <= radius; dx++) {
            ivec2 offset = ivec2(dx, dy) * stride;
            if (!is_inside(pixel + offset, FRAME.width, FRAME.height)) continue;
            u32 slot = slot_at(pixel + offset);
            vec2 weights =
                dx == 0 && dy == 0 ? vec2(1.0f) : edge_weights(edges, geometry_at(spatial.gbuffer, slot), vec2(offset));
            Signals light = unpack_signals(spatial.history.means.at[slot]);
            Moments moments = unpack_moments(spatial.history.moments.at[slot]);
            vec2 mean = signal_luminances(light), variance = moments.deviation * moments.deviation;
            weights *= min(moments.frames, vec2(YOUNG_FRAMES));
            sums.light.diffuse += vec4(light.diffuse.xyz, 1.0f) * weights.x;
            sums.light.specular += vec4(light.specular.xyz, 1.0f) * weights.y;
            sums.variance += variance * weights;
            sums.mean_square += (variance + mean * mean) * weights;
            sums.fast += moments.fast_mean * weights;
            sums.fast_square += moments.fast_mean * moments.fast_mean * weights;
        }
    }
    return sums;
}

/* One lobe after this pass. */
STRUCT(FixedLobe) {
    vec4 light; /* w: its standard deviation */
    f32 gain;   /* by which history was scaled */
    f32 frames, change;
};

/* `light` is the sum of its neighbourhood; `sums` holds that one's variance, mean square, fast mean and fast square. */
KERNEL_FN FixedLobe fix_lobe(DenoiseOptions options, vec3 own, f32 frames, vec4 light, vec4 sums) {
    f32 weight = max(light.w, 1e-6f), brightness = luminance(own);
    vec4 means = sums / weight;
    FixedLobe lobe;
    lobe.gain = 1.0f;
    lobe.change = 0.0f;
    /* Edits reset history, so only motion can make it lag. */
    if (has_flag(options.flags, DENOISE_CLAMPS_HISTORY) && FRAME.rest_frames == 0u && frames > YOUNG_FRAMES) {
        /* The fast mean's own noise must not count as change, or rare bright samples would be lost. */
        f32 spread = options.clamp_sigma * sqrt(max(means.w - means.z * means.z, 0.0f) + FAST_MEAN_NOISE * means.x);
        f32 held = clamp(brightness, means.z - spread, means.z + spread);
        lobe.change = saturate(ratio(abs(held - brightness), options.reactive_threshold * max(held, brightness)));
        lobe.gain = min(ratio(held, brightness), LARGEST_HISTORY_GAIN);
        frames = mix(frames, min(frames, options.reactive_history_limit), lobe.change);
    }
    f32 youth = saturate((YOUNG_FRAMES + 1.0f - frames) / YOUNG_FRAMES);
    vec3 pooled = light.xyz / weight;
    f32 variance =
        mix(means.x, max(means.y - square(luminance(pooled)), 0.0f), youth) * options.variance_scale / frames;
    lobe.light = vec4(has_flag(options.flags, DENOISE_FIXES_HISTORY) ? mix(own * lobe.gain, pooled, youth * youth)
                                                                     : own * lobe.gain,
                      sqrt(variance));
    lobe.frames = frames;
    return lobe;
}

/* Kernel, over the picture. */
KERNEL_FN void fix_history(FixHistory pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    DenoiseOptions options = pass.spatial.options;
    PixelGeometry geometry = geometry_at(pass.spatial.gbuffer, slot);
    Signals light = unpack_signals(pass.spatial.history.means.at[slot]);
    Moments moments = unpack_moments(pass.spatial.history.moments.at[slot]);
    if (is_sky(geometry)) geometry.depth = 1e18f;
    EdgeStopping edges =
        edge_stopping_at(pass.spatial, pixel, geometry, moments.frames, vec2(light.diffuse.w, light.specular.w));
    bool young = moments.frames.x <= YOUNG_FRAMES;
    Neighbourhood sums = sum_neighbourhood(pass.spatial, pixel, edges, young ? 2 : 1,
                                           young && has_flag(options.flags, DENOISE_FIXES_HISTORY) ? 2 : 1);

    FixedLobe diffuse = fix_lobe(options, light.diffuse.xyz, moments.frames.x, sums.light.diffuse,
                                 vec4(sums.variance.x, sums.mean_square.x, sums.fast.x, sums.fast_square.x));
    FixedLobe specular = fix_lobe(options, light.specular.xyz, moments.frames.y, sums.light.specular,
                                  vec4(sums.variance.y, sums.mean_square.y, sums.fast.y, sums.fast_square.y));
    pass.filtered.at[slot] = pack_signals(signals_of(diffuse.light, specular.light));
    moments.deviation *= vec2(diffuse.gain, specular.gain);
    moments.frames = vec2(diffuse.frames, specular.frames);
    moments.change = vec2(diffuse.change, specular.change);
    pass.fixed_history.moments.at[slot] = pack_moments(moments);
    pass.fixed_history.means.at[slot] =
        pack_signals(signals_of(vec4(light.diffuse.xyz * diffuse.gain, light.diffuse.w),
                                vec4(light.specular.xyz * specular.gain, light.specular.w)));
}

#endif

/* The denoiser's second pass. It estimates each pixel's variance, fills young history from further away, and clamps
 * history that lags to the last few frames' light (as ReLAX does: Zhdan and Kozlowski 2021). */
#ifndef KERNEL_DENOISE_HISTORY_FIX_H
#define KERNEL_DENOISE_HISTORY_FIX_H

#include "kernel/denoise/edges.h"

CONST f32 YOUNG_FRAMES = 4.0f; /* history that is shorter says too little of its own variance */
CONST f32 LARGEST_HISTORY_GAIN = 16.0f;
CONST f32 FAST_MEAN_NOISE = 0.05f; /* of the samples' variance, that is left in a neighbourhood's fast means */
CONST f32 DIRECT_ROUGHNESS_SCALE = 3.0f; /* direct light's variance is at most this many times its least_roughness */

STRUCT(FixHistory) {
    SpatialFilter spatial; /* with the history that this frame has accumulated */
    Uvec4Buffer fixed_history, filtered;
};

CONST u32 FIX_TILE_WIDTH = 16u;
CONST u32 FIX_TILE_HEIGHT = 8u;
CONST i32 FIX_BORDER = 2;
CONST u32 FIX_BORDERED_WIDTH = FIX_TILE_WIDTH + 4u;
CONST u32 FIX_BORDERED_SIZE = FIX_BORDERED_WIDTH * (FIX_TILE_HEIGHT + 4u);
GROUP_SHARED f32 fix_tile[FIX_BORDERED_SIZE]; /* the luminance of the direct light's mean */

/* The variance that the 5 x 5 means round a place in the tile show along the smoothest of four directions. Noise is
 * rough in all of them, and the edge of a shadow is not, though its samples vary just as much. */
KERNEL_FN f32 least_roughness(i32 center) {
    f32 least = FAR;
    UNROLL for (u32 direction = 0u; direction < 4u; direction++) {
        i32 stride = block_offset(direction).y * i32(FIX_BORDERED_WIDTH) + block_offset(direction).x;
        f32 sum = 0.0f;
        UNROLL for (u32 block = 0u; block < 9u; block++) {
            i32 place = center + block_offset(block).y * i32(FIX_BORDERED_WIDTH) + block_offset(block).x;
            f32 bend = fix_tile[place - stride] + fix_tile[place + stride] - 2.0f * fix_tile[place];
            sum += bend * bend;
        }
        least = min(least, sum);
    }
    return least * (1.0f / (9.0f * 6.0f)); /* a second difference has six times the variance */
}

/* One signal's weighted sums over a neighbourhood. */
STRUCT(Pool) {
    vec4 light;   /* w: the weights */
    vec4 moments; /* the variance, the mean square, the fast mean and its square */
};

STRUCT(Neighbourhood) {
    Pool pools[SIGNAL_COUNT];
};

KERNEL_FN Neighbourhood sum_neighbourhood(SpatialFilter spatial, ivec2 pixel, EdgeStopping edges, i32 radius,
                                          i32 stride) {
    Neighbourhood sums;
    FOR_SIGNALS(signal) sums.pools[signal].light = sums.pools[signal].moments = vec4(0.0f);
    for (i32 dy = -radius; dy <= radius; dy++) {
        for (i32 dx = -radius; dx <= radius; dx++) {
            ivec2 offset = ivec2(dx, dy) * stride;
            if (!is_inside(pixel + offset, FRAME.width, FRAME.height)) continue;
            u32 slot = slot_at(pixel + offset);
            vec3 weights =
                dx == 0 && dy == 0 ? vec3(1.0f) : edge_weights(edges, geometry_at(spatial.gbuffer, slot), vec2(offset));
            FOR_SIGNALS(signal) {
                SignalHistory tap = history_at(spatial.history, slot, signal);
                f32 weight = weights[signal] * min(tap.frames, YOUNG_FRAMES), variance = square(tap.deviation);
                sums.pools[signal].light += vec4(tap.mean.xyz, 1.0f) * weight;
                sums.pools[signal].moments +=
                    vec4(variance, variance + square(luminance(tap.mean.xyz)), tap.fast_mean, square(tap.fast_mean)) *
                    weight;
            }
        }
    }
    return sums;
}

/* Edits reset history, so only motion can make it lag. `moments` are the means of a Pool's. */
KERNEL_FN SignalHistory clamp_history(DenoiseOptions options, SignalHistory history, vec4 moments) {
    if (!has_flag(options.flags, DENOISE_CLAMPS_HISTORY) || FRAME.rest_frames > 0u || history.frames <= YOUNG_FRAMES)
        return history;
    /* The fast mean's own noise must not count as change, or rare bright samples would be lost. */
    f32 spread = options.clamp_sigma * sqrt(max(moments.w - square(moments.z), 0.0f) + FAST_MEAN_NOISE * moments.x);
    f32 brightness = luminance(history.mean.xyz), held = clamp(brightness, moments.z - spread, moments.z + spread);
    f32 gain = min(ratio(held, brightness), LARGEST_HISTORY_GAIN);
    history.change = saturate(ratio(abs(held - brightness), options.reactive_threshold * max(held, brightness)));
    history.frames = mix(history.frames, min(history.frames, options.reactive_history_limit), history.change);
    history.mean = vec4(history.mean.xyz * gain, history.mean.w);
    history.deviation *= gain;
    return history;
}

/* `center` is the pixel's place in the tile. */
KERNEL_FN void fix_pixel(FixHistory pass, ivec2 pixel, i32 center) {
    u32 slot = slot_at(pixel);
    DenoiseOptions options = pass.spatial.options;
    PixelGeometry geometry = geometry_at(pass.spatial.gbuffer, slot);
    if (is_sky(geometry)) geometry.depth = 1e18f;
    bool fills = has_flag(options.flags, DENOISE_FIXES_HISTORY),
         young = history_at(pass.spatial.history, slot, SIGNAL_INDIRECT).frames <= YOUNG_FRAMES;
    Neighbourhood sums = sum_neighbourhood(pass.spatial, pixel, edge_stopping_at(pass.spatial, pixel, geometry),
                                           young ? 2 : 1, young && fills ? 2 : 1);
    vec3 variances = vec3(DIRECT_ROUGHNESS_SCALE * least_roughness(center), FAR, FAR);
    bool is_steady = unpack_motion(pass.spatial.motions.at[slot]).lifetime > YOUNG_FRAMES;
    Signals signals;
    FOR_SIGNALS(signal) {
        f32 weight = max(sums.pools[signal].light.w, 1e-6f);
        vec3 pooled = sums.pools[signal].light.xyz / weight;
        vec4 moments = sums.pools[signal].moments / weight;
        SignalHistory history = clamp_history(options, history_at(pass.spatial.history, slot, signal), moments);
        pass.fixed_history.at[history_index(slot, signal)] = pack_history(history, slot);
        f32 youth = saturate((YOUNG_FRAMES + 1.0f - history.frames) / YOUNG_FRAMES);
        f32 variance = mix(moments.x, max(moments.y - square(luminance(pooled)), 0.0f), youth) / history.frames;
        /* A lone bright or dark pixel is far noisier than its neighbourhood, and would else be taken for detail. */
        f32 own = mix(square(history.deviation) / history.frames, square(luminance(history.mean.xyz - pooled)), youth);
        variances[signal] = min(variances[signal], max(variance, own));
        /* Light that has just changed has an edge nearby, which the fill would cross. */
        bool is_filled = fills && (signal == SIGNAL_SPECULAR || (signal == SIGNAL_INDIRECT && is_steady));
        signals.light[signal] = mix(history.mean.xyz, pooled, is_filled ? youth * youth : 0.0f);
    }
    pass.filtered.at[slot] = pack_signals(signals, pack_deviations(sqrt(variances * options.variance_scale)));
}

/* Kernel, over the picture's tiles. */
KERNEL_FN void fix_history(FixHistory pass, u32 left, u32 top) {
    GROUP_FOR(i, FIX_BORDERED_SIZE) {
        u32 slot = clamped_slot(pixel_at(left, top) + pixel_of_slot(i, FIX_BORDERED_WIDTH) - FIX_BORDER);
        fix_tile[i] = luminance(history_at(pass.spatial.history, slot, SIGNAL_DIRECT).mean.xyz);
    }
    group_barrier();
    GROUP_FOR(i, FIX_TILE_WIDTH * FIX_TILE_HEIGHT) {
        ivec2 within = pixel_of_slot(i, FIX_TILE_WIDTH), pixel = pixel_at(left, top) + within;
        if (is_inside(pixel, FRAME.width, FRAME.height))
            fix_pixel(pass, pixel, (within.y + FIX_BORDER) * i32(FIX_BORDERED_WIDTH) + within.x + FIX_BORDER);
    }
}

#endif

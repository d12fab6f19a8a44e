/* The denoiser's three signals, and what it remembers of them from frame to frame. */
#ifndef KERNEL_GBUFFER_HISTORY_H
#define KERNEL_GBUFFER_HISTORY_H

#include "kernel/gbuffer/reproject.h"

/* Direct light is filtered apart from the far noisier indirect light, so that its shadows stay sharp. These number the
 * signals, and the lanes of any vector that has a number for each. */
CONST u32 SIGNAL_DIRECT = 0u;   /* diffuse light that has scattered once */
CONST u32 SIGNAL_INDIRECT = 1u; /* all other diffuse light */
CONST u32 SIGNAL_SPECULAR = 2u;
CONST u32 SIGNAL_COUNT = 3u;

#define FOR_SIGNALS(signal) UNROLL for (u32 signal = 0u; signal < SIGNAL_COUNT; signal++)

/* Radiance over the albedo, times the signal scale. */
STRUCT(Signals) {
    vec3 light[SIGNAL_COUNT];
};

/* `word` holds the hit ratios of fresh signals, and the deviations of filtered ones. */
KERNEL_FN uvec4 pack_signals(Signals signals, u32 word) {
    return uvec4(pack_radiance(signals.light[0]), pack_radiance(signals.light[1]), pack_radiance(signals.light[2]),
                 word);
}

KERNEL_FN Signals unpack_signals(uvec4 bits) {
    Signals signals;
    FOR_SIGNALS(signal) signals.light[signal] = unpack_radiance(bits[signal]);
    return signals;
}

/* Of packed signals. */
KERNEL_FN vec3 signal_luminances(uvec4 bits) {
    vec3 luminances = vec3(0.0f);
    FOR_SIGNALS(signal)
    luminances[signal] =
        dot(low_bytes(bits[signal]), luminance_weights() * radiance_units()) * radiance_scale(bits[signal]);
    return luminances;
}

/* A hit ratio is the distance to the next hit over the pixel's depth, or 0 if that is unknown. */
KERNEL_FN vec3 unpack_hit_ratios(u32 word) {
    vec2 lobes = unpack_coarse(word);
    return vec3(lobes.x, lobes.x, lobes.y);
}

/* Standard deviations, as three floats of five bits of exponent and five of mantissa, from a millionth to 4,000. */
CONST u32 DEVIATION_BIAS = 107u << 5u;

KERNEL_FN u32 pack_deviations(vec3 deviations) {
    u32 word = 0u;
    FOR_SIGNALS(signal)
    word |= (clamp((floatBitsToUint(deviations[signal]) + 0x20000u) >> 18u, DEVIATION_BIAS, DEVIATION_BIAS + 1023u) -
             DEVIATION_BIAS)
            << (10u * signal);
    return word;
}

KERNEL_FN vec3 unpack_deviations(u32 word) {
    vec3 deviations = vec3(0.0f);
    FOR_SIGNALS(signal)
    deviations[signal] = uintBitsToFloat((((word >> (10u * signal)) & 1023u) + DEVIATION_BIAS) << 18u);
    return deviations;
}

/* One signal's past in one pixel. A history image holds SIGNAL_COUNT of these for each. */
STRUCT(SignalHistory) {
    vec4 mean;     /* w: the hit ratio */
    f32 deviation; /* the standard deviation of the samples' luminance */
    f32 fast_mean; /* its mean over the last few frames */
    f32 frames;
    f32 change; /* how far the light has been found to change, from 0 to 1 */
};

KERNEL_FN u32 history_index(u32 slot, u32 signal) { return SIGNAL_COUNT * slot + signal; }

KERNEL_FN SignalHistory unpack_history(uvec4 bits) {
    vec4 moments = unpack_halves(bits.zw);
    SignalHistory history;
    history.mean = unpack_halves(bits.xy);
    history.deviation = moments.x;
    history.fast_mean = moments.y;
    history.frames = moments.z;
    history.change = moments.w;
    return history;
}

KERNEL_FN uvec4 pack_history(SignalHistory history, u32 slot) {
    return join_words(pack_running_mean(history.mean.xyz, history.mean.w, slot),
                      pack_halves(vec4(history.deviation, history.fast_mean, history.frames, history.change)));
}

KERNEL_FN SignalHistory history_at(Uvec4Input history, u32 slot, u32 signal) {
    return unpack_history(history.at[history_index(slot, signal)]);
}

/* The albedos that each lobe's light is divided by before it is filtered, so that textures stay sharp. */
STRUCT(Albedos) {
    vec3 diffuse, specular;
};

KERNEL_FN Albedos unpack_albedos(uvec2 bits) {
    Albedos albedos;
    albedos.diffuse = unpack_radiance(bits.x);
    albedos.specular = unpack_radiance(bits.y);
    return albedos;
}

KERNEL_FN vec3 signal_albedo(Albedos albedos, u32 signal) {
    return signal == SIGNAL_SPECULAR ? albedos.specular : albedos.diffuse;
}

/* The fraction of a pixel's light by which each signal has changed since the last frame, over a small picture of that
 * frame's view: see kernel/cache/gradient.h. */
STRUCT(LightChanges) {
    Vec4Input fractions;
    u32 width, height; /* 0 if nothing has moved */
};

/* History that is n frames long lags by about n times the light's change in a frame. It may lag by this fraction. */
CONST f32 ALLOWED_LAG = 0.03f;

/* The frames for which each signal stays about the same, at `place` among the last frame's pixels. */
KERNEL_FN vec3 light_lifetimes(LightChanges changes, vec2 place) {
    if (changes.width == 0u) return vec3(LONGEST_HISTORY);
    vec2 point = (place + 0.5f) / previous_size() * vec2(f32(changes.width), f32(changes.height)) - 0.5f;
    vec4 weights = bilinear_weights(fract(point));
    vec3 change = vec3(1e-9f);
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        ivec2 pixel = clamp_pixel(ivec2(floor(point)) + tap_offset(tap), changes.width, changes.height);
        change += changes.fractions.at[u32(pixel.y) * changes.width + u32(pixel.x)].xyz * weights[tap];
    }
    return clamp(ALLOWED_LAG / change, 1.0f, LONGEST_HISTORY);
}

#endif

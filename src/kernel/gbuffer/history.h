/* The two lobes' signals, and what the denoiser remembers of them from frame to frame. */
#ifndef KERNEL_GBUFFER_HISTORY_H
#define KERNEL_GBUFFER_HISTORY_H

#include "kernel/gbuffer/reproject.h"

/* Demodulated radiance, times the signal scale. In signals and history, w is the secondary hit distance over the
 * depth, or 0 if unknown; between spatial passes it is the standard deviation of the luminance. */
STRUCT(Signals) {
    vec4 diffuse, specular;
};

KERNEL_FN Signals signals_of(vec4 diffuse, vec4 specular) {
    Signals signals;
    signals.diffuse = diffuse;
    signals.specular = specular;
    return signals;
}

KERNEL_FN uvec4 pack_signals(Signals signals) {
    return join_words(pack_halves(signals.diffuse), pack_halves(signals.specular));
}
KERNEL_FN Signals unpack_signals(uvec4 bits) { return signals_of(unpack_halves(bits.xy), unpack_halves(bits.zw)); }
KERNEL_FN vec2 signal_luminances(Signals signals) {
    return vec2(luminance(signals.diffuse.xyz), luminance(signals.specular.xyz));
}

STRUCT(History) {
    Uvec4Input means;   /* Signals */
    Uvec4Input moments; /* Moments */
};

STRUCT(HistoryOutput) {
    Uvec4Buffer means, moments;
};

/* In each vector, x is the diffuse lobe's and y the specular one's. */
STRUCT(Moments) {
    vec2 deviation; /* the standard deviation of the samples' luminance */
    vec2 fast_mean; /* its mean over the last few frames */
    vec2 frames;    /* of history */
    vec2 change;    /* how far the light has been found to change, from 0 to 1 */
};

KERNEL_FN uvec4 pack_moments(Moments moments) {
    return pack_signals(signals_of(vec4(moments.deviation, moments.fast_mean), vec4(moments.frames, moments.change)));
}

KERNEL_FN Moments unpack_moments(uvec4 bits) {
    Moments moments;
    moments.deviation = unpackHalf2x16(bits.x);
    moments.fast_mean = unpackHalf2x16(bits.y);
    moments.frames = unpackHalf2x16(bits.z);
    moments.change = unpackHalf2x16(bits.w);
    return moments;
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

#endif

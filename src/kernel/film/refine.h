/* How a picture at rest becomes its reference still. The last frame is smooth but slightly wrong, and the still is
 * right but noisy. Each pixel moves from one to the other as the still's noise falls below the frame's error: a Wiener
 * filter on their difference, first for the mean of a neighbourhood and then for the pixel alone. */
#ifndef KERNEL_FILM_REFINE_H
#define KERNEL_FILM_REFINE_H

#include "kernel/film/backdrop_still.h"
#include "kernel/gbuffer/gbuffer.h"

STRUCT(WatchStill) {
    Vec4Input beauty;
    BackdropSumInput backdrop;
    u32 has_backdrop;
    u32 sample_count; /* one more than at the last call */
    Vec4Buffer means; /* the still's radiance times the signal scale, and the variance of its luminance */
};

/* Kernel, over the picture. The variance follows from how far each new sample moves the mean (Welford 1962). */
KERNEL_FN void watch_still(WatchStill pass, u32 x, u32 y) {
    u32 slot = slot_at(pixel_at(x, y));
    f32 samples = f32(pass.sample_count), variance = 0.0f;
    vec3 mean = pass.beauty.at[slot].xyz / samples;
    if (has_feature(HOOK_BACKDROP) && pass.has_backdrop != 0u)
        mean = composite_radiance(composite_of_sums(pass.beauty.at[slot], pass.backdrop.at[slot], pass.sample_count));
    mean = min(mean * FRAME.signal_scale, vec3(HALF_LIMIT));
    vec4 before = pass.means.at[slot];
    if (pass.sample_count > 1u) variance = before.w * (samples - 2.0f) / samples + square(luminance(mean - before.xyz));
    pass.means.at[slot] = vec4(mean, variance);
}

STRUCT(RefineFrame) {
    Vec4Input means;
    Uvec2Input frame; /* as TAA left it */
    Uvec2Buffer refined;
    u32 sample_count;
};

CONST i32 REFINING_RADIUS = 2;
/* What a frame is taken to err by at the least, as a fraction of its light: over a neighbourhood, and in one pixel. */
CONST f32 SMOOTH_FRAME_ERROR = 0.03f;
CONST f32 FINE_FRAME_ERROR = 0.015f;
/* Fewer samples than this say too little of their own noise, so the still fades in over them. */
CONST f32 TRUSTED_SAMPLES = 128.0f;

/* Kernel, over the picture. */
KERNEL_FN void refine_frame(RefineFrame pass, u32 x, u32 y) {
    vec3 frame_sum = vec3(0.0f), still_sum = vec3(0.0f);
    f32 noise = 0.0f, difference = 0.0f, taps = square(f32(2 * REFINING_RADIUS + 1));
    for (i32 dy = -REFINING_RADIUS; dy <= REFINING_RADIUS; dy++) {
        for (i32 dx = -REFINING_RADIUS; dx <= REFINING_RADIUS; dx++) {
            u32 other = clamped_slot(pixel_at(x, y) + ivec2(dx, dy));
            vec3 shown = unpack_halves(pass.frame.at[other]).xyz;
            vec4 still = pass.means.at[other];
            frame_sum += shown;
            still_sum += still.xyz;
            noise += still.w / taps;
            difference += square(luminance(still.xyz - shown)) / taps;
        }
    }
    u32 slot = slot_at(pixel_at(x, y));
    vec4 frame = unpack_halves(pass.frame.at[slot]), still = pass.means.at[slot];
    f32 level = luminance(frame_sum) / taps, trust = square(min(f32(pass.sample_count) / TRUSTED_SAMPLES, 1.0f));
    f32 smooth_error = square(SMOOTH_FRAME_ERROR * level);
    f32 fine_error = square(FINE_FRAME_ERROR * luminance(frame.xyz)) + max(difference - 2.0f * noise, 0.0f) + 1e-20f;
    vec3 gain = mix(vec3(1.0f), (still_sum + 1e-9f) / (frame_sum + 1e-9f),
                    trust * ratio(smooth_error, smooth_error + noise / taps));
    vec3 color =
        mix(frame.xyz * clamp(gain, 0.5f, 2.0f), still.xyz, trust * fine_error / (fine_error + max(noise, still.w)));
    pass.refined.at[slot] = pack_halves(vec4(color, frame.w));
}

#endif

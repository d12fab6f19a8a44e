/* The denoiser's last passes: eight taps each, and each wider than the one before. A tap counts less as its G-buffer
 * differs, and as its brightness differs by more than the noise explains, so converged light is left alone.
 *
 * `internal` and `relax` take the taps of an a-trous wavelet (Dammertz et al. 2010; Schied et al. 2017, equation 1).
 * `reblur` takes them from a disk that turns from frame to frame and shrinks as history grows, and feeds the first pass
 * back into young history of indirect light. */
#ifndef KERNEL_DENOISE_SPATIAL_H
#define KERNEL_DENOISE_SPATIAL_H

#include "kernel/denoise/edges.h"

/* Eight points of a golden-angle spiral in the unit disk. */
CONST vec2 BLUR_TAPS[8] = {{0.354f, 0.0f},     {-0.369f, 0.338f}, {0.054f, -0.610f}, {0.430f, 0.561f},
                           {-0.778f, -0.138f}, {0.731f, -0.465f}, {-0.243f, 0.903f}, {-0.461f, -0.887f}};
CONST f32 BLUR_RADIUS = 1.4f; /* pixels, of the first pass once history is long */
CONST f32 BLUR_OCTAVES_PER_PASS = 1.4f;
CONST f32 WAVELET_SIDE_WEIGHT = 0.6f; /* against the centre's */
CONST f32 LIKENESS_WIDTH = 2.5f;      /* squared tolerances, at which a tap no longer counts */
CONST f32 PASS_STRICTNESS = 0.35f;    /* octaves by which each wider pass narrows the squared tolerance */
CONST f32 RECURRENT_FRAMES = 8.0f; /* history that is shorter takes some of the blur back */

STRUCT(DenoiseSpatial) {
    SpatialFilter spatial;
    Uvec4Input source;
    Uvec4Buffer filtered;
    u32 iteration;
    Uvec4Buffer history; /* spatial.history, for the first pass with a disk */
};

STRUCT(FilterTap) {
    ivec2 offset;
    f32 weight; /* against the centre's */
};

/* `turn` is the disk's radius times (cos, sin). */
KERNEL_FN FilterTap disk_tap(u32 number, vec2 turn) {
    vec2 point = BLUR_TAPS[number];
    FilterTap tap;
    tap.offset = ivec2(floor(vec2(point.x * turn.x - point.y * turn.y, point.x * turn.y + point.y * turn.x) + 0.5f));
    tap.weight = 1.0f - 0.5f * dot(point, point);
    return tap;
}

KERNEL_FN FilterTap wavelet_tap(u32 number, u32 iteration) {
    ivec2 side = block_offset(number < 4u ? number : number + 1u);
    FilterTap tap;
    tap.offset = side * i32(1u << iteration);
    tap.weight = side.x * side.y != 0 ? square(WAVELET_SIDE_WEIGHT) : WAVELET_SIDE_WEIGHT;
    return tap;
}

/* Gives packed signals. */
KERNEL_FN uvec4 filter_signals(DenoiseSpatial pass, bool has_disk, ivec2 pixel, EdgeStopping edges, uvec4 own,
                               f32 frames) {
    f32 radius = (1.0f + 1.5f * inversesqrt(max(frames * 0.25f, 1.0f))) * BLUR_RADIUS *
                 exp2(BLUR_OCTAVES_PER_PASS * f32(pass.iteration));
    vec2 turn = unit_circle(unit_float((FRAME.index * 5u + pass.iteration) * 0x9e3779b9u +
                                       (u32(pixel.x & 1) + 2u * u32(pixel.y & 1)) * 0x40000000u)) *
                radius;
    Signals sums; /* in radiance_units */
    FOR_SIGNALS(signal) sums.light[signal] = low_bytes(own[signal]) * radiance_scale(own[signal]);
    vec3 brightness = signal_luminances(own), variance = unpack_deviations(own.w) * unpack_deviations(own.w);
    vec3 tolerance = pass.spatial.options.luminance_tolerances.xyz * pass.spatial.options.luminance_tolerances.xyz;
    tolerance *= LIKENESS_WIDTH * exp2(-PASS_STRICTNESS * f32(pass.iteration));
    vec3 variance_sum = variance, weight_sum = vec3(1.0f), own_allowed = tolerance * variance + 1e-12f * LIKENESS_WIDTH;
    UNROLL for (u32 i = 0u; i < 8u; i++) {
        FilterTap tap = has_disk ? disk_tap(i, turn) : wavelet_tap(i, pass.iteration);
        ivec2 other = pixel + tap.offset;
        u32 slot = clamped_slot(other);
        uvec4 bits = pass.source.at[slot];
        vec3 other_variance = unpack_deviations(bits.w) * unpack_deviations(bits.w),
             difference = signal_luminances(bits) - brightness;
        /* Both pixels' variance counts, so that each gives the other as much as it takes, and no light is lost. */
        vec3 likeness = clamp(1.0f - difference * difference / (tolerance * other_variance + own_allowed), 0.0f, 1.0f);
        /* What casts a shadow tends to block indirect light there too. */
        likeness.y *=
            mix(1.0f, likeness.x,
                saturate(2.0f * abs(difference.x) / (brightness.x + brightness.x + 1e-9f + difference.x) - 1.0f));
        vec3 weights = edge_weights(edges, geometry_at(pass.spatial.gbuffer, slot), vec2(tap.offset)) *
                       (is_inside(other, FRAME.width, FRAME.height) ? tap.weight : 0.0f) * likeness * likeness;
        FOR_SIGNALS(signal)
        sums.light[signal] += low_bytes(bits[signal]) * (radiance_scale(bits[signal]) * weights[signal]);
        weight_sum += weights;
        variance_sum += other_variance * weights * weights;
    }
    FOR_SIGNALS(signal) sums.light[signal] *= radiance_units() / weight_sum[signal];
    return pack_signals(sums, pack_deviations(sqrt(variance_sum) / weight_sum));
}

KERNEL_FN void filter_pixel(DenoiseSpatial pass, bool has_disk, ivec2 pixel) {
    u32 slot = slot_at(pixel);
    PixelGeometry geometry = geometry_at(pass.spatial.gbuffer, slot);
    uvec4 light = pass.source.at[slot];
    if (!is_sky(geometry)) {
        SignalHistory indirect = history_at(pass.spatial.history, slot, SIGNAL_INDIRECT);
        light = filter_signals(pass, has_disk, pixel, edge_stopping_at(pass.spatial, pixel, geometry), light,
                               indirect.frames);
        if (has_disk && pass.iteration == 0u && indirect.frames < RECURRENT_FRAMES) {
            indirect.mean = vec4(
                mix(unpack_radiance(light[SIGNAL_INDIRECT]), indirect.mean.xyz, indirect.frames / RECURRENT_FRAMES),
                indirect.mean.w);
            pass.history.at[history_index(slot, SIGNAL_INDIRECT)] = pack_history(indirect, slot);
        }
    }
    pass.filtered.at[slot] = light;
}

/* Kernels, over the picture. */
KERNEL_FN void denoise_wavelet(DenoiseSpatial pass, u32 x, u32 y) { filter_pixel(pass, false, pixel_at(x, y)); }
KERNEL_FN void denoise_disk(DenoiseSpatial pass, u32 x, u32 y) { filter_pixel(pass, true, pixel_at(x, y)); }

#endif

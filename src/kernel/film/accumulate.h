/* A reference still: float sums of samples, added in the order of their indices whatever the waves were. */
#ifndef KERNEL_FILM_ACCUMULATE_H
#define KERNEL_FILM_ACCUMULATE_H

#include "kernel/film/display.h"
#include "kernel/path/occlusion.h"

CONST f32 GREATEST_MEASURED_LUMINANCE = 1e12f;

/* Of a pixel's luminance, by West's weighted update (1979). x is the mean, and w the sum of the weights. y sums the
 * squared deviations by weight, so y / w is a sample's variance; z by squared weight, so z / w^2 is the mean's. */
KERNEL_FN vec4 add_to_moments(vec4 moments, f32 value, f32 weight) {
    f32 total = moments.w + weight, deviation = min(value, GREATEST_MEASURED_LUMINANCE) - moments.x;
    f32 share = weight / total, spread = weight * square(deviation) * (1.0f - share);
    return vec4(moments.x + deviation * share, moments.y + spread, moments.z + weight * spread, total);
}

/* The sums have one entry for each pixel. */
STRUCT(AccumulateSamples) {
    Wave wave;
    WaveLevel level;
    HitInput camera_hits;
    Vec4Input totals; /* these three are the wave's RadianceSums; w: the luminance of the backdrop */
    Uvec4Input lobes;
    Uvec2Input emitted;
    Vec4Buffer beauty;                      /* w: the samples that hit something */
    Vec4Buffer moments;                     /* of the picture, with its backdrop */
    Vec4Buffer diffuse, specular, emission; /* with FRAME_SPLITS_LOBES */
};

/* Kernel, over the level's pixels. */
KERNEL_FN void accumulate_samples(AccumulateSamples pass, u32 number) {
    WavePixel own = level_pixel(pass.wave, pass.level, number);
    u32 pixel = slot_at(own.at), non_finite = 0u;
    vec4 beauty = pass.beauty.at[pixel], moments = pass.moments.at[pixel];
    for (u32 slot = own.first_slot; slot < own.end_slot; slot++) {
        vec3 radiance = pass.totals.at[slot].xyz;
        if (!frame_has(FRAME_HIDES_BACKGROUND) || pass.camera_hits.at[slot].triangle != NONE) beauty.w += own.weight;
        if (!is_finite(radiance.x + radiance.y + radiance.z)) {
            non_finite++;
            continue;
        }
        moments = add_to_moments(moments, luminance(radiance) + pass.totals.at[slot].w, own.weight);
        radiance *= own.weight;
        beauty += vec4(radiance, 0.0f);
        if (!frame_has(FRAME_SPLITS_LOBES)) continue;
        /* The parts were rounded, so they are scaled to sum to the whole again. */
        LobeRadiance lobes = unpack_lobe_radiance(pass.lobes.at[slot]);
        vec3 emitted = unpack_color(pass.emitted.at[slot]),
             scale = radiance / max(total_radiance(lobes) + emitted, vec3(1e-30f));
        pass.diffuse.at[pixel] += vec4(lobes.diffuse * scale, 0.0f);
        pass.specular.at[pixel] += vec4(lobes.specular * scale, 0.0f);
        pass.emission.at[pixel] += vec4(emitted * scale, 0.0f);
    }
    pass.beauty.at[pixel] = beauty;
    pass.moments.at[pixel] = moments;
    count(COUNTER_NON_FINITE, non_finite);
}

STRUCT(ShowStill) {
    Vec4Input beauty;
    DisplayOutput shown;
    u32 sample_count;
    u32 is_occlusion;
    f32 occlusion_intensity;
};

/* Kernel, over the picture. */
KERNEL_FN void show_still(ShowStill pass, u32 x, u32 y) {
    vec4 sum = pass.beauty.at[y * pass.shown.width + x];
    vec3 mean = sum.xyz * ratio(1.0f, sum.w);
    if (pass.is_occlusion != 0u) mean = vec3(occlusion_curve(mean.x, pass.occlusion_intensity));
    display_pixel(pass.shown, x, y, mean, ratio(sum.w, f32(pass.sample_count)));
}

#endif

/* A reference still: float sums of samples, added in the order of their indices whatever the waves were. */
#ifndef KERNEL_FILM_ACCUMULATE_H
#define KERNEL_FILM_ACCUMULATE_H

#include "kernel/film/display.h"
#include "kernel/path/occlusion.h"

/* The sums have one entry for each pixel. */
STRUCT(AccumulateSamples) {
    Wave wave;
    HitInput camera_hits;
    Vec4Input totals; /* these three are the wave's RadianceSums */
    Uvec4Input lobes;
    Uvec2Input emitted;
    Vec4Buffer beauty;                      /* w: the samples that hit something */
    Vec4Buffer even;                        /* the beauty of the samples with an even index, to estimate noise */
    Vec4Buffer diffuse, specular, emission; /* with FRAME_SPLITS_LOBES */
};

/* Kernel, over the wave's pixels. */
KERNEL_FN void accumulate_samples(AccumulateSamples pass, u32 number) {
    u32 pixel = slot_at(wave_pixel(pass.wave, number)), non_finite = 0u;
    vec4 beauty = pass.beauty.at[pixel], even = pass.even.at[pixel];
    for (u32 i = 0u; i < pass.wave.sample_count; i++) {
        u32 slot = number * pass.wave.sample_count + i;
        vec3 radiance = pass.totals.at[slot].xyz;
        if (!frame_has(FRAME_HIDES_BACKGROUND) || pass.camera_hits.at[slot].triangle != NONE) beauty.w += 1.0f;
        if (!is_finite(radiance.x + radiance.y + radiance.z)) {
            non_finite++;
            continue;
        }
        beauty += vec4(radiance, 0.0f);
        if ((pass.wave.first_sample + i) % 2u == 0u) even += vec4(radiance, 0.0f);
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
    pass.even.at[pixel] = even;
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

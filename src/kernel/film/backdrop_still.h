/* Summing and showing a still's backdrop: see backdrop/samples.h. */
#ifndef KERNEL_FILM_BACKDROP_STILL_H
#define KERNEL_FILM_BACKDROP_STILL_H

#include "kernel/backdrop/samples.h"
#include "kernel/film/composite.h"
#include "kernel/film/display.h"

/* Of one pixel's samples. The colours' w is unused, but for that of `lit`, which counts the samples of the ground. */
STRUCT(BackdropSum) {
    vec4 lit, unshadowed;
    vec4 transmitted, background;
};

BUFFER(BackdropSumBuffer, BackdropSum, 16);
READ_BUFFER(BackdropSumInput, BackdropSum, 16);

STRUCT(AccumulateBackdrop) {
    Wave wave;
    WaveLevel level;
    f32 white; /* the luminance that is displayed as such */
    Uvec4Input samples;
    /* Samples that are no foreground lose their light and their hit, so that accumulate_samples leaves them out. Each
     * total's w gets the luminance that the backdrop adds. */
    Vec4Buffer totals;
    HitBuffer start_hits;
    BackdropSumBuffer sums;
};

/* A sample's term in the ratio of the two sums, to first order, so that its variance is the shadow's noise. */
KERNEL_FN f32 shadow_term(BackdropSum sum, vec3 lit, vec3 unshadowed) {
    f32 total = average(sum.unshadowed.xyz), shadow = total > 0.0f ? average(sum.lit.xyz) / total : 1.0f;
    return shadow + (average(lit) - shadow * average(unshadowed)) * ratio(sum.lit.w, total);
}

/* Kernel, over the level's pixels. */
KERNEL_FN void accumulate_backdrop(AccumulateBackdrop pass, u32 number) {
    WavePixel own = level_pixel(pass.wave, pass.level, number);
    u32 pixel = slot_at(own.at);
    BackdropSum sum = pass.sums.at[pixel];
    for (u32 slot = own.first_slot; slot < own.end_slot; slot++) {
        uvec4 kept = pass.samples.at[slot];
        vec3 color = unpack_vector(kept), lit = pass.totals.at[slot].xyz;
        vec3 background = background_radiance(camera_ray(pass.wave, wave_sample(pass.wave, slot)));
        sum.background += vec4(background, 0.0f) * own.weight;
        f32 behind = SCENE.backdrop.is_transparent != 0u
                         ? pass.white
                         : luminance(background) * (background_is_display_referred() ? pass.white : 1.0f);
        if (kept.w != SAMPLE_OF_GROUND) {
            if (!is_finite(average(color))) continue;
            sum.transmitted += vec4(color, 0.0f) * own.weight;
            pass.totals.at[slot] = vec4(lit, average(color) * behind);
            continue;
        }
        if (!is_finite(average(lit + color))) lit = color = vec3(0.0f);
        sum.lit += vec4(lit, 1.0f) * own.weight;
        sum.unshadowed += vec4(color, 0.0f) * own.weight;
        pass.totals.at[slot] = vec4(vec3(0.0f), shadow_term(sum, lit, color) * behind);
        pass.start_hits.at[slot] = hit_none();
    }
    pass.sums.at[pixel] = sum;
}

/* A colour that no light has takes the ratio of the others. */
KERNEL_FN vec3 shadow_ratio(vec3 lit, vec3 unshadowed) {
    f32 grey = average(unshadowed) > 0.0f ? average(lit) / average(unshadowed) : 1.0f;
    return vec3(unshadowed.x > 0.0f ? lit.x / unshadowed.x : grey, unshadowed.y > 0.0f ? lit.y / unshadowed.y : grey,
                unshadowed.z > 0.0f ? lit.z / unshadowed.z : grey);
}

KERNEL_FN CompositePixel composite_of_sums(vec4 beauty, BackdropSum sum, u32 sample_count) {
    f32 samples = f32(max(sample_count, 1u));
    CompositePixel pixel;
    pixel.foreground = beauty / samples;
    pixel.transmission = (sum.transmitted.xyz + shadow_ratio(sum.lit.xyz, sum.unshadowed.xyz) * sum.lit.w) / samples;
    pixel.background = sum.background.xyz / samples;
    return pixel;
}

STRUCT(ShowBackdrop) {
    Vec4Input beauty;
    BackdropSumInput sums;
    DisplayOutput shown;
    u32 sample_count;
};

/* Kernel, over the picture. */
KERNEL_FN void show_backdrop(ShowBackdrop pass, u32 x, u32 y) {
    u32 slot = y * pass.shown.width + x;
    CompositePixel pixel = composite_of_sums(pass.beauty.at[slot], pass.sums.at[slot], pass.sample_count);
    pass.shown.pixels.at[slot] =
        packUnorm4x8(SCENE.backdrop.is_transparent != 0u
                         ? transparent_codes(pass.shown.display, pixel)
                         : vec4(composite_codes(pass.shown.display, pixel, background_is_display_referred()), 1.0f));
}

#endif

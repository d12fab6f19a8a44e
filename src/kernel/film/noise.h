/* A still's noise, from the moments of add_to_moments, and the list of pixels that render/adaptive.h makes of it.
 * Errors count relative to a pixel's luminance plus `dark`. */
#ifndef KERNEL_FILM_NOISE_H
#define KERNEL_FILM_NOISE_H

#include "kernel/path/wave.h"

KERNEL_FN f32 relative_variance(f32 variance, f32 mean, f32 dark) {
    f32 relative = variance / square(abs(mean) + dark);
    return is_finite(relative) ? relative : 0.0f;
}

STRUCT(SumNoise) {
    Vec4Input moments;
    F32Buffer sums;
    u32 width, height;
    f32 dark;
};

/* Kernel, over the columns: the sum of the variances of the pixels' means. */
KERNEL_FN void sum_noise(SumNoise pass, u32 x) {
    f32 sum = 0.0f;
    for (u32 y = 0u; y < pass.height; y++) {
        vec4 moments = pass.moments.at[y * pass.width + x];
        sum += relative_variance(moments.z / square(moments.w), moments.x, pass.dark);
    }
    pass.sums.at[x] = sum;
}

/* A pixel's own samples miss its rare bright paths, which show in some of its neighbours'. So its variance is taken to
 * be a mix of the means over two squares round it. */
CONST u32 NOISE_NEAR_RADIUS = 2u;
CONST u32 NOISE_FAR_RADIUS = 8u;
CONST f32 NOISE_FAR_SHARE = 0.15f;

/* Pixels are ranked by their noise, in steps that divide each doubling of it. */
CONST u32 RANKS_A_LEVEL = 16u;
CONST u32 RANK_COUNT = 24u * RANKS_A_LEVEL;
CONST u32 RANK_OF_ONE = 16u * RANKS_A_LEVEL;

STRUCT(RankPixels) {
    Vec4Input moments;
    Vec2Buffer row_means; /* for the near square and the far one */
    U32Buffer ranks;
    U32Buffer pixel_counts; /* for each rank; zero at first */
    f32 dark;
    u32 is_second; /* the first pass takes means along the rows, and the second down the columns */
};

/* Kernel, over the picture. */
KERNEL_FN void rank_pixels(RankPixels pass, u32 x, u32 y) {
    bool is_second = pass.is_second != 0u;
    u32 slot = y * FRAME.width + x, at = is_second ? y : x, stride = is_second ? FRAME.width : 1u;
    u32 end = min(at + NOISE_FAR_RADIUS + 1u, is_second ? FRAME.height : FRAME.width);
    vec2 sums = vec2(0.0f), counts = vec2(0.0f);
    for (u32 i = at - min(at, NOISE_FAR_RADIUS); i < end; i++) {
        u32 other = slot + (i - at) * stride;
        vec2 weights = vec2(max(i, at) - min(i, at) <= NOISE_NEAR_RADIUS ? 1.0f : 0.0f, 1.0f);
        if (is_second) {
            sums += weights * pass.row_means.at[other];
        } else {
            vec4 moments = pass.moments.at[other];
            sums += weights * relative_variance(moments.y / moments.w, moments.x, pass.dark);
        }
        counts += weights;
    }
    sums /= counts;
    if (!is_second) {
        pass.row_means.at[slot] = sums;
        return;
    }
    f32 variance = max(mix(sums.x, sums.y, NOISE_FAR_SHARE), 1e-30f);
    u32 rank = u32(clamp(f32(RANK_OF_ONE) + 0.5f * f32(RANKS_A_LEVEL) * log2(variance), 0.0f, f32(RANK_COUNT - 1u)));
    pass.ranks.at[slot] = rank;
    atomic_add(pass.pixel_counts.at[rank], 1u);
}

/* The sum of the squared errors is least if samples go by the root of the variance. */
KERNEL_FN u32 level_of_rank(u32 rank, i32 first_rank) {
    return min(u32(max(i32(rank) - first_rank, 0)) / RANKS_A_LEVEL, ADAPTIVE_LEVEL_COUNT - 1u);
}

CONST u32 LISTED_RUN = 256u; /* pixels, in the order that they have in a band */

STRUCT(ListPixels) {
    U32Input ranks;
    U32Buffer places; /* for each level from the highest down, and within it for each run: where its next entry goes */
    U32Buffer entries;
    u32 run_count;
    i32 first_rank; /* of level 0 */
    u32 writes;     /* else it only advances the places */
};

/* Kernel, over the runs. */
KERNEL_FN void list_pixels(ListPixels pass, u32 run) {
    for (u32 number = run * LISTED_RUN; number < min((run + 1u) * LISTED_RUN, pixel_count()); number++) {
        ivec2 pixel = strip_pixel(number, FRAME.height);
        u32 level = level_of_rank(pass.ranks.at[slot_at(pixel)], pass.first_rank);
        u32 counter = (ADAPTIVE_LEVEL_COUNT - 1u - level) * pass.run_count + run, place = pass.places.at[counter];
        pass.places.at[counter] = place + (1u << level);
        for (u32 i = 0u; pass.writes != 0u && i < 1u << level; i++)
            pass.entries.at[place + i] = pack_listed_pixel(pixel, level);
    }
}

#endif

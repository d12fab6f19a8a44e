/* Which texels a fetch reads, for one fetch or a vector of them. A file defines TAP_LANES before it includes this. */
#ifndef DEVICE_CPU_TEXTURE_TAPS_H
#define DEVICE_CPU_TEXTURE_TAPS_H

#include "device/cpu/texture.h"

typedef f32 Reals __attribute__((ext_vector_type(TAP_LANES)));
typedef i32 Wholes __attribute__((ext_vector_type(TAP_LANES)));

#define TO_REALS(wholes) __builtin_convertvector(wholes, Reals)
#define TO_WHOLES(reals) __builtin_convertvector(reals, Wholes)

enum { WRAP_REPEATS, WRAP_CLAMPS, WRAP_MIRRORS, WRAP_COUNT };

/* A NaN becomes 0. */
static inline Reals limited(Reals x, Reals most) {
    x = x > 0.0f ? x : 0.0f;
    return x < most ? x : most;
}

/* What all levels of a fetch share. Conditions are 0 or -1. */
typedef struct {
    Reals folded[2]; /* the coordinates, from 0 to 1 */
    Wholes repeats[2], is_nearest;
    Wholes finer; /* level */
    Reals coarser_weight;
} Footprint;

static inline Footprint footprint_of(Wholes sampler_index, Reals u, Reals v, Reals level, Wholes level_count) {
    Footprint footprint = {.folded = {u, v}, .is_nearest = sampler_index >= WRAP_COUNT * WRAP_COUNT};
    sampler_index -= footprint.is_nearest & (WRAP_COUNT * WRAP_COUNT);
    Wholes down = -(sampler_index >= WRAP_COUNT) - (sampler_index >= 2 * WRAP_COUNT);
    Wholes wraps[] = {sampler_index - down * WRAP_COUNT, down};
    for (u32 axis = 0; axis < 2; axis++) {
        Reals x = footprint.folded[axis], repeated = x - __builtin_elementwise_floor(x);
        Reals mirrored = 1.0f - __builtin_elementwise_abs(x - 2.0f * __builtin_elementwise_floor(0.5f * x) - 1.0f);
        footprint.repeats[axis] = wraps[axis] == WRAP_REPEATS;
        footprint.folded[axis] = limited(footprint.repeats[axis]       ? repeated
                                         : wraps[axis] == WRAP_MIRRORS ? mirrored
                                                                       : x,
                                         1.0f);
    }
    level = limited(level, TO_REALS(level_count - 1));
    footprint.finer = TO_WHOLES(level);
    footprint.coarser_weight = level - TO_REALS(footprint.finer);
    return footprint;
}

typedef struct {
    Wholes texels[4]; /* within the level: above left, above right, below left and below right */
    Reals weights[2]; /* of the right ones, and of those below */
} Taps;

/* `width` and `height` are the first level's. */
static inline Taps taps_of(const Footprint *footprint, Wholes level, Wholes width, Wholes height) {
    Taps taps;
    Wholes sizes[] = {width >> level, height >> level}, places[2][2];
    for (u32 axis = 0; axis < 2; axis++) {
        Wholes size = sizes[axis] = __builtin_elementwise_max(sizes[axis], (Wholes)1);
        Reals scaled = footprint->folded[axis] * TO_REALS(size);
        Wholes second = TO_WHOLES(scaled + 0.5f), nearest = __builtin_elementwise_min(TO_WHOLES(scaled), size - 1);
        taps.weights[axis] = scaled + 0.5f - TO_REALS(second);
        Wholes first = second > 0 ? second - 1 : footprint->repeats[axis] & (size - 1);
        second = second < size ? second : ~footprint->repeats[axis] & (size - 1);
        places[axis][0] = footprint->is_nearest ? nearest : first;
        places[axis][1] = footprint->is_nearest ? nearest : second;
    }
    for (u32 i = 0; i < 4; i++) {
        Wholes y = places[1][i / 2], top = y & -TEXTURE_STRIP_HEIGHT;
        Wholes strip_height = __builtin_elementwise_min(sizes[1] - top, (Wholes)TEXTURE_STRIP_HEIGHT);
        taps.texels[i] = top * sizes[0] + places[0][i % 2] * strip_height + y - top;
    }
    return taps;
}

/* Exact where both are equal. */
#define BLEND(first, second, weight) ((first) + ((second) - (first)) * (weight))
#define BILINEAR(texels, right, below)                                                                                 \
    BLEND(BLEND((texels)[0], (texels)[1], right), BLEND((texels)[2], (texels)[3], right), below)

#endif

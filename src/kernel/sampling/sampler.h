/* Owen-scrambled Sobol points (Burley 2020). Each use has a fixed dimension, so that turning one feature on moves no
 * other's noise. A dimension is a pair of numbers: the first two Sobol dimensions, shuffled apart from the others. */
#ifndef KERNEL_SAMPLING_SAMPLER_H
#define KERNEL_SAMPLING_SAMPLER_H

#include "math/lang.h"

CONST u32 DIMENSION_PIXEL = 0u;
CONST u32 DIMENSION_LENS = 1u;
CONST u32 DIMENSION_WAVELENGTH = 2u;
/* These recur at each vertex of a path, DIMENSIONS_PER_VERTEX apart. */
CONST u32 DIMENSION_CHOICES = 3u; /* a spare number for the light, and which lobe */
CONST u32 DIMENSION_LIGHT = 4u;
CONST u32 DIMENSION_BSDF = 5u;
CONST u32 DIMENSION_ROULETTE = 6u;
CONST u32 DIMENSION_MEDIUM = 7u;
CONST u32 DIMENSIONS_PER_VERTEX = 5u;

STRUCT(Sampler) {
    u32 index; /* the point's number, with its bits reversed */
    u32 seed;  /* picks the scrambles */
};

/* Wellons's lowbias32. */
KERNEL_FN u32 hash(u32 x) {
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

KERNEL_FN u32 hash_pair(u32 a, u32 b) { return hash(a + b * 0x9e3779b9u); }

/* From 0 to just below 1. */
KERNEL_FN f32 unit_float(u32 bits) { return f32(bits >> 8u) * (1.0f / 16777216.0f); }

KERNEL_FN Sampler sampler_start(u32 seed, u32 index) {
    Sampler points;
    points.index = bitfieldReverse(index);
    points.seed = seed;
    return points;
}

/* Takes a number with its bits reversed. Each bit is flipped by those below it: Vegdahl's Laine-Karras hash. */
KERNEL_FN u32 owen_scramble(u32 x, u32 seed) {
    x ^= x * 0x3d20adeau;
    x = (x + seed) * ((seed >> 16u) | 1u);
    x ^= x * 0x05526c56u;
    x ^= x * 0x53a22864u;
    return bitfieldReverse(x);
}

/* The second Sobol matrix is Pascal's triangle modulo 2, which factors into five steps. Gives reversed bits. */
KERNEL_FN u32 sobol_second(u32 x) {
    x ^= (x >> 1u) & 0x55555555u;
    x ^= (x >> 2u) & 0x33333333u;
    x ^= (x >> 4u) & 0x0f0f0f0fu;
    x ^= (x >> 8u) & 0x00ff00ffu;
    return x ^ (x >> 16u);
}

KERNEL_FN vec2 sampler_pair(Sampler points, u32 dimension) {
    u32 seed = hash_pair(points.seed, dimension), index = owen_scramble(points.index, seed);
    u32 second_seed = hash(seed);
    return vec2(unit_float(owen_scramble(index, second_seed)),
                unit_float(owen_scramble(sobol_second(index), second_seed * 0x2c1b3c6du + seed)));
}

/* Independent bits, for a choice that gains nothing from strata. */
KERNEL_FN u32 sampler_bits(Sampler points, u32 dimension) {
    return hash(hash_pair(points.seed, dimension) ^ points.index);
}

/* Makes a number that was compared with `probability` uniform again, for the side on which it fell. */
KERNEL_FN f32 reuse_uniform(f32 u, f32 probability) {
    return min(u < probability ? u / probability : (u - probability) / (1.0f - probability), ALMOST_ONE);
}

#endif

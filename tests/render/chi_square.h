/* Pearson's test of a sampler of directions against its density. */
#ifndef TESTS_RENDER_CHI_SQUARE_H
#define TESTS_RENDER_CHI_SQUARE_H

#include "math/lang.h"

/* Gives a unit direction from three uniform numbers, or zero if the sample fails. */
typedef vec3 DrawDirection(const void *context, vec3 u);
/* Per steradian; may integrate to less than 1. */
typedef f32 DirectionDensity(const void *context, vec3 direction);

typedef struct {
    DrawDirection *draw;
    DirectionDensity *density;
    const void *context;
} DirectionSampler;

/* How many standard deviations the statistic lies above its mean. A right sampler stays below CHI_SQUARE_LIMIT. */
f32 chi_square_excess(DirectionSampler sampler);
static constexpr f32 CHI_SQUARE_LIMIT = 4.5f;

#endif

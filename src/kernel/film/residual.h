/* Giving back, at rest, what the denoiser has taken. A pixel's residual is its raw light less its filtered light. While
 * the residual's mean is no more than its noise explains, it is held back. Where it is more, the filter has blurred a
 * contact shadow or an edge, and the mean drains into the picture. */
#ifndef KERNEL_FILM_RESIDUAL_H
#define KERNEL_FILM_RESIDUAL_H

#include "math/lang.h"

/* A mean drains once its square is so many times that of its standard error. One firefly alone never gets past 1. */
CONST f32 SIGNIFICANT_RESIDUAL = 1.5f;
CONST f32 LEAST_RESIDUAL_FRAMES = 8.0f; /* of history, before anything is known of the noise */

/* `held` is the mean that is held back, and `fresh` this frame's residual. In w, each has the noise: the root mean
 * square of the residuals round the pixel, or its own if that is larger. `alpha` is this frame's share of the picture.
 */
KERNEL_FN vec4 gather_residual(vec4 held, vec4 fresh, f32 alpha) {
    return vec4(mix(held.xyz, fresh.xyz, alpha), sqrt(mix(square(held.w), square(fresh.w), alpha)));
}

/* The part of a held residual that goes into the picture in this frame. */
KERNEL_FN vec3 drained_residual(vec4 held, f32 alpha) {
    f32 bias = dot(held.xyz, held.xyz), variance = square(held.w);
    f32 share = ratio(max(bias - SIGNIFICANT_RESIDUAL * alpha * variance, 0.0f), bias + variance);
    return held.xyz * (share * saturate(1.0f - LEAST_RESIDUAL_FRAMES * alpha));
}

#endif

/* Giving back, at rest, what the denoiser has taken. A pixel's residual is its raw light less its filtered light. While
 * the residual's mean is no more than its noise explains, it is held back. Where it is more, the filter has blurred a
 * contact shadow or an edge, and the mean drains into the picture. */
#ifndef KERNEL_FILM_RESIDUAL_H
#define KERNEL_FILM_RESIDUAL_H

#include "math/lang.h"

/* A mean of so many standard errors drains as fast as it gathers. */
CONST f32 SIGNIFICANT_RESIDUAL = 1.5f;

/* `held` is the mean that is held back, and `fresh` this frame's residual. In w, each has the root mean square of the
 * residuals round the pixel. `alpha` is this frame's share of the picture. */
KERNEL_FN vec4 gather_residual(vec4 held, vec4 fresh, f32 alpha) {
    return vec4(mix(held.xyz, fresh.xyz, alpha), sqrt(mix(square(held.w), square(fresh.w), alpha)));
}

/* The part of a held residual that goes into the picture in this frame. */
KERNEL_FN vec3 drained_residual(vec4 held) {
    f32 bias = dot(held.xyz, held.xyz);
    return held.xyz * ratio(bias, bias + square(SIGNIFICANT_RESIDUAL * held.w));
}

#endif

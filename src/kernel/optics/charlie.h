/* The "Charlie" sheen model. Directions are in the surface's frame and point away from it. */
#ifndef KERNEL_OPTICS_CHARLIE_H
#define KERNEL_OPTICS_CHARLIE_H

#include "math/lang.h"

CONST f32 LEAST_SHEEN_ROUGHNESS = 0.1f; /* a smoother one is a ring too thin to sample */

/* f(wo, wi) cos: the distribution of Estevez and Kulla 2017, equation 2, with the visibility term of Neubelt and
 * Pettineo 2013. */
KERNEL_FN f32 charlie_sheen(vec3 wo, vec3 wi, f32 roughness) {
    vec3 h = normalize(wo + wi);
    f32 sharpness = 1.0f / square(max(roughness, LEAST_SHEEN_ROUGHNESS));
    f32 distribution = (2.0f + sharpness) * (0.5f * INVERSE_PI) * pow(max(dot(h.xy, h.xy), 1e-12f), 0.5f * sharpness);
    return distribution * wi.z / (4.0f * (wi.z + wo.z - wi.z * wo.z));
}

#endif

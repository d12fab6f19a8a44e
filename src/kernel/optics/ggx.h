/* The GGX distribution with height-correlated Smith masking (Heitz 2014).
 * Directions are in the surface's frame and point away from it. */
#ifndef KERNEL_OPTICS_GGX_H
#define KERNEL_OPTICS_GGX_H

#include "kernel/sampling/warp.h"

/* Below this alpha a lobe is a delta lobe: a perfect mirror. */
CONST f32 DELTA_ALPHA = 1e-3f;

/* D(h): Heitz 2018, equation 1. */
KERNEL_FN f32 ggx_distribution(vec3 h, vec2 alpha) {
    vec3 stretched = vec3(h.xy / alpha, h.z);
    return INVERSE_PI / (alpha.x * alpha.y * square(dot(stretched, stretched)));
}

/* |w.z| (1 + 2 Lambda(w)). Masking in these terms has no 0 / 0 at the horizon. */
KERNEL_FN f32 ggx_projection(vec3 w, vec2 alpha) { return length(vec3(w.xy * alpha, w.z)); }

/* The density of visible normals, over dot(wo, h): D G1(wo) / wo.z (Heitz 2018, equations 2 and 3). */
KERNEL_FN f32 ggx_visible_density(vec3 wo, vec3 h, vec2 alpha) {
    return 2.0f * ggx_distribution(h, alpha) / (wo.z + ggx_projection(wo, alpha));
}

/* G2(wo, wi) / G1(wo): the weight of a sampled visible normal. G2 is equation 99 of Heitz 2014. */
KERNEL_FN f32 ggx_shadowing(vec3 wo, vec3 wi, vec2 alpha) {
    f32 outgoing = ggx_projection(wo, alpha), cosine = abs(wi.z);
    return ratio(cosine * (wo.z + outgoing), cosine * outgoing + wo.z * ggx_projection(wi, alpha));
}

/* By spherical caps (Dupuy and Benyoub 2023). */
KERNEL_FN vec3 ggx_sample_visible(vec3 wo, vec2 alpha, vec2 u) {
    vec3 view = normalize(vec3(wo.xy * alpha, wo.z));
    f32 height = (1.0f - u.x) * (1.0f + view.z), z = height - view.z;
    vec2 across = unit_circle(u.y) * safe_sqrt(1.0f - z * z) + view.xy;
    return normalize_or(vec3(across * alpha, height), vec3(0.0f, 0.0f, 1.0f));
}

/* Snell's law about `h`, into a medium whose index is `eta` times this one's (Walter et al. 2007, equation 40). Not for
 * total reflection. */
KERNEL_FN vec3 refract_about(vec3 wo, vec3 h, f32 eta) {
    f32 cosine = dot(wo, h), refracted = safe_sqrt(1.0f - (1.0f - cosine * cosine) / (eta * eta));
    return h * (cosine / eta - refracted) - wo / eta;
}

#endif

/* What the anisotropic GGX lobes share. The grain is the direction in which a lobe is rougher. */
#ifndef KERNEL_CLOSURE_ANISOTROPY_H
#define KERNEL_CLOSURE_ANISOTROPY_H

#include "kernel/closure/closure.h"

KERNEL_FN bool is_anisotropic(vec2 alpha) {
    return has_feature(FEATURE_LAYERS) && has_feature(FEATURE_RARE_LAYERS) && alpha.x != alpha.y;
}

/* A lobe's widths, from the alphas along its grain and across it. */
KERNEL_FN vec2 grain_alpha(f32 along, f32 across) {
    return along < DELTA_ALPHA ? vec2(0.0f) : vec2(min(along, 1.0f), max(across, DELTA_ALPHA));
}

/* OpenPBR keeps the mean square of the two alphas. */
KERNEL_FN vec2 openpbr_alpha(f32 roughness, f32 anisotropy) {
    f32 along = square(roughness) * sqrt(2.0f / (1.0f + square(1.0f - anisotropy)));
    return grain_alpha(along, along * (1.0f - anisotropy));
}

/* In world space: `direction` in the plane of the surface's tangents, turned by `angle`. */
KERNEL_FN vec3 grain_direction(Surface surface, vec2 direction, f32 angle) {
    vec2 turn = unit_circle(fract(angle * (0.5f * INVERSE_PI)));
    return to_world(surface_tangents(surface), vec3(turn.x * direction.x - turn.y * direction.y,
                                                    turn.y * direction.x + turn.x * direction.y, 0.0f));
}

KERNEL_FN vec2 grain_in(Basis basis, vec3 direction) {
    return normalize_or(vec3(to_local(basis, direction).xy, 0.0f), vec3(1.0f, 0.0f, 0.0f)).xy;
}

/* Into the frame whose x is the grain, or with a `sense` of -1 back. */
KERNEL_FN vec3 to_grain(vec2 grain, vec3 w, f32 sense) {
    return vec3(w.x * grain.x + w.y * grain.y * sense, w.y * grain.x - w.x * grain.y * sense, w.z);
}

/* ggx_albedos for `wo` in the grain's frame. An anisotropic lobe takes those of its width in the plane of wo, or
 * from above those of its mean width, scaled to its own total. */
KERNEL_FN vec4 grain_albedos(vec3 wo, vec2 alpha, f32 eta) {
    f32 width = alpha.x;
    if (is_anisotropic(alpha)) {
        f32 along = mix(0.5f, ratio(square(wo.x), dot(wo.xy, wo.xy)), dot(wo.xy, wo.xy));
        width = sqrt(mix(square(alpha.y), square(alpha.x), along));
    }
    vec4 albedos = ggx_albedos(wo.z, width, eta);
    if (!is_anisotropic(alpha)) return albedos;
    return vec4(albedos.xyz * (anisotropic_albedo(wo, alpha) / albedos.x), albedos.w);
}

#endif

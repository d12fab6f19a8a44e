/* Maps from the unit square to shapes and directions. Directions are about +Z, and densities per steradian. */
#ifndef KERNEL_SAMPLING_WARP_H
#define KERNEL_SAMPLING_WARP_H

#include "kernel/packing.h"

/* An orthonormal basis. */
STRUCT(Basis) {
    vec3 x, y, z;
};

/* Duff et al. 2017. */
KERNEL_FN Basis basis_about(vec3 z) {
    f32 side = sign_of(z.z), a = -1.0f / (side + z.z), b = z.x * z.y * a;
    Basis basis;
    basis.x = vec3(1.0f + side * z.x * z.x * a, side * b, -side * z.x);
    basis.y = vec3(b, side + z.y * z.y * a, -z.y);
    basis.z = z;
    return basis;
}

KERNEL_FN vec3 to_local(Basis basis, vec3 v) { return vec3(dot(v, basis.x), dot(v, basis.y), dot(v, basis.z)); }
KERNEL_FN vec3 to_world(Basis basis, vec3 v) { return basis.x * v.x + basis.y * v.y + basis.z * v.z; }

/* The cosine and sine of `turns` (0 to 1) of a circle. The quarter angle's series needs no library call. */
KERNEL_FN vec2 unit_circle(f32 turns) {
    f32 x = (turns - 0.5f) * (0.5f * PI), x2 = x * x;
    f32 s = x * (1.0f + x2 * (-1.6666654611e-1f + x2 * (8.3321608736e-3f - x2 * 1.9515295891e-4f)));
    f32 c = 1.0f + x2 * (-0.5f + x2 * (4.166664568e-2f + x2 * (-1.388731625e-3f + x2 * 2.443315711e-5f)));
    f32 half_cosine = c * c - s * s, half_sine = 2.0f * s * c;
    return vec2(half_sine * half_sine - half_cosine * half_cosine, -2.0f * half_sine * half_cosine);
}

KERNEL_FN vec2 sample_disk(vec2 u) { return unit_circle(u.y) * sqrt(u.x); }

KERNEL_FN vec3 sample_cosine(vec2 u) { return vec3(sample_disk(u), sqrt(1.0f - u.x)); }
KERNEL_FN f32 cosine_pdf(f32 z) { return max(z, 0.0f) * INVERSE_PI; }

/* Uniform barycentrics of the second and third corner (Heitz 2019). */
KERNEL_FN vec2 sample_triangle(vec2 u) {
    return u.y > u.x ? vec2(0.5f * u.x, u.y - 0.5f * u.x) : vec2(u.x - 0.5f * u.y, 0.5f * u.y);
}

/* `cosine` is between the directions of travel before and after. It is its own density. */
KERNEL_FN f32 henyey_greenstein(f32 cosine, f32 g) {
    f32 denominator = max(1.0f + g * g - 2.0f * g * cosine, 1e-8f);
    return (0.25f * INVERSE_PI) * (1.0f - g * g) / (denominator * sqrt(denominator));
}

KERNEL_FN vec3 sample_henyey_greenstein(vec2 u, f32 g) {
    f32 cosine = 2.0f * u.x - 1.0f;
    if (abs(g) > 1e-3f) cosine = (1.0f + g * g - square((1.0f - g * g) / (1.0f + g * cosine))) / (2.0f * g);
    return vec3(unit_circle(u.y) * safe_sqrt(1.0f - cosine * cosine), cosine);
}

/* The power heuristic (Veach 1997, equation 9.13), as a ratio so that sharp lobes do not overflow. */
KERNEL_FN f32 power_heuristic(f32 pdf, f32 other_pdf) {
    return pdf > 0.0f ? 1.0f / (1.0f + square(min(other_pdf / pdf, 1e18f))) : 0.0f;
}

#endif

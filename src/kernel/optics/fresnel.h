/* Reflectance of smooth interfaces, for unpolarised light. */
#ifndef KERNEL_OPTICS_FRESNEL_H
#define KERNEL_OPTICS_FRESNEL_H

#include "math/lang.h"

KERNEL_FN f32 schlick_weight(f32 cosine) {
    f32 m = saturate(1.0f - cosine);
    return square(m * m) * m;
}

KERNEL_FN vec3 fresnel_schlick(vec3 f0, f32 cosine) { return mix(f0, vec3(1.0f), schlick_weight(cosine)); }

/* The F82-tint model (Kutz et al. 2021) takes this times cos (1 - cos)^6 from Schlick's curve, which leaves `tint` of
 * that curve at a cosine of 1/7. */
KERNEL_FN vec3 f82_dip(vec3 f0, vec3 tint) {
    f32 cosine = 1.0f / 7.0f;
    return fresnel_schlick(f0, cosine) * (1.0f - tint) / (cosine * (1.0f - cosine) * schlick_weight(cosine));
}

/* In all that follows, `eta` is the index behind the interface over the one in front. */
KERNEL_FN f32 fresnel_at_normal(f32 eta) { return square((eta - 1.0f) / (eta + 1.0f)); }

/* Exact (Walter et al. 2007, equation 22); 1 for total internal reflection. */
KERNEL_FN f32 fresnel_dielectric(f32 cosine, f32 eta) {
    f32 g_squared = eta * eta - 1.0f + cosine * cosine;
    if (g_squared <= 0.0f) return 1.0f;
    f32 g = sqrt(g_squared), scaled = eta * eta * cosine;
    return 0.5f * (square((g - cosine) / (g + cosine)) + square((g - scaled) / (g + scaled)));
}

/* Exact, for the complex index eta + i k. */
KERNEL_FN vec3 fresnel_conductor(f32 cosine, vec3 eta, vec3 k) {
    f32 cos2 = cosine * cosine, sin2 = max(1.0f - cos2, 0.0f);
    vec3 real = eta * eta - k * k - sin2, modulus = sqrt(real * real + 4.0f * eta * eta * k * k);
    vec3 twice_a_cos = sqrt(max((modulus + real) * 2.0f, vec3(0.0f))) * cosine;
    vec3 s = (modulus + cos2 - twice_a_cos) / (modulus + cos2 + twice_a_cos + 1e-20f);
    vec3 sum = modulus * cos2 + sin2 * sin2, difference = twice_a_cos * sin2;
    return s * 0.5f * (1.0f + (sum - difference) / (sum + difference + 1e-20f));
}

/* The fraction of diffuse light that a dielectric of index `eta`, at least 1, reflects from outside (Kulla and Conty
 * 2017). */
KERNEL_FN f32 fresnel_diffuse(f32 eta) { return (eta - 1.0f) / (4.08567f + 1.00071f * eta); }

/* The same from inside, where most of it is totally reflected. */
KERNEL_FN f32 fresnel_diffuse_inside(f32 eta) { return 1.0f - (1.0f - fresnel_diffuse(eta)) / square(eta); }

/* The eye's response to two waves `difference` nanometres apart, as Gaussian fits of its Fourier transform. */
KERNEL_FN vec3 interference_color(f32 difference, vec3 shift) {
    f32 phase = 2.0f * PI * difference * 1e-3f;
    vec3 xyz = vec3(0.84652f, 1.00022f, 1.00112f) * cos(vec3(1.6810f, 1.7953f, 2.2084f) * phase + shift) *
               exp(vec3(4.3278e-3f, 9.3046e-3f, 6.6121e-3f) * (-phase * phase));
    xyz.x += 0.15387f * cos(2.2399f * phase + shift.x) * exp(-4.5282e-3f * phase * phase);
    return vec3(dot(xyz, vec3(3.2404542f, -1.5371385f, -0.4985314f)),
                dot(xyz, vec3(-0.9692660f, 1.8760108f, 0.0415560f)),
                dot(xyz, vec3(0.0556434f, -0.2040259f, 1.0572252f)));
}

/* A film of `thickness` nanometres over a base that reflects `f0` (Belcour and Barla 2017, in the approximation that
 * KHR_materials_iridescence defines). */
KERNEL_FN vec3 fresnel_thin_film(f32 cosine, vec3 f0, f32 film_ior, f32 thickness) {
    f32 eta = mix(1.0f, max(film_ior, 1.0f), smoothstep(0.0f, 0.03f, thickness));
    f32 inner_cosine = safe_sqrt(1.0f - (1.0f - cosine * cosine) / (eta * eta));
    f32 top = fresnel_schlick(vec3(fresnel_at_normal(eta)), cosine).x, through = 1.0f - top;
    vec3 root = sqrt(clamp(f0, 0.0f, 0.9999f)), base_ior = (1.0f + root) / (1.0f - root);
    vec3 contrast = (base_ior - eta) / (base_ior + eta), bottom = fresnel_schlick(contrast * contrast, inner_cosine);
    vec3 shift = vec3(contrast.x < 0.0f ? 0.0f : PI, contrast.y < 0.0f ? 0.0f : PI, contrast.z < 0.0f ? 0.0f : PI);
    vec3 round_trip = clamp(bottom * top, 1e-5f, 0.9999f),
         repeated = bottom * (through * through) / (1.0f - round_trip);
    vec3 reflectance = repeated + top, amplitude = repeated - through;
    for (u32 order = 1u; order <= 2u; order++) {
        amplitude *= sqrt(round_trip);
        reflectance += amplitude * 2.0f *
                       interference_color(f32(order) * 2.0f * eta * thickness * inner_cosine, shift * f32(order));
    }
    return clamp(reflectance, 0.0f, 1.0f);
}

#endif

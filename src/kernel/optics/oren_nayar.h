/* Fujii's Oren-Nayar model, on which EON rests (Portsmouth, Kutz and Hill 2024). The surface is white, and directions
 * are in its frame. */
#ifndef KERNEL_OPTICS_OREN_NAYAR_H
#define KERNEL_OPTICS_OREN_NAYAR_H

#include "math/lang.h"

/* f(wo, wi) pi, where wo and wi are at right angles about the normal. */
KERNEL_FN f32 oren_nayar_base(f32 roughness) { return 1.0f / (1.0f + (0.5f - 2.0f / (3.0f * PI)) * roughness); }

/* f(wo, wi) pi. */
KERNEL_FN f32 oren_nayar(vec3 wo, vec3 wi, f32 roughness) {
    f32 s = dot(wo.xy, wi.xy);
    return oren_nayar_base(roughness) * (1.0f + roughness * (s > 0.0f ? s / max(wo.z, wi.z) : s));
}

/* The directional albedo, by the paper's fit. */
KERNEL_FN f32 oren_nayar_albedo(f32 cosine, f32 roughness) {
    f32 x = saturate(1.0f - cosine);
    f32 gain = x * (0.0571085289f + x * (0.491881867f + x * (-0.332181442f + x * 0.0714429953f)));
    return oren_nayar_base(roughness) * (1.0f + roughness * gain);
}

/* That albedo under diffuse light. */
KERNEL_FN f32 oren_nayar_mean_albedo(f32 roughness) {
    return oren_nayar_base(roughness) * (1.0f + (2.0f / 3.0f - 28.0f / (15.0f * PI)) * roughness);
}

#endif

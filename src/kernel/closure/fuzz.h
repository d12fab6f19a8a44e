/* OpenPBR's fuzz: a layer of fibres, as a linearly transformed cosine (Zeltner, Burley and Chiang 2022). The three
 * functions of the viewing angle and the roughness are the fits that MaterialX 1.39 made to that paper's table. */
#ifndef KERNEL_CLOSURE_FUZZ_H
#define KERNEL_CLOSURE_FUZZ_H

#include "kernel/closure/closure.h"

CONST f32 LEAST_FUZZ_ROUGHNESS = 0.01f; /* for which the fits hold */

STRUCT(FuzzClosure) {
    Lobe lobe;
    /* The map from wi to the cosine lobe scales x and y by `stretch`, and adds z times `shear` to them. */
    f32 stretch;
    vec2 shear;
};

KERNEL_FN bool fuzz_is_present(MaterialLayers layers) { return layers.fuzz > 0.0f; }

KERNEL_FN f32 fuzz_albedo(f32 cosine, f32 r) {
    f32 deviation = r * (0.0206607f + 1.58491f * r) / (0.0379424f + r * (1.32227f + r));
    f32 mean = r * (-0.193854f + r * (-1.14885f + r * (1.7932f - 0.95943f * r * r))) / (0.046391f + r);
    f32 offset = r * (0.000654023f + r * (-0.0207818f + 0.119681f * r)) / (1.26264f + r * (-1.92021f + r));
    return saturate(exp(-0.5f * square((cosine - mean) / deviation)) / (deviation * sqrt(2.0f * PI)) + offset);
}

KERNEL_FN FuzzClosure fuzz_setup(MaterialPoint point, ShadingFrame frame, vec3 weight) {
    f32 cosine = min(frame.wo.z, 1.0f), r = max(LAYERS(point).fuzz_roughness, LEAST_FUZZ_ROUGHNESS);
    f32 stopped = LAYERS(point).fuzz * saturate(slot_value(point.surface.point, SLOT_FUZZ)) * fuzz_albedo(cosine, r);
    vec3 color = layer_color(LAYERS(point).fuzz_color, point.surface.point, SLOT_FUZZ_COLOR);
    FuzzClosure fuzz;
    fuzz.lobe = lobe_of(weight * color * stopped, weight * (1.0f - stopped), vec2(1.0f), 0u);
    fuzz.stretch = r * (2.58126f * cosine + 0.813703f * r) / (1.0f + cosine * (0.310327f * cosine + 2.60994f * r));
    f32 shear = sqrt(1.0f - cosine) * (r - 1.0f) * r * r * r /
                (0.0000254053f + cosine * (1.71228f - 1.71506f * r) + 1.34174f * r * r);
    fuzz.shear = frame.wo.xy * ratio(shear, length(frame.wo.xy));
    return fuzz;
}

KERNEL_FN vec4 fuzz_evaluate(FuzzClosure fuzz, UNUSED ShadingFrame frame, vec3 wi) {
    vec3 mapped = vec3(wi.xy * fuzz.stretch + fuzz.shear * wi.z, wi.z);
    return vec4(fuzz.lobe.albedo, 1.0f) * (cosine_pdf(wi.z) * square(ratio(fuzz.stretch, dot(mapped, mapped))));
}

KERNEL_FN ClosureSample fuzz_sample(FuzzClosure fuzz, UNUSED ShadingFrame frame, vec2 u, UNUSED f32 choice) {
    vec3 mapped = sample_cosine(u);
    return direction_sample(normalize(vec3(mapped.xy - fuzz.shear * mapped.z, mapped.z * fuzz.stretch)), true);
}

#endif

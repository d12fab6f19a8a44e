/* Lambert's reflection: the base under all other layers. */
#ifndef KERNEL_CLOSURE_DIFFUSE_H
#define KERNEL_CLOSURE_DIFFUSE_H

#include "kernel/closure/closure.h"

STRUCT(DiffuseClosure) {
    Lobe lobe;
};

KERNEL_FN bool diffuse_is_present(UNUSED MaterialLayers layers) { return true; }

KERNEL_FN DiffuseClosure diffuse_setup(MaterialPoint point, UNUSED ShadingFrame frame, f32 weight) {
    vec3 albedo = point.inputs.base_color * weight;
    if (has_layers(point.flags) && has_flag(point.flags, MATERIAL_REFLECTS_INSIDE)) {
        /* Under a varnish, the fraction `inside` of the light comes back to the base each time: a geometric series. */
        f32 ior = max(SCENE.materials.at[point.surface.point.material].ior, 1.0f);
        f32 inside = 1.0f - (1.0f - fresnel_diffuse(ior)) / square(ior);
        albedo *= (1.0f - inside) / (1.0f - point.inputs.base_color * inside + 1e-20f);
    }
    DiffuseClosure diffuse;
    diffuse.lobe = lobe_of(albedo, 0.0f, vec2(1.0f), 0u);
    return diffuse;
}

KERNEL_FN vec4 diffuse_evaluate(DiffuseClosure diffuse, UNUSED ShadingFrame frame, vec3 wi) {
    return vec4(diffuse.lobe.albedo, 1.0f) * cosine_pdf(wi.z);
}

KERNEL_FN ClosureSample diffuse_sample(UNUSED DiffuseClosure diffuse, UNUSED ShadingFrame frame, vec2 u,
                                       UNUSED f32 choice) {
    return direction_sample(sample_cosine(u), true);
}

#endif

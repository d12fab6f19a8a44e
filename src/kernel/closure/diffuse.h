/* The base under all other layers: Lambert's reflection, or if it is rough the energy-preserving Oren-Nayar model, EON
 * (Portsmouth, Kutz and Hill 2024). */
#ifndef KERNEL_CLOSURE_DIFFUSE_H
#define KERNEL_CLOSURE_DIFFUSE_H

#include "kernel/closure/closure.h"
#include "kernel/optics/oren_nayar.h"

STRUCT(DiffuseClosure) {
    Lobe lobe;
    f32 roughness;
    vec3 single, multiple; /* if it is rough: what scales the light of one scattering, and that of all further ones */
};

KERNEL_FN bool diffuse_is_present(UNUSED MaterialLayers layers) { return true; }

KERNEL_FN DiffuseClosure diffuse_setup(MaterialPoint point, ShadingFrame frame, vec3 weight) {
    vec3 color = point.inputs.base_color;
    if (has_layers(point.flags) && has_flag(point.flags, MATERIAL_REFLECTS_INSIDE)) {
        /* Under a varnish, the fraction `inside` of the light comes back to the base each time: a geometric series. */
        f32 inside = fresnel_diffuse_inside(max(SCENE.materials.at[point.surface.point.material].ior, 1.0f));
        color *= (1.0f - inside) / (1.0f - color * inside + 1e-20f);
    }
    DiffuseClosure diffuse;
    diffuse.lobe = lobe_of(color * weight, vec3(0.0f), vec2(1.0f), 0u);
    diffuse.roughness = 0.0f;
    diffuse.single = diffuse.multiple = vec3(0.0f);
    if (has_openpbr_layers(point))
        diffuse.roughness =
            LAYERS(point).diffuse_roughness * saturate(slot_value(point.surface.point, SLOT_DIFFUSE_ROUGHNESS));
    if (diffuse.roughness > 0.0f) {
        f32 albedo = oren_nayar_albedo(frame.wo.z, diffuse.roughness), mean = oren_nayar_mean_albedo(diffuse.roughness);
        vec3 further = weight * color * color * mean / (1.0f - color * (1.0f - mean)) * max(1.0f - albedo, 0.0f);
        diffuse.single = color * weight;
        diffuse.multiple = further / max(1.0f - mean, 1e-7f);
        diffuse.lobe.albedo = diffuse.single * albedo + further;
    }
    return diffuse;
}

KERNEL_FN vec4 diffuse_evaluate(DiffuseClosure diffuse, ShadingFrame frame, vec3 wi) {
    vec3 value = diffuse.lobe.albedo;
    if (has_feature(FEATURE_OPENPBR) && diffuse.roughness > 0.0f)
        value = diffuse.single * oren_nayar(frame.wo, wi, diffuse.roughness) +
                diffuse.multiple * max(1.0f - oren_nayar_albedo(wi.z, diffuse.roughness), 0.0f);
    return vec4(value, 1.0f) * cosine_pdf(wi.z);
}

KERNEL_FN ClosureSample diffuse_sample(UNUSED DiffuseClosure diffuse, UNUSED ShadingFrame frame, vec2 u,
                                       UNUSED f32 choice) {
    return direction_sample(sample_cosine(u), true);
}

#endif

/* A clear coat: a GGX dielectric reflection with a normal of its own, as in KHR_materials_clearcoat. */
#ifndef KERNEL_CLOSURE_COAT_H
#define KERNEL_CLOSURE_COAT_H

#include "kernel/closure/closure.h"

STRUCT(CoatClosure) {
    Lobe lobe;
    vec3 normal; /* in the shading frame */
    f32 weight, eta;
};

KERNEL_FN bool coat_is_present(MaterialLayers layers) { return layers.clearcoat > 0.0f; }

KERNEL_FN CoatClosure coat_setup(MaterialPoint point, ShadingFrame frame, f32 weight) {
    TexturePoint texels = layer_point(point.surface.point);
    f32 roughness = LAYERS(point).clearcoat_roughness * saturate(slot_value(texels, SLOT_CLEARCOAT_ROUGHNESS));
    /* The coat follows a bump map, but lies smoothly over the base's normal map. */
    vec3 normal = point.surface.normal;
    if (slot_is_textured(texels.textured, SLOT_BUMP)) {
        normal = point.inputs.normal;
    } else if (slot_is_textured(texels.textured, SLOT_CLEARCOAT_NORMAL)) {
        vec4 texel = slot_normal(texels, SLOT_CLEARCOAT_NORMAL, LAYERS(point).clearcoat_normal_scale, point.flags);
        normal = normalize(to_world(surface_tangents(point.surface), texel.xyz));
        roughness = widen_roughness(roughness, texel.w, LAYERS(point).clearcoat_normal_scale);
    }
    CoatClosure coat;
    coat.normal = to_local(
        frame.basis, ensure_valid_reflection(normal, point.surface.geometric_normal, to_world(frame.basis, frame.wo)));
    coat.weight = weight * LAYERS(point).clearcoat * saturate(slot_value(texels, SLOT_CLEARCOAT));
    coat.eta = LAYERS(point).clearcoat_ior;
    f32 alpha = alpha_of(roughness),
        albedo = coat.weight * ggx_albedos(max(dot(frame.wo, coat.normal), 0.0f), alpha, coat.eta).z;
    coat.lobe = lobe_of(vec3(albedo), weight - albedo, vec2(alpha),
                        coat.normal.z < 0.99999f ? LOBE_IS_SPECULAR | LOBE_HAS_OWN_NORMAL : LOBE_IS_SPECULAR);
    return coat;
}

KERNEL_FN vec4 coat_evaluate(CoatClosure coat, ShadingFrame frame, vec3 frame_wi) {
    Basis basis = basis_about(coat.normal);
    vec3 wo = to_local(basis, frame.wo), wi = to_local(basis, frame_wi);
    if (lobe_is_delta(coat.lobe) || wo.z <= 0.0f || wi.z <= 0.0f) return vec4(0.0f);
    vec3 h = normalize(wo + wi);
    f32 pdf = 0.25f * ggx_visible_density(wo, h, coat.lobe.alpha);
    f32 weight = coat.weight * fresnel_dielectric(dot(wo, h), coat.eta) * ggx_shadowing(wo, wi, coat.lobe.alpha);
    return vec4(vec3(weight * pdf), pdf);
}

KERNEL_FN ClosureSample coat_sample(CoatClosure coat, ShadingFrame frame, vec2 u, UNUSED f32 choice) {
    if (lobe_is_delta(coat.lobe))
        return closure_sample(reflect(-frame.wo, coat.normal), coat.lobe.albedo, SAMPLE_IS_DELTA | SAMPLE_IS_COAT);
    Basis basis = basis_about(coat.normal);
    vec3 wi = reflect(-frame.wo, to_world(basis, ggx_sample_visible(to_local(basis, frame.wo), coat.lobe.alpha, u)));
    return direction_sample(wi, dot(wi, coat.normal) > 0.0f);
}

#endif

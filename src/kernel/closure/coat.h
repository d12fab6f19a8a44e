/* The coat: a GGX dielectric reflection with a normal of its own, which tints and darkens what lies under it. */
#ifndef KERNEL_CLOSURE_COAT_H
#define KERNEL_CLOSURE_COAT_H

#include "kernel/closure/anisotropy.h"
#include "kernel/closure/subsurface.h"

STRUCT(CoatClosure) {
    Lobe lobe;
    vec3 normal; /* in the shading frame */
    vec2 grain;  /* in the basis about that normal */
    f32 weight, eta;
};

KERNEL_FN bool coat_is_present(MaterialLayers layers) { return layers.clearcoat > 0.0f; }

/* The frame in which the lobe's widths lie along x and y. */
KERNEL_FN Basis coat_basis(CoatClosure coat) {
    Basis basis = basis_about(coat.normal);
    if (!has_feature(FEATURE_OPENPBR)) return basis;
    basis.x = basis.x * coat.grain.x + basis.y * coat.grain.y;
    basis.y = cross(basis.z, basis.x);
    return basis;
}

/* What is left of the base's light after the coat has sent the fraction K of it back, again and again: (1 - K) /
 * (1 - E K), for the base's albedo E. K is large over a rough base, whose light meets the coat at all angles. */
KERNEL_FN vec3 coat_darkening(MaterialPoint point, f32 cosine, f32 eta) {
    f32 specular = SCENE.materials.at[point.surface.point.material].specular, roughness = point.inputs.roughness;
    f32 f0 = fresnel_at_normal(SCENE.materials.at[point.surface.point.material].ior / eta);
    f32 base_roughness = mix(mix(1.0f, roughness, saturate(specular * f0)), roughness, point.inputs.metallic);
    f32 returned = mix(fresnel_dielectric(cosine, eta), fresnel_diffuse_inside(eta), base_roughness);
    vec3 opaque =
        mix(point.inputs.base_color, subsurface_color(point.surface.point), subsurface_weight(point.surface.point));
    vec3 albedo =
        mix(mix(opaque, vec3(1.0f), transmission_weight(point)), point.inputs.base_color, point.inputs.metallic);
    return (1.0f - returned) / max(1.0f - albedo * returned, vec3(1e-6f));
}

/* The coat's colour deepens with the length of the refracted ray. The way out is taken to be as long as the way in. */
KERNEL_FN vec3 coat_tint(MaterialPoint point, f32 cosine, f32 eta) {
    f32 inner_cosine = max(safe_sqrt(1.0f - (1.0f - square(cosine)) / square(eta)), 1e-3f);
    vec3 color = layer_color(LAYERS(point).coat_color, point.surface.point, SLOT_COAT_COLOR);
    vec3 tint = pow(max(color, vec3(1e-12f)), vec3(1.0f / inner_cosine));
    if (LAYERS(point).coat_darkening <= 0.0f) return tint;
    return tint * mix(vec3(1.0f), coat_darkening(point, cosine, eta), LAYERS(point).coat_darkening);
}

/* Only fuzz lies above it, which passes on grey. */
KERNEL_FN CoatClosure coat_setup(MaterialPoint point, ShadingFrame frame, vec3 weight) {
    TexturePoint texels = layer_point(point.surface.point);
    f32 roughness = coat_roughness(point);
    /* The coat follows a bump map, but lies smoothly over the base's normal map and over flakes. */
    vec3 normal = point.surface.normal;
    if (slot_is_textured(texels.textured, SLOT_BUMP) && !has_flag(point.flags, MATERIAL_HAS_FLAKES)) {
        normal = point.inputs.normal;
    } else if (slot_is_textured(texels.textured, SLOT_CLEARCOAT_NORMAL)) {
        vec4 texel = slot_normal(texels, SLOT_CLEARCOAT_NORMAL, LAYERS(point).clearcoat_normal_scale, point.flags);
        normal = normalize(to_world(surface_tangents(point.surface), texel.xyz));
        roughness = widen_roughness(roughness, texel.w, LAYERS(point).clearcoat_normal_scale);
    }
    CoatClosure coat;
    coat.normal = to_local(
        frame.basis, ensure_valid_reflection(normal, point.surface.geometric_normal, to_world(frame.basis, frame.wo)));
    f32 coverage = coat_weight(texels), cosine = max(dot(frame.wo, coat.normal), 0.0f);
    coat.weight = weight.x * coverage;
    coat.eta = LAYERS(point).clearcoat_ior;
    coat.grain = vec2(1.0f, 0.0f);
    vec2 alpha = vec2(alpha_of(roughness));
    f32 reflected = ggx_albedos(cosine, alpha.x, coat.eta).z;
    vec3 tint = vec3(1.0f);
    if (has_feature(FEATURE_OPENPBR)) tint = coat_tint(point, cosine, coat.eta);
    if (has_feature(FEATURE_OPENPBR) && LAYERS(point).coat_anisotropy > 0.0f) {
        vec3 grain = grain_direction(point.surface, vec2(1.0f, 0.0f), LAYERS(point).coat_rotation);
        coat.grain = grain_in(basis_about(coat.normal), to_local(frame.basis, grain));
        alpha = openpbr_alpha(roughness, LAYERS(point).coat_anisotropy);
        reflected = grain_albedos(vec3(to_local(coat_basis(coat), frame.wo).xy, cosine), alpha, coat.eta).z;
    }
    coat.lobe = lobe_of(vec3(coat.weight * reflected), weight * mix(vec3(1.0f), tint * (1.0f - reflected), coverage),
                        alpha, coat.normal.z < 0.99999f ? LOBE_IS_SPECULAR | LOBE_HAS_OWN_NORMAL : LOBE_IS_SPECULAR);
    return coat;
}

KERNEL_FN vec4 coat_evaluate(CoatClosure coat, ShadingFrame frame, vec3 frame_wi) {
    Basis basis = coat_basis(coat);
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
    Basis basis = coat_basis(coat);
    vec3 wi = reflect(-frame.wo, to_world(basis, ggx_sample_visible(to_local(basis, frame.wo), coat.lobe.alpha, u)));
    return direction_sample(wi, dot(wi, coat.normal) > 0.0f);
}

#endif

/* The GGX lobe of metals, plastics and glass: reflection and transmission (Walter et al. 2007). */
#ifndef KERNEL_CLOSURE_MICROFACET_H
#define KERNEL_CLOSURE_MICROFACET_H

#include "kernel/closure/anisotropy.h"
#include "kernel/closure/microfacet_fresnel.h"

/* No facet bends light noticeably between indices that differ by less. */
CONST f32 LEAST_IOR_DIFFERENCE = 1e-3f;

STRUCT(MicrofacetClosure) {
    Lobe lobe;
    FacetFresnel facet;
    vec2 grain; /* in the shading frame */
    f32 least_reflection_probability;
};

KERNEL_FN bool microfacet_is_present(UNUSED MaterialLayers layers) { return true; }

KERNEL_FN vec3 to_facet_frame(MicrofacetClosure microfacet, vec3 w, f32 sense) {
    return is_anisotropic(microfacet.lobe.alpha) ? to_grain(microfacet.grain, w, sense) : w;
}

/* A rough coat blurs the base too: OpenPBR adds twice the variance of its slopes. */
KERNEL_FN f32 base_roughness(MaterialPoint point) {
    f32 roughness = point.inputs.roughness;
    if (!follows_openpbr(point)) return roughness;
    f32 variance = square(square(roughness)) + 2.0f * square(square(coat_roughness(point)));
    return mix(roughness, sqrt(sqrt(min(variance, 1.0f))), coat_weight(point.surface.point));
}

/* The texture is that of KHR_materials_anisotropy, whose strength only widens the lobe. */
KERNEL_FN MicrofacetClosure with_anisotropy(MicrofacetClosure microfacet, MaterialPoint point, ShadingFrame frame,
                                            f32 roughness) {
    vec3 texel = vec3(1.0f, 0.0f, 1.0f);
    if (slot_is_textured(point.surface.point.textured, SLOT_ANISOTROPY))
        texel = slot_color(point.surface.point, SLOT_ANISOTROPY).xyz * vec3(2.0f, 2.0f, 1.0f) - vec3(1.0f, 1.0f, 0.0f);
    microfacet.grain =
        grain_in(frame.basis, grain_direction(point.surface, texel.xy, LAYERS(point).anisotropy_rotation));
    f32 strength = saturate(LAYERS(point).anisotropy * texel.z);
    microfacet.lobe.alpha = follows_openpbr(point)
                                ? openpbr_alpha(roughness, strength)
                                : grain_alpha(mix(square(roughness), 1.0f, square(strength)), square(roughness));
    return microfacet;
}

KERNEL_FN MicrofacetClosure microfacet_setup(MaterialPoint point, ShadingFrame frame, vec3 weight) {
    f32 roughness = base_roughness(point);
    MicrofacetClosure microfacet;
    microfacet.lobe.alpha = vec2(alpha_of(roughness));
    microfacet.grain = vec2(1.0f, 0.0f);
    microfacet.least_reflection_probability = point.least_reflection_probability;
    if (has_layers(point.flags) && has_feature(FEATURE_RARE_LAYERS) && LAYERS(point).anisotropy > 0.0f)
        microfacet = with_anisotropy(microfacet, point, frame, roughness);
    f32 eta = facet_ior(point);
    if (material_refracts(point) && abs(eta - 1.0f) < LEAST_IOR_DIFFERENCE) microfacet.lobe.alpha = vec2(0.0f);

    vec4 albedos = grain_albedos(to_facet_frame(microfacet, frame.wo, 1.0f), microfacet.lobe.alpha, eta);
    ThinFilm film = thin_film_at(point, frame);
    FacetFresnel facet = metal_fresnel(point, film, albedos, weight * point.inputs.metallic);
    microfacet.facet = add_dielectric(facet, point, film, albedos, eta, weight * (1.0f - point.inputs.metallic));
    microfacet.lobe =
        lobe_of(microfacet.facet.albedo, microfacet.facet.passed, microfacet.lobe.alpha, microfacet.facet.flags);
    return microfacet;
}

/* Equations 20 and 21 of the paper, as the pdf of visible normals times the weight of a sample. A thin sheet's
 * transmission is its reflection, mirrored in the surface. */
KERNEL_FN vec4 microfacet_evaluate(MicrofacetClosure microfacet, ShadingFrame frame, vec3 frame_wi) {
    FacetFresnel facet = microfacet.facet;
    bool through = frame_wi.z < 0.0f, refracted = through && facet_has(facet, LOBE_REFRACTS);
    if (lobe_is_delta(microfacet.lobe) || (through && !facet_has(facet, LOBE_TRANSMITS))) return vec4(0.0f);
    vec3 wo = to_facet_frame(microfacet, frame.wo, 1.0f), wi = to_facet_frame(microfacet, frame_wi, 1.0f);
    /* The half vector: equations 13 and 16. */
    vec3 h = normalize_or(wo + (refracted ? wi * facet.eta : vec3(wi.xy, abs(wi.z))), vec3(0.0f, 0.0f, 1.0f));
    h *= sign_of(h.z);
    /* The Jacobian from h to wi, times `cosine`: equations 14 and 17. */
    f32 cosine = dot(wo, h), jacobian = 0.25f;
    if (refracted) {
        f32 inner_cosine = -dot(wi, h);
        if (cosine <= 0.0f || inner_cosine <= 0.0f) return vec4(0.0f);
        jacobian = ratio(cosine * inner_cosine, square(cosine / facet.eta - inner_cosine));
    }
    FacetResponse response = facet_response(facet, cosine);
    f32 pdf = ggx_visible_density(wo, h, microfacet.lobe.alpha) * jacobian;
    return vec4((through ? response.transmitted : response.reflected) *
                    (pdf * ggx_shadowing(wo, wi, microfacet.lobe.alpha)),
                pdf * (through ? 1.0f - response.reflection_probability : response.reflection_probability));
}

/* The direction in which the facet `h` sends wo. */
KERNEL_FN vec3 facet_direction(FacetFresnel facet, vec3 wo, vec3 h, bool through) {
    if (through && facet_has(facet, LOBE_REFRACTS)) return refract_about(wo, h, facet.eta);
    vec3 wi = reflect(-wo, h);
    return vec3(wi.xy, through ? -wi.z : wi.z);
}

/* One side of the smooth lobe, with its whole value. */
KERNEL_FN ClosureSample smooth_facet_sample(FacetFresnel facet, vec3 wo, FacetResponse response, bool through) {
    u32 flags = !through                          ? SAMPLE_IS_DELTA
                : facet_has(facet, LOBE_REFRACTS) ? SAMPLE_IS_DELTA | SAMPLE_IS_TRANSMITTED
                                                  : SAMPLE_IS_DELTA | SAMPLE_IS_TRANSMITTED | SAMPLE_IS_STRAIGHT;
    return closure_sample(facet_direction(facet, wo, vec3(0.0f, 0.0f, 1.0f), through),
                          through ? response.transmitted : response.reflected, flags);
}

KERNEL_FN ClosureSample microfacet_sample(MicrofacetClosure microfacet, ShadingFrame frame, vec2 u, f32 choice) {
    FacetFresnel facet = microfacet.facet;
    if (lobe_is_delta(microfacet.lobe)) {
        FacetResponse response = facet_response(facet, frame.wo.z);
        f32 reflection = response.reflection_probability;
        if (reflection > 0.0f) reflection = max(reflection, microfacet.least_reflection_probability);
        ClosureSample result = smooth_facet_sample(facet, frame.wo, response, u.x >= reflection);
        result.weight /= u.x >= reflection ? 1.0f - reflection : reflection;
        return result;
    }
    vec3 wo = to_facet_frame(microfacet, frame.wo, 1.0f), h = ggx_sample_visible(wo, microfacet.lobe.alpha, u);
    bool through =
        facet_has(facet, LOBE_TRANSMITS) && choice >= facet_response(facet, dot(wo, h)).reflection_probability;
    vec3 wi = facet_direction(facet, wo, h, through);
    return direction_sample(to_facet_frame(microfacet, wi, -1.0f), through ? wi.z < 0.0f : wi.z > 0.0f);
}

#endif

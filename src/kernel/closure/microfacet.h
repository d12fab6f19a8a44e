/* The GGX lobe of metals, plastics and glass: reflection and transmission (Walter et al. 2007). */
#ifndef KERNEL_CLOSURE_MICROFACET_H
#define KERNEL_CLOSURE_MICROFACET_H

#include "kernel/closure/microfacet_fresnel.h"

/* No facet bends light noticeably between indices that differ by less. */
CONST f32 LEAST_IOR_DIFFERENCE = 1e-3f;

STRUCT(MicrofacetClosure) {
    Lobe lobe;
    FacetFresnel facet;
    vec2 tangent; /* the rougher direction, in the shading frame */
    f32 least_reflection_probability;
};

KERNEL_FN bool microfacet_is_present(UNUSED MaterialLayers layers) { return true; }

KERNEL_FN bool is_anisotropic(vec2 alpha) {
    return has_feature(FEATURE_LAYERS) && has_feature(FEATURE_RARE_LAYERS) && alpha.x != alpha.y;
}

/* Between the shading frame and the one whose x is the rougher direction. */
KERNEL_FN vec3 to_grain(MicrofacetClosure microfacet, vec3 w, f32 sense) {
    if (!is_anisotropic(microfacet.lobe.alpha)) return w;
    vec2 t = microfacet.tangent * vec2(1.0f, sense);
    return vec3(w.x * t.x + w.y * t.y, w.y * t.x - w.x * t.y, w.z);
}

/* KHR_materials_anisotropy. */
KERNEL_FN MicrofacetClosure with_anisotropy(MicrofacetClosure microfacet, MaterialPoint point, ShadingFrame frame) {
    vec3 grain = vec3(1.0f, 0.0f, 1.0f);
    if (slot_is_textured(point.surface.point.textured, SLOT_ANISOTROPY))
        grain = slot_color(point.surface.point, SLOT_ANISOTROPY).xyz * vec3(2.0f, 2.0f, 1.0f) - vec3(1.0f, 1.0f, 0.0f);
    vec2 turn = unit_circle(fract(LAYERS(point).anisotropy_rotation * (0.5f * INVERSE_PI)));
    vec3 tangent = to_world(surface_tangents(point.surface),
                            vec3(turn.x * grain.x - turn.y * grain.y, turn.y * grain.x + turn.x * grain.y, 0.0f));
    microfacet.tangent = normalize_or(vec3(to_local(frame.basis, tangent).xy, 0.0f), vec3(1.0f, 0.0f, 0.0f)).xy;
    f32 alpha = square(point.inputs.roughness),
        wider = mix(alpha, 1.0f, square(saturate(LAYERS(point).anisotropy * grain.z)));
    if (wider >= DELTA_ALPHA) microfacet.lobe.alpha = vec2(wider, max(alpha, DELTA_ALPHA));
    return microfacet;
}

/* ggx_albedos for this lobe. An anisotropic one takes those of the mean roughness, scaled to its own total. */
KERNEL_FN vec4 microfacet_albedos(MicrofacetClosure microfacet, vec3 wo, f32 eta) {
    vec2 alpha = microfacet.lobe.alpha;
    vec4 albedos = ggx_albedos(wo.z, is_anisotropic(alpha) ? sqrt(0.5f * dot(alpha, alpha)) : alpha.x, eta);
    if (!is_anisotropic(alpha)) return albedos;
    return vec4(albedos.xyz * (anisotropic_albedo(to_grain(microfacet, wo, 1.0f), alpha) / albedos.x), albedos.w);
}

KERNEL_FN MicrofacetClosure microfacet_setup(MaterialPoint point, ShadingFrame frame, f32 weight) {
    MicrofacetClosure microfacet;
    microfacet.lobe.alpha = vec2(alpha_of(point.inputs.roughness));
    microfacet.tangent = vec2(1.0f, 0.0f);
    microfacet.least_reflection_probability = point.least_reflection_probability;
    if (has_layers(point.flags) && has_feature(FEATURE_RARE_LAYERS) && LAYERS(point).anisotropy > 0.0f)
        microfacet = with_anisotropy(microfacet, point, frame);
    f32 eta = relative_ior(point);
    if (material_refracts(point) && abs(eta - 1.0f) < LEAST_IOR_DIFFERENCE) microfacet.lobe.alpha = vec2(0.0f);

    vec4 albedos = microfacet_albedos(microfacet, frame.wo, eta);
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
    vec3 wo = to_grain(microfacet, frame.wo, 1.0f), wi = to_grain(microfacet, frame_wi, 1.0f);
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
    vec3 wo = to_grain(microfacet, frame.wo, 1.0f), h = ggx_sample_visible(wo, microfacet.lobe.alpha, u);
    bool through =
        facet_has(facet, LOBE_TRANSMITS) && choice >= facet_response(facet, dot(wo, h)).reflection_probability;
    vec3 wi = facet_direction(facet, wo, h, through);
    return direction_sample(to_grain(microfacet, wi, -1.0f), through ? wi.z < 0.0f : wi.z > 0.0f);
}

#endif

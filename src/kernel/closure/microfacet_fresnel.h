/* What one microfacet reflects and transmits: a mix of a metal and a dielectric, each under an optional thin film.
 *
 * Both are scaled up by what a single scattering among microfacets loses (Turquin 2019), so that a white material
 * returns all light. The dielectric passes on to the diffuse base what it neither reflects nor transmits. */
#ifndef KERNEL_CLOSURE_MICROFACET_FRESNEL_H
#define KERNEL_CLOSURE_MICROFACET_FRESNEL_H

#include "kernel/closure/closure.h"

/* A facet reflects constant + (schlick - edge cos (1 - cos)) (1 - cos)^5 + dielectric F(cos) + conductor Fc(cos), with
 * the exact Fresnel terms F and Fc. Each colour holds the weight of the layers above. */
STRUCT(FacetFresnel) {
    vec3 constant, schlick, dielectric;
    f32 eta;
    vec3 albedo; /* of all this, over the whole lobe */
    vec3 passed;
    u32 flags; /* LOBE_* */
    /* The rest matters only in a layered material. */
    vec3 transmission;
    vec2 transmission_fresnel; /* transmission is scaled by x + y F */
    vec3 conductor, conductor_eta, conductor_k;
    vec3 edge;
};

KERNEL_FN FacetFresnel black_facet() {
    FacetFresnel facet;
    facet.constant = facet.schlick = facet.dielectric = facet.albedo = facet.transmission = facet.conductor =
        vec3(0.0f);
    facet.conductor_eta = facet.conductor_k = facet.edge = facet.passed = vec3(0.0f);
    facet.transmission_fresnel = vec2(1.0f, 0.0f);
    facet.eta = 1.0f;
    facet.flags = LOBE_IS_SPECULAR;
    return facet;
}

/* The dielectric's reflectance as offset + slope F, which runs from KHR_materials_specular's F0 to its F90. */
STRUCT(TintedFresnel) {
    vec3 offset, slope;
};

KERNEL_FN f32 specular_weight(MaterialPoint point) {
    f32 weight = SCENE.materials.at[point.surface.point.material].specular;
    if (!has_layers(point.flags)) return weight;
    return weight * max(slot_value(layer_point(point.surface.point), SLOT_SPECULAR), 0.0f);
}

KERNEL_FN vec3 specular_color(MaterialPoint point) {
    return LAYERS(point).specular_color.xyz * slot_color(layer_point(point.surface.point), SLOT_SPECULAR_COLOR).xyz;
}

/* The index that gives OpenPBR's dielectric its reflectance: it is taken against the coat's, and then moved so that
 * the specular weight scales F0. The ratio to the coat's is kept above 1, since rays are not bent on their way through
 * the coat, and would else be totally reflected. */
KERNEL_FN f32 modulated_ior(MaterialPoint point, f32 eta) {
    f32 against_coat = SCENE.materials.at[point.surface.point.material].ior / LAYERS(point).clearcoat_ior;
    eta = mix(eta, max(against_coat, 1.0f / against_coat), coat_weight(point.surface.point));
    f32 contrast =
        sign_of(eta - 1.0f) * min(sqrt(specular_weight(point) * fresnel_at_normal(eta)), ALBEDO_ETA_CONTRAST);
    return (1.0f + contrast) / (1.0f - contrast);
}

/* The index that F is taken at. Light that refracts always bends by the true one. */
KERNEL_FN f32 facet_ior(MaterialPoint point) {
    f32 eta = relative_ior(point);
    return follows_openpbr(point) && !material_refracts(point) ? modulated_ior(point, eta) : eta;
}

/* `eta` is facet_ior. In glTF, an index beyond the albedo tables' range still gives its own F0. */
KERNEL_FN TintedFresnel tinted_fresnel(MaterialPoint point, f32 eta) {
    f32 specular = specular_weight(point), f0 = fresnel_at_normal(eta);
    vec3 tinted_f0 = vec3(f0);
    if (follows_openpbr(point)) {
        specular = material_refracts(point) && f0 > 0.0f ? fresnel_at_normal(modulated_ior(point, eta)) / f0 : 1.0f;
    } else {
        if (!material_refracts(point))
            tinted_f0 = vec3(fresnel_at_normal(SCENE.materials.at[point.surface.point.material].ior));
        if (has_layers(point.flags)) tinted_f0 = clamp(tinted_f0 * specular_color(point), 0.0f, 1.0f);
    }
    tinted_f0 = min(tinted_f0 * specular, vec3(1.0f));
    TintedFresnel fresnel;
    fresnel.slope = (min(specular, 1.0f) - tinted_f0) / (1.0f - f0);
    fresnel.offset = tinted_f0 - fresnel.slope * f0;
    return fresnel;
}

/* The film is taken at the viewing angle, so that its albedo is known. */
STRUCT(ThinFilm) {
    f32 weight, ior, thickness, cosine;
};

KERNEL_FN ThinFilm thin_film_at(MaterialPoint point, ShadingFrame frame) {
    ThinFilm film;
    film.weight = film.ior = film.thickness = 0.0f;
    film.cosine = frame.wo.z;
    if (!has_layers(point.flags) || !has_feature(FEATURE_RARE_LAYERS) || LAYERS(point).iridescence <= 0.0f) return film;
    film.weight = LAYERS(point).iridescence * saturate(slot_value(point.surface.point, SLOT_IRIDESCENCE));
    film.ior = LAYERS(point).iridescence_ior;
    film.thickness = mix(LAYERS(point).iridescence_thickness.x, LAYERS(point).iridescence_thickness.y,
                         slot_value(point.surface.point, SLOT_IRIDESCENCE_THICKNESS));
    return film;
}

/* The model's colour matching is for Rec. 709. */
KERNEL_FN vec3 film_reflectance(ThinFilm film, vec3 f0) {
    if (has_feature(FEATURE_ACESCG)) f0 = rec709_from_acescg(f0);
    return working_color(fresnel_thin_film(film.cosine, f0, film.ior, film.thickness));
}

/* Starts with `weight` of the metal. `albedos` are those of ggx_albedos. */
KERNEL_FN FacetFresnel metal_fresnel(MaterialPoint point, ThinFilm film, vec4 albedos, vec3 weight) {
    FacetFresnel facet = black_facet();
    if (follows_openpbr(point)) weight *= min(specular_weight(point), 1.0f);
    vec3 f0 = point.inputs.base_color;
    bool is_conductor = has_layers(point.flags) && has_flag(point.flags, MATERIAL_IS_CONDUCTOR);
    if (is_conductor) {
        facet.conductor_eta = LAYERS(point).conductor_eta.xyz;
        facet.conductor_k = LAYERS(point).conductor_k.xyz;
        f0 *= fresnel_conductor(1.0f, facet.conductor_eta, facet.conductor_k);
    }
    /* Turquin's factor for a metal is 1 + F0 (1 - E) / E, where E is the albedo of white GGX. */
    f32 lost = frame_has(FRAME_COMPENSATES_ENERGY) ? 1.0f / albedos.x - 1.0f : 0.0f;
    if (film.weight > 0.0f) {
        vec3 reflectance = film_reflectance(film, f0);
        facet.constant = reflectance * (1.0f + reflectance * lost) * (weight * film.weight);
        facet.albedo = facet.constant * albedos.x;
        weight *= 1.0f - film.weight;
    }
    vec3 scale = (1.0f + f0 * lost) * weight;
    facet.albedo += scale * (f0 * albedos.x + (1.0f - f0) * albedos.y);
    if (is_conductor) {
        facet.conductor = scale * point.inputs.base_color;
    } else {
        facet.constant += scale * f0;
        facet.schlick = scale * (1.0f - f0);
    }
    if (has_openpbr_layers(point) && !is_conductor) {
        facet.edge = scale * f82_dip(f0, layer_color(LAYERS(point).metal_edge_color, point.surface.point,
                                                     SLOT_METAL_EDGE_COLOR));
        /* An estimate will do, since a metal passes nothing on. */
        facet.albedo =
            max(facet.albedo - facet.edge * (albedos.y * film.cosine * (1.0f - film.cosine)), facet.albedo * 0.25f);
    }
    return facet;
}

/* A line in F that no channel's reflectance exceeds between normal and grazing incidence: (offset, slope). */
KERNEL_FN vec2 reflectance_bound(TintedFresnel fresnel, f32 eta) {
    f32 f0 = fresnel_at_normal(eta), at_normal = max_component(fresnel.offset + fresnel.slope * f0);
    f32 slope = (max_component(fresnel.offset + fresnel.slope) - at_normal) / (1.0f - f0);
    return vec2(at_normal - slope * f0, slope);
}

/* What the surface keeps of the light that passes it. In glTF the base colour tints that too. */
KERNEL_FN vec3 transmission_tint(MaterialPoint point) {
    vec3 tint = follows_openpbr(point) ? vec3(1.0f) : point.inputs.base_color;
    if (!has_openpbr_layers(point)) return tint;
    return tint * layer_color(LAYERS(point).transmission_color, point.surface.point, SLOT_TRANSMISSION_COLOR);
}

/* Adds `weight` of the dielectric, whose relative index of refraction is `eta`. */
KERNEL_FN FacetFresnel add_dielectric(FacetFresnel facet, MaterialPoint point, ThinFilm film, vec4 albedos, f32 eta,
                                      vec3 weight) {
    TintedFresnel fresnel = tinted_fresnel(point, eta);
    if (film.weight > 0.0f) {
        vec3 f0 = fresnel.offset + fresnel.slope * fresnel_at_normal(eta);
        fresnel.offset = mix(fresnel.offset, film_reflectance(film, f0), film.weight);
        fresnel.slope *= 1.0f - film.weight;
    }
    vec3 albedo = max(fresnel.offset * albedos.x + fresnel.slope * albedos.z, vec3(0.0f));
    f32 reflected = min(max_component(albedo), 1.0f);
    f32 transmitting = has_layers(point.flags) ? transmission_weight(point) : 0.0f, reflecting = 1.0f - transmitting;
    vec3 tint = transmitting > 0.0f ? weight * transmission_tint(point) : vec3(0.0f);
    facet.eta = eta;
    facet.passed = weight * (reflecting * (1.0f - reflected));

    bool compensates = frame_has(FRAME_COMPENSATES_ENERGY);
    if (transmitting > 0.0f && material_refracts(point)) {
        /* Turquin's factor for glass is one over all that it reflects and refracts. A tint makes that an upper bound.
         */
        vec2 bound = reflectance_bound(fresnel, eta);
        f32 unmasked = 1.0f; /* of the light that would be refracted if no facet reflected any */
        if (follows_openpbr(point) && eta > 1.0f) {
            /* The facets whose reflection is masked are the steep ones, which reflect more than the rest. */
            f32 mean_fresnel = max(albedos.z / albedos.x, 0.5f * fresnel_diffuse(eta));
            unmasked = min(ratio(albedos.w, 1.0f - mean_fresnel), 1.0f);
        }
        f32 returned = bound.x * albedos.x + bound.y * (albedos.z + albedos.w) + (1.0f - bound.x - bound.y) * unmasked;
        f32 scale = compensates ? transmitting / returned : transmitting;
        reflecting += scale;
        facet.transmission = tint * scale;
        facet.transmission_fresnel = vec2(1.0f - bound.x, -bound.y);
        facet.albedo += tint * (transmitting * (1.0f - reflected));
        facet.flags |= has_feature(FEATURE_RARE_LAYERS) && LAYERS(point).dispersion > 0.0f
                           ? LOBE_REFRACTS | LOBE_DISPERSES
                           : LOBE_REFRACTS;
    } else if (transmitting > 0.0f) {
        /* Light bounces between a sheet's two faces: it transmits (1 - R) / (1 + R), and reflects 2 R / (1 + R). */
        vec3 through = tint * (transmitting * (1.0f - reflected) / (1.0f + reflected));
        reflecting += transmitting * 2.0f / (1.0f + reflected);
        facet.transmission = compensates ? through / albedos.x : through;
        facet.albedo += through;
    }
    if (max_component(facet.transmission) > 0.0f) facet.flags |= LOBE_TRANSMITS;
    /* OpenPBR's specular colour tints only the reflection from outside, and takes nothing from the layers below. */
    if (follows_openpbr(point) && (point.surface.front || !material_refracts(point)))
        weight *= clamp(specular_color(point), 0.0f, 1.0f);
    weight *= reflecting;
    facet.constant += fresnel.offset * weight;
    facet.dielectric = fresnel.slope * weight;
    facet.albedo += albedo * weight;
    return facet;
}

KERNEL_FN bool facet_has(FacetFresnel facet, u32 flag) {
    return has_feature(FEATURE_LAYERS) && has_flag(facet.flags, flag);
}

/* What a facet sends each way. */
STRUCT(FacetResponse) {
    vec3 reflected, transmitted;
    f32 reflection_probability;
};

/* `cosine` is between wo and the facet's normal. */
KERNEL_FN FacetResponse facet_response(FacetFresnel facet, f32 cosine) {
    f32 fresnel = fresnel_dielectric(cosine, facet.eta);
    FacetResponse response;
    vec3 schlick = facet.schlick;
    if (has_feature(FEATURE_OPENPBR)) schlick -= facet.edge * (cosine * (1.0f - cosine));
    response.reflected =
        max(facet.constant + schlick * schlick_weight(cosine) + facet.dielectric * fresnel, vec3(0.0f));
    response.transmitted = vec3(0.0f);
    response.reflection_probability = 1.0f;
    if (has_feature(FEATURE_LAYERS) && max_component(facet.conductor) > 0.0f)
        response.reflected += facet.conductor * fresnel_conductor(cosine, facet.conductor_eta, facet.conductor_k);
    if (!facet_has(facet, LOBE_TRANSMITS)) return response;
    response.transmitted =
        facet.transmission * max(facet.transmission_fresnel.x + facet.transmission_fresnel.y * fresnel, 0.0f);
    if (facet_has(facet, LOBE_REFRACTS) && fresnel >= 1.0f) { /* total internal reflection, whatever the tint */
        response.reflected += response.transmitted;
        response.transmitted = vec3(0.0f);
    }
    f32 through = average(response.transmitted);
    response.reflection_probability = 1.0f - ratio(through, through + average(response.reflected));
    if (facet_has(facet, LOBE_REFRACTS))
        response.transmitted /= square(facet.eta); /* radiance scales with the index squared */
    return response;
}

#endif

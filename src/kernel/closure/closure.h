/* The contract of a closure: one lobe of a material, made ready for one outgoing direction. A closure NAME has
 *
 *     STRUCT(Type) { Lobe lobe; ... }
 *     bool NAME_is_present(MaterialLayers)                     whether a layered material needs it
 *     Type NAME_setup(MaterialPoint, ShadingFrame, vec3 weight) `weight` is what the layers above pass down to it
 *     vec4 NAME_evaluate(Type, ShadingFrame, vec3 wi)          f(wo, wi) |cos|, and in w the pdf of NAME_sample
 *     ClosureSample NAME_sample(Type, ShadingFrame, vec2 u, f32 choice)
 *
 * Directions are in the shading frame and point away from the surface. Values carry radiance. A delta lobe evaluates to
 * zero, and only its samples give its light. */
#ifndef KERNEL_CLOSURE_CLOSURE_H
#define KERNEL_CLOSURE_CLOSURE_H

#include "kernel/material/inputs.h"
#include "kernel/optics/albedo.h"

/* The material at a hit. */
STRUCT(MaterialPoint) {
    Surface surface;
    MaterialInputs inputs;
    u32 flags;                        /* MATERIAL_* */
    f32 outer_ior;                    /* of the medium round a solid */
    f32 wavelength;                   /* nanometres; only a dispersive material reads it */
    f32 least_reflection_probability; /* with which smooth glass is sampled */
    f32 least_walk_radius;            /* subsurface scattering with a shorter reach is shaded as diffuse */
    bool ends_walk;                   /* light comes out here from below the surface, whose layers it has paid for */
};

/* For `LAYERS(point).member`, which loads that member alone. */
#define LAYERS(at_point) SCENE.material_layers.at[(at_point).surface.point.material]

STRUCT(ShadingFrame) {
    Basis basis; /* z is the shading normal */
    vec3 wo;     /* in that basis */
};

CONST u32 LOBE_IS_SPECULAR = 1u; /* its light counts as specular, not diffuse */
CONST u32 LOBE_TRANSMITS = 2u;
CONST u32 LOBE_REFRACTS = 4u; /* its transmission bends, rather than crossing a thin sheet */
CONST u32 LOBE_DISPERSES = 8u;
CONST u32 LOBE_HAS_OWN_NORMAL = 16u; /* so light from behind the shading normal may reach it */

/* What the rest of the renderer knows of any closure. */
STRUCT(Lobe) {
    vec3 albedo;     /* for wo, with the weight of the layers above */
    vec3 passed;     /* the weight that it leaves for the layers below */
    vec2 alpha;      /* its widths, the larger first: 1 for a diffuse lobe, and 0 for a delta lobe */
    f32 probability; /* that bsdf_sample picks it */
    u32 flags;
};

KERNEL_FN Lobe lobe_of(vec3 albedo, vec3 passed, vec2 alpha, u32 flags) {
    Lobe lobe;
    lobe.albedo = albedo;
    lobe.passed = passed;
    lobe.alpha = alpha;
    lobe.probability = 0.0f;
    lobe.flags = flags;
    return lobe;
}

KERNEL_FN bool lobe_is_delta(Lobe lobe) { return lobe.alpha.x == 0.0f; }

/* GGX's alpha, or 0 for a delta lobe. */
KERNEL_FN f32 alpha_of(f32 roughness) { return square(roughness) < DELTA_ALPHA ? 0.0f : square(roughness); }

CONST u32 SAMPLE_IS_DELTA = 1u;
CONST u32 SAMPLE_IS_TRANSMITTED = 2u;
CONST u32 SAMPLE_IS_STRAIGHT = 4u; /* through a smooth sheet: wi is exactly -wo */
CONST u32 SAMPLE_IS_COAT = 8u;
CONST u32 SAMPLE_FAILED = 16u;
CONST u32 SAMPLE_STARTS_WALK = 32u; /* below the surface; it has no pdf, as a delta sample has none */

STRUCT(ClosureSample) {
    vec3 wi;
    vec3 weight; /* of a delta sample; any other is weighed by evaluating all closures */
    u32 flags;
};

KERNEL_FN ClosureSample closure_sample(vec3 wi, vec3 weight, u32 flags) {
    ClosureSample result;
    result.wi = wi;
    result.weight = weight;
    result.flags = flags;
    return result;
}

/* A sample of a lobe that has a pdf. */
KERNEL_FN ClosureSample direction_sample(vec3 wi, bool is_valid) {
    return closure_sample(wi, vec3(0.0f), is_valid ? 0u : SAMPLE_FAILED);
}

KERNEL_FN bool has_openpbr_layers(MaterialPoint point) {
    return has_feature(FEATURE_OPENPBR) && has_layers(point.flags);
}
/* Whether the specular inputs, the anisotropy and the coat mean what they do in OpenPBR, not in glTF. */
KERNEL_FN bool follows_openpbr(MaterialPoint point) {
    return has_openpbr_layers(point) && has_flag(point.flags, MATERIAL_IS_OPENPBR);
}

KERNEL_FN bool material_refracts(MaterialPoint point) {
    return has_layers(point.flags) && has_flag(point.flags, MATERIAL_IS_SOLID) && LAYERS(point).transmission > 0.0f;
}

KERNEL_FN f32 transmission_weight(MaterialPoint point) {
    return LAYERS(point).transmission * saturate(slot_value(layer_point(point.surface.point), SLOT_TRANSMISSION));
}

KERNEL_FN f32 coat_roughness(MaterialPoint point) {
    return LAYERS(point).clearcoat_roughness *
           saturate(slot_value(layer_point(point.surface.point), SLOT_CLEARCOAT_ROUGHNESS));
}

/* Cauchy's law from the Abbe number, as in KHR_materials_dispersion. `wavelength` is in nanometres. */
KERNEL_FN f32 dispersed_ior(f32 ior, f32 dispersion, f32 wavelength) {
    return max(ior + (ior - 1.0f) * dispersion * 0.05f * (523655.0f / square(wavelength) - 1.5168f), 1.0f);
}

/* The index of refraction behind the surface over the one on wo's side, within the range of the albedo tables. */
KERNEL_FN f32 relative_ior(MaterialPoint point) {
    f32 eta = SCENE.materials.at[point.surface.point.material].ior;
    if (material_refracts(point)) {
        f32 dispersion = has_feature(FEATURE_RARE_LAYERS) ? LAYERS(point).dispersion : 0.0f;
        f32 ior = dispersed_ior(eta, dispersion, point.wavelength);
        eta = point.surface.front ? ior / point.outer_ior : point.outer_ior / ior;
    }
    return clamp(eta, 1.0f / LARGEST_ETA, LARGEST_ETA);
}

#endif

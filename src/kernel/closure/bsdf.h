/* A material as its list of closures, with the one evaluate, sample and pdf contract. Directions here are in world
 * space and point away from the surface.
 *
 * The list is unrolled at compile time from kernel/closure_table.h, so it stays in registers, and a kernel for plain
 * materials holds no code for any other closure. */
#ifndef KERNEL_CLOSURE_BSDF_H
#define KERNEL_CLOSURE_BSDF_H

#include "kernel/closure/coat.h"
#include "kernel/closure/diffuse.h"
#include "kernel/closure/fuzz.h"
#include "kernel/closure/microfacet.h"
#include "kernel/closure/phase.h"
#include "kernel/closure/sheen.h"
#include "kernel/closure/subsurface.h"
#include "kernel/closure/translucent.h"

CONST f32 NO_ROUGH_LOBE = 2.0f;

STRUCT(Bsdf) {
    ShadingFrame frame;
    vec3 world_wo;
    u32 closures; /* a bit for each CLOSURE_* that scatters any light; only those are set up */
#define DECLARE_MEMBER(name, Type, constant, index, features) Type name;
    CLOSURES(DECLARE_MEMBER)

    /* Of all its lobes together. */
    vec3 diffuse_albedo, specular_albedo;
    f32 narrowest_alpha; /* among those that are not delta lobes, or NO_ROUGH_LOBE */
    bool has_delta_lobe;
    u32 lobe_flags;
};

/* Whether the closure is in the mask, and this kernel was compiled for the `features` that it needs. */
#define has_closure(closures, closure, features)                                                                       \
    (((features) == 0u || (has_feature(FEATURE_LAYERS) && has_feature(features))) && has_flag(closures, closure))

KERNEL_FN bool bsdf_has(Bsdf bsdf, u32 lobe_flag) {
    return has_feature(FEATURE_LAYERS) && has_flag(bsdf.lobe_flags, lobe_flag);
}
KERNEL_FN bool bsdf_is_phase(Bsdf bsdf) { return has_closure(bsdf.closures, CLOSURE_PHASE, FEATURE_RARE_LAYERS); }

/* Whether no light sample can be of use. */
KERNEL_FN bool bsdf_is_all_delta(Bsdf bsdf) { return bsdf.narrowest_alpha >= NO_ROUGH_LOBE; }

/* One that scatters nothing yet. */
KERNEL_FN Bsdf bsdf_empty(vec3 normal, vec3 wo) {
    Bsdf bsdf;
    bsdf.frame.basis = basis_about(normal);
    bsdf.frame.wo = to_local(bsdf.frame.basis, wo);
    bsdf.frame.wo.z = max(bsdf.frame.wo.z, 1e-5f);
    bsdf.world_wo = wo;
    bsdf.closures = bsdf.lobe_flags = 0u;
    bsdf.diffuse_albedo = bsdf.specular_albedo = vec3(0.0f);
    bsdf.narrowest_alpha = NO_ROUGH_LOBE;
    bsdf.has_delta_lobe = false;
#define CLEAR_CLOSURE(name, Type, constant, index, features)                                                           \
    bsdf.name.lobe = lobe_of(vec3(0.0f), vec3(0.0f), vec2(0.0f), 0u);
    CLOSURES(CLEAR_CLOSURE)
    return bsdf;
}

KERNEL_FN Bsdf bsdf_with_lobe(Bsdf bsdf, Lobe lobe, u32 closure) {
    if (!(average(lobe.albedo) > 0.0f)) return bsdf;
    bsdf.closures |= closure;
    bsdf.lobe_flags |= lobe.flags;
    if (has_flag(lobe.flags, LOBE_IS_SPECULAR))
        bsdf.specular_albedo += lobe.albedo;
    else
        bsdf.diffuse_albedo += lobe.albedo;
    if (lobe_is_delta(lobe))
        bsdf.has_delta_lobe = true;
    else
        bsdf.narrowest_alpha = min(bsdf.narrowest_alpha, lobe.alpha.y);
    return bsdf;
}

/* The albedo to the power of 3/4. A faint mirror still shows bright things, so it needs more samples than its albedo
 * alone would give it. */
KERNEL_FN f32 lobe_importance(Lobe lobe) { return sqrt(average(lobe.albedo) * sqrt(average(lobe.albedo))); }

KERNEL_FN u32 material_closures(MaterialPoint point) {
    if (has_feature(FEATURE_SUBSURFACE) && point.ends_walk) return CLOSURE_DIFFUSE;
    if (has_layers(point.flags)) return LAYERS(point).closures;
    bool is_lambertian =
        SCENE.materials.at[point.surface.point.material].specular == 0.0f && point.inputs.metallic == 0.0f;
    return is_lambertian ? CLOSURE_DIFFUSE : CLOSURE_DIFFUSE | CLOSURE_MICROFACET;
}

/* Sets up the layers from the top down. Each passes on what it does not scatter towards wo: albedo scaling. */
KERNEL_FN Bsdf bsdf_of_material(MaterialPoint point, vec3 wo) {
    Bsdf bsdf = bsdf_empty(ensure_valid_reflection(point.inputs.normal, point.surface.geometric_normal, wo), wo);
    u32 closures = material_closures(point);
    vec3 weight = vec3(1.0f);
    f32 total = 0.0f;
#define SET_UP_CLOSURE(name, Type, constant, index, features)                                                          \
    if (has_closure(closures, constant, features)) {                                                                   \
        bsdf.name = name##_setup(point, bsdf.frame, weight);                                                           \
        bsdf.name.lobe.probability = lobe_importance(bsdf.name.lobe);                                                  \
        total += bsdf.name.lobe.probability;                                                                           \
        weight = bsdf.name.lobe.passed;                                                                                \
        bsdf = bsdf_with_lobe(bsdf, bsdf.name.lobe, constant);                                                         \
    }
    SURFACE_CLOSURES(SET_UP_CLOSURE)
    f32 normalization = ratio(1.0f, total);
#define NORMALIZE_CLOSURE(name, Type, constant, index, features) bsdf.name.lobe.probability *= normalization;
    SURFACE_CLOSURES(NORMALIZE_CLOSURE)
    return bsdf;
}

KERNEL_FN Bsdf bsdf_of_medium(vec3 wo, f32 asymmetry) {
    Bsdf bsdf = bsdf_empty(-wo, wo);
    bsdf.phase.lobe = lobe_of(vec3(1.0f), vec3(0.0f), vec2(1.0f), 0u);
    bsdf.phase.lobe.probability = 1.0f;
    bsdf.phase.asymmetry = asymmetry;
    return bsdf_with_lobe(bsdf, bsdf.phase.lobe, CLOSURE_PHASE);
}

/* f(wo, wi) |cos|, without the delta lobes. */
STRUCT(BsdfValue) {
    vec3 diffuse, specular;
    f32 pdf; /* per steradian, with which bsdf_sample gives this direction */
};

KERNEL_FN BsdfValue add_lobe_value(BsdfValue sum, Lobe lobe, vec4 value) {
    if (has_flag(lobe.flags, LOBE_IS_SPECULAR))
        sum.specular += value.xyz;
    else
        sum.diffuse += value.xyz;
    sum.pdf += lobe.probability * value.w;
    return sum;
}

KERNEL_FN BsdfValue bsdf_evaluate(Bsdf bsdf, vec3 world_wi) {
    vec3 wi = to_local(bsdf.frame.basis, world_wi);
    BsdfValue sum;
    sum.diffuse = sum.specular = vec3(0.0f);
    sum.pdf = 0.0f;
#define EVALUATE_CLOSURE(name, Type, constant, index, features)                                                        \
    if (has_closure(bsdf.closures, constant, features))                                                                \
        sum = add_lobe_value(sum, bsdf.name.lobe, name##_evaluate(bsdf.name, bsdf.frame, wi));
    CLOSURES(EVALUATE_CLOSURE)
    return sum;
}

/* Whether light that leaves along `wi` crosses the surface. */
KERNEL_FN bool bsdf_crosses(Bsdf bsdf, vec3 wi) {
    return bsdf_has(bsdf, LOBE_TRANSMITS) && dot(wi, bsdf.frame.basis.z) < 0.0f;
}

STRUCT(BsdfSample) {
    vec3 wi;
    vec3 diffuse, specular; /* the value over the pdf; both zero if the sample failed */
    f32 pdf;                /* 0 for a delta lobe */
    u32 flags;              /* SAMPLE_* */
};

/* Turns a closure's sample into the BSDF's. That completes a delta sample; bsdf_weigh must follow for any other. */
KERNEL_FN BsdfSample bsdf_sample_of(Bsdf bsdf, ClosureSample drawn) {
    BsdfSample result;
    /* Shadow rays go exactly straight through a sheet, so the path must too. */
    result.wi =
        has_flag(drawn.flags, SAMPLE_IS_STRAIGHT) ? -bsdf.world_wo : normalize(to_world(bsdf.frame.basis, drawn.wi));
    bool is_diffuse = has_feature(FEATURE_SUBSURFACE) && has_flag(drawn.flags, SAMPLE_STARTS_WALK);
    result.diffuse = is_diffuse ? drawn.weight : vec3(0.0f);
    result.specular = is_diffuse ? vec3(0.0f) : drawn.weight;
    result.pdf = 0.0f;
    result.flags = drawn.flags;
    return result;
}

KERNEL_FN BsdfSample bsdf_sample_failed(Bsdf bsdf) {
    return bsdf_sample_of(bsdf, direction_sample(vec3(0.0f, 0.0f, 1.0f), false));
}

/* The first half of bsdf_sample. `u.x` picks the closure and is then used again, so that each gets stratified points.
 */
KERNEL_FN BsdfSample bsdf_sample_direction(Bsdf bsdf, f32 choice, vec2 u) {
    ClosureSample drawn = direction_sample(vec3(0.0f, 0.0f, 1.0f), false);
#define SAMPLE_CLOSURE(name, Type, constant, index, features)                                                          \
    if (has_closure(bsdf.closures, constant, features)) {                                                              \
        f32 probability = bsdf.name.lobe.probability;                                                                  \
        if (u.x >= 0.0f && u.x < probability) {                                                                        \
            drawn = name##_sample(bsdf.name, bsdf.frame, vec2(min(u.x / probability, ALMOST_ONE), u.y), choice);       \
            drawn.weight /= probability;                                                                               \
        }                                                                                                              \
        u.x -= probability;                                                                                            \
    }
    CLOSURES(SAMPLE_CLOSURE)
    return bsdf_sample_of(bsdf, drawn);
}

KERNEL_FN bool needs_weight(BsdfSample drawn) {
    return !has_flag(drawn.flags, SAMPLE_IS_DELTA | SAMPLE_STARTS_WALK | SAMPLE_FAILED);
}

/* A sample in the direction `wi` whose value is `value`, times `scale`. */
KERNEL_FN BsdfSample bsdf_sample_along(Bsdf bsdf, vec3 wi, BsdfValue value, f32 scale) {
    BsdfSample result;
    result.wi = wi;
    result.diffuse = value.diffuse * scale;
    result.specular = value.specular * scale;
    result.pdf = value.pdf;
    result.flags = bsdf_crosses(bsdf, wi) ? SAMPLE_IS_TRANSMITTED : 0u;
    return result;
}

/* The second half, for a direction whose pdf was the BSDF's own plus `extra_pdf`: one-sample MIS with the balance
 * heuristic (Veach 1997, equation 9.15). */
KERNEL_FN BsdfSample bsdf_weigh(Bsdf bsdf, vec3 wi, f32 extra_pdf) {
    BsdfValue value = bsdf_evaluate(bsdf, wi);
    f32 pdf = value.pdf + extra_pdf;
    return bsdf_sample_along(bsdf, wi, value, pdf > 1e-20f ? 1.0f / pdf : 0.0f);
}

/* `choice` picks between a rough lobe's reflection and transmission. */
KERNEL_FN BsdfSample bsdf_sample(Bsdf bsdf, f32 choice, vec2 u) {
    BsdfSample result = bsdf_sample_direction(bsdf, choice, u);
    return needs_weight(result) ? bsdf_weigh(bsdf, result.wi, 0.0f) : result;
}

/* Whether the microfacet lobe is there, and a perfect mirror or smooth glass. */
KERNEL_FN bool bsdf_has_smooth_facets(Bsdf bsdf) {
    return has_flag(bsdf.closures, CLOSURE_MICROFACET) && lobe_is_delta(bsdf.microfacet.lobe);
}

#endif

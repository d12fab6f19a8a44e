/* Next-event estimation: one light sample at a vertex, and the shadow ray that it needs. */
#ifndef KERNEL_PATH_DIRECT_LIGHT_H
#define KERNEL_PATH_DIRECT_LIGHT_H

#include "kernel/light/emitter.h"
#include "kernel/path/vertex.h"

/* Light that arrives unless something is in the way. */
STRUCT(ShadowRay) {
    Ray ray;
    Contribution contribution;
    u32 media; /* the top two of the stack at its origin */
};

KERNEL_FN ShadowRay no_shadow_ray() {
    ShadowRay shadow;
    shadow.ray = ray_from(vec3(0.0f), vec3(0.0f, 0.0f, 1.0f), 0.0f);
    shadow.contribution = contribution_of(vec3(0.0f), vec3(0.0f), CHANNEL_SCATTERED);
    shadow.media = 0u;
    return shadow;
}

/* No path can hit a point, spot or directional light, so such light would be lost behind solid glass. Its shadow rays
 * go straight through instead, which leaves out the refraction. */
KERNEL_FN ShadowRay shadow_ray_towards(PathVertex vertex, LightSample light, Contribution contribution) {
    bool crosses = bsdf_crosses(vertex.bsdf, light.wi);
    vec3 origin = offset_ray_origin(vertex.surface, light.wi, crosses);
    ShadowRay shadow;
    shadow.ray = light.distant ? ray_from(origin, light.wi, FAR) : ray_between(origin, light.target);
    shadow.ray.flags = light.pdf > 0.0f ? shadow_ray_flags() : RAY_CROSSES_SHEETS | RAY_CROSSES_SOLIDS;
    shadow.contribution = contribution;
    shadow.media = crosses ? media_beyond(vertex.path.media, vertex.surface).x : vertex.path.media.x;
    return shadow;
}

STRUCT(DirectLight) {
    ShadowRay shadow;
    u32 emitter;
    /* The contribution's two factors beside the path's throughput. */
    vec3 incident; /* the radiance over the pdf */
    vec3 bsdf;     /* the BSDF's value, times the MIS weight */
    f32 pdf;       /* that the MIS weight took; 0 if that weight is 1 */
};

KERNEL_FN DirectLight no_direct_light() {
    DirectLight direct;
    direct.shadow = no_shadow_ray();
    direct.emitter = NONE;
    direct.incident = direct.bsdf = vec3(0.0f);
    direct.pdf = 0.0f;
    return direct;
}

/* A less likely choice leaves too few digits of its number. */
CONST f32 LEAST_REUSED_PROBABILITY = 0.01f;

/* One pair of numbers picks both the emitter and the point on it, so that points are stratified over all lights
 * together. `spare` is a third number, for the environment and for where that cannot be done. */
KERNEL_FN DirectLight sample_direct_light(PathVertex vertex, LearntLights learnt, f32 spare) {
    Path path = vertex.path;
    DirectLight direct = no_direct_light();
    vec2 u = path_pair(path, DIMENSION_LIGHT);
    EmitterChoice choice = select_emitter(light_receiver(vertex), learnt, u.x, path_bits(path, DIMENSION_LIGHT));
    if (choice.emitter == NONE) return direct;
    bool reuses = choice.emitter != SCENE.environment_emitter && choice.probability > LEAST_REUSED_PROBABILITY;
    LightPoint point = emitter_sample(choice, vertex.surface.position, vec2(reuses ? choice.rest : spare, u.y));
    LightSample light = emitter_evaluate(point, vertex.surface.position);
    BsdfValue value = bsdf_evaluate(vertex.bsdf, light.wi);

    f32 pdf = choice.probability * (light.pdf > 0.0f ? light.pdf : 1.0f);
    direct.emitter = choice.emitter;
    direct.bsdf = value.diffuse + value.specular;
    if (light.can_be_hit && light.pdf > 0.0f && vertex_samples_bsdf(vertex)) {
        direct.pdf = pdf;
        direct.bsdf *= power_heuristic(pdf, value.pdf);
    }
    if (max_component(direct.bsdf) <= 0.0f || pdf <= 0.0f) return direct;
    direct.incident = light.radiance / pdf;
    vec3 specular_fraction =
        path_has(path, PATH_LOBE_CHOSEN) ? path.specular_fraction : specular_fraction_of(value.diffuse, value.specular);
    direct.shadow = shadow_ray_towards(
        vertex, light,
        contribution_of(direct.incident * (path.throughput * direct.bsdf), specular_fraction, CHANNEL_SCATTERED));
    return direct;
}

#endif

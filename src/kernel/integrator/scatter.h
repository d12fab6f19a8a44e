/* The stage that leaves a vertex: one light sample, one BSDF sample, and Russian roulette. */
#ifndef KERNEL_INTEGRATOR_SCATTER_H
#define KERNEL_INTEGRATOR_SCATTER_H

#include "kernel/integrator/hooks.h"

CONST f32 ROULETTE_SCALE = 2.0f; /* a path is safe while its throughput times this is at least 1 */
/* Delta lobes are spared roulette up to this depth: they are few, and what they show is seen sharply. */
CONST u32 SPECULAR_ROULETTE_DEPTH = 16u;
/* Past this depth even a path that loses nothing may end. */
CONST u32 DEEP_PATH_DEPTH = 64u;
CONST f32 DEEP_PATH_SURVIVAL = 0.98f;

/* No stage traces a ray. This is what a vertex wants traced. */
STRUCT(ScatterResult) {
    Path path;
    bool continues;
    ShadowRay shadow; /* none unless it carries light */
};

KERNEL_FN ScatterResult path_ends(Path path) {
    ScatterResult result;
    result.path = path;
    result.continues = false;
    result.shadow = no_shadow_ray();
    return result;
}

KERNEL_FN f32 roulette_survival(Path path, Path next) {
    f32 survival = 1.0f;
    if (next.bounces >= FRAME.min_bounces && (next.pdf > 0.0f || next.depth > SPECULAR_ROULETTE_DEPTH))
        survival = min(ROULETTE_SCALE * hook_worth(next) * max_component(next.throughput), 1.0f);
    survival = hook_survival(path, next, survival);
    return next.depth > DEEP_PATH_DEPTH ? min(survival, DEEP_PATH_SURVIVAL) : survival;
}

KERNEL_FN bool survives(Path path, f32 survival) {
    return survival >= 1.0f || unit_float(path_bits(path, DIMENSION_ROULETTE)) < survival;
}

KERNEL_FN ScatterResult scatter(Integrator integrator, PathVertex vertex) {
    vertex.path = hook_enter(integrator, vertex);
    Path path = vertex.path;
    ScatterResult result = path_ends(path);
    Strategy strategy = hook_vertex(integrator, vertex);
    if (strategy.ends_path) {
        result.shadow = hook_last_ray(integrator, vertex);
        return result;
    }

    vec2 choices = path_pair(path, DIMENSION_CHOICES);
    bool bounces = path.bounces < FRAME.max_bounces && !vertex.is_interface;
    DirectLight direct = no_direct_light();
    if (bounces && strategy.samples_light && !bsdf_is_all_delta(vertex.bsdf)) {
        direct = sample_direct_light(vertex, hook_lights(integrator, strategy.guide.cell), choices.x);
        result.shadow = hook_light_sample(integrator, path, strategy, direct);
    }
    /* Where guiding decides on survival, that comes first and may save the BSDF sample. */
    f32 survival = strategy.guide.survival;
    if (survival > 0.0f && !survives(path, survival)) return result;

    /* After the last bounce, only delta lobes, sharp lobes and free passes are worth a ray. */
    bool samples_rough_lobes = bounces && vertex_samples_bsdf(vertex);
    BsdfSample scattered = bsdf_sample_failed(vertex.bsdf);
    if (vertex.is_interface)
        scattered = interface_sample(vertex);
    else if (samples_rough_lobes || vertex.bsdf.has_delta_lobe)
        scattered = hook_sample_bsdf(integrator, strategy, vertex.bsdf, choices.y, path_pair(path, DIMENSION_BSDF));
    hook_sampled(integrator, vertex, strategy, direct, scattered);
    bool allowed = scattered.pdf > 0.0f ? samples_rough_lobes : bounces || is_free_bounce(vertex, scattered);
    if (!allowed || max_component(scattered.diffuse + scattered.specular) <= 0.0f) return result;

    result.path = hook_scatter(vertex, strategy, scattered, path_scatter(vertex, scattered));
    if (survival == 0.0f) {
        survival = roulette_survival(path, result.path);
        if (!survives(path, survival)) return result;
    }
    if (max_component(result.path.throughput) <= 0.0f) return result;
    result.path.throughput = hook_continue(integrator, vertex, strategy, scattered, result.path.throughput, survival);
    result.continues = max_component(result.path.throughput) > 0.0f;
    return result;
}

#endif

/* One step of a path: from the hit of its ray to the rays that it wants traced next. */
#ifndef KERNEL_INTEGRATOR_SHADE_H
#define KERNEL_INTEGRATOR_SHADE_H

#include "kernel/integrator/scatter.h"
#include "kernel/integrator/shade_emission.h"
#include "kernel/integrator/shade_volume.h"

/* Whether a path can go on from this surface, so that its material is worth evaluating. */
KERNEL_FN bool may_continue(Path path, Surface surface) {
    if (surface.hit.triangle == NONE || has_flag(material_flags(surface), MATERIAL_IS_UNLIT)) return false;
    return path.bounces < FRAME.max_bounces || has_feature(HOOK_CACHE) ||
           (has_feature(FEATURE_LAYERS) && has_flag(material_flags(surface), MATERIAL_TRANSMITS));
}

KERNEL_FN ScatterResult shade(Integrator integrator, Path path, Hit hit) {
    Surface surface = hit.triangle != NONE ? path_surface(path, hit) : surface_none(path.ray.origin, FAR);
    FreeFlight flight = shade_volume(path, surface.distance);
    bool scatters_in_volume = has_feature(FEATURE_RARE_LAYERS) && flight.distance < surface.distance;
    path.throughput *= flight.weight;
    hook_arrive(integrator, path, flight.distance);
    if (!scatters_in_volume) path = backdrop_arrive(integrator.backdrop, integrator.sums, path, surface);
    if (!scatters_in_volume && !is_below_surface(path)) shade_emission(integrator, path, surface);
    if ((path.depth >= FRAME.max_depth && !has_feature(HOOK_CACHE)) ||
        !(scatters_in_volume || may_continue(path, surface)))
        return path_ends(path);
    return scatter(integrator, scatters_in_volume
                                   ? medium_vertex(path, flight.distance)
                                   : surface_vertex(path, surface, hook_material(integrator, path, surface)));
}

#endif

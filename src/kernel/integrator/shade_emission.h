/* The stages that add the light which a path hits: a surface's emission, or the background. */
#ifndef KERNEL_INTEGRATOR_SHADE_EMISSION_H
#define KERNEL_INTEGRATOR_SHADE_EMISSION_H

#include "kernel/integrator/hooks.h"

/* Multiple importance sampling weighs it against the last vertex's light sample. */
KERNEL_FN void add_emission(Integrator integrator, Path path, Emission emission) {
    if (max_component(emission.radiance) <= 0.0f) return;
    f32 light_pdf = 0.0f;
    if (emission.pdf > 0.0f)
        light_pdf = emission.pdf * selection_probability(mis_receiver(path), hook_lights(integrator, path.guiding_cell),
                                                         emission.emitter);
    f32 weight = light_pdf > 0.0f ? power_heuristic(path.pdf, light_pdf) : 1.0f;
    u32 channel = path_has(path, PATH_LOBE_CHOSEN) ? CHANNEL_SCATTERED : CHANNEL_EMISSION;
    Contribution found = contribution_of(path.throughput * emission.radiance * weight, path.specular_fraction, channel);
    deposit(integrator.sums, path.slot, hook_emission(integrator, path, emission, light_pdf, found));
}

/* `surface` has no triangle if the ray left the scene. */
KERNEL_FN void shade_emission(Integrator integrator, Path path, Surface surface) {
    if (!hook_gathers_emission(path)) return;
    add_emission(integrator, path,
                 surface.hit.triangle != NONE ? emission_of_surface(path, surface) : emission_of_background(path));
}

/* For a path that has left the scene through no scattering medium. */
KERNEL_FN void shade_background(Integrator integrator, Path path) {
    hook_arrive(integrator, path, FAR);
    Surface none = surface_none(path.ray.origin, FAR);
    shade_emission(integrator, backdrop_arrive(integrator.backdrop, integrator.sums, path_attenuate(path, FAR), none),
                   none);
}

#endif

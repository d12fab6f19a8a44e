/* The light that a path finds by hitting it, and its weight against the last vertex's light sample. */
#ifndef KERNEL_PATH_EMISSION_H
#define KERNEL_PATH_EMISSION_H

#include "kernel/light/emitter.h"
#include "kernel/path/state.h"

STRUCT(Emission) {
    vec3 radiance;
    u32 emitter; /* NONE if no light sample can give it */
    f32 pdf;     /* of sampling this point of that emitter from the last vertex; 0 if no light sample competes */
};

/* The vertex whose light sample competes with the path. */
KERNEL_FN LightReceiver mis_receiver(Path path) {
    LightReceiver receiver;
    receiver.position = path.ray.origin - path.ray.direction * path.mis_distance;
    receiver.normal = path.mis_normal;
    return receiver;
}

KERNEL_FN Emission no_emission() {
    Emission emission;
    emission.radiance = vec3(0.0f);
    emission.emitter = NONE;
    emission.pdf = 0.0f;
    return emission;
}

KERNEL_FN bool light_sample_competes(Path path, u32 emitter) {
    return path.pdf > 0.0f && emitter != NONE && SCENE.emitters.at[emitter].radiance.w > 0.0f;
}

KERNEL_FN Emission emission_of_surface(Path path, Surface surface) {
    Emission emission = no_emission();
    if (has_flag(material_flags(surface), MATERIAL_IS_UNLIT)) { /* its colour shows, but lights nothing */
        if (!path_has(path, PATH_SCATTERED)) emission.radiance = material_base_color(surface);
        return emission;
    }
    emission.radiance = surface_emission(surface, -path.ray.direction);
    if (max_component(emission.radiance) <= 0.0f) return emission;
    emission.emitter = surface_emitter(surface);
    vec3 origin = mis_receiver(path).position;
    if (has_feature(FEATURE_LIGHT_TREE) && light_sample_competes(path, emission.emitter))
        emission.pdf = area_emitter_pdf(SCENE.emitters.at[emission.emitter], origin, surface.position - origin);
    return emission;
}

KERNEL_FN Emission emission_of_background(Path path) {
    Emission emission = no_emission();
    if (frame_has(FRAME_OMITS_ENVIRONMENT) && path_has(path, PATH_SCATTERED)) return emission;
    if (frame_has(FRAME_HIDES_BACKGROUND) && path.depth == 0u) return emission;
    vec2 uv = environment_coordinates(path.ray.direction);
    if (path.pdf > 0.0f) prefetch_environment(uv);
    /* Light samples read the finest level, so a ray that competes with one must too. */
    emission.radiance = filtered_environment_radiance(uv, path.pdf > 0.0f ? 0.0f : path.cone_spread);
    if (path.pdf == 0.0f) emission.radiance += sun_disc_radiance(path.ray.direction);
    emission.emitter = SCENE.environment_emitter;
    if (light_sample_competes(path, emission.emitter)) emission.pdf = environment_pdf(uv, path.ray.direction);
    return emission;
}

#endif

/* The first vertex of the samples that land on the shadow catcher: see samples.h. */
#ifndef KERNEL_BACKDROP_CATCH_SHADOWS_H
#define KERNEL_BACKDROP_CATCH_SHADOWS_H

#include "kernel/backdrop/samples.h"
#include "kernel/path/emission.h"
#include "kernel/path/transmittance.h"

CONST u32 PASSED_SURFACE_LIMIT = 32u; /* on the way to the light that a ray would find in an empty scene */

STRUCT(CatchShadows) {
    Wave wave;
    HitInput camera_hits;
    HitBuffer start_hits;
    Uvec4Buffer samples;
    Vec4Buffer totals;
};

/* Each over pi: the radiance of a white floor. */
STRUCT(GroundLight) {
    vec3 lit, unshadowed;
};

KERNEL_FN LightReceiver ground_receiver(vec3 position) {
    LightReceiver receiver;
    receiver.position = position;
    receiver.normal = vec3(0.0f, 1.0f, 0.0f);
    return receiver;
}

KERNEL_FN LearntLights no_learnt_lights() {
    LearntLights learnt;
    learnt.cdfs = SCENE.environment_densities; /* never read */
    learnt.first = NONE;
    return learnt;
}

KERNEL_FN bool is_object(Hit hit) { return hit.triangle != NONE && !is_light_shape(hit); }

/* The scene's own emissive triangles add light, and a light that hides another casts no shadow. */
KERNEL_FN GroundLight sample_ground_light(vec3 origin, Sampler points) {
    GroundLight found;
    found.lit = found.unshadowed = vec3(0.0f);
    EmitterChoice choice =
        select_emitter(ground_receiver(origin), no_learnt_lights(), sampler_pair(points, DIMENSION_CHOICES).x,
                       sampler_bits(points, DIMENSION_LIGHT));
    if (choice.emitter == NONE) return found;
    LightSample light = emitter_evaluate(emitter_sample(choice, origin, sampler_pair(points, DIMENSION_LIGHT)), origin);
    f32 pdf = choice.probability * (light.pdf > 0.0f ? light.pdf : 1.0f), bsdf = cosine_pdf(light.wi.y);
    vec3 radiance = light.radiance * ratio(bsdf, pdf);
    if (light.can_be_hit && light.pdf > 0.0f) radiance *= power_heuristic(pdf, bsdf);
    if (!(max_component(radiance) > 0.0f)) return found;

    ShadowRay shadow = no_shadow_ray();
    shadow.ray = light.distant ? ray_from(origin, light.wi, FAR) : ray_between(origin, light.target);
    shadow.ray.flags = light.pdf > 0.0f ? shadow_ray_flags() : RAY_CROSSES_SHEETS | RAY_CROSSES_SOLIDS;
    u32 answer = trace_shadow(shadow.ray);
    found.lit = radiance * shadow_transmittance(shadow, answer);
    shadow.ray.flags = 0u;
    if (choice.emitter >= SCENE.backdrop.first_lamp &&
        !(has_feature(FEATURE_LIGHT_TREE) && answer == SHADOW_BLOCKED && is_light_shape(trace_closest(shadow.ray))))
        found.unshadowed = radiance;
    return found;
}

/* What the path would find with no objects in its way, against the light sample. `hit` is its first. */
KERNEL_FN vec3 unshadowed_emission(Path path, Hit hit) {
    Ray rest = path.ray;
    for (u32 i = 0u; has_feature(FEATURE_LIGHT_TREE) && i < PASSED_SURFACE_LIMIT && is_object(hit); i++) {
        rest = ray_beyond(rest, hit);
        hit = trace_closest(rest);
    }
    path.depth = 1u;
    Emission emission =
        is_light_shape(hit) ? emission_of_surface(path, path_surface(path, hit)) : emission_of_background(path);
    f32 light_pdf = emission.pdf > 0.0f ? emission.pdf * selection_probability(ground_receiver(path.ray.origin),
                                                                               no_learnt_lights(), emission.emitter)
                                        : 0.0f;
    return emission.radiance * (light_pdf > 0.0f ? power_heuristic(path.pdf, light_pdf) : 1.0f);
}

/* Kernel, over the wave's samples. */
KERNEL_FN void catch_shadows(CatchShadows pass, u32 number) {
    Hit hit = pass.camera_hits.at[number];
    f32 strength = is_catcher(hit) ? catcher_strength(hit_position(hit)) : 0.0f;
    if (strength <= 0.0f) {
        if (is_catcher(hit)) hit = hit_none();
        pass.start_hits.at[number] = hit;
        pass.samples.at[number] =
            pack_vector(vec3(0.0f), hit.triangle == NONE ? SAMPLE_OF_BACKGROUND : SAMPLE_OF_OBJECT);
        return;
    }
    PixelSample pixel = wave_sample(pass.wave, number);
    Path camera = path_from_camera(camera_ray(pass.wave, pixel), pixel.points, number), path;
    Sampler points = ground_points(pixel.points);
    Hit next;
    bool mirrors = sampler_pair(points, DIMENSION_CHOICES).y < SCENE.backdrop.reflection * strength;
    while (true) { /* a reflection that meets no object leaves the sample to the shadows */
        path = leave_ground(camera, hit, mirrors);
        next = trace_closest(path.ray);
        if (!mirrors || is_object(next)) break;
        mirrors = false;
    }
    pass.start_hits.at[number] = is_object(next) ? next : hit_none();
    count(COUNTER_SECONDARY_RAYS, 1u);
    if (mirrors) {
        pass.samples.at[number] = pack_vector(vec3(0.0f), SAMPLE_OF_REFLECTION);
        return;
    }
    GroundLight light = sample_ground_light(path.ray.origin, points);
    vec3 found = unshadowed_emission(path, next), unshadowed = light.unshadowed + found;
    vec3 lit = is_object(next) ? light.lit : light.lit + found;
    pass.samples.at[number] = pack_vector(unshadowed, SAMPLE_OF_GROUND);
    pass.totals.at[number] = vec4(unshadowed + (lit - unshadowed) * strength, 0.0f);
    count(COUNTER_SHADOW_RAYS, 1u);
}

#endif

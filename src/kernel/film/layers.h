/* A still's compositing layers that describe its first hits. */
#ifndef KERNEL_FILM_LAYERS_H
#define KERNEL_FILM_LAYERS_H

#include "kernel/path/vertex.h"

/* What a sample's camera ray has hit. */
STRUCT(FirstHit) {
    bool exists;
    vec3 wo;
    MaterialPoint point;
};

KERNEL_FN FirstHit first_hit(Wave wave, HitInput camera_hits, u32 number) {
    PixelSample pixel = wave_sample(wave, number);
    Path path = path_from_camera(camera_ray(wave, pixel), pixel.points, pixel.slot);
    Hit hit = camera_hits.at[pixel.slot];
    FirstHit first;
    first.exists = hit.triangle != NONE;
    first.wo = -path.ray.direction;
    Surface surface = first.exists ? path_surface(path, hit) : surface_none(path.ray.origin, FAR);
    first.point = material_point(surface, first.exists ? material_inputs(surface)
                                                       : unpack_material_inputs(uvec4(0u, 0u, 0u, 0u)));
    if (first.exists)
        first.point.inputs.normal =
            ensure_valid_reflection(first.point.inputs.normal, surface.geometric_normal, first.wo);
    return first;
}

/* The sums have one entry for each pixel. */
STRUCT(AccumulateLayers) {
    Wave wave;
    WaveLevel level;
    HitInput camera_hits;
    Vec4Buffer albedo, normal, position, depth, motion;
};

/* Kernel, over the level's pixels. */
KERNEL_FN void accumulate_layers(AccumulateLayers pass, u32 number) {
    WavePixel own = level_pixel(pass.wave, pass.level, number);
    u32 pixel = slot_at(own.at);
    for (u32 slot = own.first_slot; slot < own.end_slot; slot++) {
        FirstHit first = first_hit(pass.wave, pass.camera_hits, slot);
        if (!first.exists) continue;
        Surface surface = first.point.surface;
        Bsdf bsdf = bsdf_of_material(first.point, first.wo);
        vec3 now = view_project(FRAME.view, surface.position - FRAME.view.position.xyz);
        vec3 before =
            view_project(FRAME.previous_view, hit_previous_position(surface.hit) - FRAME.previous_view.position.xyz);
        pass.albedo.at[pixel] += vec4(min(bsdf.diffuse_albedo + bsdf.specular_albedo, vec3(1.0f)), 0.0f) * own.weight;
        pass.normal.at[pixel] += vec4(first.point.inputs.normal, 0.0f) * own.weight;
        pass.position.at[pixel] += vec4(surface.position, 0.0f) * own.weight;
        pass.depth.at[pixel] += vec4(vec3(now.z), 0.0f) * own.weight;
        pass.motion.at[pixel] +=
            vec4((before.xy - now.xy) * vec2(f32(FRAME.width), f32(FRAME.height)), vec2(0.0f)) * own.weight;
    }
}

STRUCT(FindMaterials) {
    Wave wave; /* of each pixel's centre */
    HitInput camera_hits;
    Vec4Buffer materials;
};

/* Kernel, over the wave's pixels: the index of each one's material, or -1. */
KERNEL_FN void find_materials(FindMaterials pass, u32 number) {
    Hit hit = pass.camera_hits.at[number];
    pass.materials.at[slot_at(band_pixel(pass.wave, number))] =
        vec4(vec3(hit.triangle != NONE ? f32(hit_material(hit)) : -1.0f), 1.0f);
}

#endif

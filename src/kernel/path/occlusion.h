/* Ray-traced ambient occlusion. */
#ifndef KERNEL_PATH_OCCLUSION_H
#define KERNEL_PATH_OCCLUSION_H

#include "kernel/path/vertex.h"

STRUCT(AmbientOcclusion) {
    f32 radius;
    u32 samples;
};

/* The cosine-weighted fraction of the hemisphere that is open within the radius: 1 in the open. */
KERNEL_FN f32 ambient_openness(AmbientOcclusion occlusion, Surface surface, Sampler points) {
    Basis basis = basis_about(surface.normal);
    u32 blocked = 0u;
    for (u32 i = 0u; i < occlusion.samples; i++) {
        vec3 direction =
            to_world(basis, sample_cosine(sampler_pair(points, DIMENSION_BSDF + DIMENSIONS_PER_VERTEX * i)));
        direction -= surface.geometric_normal * (2.0f * min(dot(direction, surface.geometric_normal), 0.0f));
        Ray ray = ray_from(offset_ray_origin(surface, direction, false), direction, occlusion.radius);
        ray.flags = shadow_ray_flags();
        if (trace_shadow(ray) == SHADOW_BLOCKED) blocked++;
    }
    count(COUNTER_SHADOW_RAYS, occlusion.samples);
    return 1.0f - f32(blocked) / f32(occlusion.samples);
}

/* The look of ambient occlusion, once it is averaged: a curve that leaves 0 and 1 where they are. */
KERNEL_FN f32 occlusion_curve(f32 openness, f32 intensity) {
    f32 open_part = saturate(openness), total = open_part + (1.0f - open_part) * intensity;
    return total > 0.0f ? open_part / total : 1.0f;
}

#endif

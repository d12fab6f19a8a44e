/* How much of its light a shadow ray delivers. */
#ifndef KERNEL_PATH_TRANSMITTANCE_H
#define KERNEL_PATH_TRANSMITTANCE_H

#include "kernel/path/direct_light.h"

CONST u32 SHADOW_CROSSING_LIMIT = 64u;

/* What a ray keeps as it goes straight through this surface. */
KERNEL_FN vec3 straight_transmittance(PathVertex vertex) {
    if (vertex.is_interface) return vec3(1.0f);
    if (!bsdf_has_smooth_facets(vertex.bsdf)) return vec3(0.0f);
    FacetFresnel facet = vertex.bsdf.microfacet.facet;
    if (!facet_has(facet, LOBE_REFRACTS)) return facet_response(facet, vertex.bsdf.frame.wo.z).transmitted;
    /* The ray has the angle that it would have outside, so Fresnel's term is taken from there on both faces. */
    facet.eta = max(facet.eta, 1.0f / facet.eta);
    return facet_response(facet, vertex.bsdf.frame.wo.z).transmitted * square(facet.eta);
}

/* Follows a ray that trace_shadow found SHADOW_FILTERED, from surface to surface. */
KERNEL_FN vec3 filtered_transmittance(Ray ray, u32 media) {
    Path path = path_from_camera(ray_from(ray.origin, ray.direction, ray.distance), sampler_start(0u, 0u), 0u);
    path.media = uvec2(media, 0u);
    path.cone_width = path.cone_spread = 0.0f;
    for (u32 crossing = 0u; crossing < SHADOW_CROSSING_LIMIT && max_component(path.throughput) > 0.0f; crossing++) {
        Hit hit = trace_closest(path.ray);
        if (hit.triangle == NONE) return path_attenuate(path, path.ray.distance).throughput;
        PathVertex vertex = vertex_at(path, hit);
        path.throughput = vertex.path.throughput;
        /* Any other surface is a cut-out or clear glass, which has already let this ray pass. */
        u32 flags = SCENE.materials.at[hit_material(hit)].flags;
        if (material_filters_shadows(flags, ray.flags)) {
            if (!filters_at_random(flags)) path.throughput *= straight_transmittance(vertex);
            path.media = media_beyond(path.media, vertex.surface);
        }
        vec3 origin = offset_ray_origin(vertex.surface, ray.direction, true);
        path.ray = ray.distance < FAR ? ray_between(origin, ray.origin + ray.direction * ray.distance)
                                      : ray_from(origin, ray.direction, FAR);
        if (dot(path.ray.direction, ray.direction) <= 0.0f) return path.throughput;
    }
    return vec3(0.0f);
}

KERNEL_FN vec3 clear_transmittance(Ray ray, u32 media) {
    return medium_transmittance(top_medium(uvec2(media, 0u)), ray.distance);
}

/* `answer` is trace_shadow's. */
KERNEL_FN vec3 shadow_transmittance(ShadowRay shadow, u32 answer) {
    if (answer == SHADOW_CLEAR) return clear_transmittance(shadow.ray, shadow.media);
    return has_feature(FEATURE_LAYERS) && answer == SHADOW_FILTERED ? filtered_transmittance(shadow.ray, shadow.media)
                                                                    : vec3(0.0f);
}

#endif

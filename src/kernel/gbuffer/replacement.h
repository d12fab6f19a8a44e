/* Primary surface replacement: behind a mirror or smooth glass, the G-buffer describes the surface that is seen there.
 * It follows one way only: through glass, else off the mirror. */
#ifndef KERNEL_GBUFFER_REPLACEMENT_H
#define KERNEL_GBUFFER_REPLACEMENT_H

#include "kernel/path/vertex.h"

CONST u32 REPLACEMENT_DEPTH_LIMIT = 6u;

KERNEL_FN bool is_replaced(PathVertex vertex) {
    if (vertex.path.depth >= REPLACEMENT_DEPTH_LIMIT) return false;
    if (vertex.is_interface) return true;
    return bsdf_is_all_delta(vertex.bsdf) && bsdf_has_smooth_facets(vertex.bsdf) &&
           !bsdf_has(vertex.bsdf, LOBE_DISPERSES) &&
           (vertex.path.bounces < FRAME.max_bounces || has_glass_budget(vertex));
}

/* The way on from a vertex that is replaced. */
KERNEL_FN BsdfSample replacement_sample(PathVertex vertex) {
    if (vertex.is_interface) return interface_sample(vertex);
    FacetFresnel facet = vertex.bsdf.microfacet.facet;
    FacetResponse response = facet_response(facet, vertex.bsdf.frame.wo.z);
    return bsdf_sample_of(vertex.bsdf, smooth_facet_sample(facet, vertex.bsdf.frame.wo, response,
                                                           response.reflection_probability < 1.0f));
}

/* Where the mirrors so far make a surface appear to be. */
STRUCT(VirtualSurface) {
    /* Directions are packed, since this lives in registers beside a whole material. */
    u32 x_axis, y_axis, z_axis; /* as the mirrors turn them */
    f32 distance;               /* along the camera ray */
    vec3 motion;                /* to where the apparent point was a frame ago */
    u32 plane_normal;
    bool is_pinned; /* to a curved mirror, whose picture moves with its surface */
};

KERNEL_FN vec3 apparent_vector(VirtualSurface seen, vec3 v) {
    return unpack_direction(seen.x_axis) * v.x + unpack_direction(seen.y_axis) * v.y +
           unpack_direction(seen.z_axis) * v.z;
}

KERNEL_FN bool is_curved(Surface surface) { return dot(surface.normal, surface.geometric_normal) < 0.999995f; }

KERNEL_FN VirtualSurface virtual_surface_start(Ray ray) {
    VirtualSurface seen;
    seen.x_axis = pack_direction(vec3(1.0f, 0.0f, 0.0f));
    seen.y_axis = pack_direction(vec3(0.0f, 1.0f, 0.0f));
    seen.z_axis = pack_direction(vec3(0.0f, 0.0f, 1.0f));
    seen.distance = 0.0f;
    seen.motion = vec3(0.0f);
    seen.plane_normal = pack_direction(-ray.direction);
    seen.is_pinned = false;
    return seen;
}

KERNEL_FN VirtualSurface virtual_surface_at(VirtualSurface seen, Surface surface) {
    if (seen.is_pinned) return seen;
    seen.distance += surface.distance;
    seen.motion = vec3(0.0f);
    if (surface.hit.triangle == NONE) return seen;
    seen.plane_normal = pack_direction(apparent_vector(seen, surface.geometric_normal));
    if (!is_instanced(surface.hit)) return seen;
    seen.motion = apparent_vector(seen, hit_previous_position(surface.hit) - surface.position);
    return seen;
}

KERNEL_FN VirtualSurface virtual_surface_beyond(VirtualSurface seen, PathVertex vertex, BsdfSample scattered) {
    seen.is_pinned = seen.is_pinned || (is_curved(vertex.surface) && !has_flag(scattered.flags, SAMPLE_IS_STRAIGHT));
    if (has_flag(scattered.flags, SAMPLE_IS_TRANSMITTED)) return seen;
    vec3 normal = vertex.bsdf.frame.basis.z, apparent = apparent_vector(seen, normal) * 2.0f;
    seen.x_axis = pack_direction(unpack_direction(seen.x_axis) - apparent * normal.x);
    seen.y_axis = pack_direction(unpack_direction(seen.y_axis) - apparent * normal.y);
    seen.z_axis = pack_direction(unpack_direction(seen.z_axis) - apparent * normal.z);
    return seen;
}

/* Amends the path that leaves a vertex. While it takes the G-buffer's way, its lobes are those of the surface that it
 * will reach. */
KERNEL_FN Path follow_replacement(PathVertex vertex, BsdfSample scattered, Path next) {
    if (!is_below_surface(vertex.path)) next.flags &= ~PATH_RECORDS_DISTANCE; /* a walk has no length to record */
    if (path_has(vertex.path, PATH_LOBE_CHOSEN)) return next;
    bool replaced = path_has(vertex.path, PATH_FOLLOWS_GBUFFER) && is_replaced(vertex);
    if (replaced && replacement_sample(vertex).flags == scattered.flags) {
        next.flags &= ~PATH_LOBE_CHOSEN;
        return next;
    }
    next.flags &= ~PATH_FOLLOWS_GBUFFER;
    if (!replaced && !vertex.is_interface) next.flags |= PATH_RECORDS_DISTANCE;
    return next;
}

#endif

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
    Basis mirroring; /* to_world of a true direction gives the apparent one */
    f32 distance;    /* along the camera ray */
    vec3 motion;     /* to where the apparent point was a frame ago */
    f32 rotation;    /* radians by which its surface has turned since */
    vec3 plane_normal;
    bool is_pinned; /* to a curved mirror, whose picture moves with its surface */
};

KERNEL_FN bool is_curved(Surface surface) { return dot(surface.normal, surface.geometric_normal) < 0.999995f; }

KERNEL_FN VirtualSurface virtual_surface_start(Ray ray) {
    VirtualSurface seen;
    seen.mirroring = basis_about(vec3(0.0f, 0.0f, 1.0f));
    seen.distance = seen.rotation = 0.0f;
    seen.motion = vec3(0.0f);
    seen.plane_normal = -ray.direction;
    seen.is_pinned = false;
    return seen;
}

KERNEL_FN VirtualSurface virtual_surface_at(VirtualSurface seen, Surface surface) {
    if (seen.is_pinned) return seen;
    seen.distance += surface.distance;
    seen.motion = vec3(0.0f);
    seen.rotation = 0.0f;
    if (surface.hit.triangle == NONE) return seen;
    seen.plane_normal = to_world(seen.mirroring, surface.geometric_normal);
    if (!is_instanced(surface.hit)) return seen;
    PreviousPose previous = hit_previous_pose(surface.hit);
    seen.motion = to_world(seen.mirroring, previous.position - surface.position);
    seen.rotation = length(cross(previous.normal, surface.geometric_normal));
    return seen;
}

KERNEL_FN VirtualSurface virtual_surface_beyond(VirtualSurface seen, PathVertex vertex, BsdfSample scattered) {
    seen.is_pinned = seen.is_pinned || (is_curved(vertex.surface) && !has_flag(scattered.flags, SAMPLE_IS_STRAIGHT));
    if (has_flag(scattered.flags, SAMPLE_IS_TRANSMITTED)) return seen;
    vec3 normal = vertex.bsdf.frame.basis.z, apparent = to_world(seen.mirroring, normal) * 2.0f;
    seen.mirroring.x -= apparent * normal.x;
    seen.mirroring.y -= apparent * normal.y;
    seen.mirroring.z -= apparent * normal.z;
    return seen;
}

/* Amends the path that leaves a vertex. While it takes the G-buffer's way, its lobes are those of the surface that it
 * will reach. */
KERNEL_FN Path follow_replacement(PathVertex vertex, BsdfSample scattered, Path next) {
    next.flags &= ~PATH_RECORDS_DISTANCE;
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

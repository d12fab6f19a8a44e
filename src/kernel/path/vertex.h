/* A vertex of a path, and the path that leaves it. */
#ifndef KERNEL_PATH_VERTEX_H
#define KERNEL_PATH_VERTEX_H

#include "kernel/closure/bsdf.h"
#include "kernel/light/selection.h"
#include "kernel/material/any_hit.h"
#include "kernel/path/radiance.h"
#include "kernel/path/state.h"

/* In nanometres. */
CONST f32 SHORTEST_WAVELENGTH = 400.0f;
CONST f32 MIDDLE_WAVELENGTH = 550.0f;
CONST f32 LONGEST_WAVELENGTH = 700.0f;

/* Glass reflects 4% of the light. At one sample a pixel, a reflection that is traced so rarely is only noise. */
CONST f32 FIRST_REFLECTION_PROBABILITY = 0.3f;
/* Below this alpha, light samples alone are too noisy even for the last bounce. */
CONST f32 SHARP_ALPHA = 0.1f;
/* A scattered ray's cone is this many radians wide for a pdf of 1. */
CONST f32 SCATTERED_CONE_SPREAD = 0.05f;
CONST u32 TRAPPED_DEPTH = 8u;
CONST f32 LEAST_WALK_PIXELS = 0.1f;

STRUCT(PathVertex) {
    Path path; /* as it arrives */
    Surface surface;
    Bsdf bsdf;
    u32 material_flags;
    bool is_interface; /* it only parts two media, or lies inside a solid of higher priority: paths go straight on */
};

KERNEL_FN Surface path_surface(Path path, Hit hit) {
    return surface_resolve_mix(surface_at(hit, path.ray, path.cone_width, path.cone_spread));
}

KERNEL_FN f32 path_wavelength(Path path) {
    return mix(SHORTEST_WAVELENGTH, LONGEST_WAVELENGTH, sampler_pair(path.points, DIMENSION_WAVELENGTH).x);
}

/* The red, green and blue of a wavelength: three tents, each of mean 1 over the range. */
KERNEL_FN vec3 wavelength_color(f32 wavelength) {
    f32 red = saturate((wavelength - MIDDLE_WAVELENGTH) / 75.0f),
        blue = saturate((MIDDLE_WAVELENGTH - wavelength) / 75.0f);
    return vec3(red / 0.375f, (1.0f - red - blue) / 0.25f, blue / 0.375f);
}

KERNEL_FN MaterialPoint material_point(Surface surface, MaterialInputs inputs) {
    MaterialPoint point;
    point.surface = surface;
    point.inputs = inputs;
    point.flags = material_flags(surface);
    point.outer_ior = 1.0f;
    point.wavelength = MIDDLE_WAVELENGTH;
    point.least_reflection_probability = 0.0f;
    point.least_walk_radius = FAR;
    point.ends_walk = false;
    return point;
}

/* Interpolated normals can hold a path in a solid for ever, by total reflections that its triangles would not cause.
 * Such a path gets the triangle's normal, first where that lets it out and then everywhere. */
KERNEL_FN bool is_trapped(Path path, MaterialPoint point) {
    if (!has_feature(FEATURE_MEDIA) || !path_has(path, PATH_REFLECTED_INSIDE) || point.surface.front) return false;
    f32 critical_cosine = safe_sqrt(1.0f - square(min(relative_ior(point), 1.0f)));
    return -dot(path.ray.direction, point.inputs.normal) < critical_cosine &&
           (-dot(path.ray.direction, point.surface.geometric_normal) > critical_cosine || path.depth >= TRAPPED_DEPTH);
}

/* MaterialPoint.least_walk_radius. An interactive frame walks only where that can be seen: before any rough lobe, and
 * where light spreads over a good part of a pixel. With no radiance cache, its last bounce has no ray to walk with. */
KERNEL_FN f32 least_walk_radius(Path path, Surface surface) {
    if (path.depth + 1u >= FRAME.max_depth) return FAR;
    if (has_feature(HOOK_REALTIME) && !has_feature(HOOK_CACHE) && path.bounces + 1u >= FRAME.max_bounces) return FAR;
    if (!frame_has(FRAME_FREES_GLASS)) return 0.0f;
    return path_has(path, PATH_SCATTERED) ? FAR
                                          : LEAST_WALK_PIXELS * (path.cone_width + path.cone_spread * surface.distance);
}

/* Where a walk comes out, the surface is white and diffuse. */
KERNEL_FN MaterialPoint at_end_of_walk(MaterialPoint point) {
    point.ends_walk = true;
    point.flags &= ~MATERIAL_HAS_LAYERS;
    point.inputs.base_color = vec3(1.0f);
    return point;
}

KERNEL_FN PathVertex surface_vertex(Path path, Surface surface, MaterialInputs inputs) {
    MaterialPoint point = material_point(surface, inputs);
    Boundary boundary = boundary_at(path.media, surface);
    point.outer_ior = boundary.outer_ior;
    if (has_feature(FEATURE_RARE_LAYERS) && has_layers(point.flags) && LAYERS(point).dispersion > 0.0f)
        point.wavelength = path_wavelength(path);
    if (has_feature(HOOK_REALTIME) && path.depth == 0u)
        point.least_reflection_probability = FIRST_REFLECTION_PROBABILITY;
    if (has_feature(FEATURE_SUBSURFACE)) point.least_walk_radius = least_walk_radius(path, surface);
    if (is_below_surface(path)) point = at_end_of_walk(point);
    if (is_trapped(path, point)) point.inputs.normal = surface.geometric_normal;
    PathVertex vertex;
    vertex.path = path;
    vertex.surface = surface;
    vertex.bsdf = bsdf_of_material(point, -path.ray.direction);
    vertex.material_flags = point.flags;
    vertex.is_interface =
        has_feature(FEATURE_LAYERS) && (has_flag(point.flags, MATERIAL_IS_INTERFACE) || boundary.is_false);
    return vertex;
}

/* At `distance` along the path's ray, in the medium that it is in. */
KERNEL_FN PathVertex medium_vertex(Path path, f32 distance) {
    PathVertex vertex;
    vertex.path = path;
    vertex.surface = surface_none(path.ray.origin + path.ray.direction * distance, distance);
    vertex.bsdf = bsdf_of_medium(-path.ray.direction, SCENE.media.at[top_medium(path.media)].asymmetry);
    vertex.material_flags = 0u;
    vertex.is_interface = false;
    return vertex;
}

/* The path at the end of a segment on which it does not scatter. */
KERNEL_FN Path path_attenuate(Path path, f32 distance) {
    path.throughput *= medium_transmittance(top_medium(path.media), distance);
    return path;
}

/* The vertex at a hit, for a path that is not sampled but led there. */
KERNEL_FN PathVertex vertex_at(Path path, Hit hit) {
    Surface surface = path_surface(path, hit);
    return surface_vertex(path_attenuate(path, surface.distance), surface, material_inputs(surface));
}

/* The same for a first hit, whose material the G-buffer holds. */
KERNEL_FN PathVertex first_vertex(Path path, Hit hit, uvec4 material) {
    Surface surface = path_surface(path, hit);
    return surface_vertex(path_attenuate(path, surface.distance), surface, unpack_material_inputs(material));
}

KERNEL_FN bool vertex_is_unlit(PathVertex vertex) { return has_flag(vertex.material_flags, MATERIAL_IS_UNLIT); }

KERNEL_FN bool takes_light_from_behind(Bsdf bsdf) {
    return bsdf_has(bsdf, LOBE_TRANSMITS | LOBE_HAS_OWN_NORMAL) || bsdf_is_phase(bsdf);
}

KERNEL_FN LightReceiver light_receiver(PathVertex vertex) {
    LightReceiver receiver;
    receiver.position = vertex.surface.position;
    receiver.normal = takes_light_from_behind(vertex.bsdf) ? vec3(0.0f) : vertex.bsdf.frame.basis.z;
    return receiver;
}

/* Whether a BSDF sample follows this vertex's light sample. An interactive frame with no radiance cache saves that ray
 * at the last bounce. */
KERNEL_FN bool vertex_samples_bsdf(PathVertex vertex) {
    return !has_feature(HOOK_REALTIME) || has_feature(HOOK_CACHE) || vertex.path.bounces + 1u < FRAME.max_bounces ||
           vertex.bsdf.narrowest_alpha < SHARP_ALPHA;
}

/* The RAY_* flags of a shadow ray towards a light that BSDF samples can find too. */
KERNEL_FN u32 shadow_ray_flags() {
    return frame_has(FRAME_FREES_GLASS) ? RAY_CROSSES_SHEETS | RAY_CROSSES_SOLIDS : RAY_CROSSES_SHEETS;
}

CONST u32 DELTA_TRANSMISSION = SAMPLE_IS_DELTA | SAMPLE_IS_TRANSMITTED;

KERNEL_FN BsdfSample interface_sample(PathVertex vertex) {
    return bsdf_sample_of(vertex.bsdf,
                          closure_sample(-vertex.bsdf.frame.wo, vec3(1.0f), DELTA_TRANSMISSION | SAMPLE_IS_STRAIGHT));
}

/* Whether shadow rays take this way too, so that the last light sample still competes with the path. */
KERNEL_FN bool passes_straight(PathVertex vertex, BsdfSample scattered) {
    return (scattered.flags & DELTA_TRANSMISSION) == DELTA_TRANSMISSION &&
           material_filters_shadows(vertex.material_flags, shadow_ray_flags());
}

/* Whether smooth glass is free of the bounce limit here. So is a mirror that could else show the radiance cache. */
KERNEL_FN bool has_glass_budget(PathVertex vertex) {
    bool is_free_mirror = has_feature(HOOK_REALTIME) && has_feature(HOOK_CACHE) && bsdf_is_all_delta(vertex.bsdf);
    return frame_has(FRAME_FREES_GLASS) && (bsdf_has(vertex.bsdf, LOBE_TRANSMITS) || is_free_mirror) &&
           vertex.path.depth - vertex.path.bounces < FRAME.glass_bounces;
}

KERNEL_FN bool starts_walk(BsdfSample scattered) {
    return has_feature(FEATURE_SUBSURFACE) && has_flag(scattered.flags, SAMPLE_STARTS_WALK);
}

/* A subsurface walk counts as one bounce, where it comes out. */
KERNEL_FN bool is_free_bounce(PathVertex vertex, BsdfSample scattered) {
    if (vertex.is_interface || starts_walk(scattered) || (passes_straight(vertex, scattered) && vertex.path.pdf > 0.0f))
        return true;
    return has_flag(scattered.flags, SAMPLE_IS_DELTA) && has_glass_budget(vertex);
}

/* The path as it leaves along `scattered`. */
KERNEL_FN Path path_scatter(PathVertex vertex, BsdfSample scattered) {
    Path path = vertex.path;
    bool transmitted = has_feature(FEATURE_LAYERS) && has_flag(scattered.flags, SAMPLE_IS_TRANSMITTED);
    path.throughput *= scattered.diffuse + scattered.specular;
    if (!path_has(path, PATH_LOBE_CHOSEN) && !vertex.is_interface) {
        path.specular_fraction = specular_fraction_of(scattered.diffuse, scattered.specular);
        path.flags |= PATH_LOBE_CHOSEN;
    }
    if (has_feature(FEATURE_RARE_LAYERS) && transmitted && bsdf_has(vertex.bsdf, LOBE_DISPERSES) &&
        !vertex.is_interface && !path_has(path, PATH_DISPERSED)) {
        path.throughput *= working_color(wavelength_color(path_wavelength(path)));
        path.flags |= PATH_DISPERSED;
    }
    if (transmitted) path.media = media_beyond(path.media, vertex.surface);
    path.flags &= ~PATH_REFLECTED_INSIDE;
    if (has_feature(HOOK_BACKDROP) &&
        (scattered.pdf > 0.0f || (!transmitted && (vertex.surface.front || !bsdf_has(vertex.bsdf, LOBE_REFRACTS)))))
        path.flags &= ~PATH_SEES_BACKDROP;
    if (!transmitted && !vertex.surface.front && scattered.pdf == 0.0f && bsdf_has(vertex.bsdf, LOBE_REFRACTS))
        path.flags |= PATH_REFLECTED_INSIDE;
    if (!is_free_bounce(vertex, scattered)) path.bounces++;
    path.depth++;
    path.ray = ray_from(offset_ray_origin(vertex.surface, scattered.wi, transmitted), scattered.wi, FAR);
    if (has_feature(FEATURE_SUBSURFACE)) path.flags &= ~PATH_BELOW_SURFACE;
    if (starts_walk(scattered)) { /* a shading normal may have tilted it out of the surface */
        vec3 normal = vertex.surface.geometric_normal;
        vec3 inward = scattered.wi - normal * (2.0f * max(dot(scattered.wi, normal), 0.0f));
        path.ray = ray_from(offset_ray_origin(vertex.surface, inward, true), inward, FAR);
        path.flags |= PATH_BELOW_SURFACE;
    }
    path.cone_width += path.cone_spread * vertex.surface.distance;
    if (scattered.pdf > 0.0f) {
        path.flags |= PATH_SCATTERED;
        path.cone_spread = max(path.cone_spread, SCATTERED_CONE_SPREAD * inversesqrt(max(scattered.pdf, 0.25f)));
    }
    if (passes_straight(vertex, scattered)) {
        path.mis_distance += vertex.surface.distance;
    } else {
        path.mis_distance = 0.0f;
        path.pdf = scattered.pdf;
        path.mis_normal = light_receiver(vertex).normal;
    }
    return path;
}

#endif

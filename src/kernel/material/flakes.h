/* Metal flakes, as in car paint. Cells in the object's space are flakes at random; there the base is a small mirror
 * with a tilt of its own. The coat lies smoothly over them. */
#ifndef KERNEL_MATERIAL_FLAKES_H
#define KERNEL_MATERIAL_FLAKES_H

#include "kernel/geometry/surface.h"
#include "kernel/optics/ggx.h"

/* An interactive frame shows flakes that are narrower than this many pixels as the rough metal that they add up to. */
CONST f32 LEAST_FLAKE_PIXELS = 0.5f;

STRUCT(Flake) {
    bool exists;
    vec3 normal;
    f32 roughness;
};

/* A number for the Voronoi cell that `place` lies in. Each unit cube has one centre, and the nearest eight count. */
KERNEL_FN u32 flake_cell(vec3 place) {
    vec3 base = floor(place - 0.5f);
    f32 nearest = FAR;
    u32 cell = 0u;
    NO_UNROLL for (u32 i = 0u; i < 8u; i++) {
        vec3 corner = base + vec3(f32(i & 1u), f32((i >> 1u) & 1u), f32(i >> 2u));
        u32 bits = hash_pair(hash_pair(hash(floatBitsToUint(corner.x)), hash(floatBitsToUint(corner.y))),
                             hash(floatBitsToUint(corner.z)));
        vec3 offset = corner - place + unpackUnorm4x8(bits).xyz;
        cell = dot(offset, offset) < nearest ? bits : cell;
        nearest = min(dot(offset, offset), nearest);
    }
    return hash(cell);
}

/* `normal` is the base's. The tilts are those of GGX's normals, with the spread as its roughness. */
KERNEL_FN Flake flake_at(Surface surface, vec3 normal) {
    u32 material = surface.point.material;
    f32 size = SCENE.material_layers.at[material].flake_size;
    f32 spread = square(SCENE.material_layers.at[material].flake_spread);
    ObjectTriangle triangle = object_triangle(surface.corners, surface.hit.barycentrics);
    u32 cell = flake_cell(interpolate_position(triangle.a, triangle.b, triangle.c, surface.hit.barycentrics) / size);
    Flake flake;
    flake.exists = unit_float(cell) < SCENE.material_layers.at[material].flake_coverage;
    flake.roughness = SCENE.material_layers.at[material].flake_roughness;
    f32 pixel = view_pixel_width(FRAME.view, surface.distance);
    if (has_feature(HOOK_REALTIME) && size < LEAST_FLAKE_PIXELS * pixel) {
        flake.roughness = sqrt(min(length(vec2(square(flake.roughness), spread)), 1.0f));
        spread = 0.0f;
    }
    /* A tilt in the object's axes goes to the world by way of the triangle's edges, so that it turns with the object.
     */
    vec3 tilted = ggx_sample_visible(vec3(0.0f, 0.0f, 1.0f), vec2(spread), unpackUnorm2x16(hash(cell)) * ALMOST_ONE);
    vec3 tilt = to_world(basis_about(triangle.normal), vec3(tilted.xy, 0.0f));
    vec3 edge_u = triangle.b - triangle.a, edge_v = triangle.c - triangle.a, face = cross(edge_u, edge_v);
    face = normalize_or(face, triangle.normal);
    vec3 across = surface.edge_u * dot(tilt, cross(edge_v, face)) + surface.edge_v * dot(tilt, cross(face, edge_u));
    across = normalize_or(across - normal * dot(across, normal), vec3(0.0f));
    flake.normal = normalize_or(normal * tilted.z + across * length(tilted.xy), normal);
    return flake;
}

#endif

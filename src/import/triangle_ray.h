/* For the few rays that importers cast, before there is any BVH. */
#ifndef IMPORT_TRIANGLE_RAY_H
#define IMPORT_TRIANGLE_RAY_H

#include "scene/scene.h"

typedef struct {
    vec3 corner, first, second; /* the last two are edges; the front is the side of their cross product */
} Triangle;

/* How far along the ray the triangle lies; infinity if the ray misses it (Möller and Trumbore 1997). It is widened
 * a little, so that no ray slips between neighbours. */
static inline f32 triangle_distance(Triangle triangle, vec3 origin, vec3 direction) {
    const f32 margin = 1e-4f;
    vec3 front = cross(triangle.first, triangle.second), swept = cross(origin - triangle.corner, direction);
    vec3 hit = vec3(-dot(swept, triangle.second), dot(swept, triangle.first), dot(triangle.corner - origin, front)) /
               dot(direction, front);
    return hit.x >= -margin && hit.y >= -margin && hit.x + hit.y <= 1 + margin && hit.z > 0 ? hit.z : INFINITY;
}

static inline Triangle mesh_triangle(const Mesh *mesh, u32 index) {
    const u32 *corners = mesh->triangles[index];
    vec3 corner = vec3_load(mesh->positions[corners[0]]);
    return (Triangle){corner, vec3_load(mesh->positions[corners[1]]) - corner,
                      vec3_load(mesh->positions[corners[2]]) - corner};
}

#endif

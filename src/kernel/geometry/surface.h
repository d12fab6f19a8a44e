/* The geometry at a hit: the surface interaction. */
#ifndef KERNEL_GEOMETRY_SURFACE_H
#define KERNEL_GEOMETRY_SURFACE_H

#include "kernel/texture/lookup.h"

/* In world space. Both normals are on the side from which the ray came. */
STRUCT(Surface) {
    vec3 position;
    vec3 geometric_normal, normal;
    vec3 edge_u, edge_v;    /* from the first corner to the other two */
    vec3 terminator_offset; /* from the flat triangle to the smooth surface that its normals describe */
    f32 error;              /* how far a ray must start from it */
    f32 distance;           /* from the ray's origin */
    bool front;
    uvec4 corners;
    Hit hit;
    TexturePoint point;
};

KERNEL_FN vec3 vertex_position(u32 vertex) { return unpack_vector(SCENE.vertices.at[vertex].position_normal); }
KERNEL_FN u32 hit_material(Hit hit) { return SCENE.parts.at[SCENE.triangles.at[hit.triangle].w].material; }
KERNEL_FN bool is_instanced(Hit hit) { return has_feature(FEATURE_INSTANCES) && hit.instance != STATIC_BATCH; }

KERNEL_FN void prefetch_vertices(Hit hit) {
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    UNROLL for (u32 i = 0u; i < 3u; i++) PREFETCH(SCENE.vertices.at[corners[i]].position_normal);
}

KERNEL_FN vec3 interpolate_position(vec3 a, vec3 b, vec3 c, vec2 barycentrics) {
    return a + ((b - a) * barycentrics.x + (c - a) * barycentrics.y);
}

KERNEL_FN vec3 hit_position(Hit hit) {
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    vec3 position = interpolate_position(vertex_position(corners.x), vertex_position(corners.y),
                                         vertex_position(corners.z), hit.barycentrics);
    return is_instanced(hit) ? transform_point(SCENE.instances.at[hit.instance].to_world, position) : position;
}

KERNEL_FN vec3 previous_vertex_position(u32 vertex) {
    return vertex < SCENE.deforming_vertex_count ? unpack_vector(SCENE.previous_vertices.at[vertex].position_normal)
                                                 : vertex_position(vertex);
}

/* Where a triangle of an instance was in the last frame. */
STRUCT(PreviousPose) {
    vec3 position; /* of the point that was hit */
    vec3 normal;
};

KERNEL_FN PreviousPose hit_previous_pose(Hit hit) {
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    vec3 a = previous_vertex_position(corners.x), b = previous_vertex_position(corners.y),
         c = previous_vertex_position(corners.z);
    Transform to_world = SCENE.previous_transforms.at[hit.instance];
    PreviousPose pose;
    pose.position = transform_point(to_world, interpolate_position(a, b, c, hit.barycentrics));
    pose.normal = normalize_or(cross(transform_vector(to_world, b - a), transform_vector(to_world, c - a)), vec3(0.0f));
    return pose;
}

KERNEL_FN vec3 hit_previous_position(Hit hit) {
    return is_instanced(hit) ? hit_previous_pose(hit).position : hit_position(hit);
}

/* `ray` is the one that made the hit. Its cone has `cone_width` at its origin, and widens by `cone_spread`. */
KERNEL_FN Surface surface_at(Hit hit, Ray ray, f32 cone_width, f32 cone_spread) {
    Surface surface;
    surface.hit = hit;
    surface.corners = SCENE.triangles.at[hit.triangle];
    uvec4 a = SCENE.vertices.at[surface.corners.x].position_normal;
    uvec4 b = SCENE.vertices.at[surface.corners.y].position_normal;
    uvec4 c = SCENE.vertices.at[surface.corners.z].position_normal;
    vec3 edge_u = unpack_vector(b) - unpack_vector(a), edge_v = unpack_vector(c) - unpack_vector(a);
    vec3 weights = vec3(1.0f - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics.x, hit.barycentrics.y);
    vec3 within = edge_u * weights.y + edge_v * weights.z, position = unpack_vector(a) + within;
    vec3 face = cross(edge_u, edge_v), normal = face, lift = vec3(0.0f), magnitude = vec3(0.0f);

    if (a.w != NONE && b.w != NONE && c.w != NONE) {
        vec3 normal_a = unpack_direction(a.w), normal_b = unpack_direction(b.w), normal_c = unpack_direction(c.w);
        normal = normal_a * weights.x + normal_b * weights.y + normal_c * weights.z;
        /* Hanika 2021: the mean of the point's projections onto the corners' tangent planes. */
        lift =
            -(normal_a * (weights.x * dot(within, normal_a)) + normal_b * (weights.y * dot(within - edge_u, normal_b)) +
              normal_c * (weights.z * dot(within - edge_v, normal_c)));
    }
    if (is_instanced(hit)) {
        Transform forward = SCENE.instances.at[hit.instance].to_world;
        Transform backward = SCENE.instances.at[hit.instance].to_object;
        /* The ray is rounded again on its way into the mesh's space. */
        vec3 size = abs(position);
        magnitude = vec3(dot(abs(forward.x), vec4(size, 1.0f)), dot(abs(forward.y), vec4(size, 1.0f)),
                         dot(abs(forward.z), vec4(size, 1.0f)));
        position = transform_point(forward, position);
        edge_u = transform_vector(forward, edge_u);
        edge_v = transform_vector(forward, edge_v);
        lift = transform_vector(forward, lift);
        normal = transform_normal(backward, normal);
        face = cross(edge_u, edge_v) * sign_of(SCENE.instances.at[hit.instance].scale);
    }

    f32 area = length(face), cosine = ratio(-dot(face, ray.direction), area);
    surface.position = position;
    surface.edge_u = edge_u;
    surface.edge_v = edge_v;
    surface.front = cosine >= 0.0f;
    surface.geometric_normal = area > 1e-30f ? face * (sign_of(cosine) / area) : -ray.direction;
    normal = normalize_or(normal, surface.geometric_normal);
    surface.normal = normal * sign_of(dot(normal, surface.geometric_normal));
    surface.terminator_offset = dot(lift, surface.geometric_normal) > 0.0f ? lift : vec3(0.0f);
    surface.error = position_error(abs(position) + magnitude, surface.geometric_normal,
                                   max_component(max(abs(edge_u), abs(edge_v))));
    surface.error += SCENE.parts.at[surface.corners.w].clearance;
    surface.distance = length(position - ray.origin);
    surface.point = texture_point(surface.corners, hit.barycentrics, SCENE.parts.at[surface.corners.w].material);
    if (surface.point.textured != 0u && frame_has(FRAME_FILTERS_TEXTURES)) {
        /* The cone's ellipse is taken as a circle of the same area, which keeps slanted surfaces sharp. */
        f32 width = (cone_width + cone_spread * surface.distance) * FRAME.texture_sharpness;
        surface.point.footprints = texture_footprints(surface.corners, hit.barycentrics, surface.point.material,
                                                      area * max(abs(cosine), 0.01f), width);
    }
    return surface;
}

/* A point in a medium, or where a ray leaves the scene. */
KERNEL_FN Surface surface_none(vec3 position, f32 reach) {
    Surface surface;
    surface.position = position;
    surface.geometric_normal = surface.normal = surface.edge_u = surface.edge_v = surface.terminator_offset =
        vec3(0.0f);
    surface.error = 0.0f;
    surface.distance = reach;
    surface.front = true;
    surface.corners = uvec4(0u, 0u, 0u, 0u);
    surface.hit = hit_none();
    surface.point.material = surface.point.textured = 0u;
    surface.point.uv = surface.point.second_uv = vec2(0.0f);
    surface.point.footprints = vec2(FINEST_DETAIL);
    return surface;
}

/* Where a ray that leaves in `direction` starts. One that grazes a coarse mesh starts on the smooth surface instead,
 * which the facets do not shadow. */
KERNEL_FN vec3 offset_ray_origin(Surface surface, vec3 direction, bool transmitted) {
    if (transmitted) return surface.position - surface.geometric_normal * surface.error;
    f32 grazing = saturate(1.0f - 10.0f * dot(direction, surface.geometric_normal));
    return surface.position + (surface.geometric_normal * surface.error + surface.terminator_offset * grazing);
}

/* dp/du and dp/dv. Zero without texture coordinates. */
STRUCT(PositionDerivatives) {
    vec3 u, v;
};

KERNEL_FN PositionDerivatives position_derivatives(Surface surface) {
    CornerUvs uvs = corner_uvs(surface.corners, surface.hit.barycentrics, surface.point.material);
    vec2 b = uvs.b - uvs.a, c = uvs.c - uvs.a;
    f32 determinant = b.x * c.y - b.y * c.x,
        inverse_determinant = abs(determinant) > 1e-20f ? 1.0f / determinant : 0.0f;
    PositionDerivatives dp;
    dp.u = (surface.edge_u * c.y - surface.edge_v * b.y) * inverse_determinant;
    dp.v = (surface.edge_v * b.x - surface.edge_u * c.x) * inverse_determinant;
    return dp;
}

/* The frame of normal maps: x goes with u, and y up the image. Seen from behind, all three axes are reversed. */
KERNEL_FN Basis surface_tangents(Surface surface) {
    u32 a = SCENE.vertices.at[surface.corners.x].tangent, b = SCENE.vertices.at[surface.corners.y].tangent;
    u32 c = SCENE.vertices.at[surface.corners.z].tangent;
    f32 side = surface.front ? 1.0f : -1.0f, handedness;
    vec3 tangent;
    if (a != NONE && b != NONE && c != NONE && !is_triplanar(surface.point.material)) {
        tangent = interpolate_position(unpack_direction(a), unpack_direction(b), unpack_direction(c),
                                       surface.hit.barycentrics);
        handedness = has_flag(a, 1u) ? -1.0f : 1.0f;
        if (is_instanced(surface.hit)) {
            tangent = transform_vector(SCENE.instances.at[surface.hit.instance].to_world, tangent);
            handedness *= sign_of(SCENE.instances.at[surface.hit.instance].scale);
        }
    } else {
        PositionDerivatives dp = position_derivatives(surface);
        /* With no texture coordinates it runs round the vertical axis, as the marks of a lathe do. */
        tangent = dot(dp.u, dp.u) > 0.0f ? dp.u : vec3(-surface.normal.z, 0.0f, surface.normal.x);
        handedness = -side * sign_of(dot(cross(surface.normal, dp.u), dp.v));
    }
    Basis basis = basis_about(surface.normal);
    basis.x = normalize_or(tangent - surface.normal * dot(tangent, surface.normal), basis.x) * side;
    basis.y = cross(surface.normal, basis.x) * (handedness * side);
    return basis;
}

#endif

/* Triplanar projection: texture coordinates from a point's place along its object's axes. Each point takes one of the
 * three projections at random, by its normal, so that a blend costs no further fetch. */
#ifndef KERNEL_TEXTURE_TRIPLANAR_H
#define KERNEL_TEXTURE_TRIPLANAR_H

#include "kernel/device.h"

CONST f32 SHARPEST_BLEND = 64.0f; /* the power of the normal at a blend of 0 */

STRUCT(CornerUvs) {
    vec2 a, b, c;
};

KERNEL_FN bool is_triplanar(u32 material) {
    return has_feature(FEATURE_PROJECTION) && has_flag(SCENE.materials.at[material].flags, MATERIAL_IS_TRIPLANAR);
}

/* A triangle in its object's axes, and the shading normal at one point of it. */
STRUCT(ObjectTriangle) {
    vec3 a, b, c, normal;
};

KERNEL_FN ObjectTriangle object_triangle(uvec4 corners, vec2 barycentrics) {
    Transform frame = SCENE.part_frames.at[corners.w];
    uvec4 a = SCENE.vertices.at[corners.x].position_normal, b = SCENE.vertices.at[corners.y].position_normal,
          c = SCENE.vertices.at[corners.z].position_normal;
    ObjectTriangle triangle;
    triangle.a = transform_point(frame, unpack_vector(a));
    triangle.b = transform_point(frame, unpack_vector(b));
    triangle.c = transform_point(frame, unpack_vector(c));
    vec3 normal = cross(unpack_vector(b) - unpack_vector(a), unpack_vector(c) - unpack_vector(a));
    if (a.w != NONE && b.w != NONE && c.w != NONE)
        normal = unpack_direction(a.w) * (1.0f - barycentrics.x - barycentrics.y) +
                 unpack_direction(b.w) * barycentrics.x + unpack_direction(c.w) * barycentrics.y;
    /* The frame only turns, or only scales along the axes, so its inverse transpose has the same rows over their
     * squared lengths. */
    vec3 squares = vec3(dot(frame.x.xyz, frame.x.xyz), dot(frame.y.xyz, frame.y.xyz), dot(frame.z.xyz, frame.z.xyz));
    triangle.normal =
        normalize_or(transform_vector(frame, normal) / max(squares, vec3(1e-30f)), vec3(0.0f, 1.0f, 0.0f));
    return triangle;
}

/* Seen from outside, an image stands upright on the four sides and is nowhere mirrored. */
KERNEL_FN CornerUvs triplanar_uvs(uvec4 corners, vec2 barycentrics, u32 material) {
    ObjectTriangle triangle = object_triangle(corners, barycentrics);
    vec3 normal = triangle.normal;
    f32 sharpness = 1.0f / mix(1.0f / SHARPEST_BLEND, 0.5f, SCENE.material_layers.at[material].triplanar_blend);
    vec3 weights = pow(max(abs(normal) / max_component(abs(normal)), vec3(1e-6f)), vec3(sharpness));
    f32 choice = unit_float(hash_pair(floatBitsToUint(barycentrics.y), hash(floatBitsToUint(barycentrics.x)))) *
                 (weights.x + weights.y + weights.z);
    vec3 right = vec3(-sign_of(normal.z), 0.0f, 0.0f), down = vec3(0.0f, -1.0f, 0.0f);
    if (choice < weights.x) {
        right = vec3(0.0f, 0.0f, sign_of(normal.x));
    } else if (choice < weights.x + weights.y) {
        right = vec3(1.0f, 0.0f, 0.0f);
        down = vec3(0.0f, 0.0f, -sign_of(normal.y));
    }
    f32 scale = 1.0f / SCENE.material_layers.at[material].triplanar_size;
    CornerUvs uvs;
    uvs.a = vec2(dot(triangle.a, right), dot(triangle.a, down)) * scale;
    uvs.b = vec2(dot(triangle.b, right), dot(triangle.b, down)) * scale;
    uvs.c = vec2(dot(triangle.c, right), dot(triangle.c, down)) * scale;
    return uvs;
}

/* The first set of texture coordinates at a triangle's corners, as the material sees them from one point of it. */
KERNEL_FN CornerUvs corner_uvs(uvec4 corners, vec2 barycentrics, u32 material) {
    if (is_triplanar(material)) return triplanar_uvs(corners, barycentrics, material);
    CornerUvs uvs;
    uvs.a = SCENE.vertices.at[corners.x].uv;
    uvs.b = SCENE.vertices.at[corners.y].uv;
    uvs.c = SCENE.vertices.at[corners.z].uv;
    return uvs;
}

#endif

/* Reading a material's texture slots. */
#ifndef KERNEL_TEXTURE_LOOKUP_H
#define KERNEL_TEXTURE_LOOKUP_H

#include "kernel/texture/fetch.h"
#include "kernel/texture/triplanar.h"

CONST f32 FINEST_DETAIL = -64.0f;

/* Where, and how finely, a material is read. */
STRUCT(TexturePoint) {
    u32 material;
    u32 textured; /* Material.textured */
    vec2 uv, second_uv;
    vec2 footprints; /* for each of the two sets: log2 of the ray cone's width in its units */
};

KERNEL_FN bool slot_is_textured(u32 textured, u32 slot) { return has_flag(textured, 1u << slot); }
KERNEL_FN Binding slot_binding(u32 material, u32 slot) { return SCENE.bindings.at[material * SLOT_COUNT + slot]; }

KERNEL_FN vec3 binding_uv(Binding binding, TexturePoint point) {
    return has_flag(binding.flags, BINDING_SECOND_UV) ? vec3(point.second_uv, point.footprints.y)
                                                      : vec3(point.uv, point.footprints.x);
}

/* Both give 1 for a slot without an image. */
KERNEL_FN vec4 slot_color(TexturePoint point, u32 slot) {
    if (!slot_is_textured(point.textured, slot)) return vec4(1.0f);
    Binding binding = slot_binding(point.material, slot);
    return binding_fetch(binding, binding_uv(binding, point));
}

KERNEL_FN f32 slot_value(TexturePoint point, u32 slot) {
    if (!slot_is_textured(point.textured, slot)) return 1.0f;
    Binding binding = slot_binding(point.material, slot);
    return binding_channel(binding, binding_fetch(binding, binding_uv(binding, point)));
}

KERNEL_FN vec2 interpolate_uv(vec2 a, vec2 b, vec2 c, vec2 barycentrics) {
    return a + (b - a) * barycentrics.x + (c - a) * barycentrics.y;
}

/* The point of a triangle with these vertex indices, at the finest detail. */
KERNEL_FN TexturePoint texture_point(uvec4 corners, vec2 barycentrics, u32 material) {
    TexturePoint point;
    point.material = material;
    point.textured = SCENE.materials.at[material].textured;
    CornerUvs uvs = corner_uvs(corners, barycentrics, material);
    point.uv = interpolate_uv(uvs.a, uvs.b, uvs.c, barycentrics);
    point.second_uv = point.uv;
    if (SCENE.has_second_uvs != 0u && !is_triplanar(material))
        point.second_uv = interpolate_uv(SCENE.second_uvs.at[corners.x], SCENE.second_uvs.at[corners.y],
                                         SCENE.second_uvs.at[corners.z], barycentrics);
    point.footprints = vec2(FINEST_DETAIL);
    return point;
}

/* Half of log2 of the area in uv that a ray cone covers: its level of detail (Akenine-Moller et al. 2019). */
KERNEL_FN f32 uv_footprint(vec2 a, vec2 b, vec2 c, f32 covered_fraction) {
    vec2 u = b - a, v = c - a;
    f32 covered = abs(u.x * v.y - u.y * v.x) * covered_fraction;
    /* A float's bits, read as an integer, are its logarithm to within a twentieth of a level. */
    return 0.5f * (f32(floatBitsToUint(covered)) * (1.0f / 8388608.0f) - 126.95f);
}

/* TexturePoint.footprints for a cone of `width` on a triangle whose parallelogram has `area`. */
KERNEL_FN vec2 texture_footprints(uvec4 corners, vec2 barycentrics, u32 material, f32 area, f32 width) {
    f32 fraction = ratio(width * width, area);
    CornerUvs uvs = corner_uvs(corners, barycentrics, material);
    vec2 footprints = vec2(uv_footprint(uvs.a, uvs.b, uvs.c, fraction));
    if (SCENE.has_second_uvs != 0u && !is_triplanar(material))
        footprints.y = uv_footprint(SCENE.second_uvs.at[corners.x], SCENE.second_uvs.at[corners.y],
                                    SCENE.second_uvs.at[corners.z], fraction);
    return footprints;
}

KERNEL_FN vec4 vertex_color(uvec4 corners, vec2 barycentrics) {
    u32 first = SCENE.vertices.at[corners.x].color, second = SCENE.vertices.at[corners.y].color;
    u32 third = SCENE.vertices.at[corners.z].color;
    if ((first & second & third) == NONE) return vec4(1.0f);
    vec4 a = unpackUnorm4x8(first), b = unpackUnorm4x8(second), c = unpackUnorm4x8(third);
    return a * a * (1.0f - barycentrics.x - barycentrics.y) + b * b * barycentrics.x + c * c * barycentrics.y;
}

#endif

/* Reading a material's texture slots. */
#ifndef KERNEL_MATERIAL_TEXTURE_H
#define KERNEL_MATERIAL_TEXTURE_H

#include "kernel/texture/fetch.h"

CONST f32 FINEST_DETAIL = -64.0f;

/* Where, and how finely, a material is read. */
STRUCT(TexturePoint) {
    u32 material;
    u32 textured; /* Material.textured */
    vec2 uv, second_uv;
    f32 footprint; /* log2 of the ray cone's width in units of uv (Akenine-Moller et al. 2019) */
};

KERNEL_FN bool slot_is_textured(u32 textured, u32 slot) { return has_flag(textured, 1u << slot); }
KERNEL_FN Binding slot_binding(u32 material, u32 slot) { return SCENE.bindings.at[material * SLOT_COUNT + slot]; }

KERNEL_FN vec3 binding_uv(Binding binding, TexturePoint point) {
    return vec3(has_flag(binding.flags, BINDING_SECOND_UV) ? point.second_uv : point.uv, point.footprint);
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
    point.uv = interpolate_uv(SCENE.vertices.at[corners.x].uv, SCENE.vertices.at[corners.y].uv,
                              SCENE.vertices.at[corners.z].uv, barycentrics);
    point.second_uv = point.uv;
    if (SCENE.has_second_uvs != 0u)
        point.second_uv = interpolate_uv(SCENE.second_uvs.at[corners.x], SCENE.second_uvs.at[corners.y],
                                         SCENE.second_uvs.at[corners.z], barycentrics);
    point.footprint = FINEST_DETAIL;
    return point;
}

/* TexturePoint.footprint for a cone of `width` on a triangle whose parallelogram has `area`. */
KERNEL_FN f32 texture_footprint(uvec4 corners, f32 area, f32 width) {
    vec2 origin = SCENE.vertices.at[corners.x].uv;
    vec2 u = SCENE.vertices.at[corners.y].uv - origin, v = SCENE.vertices.at[corners.z].uv - origin;
    f32 covered = abs(u.x * v.y - u.y * v.x) * ratio(width * width, area);
    /* A float's bits are its logarithm, to within a twentieth of a level. */
    return 0.5f * (f32(floatBitsToUint(covered)) * (1.0f / 8388608.0f) - 126.95f);
}

KERNEL_FN vec4 vertex_color(uvec4 corners, vec2 barycentrics) {
    u32 first = SCENE.vertices.at[corners.x].color, second = SCENE.vertices.at[corners.y].color;
    u32 third = SCENE.vertices.at[corners.z].color;
    if ((first & second & third) == NONE) return vec4(1.0f);
    vec4 a = unpackUnorm4x8(first), b = unpackUnorm4x8(second), c = unpackUnorm4x8(third);
    return a * a * (1.0f - barycentrics.x - barycentrics.y) + b * b * barycentrics.x + c * c * barycentrics.y;
}

#endif

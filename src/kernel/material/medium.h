/* The media that a path is in, and nested dielectrics with priorities (Schmidt and Budge 2002).
 *
 * A path keeps a stack of the four innermost media, sorted by priority, and among equals with the one that it entered
 * last on top. The top one fills the space. A boundary that leaves the top as it is lies inside a solid of higher
 * priority, and the path passes it as if it were not there. */
#ifndef KERNEL_MATERIAL_MEDIUM_H
#define KERNEL_MATERIAL_MEDIUM_H

#include "kernel/material/inputs.h"

CONST u32 MEDIUM_MASK = 0xffffu; /* a stack is a uvec2 of 16-bit numbers, with the top lowest in x */

KERNEL_FN u32 top_medium(uvec2 stack) { return has_feature(FEATURE_MEDIA) ? stack.x & MEDIUM_MASK : 0u; }
KERNEL_FN uvec4 unpack_stack(uvec2 stack) {
    return uvec4(stack.x & MEDIUM_MASK, stack.x >> 16u, stack.y & MEDIUM_MASK, stack.y >> 16u);
}
KERNEL_FN uvec2 pack_stack(uvec4 media) { return uvec2(media.x | (media.y << 16u), media.z | (media.w << 16u)); }

KERNEL_FN bool outranks(u32 medium, u32 other) {
    return SCENE.media.at[medium].priority > SCENE.media.at[other].priority;
}

KERNEL_FN uvec2 stack_insert(uvec2 stack, u32 medium) {
    uvec4 media = unpack_stack(stack);
    if (!outranks(media.x, medium)) return pack_stack(uvec4(medium, media.x, media.y, media.z));
    if (!outranks(media.y, medium)) return pack_stack(uvec4(media.x, medium, media.y, media.z));
    if (!outranks(media.z, medium)) return pack_stack(uvec4(media.x, media.y, medium, media.z));
    return pack_stack(uvec4(media.x, media.y, media.z, medium));
}

KERNEL_FN uvec2 stack_remove(uvec2 stack, u32 medium) {
    uvec4 media = unpack_stack(stack);
    if (media.x == medium) return pack_stack(uvec4(media.y, media.z, media.w, 0u));
    if (media.y == medium) return pack_stack(uvec4(media.x, media.z, media.w, 0u));
    if (media.z == medium) return pack_stack(uvec4(media.x, media.y, media.w, 0u));
    return media.w == medium ? pack_stack(uvec4(media.x, media.y, media.z, 0u)) : stack;
}

/* The stack on the other side of a surface. A pbrt surface names the medium on each of its sides instead of nesting. */
KERNEL_FN uvec2 media_beyond(uvec2 stack, Surface surface) {
    if (!has_feature(FEATURE_MEDIA) || !has_layers(material_flags(surface))) return stack;
    u32 inside = SCENE.material_layers.at[surface.point.material].inside_medium;
    u32 outside = SCENE.material_layers.at[surface.point.material].outside_medium;
    if (inside == outside) return stack;
    if (surface.front) return stack_insert(stack, inside);
    if (outside != 0u) return uvec2(outside, 0u);
    return stack_remove(stack, has_flag(material_flags(surface), MATERIAL_NESTS) ? inside : top_medium(stack));
}

/* A surface as the boundary of its solid. */
STRUCT(Boundary) {
    f32 outer_ior; /* of what lies outside the solid here */
    bool is_false; /* the same medium fills both sides */
};

KERNEL_FN Boundary boundary_at(uvec2 stack, Surface surface) {
    Boundary boundary;
    boundary.outer_ior = 1.0f;
    boundary.is_false = false;
    if (!has_feature(FEATURE_MEDIA) || !has_feature(FEATURE_LAYERS) ||
        !has_flag(material_flags(surface), MATERIAL_NESTS))
        return boundary;
    uvec2 beyond = media_beyond(stack, surface);
    u32 inside = SCENE.material_layers.at[surface.point.material].inside_medium;
    /* A path that leaves a solid that it never entered began in it, so that boundary is a true one. */
    bool was_entered = beyond.x != stack.x || beyond.y != stack.y;
    boundary.is_false = surface.front ? top_medium(beyond) != inside : was_entered && top_medium(stack) != inside;
    boundary.outer_ior = SCENE.media.at[top_medium(surface.front ? stack : beyond)].ior;
    return boundary;
}

/* Beer and Lambert's law. */
KERNEL_FN vec3 medium_transmittance(u32 medium, f32 distance) {
    if (medium == 0u) return vec3(1.0f);
    return exp(-min(SCENE.media.at[medium].extinction.xyz * min(distance, 1e18f), vec3(100.0f)));
}

KERNEL_FN bool medium_scatters(u32 medium) {
    return medium != 0u && max_component(SCENE.media.at[medium].scattering.xyz) > 0.0f;
}

#endif

/* A material at one point: its factors times its textures. */
#ifndef KERNEL_MATERIAL_INPUTS_H
#define KERNEL_MATERIAL_INPUTS_H

#include "kernel/material/flakes.h"

/* What every material has. Each closure reads the rest for itself. */
STRUCT(MaterialInputs) {
    vec3 base_color;
    vec3 normal; /* after normal and bump maps */
    f32 roughness, metallic;
};

KERNEL_FN u32 material_flags(Surface surface) { return SCENE.materials.at[surface.point.material].flags; }
#define has_layers(flags) (has_feature(FEATURE_LAYERS) && has_flag(flags, MATERIAL_HAS_LAYERS))

CONST u32 MIX_DEPTH_LIMIT = 16u;

/* Replaces a mix with one of its materials. The choice follows from the point, so that every pass makes the same. */
KERNEL_FN Surface surface_resolve_mix(Surface surface) {
    if (!has_feature(FEATURE_LAYERS) || !has_feature(FEATURE_RARE_LAYERS)) return surface;
    u32 seed = hash_pair(floatBitsToUint(surface.hit.barycentrics.x), floatBitsToUint(surface.hit.barycentrics.y));
    for (u32 level = 0u; level < MIX_DEPTH_LIMIT && has_flag(material_flags(surface), MATERIAL_IS_MIX); level++) {
        f32 amount = SCENE.material_layers.at[surface.point.material].mix_amount * slot_value(surface.point, SLOT_MIX);
        uvec2 mixed = SCENE.material_layers.at[surface.point.material].mix_materials;
        surface.point.material = unit_float(hash_pair(seed, level)) < amount ? mixed.y : mixed.x;
        surface.point.textured = SCENE.materials.at[surface.point.material].textured;
    }
    return surface;
}

/* A normal map's texel in tangent space, and in w the length of the mean of the normals under it. */
KERNEL_FN vec4 slot_normal(TexturePoint point, u32 slot, f32 strength, u32 flags) {
    Binding binding = slot_binding(point.material, slot);
    vec4 texel = binding_fetch(binding, binding_uv(binding, point));
    vec3 normal = texel.xyz * 2.0f - 1.0f;
    /* No normal points into the surface: a blue of 0 means that the file holds two channels in three. */
    if (has_flag(binding.flags, BINDING_TWO_CHANNELS) || normal.z < -0.99f)
        normal.z = safe_sqrt(1.0f - dot(normal.xy, normal.xy));
    if (has_flag(flags, MATERIAL_FLIPS_GREEN) != frame_has(FRAME_FLIPS_GREEN)) normal.y = -normal.y;
    /* The image may lie turned or mirrored on the mesh; its v runs against y. */
    vec2 image_x = vec2(binding.matrix.x, -binding.matrix.y), image_y = vec2(-binding.matrix.z, binding.matrix.w);
    vec2 slope = image_x * ratio(normal.x, length(image_x)) + image_y * ratio(normal.y, length(image_y));
    return vec4(vec3(slope * strength, max(normal.z, 1e-3f)), texel.w);
}

/* Toksvig 2005: normals that a mip level averaged away come back as roughness. */
KERNEL_FN f32 widen_roughness(f32 roughness, f32 mean_length, f32 strength) {
    f32 variance = max(0.998f - mean_length, 0.0f) / max(mean_length, 0.25f) * square(strength);
    return variance > 0.0f ? sqrt(sqrt(min(square(roughness * roughness) + variance, 1.0f))) : roughness;
}

KERNEL_FN vec3 bump_normal(Surface surface, vec3 normal, f32 scale) {
    TexturePoint point = surface.point;
    f32 delta = exp2(max(point.footprints.x, -unpackHalf2x16(slot_binding(point.material, SLOT_BUMP).flags).y) - 1.0f);
    f32 height = slot_value(point, SLOT_BUMP);
    point.uv = surface.point.uv + vec2(delta, 0.0f);
    f32 slope_u = (slot_value(point, SLOT_BUMP) - height) / delta;
    point.uv = surface.point.uv + vec2(0.0f, delta);
    f32 slope_v = (slot_value(point, SLOT_BUMP) - height) / delta;
    /* Mikkelsen 2010: the height's gradient along the surface. */
    PositionDerivatives dp = position_derivatives(surface);
    vec3 across_u = cross(dp.v, normal), across_v = cross(normal, dp.u);
    f32 area = dot(dp.u, across_u);
    if (abs(area) < 1e-30f) return normal;
    vec3 gradient = (across_u * slope_u + across_v * slope_v) * (scale / area);
    return normalize_or(normal - gradient * (surface.front ? 1.0f : -1.0f), normal);
}

/* Bends a shading normal just so far that the mirror direction leaves the surface (Keller et al. 2017). Else rims
 * are black. */
KERNEL_FN vec3 ensure_valid_reflection(vec3 normal, vec3 geometric_normal, vec3 wo) {
    vec3 mirrored = reflect(-wo, normal);
    f32 shortfall = min(0.9f * dot(wo, geometric_normal), 0.01f) - dot(mirrored, geometric_normal);
    if (shortfall <= 0.0f && dot(normal, wo) > 0.0f) return normal;
    return normalize_or(wo + normalize_or(mirrored + geometric_normal * max(shortfall, 0.0f), wo), geometric_normal);
}

KERNEL_FN vec3 material_base_color(Surface surface) {
    return clamp(SCENE.materials.at[surface.point.material].base_color.xyz *
                     slot_color(surface.point, SLOT_BASE_COLOR).xyz *
                     working_color(vertex_color(surface.corners, surface.hit.barycentrics).xyz),
                 0.0f, 1.0f);
}

KERNEL_FN MaterialInputs material_inputs(Surface surface) {
    TexturePoint point = surface.point;
    Material material = SCENE.materials.at[point.material];
    MaterialInputs inputs;
    inputs.base_color = material_base_color(surface);
    vec2 texels = has_flag(material.flags, MATERIAL_PACKED_ORM)
                      ? slot_color(point, SLOT_ROUGHNESS).yz
                      : vec2(slot_value(point, SLOT_ROUGHNESS), slot_value(point, SLOT_METALLIC));
    inputs.roughness = saturate(material.roughness * texels.x);
    inputs.metallic = saturate(material.metallic * texels.y);
    inputs.normal = surface.normal;
    if (slot_is_textured(point.textured, SLOT_NORMAL)) {
        vec4 texel = slot_normal(point, SLOT_NORMAL, material.normal_strength, material.flags);
        inputs.normal = normalize(to_world(surface_tangents(surface), texel.xyz));
        inputs.roughness = widen_roughness(inputs.roughness, texel.w, material.normal_strength);
    }
    if (has_layers(material.flags) && has_feature(FEATURE_RARE_LAYERS) && slot_is_textured(point.textured, SLOT_BUMP))
        inputs.normal = bump_normal(surface, inputs.normal, SCENE.material_layers.at[point.material].bump_scale);
    if (has_feature(FEATURE_PROJECTION) && has_flag(material.flags, MATERIAL_HAS_FLAKES)) {
        Flake flake = flake_at(surface, inputs.normal);
        if (flake.exists) {
            inputs.base_color = SCENE.material_layers.at[point.material].flake_color.xyz;
            inputs.normal = flake.normal;
            inputs.roughness = flake.roughness;
            inputs.metallic = 1.0f;
        }
    }
    return inputs;
}

/* The 16 bytes that the G-buffer keeps of them. */
KERNEL_FN uvec4 pack_material_inputs(MaterialInputs inputs) {
    return join_words(pack_color(inputs.base_color),
                      uvec2(pack_direction(inputs.normal), packUnorm2x16(vec2(inputs.roughness, inputs.metallic))));
}

KERNEL_FN MaterialInputs unpack_material_inputs(uvec4 bits) {
    MaterialInputs inputs;
    inputs.base_color = unpack_color(bits.xy);
    inputs.normal = unpack_direction(bits.z);
    inputs.roughness = unpackUnorm2x16(bits.w).x;
    inputs.metallic = unpackUnorm2x16(bits.w).y;
    return inputs;
}

/* Where the layers' textures are read. A kernel for a scene that has none then holds no code for them. */
KERNEL_FN TexturePoint layer_point(TexturePoint point) {
    if (!has_feature(FEATURE_RARE_LAYERS)) point.textured = 0u;
    return point;
}

/* A layer's colour: its factor times its texture. */
KERNEL_FN vec3 layer_color(vec4 factor, TexturePoint point, u32 slot) {
    return factor.xyz * clamp(slot_color(point, slot).xyz, 0.0f, 1.0f);
}

KERNEL_FN f32 coat_weight(TexturePoint point) {
    return SCENE.material_layers.at[point.material].clearcoat * saturate(slot_value(point, SLOT_CLEARCOAT));
}

#endif

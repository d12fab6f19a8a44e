/* A material at one point: its factors times its textures. */
#ifndef KERNEL_MATERIAL_INPUTS_H
#define KERNEL_MATERIAL_INPUTS_H

#include "kernel/geometry/surface.h"

/* The fields after `flags` matter only with MATERIAL_HAS_LAYERS. */
STRUCT(MaterialInputs) {
    vec3 base_color;
    vec3 normal;
    f32 roughness, metallic, specular, ior;
    u32 flags;
    vec3 specular_color;
    f32 transmission, dispersion;
    vec3 coat_normal;
    f32 coat, coat_roughness, coat_ior;
    vec4 sheen;                /* colour, roughness */
    vec3 iridescence;          /* weight, index of refraction, nanometres */
    vec4 diffuse_transmission; /* colour, weight */
    vec3 tangent;              /* the rougher direction */
    f32 anisotropy;
    vec3 conductor_eta, conductor_k;
};

KERNEL_FN bool has_layers(u32 flags) { return scene_has(FEATURE_LAYERS) && has_flag(flags, MATERIAL_HAS_LAYERS); }

/* Replaces a mix with one of its materials. The choice follows from the point, so that every pass makes the same. */
KERNEL_FN Surface surface_resolve_mix(Surface surface) {
    if (!scene_has(FEATURE_LAYERS) || !scene_has(FEATURE_RARE_LAYERS)) return surface;
    u32 seed = hash_pair(floatBitsToUint(surface.hit.barycentrics.x), floatBitsToUint(surface.hit.barycentrics.y));
    for (u32 level = 0u; level < 16u && has_flag(SCENE.materials.at[surface.point.material].flags, MATERIAL_IS_MIX);
         level++) {
        f32 amount =
            SCENE.material_layers.at[surface.point.material].anisotropy.w * slot_value(surface.point, SLOT_MIX);
        uvec2 mixed = SCENE.material_layers.at[surface.point.material].mixed;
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
    f32 delta = exp2(max(point.footprint, -unpackHalf2x16(slot_binding(point.material, SLOT_BUMP).flags).y) - 1.0f);
    f32 height = slot_value(point, SLOT_BUMP);
    point.uv = surface.point.uv + vec2(delta, 0.0f);
    f32 slope_u = (slot_value(point, SLOT_BUMP) - height) / delta;
    point.uv = surface.point.uv + vec2(0.0f, delta);
    f32 slope_v = (slot_value(point, SLOT_BUMP) - height) / delta;
    /* Mikkelsen 2010: the height's gradient along the surface. */
    SurfaceGradients gradients = surface_gradients(surface);
    vec3 across_u = cross(gradients.v, normal), across_v = cross(normal, gradients.u);
    f32 area = dot(gradients.u, across_u);
    if (abs(area) < 1e-30f) return normal;
    vec3 gradient = (across_u * slope_u + across_v * slope_v) * (scale / area);
    return normalize_or(normal - gradient * (surface.front ? 1.0f : -1.0f), normal);
}

/* Bends a shading normal just so far that the mirror direction leaves the surface (Keller et al. 2017). Else rims
 * are black. */
KERNEL_FN vec3 face_viewer(vec3 normal, vec3 geometric_normal, vec3 wo) {
    vec3 mirrored = reflect(-wo, normal);
    f32 shortfall = min(0.9f * dot(wo, geometric_normal), 0.01f) - dot(mirrored, geometric_normal);
    if (shortfall <= 0.0f && dot(normal, wo) > 0.0f) return normal;
    return normalize_or(wo + normalize_or(mirrored + geometric_normal * max(shortfall, 0.0f), wo), geometric_normal);
}

KERNEL_FN MaterialInputs inputs_with_layers(MaterialInputs inputs, Surface surface, Basis tangents) {
    TexturePoint point = surface.point;
    MaterialLayers layers = SCENE.material_layers.at[point.material];
    if (!scene_has(FEATURE_RARE_LAYERS)) { /* they are so already, but now the compiler knows */
        point.textured = 0u;
        layers.sheen = layers.iridescence = layers.anisotropy = vec4(0.0f);
        layers.conductor_eta.w = 0.0f;
    }
    inputs.specular *= slot_value(point, SLOT_SPECULAR);
    inputs.specular_color = layers.specular_color.xyz * slot_color(point, SLOT_SPECULAR_COLOR).xyz;
    inputs.transmission = layers.specular_color.w * slot_value(point, SLOT_TRANSMISSION);
    inputs.dispersion = layers.conductor_eta.w;
    inputs.conductor_eta = layers.conductor_eta.xyz;
    inputs.conductor_k = layers.conductor_k.xyz;
    inputs.coat = layers.coat.x * slot_value(point, SLOT_CLEARCOAT);
    inputs.coat_roughness = layers.coat.y * slot_value(point, SLOT_CLEARCOAT_ROUGHNESS);
    inputs.coat_ior = layers.coat.w;
    if (slot_is_textured(point.textured, SLOT_CLEARCOAT_NORMAL)) {
        vec4 texel = slot_normal(point, SLOT_CLEARCOAT_NORMAL, layers.coat.z, inputs.flags);
        inputs.coat_normal = normalize(to_world(tangents, texel.xyz));
        inputs.coat_roughness = widen_roughness(inputs.coat_roughness, texel.w, layers.coat.z);
    }
    inputs.sheen =
        layers.sheen * vec4(slot_color(point, SLOT_SHEEN_COLOR).xyz, slot_value(point, SLOT_SHEEN_ROUGHNESS));
    inputs.iridescence =
        vec3(layers.iridescence.x * slot_value(point, SLOT_IRIDESCENCE), layers.iridescence.y,
             mix(layers.iridescence.z, layers.iridescence.w, slot_value(point, SLOT_IRIDESCENCE_THICKNESS)));
    inputs.diffuse_transmission =
        layers.diffuse_transmission *
        vec4(slot_color(point, SLOT_DIFFUSE_TRANSMISSION_COLOR).xyz, slot_value(point, SLOT_DIFFUSE_TRANSMISSION));
    vec3 grain = vec3(1.0f, 0.0f, 1.0f);
    if (slot_is_textured(point.textured, SLOT_ANISOTROPY))
        grain = slot_color(point, SLOT_ANISOTROPY).xyz * vec3(2.0f, 2.0f, 1.0f) - vec3(1.0f, 1.0f, 0.0f);
    inputs.anisotropy = layers.anisotropy.x * grain.z;
    inputs.tangent = tangents.x * (layers.anisotropy.y * grain.x - layers.anisotropy.z * grain.y) +
                     tangents.y * (layers.anisotropy.z * grain.x + layers.anisotropy.y * grain.y);
    if (slot_is_textured(point.textured, SLOT_BUMP)) {
        inputs.normal = bump_normal(surface, inputs.normal, layers.conductor_k.w);
        inputs.coat_normal = inputs.normal;
    }
    return inputs;
}

/* A white, plain material that faces `normal`. */
KERNEL_FN MaterialInputs inputs_plain(vec3 normal) {
    MaterialInputs inputs;
    inputs.base_color = inputs.specular_color = inputs.conductor_eta = vec3(1.0f);
    inputs.normal = inputs.coat_normal = normal;
    inputs.roughness = inputs.specular = 1.0f;
    inputs.ior = inputs.coat_ior = 1.5f;
    inputs.flags = 0u;
    inputs.metallic = inputs.transmission = inputs.dispersion = inputs.anisotropy = 0.0f;
    inputs.coat = inputs.coat_roughness = 0.0f;
    inputs.sheen = inputs.diffuse_transmission = vec4(0.0f);
    inputs.iridescence = inputs.tangent = inputs.conductor_k = vec3(0.0f);
    return inputs;
}

KERNEL_FN MaterialInputs material_inputs(Surface surface, vec3 wo) {
    TexturePoint point = surface.point;
    Material material = SCENE.materials.at[point.material];
    MaterialInputs inputs = inputs_plain(surface.normal);
    inputs.flags = material.flags;
    inputs.specular = material.specular;
    inputs.ior = material.ior;
    inputs.base_color = clamp(material.base_color.xyz * slot_color(point, SLOT_BASE_COLOR).xyz *
                                  vertex_color(surface.corners, surface.hit.barycentrics).xyz,
                              0.0f, 1.0f);
    vec2 finish = has_flag(material.flags, MATERIAL_PACKED_ORM)
                      ? slot_color(point, SLOT_ROUGHNESS).yz
                      : vec2(slot_value(point, SLOT_ROUGHNESS), slot_value(point, SLOT_METALLIC));
    inputs.roughness = saturate(material.roughness * finish.x);
    inputs.metallic = saturate(material.metallic * finish.y);

    bool mapped = slot_is_textured(point.textured, SLOT_NORMAL);
    if (mapped || has_layers(material.flags)) {
        Basis tangents = surface_tangents(surface);
        if (mapped) {
            vec4 texel = slot_normal(point, SLOT_NORMAL, material.emission.w, material.flags);
            inputs.normal = normalize(to_world(tangents, texel.xyz));
            inputs.roughness = widen_roughness(inputs.roughness, texel.w, material.emission.w);
        }
        if (has_layers(material.flags)) {
            inputs = inputs_with_layers(inputs, surface, tangents);
            inputs.coat_normal = face_viewer(inputs.coat_normal, surface.geometric_normal, wo);
        }
    }
    inputs.normal = face_viewer(inputs.normal, surface.geometric_normal, wo);
    return inputs;
}

/* Emission is always read at the finest detail, so that light samples and hits see the same. */
KERNEL_FN vec3 emission_texel(TexturePoint point) {
    point.footprint = FINEST_DETAIL;
    return max(slot_color(point, SLOT_EMISSIVE).xyz, vec3(0.0f));
}

/* The emitter that a ray has hit, or NONE if no light sample can give it. */
KERNEL_FN u32 surface_emitter(Surface surface) {
    Part part = SCENE.parts.at[surface.corners.w];
    if (is_instanced(surface.hit) && SCENE.instances.at[surface.hit.instance].sphere_emitter != NONE)
        return SCENE.instances.at[surface.hit.instance].sphere_emitter;
    if (part.first_emitter == NONE) return NONE;
    return SCENE.instances.at[surface.hit.instance].first_emitter + part.first_emitter + surface.hit.triangle -
           part.first_triangle;
}

KERNEL_FN vec3 surface_emission(Surface surface) {
    if (scene_has(FEATURE_INSTANCES) && has_flag(SCENE.materials.at[surface.point.material].flags, MATERIAL_IS_LIGHT))
        return surface.front ? SCENE.emitters.at[surface_emitter(surface)].radiance.xyz : vec3(0.0f);
    vec3 emission = SCENE.materials.at[surface.point.material].emission.xyz;
    bool faces = surface.front || has_flag(SCENE.materials.at[surface.point.material].flags, MATERIAL_EMITS_BEHIND);
    return faces && max_component(emission) > 0.0f ? emission * emission_texel(surface.point) : vec3(0.0f);
}

#endif

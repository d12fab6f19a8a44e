/* What surfaces emit. */
#ifndef KERNEL_MATERIAL_EMISSION_H
#define KERNEL_MATERIAL_EMISSION_H

#include "kernel/material/any_hit.h"
#include "kernel/material/inputs.h"

/* Emission is always read at the finest detail, so that light samples and hits see the same. */
KERNEL_FN vec3 emission_texel(TexturePoint point) {
    point.footprints = vec2(FINEST_DETAIL);
    return max(slot_color(point, SLOT_EMISSIVE).xyz, vec3(0.0f));
}

/* Emission lies under the coat, which tints it as in OpenPBR's reference implementation. */
KERNEL_FN vec3 coat_transmittance(TexturePoint point, f32 cosine) {
    point.footprints = vec2(FINEST_DETAIL);
    vec3 passed = vec3(1.0f - fresnel_dielectric(cosine, SCENE.material_layers.at[point.material].clearcoat_ior));
    if (has_feature(FEATURE_OPENPBR))
        passed *= layer_color(SCENE.material_layers.at[point.material].coat_color, point, SLOT_COAT_COLOR);
    return mix(vec3(1.0f), passed, coat_weight(point));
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

KERNEL_FN bool emitter_has_image(u32 flags) {
    return has_feature(FEATURE_LIGHT_IMAGES) && has_flag(flags, EMITTER_HAS_IMAGE);
}

KERNEL_FN vec3 emitter_texel(Emitter emitter, vec2 uv) {
    u32 word = u32(emitter.b.w);
    return texture_fetch(word / (BINDING_SAMPLER_MASK + 1u), word & BINDING_SAMPLER_MASK, uv, 0.0f).xyz;
}

/* A flat light's texture at its shape's `uv`. Seen from the front, that u runs to the left. */
KERNEL_FN vec3 light_texel(Emitter emitter, vec2 uv) {
    return max(working_color(emitter_texel(emitter, vec2(1.0f - uv.x, uv.y))), vec3(0.0f));
}

/* The radiance towards `wo`. */
KERNEL_FN vec3 surface_emission(Surface surface, vec3 wo) {
    u32 flags = material_flags(surface);
    if (has_feature(FEATURE_INSTANCES) && has_flag(flags, MATERIAL_IS_LIGHT)) {
        Emitter emitter = SCENE.emitters.at[surface_emitter(surface)];
        vec3 radiance = surface.front ? emitter.radiance.xyz : vec3(0.0f);
        return emitter_has_image(emitter.flags) ? radiance * light_texel(emitter, surface.point.uv) : radiance;
    }
    vec3 emission = SCENE.materials.at[surface.point.material].emission.xyz;
    if (max_component(emission) <= 0.0f || !(surface.front || has_flag(flags, MATERIAL_EMITS_BEHIND)))
        return vec3(0.0f);
    if (has_layers(flags)) emission *= coat_transmittance(surface.point, abs(dot(wo, surface.normal)));
    return emission * emission_texel(surface.point);
}

#endif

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

/* The radiance towards `wo`. */
KERNEL_FN vec3 surface_emission(Surface surface, vec3 wo) {
    u32 flags = material_flags(surface);
    if (has_feature(FEATURE_INSTANCES) && has_flag(flags, MATERIAL_IS_LIGHT))
        return surface.front ? SCENE.emitters.at[surface_emitter(surface)].radiance.xyz : vec3(0.0f);
    vec3 emission = SCENE.materials.at[surface.point.material].emission.xyz;
    if (max_component(emission) <= 0.0f || !(surface.front || has_flag(flags, MATERIAL_EMITS_BEHIND)))
        return vec3(0.0f);
    if (has_layers(flags)) emission *= coat_transmittance(surface.point, abs(dot(wo, surface.normal)));
    return emission * emission_texel(surface.point);
}

#endif

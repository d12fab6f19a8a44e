/* Reading the tables of albedo_layout.h. */
#ifndef KERNEL_OPTICS_ALBEDO_H
#define KERNEL_OPTICS_ALBEDO_H

#include "kernel/device.h"
#include "kernel/optics/albedo_layout.h"
#include "kernel/optics/fresnel.h"
#include "kernel/optics/ggx.h"

KERNEL_FN vec4 albedo_bilinear(u32 entry, vec2 t) {
    return mix(mix(SCENE.albedo_tables.at[entry], SCENE.albedo_tables.at[entry + 1u], t.x),
               mix(SCENE.albedo_tables.at[entry + ALBEDO_SIDE], SCENE.albedo_tables.at[entry + ALBEDO_SIDE + 1u], t.x),
               t.y);
}

KERNEL_FN vec4 albedo_lookup(u32 first_slice, u32 slices, f32 cosine, f32 y, f32 z) {
    vec3 last = vec3(f32(ALBEDO_SIDE - 1u), f32(ALBEDO_SIDE - 1u), f32(slices - 1u));
    vec3 place = clamp(vec3(safe_sqrt(cosine), y, z), 0.0f, 0.99999f) * last, cell = floor(place), t = place - cell;
    u32 entry = ((first_slice + u32(cell.z)) * ALBEDO_SIDE + u32(cell.y)) * ALBEDO_SIDE + u32(cell.x);
    return mix(albedo_bilinear(entry, t.xy), albedo_bilinear(entry + ALBEDO_SIDE * ALBEDO_SIDE, t.xy), t.z);
}

/* White GGX, GGX under Schlick's weight, and a dielectric's reflected and refracted light. */
KERNEL_FN vec4 ggx_albedos(f32 cosine, f32 alpha, f32 eta) {
    if (alpha >= DELTA_ALPHA) return albedo_lookup(0u, ISOTROPIC_SLICES, cosine, sqrt(alpha), eta_coordinate(eta));
    f32 reflected = fresnel_dielectric(cosine, eta);
    return vec4(1.0f, schlick_weight(cosine), reflected, 1.0f - reflected);
}

/* White GGX. A parabola through the nearest three of the four azimuths. */
KERNEL_FN f32 anisotropic_albedo(vec3 wo, vec2 alpha) {
    vec4 lanes = albedo_lookup(ANISOTROPIC_FIRST_SLICE, ANISOTROPIC_SLICES, wo.z, sqrt(alpha.x), sqrt(alpha.y));
    f32 place = atan2(abs(wo.y), abs(wo.x)) * (6.0f * INVERSE_PI);
    vec3 near_lanes = place < 1.5f ? lanes.xyz : lanes.yzw;
    f32 t = place - (place < 1.5f ? 1.0f : 2.0f);
    return near_lanes.y +
           0.5f * t * (near_lanes.z - near_lanes.x + t * (near_lanes.x + near_lanes.z - 2.0f * near_lanes.y));
}

KERNEL_FN f32 sheen_albedo(f32 cosine, f32 roughness) {
    return albedo_lookup(SHEEN_FIRST_SLICE, SHEEN_SLICES, cosine, roughness, 0.0f).x;
}

#endif

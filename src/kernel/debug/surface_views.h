/* What the first hits themselves show: the material views, ambient occlusion, and the probe. */
#ifndef KERNEL_DEBUG_SURFACE_VIEWS_H
#define KERNEL_DEBUG_SURFACE_VIEWS_H

#include "kernel/film/layers.h"
#include "kernel/film/view_table.h"
#include "kernel/material/emission.h"
#include "kernel/path/occlusion.h"

KERNEL_FN vec3 layer_view_value(u32 view, MaterialPoint point) {
    TexturePoint texels = point.surface.point;
    if (!has_layers(point.flags)) return vec3(0.0f);
    if (view == VIEW_TRANSMISSION) return vec3(LAYERS(point).transmission * slot_value(texels, SLOT_TRANSMISSION));
    return vec3(1.0f, LAYERS(point).clearcoat_roughness * slot_value(texels, SLOT_CLEARCOAT_ROUGHNESS), 0.0f) *
           (LAYERS(point).clearcoat * slot_value(texels, SLOT_CLEARCOAT));
}

KERNEL_FN vec3 surface_view_value(u32 view, FirstHit first) {
    Surface surface = first.point.surface;
    MaterialInputs inputs = first.point.inputs;
    if (view == VIEW_BASE_COLOR) return inputs.base_color;
    if (view == VIEW_WORLD_NORMAL) return inputs.normal;
    if (view == VIEW_ROUGHNESS) return vec3(inputs.roughness);
    if (view == VIEW_METALLIC) return vec3(inputs.metallic);
    if (view == VIEW_EMISSIVE) return surface_emission(surface, first.wo);
    if (view == VIEW_HIT_DISTANCE) return vec3(surface.distance);
    if (view == VIEW_NORMAL_TEXTURE)
        return slot_is_textured(surface.point.textured, SLOT_NORMAL) ? slot_color(surface.point, SLOT_NORMAL).xyz
                                                                     : vec3(0.5f, 0.5f, 1.0f);
    if (view == VIEW_SPECULAR_F0) {
        f32 eta = facet_ior(first.point);
        TintedFresnel fresnel = tinted_fresnel(first.point, eta);
        return mix(fresnel.offset + fresnel.slope * fresnel_at_normal(eta), inputs.base_color, inputs.metallic);
    }
    if (view != VIEW_UV_SET) return layer_view_value(view, first.point);
    bool second = has_flag(slot_binding(surface.point.material, SLOT_BASE_COLOR).flags, BINDING_SECOND_UV);
    return vec3(fract(second ? surface.point.second_uv : surface.point.uv), second ? 1.0f : 0.0f);
}

STRUCT(ViewSurfaces) {
    Wave wave;
    HitInput camera_hits;
    Vec4Buffer totals; /* take the view's values in place of light */
    u32 view;
    AmbientOcclusion occlusion;
};

/* Kernels, over the wave's samples. */
KERNEL_FN void view_surfaces(ViewSurfaces pass, u32 number) {
    FirstHit first = first_hit(pass.wave, pass.camera_hits, number);
    pass.totals.at[number] = vec4(first.exists ? surface_view_value(pass.view, first) : vec3(0.0f), 0.0f);
}

CONST f32 HALF_SHOWN_THICKNESS = 0.1f; /* of the scene's size */

/* Black for a sheet. A solid is the brighter the thicker it is along its normal, and has the colour of what is left of
 * white light that crosses it there. */
KERNEL_FN vec3 thickness_view(MaterialPoint point) {
    if (!has_layers(point.flags) || !has_flag(point.flags, MATERIAL_IS_SOLID)) return vec3(0.0f);
    vec3 inward = -point.surface.geometric_normal;
    Hit beyond = trace_closest(ray_from(offset_ray_origin(point.surface, inward, true), inward, FAR));
    f32 thickness = beyond.triangle != NONE ? length(hit_position(beyond) - point.surface.position) : 0.0f;
    vec3 left = medium_transmittance(LAYERS(point).inside_medium, thickness);
    return left * ratio(thickness, (thickness + HALF_SHOWN_THICKNESS * FRAME.scene_size) * max_component(left));
}

KERNEL_FN void trace_view(ViewSurfaces pass, u32 number) {
    FirstHit first = first_hit(pass.wave, pass.camera_hits, number);
    vec3 value = vec3(pass.view == VIEW_AMBIENT_OCCLUSION ? 1.0f : 0.0f);
    if (first.exists)
        value = pass.view == VIEW_AMBIENT_OCCLUSION
                    ? vec3(ambient_openness(pass.occlusion, first.point.surface, wave_sample(pass.wave, number).points))
                    : thickness_view(first.point);
    pass.totals.at[number] = vec4(value, 0.0f);
}

/* The w of each vector is unused. */
STRUCT(ProbeResult) {
    Hit hit;
    vec4 position, geometric_normal, normal, base_color, emission;
    vec2 uv;
    f32 distance, roughness, metallic, occlusion;
};

BUFFER(ProbeBuffer, ProbeResult, 16);

STRUCT(ProbeSurface) {
    Wave wave;
    HitInput camera_hits;
    ProbeBuffer results;
};

/* Kernel, over the wave's samples. */
KERNEL_FN void probe_surface(ProbeSurface pass, u32 number) {
    FirstHit first = first_hit(pass.wave, pass.camera_hits, number);
    Surface surface = first.point.surface;
    ProbeResult result;
    result.hit = surface.hit;
    result.position = vec4(surface.position, 0.0f);
    result.geometric_normal = vec4(surface.geometric_normal, 0.0f);
    result.normal = vec4(first.point.inputs.normal, 0.0f);
    result.base_color = vec4(first.point.inputs.base_color, 0.0f);
    result.emission = vec4(first.exists ? surface_emission(surface, first.wo) : vec3(0.0f), 0.0f);
    result.uv = surface.point.uv;
    result.distance = surface.distance;
    result.roughness = first.point.inputs.roughness;
    result.metallic = first.point.inputs.metallic;
    result.occlusion = slot_value(surface.point, SLOT_OCCLUSION);
    pass.results.at[number] = result;
}

#endif

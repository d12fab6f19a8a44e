/* ReSTIR DI's target function, before shadows. */
#ifndef KERNEL_RESTIR_DIRECT_TARGET_H
#define KERNEL_RESTIR_DIRECT_TARGET_H

#include "kernel/gbuffer/gbuffer.h"
#include "kernel/light/emitter.h"

CONST f32 LEAST_TARGET_ALPHA = 0.015f;

/* A surface as the G-buffer describes it: enough for the target function. */
STRUCT(TargetSurface) {
    LightReceiver receiver;
    vec3 normal, wo;
    f32 diffuse, specular, alpha;
    bool takes_light;
};

KERNEL_FN TargetSurface target_surface(GBuffer gbuffer, View view, u32 width, u32 height, ivec2 pixel) {
    u32 slot = u32(pixel.y) * width + u32(pixel.x);
    PixelGeometry geometry = geometry_at(gbuffer, slot);
    PixelSurface shown = pixel_surface_at(gbuffer, slot);
    TargetSurface surface;
    surface.takes_light = has_flag(shown.bits, SURFACE_TAKES_LIGHT);
    vec3 offset = pixel_offset(view, vec2(f32(width), f32(height)), pixel, surface.takes_light ? geometry.depth : 1.0f);
    surface.normal = normalize_or(geometry.normal, view.forward.xyz);
    surface.receiver.position = view.position.xyz + offset;
    surface.receiver.normal = has_flag(shown.bits, SURFACE_LIT_FROM_BEHIND) ? vec3(0.0f) : surface.normal;
    surface.wo = view.orthographic != 0u ? -view.forward.xyz : normalize_or(-offset, surface.normal);
    surface.specular = shown.specular_albedo;
    surface.diffuse = luminance(shown.albedo) + 0.02f * surface.specular + 1e-4f; /* never 0 where light can scatter */
    surface.alpha = max(square(geometry.roughness), LEAST_TARGET_ALPHA);
    return surface;
}

KERNEL_FN TargetSurface target_surface_at(GBuffer gbuffer, ivec2 pixel) {
    return target_surface(gbuffer, FRAME.view, FRAME.width, FRAME.height, pixel);
}

/* The unshadowed light that a Lambertian lobe and a GGX lobe without masking would reflect. */
KERNEL_FN f32 target_function(TargetSurface surface, LightSample light) {
    f32 cosine = dot(light.wi, surface.normal), radiance = average(light.radiance) * light.jacobian;
    if (dot(surface.receiver.normal, surface.normal) == 0.0f && cosine < 0.05f)
        return radiance * (surface.diffuse + surface.specular) * (0.05f - cosine) * INVERSE_PI + radiance * 1e-3f;
    if (cosine <= 0.0f) return 0.0f;
    cosine += 0.01f; /* the G-buffer's normal is rounded, and a target far below the truth makes fireflies */
    f32 alignment = dot(normalize_or(surface.wo + light.wi, surface.normal), surface.normal),
        alpha_squared = square(surface.alpha);
    f32 highlight = alpha_squared / square(mix(1.0f, alpha_squared, saturate(alignment * alignment))) /
                    (4.0f * max(dot(surface.wo, surface.normal), 0.1f));
    return radiance * INVERSE_PI * (surface.diffuse * cosine + surface.specular * highlight * min(8.0f * cosine, 1.0f));
}

#endif

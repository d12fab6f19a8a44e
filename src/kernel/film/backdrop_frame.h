/* The backdrop in an interactive frame. The catcher is traced and denoised as a real floor. Its light is then divided
 * by that of an empty scene, which is known in closed form, and shades the background. */
#ifndef KERNEL_FILM_BACKDROP_FRAME_H
#define KERNEL_FILM_BACKDROP_FRAME_H

#include "kernel/backdrop/catch_shadows.h"
#include "kernel/denoise/signals.h"
#include "kernel/film/backdrop_still.h"

CONST u32 SUMMED_LAMP_LIMIT = 64u;   /* of more emitters than this, some stand for the rest */
CONST f32 REFLECTED_OPENNESS = 0.5f; /* what the floor mirrors is lit with no shadow rays, but by this much */
CONST f32 LONGEST_MATTE_HISTORY = 64.0f;

/* Lambert's formula for one edge of a polygon, between two unit vectors. */
KERNEL_FN f32 edge_irradiance(vec3 a, vec3 b, vec3 normal) {
    vec3 across = cross(a, b);
    return 0.5f * atan2(length(across), dot(a, b)) * ratio(dot(across, normal), length(across));
}

/* A corner below the horizon is moved up to it. */
KERNEL_FN vec3 visible_corner(vec3 offset, vec3 normal) {
    return normalize_or(offset - normal * min(dot(offset, normal), 0.0f), normal);
}

KERNEL_FN vec3 lamp_irradiance(u32 index, vec3 position, vec3 normal) {
    Emitter emitter = SCENE.emitters.at[index];
    u32 kind = emitter.flags & EMITTER_KIND_MASK;
    vec3 a = emitter.a.xyz - position;
    if (kind == EMITTER_SPHERE)
        return emitter.radiance.xyz * (PI * min(square(emitter.a.w) / max(dot(a, a), 1e-30f), 1.0f) *
                                       max(dot(normalize_or(a, normal), normal), 0.0f));
    if (kind != EMITTER_TRIANGLE) {
        LightPoint point;
        point.emitter = index;
        point.uv = vec2(0.0f);
        LightSample light = emitter_evaluate(point, position);
        return light.radiance * max(dot(light.wi, normal), 0.0f);
    }
    vec3 b = emitter.b.xyz - position, c = emitter.c.xyz - position;
    if (dot(cross(b - a, c - a), a) * emitter.a.w >= 0.0f) return vec3(0.0f);
    a = visible_corner(a, normal);
    b = visible_corner(b, normal);
    c = visible_corner(c, normal);
    return emitter.radiance.xyz *
           abs(edge_irradiance(a, b, normal) + edge_irradiance(b, c, normal) + edge_irradiance(c, a, normal));
}

/* The radiance of a white surface in an empty scene. The sky counts as it does on the ground. */
KERNEL_FN vec3 unshadowed_radiance(vec3 position, vec3 normal) {
    u32 stride = (SCENE.environment_emitter - SCENE.backdrop.first_lamp) / SUMMED_LAMP_LIMIT + 1u;
    vec3 irradiance = SCENE.backdrop.sky_irradiance.xyz;
    for (u32 i = SCENE.backdrop.first_lamp; i < SCENE.environment_emitter;
         i += i < SCENE.first_distant_emitter ? min(stride, SCENE.first_distant_emitter - i) : 1u)
        irradiance += lamp_irradiance(i, position, normal) * (i < SCENE.first_distant_emitter ? f32(stride) : 1.0f);
    return irradiance * INVERSE_PI;
}

STRUCT(CatchFrameShadows) {
    HitInput camera_hits;
    Uvec4Input signals;
    Remodulation remodulation;
    /* The same two images as those of `remodulation`: the result is left in them as emission. */
    Uvec2Buffer albedos, emission;
    F32Buffer matte; /* the share of each pixel that is backdrop */
};

/* The mirror image of what stands on the ground, and its share of the pixel. */
KERNEL_FN vec4 ground_reflection(ivec2 pixel, Hit hit, f32 share) {
    Path path = leave_ground(path_from_camera(frame_ray(pixel), frame_sample(pixel, 0u).points, 0u), hit, true);
    Hit mirrored = trace_closest(path.ray);
    count(COUNTER_SECONDARY_RAYS, 1u);
    if (!is_object(mirrored)) return vec4(0.0f);
    Surface surface = path_surface(path, mirrored);
    return vec4(material_base_color(surface) * unshadowed_radiance(surface.position, surface.normal) *
                        REFLECTED_OPENNESS +
                    surface_emission(surface, -path.ray.direction),
                share);
}

/* Kernel, over the picture. */
KERNEL_FN void catch_frame_shadows(CatchFrameShadows pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    Hit hit = pass.camera_hits.at[slot];
    pass.matte.at[slot] = hit.triangle == NONE ? 1.0f : 0.0f;
    if (!is_catcher(hit)) return;
    vec3 position = hit_position(hit), color = background_radiance(frame_ray(pixel));
    f32 strength = catcher_strength(position);
    vec4 reflection = vec4(0.0f);
    if (strength > 0.0f) {
        vec3 albedo = SCENE.materials.at[SCENE.backdrop.catcher_material].base_color.xyz;
        vec3 lit = remodulate(pass.remodulation, pass.signals.at[slot], slot) / (albedo * FRAME.signal_scale);
        color *= mix(vec3(1.0f), shadow_ratio(lit, unshadowed_radiance(position, vec3(0.0f, 1.0f, 0.0f))), strength);
        if (SCENE.backdrop.reflection > 0.0f)
            reflection = ground_reflection(pixel, hit, SCENE.backdrop.reflection * strength);
    }
    pass.emission.at[slot] = pack_color(mix(color, reflection.xyz, reflection.w));
    pass.albedos.at[slot] = uvec2(0u, 0u);
    pass.matte.at[slot] = 1.0f - reflection.w;
}

STRUCT(ShowFrameBackdrop) {
    F32Input matte;
    F32Buffer mean_matte; /* at the output size, over the frames at rest */
    Uvec2Input resolved;
    DisplayOutput shown;
    u32 has_history;
};

/* Kernel, over the output. It takes a display-referred background past tone mapping. On an edge the two ways of showing
 * a colour differ little, so the matte need not follow motion. */
KERNEL_FN void show_frame_backdrop(ShowFrameBackdrop pass, u32 x, u32 y) {
    u32 slot = y * pass.shown.width + x;
    vec2 point = (vec2(f32(x), f32(y)) + 0.5f) / vec2(f32(pass.shown.width), f32(pass.shown.height));
    f32 matte = pass.matte.at[clamped_slot(ivec2(floor(point * render_size())))];
    if (pass.has_history != 0u)
        matte = mix(pass.mean_matte.at[slot], matte, 1.0f / min(f32(FRAME.rest_frames + 1u), LONGEST_MATTE_HISTORY));
    pass.mean_matte.at[slot] = matte;
    if (matte <= 0.0f) return;
    vec3 light = unpack_halves(pass.resolved.at[slot]).xyz / FRAME.signal_scale;
    vec3 plain = srgb_encode_quickly(clamp(from_working_space(pass.shown.display.working_space, light), 0.0f, 1.0f));
    pass.shown.pixels.at[slot] =
        packUnorm4x8(mix(unpackUnorm4x8(pass.shown.pixels.at[slot]), vec4(plain, 1.0f), matte));
}

#endif

/* What the camera sees where it meets nothing, and the shadow catcher, which shows that too. */
#ifndef KERNEL_BACKDROP_BACKGROUND_H
#define KERNEL_BACKDROP_BACKGROUND_H

#include "kernel/geometry/surface.h"
#include "kernel/light/environment.h"

CONST f32 FADE_START = 0.35f; /* of the radius at which shadows end */

KERNEL_FN bool background_is_display_referred() { return SCENE.backdrop.kind >= BACKDROP_COLOR; }

KERNEL_FN bool is_catcher(Hit hit) {
    return hit.triangle != NONE && hit_material(hit) == SCENE.backdrop.catcher_material;
}

KERNEL_FN bool is_light_shape(Hit hit) {
    return hit.triangle != NONE && has_flag(SCENE.materials.at[hit_material(hit)].flags, MATERIAL_IS_LIGHT);
}

KERNEL_FN f32 ground_distance(vec3 position) { return length(position.xz - SCENE.backdrop.ground.xz); }

/* How much of its shadow and its reflection a point of the catcher shows. */
KERNEL_FN f32 catcher_strength(vec3 position) {
    return 1.0f - smoothstep(FADE_START, 1.0f, ground_distance(position) / SCENE.backdrop.fade_radius);
}

KERNEL_FN vec3 backdrop_texel(i32 x, i32 y) {
    i32 width = i32(SCENE.backdrop.picture_size.x), height = i32(SCENE.backdrop.picture_size.y);
    u32 column = SCENE.backdrop.kind == BACKDROP_PLATE ? u32(clamp(x, 0, width - 1)) : u32(x + width) % u32(width);
    return SCENE.backdrop.picture.at[u32(clamp(y, 0, height - 1) * width) + column].xyz;
}

/* A plate that is at least as fine as the picture needs no filter but the pixel's own. */
KERNEL_FN vec3 backdrop_picture(vec2 uv, bool interpolates) {
    vec2 place =
        clamp(uv, 0.0f, 1.0f) * vec2(f32(SCENE.backdrop.picture_size.x), f32(SCENE.backdrop.picture_size.y)) - 0.5f;
    ivec2 cell = ivec2(floor(place));
    vec2 t = interpolates ? fract(place) : floor(fract(place) + 0.5f);
    return mix(mix(backdrop_texel(cell.x, cell.y), backdrop_texel(cell.x + 1, cell.y), t.x),
               mix(backdrop_texel(cell.x, cell.y + 1), backdrop_texel(cell.x + 1, cell.y + 1), t.x), t.y);
}

/* A plate stands in the plane of focus, so that it stays sharp. */
KERNEL_FN vec3 plate_color(Ray ray) {
    View view = FRAME.view;
    vec3 offset = ray.origin - view.position.xyz;
    if (view.orthographic == 0u)
        offset = view.position.w > 0.0f && dot(offset, view.forward.xyz) < 0.01f * view.forward.w
                     ? offset + ray.direction * ratio(view.forward.w, dot(ray.direction, view.forward.xyz))
                     : ray.direction;
    view.corner = SCENE.backdrop.plate_frame.xy;
    view.span = SCENE.backdrop.plate_frame.zw;
    f32 texel_size = abs(view.span.y) / f32(SCENE.backdrop.picture_size.y);
    return backdrop_picture(view_project(view, offset).xy, texel_size > 1.01f * view.pixel_size);
}

KERNEL_FN vec3 background_radiance(Ray ray) {
    if (SCENE.backdrop.kind == BACKDROP_COLOR) return SCENE.backdrop.color.xyz;
    if (SCENE.backdrop.kind == BACKDROP_PLATE) return plate_color(ray);
    vec2 uv = environment_coordinates(ray.direction);
    if (SCENE.backdrop.kind == BACKDROP_BLURRED_ENVIRONMENT)
        return backdrop_picture(uv, true) * SCENE.environment_scale;
    return filtered_environment_radiance(uv, FRAME.view.orthographic != 0u ? 0.0f : FRAME.view.pixel_size) +
           sun_disc_radiance(ray.direction);
}

/* The rest of a ray, from just behind its hit. */
KERNEL_FN Ray ray_beyond(Ray ray, Hit hit) {
    Surface surface = surface_at(hit, ray, 0.0f, 0.0f);
    if (ray.distance < FAR) ray.distance = max(ray.distance - surface.distance, 0.0f);
    ray.origin = offset_ray_origin(surface, ray.direction, true);
    return ray;
}

CONST u32 HIDDEN_LIGHT_LIMIT = 16u; /* faces of them that one camera ray passes */

KERNEL_FN bool is_hidden_light(Hit hit) {
    return has_feature(FEATURE_INSTANCES) && SCENE.backdrop.has_hidden_lights != 0u && is_light_shape(hit) &&
           has_flag(SCENE.emitters.at[SCENE.instances.at[hit.instance].first_emitter].flags,
                    EMITTER_HIDDEN_FROM_CAMERA);
}

#endif

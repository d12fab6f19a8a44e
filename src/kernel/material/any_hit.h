/* What a tracer asks about a candidate hit on a part that is not opaque. */
#ifndef KERNEL_MATERIAL_ANY_HIT_H
#define KERNEL_MATERIAL_ANY_HIT_H

#include "kernel/geometry/surface.h"
#include "kernel/optics/fresnel.h"

/* How much of a ray the material stops here: 0 or 1 under a mask. */
KERNEL_FN f32 material_coverage(TexturePoint point, uvec4 corners, vec2 barycentrics) {
    u32 flags = SCENE.materials.at[point.material].flags;
    if (!has_flag(flags, MATERIAL_MASKED | MATERIAL_BLENDED)) return 1.0f;
    f32 alpha = SCENE.materials.at[point.material].base_color.w * vertex_color(corners, barycentrics).w *
                slot_color(point, SLOT_BASE_COLOR).w * slot_value(point, SLOT_ALPHA);
    if (has_flag(flags, MATERIAL_BLENDED)) return saturate(alpha);
    return alpha >= SCENE.materials.at[point.material].alpha_cutoff ? 1.0f : 0.0f;
}

/* In the mesh's space, and as long as the area of the triangle's parallelogram. */
KERNEL_FN vec3 triangle_normal(uvec4 corners) {
    vec3 a = vertex_position(corners.x);
    return cross(vertex_position(corners.y) - a, vertex_position(corners.z) - a);
}

KERNEL_FN vec3 to_mesh_space(Hit hit, vec3 direction) {
    return hit.instance != STATIC_BATCH ? transform_vector(SCENE.instances.at[hit.instance].to_object, direction)
                                        : direction;
}

/* Whether a camera ray, along `direction` in world space, sees through this hit: the back of a one-sided surface. */
KERNEL_FN bool is_culled(Hit hit, vec3 direction) {
    return has_flag(SCENE.materials.at[hit_material(hit)].flags, MATERIAL_CULLS_BACK) &&
           dot(triangle_normal(SCENE.triangles.at[hit.triangle]), to_mesh_space(hit, direction)) > 0.0f;
}

/* Whether a shadow ray with these RAY_* flags may go straight through the material. */
KERNEL_FN bool material_filters_shadows(u32 flags, u32 ray_flags) {
    return has_feature(FEATURE_LAYERS) && has_flag(flags, MATERIAL_FILTERS_SHADOWS) &&
           has_flag(ray_flags, has_flag(flags, MATERIAL_IS_SOLID) ? RAY_CROSSES_SOLIDS : RAY_CROSSES_SHEETS);
}

/* An interactive frame spares clear glass the slow filtering of shadow rays: each face stops them at random instead. */
KERNEL_FN bool filters_at_random(u32 flags) {
    return has_flag(flags, MATERIAL_IS_CLEAR) && frame_has(FRAME_FREES_GLASS);
}

/* What any_hit needs to know of the ray. */
STRUCT(AnyHitRay) {
    vec3 direction; /* in world space */
    f32 cone_width; /* at the candidate */
    u32 seed, flags;
};

KERNEL_FN AnyHitRay any_hit_ray(Ray ray, f32 distance) {
    AnyHitRay asking;
    asking.direction = ray.direction;
    asking.cone_width = ray.spread * distance;
    asking.seed = ray_seed(ray);
    asking.flags = ray.flags;
    return asking;
}

/* SHADOW_CLEAR if the ray passes as if nothing were there. The answer for one ray and triangle never changes, since a
 * tracer may ask twice. */
KERNEL_FN u32 any_hit(Hit hit, AnyHitRay ray) {
    count_on_request(COUNTER_ANYHIT_INVOCATIONS, true);
    uvec4 corners = SCENE.triangles.at[hit.triangle];
    u32 material = SCENE.parts.at[corners.w].material, flags = SCENE.materials.at[material].flags;
    if (has_flag(flags, MATERIAL_IS_INVISIBLE)) return SHADOW_CLEAR;
    f32 u = unit_float(hash_pair(hash_pair(ray.seed + FRAME.index, hit.triangle), hit.instance));
    if (material_filters_shadows(flags, ray.flags)) {
        if (!filters_at_random(flags)) return SHADOW_FILTERED;
        vec3 normal = triangle_normal(corners), direction = to_mesh_space(hit, ray.direction);
        f32 cosine = saturate(ratio(abs(dot(normal, direction)), length(normal) * length(direction)));
        return u < fresnel_dielectric(cosine, max(SCENE.materials.at[material].ior, 1.0f)) ? SHADOW_BLOCKED
                                                                                           : SHADOW_CLEAR;
    }
    if (!has_flag(flags, MATERIAL_MASKED | MATERIAL_BLENDED)) return SHADOW_BLOCKED;
    TexturePoint point = texture_point(corners, hit.barycentrics, material);
    if (ray.cone_width > 0.0f) {
        f32 area = length(triangle_normal(corners)) * square(SCENE.instances.at[hit.instance].scale);
        point.footprints = texture_footprints(corners, hit.barycentrics, material, area, ray.cone_width);
    }
    return u < material_coverage(point, corners, hit.barycentrics) ? SHADOW_BLOCKED : SHADOW_CLEAR;
}

#endif

/* The one contract of all lights. A point of light is an emitter and two numbers, whoever looks at it, so that ReSTIR
 * can hand it from pixel to pixel: emitter_sample picks one, and emitter_evaluate says what arrives from it and with
 * which density it is picked. */
#ifndef KERNEL_LIGHT_EMITTER_H
#define KERNEL_LIGHT_EMITTER_H

#include "kernel/light/environment.h"
#include "kernel/light/selection.h"
#include "kernel/material/emission.h"
#include "kernel/sampling/spherical_triangle.h"

STRUCT(LightPoint) {
    u32 emitter;
    vec2 uv; /* barycentrics, an octahedral normal of a sphere, or the environment's coordinates */
};

STRUCT(LightSample) {
    vec3 wi;
    vec3 radiance; /* for a point or directional light, the irradiance on a surface that faces it */
    f32 pdf;       /* per steradian, once the emitter is chosen; 0 for those two, which no ray can hit */
    f32 jacobian;  /* steradians for each unit of the emitter's own area; 1 for those two */
    vec3 target;   /* where a shadow ray ends, unless `distant` */
    bool distant;
    bool can_be_hit; /* so that BSDF samples find it too */
};

/* 1 - cos of the half angle under which a sphere is seen; 0 from inside. */
KERNEL_FN f32 sphere_opening(vec4 sphere, vec3 position) {
    vec3 offset = sphere.xyz - position;
    f32 sine_squared = square(sphere.w) / max(dot(offset, offset), 1e-30f);
    return sine_squared < 1.0f ? sine_squared / (1.0f + sqrt(1.0f - sine_squared)) : 0.0f;
}

/* Uniform in that cone. Gives the sphere's normal where the direction meets it. */
KERNEL_FN vec3 sphere_sample(vec4 sphere, vec3 position, vec2 u) {
    f32 opening = sphere_opening(sphere, position), drop = opening * u.x;
    f32 sine_squared = drop * (2.0f - drop), widest_squared = max(opening * (2.0f - opening), 1e-30f);
    f32 cosine =
        sine_squared * inversesqrt(widest_squared) + (1.0f - drop) * safe_sqrt(1.0f - sine_squared / widest_squared);
    vec3 normal = vec3(unit_circle(u.y) * safe_sqrt(1.0f - cosine * cosine), cosine);
    return to_world(basis_about(normalize_or(position - sphere.xyz, vec3(0.0f, 1.0f, 0.0f))), normal);
}

KERNEL_FN SphericalTriangle seen_triangle(Emitter emitter, vec3 position) {
    return spherical_triangle(emitter.a.xyz - position, emitter.b.xyz - position, emitter.c.xyz - position);
}

/* Uniform in its solid angle where that is large, else in its area. Gives barycentrics. */
KERNEL_FN vec2 triangle_sample(Emitter emitter, vec3 position, vec2 u) {
    SphericalTriangle seen = seen_triangle(emitter, position);
    if (seen.solid_angle <= 0.0f) return sample_triangle(u);
    vec3 wi = sample_spherical_triangle(seen, u);
    vec3 a = emitter.a.xyz - position, b = emitter.b.xyz - position, c = emitter.c.xyz - position;
    vec3 volumes = abs(vec3(dot(wi, cross(b, c)), dot(wi, cross(c, a)), dot(wi, cross(a, b))));
    return volumes.yz * ratio(1.0f, volumes.x + volumes.y + volumes.z);
}

KERNEL_FN LightPoint emitter_sample(EmitterChoice choice, vec3 position, vec2 u) {
    u32 kind = SCENE.emitters.at[choice.emitter].flags & EMITTER_KIND_MASK;
    LightPoint point;
    point.emitter = choice.emitter;
    point.uv = u;
    if (has_feature(FEATURE_LIGHT_TREE) && kind == EMITTER_TRIANGLE)
        point.uv = triangle_sample(SCENE.emitters.at[choice.emitter], position, u);
    if (kind == EMITTER_ENVIRONMENT) point.uv = environment_sample(choice.rest, u);
    if (has_feature(FEATURE_LIGHT_TREE) && kind == EMITTER_SPHERE)
        point.uv = octahedral_encode(sphere_sample(SCENE.emitters.at[choice.emitter].a, position, u));
    return point;
}

/* LightSample.pdf of a triangle or a sphere, whose point at `offset` from `position` is seen. */
KERNEL_FN f32 area_emitter_pdf(Emitter emitter, vec3 position, vec3 offset) {
    if ((emitter.flags & EMITTER_KIND_MASK) == EMITTER_SPHERE)
        return ratio(0.5f * INVERSE_PI, sphere_opening(emitter.a, position));
    f32 solid_angle = seen_triangle(emitter, position).solid_angle;
    if (solid_angle > 0.0f) return 1.0f / solid_angle;
    f32 distance_squared = dot(offset, offset);
    f32 projected = 0.5f * abs(dot(cross(emitter.b.xyz - emitter.a.xyz, emitter.c.xyz - emitter.a.xyz), offset));
    return min(ratio(distance_squared * sqrt(distance_squared), projected), 1e30f);
}

KERNEL_FN f32 spot_falloff(Emitter emitter, vec3 wi, f32 reach) {
    f32 t = saturate((-dot(wi, emitter.b.xyz) - emitter.c.x) / max(emitter.c.y - emitter.c.x, 1e-4f));
    f32 falloff = has_flag(emitter.flags, EMITTER_SMOOTH_FALLOFF) ? t * t * (3.0f - 2.0f * t) : t * t;
    return emitter.a.w > 0.0f ? falloff * saturate(1.0f - square(square(reach / emitter.a.w))) : falloff;
}

/* An IES profile's candelas in the direction `away`. Its horizontal angle grows anticlockwise, as seen along the axis.
 */
KERNEL_FN f32 profile_intensity(Emitter emitter, vec3 away) {
    vec3 zero = octahedral_decode(emitter.c.zw);
    vec2 across = vec2(dot(away, zero), dot(away, cross(emitter.b.xyz, zero)));
    vec2 uv = vec2(0.5f * atan2(across.y, across.x), atan2(length(across), dot(away, emitter.b.xyz))) * INVERSE_PI;
    return max(emitter_texel(emitter, length(across) > 0.0f ? uv : vec2(0.0f, uv.y)).x, 0.0f);
}

/* Completes `light` for a triangle, a sphere or a point. */
KERNEL_FN LightSample near_emitter_evaluate(LightSample light, Emitter emitter, vec2 uv, vec3 position) {
    u32 kind = emitter.flags & EMITTER_KIND_MASK;
    vec3 place = emitter.a.xyz, normal = vec3(0.0f);
    f32 extent = emitter.a.w;
    if (kind == EMITTER_TRIANGLE) {
        vec3 edge_u = emitter.b.xyz - emitter.a.xyz, edge_v = emitter.c.xyz - emitter.a.xyz;
        place += edge_u * uv.x + edge_v * uv.y;
        normal = normalize_or(cross(edge_u, edge_v), normal) * emitter.a.w;
        extent = max_component(max(abs(edge_u), abs(edge_v)));
    } else if (kind == EMITTER_SPHERE) {
        normal = octahedral_decode(uv);
        place += normal * emitter.a.w;
    }
    vec3 offset = place - position;
    f32 distance_squared = max(dot(offset, offset), 1e-30f), reach = sqrt(distance_squared);
    light.wi = offset / reach;
    light.target = place;
    light.distant = false;
    if (kind == EMITTER_POINT) {
        light.radiance *= spot_falloff(emitter, light.wi, reach) / distance_squared;
        if (emitter_has_image(emitter.flags)) light.radiance *= profile_intensity(emitter, -light.wi);
        return light;
    }
    f32 cosine = -dot(normal, light.wi);
    light.target += normal * (sign_of(cosine) * 4.0f * position_error(place, normal, extent));
    light.jacobian = abs(cosine) / distance_squared;
    light.pdf = area_emitter_pdf(emitter, position, offset);
    light.can_be_hit = !has_flag(emitter.flags, EMITTER_INVISIBLE);
    if (light.pdf <= 0.0f || (cosine <= 0.0f && !has_flag(emitter.flags, EMITTER_TWO_SIDED))) {
        light.radiance = vec3(0.0f);
    } else if (emitter_has_image(emitter.flags)) {
        light.radiance *=
            light_texel(emitter, texture_point(SCENE.triangles.at[emitter.triangle], uv, emitter.material).uv);
    } else if (has_flag(emitter.flags, EMITTER_TEXTURED)) {
        uvec4 corners = SCENE.triangles.at[emitter.triangle];
        TexturePoint point = texture_point(corners, uv, emitter.material);
        light.radiance *= emission_texel(point) * material_coverage(point, corners, uv);
        if (has_flag(emitter.flags, EMITTER_COATED)) light.radiance *= coat_transmittance(point, abs(cosine));
    }
    return light;
}

KERNEL_FN LightSample light_sample_of(Emitter emitter, LightPoint point, vec3 position) {
    LightSample light;
    light.wi = -emitter.b.xyz;
    light.radiance = emitter.radiance.xyz;
    light.pdf = 0.0f;
    light.jacobian = 1.0f;
    light.target = position;
    light.distant = true;
    light.can_be_hit = point.emitter == SCENE.environment_emitter;
    if (point.emitter == SCENE.environment_emitter) {
        prefetch_environment(point.uv);
        light.wi = environment_direction(point.uv);
        light.jacobian = environment_jacobian(light.wi);
        light.pdf = environment_pdf(point.uv, light.wi);
        light.radiance = light.pdf > 0.0f ? environment_radiance(point.uv) : vec3(0.0f);
    } else if (has_feature(FEATURE_LIGHT_TREE) && point.emitter < SCENE.first_distant_emitter) {
        light = near_emitter_evaluate(light, emitter, point.uv, position);
    }
    return light;
}

KERNEL_FN LightSample emitter_evaluate(LightPoint point, vec3 position) {
    return light_sample_of(SCENE.emitters.at[point.emitter], point, position);
}

/* The same, but cheap: a textured triangle is grey, and as bright all over as the light tree takes it to be. */
KERNEL_FN LightSample emitter_estimate(LightPoint point, vec3 position) {
    Emitter emitter = SCENE.emitters.at[point.emitter];
    if (has_flag(emitter.flags, EMITTER_TEXTURED))
        emitter.radiance = vec4(ratio(2.0f * emitter.radiance.w,
                                      length(cross(emitter.b.xyz - emitter.a.xyz, emitter.c.xyz - emitter.a.xyz))));
    emitter.flags &= ~EMITTER_TEXTURED;
    return light_sample_of(emitter, point, position);
}

#endif

/* Rays and what tracers answer. */
#ifndef KERNEL_GEOMETRY_RAY_H
#define KERNEL_GEOMETRY_RAY_H

#include "kernel/sampling/sampler.h"

CONST u32 RAY_CULLS = 1u; /* it passes the backs of one-sided materials */
/* A shadow ray with these goes straight through smooth glass: through thin sheets and interfaces, and through solids.
 */
CONST u32 RAY_CROSSES_SHEETS = 2u;
CONST u32 RAY_CROSSES_SOLIDS = 4u;

/* Runs from its origin, which was already moved off any surface, to `distance`. */
STRUCT(Ray) {
    vec3 origin, direction;
    f32 distance;
    u32 flags;
    f32 spread; /* radians; picks the mip level of alpha tests, and 0 the finest */
};

STRUCT(Hit) {
    u32 triangle; /* NONE for a miss */
    u32 instance;
    vec2 barycentrics; /* of the second and third corner */
};

BUFFER(HitBuffer, Hit, 16);
READ_BUFFER(HitInput, Hit, 16);

/* What lies on a shadow ray. */
CONST u32 SHADOW_CLEAR = 0u;
CONST u32 SHADOW_FILTERED = 1u; /* only glass or the boundary of a medium */
CONST u32 SHADOW_BLOCKED = 2u;

KERNEL_FN Ray ray_from(vec3 origin, vec3 direction, f32 reach) {
    Ray ray;
    ray.origin = origin;
    ray.direction = direction;
    ray.distance = reach;
    ray.flags = 0u;
    ray.spread = 0.0f;
    return ray;
}

KERNEL_FN Ray ray_between(vec3 origin, vec3 target) {
    vec3 offset = target - origin;
    f32 reach = max(length(offset), 1e-18f);
    return ray_from(origin, offset / reach, reach * 0.999998f);
}

KERNEL_FN Hit hit_none() {
    Hit hit;
    hit.triangle = NONE;
    hit.instance = 0u;
    hit.barycentrics = vec2(0.0f);
    return hit;
}

KERNEL_FN uvec4 pack_hit(Hit hit) {
    return uvec4(hit.triangle, hit.instance, floatBitsToUint(hit.barycentrics.x), floatBitsToUint(hit.barycentrics.y));
}

KERNEL_FN Hit unpack_hit(uvec4 bits) {
    Hit hit;
    hit.triangle = bits.x;
    hit.instance = bits.y;
    hit.barycentrics = vec2(uintBitsToFloat(bits.z), uintBitsToFloat(bits.w));
    return hit;
}

/* Bits that differ from ray to ray, for stochastic transparency. */
KERNEL_FN u32 ray_seed(Ray ray) {
    vec3 mixed = ray.origin * 0.37f + ray.direction;
    return floatBitsToUint(mixed.x) * 0x2c1b3c6du + floatBitsToUint(mixed.y) * 0x297a2d39u + floatBitsToUint(mixed.z) +
           floatBitsToUint(ray.direction.x) * 0x9e3779b9u + floatBitsToUint(ray.direction.y);
}

/* A bound on rounding, as a fraction of the coordinates' size: four units in the last place. */
CONST f32 POSITION_ERROR = 2.4e-7f;

/* How far along `normal` a point must move to be clear of its own triangle, whose edges are up to `extent` long. */
KERNEL_FN f32 position_error(vec3 position, vec3 normal, f32 extent) {
    return POSITION_ERROR * (dot(abs(normal), abs(position)) + 2.0f * extent);
}

#endif

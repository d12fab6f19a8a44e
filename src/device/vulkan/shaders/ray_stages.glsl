/* The miss, closest-hit and any-hit shaders. The build defines the name of one, as in RayStage of shaders.h. */
#include "device/vulkan/shaders/ray_payloads.glsl"
#include "device/vulkan/shaders/driver_bvh.glsl"

#if defined(STAGE_SHADOW_MISS) || defined(STAGE_SHADOW_ANY_HIT)
layout(location = 1) rayPayloadInEXT ShadowPayload payload;
#else
layout(location = 0) rayPayloadInEXT PathPayload payload;
#endif

#if !defined(STAGE_PATH_MISS) && !defined(STAGE_SHADOW_MISS)
hitAttributeEXT vec2 barycentrics;

Hit candidate() { return driver_hit(gl_InstanceID, gl_GeometryIndexEXT, gl_PrimitiveID, barycentrics); }
#endif

void main() {
#if defined(STAGE_SHADOW_MISS)
    payload.missed = true;
#elif defined(STAGE_CLOSEST_HIT)
    payload.hit = candidate();
#elif defined(STAGE_PATH_ANY_HIT)
    if (has_flag(payload.flags, RAY_CULLS) && is_culled(candidate(), gl_WorldRayDirectionEXT)) ignoreIntersectionEXT;
    if (any_hit(candidate(), AnyHitRay(gl_WorldRayDirectionEXT, payload.spread * gl_HitTEXT, payload.seed, payload.flags)) == SHADOW_CLEAR) ignoreIntersectionEXT;
#elif defined(STAGE_SHADOW_ANY_HIT)
    u32 answer = any_hit(candidate(), AnyHitRay(gl_WorldRayDirectionEXT, 0.0f, payload.seed, payload.flags));
    if (answer == SHADOW_FILTERED) payload.filtered = true;
    if (answer != SHADOW_BLOCKED) ignoreIntersectionEXT;
#endif
}

/* The pipeline tracer's trace_closest and trace_shadow. */
#include "device/vulkan/shaders/ray_payloads.glsl"
#include "device/vulkan/shaders/driver_bvh.glsl"

layout(location = 0) rayPayloadEXT PathPayload path_payload;
layout(location = 1) rayPayloadEXT ShadowPayload shadow_payload;

Hit trace_closest(Ray ray) {
    path_payload = PathPayload(hit_none(), ray_seed(ray), ray.spread, ray.flags);
    if (is_traceable(ray))
        traceRayEXT(accelerationStructureEXT(TRACER.top_level), opacity_flags(ray), SHOWN_MASK, 0u, 0u, 0u, ray.origin, 0.0f, ray.direction, ray.distance, 0);
    return path_payload.hit;
}

u32 trace_shadow(Ray ray) {
    shadow_payload = ShadowPayload(ray_seed(ray), ray.flags, false, false);
    u32 flags = opacity_flags(ray) | gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT;
    if (is_traceable(ray))
        traceRayEXT(accelerationStructureEXT(TRACER.top_level), flags, SHOWN_MASK, 1u, 0u, 1u, ray.origin, 0.0f, ray.direction, ray.distance, 1);
    return !shadow_payload.missed ? SHADOW_BLOCKED : shadow_payload.filtered ? SHADOW_FILTERED : SHADOW_CLEAR;
}

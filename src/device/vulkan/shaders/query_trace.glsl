/* The query tracer's trace_closest and trace_shadow: inline ray queries in a compute shader. */
#extension GL_EXT_ray_query : require
#include "device/vulkan/shaders/driver_bvh.glsl"

/* `committed` must be a constant. */
#define QUERY_HIT(query, committed) \
    driver_hit(rayQueryGetIntersectionInstanceIdEXT(query, committed), rayQueryGetIntersectionGeometryIndexEXT(query, committed), \
               rayQueryGetIntersectionPrimitiveIndexEXT(query, committed), rayQueryGetIntersectionBarycentricsEXT(query, committed))

Hit trace_closest(Ray ray) {
    if (!is_traceable(ray)) return hit_none();
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(TRACER.top_level), opacity_flags(ray), SHOWN_MASK, ray.origin, 0.0f, ray.direction, ray.distance);
    while (rayQueryProceedEXT(query)) {
        Hit hit = QUERY_HIT(query, false);
        if (has_flag(ray.flags, RAY_CULLS) && is_culled(hit, ray.direction)) continue;
        if (!has_feature(FEATURE_ANY_HIT) || any_hit(hit, any_hit_ray(ray, rayQueryGetIntersectionTEXT(query, false))) != SHADOW_CLEAR)
            rayQueryConfirmIntersectionEXT(query);
    }
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT) return hit_none();
    return QUERY_HIT(query, true);
}

u32 trace_shadow(Ray ray) {
    if (!is_traceable(ray)) return SHADOW_BLOCKED;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(TRACER.top_level), opacity_flags(ray) | gl_RayFlagsTerminateOnFirstHitEXT, SHOWN_MASK, ray.origin, 0.0f, ray.direction, ray.distance);
    u32 answer = SHADOW_CLEAR;
    while (answer != SHADOW_BLOCKED && rayQueryProceedEXT(query))
        answer = has_feature(FEATURE_ANY_HIT) ? max(answer, any_hit(QUERY_HIT(query, false), any_hit_ray(ray, 0.0f))) : SHADOW_BLOCKED;
    return rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT ? answer : SHADOW_BLOCKED;
}

/* What the two tracers that use the driver's acceleration structures share. */
#include "kernel/material/any_hit.h"

/* A ray that is not finite would be undefined behaviour. */
bool is_traceable(Ray ray) { return is_finite(dot(ray.origin + ray.direction, vec3(1.0f)) + ray.distance); }

u32 opacity_flags(Ray ray) {
    if (has_flag(ray.flags, RAY_CULLS)) return gl_RayFlagsNoOpaqueEXT;
    return has_feature(FEATURE_ANY_HIT) ? gl_RayFlagsNoneEXT : gl_RayFlagsOpaqueEXT;
}

Hit driver_hit(i32 instance, i32 geometry, i32 primitive, vec2 barycentrics) {
    u32 part = SCENE.instances.at[instance].first_part + geometry;
    return Hit(SCENE.parts.at[part].first_triangle + primitive, instance, barycentrics);
}

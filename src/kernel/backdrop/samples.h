/* How a still's samples meet the backdrop.
 *
 * The picture is the foreground plus the background times a transmission. Glass passes its throughput on as that. The
 * shadow catcher's is the light on a white floor over the light that this floor would get with nothing on it. Both
 * are estimated from the same rays, so the ratio is exactly 1, with no noise, wherever no ray meets anything.
 *
 * catch_shadows takes the first vertex of the samples that land on the catcher, and the integrator goes on from the
 * next. To all other paths the catcher is a matte floor. */
#ifndef KERNEL_BACKDROP_SAMPLES_H
#define KERNEL_BACKDROP_SAMPLES_H

#include "kernel/backdrop/background.h"
#include "kernel/path/vertex.h"

/* The kinds of sample, and the colour that each keeps. */
CONST u32 SAMPLE_OF_OBJECT = 0u;     /* the transmission, if it sees through glass */
CONST u32 SAMPLE_OF_BACKGROUND = 1u; /* likewise */
CONST u32 SAMPLE_OF_GROUND = 2u;     /* the unshadowed light; its path's sum is the true light */
CONST u32 SAMPLE_OF_REFLECTION = 3u; /* nothing: its path is foreground */

/* Seen through glass, the catcher is a real floor near the scene. It turns into background between these radii. */
CONST f32 REAL_FLOOR_START = 0.6f;
CONST f32 REAL_FLOOR_END = 1.2f;
CONST f32 LEAST_MIRROR_ALPHA = 1e-4f;
CONST u32 GROUND_STREAM = 0x67726f75u;

STRUCT(BackdropHook) {
    HitInput first_hits; /* the camera's own; Integrator.camera_hits has those that paths start from */
    Uvec4Buffer samples; /* pack_vector of the colour and the kind */
    u32 is_on;
    u32 unused;
};

KERNEL_FN bool uses_backdrop(BackdropHook hook) {
    return has_feature(HOOK_BACKDROP) && !has_feature(HOOK_REALTIME) && hook.is_on != 0u;
}

/* The ground's vertex has random numbers of its own, since the path that leaves it starts at depth 0. */
KERNEL_FN Sampler ground_points(Sampler points) {
    points.seed = hash_pair(points.seed, GROUND_STREAM);
    return points;
}

KERNEL_FN vec3 from_ground_space(vec3 v) { return vec3(v.x, v.z, v.y); }

KERNEL_FN vec3 mirrored_direction(vec3 direction, vec2 u) {
    vec2 alpha = vec2(max(square(SCENE.backdrop.roughness), LEAST_MIRROR_ALPHA));
    vec3 normal = from_ground_space(ggx_sample_visible(from_ground_space(-direction), alpha, u));
    vec3 mirrored = direction - normal * (2.0f * dot(direction, normal));
    return vec3(mirrored.x, abs(mirrored.y), mirrored.z);
}

/* The path that leaves the ground, where a camera path meets it. */
KERNEL_FN Path leave_ground(Path path, Hit hit, bool mirrors) {
    Surface surface = surface_at(hit, path.ray, 0.0f, 0.0f);
    vec2 u = sampler_pair(ground_points(path.points), DIMENSION_BSDF);
    vec3 direction = mirrors ? mirrored_direction(path.ray.direction, u) : from_ground_space(sample_cosine(u));
    path.ray = ray_from(offset_ray_origin(surface, direction, false), direction, FAR);
    path.cone_width += path.cone_spread * surface.distance;
    if (mirrors) return path;
    path.throughput = vec3(catcher_strength(surface.position));
    path.pdf = cosine_pdf(direction.y);
    path.mis_normal = vec3(0.0f, 1.0f, 0.0f);
    path.cone_spread = max(path.cone_spread, 2.0f * SCATTERED_CONE_SPREAD);
    path.bounces = 1u;
    path.flags |= PATH_SCATTERED | PATH_LOBE_CHOSEN;
    return path;
}

KERNEL_FN PathStart backdrop_start(BackdropHook hook, PathStart start) {
    u32 kind = hook.samples.at[start.path.slot].w;
    if (kind == SAMPLE_OF_OBJECT || kind == SAMPLE_OF_BACKGROUND)
        start.path.flags |= PATH_SEES_BACKDROP;
    else if (start.hit.triangle == NONE)
        start.path.throughput = vec3(0.0f); /* catch_shadows has all its light */
    else
        start.path = leave_ground(start.path, hook.first_hits.at[start.path.slot], kind == SAMPLE_OF_REFLECTION);
    return start;
}

/* At the end of a segment. Gives the path with the throughput that does not go to the backdrop. */
KERNEL_FN Path backdrop_arrive(BackdropHook hook, RadianceSums sums, Path path, Surface surface) {
    bool misses = surface.hit.triangle == NONE, is_transparent = SCENE.backdrop.is_transparent != 0u;
    if (!uses_backdrop(hook) || !path_has(path, PATH_SEES_BACKDROP) || !(misses || is_catcher(surface.hit)))
        return path;
    f32 share = misses || is_transparent ? 1.0f
                                         : smoothstep(REAL_FLOOR_START, REAL_FLOOR_END,
                                                      ground_distance(surface.position) / SCENE.backdrop.ground.w);
    vec3 passed = path.throughput * share;
    path.throughput *= 1.0f - share;
    path.flags &= ~PATH_SEES_BACKDROP;
    if (path.depth > 0u && !is_transparent && SCENE.backdrop.kind != BACKDROP_COLOR) /* a picture is refracted */
        deposit(sums, path.slot,
                contribution_of(passed * background_radiance(path.ray), vec3(1.0f), CHANNEL_SCATTERED));
    else
        hook.samples.at[path.slot] = pack_vector(passed, hook.samples.at[path.slot].w);
    return path;
}

#endif

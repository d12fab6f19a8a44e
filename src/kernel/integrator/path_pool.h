/* The paths of a wavefront. Each stays at one index for its life, and queues hold those indices.
 *
 * The pool is a structure of arrays, so that a tracer loads only rays. Queues pick scattered indices, so each array's
 * entry is a whole 32-byte sector of GPU memory where it can be. */
#ifndef KERNEL_INTEGRATOR_PATH_POOL_H
#define KERNEL_INTEGRATOR_PATH_POOL_H

#include "kernel/guiding/layout.h"
#include "kernel/path/camera.h"
#include "kernel/path/state.h"

STRUCT(PathPool) {
    Uvec4Buffer rays;   /* two words for each path */
    Uvec4Buffer states; /* likewise */
    U32Buffer guides;   /* the high half of the pixel estimate, and the guiding cell */
    HitBuffer hits;
};

KERNEL_FN Ray pool_ray(Uvec4Input rays, u32 index) {
    return ray_from(unpack_vector(rays.at[2u * index]), unpack_vector(rays.at[2u * index + 1u]), FAR);
}

KERNEL_FN void pool_store(PathPool pool, u32 index, Path path) {
    u32 normal = dot(path.mis_normal, path.mis_normal) > 0.0f ? pack_direction(path.mis_normal) : NONE;
    pool.rays.at[2u * index] = pack_vector(path.ray.origin, floatBitsToUint(path.pdf));
    pool.rays.at[2u * index + 1u] = pack_vector(path.ray.direction, floatBitsToUint(path.mis_distance));
    pool.states.at[2u * index] = join_words(pack_color(path.throughput),
                                            uvec2(normal, path.depth | (path.bounces << 10u) | (path.flags << 20u)));
    pool.states.at[2u * index + 1u] =
        join_words(uvec2(pack_fractions(path.specular_fraction) | ((path.flags >> 12u) << 30u),
                         pack_coarse(path.cone_width, path.cone_spread)),
                   path.media);
    if (has_feature(HOOK_GUIDING))
        pool.guides.at[index] = pack_coarse(0.0f, path.pixel_estimate) | (path.guiding_cell & 0xffffu);
}

KERNEL_FN uvec2 pool_media(PathPool pool, u32 index) {
    return has_feature(FEATURE_MEDIA) ? pool.states.at[2u * index + 1u].zw : uvec2(0u, 0u);
}

KERNEL_FN Path pool_load(PathPool pool, u32 index, PixelSample pixel) {
    uvec4 origin = pool.rays.at[2u * index], direction = pool.rays.at[2u * index + 1u];
    uvec4 state = pool.states.at[2u * index], rest = pool.states.at[2u * index + 1u];
    Path path;
    path.ray = ray_from(unpack_vector(origin), unpack_vector(direction), FAR);
    path.pdf = uintBitsToFloat(origin.w);
    path.mis_distance = uintBitsToFloat(direction.w);
    path.throughput = unpack_color(state.xy);
    path.mis_normal = state.z != NONE ? unpack_direction(state.z) : vec3(0.0f);
    path.depth = state.w & 1023u;
    path.bounces = (state.w >> 10u) & 1023u;
    path.flags = (state.w >> 20u) | ((rest.x >> 30u) << 12u);
    path.specular_fraction = unpack_fractions(rest.x);
    path.cone_width = unpack_coarse(rest.y).x;
    path.cone_spread = unpack_coarse(rest.y).y;
    path.media = has_feature(FEATURE_MEDIA) ? rest.zw : uvec2(0u, 0u);
    u32 guide = has_feature(HOOK_GUIDING) ? pool.guides.at[index] : 0xffffu;
    path.pixel_estimate = unpack_coarse(guide).y;
    path.guiding_cell = (guide & 0xffffu) < GUIDING_CELL_COUNT ? guide & 0xffffu : NONE;
    path.points = pixel.points;
    path.slot = pixel.slot;
    return path;
}

#endif

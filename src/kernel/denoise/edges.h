/* Edge-stopping functions: the weight of one tap of a spatial filter for each lobe, from the G-buffer alone. */
#ifndef KERNEL_DENOISE_EDGES_H
#define KERNEL_DENOISE_EDGES_H

#include "kernel/denoise/options.h"
#include "kernel/gbuffer/history.h"

/* What the spatial passes share. */
STRUCT(SpatialFilter) {
    DenoiseOptions options;
    GBuffer gbuffer;
    Uvec2Input motions;
    Uvec4Input history;
};

/* What a pixel's taps are compared with. */
STRUCT(EdgeStopping) {
    PixelGeometry geometry;
    /* A tap's distance from the pixel's plane, in tolerances, is linear in its offset (dx, dy, 1) and its depth:
     * depth * dot(slope, offset) + dot(base, offset). */
    vec3 slope, base;
    vec2 normal_strictness; /* one over each lobe's squared tolerance */
    vec2 reach_strictness;  /* one over the square of the pixels that each lobe may be blurred across */
    f32 roughness_strictness;
};

/* Light varies across about as many pixels as a lobe spans on what it sees. These are the angles that the two lobes
 * span, the second for each unit of alpha, and the pixels that they may always be blurred across. */
CONST f32 DIFFUSE_BLUR_ANGLE = 0.25f;
CONST f32 SPECULAR_BLUR_ANGLE = 0.7f;
CONST f32 LEAST_DIFFUSE_REACH = 6.0f;
CONST f32 LEAST_SPECULAR_REACH = 2.5f;
/* The same where no hit distance is known. */
CONST f32 BLIND_DIFFUSE_REACH = 1000.0f;
CONST f32 BLIND_SPECULAR_ANGLE = 0.3f;
CONST f32 LEAST_BLIND_SPECULAR_REACH = 3.0f;
CONST f32 LEAST_LOBE_ANGLE = 0.04f; /* radians between normals that even a mirror tolerates */
CONST f32 LENIENT_FRAMES = 4.0f;    /* with this much history, tolerances are twice those of a long one */

/* Radians by which the shading normal turns from one pixel to the next: the less of two sides, to miss edges. */
KERNEL_FN f32 normal_turn(GBuffer gbuffer, ivec2 pixel, vec3 normal) {
    vec4 turns = vec4(0.0f);
    UNROLL for (u32 side = 0u; side < 4u; side++) {
        vec3 turn = geometry_at(gbuffer, clamped_slot(pixel + block_offset(2u * side + 1u))).normal - normal;
        turns[side] = dot(turn, turn);
    }
    return sqrt(max(min(turns.x, turns.w), min(turns.y, turns.z)));
}

KERNEL_FN EdgeStopping edge_stopping_at(SpatialFilter spatial, ivec2 pixel, PixelGeometry geometry) {
    SignalHistory diffuse = history_at(spatial.history, slot_at(pixel), SIGNAL_INDIRECT),
                  specular = history_at(spatial.history, slot_at(pixel), SIGNAL_SPECULAR);
    vec2 frames = vec2(diffuse.frames, specular.frames), hit_ratios = vec2(diffuse.mean.w, specular.mean.w);
    vec3 normal = unpack_direction(spatial.gbuffer.surfaces.at[slot_at(pixel)].y) /
                  plane_tolerance(geometry.depth, spatial.options.depth_tolerance);
    vec2 tilt = vec2(dot(normal, FRAME.view.right.xyz), dot(normal, FRAME.view.up.xyz));
    vec2 plane = FRAME.view.corner + FRAME.view.span * film_point(pixel, FRAME.view.jitter + 0.5f);
    vec2 gradient = tilt * FRAME.view.span / render_size();
    bool parallel = FRAME.view.orthographic != 0u;
    f32 facing = dot(normal, FRAME.view.forward.xyz) + (parallel ? 0.0f : dot(tilt, plane));
    EdgeStopping edges;
    edges.geometry = geometry;
    edges.slope = vec3(parallel ? vec2(0.0f) : gradient, facing);
    edges.base = vec3(parallel ? gradient : vec2(0.0f), -facing * geometry.depth);

    /* Young history needs taps more than it needs detail, unless it is to stay young. */
    f32 lifetime = unpack_motion(spatial.motions.at[slot_at(pixel)]).lifetime;
    vec2 leniency = 1.0f + min(0.25f * lifetime, LENIENT_FRAMES) / max(frames, vec2(1.0f));
    f32 alpha = square(geometry.roughness), tolerance = spatial.options.normal_tolerance;
    vec2 reach = vec2(DIFFUSE_BLUR_ANGLE, SPECULAR_BLUR_ANGLE * alpha) * hit_ratios / (1.0f + hit_ratios) *
                     f32(FRAME.height) * leniency +
                 vec2(LEAST_DIFFUSE_REACH, LEAST_SPECULAR_REACH);
    if (hit_ratios.x <= 0.0f) reach.x = BLIND_DIFFUSE_REACH;
    if (hit_ratios.y <= 0.0f) reach.y = BLIND_SPECULAR_ANGLE * alpha * f32(FRAME.height) + LEAST_BLIND_SPECULAR_REACH;
    /* A pixel's nearest neighbours always count, however sharp and curved a mirror is. */
    f32 lobe_angle =
        alpha < tolerance
            ? min(alpha + LEAST_LOBE_ANGLE + 1.5f * normal_turn(spatial.gbuffer, pixel, geometry.normal), tolerance)
            : tolerance;
    vec2 angles = vec2(tolerance, lobe_angle) * leniency;
    edges.roughness_strictness = 1.0f / (0.05f + 0.5f * geometry.roughness);
    if (!has_flag(spatial.options.flags, DENOISE_SPLITS_LOBES)) {
        angles.y = angles.x;
        reach.y = reach.x;
        edges.roughness_strictness = 0.0f;
    }
    edges.normal_strictness = 1.0f / (angles * angles);
    edges.reach_strictness = 1.0f / (reach * reach);
    return edges;
}

/* For each signal. */
KERNEL_FN vec3 edge_weights(EdgeStopping edges, PixelGeometry tap, vec2 offset) {
    vec3 place = vec3(offset, 1.0f), turn = tap.normal - edges.geometry.normal;
    f32 flatness = saturate(1.0f - abs(min(tap.depth, 1e18f) * dot(edges.slope, place) + dot(edges.base, place)));
    vec2 weights = clamp(
        1.0f - edges.reach_strictness * dot(offset, offset) - edges.normal_strictness * dot(turn, turn), 0.0f, 1.0f);
    weights.y *= saturate(1.0f - abs(tap.roughness - edges.geometry.roughness) * edges.roughness_strictness);
    return vec3(weights.x, weights.x, weights.y) * (is_sky(tap) ? 0.0f : flatness);
}

#endif

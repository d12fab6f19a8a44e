/* Validated bilinear reprojection, for the denoiser, ReSTIR and TAA alike.
 *
 * Each of the four pixels round a point of the last frame counts only if it showed the same surface. If none did, one
 * pixel of the ring round the nearest may stand in; else the point is disoccluded. Jitter enters the test, which needs
 * exact positions, but not the weights: history is a mean over all jitters, and would blur if it were shifted. */
#ifndef KERNEL_GBUFFER_REPROJECT_H
#define KERNEL_GBUFFER_REPROJECT_H

#include "kernel/gbuffer/gbuffer.h"

CONST f32 HISTORY_NORMAL_COSINE = 0.82f;
CONST f32 HISTORY_ROUGHNESS_DIFFERENCE = 0.35f;

/* Motion.taps: a bit for each of the four, or 1 + the stand-in's place in the 3 x 3 block in the next four bits. */
CONST u32 TAPS_ALL = 15u;
CONST u32 TAPS_DILATION_SHIFT = 4u;

STRUCT(Reprojection) {
    GBuffer previous;
    u32 has_previous;
    f32 depth_tolerance, albedo_tolerance;
};

/* The surface that is looked for in the last frame. */
STRUCT(HistoryQuery) {
    PixelGeometry geometry;
    PixelSurface surface;
    vec3 offset; /* from the last frame's camera to where it was */
};

/* COUNTER_HISTORY_ACCEPTED, or the counter of the reason against. */
KERNEL_FN u32 validate_tap(Reprojection reprojection, HistoryQuery query, ivec2 pixel) {
    if (!is_inside(pixel, FRAME.previous_width, FRAME.previous_height)) return COUNTER_HISTORY_REJECT_OOB;
    PixelSurface surface = pixel_surface_at(reprojection.previous, previous_slot_at(pixel));
    if (((surface.bits ^ query.surface.bits) & SURFACE_ID_MASK) != 0u) return COUNTER_HISTORY_REJECT_IDENTITY;
    if (is_sky(query.geometry)) return COUNTER_HISTORY_ACCEPTED;
    PixelGeometry geometry = geometry_at(reprojection.previous, previous_slot_at(pixel));
    vec3 apart = pixel_offset(FRAME.previous_view, previous_size(), pixel, geometry.depth) - query.offset;
    if (abs(dot(apart, query.surface.plane_normal)) >
        plane_tolerance(query.geometry.depth, reprojection.depth_tolerance))
        return COUNTER_HISTORY_REJECT_DEPTH;
    if (dot(surface.smooth_normal, query.surface.smooth_normal) < HISTORY_NORMAL_COSINE)
        return COUNTER_HISTORY_REJECT_NORMAL;
    bool alike = abs(geometry.roughness - query.geometry.roughness) <= HISTORY_ROUGHNESS_DIFFERENCE &&
                 max_component(abs(surface.albedo - query.surface.albedo)) <= reprojection.albedo_tolerance;
    return alike ? COUNTER_HISTORY_ACCEPTED : COUNTER_HISTORY_REJECT_ROUGHNESS;
}

/* The last frame's pixel coordinates, with whole numbers at the centres, of a pixel that moved by `offset`. */
KERNEL_FN vec2 previous_place(ivec2 pixel, vec2 offset) {
    vec2 place = ((vec2(pixel) + 0.5f) / render_size() + offset) * previous_size() - 0.5f;
    /* Snapped, so that a still picture reads exactly one pixel. */
    return floor(clamp(place, -8.0f, 20000.0f) * 256.0f + 0.5f) * (1.0f / 256.0f);
}

KERNEL_FN vec4 bilinear_weights(vec2 t) {
    return vec4((1.0f - t.x) * (1.0f - t.y), t.x * (1.0f - t.y), (1.0f - t.x) * t.y, t.x * t.y);
}
KERNEL_FN ivec2 tap_offset(u32 tap) { return pixel_at(tap & 1u, tap >> 1u); }
KERNEL_FN ivec2 block_offset(u32 place) { return pixel_at(place % 3u, place / 3u) - 1; }

/* Motion.taps for a place. `counts` says whether this is the frame's own reprojection, which the counters describe. */
KERNEL_FN u32 find_taps(Reprojection reprojection, HistoryQuery query, vec2 place, bool counts) {
    if (reprojection.has_previous == 0u) return 0u;
    vec4 weights = bilinear_weights(fract(place));
    u32 taps = 0u, verdict = COUNTER_HISTORY_REJECT_OOB;
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        if (weights[tap] <= 0.0f) continue;
        u32 judged = validate_tap(reprojection, query, ivec2(floor(place)) + tap_offset(tap));
        if (judged == COUNTER_HISTORY_ACCEPTED) taps |= 1u << tap;
        if (weights[tap] >= 0.25f) verdict = judged;
    }
    NO_UNROLL for (u32 ring = 0u; taps == 0u && ring < 9u; ring++) {
        u32 block = (ring * 2u + 1u) % 9u; /* the four sides first */
        if (validate_tap(reprojection, query, ivec2(floor(place + 0.5f)) + block_offset(block)) ==
            COUNTER_HISTORY_ACCEPTED)
            taps = (block + 1u) << TAPS_DILATION_SHIFT;
    }
    if (counts && frame_has(FRAME_COUNTS) && !is_sky(query.geometry)) {
        for (u32 counter = COUNTER_HISTORY_ACCEPTED; counter <= COUNTER_HISTORY_REJECT_IDENTITY; counter++)
            count_on_request(counter, counter == (taps != 0u ? COUNTER_HISTORY_ACCEPTED : verdict));
        count_on_request(COUNTER_HISTORY_TESTED, true);
        count_on_request(COUNTER_HISTORY_DILATED, taps > TAPS_ALL);
    }
    return taps;
}

/* Where history is read. */
STRUCT(Footprint) {
    vec2 place;
    ivec2 corner;
    vec4 weights; /* of tap_offset's four pixels; they sum to 1, or to 0 without history */
    f32 match;    /* how much of the bilinear footprint was valid, from 0 to 1 */
};

KERNEL_FN Footprint footprint_of(vec2 place, u32 taps) {
    Footprint footprint;
    footprint.place = place;
    footprint.corner = ivec2(floor(place));
    footprint.weights = bilinear_weights(fract(place)) *
                        vec4(f32(taps & 1u), f32((taps >> 1u) & 1u), f32((taps >> 2u) & 1u), f32((taps >> 3u) & 1u));
    footprint.match = dot(footprint.weights, vec4(1.0f));
    footprint.weights *= ratio(1.0f, footprint.match);
    if (taps > TAPS_ALL) {
        footprint.corner = ivec2(floor(place + 0.5f)) + block_offset((taps >> TAPS_DILATION_SHIFT) - 1u);
        footprint.weights = vec4(1.0f, 0.0f, 0.0f, 0.0f);
        footprint.match = 0.25f;
    }
    return footprint;
}

KERNEL_FN Footprint pixel_footprint(ivec2 pixel, Motion motion) {
    return footprint_of(previous_place(pixel, motion.offset), motion.taps);
}

/* The last frame's slot of one of the taps, picked by their weights; NONE without history. */
KERNEL_FN u32 footprint_pick(Footprint footprint, f32 u) {
    u32 slot = NONE;
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        if (footprint.weights[tap] > 0.0f && u >= 0.0f) slot = previous_slot_at(footprint.corner + tap_offset(tap));
        u -= footprint.weights[tap];
    }
    return slot;
}

/* The weights of four pixels in a row, for a point `t` past the second. Unlike bilinear ones, they keep history sharp
 * however often it is resampled. */
KERNEL_FN vec4 catmull_rom_weights(f32 t) {
    f32 rest = 1.0f - t, step_weight = t * t * (3.0f - 2.0f * t);
    vec2 lobes = vec2(rest, t) * (0.5f * t * rest);
    return vec4(-lobes.x, 1.0f - step_weight + lobes.y, step_weight + lobes.x, -lobes.y);
}

/* Rounds to a half float at random, so that a long running mean neither sticks nor drifts. */
KERNEL_FN f32 dither_half(f32 x, u32 bits) {
    return uintBitsToFloat((floatBitsToUint(x) + (bits & 0x1fffu)) & 0xffffe000u);
}

KERNEL_FN uvec2 pack_running_mean(vec3 mean, f32 w, u32 slot) {
    u32 bits = hash_pair(slot, FRAME.index);
    return pack_halves(vec4(dither_half(mean.x, bits), dither_half(mean.y, bits), dither_half(mean.z, bits), w));
}

#endif

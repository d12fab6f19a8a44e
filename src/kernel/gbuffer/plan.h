/* What each pixel of an interactive frame traces: more paths where history is short or noisy, and secondary rays in
 * only every other frame where it is long and calm. */
#ifndef KERNEL_GBUFFER_PLAN_H
#define KERNEL_GBUFFER_PLAN_H

#include "kernel/gbuffer/history.h"

/* A plan is one word. */
CONST u32 PLAN_SAMPLES_MASK = 31u;
CONST u32 PLAN_SKIPS_SECONDARY = 32u;    /* half-rate shading: in this frame it stops at the first surface */
CONST u32 PLAN_DOUBLES_SECONDARY = 64u;  /* and in the other frames it makes up for that */
CONST u32 PLAN_LIGHT_MASK = 0xffff0000u; /* the high bits of a float: its diffuse light a frame ago, or 0 */

CONST u32 RATE_FULL = 0u;
CONST u32 RATE_HALF_WHERE_CALM = 1u;
CONST u32 RATE_CHECKERBOARD = 2u;

STRUCT(RayBudget) {
    u32 base_samples, max_samples;
    u32 secondary_rate;
    f32 variance_threshold, disocclusion_boost;
};

CONST f32 DISOCCLUDED_FRAMES = 4.0f; /* of history, below which a pixel gets the most samples at a boost of 1 */
/* A pixel is calm with this much history, if its reflections are blurred and faint. */
CONST f32 CALM_FRAMES = 8.0f;
CONST f32 CALM_ROUGHNESS = 0.15f;
CONST f32 CALM_SPECULAR_ALBEDO = 0.3f;
CONST f32 DARK_SIGNAL = 0.01f; /* noise in darker light is measured against this */

/* `before` is the pixel's slot in `history`, or NONE. */
KERNEL_FN u32 plan_pixel(RayBudget budget, History history, ivec2 pixel, HistoryQuery shown, u32 before, vec3 albedo) {
    if (is_sky(shown.geometry)) return 1u;
    f32 frames = 0.0f, noise = 0.0f;
    vec3 light = before != NONE ? unpack_halves(history.means.at[before].xy).xyz : vec3(0.0f);
    if (before != NONE && (budget.max_samples > budget.base_samples || budget.secondary_rate == RATE_HALF_WHERE_CALM)) {
        Moments moments = unpack_moments(history.moments.at[before]);
        frames = moments.frames.x;
        noise = ratio(moments.deviation.x * inversesqrt(max(frames, 1.0f)), luminance(light) + DARK_SIGNAL) +
                moments.change.x;
    }
    bool noisy = noise > budget.variance_threshold || frames < DISOCCLUDED_FRAMES * budget.disocclusion_boost;
    bool calm = !noisy && frames >= CALM_FRAMES && shown.geometry.roughness >= CALM_ROUGHNESS &&
                shown.surface.specular_albedo < CALM_SPECULAR_ALBEDO &&
                !has_flag(shown.surface.bits, SURFACE_IS_CUT_OUT);
    u32 plan = noisy ? budget.max_samples : budget.base_samples;
    bool halves = budget.secondary_rate == RATE_CHECKERBOARD || (calm && budget.secondary_rate == RATE_HALF_WHERE_CALM);
    /* A path that reaches its surface through glass has work to do in every frame. */
    if (halves && has_flag(shown.surface.bits, SURFACE_TAKES_LIGHT))
        plan |= ((u32(pixel.x + pixel.y) + FRAME.index) & 1u) != 0u ? PLAN_SKIPS_SECONDARY : PLAN_DOUBLES_SECONDARY;
    return plan | (floatBitsToUint(luminance(light * albedo) / FRAME.signal_scale) & PLAN_LIGHT_MASK);
}

/* The factor on what a path brings from beyond its first vertex. */
KERNEL_FN f32 secondary_weight(u32 plan) {
    return has_flag(plan, PLAN_SKIPS_SECONDARY) ? 0.0f : has_flag(plan, PLAN_DOUBLES_SECONDARY) ? 2.0f : 1.0f;
}

/* The fraction by which the light has changed since the last frame, over a small picture of that frame's view. */
STRUCT(LightChanges) {
    F32Input fractions;
    u32 width, height; /* 0 if nothing has moved */
};

STRUCT(PlanPixels) {
    GBuffer gbuffer;
    Uvec2Input albedos;
    Reprojection reprojection;
    History history;
    u32 has_history;
    RayBudget budget;
    Uvec2Buffer motions; /* get their taps */
    U32Buffer plans;
    LightChanges changes;
};

/* History that is n frames long lags by about n times the light's change in a frame. It may lag by this fraction. */
CONST f32 ALLOWED_LAG = 0.1f;

/* Motion.lifetime, of what lay at `place` among the last frame's pixels. */
KERNEL_FN f32 light_lifetime(LightChanges changes, vec2 place) {
    if (changes.width == 0u) return LONGEST_HISTORY;
    vec2 point = (place + 0.5f) / previous_size() * vec2(f32(changes.width), f32(changes.height)) - 0.5f;
    vec4 weights = bilinear_weights(fract(point));
    f32 change = 0.0f;
    UNROLL for (u32 tap = 0u; tap < 4u; tap++) {
        ivec2 pixel = clamp_pixel(ivec2(floor(point)) + tap_offset(tap), changes.width, changes.height);
        change += changes.fractions.at[u32(pixel.y) * changes.width + u32(pixel.x)] * weights[tap];
    }
    return min(1.0f + ALLOWED_LAG / max(change, 1e-9f), LONGEST_HISTORY);
}

/* Kernel, over the frame: finds each pixel's history, and plans its paths from that. */
KERNEL_FN void plan_pixels(PlanPixels pass, u32 x, u32 y) {
    ivec2 pixel = pixel_at(x, y);
    u32 slot = slot_at(pixel);
    Motion motion = unpack_motion(pass.motions.at[slot]);
    HistoryQuery shown;
    shown.geometry = geometry_at(pass.gbuffer, slot);
    shown.surface = pixel_surface_at(pass.gbuffer, slot);
    View previous_view = FRAME.previous_view;
    previous_view.position = vec4(0.0f);
    shown.offset =
        view_unproject(previous_view, (vec2(pixel) + 0.5f + FRAME.view.jitter) / render_size() + motion.offset,
                       shown.geometry.depth * (1.0f + motion.depth_change));
    vec2 place = previous_place(pixel, motion.offset);
    motion.taps = find_taps(pass.reprojection, shown, place, true);
    u32 before = pass.has_history != 0u ? footprint_pick(footprint_of(place, motion.taps), 0.5f) : NONE;
    motion.lifetime = light_lifetime(pass.changes, place);
    count_on_request(COUNTER_DISOCCLUDED, motion.taps == 0u && !is_sky(shown.geometry));
    pass.motions.at[slot] = pack_motion(motion);
    pass.plans.at[slot] =
        plan_pixel(pass.budget, pass.history, pixel, shown, before, unpack_radiance(pass.albedos.at[slot].x));
}

#endif

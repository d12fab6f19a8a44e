/* What each pixel of an interactive frame traces: more paths where history is short or noisy, and secondary rays in
 * only every other frame where it is long and calm. */
#ifndef KERNEL_GBUFFER_PLAN_H
#define KERNEL_GBUFFER_PLAN_H

#include "kernel/gbuffer/history.h"
#include "kernel/path/queue.h"

/* A plan is one word. */
CONST u32 PLAN_SAMPLES_MASK = 31u;
CONST u32 PLAN_SKIPS_SECONDARY = 32u;    /* half-rate shading: in this frame it stops at the first surface */
CONST u32 PLAN_DOUBLES_SECONDARY = 64u;  /* and in the other frames it makes up for that */
CONST u32 PLAN_IS_YOUNG = 128u;          /* it has little history */
CONST u32 PLAN_LIGHT_MASK = 0xffff0000u; /* the high bits of a float: its reflected light a frame ago, or 0 */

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

/* What a pixel's history says, with its albedos. */
STRUCT(PixelPast) {
    f32 light, frames;
    f32 noise; /* of the mean, over the light, plus any change */
};

/* `before` is the pixel's slot in `history`, or NONE. */
KERNEL_FN PixelPast pixel_past(Uvec4Input history, u32 before, Albedos albedos) {
    PixelPast past;
    past.light = past.frames = past.noise = 0.0f;
    if (before == NONE) return past;
    f32 variance = 0.0f, change = 0.0f;
    FOR_SIGNALS(signal) {
        SignalHistory known = history_at(history, before, signal);
        past.light += luminance(known.mean.xyz * signal_albedo(albedos, signal));
        variance += square(known.deviation * luminance(signal_albedo(albedos, signal))) / max(known.frames, 1.0f);
        change = max(change, known.change);
        if (signal == SIGNAL_INDIRECT) past.frames = known.frames;
    }
    past.noise =
        sqrt(variance) / (past.light + DARK_SIGNAL * luminance(albedos.diffuse + albedos.specular) + 1e-20f) + change;
    return past;
}

KERNEL_FN u32 plan_pixel(RayBudget budget, ivec2 pixel, HistoryQuery shown, PixelPast past) {
    if (is_sky(shown.geometry)) return budget.base_samples;
    bool noisy = past.noise > budget.variance_threshold || past.frames < DISOCCLUDED_FRAMES * budget.disocclusion_boost;
    bool calm = !noisy && past.frames >= CALM_FRAMES && shown.geometry.roughness >= CALM_ROUGHNESS &&
                shown.surface.specular_albedo < CALM_SPECULAR_ALBEDO &&
                !has_flag(shown.surface.bits, SURFACE_IS_CUT_OUT);
    u32 plan =
        (noisy ? budget.max_samples : budget.base_samples) | (past.frames < DISOCCLUDED_FRAMES ? PLAN_IS_YOUNG : 0u);
    bool halves = budget.secondary_rate == RATE_CHECKERBOARD || (calm && budget.secondary_rate == RATE_HALF_WHERE_CALM);
    /* A path that reaches its surface through glass has work to do in every frame. */
    if (halves && has_flag(shown.surface.bits, SURFACE_TAKES_LIGHT))
        plan |= ((u32(pixel.x + pixel.y) + FRAME.index) & 1u) != 0u ? PLAN_SKIPS_SECONDARY : PLAN_DOUBLES_SECONDARY;
    return plan | (floatBitsToUint(past.light / FRAME.signal_scale) & PLAN_LIGHT_MASK);
}

KERNEL_FN f32 planned_light(u32 plan) { return uintBitsToFloat(plan & PLAN_LIGHT_MASK); }

/* The factor on what a path brings from beyond its first vertex. */
KERNEL_FN f32 secondary_weight(u32 plan) {
    return has_flag(plan, PLAN_SKIPS_SECONDARY) ? 0.0f : has_flag(plan, PLAN_DOUBLES_SECONDARY) ? 2.0f : 1.0f;
}

STRUCT(PlanPixels) {
    GBuffer gbuffer;
    Uvec2Input albedos;
    Reprojection reprojection;
    Uvec4Input history;
    u32 has_history;
    u32 is_raw; /* it has no history, so only what was just hidden counts as young */
    RayBudget budget;
    Uvec2Buffer motions; /* get their taps */
    U32Buffer plans;
    LightChanges changes;
};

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
    vec3 lifetimes = light_lifetimes(pass.changes, place);
    motion.lifetime = min(min(lifetimes.x, lifetimes.y), lifetimes.z);
    count_on_request(COUNTER_DISOCCLUDED, motion.taps == 0u && !is_sky(shown.geometry));
    pass.motions.at[slot] = pack_motion(motion);
    PixelPast past = pixel_past(pass.history, before, unpack_albedos(pass.albedos.at[slot]));
    if (pass.is_raw != 0u && motion.taps != 0u) past.frames = DISOCCLUDED_FRAMES;
    pass.plans.at[slot] = plan_pixel(pass.budget, pixel, shown, past);
}

STRUCT(ListExtraPaths) {
    Wave wave;
    U32Input plans;
    IndexQueue listed;
};

/* Kernel, over the wave's pixels: lists those whose plan has the wave's path, which is not their first. */
KERNEL_FN void list_extra_paths(ListExtraPaths pass, u32 number) {
    if (pass.wave.first_sample < (pass.plans.at[slot_at(band_pixel(pass.wave, number))] & PLAN_SAMPLES_MASK))
        queue_append(pass.listed, number);
}

#endif

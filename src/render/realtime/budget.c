#include "render/realtime/budget.h"

#include "render/back_ends.h"

enum { CUT_EXTRA_SAMPLES = 1, CUT_TWO_BOUNCES = 3, CUT_HALF_RATE = 4 };
enum { OVER_FRAMES_TO_CUT = 3, UNDER_FRAMES_TO_RESTORE = 60, SCALE_STEPS = 16 };

static constexpr double HEADROOM_MILLISECONDS = 1.5;
/* No CPU path-traces at a GPU's frame rate. Where the mode is left to us, it aims for this many times as long, which
 * is 30 frames a second by default. */
static constexpr double CPU_PATIENCE = 2.25;

static u32 bounce_penalty(const Budget *budget) {
    return clamp(budget->cuts, (u32)CUT_EXTRA_SAMPLES, (u32)CUT_TWO_BOUNCES) - CUT_EXTRA_SAMPLES;
}
static u32 steps_of(f32 scale) { return (u32)(scale * SCALE_STEPS + 0.5f); }

static u32 allowed_bounces(const Budget *budget, const Settings *settings, u32 rest_frames) {
    const RayBudgetSettings *rays = &settings->quality.ray_budget;
    if (settings->path_tracing.bounce_limit) return min(settings->path_tracing.bounce_limit, 1023u);
    if (!rest_frames) return rays->moving_bounces;
    u32 bounces = rest_frames > rays->settle_frames / 2 ? rays->static_bounces
                                                        : min(max(rays->moving_bounces + 1, 3u), rays->static_bounces);
    return max(bounces - min(bounce_penalty(budget), bounces), min(rays->moving_bounces, rays->static_bounces));
}

/* 0 if the settings do not fix it. */
static f32 fixed_scale(const Settings *settings) {
    const QualitySettings *quality = &settings->quality;
    if (dlss_scale(settings) > 0) return dlss_scale(settings);
    return quality->resolution_mode == RESOLUTION_FIXED ? quality->fixed_render_scale : 0;
}

static void choose_scale(Budget *budget, const Settings *settings, bool on_cpu, Allowance *allowance) {
    const QualitySettings *quality = &settings->quality;
    f32 fixed = fixed_scale(settings);
    bool dynamic = fixed <= 0 && (quality->resolution_mode == RESOLUTION_DYNAMIC ||
                                  (quality->resolution_mode == RESOLUTION_AUTO && on_cpu));
    allowance->largest_scale = dynamic ? quality->max_render_scale : fixed > 0 ? fixed : 1;
    allowance->scale = allowance->largest_scale;
    budget->scales = dynamic && budget->target_milliseconds > 0;
    if (!budget->scales) return;
    if (!budget->scale_steps) budget->scale_steps = on_cpu ? 1 : SCALE_STEPS;
    budget->scale_steps =
        clamp(budget->scale_steps, steps_of(quality->min_render_scale), steps_of(quality->max_render_scale));
    allowance->scale =
        clamp((f32)budget->scale_steps / SCALE_STEPS, quality->min_render_scale, quality->max_render_scale);
}

Allowance budget_allow(Budget *budget, const Settings *settings, const FrameRequest *request, bool on_cpu,
                       u32 rest_frames) {
    const QualitySettings *quality = &settings->quality;
    const RayBudgetSettings *rays = &quality->ray_budget;
    /* A picture at rest is let off its budget. The next change resumes at the scale that was last afforded. */
    if (!request->budget_control || request->raw)
        *budget = (Budget){.scale_steps = budget->scale_steps};
    else
        budget->target_milliseconds =
            (double)rays->target_gpu_ms * (on_cpu && quality->resolution_mode == RESOLUTION_AUTO ? CPU_PATIENCE : 1);

    Allowance allowance = {allowed_bounces(budget, settings, rest_frames), 1, 1, false, 1, 1};
    if (request->raw) return allowance;
    allowance.base_samples = allowance.max_samples = rest_frames ? rays->static_base_spp : rays->moving_spp;
    if (settings->path_tracing.adaptive_sampling && rest_frames && rest_frames >= rays->settle_frames &&
        budget->cuts < CUT_EXTRA_SAMPLES)
        allowance.max_samples =
            max(min(rays->static_max_spp, settings->path_tracing.max_adaptive_spp), allowance.base_samples);
    allowance.half_rate = quality->quality_profile == PROFILE_INTERACTIVE_GAME &&
                          (quality->secondary_shading_rate == SECONDARY_ADAPTIVE_HALF ||
                           (quality->secondary_shading_rate == SECONDARY_AUTO && budget->cuts >= CUT_HALF_RATE));
    choose_scale(budget, settings, on_cpu, &allowance);
    return allowance;
}

/* Says whether it took a step. */
static bool adjust_scale(Budget *budget, const QualitySettings *quality, double milliseconds) {
    u32 patience = max(quality->ray_budget.settle_frames, 1u), steps = budget->scale_steps;
    /* Time goes roughly with the pixels, so a frame that is far off says at once how far to go. */
    f32 fitting =
        (f32)steps * sqrt((f32)((budget->target_milliseconds - HEADROOM_MILLISECONDS) / (milliseconds + 1e-3)));
    if (budget->slow_frames >= patience || (budget->slow_frames >= 2 && fitting < 0.7f * (f32)steps))
        steps = min(steps - 1, (u32)max(fitting, 1.0f));
    if (budget->quick_frames >= 4 * patience && fitting >= (f32)steps + 1)
        steps++;
    else if (budget->quick_frames >= 2 && fitting > 1.5f * (f32)steps)
        steps = (u32)min(0.8f * fitting + 0.5f, (f32)SCALE_STEPS);
    steps = clamp(steps, steps_of(quality->min_render_scale), steps_of(quality->max_render_scale));
    if (steps == budget->scale_steps) return false;
    budget->scale_steps = steps;
    budget->slow_frames = budget->quick_frames = 0;
    return true;
}

void budget_measure(Budget *budget, const Settings *settings, uint64_t serial, uint64_t next_serial,
                    double milliseconds) {
    if (budget->target_milliseconds <= 0 || serial < budget->valid_from) return;
    bool over = milliseconds > budget->target_milliseconds,
         under = milliseconds < budget->target_milliseconds - HEADROOM_MILLISECONDS;
    budget->over_frames = over ? budget->over_frames + 1 : 0;
    budget->under_frames = under ? budget->under_frames + 1 : 0;
    budget->slow_frames = over ? budget->slow_frames + 1 : 0;
    budget->quick_frames = under ? budget->quick_frames + 1 : 0;
    if (budget->scales && adjust_scale(budget, &settings->quality, milliseconds)) {
        budget->valid_from = next_serial;
    } else if ((budget->over_frames >= OVER_FRAMES_TO_CUT && budget->cuts < CUT_HALF_RATE) ||
               (budget->under_frames >= UNDER_FRAMES_TO_RESTORE && budget->cuts)) {
        budget->cuts = over ? budget->cuts + 1 : budget->cuts - 1;
        budget->over_frames = budget->under_frames = 0;
        budget->valid_from = next_serial;
    }
}

void budget_describe(const Budget *budget, RenderStats *stats) {
    stats->extra_samples_allowed = budget->cuts < CUT_EXTRA_SAMPLES;
    stats->bounce_penalty = bounce_penalty(budget);
    stats->over_budget_frames = budget->over_frames;
    stats->under_budget_frames = budget->under_frames;
    stats->dynamic_resolution_active = budget->scales;
}

#include "render/back_ends.h"

u32 view_source(u32 debug_view) {
#define SOURCE(id, constant, key, label, source, show) source,
    static const u32 sources[] = {DEBUG_VIEWS(SOURCE)};
    return sources[debug_view];
}

static bool film_shows(u32 debug_view) {
    return view_source(debug_view) != SOURCE_FRAME || debug_view == VIEW_AMBIENT_OCCLUSION;
}

static Denoiser wanted_denoiser(const Settings *settings) {
    return settings->denoise.enabled ? settings->denoise.backend : DENOISER_OFF;
}

bool uses_oidn(const Settings *settings) {
    return wanted_denoiser(settings) == DENOISER_OIDN && settings->view.debug_view == VIEW_FINAL;
}

f32 dlss_scale(const Settings *settings) {
    static const f32 scales[] = {[UPSCALING_QUALITY] = 2.0f / 3,
                                 [UPSCALING_BALANCED] = 0.58f,
                                 [UPSCALING_PERFORMANCE] = 0.5f,
                                 [UPSCALING_ULTRA_PERFORMANCE] = 1.0f / 3};
    return wanted_denoiser(settings) == DENOISER_DLSS_RR ? scales[settings->denoise.dlss_mode] : 0;
}

static bool resamples(RenderMode mode) { return mode != MODE_BASELINE && mode != MODE_RTAO; }

/* An interactive profile, too, shows as a still the views that need none of its passes, and a picture for Open Image
 * Denoise, which takes independent samples. */
bool needs_film(const Settings *settings) {
    u32 view = settings->view.debug_view;
    bool shows_reuse = (view == VIEW_DIRECT_NEE || view == VIEW_INDIRECT) && resamples(settings->mode);
    return film_shows(view) && (settings->quality.quality_profile == PROFILE_REFERENCE_STILL || uses_oidn(settings) ||
                                (view != VIEW_FINAL && view != VIEW_AMBIENT_OCCLUSION && !shows_reuse));
}

static const char oidn_fallback[] = "Open Image Denoise works only on the final view.";

static void choose_for_still(const Settings *settings, RenderStats *stats) {
    stats->mode = MODE_BASELINE;
    stats->mode_fallback = settings->mode == MODE_BASELINE ? NULL
                           : uses_oidn(settings)
                               ? "Open Image Denoise takes the samples of the baseline path tracer."
                               : "A still, and a view of the scene's inputs, always use the baseline path tracer.";
    Denoiser wanted = wanted_denoiser(settings);
    stats->denoiser = uses_oidn(settings) ? DENOISER_OIDN : DENOISER_OFF;
    stats->denoiser_fallback = wanted == stats->denoiser ? NULL
                               : wanted == DENOISER_OIDN
                                   ? oidn_fallback
                                   : "No real-time denoiser runs on a still or on this debug view.";
}

static void choose_for_frame(const Settings *settings, bool raw, RenderStats *stats) {
    bool off = settings->quality.restir_backend == RESTIR_BACKEND_OFF;
    bool reference = settings->quality.quality_profile == PROFILE_REFERENCE_STILL;
    stats->mode = settings->view.debug_view == VIEW_AMBIENT_OCCLUSION ? MODE_RTAO
                  : resamples(settings->mode) && off                  ? MODE_BASELINE
                                                                      : settings->mode;
    stats->mode_fallback = stats->mode == settings->mode ? NULL
                           : stats->mode == MODE_RTAO    ? "The view shows ambient occlusion."
                                                         : "quality.restirBackend is off.";

    Denoiser wanted = wanted_denoiser(settings);
    stats->denoiser = denoiser_that_runs(wanted);
    stats->denoiser_fallback = NULL;
    if (wanted == DENOISER_OIDN || (reference && wanted == DENOISER_OFF)) stats->denoiser = DENOISER_INTERNAL;
    if (wanted == DENOISER_OIDN) stats->denoiser_fallback = oidn_fallback;
    if (stats->denoiser == DENOISER_NEURAL && (stats->mode == MODE_RTAO || !settings->quality.final_taa)) {
        stats->denoiser = DENOISER_RELAX;
        stats->denoiser_fallback = stats->mode == MODE_RTAO ? "The neural denoiser has not learnt ambient occlusion."
                                                            : "The neural denoiser needs quality.finalTaa.";
    }
    if (reference && wanted == DENOISER_OFF)
        stats->denoiser_fallback = "The view shows the inside of an interactive frame.";
    if (!raw) return;
    stats->denoiser = DENOISER_OFF;
    stats->denoiser_fallback = wanted != DENOISER_OFF ? "A raw frame is not denoised." : NULL;
}

void choose_back_ends(const Settings *settings, bool raw, RenderStats *stats) {
    if (needs_film(settings)) {
        choose_for_still(settings, stats);
    } else {
        choose_for_frame(settings, raw, stats);
    }
}

/* The commands that write pictures: render and merge. */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/options/terminal.h"
#include "output/output.h"
#include "output/part.h"
#include "session/status.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_FRAMES = 64, DEFAULT_CHECKPOINT_SECONDS = 60 };

static bool output_paths(const Options *options, Paths *paths, Error *error) {
    *paths = (Paths){options->outputs.at, options->outputs.count};
    PixelFormat format;
    for (size_t i = 0; i < paths->count; i++)
        if (!image_format_for(paths->at[i], &format, error)) return false;
    return paths->count || FAIL(error, ERROR_ARGUMENT, "%s needs -o FILE.", command_table[options->command].name);
}

static u32 sample_limit(const Options *options, const Settings *settings, const DeviceInfo *device) {
    if (options->given.spp || options->given.time || options->given.noise) return options->spp;
    if (options_set(options, "quality.referenceSpp=")) return settings->quality.reference_spp;
    return output_default_samples(settings, device);
}

static bool check_profile(const Options *options, const Settings *settings, Error *error) {
    if (settings->quality.quality_profile == PROFILE_REFERENCE_STILL)
        return !(options->given.frames || options->raw) ||
               FAIL(error, ERROR_ARGUMENT,
                    "--frames and --raw need an interactive profile, such as --profile interactive_game.");
    return !(options->given.spp || options->given.time || options->given.noise) ||
           FAIL(error, ERROR_ARGUMENT,
                "--spp, --time and --noise are for a reference still; an interactive profile takes --frames.");
}

static OutputRequest make_request(const Options *options, Rank rank) {
    return (OutputRequest){
        .seed = options->seed,
        .all_layers = options->layers,
        .transparent = options->transparent,
        .cryptomatte = options->cryptomatte,
        .light_groups = options->light_groups,
        .exr = {options->half, options->compression},
        .all_variants = options_all_variants(options),
        .seconds = options->time,
        .noise = (f32)options->noise,
        .uniform = options->uniform,
        .checkpoint_seconds = options->given.checkpoint_every ? options->checkpoint_every : DEFAULT_CHECKPOINT_SECONDS,
        .writes_unfinished = true,
        .overwrite = options->overwrite,
        .frames = options->given.frames ? options->frames : DEFAULT_FRAMES,
        .raw = options->raw,
        .variant = options->variant,
        .animation = options_animation(options),
        .start_seconds = (f32)options->at,
        .sequence = {.camera_path = options->camera_path,
                     .turntable = options->turntable,
                     .spin = options->spin,
                     .environment_spin = options->spin_environment,
                     .has_range = options->given.range,
                     .first = options->range[0],
                     .last = options->range[1],
                     .frames_a_second = options->given.fps ? (f32)options->fps : DEFAULT_FRAMES_A_SECOND},
        .part_index = rank.count ? rank.index : options->part[0],
        .part_count = rank.count ? rank.count : options->part[1],
        .ranks = rank.count > 0,
        .progress = progress_show,
    };
}

static void warn_of_fallbacks(const Options *options, const Viewport *viewport, Warnings *warnings) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    const Settings *settings = &viewport->settings;
    if (stats->mode_fallback && options->given.mode) warnings_add(warnings, "%s", stats->mode_fallback);
    if (!stats->denoiser_fallback || !options->given.denoiser) return;
    warnings_add(warnings, "%s", stats->denoiser_fallback);
    if (settings->quality.quality_profile == PROFILE_REFERENCE_STILL && settings->view.debug_view == VIEW_FINAL)
        warnings_add(warnings, "Give --profile interactive_game for %s, or denoise the still with --denoiser oidn.",
                     denoiser_choices[options->denoiser].name);
}

static json_t *describe_render(const Viewport *viewport, const OutputReport *report, double load_seconds) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    const DeviceInfo *device = device_info(viewport->device);
    json_t *how = json_pack(
        "{s:s, s:o, s:s, s:s, s:s, s:s, s:i, s:i, s:i, s:i}", "device", device_kind_name(device->kind), "deviceName",
        json_text(device->name), "tracer", tracer_name(device->tracer), "profile",
        profile_choices[viewport->settings.quality.quality_profile].name, "mode", mode_choices[stats->mode].name,
        "denoiser", denoiser_choices[stats->denoiser].name, "width", (int)report->width, "height", (int)report->height,
        "spp", (int)report->samples, "resumedSpp", (int)report->resumed_samples);
    json_t *outcome = json_pack(
        "{s:o, s:o, s:o, s:I, s:I, s:I, s:o, s:o, s:i, s:i, s:b}", "deviceFallback",
        device->reason[0] ? json_text(device->reason) : json_null(), "loadSeconds", json_float((f32)load_seconds),
        "renderSeconds", json_float((f32)report->render_seconds), "rays", (json_int_t)stats->total_rays,
        "nonFinitePixels", (json_int_t)report->non_finite_pixels, "nonFiniteSamples",
        (json_int_t)stats->total_non_finite_samples, "noise", json_float(output_noise(report)), "meteredExposure",
        json_float(viewport->metered_exposure != 0 ? viewport->metered_exposure : NAN), "written", (int)report->written,
        "skipped", (int)report->skipped, "interrupted", report->stopped);
    return json_merged(how, outcome);
}

static void tell_of_files(const OutputRequest *request, const OutputReport *report) {
    size_t count = json_array_size(report->files);
    if (!count) print_text(stdout, request->paths.at[0]);
    for (size_t i = 0; i < count; i++) {
        if (i) fputs(", ", stdout);
        print_text(stdout, json_string_value(json_array_get(report->files, i)));
    }
    if (count < report->written * request->paths.count && count == REPORTED_FILE_LIMIT) fputs(" and more", stdout);
}

static void tell_of_render(const Viewport *viewport, const OutputRequest *request, const OutputReport *report) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    const DeviceInfo *device = device_info(viewport->device);
    if (request->ranks && !report->joined && report->written == 1) {
        printf("Finished share %u/%u", request->part_index, request->part_count);
    } else if (report->written && !output_is_sequence(request)) {
        fputs("Wrote ", stdout);
        tell_of_files(request, report);
    } else {
        printf("Wrote %u frame%s and skipped %u as finished", report->written, report->written == 1 ? "" : "s",
               report->skipped);
    }
    printf(": %ux%u", report->width, report->height);
    if (stats->upscaling_active) printf(" from %ux%u", stats->render_width, stats->render_height);
    printf(", %u spp", report->samples);
    if (viewport->settings.quality.quality_profile != PROFILE_REFERENCE_STILL && request->frames > 1)
        printf(" in the last of %u frames", request->frames);
    if (report->resumed_samples) printf(" (%u resumed)", report->resumed_samples);
    if (is_finite(output_noise(report))) printf(", noise %.3g", (double)report->noise);
    if (stats->denoiser != DENOISER_OFF) printf(", denoiser %s", denoiser_choices[stats->denoiser].name);
    printf(", %.1f s on %s (%s).\n", report->render_seconds, device->name, tracer_name(device->tracer));
    if (device->reason[0]) printf("No GPU was used. %s\n", device->reason);
    if (viewport->metered_exposure != 0)
        printf("The display's exposure was metered at %+.1f EV; --set view.exposure=EV sets it.\n",
               (double)viewport->metered_exposure);
}

static bool report_render(const Options *options, Session *session, const OutputRequest *request, OutputReport *report,
                          double load_seconds, Error *error) {
    Viewport viewport;
    session_warnings(session, &report->warnings);
    if (!session_take_viewport(session, &viewport, error)) return false;
    warn_of_fallbacks(options, &viewport, &report->warnings);
    json_t *warnings = print_warnings(&report->warnings);
    bool ok = !options->json || print_result(options,
                                             json_with(describe_render(&viewport, report, load_seconds), "warnings",
                                                       json_incref(warnings)),
                                             error);
    if (!options->json) tell_of_render(&viewport, request, report);
    json_decref(warnings);
    session_release_viewport(session);
    return ok && (!report->stopped ||
                  FAIL(error, ERROR_CANCELLED, "Interrupted. The same command goes on from what was saved."));
}

/* A picture from a studio is for showing, so it is denoised unless a file wants the samples as they are. */
static bool denoise_by_default(const Options *options, Session *session, Paths paths, Error *error) {
    SessionStatus status;
    session_status(session, &status);
    const Settings *settings = &status.document.settings;
    bool denoises = status.document.studio != STUDIO_NONE && !options->given.denoiser &&
                    !options_set(options, "denoise.") && settings->quality.quality_profile == PROFILE_REFERENCE_STILL &&
                    settings->view.debug_view == VIEW_FINAL;
    session_status_free(&status);
    for (size_t i = 0; i < paths.count; i++) {
        PixelFormat format;
        denoises &= image_format_for(paths.at[i], &format, error) && format == PIXEL_RGBA8;
    }
    return !denoises ||
           session_act(session, NULL, error, "set_denoise", "{s:b, s:s}", "enabled", true, "backend", "oidn");
}

static bool render_and_report(const Options *options, const Headless *headless, OutputRequest request,
                              double started_at, Error *error) {
    Viewport viewport; /* taking it uploads the scene, which is part of loading */
    if (!session_take_viewport(headless->session, &viewport, error)) return false;
    session_release_viewport(headless->session);
    if (!check_profile(options, &viewport.settings, error)) return false;
    double load_seconds = clock_seconds() - started_at;
    Progress progress = {.label = "Rendering"};
    f32 pivot[3] = {(f32)options->target[0], (f32)options->target[1], (f32)options->target[2]};
    request.context = &progress;
    request.sequence.pivot = options->given.target ? pivot : NULL;
    request.samples = sample_limit(options, &viewport.settings, device_info(headless->device));
    catch_interrupts();
    OutputReport report;
    bool ok = output_render(headless->session, &request, &report, error);
    progress_end(&progress);
    ok = ok && report_render(options, headless->session, &request, &report, load_seconds, error);
    output_report_free(&report);
    return ok;
}

bool run_render(Invocation *invocation, Error *error) {
    double started_at = clock_seconds();
    Options *options = &invocation->options;
    Rank rank = rank_from_environment();
    if (!options->given.gpu) options->gpu = rank.index_on_machine;
    OutputRequest request = make_request(options, options->given.part ? (Rank){} : rank);
    if (options->given.part && options->part[0] >= options->part[1])
        return FAIL(error, ERROR_ARGUMENT, "There is no part %u/%u: parts count from 0.", options->part[0],
                    options->part[1]);
    Headless headless = {};
    bool ok = output_paths(options, &request.paths, error) && open_with_progress(&headless, options, error) &&
              denoise_by_default(options, headless.session, request.paths, error) &&
              render_and_report(options, &headless, request, started_at, error);
    headless_close(&headless);
    return ok;
}

bool run_merge(Invocation *invocation, Error *error) {
    const Options *options = &invocation->options;
    Paths outputs;
    RenderResult result = {};
    Warnings warnings = {};
    bool ok = output_paths(options, &outputs, error) &&
              parts_merge((Paths){options->operands.at, options->operands.count}, &result, &warnings, error) &&
              paths_prepare(outputs, error) && render_result_write(&result, outputs, (Stamps){}, NULL, error) &&
              print_result(options,
                           json_pack("{s:i, s:i, s:i, s:i}", "parts", (int)options->operands.count, "width",
                                     (int)result.layers[LAYER_BEAUTY].width, "height",
                                     (int)result.layers[LAYER_BEAUTY].height, "spp", (int)result.samples),
                           error);
    json_decref(print_warnings(&warnings));
    render_result_free(&result);
    return ok;
}

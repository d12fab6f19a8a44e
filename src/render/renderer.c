#include "base/clock.h"
#include "render/back_ends.h"
#include "render/state.h"

/* What a call spends on a still, if it may choose. */
static constexpr double STILL_SLICE_MILLISECONDS = 50;

Renderer *renderer_create(Device *device, Error *error) {
    Renderer *renderer;
    if (ALLOCATE(renderer, 1, error)) renderer->device = device;
    return renderer;
}

void renderer_free(Renderer *renderer) {
    if (!renderer) return;
    Device *device = renderer->device;
    device_finish(device, &(Error){});
    /* They must not reach the device's next renderer. */
    for (DeviceReport report; device_take_report(device, &report);) continue;
    device_scene_free(renderer->scene, device);
    film_free(&renderer->film, device);
    film_free(&renderer->side_film, device);
    realtime_free(&renderer->realtime, device);
    buffer_free(device, &renderer->display);
    device_display_free(&renderer->display_program, device);
    free(renderer);
}

static bool is_reference(const Settings *settings) {
    return settings->quality.quality_profile == PROFILE_REFERENCE_STILL;
}

/* Builds the BVHs of a scene that has just been uploaded. The kernels that its first picture needs compile meanwhile.
 */
static bool build_scene(Renderer *renderer, Error *error) {
    if (renderer->scene->geometry.acceleration) return true;
    const Settings *settings = &renderer->settings;
    FrameRequest request = renderer->request;
    renderer->request = (FrameRequest){.width = 1, .height = 1};
    if (needs_film(settings)) {
        film_precompile(renderer_job(renderer), is_reference(settings) ? settings->quality.reference_spp : 0);
    } else {
        film_precompile(renderer_side_job(renderer), 0); /* it meters the light first */
        realtime_precompile(
            &(RealtimeJob){.job = renderer_job(renderer), .settings = settings, .request = &renderer->request});
    }
    renderer->request = request;
    return device_scene_build(renderer->scene, renderer->device, error);
}

bool renderer_set_scene(Renderer *renderer, const Scene *scene, const Settings *settings, Error *error) {
    DeviceScene *uploaded = device_scene_create(renderer->device, scene, settings, error),
                *last_scene = renderer->scene;
    if (!uploaded) return false;
    Settings last_settings = renderer->settings;
    renderer->scene = uploaded;
    renderer->settings = *settings;
    if (!build_scene(renderer, error)) {
        device_scene_free(uploaded, renderer->device);
        renderer->scene = last_scene;
        renderer->settings = last_settings;
        return false;
    }
    device_scene_free(last_scene, renderer->device);
    renderer->previous_camera = settings->camera;
    renderer->request = (FrameRequest){};
    renderer->resets = HISTORY_ALL;
    renderer->signal_scale = 0;
    renderer->sample_milliseconds = 0;
    device_scene_count(uploaded, &renderer->stats);
    return true;
}

void renderer_invalidate(Renderer *renderer, SceneChange change, u32 index) {
    if (renderer->scene) device_scene_note(renderer->scene, change, index);
    renderer->stats.converged = false;
}

void renderer_reset(Renderer *renderer, u32 domains) {
    renderer->resets |= domains;
    renderer->stats.converged = false;
}

bool renderer_has_picture(const Renderer *renderer, Error *error) {
    return renderer->request.width || FAIL(error, ERROR_ARGUMENT, "No frame of this scene has been rendered yet.");
}

/* A still that was ordered with its own count of samples must not depend on the edits that led to its scene. */
static bool starts_finished_still(const Renderer *renderer) {
    return is_reference(&renderer->settings) && renderer->request.sample_limit &&
           (has_flag(renderer->resets, HISTORY_ACCUMULATION) || renderer->scene->changes);
}

bool renderer_upload_changes(Renderer *renderer, bool time_passes, Error *error) {
    SceneNews news;
    UploadOptions options = {.time_passes = time_passes, .leaves_no_patches = starts_finished_still(renderer)};
    /* A still's light does not depend on the display: its background is converted when it is shown. */
    if (!renderer->shows_film) options.backdrop_encoding = renderer->stats.encoding;
    bool ok = device_scene_update(renderer->scene, renderer->device, &renderer->settings, options, &news, error) &&
              build_scene(renderer, error);
    renderer->resets |= news.spoiled_history;
    renderer->scene_moved |= news.moved;
    if (news.spoiled_history) device_scene_count(renderer->scene, &renderer->stats);
    return ok;
}

static FrameNote *note_of(Renderer *renderer, uint64_t serial) {
    return &renderer->notes[serial % COUNT_OF(renderer->notes)];
}

static void take_report(Renderer *renderer, const DeviceReport *report) {
    RenderStats *stats = &renderer->stats;
    FrameNote note = *note_of(renderer, report->tag);
    FrameMeasurements *measured = &stats->measured;
    *measured =
        (FrameMeasurements){.serial = report->tag, .pass_count = report->span_count, .has_counters = note.counters};
    for (u32 i = 0; i < report->span_count; i++) {
        measured->passes[i] = (PassTime){report->spans[i].name, report->spans[i].milliseconds};
        measured->milliseconds += report->spans[i].milliseconds;
    }
    for (u32 i = 0; i < COUNTER_COUNT; i++)
        measured->counters[i] =
            (double)report->counters[i] / (i >= COUNTER_CONTRIBUTION_INPUT_ENERGY ? (double)ENERGY_UNITS : 1);
    for (u32 i = 0; i < RAY_COUNTER_COUNT; i++) stats->total_rays += report->counters[i];
    stats->total_non_finite_samples += report->counters[COUNTER_NON_FINITE];
    stats->recent[measured->serial % RECENT_FRAME_COUNT] = *measured;
    if (note.samples) renderer->sample_milliseconds = measured->milliseconds / note.samples;
    if (note.interactive)
        budget_measure(&renderer->realtime.budget, &renderer->settings, report->tag, stats->frame_serial + 1,
                       measured->milliseconds);
}

static void take_reports(Renderer *renderer) {
    for (DeviceReport report; device_take_report(renderer->device, &report);)
        if (report.tag != SIDE_WORK_TAG) take_report(renderer, &report);
}

bool renderer_finish(Renderer *renderer, Error *error) {
    bool ok = device_finish(renderer->device, error);
    take_reports(renderer);
    return ok;
}

const RenderStats *renderer_stats(const Renderer *renderer) { return &renderer->stats; }

static u32 samples_to_add(const Renderer *renderer, const RenderJob *job, u32 limit) {
    u32 room = limit - min(renderer->film.sample_count, limit), wanted = renderer->request.samples;
    if (renderer->settings.path_tracing.freeze_accumulation && renderer->film.sample_count) return 0;
    if (!is_reference(&renderer->settings)) wanted = 1;
    if (!wanted) { /* a picture that has just changed should show soon */
        double fitting =
            renderer->sample_milliseconds > 0 ? STILL_SLICE_MILLISECONDS / renderer->sample_milliseconds : 1;
        wanted = (u32)clamp((f32)fitting, 1.0f, min((f32)renderer->film.sample_count + 1.0f, 1024.0f));
        if (renderer->request.defers_display) wanted = film_full_waves(&renderer->film, job, wanted);
    }
    return min(film_whole_count(&renderer->film, wanted), room);
}

static bool still_frame(Renderer *renderer, FrameNote *note, Error *error) {
    const FrameRequest *request = &renderer->request;
    const Settings *settings = &renderer->settings;
    Film *film = &renderer->film;
    realtime_free(&renderer->realtime, renderer->device);
    if ((has_flag(renderer->resets, HISTORY_ACCUMULATION) || !film->width) &&
        !film_start(film, renderer->device, request->width, request->height, request->layers, request->first_sample,
                    error))
        return false;
    u32 limit = !is_reference(settings) ? settings->path_tracing.max_accum_samples
                : request->sample_limit ? request->sample_limit
                                        : settings->quality.reference_spp;
    RenderJob job = renderer_job(renderer);
    if (request->transparent_background) job.parameters.frame.flags |= FRAME_HIDES_BACKGROUND;
    bool is_guided = is_reference(settings) && settings->view.debug_view == VIEW_FINAL;
    film->adapts = is_guided && request->adaptive;
    if (is_guided && request->sample_limit && !film->sample_count && !film_reserve(film, job, limit, error))
        return false;
    note->samples = samples_to_add(renderer, &job, request->pause_at ? min(request->pause_at, limit) : limit);
    if (!film_add(film, job, note->samples, is_guided ? limit : 0, error) ||
        (!request->defers_display && !renderer_show_still(renderer, job, error)))
        return false;

    RenderStats *stats = &renderer->stats;
    stats->render_width = film->width;
    stats->render_height = film->height;
    stats->render_scale = 1;
    stats->samples_per_pixel = stats->max_samples_per_pixel = note->samples;
    stats->bounces = job.parameters.frame.max_bounces;
    stats->accumulated_samples = film->sample_count;
    stats->refined_samples = 0;
    stats->is_refining = false;
    stats->converged = film->sample_count >= limit || settings->path_tracing.freeze_accumulation;
    stats->half_rate_secondary = stats->taa_active = stats->upscaling_active = stats->dynamic_resolution_active =
        stats->camera_cut = false;
    return true;
}

static bool interactive_step(Renderer *renderer, FrameNote *note, Error *error) {
    const Settings *settings = &renderer->settings;
    RenderStats *stats = &renderer->stats;
    bool may_refine = !renderer->request.only_frames && !settings->path_tracing.freeze_accumulation &&
                      settings->quality.sharpen_strength <= 0;
    if (may_refine && stats->converged && !renderer->resets && !renderer->scene_moved &&
        realtime_can_refine(&renderer->realtime) &&
        stats->accumulated_samples >= settings->path_tracing.max_accum_samples) {
        bool ok = realtime_refine(&renderer->realtime, &renderer->film, renderer_job(renderer),
                                  settings->quality.reference_spp, error);
        stats->refined_samples = renderer->film.sample_count;
        stats->is_refining = stats->refined_samples < settings->quality.reference_spp;
        return ok;
    }
    film_free(&renderer->film, renderer->device);
    note->interactive = true;
    RealtimeJob job = {renderer_job(renderer), &renderer->settings, &renderer->request, renderer->resets,
                       renderer->scene_moved};
    if (!realtime_frame(&renderer->realtime, &job, stats, error)) return false;
    stats->refined_samples = 0;
    stats->is_refining = may_refine && stats->converged && realtime_can_refine(&renderer->realtime);
    return true;
}

static void count_frame_memory(const Renderer *renderer, MemoryUse *memory) {
    memory->history = film_bytes(&renderer->film) + film_bytes(&renderer->side_film) + buffer_size(renderer->display);
    memory->scratch = graph_scratch_bytes(&renderer->film.graph) + graph_scratch_bytes(&renderer->side_film.graph);
    realtime_count_memory(&renderer->realtime, memory);
}

/* Takes over the settings and the request, and notes the history that they spoil. */
static void accept(Renderer *renderer, const Settings *settings, const FrameRequest *request) {
    const FrameRequest *last = &renderer->request;
    Settings moved = renderer->settings;
    moved.camera = settings->camera;
    if (settings_changed_domains(&renderer->settings, &moved))
        renderer->previous_camera = last->width ? renderer->settings.camera : settings->camera;
    renderer->resets |= settings_changed_domains(&renderer->settings, settings);
    if (request->width != last->width || request->height != last->height || request->seed != last->seed ||
        request->raw != last->raw || length(request->region - last->region) > 0)
        renderer->resets = HISTORY_ALL;
    if (request->first_sample != last->first_sample || request->layers != last->layers ||
        request->adaptive != last->adaptive || request->light_groups != last->light_groups ||
        request->transparent_background != last->transparent_background)
        renderer->resets |= HISTORY_ACCUMULATION;
    renderer->settings = *settings;
    renderer->request = *request;
}

static bool choose_signal_scale(Renderer *renderer, Error *error) {
    if (renderer->shows_film || renderer->signal_scale > 0) return true;
    MeterReading reading;
    if (!renderer_meter(renderer, &renderer->settings, renderer->request.width, renderer->request.height, &reading,
                        error))
        return false;
    renderer->signal_scale = exp2(meter_rescue_exposure(reading));
    return true;
}

static bool prepare_display(Renderer *renderer, Error *error) {
    RenderStats *stats = &renderer->stats;
    PreparedView prepared;
    stats->display = view_display(&renderer->settings.view);
    stats->view_choice = view_choice(&renderer->settings.view);
    stats->png_16_bits = renderer->settings.view.png_16_bits;
    if (!display_prepare(&stats->display, stats->view_choice, &prepared, error)) return false;
    stats->encoding = prepared.encoding;
    return device_display_update(&renderer->display_program, renderer->device, prepared.program, error);
}

static bool prepare_scene(Renderer *renderer, Error *error) {
    renderer->shows_film = needs_film(&renderer->settings);
    choose_back_ends(&renderer->settings, renderer->request.raw, &renderer->stats);
    return prepare_display(renderer, error) && renderer_upload_changes(renderer, !renderer->shows_film, error);
}

bool renderer_prepare_still(Renderer *renderer, const Settings *settings, const FrameRequest *request, Error *error) {
    if (!renderer->scene || !needs_film(settings)) return true;
    accept(renderer, settings, request);
    bool ok = prepare_scene(renderer, error) && renderer_finish(renderer, error);
    renderer->request = (FrameRequest){}; /* there is no picture yet */
    return ok;
}

static bool run_frame(Renderer *renderer, Error *error) {
    RenderStats *stats = &renderer->stats;
    const FrameRequest *request = &renderer->request;
    if (!prepare_scene(renderer, error) || !choose_signal_scale(renderer, error) ||
        !buffer_resize(renderer->device, &renderer->display, (size_t)request->width * request->height * sizeof(u32),
                       error))
        return false;
    FrameNote *note = note_of(renderer, ++stats->frame_serial);
    *note = (FrameNote){.counters = request->counters};
    stats->output_width = request->width;
    stats->output_height = request->height;
    stats->reset_domains = renderer->resets;
    if (!(renderer->shows_film ? still_frame(renderer, note, error) : interactive_step(renderer, note, error)))
        return false;
    renderer->resets = 0;
    renderer->scene_moved = false;

    stats->ray_queues_active = uses_wavefront(renderer->device, renderer->settings.path_tracing.scheduler);
    count_frame_memory(renderer, &stats->memory);
    if (request->budget_control) device_expect_edits(renderer->device);
    return device_submit(renderer->device, stats->frame_serial, error);
}

bool renderer_frame(Renderer *renderer, const Settings *settings, const FrameRequest *request, Error *error) {
    if (!renderer->scene) return FAIL(error, ERROR_ARGUMENT, "The renderer has no scene.");
    if (request->width - 1 >= IMAGE_SIZE_LIMIT || request->height - 1 >= IMAGE_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "A picture of %u x %u pixels is not possible: each side may have 1 to %d.",
                    request->width, request->height, IMAGE_SIZE_LIMIT);
    double start = clock_seconds(), waited = device_wait_seconds(renderer->device);
    double compiled = device_compile_seconds(renderer->device);
    accept(renderer, settings, request);
    bool ok = run_frame(renderer, error);
    if (!ok) renderer->request = (FrameRequest){}; /* there is no picture, and the next frame starts afresh */
    take_reports(renderer);
    renderer->stats.wait_milliseconds = 1e3 * (device_wait_seconds(renderer->device) - waited);
    renderer->stats.compile_milliseconds = 1e3 * (device_compile_seconds(renderer->device) - compiled);
    renderer->stats.host_milliseconds = 1e3 * (clock_seconds() - start) - renderer->stats.wait_milliseconds;
    return ok;
}

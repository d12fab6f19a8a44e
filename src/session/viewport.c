/* The viewport: updating the renderer to the newest document, and giving one thread at a time the use of it. */
#include "session/internal.h"

#include "render/back_ends.h"

#include <string.h>

static const double long_job_seconds = 0.5; /* a query does not wait for a viewport that has been held this long */

bool session_use_device(Session *session, Device *device, Error *error) {
    session_end_job(session);
    Renderer *renderer = device ? renderer_create(device, error) : NULL;
    if (device && !renderer) return false;
    ticket_lock_take(&session->viewport_lock);
    if (session->renderer) renderer_free(session->renderer);
    session->device = device;
    session->renderer = renderer;
    session->renderer_has_scene = false;
    session->own_frame = session->own_serial = 0;
    session->was_budgeted = session->was_coarse = false;
    pthread_mutex_lock(&session->lock);
    session->has_device = device != NULL;
    session->device_info = device ? *device_info(device) : (DeviceInfo){};
    session->stats = (RenderStats){};
    session->is_uploaded = false;
    session_note_change(session, &session->history.present);
    pthread_mutex_unlock(&session->lock);
    ticket_lock_release(&session->viewport_lock);
    return true;
}

void session_set_window_size(Session *session, u32 width, u32 height) {
    pthread_mutex_lock(&session->lock);
    if (width != session->window_width || height != session->window_height) {
        session->window_width = width;
        session->window_height = height;
        session_note_change(session, &session->history.present);
    }
    pthread_mutex_unlock(&session->lock);
}

void session_set_interface_times(Session *session, InterfaceTimes times) {
    pthread_mutex_lock(&session->lock);
    session->interface_times = times;
    pthread_mutex_unlock(&session->lock);
}

InterfaceTimes session_interface_times(Session *session) {
    pthread_mutex_lock(&session->lock);
    InterfaceTimes times = session->interface_times;
    pthread_mutex_unlock(&session->lock);
    return times;
}

void session_output_size(const Session *session, const Document *document, u32 *width, u32 *height) {
    const Scene *scene = document->asset->scene;
    bool on_gpu = session->device_info.kind == DEVICE_VULKAN && !session->device_info.software;
    uvec2 size = on_gpu ? uvec2(1920, 1080) : uvec2(960, 540);
    if (scene->film_aspect > 0) /* the largest picture of that shape within the usual one */
        size = uvec2(min(size.x, u32(f32(size.y) * scene->film_aspect + 0.5f)),
                     min(size.y, u32(f32(size.x) / scene->film_aspect + 0.5f)));
    if (scene->film_width && scene->film_height) size = uvec2(scene->film_width, scene->film_height);
    if (session->window_width && session->window_height) size = uvec2(session->window_width, session->window_height);
    OutputSettings output = document_output(document);
    *width = clamp(output.width ? output.width : size.x, 1u, u32(IMAGE_SIZE_LIMIT));
    *height = clamp(output.height ? output.height : size.y, 1u, u32(IMAGE_SIZE_LIMIT));
}

static bool upload(Session *session, const LiveScene *live, Error *error) {
    Settings settings = live_scene_settings(live);
    if (session->renderer && !renderer_set_scene(session->renderer, live_scene_scene(live), &settings, error))
        return false;
    session->renderer_has_scene = session->renderer != NULL;
    return true;
}

bool session_update_scene(Session *session, const Document *document, Error *error) {
    if (session->live && documents_share_scene(live_scene_document(session->live), document))
        return live_scene_update(session->live, document, session->renderer_has_scene ? session->renderer : NULL,
                                 error) &&
               (session->renderer_has_scene || upload(session, session->live, error));
    LiveScene *live = live_scene_create(document, error);
    if (!live || !upload(session, live, error)) {
        live_scene_free(live);
        return false;
    }
    live_scene_free(session->live);
    session->live = live;
    return true;
}

bool session_show_document(Session *session, const Document *document, Error *error) {
    return (!session->renderer || !needs_metering(document) || session_meter_scene(session, document, error)) &&
           session_update_scene(session, document, error);
}

/* Gives false, for `return`. */
static bool fail_and_save_recovery(Session *session, Error *error) {
    Error unsaved;
    bool saved = false;
    if (error->id == ERROR_DEVICE || error->id == ERROR_OUT_OF_MEMORY) session_save_recovery(session, &saved, &unsaved);
    if (!saved) return false;
    Error cause = *error;
    pthread_mutex_lock(&session->lock);
    error_set(error, cause.id, "%.600s The unsaved edits are in %s.", cause.message,
              json_string_value(session->recovery_path));
    pthread_mutex_unlock(&session->lock);
    return false;
}

/* In the resolution mode `auto`, a settled picture gets its full size and all its bounces. */
static bool rest_lifts_budget(const QualitySettings *quality) { return quality->resolution_mode == RESOLUTION_AUTO; }

/* With both locks held. A window's frames follow the time budget. Once lifted, that stays so until the next change. */
static bool wants_budget_control(const Session *session) {
    const QualitySettings *quality = &session->history.present.settings.quality;
    bool at_rest = session->shown_serial >= session->restart_serial &&
                   (!session->was_budgeted || session->stats.accumulated_samples > quality->ray_budget.settle_frames);
    return session->window_width && !(at_rest && rest_lifts_budget(quality));
}

bool session_lift_budget(const Session *session, Viewport *viewport) {
    if (!rest_lifts_budget(&viewport->settings.quality) || viewport->settings.path_tracing.freeze_accumulation)
        return false;
    viewport->request.budget_control = false;
    return session->was_budgeted;
}

static Viewport viewport_of(const Session *session, FrameRequest request) {
    const Document *shown = live_scene_document(session->live);
    return (Viewport){.renderer = session->renderer,
                      .document = shown,
                      .scene = live_scene_scene(session->live),
                      .settings = live_scene_settings(session->live),
                      .request = request,
                      .device = session->device,
                      .metered_exposure = document_added_exposure(shown),
                      .scene_path = shown->asset->path,
                      .project_path = document_path(shown)};
}

bool session_take_viewport(Session *session, Viewport *viewport, Error *error) {
    ticket_lock_take(&session->viewport_lock);
    pthread_mutex_lock(&session->lock);
    Document document = document_retain(&session->history.present);
    FrameRequest request = {.camera_history = session->camera_history, .budget_control = wants_budget_control(session)};
    session_output_size(session, &document, &request.width, &request.height);
    uint64_t serial = session->serial;
    u32 resets = session->resets;
    session->resets = 0;
    pthread_mutex_unlock(&session->lock);

    if (session->renderer && resets) renderer_reset(session->renderer, resets);
    bool ok = session_show_document(session, &document, error);
    document_release(&document);
    if (!ok) {
        ticket_lock_release(&session->viewport_lock);
        return fail_and_save_recovery(session, error);
    }
    session->taken_serial = serial;
    *viewport = viewport_of(session, request);
    return true;
}

bool session_pose_viewport(Session *session, const Document *document, Viewport *viewport, Error *error) {
    session->taken_serial = 0;
    if (!session_show_document(session, document, error)) return fail_and_save_recovery(session, error);
    *viewport = viewport_of(session, viewport->request);
    return true;
}

static bool same_warnings(const Warnings *a, const Warnings *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = strcmp(a->at[i], b->at[i]) == 0;
    return same;
}

static void publish_stats(Session *session) {
    const RenderStats *stats = renderer_stats(session->renderer);
    pthread_mutex_lock(&session->lock);
    if (stats->frame_serial != session->stats.frame_serial && session->taken_serial == session->serial)
        session->camera_history = CAMERA_HISTORY_AUTO;
    session->stats = *stats;
    session->stats.warnings = (Warnings){};
    session->shown_serial = stats->frame_serial == session->own_frame ? session->own_serial : 0;
    session->is_uploaded = session->renderer_has_scene;
    if (!same_warnings(&session->renderer_warnings, &stats->warnings)) {
        warnings_free(&session->renderer_warnings);
        for (size_t i = 0; i < stats->warnings.count; i++)
            warnings_add(&session->renderer_warnings, "%s", stats->warnings.at[i]);
    }
    pthread_mutex_unlock(&session->lock);
}

void session_release_viewport(Session *session) {
    if (session->renderer) publish_stats(session);
    ticket_lock_release(&session->viewport_lock);
}

static bool fail_without_device(Error *error) {
    return FAIL(error, ERROR_UNSUPPORTED, "There is no device to render on.");
}

bool session_take_renderer(Session *session, Viewport *viewport, Error *error) {
    if (!session_take_viewport(session, viewport, error)) return false;
    if (viewport->renderer) return true;
    session_release_viewport(session);
    return fail_without_device(error);
}

bool session_borrow_viewport(Session *session, Viewport *viewport) {
    Error ignored;
    return ticket_lock_seconds_held(&session->viewport_lock) < long_job_seconds &&
           session_take_renderer(session, viewport, &ignored);
}

static bool has_own_settings(const Session *session, const Viewport *viewport) {
    Settings own = live_scene_settings(session->live);
    return !field_differs(&(Field)INCLUDE_FIELDS(settings_fields), &own, &viewport->settings);
}

bool session_has_frame(const Session *session, const Viewport *viewport) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    return session->own_serial == session->taken_serial && session->own_frame == stats->frame_serial &&
           stats->output_width == viewport->request.width && stats->output_height == viewport->request.height &&
           has_own_settings(session, viewport);
}

bool session_prepare_still(Session *session, const Viewport *viewport, Error *error) {
    return renderer_prepare_still(viewport->renderer, &viewport->settings, &viewport->request, error) ||
           fail_and_save_recovery(session, error);
}

bool session_frame(Session *session, const Viewport *viewport, Error *error) {
    if (!viewport->renderer) return fail_without_device(error);
    FrameRequest request = viewport->request;
    request.layers |= uses_oidn(&viewport->settings);
    /* The blotches of coarse frames would take dozens of frames to fade. A fresh start is better within four. */
    if (session->was_coarse && !request.budget_control) renderer_reset(viewport->renderer, HISTORY_DENOISER);
    if (!renderer_frame(viewport->renderer, &viewport->settings, &request, error))
        return fail_and_save_recovery(session, error);
    const RenderStats *stats = renderer_stats(viewport->renderer);
    session->was_budgeted = request.budget_control;
    session->was_coarse =
        stats->dynamic_resolution_active && 2 * stats->render_scale <= viewport->settings.quality.max_render_scale;
    if (!request.layers || has_flag(stats->reset_domains, HISTORY_ACCUMULATION)) {
        composite_free(&session->denoised);
        session->denoised_samples = 0;
    }
    if (has_own_settings(session, viewport)) {
        session->own_frame = stats->frame_serial;
        session->own_serial = session->taken_serial;
    }
    return true;
}

bool session_refresh(Session *session, const Viewport *viewport, Error *error) {
    return session_has_frame(session, viewport) ||
           (session_frame(session, viewport, error) && renderer_finish(viewport->renderer, error));
}

void session_catch_up(Session *session) {
    pthread_mutex_lock(&session->lock);
    bool current = session->shown_serial == session->serial;
    pthread_mutex_unlock(&session->lock);
    Viewport viewport;
    Error ignored;
    if (current || !session_borrow_viewport(session, &viewport)) return;
    session_refresh(session, &viewport, &ignored);
    session_release_viewport(session);
}

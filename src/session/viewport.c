/* Bringing the renderer up to the newest document, and lending it out. */
#include "session/internal.h"

#include "render/back_ends.h"

#include <string.h>

bool editor_use_device(Editor *editor, Device *device, Error *error) {
    Renderer *renderer = device ? renderer_create(device, error) : NULL;
    if (device && !renderer) return false;
    turn_lock_take(&editor->viewport_lock);
    if (editor->renderer) renderer_free(editor->renderer);
    editor->device = device;
    editor->renderer = renderer;
    editor->renderer_has_scene = false;
    editor->plain_frame = editor->plain_serial = 0;
    pthread_mutex_lock(&editor->lock);
    editor->has_device = device != NULL;
    editor->device_info = device ? *device_info(device) : (DeviceInfo){};
    editor->stats = (RenderStats){};
    editor->is_uploaded = false;
    editor_note_change(editor, &editor->history.present);
    pthread_mutex_unlock(&editor->lock);
    turn_lock_release(&editor->viewport_lock);
    return true;
}

void editor_set_window_size(Editor *editor, u32 width, u32 height) {
    pthread_mutex_lock(&editor->lock);
    if (width != editor->window_width || height != editor->window_height) {
        editor->window_width = width;
        editor->window_height = height;
        editor_note_change(editor, &editor->history.present);
    }
    pthread_mutex_unlock(&editor->lock);
}

void editor_output_size(const Editor *editor, const Document *document, u32 *width, u32 *height) {
    const Scene *scene = document->stage->scene;
    bool on_gpu = editor->device_info.kind == DEVICE_VULKAN && !editor->device_info.software;
    uvec2 size = on_gpu ? uvec2(1920, 1080) : uvec2(960, 540);
    if (scene->film_aspect > 0) /* the largest picture of that shape within the usual one */
        size = uvec2(min(size.x, u32(f32(size.y) * scene->film_aspect + 0.5f)),
                     min(size.y, u32(f32(size.x) / scene->film_aspect + 0.5f)));
    if (scene->film_width && scene->film_height) size = uvec2(scene->film_width, scene->film_height);
    if (editor->window_width && editor->window_height) size = uvec2(editor->window_width, editor->window_height);
    OutputSettings output = document_output(document);
    *width = clamp(output.width ? output.width : size.x, 1u, u32(IMAGE_SIZE_LIMIT));
    *height = clamp(output.height ? output.height : size.y, 1u, u32(IMAGE_SIZE_LIMIT));
}

static bool upload(Editor *editor, const LiveScene *live, Error *error) {
    Settings settings = live_scene_settings(live);
    if (editor->renderer && !renderer_set_scene(editor->renderer, live_scene_scene(live), &settings, error))
        return false;
    editor->renderer_has_scene = editor->renderer != NULL;
    return true;
}

bool editor_update_scene(Editor *editor, const Document *document, Error *error) {
    if (editor->live && live_scene_document(editor->live)->stage == document->stage)
        return live_scene_update(editor->live, document, editor->renderer_has_scene ? editor->renderer : NULL, error) &&
               (editor->renderer_has_scene || upload(editor, editor->live, error));
    LiveScene *live = live_scene_create(document, error);
    if (!live || !upload(editor, live, error)) {
        live_scene_free(live);
        return false;
    }
    live_scene_free(editor->live);
    editor->live = live;
    return true;
}

bool editor_show_document(Editor *editor, const Document *document, Error *error) {
    return (!editor->renderer || !needs_metering(document) || editor_meter_scene(editor, document, error)) &&
           editor_update_scene(editor, document, error);
}

/* Gives false, for `return`. */
static bool rescue_edits(Editor *editor, Error *error) {
    Error unsaved;
    bool saved = false;
    if (error->id == ERROR_DEVICE || error->id == ERROR_OUT_OF_MEMORY) editor_save_recovery(editor, &saved, &unsaved);
    if (!saved) return false;
    Error cause = *error;
    pthread_mutex_lock(&editor->lock);
    error_set(error, cause.id, "%.600s The unsaved edits are in %s.", cause.message,
              json_string_value(editor->recovery_path));
    pthread_mutex_unlock(&editor->lock);
    return false;
}

/* With the lock held. Speed matters while things change. Where the resolution is left to us, a picture that has come to
 * rest gets its full size and all its bounces, however long its frames then take. */
static bool wants_budget_control(const Editor *editor) {
    const QualitySettings *quality = &editor->history.present.settings.quality;
    bool at_rest = editor->shown_serial >= editor->restless_serial &&
                   editor->stats.accumulated_samples > quality->ray_budget.settle_frames;
    return editor->window_width && !(at_rest && quality->resolution_mode == RESOLUTION_AUTO);
}

bool editor_take_viewport(Editor *editor, Viewport *viewport, Error *error) {
    turn_lock_take(&editor->viewport_lock);
    pthread_mutex_lock(&editor->lock);
    Document document = document_retain(&editor->history.present);
    FrameRequest request = {.camera_history = editor->camera_history, .budget_control = wants_budget_control(editor)};
    editor_output_size(editor, &document, &request.width, &request.height);
    uint64_t serial = editor->serial;
    u32 resets = editor->resets;
    editor->resets = 0;
    pthread_mutex_unlock(&editor->lock);

    if (editor->renderer && resets) renderer_reset(editor->renderer, resets);
    bool ok = editor_show_document(editor, &document, error);
    document_release(&document);
    if (!ok) {
        turn_lock_release(&editor->viewport_lock);
        return rescue_edits(editor, error);
    }
    const Document *shown = live_scene_document(editor->live);
    editor->taken_serial = serial;
    *viewport = (Viewport){.renderer = editor->renderer,
                           .document = shown,
                           .scene = live_scene_scene(editor->live),
                           .settings = live_scene_settings(editor->live),
                           .request = request,
                           .device = editor->device,
                           .metered_exposure = document_added_exposure(shown),
                           .scene_path = shown->stage->path,
                           .project_path = document_path(shown)};
    return true;
}

static bool same_warnings(const Warnings *a, const Warnings *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = strcmp(a->at[i], b->at[i]) == 0;
    return same;
}

static void publish_stats(Editor *editor) {
    const RenderStats *stats = renderer_stats(editor->renderer);
    pthread_mutex_lock(&editor->lock);
    if (stats->frame_serial != editor->stats.frame_serial && editor->taken_serial == editor->serial)
        editor->camera_history = CAMERA_HISTORY_AUTO;
    editor->stats = *stats;
    editor->stats.warnings = (Warnings){};
    editor->shown_serial = stats->frame_serial == editor->plain_frame ? editor->plain_serial : 0;
    editor->is_uploaded = editor->renderer_has_scene;
    if (!same_warnings(&editor->renderer_warnings, &stats->warnings)) {
        warnings_free(&editor->renderer_warnings);
        for (size_t i = 0; i < stats->warnings.count; i++)
            warnings_add(&editor->renderer_warnings, "%s", stats->warnings.at[i]);
    }
    pthread_mutex_unlock(&editor->lock);
}

void editor_release_viewport(Editor *editor) {
    if (editor->renderer) publish_stats(editor);
    turn_lock_release(&editor->viewport_lock);
}

static bool fail_without_device(Error *error) {
    return FAIL(error, ERROR_UNSUPPORTED, "There is no device to render on.");
}

bool editor_take_renderer(Editor *editor, Viewport *viewport, Error *error) {
    if (!editor_take_viewport(editor, viewport, error)) return false;
    if (viewport->renderer) return true;
    editor_release_viewport(editor);
    return fail_without_device(error);
}

bool editor_borrow_viewport(Editor *editor, Viewport *viewport) {
    Error ignored;
    return turn_lock_seconds_held(&editor->viewport_lock) < 0.5 && editor_take_renderer(editor, viewport, &ignored);
}

static bool has_own_settings(const Editor *editor, const Viewport *viewport) {
    Settings own = live_scene_settings(editor->live);
    return !field_differs(&(Field)INCLUDE_FIELDS(settings_fields), &own, &viewport->settings);
}

bool editor_has_frame(const Editor *editor, const Viewport *viewport) {
    return editor->plain_serial == editor->taken_serial &&
           editor->plain_frame == renderer_stats(viewport->renderer)->frame_serial &&
           has_own_settings(editor, viewport);
}

bool editor_frame(Editor *editor, const Viewport *viewport, Error *error) {
    if (!viewport->renderer) return fail_without_device(error);
    FrameRequest request = viewport->request;
    request.layers |= uses_oidn(&viewport->settings);
    if (!renderer_frame(viewport->renderer, &viewport->settings, &request, error)) return rescue_edits(editor, error);
    if (!request.layers || has_flag(renderer_stats(viewport->renderer)->reset_domains, HISTORY_ACCUMULATION)) {
        image_free(&editor->denoised);
        editor->denoised_samples = 0;
    }
    if (has_own_settings(editor, viewport)) {
        editor->plain_frame = renderer_stats(viewport->renderer)->frame_serial;
        editor->plain_serial = editor->taken_serial;
    }
    return true;
}

bool editor_refresh(Editor *editor, const Viewport *viewport, Error *error) {
    return editor_has_frame(editor, viewport) ||
           (editor_frame(editor, viewport, error) && renderer_finish(viewport->renderer, error));
}

void editor_catch_up(Editor *editor) {
    pthread_mutex_lock(&editor->lock);
    bool current = editor->shown_serial == editor->serial;
    pthread_mutex_unlock(&editor->lock);
    Viewport viewport;
    Error ignored;
    if (current || !editor_borrow_viewport(editor, &viewport)) return;
    editor_refresh(editor, &viewport, &ignored);
    editor_release_viewport(editor);
}

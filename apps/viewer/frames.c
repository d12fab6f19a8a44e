#include "viewer/frames.h"

static const double rest_seconds = 0.04; /* how long a question may wait while nothing renders */

static bool copy_frame(const Frames *frames, const Viewport *viewport, Texture *texture, Error *error) {
    if (frames->window->device == viewport->device && renderer_stats(viewport->renderer)->denoiser != DENOISER_OIDN)
        return texture_copy_buffer(texture, vulkan_buffer(renderer_display_buffer(viewport->renderer)), error);
    Image image = {};
    bool ok = editor_read_preview(frames->editor, &image, error) && texture_upload(texture, image.pixels, error);
    image_free(&image);
    return ok;
}

static bool show_frame(Frames *frames, const Viewport *viewport, Error *error) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    GuiPoint size = frames->target ? texture_size(frames->target) : (GuiPoint){};
    bool resized = size.x != f32(stats->output_width) || size.y != f32(stats->output_height);
    Texture *texture =
        resized ? texture_create(frames->window, stats->output_width, stats->output_height, error) : frames->target;
    if (!texture || !copy_frame(frames, viewport, texture, error)) {
        if (resized) texture_free(texture);
        return false;
    }
    pthread_mutex_lock(&frames->lock);
    if (resized) {
        texture_free(frames->fresh);
        frames->fresh = frames->target = texture;
    }
    frames->camera = viewport->settings.camera;
    pthread_mutex_unlock(&frames->lock);
    frames->shown_frame = stats->frame_serial;
    return true;
}

static bool is_asked(Frames *frames) {
    bool asked = false;
    pthread_mutex_lock(&frames->lock);
    for (int i = 0; i < PROBE_PURPOSE_COUNT; i++) asked |= frames->probes[i].asked;
    pthread_mutex_unlock(&frames->lock);
    return asked;
}

static bool answer_probes(Frames *frames, Renderer *renderer, Error *error) {
    for (ProbeRequest *request = frames->probes; request < frames->probes + PROBE_PURPOSE_COUNT; request++) {
        pthread_mutex_lock(&frames->lock);
        ProbeRequest question = *request;
        request->asked = false;
        pthread_mutex_unlock(&frames->lock);
        if (!question.asked) continue;
        if (!renderer_probe(renderer, question.place.x, question.place.y, &question.probe, error)) return false;
        pthread_mutex_lock(&frames->lock);
        request->probe = question.probe;
        request->answered = true;
        pthread_mutex_unlock(&frames->lock);
    }
    return true;
}

static bool wants_frame(const Frames *frames, uint64_t *serial) {
    EditorStatus status;
    editor_status(frames->editor, &status);
    bool at_rest = status.stats.converged || status.document.settings.path_tracing.freeze_accumulation;
    bool wanted = !status.frame_is_current || !at_rest || status.stats.frame_serial != frames->shown_frame;
    *serial = status.serial;
    editor_status_free(&status);
    return wanted;
}

/* One frame is in flight at a time: the window's own drawing waits behind all that is on the queue. */
static bool take_turn(Frames *frames, Error *error) {
    Viewport viewport;
    uint64_t serial;
    if (!editor_take_viewport(frames->editor, &viewport, error)) return false;
    bool ok = (!wants_frame(frames, &serial) ||
               (editor_frame(frames->editor, &viewport, error) && renderer_finish(viewport.renderer, error) &&
                show_frame(frames, &viewport, error))) &&
              answer_probes(frames, viewport.renderer, error);
    editor_release_viewport(frames->editor);
    return ok;
}

static void *run(void *context) {
    Frames *frames = context;
    for (uint64_t serial, failed_serial = 0; !frames->stopping;) {
        bool wanted = wants_frame(frames, &serial) || is_asked(frames);
        if (!wanted || frames->paused || serial == failed_serial) {
            editor_wait_for_change(frames->editor, serial, rest_seconds);
            continue;
        }
        Error error;
        if (!take_turn(frames, &error)) {
            failed_serial = serial;
            pthread_mutex_lock(&frames->lock);
            frames->failed = true;
            frames->failure = error;
            pthread_mutex_unlock(&frames->lock);
        }
        frames->turn_count++;
        glfwPostEmptyEvent();
    }
    return NULL;
}

bool frames_start(Frames *frames, Editor *editor, const Window *window, Error *error) {
    *frames = (Frames){.editor = editor, .window = window, .paused = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    frames->started = pthread_create(&frames->thread, NULL, run, frames) == 0;
    return frames->started || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start the thread that renders.");
}

void frames_stop(Frames *frames) {
    if (!frames->started) return;
    frames->stopping = true;
    pthread_join(frames->thread, NULL);
    texture_free(frames->fresh);
    *frames = (Frames){};
}

void frames_update_texture(Frames *frames, Texture **shown) {
    pthread_mutex_lock(&frames->lock);
    if (frames->fresh) {
        texture_free(*shown);
        *shown = frames->fresh;
        frames->fresh = NULL;
    }
    pthread_mutex_unlock(&frames->lock);
}

Camera frames_camera(Frames *frames) {
    pthread_mutex_lock(&frames->lock);
    Camera camera = frames->camera;
    pthread_mutex_unlock(&frames->lock);
    return camera;
}

bool frames_take_failure(Frames *frames, Error *failure) {
    pthread_mutex_lock(&frames->lock);
    bool failed = frames->failed;
    if (failed) *failure = frames->failure;
    frames->failed = false;
    pthread_mutex_unlock(&frames->lock);
    return failed;
}

void frames_ask(Frames *frames, ProbePurpose purpose, GuiPoint place) {
    pthread_mutex_lock(&frames->lock);
    frames->probes[purpose].asked = true;
    frames->probes[purpose].place = (GuiPoint){saturate(place.x), saturate(place.y)};
    pthread_mutex_unlock(&frames->lock);
}

bool frames_take_answer(Frames *frames, ProbePurpose purpose, Probe *probe) {
    pthread_mutex_lock(&frames->lock);
    bool answered = frames->probes[purpose].answered;
    if (answered) *probe = frames->probes[purpose].probe;
    frames->probes[purpose].answered = false;
    pthread_mutex_unlock(&frames->lock);
    return answered;
}

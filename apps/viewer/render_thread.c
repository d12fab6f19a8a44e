#include "viewer/render_thread.h"

static const double rest_seconds = 0.04; /* the longest that a probe waits while the thread is idle */

static bool has_size(const Texture *texture, u32 width, u32 height) {
    return texture && texture_size(texture).x == f32(width) && texture_size(texture).y == f32(height);
}

/* Takes the texture or the image, whichever the frame is in, in place of one that the window has not taken yet. */
static void hand_over(RenderThread *thread, Texture *texture, Image image, const Camera *camera) {
    pthread_mutex_lock(&thread->lock);
    if (texture != thread->target) {
        texture_free(thread->fresh);
        thread->fresh = thread->target = texture;
    }
    image_free(&thread->image);
    thread->image = image;
    thread->camera = *camera;
    pthread_mutex_unlock(&thread->lock);
}

/* On a shared device a frame stays on the GPU. Else this thread must keep off the window's queue, which a present can
 * block, so the window's thread uploads the frame. */
static bool show_frame(RenderThread *thread, const Viewport *viewport, Error *error) {
    const RenderStats *stats = renderer_stats(viewport->renderer);
    Texture *texture = NULL;
    Image image = {};
    if (thread->window->device == viewport->device && stats->denoiser != DENOISER_OIDN) {
        u32 width = stats->output_width, height = stats->output_height;
        texture = has_size(thread->target, width, height) ? thread->target
                                                          : texture_create(thread->window, width, height, error);
        if (!texture ||
            !texture_copy_buffer(texture, vulkan_buffer(renderer_display_buffer(viewport->renderer)), error)) {
            if (texture != thread->target) texture_free(texture);
            return false;
        }
    } else if (!session_read_preview(thread->session, &image, error)) {
        image_free(&image);
        return false;
    }
    hand_over(thread, texture, image, &viewport->settings.camera);
    thread->shown_frame = stats->frame_serial;
    return true;
}

static bool is_asked(RenderThread *thread) {
    bool asked = false;
    pthread_mutex_lock(&thread->lock);
    for (int i = 0; i < PROBE_PURPOSE_COUNT; i++) asked |= thread->probes[i].asked;
    pthread_mutex_unlock(&thread->lock);
    return asked;
}

static bool answer_probes(RenderThread *thread, Renderer *renderer, Error *error) {
    for (ProbeRequest *request = thread->probes; request < thread->probes + PROBE_PURPOSE_COUNT; request++) {
        pthread_mutex_lock(&thread->lock);
        ProbeRequest question = *request;
        request->asked = false;
        pthread_mutex_unlock(&thread->lock);
        if (!question.asked) continue;
        if (!renderer_probe(renderer, question.place.x, question.place.y, &question.probe, error)) return false;
        pthread_mutex_lock(&thread->lock);
        request->probe = question.probe;
        request->answered = true;
        pthread_mutex_unlock(&thread->lock);
    }
    return true;
}

static bool wants_frame(const RenderThread *thread, uint64_t *serial) {
    SessionStatus status;
    session_status(thread->session, &status);
    bool at_rest = status.stats.converged || status.document.settings.path_tracing.freeze_accumulation;
    bool wanted = !status.frame_is_current || !at_rest || status.stats.frame_serial != thread->shown_frame;
    *serial = status.serial;
    session_status_free(&status);
    return wanted;
}

/* One frame is in flight at a time: the window's own drawing waits behind all that is on the queue. */
static bool render_once(RenderThread *thread, Error *error) {
    Viewport viewport;
    uint64_t serial;
    if (!session_take_viewport(thread->session, &viewport, error)) return false;
    bool ok = (!wants_frame(thread, &serial) ||
               (session_frame(thread->session, &viewport, error) && renderer_finish(viewport.renderer, error) &&
                show_frame(thread, &viewport, error))) &&
              answer_probes(thread, viewport.renderer, error);
    session_release_viewport(thread->session);
    return ok;
}

static void *run(void *context) {
    RenderThread *thread = context;
    for (uint64_t serial, failed_serial = 0; !thread->stopping;) {
        bool wanted = wants_frame(thread, &serial) || is_asked(thread);
        if (!wanted || thread->paused || serial == failed_serial) {
            session_wait_for_change(thread->session, serial, rest_seconds);
            continue;
        }
        Error error;
        if (!render_once(thread, &error)) {
            failed_serial = serial;
            pthread_mutex_lock(&thread->lock);
            thread->failed = true;
            thread->failure = error;
            pthread_mutex_unlock(&thread->lock);
        }
        thread->update_count++;
        glfwPostEmptyEvent();
    }
    return NULL;
}

bool render_thread_start(RenderThread *thread, Session *session, const Window *window, Error *error) {
    *thread = (RenderThread){.session = session, .window = window, .paused = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    thread->started = pthread_create(&thread->handle, NULL, run, thread) == 0;
    return thread->started || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start the thread that renders.");
}

void render_thread_stop(RenderThread *thread) {
    if (!thread->started) return;
    thread->stopping = true;
    pthread_join(thread->handle, NULL);
    texture_free(thread->fresh);
    image_free(&thread->image);
    *thread = (RenderThread){};
}

static void replace_texture(Texture **shown, Texture *texture) {
    if (texture != *shown) texture_free(*shown);
    *shown = texture;
}

static bool upload(const Window *window, const Image *image, Texture **shown, Error *error) {
    Texture *texture = has_size(*shown, image->width, image->height)
                           ? *shown
                           : texture_create(window, image->width, image->height, error);
    bool ok = texture && texture_upload(texture, image->pixels, error);
    if (ok)
        replace_texture(shown, texture);
    else if (texture != *shown)
        texture_free(texture);
    return ok;
}

bool render_thread_update_texture(RenderThread *thread, Texture **shown, Error *error) {
    pthread_mutex_lock(&thread->lock);
    Texture *fresh = thread->fresh;
    Image image = thread->image;
    thread->fresh = NULL;
    thread->image = (Image){};
    pthread_mutex_unlock(&thread->lock);
    if (fresh) replace_texture(shown, fresh);
    bool ok = !image.pixels || upload(thread->window, &image, shown, error);
    image_free(&image);
    return ok;
}

Camera render_thread_camera(RenderThread *thread) {
    pthread_mutex_lock(&thread->lock);
    Camera camera = thread->camera;
    pthread_mutex_unlock(&thread->lock);
    return camera;
}

bool render_thread_take_failure(RenderThread *thread, Error *failure) {
    pthread_mutex_lock(&thread->lock);
    bool failed = thread->failed;
    if (failed) *failure = thread->failure;
    thread->failed = false;
    pthread_mutex_unlock(&thread->lock);
    return failed;
}

void render_thread_ask(RenderThread *thread, ProbePurpose purpose, GuiPoint place) {
    pthread_mutex_lock(&thread->lock);
    thread->probes[purpose].asked = true;
    thread->probes[purpose].place = (GuiPoint){saturate(place.x), saturate(place.y)};
    pthread_mutex_unlock(&thread->lock);
}

bool render_thread_take_answer(RenderThread *thread, ProbePurpose purpose, Probe *probe) {
    pthread_mutex_lock(&thread->lock);
    bool answered = thread->probes[purpose].answered;
    if (answered) *probe = thread->probes[purpose].probe;
    thread->probes[purpose].answered = false;
    pthread_mutex_unlock(&thread->lock);
    return answered;
}

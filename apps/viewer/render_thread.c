#include "viewer/render_thread.h"

#include "base/clock.h"
#include "base/platform/machine.h"

static const double rest_seconds = 0.02;     /* the longest that a probe waits while the thread is idle */
static const double movement_seconds = 0.3;  /* after which a camera counts as at rest */
static const double outline_seconds = 0.012; /* an outline that takes longer waits for things to stop moving */

/* What the thread keeps between frames. */
typedef struct {
    RenderThread *thread;
    PictureStyle style;
    IndexList outlined;
    uint64_t style_serial, shown_style_serial, shown_frame;
    u32 rectangle[4]; /* the pixels of the last frame, within the whole picture */
    vec4 region;      /* the same, as it was requested */
    Image whole;      /* with a region: the last whole frame, and the region's frames on top */
    uint64_t view_key, outline_key;
    double view_time, shape_time; /* when the view last changed, and when that or the geometry did */
    uint64_t shape_key;
    Outline outline;
    double outline_cost; /* seconds */
    bool owes_outline;
} Painter;

static void read_style(Painter *painter) {
    RenderThread *thread = painter->thread;
    pthread_mutex_lock(&thread->lock);
    size_t count = thread->outlined.count;
    if (painter->style_serial != thread->style_serial && ARRAY_RESERVE(&painter->outlined, count, &(Error){})) {
        if (count) memcpy(painter->outlined.at, thread->outlined.at, count * sizeof(u32));
        painter->outlined.count = count;
        painter->style = thread->style;
        painter->style_serial = thread->style_serial;
    }
    pthread_mutex_unlock(&thread->lock);
}

/* Narrows the request to the region, once the camera rests and the rest of the picture is there. */
static void choose_rectangle(Painter *painter, Viewport *viewport, bool needs_whole, u32 rectangle[4]) {
    FrameRequest *request = &viewport->request;
    uint64_t key =
        hash_number(hash_number(camera_fingerprint(&viewport->settings.camera), request->width), request->height);
    if (key != painter->view_key) painter->view_time = clock_seconds();
    painter->view_key = key;
    vec2 size = vec2(f32(request->width), f32(request->height));
    vec4 region = painter->style.region;
    if (region.z <= 0 || needs_whole || !painter->whole.pixels ||
        clock_seconds() - painter->view_time < movement_seconds)
        region = vec4(0, 0, 1, 1);
    vec2 corner = min(floor(region.xy * size), size - 1.0f),
         extent = clamp(floor(region.zw * size), vec2(1), size - corner);
    rectangle[0] = u32(corner.x);
    rectangle[1] = u32(corner.y);
    rectangle[2] = request->width = u32(extent.x);
    rectangle[3] = request->height = u32(extent.y);
    if (length(extent - size) > 0) request->region = vec4(corner / size, extent / size);
}

static bool read_picture(Painter *painter, const Viewport *viewport, Image *image, Error *error) {
    Image *whole = &painter->whole;
    if (!session_read_preview(painter->thread->session, image, error)) return false;
    if (viewport->request.region.z <= 0) {
        image_free(whole);
        return painter->style.region.z <= 0 || image_copy(image, whole, error);
    }
    for (u32 y = 0; y < image->height; y++)
        memcpy((u32 *)whole->pixels + (size_t)(painter->rectangle[1] + y) * whole->width + painter->rectangle[0],
               (u32 *)image->pixels + (size_t)y * image->width, image->width * sizeof(u32));
    image_free(image);
    return image_copy(whole, image, error);
}

static bool add_outline(Painter *painter, const Viewport *viewport, uint64_t geometry, Image *image, Error *error) {
    uint64_t shape = hash_number(painter->view_key, geometry), key = hash_number(shape, painter->style_serial);
    double start = clock_seconds();
    if (shape != painter->shape_key) painter->shape_time = start;
    painter->shape_key = shape;
    painter->owes_outline = key != painter->outline_key && painter->outlined.count &&
                            painter->outline_cost > outline_seconds && start - painter->shape_time < movement_seconds;
    if (painter->owes_outline) return true;
    if (key != painter->outline_key) {
        if (!outline_trace(&painter->outline, viewport->scene, &painter->outlined, &viewport->settings.camera,
                           image->width, image->height, painter->style.outline_thickness, error))
            return false;
        painter->outline_key = key;
        painter->outline_cost = clock_seconds() - start;
    }
    outline_paint(&painter->outline, image, selection_color);
    return true;
}

/* The picture replaces one that the interface has not taken yet. */
static bool show_frame(Painter *painter, const Viewport *viewport, const SessionStatus *status, double start,
                       Error *error) {
    RenderThread *thread = painter->thread;
    const RenderStats *stats = renderer_stats(viewport->renderer);
    Image image = {};
    bool ok = read_picture(painter, viewport, &image, error);
    Picture picture = {.camera = viewport->settings.camera,
                       .edit_serial = status->serial,
                       .is_at_rest = stats->converged || viewport->settings.path_tracing.freeze_accumulation,
                       .milliseconds = 1e3 * (clock_seconds() - start)};
    if (ok && painter->style.histogram) picture.histogram = histogram_of(&image);
    if (ok && painter->style.false_color) paint_false_color(&image);
    if (!ok || !add_outline(painter, viewport, status->revisions.geometry, &image, error)) {
        image_free(&image);
        return false;
    }
    picture.texture = texture_take(&image, GUI_TEXTURE_LIVE);
    painter->shown_frame = stats->frame_serial;
    painter->shown_style_serial = painter->style_serial;
    pthread_mutex_lock(&thread->lock);
    texture_free(&thread->fresh.texture);
    thread->fresh = picture;
    pthread_mutex_unlock(&thread->lock);
    return true;
}

static bool is_within(vec4 region, GuiPoint place) {
    vec2 offset = vec2(place.x, place.y) - region.xy;
    return region.z <= 0 || (min(offset.x, offset.y) >= 0 && offset.x < region.z && offset.y < region.w);
}

/* Gives how many questions there are, and whether one of them needs a frame of more than the region. */
static u32 take_questions(Painter *painter, ProbeRequest questions[PROBE_PURPOSE_COUNT], bool *needs_whole) {
    RenderThread *thread = painter->thread;
    u32 count = 0;
    pthread_mutex_lock(&thread->lock);
    for (int i = 0; i < PROBE_PURPOSE_COUNT; i++) {
        questions[i] = thread->probes[i];
        thread->probes[i].asked = false;
        count += questions[i].asked;
        *needs_whole |=
            questions[i].asked && i != PROBE_INSPECT && !is_within(painter->style.region, questions[i].place);
    }
    pthread_mutex_unlock(&thread->lock);
    return count;
}

/* Of the last frame. */
static bool answer(const Painter *painter, const Viewport *viewport, const ProbeRequest *questions, Error *error) {
    RenderThread *thread = painter->thread;
    vec4 region = painter->region;
    for (int i = 0; i < PROBE_PURPOSE_COUNT; i++) {
        if (!questions[i].asked) continue;
        vec2 place = vec2(questions[i].place.x, questions[i].place.y);
        if (region.z > 0) place = (place - region.xy) / region.zw;
        Probe probe = {};
        if (is_within(region, questions[i].place) &&
            !renderer_probe(viewport->renderer, place.x, place.y, &probe, error))
            return false;
        pthread_mutex_lock(&thread->lock);
        thread->probes[i].probe = probe;
        thread->probes[i].answered = true;
        pthread_mutex_unlock(&thread->lock);
        thread->update_count++;
        thread->frontend->calls->wake(thread->frontend);
    }
    return true;
}

static bool wants_frame(const Painter *painter, const SessionStatus *status) {
    bool at_rest = (status->stats.converged && !status->stats.is_refining) ||
                   status->document.settings.path_tracing.freeze_accumulation;
    return !status->frame_is_current || !at_rest || status->stats.frame_serial != painter->shown_frame;
}

static bool wants_new_look(const Painter *painter) {
    bool owes_region = painter->style.region.z > 0 && painter->rectangle[2] == painter->whole.width &&
                       painter->rectangle[3] == painter->whole.height;
    return painter->style_serial != painter->shown_style_serial ||
           (painter->owes_outline && clock_seconds() - painter->shape_time > movement_seconds) ||
           (owes_region && clock_seconds() - painter->view_time > movement_seconds);
}

static bool render_once(Painter *painter, const SessionStatus *status, const ProbeRequest *questions, bool needs_whole,
                        Error *error) {
    Session *session = painter->thread->session;
    Viewport viewport;
    u32 rectangle[4];
    if (!session_take_viewport(session, &viewport, error)) return false;
    /* A click is about the frame that is shown, and should not wait for the next. A new scene has no frame to ask. */
    bool is_shown = renderer_stats(viewport.renderer)->frame_serial == painter->shown_frame;
    bool answered = is_shown && !needs_whole && answer(painter, &viewport, questions, &(Error){});
    double start = clock_seconds();
    choose_rectangle(painter, &viewport, needs_whole, rectangle);
    bool renders =
        wants_frame(painter, status) || memcmp(rectangle, painter->rectangle, sizeof rectangle) != 0 || !is_shown;
    painter->region = viewport.request.region;
    memcpy(painter->rectangle, rectangle, sizeof rectangle);
    bool ok = (!renders || (session_frame(session, &viewport, error) && renderer_finish(viewport.renderer, error))) &&
              (!(renders || wants_new_look(painter)) || show_frame(painter, &viewport, status, start, error)) &&
              (answered || answer(painter, &viewport, questions, error));
    session_release_viewport(session);
    return ok;
}

static void *run(void *context) {
    RenderThread *thread = context;
    Painter painter = {.thread = thread};
    machine_lower_thread_priority();
    for (uint64_t failed_serial = 0; !thread->stopping;) {
        SessionStatus status;
        ProbeRequest questions[PROBE_PURPOSE_COUNT];
        Error error;
        bool needs_whole = false;
        read_style(&painter);
        session_status(thread->session, &status);
        bool works = !thread->paused && status.serial != failed_serial &&
                     (take_questions(&painter, questions, &needs_whole) || wants_frame(&painter, &status) ||
                      wants_new_look(&painter));
        if (works && !render_once(&painter, &status, questions, needs_whole, &error)) {
            failed_serial = status.serial;
            pthread_mutex_lock(&thread->lock);
            thread->failed = true;
            thread->failure = error;
            pthread_mutex_unlock(&thread->lock);
        }
        session_status_free(&status);
        if (works) {
            thread->update_count++;
            thread->frontend->calls->wake(thread->frontend);
        } else {
            session_wait_for_change(thread->session, status.serial, rest_seconds);
        }
    }
    ARRAY_FREE(&painter.outlined);
    ARRAY_FREE(&painter.outline);
    image_free(&painter.whole);
    return NULL;
}

bool render_thread_start(RenderThread *thread, Session *session, Frontend *frontend, Error *error) {
    *thread =
        (RenderThread){.session = session, .frontend = frontend, .paused = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    thread->started = pthread_create(&thread->handle, NULL, run, thread) == 0;
    return thread->started || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start the thread that renders.");
}

void render_thread_stop(RenderThread *thread) {
    thread->stopping = true;
    if (thread->started) pthread_join(thread->handle, NULL);
    texture_free(&thread->fresh.texture);
    ARRAY_FREE(&thread->outlined);
    *thread = (RenderThread){};
}

void render_thread_take_picture(RenderThread *thread, Picture *shown) {
    pthread_mutex_lock(&thread->lock);
    Picture fresh = thread->fresh;
    thread->fresh.texture = (GuiTexture){};
    pthread_mutex_unlock(&thread->lock);
    if (!fresh.texture.pixels) return;
    texture_free(&shown->texture);
    *shown = fresh;
}

void render_thread_set_style(RenderThread *thread, PictureStyle style) {
    pthread_mutex_lock(&thread->lock);
    PictureStyle last = thread->style;
    thread->style_serial += length(style.region - last.region) > 0 || style.false_color != last.false_color ||
                            style.histogram != last.histogram || style.outline_thickness != last.outline_thickness;
    thread->style = style;
    pthread_mutex_unlock(&thread->lock);
}

void render_thread_outline(RenderThread *thread, IndexList instances) {
    pthread_mutex_lock(&thread->lock);
    IndexList last = thread->outlined;
    thread->style_serial += instances.count != last.count ||
                            (last.count && memcmp(instances.at, last.at, last.count * sizeof *last.at) != 0);
    thread->outlined = instances;
    pthread_mutex_unlock(&thread->lock);
    ARRAY_FREE(&last);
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

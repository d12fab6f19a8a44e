/* The browser as a frontend: the interface's thread leaves each frame where the stream's finds it. */
#include "viewer/frontend/web/web.h"

#include "base/clock.h"
#include "base/hash.h"

#include <stdio.h>

static void wake(Frontend *frontend) {
    Web *web = (Web *)frontend;
    pthread_mutex_lock(&web->lock);
    web->woken = true;
    pthread_cond_broadcast(&web->has_events);
    pthread_mutex_unlock(&web->lock);
}

static bool share_interface(Web *web, Error *error) {
    const Canvas *canvas = &web->base.canvas;
    SharedFrame *frame = &web->frame;
    u32 width = canvas->image.width, height = canvas->image.height, count = canvas->columns * canvas->rows;
    bool is_new = frame->interface.width != width || frame->interface.height != height;
    if (is_new) {
        image_free(&frame->interface);
        free(frame->unsent);
        if (!ALLOCATE(frame->unsent, count, error) ||
            !image_create(&frame->interface, width, height, PIXEL_RGBA8, error))
            return false;
    }
    for (u32 i = 0; i < count; i++) {
        frame->unsent[i] |= is_new || web->needs_frame;
        PixelBox box = canvas_tile_box(width, height, i);
        for (i32 y = box.top; (is_new || canvas->tiles[i].changed) && y < box.bottom; y++) {
            size_t start = (size_t)y * width + (size_t)box.left, size = (size_t)(box.right - box.left) * sizeof(u32);
            u32 *to = (u32 *)frame->interface.pixels + start, *from = (u32 *)canvas->image.pixels + start;
            frame->unsent[i] |= memcmp(to, from, size) != 0;
            memcpy(to, from, size);
        }
    }
    return true;
}

/* A picture that is larger than its box is shrunk here, to spare the link. */
static bool share_picture(Web *web, Error *error) {
    const Canvas *canvas = &web->base.canvas;
    const GuiTexture *live = &canvas->live;
    u32 width = min(live->width, u32(canvas->live_box.right - canvas->live_box.left)),
        height = min(live->height, u32(canvas->live_box.bottom - canvas->live_box.top));
    uint64_t serial = hash_number(hash_number(live->serial, width), height);
    if (!width || !height || (serial == web->picture_serial && !web->needs_frame)) return true;
    if (!pixels_resample(live, width, height, &web->frame.picture, error)) return false;
    web->picture_serial = serial;
    web->frame.picture_is_new = true;
    return true;
}

/* The number of the newest input that the picture shows. */
static json_int_t shown_input(Web *web, const Presentation *presentation) {
    if (!gui_has_events() &&
        (!web->mark_count || web->marks[(web->mark_count - 1) % INPUT_MARK_COUNT].input != web->last_input))
        web->marks[web->mark_count++ % INPUT_MARK_COUNT] = (InputMark){web->last_input, presentation->edit_serial};
    for (u32 age = 1; age <= min(web->mark_count, u32(INPUT_MARK_COUNT)); age++) {
        InputMark mark = web->marks[(web->mark_count - age) % INPUT_MARK_COUNT];
        if (mark.edit_serial <= presentation->picture_edit_serial) return mark.input;
    }
    return 0;
}

static json_t *describe(Web *web, const Presentation *presentation) {
    static const char *const cursors[GUI_CURSOR_COUNT] = {"default", "text", "ew-resize", "ns-resize"};
    const Canvas *canvas = &web->base.canvas;
    PixelBox box = canvas->live_box;
    GuiBox caret;
    bool typing = gui_caret(&caret);
    return json_pack("{s:[ii], s:[iiii], s:o, s:s, s:o, s:I, s:o}", "size", canvas->image.width, canvas->image.height,
                     "picture", box.left, box.top, box.right - box.left, box.bottom - box.top, "title",
                     json_text(presentation->title), "cursor", cursors[gui_cursor()], "caret",
                     typing ? json_floats((f32[]){caret.x, caret.y}, 2) : json_null(), "input",
                     shown_input(web, presentation), "renderMs", json_float(f32(presentation->render_milliseconds)));
}

static bool present(Frontend *frontend, const Presentation *presentation, Error *error) {
    Web *web = (Web *)frontend;
    SharedFrame *frame = &web->frame;
    json_t *state = json_checked(describe(web, presentation), error);
    pthread_mutex_lock(&web->lock);
    bool ok = state && share_interface(web, error) && share_picture(web, error);
    if (ok && !json_equal(state, frame->state)) {
        json_decref(frame->state);
        frame->state = json_incref(state);
    }
    frame->picture_is_at_rest = presentation->picture_is_at_rest;
    web->needs_frame &= !(ok && web->seen_tab == web->tab);
    json_decref(state);
    pthread_cond_broadcast(&web->has_update);
    pthread_mutex_unlock(&web->lock);
    return ok;
}

/* With the lock held. Takes the item, and keeps it until a tab is there to be told. */
static void tell(Web *web, const char *list, json_t *item) {
    json_t *news = web->frame.news ? web->frame.news : json_object(), *items = json_incref(json_object_get(news, list));
    web->frame.news = json_with(news, list, json_plus(items ? items : json_array(), item));
    pthread_cond_broadcast(&web->has_update);
}

static void offer_file(Frontend *frontend, const char *path) {
    Web *web = (Web *)frontend;
    char *copy = text_copy(path, &(Error){});
    if (!copy) return;
    pthread_mutex_lock(&web->lock);
    u32 number = web->download_count++;
    free(web->downloads[number % DOWNLOAD_LIMIT]);
    web->downloads[number % DOWNLOAD_LIMIT] = copy;
    tell(web, "downloads", json_pack("{s:i, s:o}", "number", number, "name", json_text(path_name(path))));
    pthread_mutex_unlock(&web->lock);
}

/* The page types what is pasted, so there is never anything to get. */
static const char *get_clipboard(void *) { return ""; }

static void set_clipboard(void *context, const char *text) {
    Web *web = context;
    pthread_mutex_lock(&web->lock);
    tell(web, "copied", json_text(text));
    pthread_mutex_unlock(&web->lock);
}

static void raise_page(Frontend *) {}

static void close_web(Frontend *frontend) {
    static const double farewell_seconds = 0.1; /* for the stream's last update */
    Web *web = (Web *)frontend;
    pthread_mutex_lock(&web->lock);
    web->stopping = true;
    bool is_connected = web->is_connected;
    pthread_cond_broadcast(&web->has_update);
    pthread_mutex_unlock(&web->lock);
    if (is_connected) clock_sleep(farewell_seconds);
    if (web->daemon) MHD_stop_daemon(web->daemon);
    image_free(&web->frame.interface);
    image_free(&web->frame.picture);
    free(web->frame.unsent);
    json_decref(web->frame.state);
    json_decref(web->frame.news);
    json_decref(web->events);
    for (size_t i = 0; i < COUNT_OF(web->downloads); i++) free(web->downloads[i]);
    free(web->upload_folder);
    free(web);
}

Frontend *frontend_open_web(u32 port, const Roots *roots, char address[WEB_ADDRESS_SIZE], Error *error) {
    static const FrontendCalls calls = {web_take_events, wake, present, raise_page, offer_file, close_web};
    Web *web = NULL;
    if (!ALLOCATE(web, 1, error)) return NULL;
    web->base = (Frontend){&calls, {.leaves_hole = true}, 1, 1, 1, .hidden = true};
    web->roots = roots;
    web->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    web->has_events = web->has_update = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (!(web->events = json_checked(json_array(), error)) ||
        (roots->count && !(web->upload_folder = text_format(error, "%s/lookdev-uploads", roots->at[0]))) ||
        !web_listen(web, port, error)) {
        close_web(&web->base);
        return NULL;
    }
    gui_use_clipboard((GuiClipboard){get_clipboard, set_clipboard, web});
    snprintf(address, WEB_ADDRESS_SIZE, "http://127.0.0.1:%u/?token=%.64s", http_port(web->daemon), web->guard.token);
    return &web->base;
}

/* The page's input: queued by a connection's thread, and handed to the interface by its own. */
#include "viewer/frontend/web/web.h"

#include "base/clock.h"
#include "base/json/fields.h"

enum { QUEUED_EVENT_LIMIT = 4096, PAGE_SIZE_LIMIT = 8192, DROPPED_FILE_LIMIT = 256 };

typedef enum {
    EVENT_SIZE,
    EVENT_MOVE,
    EVENT_BUTTON,
    EVENT_WHEEL,
    EVENT_KEY,
    EVENT_TEXT,
    EVENT_BLUR,
    EVENT_DROP
} EventType;

static const Choice event_types[] = {{.name = "size"},  {.name = "move"}, {.name = "button"},
                                     {.name = "wheel"}, {.name = "key"},  {.name = "text"},
                                     {.name = "blur"},  {.name = "drop"}, {}};

static const Field event_fields[] = {
    PARAM_CHOICE("type", "", event_types, .required = true),
    PARAM_NUMBER("x", "Pixels of the mouse's place, or of the page's size.", -1e6, 1e6),
    PARAM_NUMBER("y", "", -1e6, 1e6),
    PARAM_NUMBER("amount", "The page's pixel ratio, or notches of the wheel.", -1e3, 1e3),
    PARAM_INTEGER("button", "", 0, GUI_BUTTON_COUNT - 1),
    PARAM_FLAG("down", ""),
    PARAM_FLAG("control", ""),
    PARAM_FLAG("shift", ""),
    PARAM_FLAG("alt", ""),
    PARAM_TEXT("text", "A key's name, what was typed or pasted, or the name of an upload."),
    {},
};

static const Field message_fields[] = {
    PARAM_INDEX("tab", "The stream's number."),
    PARAM_INDEX("shown", "How many of its updates have been drawn."),
    PARAM_INDEX("input", "A number for this message, which the state names once the picture shows it."),
    PARAM_LIST("events", "", ((const Field[]){PARAM_GROUP("", "", event_fields)}), 0, QUEUED_EVENT_LIMIT),
    {},
};

bool web_receive(Web *web, const json_t *message, Error *error) {
    if (!fields_check(message_fields, (json_t *)message, error)) return false;
    size_t count = json_array_size(json_object_get(message, "events"));
    pthread_mutex_lock(&web->lock);
    bool ok = (web->tab && json_number_or(message, "tab", 0) == (double)web->tab) ||
              FAIL(error, ERROR_CONFLICT, "Another tab has taken over.");
    if (ok && count) {
        ok = json_array_size(web->events) + count < QUEUED_EVENT_LIMIT ||
             FAIL(error, ERROR_LIMIT, "Too many events are waiting.");
        if (ok) json_array_extend(web->events, json_object_get(message, "events"));
        if (ok) json_array_append_new(web->events, json_integer((json_int_t)json_number_or(message, "input", 0)));
        web->is_connected |= ok;
        pthread_cond_broadcast(&web->has_events);
    }
    if (ok) web->shown_count = (json_int_t)json_number_or(message, "shown", 0);
    pthread_cond_broadcast(&web->has_update);
    pthread_mutex_unlock(&web->lock);
    return ok;
}

static void take_event(Web *web, const json_t *event) {
    Frontend *frontend = &web->base;
    GuiPoint place = {f32(json_number_or(event, "x", 0)), f32(json_number_or(event, "y", 0))};
    f32 amount = f32(json_number_or(event, "amount", 0));
    const char *text = json_text_or(event, "text", "");
    bool down = json_flag_or(event, "down", false);
    if (json_object_get(event, "control"))
        gui_send_modifiers(json_flag_or(event, "control", false), json_flag_or(event, "shift", false),
                           json_flag_or(event, "alt", false));
    switch ((EventType)choice_read(event_types, json_object_get(event, "type"))) {
    case EVENT_SIZE:
        frontend->width = u32(clamp(place.x, 1.0f, f32(PAGE_SIZE_LIMIT)));
        frontend->height = u32(clamp(place.y, 1.0f, f32(PAGE_SIZE_LIMIT)));
        frontend->scale = clamp(amount, 0.5f, 4.0f);
        frontend->damaged = true;
        break;
    case EVENT_MOVE: gui_send_mouse(place); break;
    case EVENT_BUTTON:
        gui_send_mouse(place);
        gui_send_button((GuiButton)json_number_or(event, "button", 0), down);
        break;
    case EVENT_WHEEL: gui_send_wheel(amount); break;
    case EVENT_KEY: gui_send_key(text, down); break;
    case EVENT_TEXT: gui_send_text(text); break;
    case EVENT_BLUR: gui_send_focus_loss(); break;
    case EVENT_DROP: {
        char *path = frontend->dropped.count < DROPPED_FILE_LIMIT ? upload_path(web, text, &(Error){}) : NULL;
        if (path) frontend_note_drop(frontend, path, place);
        free(path);
    }
    }
}

void web_take_events(Frontend *frontend, double seconds) {
    Web *web = (Web *)frontend;
    struct timespec deadline = clock_deadline(seconds);
    pthread_mutex_lock(&web->lock);
    while (!web->woken && !json_array_size(web->events) && seconds > 0 &&
           pthread_cond_timedwait(&web->has_events, &web->lock, &deadline) == 0) {
    }
    json_t *events = json_copy(web->events);
    json_array_clear(web->events);
    bool left = web->tab != web->seen_tab || (!web->is_connected && !frontend->hidden);
    web->woken = false;
    web->seen_tab = web->tab;
    frontend->hidden = !web->is_connected;
    pthread_mutex_unlock(&web->lock);
    if (left) {
        gui_send_focus_loss();
        web->mark_count = 0;
        web->last_input = 0;
    }
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (json_is_integer(event)) {
            web->last_input = json_integer_value(event);
        } else {
            take_event(web, event);
        }
    }
    json_decref(events);
}

#include "viewer/controls/screen.h"

#include "session/fixture.h"

#include <stdio.h>

Viewer *viewer;
GuiPoint screen_size;
static Item items[2048];
static size_t item_count;
static const void *owners[16];
static size_t owner_depth;
static bool in_choice;

static void note_at(GuiBox area, ItemKind kind, const char *label) {
    if (!input_can_reach((GuiPoint){area.x + 1, area.y + gui_unit() / 2})) return;
    if (item_count >= COUNT_OF(items)) abort();
    Item *item = &items[item_count++];
    *item = (Item){kind, owners[owner_depth], .box = {area.x, area.y, area.width, gui_unit()}};
    snprintf(item->label, sizeof item->label, "%s", label);
    if (kind == ITEM_ROW || kind == ITEM_OPTION || kind == ITEM_TAB || kind == ITEM_WORDS) return;
    /* Two controls with one id take each other's clicks, and Dear ImGui shows an error over them. */
    item->id = input_id_of(label);
    for (const Item *earlier = items; earlier < item; earlier++)
        if (earlier->id == item->id) fail_msg("two controls have the id of \"%s\"", label);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define WRAP(name) typeof(gui_##name) __real_gui_##name, __wrap_gui_##name
WRAP(push_id);
WRAP(push_number);
WRAP(pop_id);
WRAP(checkbox);
WRAP(input);
WRAP(slider);
WRAP(drag);
WRAP(begin_choice);
WRAP(end_choice);
WRAP(row);
WRAP(section);
WRAP(begin_tab);
WRAP(button);
WRAP(toggle);
WRAP(draw_words);

void __wrap_gui_push_id(const void *id) { __real_gui_push_id(owners[++owner_depth] = id); }

void __wrap_gui_push_number(size_t id) {
    owners[++owner_depth] = NULL;
    __real_gui_push_number(id);
}

void __wrap_gui_pop_id(void) {
    owner_depth--;
    __real_gui_pop_id();
}

bool __wrap_gui_checkbox(const char *label, bool *value) {
    note_at(gui_available(), ITEM_CHECKBOX, label);
    return __real_gui_checkbox(label, value);
}

bool __wrap_gui_input(const char *label, const char *hint, char *text, size_t size, bool on_enter) {
    note_at(gui_available(), ITEM_CHECKBOX, label);
    return __real_gui_input(label, hint, text, size, on_enter);
}

bool __wrap_gui_slider(const char *label, float *value, float low, float high, const char *format, bool logarithmic) {
    note_at(gui_available(), ITEM_SLIDER, label);
    return __real_gui_slider(label, value, low, high, format, logarithmic);
}

bool __wrap_gui_drag(const char *label, float *values, int count, float speed, float low, float high,
                     const char *format) {
    note_at(gui_available(), ITEM_DRAG, label);
    return __real_gui_drag(label, values, count, speed, low, high, format);
}

bool __wrap_gui_begin_choice(const char *label, const char *shown) {
    note_at(gui_available(), ITEM_CHOICE, label);
    return in_choice = __real_gui_begin_choice(label, shown);
}

void __wrap_gui_end_choice(void) {
    in_choice = false;
    __real_gui_end_choice();
}

bool __wrap_gui_row(size_t index, const char *text, const char *note, bool selected) {
    note_at(gui_available(), in_choice ? ITEM_OPTION : ITEM_ROW, text);
    return __real_gui_row(index, text, note, selected);
}

bool __wrap_gui_section(const char *label, bool open_at_first) {
    GuiBox area = gui_available();
    bool open = __real_gui_section(label, open_at_first);
    if (!open) note_at(area, ITEM_CLOSED_SECTION, label);
    return open;
}

bool __wrap_gui_begin_tab(const char *label, bool select) {
    bool open = __real_gui_begin_tab(label, select);
    note_at(input_last_item(), ITEM_TAB, label);
    return open;
}

bool __wrap_gui_button(const char *label, float width) {
    bool pressed = __real_gui_button(label, width);
    note_at(input_last_item(), ITEM_BUTTON, label);
    return pressed;
}

bool __wrap_gui_toggle(const char *label, bool on, float width) {
    bool pressed = __real_gui_toggle(label, on, width);
    note_at(input_last_item(), ITEM_BUTTON, label);
    return pressed;
}

void __wrap_gui_draw_words(GuiPoint place, float width, uint32_t color, const char *text) {
    note_at((GuiBox){place.x, place.y, width, 0}, ITEM_WORDS, text);
    __real_gui_draw_words(place, width, color, text);
}
// NOLINTEND(bugprone-reserved-identifier)

static void draw_once(void) {
    item_count = 0;
    refresh_status(viewer);
    collect_tasks(viewer);
    if (viewer->render_thread.started) render_thread_take_picture(&viewer->render_thread, &viewer->picture);
    viewer->input = gui_begin_frame(screen_size, 1, 1.0f / 60);
    draw_screen(viewer);
    gui_end_frame();
    refresh_status(viewer);
}

void screen_settle(void) {
    while (gui_has_events() || viewer->task.label) draw_once();
    for (int i = 0; i < 2; i++) draw_once();
    if (viewer->task.label) screen_settle();
}

const Item *find_item(ItemKind kind, const char *label) {
    for (size_t i = 0; i < item_count; i++)
        if (items[i].kind == kind && (!label || strcmp(items[i].label, label) == 0)) return &items[i];
    return NULL;
}

const Item *find_control(const Field *field, const char *label) {
    for (size_t i = 0; i < item_count; i++)
        if (items[i].owner == field && strcmp(items[i].label, label) == 0) return &items[i];
    return NULL;
}

void click(const Item *item, f32 across, GuiButton button) {
    assert_non_null(item);
    gui_send_mouse((GuiPoint){item->box.x + across * item->box.width, item->box.y + item->box.height / 2});
    draw_once(); /* a tab must be hovered first */
    gui_send_button(button, true);
    gui_send_button(button, false);
    screen_settle();
}

void type_line(const char *text) {
    gui_send_text(text);
    gui_send_key("Enter", true);
    gui_send_key("Enter", false);
}

int screen_open(void **state) {
    Error error;
    fixture_open(state);
    assert_ok(ALLOCATE(viewer, 1, &error), &error);
    viewer_init(viewer, preferences_default());
    viewer->session = session;
    viewer->has_started = true;
    screen_size = (GuiPoint){1600, 4000}; /* so tall that no panel scrolls */
    gui_start();
    input_forbid_double_clicks();
    screen_settle();
    return 0;
}

int screen_close(void **state) {
    stop_tasks(viewer);
    render_thread_stop(&viewer->render_thread);
    viewer_release(viewer);
    gui_stop();
    free(viewer);
    return fixture_close(state);
}

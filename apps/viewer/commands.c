/* The one table of what the menus and keys do. */
#include "viewer/viewer.h"

#include "scene/animation.h"
#include "session/captures.h"

#include <stdio.h>
#include <string.h>

static void note_opening(Viewer *viewer, json_t *result) {
    size_t count = json_array_size(json_object_get(result, "warnings"));
    show_notice(viewer, count ? "Opened, with %zu warnings: see the Scene panel." : "Opened.", count);
    viewer->pivot_distance = 0;
    viewer->playing = false;
}

void carry_out_intent(Viewer *viewer) {
    Intent intent = viewer->intent;
    viewer->intent = INTENT_NONE;
    viewer->quitting |= intent == INTENT_QUIT;
    if (intent == INTENT_OPEN)
        start_task(viewer, "Opening", path_has_suffix(viewer->intended_path, ".json") ? "load_project" : "set_scene",
                   json_pack("{s:o}", "path", json_string_nocheck(viewer->intended_path)), note_opening);
}

static void intend(Viewer *viewer, Intent intent) {
    SessionStatus status; /* an agent may have made an edit since this frame began */
    session_status(viewer->session, &status);
    viewer->intent = intent;
    if (document_is_dirty(&status.document)) {
        viewer->dialog = DIALOG_UNSAVED;
    } else {
        carry_out_intent(viewer);
    }
    session_status_free(&status);
}

void request_quit(Viewer *viewer) { intend(viewer, INTENT_QUIT); }

void request_open(Viewer *viewer, const char *path) {
    snprintf(viewer->intended_path, sizeof viewer->intended_path, "%s", path);
    intend(viewer, INTENT_OPEN);
}

void save_project_to(Viewer *viewer, const char *path, bool overwrite) {
    Error error;
    if (session_act(viewer->session, &(Caller){.files.roots = viewer->roots}, &error, "save_project_as", "{s:o, s:b}",
                    "path", json_string_nocheck(path), "overwrite", overwrite)) {
        show_notice(viewer, "Saved %s.", path);
        carry_out_intent(viewer);
    } else if (error.id == ERROR_CONFLICT) {
        show_notice(viewer, "Not saved. Overwrite their version, or save under another name.");
        viewer->dialog = DIALOG_CONFLICT;
    } else {
        show_error(viewer, &error);
    }
}

void save_project(Viewer *viewer) {
    const char *path = document_path(&viewer->status.document);
    if (*path) {
        save_project_to(viewer, path, false);
    } else {
        choose_file(viewer, DIALOG_SAVE_PROJECT);
    }
}

void load_environment(Viewer *viewer, const char *path) {
    start_task(viewer, "Loading the environment", "set_environment",
               json_pack("{s:o}", "path", json_string_nocheck(path)), NULL);
}

static void show_capture(Viewer *viewer, json_t *result) {
    Error error;
    Bytes png = {};
    Image image = {};
    json_t *info =
        session_stored_picture(viewer->session, STORED_CAPTURE, id_read(json_object_get(result, "id")), &png, &error);
    GuiTexture texture = {};
    if (info && image_decode(png.at, png.size, "The capture", &image, &error) &&
        texture_of_image(&image, IMAGE_SIZE_LIMIT, &texture, &error)) {
        texture_free(&viewer->stored);
        viewer->stored = texture;
        viewer->stored_label = *json_text_or(result, "label", "") ? "Reference" : "Stored";
        viewer->wiping = true;
    } else {
        show_error(viewer, &error);
    }
    image_free(&image);
    free(png.at);
    json_decref(info);
}

void store_picture(Viewer *viewer) {
    start_task(viewer, "Storing the picture", "capture_viewport", json_pack("{s:i}", "settleFrames", 0), show_capture);
}

void render_reference(Viewer *viewer) {
    start_task(viewer, "Rendering a reference", "render_reference",
               json_pack("{s:i, s:i}", "spp", viewer->reference_samples, "timeoutSeconds", 86400), show_capture);
}

/* Takes the parameters. */
static void frame_bounds(Viewer *viewer, json_t *params) {
    json_t *aspect = json_real((double)viewer->status.width / viewer->status.height);
    viewer_act_unrecorded(viewer, "fit_camera_to_scene", json_with(params, "aspect", aspect));
    viewer->pivot_distance = 0;
}

static void frame_all(Viewer *viewer) { frame_bounds(viewer, json_object()); }

void frame_material(Viewer *viewer) {
    frame_bounds(viewer, json_pack("{s:i}", "material", viewer->status.document.settings.view.selected_material));
}

static void open_file(Viewer *viewer) { choose_file(viewer, DIALOG_OPEN); }
static void open_environment(Viewer *viewer) { choose_file(viewer, DIALOG_ENVIRONMENT); }
static void open_preview(Viewer *viewer) { request_open(viewer, ""); }
static void reload(Viewer *viewer) { viewer->autosave.files_changed = true; }
static void save_as(Viewer *viewer) { choose_file(viewer, DIALOG_SAVE_PROJECT); }
static void choose_export(Viewer *viewer) { choose_file(viewer, DIALOG_EXPORT); }
static void save_image(Viewer *viewer) { choose_file(viewer, DIALOG_SAVE_IMAGE); }
static void undo(Viewer *viewer) { viewer_act(viewer, "undo", json_object()); }
static void redo(Viewer *viewer) { viewer_act(viewer, "redo", json_object()); }
static void restart(Viewer *viewer) { viewer_act(viewer, "reset_accumulation", json_object()); }
static void reset_camera(Viewer *viewer) { viewer_act_unrecorded(viewer, "reset_camera_view", json_object()); }
static void list_keys(Viewer *viewer) { viewer->dialog = DIALOG_KEYS; }

static void reset_layout(Viewer *viewer) {
    const Preferences defaults = preferences_default();
    const Field *last = field_find(preferences_fields, "bottomTab");
    for (const Field *field = preferences_fields; field <= last; field++)
        field_set(field, &viewer->preferences, 0, field_get(field, &defaults, 0));
    viewer->selects_tabs = true;
}

static bool can_undo(const Viewer *viewer) { return viewer->status.undo_count; }
static bool can_redo(const Viewer *viewer) { return viewer->status.redo_count; }
static bool has_stored(const Viewer *viewer) { return viewer->stored.pixels; }
static bool has_animation(const Viewer *viewer) { return scene_animation_count(viewer->status.document.asset->scene); }

typedef struct {
    const char *menu, *label, *keys;
    void (*run)(Viewer *viewer);
    size_t flag; /* the offset of a bool in Viewer that it shows, and that it switches if `run` is NULL; or 0 */
    bool (*is_enabled)(const Viewer *viewer);
} MenuItem;

#define SHOWS(member) .flag = offsetof(Viewer, member)

static const MenuItem items[] = {
    {"File", "Open a scene or project...", "Ctrl+O", .run = open_file},
    {"File", "Open an environment...", "Ctrl+E", .run = open_environment},
    {"File", "Open the preview scene", .run = open_preview},
    {"File", "Reload the scene", "Ctrl+R", .run = reload},
    {"File", "Save the project", "Ctrl+S", .run = save_project},
    {"File", "Save the project as...", "Ctrl+Shift+S", .run = save_as},
    {"File", "Save the picture...", "F12", .run = save_image},
    {"File", "Export...", "Ctrl+Shift+E", .run = choose_export},
    {"File", "Open this at startup", .run = startup_use_present},
    {"File", "Open the preview scene at startup", .run = startup_switch_off},
    {"File", "Restore the last session at startup", SHOWS(preferences.restore_session)},
    {"File", "Quit", "Ctrl+Q", .run = request_quit},
    {"Edit", "Undo", "Ctrl+Z", undo, .is_enabled = can_undo},
    {"Edit", "Redo", "Ctrl+Shift+Z", redo, .is_enabled = can_redo},
    {"Camera", "Frame all", "Home", .run = frame_all},
    {"Camera", "Frame the selected material", "F", .run = frame_material},
    {"Camera", "Back to the first view", .run = reset_camera},
    {"Camera", "Focus at the next click", .run = NULL, SHOWS(picking_focus)},
    {"Camera", "Record a camera path", "F8", toggle_recording, SHOWS(is_recording)},
    {"Camera", "Invert the gamepad's look", SHOWS(preferences.invert_gamepad)},
    {"Camera", "Centre the gamepad's sticks", .run = calibrate_gamepads},
    {"View", "Restart the picture", "Space", .run = restart},
    {"View", "Play the animation", "P", SHOWS(playing), .is_enabled = has_animation},
    {"View", "Store the picture to compare", "B", .run = store_picture},
    {"View", "Render a reference to compare", "Shift+B", .run = render_reference},
    {"View", "Wipe", "V", SHOWS(wiping), .is_enabled = has_stored},
    {"View", "Pixel inspector", "I", SHOWS(inspecting)},
    {"View", "Only the picture", "F10", SHOWS(render_only)},
    {"View", "Reset the layout", .run = reset_layout},
    {"Help", "Mouse and keys", "F1", .run = list_keys},
};

static bool *flag_of(Viewer *viewer, const MenuItem *item) { return (bool *)((char *)viewer + item->flag); }
static bool is_enabled(const Viewer *viewer, const MenuItem *item) {
    return !item->is_enabled || item->is_enabled(viewer);
}

static void run_item(Viewer *viewer, const MenuItem *item) {
    if (item->run) {
        item->run(viewer);
    } else {
        *flag_of(viewer, item) = !*flag_of(viewer, item);
    }
}

void draw_menus(Viewer *viewer) {
    if (!gui_begin_menu_bar()) return;
    for (const MenuItem *first = items, *end = items; first < items + COUNT_OF(items); first = end) {
        while (end < items + COUNT_OF(items) && strcmp(end->menu, first->menu) == 0) end++;
        if (!gui_begin_menu(first->menu)) continue;
        for (const MenuItem *item = first; item < end; item++)
            if (gui_menu_item(item->label, item->keys, item->flag && *flag_of(viewer, item), is_enabled(viewer, item)))
                run_item(viewer, item);
        gui_end_menu();
    }
    gui_end_menu_bar();
}

void handle_keys(Viewer *viewer) {
    const GuiInput *input = &viewer->input;
    for (unsigned i = 0; i < input->shortcut_count && !input->typing && !input->popup_is_open; i++) {
        for (const MenuItem *item = items; item < items + COUNT_OF(items); item++)
            if (item->keys && strcmp(item->keys, input->shortcuts[i]) == 0 && is_enabled(viewer, item))
                run_item(viewer, item);
        if (strcmp(input->shortcuts[i], "Escape") == 0) viewer->render_only = viewer->picking_focus = false;
    }
}

static void key_line(const char *keys, const char *meaning) {
    gui_text(GUI_ACCENT, keys);
    gui_same_line(12 * gui_unit());
    gui_text(GUI_PLAIN, meaning);
}

void draw_key_list(void) {
    static const char *const gestures[][2] = {
        {"Click", "Pick a material"},
        {"Ctrl+click", "Focus there"},
        {"Drag", "Orbit"},
        {"Middle drag, Shift+drag", "Pan"},
        {"Wheel", "Zoom"},
        {"Right drag", "Look about"},
        {"W A S D, Q E", "Fly; Shift is faster"},
        {"Gamepad", "Sticks move and look; triggers sink and rise"},
        {"Ctrl+click a slider", "Type its value"},
        {"Right-click a value's name", "Reset it"},
    };
    for (size_t i = 0; i < COUNT_OF(gestures); i++) key_line(gestures[i][0], gestures[i][1]);
    gui_separator();
    for (size_t i = 0; i < COUNT_OF(items); i++)
        if (items[i].keys) key_line(items[i].keys, items[i].label);
}

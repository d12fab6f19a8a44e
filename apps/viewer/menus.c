/* The one table of what the menus, the toolbar and the keys do. */
#include "viewer/viewer.h"

#include "project/sources.h"
#include "scene/animation.h"

#include <stdio.h>

static void open_preview(Viewer *viewer) { request_open(viewer, ""); }
static void reload(Viewer *viewer) { viewer->autosave.files_changed = true; }
static void undo(Viewer *viewer) { viewer_act(viewer, "undo", json_object()); }
static void redo(Viewer *viewer) { viewer_act(viewer, "redo", json_object()); }
static void restart(Viewer *viewer) { viewer_act(viewer, "reset_accumulation", json_object()); }
static void reset_camera(Viewer *viewer) { viewer_act_unrecorded(viewer, "reset_camera_view", json_object()); }
static void clear_region(Viewer *viewer) { viewer->region = vec4(0); }

static void reset_layout(Viewer *viewer) {
    const Preferences defaults = preferences_default();
    const Field *last = field_find(preferences_fields, "bottomTab");
    for (const Field *field = preferences_fields; field <= last; field++)
        field_set(field, &viewer->preferences, 0, field_get(field, &defaults, 0));
    viewer->selects_tabs = true;
}

/* Leaves the innermost state that there is to leave. */
static void escape(Viewer *viewer) {
    if (viewer->render_only) {
        viewer->render_only = false;
    } else if (viewer->tool > TOOL_SCALE) {
        viewer->tool = TOOL_MOVE;
    } else {
        select_nothing(viewer);
    }
}

static void list_recents(Viewer *viewer) {
    const char *path;
    for (size_t i = 0; (path = recent_path(viewer, RECENT_FILES, i)); i++) {
        gui_space((GuiPoint){20 * gui_unit(), 0});
        if (gui_row(i, path_name(path), "", false)) request_open(viewer, path);
        gui_tooltip(path);
    }
}

static void list_shapes(Viewer *viewer) {
    for (u32 i = 0; shape_choices[i].name; i++)
        if (gui_menu_item(shape_choices[i].label, NULL, false, true)) add_shape(viewer, i);
}

static void list_lights(Viewer *viewer) {
    for (u32 i = 0; light_fields->choices[i].name; i++)
        if (gui_menu_item(light_fields->choices[i].label, NULL, false, true)) add_light(viewer, i);
}

static bool can_undo(const Viewer *viewer) { return viewer->status.undo_count; }
static bool can_redo(const Viewer *viewer) { return viewer->status.redo_count; }
static bool can_wipe(const Viewer *viewer) { return viewer->wipe_sides[0] != viewer->wipe_sides[1]; }
static bool can_render(const Viewer *viewer) { return viewer->has_started && !viewer->render_job.label; }
static bool has_region(const Viewer *viewer) { return viewer->region.z > 0; }
static bool has_recents(const Viewer *viewer) { return recent_path(viewer, RECENT_FILES, 0); }
static bool has_animation(const Viewer *viewer) { return scene_animation_count(viewer->status.document.asset->scene); }

typedef struct {
    const char *menu, *label, *keys;
    /* What it does: the first of these that it has. */
    void (*run)(Viewer *viewer);
    void (*list)(Viewer *viewer); /* draws a submenu */
    Dialog dialog;
    size_t flag; /* the offset of a bool in Viewer, which it shows and switches */
    Tool tool;
    bool (*is_enabled)(const Viewer *viewer);
    bool starts_group;
    const char *button; /* in the toolbar; NULL if it has none */
} MenuItem;

#define SHOWS(member) .flag = offsetof(Viewer, member)
#define GROUP .starts_group = true

static const MenuItem items[] = {
    {"File", "Open a scene or project...", "Ctrl+O", .dialog = DIALOG_OPEN},
    {"File", "Open recent", .list = list_recents, .is_enabled = has_recents},
    {"File", "Open an environment...", "Ctrl+E", .dialog = DIALOG_ENVIRONMENT},
    {"File", "Open the preview scene", .run = open_preview},
    {"File", "Reload the scene", "Ctrl+R", .run = reload},
    {"File", "Save the project", "Ctrl+S", .run = save_project, GROUP},
    {"File", "Save the project as...", "Ctrl+Shift+S", .dialog = DIALOG_SAVE_PROJECT},
    {"File", "Render...", "Ctrl+Enter", .dialog = DIALOG_RENDER, .is_enabled = can_render, GROUP},
    {"File", "Save the picture as it is...", "F12", .dialog = DIALOG_SAVE_IMAGE},
    {"File", "Export...", "Ctrl+Shift+E", .dialog = DIALOG_EXPORT},
    {"File", "Open this at startup", .run = startup_use_present, GROUP},
    {"File", "Open the preview scene at startup", .run = startup_switch_off},
    {"File", "Restore the last session at startup", SHOWS(preferences.restore_session)},
    {"File", "Quit", "Ctrl+Q", .run = request_quit, GROUP},
    {"Edit", "Undo", "Ctrl+Z", undo, .is_enabled = can_undo},
    {"Edit", "Redo", "Ctrl+Shift+Z", redo, .is_enabled = can_redo},
    {"Edit", "Duplicate", "Ctrl+D", duplicate_selection, .is_enabled = has_movable_selection, GROUP},
    {"Edit", "Delete", "Delete", delete_selection, .is_enabled = has_movable_selection},
    {"Edit", "Hide or show", "H", hide_selection, .is_enabled = has_movable_selection},
    {"Edit", "Group", "Ctrl+G", group_selection, .is_enabled = has_selected_nodes},
    {"Edit", "Ungroup", "Ctrl+Shift+G", ungroup_selection, .is_enabled = has_selected_nodes},
    {"Edit", "Drop to the ground", "End", ground_selection, .is_enabled = has_selected_nodes},
    {"Add", "Model from a file...", "Ctrl+I", .dialog = DIALOG_ADD_MODEL},
    {"Add", "Shape", .list = list_shapes},
    {"Add", "Light", .list = list_lights},
    {"Add", "Plain material", .run = add_material},
    {"Add", "Material from a file...", .dialog = DIALOG_MATERIAL},
    {"Add", "Reference photograph...", .dialog = DIALOG_PHOTOGRAPH},
    {"Tools", "Select, with no handles", "C", .tool = TOOL_SELECT, .button = "Select"},
    {"Tools", "Move", "G", .tool = TOOL_MOVE, .button = "Move"},
    {"Tools", "Turn", "R", .tool = TOOL_ROTATE, .button = "Turn"},
    {"Tools", "Scale", "T", .tool = TOOL_SCALE, .button = "Scale"},
    {"Tools", "Snap to round steps", "X", SHOWS(preferences.snap), .button = "Snap"},
    {"Tools", "Place a light's highlight", "L", .tool = TOOL_HIGHLIGHT, GROUP, .button = "Highlight"},
    {"Tools", "Turn the HDRI", "K", .tool = TOOL_ENVIRONMENT, .button = "Turn HDRI"},
    {"Tools", "Render only a region", "M", .tool = TOOL_REGION, .button = "Region"},
    {"Tools", "Render all again", "Shift+M", clear_region, .is_enabled = has_region},
    {"Tools", "Focus at the next click", .tool = TOOL_FOCUS},
    {"Camera", "Frame all", "Home", .run = frame_all},
    {"Camera", "Frame the selection", "F", .run = frame_selection},
    {"Camera", "Back to the first view", .run = reset_camera},
    {"Camera", "Record a camera path", "F8", toggle_recording, SHOWS(is_recording), GROUP},
    {"Camera", "Invert the gamepad's look", SHOWS(preferences.invert_gamepad), GROUP},
    {"Camera", "Centre the gamepad's sticks", .run = calibrate_gamepads},
    {"View", "Icons of lights and cameras", "O", SHOWS(preferences.icons), GROUP, .button = "Icons"},
    {"View", "Frame guide of the render", "U", SHOWS(preferences.frame_guide), .button = "Frame guide"},
    {"View", "False colour", "Y", SHOWS(false_color), .button = "False colour"},
    {"View", "Histogram", "J", SHOWS(preferences.histogram), .button = "Histogram"},
    {"View", "Pixel inspector", "I", SHOWS(inspecting)},
    {"View", "Take a snapshot", "B", .run = take_snapshot, GROUP, .button = "Snapshot"},
    {"View", "Render a reference to compare", "Shift+B", .run = render_reference},
    {"View", "Wipe between two pictures", "V", SHOWS(wiping), .is_enabled = can_wipe, .button = "Wipe"},
    {"View", "Restart the picture", "Space", .run = restart, GROUP},
    {"View", "Play the animation", "P", SHOWS(playing), .is_enabled = has_animation},
    {"View", "Only the picture", "F10", SHOWS(render_only), GROUP},
    {"View", "Reset the layout", .run = reset_layout},
    {"Help", "Mouse and keys", "F1", .dialog = DIALOG_KEYS},
};
static const MenuItem *const items_end = items + COUNT_OF(items);

static bool is_tool(const MenuItem *item) { return !item->run && !item->list && !item->dialog && !item->flag; }
static bool is_enabled(const Viewer *viewer, const MenuItem *item) {
    return !item->is_enabled || item->is_enabled(viewer);
}

static bool is_on(const Viewer *viewer, const MenuItem *item) {
    if (is_tool(item)) return viewer->tool == item->tool || (item->tool == TOOL_REGION && has_region(viewer));
    return item->flag && *((const bool *)viewer + item->flag);
}

/* A tool that is on is switched off, as a flag is. A drag ends with the tool that it began with. */
static void run_item(Viewer *viewer, const MenuItem *item) {
    if (item->run) {
        item->run(viewer);
    } else if (item->dialog >= DIALOG_OPEN) {
        choose_file(viewer, item->dialog);
    } else if (item->dialog) {
        viewer->dialog = item->dialog;
    } else if (item->flag) {
        *((bool *)viewer + item->flag) ^= true;
    } else if (!viewer->drag) {
        bool ends = item->tool > TOOL_SCALE && is_on(viewer, item);
        viewer->tool = ends ? TOOL_MOVE : item->tool;
        if (item->tool == TOOL_REGION) clear_region(viewer);
    }
}

void draw_menu_items(Viewer *viewer, const char *menu) {
    bool is_first = true;
    for (const MenuItem *item = items; item < items_end; item++) {
        if (strcmp(item->menu, menu) != 0) continue;
        if (item->starts_group && !is_first) gui_separator();
        is_first = false;
        if (!item->list || !is_enabled(viewer, item)) {
            if (gui_menu_item(item->label, item->keys, is_on(viewer, item), is_enabled(viewer, item)))
                run_item(viewer, item);
        } else if (gui_begin_menu(item->label)) {
            item->list(viewer);
            gui_end_menu();
        }
    }
}

static void draw_menu_bar(Viewer *viewer) {
    static const char *const workspaces[] = {[WORKSPACE_LOOK] = "Look", [WORKSPACE_RENDERER] = "Renderer"};
    f32 width = floor(6 * gui_unit());
    if (!gui_begin_menu_bar()) return;
    for (const MenuItem *item = items; item < items_end; item++) {
        if ((item > items && strcmp(item->menu, item[-1].menu) == 0) || !gui_begin_menu(item->menu)) continue;
        draw_menu_items(viewer, item->menu);
        gui_end_menu();
    }
    for (u32 i = 0; i < COUNT_OF(workspaces); i++) {
        gui_move_to((GuiPoint){max(viewer->input.size.x / 2, 32 * gui_unit()) + (f32(i) - 1) * width, 0});
        if (!gui_toggle(workspaces[i], viewer->preferences.workspace == i, width)) continue;
        viewer->preferences.workspace = i;
        viewer->selects_tabs = true;
    }
    gui_end_menu_bar();
}

static void draw_toolbar(Viewer *viewer, GuiBox box) {
    f32 unit = gui_unit(), render_width = floor(7 * unit);
    gui_begin_pane("toolbar", box, false);
    for (const MenuItem *item = items; item < items_end; item++) {
        if (!item->button) continue;
        if (gui_available().width < gui_text_width(item->button) + render_width + 2 * unit) break;
        if (item->starts_group) {
            GuiBox place = gui_available();
            gui_draw_box((GuiBox){place.x + floor(unit / 4), place.y, 1, gui_row_height()}, 0x80808060);
            gui_space((GuiPoint){floor(unit / 2), 1});
            gui_same_line(0);
        }
        gui_begin_disabled(!is_enabled(viewer, item));
        if (gui_toggle(item->button, is_on(viewer, item), 0)) run_item(viewer, item);
        gui_end_disabled();
        char help[96];
        snprintf(help, sizeof help, "%s (%s)", item->label, item->keys);
        gui_tooltip(help);
        gui_same_line(0);
    }
    gui_same_line(box.width - render_width - floor(unit / 2));
    gui_begin_disabled(!can_render(viewer));
    if (gui_toggle("Render...", true, render_width)) viewer->dialog = DIALOG_RENDER;
    gui_end_disabled();
    gui_tooltip("Renders a finished picture or a sequence (Ctrl+Enter)");
    gui_end_pane();
}

f32 draw_bars(Viewer *viewer) {
    draw_menu_bar(viewer);
    draw_toolbar(viewer, (GuiBox){0, gui_row_height(), viewer->input.size.x, gui_bar_height()});
    return gui_row_height() + gui_bar_height();
}

void handle_keys(Viewer *viewer) {
    const GuiInput *input = &viewer->input;
    for (unsigned i = 0; i < input->shortcut_count && !input->typing && !input->popup_is_open; i++) {
        for (const MenuItem *item = items; item < items_end; item++)
            if (item->keys && strcmp(item->keys, input->shortcuts[i]) == 0 && is_enabled(viewer, item))
                run_item(viewer, item);
        if (strcmp(input->shortcuts[i], "Escape") == 0) escape(viewer);
        viewer_follow_document(viewer);
    }
}

static void key_line(const char *keys, const char *meaning, f32 indent) {
    gui_text(GUI_ACCENT, keys);
    gui_same_line(indent * gui_unit());
    gui_text(GUI_PLAIN, meaning);
}

void draw_key_list(void) {
    static const char *const gestures[][2] = {
        {"Click", "Select a model; again, its part"},
        {"Shift+click", "Add to the selection"},
        {"Ctrl+click", "Focus there"},
        {"Drag, Alt+drag", "Orbit"},
        {"Shift+drag", "Pan, as does a middle drag"},
        {"Wheel", "Zoom"},
        {"Right drag", "Look about"},
        {"Shift+right drag", "Turn the HDRI"},
        {"Ctrl on a handle", "Snap, or do not"},
        {"W A S D, Q E", "Fly; Shift is faster"},
        {"Escape", "Leave the tool; select nothing"},
        {"Gamepad", "Sticks move and look; triggers sink and rise"},
        {"Ctrl+click a value", "Type it"},
        {"Right-click its name", "Reset it"},
    };
    f32 width = floor(gui_available().width / 3);
    gui_begin_column("mouse", width + 2 * gui_unit());
    for (size_t i = 0; i < COUNT_OF(gestures); i++) key_line(gestures[i][0], gestures[i][1], 8.8f);
    for (const MenuItem *item = items; item < items_end; item++) {
        bool starts_menu = item == items || strcmp(item->menu, item[-1].menu) != 0;
        if (starts_menu && (item == items || strcmp(item->menu, "Tools") == 0)) {
            gui_end_area();
            gui_same_line(0);
            gui_begin_column(item->menu, item == items ? width - gui_unit() : 0);
        } else if (starts_menu) {
            gui_space((GuiPoint){1, gui_unit() / 3});
        }
        if (item->keys) key_line(item->keys, item->label, 5.8f);
    }
    gui_end_area();
}

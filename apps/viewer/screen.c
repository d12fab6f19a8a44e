/* Where everything is on the screen: menus above, panels round the picture, the timeline and the status line below. */
#include "viewer/panels/panels.h"

#include "base/clock.h"
#include "scene/animation.h"

#include <stdio.h>

typedef struct {
    const char *label;
    void (*draw)(Viewer *viewer);
} Tab;

static const Tab left_tabs[] = {{"Scene", draw_scene_panel},
                                [TAB_MATERIAL] = {"Material", draw_material_panel},
                                {"Lighting", draw_lighting_panel},
                                {}};
static const Tab right_tabs[] = {{"Viewport", draw_viewport_panel},
                                 {"Path Tracing", draw_path_tracing_panel},
                                 {"Denoise", draw_denoise_panel},
                                 {"ReSTIR", draw_restir_panel},
                                 {}};
static const Tab bottom_tabs[] = {{"Diagnostics", draw_diagnostics_panel}, [TAB_MCP] = {"MCP", draw_mcp_panel}, {}};

static void draw_tabs(Viewer *viewer, const char *label, GuiBox box, const Tab *tabs, u32 *front, bool selects) {
    gui_begin_pane(label, box, false);
    if (gui_begin_tabs("tabs")) {
        for (u32 i = 0; tabs[i].label; i++) {
            if (!gui_begin_tab(tabs[i].label, selects && *front == i)) continue;
            if (!selects) *front = i;
            gui_begin_area("content", 0, false);
            tabs[i].draw(viewer);
            gui_end_area();
            gui_end_tab();
        }
        gui_end_tabs();
    }
    gui_end_pane();
}

/* Dragging it sets `*size`, in lines, to the mouse's distance from `origin`. */
static void draw_splitter(const Viewer *viewer, const char *label, GuiBox box, f32 origin, f32 *size) {
    bool sideways = box.width < box.height;
    gui_begin_pane(label, box, true);
    gui_grip("grip", box);
    if (gui_is_hovered() || gui_is_active()) gui_show_resize_cursor(sideways);
    if (gui_is_active())
        *size =
            clamp(abs((sideways ? viewer->input.mouse.x : viewer->input.mouse.y) - origin) / gui_unit(), 3.0f, 200.0f);
    gui_end_pane();
}

static void play(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const Scene *scene = document->asset->scene;
    viewer->playing &= scene_animation_count(scene) > 0;
    if (!viewer->playing) return;
    u32 animation = document->animation == NONE ? 0 : document->animation;
    f32 duration = scene_animation_duration(scene, animation),
        time = document->time + min(viewer->input.seconds, 0.25f);
    json_t *params = json_pack("{s:o}", "time", json_float(duration > 0 ? fmodf(time, duration) : 0));
    viewer_act_unrecorded(viewer, "set_animation",
                          document->animation == NONE ? json_with(params, "animation", json_integer(0)) : params);
    viewer->is_animated = true;
}

static void choose_animation(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const Scene *scene = document->asset->scene;
    gui_next_width(10 * gui_unit());
    if (!gui_begin_choice("##animation",
                          document->animation == NONE ? "Rest pose" : scene_animation_name(scene, document->animation)))
        return;
    u32 count = scene_animation_count(scene);
    for (u32 i = 0; i < count + 2; i++) {
        u32 animation = i < count ? i : i == count ? ALL_ANIMATIONS : NONE;
        const char *name = scene_animation_name(scene, animation);
        if (!gui_row(i, animation == NONE ? "Rest pose" : name, "", animation == document->animation)) continue;
        viewer->playing &= animation != NONE;
        viewer_act(viewer, "set_animation",
                   json_pack("{s:o, s:i}", "animation", i < count ? json_integer(i) : json_string(name), "time", 0));
    }
    gui_end_choice();
}

static void draw_timeline(Viewer *viewer, GuiBox box) {
    const Document *document = &viewer->status.document;
    u32 animation = document->animation == NONE ? 0 : document->animation;
    f32 time = document->time;
    gui_begin_pane("timeline", box, false);
    if (gui_button(viewer->playing ? "Pause###play" : "Play###play", 4 * gui_unit()))
        viewer->playing = !viewer->playing;
    gui_same_line(0);
    choose_animation(viewer);
    gui_same_line(0);
    gui_next_width(-1);
    if (gui_slider("##time", &time, 0, scene_animation_duration(document->asset->scene, animation), "%.2f s", false)) {
        json_t *params = json_pack("{s:o}", "time", json_float(time));
        viewer->playing = false;
        viewer_act_unrecorded(viewer, "set_animation",
                              document->animation == NONE ? json_with(params, "animation", json_integer(0)) : params);
    }
    gui_end_pane();
}

static void draw_status_line(Viewer *viewer, GuiBox box) {
    const RenderStats *stats = &viewer->status.stats;
    Task *task = &viewer->task;
    bool still = viewer->status.document.settings.quality.quality_profile == PROFILE_REFERENCE_STILL;
    char figures[160];
    snprintf(figures, sizeof figures, "%u x %u    %u %s%s    %.1f ms", stats->render_width, stats->render_height,
             stats->accumulated_samples, still ? "samples" : "frames", stats->converged ? ", converged" : "",
             stats->measured.milliseconds);
    gui_begin_pane("status", box, false);
    if (task->label) {
        gui_caption(GUI_ACCENT, task->label);
        gui_same_line(0);
        gui_progress(task->progress, 14 * gui_unit());
        gui_same_line(0);
        if (gui_button("Cancel", 0)) task->cancelled = true;
    } else if (*viewer->notice && clock_seconds() - viewer->notice_time < NOTICE_SECONDS) {
        gui_caption(GUI_ACCENT, viewer->notice);
    } else {
        gui_caption(GUI_DIM, "Drag to orbit, click to pick a material. F1 lists the keys.");
    }
    gui_same_line(box.width - gui_text_width(figures) - gui_unit());
    gui_caption(GUI_DIM, stats->frame_serial ? figures : "");
    gui_end_pane();
}

static void draw_panes(Viewer *viewer) {
    Preferences *preferences = &viewer->preferences;
    GuiPoint size = viewer->input.size;
    f32 unit = gui_unit(), gap = floor(unit / 4), top = gui_row_height(), bar = floor(gui_row_height() + 1.1f * unit),
        end = size.y - bar;
    f32 left = floor(min(preferences->left_width * unit, 0.36f * size.x)),
        right = floor(min(preferences->right_width * unit, 0.36f * size.x));
    f32 bottom = floor(min(preferences->bottom_height * unit, 0.5f * size.y));
    f32 timeline = scene_animation_count(viewer->status.document.asset->scene) ? bar : 0;
    GuiBox middle = {left + gap, top, max(size.x - left - right - 2 * gap, 1.0f),
                     max(end - bottom - gap - timeline - top, 1.0f)};
    bool selects = viewer->selects_tabs;
    viewer->selects_tabs = false;
    draw_menus(viewer);
    draw_tabs(viewer, "left", (GuiBox){0, top, left, end - top}, left_tabs, &preferences->left_tab, selects);
    draw_tabs(viewer, "right", (GuiBox){size.x - right, top, right, end - top}, right_tabs, &preferences->right_tab,
              selects);
    draw_tabs(viewer, "bottom", (GuiBox){middle.x, end - bottom, middle.width, bottom}, bottom_tabs,
              &preferences->bottom_tab, selects);
    draw_splitter(viewer, "left edge", (GuiBox){left, top, gap, end - top}, 0, &preferences->left_width);
    draw_splitter(viewer, "right edge", (GuiBox){size.x - right - gap, top, gap, end - top}, size.x,
                  &preferences->right_width);
    draw_splitter(viewer, "bottom edge", (GuiBox){middle.x, end - bottom - gap, middle.width, gap}, end,
                  &preferences->bottom_height);
    if (timeline > 0) draw_timeline(viewer, (GuiBox){middle.x, middle.y + middle.height, middle.width, timeline});
    draw_status_line(viewer, (GuiBox){0, end, size.x, bar});
    draw_picture(viewer, middle);
}

void draw_screen(Viewer *viewer) {
    viewer->is_animated = false;
    gui_use_light_theme(viewer->preferences.light_theme);
    if (!viewer->input.widget_is_active) viewer->gesture++;
    handle_keys(viewer);
    if (viewer->mcp_status.pending_id) viewer->preferences.bottom_tab = TAB_MCP, viewer->selects_tabs = true;
    note_frame_times(viewer);
    if (viewer->render_only) {
        draw_picture(viewer, (GuiBox){0, 0, viewer->input.size.x, viewer->input.size.y});
    } else {
        draw_panes(viewer);
    }
    play(viewer);
    record_camera(viewer);
    draw_dialogs(viewer);
}

/* Where everything is on the screen: bars above and below, the picture, and the workspace's panels beside it. */
#include "viewer/panels/panels.h"

/* Until its edge is dragged, the side takes no more of the window than leaves two thirds to the picture. */
static const f32 picture_share = 0.675f, largest_side_share = 0.5f;
static const f32 outliner_share = 0.38f, library_share = 0.6f; /* of the side, likewise */

typedef struct {
    const char *label;
    void (*draw)(Viewer *viewer);
} Tab;

static const Tab browser_tabs[] = {[TAB_OUTLINER] = {"Outliner", draw_outliner},
                                   [TAB_LIBRARY] = {"Library", draw_library},
                                   [TAB_SNAPSHOTS] = {"Snapshots", draw_snapshots},
                                   {}};
static const Tab renderer_tabs[] = {{"Viewport", draw_viewport_panel},
                                    {"Path Tracing", draw_path_tracing_panel},
                                    {"Denoise", draw_denoise_panel},
                                    {"ReSTIR", draw_restir_panel},
                                    {}};
static const Tab bottom_tabs[] = {{"Diagnostics", draw_diagnostics_panel}, {"MCP", draw_mcp_panel}, {}};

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

static void draw_look_panels(Viewer *viewer, GuiBox side, f32 gap, bool selects) {
    Preferences *preferences = &viewer->preferences;
    f32 wanted = preferences->browser_height > 0           ? preferences->browser_height * gui_unit()
                 : preferences->browser_tab == TAB_LIBRARY ? library_share * side.height
                                                           : outliner_share * side.height;
    f32 height = floor(min(wanted, side.height - 8 * gui_unit()));
    draw_tabs(viewer, "browser", (GuiBox){side.x, side.y, side.width, height}, browser_tabs, &preferences->browser_tab,
              selects);
    draw_splitter(viewer, "browser edge", (GuiBox){side.x, side.y + height, side.width, gap}, side.y,
                  &preferences->browser_height);
    viewer_follow_document(viewer);
    gui_begin_pane("inspector", (GuiBox){side.x, side.y + height + gap, side.width, side.height - height - gap}, false);
    draw_inspector(viewer);
    gui_end_pane();
}

/* Gives the height that they take from the picture. */
static f32 draw_renderer_panels(Viewer *viewer, GuiBox side, f32 gap, bool selects) {
    Preferences *preferences = &viewer->preferences;
    f32 height = floor(min(preferences->bottom_height * gui_unit(), side.height / 2)), end = side.y + side.height;
    draw_tabs(viewer, "renderer", side, renderer_tabs, &preferences->renderer_tab, selects);
    draw_tabs(viewer, "bottom", (GuiBox){0, end - height, side.x - gap, height}, bottom_tabs, &preferences->bottom_tab,
              selects);
    draw_splitter(viewer, "bottom edge", (GuiBox){0, end - height - gap, side.x - gap, gap}, end,
                  &preferences->bottom_height);
    return height + gap;
}

static f32 side_width(const Viewer *viewer, f32 height, f32 gap) {
    GuiPoint size = viewer->input.size;
    f32 wanted = viewer->preferences.side_width, narrowest = 20 * gui_unit(), largest = largest_side_share * size.x;
    if (wanted == preferences_default().side_width && viewer->preferences.workspace == WORKSPACE_LOOK)
        largest = min(max(size.x * (1 - picture_share * size.y / height) - gap, narrowest), largest);
    return floor(min(wanted * gui_unit(), largest));
}

static void draw_panes(Viewer *viewer) {
    GuiPoint size = viewer->input.size;
    f32 gap = floor(gui_unit() / 5), top = draw_bars(viewer), height = max(size.y - gui_bar_height() - top, 1.0f),
        width = side_width(viewer, height, gap);
    GuiBox side = {size.x - width, top, width, height}, picture = {0, top, max(side.x - gap, 1.0f), height};
    bool selects = viewer->selects_tabs;
    viewer->selects_tabs = false;
    viewer_follow_document(viewer);
    if (viewer->preferences.workspace == WORKSPACE_LOOK) {
        draw_look_panels(viewer, side, gap, selects);
    } else {
        picture.height = max(height - draw_renderer_panels(viewer, side, gap, selects), 1.0f);
    }
    draw_splitter(viewer, "side edge", (GuiBox){side.x - gap, top, gap, height}, size.x,
                  &viewer->preferences.side_width);
    draw_status_line(viewer, (GuiBox){0, top + height, size.x, gui_bar_height()});
    viewer_follow_document(viewer);
    draw_picture(viewer, picture);
    if (viewer->mcp_status.pending_count) draw_approval(viewer, picture);
}

void draw_screen(Viewer *viewer) {
    viewer->is_animated = false;
    gui_use_light_theme(viewer->preferences.light_theme);
    if (!viewer->input.widget_is_active) viewer->gesture++;
    viewer_follow_document(viewer);
    handle_keys(viewer);
    note_frame_times(viewer);
    if (viewer->render_only) {
        draw_picture(viewer, (GuiBox){0, 0, viewer->input.size.x, viewer->input.size.y});
    } else {
        draw_panes(viewer);
    }
    play_animation(viewer);
    record_camera(viewer);
    draw_dialogs(viewer);
    ARRAY_FREE_EACH(&viewer->past_documents, document_release);
}

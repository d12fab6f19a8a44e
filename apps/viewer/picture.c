/* The picture: the live frame, the wipe, picking and the pixel inspector. */
#include "viewer/viewer.h"

#include <stdio.h>

static void draw_wipe(Viewer *viewer, GuiBox picture) {
    const GuiInput *input = &viewer->input;
    f32 x = floor(picture.x + viewer->wipe * picture.width), unit = gui_unit();
    bool near = gui_is_hovered() && abs(input->mouse.x - x) < unit / 2;
    viewer->moves_wipe |= near && input->pressed[GUI_LEFT];
    if (viewer->moves_wipe) viewer->wipe = saturate((input->mouse.x - picture.x) / picture.width);
    if (near || viewer->moves_wipe) gui_show_resize_cursor(true);
    gui_begin_clip((GuiBox){x, picture.y, picture.width, picture.height});
    gui_draw_texture(&viewer->stored, picture);
    gui_end_clip();
    gui_draw_box((GuiBox){x - 1, picture.y, 2, picture.height}, 0xffffffc0);
    gui_draw_text((GuiPoint){x - unit - gui_text_width("Live"), picture.y + unit}, GUI_PLAIN, "Live");
    gui_draw_text((GuiPoint){x + unit, picture.y + unit}, GUI_PLAIN, viewer->stored_label);
}

static void take_answers(Viewer *viewer) {
    Probe probe;
    const Scene *scene = viewer->status.document.asset->scene;
    if (render_thread_take_answer(&viewer->render_thread, PROBE_PICK, &probe) && probe.hit && probe.light == NONE &&
        probe.material < scene->materials.count) {
        viewer_act_unrecorded(viewer, "set_material_view", json_pack("{s:i}", "selectedMaterial", probe.material));
        viewer->selected_instance = probe.instance;
        viewer->preferences.left_tab = TAB_MATERIAL;
        viewer->selects_tabs = true;
    }
    if (render_thread_take_answer(&viewer->render_thread, PROBE_FOCUS, &probe) && probe.hit &&
        viewer_act(viewer, "set_camera", json_pack("{s:o}", "focusDistance", json_float(probe.depth))))
        show_notice(viewer, "The focus is at %.4g.%s", (double)probe.depth,
                    viewer->status.document.settings.camera.aperture_radius > 0 ? "" : " Open the aperture to see it.");
    viewer->has_inspection |= render_thread_take_answer(&viewer->render_thread, PROBE_INSPECT, &viewer->inspection);
}

#define TRIPLE(values) (double)(values)[0], (double)(values)[1], (double)(values)[2]

static void draw_inspection(const Viewer *viewer, GuiBox box, GuiPoint place) {
    const Probe *probe = &viewer->inspection;
    const Scene *scene = viewer->status.document.asset->scene;
    char text[1024];
    int length = snprintf(text, sizeof text, "Pixel  %u, %u\nRadiance  %.4g  %.4g  %.4g",
                          u32(place.x * f32(viewer->status.width)), u32(place.y * f32(viewer->status.height)),
                          TRIPLE(probe->radiance));
    if (probe->hit && probe->light == NONE && probe->material < scene->materials.count)
        snprintf(text + length, sizeof text - (size_t)length,
                 "\nMaterial  %u  %.60s\nBase color  %.3f  %.3f  %.3f\nRoughness  %.3f    Metallic  %.3f\nPosition  "
                 "%.4g  %.4g  %.4g\n"
                 "Normal  %.3f  %.3f  %.3f\nUV  %.3f  %.3f    Depth  %.4g\nInstance  %u    Triangle  %u",
                 probe->material, scene->materials.at[probe->material].name, TRIPLE(probe->base_color),
                 (double)probe->roughness, (double)probe->metallic, TRIPLE(probe->position),
                 TRIPLE(probe->shading_normal), (double)probe->uv[0], (double)probe->uv[1], (double)probe->depth,
                 probe->instance, probe->triangle);
    f32 unit = gui_unit();
    GuiPoint mouse = viewer->input.mouse;
    gui_draw_text((GuiPoint){min(mouse.x + 1.5f * unit, box.x + box.width - gui_text_width(text) - unit),
                             mouse.y + 12 * unit < box.y + box.height ? mouse.y + 1.5f * unit : mouse.y - 10 * unit},
                  GUI_PLAIN, text);
}

static void point_at_picture(Viewer *viewer, GuiBox box, GuiBox picture) {
    const GuiInput *input = &viewer->input;
    GuiPoint place = {(input->mouse.x - picture.x) / picture.width, (input->mouse.y - picture.y) / picture.height};
    if (!gui_is_hovered() || min(place.x, place.y) < 0 || max(place.x, place.y) >= 1) return;
    if (input->released[GUI_LEFT] && !input->dragged[GUI_LEFT] && !viewer->moves_wipe) {
        render_thread_ask(&viewer->render_thread, input->control || viewer->picking_focus ? PROBE_FOCUS : PROBE_PICK,
                          place);
        viewer->picking_focus = false;
    }
    if (!viewer->inspecting) return;
    if (input->motion.x != 0 || input->motion.y != 0 || !viewer->has_inspection || !viewer->status.stats.converged)
        render_thread_ask(&viewer->render_thread, PROBE_INSPECT, place);
    if (viewer->has_inspection) draw_inspection(viewer, box, place);
}

static void draw_hint(const Viewer *viewer, GuiBox box) {
    const char *hint = viewer->is_recording    ? "Recording the camera. F8 ends it."
                       : viewer->picking_focus ? "Click where the focus should be."
                       : !viewer->render_only  ? NULL
                       : viewer->mcp_status.pending_count
                           ? "An agent is waiting for your approval. F10 shows the panels."
                           : NULL;
    if (hint) gui_draw_text((GuiPoint){box.x + gui_unit(), box.y + box.height - 2 * gui_unit()}, GUI_WARNING, hint);
    const char *waiting = viewer->task.label ? "Loading the scene..." : "Preparing the first frame...";
    if (!viewer->picture.texture.pixels)
        gui_draw_text((GuiPoint){box.x + (box.width - gui_text_width(waiting)) / 2, box.y + box.height / 2}, GUI_DIM,
                      waiting);
}

void draw_picture(Viewer *viewer, GuiBox box) {
    session_set_window_size(viewer->session, u32(box.width), u32(box.height));
    gui_begin_pane("picture", box, true);
    gui_grip("grip", box);
    if (viewer->picture.texture.pixels) {
        GuiBox picture = texture_fit(&viewer->picture.texture, box);
        gui_draw_texture(&viewer->picture.texture, picture);
        if (viewer->wiping && viewer->stored.pixels) draw_wipe(viewer, picture);
        take_answers(viewer);
        navigate(viewer, picture);
        point_at_picture(viewer, box, picture);
        viewer->moves_wipe &= viewer->input.down[GUI_LEFT];
    }
    draw_hint(viewer, box);
    gui_end_pane();
}

/* The picture, and what a click or a drag in it does. */
#include "viewer/picture/picture.h"

#include <stdio.h>

static const f32 environment_turns_a_width = 1, smallest_region_pixels = 8;

/* A click takes the whole model. Once that or one of its parts is selected, it takes the part. */
static void pick(Viewer *viewer, const Probe *probe) {
    const Document *document = &viewer->status.document;
    if (!probe_hits_part(viewer, probe)) {
        if (!viewer->pick_extends) select_nothing(viewer);
        return;
    }
    NodeId node = document_node_of_instance(document, probe->instance);
    Selectable part = selectable_of_node(node), model = selectable_of_node(node_of_object(node.object)),
               active = selection_active(&viewer->selection);
    bool is_inside = active.kind == SELECT_NODE && active.index == node.object,
         takes_part =
             viewer->pick_extends ? is_inside && active.part != NONE : is_inside && !selectables_match(active, part);
    select_item(viewer, takes_part ? part : model, viewer->pick_extends);
    select_material(viewer, probe->material);
}

static void take_answers(Viewer *viewer) {
    RenderThread *thread = &viewer->render_thread;
    Probe probe;
    if (render_thread_take_answer(thread, PROBE_PICK, &probe)) pick(viewer, &probe);
    if (render_thread_take_answer(thread, PROBE_DROP, &probe)) finish_material_drop(viewer, &probe);
    if (render_thread_take_answer(thread, PROBE_HIGHLIGHT, &probe) && probe.hit && probe.light == NONE)
        place_highlight(viewer, &probe);
    if (render_thread_take_answer(thread, PROBE_FOCUS, &probe) && probe.hit &&
        viewer_act(viewer, "set_camera", json_pack("{s:o}", "focusDistance", json_float(probe.depth)))) {
        Unit unit = length_unit(viewer);
        show_notice(
            viewer, "The focus is at %.4g%s.%s", (double)(probe.depth * unit.factor), unit.symbol,
            viewer->status.document.settings.camera.aperture_radius > 0 ? "" : " Give the camera an f-stop to see it.");
    }
    viewer->has_inspection |= render_thread_take_answer(thread, PROBE_INSPECT, &viewer->inspection);
}

static void turn_environment(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const LightingSettings *lighting = &document->settings.lighting;
    f32 angle = 2 * PI * environment_turns_a_width * viewer->input.motion.x / viewer->picture_box.width;
    if (angle == 0) return;
    if (document_has_environment(document) && lighting->environment_enabled) {
        f32 rotation = remainderf(lighting->environment_rotation - angle, 2 * PI);
        viewer_act(viewer, "set_lighting", json_pack("{s:o}", "environmentRotation", json_float(rotation)));
        show_notice(viewer, "The HDRI is turned by %.0f°.", (double)(rotation * 180 / PI));
    } else {
        vec3 sun = transform_vector(transform_turn(vec3(0, 1, 0), angle), vec3_load(lighting->direction));
        viewer_act(viewer, "set_lighting", json_pack("{s:o}", "direction", json_vec3(sun)));
        show_notice(viewer, "With no HDRI, this turns the sun.");
    }
}

static void drag_region(Viewer *viewer) {
    vec2 start = clamp(vec2_of(picture_place(viewer, viewer->drag_start)), 0.0f, 1.0f),
         end = clamp(vec2_of(picture_place(viewer, viewer->input.mouse)), 0.0f, 1.0f), size = abs(end - start);
    bool is_box =
        min(size.x * viewer->picture_box.width, size.y * viewer->picture_box.height) >= smallest_region_pixels;
    viewer->region = is_box ? vec4(min(start, end), size) : vec4(0);
    if (viewer->input.released[GUI_LEFT]) viewer->tool = TOOL_MOVE;
}

static Drag drag_of_press(const Viewer *viewer, bool on_handle, bool on_wipe) {
    const GuiInput *input = &viewer->input;
    if (input->pressed[GUI_RIGHT] && input->shift) return DRAG_ENVIRONMENT;
    if (!input->pressed[GUI_LEFT] || input->alt) return DRAG_CAMERA;
    if (on_handle) return DRAG_HANDLE;
    if (on_wipe) return DRAG_WIPE;
    switch (viewer->tool) {
    case TOOL_HIGHLIGHT: return DRAG_HIGHLIGHT;
    case TOOL_ENVIRONMENT: return DRAG_ENVIRONMENT;
    case TOOL_REGION: return DRAG_REGION;
    default: return DRAG_CAMERA;
    }
}

static void click(Viewer *viewer, const Selectable *icon) {
    const GuiInput *input = &viewer->input;
    GuiPoint place = picture_place(viewer, input->mouse);
    viewer->pick_extends = input->shift;
    if (input->control || viewer->tool == TOOL_FOCUS) {
        render_thread_ask(&viewer->render_thread, PROBE_FOCUS, place);
        if (viewer->tool == TOOL_FOCUS) viewer->tool = TOOL_MOVE;
    } else if (icon) {
        select_item(viewer, *icon, input->shift);
    } else if (min(place.x, place.y) >= 0 && max(place.x, place.y) < 1) {
        render_thread_ask(&viewer->render_thread, PROBE_PICK, place);
    } else {
        select_nothing(viewer);
    }
}

static void work_picture(Viewer *viewer) {
    const GuiInput *input = &viewer->input;
    Lens lens = lens_of(&viewer->picture.camera, viewer->picture_box);
    GuiPoint place = picture_place(viewer, input->mouse);
    Selectable icon;
    bool hovered = gui_is_hovered(), on_wipe = draw_images(viewer), is_bare = viewer->render_only;
    draw_frame_guide(viewer);
    draw_region(viewer);
    bool on_icon = !is_bare && viewer->preferences.icons && draw_icons(viewer, &lens, &icon),
         on_handle = !is_bare && work_handles(viewer, &lens), moved = input->motion.x != 0 || input->motion.y != 0;
    if (hovered && !viewer->drag &&
        (input->pressed[GUI_LEFT] || input->pressed[GUI_RIGHT] || input->pressed[GUI_MIDDLE])) {
        viewer->drag = on_icon && !on_handle ? DRAG_CAMERA : drag_of_press(viewer, on_handle, on_wipe);
        viewer->drag_start = input->mouse;
        moved = true;
    }
    if (viewer->drag == DRAG_WIPE) viewer->wipe = saturate(place.x);
    if (viewer->drag == DRAG_REGION) drag_region(viewer);
    if (viewer->drag == DRAG_ENVIRONMENT) turn_environment(viewer);
    if (viewer->drag == DRAG_HIGHLIGHT && moved) {
        viewer->highlight_gesture = viewer->gesture;
        render_thread_ask(&viewer->render_thread, PROBE_HIGHLIGHT, place);
    }
    if ((viewer->drag == DRAG_CAMERA || viewer->drag == DRAG_HANDLE) && input->released[GUI_LEFT] &&
        !input->dragged[GUI_LEFT])
        click(viewer, on_icon ? &icon : NULL);
    navigate(viewer);
    if (!input->down[GUI_LEFT] && !input->down[GUI_RIGHT] && !input->down[GUI_MIDDLE]) viewer->drag = DRAG_NONE;
    if (viewer->inspecting && hovered && (moved || !viewer->has_inspection || !viewer->status.stats.converged))
        render_thread_ask(&viewer->render_thread, PROBE_INSPECT, place);
    if (gui_dropped_on(GUI_DRAG_LIBRARY_ITEM) && viewer->library.dragged < viewer->library.items.count)
        library_apply(viewer, &viewer->library.items.at[viewer->library.dragged], &place);
}

/* The field of view is vertical, so a frame that is wider than the box fits only if the picture gets lower. */
static GuiPoint wanted_size(const Viewer *viewer, GuiBox box) {
    return (GuiPoint){box.width, viewer->preferences.frame_guide ? min(box.height, box.width / render_aspect(viewer))
                                                                 : box.height};
}

void draw_picture(Viewer *viewer, GuiBox box) {
    GuiPoint size = wanted_size(viewer, box);
    session_set_window_size(viewer->session, max(u32(size.x), 1u), max(u32(size.y), 1u));
    gui_begin_pane("picture", box, true);
    gui_grip("grip", box);
    viewer->picture_box = box;
    take_answers(viewer);
    if (viewer->picture.texture.pixels) {
        viewer->picture_box = texture_fit(&viewer->picture.texture, box);
        work_picture(viewer);
        draw_scopes(viewer, box);
        if (viewer->inspecting && viewer->has_inspection && gui_is_hovered()) draw_inspection(viewer, box);
    }
    draw_messages(viewer, box);
    gui_end_pane();
    f32 texels_a_pixel = ratio(f32(viewer->picture.texture.width), viewer->picture_box.width);
    render_thread_set_style(&viewer->render_thread,
                            (PictureStyle){viewer->drag == DRAG_REGION ? vec4(0) : viewer->region, viewer->false_color,
                                           viewer->preferences.histogram,
                                           viewer->render_only ? 0 : max(u32(gui_unit() / 7 * texels_a_pixel), 1u)});
}

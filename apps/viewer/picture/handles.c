/* The handles that move, turn and scale the selection, along the world's axes. */
#include "viewer/picture/picture.h"

#include <stdio.h>

enum { CENTER = 3, HANDLE_COUNT, RING_POINTS = 49 }; /* the first three are X, Y and Z */
static const f32 length_in_lines = 6, reach_in_lines = 0.55f, angle_step = PI / 12, scale_step = 0.1f;
static const uint32_t colors[HANDLE_COUNT] = {0xf0524fff, 0x7fcf3fff, 0x4f8ff5ff, 0xf0f0f0ff}, hot_color = 0xffe066ff;

typedef struct {
    GuiPoint at[RING_POINTS];
    u32 count; /* 0 for one that points at the camera, and cannot be used */
} Shape;

static vec3 axis_of(u32 handle) { return vec3(handle == 0, handle == 1, handle == 2); }
static f32 handle_length(const Lens *lens, vec3 pivot) {
    return length_in_lines * gui_unit() * lens_pixel_width(lens, pivot);
}
static vec3 ring_point(u32 handle, f32 angle) {
    return axis_of((handle + 1) % 3) * cos(angle) + axis_of((handle + 2) % 3) * sin(angle);
}

static Shape shape_of(Tool tool, const Lens *lens, vec3 pivot, u32 handle) {
    f32 size = handle_length(lens, pivot);
    vec2 center = lens_project(lens, pivot).xy;
    Shape shape = {{gui_point(center), gui_point(center)}, tool == TOOL_ROTATE ? 0 : 2};
    if (handle == CENTER) return shape;
    if (tool == TOOL_ROTATE) {
        for (; shape.count < RING_POINTS; shape.count++) {
            vec3 point = pivot + ring_point(handle, 2 * PI * f32(shape.count) / (RING_POINTS - 1)) * size;
            shape.at[shape.count] = gui_point(lens_project(lens, point).xy);
        }
        return shape;
    }
    vec2 tip = lens_project(lens, pivot + axis_of(handle) * size).xy;
    if (length(tip - center) < 1.2f * gui_unit()) return (Shape){};
    return (Shape){{gui_point(center + normalize(tip - center) * 0.9f * gui_unit()), gui_point(tip)}, 2};
}

static f32 distance_to(const Shape *shape, vec2 point) {
    f32 nearest = INFINITY;
    for (u32 i = 1; i < shape->count; i++) {
        vec2 from = vec2_of(shape->at[i - 1]), along = vec2_of(shape->at[i]) - from;
        nearest =
            min(nearest, length(from + along * saturate(ratio(dot(point - from, along), dot(along, along))) - point));
    }
    return nearest;
}

static void draw_handle(Tool tool, const Shape *shape, u32 handle, uint32_t color) {
    f32 unit = gui_unit();
    if (!shape->count) return;
    vec2 tip = vec2_of(shape->at[1]);
    if (handle == CENTER) {
        gui_draw_circle(shape->at[0], 0.55f * unit, 0x00000070, 0.28f * unit);
        gui_draw_circle(shape->at[0], 0.55f * unit, color, 0.14f * unit);
        return;
    }
    gui_draw_line(shape->at, shape->count, 0x00000060, 0.3f * unit);
    gui_draw_line(shape->at, shape->count, color, 0.17f * unit);
    if (tool == TOOL_SCALE)
        gui_draw_box((GuiBox){tip.x - 0.35f * unit, tip.y - 0.35f * unit, 0.7f * unit, 0.7f * unit}, color);
    if (tool != TOOL_MOVE) return;
    vec2 along = normalize(tip - vec2_of(shape->at[0])) * unit, across = vec2(-along.y, along.x) * 0.36f;
    GuiPoint head[] = {gui_point(tip + along * 0.5f), gui_point(tip - along * 0.5f + across),
                       gui_point(tip - along * 0.5f - across)};
    gui_draw_polygon(head, COUNT_OF(head), color);
}

/* Where the mouse's ray meets the plane through the pivot that holds the axis and faces the camera most. */
static vec3 grabbed_point(const HandleDrag *drag, vec2 mouse) {
    Ray ray = lens_ray(&drag->lens, mouse);
    vec3 axis = axis_of(drag->handle),
         sight = lens_ray(&drag->lens, lens_project(&drag->lens, drag->pivot).xy).direction;
    vec3 normal =
        drag->handle == CENTER ? drag->lens.view.forward.xyz : normalize_or(sight - axis * dot(sight, axis), sight);
    return ray.origin +
           ray.direction * (dot(drag->pivot - ray.origin, normal) / max(dot(ray.direction, normal), 0.05f));
}

static f32 snapped(f32 value, f32 step, bool snaps) { return snaps ? roundf(value / step) * step : value; }
static f32 turn_between(vec2 from, vec2 to) { return atan2(from.x * to.y - from.y * to.x, dot(from, to)); }

/* Each of these three gives the whole amount since the drag began, and describes it. */

static vec3 dragged_shift(const Viewer *viewer, bool snaps, char *text, size_t size) {
    const HandleDrag *drag = &viewer->handle_drag;
    Unit unit = length_unit(viewer);
    vec3 shift = grabbed_point(drag, vec2_of(viewer->input.mouse)) - grabbed_point(drag, vec2_of(viewer->drag_start));
    if (drag->handle != CENTER) shift *= axis_of(drag->handle);
    f32 step = powf(10, roundf(log10f(0.15f * handle_length(&drag->lens, drag->pivot) * unit.factor))) / unit.factor;
    for (int i = 0; i < 3; i++) shift[i] = snapped(shift[i], step, snaps);
    snprintf(text, size, "%.4g%s",
             (double)(unit.factor * (drag->handle == CENTER ? length(shift) : dot(shift, axis_of(drag->handle)))),
             unit.symbol);
    return shift;
}

static f32 dragged_angle(Viewer *viewer, bool snaps, char *text, size_t size) {
    HandleDrag *drag = &viewer->handle_drag;
    f32 radius = handle_length(&drag->lens, drag->pivot);
    vec2 center = lens_project(&drag->lens, drag->pivot).xy,
         first = lens_project(&drag->lens, drag->pivot + ring_point(drag->handle, 0) * radius).xy - center,
         second = lens_project(&drag->lens, drag->pivot + ring_point(drag->handle, PI / 2) * radius).xy - center;
    f32 angle = turn_between(vec2_of(viewer->drag_start) - center, vec2_of(viewer->input.mouse) - center);
    if (turn_between(first, second) < 0) angle = -angle;
    drag->angle += remainderf(angle - drag->angle, 2 * PI); /* so that it can go round more than once */
    angle = snapped(drag->angle, angle_step, snaps);
    snprintf(text, size, "%.1f°", (double)(angle * 180 / PI));
    return angle;
}

static f32 dragged_scale(const Viewer *viewer, bool snaps, char *text, size_t size) {
    const HandleDrag *drag = &viewer->handle_drag;
    Shape shape = shape_of(TOOL_SCALE, &drag->lens, drag->pivot, drag->handle);
    vec2 along = vec2_of(shape.at[1]) - vec2_of(shape.at[0]),
         moved = vec2_of(viewer->input.mouse) - vec2_of(viewer->drag_start);
    f32 pixels = drag->handle == CENTER ? moved.x - moved.y : dot(moved, along * ratio(1, length(along)));
    f32 scale = max(snapped(exp2(pixels / (length_in_lines * gui_unit())), scale_step, snaps), snaps ? scale_step : 0);
    snprintf(text, size, "× %.2f", (double)scale);
    return scale;
}

/* Takes the parameters of move_objects that make the same change. */
static void change_selection(Viewer *viewer, Transform change, f32 growth, json_t *params) {
    const Selection *selection = &viewer->selection;
    vec3 pivot = viewer->handle_drag.pivot;
    for (size_t i = 0; i < selection->items.count; i++) {
        if (selection->items.at[i].kind != SELECT_LIGHT) continue;
        u32 index = selection->items.at[i].index, parent = document_light_edit(&viewer->status.document, index).parent;
        bool is_carried = false;
        for (size_t k = 0; parent != NONE && k < selection->items.count; k++)
            is_carried |= selection->items.at[k].kind == SELECT_NODE &&
                          document_node_contains(&viewer->status.document, selectable_node(selection->items.at[k]),
                                                 node_of_object(parent));
        if (!is_carried) move_light(viewer, index, transform_about(change, pivot), viewer->tool == TOOL_ROTATE, growth);
    }
    if (has_selected_nodes(viewer)) {
        viewer_act(viewer, "move_objects",
                   json_merged(params, json_pack("{s:o, s:o}", "objects", selection_nodes_json(selection), "about",
                                                 json_vec3(pivot))));
    } else {
        json_decref(params);
    }
}

/* Sends what the drag has gained since the last frame. */
static void continue_drag(Viewer *viewer) {
    HandleDrag *drag = &viewer->handle_drag;
    bool snaps = viewer->preferences.snap != viewer->input.control;
    vec3 axis = axis_of(drag->handle), before = drag->applied;
    char text[48];
    if (viewer->tool == TOOL_MOVE) {
        drag->applied = dragged_shift(viewer, snaps, text, sizeof text);
        vec3 shift = drag->applied - before;
        if (length(shift) > 0)
            change_selection(viewer, transform_shift(shift), 1, json_pack("{s:o}", "translate", json_vec3(shift)));
    } else if (viewer->tool == TOOL_ROTATE) {
        drag->applied.x = dragged_angle(viewer, snaps, text, sizeof text);
        f32 angle = drag->applied.x - before.x;
        if (angle != 0)
            change_selection(viewer, transform_turn(axis, angle), 1,
                             json_pack("{s:o, s:o}", "axis", json_vec3(axis), "angle", json_float(angle)));
    } else {
        drag->applied.x = log2(dragged_scale(viewer, snaps, text, sizeof text));
        f32 growth = exp2(drag->applied.x - before.x);
        vec3 scale = drag->handle == CENTER ? vec3(growth) : 1.0f + axis * (growth - 1);
        if (growth != 1)
            change_selection(viewer, transform_scaling(scale), growth, json_pack("{s:o}", "scale", json_vec3(scale)));
    }
    gui_draw_text((GuiPoint){viewer->input.mouse.x + 1.5f * gui_unit(), viewer->input.mouse.y - 2 * gui_unit()},
                  GUI_PLAIN, text);
}

bool work_handles(Viewer *viewer, const Lens *lens) {
    Tool tool = viewer->tool;
    bool drags = viewer->drag == DRAG_HANDLE;
    vec3 pivot;
    if (tool != TOOL_MOVE && tool != TOOL_ROTATE && tool != TOOL_SCALE) return false;
    if (drags && viewer->input.dragged[GUI_LEFT]) continue_drag(viewer);
    if (!selection_pivot(&viewer->selection, &viewer->status.document, viewer->bounds, &pivot) ||
        lens_project(lens, pivot).z <= 0)
        return false;
    Shape shapes[HANDLE_COUNT];
    u32 hot = drags ? viewer->handle_drag.handle : NONE;
    f32 nearest = reach_in_lines * gui_unit();
    for (u32 i = 0; i < HANDLE_COUNT; i++) {
        shapes[i] = shape_of(tool, lens, pivot, i);
        f32 distance = distance_to(&shapes[i], vec2_of(viewer->input.mouse)) - (i == CENTER ? 0.3f * gui_unit() : 0);
        if (viewer->drag || !gui_is_hovered() || distance >= nearest) continue;
        nearest = distance;
        hot = i;
    }
    for (u32 i = 0; i < HANDLE_COUNT; i++) draw_handle(tool, &shapes[i], i, i == hot ? hot_color : colors[i]);
    if (!drags) viewer->handle_drag = (HandleDrag){*lens, pivot, .handle = hot};
    return hot != NONE;
}

/* Icons for lights and cameras. That of a light outside the view waits at the picture's edge, on its side. */
#include "viewer/picture/picture.h"

enum { ICON_LIMIT = 200, CIRCLE_POINTS = 32 }; /* of each kind; selected lights always have theirs */
static const uint32_t light_color = 0xfff0b0ff, off_color = 0x909090ff, camera_color = 0xe0e0e0ff,
                      disc_color = 0x141414b0;

void draw_world_line(const Lens *lens, vec3 from, vec3 to, uint32_t color, f32 width) {
    vec3 start = lens_project(lens, from), end = lens_project(lens, to);
    if (min(start.z, end.z) > 0) gui_draw_line((GuiPoint[]){gui_point(start.xy), gui_point(end.xy)}, 2, color, width);
}

static void draw_loop(const Lens *lens, vec3 center, vec3 across, vec3 up, u32 count) {
    for (u32 i = 0; i < count; i++) {
        f32 from = 2 * PI * (f32(i) + 0.5f) / f32(count), to = from + 2 * PI / f32(count);
        draw_world_line(lens, center + across * cos(from) + up * sin(from), center + across * cos(to) + up * sin(to),
                        selection_color, gui_unit() / 10);
    }
}

/* Its true size, and where it shines. */
static void draw_light_shape(const Viewer *viewer, const Lens *lens, const SceneLight *light) {
    vec3 place = vec3_load(light->position), direction = normalize_or(vec3_load(light->direction), vec3(0, -1, 0));
    vec3 across = light_width_axis(direction, light->roll), up = cross(direction, across);
    f32 reach =
        bounds_are_empty(viewer->bounds) ? 1 : length((viewer->bounds.low + viewer->bounds.high) * 0.5f - place);
    if (light->type == LIGHT_RECTANGLE)
        draw_loop(lens, place, across * light->size[0] * sqrt(0.5f), up * light->size[1] * sqrt(0.5f), 4);
    if (light->type == LIGHT_DISC) draw_loop(lens, place, across * light->radius, up * light->radius, CIRCLE_POINTS);
    if (light->type == LIGHT_SPHERE)
        draw_loop(lens, place, lens->view.right.xyz * light->radius, lens->view.up.xyz * light->radius, CIRCLE_POINTS);
    if (light->type == LIGHT_SPOT) {
        f32 radius = reach * sin(light->outer_angle);
        draw_loop(lens, place + direction * reach * cos(light->outer_angle), across * radius, up * radius,
                  CIRCLE_POINTS);
    }
    if (light->type != LIGHT_POINT && light->type != LIGHT_SPHERE)
        draw_world_line(lens, place, place + direction * reach, selection_color & 0xffffff90, gui_unit() / 12);
}

static void draw_bulb(vec2 place, uint32_t color) {
    enum { RAYS = 8 };
    f32 unit = gui_unit();
    gui_draw_circle(gui_point(place), 0.24f * unit, color, 0);
    for (int i = 0; i < RAYS; i++) {
        vec2 ray = vec2(cos(2 * PI * f32(i) / RAYS), sin(2 * PI * f32(i) / RAYS)) * unit;
        gui_draw_line((GuiPoint[]){gui_point(place + ray * 0.38f), gui_point(place + ray * 0.6f)}, 2, color, unit / 11);
    }
}

static void draw_camera(vec2 place, uint32_t color) {
    f32 unit = gui_unit();
    gui_draw_box((GuiBox){place.x - 0.5f * unit, place.y - 0.3f * unit, 0.65f * unit, 0.6f * unit}, color);
    GuiPoint lens[] = {gui_point(place), gui_point(place + vec2(0.55f, -0.3f) * unit),
                       gui_point(place + vec2(0.55f, 0.3f) * unit)};
    gui_draw_polygon(lens, COUNT_OF(lens), color);
}

/* Says whether the point is in view. If not, `place` is at the edge. */
static bool place_icon(const Lens *lens, vec3 point, vec2 *place) {
    vec3 seen = lens_project(lens, point), offset = point - lens->view.position.xyz;
    vec2 middle = lens->corner + lens->size * 0.5f, half = max(lens->size * 0.5f - 1.3f * gui_unit(), vec2(1));
    vec2 away =
        seen.z > 0 ? seen.xy - middle : vec2(dot(offset, lens->view.right.xyz), -dot(offset, lens->view.up.xyz));
    f32 excess = max(abs(away.x) / half.x, abs(away.y) / half.y);
    bool is_in_view = seen.z > 0 && excess <= 1;
    *place = is_in_view ? seen.xy : middle + away * ratio(1, excess);
    return is_in_view;
}

/* Says whether the mouse is on it. */
static bool draw_disc(const Viewer *viewer, vec2 place, const char *name) {
    f32 unit = gui_unit();
    bool is_hovered = gui_is_hovered() && length(vec2_of(viewer->input.mouse) - place) < 0.9f * unit;
    gui_draw_circle(gui_point(place), 0.85f * unit, disc_color, 0);
    GuiBox box = viewer->picture_box;
    if (is_hovered && !viewer->drag)
        gui_draw_text((GuiPoint){place.x < box.x + box.width / 2 ? place.x + 1.5f * unit
                                                                 : place.x - 1.5f * unit - gui_text_width(name),
                                 place.y - unit / 2},
                      GUI_PLAIN, name);
    return is_hovered;
}

bool draw_icons(const Viewer *viewer, const Lens *lens, Selectable *hovered) {
    const Document *document = &viewer->status.document;
    *hovered = (Selectable){};
    vec2 place;
    for (u32 i = 0; i < min(document_camera_count(document), u32(ICON_LIMIT)); i++) {
        SceneCamera view = document_camera_at(document, i);
        Selectable item = {SELECT_VIEW, i, 0};
        vec3 position = vec3_load(view.camera.position);
        if (length(position - lens->view.position.xyz) <= 1e-3f * length(position) ||
            !place_icon(lens, position, &place))
            continue;
        if (draw_disc(viewer, place, view.name ? view.name : "Camera")) *hovered = item;
        draw_camera(place, selection_has(&viewer->selection, item) ? selection_color : camera_color);
    }
    for (u32 i = 0, count = document_light_count(document); i < count; i++) {
        Selectable item = {SELECT_LIGHT, document_light_at(document, i, &(SceneLight){}), 0};
        bool is_selected = selection_has(&viewer->selection, item);
        if (item.index == NONE || (i >= ICON_LIMIT && !is_selected)) continue;
        SceneLight light = light_in_world(document, item.index, viewer->bounds);
        bool is_in_view = place_icon(lens, vec3_load(light.position), &place);
        if (is_selected) draw_light_shape(viewer, lens, &light);
        if (draw_disc(viewer, place, light_name(document, item.index))) *hovered = item;
        uint32_t color = is_selected ? selection_color : is_shown(document, item) ? light_color : off_color;
        draw_bulb(place, is_in_view ? color : color & 0xffffffb0);
    }
    return hovered->kind != SELECT_SCENE;
}

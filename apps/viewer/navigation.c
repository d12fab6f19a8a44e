/* Moving the camera with the mouse, the keys and a gamepad, and recording where it goes. */
#include "viewer/viewer.h"

#include "base/clock.h"
#include "bench/harness.h"

static const f32 pitch_limit = 1.55f, zoom_a_notch = 0.15f, longest_step_seconds = 0.1f;
static const double zoom_gesture_seconds = 0.5; /* a longer pause of the wheel starts a new gesture */
enum { RECORDING_SECONDS_LIMIT = 15 * 60 };

static const f32 radians_a_pixel = 0.004f, dead_zone = 0.2f;

/* What the user asks of the camera in one frame. */
typedef struct {
    vec2 orbit, look; /* radians of yaw and of pitch */
    vec2 pan;         /* fractions of the picture's height */
    f32 zoom;         /* notches of the wheel */
    vec3 fly;         /* right, up and level forward, each from -1 to 1 */
    bool fast;
} Motion;

static f32 key_axis(const char *negative, const char *positive) {
    return f32(gui_key_is_down(positive)) - f32(gui_key_is_down(negative));
}

static Motion read_mouse_and_keys(Viewer *viewer) {
    const GuiInput *input = &viewer->input;
    bool held = viewer->drag == DRAG_CAMERA, hovered = gui_is_hovered();
    bool left = held && input->down[GUI_LEFT] && input->dragged[GUI_LEFT];
    vec2 drag = vec2(input->motion.x, -input->motion.y);
    Motion motion = {.zoom = hovered ? input->wheel : 0, .fast = input->shift};
    if (left && !input->shift) motion.orbit = drag * radians_a_pixel;
    if (held && input->down[GUI_RIGHT]) motion.look = drag * radians_a_pixel;
    if ((left && input->shift) || (held && input->down[GUI_MIDDLE])) motion.pan = drag / viewer->picture_box.height;
    vec3 fly = vec3(key_axis("A", "D"), key_axis("Q", "E"), key_axis("S", "W"));
    viewer->keys_are_shortcut = input->control || (viewer->keys_are_shortcut && length(fly) > 0);
    if (!input->typing && !viewer->keys_are_shortcut && !input->popup_is_open) motion.fly = fly;
    /* Each gesture turns about what is in the middle of the picture as it begins. */
    bool starts_zoom = motion.zoom != 0 && clock_seconds() - viewer->last_zoom_time > zoom_gesture_seconds;
    if (motion.zoom != 0) viewer->last_zoom_time = clock_seconds();
    if (starts_zoom || (held && (input->pressed[GUI_LEFT] || input->pressed[GUI_MIDDLE])))
        render_thread_ask(&viewer->render_thread, PROBE_PIVOT, (GuiPoint){0.5f, 0.5f});
    return motion;
}

static Gamepad gamepad_of(const Viewer *viewer) { return viewer->frontend ? viewer->frontend->gamepad : (Gamepad){}; }

void calibrate_gamepads(Viewer *viewer) { viewer->gamepad_centre = gamepad_of(viewer); }

static vec2 past_dead_zone(vec2 stick) {
    return stick * ratio(saturate((length(stick) - dead_zone) / (1 - dead_zone)), length(stick));
}

static void add_gamepads(const Viewer *viewer, f32 seconds, Motion *motion) {
    Gamepad pad = gamepad_of(viewer);
    vec2 move = past_dead_zone(pad.left_stick - viewer->gamepad_centre.left_stick),
         look = past_dead_zone(pad.right_stick - viewer->gamepad_centre.right_stick);
    motion->fly += vec3(move.x, abs(pad.triggers) > dead_zone / 2 ? pad.triggers : 0, move.y);
    motion->look +=
        look * vec2(1, viewer->preferences.invert_gamepad ? -1 : 1) * viewer->preferences.gamepad_look_speed * seconds;
    motion->fast |= pad.fast;
}

bool gamepad_is_moved(const Viewer *viewer) {
    Motion motion = {};
    add_gamepads(viewer, 1, &motion);
    return length(motion.fly) + length(motion.look) > 0;
}

static void turn(Camera *camera, vec2 angles) {
    camera->yaw = remainderf(camera->yaw + (camera->mirrored ? -angles.x : angles.x), 2 * PI);
    if (angles.y != 0) camera->pitch = clamp(camera->pitch + angles.y, -pitch_limit, pitch_limit);
}

f32 pivot_distance(const Viewer *viewer, const Camera *camera) {
    Bounds bounds = viewer->bounds;
    if (viewer->pivot_distance > 0) return viewer->pivot_distance;
    if (bounds_are_empty(bounds)) return 1;
    f32 to_middle = dot((bounds.low + bounds.high) * 0.5f - vec3_load(camera->position), camera_axes(camera).forward);
    return max(to_middle, 0.05f * length(bounds.high - bounds.low));
}

static void apply_motion(Viewer *viewer, Motion motion, f32 seconds, Camera *camera) {
    f32 distance = pivot_distance(viewer, camera), shrink = exp(-zoom_a_notch * motion.zoom);
    CameraAxes axes = camera_axes(camera);
    f32 span = camera->orthographic_height > 0 ? camera->orthographic_height
                                               : 2 * distance * tanf(camera->fov_degrees * (PI / 360));
    vec3 pivot = vec3_load(camera->position) + axes.forward * distance -
                 (axes.right * motion.pan.x + axes.up * motion.pan.y) * span;
    if (camera->orthographic_height > 0) {
        camera->orthographic_height *= shrink;
    } else {
        distance *= shrink;
    }
    turn(camera, motion.orbit);
    vec3 position = pivot - camera_axes(camera).forward * distance;
    turn(camera, motion.look);
    CameraAxes level = camera_axes(&(Camera){.yaw = camera->yaw, .mirrored = camera->mirrored});
    position += (level.right * motion.fly.x + level.up * motion.fly.y + level.forward * motion.fly.z) *
                document_move_speed(&viewer->status.document, motion.fast) * seconds;
    vec3_store(camera->position, position);
    viewer->pivot_distance = distance;
}

void navigate(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    f32 seconds = min(viewer->input.seconds,
                      longest_step_seconds); /* the first frame after an idle time reports all of that time */
    Motion motion = read_mouse_and_keys(viewer);
    add_gamepads(viewer, seconds, &motion);
    Probe middle;
    if (render_thread_take_answer(&viewer->render_thread, PROBE_PIVOT, &middle) && middle.hit)
        viewer->pivot_distance =
            probe_hits_part(viewer, &middle) ? middle.depth : 0; /* not the ground behind a model */
    if (length(motion.orbit) + length(motion.look) + length(motion.pan) + abs(motion.zoom) + length(motion.fly) == 0)
        return;
    /* Moving an animated camera starts from its animated pose. */
    Camera camera = document->settings.camera;
    if (document_followed_camera(document) != NONE && viewer->picture.texture.pixels) camera = viewer->picture.camera;
    apply_motion(viewer, motion, seconds, &camera);
    viewer_act_unrecorded(viewer, "set_camera", fields_write(camera_fields, &camera, &document->settings.camera));
    viewer->is_animated = true;
}

static void frame_bounds(Viewer *viewer, Bounds bounds) {
    static const f32 padding = 1.2f;
    const Camera *shown = &viewer->status.document.settings.camera;
    Camera camera = *shown;
    f32 aspect = f32(viewer->status.width) / f32(viewer->status.height);
    camera_frame(&camera, bounds, viewer->preferences.frame_guide ? min(render_aspect(viewer), aspect) : aspect,
                 padding);
    viewer_act_unrecorded(viewer, "set_camera", fields_write(camera_fields, &camera, shown));
    viewer->pivot_distance = 0;
}

void frame_all(Viewer *viewer) { frame_bounds(viewer, viewer->bounds); }

/* A light is framed with the scene that it lights. */
void frame_selection(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < viewer->selection.items.count; i++) {
        Selectable item = viewer->selection.items.at[i];
        if (item.kind == SELECT_NODE)
            bounds = bounds_join(bounds, document_node_bounds(document, selectable_node(item)));
        if (item.kind == SELECT_MATERIAL) bounds = document_bounds(document, item.index);
        if (item.kind != SELECT_LIGHT) continue;
        SceneLight light = light_in_world(document, item.index, viewer->bounds);
        bounds = bounds_add(bounds_join(bounds, viewer->bounds), vec3_load(light.position));
    }
    frame_bounds(viewer, bounds_are_empty(bounds) ? viewer->bounds : bounds);
}

void toggle_recording(Viewer *viewer) {
    viewer->is_recording = !viewer->is_recording;
    if (!viewer->is_recording) {
        choose_file(viewer, DIALOG_SAVE_PATH);
        return;
    }
    json_decref(viewer->recording);
    viewer->recording = json_array();
    viewer->recording_start = clock_seconds();
}

void record_camera(Viewer *viewer) {
    if (!viewer->is_recording) return;
    const Camera *camera = &viewer->status.document.settings.camera;
    size_t count = json_array_size(viewer->recording);
    json_int_t frame = count ? (json_int_t)((clock_seconds() - viewer->recording_start) * BENCH_FRAMES_A_SECOND) : 0;
    viewer->is_animated = true;
    if (count && (double)frame <= json_number_or(json_array_get(viewer->recording, count - 1), "frame", 0)) return;
    viewer->recording =
        json_plus(viewer->recording,
                  json_pack("{s:I, s:o, s:o, s:o}", "frame", frame, "position", json_floats(camera->position, 3), "yaw",
                            json_float(camera->yaw), "pitch", json_float(camera->pitch)));
    if (frame >= RECORDING_SECONDS_LIMIT * BENCH_FRAMES_A_SECOND)
        toggle_recording(viewer); /* a longer path's file would pass its limit */
}

void save_recording(Viewer *viewer, const char *path) {
    Error error;
    json_t *file = json_checked(json_pack("{s:i, s:O}", "schemaVersion", 1, "keyframes", viewer->recording), &error);
    if (file && json_may_replace(path, viewer->roots, "keyframes", "camera path", &error) &&
        json_write_file(path, viewer->roots, file, &error)) {
        show_notice(viewer, "Saved %s. Fly it with lookdev bench --camera-path.", path);
    } else {
        show_error(viewer, &error);
    }
    json_decref(file);
}

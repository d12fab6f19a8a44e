#include "scene/camera.h"

static const f32 SENSOR_HEIGHT = 24, MILLIMETRES_IN_A_METRE = 1000, FARTHEST_FOCUS = 1e17f;

CameraAxes camera_axes(const Camera *camera) {
    f32 level = cos(camera->pitch);
    vec3 forward = vec3(sin(camera->yaw) * level, sin(camera->pitch), cos(camera->yaw) * level);
    vec3 level_right = vec3(cos(camera->yaw), 0, -sin(camera->yaw)), level_up = cross(forward, level_right);
    vec3 right = level_right * cos(camera->roll) - level_up * sin(camera->roll);
    vec3 up = level_up * cos(camera->roll) + level_right * sin(camera->roll);
    return (CameraAxes){camera->mirrored ? -right : right, up, forward};
}

static void aim(Camera *camera, vec3 forward) {
    camera->yaw = atan2(forward.x, forward.z);
    camera->pitch = atan2(forward.y, length(forward.xz));
}

void camera_place(Camera *camera, Transform to_world) {
    vec3 right = normalize_or(transform_column(to_world, 0), vec3(1, 0, 0));
    vec3 up = normalize_or(transform_column(to_world, 1), vec3(0, 1, 0));
    vec3 forward = normalize_or(transform_column(to_world, 2), vec3(0, 0, 1));
    vec3_store(camera->position, transform_column(to_world, 3));
    aim(camera, forward);
    if (length(forward.xz) < 1e-6f) { /* straight up or down, where yaw does what roll would */
        camera->yaw = atan2(-forward.y * up.x, -forward.y * up.z);
    }
    CameraAxes level = camera_axes(&(Camera){.yaw = camera->yaw, .pitch = camera->pitch});
    camera->roll = atan2(dot(up, level.right), dot(up, level.up));
    camera->mirrored = dot(right, cross(up, forward)) < 0;
}

void camera_look_at(Camera *camera, vec3 eye, vec3 target) {
    vec3_store(camera->position, eye);
    aim(camera, normalize_or(target - eye, vec3(0, 0, 1)));
}

void camera_frame(Camera *camera, Bounds bounds, f32 aspect, f32 padding) {
    if (bounds_are_empty(bounds) || max_component(bounds.high - bounds.low) <= 0) {
        vec3 point = bounds_are_empty(bounds) ? vec3(0) : bounds.low;
        bounds = (Bounds){point - 1.0f, point + 1.0f};
    }
    CameraAxes axes = camera_axes(camera);
    vec3 center = (bounds.low + bounds.high) * 0.5f, half = (bounds.high - bounds.low) * 0.5f;
    f32 slope = tanf(camera->fov_degrees * (PI / 360)), distance = 0, reach = 0;
    for (int i = 0; i < 8; i++) {
        vec3 corner = half * vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        f32 offset = padding * max(abs(dot(corner, axes.up)), ratio(abs(dot(corner, axes.right)), aspect));
        reach = max(reach, offset);
        distance = max(distance, max(ratio(offset, slope), 0.1f * max_component(half)) - dot(corner, axes.forward));
    }
    if (camera->orthographic_height > 0 && reach > 0) camera->orthographic_height = 2 * reach;
    vec3 focused = vec3_load(camera->position) + axes.forward * camera->focus_distance;
    camera->focus_distance = distance;
    vec3_store(camera->position, center - axes.forward * distance);
    if (camera->aperture_radius > 0) camera_focus_on(camera, focused);
}

void camera_focus_on(Camera *camera, vec3 point) {
    f32 depth = dot(point - vec3_load(camera->position), camera_axes(camera).forward);
    if (depth > 0) camera->focus_distance = min(depth, FARTHEST_FOCUS);
}

f32 camera_focal_length(const Camera *camera) { return SENSOR_HEIGHT / 2 / tanf(camera->fov_degrees * (PI / 360)); }

void camera_set_focal_length(Camera *camera, f32 millimetres) {
    camera->fov_degrees = atanf(SENSOR_HEIGHT / 2 / millimetres) * (360 / PI);
}

/* The aperture's radius at f/1, in scene units. */
static f32 radius_at_f1(const Camera *camera, f32 metres_per_unit) {
    return camera_focal_length(camera) / 2 / (MILLIMETRES_IN_A_METRE * metres_per_unit);
}

f32 camera_f_stop(const Camera *camera, f32 metres_per_unit) {
    return ratio(radius_at_f1(camera, metres_per_unit), camera->aperture_radius);
}

void camera_set_f_stop(Camera *camera, f32 f_stop, f32 metres_per_unit) {
    camera->aperture_radius = ratio(radius_at_f1(camera, metres_per_unit), f_stop);
}

/* Placing lights from the picture. A light's own values are in its parent's space. */
#include "viewer/picture/picture.h"

static Transform from_world(const Document *document, u32 index) {
    Transform inverse;
    return transform_invert(document_light_frame(document, index), &inverse) ? inverse : transform_identity();
}

void move_light(Viewer *viewer, u32 index, Transform change, bool turns, f32 growth) {
    const Document *document = &viewer->status.document;
    LightEdit edit = document_light_edit(document, index);
    Transform local = transform_multiply(from_world(document, index),
                                         transform_multiply(change, document_light_frame(document, index)));
    SceneLight light = edit.light, moved = light_transform(light, local);
    if (light.type == LIGHT_DIRECTIONAL && !turns) { /* its icon goes round the scene */
        SceneLight shown = light_in_world(document, index, viewer->bounds);
        vec3 toward =
            (viewer->bounds.low + viewer->bounds.high) * 0.5f - transform_point(change, vec3_load(shown.position));
        vec3_store(light.direction,
                   normalize_or(transform_vector(from_world(document, index), toward), vec3_load(light.direction)));
    } else {
        memcpy(light.position, moved.position, sizeof light.position);
    }
    if (turns) {
        memcpy(light.direction, moved.direction, sizeof light.direction);
        light.roll = moved.roll;
    }
    light.radius *= growth;
    for (int i = 0; i < 2; i++) light.size[i] *= growth;
    json_t *params = json_with(fields_write(light_fields, &light, &edit.light), "light", json_integer(index));
    if (turns && edit.options.targeted)
        params = json_with(params, "target", json_vec3(transform_point(local, vec3_load(edit.options.target))));
    viewer_act(viewer, "set_light", params);
}

void place_highlight(Viewer *viewer, const Probe *probe) {
    const Document *document = &viewer->status.document;
    uint64_t gesture = viewer->gesture;
    viewer->gesture = viewer->highlight_gesture; /* the last answer of a drag comes after its end */
    if (selection_active(&viewer->selection).kind != SELECT_LIGHT) add_light(viewer, LIGHT_RECTANGLE);
    Selectable active = selection_active(&viewer->selection);
    if (active.kind == SELECT_LIGHT) {
        const Camera *camera = &viewer->picture.camera;
        LightEdit edit = document_light_edit(document, active.index);
        Transform to_local = from_world(document, active.index);
        vec3 point = vec3_load(probe->position), normal = vec3_load(probe->shading_normal);
        vec3 sight =
            camera->orthographic_height > 0 ? camera_axes(camera).forward : point - vec3_load(camera->position);
        vec3 mirrored =
            normalize_or(transform_vector(to_local, sight - normal * (2 * dot(sight, normal))), vec3(0, 1, 0));
        vec3 target = transform_point(to_local, point),
             aim = edit.options.targeted ? vec3_load(edit.options.target) : target;
        f32 distance = length(vec3_load(edit.light.position) - aim);
        viewer_act(viewer, "set_light",
                   json_pack("{s:i, s:o, s:o}", "light", active.index, "position",
                             json_vec3(target + mirrored * (distance > 0 ? distance : 1)), "target",
                             json_vec3(target)));
    }
    viewer->gesture = gesture;
}

/* One node's values, and the map that they stand for. */
#include "project/hierarchy.h"

#include "scene/rig.h"

#include <stdio.h>

static const f32 least_shear = 1e-4f; /* of an axis's length: any less is rounding */

#define NODE(...) MEMBER(Node, __VA_ARGS__)
const Field node_fields[] = {
    NODE(translation, "translation", VECTOR(3, -UNBOUNDED, UNBOUNDED), "From where its file has it."),
    NODE(rotation, "rotation", VECTOR(3, -1e6, 1e6), "Radians about X, then Y, then Z, through its pivot."),
    NODE(scale, "scale", VECTOR(3, -1e6, 1e6, 1, 1, 1), "Along X, Y and Z, before the rotation."),
    NODE(visible, "visible", BOOLEAN(true), "False takes it out of the scene."),
    {},
};

const Field node_frame_fields[] = {
    NODE(frame.x, "frameX", VECTOR(4, -UNBOUNDED, UNBOUNDED, 1, 0, 0, 0), ""),
    NODE(frame.y, "frameY", VECTOR(4, -UNBOUNDED, UNBOUNDED, 0, 1, 0, 0), ""),
    NODE(frame.z, "frameZ", VECTOR(4, -UNBOUNDED, UNBOUNDED, 0, 0, 1, 0), ""),
    {},
};

const Choice object_kind_choices[] = {{"group", "Group", {}}, {"model", "Model", {}}, {"shape", "Shape", {}}, {}};

json_t *node_id_json(NodeId id) {
    return id.part == NONE ? json_integer(id.object) : json_sprintf("%u/%u", id.object, id.part);
}

Node node_under(u32 parent) {
    return (Node){.parent = parent, .scale = {1, 1, 1}, .visible = true, .frame = transform_identity()};
}

Transform node_transform(const Node *node, vec3 pivot) {
    Transform transform = transform_scaling(vec3_load(node->scale));
    for (int axis = 0; axis < 3; axis++)
        transform = transform_multiply(
            transform_turn(transform_column(transform_identity(), axis), node->rotation[axis]), transform);
    vec3 shift = vec3_load(node->translation) + (pivot - transform_vector(transform, pivot));
    return transform_multiply(transform_shift(shift), transform);
}

/* The angles about X, Y and Z of a pure rotation. At a right angle about Y, the other two turn about one axis. */
static vec3 euler_angles(Transform turn) {
    f32 level = length(vec2(turn.x.x, turn.y.x)), about_y = atan2(-turn.z.x, level);
    if (level < 1e-4f) return vec3(atan2(-turn.y.z, turn.y.y), about_y, 0);
    return vec3(atan2(turn.z.y, turn.z.z), about_y, atan2(turn.y.x, turn.x.x));
}

void node_set_transform(Node *node, vec3 pivot, Transform transform) {
    RigNode nearest;
    rig_set_matrix(&nearest, transform);
    vec3_store(node->translation, transform_point(transform, pivot) - pivot);
    vec3_store(node->rotation, euler_angles(transform_compose(vec3(0), nearest.rest[RIG_ROTATION], vec3(1))) + 0.0f);
    vec3_store(node->scale, nearest.rest[RIG_SCALE].xyz);
    Transform reached = node_transform(node, pivot), inverse;
    bool is_sheared = false;
    for (int axis = 0; axis < 3; axis++)
        is_sheared |= length(transform_column(reached, axis) - transform_column(transform, axis)) >
                      least_shear * length(transform_column(transform, axis));
    if (is_sheared && transform_invert(reached, &inverse))
        node->frame = transform_multiply(node->frame, transform_multiply(transform, inverse));
}

SceneObject object_of_asset(const SceneAsset *asset, const char *name) {
    SceneObject object = {.id = MAIN_ID,
                          .kind = OBJECT_MODEL,
                          .node = node_under(NONE),
                          .source = MAIN_ID,
                          .part = NONE,
                          .instance_count = u32(asset->scene->instances.count)};
    const char *suffix = strrchr(name, '.');
    name_copy(object.name, name, suffix && suffix > name ? (size_t)(suffix - name) : strlen(name));
    if (!bounds_are_empty(asset->bounds))
        vec3_store(object.pivot, clamp(bounds_base(asset->bounds), -(f32)UNBOUNDED, (f32)UNBOUNDED));
    return object;
}

void name_copy(char name[NAME_LIMIT + 1], const char *text, size_t length) {
    if (length > NAME_LIMIT)
        for (length = NAME_LIMIT; length && (text[length] & 0xc0) == 0x80;) length--;
    snprintf(name, NAME_LIMIT + 1, "%.*s", (int)length, text);
}

/* What moves a mesh's points: UsdSkel's skeletons and blend shapes, and points with time samples. */
#include "base/hash.h"
#include "import/handedness.h"
#include "import/usd/usd.h"

#include <stdio.h>

enum { POINT_SAMPLE_LIMIT = 1000, POINT_VALUE_LIMIT = 20000000, INFLUENCE_LIMIT = 256 };

static const char JOINT_INDICES[] = "primvars:skel:jointIndices";

typedef struct {
    const char *path, *animation; /* the second may be NULL */
    Frame frame;
    UsdValue joints;
    u32 first_node;
} Skeleton;

/* Follows its path from the root, since the walk may come to it later or never. */
static bool locate_skeleton(Usd *usd, Skeleton *skeleton, Error *error) {
    char *path = text_copy(skeleton->path, error);
    bool ok = path != NULL;
    skeleton->frame = usd->root;
    for (char *end = path; ok && *end;) {
        end += 1 + strcspn(end + 1, "/");
        char kept = *end;
        *end = '\0';
        skeleton->animation =
            value_text(usd_ask(usd, QUERY_TARGETS, path, "skel:animationSource"), skeleton->animation);
        ok = usd_enter(usd, path, true, &skeleton->frame, error);
        *end = kept;
    }
    free(path);
    skeleton->joints = usd_texts(usd, skeleton->path, "joints");
    return ok;
}

static bool index_texts(UsdValue texts, Names *names, Error *error) {
    for (u32 i = 0; i < texts.count; i++)
        if (!names_set(names, texts.texts[i], i, error)) return false;
    return true;
}

/* The nearest earlier joint whose path leads to this one, or NONE. */
static u32 find_parent(const Names *joints, const char *name, u32 own) {
    char path[4096];
    snprintf(path, sizeof path, "%s", name);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (names_find(joints, path) < own) return names_find(joints, path);
    }
    return NONE;
}

static vec4 joint_value(UsdValue values, size_t index, RigProperty property, vec4 fallback) {
    size_t width = property == RIG_ROTATION ? 4 : 3;
    if (values.width != width || index >= values.count) return fallback;
    vec4 value = vec4(0);
    for (size_t c = 0; c < width; c++)
        value[c] = f32(value_number((UsdValue){values.numbers + index * width + c, NULL, 1, 1}, 0));
    return value * left_handed_signs(property);
}

static bool animate_joints(Usd *usd, const Skeleton *skeleton, const Names *joints, RigProperty property,
                           Error *error) {
    const char *name = (const char *[]){"translations", "rotations", "scales"}[property];
    UsdValue names = usd_texts(usd, skeleton->animation, "joints"),
             times = usd_ask(usd, QUERY_TIMES, skeleton->animation, name);
    UsdValue at_start = usd_ask(usd, QUERY_VALUE, skeleton->animation, name), *keys;
    if (!ALLOCATE(keys, times.count, error)) return false;
    for (size_t t = 0; t < times.count; t++)
        keys[t] = usd_ask_at(usd, QUERY_VALUE, skeleton->animation, name, times.numbers[t]);
    size_t width = property == RIG_ROTATION ? 4 : 3;
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        u32 joint = names_find(joints, names.texts[i]);
        if (joint == NONE) continue;
        RigNode *node = &usd->scene->rig->nodes.at[skeleton->first_node + joint];
        node->rest[property] = joint_value(at_start, i, property, node->rest[property]);
        node->local = rig_compose(node->rest);
        if (times.count < 2) continue;
        f32 *values = usd_add_channel(usd, skeleton->first_node + joint, property, times, error);
        ok = values != NULL;
        for (size_t t = 0; ok && t < times.count; t++) {
            vec4 value = joint_value(keys[t], i, property, node->rest[property]);
            memcpy(values + t * width, &value, width * sizeof(f32));
        }
    }
    free(keys);
    return ok;
}

static bool add_joints(Usd *usd, Skeleton *skeleton, const Names *joints, Error *error) {
    uint64_t key = frame_hash(hash_text(hash_text(0, skeleton->path), skeleton->animation), &skeleton->frame);
    skeleton->first_node = usd_find(usd, 's', key);
    if (skeleton->first_node != NONE) return true;
    UsdValue rests = usd_numbers(usd, skeleton->path, "restTransforms", 16);
    u32 root, node;
    if (!usd_add_node(usd, skeleton->frame, &root, error)) return false;
    skeleton->first_node = root + 1;
    for (u32 i = 0; i < skeleton->joints.count; i++) {
        u32 parent = find_parent(joints, skeleton->joints.texts[i], i);
        Frame frame = {.node = parent == NONE ? root : skeleton->first_node + parent,
                       .local = i < rests.count ? usd_matrix(rests.numbers + 16 * i) : transform_identity()};
        if (!usd_add_node(usd, frame, &node, error)) return false;
    }
    for (RigProperty property = 0; skeleton->animation && property < RIG_WEIGHTS; property++)
        if (!animate_joints(usd, skeleton, joints, property, error)) return false;
    return usd_remember(usd, 's', key, skeleton->first_node, error);
}

/* A mesh may list the joints in an order of its own. */
static bool bind_joints(Usd *usd, const char *prim, const Skeleton *skeleton, const Names *joints, RigDeformer *skin,
                        Error *error) {
    UsdValue own = usd_texts(usd, prim, "skel:joints"), order = own.count ? own : skeleton->joints;
    UsdValue binds = usd_numbers(usd, skeleton->path, "bindTransforms", 16);
    UsdValue shape = usd_numbers(usd, prim, "primvars:skel:geomBindTransform", 16);
    for (size_t i = 0; i < order.count; i++) {
        u32 joint = names_find(joints, order.texts[i]);
        Transform inverse;
        if (joint >= binds.count || !transform_invert(usd_matrix(binds.numbers + 16 * (size_t)joint), &inverse))
            return FAIL(error, ERROR_FORMAT, "Its skeleton has no usable bind transform for the joint %.200s.",
                        order.texts[i]);
        if (shape.count) inverse = transform_multiply(inverse, usd_matrix(shape.numbers));
        if (!ARRAY_PUSH(&skin->joints, error, (RigJoint){skeleton->first_node + joint, inverse})) return false;
    }
    return true;
}

static bool read_influences(Usd *usd, const char *prim, RigDeformer *skin, Error *error) {
    UsdValue indices = usd_numbers(usd, prim, JOINT_INDICES, 1),
             weights = usd_numbers(usd, prim, "primvars:skel:jointWeights", 1);
    double size = value_number(usd_metadata(usd, prim, JOINT_INDICES, "elementSize"), 1);
    if (size < 1 || size > INFLUENCE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "A point takes from 1 to %d joints.", INFLUENCE_LIMIT);
    skin->influence_count = u32(size);
    size_t count = (size_t)skin->source_count * skin->influence_count;
    if (weights.count != indices.count || (indices.count != count && indices.count != skin->influence_count))
        return FAIL(error, ERROR_FORMAT, "Its jointIndices and jointWeights do not fit its %u points.",
                    skin->source_count);
    if (!importer_spend(usd->importer, BUDGET_ANIMATION_VALUES, 2 * count, error) ||
        !ALLOCATE(skin->influences, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        u32 joint = value_index(indices, i % indices.count, skin->joints.count);
        if (joint != NONE)
            skin->influences[i] = (RigInfluence){joint, f32(fmin(fmax(weights.numbers[i % weights.count], 0), 1))};
    }
    rig_normalize_influences(skin);
    return true;
}

static bool read_skin(Usd *usd, const char *prim, Skeleton *skeleton, RigDeformer *skin, Error *error) {
    if (!skeleton->joints.count || !usd_numbers(usd, prim, JOINT_INDICES, 1).count) return true;
    Names joints = {};
    bool ok = index_texts(skeleton->joints, &joints, error) && add_joints(usd, skeleton, &joints, error) &&
              bind_joints(usd, prim, skeleton, &joints, skin, error) && read_influences(usd, prim, skin, error);
    names_free(&joints);
    return ok;
}

/* Gives its offsets to be filled, or NULL. */
static vec3 *add_target(Usd *usd, Deformation *deformation, f32 weight, Error *error) {
    Rig *rig = usd->scene->rig;
    size_t count = deformation->skin.source_count;
    if (!importer_spend(usd->importer, BUDGET_ANIMATION_VALUES, 3 * count, error) ||
        !ARRAY_PUSH(&rig->rest_weights, error, weight) || !ARRAY_PUSH(&deformation->offsets, error, NULL))
        return NULL;
    rig->nodes.at[deformation->skin.node].weight_count++;
    return deformation->offsets.at[deformation->offsets.count - 1] = memory_allocate(count, sizeof(vec3), error);
}

static f32 weight_at(UsdValue weights, u32 index) {
    return weights.width == 1 && index < weights.count
               ? f32(value_number((UsdValue){weights.numbers + index, NULL, 1, 1}, 0))
               : 0;
}

static bool read_blend_shape(Usd *usd, const char *shape, f32 weight, Deformation *deformation, Error *error) {
    UsdValue moves = usd_numbers(usd, shape, "offsets", 3), points = usd_numbers(usd, shape, "pointIndices", 1);
    UsdValue attributes = usd_ask(usd, QUERY_ATTRIBUTES, shape, NULL);
    for (size_t i = 0; i < attributes.count; i++)
        if (strncmp(attributes.texts[i], "inbetweens:", 11) == 0)
            usd_warn(usd, shape, "Its in-between shapes are ignored.");
    vec3 *offsets = add_target(usd, deformation, weight, error);
    for (size_t i = 0; offsets && i < moves.count; i++) {
        size_t point = points.count ? value_index(points, i, deformation->skin.source_count) : i;
        if (point < deformation->skin.source_count)
            offsets[point] = left_handed_offset(vec3_from_numbers(moves.numbers + 3 * i));
    }
    return offsets != NULL;
}

static bool read_blend_shapes(Usd *usd, const char *prim, const char *animation, Deformation *deformation,
                              Error *error) {
    static const char WEIGHTS[] = "blendShapeWeights";
    UsdValue names = usd_texts(usd, prim, "skel:blendShapes"),
             shapes = usd_ask(usd, QUERY_TARGETS, prim, "skel:blendShapeTargets");
    UsdValue order = usd_texts(usd, animation, "blendShapes"), times = usd_ask(usd, QUERY_TIMES, animation, WEIGHTS);
    UsdValue weights = usd_numbers(usd, animation, WEIGHTS, 1);
    size_t count = names.count < shapes.count ? names.count : shapes.count;
    u32 *places;
    if (!ALLOCATE(places, count, error)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        places[i] = value_find(order, names.texts[i]);
        ok = read_blend_shape(usd, shapes.texts[i], weight_at(weights, places[i]), deformation, error);
    }
    f32 *values = NULL;
    if (ok && count && times.count > 1)
        ok = (values = usd_add_channel(usd, deformation->skin.node, RIG_WEIGHTS, times, error));
    for (size_t t = 0; values && t < times.count; t++) {
        weights = usd_ask_at(usd, QUERY_VALUE, animation, WEIGHTS, times.numbers[t]);
        for (size_t i = 0; i < count; i++) values[t * count + i] = weight_at(weights, places[i]);
    }
    free(places);
    return ok;
}

/* Each sample is a morph target, whose weight is 1 at its time. */
static bool read_point_samples(Usd *usd, const char *prim, Geometry *geometry, Error *error) {
    UsdValue times = usd_ask(usd, QUERY_TIMES, prim, "points");
    Deformation *deformation = &geometry->deformation;
    size_t count = deformation->skin.source_count;
    if (times.count < 2) return true;
    if (deformation->offsets.count || usd_ask(usd, QUERY_TIMES, prim, "faceVertexIndices").count > 1 ||
        times.count > POINT_SAMPLE_LIMIT || times.count * count > POINT_VALUE_LIMIT) {
        usd_warn(usd, prim, "Its points stay as they start: it has blend shapes, changing faces or too many samples.");
        return true;
    }
    for (size_t t = 0; t < times.count; t++) {
        UsdValue points = usd_ask_at(usd, QUERY_VALUE, prim, "points", times.numbers[t]);
        vec3 *offsets = add_target(usd, deformation, 0, error);
        if (!offsets) return false;
        for (size_t i = 0; points.width == 3 && points.count == count && i < count; i++)
            offsets[i] = left_handed_offset(vec3_from_numbers(points.numbers + 3 * i) -
                                            vec3_from_numbers(geometry->polygons.positions.at[i].at));
    }
    f32 *weights = usd_add_channel(usd, deformation->skin.node, RIG_WEIGHTS, times, error);
    for (size_t t = 0; weights && t < times.count; t++) weights[t * times.count + t] = 1;
    return weights != NULL;
}

bool usd_deforms(Usd *usd, const char *prim, const Context *context) {
    UsdValue attributes = usd_ask(usd, QUERY_ATTRIBUTES, prim, NULL);
    bool is_bound = context->skeleton && (value_find(attributes, JOINT_INDICES) != NONE ||
                                          value_find(attributes, "skel:blendShapes") != NONE);
    bool deforms = is_bound || usd_ask(usd, QUERY_TIMES, prim, "points").count > 1;
    if (deforms && context->in_prototype)
        usd_warn(usd, prim, "It does not deform, since it is in a point instancer's prototype.");
    return deforms && !context->in_prototype;
}

bool usd_read_deformation(Usd *usd, const char *prim, const Context *context, Geometry *geometry, Error *error) {
    Deformation *deformation = &geometry->deformation;
    Skeleton skeleton = {.path = context->skeleton};
    deformation->dual_quaternions = usd_text_is(usd, prim, "primvars:skel:skinningMethod", "dualQuaternion");
    deformation->skin.source_count = u32(geometry->polygons.positions.count);
    return (!skeleton.path ||
            (locate_skeleton(usd, &skeleton, error) && read_skin(usd, prim, &skeleton, &deformation->skin, error))) &&
           usd_add_node(usd, context->frame, &deformation->skin.node, error) &&
           (!skeleton.animation || read_blend_shapes(usd, prim, skeleton.animation, deformation, error)) &&
           read_point_samples(usd, prim, geometry, error);
}

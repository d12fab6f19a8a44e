/* The tree of models and their transforms. */
#include "import/fbx/fbx.h"

#include <string.h>

#define PART_ROW(name, key, fallback) {key, fallback},
static const struct {
    const char *key;
    double fallback;
} part_table[] = {FBX_TRANSFORM_PARTS(PART_ROW)};

static const Point unit_scale = {{1, 1, 1}};

FbxPart fbx_find_part(const char *property) {
    FbxPart part = 0;
    while (part < PART_COUNT && strcmp(property, part_table[part].key) != 0) part++;
    return part;
}

/* FBX's local transform is T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1. This is all of it but S. */
Matrix fbx_placement(const FbxNode *node, const Point parts[PART_COUNT], Point parent_scale) {
    Matrix matrix = matrix_rotation(parts[PART_ROTATION], node->rotation_order);
    if (node->uses_pre_and_post_rotation)
        matrix = matrix_multiply(matrix_multiply(matrix_rotation(parts[PART_PRE_ROTATION], 0), matrix),
                                 matrix_transpose(matrix_rotation(parts[PART_POST_ROTATION], 0)));
    Point arm;
    for (int i = 0; i < 3; i++)
        arm.at[i] = parts[PART_SCALING_OFFSET].at[i] - parts[PART_ROTATION_PIVOT].at[i] +
                    parts[PART_SCALING_PIVOT].at[i] * (1 - parts[PART_SCALING].at[i]);
    arm = matrix_apply(matrix, arm);
    for (int i = 0; i < 3; i++) {
        matrix.at[i][3] = parts[PART_TRANSLATION].at[i] + parts[PART_ROTATION_OFFSET].at[i] +
                          parts[PART_ROTATION_PIVOT].at[i] + arm.at[i];
        if (node->inheritance != INHERIT_WHOLE) matrix.at[i][3] *= parent_scale.at[i];
    }
    return matrix;
}

/* The node's own scale, times what it takes from above without shear. */
static Point whole_scale(const Fbx *fbx, u32 node) {
    Point scale = unit_scale;
    for (; node != NONE; node = fbx->nodes.at[node].scale_source)
        scale = point_scale(scale, fbx->nodes.at[node].parts[PART_SCALING]);
    return scale;
}

static bool differs(Point value, double fallback) {
    Point gap = {{value.at[0] - fallback, value.at[1] - fallback, value.at[2] - fallback}};
    return gap.at[0] * gap.at[0] + gap.at[1] * gap.at[1] + gap.at[2] * gap.at[2] > __FLT_EPSILON__;
}

/* Projects find instances by index, so this rule is fixed: the tree is listed breadth first, as if a model with pivots,
 * offsets or a geometric transform had an ancestor for each step of its transform that does something. */
static void rank_node(FbxNode *node, u32 parent_rank, unsigned animated, u32 geometric_steps) {
    u32 simple_steps = 0, other_steps = geometric_steps;
    for (FbxPart part = 0; part < PART_COUNT; part++) {
        bool acts = differs(node->parts[part], part_table[part].fallback);
        if (part <= PART_SCALING) simple_steps += acts || animated >> part & 1;
        if (part > PART_SCALING && acts) other_steps += part >= PART_ROTATION_PIVOT ? 2 : 1;
    }
    node->rank = parent_rank + 1 + (other_steps ? simple_steps + other_steps : 0);
    node->child_rank = node->rank + geometric_steps;
}

/* A bit for each part. */
static unsigned animated_parts(const FbxObject *model) {
    unsigned parts = 0;
    FBX_EACH_LINK(link, model) {
        if (fbx_is(link->child, "AnimationCurveNode", NULL) && link->child->link_count)
            parts |= 1u << fbx_find_part(link->property);
    }
    return parts & ~(1u << PART_COUNT);
}

static void read_transform(const Fbx *fbx, const FbxNode *parent, FbxNode *node) {
    const FbxObjects *objects = &fbx->objects;
    const FbxObject *model = node->model;
    for (FbxPart part = 0; part < PART_COUNT; part++)
        node->parts[part] = fbx_vector(objects, model, part_table[part].key, part_table[part].fallback);
    node->uses_pre_and_post_rotation = fbx_number(objects, model, "RotationActive", 1) != 0;
    double order = fbx_number(objects, model, "RotationOrder", 0),
           inheritance = fbx_number(objects, model, "InheritType", 1);
    node->rotation_order = node->uses_pre_and_post_rotation && order > 0 && order < 6 ? u32(order) : 0;
    node->inheritance = inheritance == 0 ? INHERIT_SCALE_BY_AXIS : inheritance == 2 ? INHERIT_NO_SCALE : INHERIT_WHOLE;
    const u32 sources[] = {node->parent, NONE, parent->scale_source};
    node->scale_source = sources[node->inheritance];
    Point offset = fbx_vector(objects, model, "GeometricTranslation", 0),
          turn = fbx_vector(objects, model, "GeometricRotation", 0);
    Point scale = fbx_vector(objects, model, "GeometricScaling", 1);
    node->geometric =
        matrix_multiply(matrix_translation(offset), matrix_multiply(matrix_rotation(turn, 0), matrix_scaling(scale)));
    unsigned animated = animated_parts(model);
    node->moves = parent->moves || animated;
    rank_node(node, parent->child_rank, animated, differs(offset, 0) + differs(turn, 0) + differs(scale, 1));
}

static bool is_hidden(const Fbx *fbx, const FbxNode *parent, const FbxObject *model) {
    if (fbx_is(parent->model, "Model", "LodGroup") && fbx_child(parent->model, "Model", NULL) != model) {
        fbx_warn(fbx, "Only the finest level of detail of \"%s\" is shown.", parent->model->name);
        return true;
    }
    if (fbx_number(&fbx->objects, model, "Visibility", 1) > 0)
        return parent->hidden && (!fbx_is(parent->model, "Model", "Mesh") ||
                                  fbx_number(&fbx->objects, model, "Visibility Inheritance", 1) != 0);
    if (!fbx_is(model, "Model", "Camera")) fbx_warn(fbx, "The model \"%s\" is hidden, as the file asks.", model->name);
    return true;
}

static bool add_node(Fbx *fbx, FbxObject *model, u32 parent_index, Error *error) {
    u32 index = u32(fbx->nodes.count);
    if (!ARRAY_PUSH(&fbx->nodes, error, (FbxNode){.model = model, .parent = parent_index})) return false;
    if (model->index == NONE) model->index = index;
    FbxNode *node = &fbx->nodes.at[index];
    const FbxNode *parent = &fbx->nodes.at[parent_index];
    read_transform(fbx, parent, node);
    node->hidden = is_hidden(fbx, parent, model);
    node->unscaled_to_world =
        matrix_multiply(node->inheritance == INHERIT_WHOLE ? parent->to_world : parent->unscaled_to_world,
                        fbx_placement(node, node->parts, whole_scale(fbx, parent_index)));
    node->to_world = matrix_multiply(node->unscaled_to_world, matrix_scaling(whole_scale(fbx, index)));
    return true;
}

static bool add_children(Fbx *fbx, u32 parent, int depth, Error *error) {
    if (depth > NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its models are nested past the limit of %d, or in a cycle.", NESTING_LIMIT);
    if (fbx->nodes.count > 2 * fbx->objects.links.count + NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its models have so many parents that they more than double.");
    const FbxObject *model = fbx->nodes.at[parent].model;
    FBX_EACH_LINK(link, model) {
        if (*link->property || !fbx_is(link->child, "Model", NULL)) continue;
        if (!add_node(fbx, link->child, parent, error) ||
            !add_children(fbx, u32(fbx->nodes.count - 1), depth + 1, error))
            return false;
    }
    return true;
}

/* Turns the file's right, up and front axes into X, Y and Z. */
static Matrix read_axes(const Fbx *fbx) {
    static const char *const keys[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    Matrix axes = {};
    unsigned used = 0;
    for (int row = 0; row < 3; row++) {
        double stated = fbx_number(&fbx->objects, fbx->objects.all.at, keys[row][0], row);
        int axis = stated == 1 ? 1 : stated == 2 ? 2 : 0;
        axes.at[row][axis] = fbx_number(&fbx->objects, fbx->objects.all.at, keys[row][1], 1) < 0 ? -1 : 1;
        used |= 1u << axis;
    }
    if (used == 7) return axes;
    fbx_warn(fbx, "Its UpAxis, FrontAxis and CoordAxis are not three axes, so they are ignored.");
    return matrix_scaling(unit_scale);
}

bool fbx_read_nodes(Fbx *fbx, Error *error) {
    FbxNode root = {
        .model = fbx->objects.all.at, .parent = NONE, .parts[PART_SCALING] = unit_scale, .scale_source = NONE};
    root.to_world = root.unscaled_to_world = read_axes(fbx);
    return ARRAY_PUSH(&fbx->nodes, error, root) && add_children(fbx, 0, 0, error);
}

/* A node that stands still is put straight into the world, since that product was made in double precision. */
bool fbx_build_rig(Fbx *fbx, Error *error) {
    for (u32 i = 0; i < fbx->nodes.count; i++) {
        const FbxNode *node = &fbx->nodes.at[i];
        RigNode placement = {.parent = NONE}, scaling = {.parent = fbx_rig_placement(i)};
        Matrix local = matrix_multiply(fbx->shift, node->unscaled_to_world);
        if (node->moves) {
            placement.parent =
                node->inheritance == INHERIT_WHOLE ? fbx_rig_scaling(node->parent) : fbx_rig_placement(node->parent);
            local = fbx_placement(node, node->parts, whole_scale(fbx, node->parent));
        }
        rig_set_matrix(&placement, matrix_to_transform(local));
        scaling.local = matrix_to_transform(matrix_scaling(whole_scale(fbx, i)));
        scaling.rest[RIG_ROTATION] = vec4(0, 0, 0, 1);
        scaling.rest[RIG_SCALE] = vec4(scaling.local.x.x, scaling.local.y.y, scaling.local.z.z, 0);
        if (!ARRAY_PUSH(&fbx->scene->rig->nodes, error, placement) ||
            !ARRAY_PUSH(&fbx->scene->rig->nodes, error, scaling))
            return false;
    }
    return true;
}

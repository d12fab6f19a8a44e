/* Skins. Each cluster is a joint, with its weights for the geometry's positions. */
#include "import/fbx/fbx.h"

#include <string.h>

static constexpr double WEIGHT_LIMIT = 1e9;

typedef struct {
    RigInfluence influence;
    u32 previous; /* of the same position, plus 1 */
} Weight;

typedef struct {
    const Fbx *fbx;
    const FbxGeometry *geometry;
    RigDeformer *deformer;
    ARRAY(Weight) weights;
    u32 *last_weights; /* for each position, plus 1 */
    Numbers indices, values;
} Skin;

static bool is_position(const Skin *skin, double index) {
    return index >= 0 && index < (double)skin->geometry->polygons.positions.count;
}

static bool read_cluster(Skin *skin, const FbxObject *cluster, Error *error) {
    const Fbx *fbx = skin->fbx;
    const FbxDocument *document = &fbx->objects.document;
    const FbxObject *bone = fbx_child(cluster, "Model", NULL);
    if (!fbx_child_array(document, cluster->record, "Transform", &skin->values, error)) return false;
    if (!bone || bone->index == NONE || skin->values.count != 16) {
        fbx_warn(fbx, "The cluster \"%s\" is ignored, since it has no bone or no matrix.", cluster->name);
        return true;
    }
    /* "Transform" is from the model's space to the bone's. */
    Matrix to_bone =
        matrix_multiply(matrix_from_columns(skin->values.at), fbx->nodes.at[skin->geometry->first_node].geometric);
    u32 joint = u32(skin->deformer->joints.count);
    if (!ARRAY_PUSH(&skin->deformer->joints, error,
                    (RigJoint){fbx_rig_scaling(bone->index), matrix_to_transform(to_bone)}) ||
        !fbx_child_array(document, cluster->record, "Indexes", &skin->indices, error) ||
        !fbx_child_array(document, cluster->record, "Weights", &skin->values, error) ||
        !importer_spend(fbx->importer, BUDGET_ANIMATION_VALUES, skin->values.count, error))
        return false;
    for (size_t i = 0; i < skin->indices.count && i < skin->values.count; i++) {
        double weight = skin->values.at[i];
        if (!is_position(skin, skin->indices.at[i]) || !(weight > 0 && weight < WEIGHT_LIMIT)) continue;
        u32 *last = &skin->last_weights[u32(skin->indices.at[i])];
        if (!ARRAY_PUSH(&skin->weights, error, (Weight){{joint, f32(weight)}, *last})) return false;
        *last = u32(skin->weights.count);
    }
    return true;
}

static bool store_influences(const Skin *skin, const Indices *sources, Error *error) {
    RigDeformer *deformer = skin->deformer;
    for (size_t vertex = 0; vertex < sources->count; vertex++) {
        u32 count = 0;
        for (u32 at = skin->last_weights[sources->at[vertex]]; at && skin->weights.at;
             at = skin->weights.at[at - 1].previous)
            count++;
        deformer->influence_count = max(deformer->influence_count, count);
    }
    size_t total = sources->count * deformer->influence_count;
    if (!importer_spend(skin->fbx->importer, BUDGET_ANIMATION_VALUES, 2 * total, error) ||
        !ALLOCATE(deformer->influences, total, error))
        return false;
    for (size_t vertex = 0; vertex < sources->count; vertex++) {
        RigInfluence *influence = deformer->influences + vertex * deformer->influence_count;
        for (u32 at = skin->last_weights[sources->at[vertex]]; at && skin->weights.at;
             at = skin->weights.at[at - 1].previous)
            *influence++ = skin->weights.at[at - 1].influence;
    }
    rig_normalize_influences(deformer);
    return true;
}

/* A skin of the type "Blend" says for each position how far it is from linear blending. */
static bool read_method(Skin *skin, const FbxObject *object, const Indices *sources, Error *error) {
    const FbxDocument *document = &skin->fbx->objects.document;
    const char *type = fbx_child_text(document, object->record, "SkinningType");
    bool blends = strcmp(type, "Blend") == 0;
    if (!blends && strcmp(type, "DualQuaternion") != 0) return true;
    f32 *shares = NULL;
    bool ok = ALLOCATE(skin->deformer->dual_quaternion_shares, sources->count, error) &&
              ALLOCATE(shares, skin->geometry->polygons.positions.count, error) &&
              fbx_child_array(document, object->record, "Indexes", &skin->indices, error) &&
              fbx_child_array(document, object->record, "BlendWeights", &skin->values, error);
    for (size_t i = 0; ok && i < skin->indices.count && i < skin->values.count; i++)
        if (is_position(skin, skin->indices.at[i]))
            shares[u32(skin->indices.at[i])] = f32(fmin(fmax(skin->values.at[i], 0), 1));
    for (size_t vertex = 0; ok && vertex < sources->count; vertex++)
        skin->deformer->dual_quaternion_shares[vertex] = blends ? shares[sources->at[vertex]] : 1;
    free(shares);
    return ok;
}

bool fbx_read_skin(const Fbx *fbx, const FbxGeometry *geometry, const Indices *sources, RigDeformer *deformer,
                   Error *error) {
    const FbxObject *object = fbx_child(geometry->object, "Deformer", "Skin");
    if (!object) return true;
    FBX_EACH_LINK(link, geometry->object) {
        if (link->child != object && fbx_is(link->child, "Deformer", "Skin"))
            fbx_warn(fbx, "A mesh's skins after its first are ignored.");
    }
    Skin skin = {.fbx = fbx, .geometry = geometry, .deformer = deformer};
    bool ok = ALLOCATE(skin.last_weights, geometry->polygons.positions.count, error);
    FBX_EACH_LINK(link, object) {
        ok = ok && (!fbx_is(link->child, "Deformer", "Cluster") || read_cluster(&skin, link->child, error));
    }
    ok = ok && store_influences(&skin, sources, error) && read_method(&skin, object, sources, error);
    free(skin.weights.at);
    free(skin.last_weights);
    free(skin.indices.at);
    free(skin.values.at);
    return ok;
}

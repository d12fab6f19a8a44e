/* Blend shapes. A channel passes through each of its shapes in turn as its value goes from 0 to 100. */
#include "import/fbx/fbx.h"
#include "import/handedness.h"

static constexpr double FULL_PERCENT = 100, WEIGHT_LIMIT = 1e6;

static bool is_shape_link(const FbxLink *link) { return fbx_is(link->child, "Geometry", "Shape"); }

double fbx_channel_percent(const Fbx *fbx, const FbxChannel *channel) {
    double stored = fbx_child_number(&fbx->objects.document, channel->object->record, "DeformPercent", 0);
    return fbx_own_property(&fbx->objects, channel->object, "DeformPercent")
               ? fbx_number(&fbx->objects, channel->object, "DeformPercent", 0)
               : stored;
}

void fbx_channel_weights(const FbxChannel *channel, double percent, f32 *weights) {
    const Numbers *full = &channel->full_percents;
    size_t next = 0;
    weights += channel->first_target;
    while (next + 1 < full->count && percent > full->at[next]) next++;
    double from = next ? full->at[next - 1] : 0, share = (percent - from) / (full->at[next] - from);
    if (!(fabs(share) < WEIGHT_LIMIT)) share = 0;
    for (size_t i = 0; i < full->count; i++) weights[i] = f32(i == next ? share : i + 1 == next ? 1 - share : 0);
}

static bool add_channel(Fbx *fbx, const FbxObject *object, u32 rig_node, Error *error) {
    Rig *rig = fbx->scene->rig;
    RigNode *node = &rig->nodes.at[rig_node];
    size_t shape_count = 0;
    FBX_EACH_LINK(link, object) { shape_count += is_shape_link(link); }
    if (!shape_count) return true;
    if (!importer_spend(fbx->importer, BUDGET_ANIMATION_VALUES, shape_count, error) ||
        !ARRAY_PUSH(&fbx->channels, error, (FbxChannel){.object = object, .first_target = node->weight_count}))
        return false;
    FbxChannel *channel = &fbx->channels.at[fbx->channels.count - 1];
    Numbers *full = &channel->full_percents;
    if (!fbx_child_array(&fbx->objects.document, object->record, "FullWeights", full, error)) return false;
    if (full->count != shape_count || fbx->from_blender) /* which keeps a weight for each vertex there */
        for (full->count = 0; full->count < shape_count;)
            if (!ARRAY_PUSH(full, error, FULL_PERCENT * (double)(full->count + 1) / (double)shape_count)) return false;
    for (size_t i = 0; i < shape_count; i++, node->weight_count++)
        if (!ARRAY_PUSH(&rig->rest_weights, error, 0)) return false;
    fbx_channel_weights(channel, fbx_channel_percent(fbx, channel), rig->rest_weights.at + node->first_weight);
    return true;
}

bool fbx_read_channels(Fbx *fbx, FbxGeometry *geometry, Error *error) {
    geometry->first_channel = u32(fbx->channels.count);
    FBX_EACH_LINK(deformer, geometry->object) {
        if (!fbx_is(deformer->child, "Deformer", "BlendShape")) continue;
        FBX_EACH_LINK(link, deformer->child) {
            if (fbx_is(link->child, "Deformer", "BlendShapeChannel") &&
                !add_channel(fbx, link->child, geometry->rig_node, error))
                return false;
        }
    }
    geometry->channel_count = u32(fbx->channels.count) - geometry->first_channel;
    return true;
}

typedef struct {
    const Fbx *fbx;
    const FbxGeometry *geometry;
    const Indices *sources;
    const Mesh *mesh;
    RigDeformer *deformer;
    Numbers indices, offsets, masks;
    vec3 *position_offsets; /* for each of the geometry's positions */
} Morphing;

static bool read_offsets(Morphing *work, const FbxChannel *channel, const FbxObject *shape, Error *error) {
    const FbxDocument *document = &work->fbx->objects.document;
    size_t position_count = work->geometry->polygons.positions.count;
    if (!fbx_child_array(document, shape->record, "Indexes", &work->indices, error) ||
        !fbx_child_array(document, shape->record, "Vertices", &work->offsets, error) ||
        !fbx_child_array(document, work->fbx->from_blender ? channel->object->record : NULL, "FullWeights",
                         &work->masks, error))
        return false;
    for (size_t i = 0; i < position_count; i++) work->position_offsets[i] = vec3(0);
    for (size_t i = 0; i < work->indices.count && 3 * i + 2 < work->offsets.count; i++) {
        double position = work->indices.at[i];
        f32 mask = work->masks.count == work->indices.count ? f32(work->masks.at[i] / FULL_PERCENT) : 1;
        if (position >= 0 && position < (double)position_count)
            work->position_offsets[u32(position)] =
                left_handed_offset(vec3_from_numbers(work->offsets.at + 3 * i) * mask);
    }
    return true;
}

/* Most files hold zeros for a shape's normals, so they are not read. */
static bool add_target(Morphing *work, const FbxChannel *channel, const FbxObject *shape, Error *error) {
    return read_offsets(work, channel, shape, error) &&
           polygons_add_morph_target(work->fbx->importer, work->mesh, work->sources, work->position_offsets,
                                     work->deformer, error);
}

bool fbx_read_shapes(const Fbx *fbx, const FbxGeometry *geometry, const Indices *sources, const Mesh *mesh,
                     RigDeformer *deformer, Error *error) {
    if (!geometry->channel_count) return true;
    Morphing work = {.fbx = fbx, .geometry = geometry, .sources = sources, .mesh = mesh, .deformer = deformer};
    bool ok = ALLOCATE(work.position_offsets, geometry->polygons.positions.count, error);
    for (size_t i = 0; i < geometry->channel_count; i++) {
        const FbxChannel *channel = &fbx->channels.at[geometry->first_channel + i];
        FBX_EACH_LINK(link, channel->object) {
            ok = ok && (!is_shape_link(link) || add_target(&work, channel, link->child, error));
        }
    }
    free(work.indices.at);
    free(work.offsets.at);
    free(work.masks.at);
    free(work.position_offsets);
    return ok;
}

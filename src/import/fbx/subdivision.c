/* A mesh that asks to be shown subdivided, as Maya's smooth preview and Blender's subdivision modifier do. */
#include "import/fbx/fbx.h"

enum { SMOOTHNESS_MEDIUM = 2, BOUNDARY_CREASE_ALL = 1 };
static constexpr double FULL_SHARPNESS = 10; /* for a crease of 1 */

static bool add_crease(Subdivision *subdivision, u32 start, u32 end, double amount, Error *error) {
    return !(amount > 0) ||
           ARRAY_PUSH(&subdivision->creases, error, (Crease){{start, end}, f32(fmin(amount, 1) * FULL_SHARPNESS)});
}

/* An edge is given by the corner that it starts from. */
static bool add_edge_creases(const Polygons *polygons, const Numbers *edges, const Numbers *amounts,
                             Subdivision *subdivision, Error *error) {
    double *at_corners = NULL;
    bool ok = ALLOCATE(at_corners, polygons->corners.count, error);
    for (size_t i = 0; ok && i < edges->count && i < amounts->count; i++)
        if (edges->at[i] >= 0 && edges->at[i] < (double)polygons->corners.count)
            at_corners[u32(edges->at[i])] = amounts->at[i];
    for (size_t i = 0; i < polygons->faces.count; i++) {
        Face face = polygons->faces.at[i];
        const u32 *corners = polygons->corners.at + face.first_corner;
        for (u32 k = 0; ok && k < face.corner_count; k++)
            ok = add_crease(subdivision, corners[k], corners[(k + 1) % face.corner_count],
                            at_corners[face.first_corner + k], error);
    }
    free(at_corners);
    return ok;
}

static bool read_creases(const FbxDocument *document, const FbxGeometry *geometry, Subdivision *subdivision,
                         Error *error) {
    const FbxRecord *record = geometry->object->record;
    Numbers edges = {}, amounts = {};
    bool ok = fbx_child_array(document, record, "Edges", &edges, error) &&
              fbx_child_array(document, fbx_find(document, record, "LayerElementEdgeCrease"), "EdgeCrease", &amounts,
                              error) &&
              add_edge_creases(&geometry->polygons, &edges, &amounts, subdivision, error) &&
              fbx_child_array(document, fbx_find(document, record, "LayerElementVertexCrease"), "VertexCrease",
                              &amounts, error);
    for (u32 i = 0; ok && i < amounts.count && i < geometry->polygons.positions.count; i++)
        ok = add_crease(subdivision, i, i, amounts.at[i], error);
    free(edges.at);
    free(amounts.at);
    return ok;
}

bool fbx_subdivide(const Fbx *fbx, FbxGeometry *geometry, Error *error) {
    const FbxDocument *document = &fbx->objects.document;
    const FbxRecord *record = geometry->object->record;
    double levels = fbx_child_number(document, record, "RenderDivisionLevels",
                                     fbx_child_number(document, record, "PreviewDivisionLevels", 0));
    if (!(fbx_child_number(document, record, "Smoothness", 0) >= SMOOTHNESS_MEDIUM && levels >= 1)) return true;
    if (fbx_child(geometry->object, "Deformer", NULL)) {
        fbx_warn(fbx, "The subdivision of \"%s\" is ignored, since it deforms.",
                 fbx->nodes.at[geometry->first_node].model->name);
        return true;
    }
    Subdivision subdivision = {.level_count = u32(fmin(levels, UINT8_MAX)),
                               .rules.sharp_corners =
                                   fbx_child_number(document, record, "BoundaryRule", 0) == BOUNDARY_CREASE_ALL};
    bool ok = read_creases(document, geometry, &subdivision, error) &&
              polygons_subdivide(fbx->importer, &geometry->polygons, &subdivision, error);
    free(subdivision.creases.at);
    return ok;
}

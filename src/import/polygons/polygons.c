/* Faces, runs and the origin. */
#include "import/polygons/polygons.h"

/* The origin is moved if the distance to it is this many times the size of the geometry... */
static constexpr double FAR_RATIO = 2000;
/* ...or a smaller ratio, at a distance where floats are about a hundredth of a unit apart. */
static constexpr double SURVEY_RATIO = 10, SURVEY_DISTANCE = 1e5;
static constexpr double USABLE_COORDINATE = 1e18;

void attribute_free(Attribute *attribute) {
    ARRAY_FREE(&attribute->values);
    ARRAY_FREE(&attribute->indices);
}

bool attribute_pad(Attribute *attribute, size_t corner_count, Error *error) {
    while (attribute->indices.count < corner_count)
        if (!ARRAY_PUSH(&attribute->indices, error, NONE)) return false;
    return true;
}

void attribute_rescale_colors(Attribute *colors) {
    f32 brightest = 0;
    for (size_t i = 0; i < colors->values.count; i++)
        brightest = max(max_component(colors->values.at[i].xyz), brightest);
    for (size_t i = 0; brightest >= 2 && i < colors->values.count; i++) colors->values.at[i] /= 255.0f;
}

void polygons_free(Polygons *polygons) {
    free(polygons->positions.at);
    free(polygons->corners.at);
    free(polygons->faces.at);
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++) attribute_free(&polygons->attributes[kind]);
    *polygons = (Polygons){};
}

u32 polygons_value_index(const Polygons *polygons, AttributeKind kind, u32 corner) {
    const Attribute *attribute = &polygons->attributes[kind];
    if (!attribute->values.count) return NONE;
    return attribute->indices.count ? attribute->indices.at[corner] : polygons->corners.at[corner];
}

bool polygons_end_face(Polygons *polygons, size_t first_corner, u32 material, u32 smoothing_group, Error *error) {
    Face face = {u32(first_corner), u32(polygons->corners.count - first_corner), material, smoothing_group};
    return ARRAY_PUSH(&polygons->faces, error, face);
}

bool polygons_from_mesh(const Mesh *mesh, Polygons *polygons, Error *error) {
    Attribute *normals = &polygons->attributes[ATTRIBUTE_NORMAL], *uvs = &polygons->attributes[ATTRIBUTE_UV0];
    for (u32 i = 0; i < mesh->vertex_count; i++) {
        const f32 *position = mesh->positions[i];
        if (!ARRAY_PUSH(&polygons->positions, error, (Point){{position[0], position[1], position[2]}}) ||
            (mesh->normals && !ARRAY_PUSH(&normals->values, error, vec4(vec3_load(mesh->normals[i]), 0))) ||
            (mesh->uvs[0] && !ARRAY_PUSH(&uvs->values, error, vec4(mesh->uvs[0][i][0], mesh->uvs[0][i][1], 0, 0))))
            return false;
    }
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        if (!ARRAY_PUSH(&polygons->corners, error, mesh->triangles[i / 3][i % 3]) ||
            (i % 3 == 2 && !polygons_end_face(polygons, i - 2, 0, 1, error)))
            return false;
    return true;
}

static int compare_faces(const void *first, const void *second) {
    const Face *a = first, *b = second;
    if (a->material != b->material) return a->material < b->material ? -1 : 1;
    return (a->first_corner > b->first_corner) - (a->first_corner < b->first_corner);
}

bool polygons_split_by_material(Polygons *polygons, const char *name, FaceRuns *runs, Error *error) {
    Face *faces = polygons->faces.at;
    bool sorted = true;
    for (size_t i = 1; i < polygons->faces.count; i++) sorted &= faces[i - 1].material <= faces[i].material;
    if (!sorted) qsort(faces, polygons->faces.count, sizeof *faces, compare_faces);
    for (u32 i = 0; i < polygons->faces.count; i++) {
        if ((!i || faces[i].material != faces[i - 1].material) &&
            !ARRAY_PUSH(runs, error, (FaceRun){name, i, 0, faces[i].material}))
            return false;
        runs->at[runs->count - 1].face_count++;
    }
    return true;
}

Extent extent_empty(void) { return (Extent){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}}; }

void extent_add(Extent *extent, Point point) {
    if (!(fabs(point.at[0]) + fabs(point.at[1]) + fabs(point.at[2]) < USABLE_COORDINATE)) return;
    for (int axis = 0; axis < 3; axis++) {
        extent->low.at[axis] = fmin(extent->low.at[axis], point.at[axis]);
        extent->high.at[axis] = fmax(extent->high.at[axis], point.at[axis]);
    }
}

Extent polygons_extent(const Polygons *polygons) {
    Extent extent = extent_empty();
    for (size_t i = 0; i < polygons->corners.count; i++)
        extent_add(&extent, polygons->positions.at[polygons->corners.at[i]]);
    return extent;
}

Point extent_origin(Extent extent) {
    Point origin = {};
    double size = 0;
    for (int axis = 0; axis < 3; axis++) size = fmax(size, extent.high.at[axis] - extent.low.at[axis]);
    if (size < 1 / USABLE_COORDINATE) return origin;
    double step = exp10(ceil(log10(size)));
    for (int axis = 0; axis < 3; axis++) {
        double center = (extent.low.at[axis] + extent.high.at[axis]) / 2, distance = fabs(center);
        if (distance > FAR_RATIO * size || (distance > SURVEY_DISTANCE && distance > SURVEY_RATIO * size))
            origin.at[axis] = round(center / step) * step;
    }
    return origin;
}

void report_origin(Importer *importer, Point origin) {
    if (origin.at[0] == 0 && origin.at[1] == 0 && origin.at[2] == 0) return;
    importer_warn(importer,
                  "%s: To keep its precision, the scene is moved: the file's point %.15g %.15g %.15g is the origin.",
                  importer->path, origin.at[0], origin.at[1], origin.at[2]);
}

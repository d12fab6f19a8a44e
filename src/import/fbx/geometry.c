/* A mesh's polygons and the layers that give them normals, UVs, colours, materials and smoothing. */
#include "import/fbx/fbx.h"

#include <string.h>

typedef struct {
    const Fbx *fbx;
    const FbxDocument *document;
    const FbxObject *object;
    Polygons *polygons;
    Numbers values, indices; /* of the layer that is being read */
} Reading;

typedef enum { BY_CORNER, BY_POSITION, BY_FACE, ALL_SAME, BY_EDGE, MAPPING_UNKNOWN } Mapping;

static Mapping layer_mapping(const Reading *reading, const FbxRecord *layer) {
    static const struct {
        const char *name;
        Mapping mapping;
    } names[] = {{"ByPolygonVertex", BY_CORNER},
                 {"ByVertice", BY_POSITION},
                 {"ByVertex", BY_POSITION},
                 {"ByControlPoint", BY_POSITION},
                 {"ByPolygon", BY_FACE},
                 {"AllSame", ALL_SAME},
                 {"ByEdge", BY_EDGE}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(fbx_child_text(reading->document, layer, "MappingInformationType"), names[i].name) == 0)
            return names[i].mapping;
    return MAPPING_UNKNOWN;
}

static bool report_layer(const Reading *reading, const FbxRecord *layer, const char *reason) {
    fbx_warn(reading->fbx, "%.60s is ignored%s.", layer->name, reason);
    return true;
}

/* The last corner of a face has its bits inverted. */
static bool read_faces(Reading *reading, Error *error) {
    Polygons *polygons = reading->polygons;
    if (!fbx_child_array(reading->document, reading->object->record, "Vertices", &reading->values, error) ||
        !fbx_child_array(reading->document, reading->object->record, "PolygonVertexIndex", &reading->indices, error))
        return false;
    for (size_t i = 0; i + 2 < reading->values.count; i += 3) {
        const double *at = reading->values.at + i;
        if (!ARRAY_PUSH(&polygons->positions, error, (Point){{at[0], at[1], at[2]}})) return false;
    }
    for (size_t i = 0, first = 0; i < reading->indices.count; i++) {
        double written = reading->indices.at[i], index = written < 0 ? -1 - written : written;
        if (!(index >= 0 && index < (double)polygons->positions.count))
            return FAIL(error, ERROR_FORMAT, "The index %.0f is out of range: there are %zu vertices.", index,
                        polygons->positions.count);
        if (!ARRAY_PUSH(&polygons->corners, error, u32(index))) return false;
        if (written >= 0 && i + 1 < reading->indices.count) continue;
        if (!polygons_end_face(polygons, first, NONE, 0, error)) return false;
        first = i + 1;
    }
    return true;
}

static size_t mapped_place(const Polygons *polygons, Mapping mapping, u32 face, u32 corner) {
    return mapping == BY_CORNER     ? corner
           : mapping == BY_POSITION ? polygons->corners.at[corner]
           : mapping == BY_FACE     ? face
                                    : 0;
}

static bool read_attribute(Reading *reading, const FbxRecord *layer, AttributeKind kind, Error *error) {
    static const struct {
        const char *values, *indices;
        size_t width;
    } arrays[] = {
        {"Normals", "NormalsIndex", 3}, {"UV", "UVIndex", 2}, {"UV", "UVIndex", 2}, {"Colors", "ColorIndex", 4}};
    Polygons *polygons = reading->polygons;
    Attribute *attribute = &polygons->attributes[kind];
    Mapping mapping = layer_mapping(reading, layer);
    if (mapping >= BY_EDGE) return report_layer(reading, layer, ", since its mapping is not known");
    if (!fbx_child_array(reading->document, layer, arrays[kind].values, &reading->values, error) ||
        !fbx_child_array(reading->document, layer, arrays[kind].indices, &reading->indices, error))
        return false;
    for (size_t i = 0, width = arrays[kind].width; i + width <= reading->values.count; i += width) {
        const double *at = reading->values.at + i;
        if (!ARRAY_PUSH(&attribute->values, error, vec4(f32(at[0]), f32(at[1]), width > 2 ? f32(at[2]) : 0, 0)))
            return false;
    }
    bool indexed = reading->indices.count &&
                   strcmp(fbx_child_text(reading->document, layer, "ReferenceInformationType"), "Direct") != 0;
    bool whole = true;
    for (u32 f = 0; attribute->values.count && f < polygons->faces.count; f++) {
        Face face = polygons->faces.at[f];
        for (u32 corner = face.first_corner; corner < face.first_corner + face.corner_count; corner++) {
            size_t place = mapped_place(polygons, mapping, f, corner);
            double index = !indexed                         ? (double)place
                           : place < reading->indices.count ? reading->indices.at[place]
                                                            : INFINITY;
            bool present = index >= 0 && index < (double)attribute->values.count; /* -1 means none */
            whole &= present || index < 0;
            if (!ARRAY_PUSH(&attribute->indices, error, present ? u32(index) : NONE)) return false;
        }
    }
    return whole || report_layer(reading, layer, " where it is too short");
}

static bool read_materials(Reading *reading, const FbxRecord *layer, Error *error) {
    if (!fbx_child_array(reading->document, layer, "Materials", &reading->values, error)) return false;
    bool by_face = layer_mapping(reading, layer) != ALL_SAME;
    for (size_t i = 0; reading->values.count && i < reading->polygons->faces.count; i++) {
        double place = reading->values.at[by_face && i < reading->values.count ? i : 0];
        reading->polygons->faces.at[i].material = place >= 0 && place < NONE - 1 ? u32(place) : NONE - 1;
    }
    return true;
}

/* Only used where there are no normals. A face is flat if one of its edges is hard. */
static bool read_smoothing(Reading *reading, const FbxRecord *layer, Error *error) {
    Polygons *polygons = reading->polygons;
    Mapping mapping = layer_mapping(reading, layer);
    bool *hard = NULL; /* for each position, whether a hard edge starts there */
    bool ok = fbx_child_array(reading->document, layer, "Smoothing", &reading->values, error) &&
              fbx_child_array(reading->document, reading->object->record, "Edges", &reading->indices, error) &&
              ALLOCATE(hard, polygons->positions.count, error);
    for (size_t i = 0; ok && mapping == BY_EDGE && i < reading->values.count && i < reading->indices.count; i++) {
        double corner = reading->indices.at[i];
        if (reading->values.at[i] == 0 && corner >= 0 && corner < (double)polygons->corners.count)
            hard[polygons->corners.at[u32(corner)]] = true;
    }
    for (size_t i = 0; ok && reading->values.count && i < polygons->faces.count; i++) {
        Face *face = &polygons->faces.at[i];
        double group =
            mapping == BY_EDGE ? 1 : fabs(reading->values.at[mapping == BY_FACE && i < reading->values.count ? i : 0]);
        face->smoothing_group = group < NONE ? u32(group) : 1;
        for (u32 k = 0; k < face->corner_count; k++)
            if (hard[polygons->corners.at[face->first_corner + k]]) face->smoothing_group = 0;
    }
    free(hard);
    return ok;
}

static bool read_layers(Reading *reading, Error *error) {
    static const char prefix[] = "LayerElement";
    static const char *const needless[] = {"Tangent", "Binormal", "EdgeCrease", "VertexCrease"};
    int uv_count = 0, normal_count = 0, color_count = 0, material_count = 0;
    bool ok = true;
    FBX_EACH_CHILD(layer, reading->document, reading->object->record) {
        if (!ok || strncmp(layer->name, prefix, strlen(prefix)) != 0) continue;
        const char *kind = layer->name + strlen(prefix);
        bool known = strcmp(kind, "Smoothing") == 0;
        for (size_t i = 0; i < COUNT_OF(needless); i++) known |= strcmp(kind, needless[i]) == 0;
        if (strcmp(kind, "UV") == 0)
            ok = uv_count < 2 ? read_attribute(reading, layer, ATTRIBUTE_UV0 + uv_count++, error)
                              : report_layer(reading, layer, " after the second");
        else if (strcmp(kind, "Normal") == 0)
            ok = normal_count++ || read_attribute(reading, layer, ATTRIBUTE_NORMAL, error);
        else if (strcmp(kind, "Color") == 0)
            ok = color_count++ ? report_layer(reading, layer, " after the first")
                               : read_attribute(reading, layer, ATTRIBUTE_COLOR, error);
        else if (strcmp(kind, "Material") == 0)
            ok = material_count++ || read_materials(reading, layer, error);
        else if (!known)
            report_layer(reading, layer, "");
    }
    const FbxRecord *smoothing = fbx_find(reading->document, reading->object->record, "LayerElementSmoothing");
    return ok && (!smoothing || reading->polygons->attributes[ATTRIBUTE_NORMAL].values.count ||
                  read_smoothing(reading, smoothing, error));
}

static void drop_short_faces(const Fbx *fbx, Polygons *polygons) {
    size_t kept = 0;
    for (size_t i = 0; i < polygons->faces.count; i++)
        if (polygons->faces.at[i].corner_count >= 3) polygons->faces.at[kept++] = polygons->faces.at[i];
    if (kept < polygons->faces.count || (!kept && polygons->positions.count))
        fbx_warn(fbx, "Points and lines are left out.");
    polygons->faces.count = kept;
}

static int compare_runs(const void *first, const void *second, void *faces) {
    u32 a = ((const Face *)faces)[((const FaceRun *)first)->first_face].first_corner;
    u32 b = ((const Face *)faces)[((const FaceRun *)second)->first_face].first_corner;
    return (a > b) - (a < b);
}

bool fbx_read_geometry(const Fbx *fbx, FbxGeometry *geometry, Error *error) {
    Polygons *polygons = &geometry->polygons;
    Reading reading = {
        .fbx = fbx, .document = &fbx->objects.document, .object = geometry->object, .polygons = polygons};
    bool ok = read_faces(&reading, error) && read_layers(&reading, error);
    free(reading.values.at);
    free(reading.indices.at);
    if (!ok) return false;
    drop_short_faces(fbx, polygons);
    const char *name =
        *geometry->object->name ? geometry->object->name : fbx->nodes.at[geometry->first_node].model->name;
    if (!fbx_subdivide(fbx, geometry, error) || !polygons_smooth(polygons, error) ||
        !polygons_split_by_material(polygons, name, &geometry->runs, error))
        return false;
    if (geometry->runs.count)
        qsort_r(geometry->runs.at, geometry->runs.count, sizeof(FaceRun), compare_runs, polygons->faces.at);
    geometry->extent = polygons_extent(polygons);
    if (!fbx_child(geometry->object, "Deformer", NULL)) geometry->origin = extent_origin(geometry->extent);
    return true;
}

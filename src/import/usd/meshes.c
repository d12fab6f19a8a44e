/* UsdGeomMesh: faces, subsets, primvars and the tags for subdivision. */
#include "import/usd/usd.h"
#include "kernel/film/tonemap.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Usd *usd;
    const char *prim;
    Polygons *polygons;
    size_t face_count;      /* in the file */
    Indices faces, corners; /* the file's, for each of ours; a corner may be reversed */
} Reading;

static bool read_points(Reading *reading, Error *error) {
    UsdValue points = usd_numbers(reading->usd, reading->prim, "points", 3);
    if (!ARRAY_RESERVE(&reading->polygons->positions, points.count, error)) return false;
    reading->polygons->positions.count = points.count;
    if (points.count) memcpy(reading->polygons->positions.at, points.numbers, points.count * sizeof(Point));
    return true;
}

/* As USD's own renderers do, a mesh whose faces do not fit its points is left out, and the stage goes on. */
static bool faces_fit(const Reading *reading, UsdValue counts, UsdValue indices) {
    size_t point_count = reading->polygons->positions.count;
    for (size_t face = 0, first = 0; face < counts.count; face++) {
        u32 count = value_index(counts, face, indices.count - first + 1);
        if (count == NONE) {
            usd_warn(reading->usd, reading->prim,
                     "It is left out: its faceVertexCounts do not fit its %zu faceVertexIndices.", indices.count);
            return false;
        }
        for (size_t end = first + count; first < end; first++) {
            if (value_index(indices, first, point_count) != NONE) continue;
            usd_warn(reading->usd, reading->prim, "It is left out: face %zu uses point %.0f, but there are only %zu.",
                     face, indices.numbers[first], point_count);
            return false;
        }
    }
    return true;
}

static bool read_faces(Reading *reading, Error *error) {
    Polygons *polygons = reading->polygons;
    UsdValue counts = usd_numbers(reading->usd, reading->prim, "faceVertexCounts", 1);
    UsdValue indices = usd_numbers(reading->usd, reading->prim, "faceVertexIndices", 1);
    bool reversed = usd_text_is(reading->usd, reading->prim, "orientation", "leftHanded");
    reading->face_count = faces_fit(reading, counts, indices) ? counts.count : 0;
    for (u32 face = 0, first = 0; face < reading->face_count; first += u32(counts.numbers[face++])) {
        u32 count = u32(counts.numbers[face]);
        if (count < 3) continue;
        for (u32 i = 0; i < count; i++) {
            u32 corner = first + (reversed ? (count - i) % count : i);
            if (!ARRAY_PUSH(&polygons->corners, error, u32(indices.numbers[corner])) ||
                !ARRAY_PUSH(&reading->corners, error, corner))
                return false;
        }
        if (!polygons_end_face(polygons, polygons->corners.count - count, 0, 0, error) ||
            !ARRAY_PUSH(&reading->faces, error, face))
            return false;
    }
    return true;
}

static void mark_faces(Reading *reading, const char *prim, const char *name, u32 piece, u32 *pieces) {
    UsdValue faces = usd_numbers(reading->usd, prim, name, 1);
    for (size_t i = 0; i < faces.count; i++)
        if (value_index(faces, i, reading->face_count) != NONE)
            pieces[value_index(faces, i, reading->face_count)] = piece;
}

static bool read_pieces(Reading *reading, UsdValue subsets, Error *error) {
    u32 *pieces;
    if (!ALLOCATE(pieces, reading->face_count, error)) return false;
    for (u32 i = 0; i < subsets.count; i++) mark_faces(reading, subsets.texts[i], "indices", 1 + i, pieces);
    mark_faces(reading, reading->prim, "holeIndices", NONE, pieces);
    for (size_t i = 0; i < reading->faces.count; i++)
        reading->polygons->faces.at[i].material = pieces[reading->faces.at[i]];
    free(pieces);
    return true;
}

/* Leaves no indices if one is out of range. */
static bool index_primvar(const Reading *reading, const char *name, size_t value_count, Attribute *attribute,
                          Error *error) {
    const Polygons *polygons = reading->polygons;
    char index_name[256];
    snprintf(index_name, sizeof index_name, "%s:indices", name);
    UsdValue indices = usd_numbers(reading->usd, reading->prim, index_name, 1);
    const char *spread = value_text(usd_metadata(reading->usd, reading->prim, name, "interpolation"),
                                    strcmp(name, "normals") == 0 ? "vertex" : "constant");
    bool constant = !strcmp(spread, "constant"), uniform = !strcmp(spread, "uniform"),
         by_corner = !strcmp(spread, "faceVarying");
    for (size_t f = 0; f < polygons->faces.count; f++)
        for (u32 i = 0; i < polygons->faces.at[f].corner_count; i++) {
            u32 corner = polygons->faces.at[f].first_corner + i;
            u32 index = constant    ? 0
                        : uniform   ? reading->faces.at[f]
                        : by_corner ? reading->corners.at[corner]
                                    : polygons->corners.at[corner];
            if (indices.count) index = value_index(indices, index, value_count);
            if (index >= value_count) {
                usd_warn(reading->usd, reading->prim, "The attribute %s is ignored, since it has too few values.",
                         name);
                attribute_free(attribute);
                return true;
            }
            if (!ARRAY_PUSH(&attribute->indices, error, index)) return false;
        }
    return true;
}

static bool read_primvar(const Reading *reading, const char *name, AttributeKind kind, Error *error) {
    Attribute *attribute = &reading->polygons->attributes[kind];
    UsdValue values = name ? usd_ask(reading->usd, QUERY_VALUE, reading->prim, name) : (UsdValue){};
    if (!values.count || values.width < 2 || !reading->faces.at || !reading->corners.at) return true;
    if (!index_primvar(reading, name, values.count, attribute, error)) return false;
    for (size_t i = 0; attribute->indices.count && i < values.count; i++) {
        vec4 value = vec4(0);
        for (size_t c = 0; c < values.width && c < 3; c++) {
            value[c] = f32(fmin(fmax(values.numbers[i * values.width + c], -FAR), FAR));
            if (kind == ATTRIBUTE_COLOR) value[c] = srgb_encode(saturate(value[c]));
        }
        if (!ARRAY_PUSH(&attribute->values, error, value)) return false;
    }
    return true;
}

static bool add_crease(Subdivision *subdivision, u32 start, u32 end, UsdValue sharpnesses, size_t index, Error *error) {
    f32 sharpness = index < sharpnesses.count ? f32(fmin(fmax(sharpnesses.numbers[index], 0), FAR)) : 0;
    return start == NONE || end == NONE || sharpness == 0 ||
           ARRAY_PUSH(&subdivision->creases, error, (Crease){{start, end}, sharpness});
}

/* A crease is a chain of points, with one sharpness or one for each edge. */
static bool read_creases(const Reading *reading, Subdivision *subdivision, Error *error) {
    size_t point_count = reading->polygons->positions.count;
    UsdValue points = usd_numbers(reading->usd, reading->prim, "creaseIndices", 1);
    UsdValue lengths = usd_numbers(reading->usd, reading->prim, "creaseLengths", 1);
    UsdValue sharpnesses = usd_numbers(reading->usd, reading->prim, "creaseSharpnesses", 1);
    for (size_t chain = 0, first = 0, edge = 0; chain < lengths.count; chain++) {
        u32 length = value_index(lengths, chain, points.count - first + 1);
        if (length == NONE) return FAIL(error, ERROR_FORMAT, "Its creaseLengths do not fit its creaseIndices.");
        for (size_t i = first + 1; i < first + length; i++, edge++)
            if (!add_crease(subdivision, value_index(points, i - 1, point_count), value_index(points, i, point_count),
                            sharpnesses, sharpnesses.count == lengths.count ? chain : edge, error))
                return false;
        first += length;
    }
    points = usd_numbers(reading->usd, reading->prim, "cornerIndices", 1);
    sharpnesses = usd_numbers(reading->usd, reading->prim, "cornerSharpnesses", 1);
    for (size_t i = 0; i < points.count; i++)
        if (!add_crease(subdivision, value_index(points, i, point_count), value_index(points, i, point_count),
                        sharpnesses, i, error))
            return false;
    return true;
}

/* Catmull-Clark is USD's default. But a mesh that has normals and does not ask for it was meant as polygons. */
static SubdivisionScheme read_scheme(const Reading *reading, bool has_normals) {
    const char *scheme = usd_text(reading->usd, reading->prim, "subdivisionScheme", "");
    UsdValue authored = usd_ask(reading->usd, QUERY_ATTRIBUTES, reading->prim, NULL);
    bool is_stated = value_find(authored, "subdivisionScheme") != NONE;
    if (strcmp(scheme, "catmullClark") == 0) return is_stated || !has_normals ? SCHEME_CATMULL_CLARK : SCHEME_BILINEAR;
    if (strcmp(scheme, "loop") != 0) return SCHEME_BILINEAR;
    if (reading->polygons->corners.count == 3 * reading->polygons->faces.count) return SCHEME_LOOP;
    usd_warn(reading->usd, reading->prim,
             "Loop's scheme is replaced by Catmull-Clark, since not all faces are triangles.");
    return SCHEME_CATMULL_CLARK;
}

static bool read_surface(const Reading *reading, Subdivision *subdivision, Error *error) {
    static const char *const linear_rules[] = {"boundaries",   "none",         "cornersOnly",
                                               "cornersPlus1", "cornersPlus2", "all"};
    Usd *usd = reading->usd;
    const char *prim = reading->prim,
               *normals = usd_numbers(usd, prim, "primvars:normals", 3).count ? "primvars:normals" : "normals";
    SubdivisionRules *rules = &subdivision->rules;
    rules->scheme = read_scheme(reading, usd_numbers(usd, prim, normals, 3).count > 0);
    if (rules->scheme == SCHEME_BILINEAR) return read_primvar(reading, normals, ATTRIBUTE_NORMAL, error);
    for (LinearRule rule = 0; rule < COUNT_OF(linear_rules); rule++)
        if (usd_text_is(usd, prim, "faceVaryingLinearInterpolation", linear_rules[rule])) rules->linear = rule;
    rules->sharp_corners = usd_text_is(usd, prim, "interpolateBoundary", "edgeAndCorner");
    rules->smooth_triangles = usd_text_is(usd, prim, "triangleSubdivisionRule", "smooth");
    rules->to_limit = true;
    return read_creases(reading, subdivision, error);
}

bool usd_read_mesh(Usd *usd, const char *prim, UsdValue subsets, PrimvarChoice primvars, Geometry *geometry,
                   Error *error) {
    Reading reading = {.usd = usd, .prim = prim, .polygons = &geometry->polygons};
    bool ok = read_points(&reading, error) && read_faces(&reading, error) && read_pieces(&reading, subsets, error) &&
              read_primvar(&reading, primvars.uvs[0], ATTRIBUTE_UV0, error) &&
              read_primvar(&reading, primvars.uvs[1], ATTRIBUTE_UV1, error) &&
              read_primvar(&reading, primvars.color, ATTRIBUTE_COLOR, error) &&
              read_surface(&reading, &geometry->subdivision, error);
    free(reading.faces.at);
    free(reading.corners.at);
    return ok;
}

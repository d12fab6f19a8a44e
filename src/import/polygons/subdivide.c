/* Carries polygons through the refiner. Each attribute is a face-varying channel. */
#include "import/polygons/face.h"

enum { LEVEL_LIMIT = 8, FACE_SIZE_LIMIT = 1024 };

typedef struct {
    const Polygons *coarse;
    const Subdivision *subdivision;
    Polygons fine;
    ControlMesh control;
    AttributeKind kinds[REFINER_CHANNEL_LIMIT]; /* of each channel but the first */
    ARRAY(int) corner_counts, indices[REFINER_CHANNEL_LIMIT], crease_ends[2]; /* of edges, then of vertices */
    ARRAY(f32) sharpness[2];
    Refiner *refiner;
} Refining;

/* A bilinear surface keeps its normals; the others get new ones. */
static bool is_smooth(const Subdivision *subdivision) { return subdivision->rules.scheme != SCHEME_BILINEAR; }

static bool list_corners(Refining *work, Error *error) {
    const Polygons *coarse = work->coarse;
    ControlMesh *control = &work->control;
    control->channels[control->channel_count++].value_count = (int)coarse->positions.count;
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        if (!coarse->attributes[kind].values.count || (kind == ATTRIBUTE_NORMAL && is_smooth(work->subdivision)))
            continue;
        work->kinds[control->channel_count] = kind;
        control->channels[control->channel_count++].value_count = (int)coarse->attributes[kind].values.count;
    }
    for (const Face *face = coarse->faces.at; face < coarse->faces.at + coarse->faces.count; face++) {
        if (face->corner_count > FACE_SIZE_LIMIT)
            return FAIL(error, ERROR_LIMIT, "A face to subdivide is past the limit of %d corners.", FACE_SIZE_LIMIT);
        if (!ARRAY_PUSH(&work->corner_counts, error, (int)face->corner_count)) return false;
        for (u32 corner = face->first_corner; corner < face->first_corner + face->corner_count; corner++)
            for (int channel = 0; channel < control->channel_count; channel++) {
                u32 index =
                    channel ? polygons_value_index(coarse, work->kinds[channel], corner) : coarse->corners.at[corner];
                if (!ARRAY_PUSH(&work->indices[channel], error, index == NONE ? 0 : (int)index)) return false;
            }
    }
    control->face_count = (int)coarse->faces.count;
    control->corner_counts = work->corner_counts.at;
    for (int channel = 0; channel < control->channel_count; channel++)
        control->channels[channel].indices = work->indices[channel].at;
    return true;
}

static bool list_creases(Refining *work, const Subdivision *subdivision, Error *error) {
    for (size_t i = 0; i < subdivision->creases.count; i++) {
        Crease crease = subdivision->creases.at[i];
        bool is_vertex = crease.ends[0] == crease.ends[1];
        for (int end = 0; end < (is_vertex ? 1 : 2); end++)
            if (!ARRAY_PUSH(&work->crease_ends[is_vertex], error, (int)crease.ends[end])) return false;
        if (!ARRAY_PUSH(&work->sharpness[is_vertex], error, crease.sharpness)) return false;
    }
    ControlMesh *control = &work->control;
    control->edge_crease_count = (int)work->sharpness[0].count;
    control->crease_edges = work->crease_ends[0].at;
    control->edge_sharpness = work->sharpness[0].at;
    control->vertex_crease_count = (int)work->sharpness[1].count;
    control->crease_vertices = work->crease_ends[1].at;
    control->vertex_sharpness = work->sharpness[1].at;
    return true;
}

static bool interpolate(const Refining *work, int channel, const Point *control, Point *refined, Error *error) {
    return refiner_interpolate(work->refiner, channel, (const double *)control, (double *)refined) ||
           FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to subdivide.");
}

static bool refine_attribute(Refining *work, int channel, Error *error) {
    const Attribute *coarse = &work->coarse->attributes[work->kinds[channel]];
    Attribute *fine = &work->fine.attributes[work->kinds[channel]];
    size_t count = refiner_value_count(work->refiner, channel);
    Point *control = NULL, *refined = NULL;
    bool ok = ALLOCATE(control, coarse->values.count, error) && ALLOCATE(refined, count, error);
    for (size_t i = 0; ok && i < coarse->values.count; i++)
        control[i] = (Point){{coarse->values.at[i].x, coarse->values.at[i].y, coarse->values.at[i].z}};
    ok = ok && interpolate(work, channel, control, refined, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = ARRAY_PUSH(&fine->values, error, vec4(vec3_from_numbers(refined[i].at), 0));
    free(control);
    free(refined);
    return ok;
}

static bool read_refined(Refining *work, Error *error) {
    Polygons *fine = &work->fine;
    size_t count = refiner_value_count(work->refiner, 0), sides = work->control.rules.scheme == SCHEME_LOOP ? 3 : 4;
    if (!ARRAY_RESERVE(&fine->positions, count, error) ||
        !interpolate(work, 0, work->coarse->positions.at, fine->positions.at, error))
        return false;
    fine->positions.count = count;
    for (int channel = 1; channel < work->control.channel_count; channel++)
        if (!refine_attribute(work, channel, error)) return false;
    for (size_t face = 0; face < refiner_face_count(work->refiner); face++) {
        for (int channel = 0; channel < work->control.channel_count; channel++) {
            Indices *indices = channel ? &fine->attributes[work->kinds[channel]].indices : &fine->corners;
            const int *values = refiner_face_values(work->refiner, channel, face);
            for (size_t corner = 0; corner < sides; corner++)
                if (!ARRAY_PUSH(indices, error, u32(values[corner]))) return false;
        }
        u32 material = work->coarse->faces.at[refiner_control_face(work->refiner, face)].material;
        if (!polygons_end_face(fine, sides * face, material, is_smooth(work->subdivision), error)) return false;
    }
    return true;
}

/* A vertex on a crease has no one normal. There a face takes the mean of those at its other corners, else its own. */
static bool split_creases(Refining *work, Face face, Error *error) {
    Polygons *fine = &work->fine;
    Attribute *normals = &fine->attributes[ATTRIBUTE_NORMAL];
    vec3 sum = vec3(0);
    u32 own = u32(normals->values.count), *indices = normals->indices.at + face.first_corner;
    bool creased = false;
    for (u32 i = 0; i < face.corner_count; i++) {
        bool sharp = refiner_vertex_is_sharp(work->refiner, fine->corners.at[face.first_corner + i]);
        if (!sharp) sum += normalize_or(normals->values.at[indices[i]].xyz, vec3(0));
        if (sharp) indices[i] = own;
        creased |= sharp;
    }
    return !creased || ARRAY_PUSH(&normals->values, error, vec4(normalize_or(sum, face_normal(fine, face)), 0));
}

static bool add_normals(Refining *work, Error *error) {
    bool ok = polygons_smooth_all(&work->fine, error);
    for (size_t i = 0; ok && work->subdivision->creases.count && i < work->fine.faces.count; i++)
        ok = split_creases(work, work->fine.faces.at[i], error);
    return ok;
}

size_t subdivided_face_count(const Polygons *polygons, SubdivisionScheme scheme, u32 level_count) {
    if (!level_count) return polygons->faces.count;
    return (scheme == SCHEME_LOOP ? 4 * polygons->faces.count : polygons->corners.count) << 2 * (level_count - 1);
}

static bool refine(Importer *importer, Refining *work, Error *error) {
    const Subdivision *subdivision = work->subdivision;
    if (subdivision->level_count > LEVEL_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its subdivision is past the limit of %d levels.", LEVEL_LIMIT);
    size_t face_count = subdivided_face_count(work->coarse, subdivision->rules.scheme, subdivision->level_count);
    if (!importer_spend(importer, BUDGET_SUBDIVIDED_FACES, face_count, error) || !list_corners(work, error) ||
        !list_creases(work, subdivision, error))
        return false;
    work->refiner = refiner_create(&work->control, (int)subdivision->level_count);
    if (!work->refiner) return FAIL(error, ERROR_FORMAT, "Its faces cannot be subdivided, or memory ran out.");
    return read_refined(work, error) && (!is_smooth(subdivision) || add_normals(work, error));
}

bool polygons_subdivide(Importer *importer, Polygons *polygons, const Subdivision *subdivision, Error *error) {
    if (!subdivision->level_count || !polygons->faces.count) return true;
    Refining work = {.coarse = polygons, .subdivision = subdivision, .control.rules = subdivision->rules};
    bool ok = refine(importer, &work, error);
    refiner_free(work.refiner);
    free(work.corner_counts.at);
    for (int i = 0; i < REFINER_CHANNEL_LIMIT; i++) free(work.indices[i].at);
    for (int i = 0; i < 2; i++) {
        free(work.crease_ends[i].at);
        free(work.sharpness[i].at);
    }
    polygons_free(polygons);
    *polygons = work.fine;
    return ok;
}

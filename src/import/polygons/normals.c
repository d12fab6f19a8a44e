/* Smooth normals: the mean of the faces at a position, weighted by their angles (Thürmer and Wüthrich 1998). */
#include "import/polygons/face.h"

typedef struct {
    uint64_t key; /* the position and the smoothing group */
    u32 corner;
    f32 weighted_normal[3];
} Contribution;

typedef ARRAY(Contribution) Contributions;

static int compare_contributions(const void *first, const void *second) {
    const Contribution *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

static f32 corner_angle(const Polygons *polygons, Face face, u32 index) {
    vec3 here = face_corner(polygons, face, index);
    vec3 ahead = normalize_or(face_corner(polygons, face, index + 1) - here, vec3(0));
    vec3 behind = normalize_or(face_corner(polygons, face, index + face.corner_count - 1) - here, vec3(0));
    return acos(clamp(dot(ahead, behind), -1.0f, 1.0f));
}

static bool add_face(const Polygons *polygons, Face face, Contributions *list, Error *error) {
    vec3 normal = face_normal(polygons, face);
    for (u32 i = 0; i < face.corner_count; i++) {
        u32 corner = face.first_corner + i;
        Contribution added = {(uint64_t)polygons->corners.at[corner] << 32 | face.smoothing_group, corner, {}};
        vec3_store(added.weighted_normal, normal * corner_angle(polygons, face, i));
        if (!ARRAY_PUSH(list, error, added)) return false;
    }
    return true;
}

static bool store_normals(Polygons *polygons, Contributions *list, Error *error) {
    Attribute *normals = &polygons->attributes[ATTRIBUTE_NORMAL];
    if (!attribute_pad(normals, polygons->corners.count, error)) return false;
    qsort(list->at, list->count, sizeof *list->at, compare_contributions);
    for (size_t i = 0; i < list->count; i++) {
        if ((!i || list->at[i].key != list->at[i - 1].key) && !ARRAY_PUSH(&normals->values, error, vec4(0)))
            return false;
        normals->values.at[normals->values.count - 1] += vec4(vec3_load(list->at[i].weighted_normal), 0);
        normals->indices.at[list->at[i].corner] = u32(normals->values.count - 1);
    }
    return true;
}

bool polygons_smooth(Polygons *polygons, Error *error) {
    Contributions list = {};
    bool ok = true;
    for (size_t i = 0; ok && i < polygons->faces.count; i++) {
        Face face = polygons->faces.at[i];
        if (face.smoothing_group && polygons_value_index(polygons, ATTRIBUTE_NORMAL, face.first_corner) == NONE)
            ok = add_face(polygons, face, &list, error);
    }
    ok = ok && (!list.count || store_normals(polygons, &list, error));
    free(list.at);
    return ok;
}

bool polygons_smooth_all(Polygons *polygons, Error *error) {
    Attribute *normals = &polygons->attributes[ATTRIBUTE_NORMAL];
    attribute_free(normals);
    if (!ARRAY_RESERVE(&normals->values, polygons->positions.count, error) ||
        !attribute_pad(normals, polygons->corners.count, error))
        return false;
    normals->values.count = polygons->positions.count;
    for (size_t f = 0; f < polygons->faces.count; f++) {
        Face face = polygons->faces.at[f];
        vec3 normal = face_normal(polygons, face);
        for (u32 i = 0; i < face.corner_count; i++) {
            u32 position = normals->indices.at[face.first_corner + i] = polygons->corners.at[face.first_corner + i];
            normals->values.at[position].xyz += normal * corner_angle(polygons, face, i);
        }
    }
    return true;
}

/* From polygons to the scene's meshes. Corners that agree in every value become one vertex. */
#include "import/handedness.h"
#include "import/polygons/face.h"
#include "kernel/film/tonemap.h"

#include <stdio.h>
#include <string.h>

static constexpr f32 MESH_PROGRESS_FROM = 0.8f;

typedef struct {
    const Polygons *polygons;
    Point origin;
    unsigned attributes;  /* MESH_ flags */
    bool keeps_positions; /* equal positions stay apart, since a deformer may part them */
    Indices triangles;    /* corners at first, then vertices */
    Indices vertices;     /* a corner for each */
} Welding;

static const unsigned attribute_flags[ATTRIBUTE_COUNT] = {MESH_NORMALS, MESH_UV0, MESH_UV1, MESH_COLORS};

static vec4 corner_value(const Polygons *polygons, AttributeKind kind, u32 corner) {
    u32 index = polygons_value_index(polygons, kind, corner);
    return index != NONE ? polygons->attributes[kind].values.at[index] : vec4(kind == ATTRIBUTE_COLOR ? 1 : 0);
}

static vec3 corner_position(const Welding *welding, u32 corner) {
    return point_less(welding->polygons->positions.at[welding->polygons->corners.at[corner]], welding->origin);
}

/* The bits of all that a vertex holds. */
typedef struct {
    u32 words[1 + ATTRIBUTE_COUNT][4];
} VertexKey;

static VertexKey corner_key(const Welding *welding, u32 corner) {
    VertexKey key = {};
    vec4 position = vec4(corner_position(welding, corner), 0);
    memcpy(key.words[ATTRIBUTE_COUNT], &position, sizeof position);
    if (welding->keeps_positions) key.words[ATTRIBUTE_COUNT][3] = welding->polygons->corners.at[corner];
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
        if (!(welding->attributes & attribute_flags[kind])) continue;
        vec4 value = corner_value(welding->polygons, kind, corner) + 0.0f; /* which turns -0 into 0 */
        memcpy(key.words[kind], &value, sizeof value);
    }
    return key;
}

static size_t hash_key(const VertexKey *key) {
    uint64_t pairs[sizeof *key / sizeof(uint64_t)], hash = 0;
    memcpy(pairs, key, sizeof pairs);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        hash = (hash ^ pairs[i]) * 0x9e3779b97f4a7c15u; /* Fibonacci hashing */
        hash ^= hash >> 32;
    }
    return hash;
}

static bool weld_by_value(Welding *welding, size_t corner_count, Error *error) {
    size_t capacity = 4;
    while (capacity < corner_count + corner_count / 2) capacity *= 2;
    u32 *table = NULL; /* a vertex plus 1 */
    bool ok = ALLOCATE(table, capacity, error);
    for (size_t i = 0; ok && i < welding->triangles.count; i++) {
        VertexKey key = corner_key(welding, welding->triangles.at[i]);
        size_t slot = hash_key(&key) & (capacity - 1);
        for (; table[slot]; slot = (slot + 1) & (capacity - 1)) {
            VertexKey held = corner_key(welding, welding->vertices.at[table[slot] - 1]);
            if (memcmp(&held, &key, sizeof key) == 0) break;
        }
        if (!table[slot]) {
            ok = ARRAY_PUSH(&welding->vertices, error, welding->triangles.at[i]);
            table[slot] = u32(welding->vertices.count);
        }
        welding->triangles.at[i] = table[slot] - 1;
    }
    free(table);
    return ok;
}

/* Whether the file's positions can serve as the vertices, as a scan's can. */
static bool is_welded(const Polygons *polygons, FaceRun run) {
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++)
        if (polygons->attributes[kind].indices.count) return false;
    return run.face_count == polygons->faces.count && polygons->positions.count < polygons->corners.count;
}

static bool weld_by_position(Welding *welding, Error *error) {
    const Polygons *polygons = welding->polygons;
    u32 *vertices = NULL; /* for each position, its vertex plus 1 */
    bool ok = ALLOCATE(vertices, polygons->positions.count, error);
    for (size_t i = 0; ok && i < welding->triangles.count; i++) {
        u32 *vertex = &vertices[polygons->corners.at[welding->triangles.at[i]]];
        if (!*vertex) {
            ok = ARRAY_PUSH(&welding->vertices, error, welding->triangles.at[i]);
            *vertex = u32(welding->vertices.count);
        }
        welding->triangles.at[i] = *vertex - 1;
    }
    free(vertices);
    return ok;
}

static void fill_mesh(const Welding *welding, Mesh *mesh) {
    const Polygons *polygons = welding->polygons;
    for (u32 i = 0; i < welding->vertices.count; i++) {
        u32 corner = welding->vertices.at[i];
        vec3_store(mesh->positions[i], corner_position(welding, corner));
        if (mesh->normals) vec3_store(mesh->normals[i], corner_value(polygons, ATTRIBUTE_NORMAL, corner).xyz);
        for (int set = 0; set < 2; set++) {
            if (!mesh->uvs[set]) continue;
            vec4 uv = corner_value(polygons, ATTRIBUTE_UV0 + set, corner);
            memcpy(mesh->uvs[set][i], &uv, sizeof *mesh->uvs[set]);
        }
        if (!mesh->colors) continue;
        vec4 color = corner_value(polygons, ATTRIBUTE_COLOR, corner);
        vec3_store(mesh->colors[i], vec3(srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)));
        mesh->colors[i][3] = 1;
    }
    if (welding->triangles.count)
        memcpy(mesh->triangles, welding->triangles.at, welding->triangles.count * sizeof(u32));
}

/* Those that any of the run's corners has. */
static unsigned find_attributes(Importer *importer, const Welding *welding, u32 material) {
    unsigned attributes = 0;
    for (AttributeKind kind = 0; kind < ATTRIBUTE_COUNT; kind++)
        for (size_t i = 0; i < welding->triangles.count && !(attributes & attribute_flags[kind]); i++)
            if (polygons_value_index(welding->polygons, kind, welding->triangles.at[i]) != NONE)
                attributes |= attribute_flags[kind];
    if (!(attributes & MESH_COLORS) || material == NONE) return attributes;
    /* Beside a texture, vertex colours are masks for some shader or a coarse copy of the texture. */
    u32 image = importer->scene->materials.at[material].textures[SLOT_BASE_COLOR].image;
    if (image == NONE || !importer->scene->images.at[image].image.pixels) return attributes;
    importer_warn(importer, "%s: Vertex colours are ignored where a material has a colour map.", importer->path);
    return attributes & ~(unsigned)MESH_COLORS;
}

static bool build_mesh(Importer *importer, Welding *welding, FaceRun run, Mesh *mesh, Error *error) {
    const Polygons *polygons = welding->polygons;
    size_t corner_count = 0;
    for (u32 i = 0; i < run.face_count; i++) corner_count += polygons->faces.at[run.first_face + i].corner_count;
    size_t triangle_count = corner_count - 2 * (size_t)run.face_count;
    if (!importer_spend(importer, BUDGET_TRIANGLES, triangle_count, error) ||
        !ARRAY_RESERVE(&welding->triangles, 3 * triangle_count, error))
        return false;
    for (u32 i = 0; i < run.face_count; i++)
        if (!polygons_triangulate(polygons, polygons->faces.at[run.first_face + i], &welding->triangles, error))
            return false;
    welding->attributes = find_attributes(importer, welding, run.material);
    if (!(is_welded(polygons, run) ? weld_by_position(welding, error) : weld_by_value(welding, corner_count, error)) ||
        !importer_spend(importer, BUDGET_VERTICES, welding->vertices.count, error) ||
        !mesh_create(mesh, u32(welding->vertices.count), u32(triangle_count), welding->attributes, run.material, error))
        return false;
    fill_mesh(welding, mesh);
    return true;
}

bool polygons_to_mesh(Importer *importer, const Polygons *polygons, FaceRun run, Point origin, Mesh *mesh,
                      Indices *sources, Error *error) {
    Welding welding = {.polygons = polygons, .origin = origin, .keeps_positions = sources != NULL};
    bool ok = build_mesh(importer, &welding, run, mesh, error);
    for (size_t i = 0; ok && sources && i < welding.vertices.count; i++)
        ok = ARRAY_PUSH(sources, error, polygons->corners.at[welding.vertices.at[i]]);
    free(welding.triangles.at);
    free(welding.vertices.at);
    return ok;
}

bool polygons_finish_mesh(Importer *importer, const char *name, Mesh *mesh, Indices *copies, Error *error) {
    char place[800];
    snprintf(place, sizeof place, *name ? "%s: mesh \"%.200s\"" : "%s%s", importer->path, name);
    for (int set = 0; set < 2; set++)
        for (u32 i = 0; mesh->uvs[set] && i < mesh->vertex_count; i++) mesh->uvs[set][i][1] = 1 - mesh->uvs[set][i][1];
    left_handed_mesh(mesh);
    return importer_check_mesh(importer, mesh, place, error) &&
           mesh_make_tangents(mesh, importer->scene->materials.at, copies, error);
}

typedef struct {
    Importer *importer;
    const Polygons *polygons;
    const FaceRun *runs;
    Point origin;
    Mesh *meshes;
} Objects;

static bool build_object(void *context, size_t index, Error *error) {
    const Objects *objects = context;
    FaceRun run = objects->runs[index];
    Mesh *mesh = &objects->meshes[index];
    return polygons_to_mesh(objects->importer, objects->polygons, run, objects->origin, mesh, NULL, error) &&
           polygons_finish_mesh(objects->importer, run.name, mesh, NULL, error);
}

bool polygons_add_objects(Importer *importer, Polygons *polygons, const FaceRuns *runs, Error *error) {
    Objects objects = {importer, polygons, runs->at, extent_origin(polygons_extent(polygons)), NULL};
    report_origin(importer, objects.origin);
    if (!importer_spend(importer, BUDGET_INSTANCES, runs->count, error) || !polygons_smooth(polygons, error) ||
        !ALLOCATE(objects.meshes, runs->count, error))
        return false;
    bool ok = importer_parallel(importer, MESH_PROGRESS_FROM, 1, runs->count, build_object, &objects, error);
    for (size_t i = 0; i < runs->count; i++) {
        ok = ok && scene_add_object(importer->scene, runs->at[i].name, &objects.meshes[i], transform_identity(), error);
        mesh_free(&objects.meshes[i]);
    }
    free(objects.meshes);
    return ok;
}

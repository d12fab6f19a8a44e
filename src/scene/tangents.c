/* Tangents after Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008), which normal maps are baked against.
 * Vertices that agree in position, normal and UV count as one. Each gets the mean of its triangles' dP/du, projected
 * into its tangent plane and weighted by the corners' angles; mirrored triangles are averaged apart from the rest. */
#include "scene/mesh.h"

#include <string.h>

typedef struct {
    f32 sums[2][3]; /* for each handedness */
    u32 welded;     /* the first vertex that equals this one, plus 1; 0 if not known yet */
    u32 twin;       /* the copy that serves the other handedness; 0 if there is none */
    bool made;      /* the tangent is ours, not the file's */
} VertexWork;

typedef struct {
    Mesh *mesh;
    VertexWork *vertices;
    u32 *table; /* open addressing; vertices plus 1 */
    size_t table_size;
    uint8_t *mirrored; /* for each triangle: 0, 1 or UNKNOWN */
    Indices origins;
} Tangents;

enum { UNKNOWN = 2 };

u32 tangent_uv_set(const SceneMaterial *material) {
    const u32 slots[] = {SLOT_NORMAL, SLOT_CLEARCOAT_NORMAL, SLOT_ANISOTROPY};
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (material->textures[slots[i]].image != NONE) return material->textures[slots[i]].uv_set;
    return material->anisotropy != 0 ? 0 : NONE;
}

/* The UVs to make the part's tangents from; NULL if it needs none or has them already. */
static const f32 *part_uvs(const Mesh *mesh, MeshPart part, const SceneMaterial *materials) {
    u32 set = tangent_uv_set(&materials[part.material]);
    if (set > 1 || !part.triangle_count) return NULL;
    bool supplied = mesh->tangents && mesh->tangents[mesh->triangles[part.first_triangle][0]][3] != 0;
    return supplied ? NULL : (const f32 *)mesh->uvs[set];
}

static void vertex_key(const Mesh *mesh, const f32 *uvs, u32 vertex, u32 key[8]) {
    for (int i = 0; i < 3; i++) { /* adding 0 makes -0 and 0 the same */
        key[i] = floatBitsToUint(mesh->positions[vertex][i] + 0.0f);
        key[3 + i] = floatBitsToUint(mesh->normals[vertex][i] + 0.0f);
        if (i < 2) key[6 + i] = floatBitsToUint(uvs[2 * (size_t)vertex + i] + 0.0f);
    }
}

static VertexWork *weld(Tangents *work, const f32 *uvs, u32 vertex) {
    u32 *welded = &work->vertices[vertex].welded;
    if (*welded) return &work->vertices[*welded - 1];
    u32 key[8], other[8];
    uint64_t hash = 0;
    vertex_key(work->mesh, uvs, vertex, key);
    for (int i = 0; i < 8; i++) hash = (hash ^ hash >> 29 ^ key[i]) * 0x9e3779b97f4a7c15u;
    for (size_t slot = (hash >> 32) % work->table_size; !*welded; slot = slot + 1 < work->table_size ? slot + 1 : 0) {
        if (!work->table[slot]) work->table[slot] = vertex + 1;
        vertex_key(work->mesh, uvs, work->table[slot] - 1, other);
        if (memcmp(key, other, sizeof key) == 0) *welded = work->table[slot];
    }
    return &work->vertices[*welded - 1];
}

static vec3 flatten(vec3 v, vec3 normal) { return normalize_or(v - normal * dot(normal, v), vec3(0)); }

static void add_triangle(Tangents *work, const f32 *uvs, u32 triangle) {
    const u32 *corners = work->mesh->triangles[triangle];
    vec3 p[3];
    vec2 uv[3];
    for (int i = 0; i < 3; i++) {
        p[i] = vec3_load(work->mesh->positions[corners[i]]);
        uv[i] = vec2(uvs[2 * (size_t)corners[i]], uvs[2 * (size_t)corners[i] + 1]);
    }
    vec2 first = uv[1] - uv[0], second = uv[2] - uv[0];
    f32 area = first.x * second.y - first.y * second.x;
    vec3 along_u =
        normalize_or((p[1] - p[0]) * second.y - (p[2] - p[0]) * first.y, vec3(0)) * (area < 0 ? -1.0f : 1.0f);
    bool mirrored = area > 0; /* v falls along cross(normal, dP/du) where the area is negative */
    work->mirrored[triangle] = abs(area) > 0 ? mirrored : UNKNOWN;
    for (int i = 0; i < 3; i++) {
        f32 *sum = weld(work, uvs, corners[i])->sums[mirrored];
        if (work->mirrored[triangle] == UNKNOWN) continue;
        vec3 normal = vec3_load(work->mesh->normals[corners[i]]);
        f32 cosine = dot(flatten(p[(i + 1) % 3] - p[i], normal), flatten(p[(i + 2) % 3] - p[i], normal));
        vec3_store(sum, vec3_load(sum) + flatten(along_u, normal) * acos(clamp(cosine, -1.0f, 1.0f)));
    }
}

static void store_tangent(f32 tangent[4], const VertexWork *welded, bool mirrored) {
    vec3 direction = normalize_or(vec3_load(welded->sums[mirrored]), vec3(0));
    vec3_store(tangent, direction);
    tangent[3] = dot(direction, direction) == 0 ? 0.0f : mirrored ? -1.0f : 1.0f;
}

static bool assign_corner(Tangents *work, u32 *corner, bool mirrored, Error *error) {
    VertexWork *vertex = &work->vertices[*corner];
    f32 *tangent = work->mesh->tangents[*corner];
    if (tangent[3] == 0) {
        store_tangent(tangent, &work->vertices[vertex->welded - 1], mirrored);
        vertex->made = true;
    } else if (vertex->made && (tangent[3] < 0) != mirrored) {
        if (!vertex->twin) {
            vertex->twin = work->mesh->vertex_count + u32(work->origins.count);
            if (!ARRAY_PUSH(&work->origins, error, *corner)) return false;
        }
        *corner = vertex->twin;
    }
    return true;
}

static bool make_tangents(Tangents *work, const SceneMaterial *materials, Error *error) {
    Mesh *mesh = work->mesh;
    memset(work->mirrored, UNKNOWN, mesh->triangle_count);
    for (size_t p = 0; p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        const f32 *uvs = part_uvs(mesh, part, materials);
        for (u32 i = 0; uvs && i < part.triangle_count; i++) add_triangle(work, uvs, part.first_triangle + i);
    }
    for (u32 i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3 && work->mirrored[i] != UNKNOWN; corner++)
            if (!assign_corner(work, &mesh->triangles[i][corner], work->mirrored[i], error)) return false;
    u32 first_twin = mesh->vertex_count;
    if (!mesh_repeat_vertices(mesh, work->origins.at, u32(work->origins.count), error)) return false;
    for (size_t i = 0; i < work->origins.count; i++) {
        f32 *tangent = mesh->tangents[first_twin + i];
        store_tangent(tangent, &work->vertices[work->vertices[work->origins.at[i]].welded - 1], tangent[3] > 0);
    }
    return true;
}

bool mesh_make_tangents(Mesh *mesh, const SceneMaterial *materials, Indices *origins, Error *error) {
    bool wanted = false;
    for (size_t i = 0; i < mesh->parts.count; i++) wanted = wanted || part_uvs(mesh, mesh->parts.at[i], materials);
    /* The renderer takes a flat mesh's tangents from its first UV set, which will not do if there is a second. */
    if (!wanted || (!mesh->normals && !mesh->uvs[1])) return true;
    if (!mesh->normals && !ALLOCATE(mesh->normals, mesh->vertex_count, error)) return false;
    Tangents work = {.mesh = mesh, .table_size = 2 * (size_t)mesh->vertex_count + 1};
    bool ok = (mesh->tangents || ALLOCATE(mesh->tangents, mesh->vertex_count, error)) &&
              ALLOCATE(work.vertices, mesh->vertex_count, error) && ALLOCATE(work.table, work.table_size, error) &&
              ALLOCATE(work.mirrored, mesh->triangle_count, error) && make_tangents(&work, materials, error);
    for (size_t i = 0; !ok && work.origins.count && i < 3 * (size_t)mesh->triangle_count; i++) {
        u32 *corner = &mesh->triangles[i / 3][i % 3]; /* a failure must leave no index out of range */
        if (*corner >= mesh->vertex_count) *corner = work.origins.at[*corner - mesh->vertex_count];
    }
    free(work.vertices);
    free(work.table);
    free(work.mirrored);
    if (ok && origins)
        *origins = work.origins;
    else
        free(work.origins.at);
    return ok;
}

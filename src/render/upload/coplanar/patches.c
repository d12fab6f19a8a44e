#include "render/upload/coplanar/patches.h"

enum { TWIN_SEARCH_LIMIT = 16 }; /* triangles at one vertex */

/* Links are indices plus 1, so that zero is none. */
typedef struct {
    u32 last_triangle; /* the latest whose highest vertex this is */
    u32 layer;         /* the last one that used it */
    u32 stand_in;      /* the vertex itself or its copy, in that layer */
} VertexUse;

typedef struct {
    VertexUse *uses;
    u32 *earlier; /* for each triangle, the one before it with the same highest vertex */
} Splitting;

static u32 lowest(const u32 *corners) { return min(corners[0], min(corners[1], corners[2])); }
static u32 highest(const u32 *corners) { return max(corners[0], max(corners[1], corners[2])); }

/* Whether a triangle of the same part came before it with the same three vertices. */
static bool is_twin(const Mesh *mesh, MeshPart part, u32 triangle, const Splitting *splitting) {
    const u32 *corners = mesh->triangles[triangle];
    u32 link = splitting->earlier[triangle];
    for (u32 i = 0; i < TWIN_SEARCH_LIMIT && link > part.first_triangle; i++, link = splitting->earlier[link - 1]) {
        const u32 *other = mesh->triangles[link - 1];
        if (other[0] + other[1] + other[2] == corners[0] + corners[1] + corners[2] && lowest(other) == lowest(corners))
            return true;
    }
    return false;
}

static bool claim_vertices(Patches *patches, VertexUse *uses, u32 triangle, u32 layer, Error *error) {
    for (u32 i = 0; i < 3; i++) {
        u32 vertex = patches->mesh->triangles[triangle][i];
        VertexUse *use = &uses[vertex];
        if (use->layer != layer) {
            use->stand_in = use->layer ? patches->mesh->vertex_count + (u32)patches->originals.count : vertex;
            if (use->layer && !ARRAY_PUSH(&patches->originals, error, vertex)) return false;
            use->layer = layer;
        }
        patches->triangles[triangle][i] = use->stand_in;
    }
    return true;
}

/* Each part is two layers, which share no vertex: its twins, and the rest. */
static bool split_part(Patches *patches, u32 index, const Splitting *splitting, Error *error) {
    const Mesh *mesh = patches->mesh;
    MeshPart part = mesh->parts.at[index];
    u32 end = part.first_triangle + part.triangle_count, first_twin = end;
    for (u32 i = part.first_triangle; i < end; i++) {
        VertexUse *use = &splitting->uses[highest(mesh->triangles[i])];
        splitting->earlier[i] = use->last_triangle;
        use->last_triangle = i + 1;
        if (is_twin(mesh, part, i, splitting))
            first_twin = min(first_twin, i);
        else if (!claim_vertices(patches, splitting->uses, i, 2 * index + 1, error))
            return false;
    }
    for (u32 i = first_twin; i < end; i++)
        if (is_twin(mesh, part, i, splitting) && !claim_vertices(patches, splitting->uses, i, 2 * index + 2, error))
            return false;
    return true;
}

static bool split_vertices(Patches *patches, Error *error) {
    const Mesh *mesh = patches->mesh;
    Splitting splitting = {};
    bool ok = ALLOCATE(patches->triangles, mesh->triangle_count, error) &&
              ALLOCATE(splitting.uses, mesh->vertex_count, error) &&
              ALLOCATE(splitting.earlier, mesh->triangle_count, error);
    for (u32 i = 0; ok && i < mesh->parts.count; i++) ok = split_part(patches, i, &splitting, error);
    free(splitting.uses);
    free(splitting.earlier);
    return ok;
}

/* Union-find with path halving. */
static u32 find_root(u32 *parents, u32 vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* Numbers the patches in the order of their lowest vertices. */
static bool join_vertices(Patches *patches, Error *error) {
    u32 count = patches->mesh->vertex_count + (u32)patches->originals.count;
    if (!ALLOCATE(patches->vertex_patches, count, error)) return false;
    u32 *parents = patches->vertex_patches;
    for (u32 i = 0; i < count; i++) parents[i] = NONE;
    for (u32 i = 0; i < patches->mesh->triangle_count; i++) {
        u32 roots[3];
        for (u32 j = 0; j < 3; j++) {
            u32 vertex = patches->triangles[i][j];
            roots[j] = parents[vertex] == NONE ? vertex : find_root(parents, vertex);
        }
        parents[roots[0]] = parents[roots[1]] = parents[roots[2]] = lowest(roots);
    }
    /* A parent comes before its children, so it already holds their patch. */
    for (u32 i = 0; i < count; i++) {
        if (parents[i] == NONE) continue;
        if (parents[i] == i && !ARRAY_PUSH(&patches->patches, error, (Patch){})) return false;
        parents[i] = parents[i] == i ? (u32)patches->patches.count - 1 : parents[parents[i]];
    }
    return true;
}

static bool measure(Patches *patches, Error *error) {
    const Mesh *mesh = patches->mesh;
    if (!ALLOCATE(patches->part_areas, mesh->parts.count, error)) return false;
    for (u32 p = 0; p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        double sum = 0;
        for (u32 i = part.first_triangle; i < part.first_triangle + part.triangle_count; i++) {
            Patch *patch = &patches->patches.at[triangle_patch(patches, i)];
            f32 area = 0.5f * length(face_normal(mesh, i));
            patch->part = p;
            patch->area += area;
            sum += (double)area;
        }
        patches->part_areas[p] = (f32)sum;
    }
    return true;
}

/* Files mostly list neighbours together, so a leaf is a run of triangles whose boxes touch. */
static bool build_tree(Patches *patches, Error *error) {
    const Mesh *mesh = patches->mesh;
    ARRAY(BoxNode) leaves = {};
    BoxNode run = {};
    bool ok = true;
    for (u32 i = 0; ok && i < mesh->triangle_count; i++) {
        BoxNode next = {bounds_empty(), i, 1, triangle_patch(patches, i)};
        for (u32 j = 0; j < 3; j++) next.bounds = bounds_add(next.bounds, corner_position(mesh, i, j));
        if (run.count && run.count < LEAF_TRIANGLE_LIMIT && bounds_touch(run.bounds, next.bounds))
            next = (BoxNode){bounds_join(run.bounds, next.bounds), run.first, run.count + 1,
                             run.label == next.label ? run.label : NONE};
        else if (run.count)
            ok = ARRAY_PUSH(&leaves, error, run);
        run = next;
    }
    ok = ok && ARRAY_PUSH(&leaves, error, run) && (patches->tree = box_tree_build(leaves.at, (u32)leaves.count, error));
    patches->leaf_count = (u32)leaves.count;
    ARRAY_FREE(&leaves);
    return ok;
}

bool patches_create(Patches *patches, const Mesh *mesh, Error *error) {
    patches->mesh = mesh;
    return split_vertices(patches, error) && join_vertices(patches, error) && measure(patches, error) &&
           build_tree(patches, error) && ALLOCATE(patches->lifted, mesh->triangle_count, error);
}

void patches_free(Patches *patches) {
    void *arrays[] = {patches->triangles,  patches->originals.at, patches->vertex_patches, patches->patches.at,
                      patches->part_areas, patches->tree,         (void *)patches->lifted};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    *patches = (Patches){};
}

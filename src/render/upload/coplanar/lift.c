#include "render/upload/coplanar/lift.h"

#include "base/hash.h"

enum {
    SWEEPS = 3,        /* over the triangles, each of which pushes its corners out; a sharp corner needs several */
    WELD_LIMIT = 32,   /* the vertices at one position that are looked at */
    SLOTS_A_CORNER = 2 /* of the hash table of positions */
};

typedef struct {
    MeshLift *lift;
    const Patches *patches;
    const PatchPair *overlapping;
    size_t overlapping_count, slot_count;
    u32 *slots; /* for each position that moves, one of its vertices plus 1 */
    u32 *next;  /* for each vertex in the table, another one at its position plus 1, or NONE; 0 for the rest */
} Welding;

static int compare_pairs(const void *a, const void *b) {
    const PatchPair *first = a, *second = b;
    if (first->low != second->low) return first->low < second->low ? -1 : 1;
    return (first->high > second->high) - (first->high < second->high);
}

static vec3 position_of(const Welding *welding, u32 vertex) {
    const Mesh *mesh = welding->patches->mesh;
    return vec3_load(mesh->positions[lift_original(welding->lift, mesh, vertex)]) + 0.0f; /* -0 becomes 0 */
}

static u32 *find_slot(const Welding *welding, u32 vertex) {
    vec3 position = position_of(welding, vertex);
    uint64_t hash = hash_number((uint64_t)floatBitsToUint(position.x) << 32 | floatBitsToUint(position.y),
                                floatBitsToUint(position.z));
    for (size_t i = hash % welding->slot_count;; i = (i + 1) % welding->slot_count)
        if (!welding->slots[i] || max_component(abs(position_of(welding, welding->slots[i] - 1) - position)) == 0)
            return &welding->slots[i];
}

static void add_vertex(const Welding *welding, u32 vertex, bool moves) {
    if (welding->next[vertex] || welding->patches->vertex_patches[vertex] == NONE) return;
    u32 *slot = find_slot(welding, vertex);
    if (!*slot && !moves) return;
    welding->next[vertex] = *slot ? *slot : NONE;
    *slot = vertex + 1;
}

/* The vertices at one position move as one, which keeps the mesh watertight. Where patches that overlap meet, only
 * those of one part do; and where those too are of one part, only those of one patch. */
static void weld_position(const Welding *welding, u32 link) {
    u32 vertices[WELD_LIMIT], patches[WELD_LIMIT], parts[WELD_LIMIT], count = 0;
    for (; link != NONE && count < WELD_LIMIT; link = welding->next[link - 1], count++) {
        vertices[count] = link - 1;
        patches[count] = welding->patches->vertex_patches[link - 1];
        parts[count] = welding->patches->patches.at[patches[count]].part;
    }
    bool by_part = false, by_patch = false;
    for (u32 i = 0; i < count && welding->overlapping_count; i++) {
        for (u32 j = 0; j < i; j++) {
            PatchPair pair = {min(patches[i], patches[j]), max(patches[i], patches[j])};
            if (!bsearch(&pair, welding->overlapping, welding->overlapping_count, sizeof pair, compare_pairs)) continue;
            by_part = true;
            by_patch |= parts[i] == parts[j];
        }
    }
    for (u32 i = 0; i < count; i++) {
        u32 j = 0;
        while ((by_part && parts[j] != parts[i]) || (by_patch && patches[j] != patches[i])) j++;
        welding->lift->leaders[vertices[i]] = vertices[j];
    }
}

static bool weld(Welding *welding, u32 lifted_count, Error *error) {
    MeshLift *lift = welding->lift;
    const Mesh *mesh = welding->patches->mesh;
    u32 vertex_count = mesh->vertex_count + lift->copy_count;
    welding->slot_count = SLOTS_A_CORNER * (size_t)min(3 * lifted_count, vertex_count);
    bool ok = ALLOCATE(welding->slots, welding->slot_count, error) && ALLOCATE(welding->next, vertex_count, error);
    for (u32 i = 0; ok && i < mesh->triangle_count; i++)
        for (u32 j = 0; j < 3 && lift->heights[i] > 0; j++) add_vertex(welding, lift->triangles[i][j], true);
    for (u32 i = 0; ok && i < vertex_count; i++) {
        lift->leaders[i] = i;
        add_vertex(welding, i, false);
    }
    for (size_t i = 0; ok && i < welding->slot_count; i++)
        if (welding->slots[i]) weld_position(welding, welding->slots[i]);
    free(welding->slots);
    free(welding->next);
    return ok;
}

bool lift_create(MeshLift *lift, Patches *patches, PatchPair *overlapping, size_t count, Error *error) {
    const Mesh *mesh = patches->mesh;
    u32 lifted_count = 0;
    for (u32 i = 0; i < mesh->triangle_count; i++) {
        if (!atomic_load_explicit(&patches->lifted[i], memory_order_relaxed)) continue;
        if (!lifted_count++ && !ALLOCATE(lift->heights, mesh->triangle_count, error)) return false;
        lift->heights[i] = patches->patches.at[triangle_patch(patches, i)].level.height;
    }
    if (!lifted_count) return true;
    lift->triangles = patches->triangles;
    lift->originals = patches->originals.at;
    lift->copy_count = (u32)patches->originals.count;
    patches->triangles = NULL;
    patches->originals.at = NULL;
    if (count) qsort(overlapping, count, sizeof *overlapping, compare_pairs);
    return ALLOCATE(lift->leaders, mesh->vertex_count + lift->copy_count, error) &&
           ALLOCATE(lift->offsets, mesh->vertex_count + lift->copy_count, error) &&
           weld(&(Welding){.lift = lift, .patches = patches, .overlapping = overlapping, .overlapping_count = count},
                lifted_count, error);
}

void lift_free(MeshLift *lift) {
    void *arrays[] = {lift->triangles, lift->originals, lift->heights, lift->leaders, lift->offsets, lift->clearances};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    *lift = (MeshLift){};
}

void lift_update(MeshLift *lift, const Mesh *mesh) {
    if (!lift->offsets) return;
    memset(lift->offsets, 0, (mesh->vertex_count + lift->copy_count) * sizeof *lift->offsets);
    for (u32 sweep = 0; sweep < SWEEPS; sweep++) {
        for (u32 i = 0; i < mesh->triangle_count; i++) {
            if (lift->heights[i] == 0) continue;
            vec3 normal = face_normal(mesh, i);
            normal = normalize_or(normal / max_component(abs(normal)), vec3(0.0f));
            for (u32 j = 0; j < 3; j++) {
                vec3 *offset = &lift->offsets[lift->leaders[lift->triangles[i][j]]];
                *offset = offset_clearing(*offset, normal, lift->heights[i]);
            }
        }
    }
}

/* Which placements are searched against each other, and for how long. */
#include "base/parallel.h"
#include "render/upload/coplanar/separation.h"

/* A ray's length is rounded to about 1e-7 of itself. These keep two faces apart from some 30 times the scene's size
 * away, or 150 times the smaller mesh's size if that is less. */
static constexpr f32 VIEW_ERROR_OF_SCENE = 1e-5f, VIEW_ERROR_OF_MESH = 5e-5f;

enum {
    /* The work is bounded, so that a heap of geometry in one place cannot make it quadratic. The spares are shared
     * by all instances. */
    TESTS_A_LEAF = 512,
    TESTS_AN_INSTANCE = 128,
    TESTS_A_PAIR = 16,
    SPARE_TESTS = 1 << 22,
    NEIGHBORS_AN_INSTANCE = 12,
    NODES_A_NEIGHBOR = 16,
    SPARE_NEIGHBORS = 1 << 18,
};

static f32 diagonal(Bounds bounds) { return length(bounds.high - bounds.low); }

static bool placed_alike(const Separation *separation, u32 a, u32 b) {
    Transform first = separation->placements[a].to_world, second = separation->placements[b].to_world;
    vec4 difference = abs(first.x - second.x) + abs(first.y - second.y) + abs(first.z - second.z);
    return max_component(difference.xyz) + difference.w == 0;
}

static bool stands_for_all(const Separation *separation, u32 placement) {
    const MeshWork *mesh = mesh_of(separation, placement);
    return placement == mesh->first_placement || placement == mesh->coarsest_placement;
}

/* Whether the first instances of the two meshes lie to each other as these do, so that there is nothing new to find. */
static bool is_repeat(const Separation *separation, u32 a, u32 b) {
    u32 first_a = mesh_of(separation, a)->first_placement, first_b = mesh_of(separation, b)->first_placement;
    return !stands_for_all(separation, a) && !stands_for_all(separation, b) && (a == b || first_a != first_b) &&
           placed_alike(separation, a, b) && placed_alike(separation, first_a, first_b);
}

static bool search_pair(Pairing *pairing, Error *error) {
    const Separation *separation = pairing->separation;
    u32 a = pairing->placements[0], b = pairing->placements[1];
    if (is_repeat(separation, a, b)) return true;
    OverlapSearch search = {.same_instance = a == b,
                            .view_error = VIEW_ERROR_OF_SCENE * diagonal(separation->tree->bounds),
                            .budget = TESTS_A_PAIR + (TESTS_AN_INSTANCE + SPARE_TESTS / separation->placement_count) /
                                                         (1 + pairing->neighbors_found),
                            .report = note_overlap,
                            .context = pairing};
    for (u32 i = 0; i < 2; i++) {
        u32 placement = pairing->placements[i];
        const MeshWork *mesh = mesh_of(separation, placement);
        search.meshes[i] = &mesh->patches;
        search.to_world[i] = separation->placements[placement].to_world;
        search.view_error = min(search.view_error, VIEW_ERROR_OF_MESH * diagonal(separation->bounds[placement]));
        search.budget +=
            (int64_t)TESTS_A_LEAF * mesh->patches.leaf_count / (stands_for_all(separation, placement) ? 1 : mesh->uses);
    }
    return overlaps_find(&search, error);
}

/* Each pair is searched by its smaller member, since a floor may touch any number of things. */
static bool search_neighbors(Pairing *pairing, const BoxNode *node, f32 size, Error *error) {
    const Separation *separation = pairing->separation;
    u32 own = pairing->placements[0];
    u32 limit = NEIGHBORS_AN_INSTANCE + SPARE_NEIGHBORS / separation->placement_count;
    if (pairing->neighbors_found == limit || pairing->nodes_visited++ > NODES_A_NEIGHBOR * limit ||
        !bounds_touch(node->bounds, separation->bounds[own]) || diagonal(node->bounds) < size)
        return true;
    if (!node->count)
        return search_neighbors(pairing, node + 1, size, error) &&
               search_neighbors(pairing, separation->tree + node->first, size, error);
    if (diagonal(node->bounds) == size && node->first >= own) return true;
    pairing->neighbors_found++;
    pairing->placements[1] = node->first;
    return search_pair(pairing, error);
}

static bool search_placements(void *context, size_t task, Error *error) {
    Separation *separation = context;
    for (u32 i = (u32)task; i < separation->placement_count; i += TASK_COUNT) {
        Pairing pairing = {separation, &separation->findings[task], {i, i}, 0, 0};
        if (!search_pair(&pairing, error) ||
            !search_neighbors(&pairing, separation->tree, diagonal(separation->bounds[i]), error))
            return false;
    }
    return true;
}

static bool build_tree(Separation *separation, Error *error) {
    BoxNode *leaves;
    if (!ALLOCATE(leaves, separation->placement_count, error)) return false;
    for (u32 i = 0; i < separation->placement_count; i++) {
        Transform to_world = separation->placements[i].to_world;
        Bounds own = mesh_of(separation, i)->patches.tree->bounds, bounds = bounds_transform(own, to_world);
        f32 margin = overlap_margin(own, to_world, VIEW_ERROR_OF_MESH * diagonal(bounds));
        separation->bounds[i] = (Bounds){bounds.low - margin, bounds.high + margin};
        leaves[i] = (BoxNode){separation->bounds[i], i, 1, NONE};
    }
    separation->tree = box_tree_build(leaves, separation->placement_count, error);
    free(leaves);
    return separation->tree;
}

/* Moves all that the tasks found into the first one's lists. */
static bool gather(Separation *separation, Error *error) {
    Findings *all = &separation->findings[0];
    for (u32 task = 1; task < TASK_COUNT; task++) {
        const Findings *found = &separation->findings[task];
        for (size_t i = 0; i < found->of_patches.count; i++)
            if (!contacts_add(&all->of_patches, found->of_patches.at[i], error)) return false;
        for (size_t i = 0; i < found->of_instances.count; i++)
            if (!contacts_add(&all->of_instances, found->of_instances.at[i], error)) return false;
    }
    return true;
}

bool find_contacts(Separation *separation, Error *error) {
    return build_tree(separation, error) && parallel_try(TASK_COUNT, search_placements, separation, error) &&
           gather(separation, error);
}

/* Embree builds a binary BVH with one item in each leaf, with spatial splits. A dynamic programme then finds the
 * 8-wide collapse of least surface-area cost (Ylitie, Karras and Laine 2017, section 3). */
#include "device/bvh/wide_bvh.h"

#include "base/parallel.h"

#include <string.h>

enum { WIDTH = 8, LEAF_SIZE = 3 };
/* In a BVH of so many items, each node of this depth is collapsed as a task of its own. */
enum { SHARED_ITEM_COUNT = 1 << 14, SHARED_DEPTH = 4 };

#include "device/bvh/collapse.h"

typedef struct {
    BinaryBuild base;
    ItemSource source;
} Build;

/* The cost of one triangle against one node. A loop turn tests one of each, so it is dearer than its arithmetic. */
static constexpr f32 ITEM_COST = 0.9f;

typedef struct {
    BinaryNode base;
    u32 item;
    u32 item_count; /* stops counting past LEAF_SIZE */
} ItemNode;

Bounds item_bounds(ItemSource source, u32 item) {
    if (item_is(item, ITEM_INSTANCE)) return source.instance_bounds[item - ITEM_INSTANCE];
    Bounds bounds = bounds_empty();
    for (u32 i = 0; i < 3; i++) bounds = bounds_add(bounds, item_corner(source, item, i));
    return bounds;
}

static struct RTCBounds embree_bounds(Bounds b) {
    return (struct RTCBounds){b.low.x, b.low.y, b.low.z, 0, b.high.x, b.high.y, b.high.z, 0};
}

static void split_item(const BuildPrimitive *primitive, unsigned axis, float plane, struct RTCBounds *left,
                       struct RTCBounds *right, void *build) {
    bool is_triangle = !item_is(primitive->primID, ITEM_INSTANCE);
    vec3 corners[3];
    for (u32 i = 0; is_triangle && i < 3; i++)
        corners[i] = item_corner(((const Build *)build)->source, primitive->primID, i);
    Bounds sides[2];
    split_box(primitive_bounds(primitive), is_triangle ? corners : NULL, axis, plane, sides);
    *left = embree_bounds(sides[0]);
    *right = embree_bounds(sides[1]);
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const BuildPrimitive *primitive, size_t, void *build) {
    ItemNode *leaf = binary_build_allocate(build, allocator, sizeof *leaf);
    /* Entering an instance is dear, so each has a box of its own. */
    if (leaf)
        *leaf = (ItemNode){binary_leaf(primitive_bounds(primitive), ITEM_COST), primitive->primID,
                           item_is(primitive->primID, ITEM_INSTANCE) ? LEAF_SIZE : 1};
    return leaf;
}

static void join_children(void *node, void **children, unsigned, void *build) {
    if (((BinaryBuild *)build)->lacks_memory) return;
    const ItemNode *left = children[0], *right = children[1];
    u32 count = min(left->item_count + right->item_count, LEAF_SIZE + 1u);
    *(ItemNode *)node = (ItemNode){
        binary_parent(&left->base, &right->base, count <= LEAF_SIZE ? ITEM_COST * (f32)count : INFINITY), 0, count};
}

/* Gives each child the free slot whose corner suits it best, the clearest cases first. */
static void assign_slots(Children children, Bounds bounds, const BinaryNode *slots[WIDTH]) {
    f32 fit[WIDTH][WIDTH];
    for (u32 i = 0; i < children.count; i++) {
        vec3 offset = children.at[i]->bounds.low + children.at[i]->bounds.high - bounds.low - bounds.high;
        for (u32 slot = 0; slot < WIDTH; slot++)
            fit[i][slot] = (slot & 1 ? offset.x : -offset.x) + (slot & 2 ? offset.y : -offset.y) +
                           (slot & 4 ? offset.z : -offset.z);
    }
    for (u32 waiting = (1u << children.count) - 1, vacant = 0xff; waiting;) {
        u32 best_child = (u32)__builtin_ctz(waiting), best_slot = (u32)__builtin_ctz(vacant);
        for (u32 left = waiting; left; left &= left - 1)
            for (u32 open = vacant; open; open &= open - 1) {
                u32 child = (u32)__builtin_ctz(left), slot = (u32)__builtin_ctz(open);
                if (fit[child][slot] <= fit[best_child][best_slot]) continue;
                best_child = child;
                best_slot = slot;
            }
        slots[best_slot] = children.at[best_child];
        waiting &= ~(1u << best_child);
        vacant &= ~(1u << best_slot);
    }
}

/* Gives the union of the boxes. */
static Bounds quantize(WideNode *node, const Bounds boxes[WIDTH]) {
    Bounds all = bounds_empty();
    for (u32 slot = 0; slot < WIDTH; slot++) all = bounds_join(all, boxes[slot]);
    BoxGrid grid = box_grid(all);
    u32 exponents = 0;
    for (u32 axis = 0; axis < 3; axis++) exponents |= floatBitsToUint(grid.step[axis]) >> 23 << (8 * axis);
    node->grid = pack_vector(grid.origin, exponents);
    uvec4 words[4] = {}; /* each holds one word of the planes for all three axes */
    for (u32 slot = 0; slot < WIDTH; slot++) {
        Bounds box = box_on_grid(grid, boxes[slot]);
        words[slot / 4] |= __builtin_convertvector(box.low.xyzz, uvec4) << (8 * (slot % 4));
        words[2 + slot / 4] |= __builtin_convertvector(box.high.xyzz, uvec4) << (8 * (slot % 4));
    }
    uvec4 *planes[] = {&node->planes_x, &node->planes_y, &node->planes_z};
    for (u32 axis = 0; axis < 3; axis++)
        *planes[axis] = uvec4(words[0][axis], words[1][axis], words[2][axis], words[3][axis]);
    return all;
}

static u32 list_items(const BinaryNode *node, u32 *items) {
    if (!node->children[0]) {
        *items = ((const ItemNode *)node)->item;
        return 1;
    }
    u32 count = list_items(node->children[0], items);
    return count + list_items(node->children[1], items + count);
}

/* A subtree that is collapsed apart from the rest. */
typedef struct {
    const BinaryNode *source;
    u32 index; /* of its root in the whole BVH */
    WideBvh bvh;
} Branch;

typedef ARRAY(Branch) Branches;

/* Writes node `index`, and after it all below it but the `branches`, if those are wanted. `source` is NULL for an empty
 * BVH. */
static bool emit(WideBvh *bvh, u32 index, const BinaryNode *source, u32 depth, Branches *branches, Error *error) {
    if (branches && depth == SHARED_DEPTH)
        return ARRAY_PUSH(branches, error, (Branch){source, index, {.bounds = bvh->bounds}});
    const BinaryNode *slots[WIDTH] = {};
    if (source) assign_slots(wide_children(source), source->bounds, slots);
    if (!ARRAY_RESERVE(&bvh->nodes, bvh->nodes.count + WIDTH, error) ||
        !ARRAY_RESERVE(&bvh->items, bvh->items.count + WIDTH * LEAF_SIZE, error))
        return false;
    WideNode node = {.children = {(u32)bvh->nodes.count, (u32)bvh->items.count, 0, 0}};
    Bounds boxes[WIDTH];
    for (u32 slot = 0; slot < WIDTH; slot++) {
        boxes[slot] = slots[slot] ? slots[slot]->bounds : bounds_empty();
        if (!slots[slot]) continue;
        u32 item_count = slots[slot]->is_leaf ? list_items(slots[slot], bvh->items.at + bvh->items.count) : 0;
        node.children.z |= item_count ? ((1u << item_count) - 1) << (LEAF_SIZE * slot) : 1u << (24 + slot);
        bvh->items.count += item_count;
        bvh->nodes.count += !item_count;
    }
    node.children.w = node.children.z;
    bvh->looseness += ratio(half_area(quantize(&node, boxes)), half_area(bvh->bounds));
    bvh->nodes.at[index] = node;
    bvh->depth = max(bvh->depth, depth);
    for (u32 slot = 0, child = node.children.x; slot < WIDTH; slot++)
        if (slots[slot] && !slots[slot]->is_leaf && !emit(bvh, child++, slots[slot], depth + 1, branches, error))
            return false;
    return true;
}

static bool emit_root(WideBvh *bvh, const BinaryNode *source, u32 depth, Branches *branches, Error *error) {
    return ARRAY_PUSH(&bvh->nodes, error, (WideNode){}) && emit(bvh, 0, source, depth, branches, error);
}

static bool emit_branch(void *branches, size_t index, Error *error) {
    Branch *branch = (Branch *)branches + index;
    return emit_root(&branch->bvh, branch->source, SHARED_DEPTH, NULL, error);
}

static bool graft(WideBvh *bvh, const Branch *branch, Error *error) {
    const WideBvh *part = &branch->bvh;
    if (!ARRAY_RESERVE(&bvh->nodes, bvh->nodes.count + part->nodes.count, error) ||
        !ARRAY_RESERVE(&bvh->items, bvh->items.count + part->items.count, error))
        return false;
    uvec2 shift = uvec2((u32)bvh->nodes.count - 1, (u32)bvh->items.count);
    for (size_t i = 0; i < part->nodes.count; i++) {
        WideNode *node = &bvh->nodes.at[i ? bvh->nodes.count++ : branch->index];
        *node = part->nodes.at[i];
        node->children.xy += shift;
    }
    memcpy(bvh->items.at + bvh->items.count, part->items.at, part->items.count * sizeof(u32));
    bvh->items.count += part->items.count;
    bvh->depth = max(bvh->depth, part->depth);
    bvh->looseness += part->looseness;
    return true;
}

static bool collapse(WideBvh *bvh, const BinaryNode *root, size_t item_count, Error *error) {
    bvh->bounds = root ? root->bounds : bounds_empty();
    Branches branches = {};
    bool ok = emit_root(bvh, root, 1, item_count >= SHARED_ITEM_COUNT ? &branches : NULL, error) &&
              parallel_try(branches.count, emit_branch, branches.at, error);
    for (size_t i = 0; i < branches.count; i++) {
        ok = ok && graft(bvh, &branches.at[i], error);
        wide_bvh_free(&branches.at[i].bvh);
    }
    ARRAY_FREE(&branches);
    return ok;
}

bool wide_bvh_build(WideBvh *bvh, RTCDevice device, ItemSource source, const Items *items, bool refits, Error *error) {
    wide_bvh_free(bvh);
    Build build = {{.node_size = sizeof(ItemNode)}, source};
    if (!binary_build_reserve(&build.base, items->count, !refits, error)) return false;
    for (size_t i = 0; i < items->count; i++)
        build.base.primitives[i] = build_primitive(item_bounds(source, items->at[i]), 0, items->at[i]);
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.maxLeafSize = 1;
    arguments.setNodeChildren = join_children;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = refits ? NULL : split_item;
    const void *root;
    bool ok =
        binary_build_run(&build.base, device, arguments, &root, error) && collapse(bvh, root, items->count, error);
    binary_build_free(&build.base);
    return ok;
}

bool wide_bvh_refit(WideBvh *bvh, ItemSource source, Error *error) {
    Bounds *node_bounds;
    if (!ALLOCATE(node_bounds, bvh->nodes.count, error)) return false;
    f32 area = 0;
    for (size_t index = bvh->nodes.count; index-- > 0;) { /* children come after their parent */
        WideNode *node = &bvh->nodes.at[index];
        Bounds boxes[WIDTH];
        for (u32 slot = 0, child = node->children.x, item = node->children.y; slot < WIDTH; slot++) {
            boxes[slot] = (node->children.z >> (24 + slot)) & 1 ? node_bounds[child++] : bounds_empty();
            for (u32 bits = (node->children.z >> (LEAF_SIZE * slot)) & 7; bits; bits >>= 1)
                boxes[slot] = bounds_join(boxes[slot], item_bounds(source, bvh->items.at[item++]));
        }
        node_bounds[index] = quantize(node, boxes);
        area += half_area(node_bounds[index]);
    }
    bvh->bounds = node_bounds[0];
    bvh->looseness = ratio(area, half_area(bvh->bounds));
    free(node_bounds);
    return true;
}

void wide_bvh_free(WideBvh *bvh) {
    ARRAY_FREE(&bvh->nodes);
    ARRAY_FREE(&bvh->items);
    *bvh = (WideBvh){};
}

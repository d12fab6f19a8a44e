/* Embree builds a binary BVH with one item in each leaf, with spatial splits. A dynamic programme then finds the
 * 8-wide collapse of least surface-area cost (Ylitie, Karras and Laine 2017, section 3). */
#include "device/bvh/wide_bvh.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

enum { WIDTH = 8, LEAF_SIZE = 3 };
/* In a BVH of so many items, each node of this depth is collapsed as a task of its own. */
enum { SHARED_ITEM_COUNT = 1 << 14, SHARED_DEPTH = 4 };

typedef struct {
    ItemSource source;
    /* Embree tells only the thread whose allocation failed, and builds on. */
    atomic_bool lacks_memory;
} Build;

/* The cost of one triangle against one node. A loop turn tests one of each, so it is dearer than its arithmetic. */
static constexpr f32 ITEM_COST = 0.9f;

typedef struct BinaryNode {
    Bounds bounds;
    struct BinaryNode *children[2]; /* NULL in a leaf */
    u32 item;
    f32 costs[WIDTH - 1]; /* of this subtree as up to 1, 2, ... children of a wide node */
    uint8_t
        left_share[WIDTH]; /* how many of that many children the left subtree gives; 0 if fewer children cost less */
    uint8_t item_count;    /* stops counting past LEAF_SIZE */
    bool is_leaf;          /* as one child, it is a leaf and not a node */
} BinaryNode;

static f32 area_of(Bounds bounds) {
    vec3 size = max(bounds.high - bounds.low, vec3(0.0f));
    return dot(size, size.yzx);
}

static vec3 corner_of(const TracedScene *scene, u32 triangle, u32 corner) {
    return unpack_vector(scene->vertices[scene->triangles[triangle][corner]].position_normal);
}

Bounds item_bounds(ItemSource source, u32 item) {
    if (item & ITEM_INSTANCE) return source.instance_bounds[item & ~ITEM_INSTANCE];
    Bounds bounds = bounds_empty();
    for (u32 i = 0; i < 3; i++) bounds = bounds_add(bounds, corner_of(source.scene, item, i));
    return bounds;
}

static Bounds primitive_bounds(const struct RTCBuildPrimitive *p) {
    return (Bounds){{p->lower_x, p->lower_y, p->lower_z}, {p->upper_x, p->upper_y, p->upper_z}};
}

static struct RTCBounds embree_bounds(Bounds b) {
    return (struct RTCBounds){b.low.x, b.low.y, b.low.z, 0, b.high.x, b.high.y, b.high.z, 0};
}

static Bounds bounds_if(typeof(vec3(0.0f) < 0.0f) lanes, vec3 low, vec3 high) {
    return (Bounds){lanes ? low : vec3(INFINITY), lanes ? high : vec3(-INFINITY)};
}

/* Embree calls this for every bin that an item spans, so it has no branch that is hard to predict. */
static void split_item(const struct RTCBuildPrimitive *primitive, unsigned axis, float plane, struct RTCBounds *left,
                       struct RTCBounds *right, void *build) {
    static const vec3 other_axes[] = {{0, INFINITY, INFINITY}, {INFINITY, 0, INFINITY}, {INFINITY, INFINITY, 0}};
    Bounds whole = primitive_bounds(primitive), below = whole, above = whole;
    if (!(primitive->primID & ITEM_INSTANCE)) {
        const TracedScene *scene = ((const Build *)build)->source.scene;
        vec3 corners[3];
        for (u32 i = 0; i < 3; i++) corners[i] = corner_of(scene, primitive->primID, i);
        below = above = bounds_empty();
        UNROLL for (u32 i = 0; i < 3; i++) {
            vec3 a = corners[i], b = corners[(i + 1) % 3];
            vec3 from = vec3(corners[i][axis] - plane), to = vec3(corners[(i + 1) % 3][axis] - plane);
            vec3 crossing = mix(a, b, from.x / (from.x - to.x)), slack = (abs(a) + abs(b)) * POSITION_ERROR;
            Bounds cut = bounds_if((from < 0.0f) != (to < 0.0f), crossing - slack, crossing + slack);
            below = bounds_join(below, bounds_join(cut, bounds_if(from <= 0.0f, a, a)));
            above = bounds_join(above, bounds_join(cut, bounds_if(from >= 0.0f, a, a)));
        }
    }
    *left =
        embree_bounds((Bounds){max(below.low, whole.low), min(min(below.high, whole.high), plane + other_axes[axis])});
    *right =
        embree_bounds((Bounds){max(max(above.low, whole.low), plane - other_axes[axis]), min(above.high, whole.high)});
}

static void *create_inner(RTCThreadLocalAllocator allocator, unsigned, void *build) {
    void *node = rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode));
    if (!node) ((Build *)build)->lacks_memory = true;
    return node;
}

static void ignore_bounds(void *, const struct RTCBounds **, unsigned, void *) {}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *primitive, size_t,
                         void *context) {
    BinaryNode *leaf = create_inner(allocator, 0, context);
    if (!leaf) return NULL;
    /* Entering an instance is dear, so each has a box of its own. */
    *leaf = (BinaryNode){.bounds = primitive_bounds(primitive),
                         .item = primitive->primID,
                         .item_count = primitive->primID & ITEM_INSTANCE ? LEAF_SIZE : 1,
                         .is_leaf = true};
    for (u32 i = 0; i < WIDTH - 1; i++) leaf->costs[i] = area_of(leaf->bounds) * ITEM_COST;
    return leaf;
}

/* Embree calls this once both subtrees are whole, so the costs are found on all threads. */
static void join_children(void *memory, void **children, unsigned, void *build) {
    BinaryNode *node = memory, *left = children[0], *right = children[1];
    if (((Build *)build)->lacks_memory) return;
    *node = (BinaryNode){.bounds = bounds_join(left->bounds, right->bounds),
                         .children = {left, right},
                         .item_count = (uint8_t)min(left->item_count + right->item_count, LEAF_SIZE + 1)};
    f32 spread[WIDTH];
    for (u32 count = 2; count <= WIDTH; count++) {
        spread[count - 1] = INFINITY;
        node->left_share[count - 1] = 1;
        for (u32 share = 1; share < count; share++) {
            f32 cost = left->costs[share - 1] + right->costs[count - share - 1];
            if (cost >= spread[count - 1]) continue;
            spread[count - 1] = cost;
            node->left_share[count - 1] = (uint8_t)share;
        }
    }
    f32 area = area_of(node->bounds), as_leaf = area * ITEM_COST * (f32)node->item_count,
        as_node = area + spread[WIDTH - 1];
    node->is_leaf = node->item_count <= LEAF_SIZE && as_leaf <= as_node;
    node->costs[0] = node->is_leaf ? as_leaf : as_node;
    for (u32 i = 1; i < WIDTH - 1; i++) {
        node->costs[i] = min(spread[i], node->costs[i - 1]);
        if (spread[i] > node->costs[i - 1]) node->left_share[i] = 0;
    }
}

typedef struct {
    const BinaryNode *at[WIDTH];
    u32 count;
} Children;

static void gather(const BinaryNode *node, u32 count, Children *children) {
    while (count > 1 && !node->left_share[count - 1]) count--;
    if (count <= 1) {
        children->at[children->count++] = node;
        return;
    }
    gather(node->children[0], node->left_share[count - 1], children);
    gather(node->children[1], count - node->left_share[count - 1], children);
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

/* Rounds the boxes outward onto the node's grid, with a margin for the tracer's own rounding. Gives their union. */
static Bounds quantize(WideNode *node, const Bounds boxes[WIDTH]) {
    constexpr f32 MARGIN = 1.0f / 32.0f; /* of a step */
    Bounds all = bounds_empty();
    for (u32 slot = 0; slot < WIDTH; slot++) all = bounds_join(all, boxes[slot]);
    Bounds grid = bounds_are_empty(all) ? (Bounds){} : all;
    vec3 size = grid.high - grid.low;
    vec3 least_step = max(max(size / 252.0f, max(abs(grid.low), abs(grid.high)) * POSITION_ERROR),
                          vec3(max_component(size) * 1e-5f + 1e-30f));
    vec3 step = vec3(0.0f);
    node->grid.w = 0;
    for (u32 axis = 0; axis < 3; axis++) {
        u32 exponent = (floatBitsToUint(least_step[axis]) >> 23) + 1;
        node->grid.w |= exponent << (8 * axis);
        step[axis] = uintBitsToFloat(exponent << 23);
    }
    vec3 origin = grid.low - step;
    node->grid = pack_vector(origin, node->grid.w);
    uvec4 *planes[] = {&node->planes_x, &node->planes_y, &node->planes_z};
    node->planes_x = node->planes_y = node->planes_z = uvec4(0, 0, 0, 0);
    for (u32 slot = 0; slot < WIDTH; slot++) {
        vec3 low = clamp(floor((boxes[slot].low - origin) / step - MARGIN), 0.0f, 255.0f);
        vec3 high = clamp(floor((boxes[slot].high - origin) / step + (1.0f + MARGIN)), 0.0f, 255.0f);
        for (u32 axis = 0; axis < 3; axis++) {
            (*planes[axis])[slot / 4] |= (u32)low[axis] << (8 * (slot % 4));
            (*planes[axis])[2 + slot / 4] |= (u32)high[axis] << (8 * (slot % 4));
        }
    }
    return all;
}

static u32 list_items(const BinaryNode *node, u32 *items) {
    if (!node->children[0]) {
        *items = node->item;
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
    if (source) {
        Children children = {};
        gather(source, source->is_leaf ? 1 : WIDTH, &children);
        assign_slots(children, source->bounds, slots);
    }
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
    bvh->looseness += ratio(area_of(quantize(&node, boxes)), area_of(bvh->bounds));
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
    size_t capacity = refits ? items->count : items->count + items->count / 2;
    struct RTCBuildPrimitive *memory = memory_allocate(capacity + 1, sizeof *memory, error);
    if (!memory) return false;
    struct RTCBuildPrimitive *primitives = __builtin_align_up((void *)memory, alignof(struct RTCBuildPrimitive));
    for (size_t i = 0; i < items->count; i++) {
        Bounds b = item_bounds(source, items->at[i]);
        if (bounds_are_empty(b)) b = (Bounds){};
        primitives[i] =
            (struct RTCBuildPrimitive){b.low.x, b.low.y, b.low.z, 0, b.high.x, b.high.y, b.high.z, items->at[i]};
    }
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = refits ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_HIGH;
    arguments.maxDepth = 96;
    arguments.maxLeafSize = 1;
    arguments.bvh = rtcNewBVH(device);
    arguments.primitives = primitives;
    arguments.primitiveCount = items->count;
    arguments.primitiveArrayCapacity = capacity;
    arguments.createNode = create_inner;
    arguments.setNodeChildren = join_children;
    arguments.setNodeBounds = ignore_bounds;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = refits ? NULL : split_item;
    Build build = {.source = source};
    arguments.userPtr = &build;
    const BinaryNode *root = items->count && arguments.bvh ? rtcBuildBVH(&arguments) : NULL;
    free(memory);
    bool ok =
        embree_check(device, error) &&
        (!build.lacks_memory || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for the scene's tree.")) &&
        collapse(bvh, root, items->count, error);
    if (arguments.bvh) rtcReleaseBVH(arguments.bvh);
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
        area += area_of(node_bounds[index]);
    }
    bvh->bounds = node_bounds[0];
    bvh->looseness = ratio(area, area_of(bvh->bounds));
    free(node_bounds);
    return true;
}

void wide_bvh_free(WideBvh *bvh) {
    ARRAY_FREE(&bvh->nodes);
    ARRAY_FREE(&bvh->items);
    *bvh = (WideBvh){};
}

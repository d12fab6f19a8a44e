#include "device/cpu/stream/stream_bvh.h"

#include "base/parallel.h"
#include "device/bvh/presplit.h"

#include <string.h>

enum { WIDTH = LANE_COUNT };
/* The children of a larger subtree are each written by a task of their own. */
enum { SHARED_BYTES = 1 << 20 };

#include "device/bvh/collapse.h"

static constexpr f32 LEAF_COST = 1.5f; /* of a node's */

typedef struct {
    BinaryBuild base;
    const TracedScene *scene;
    const InstancePart *parts;
    size_t *firsts; /* of each part's primitives */
} Build;

/* A binary node, and what it takes as one child of a wide node. */
typedef struct {
    BinaryNode base;
    u32 stack_need;
    size_t bytes;
    StreamLeaf leaf[]; /* only in a leaf */
} Subtree;

/* A primitive's ids are its instance and its triangle. Equal vertices are rounded alike, so it stays watertight. */
static void find_corners(const BinaryBuild *build, const BuildPrimitive *primitive, vec3 corners[3]) {
    const TracedScene *scene = ((const Build *)build)->scene;
    for (u32 i = 0; i < 3; i++) {
        corners[i] = traced_corner(scene, primitive->primID, i);
        if (primitive->geomID != STATIC_BATCH)
            corners[i] = transform_point(scene->instances[primitive->geomID].to_world, corners[i]);
    }
}

static void list_part(void *context, size_t index) {
    const Build *build = context;
    InstancePart owner = build->parts[index];
    TracedPart part = build->scene->parts[owner.part];
    for (u32 i = 0, triangle = part.first_triangle; i < part.triangle_count; i++, triangle++) {
        vec3 corners[3];
        find_corners(&build->base, &(BuildPrimitive){.geomID = owner.instance, .primID = triangle}, corners);
        Bounds bounds = bounds_add(bounds_add((Bounds){corners[0], corners[0]}, corners[1]), corners[2]);
        build->base.primitives[build->firsts[index] + i] = build_primitive(bounds, owner.instance, triangle);
    }
}

/* Lists each triangle once, however many of its pieces there are, from the lowest. Gives their number. */
static size_t order_triangles(const BuildPrimitive *primitives, size_t count, u32 *order) {
    WideU32 triangles = NONE, instances = NONE;
    Lanes firsts = 0;
    for (u32 i = 0; i < count; i++) {
        bool is_new = !BITS(MASK(triangles == primitives[i].primID) & MASK(instances == primitives[i].geomID));
        firsts |= (Lanes)is_new << i;
        triangles = LANE_NUMBERS == i ? primitives[i].primID : triangles;
        instances = LANE_NUMBERS == i ? primitives[i].geomID : instances;
    }
    for (u32 rest = firsts; rest; rest &= rest - 1) {
        u32 i = (u32)findLSB(rest), own = primitives[i].primID;
        Lanes before = BITS(MASK(triangles < own) | (MASK(triangles == own) & MASK(LANE_NUMBERS < i)));
        order[__builtin_popcount(before & firsts)] = i;
    }
    return (size_t)__builtin_popcount(firsts);
}

/* Says whether the triangles have few enough vertices. */
static bool fill_leaf(const Build *build, const BuildPrimitive *primitives, size_t count, StreamLeaf *leaf) {
    const TracedScene *scene = build->scene;
    *leaf = (StreamLeaf){};
    enum { PARTS = LEAF_VERTEX_LIMIT / LANE_COUNT };
    WideF32 rows[3][PARTS] = {};
    u32 used = 0; /* a bit for each vertex */
    u32 order[LANE_COUNT] = {};
    for (size_t i = 0, distinct = order_triangles(primitives, count, order); i < distinct; i++) {
        const BuildPrimitive *primitive = &primitives[order[i]];
        u32 triangle = leaf->triangles[i] = primitive->primID;
        bool is_opaque = scene->parts[scene->triangles[triangle].w].opaque;
        leaf->words[i] = primitive->geomID << STREAM_INSTANCE_SHIFT | (is_opaque ? 0 : STREAM_NON_OPAQUE);
        vec3 corners[3];
        find_corners(&build->base, primitive, corners);
        for (u32 corner = 0; corner < 3; corner++) {
            vec3 place = corners[corner];
            u32 same = 0;
            for (u32 j = 0; j < PARTS; j++)
                same |= BITS(MASK(rows[0][j] == place.x) & MASK(rows[1][j] == place.y) & MASK(rows[2][j] == place.z))
                        << LANE_COUNT * j;
            u32 vertex = (same & used) ? same & used : used + 1;
            if (vertex >> LEAF_VERTEX_LIMIT) return false;
            for (u32 j = 0; j < PARTS; j++)
                for (u32 axis = 0; axis < 3; axis++)
                    rows[axis][j] = MASK_OF(vertex >> LANE_COUNT * j) ? (WideF32)place[axis] : rows[axis][j];
            used |= vertex;
            leaf->words[i] |= (u32)findLSB(vertex) << (4 * corner);
        }
    }
    memcpy(leaf->vertices, rows, sizeof rows);
    return true;
}

/* Orders the primitives along the longest side of their box. */
static void sort_primitives(BuildPrimitive *primitives, size_t count, Bounds bounds) {
    u32 axis = bounds_longest_axis(bounds);
    for (u32 i = 1; i < count; i++) {
        BuildPrimitive moved = primitives[i];
        f32 place = bounds_center(primitive_bounds(&moved))[axis];
        u32 to = i;
        for (; to > 0 && bounds_center(primitive_bounds(&primitives[to - 1]))[axis] > place; to--)
            primitives[to] = primitives[to - 1];
        primitives[to] = moved;
    }
}

/* As a wide node. */
static Subtree subtree_of(BinaryNode node) {
    Subtree subtree = {node, 0, sizeof(StreamNode)};
    Children children = wide_children(&node);
    for (u32 i = 0; i < children.count; i++) {
        const Subtree *child = (const Subtree *)children.at[i];
        subtree.bytes += child->bytes;
        subtree.stack_need = max(subtree.stack_need, children.count - 1 + child->stack_need);
    }
    return subtree;
}

static void join_children(void *node, void **children, unsigned, void *build) {
    if (((BinaryBuild *)build)->lacks_memory) return;
    *(Subtree *)node = subtree_of(binary_parent(children[0], children[1], INFINITY));
}

/* Triangles with too many vertices for one leaf become a subtree. */
static void *create_leaf(RTCThreadLocalAllocator allocator, const BuildPrimitive *primitives, size_t count,
                         void *build) {
    Bounds bounds = bounds_empty();
    for (u32 i = 0; i < count; i++) bounds = bounds_join(bounds, primitive_bounds(&primitives[i]));
    StreamLeaf leaf;
    bool fits = fill_leaf(build, primitives, count, &leaf);
    Subtree *subtree = binary_build_allocate(build, allocator, sizeof(Subtree) + (fits ? sizeof leaf : 0));
    if (!subtree) return NULL;
    if (fits) {
        *subtree = (Subtree){binary_leaf(bounds, LEAF_COST), 1, sizeof leaf};
        subtree->leaf[0] = leaf;
        return subtree;
    }
    BuildPrimitive sorted[LANE_COUNT];
    memcpy(sorted, primitives, count * sizeof *sorted);
    sort_primitives(sorted, count, bounds);
    void *halves[] = {create_leaf(allocator, sorted, count / 2, build),
                      create_leaf(allocator, sorted + count / 2, count - count / 2, build)};
    join_children(subtree, halves, 2, build);
    return subtree;
}

typedef struct {
    char *root;
    const StreamNode *node;
    Children children;
} Family;

static void write_node(char *root, size_t offset, const Subtree *source);

static void write_child(void *context, size_t index) {
    const Family *family = context;
    const Subtree *child = (const Subtree *)family->children.at[index];
    size_t offset = stream_offset(family->node->children[index]);
    if (child->base.is_leaf) {
        *(StreamLeaf *)(family->root + offset) = child->leaf[0];
    } else {
        write_node(family->root, offset, child);
    }
}

/* Each child follows the last one's subtree. */
static void write_node(char *root, size_t offset, const Subtree *source) {
    StreamNode *node = (StreamNode *)(root + offset);
    BoxGrid grid = box_grid(source->base.bounds);
    *node = (StreamNode){.origin = grid.origin, .step = grid.step};
    Family family = {root, node, wide_children(&source->base)};
    offset += sizeof *node;
    for (u32 i = 0; i < family.children.count; i++) {
        const Subtree *child = (const Subtree *)family.children.at[i];
        Bounds box = box_on_grid(grid, child->base.bounds);
        for (u32 axis = 0; axis < 3; axis++) {
            node->planes[axis][0][i] = (uint8_t)box.low[axis];
            node->planes[axis][1][i] = (uint8_t)box.high[axis];
        }
        node->children[i] = (u32)(offset / STREAM_UNIT) | (child->base.is_leaf ? STREAM_LEAF_BIT : 0);
        offset += child->bytes;
    }
    if (source->bytes > SHARED_BYTES) {
        parallel_for(family.children.count, write_child, &family);
    } else {
        for (u32 i = 0; i < family.children.count; i++) write_child(&family, i);
    }
}

static bool lay_out(StreamBvh *bvh, const Subtree *root, Error *error) {
    bvh->bytes = root->bytes + (root->base.is_leaf ? sizeof(StreamNode) : 0);
    bvh->stack_need = root->stack_need;
    bvh->memory = memory_allocate(1, bvh->bytes + alignof(StreamNode), error);
    if (!bvh->memory) return false;
    bvh->root = __builtin_align_up(bvh->memory, alignof(StreamNode));
    write_node(bvh->root, 0, root);
    return true;
}

static bool list_triangles(Build *build, size_t part_count, Error *error) {
    if (!ALLOCATE(build->firsts, part_count + 1, error)) return false;
    for (size_t i = 0; i < part_count; i++)
        build->firsts[i + 1] = build->firsts[i] + build->scene->parts[build->parts[i].part].triangle_count;
    bool ok = binary_build_reserve(&build->base, build->firsts[part_count], true, error);
    if (ok) parallel_for(part_count, list_part, build);
    free(build->firsts);
    return ok && presplit(&build->base, find_corners, error);
}

bool stream_bvh_build(StreamBvh *bvh, RTCDevice device, const TracedScene *scene, const InstancePart *parts,
                      size_t part_count, Error *error) {
    free(bvh->memory);
    *bvh = (StreamBvh){};
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.minLeafSize = LANE_COUNT / 2;
    arguments.maxLeafSize = arguments.sahBlockSize = LANE_COUNT;
    arguments.traversalCost = 0.4f; /* of a binary node, against a leaf */
    arguments.setNodeChildren = join_children;
    arguments.createLeaf = create_leaf;
    Build build = {{.node_size = sizeof(Subtree)}, scene, parts, NULL};
    const void *root;
    bool ok = list_triangles(&build, part_count, error) &&
              binary_build_run(&build.base, device, arguments, &root, error) && (!root || lay_out(bvh, root, error));
    binary_build_free(&build.base);
    return ok;
}

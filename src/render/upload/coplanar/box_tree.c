#include "render/upload/coplanar/box_tree.h"

/* Below this depth leaves are split by count, which bounds the recursion. */
enum { SPATIAL_DEPTH = 48 };

/* Splits at the middle of the centres' longest axis. Gives the number of leaves on the low side. */
static u32 partition(BoxNode *leaves, u32 count) {
    Bounds centers = bounds_empty(); /* doubled */
    for (u32 i = 0; i < count; i++) centers = bounds_add(centers, leaves[i].bounds.low + leaves[i].bounds.high);
    vec3 size = centers.high - centers.low;
    u32 axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2, low = 0, high = count;
    f32 middle = centers.low[axis] + 0.5f * size[axis];
    for (;;) {
        while (low < high && leaves[low].bounds.low[axis] + leaves[low].bounds.high[axis] < middle) low++;
        while (low < high && !(leaves[high - 1].bounds.low[axis] + leaves[high - 1].bounds.high[axis] < middle)) high--;
        if (low == high) return low;
        BoxNode swapped = leaves[low];
        leaves[low++] = leaves[--high];
        leaves[high] = swapped;
    }
}

static void build(BoxNode *nodes, u32 index, BoxNode *leaves, u32 count, u32 depth) {
    if (count == 1) {
        nodes[index] = leaves[0];
        return;
    }
    u32 low = count > 2 && depth < SPATIAL_DEPTH ? partition(leaves, count) : 0;
    if (low == 0 || low == count) low = count / 2;
    u32 second = index + 2 * low;
    build(nodes, index + 1, leaves, low, depth + 1);
    build(nodes, second, leaves + low, count - low, depth + 1);
    const BoxNode *a = &nodes[index + 1], *b = &nodes[second];
    nodes[index] = (BoxNode){bounds_join(a->bounds, b->bounds), second, 0, a->label == b->label ? a->label : NONE};
}

BoxNode *box_tree_build(BoxNode *leaves, u32 count, Error *error) {
    BoxNode *nodes;
    if (ALLOCATE(nodes, 2 * (size_t)count - 1, error)) build(nodes, 0, leaves, count, 0);
    return nodes;
}

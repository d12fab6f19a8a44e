#include "device/bvh/quick_build.h"

enum {
    NODE_SLOTS = 8,
    SLOT_ITEMS = 3,
    HALVING_DEPTH = 16, /* below it items are halved by their count, which bounds the depth */
};

/* Items, each as pack_vector of its centre and its index. */
typedef struct {
    uvec4 *at;
    u32 count, depth;
} Centers;

/* Moves those below the middle of the longest axis to the front, and gives their number. */
static u32 split_in_middle(Centers centers, u32 *axis) {
    Bounds bounds = bounds_empty();
    for (u32 i = 0; i < centers.count; i++) bounds = bounds_add(bounds, unpack_vector(centers.at[i]));
    u32 along = *axis = bounds_longest_axis(bounds), below = 0;
    f32 middle = bounds_center(bounds)[along];
    for (u32 i = 0; i < centers.count; i++) {
        uvec4 center = centers.at[i];
        bool is_below = uintBitsToFloat(centers.at[i][along]) < middle;
        centers.at[i] = centers.at[below];
        centers.at[below] = center;
        below += is_below;
    }
    return below && below < centers.count && centers.depth < HALVING_DEPTH ? below : centers.count / 2;
}

/* Each split decides one of the `open_bits` of the slot, that of its axis if it can. */
static void fill_slots(Centers slots[NODE_SLOTS], Centers centers, u32 slot, u32 open_bits) {
    if (centers.count <= SLOT_ITEMS || !open_bits) {
        slots[slot] = centers;
        return;
    }
    u32 axis, below = split_in_middle(centers, &axis);
    u32 bit = has_flag(open_bits, 1u << axis) ? 1u << axis : open_bits & -open_bits;
    fill_slots(slots, (Centers){centers.at, below, centers.depth}, slot, open_bits ^ bit);
    fill_slots(slots, (Centers){centers.at + below, centers.count - below, centers.depth}, slot | bit, open_bits ^ bit);
}

/* Links a node and all below it, but gives them no boxes. There must be room for the items. */
static bool link_node(WideBvh *bvh, u32 index, Centers centers, Error *error) {
    Centers slots[NODE_SLOTS] = {};
    bvh->depth = max(bvh->depth, ++centers.depth);
    fill_slots(slots, centers, 0, NODE_SLOTS - 1);
    u32 child = (u32)bvh->nodes.count, first_item = (u32)bvh->items.count, bits = 0;
    for (u32 slot = 0; slot < NODE_SLOTS; slot++) {
        u32 count = slots[slot].count;
        if (count > SLOT_ITEMS && !ARRAY_PUSH(&bvh->nodes, error, (WideNode){})) return false;
        bits |= count > SLOT_ITEMS ? 1u << (24 + slot) : ((1u << count) - 1) << (SLOT_ITEMS * slot);
        for (u32 i = 0; count <= SLOT_ITEMS && i < count; i++) bvh->items.at[bvh->items.count++] = slots[slot].at[i].w;
    }
    bvh->nodes.at[index].children = uvec4(child, first_item, bits, bits);
    for (u32 slot = 0; slot < NODE_SLOTS; slot++)
        if (slots[slot].count > SLOT_ITEMS && !link_node(bvh, child++, slots[slot], error)) return false;
    return true;
}

bool wide_bvh_build_quickly(WideBvh *bvh, ItemSource source, u32 first_triangle, u32 count, Error *error) {
    Centers centers = {.count = count};
    if (!ALLOCATE(centers.at, count, error)) return false;
    for (u32 i = 0; i < count; i++)
        centers.at[i] = pack_vector(bounds_center(item_bounds(source, first_triangle + i)), first_triangle + i);
    bool ok = ARRAY_RESERVE(&bvh->items, count, error) && ARRAY_PUSH(&bvh->nodes, error, (WideNode){}) &&
              link_node(bvh, 0, centers, error) && wide_bvh_refit(bvh, source, error);
    free(centers.at);
    return ok;
}

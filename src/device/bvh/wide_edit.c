#include "device/bvh/wide_edit.h"

#include <string.h>

static u32 lowest_bit(u32 bits) { return bits & -bits; }
static u32 item_count(const WideNode *node) { return (u32)__builtin_popcount(node->children.z & WIDE_LEAF_BITS); }
static u32 child_bits(const WideNode *node) { return node->children.z & ~WIDE_LEAF_BITS; }

static u32 owner_of(const WideIndex *index, ItemSource source, u32 item) {
    if (item_is(item, ITEM_INSTANCE)) return index->part_count + item - ITEM_INSTANCE;
    return item_is(item, ITEM_COPY) ? index->part_count + item_triangle(source, item).y
                                    : source.scene->triangles[item].w;
}

/* Counts each owner's nodes in the start of the next one, or with `lists` writes them at its own, which it advances. */
static void list_nodes(WideIndex *index, const WideBvh *bvh, ItemSource source, u32 *last_nodes, bool lists) {
    memset(last_nodes, 0xff, (index->part_count + source.scene->first_moving) * sizeof *last_nodes);
    for (u32 n = 0; n < bvh->nodes.count; n++) {
        const u32 *items = bvh->items.at + bvh->nodes.at[n].children.y;
        for (u32 i = 0, count = item_count(&bvh->nodes.at[n]); i < count; i++) {
            u32 owner = owner_of(index, source, items[i]);
            if (last_nodes[owner] == n) continue;
            last_nodes[owner] = n;
            if (lists) {
                index->nodes[index->starts[owner]++] = n;
            } else {
                index->starts[owner + 1]++;
            }
        }
    }
}

bool wide_index_create(WideIndex *index, const WideBvh *bvh, ItemSource source, Error *error) {
    const TracedScene *scene = source.scene;
    index->part_count = scene->blases[STATIC_BATCH].part_count;
    u32 owner_count = index->part_count + scene->first_moving, *last_nodes;
    if (!ALLOCATE(index->starts, owner_count + 1, error) || !ALLOCATE(index->parents, bvh->nodes.count, error) ||
        !ALLOCATE(index->marks, bvh->nodes.count, error) || !ALLOCATE(last_nodes, owner_count, error))
        return false;
    index->parents[0] = NONE;
    for (u32 n = 0; n < bvh->nodes.count; n++)
        for (int i = 0; i < __builtin_popcount(child_bits(&bvh->nodes.at[n])); i++)
            index->parents[bvh->nodes.at[n].children.x + (u32)i] = n;
    list_nodes(index, bvh, source, last_nodes, false);
    for (u32 i = 0; i < owner_count; i++) index->starts[i + 1] += index->starts[i];
    if (ALLOCATE(index->nodes, index->starts[owner_count], error)) {
        list_nodes(index, bvh, source, last_nodes, true);
        memmove(index->starts + 1, index->starts, owner_count * sizeof(u32));
        index->starts[0] = 0;
    }
    free(last_nodes);
    return index->nodes;
}

void wide_index_free(WideIndex *index) {
    free(index->starts);
    free(index->nodes);
    free(index->parents);
    free(index->marks);
    *index = (WideIndex){};
}

WideSelection wide_select_blas(const TracedScene *scene, u32 blas) {
    u32 part = scene->blases[blas].first_part, triangle = scene->parts[part].first_triangle;
    return (WideSelection){part, part + scene->blases[blas].part_count, triangle,
                           triangle + blas_triangle_count(scene, blas)};
}

WideSelection wide_select_instance(const WideIndex *index, const Flattening *flattening, u32 instance) {
    u32 owner = index->part_count + instance, item = ITEM_INSTANCE + instance;
    const u32 *starts = flattening->starts + instance;
    return is_flattened(flattening, instance)
               ? (WideSelection){owner, owner + 1, ITEM_COPY + starts[0], ITEM_COPY + starts[1]}
               : (WideSelection){owner, owner + 1, item, item + 1};
}

static bool is_selected(WideSelection selection, u32 item) {
    return item - selection.first_item < selection.end_item - selection.first_item;
}

/* The bits of WideNode.children.z for the node's selected items. */
static u32 selected_bits(const WideBvh *bvh, const WideNode *node, WideSelection selection) {
    u32 selected = 0, item = node->children.y;
    for (u32 bits = node->children.z & WIDE_LEAF_BITS; bits; bits &= bits - 1)
        selected |= is_selected(selection, bvh->items.at[item++]) ? lowest_bit(bits) : 0;
    return selected;
}

/* Sets the mark of each node on the way to the selection. Gives how many it has changed. */
static u32 mark_branches(const WideIndex *index, WideSelection selection, uint8_t mark) {
    u32 count = 0;
    for (u32 i = index->starts[selection.first_owner]; i < index->starts[selection.end_owner]; i++)
        for (u32 n = index->nodes[i]; n != NONE && index->marks[n] != mark; n = index->parents[n], count++)
            index->marks[n] = mark;
    return count;
}

/* The same bits for its marked children, whose indices it lists. */
static u32 marked_bits(const WideNode *node, const WideIndex *index, u32 *children) {
    u32 marked = 0;
    for (u32 bits = child_bits(node), child = node->children.x; bits; bits &= bits - 1, child++) {
        if (!index->marks[child]) continue;
        marked |= lowest_bit(bits);
        *children++ = child;
    }
    return marked;
}

/* Breadth first. `originals` has room for each marked node, and so has `copy`. */
static bool copy_branches(WideBvh *copy, const WideBvh *bvh, const WideIndex *index, WideSelection selection,
                          u32 *originals, Error *error) {
    u32 root = 0;
    while (!selected_bits(bvh, &bvh->nodes.at[root], selection) &&
           __builtin_popcount(marked_bits(&bvh->nodes.at[root], index, originals)) == 1)
        root = originals[0];
    originals[0] = root;
    copy->nodes.count = 1;
    for (size_t n = 0; n < copy->nodes.count; n++) {
        WideNode node = bvh->nodes.at[originals[n]];
        u32 count = item_count(&node), children = marked_bits(&node, index, originals + copy->nodes.count);
        u32 bits = children | selected_bits(bvh, &node, selection);
        const u32 *items = bvh->items.at + node.children.y;
        node.children = uvec4((u32)copy->nodes.count, (u32)copy->items.count, bits, bits);
        copy->nodes.at[n] = node;
        copy->nodes.count += (size_t)__builtin_popcount(children);
        if (!ARRAY_RESERVE(&copy->items, copy->items.count + count, error)) return false;
        for (u32 i = 0; i < count; i++)
            if (is_selected(selection, items[i])) copy->items.at[copy->items.count++] = items[i];
    }
    return true;
}

bool wide_bvh_extract(WideBvh *copy, const WideBvh *bvh, const WideIndex *index, WideSelection selection,
                      ItemSource source, Error *error) {
    u32 node_count = max(mark_branches(index, selection, 1), 1u), *originals;
    bool ok = ALLOCATE(originals, node_count, error) && ARRAY_RESERVE(&copy->nodes, node_count, error) &&
              copy_branches(copy, bvh, index, selection, originals, error);
    mark_branches(index, selection, 0);
    free(originals);
    copy->depth = bvh->depth;
    copy->bounds = bounds_empty();
    for (u32 item = selection.first_item; item < selection.end_item; item++)
        copy->bounds = bounds_join(copy->bounds, item_bounds(source, item));
    return ok;
}

/* The bit of WideNode.children.z for a child. */
static u32 bit_of_child(const WideNode *parent, u32 child) {
    u32 bits = child_bits(parent);
    for (u32 i = parent->children.x; i < child; i++) bits &= bits - 1;
    return lowest_bit(bits);
}

bool wide_bvh_remove(WideBvh *bvh, const WideIndex *index, WideSelection selection, Items *changed, Error *error) {
    WideNode *nodes = bvh->nodes.at;
    for (u32 i = index->starts[selection.first_owner]; i < index->starts[selection.end_owner]; i++) {
        u32 n = index->nodes[i];
        for (u32 gone = selected_bits(bvh, &nodes[n], selection); nodes[n].children.w & gone; n = index->parents[n]) {
            nodes[n].children.w &= ~gone;
            if (!ARRAY_PUSH(changed, error, n)) return false;
            if (nodes[n].children.w || n == 0) break;
            gone = bit_of_child(&nodes[index->parents[n]], n);
        }
    }
    return true;
}

bool wide_bvh_copy(WideBvh *copy, const WideBvh *bvh, u32 shift, Error *error) {
    *copy = *bvh;
    copy->nodes.capacity = bvh->nodes.count;
    copy->items.capacity = bvh->items.count;
    copy->nodes.at = memory_copy(bvh->nodes.at, bvh->nodes.count, sizeof(WideNode), error);
    copy->items.at = memory_copy(bvh->items.at, bvh->items.count, sizeof(u32), error);
    for (size_t i = 0; copy->items.at && i < bvh->items.count; i++) copy->items.at[i] += shift;
    return copy->nodes.at && copy->items.at;
}

/* The dynamic programme that collapses a binary BVH into a wide one of the least surface-area cost (Ylitie, Karras and
 * Laine 2017, section 3). A file defines WIDTH, the most children of a wide node, before it includes this one. */
#ifndef DEVICE_BVH_COLLAPSE_H
#define DEVICE_BVH_COLLAPSE_H

#include "device/bvh/binary_bvh.h"

/* A tracer's own binary node begins with this. */
typedef struct BinaryNode {
    Bounds bounds;
    const struct BinaryNode *children[2]; /* NULL in a leaf */
    /* Of this subtree as up to 1, 2, ... children of a wide node. A visit to a node costs its half area. */
    f32 costs[WIDTH - 1];
    /* How many of that many children the left subtree gives; 0 if fewer children cost less. */
    uint8_t left_share[WIDTH];
    bool is_leaf; /* as one child, it is a leaf and not a node */
} BinaryNode;

static inline BinaryNode binary_leaf(Bounds bounds, f32 cost_per_area) {
    BinaryNode leaf = {.bounds = bounds, .is_leaf = true};
    for (u32 i = 0; i < WIDTH - 1; i++) leaf.costs[i] = half_area(bounds) * cost_per_area;
    return leaf;
}

/* `cost_per_area` is that of both subtrees as one leaf, or infinite if they cannot be. */
static inline BinaryNode binary_parent(const BinaryNode *left, const BinaryNode *right, f32 cost_per_area) {
    BinaryNode node = {.bounds = bounds_join(left->bounds, right->bounds), .children = {left, right}};
    f32 spread[WIDTH];
    for (u32 count = 2; count <= WIDTH; count++) {
        spread[count - 1] = INFINITY;
        node.left_share[count - 1] = 1;
        for (u32 share = 1; share < count; share++) {
            f32 cost = left->costs[share - 1] + right->costs[count - share - 1];
            if (cost >= spread[count - 1]) continue;
            spread[count - 1] = cost;
            node.left_share[count - 1] = (uint8_t)share;
        }
    }
    f32 area = half_area(node.bounds), as_leaf = area * cost_per_area, as_node = area + spread[WIDTH - 1];
    node.is_leaf = is_finite(cost_per_area) && as_leaf <= as_node;
    node.costs[0] = node.is_leaf ? as_leaf : as_node;
    for (u32 i = 1; i < WIDTH - 1; i++) {
        node.costs[i] = min(spread[i], node.costs[i - 1]);
        if (spread[i] > node.costs[i - 1]) node.left_share[i] = 0;
    }
    return node;
}

typedef struct {
    const BinaryNode *at[WIDTH];
    u32 count;
} Children;

static inline void gather_children(const BinaryNode *node, u32 count, Children *children) {
    while (count > 1 && !node->left_share[count - 1]) count--;
    if (count <= 1) {
        children->at[children->count++] = node;
        return;
    }
    gather_children(node->children[0], node->left_share[count - 1], children);
    gather_children(node->children[1], count - node->left_share[count - 1], children);
}

/* Of the wide node that `node` becomes. A root that is a leaf is its own only child. */
static inline Children wide_children(const BinaryNode *node) {
    Children children = {};
    gather_children(node, node->is_leaf ? 1 : WIDTH, &children);
    return children;
}

#endif

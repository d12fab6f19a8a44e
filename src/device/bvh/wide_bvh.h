/* Building and refitting the compressed 8-wide BVH of layout.h, on the host. */
#ifndef DEVICE_BVH_WIDE_BVH_H
#define DEVICE_BVH_WIDE_BVH_H

#include "base/memory.h"
#include "device/bvh/flatten.h"
#include "device/bvh/layout.h"
#include "device/device.h"
#include "device/embree_device.h"
#include "math/affine.h"

/* An item is a triangle's index, or one of these with the index of an instance or of a Flattening's copy. */
static constexpr u32 ITEM_INSTANCE = 0x80000000u, ITEM_COPY = 0xc0000000u;

static inline bool item_is(u32 item, u32 kind) { return (item & ITEM_COPY) == kind; }

typedef ARRAY(u32) Items;

/* Where items are. */
typedef struct {
    const TracedScene *scene;
    const Bounds *instance_bounds; /* in world space */
    const Flattening *flattening;
} ItemSource;

/* The triangle of an item that is no instance, and the instance that it was copied from, or STATIC_BATCH. */
static inline uvec2 item_triangle(ItemSource source, u32 item) {
    return item_is(item, ITEM_COPY) ? source.flattening->copies[item - ITEM_COPY] : uvec2(item, STATIC_BATCH);
}

/* Equal vertices are rounded alike, so copies stay watertight. */
static inline vec3 item_corner(ItemSource source, u32 item, u32 corner) {
    uvec2 triangle = item_triangle(source, item);
    vec3 point = traced_corner(source.scene, triangle.x, corner);
    return triangle.y == STATIC_BATCH ? point : transform_point(source.scene->instances[triangle.y].to_world, point);
}

/* Indices count from this BVH's first node, the root, and its first item. Zero is no BVH. */
typedef struct {
    ARRAY(WideNode) nodes;
    Items items; /* in the order of the leaves; a triangle that was split appears more than once */
    Bounds bounds;
    u32 depth;
    f32 looseness; /* the sum of its nodes' areas over the root's */
} WideBvh;

Bounds item_bounds(ItemSource source, u32 item);

/* Replaces `bvh`, which is released with wide_bvh_free. One that `refits` has no split triangles. */
bool wide_bvh_build(WideBvh *bvh, RTCDevice device, ItemSource source, const Items *items, bool refits, Error *error);
/* Follows items that have moved. */
bool wide_bvh_refit(WideBvh *bvh, ItemSource source, Error *error);
void wide_bvh_free(WideBvh *bvh);

#endif

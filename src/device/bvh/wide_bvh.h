/* Building and refitting the compressed 8-wide BVH of layout.h, on the host. */
#ifndef DEVICE_BVH_WIDE_BVH_H
#define DEVICE_BVH_WIDE_BVH_H

#include "base/memory.h"
#include "device/bvh/layout.h"
#include "device/device.h"
#include "device/embree_device.h"
#include "math/affine.h"

/* An item is a triangle's index, or an instance's with this bit. */
static constexpr u32 ITEM_INSTANCE = 0x80000000u;

typedef ARRAY(u32) Items;

/* Where items are. */
typedef struct {
    const TracedScene *scene;
    const Bounds *instance_bounds; /* in world space */
} ItemSource;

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

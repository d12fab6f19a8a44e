/* The compressed 8-wide BVH, in the kernel language. */
#ifndef DEVICE_BVH_LAYOUT_H
#define DEVICE_BVH_LAYOUT_H

#include "kernel/geometry/primitive.h"

/* A node of the compressed 8-wide BVH of Ylitie, Karras and Laine (2017). A child in slot s lies towards the positive
 * side of axis k if bit k of s is set, so that a ray's octant orders the slots from near to far. */
STRUCT(WideNode) {
    uvec4 grid; /* the origin of the grid of its children's boxes; w: a byte for each axis, the exponent of the step */
    /* x: the first child node; y: the first primitive; z: bit 24 + s for a node in slot s, and bits from 3 s for the
     * up to three primitives of a leaf there. Nodes and primitives are packed in the order of those bits. w: those of
     * the bits whose content no edit has taken out. */
    uvec4 children;
    uvec4 planes_x, planes_y, planes_z; /* a byte for each slot: the low planes in xy, the high ones in zw */
};

CONST u32 WIDE_LEAF_BITS = 0x00ffffffu;
CONST u32 WIDE_DEPTH_LIMIT = 30u;
/* A traversal keeps an entry for each level of two BVHs, one for the moving instances, and these within an instance. */
CONST u32 WIDE_INSTANCE_ENTRIES = 6u;
CONST u32 WIDE_STACK_SIZE = 2u * WIDE_DEPTH_LIMIT + 1u + WIDE_INSTANCE_ENTRIES;

READ_BUFFER(WideNodeInput, WideNode, 16);

#endif

/* A binary tree of boxes that is quick to build, for finding what touches what. */
#ifndef RENDER_UPLOAD_COPLANAR_BOX_TREE_H
#define RENDER_UPLOAD_COPLANAR_BOX_TREE_H

#include "base/memory.h"
#include "math/affine.h"

/* The root comes first, and each inner node is followed by its first child. */
typedef struct {
    Bounds bounds;
    u32 first, count; /* a leaf's run of items; an inner node has a count of 0, and its second child at `first` */
    u32 label;        /* the one that all items below have, or NONE */
} BoxNode;

/* Reorders the leaves, of which there is at least one. Gives NULL on failure; released with free. */
BoxNode *box_tree_build(BoxNode *leaves, u32 count, Error *error);

static inline bool bounds_touch(Bounds a, Bounds b) {
    return __builtin_reduce_and((a.low <= b.high) & (b.low <= a.high));
}

#endif

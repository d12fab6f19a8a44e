/* The tree over the emitters that are not distant: see kernel/light/selection.h. */
#ifndef RENDER_UPLOAD_LIGHT_TREE_H
#define RENDER_UPLOAD_LIGHT_TREE_H

#include "base/memory.h"
#include "kernel/scene_data.h"
#include "math/affine.h"

/* What a node rounds off, and its parent is fitted to. */
typedef struct {
    Bounds bounds;
    vec4 cone; /* an axis, and the radians from it within which the emitters' normals lie */
} LightExtent;

/* Zero is an empty one. Released with light_tree_free. */
typedef struct {
    LightNode *nodes;     /* children come after their parent */
    LightExtent *extents; /* for each pair of children, that of their parent */
    u32 node_count;
    u32 graft_count;     /* how many nodes, from the root down through first children, have a graft as their second */
    bool is_provisional; /* its shape is not the one that a build gives */
} LightTree;

/* Marks a successor that differs from the emitter that it follows. */
static constexpr u32 SUCCESSOR_DIFFERS = 1u << 31;

typedef struct {
    Emitter *emitters;
    u32 count;
    const u32 *successors; /* for each emitter of the last update: its number now, or NONE if it is gone */
    bool may_graft;        /* else the tree is built anew, unless it can keep the shape that a build gave it */
} TreeUpdate;

/* Makes the tree describe those emitters whose importance is above 0. It keeps the branches of the successors, grafts
 * on one for all other emitters, and fits only the nodes above a change. Successors that do not differ must bring their
 * trails along. `trails_changed` says whether any emitter needed another. */
bool light_tree_update(LightTree *tree, TreeUpdate update, bool *trails_changed, Error *error);
void light_tree_free(LightTree *tree);

/* Divides the lights into the clusters of `data`, which already says how many are distant. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data);

#endif

/* The tree over the emitters that are not distant: see kernel/light/selection.h. */
#ifndef RENDER_UPLOAD_LIGHT_TREE_H
#define RENDER_UPLOAD_LIGHT_TREE_H

#include "base/memory.h"
#include "kernel/scene_data.h"

/* Zero is an empty one. Released with ARRAY_FREE of its nodes. */
typedef struct {
    ARRAY(LightNode) nodes; /* children come after their parent */
    u32 graft_count; /* since it was built */
} LightTree;

/* Refitting keeps the tree's shape, and is possible if it holds the emitters of the same numbers already. Grafting
 * keeps the branches of those that are still where they were, whatever their numbers, and adds one for all others. Both
 * are many times quicker than building. */
typedef enum { TREE_BUILD, TREE_REFIT_OR_BUILD, TREE_REFIT_OR_GRAFT, TREE_GRAFT } TreeUpdate;

/* Makes the tree describe those emitters whose importance is above 0, and sets their trails. */
bool light_tree_update(LightTree *tree, Emitter *emitters, u32 count, TreeUpdate update, Error *error);

/* Divides the lights into the clusters of `data`, which already says how many are distant. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data);

#endif

/* The tree over the emitters that are not distant: see kernel/light/selection.h. */
#ifndef RENDER_UPLOAD_LIGHT_TREE_H
#define RENDER_UPLOAD_LIGHT_TREE_H

#include "base/memory.h"
#include "kernel/scene_data.h"

/* Zero is an empty one. Released with ARRAY_FREE. Children come after their parent. */
typedef ARRAY(LightNode) LightTree;

/* Makes the tree describe those emitters whose importance is above 0, and sets their trails. If they are the ones that
 * it holds already, it keeps its shape, which is many times quicker. */
bool light_tree_update(LightTree *tree, Emitter *emitters, u32 count, Error *error);

/* Divides the lights into the clusters of `data`, which already says how many are distant. */
void light_tree_describe_clusters(const LightTree *tree, SceneData *data);

#endif

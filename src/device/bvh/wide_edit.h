/* What edits do to BVHs, in time that follows their own size: taking things out of the static batch's, and making BVHs
 * of those. */
#ifndef DEVICE_BVH_WIDE_EDIT_H
#define DEVICE_BVH_WIDE_EDIT_H

#include "device/bvh/wide_bvh.h"

/* Which nodes hold the items of each owner: the batch's parts, and after them the fixed instances. Zero is an empty
 * one. Released with wide_index_free. */
typedef struct {
    u32 *starts; /* into `nodes`, for each owner and one more */
    u32 *nodes;  /* in order, for each owner */
    u32 *parents;
    uint8_t *marks; /* for each node; all 0 between calls */
    u32 part_count;
} WideIndex;

/* The items from `first_item` up to `end_item`, which are all those of some owners. */
typedef struct {
    u32 first_owner, end_owner;
    u32 first_item, end_item;
} WideSelection;

bool wide_index_create(WideIndex *index, const WideBvh *bvh, ItemSource source, Error *error);
void wide_index_free(WideIndex *index);

/* Of a BLAS that has left the batch. */
WideSelection wide_select_blas(const TracedScene *scene, u32 blas);
WideSelection wide_select_instance(const WideIndex *index, const Flattening *flattening, u32 instance);

/* Fills the empty `copy` with the branches that lead to the selection. Their boxes stay as they are. */
bool wide_bvh_extract(WideBvh *copy, const WideBvh *bvh, const WideIndex *index, WideSelection selection,
                      ItemSource source, Error *error);
/* Hides the selection from rays, with each branch that then holds nothing. Appends the nodes that it changes. */
bool wide_bvh_remove(WideBvh *bvh, const WideIndex *index, WideSelection selection, Items *changed, Error *error);
/* Fills the empty `copy` with the same BVH, of the items that lie `shift` further on. */
bool wide_bvh_copy(WideBvh *copy, const WideBvh *bvh, u32 shift, Error *error);

#endif

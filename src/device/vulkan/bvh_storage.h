/* The bvh tracer's BVHs on the GPU, in one array of nodes and one of primitives. */
#ifndef DEVICE_VULKAN_BVH_STORAGE_H
#define DEVICE_VULKAN_BVH_STORAGE_H

#include "device/bvh/wide_edit.h"
#include "device/vulkan/context.h"

typedef struct {
    WideBvh bvh;
    u32 first_node, first_primitive;
} PlacedBvh;

/* Released with bvh_storage_free. */
typedef struct {
    ItemSource source;
    PlacedBvh *trees; /* one for each BLAS */
    PlacedBvh moving; /* of the instances that move */
    VulkanBuffer *nodes, *primitives;
    VulkanBuffer *kinds;                /* for bvh_storage_mark_opacity */
    size_t node_count, primitive_count; /* in use */
} BvhStorage;

/* Places and uploads the BVHs of the BLASes from `first` on. If they do not fit, all go into larger buffers. The moving
 * instances' BVH gets only its place. */
bool bvh_storage_append(BvhStorage *storage, Vulkan *vulkan, u32 first, Error *error);
bool bvh_storage_write(const BvhStorage *storage, Vulkan *vulkan, const PlacedBvh *tree, Error *error);
/* Uploads the listed nodes of the static batch's BVH again. */
bool bvh_storage_write_nodes(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error);
/* Has the GPU give every triangle its part's opacity, which takes it far less time than the host needs to upload a
 * material's triangles again. */
bool bvh_storage_mark_opacity(const BvhStorage *storage, Vulkan *vulkan, Error *error);
void bvh_storage_free(BvhStorage *storage, Vulkan *vulkan);

#endif

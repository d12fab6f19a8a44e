/* What a window needs to share an open DEVICE_VULKAN device with the renderer. */
#ifndef DEVICE_VULKAN_INTEROP_H
#define DEVICE_VULKAN_INTEROP_H

#include "device/open.h"

#include <vulkan/vulkan_core.h>

struct DeviceBuffer;

typedef struct {
    VkInstance instance; /* of Vulkan 1.2 */
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family; /* can draw, if DeviceOptions named window extensions */
    VkQueue queue;
    /* A second queue, which the renderer never uses, so it needs no lock. NULL if the GPU has none, or with no window.
     */
    VkQueue spare_queue;
    uint32_t spare_queue_family;
} VulkanHandles;

VulkanHandles vulkan_handles(const Device *device);

/* Any thread may submit to the queue, or wait for it to idle, between these two. The renderer waits for this lock, so
 * no call that waits for the window system, such as a present, may hold it on a device that renders. */
void vulkan_lock_queue(Device *device);
void vulkan_unlock_queue(Device *device);

/* A transfer source. Every submitted batch ends with a full barrier, so a later submission may copy from it; the copy
 * must be submitted before the renderer is called again, which may free the buffer once the queue is idle. */
VkBuffer vulkan_buffer(const struct DeviceBuffer *buffer);

#endif

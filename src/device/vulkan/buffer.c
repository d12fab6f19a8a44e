/* Memory, buffers, and copies to and from them. */
#include "device/vulkan/context.h"

#include <string.h>

/* The first that has these flags, since drivers list the best first; NONE if there is none. */
static u32 find_type(const Vulkan *vulkan, u32 allowed, VkMemoryPropertyFlags wanted) {
    /* Each of these needs a feature that is not enabled. */
    const VkMemoryPropertyFlags barred = VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    const VkPhysicalDeviceMemoryProperties *all = &vulkan->adapter.memory;
    for (u32 i = 0; i < all->memoryTypeCount; i++)
        if (((allowed >> i) & 1) && (all->memoryTypes[i].propertyFlags & (wanted | barred)) == wanted) return i;
    return NONE;
}

static VkResult allocate_from(Vulkan *vulkan, u32 type, VkDeviceSize size, VkDeviceMemory *memory) {
    const VkPhysicalDeviceMemoryProperties *all = &vulkan->adapter.memory;
    if (type == NONE || size > all->memoryHeaps[all->memoryTypes[type].heapIndex].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
    return vkAllocateMemory(vulkan->device, &info, NULL, memory);
}

static bool check_size(const Vulkan *vulkan, VkDeviceSize size, Error *error) {
    return size <= vulkan->adapter.allocation_limit ||
           FAIL(error, ERROR_OUT_OF_MEMORY,
                "This GPU gives at most %zu MiB in one piece, and %zu MiB are needed; try a smaller picture or "
                "--device cpu.",
                (size_t)vulkan->adapter.allocation_limit >> 20, (size_t)size >> 20);
}

bool vulkan_allocate(Vulkan *vulkan, VkMemoryRequirements needs, MemoryKind kind, VkDeviceMemory *memory, u32 *type,
                     Error *error) {
    if (!check_size(vulkan, needs.size, error)) return false;
    const VkMemoryPropertyFlags host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags best[] = {[MEMORY_DEVICE] = local,
                                          [MEMORY_UPLOAD] = host,
                                          [MEMORY_DOWNLOAD] = host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                                          [MEMORY_TABLE] = host | local};
    *type = find_type(vulkan, needs.memoryTypeBits, best[kind]);
    VkResult result = allocate_from(vulkan, *type, needs.size, memory);
    /* Only what the host maps may spill into its memory: anything else would slow each frame with no word of why. */
    u32 plain = find_type(vulkan, needs.memoryTypeBits, best[kind] & host);
    if (result < 0 && plain != *type && (kind != MEMORY_DEVICE || *type == NONE)) {
        *type = plain;
        result = allocate_from(vulkan, plain, needs.size, memory);
    }
    if (result < 0) *memory = NULL;
    return vulkan_check(result, "allocate memory", error);
}

static bool create_buffer(Vulkan *vulkan, VulkanBuffer *buffer, MemoryKind kind, Error *error) {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (vulkan->base.info.tracer != TRACER_BVH)
        usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
    if (vulkan->base.info.tracer == TRACER_PIPELINE) usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    if (!check_size(vulkan, buffer->base.size, error)) return false;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = buffer->base.size, .usage = usage};
    if (!VULKAN_CREATE(vulkan, vkCreateBuffer, &info, &buffer->handle, "create a buffer", error)) return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vulkan->device, buffer->handle, &needs);
    u32 type = 0;
    if (!vulkan_allocate(vulkan, needs, kind, &buffer->memory, &type, error) ||
        !vulkan_check(vkBindBufferMemory(vulkan->device, buffer->handle, buffer->memory, 0), "bind a buffer", error))
        return false;
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = buffer->handle};
    buffer->base.address = (void *)(uintptr_t)vkGetBufferDeviceAddress(vulkan->device, &address);
    return kind == MEMORY_DEVICE ||
           vulkan_check(vkMapMemory(vulkan->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped), "map memory",
                        error);
}

VulkanBuffer *vulkan_buffer_create(Vulkan *vulkan, size_t size, MemoryKind kind, Error *error) {
    VulkanBuffer *buffer;
    if (!ALLOCATE(buffer, 1, error)) return NULL;
    buffer->base.size = size ? size : 16;
    if (create_buffer(vulkan, buffer, kind, error)) return buffer;
    vulkan_buffer_destroy(vulkan, buffer);
    return NULL;
}

void vulkan_buffer_destroy(Vulkan *vulkan, VulkanBuffer *buffer) {
    if (!buffer) return;
    vkDestroyBuffer(vulkan->device, buffer->handle, NULL);
    vkFreeMemory(vulkan->device, buffer->memory, NULL);
    free(buffer);
}

DeviceBuffer *vulkan_device_buffer_create(Device *device, size_t size, Error *error) {
    VulkanBuffer *buffer = vulkan_buffer_create((Vulkan *)device, size, MEMORY_DEVICE, error);
    if (!buffer) return NULL;
    vulkan_clear(device, &buffer->base, 0, size);
    return &buffer->base;
}

void vulkan_device_buffer_free(Device *device, DeviceBuffer *buffer) {
    batches_drain((Vulkan *)device);
    vulkan_buffer_destroy((Vulkan *)device, (VulkanBuffer *)buffer);
}

void vulkan_write(Device *device, DeviceBuffer *buffer, size_t offset, const void *data, size_t size) {
    Vulkan *vulkan = (Vulkan *)device;
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        VkBufferCopy region = {.dstOffset = offset + done,
                               .size = size - done < STAGING_SIZE ? size - done : STAGING_SIZE};
        VkBuffer staging = NULL;
        void *place = batch_stage(vulkan, region.size, &staging, &region.srcOffset);
        if (!place) return;
        memcpy(place, (const char *)data + done, region.size);
        vkCmdCopyBuffer(batch_commands(vulkan, false), staging, vulkan_buffer(buffer), 1, &region);
    }
}

void vulkan_clear(Device *device, DeviceBuffer *buffer, size_t offset, size_t size) {
    VkCommandBuffer commands = batch_commands((Vulkan *)device, false);
    if (commands) vkCmdFillBuffer(commands, vulkan_buffer(buffer), offset, size, 0);
}

bool vulkan_read(Device *device, DeviceBuffer *buffer, size_t offset, void *data, size_t size, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        VkBufferCopy region = {.srcOffset = offset + done,
                               .size = size - done < STAGING_SIZE ? size - done : STAGING_SIZE};
        VkCommandBuffer commands = batch_commands(vulkan, false);
        if (commands) vkCmdCopyBuffer(commands, vulkan_buffer(buffer), vulkan->download->handle, 1, &region);
        if (!vulkan_finish(device, error)) return false;
        memcpy((char *)data + done, vulkan->download->mapped, region.size);
    }
    return true;
}

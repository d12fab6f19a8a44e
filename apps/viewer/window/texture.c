#include "viewer/window/window.h"

#include "base/memory.h"

#include <string.h>

struct Texture {
    const Window *window;
    uint32_t width, height;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkDescriptorSet handle; /* made when it is first shown */
    Commands commands;
    /* Made at the first upload. */
    VkBuffer staging;
    VkDeviceMemory staging_memory;
    void *mapped;
};

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

/* The specification promises a type that is device-local for an image, and one that is coherent for a buffer. */
static bool allocate(const Window *window, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                     VkDeviceMemory *memory, Error *error) {
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(window->vulkan.physical_device, &has);
    uint32_t type = 0;
    while (type + 1 < has.memoryTypeCount &&
           !(needs.memoryTypeBits >> type & 1 && (has.memoryTypes[type].propertyFlags & wanted) == wanted))
        type++;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                 .memoryTypeIndex = type};
    return window_check(vkAllocateMemory(window->vulkan.device, &info, NULL, memory), "allocate a picture", error);
}

static bool create_image(Texture *texture, Error *error) {
    VkDevice device = texture->window->vulkan.device;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(texture->window->vulkan.physical_device, &properties);
    if (texture->width > properties.limits.maxImageDimension2D ||
        texture->height > properties.limits.maxImageDimension2D)
        return FAIL(error, ERROR_LIMIT, "This GPU shows pictures of at most %u pixels a side.",
                    properties.limits.maxImageDimension2D);
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = VK_FORMAT_R8G8B8A8_UNORM,
                               .extent = {texture->width, texture->height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (!window_check(vkCreateImage(device, &image, NULL, &texture->image), "make a picture", error)) return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, texture->image, &needs);
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = texture->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = image.format,
                                  .subresourceRange = whole_image};
    return allocate(texture->window, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &texture->memory, error) &&
           window_check(vkBindImageMemory(device, texture->image, texture->memory, 0), "make a picture", error) &&
           window_check(vkCreateImageView(device, &view, NULL, &texture->view), "make a picture", error);
}

Texture *texture_create(const Window *window, uint32_t width, uint32_t height, Error *error) {
    Texture *texture = NULL;
    if (!ALLOCATE(texture, 1, error)) return NULL;
    *texture = (Texture){.window = window, .width = width, .height = height};
    if (create_image(texture, error) && commands_create(window, &texture->commands, error)) return texture;
    texture_free(texture);
    return NULL;
}

static void free_staging(Texture *texture) {
    vkDestroyBuffer(texture->window->vulkan.device, texture->staging, NULL);
    vkFreeMemory(texture->window->vulkan.device, texture->staging_memory, NULL);
    texture->staging = VK_NULL_HANDLE;
    texture->staging_memory = VK_NULL_HANDLE;
    texture->mapped = NULL;
}

void texture_free(Texture *texture) {
    if (!texture) return;
    VkDevice device = texture->window->vulkan.device;
    if (texture->handle) gui_remove_texture(texture->handle);
    commands_free(texture->window, &texture->commands);
    free_staging(texture);
    vkDestroyImageView(device, texture->view, NULL);
    vkDestroyImage(device, texture->image, NULL);
    vkFreeMemory(device, texture->memory, NULL);
    free(texture);
}

GuiPoint texture_size(const Texture *texture) { return (GuiPoint){(float)texture->width, (float)texture->height}; }

VkDescriptorSet texture_handle(Texture *texture) {
    if (!texture->handle) texture->handle = gui_add_texture(texture->view);
    return texture->handle;
}

/* The copy and the window's frames share one queue, so these two barriers are all that they need between them. */
bool texture_copy_buffer(Texture *texture, VkBuffer source, Error *error) {
    VkCommandBuffer commands = texture->commands.buffer;
    VkImageMemoryBarrier before = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, .image = texture->image, .subresourceRange = whole_image};
    VkImageMemoryBarrier after = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_SHADER_READ_BIT,
                                  .oldLayout = before.newLayout,
                                  .newLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                  .image = texture->image,
                                  .subresourceRange = whole_image};
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {texture->width, texture->height, 1}};
    if (!commands_begin(texture->window, &texture->commands, error)) return false;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &before);
    vkCmdCopyBufferToImage(commands, source, texture->image, before.newLayout, 1, &region);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &after);
    return commands_submit(texture->window, &texture->commands, VK_NULL_HANDLE, error) &&
           commands_wait(texture->window, &texture->commands, error);
}

static bool create_staging(Texture *texture, size_t size, Error *error) {
    VkDevice device = texture->window->vulkan.device;
    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    free_staging(texture); /* what an earlier failure left */
    if (!window_check(vkCreateBuffer(device, &buffer, NULL, &texture->staging), "upload a picture", error))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, texture->staging, &needs);
    return allocate(texture->window, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                    &texture->staging_memory, error) &&
           window_check(vkBindBufferMemory(device, texture->staging, texture->staging_memory, 0), "upload a picture",
                        error) &&
           window_check(vkMapMemory(device, texture->staging_memory, 0, VK_WHOLE_SIZE, 0, &texture->mapped),
                        "upload a picture", error);
}

bool texture_upload(Texture *texture, const void *pixels, Error *error) {
    size_t size = (size_t)4 * texture->width * texture->height;
    if (!texture->mapped && !create_staging(texture, size, error)) return false;
    memcpy(texture->mapped, pixels, size);
    return texture_copy_buffer(texture, texture->staging, error);
}

Texture *texture_of_image(const Window *window, const Image *image, Error *error) {
    Texture *texture = texture_create(window, image->width, image->height, error);
    if (texture && texture_upload(texture, image->pixels, error)) {
        free_staging(texture);
        return texture;
    }
    texture_free(texture);
    return NULL;
}

/* Sampled images, in one bindless array. */
#include "device/vulkan/context.h"

#include <string.h>

enum { BLOCK_SIZE = 64 << 20 };

/* For each PixelFormat: data, and colour. Half floats are fine enough for colour, but would show as steps in a bump
 * map. */
static const VkFormat formats[][2] = {
    [PIXEL_RGBA8] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB},
    [PIXEL_RGBA16] = {VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_UNORM},
    [PIXEL_RGBA32F] = {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
    [PIXEL_BC1] = {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, VK_FORMAT_BC1_RGBA_SRGB_BLOCK},
    [PIXEL_BC2] = {VK_FORMAT_BC2_UNORM_BLOCK, VK_FORMAT_BC2_SRGB_BLOCK},
    [PIXEL_BC3] = {VK_FORMAT_BC3_UNORM_BLOCK, VK_FORMAT_BC3_SRGB_BLOCK},
    [PIXEL_BC4] = {VK_FORMAT_BC4_UNORM_BLOCK, VK_FORMAT_BC4_UNORM_BLOCK},
    [PIXEL_BC5] = {VK_FORMAT_BC5_UNORM_BLOCK, VK_FORMAT_BC5_UNORM_BLOCK},
    [PIXEL_BC6H] = {VK_FORMAT_BC6H_UFLOAT_BLOCK, VK_FORMAT_BC6H_UFLOAT_BLOCK},
    [PIXEL_BC7] = {VK_FORMAT_BC7_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK},
};

bool vulkan_reads_format(Device *device, PixelFormat format) {
    return !image_is_compressed(&(Image){.format = format}) || ((Vulkan *)device)->adapter.has_block_compression;
}

bool samplers_create(Vulkan *vulkan, Error *error) {
    const VkSamplerAddressMode wraps[] = {VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                          VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
    for (u32 i = 0; i < SAMPLER_COUNT; i++) {
        VkFilter filter = i < 9 ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
        VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .magFilter = filter,
                                    .minFilter = filter,
                                    .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                    .addressModeU = wraps[i % 3],
                                    .addressModeV = wraps[i / 3 % 3],
                                    .maxLod = VK_LOD_CLAMP_NONE};
        if (!VULKAN_CREATE(vulkan, vkCreateSampler, &info, &vulkan->samplers[i], "create a sampler", error))
            return false;
    }
    return true;
}

static void destroy_texture(Vulkan *vulkan, VulkanTexture *texture) {
    vkDestroyImageView(vulkan->device, texture->view, NULL);
    vkDestroyImage(vulkan->device, texture->image, NULL);
    TextureBlock *block = texture->image && texture->block != NONE ? &vulkan->texture_blocks.at[texture->block] : NULL;
    if (block && --block->texture_count == 0) {
        vkFreeMemory(vulkan->device, block->memory, NULL);
        *block = (TextureBlock){};
    }
    *texture = (VulkanTexture){};
}

void textures_destroy(Vulkan *vulkan) {
    for (size_t i = 0; i < vulkan->textures.count; i++) destroy_texture(vulkan, &vulkan->textures.at[i]);
    for (u32 i = 0; i < SAMPLER_COUNT; i++) vkDestroySampler(vulkan->device, vulkan->samplers[i], NULL);
    ARRAY_FREE(&vulkan->textures);
    ARRAY_FREE(&vulkan->texture_blocks);
}

void vulkan_texture_free(Device *device, u32 number) {
    Vulkan *vulkan = (Vulkan *)device;
    batches_drain(vulkan);
    destroy_texture(vulkan, &vulkan->textures.at[number]);
    vulkan->first_free_texture = min(vulkan->first_free_texture, number);
}

/* A block with room, which may be a new one; NULL on failure. */
static TextureBlock *find_block(Vulkan *vulkan, VkMemoryRequirements needs, Error *error) {
    size_t spare = vulkan->texture_blocks.count;
    for (size_t i = 0; i < vulkan->texture_blocks.count; i++) {
        TextureBlock *block = &vulkan->texture_blocks.at[i];
        if (!block->memory)
            spare = i;
        else if (((needs.memoryTypeBits >> block->type) & 1) &&
                 __builtin_align_up(block->used, needs.alignment) + needs.size <= block->size)
            return block;
    }
    if (spare == vulkan->texture_blocks.count && !ARRAY_PUSH(&vulkan->texture_blocks, error, (TextureBlock){}))
        return NULL;
    TextureBlock *block = &vulkan->texture_blocks.at[spare];
    block->size = needs.size = needs.size > BLOCK_SIZE ? needs.size : BLOCK_SIZE;
    return vulkan_allocate(vulkan, needs, MEMORY_DEVICE, &block->memory, &block->type, error) ? block : NULL;
}

static bool create_image(Vulkan *vulkan, const Image *image, bool srgb, VulkanTexture *texture, Error *error) {
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = formats[image->format][srgb],
                              .extent = {image->width, image->height, 1},
                              .mipLevels = image->level_count,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    u32 limit = vulkan->adapter.properties.limits.maxImageDimension2D;
    if (max(image->width, image->height) > limit)
        return FAIL(error, ERROR_LIMIT, "This GPU's textures end at %u pixels; lower quality.textureSizeLimit.", limit);
    texture->block = NONE;
    if (!VULKAN_CREATE(vulkan, vkCreateImage, &info, &texture->image, "create a texture", error)) return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vulkan->device, texture->image, &needs);
    TextureBlock *block = find_block(vulkan, needs, error);
    if (!block) return false;
    VkDeviceSize offset = __builtin_align_up(block->used, needs.alignment);
    block->used = offset + needs.size;
    block->texture_count++;
    texture->block = (u32)(block - vulkan->texture_blocks.at);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = texture->image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = info.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, image->level_count, 0, 1}};
    return vulkan_check(vkBindImageMemory(vulkan->device, texture->image, block->memory, offset), "bind a texture",
                        error) &&
           VULKAN_CREATE(vulkan, vkCreateImageView, &view, &texture->view, "create a texture", error);
}

static void change_layout(Vulkan *vulkan, VkImage image, VkImageLayout from, VkImageLayout to) {
    VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = image,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1}};
    VkCommandBuffer commands = batch_commands(vulkan, true);
    if (commands)
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                             NULL, 0, NULL, 1, &change);
}

/* Copies one level, in strips that fit the staging buffer. */
static void upload_level(Vulkan *vulkan, VkImage target, const Image *image, u32 level) {
    u32 width = max(image->width >> level, 1u), height = max(image->height >> level, 1u);
    u32 row_height = image_is_compressed(image) ? 4 : 1, rows = (height + row_height - 1) / row_height;
    size_t start = image_level_offset(image, level), row_size = (image_level_offset(image, level + 1) - start) / rows;
    for (u32 row = 0, strip = (u32)(STAGING_SIZE / row_size); row < rows; row += strip) {
        u32 count = min(strip, rows - row), top = row * row_height;
        VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                    .imageOffset = {0, (i32)top, 0},
                                    .imageExtent = {width, min(count * row_height, height - top), 1}};
        VkBuffer staging = NULL;
        void *place = batch_stage(vulkan, count * row_size, &staging, &region.bufferOffset);
        if (!place) return;
        memcpy(place, (const char *)image->pixels + start + row * row_size, count * row_size);
        vkCmdCopyBufferToImage(batch_commands(vulkan, true), staging, target, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                               &region);
    }
}

/* In place. The image then has the layout of PIXEL_RGBA16, and takes that name. */
static void narrow_to_halves(Image *image) {
    size_t count = image_level_offset(image, image->level_count) / sizeof(vec4);
    for (size_t i = 0; i < count; i++) {
        uvec2 halves = pack_halves(((const vec4 *)image->pixels)[i]);
        __builtin_memcpy((char *)image->pixels + i * sizeof halves, &halves, sizeof halves);
    }
    image->format = PIXEL_RGBA16;
}

bool vulkan_texture_create(Device *device, Image *image, bool srgb, u32 *number, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    while (vulkan->first_free_texture < vulkan->textures.count && vulkan->textures.at[vulkan->first_free_texture].image)
        vulkan->first_free_texture++;
    *number = vulkan->first_free_texture;
    if (*number == vulkan->adapter.texture_limit)
        return FAIL(error, ERROR_LIMIT, "This GPU holds at most %u textures.", *number);
    if (*number == vulkan->textures.count && !ARRAY_PUSH(&vulkan->textures, error, (VulkanTexture){})) return false;
    VulkanTexture *texture = &vulkan->textures.at[*number];
    if (!create_image(vulkan, image, srgb, texture, error)) {
        destroy_texture(vulkan, texture);
        return false;
    }
    if (image->format == PIXEL_RGBA32F && srgb) narrow_to_halves(image);
    change_layout(vulkan, texture->image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    for (u32 level = 0; level < image->level_count; level++) upload_level(vulkan, texture->image, image, level);
    change_layout(vulkan, texture->image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                  VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = vulkan->set,
        .dstBinding = BINDING_TEXTURES,
        .dstArrayElement = *number,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        .pImageInfo = &(VkDescriptorImageInfo){NULL, texture->view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
    vkUpdateDescriptorSets(vulkan->device, 1, &write, 0, NULL);
    return true;
}

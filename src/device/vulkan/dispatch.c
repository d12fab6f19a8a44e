/* What every kernel sees, and running one. */
#include "base/parallel.h"
#include "device/vulkan/context.h"
#include "kernel/queue_header.h"

/* The least that Vulkan promises, so that no device has to be asked. */
enum { GROUP_COUNT_LIMIT = 65535, GROUP_SIZE_LIMIT = 128 };
static_assert(sizeof(Launch) <= 128, "maxPushConstantsSize");
static_assert(sizeof(Uniforms) <= 16384 && DEVICE_ARGUMENT_LIMIT <= 16384, "maxUniformBufferRange");
static_assert(IMAGE_SIZE_LIMIT <= GROUP_COUNT_LIMIT, "maxComputeWorkGroupCount");
static_assert(IMAGE_SIZE_LIMIT * IMAGE_SIZE_LIMIT <= 1 << 30, "maxRayDispatchInvocationCount");
#define CHECK_GROUP(name, function, Arguments, header, grid, width, height, needs)                                     \
    static_assert(width * height <= GROUP_SIZE_LIMIT && (GRID_##grid < GRID_LIST || width == LIST_GROUP_SIZE), #name);
KERNELS(CHECK_GROUP)

static bool is_supported(const Vulkan *vulkan, const VkDescriptorSetLayoutCreateInfo *layout) {
    VkDescriptorSetLayoutSupport support = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    vkGetDescriptorSetLayoutSupport(vulkan->device, layout, &support);
    return support.supported;
}

/* A pool that holds exactly one set of this layout, and that set. */
static bool create_set(Vulkan *vulkan, const VkDescriptorSetLayoutCreateInfo *info,
                       VkDescriptorPoolCreateFlags pool_flags, VkDescriptorSetLayout *layout, VkDescriptorPool *pool,
                       VkDescriptorSet *set, Error *error) {
    VkDescriptorPoolSize sizes[2];
    for (u32 i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = (VkDescriptorPoolSize){info->pBindings[i].descriptorType, info->pBindings[i].descriptorCount};
    VkDescriptorPoolCreateInfo pool_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, pool_flags, 1, COUNT_OF(sizes), sizes};
    if (!VULKAN_CREATE(vulkan, vkCreateDescriptorSetLayout, info, layout, "lay out descriptors", error) ||
        !VULKAN_CREATE(vulkan, vkCreateDescriptorPool, &pool_info, pool, "create a descriptor pool", error))
        return false;
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, *pool, 1, layout};
    return vulkan_check(vkAllocateDescriptorSets(vulkan->device, &set_info, set), "allocate descriptors", error);
}

/* The uniforms and a dispatch's arguments, each at an offset that the dispatch gives. */
static bool create_constants_set(Vulkan *vulkan, Error *error) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const VkDescriptorSetLayoutBinding bindings[] = {{0, type, 1, vulkan->stages, NULL},
                                                     {1, type, 1, vulkan->stages, NULL}};
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0,
                                              COUNT_OF(bindings), bindings};
    if (!create_set(vulkan, &layout, 0, &vulkan->constants_layout, &vulkan->constants_pool, &vulkan->constants_set,
                    error))
        return false;
    const VkDescriptorBufferInfo ranges[] = {{vulkan->constants->handle, 0, sizeof(Uniforms)},
                                             {vulkan->constants->handle, 0, DEVICE_ARGUMENT_LIMIT}};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = vulkan->constants_set,
                                  .descriptorCount = COUNT_OF(ranges),
                                  .descriptorType = type,
                                  .pBufferInfo = ranges};
    vkUpdateDescriptorSets(vulkan->device, 1, &write, 0, NULL);
    return true;
}

static bool create_texture_set(Vulkan *vulkan, Error *error) {
    VkShaderStageFlags stages = vulkan->stages;
    VkDescriptorSetLayoutBinding bindings[BINDING_COUNT] = {
        {BINDING_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER, SAMPLER_COUNT, stages, vulkan->samplers},
        {BINDING_TEXTURES, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, vulkan->adapter.texture_limit, stages, NULL}};
    const VkDescriptorBindingFlags flags[BINDING_COUNT] = {
        [BINDING_TEXTURES] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                             VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT};
    VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, BINDING_COUNT, flags};
    VkDescriptorSetLayoutCreateInfo set_layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flag_info,
                                                  VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                                  BINDING_COUNT, bindings};
    /* Past maxPerSetDescriptors, which may be 1,024, only this question tells whether a set is too large. */
    while (vulkan->adapter.texture_limit > 1 && !is_supported(vulkan, &set_layout))
        bindings[BINDING_TEXTURES].descriptorCount = vulkan->adapter.texture_limit /= 2;
    return create_set(vulkan, &set_layout, VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, &vulkan->set_layout,
                      &vulkan->descriptor_pool, &vulkan->set, error);
}

bool layout_create(Vulkan *vulkan, Error *error) {
    vulkan->stages = VK_SHADER_STAGE_COMPUTE_BIT;
    vulkan->kernel_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    if (vulkan->base.info.tracer == TRACER_PIPELINE) {
        vulkan->stages |= VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR |
                          VK_SHADER_STAGE_ANY_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR;
        vulkan->kernel_stages |= VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR;
    }
    if (!create_texture_set(vulkan, error) || !create_constants_set(vulkan, error)) return false;
    const VkDescriptorSetLayout sets[] = {vulkan->set_layout, vulkan->constants_layout};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         NULL,
                                         0,
                                         COUNT_OF(sets),
                                         sets,
                                         1,
                                         &(VkPushConstantRange){vulkan->stages, 0, sizeof(Launch)}};
    return VULKAN_CREATE(vulkan, vkCreatePipelineLayout, &layout, &vulkan->pipeline_layout, "lay out pipelines", error);
}

void layout_destroy(Vulkan *vulkan) {
    vkDestroyPipelineLayout(vulkan->device, vulkan->pipeline_layout, NULL);
    vkDestroyDescriptorPool(vulkan->device, vulkan->descriptor_pool, NULL);
    vkDestroyDescriptorPool(vulkan->device, vulkan->constants_pool, NULL);
    vkDestroyDescriptorSetLayout(vulkan->device, vulkan->set_layout, NULL);
    vkDestroyDescriptorSetLayout(vulkan->device, vulkan->constants_layout, NULL);
}

void vulkan_set_parameters(Device *device, const Parameters *parameters, Acceleration *acceleration) {
    Vulkan *vulkan = (Vulkan *)device;
    vulkan->uniforms = (Uniforms){.parameters = *parameters};
    if (acceleration) vulkan->uniforms.tracer = ((const VulkanAcceleration *)acceleration)->data;
    vulkan->uniforms.tracer.counters.at = vulkan->counters->base.address;
    vulkan->uniforms_offset = NONE;
}

static u32 divide_up(u32 dividend, u32 divisor) { return (dividend + divisor - 1) / divisor; }

/* The threads to launch. A list that is too long for one row of groups is folded into several. */
static uvec2 thread_counts(const KernelInfo *info, Grid grid) {
    if (info->grid == GRID_PIXELS || info->grid == GRID_TILES) return uvec2(grid.width, grid.height);
    u32 rows = divide_up(grid.width, GROUP_COUNT_LIMIT * LIST_GROUP_SIZE);
    return uvec2(divide_up(grid.width, rows), rows);
}

/* About as many as the largest device of its kind runs at once. */
static u32 filling_group_count(const Vulkan *vulkan) {
    if (vulkan->base.info.software) return parallel_thread_count();
    return vulkan->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2112 : 512;
}

static void launch(Vulkan *vulkan, VkCommandBuffer commands, const Pipeline *pipeline, const Dispatch *dispatch) {
    const VkStridedDeviceAddressRegionKHR *table = pipeline->regions;
    const KernelInfo *info = kernel_info(dispatch->kernel);
    Grid grid = dispatch->grid;
    if (pipeline->drains_queue) {
        vkCmdDispatch(commands, filling_group_count(vulkan), 1, 1);
    } else if (grid.queue && pipeline->binding_table) {
        vulkan->vkCmdTraceRaysIndirectKHR(commands, table, table + 1, table + 2, table + 3,
                                          (uintptr_t)grid.queue->address + grid.header_offset +
                                              HEADER_ENTRY_COUNT * sizeof(u32));
    } else if (grid.queue) {
        vkCmdDispatchIndirect(commands, vulkan_buffer(grid.queue),
                              grid.header_offset + HEADER_GROUP_COUNT * sizeof(u32));
    } else {
        uvec2 threads = thread_counts(info, grid);
        if (pipeline->binding_table)
            vulkan->vkCmdTraceRaysKHR(commands, table, table + 1, table + 2, table + 3, threads.x, threads.y, 1);
        else
            vkCmdDispatch(commands, divide_up(threads.x, info->group_width), divide_up(threads.y, info->group_height),
                          1);
    }
}

void vulkan_dispatch(Device *device, const Dispatch *dispatch) {
    Vulkan *vulkan = (Vulkan *)device;
    if (vulkan->failure.id != ERROR_NONE || vulkan->missing_kernel.id != ERROR_NONE) return;
    const Pipeline *pipeline = compiler_find(vulkan, dispatch->kernel, dispatch->features, &vulkan->missing_kernel);
    u32 offsets[2];
    VkCommandBuffer commands = pipeline ? batch_dispatch_commands(vulkan, dispatch, offsets) : NULL;
    if (!commands) return;
    VkPipelineBindPoint point =
        pipeline->binding_table ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR : VK_PIPELINE_BIND_POINT_COMPUTE;
    const VkDescriptorSet sets[] = {vulkan->set, vulkan->constants_set};
    Grid grid = dispatch->grid;
    /* Lavapipe loads from the header even in the branch that has no queue, so it is never a null address. */
    Launch constants = {.queue_header = {vulkan->counters->base.address}, .width = grid.width, .height = grid.height};
    if (grid.queue) constants = (Launch){.queue_header = {(u32 *)((char *)grid.queue->address + grid.header_offset)}};
    vkCmdBindPipeline(commands, point, pipeline->handle);
    vkCmdBindDescriptorSets(commands, point, vulkan->pipeline_layout, 0, COUNT_OF(sets), sets, COUNT_OF(offsets),
                            offsets);
    vkCmdPushConstants(commands, vulkan->pipeline_layout, vulkan->stages, 0, sizeof constants, &constants);
    launch(vulkan, commands, pipeline, dispatch);
}

#include "faulty_vulkan.h"

#include <embree4/rtcore.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The linker's --wrap dictates the names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */

FaultyVulkan faulty = {.countdown = -1, .submissions = -1};

static bool is_due(void) { return faulty.countdown >= 0 && faulty.countdown-- == 0; }

/* A call that fails may leave anything in its output. */
static VkResult spoil(void *handle) {
    memset(handle, 0x5a, sizeof(void *));
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

#define WRAP(name, parameters)                                                                                         \
    typeof(name) __real_##name, __wrap_##name;                                                                         \
    VkResult __wrap_##name parameters
#define WRAP_VOID(name, parameters)                                                                                    \
    typeof(name) __real_##name, __wrap_##name;                                                                         \
    void __wrap_##name parameters
#define FAILING(name, parameters, arguments)                                                                           \
    WRAP(name, parameters) { return is_due() ? VK_ERROR_OUT_OF_HOST_MEMORY : __real_##name arguments; }
#define CREATING(Type)                                                                                                 \
    WRAP(vkCreate##Type,                                                                                               \
         (VkDevice device, const Vk##Type##CreateInfo *info, const VkAllocationCallbacks *, Vk##Type *made)) {         \
        return is_due() ? spoil(made) : __real_vkCreate##Type(device, info, NULL, made);                               \
    }

/* clang-format off */
CREATING(Buffer) CREATING(Image) CREATING(ImageView) CREATING(Sampler) CREATING(Fence) CREATING(QueryPool)
CREATING(CommandPool) CREATING(DescriptorSetLayout) CREATING(DescriptorPool) CREATING(PipelineLayout)
CREATING(ShaderModule)
FAILING(vkMapMemory, (VkDevice d, VkDeviceMemory m, VkDeviceSize o, VkDeviceSize s, VkMemoryMapFlags f, void **p),
        (d, m, o, s, f, p))
FAILING(vkBindBufferMemory, (VkDevice d, VkBuffer b, VkDeviceMemory m, VkDeviceSize o), (d, b, m, o))
FAILING(vkBindImageMemory, (VkDevice d, VkImage i, VkDeviceMemory m, VkDeviceSize o), (d, i, m, o))
FAILING(vkAllocateCommandBuffers, (VkDevice d, const VkCommandBufferAllocateInfo *i, VkCommandBuffer *c), (d, i, c))
FAILING(vkAllocateDescriptorSets, (VkDevice d, const VkDescriptorSetAllocateInfo *i, VkDescriptorSet *s), (d, i, s))
FAILING(vkBeginCommandBuffer, (VkCommandBuffer c, const VkCommandBufferBeginInfo *i), (c, i))
FAILING(vkEndCommandBuffer, (VkCommandBuffer c), (c))
    /* clang-format on */

    WRAP(vkCreateInstance, (const VkInstanceCreateInfo *info, const VkAllocationCallbacks *, VkInstance *made)) {
    return is_due() ? spoil(made) : __real_vkCreateInstance(info, NULL, made);
}

WRAP(vkCreateDevice,
     (VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *, VkDevice *made)) {
    return is_due() ? spoil(made) : __real_vkCreateDevice(gpu, info, NULL, made);
}

WRAP_VOID(vkGetPhysicalDeviceProperties2, (VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *properties)) {
    __real_vkGetPhysicalDeviceProperties2(gpu, properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES && faulty.allocation_limit)
            ((VkPhysicalDeviceVulkan11Properties *)link)->maxMemoryAllocationSize = faulty.allocation_limit;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES && faulty.buffer_limit)
            ((VkPhysicalDeviceMaintenance4Properties *)link)->maxBufferSize = faulty.buffer_limit;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES && faulty.sampler_limit)
            ((VkPhysicalDeviceVulkan12Properties *)link)->maxPerStageDescriptorUpdateAfterBindSamplers =
                faulty.sampler_limit;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR &&
            faulty.instance_limit)
            ((VkPhysicalDeviceAccelerationStructurePropertiesKHR *)link)->maxInstanceCount = faulty.instance_limit;
    }
}

enum { ALLOCATION_LIMIT = 512 };
static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    VkDeviceMemory handle;
    uint64_t size;
} held[ALLOCATION_LIMIT];
static uint64_t held_bytes;

static void replace_held(VkDeviceMemory old, VkDeviceMemory handle, uint64_t size) {
    size_t i = 0;
    while (held[i].handle != old)
        if (++i == ALLOCATION_LIMIT) abort(); /* freed twice, or too many */
    held_bytes += size - held[i].size;
    held[i].handle = handle;
    held[i].size = size;
    faulty.allocations += handle ? 1 : -1;
}

WRAP(vkAllocateMemory,
     (VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *, VkDeviceMemory *made)) {
    pthread_mutex_lock(&memory_lock);
    bool fails = is_due() || (faulty.memory_limit && held_bytes + info->allocationSize > faulty.memory_limit);
    VkResult result = fails ? spoil(made) : __real_vkAllocateMemory(device, info, NULL, made);
    if (result == VK_SUCCESS) replace_held(NULL, *made, info->allocationSize);
    pthread_mutex_unlock(&memory_lock);
    return result;
}

WRAP_VOID(vkFreeMemory, (VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *)) {
    pthread_mutex_lock(&memory_lock);
    if (memory) replace_held(memory, NULL, 0);
    __real_vkFreeMemory(device, memory, NULL);
    pthread_mutex_unlock(&memory_lock);
}

WRAP(vkQueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence)) {
    if (faulty.lost) return VK_ERROR_DEVICE_LOST;
    if (is_due()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (faulty.submissions >= 0 && faulty.submissions-- == 0) faulty.lost = true;
    return __real_vkQueueSubmit(queue, count, info, fence);
}

WRAP(vkWaitForFences, (VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout)) {
    return faulty.lost ? VK_ERROR_DEVICE_LOST : __real_vkWaitForFences(device, count, fences, all, timeout);
}

WRAP(vkQueueWaitIdle, (VkQueue queue)) {
    VkResult result = __real_vkQueueWaitIdle(queue);
    return faulty.lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult note_pipeline(const VkPipelineShaderStageCreateInfo *stage, VkPipeline *made) {
    while (faulty.compiler_held) usleep(1000);
    uint32_t *features = is_due() ? NULL : malloc(sizeof *features);
    *made = (VkPipeline)features;
    if (!features) return VK_ERROR_OUT_OF_HOST_MEMORY;
    *features = *(const uint32_t *)stage->pSpecializationInfo->pData;
    faulty.pipelines++;
    return VK_SUCCESS;
}

WRAP(vkCreateComputePipelines, (VkDevice, VkPipelineCache, uint32_t, const VkComputePipelineCreateInfo *info,
                                const VkAllocationCallbacks *, VkPipeline *made)) {
    return note_pipeline(&info->stage, made);
}

WRAP_VOID(vkDestroyPipeline, (VkDevice, VkPipeline pipeline, const VkAllocationCallbacks *)) {
    faulty.pipelines -= pipeline != NULL;
    free(pipeline);
}

WRAP_VOID(vkCmdBindPipeline, (VkCommandBuffer, VkPipelineBindPoint, VkPipeline pipeline)) {
    faulty.bound[*(const uint32_t *)pipeline] = true;
}

WRAP_VOID(vkCmdDispatch, (VkCommandBuffer, uint32_t, uint32_t, uint32_t)) {}
WRAP_VOID(vkCmdDispatchIndirect, (VkCommandBuffer, VkBuffer, VkDeviceSize)) {}

typedef const VkStridedDeviceAddressRegionKHR *Region;
static void trace_rays(VkCommandBuffer, Region, Region, Region, Region, uint32_t, uint32_t, uint32_t) {}
static void trace_rays_indirect(VkCommandBuffer, Region, Region, Region, Region, VkDeviceAddress) {}

static VkResult create_ray_pipelines(VkDevice, VkDeferredOperationKHR, VkPipelineCache, uint32_t,
                                     const VkRayTracingPipelineCreateInfoKHR *info, const VkAllocationCallbacks *,
                                     VkPipeline *made) {
    return note_pipeline(info->pStages, made);
}

static VkResult get_group_handles(VkDevice, VkPipeline, uint32_t, uint32_t, size_t, void *) {
    return is_due() ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

typeof(vkGetDeviceProcAddr) __real_vkGetDeviceProcAddr, __wrap_vkGetDeviceProcAddr;

static VkResult create_structure(VkDevice device, const VkAccelerationStructureCreateInfoKHR *info,
                                 const VkAllocationCallbacks *, VkAccelerationStructureKHR *made) {
    PFN_vkVoidFunction real = __real_vkGetDeviceProcAddr(device, "vkCreateAccelerationStructureKHR");
    return is_due() ? spoil(made) : ((PFN_vkCreateAccelerationStructureKHR)real)(device, info, NULL, made);
}

PFN_vkVoidFunction __wrap_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } ours[] = {{"vkCmdTraceRaysKHR", (PFN_vkVoidFunction)trace_rays},
                {"vkCmdTraceRaysIndirectKHR", (PFN_vkVoidFunction)trace_rays_indirect},
                {"vkCreateRayTracingPipelinesKHR", (PFN_vkVoidFunction)create_ray_pipelines},
                {"vkGetRayTracingShaderGroupHandlesKHR", (PFN_vkVoidFunction)get_group_handles},
                {"vkCreateAccelerationStructureKHR", (PFN_vkVoidFunction)create_structure}};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strcmp(name, ours[i].name) == 0) return ours[i].function;
    return __real_vkGetDeviceProcAddr(device, name);
}

/* The bvh tracer's builder is a driver of sorts. */
typeof(rtcThreadLocalAlloc) __real_rtcThreadLocalAlloc, __wrap_rtcThreadLocalAlloc;

void *__wrap_rtcThreadLocalAlloc(RTCThreadLocalAllocator allocator, size_t size, size_t alignment) {
    return is_due() ? NULL : __real_rtcThreadLocalAlloc(allocator, size, alignment);
}

/* NOLINTEND(bugprone-reserved-identifier) */

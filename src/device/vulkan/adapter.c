/* What we need of a physical device, and asking for it. */
#include "device/vulkan/context.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
#define OPTIONAL_EXTENSIONS(X) \
    X(acceleration, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) \
    X(host_operations, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME) \
    X(ray_pipeline, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME) \
    X(ray_query, VK_KHR_RAY_QUERY_EXTENSION_NAME) \
    X(reconvergence, VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME) \
    X(matrices, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) \
    X(portability, "VK_KHR_portability_subset")

#define REQUIRED_FEATURES(X) \
    X(bufferDeviceAddress) \
    X(uniformBufferStandardLayout) \
    X(runtimeDescriptorArray) \
    X(shaderSampledImageArrayNonUniformIndexing) \
    X(descriptorBindingPartiallyBound) \
    X(descriptorBindingSampledImageUpdateAfterBind) \
    X(descriptorBindingUpdateUnusedWhilePending)

#define MATRIX_FEATURES(X) \
    X(matrices.cooperativeMatrix) \
    X(subgroups.computeFullSubgroups) \
    X(core.shaderFloat16) \
    X(core.vulkanMemoryModel) \
    X(core.vulkanMemoryModelDeviceScope)
/* clang-format on */

enum { TEXTURE_LIMIT = 65536 };

bool vulkan_check(VkResult result, const char *action, Error *error) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return FAIL(error, ERROR_OUT_OF_MEMORY, "Vulkan cannot %s: there is not enough memory.", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return FAIL(error, ERROR_OUT_OF_MEMORY,
                    "Vulkan cannot %s: the GPU has too little memory; try a smaller picture, a lower "
                    "quality.textureSizeLimit or --device cpu.",
                    action);
    case VK_ERROR_DEVICE_LOST: return FAIL(error, ERROR_DEVICE, "Vulkan cannot %s: the GPU was lost or reset.", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return FAIL(error, ERROR_DEVICE, "Vulkan cannot %s: no Vulkan driver is installed.", action);
    default:
        return result >= 0 || FAIL(error, ERROR_DEVICE, "Vulkan cannot %s: the driver gave error %d.", action, result);
    }
}

typedef struct {
#define X(member, name) bool member;
    OPTIONAL_EXTENSIONS(X)
#undef X
} Extensions;

/* The features of those extensions, to be asked after or for. */
typedef struct {
    VkPhysicalDeviceVulkan12Features core;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR acceleration;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_pipeline;
    VkPhysicalDeviceRayQueryFeaturesKHR ray_query;
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroups; /* of Vulkan 1.3; only the matrices need it */
} Features;

/* Links those of the extensions behind `core`, with every feature off. */
static void chain_features(Features *features, Extensions extensions) {
    *features = (Features){{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR},
                           {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES}};
#define LINK(member, extension)                                                                                        \
    if (extensions.extension) {                                                                                        \
        features->member.pNext = features->core.pNext;                                                                 \
        features->core.pNext = &features->member;                                                                      \
    }
    LINK(acceleration, acceleration)
    LINK(ray_pipeline, ray_pipeline)
    LINK(ray_query, ray_query)
    LINK(reconvergence, reconvergence)
    LINK(matrices, matrices)
    LINK(subgroups, matrices)
#undef LINK
}

static Extensions find_extensions(VkPhysicalDevice handle) {
    Extensions found = {};
    u32 count = 0;
    VkExtensionProperties *all = NULL;
    if (vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL) < 0 ||
        !(all = calloc(count + 1, sizeof *all)) || vkEnumerateDeviceExtensionProperties(handle, NULL, &count, all) < 0)
        count = 0;
    for (u32 i = 0; i < count; i++) {
#define X(member, name) found.member |= strcmp(all[i].extensionName, name) == 0;
        OPTIONAL_EXTENSIONS(X)
#undef X
    }
    free(all);
    return found;
}

static bool find_queue(Adapter *adapter) {
    VkQueueFamilyProperties families[32];
    u32 count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    for (u32 i = 0; i < count; i++) {
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)) continue;
        adapter->queue_family = i;
        adapter->timestamp_bits = families[i].timestampValidBits;
        return true;
    }
    return false;
}

/* Some limits count the samplers and the two uniform buffers too. */
static u32 find_texture_limit(const VkPhysicalDeviceVulkan12Properties *limits) {
    u32 shared = min(limits->maxPerStageUpdateAfterBindResources, limits->maxUpdateAfterBindDescriptorsInAllPools);
    return min(min((u32)TEXTURE_LIMIT, shared - min(shared, SAMPLER_COUNT + 2)),
               min(limits->maxPerStageDescriptorUpdateAfterBindSampledImages,
                   limits->maxDescriptorSetUpdateAfterBindSampledImages));
}

/* Fills in what the adapter can do. Gives the name of something that it must have and lacks, or NULL. */
static const char *inspect_features(Adapter *adapter) {
    if (adapter->properties.apiVersion < VK_API_VERSION_1_2) return "Vulkan 1.2";
    Extensions extensions = find_extensions(adapter->handle);
    extensions.matrices &= adapter->properties.apiVersion >= VK_API_VERSION_1_3;
    Features offered;
    chain_features(&offered, extensions);
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &offered.core};
    vkGetPhysicalDeviceFeatures2(adapter->handle, &features);
    bool builds = offered.acceleration.accelerationStructure && extensions.host_operations;
    adapter->info.has_pipeline =
        builds && offered.ray_pipeline.rayTracingPipeline && offered.ray_pipeline.rayTracingPipelineTraceRaysIndirect;
    adapter->info.has_query = builds && offered.ray_query.rayQuery;
    /* A GPU with ray-tracing hardware offers ray queries. One that only emulates the pipeline is slower at it than we
     * are. */
    adapter->info.tracer = adapter->info.has_query ? TRACER_QUERY : TRACER_BVH;
    adapter->reconverges = offered.reconvergence.shaderMaximalReconvergence;
    adapter->has_block_compression = features.features.textureCompressionBC;
    adapter->is_portability_subset = extensions.portability;

    /* NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in */
    VkPhysicalDeviceVulkan12Properties limits = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties basics = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    VkPhysicalDeviceMaintenance4Properties buffers = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, NULL,
                                                      VK_WHOLE_SIZE};
    adapter->acceleration.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR;
    adapter->ray_pipeline.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR;
    void *wanted[] = {&limits, &basics, adapter->properties.apiVersion >= VK_API_VERSION_1_3 ? &buffers : NULL,
                      builds ? &adapter->acceleration : NULL,
                      adapter->info.has_pipeline ? &adapter->ray_pipeline : NULL};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i])
            vkGetPhysicalDeviceProperties2(
                adapter->handle, &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                                                .pNext = wanted[i]});
    const KernelInfo *layer = kernel_info(KERNEL_convolve);
#define X(feature) offered.feature &&
    adapter->has_matrices =
        MATRIX_FEATURES(X) basics.subgroupSize >= 8 && basics.subgroupSize <= layer->group_width * layer->group_height;
#undef X
    adapter->reconverges &= has_flag(basics.subgroupSupportedOperations, VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    adapter->subgroup_size = basics.subgroupSize;
    adapter->texture_limit = find_texture_limit(&limits);
    adapter->allocation_limit =
        buffers.maxBufferSize < basics.maxMemoryAllocationSize ? buffers.maxBufferSize : basics.maxMemoryAllocationSize;

#define X(feature)                                                                                                     \
    if (!offered.core.feature) return #feature;
    REQUIRED_FEATURES(X)
#undef X
    VkSubgroupFeatureFlags operations = VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    if ((basics.subgroupSupportedOperations & operations) != operations) return "subgroup ballots and sums";
    if (!features.features.shaderSampledImageArrayDynamicIndexing) return "shaderSampledImageArrayDynamicIndexing";
    if (!adapter->texture_limit || min(limits.maxPerStageDescriptorUpdateAfterBindSamplers,
                                       limits.maxDescriptorSetUpdateAfterBindSamplers) < SAMPLER_COUNT)
        return "enough samplers and textures";
    return find_queue(adapter) ? NULL : "a suitable queue";
}

Adapter adapter_inspect(VkPhysicalDevice handle) {
    Adapter adapter = {.handle = handle, .info = {.kind = DEVICE_VULKAN, .tracer = TRACER_BVH}};
    vkGetPhysicalDeviceProperties(handle, &adapter.properties);
    vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
    snprintf(adapter.info.name, sizeof adapter.info.name, "%s", adapter.properties.deviceName);
    adapter.info.software = adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    for (u32 i = 0; i < adapter.memory.memoryHeapCount; i++) {
        VkMemoryHeap heap = adapter.memory.memoryHeaps[i];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap.size > adapter.info.memory_bytes)
            adapter.info.memory_bytes = heap.size;
    }
    const char *lack = inspect_features(&adapter);
    adapter.info.usable = !lack;
    if (lack)
        snprintf(adapter.info.reason, sizeof adapter.info.reason, "%s lacks %s.", adapter.properties.deviceName, lack);
    return adapter;
}

static bool divides_slab(u32 side) { return side == 8 || side == 16; }

static bool multiplies_halves(const VkCooperativeMatrixPropertiesKHR *shape, VkComponentTypeKHR sums) {
    return shape->AType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape->BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
           shape->CType == sums && shape->ResultType == sums && shape->scope == VK_SCOPE_SUBGROUP_KHR &&
           !shape->saturatingAccumulation && divides_slab(shape->MSize) && divides_slab(shape->NSize) &&
           divides_slab(shape->KSize);
}

void adapter_find_matrices(Adapter *adapter, VkInstance instance) {
    enum { SHAPE_LIMIT = 128 };
    auto list = (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)vkGetInstanceProcAddr(
        instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    VkCooperativeMatrixPropertiesKHR shapes[SHAPE_LIMIT];
    memset(shapes, 0, sizeof shapes);
    u32 count = SHAPE_LIMIT, *best = adapter->matrix_shape;
    for (u32 i = 0; i < count; i++) shapes[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
    if (!adapter->has_matrices || !list || list(adapter->handle, &count, shapes) < 0) return;
    for (const VkCooperativeMatrixPropertiesKHR *shape = shapes; shape < shapes + count; shape++) {
        bool has_halves = false; /* as which sums are stored */
        for (const VkCooperativeMatrixPropertiesKHR *other = shapes; other < shapes + count; other++)
            has_halves |= multiplies_halves(other, VK_COMPONENT_TYPE_FLOAT16_KHR) && other->MSize == shape->MSize &&
                          other->NSize == shape->NSize;
        if (has_halves && multiplies_halves(shape, VK_COMPONENT_TYPE_FLOAT32_KHR) &&
            shape->MSize * shape->NSize * shape->KSize > best[0] * best[1] * best[2])
            memcpy(best, (u32[]){shape->MSize, shape->NSize, shape->KSize}, sizeof adapter->matrix_shape);
    }
}

bool adapter_create_device(const Adapter *adapter, Tracer tracer, VkDevice *device, Error *error) {
    Extensions used = {.acceleration = tracer != TRACER_BVH,
                       .host_operations = tracer != TRACER_BVH,
                       .ray_pipeline = tracer == TRACER_PIPELINE,
                       .ray_query = tracer == TRACER_QUERY,
                       .reconvergence = adapter->reconverges,
                       .matrices = adapter->matrix_shape[0] != 0,
                       .portability = adapter->is_portability_subset};
    const char *extensions[sizeof used];
    u32 count = 0;
#define X(member, name)                                                                                                \
    if (used.member) extensions[count++] = name;
    OPTIONAL_EXTENSIONS(X)
#undef X
    Features features;
    chain_features(&features, used);
    features.acceleration.accelerationStructure = features.ray_query.rayQuery = true;
    features.ray_pipeline.rayTracingPipeline = features.ray_pipeline.rayTracingPipelineTraceRaysIndirect = true;
    features.reconvergence.shaderMaximalReconvergence = true;
#define X(feature) features.core.feature = true;
    REQUIRED_FEATURES(X)
#undef X
#define X(feature) features.feature = used.matrices;
    MATRIX_FEATURES(X)
#undef X
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(const float){1}};
    VkPhysicalDeviceFeatures basics = {.textureCompressionBC = adapter->has_block_compression,
                                       .shaderSampledImageArrayDynamicIndexing = true};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = &basics};
    return vulkan_check(vkCreateDevice(adapter->handle, &info, NULL, device), "open the GPU", error);
}

#include "device/vulkan/open.h"

#include "device/vulkan/context.h"
#include "kernel/queue_header.h"

#include <stdio.h>

enum { ADAPTER_LIMIT = 32 };

static bool create_instance(VkInstance *instance, Error *error) {
    /* The loader itself offers this, which also lists drivers such as MoltenVK. */
    const char *extension = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "Lookdev", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    VkResult result = vkCreateInstance(&info, NULL, instance);
    if (result < 0) *instance = NULL;
    return vulkan_check(result, "start", error);
}

static bool list_handles(VkInstance instance, VkPhysicalDevice *handles, u32 *count, Error *error) {
    *count = ADAPTER_LIMIT;
    VkResult result = vkEnumeratePhysicalDevices(instance, count, handles);
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result >= 0 && *count == 0))
        return FAIL(error, ERROR_DEVICE, "The installed Vulkan drivers find no GPU.");
    return vulkan_check(result, "list the GPUs", error);
}

size_t vulkan_list(DeviceInfo *devices, size_t capacity) {
    VkInstance instance = NULL;
    VkPhysicalDevice handles[ADAPTER_LIMIT];
    u32 found = 0;
    size_t count = 0;
    Error error;
    if (create_instance(&instance, &error) && list_handles(instance, handles, &found, &error)) {
        for (; count < found && count < capacity; count++) devices[count] = adapter_inspect(handles[count]).info;
    } else if (capacity) {
        devices[count++] = (DeviceInfo){.name = "Vulkan", .kind = DEVICE_VULKAN, .tracer = TRACER_BVH};
        snprintf(devices->reason, sizeof devices->reason, "%.500s", error.message);
    }
    vkDestroyInstance(instance, NULL);
    return count;
}

/* With the reason in `error` if the adapter is unusable. */
static AdapterRank rank_adapter(const Adapter *adapter, DeviceOptions options, bool accepts_software, Error *error) {
    const DeviceInfo *info = &adapter->info;
    if (!info->usable) return FAIL(error, ERROR_DEVICE, "%s", info->reason);
    if (info->software && !accepts_software)
        return FAIL(error, ERROR_DEVICE, "Vulkan finds no GPU, only %s, which runs on the CPU.", info->name);
    if (options.tracer == TRACER_PIPELINE && !info->has_pipeline)
        return FAIL(error, ERROR_DEVICE, "%s lacks ray-tracing pipelines; use --tracer bvh.", info->name);
    if (options.tracer == TRACER_QUERY && !info->has_query)
        return FAIL(error, ERROR_DEVICE, "%s lacks ray queries; use --tracer bvh.", info->name);
    if (info->software) return info->has_pipeline ? RANK_SOFTWARE : RANK_OLD_SOFTWARE;
    return adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? RANK_DISCRETE_GPU : RANK_GPU;
}

u32 adapter_pick(const AdapterRank *ranks, u32 count, DeviceOptions options) {
    u32 candidates[ADAPTER_LIMIT], candidate_count = 0;
    for (AdapterRank rank = RANK_DISCRETE_GPU; rank > RANK_UNUSABLE; rank--) {
        /* A software driver serves only where there is no GPU. */
        if (candidate_count && (options.best_kind_only || rank < RANK_GPU)) break;
        for (u32 i = 0; i < count; i++)
            if (ranks[i] == rank) candidates[candidate_count++] = i;
    }
    return candidate_count ? candidates[options.gpu_index % candidate_count] : NONE;
}

static bool choose_adapter(Vulkan *vulkan, DeviceOptions options, bool accepts_software, Error *error) {
    VkPhysicalDevice handles[ADAPTER_LIMIT];
    AdapterRank ranks[ADAPTER_LIMIT];
    u32 count = 0;
    if (!list_handles(vulkan->instance, handles, &count, error)) return false;
    for (u32 i = 0; i < count; i++) {
        Adapter adapter = adapter_inspect(handles[i]);
        ranks[i] = rank_adapter(&adapter, options, accepts_software, error);
    }
    u32 chosen = adapter_pick(ranks, count, options);
    if (chosen != NONE) vulkan->adapter = adapter_inspect(handles[chosen]);
    return chosen != NONE;
}

static void vulkan_close(Device *device) {
    Vulkan *vulkan = (Vulkan *)device;
    if (vulkan->device) {
        batches_drain(vulkan);
        compiler_destroy(vulkan);
        layout_destroy(vulkan);
        textures_destroy(vulkan);
        batches_destroy(vulkan);
        vkDestroyDevice(vulkan->device, NULL);
    }
    vkDestroyInstance(vulkan->instance, NULL);
    free(vulkan);
}

#define BACKEND(tracer)                                                                                                \
    {.close = vulkan_close,                                                                                            \
     .buffer_create = vulkan_device_buffer_create,                                                                     \
     .buffer_free = vulkan_device_buffer_free,                                                                         \
     .write = vulkan_write,                                                                                            \
     .clear = vulkan_clear,                                                                                            \
     .read = vulkan_read,                                                                                              \
     .reads_format = vulkan_reads_format,                                                                              \
     .texture_create = vulkan_texture_create,                                                                          \
     .texture_free = vulkan_texture_free,                                                                              \
     .acceleration_create = tracer##_create,                                                                           \
     .acceleration_update = tracer##_update,                                                                           \
     .acceleration_free = tracer##_free,                                                                               \
     .set_parameters = vulkan_set_parameters,                                                                          \
     .dispatch = vulkan_dispatch,                                                                                      \
     .prepare = vulkan_prepare,                                                                                        \
     .span = vulkan_span,                                                                                              \
     .submit = vulkan_submit,                                                                                          \
     .finish = vulkan_finish,                                                                                          \
     .poll = vulkan_poll}

/* Until a batch has been timed, the budget is what the slowest GPU of its kind manages. Memory bounds it. */
static void start_path_budget(Vulkan *vulkan) {
    constexpr uint64_t GIBIBYTE = 1 << 30;
    Device *device = &vulkan->base;
    bool discrete = vulkan->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    device->path_budget = device->info.software ? 1 << 18 : discrete ? 1 << 19 : 1 << 16;
    if (device->info.software) return;
    device->largest_path_budget = device->info.memory_bytes > 30 * GIBIBYTE   ? 1 << 24
                                  : device->info.memory_bytes > 10 * GIBIBYTE ? 1 << 22
                                  : device->info.memory_bytes > 3 * GIBIBYTE  ? 1 << 21
                                                                              : 1 << 19;
    /* A card with over 30 GiB is quick enough to start with more. */
    if (discrete) device->path_budget = max(device->path_budget, device->largest_path_budget / 8);
    /* A queue's groups are launched as one row. */
    while (device->largest_path_budget / LIST_GROUP_SIZE >
           vulkan->adapter.properties.limits.maxComputeWorkGroupCount[0])
        device->largest_path_budget /= 2;
}

static bool start(Vulkan *vulkan, DeviceOptions options, Error *error) {
    static const DeviceBackend bvh = BACKEND(bvh_tracer), driver = BACKEND(driver_bvh);
    DeviceInfo *info = &vulkan->base.info;
    *info = vulkan->adapter.info;
    if (options.tracer != TRACER_AUTO) info->tracer = options.tracer;
    vulkan->base.backend = info->tracer == TRACER_BVH ? &bvh : &driver;
    if (!options.avoids_matrices) adapter_find_matrices(&vulkan->adapter, vulkan->instance);
    info->uses_matrices = vulkan->adapter.matrix_shape[0] != 0;
    start_path_budget(vulkan);
    VkDevice device = NULL;
    if (!adapter_create_device(&vulkan->adapter, info->tracer, &device, error)) return false;
    vulkan->device = device;
    vkGetDeviceQueue(device, vulkan->adapter.queue_family, 0, &vulkan->queue);
#define X(name) vulkan->name = (PFN_##name)vkGetDeviceProcAddr(device, #name);
    RAY_TRACING_FUNCTIONS(X)
#undef X
    return batches_create(vulkan, error) && samplers_create(vulkan, error) && layout_create(vulkan, error);
}

Device *vulkan_open(DeviceOptions options, bool accepts_software, Error *error) {
    Vulkan *vulkan;
    if (!ALLOCATE(vulkan, 1, error)) return NULL;
    vulkan->compiler.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    vulkan->compiler.changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (create_instance(&vulkan->instance, error) && choose_adapter(vulkan, options, accepts_software, error) &&
        start(vulkan, options, error))
        return &vulkan->base;
    vulkan_close(&vulkan->base);
    return NULL;
}

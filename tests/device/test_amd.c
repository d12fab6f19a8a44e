/* Every kernel compiles on AMD's driver, and none that default settings use spills registers there. The driver is
 * Mesa's RADV over a kernel driver that does nothing, so no picture comes out: see tools/fetch_radv. */
#include "render/studio.h"

#include "base/parallel.h"
#include "device/vulkan/context.h"
#include "device/vulkan/shaders.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { STATISTIC_LIMIT = 64, EXTENSION_LIMIT = 32, COMPACTED_SIZE = 4096 };

static Error error;
/* Of the pipelines that have been made since they were last set to zero. */
static atomic_uint pipeline_count, spilling_count, scene_features;

/* The linker's --wrap dictates the names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define WRAP(Result, name)                                                                                             \
    typeof(name) __real_##name, __wrap_##name;                                                                         \
    Result __wrap_##name

WRAP(VkResult, vkCreateDevice)(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *,
                               VkDevice *made) {
    const char *extensions[EXTENSION_LIMIT] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME};
    assert_true(info->enabledExtensionCount < EXTENSION_LIMIT);
    for (u32 i = 0; i < info->enabledExtensionCount; i++) extensions[i + 1] = info->ppEnabledExtensionNames[i];
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, (void *)info->pNext, true};
    VkDeviceCreateInfo extended = *info;
    extended.pNext = &statistics;
    extended.enabledExtensionCount++;
    extended.ppEnabledExtensionNames = extensions;
    return __real_vkCreateDevice(gpu, &extended, NULL, made);
}

WRAP(VkResult, vkCreateComputePipelines)(VkDevice device, VkPipelineCache cache, uint32_t count,
                                         const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *,
                                         VkPipeline *made) {
    VkComputePipelineCreateInfo capturing = *info;
    capturing.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    return count == 1 ? __real_vkCreateComputePipelines(device, cache, 1, &capturing, NULL, made) : VK_ERROR_UNKNOWN;
}

static PFN_vkCreateRayTracingPipelinesKHR create_ray_pipelines;

static VkResult create_capturing_ray_pipelines(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                               uint32_t count, const VkRayTracingPipelineCreateInfoKHR *info,
                                               const VkAllocationCallbacks *, VkPipeline *made) {
    VkRayTracingPipelineCreateInfoKHR capturing = *info;
    capturing.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    return count == 1 ? create_ray_pipelines(device, deferred, cache, 1, &capturing, NULL, made) : VK_ERROR_UNKNOWN;
}

WRAP(PFN_vkVoidFunction, vkGetDeviceProcAddr)(VkDevice device, const char *name) {
    PFN_vkVoidFunction function = __real_vkGetDeviceProcAddr(device, name);
    if (strcmp(name, "vkCreateRayTracingPipelinesKHR") != 0) return function;
    create_ray_pipelines = (PFN_vkCreateRayTracingPipelinesKHR)function;
    return (PFN_vkVoidFunction)create_capturing_ray_pipelines;
}

/* No GPU is there to write timestamps and compacted sizes. */
WRAP(VkResult, vkGetQueryPoolResults)(VkDevice, VkQueryPool, uint32_t, uint32_t count, size_t, void *results,
                                      VkDeviceSize stride, VkQueryResultFlags) {
    for (u32 i = 0; i < count; i++) memcpy((char *)results + i * stride, &(uint64_t){COMPACTED_SIZE}, sizeof(uint64_t));
    return VK_SUCCESS;
}

#define DRIVER_FUNCTION(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

/* The largest value among the pipeline's executables, or -1 if none has that statistic. */
static int statistic(VkDevice device, VkPipeline pipeline, const char *name) {
    VkPipelineInfoKHR whole = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline};
    u32 executable_count = 0;
    DRIVER_FUNCTION(device, vkGetPipelineExecutablePropertiesKHR)(device, &whole, &executable_count, NULL);
    int largest = -1;
    for (u32 i = 0; i < executable_count; i++) {
        VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, pipeline, i};
        VkPipelineExecutableStatisticKHR all[STATISTIC_LIMIT] = {};
        u32 count = STATISTIC_LIMIT;
        for (u32 j = 0; j < count; j++) all[j].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
        DRIVER_FUNCTION(device, vkGetPipelineExecutableStatisticsKHR)(device, &executable, &count, all);
        for (u32 j = 0; j < count; j++)
            if (strcmp(all[j].name, name) == 0) largest = max(largest, (int)all[j].value.u64);
    }
    return largest;
}

/* Runs on the compiler's threads too. A missing statistic counts as a spill. */
WRAP(bool, pipeline_create)(Vulkan *vulkan, KernelId kernel, u32 features, Pipeline *pipeline, Error *failure) {
    if (!__real_pipeline_create(vulkan, kernel, features, pipeline, failure)) return false;
    int vector_spills = statistic(vulkan->device, pipeline->handle, "Spilled VGPRs"),
        scalar_spills = statistic(vulkan->device, pipeline->handle, "Spilled SGPRs");
    printf("%-8s %-20s features %03x: %3d VGPRs, %4d spilled; %3d SGPRs, %4d spilled; %6d bytes of scratch\n",
           tracer_name(vulkan->base.info.tracer), kernel_info(kernel)->name, features,
           statistic(vulkan->device, pipeline->handle, "VGPRs"), vector_spills,
           statistic(vulkan->device, pipeline->handle, "SGPRs"), scalar_spills,
           statistic(vulkan->device, pipeline->handle, "Scratch size"));
    fflush(stdout);
    pipeline_count++;
    spilling_count += vector_spills || scalar_spills;
    if (kernel_info(kernel)->needs == NEEDS_SHADES) scene_features |= features & SCENE_FEATURES;
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static Device *open_amd(Tracer tracer) {
    Device *device = device_open((DeviceOptions){.kind = DEVICE_VULKAN, .tracer = tracer}, &error);
    assert_ok(device, &error);
    assert_non_null(strstr(device_info(device)->name, "RADV"));
    return device;
}

static Studio studio_with_every_feature(void) {
    Studio studio = studio_open(64, 64);
    SceneMaterial masked = matte(0.5f), layered = glass(0.1f, true);
    masked.alpha_mode = ALPHA_MASK;
    layered.iridescence = layered.fuzz = layered.subsurface = layered.triplanar_size = 1;
    add_floor(&studio, masked, 10);
    SceneMaterial tinted = glass(0, false);
    tinted.base_color[0] = 0.5f;
    add_quad(&studio, tinted, vec3(0, 3, 0), vec3(1, 0, 0), vec3(0, 0, 1));
    u32 ball = add_ball(&studio, layered, vec3(0, 1, 0), 1, 4);
    studio.scene->instances.at[ball].moves = true;
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {0, 4, 0}, .intensity = 1, .has_image = true});
    Image profile;
    assert_ok(image_create(&profile, 1, 1, PIXEL_RGBA32F, &error), &error);
    image_set_pixel(&profile, 0, vec4(1));
    assert_ok(scene_add_image(studio.scene, "profile", &profile, &error), &error);
    return studio;
}

static void no_kernel_of_a_default_still_or_frame_spills(void **) {
    Studio studio = studio_with_every_feature();
    Device *device = open_amd(TRACER_AUTO);
    for (u32 still = 0; still < 2; still++) {
        Settings settings = settings_default();
        settings_apply_profile(&settings, still ? PROFILE_REFERENCE_STILL : PROFILE_INTERACTIVE_GAME);
        settings.view.working_space = WORKING_ACESCG;
        FrameRequest request = {.width = 64, .height = 64, .samples = still ? 64 : 0, .sample_limit = still ? 1024 : 0};
        Renderer *renderer = renderer_create(device, &error);
        Image image;
        assert_ok(renderer && renderer_set_scene(renderer, studio.scene, &settings, &error) &&
                      renderer_frame(renderer, &settings, &request, &error) &&
                      renderer_frame(renderer, &settings, &request, &error) &&
                      renderer_read(renderer, LAYER_DISPLAY, &image, &error),
                  &error);
        image_free(&image);
        renderer_free(renderer);
    }
    device_close(device);
    studio_close(&studio);
    assert_int_equal(scene_features, SCENE_FEATURES);
    if (spilling_count) fail_msg("%u of the %u pipelines above spill.", spilling_count, pipeline_count);
}

static bool compile_kernel(void *context, size_t index, Error *failure) {
    Vulkan *vulkan = context;
    KernelId kernel = (KernelId)index;
    /* A kernel with one form is the same for every tracer. */
    if (vulkan->base.info.tracer != TRACER_BVH && !kernel_shaders[kernel][FORM_QUERY].size) return true;
    /* With every feature, the kernel that takes whole paths to their end is too slow to compile here. */
    return compiler_find(vulkan, kernel, kernel == KERNEL_trace_paths ? 0 : ALL_FEATURES, failure);
}

static void every_kernel_compiles_for_every_tracer(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        if (all_tracers[i] == TRACER_EMBREE) continue;
        Device *device = open_amd(all_tracers[i]);
        pipeline_count = 0;
        assert_ok(parallel_try(KERNEL_COUNT, compile_kernel, device, &error), &error);
        assert_true(all_tracers[i] == TRACER_BVH ? pipeline_count == KERNEL_COUNT : pipeline_count > 0);
        device_close(device);
    }
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_kernel_of_a_default_still_or_frame_spills),
        cmocka_unit_test(every_kernel_compiles_for_every_tracer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

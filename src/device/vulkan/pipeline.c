/* Compiling one kernel, for one set of features, to a compute or a ray-tracing pipeline. */
#include "device/vulkan/context.h"
#include "device/vulkan/shaders.h"

/* The shader groups of a ray-tracing pipeline, in the order of its binding table. */
enum { GROUP_GENERATION, GROUP_PATH_MISS, GROUP_SHADOW_MISS, GROUP_PATH_HIT, GROUP_SHADOW_HIT, RAY_GROUP_COUNT };

void pipeline_destroy(Vulkan *vulkan, Pipeline *pipeline) {
    vkDestroyPipeline(vulkan->device, pipeline->handle, NULL);
    vulkan_buffer_destroy(vulkan, pipeline->binding_table);
    *pipeline = (Pipeline){};
}

static bool create_binding_table(Vulkan *vulkan, Pipeline *pipeline, Error *error) {
    const VkPhysicalDeviceRayTracingPipelinePropertiesKHR *limits = &vulkan->adapter.ray_pipeline;
    size_t alignment = limits->shaderGroupBaseAlignment,
           stride = __builtin_align_up((size_t)limits->shaderGroupHandleSize, alignment);
    pipeline->binding_table = vulkan_buffer_create(vulkan, RAY_GROUP_COUNT * stride + alignment, MEMORY_TABLE, error);
    if (!pipeline->binding_table) return false;
    VkDeviceAddress start = __builtin_align_up(vulkan_address(pipeline->binding_table), alignment);
    char *records = (char *)pipeline->binding_table->mapped + (start - vulkan_address(pipeline->binding_table));
    for (u32 i = 0; i < RAY_GROUP_COUNT; i++)
        if (!vulkan_check(vulkan->vkGetRayTracingShaderGroupHandlesKHR(vulkan->device, pipeline->handle, i, 1, stride,
                                                                       records + i * stride),
                          "name its shaders", error))
            return false;
    pipeline->regions[0] = (VkStridedDeviceAddressRegionKHR){start, stride, stride};
    pipeline->regions[1] = (VkStridedDeviceAddressRegionKHR){start + GROUP_PATH_MISS * stride, stride, 2 * stride};
    pipeline->regions[2] = (VkStridedDeviceAddressRegionKHR){start + GROUP_PATH_HIT * stride, stride, 2 * stride};
    return true;
}

static VkRayTracingShaderGroupCreateInfoKHR shader_group(u32 general, u32 closest_hit, u32 any_hit) {
    return (VkRayTracingShaderGroupCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .type = general != VK_SHADER_UNUSED_KHR ? VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
                                                : VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR,
        .generalShader = general,
        .closestHitShader = closest_hit,
        .anyHitShader = any_hit,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
}

/* `stages` are those of RayStage, then the ray-generation shader. */
static bool create_ray_pipeline(Vulkan *vulkan, const VkPipelineShaderStageCreateInfo *stages, Pipeline *pipeline,
                                Error *error) {
    const u32 none = VK_SHADER_UNUSED_KHR;
    const VkRayTracingShaderGroupCreateInfoKHR groups[RAY_GROUP_COUNT] = {
        [GROUP_GENERATION] = shader_group(RAY_STAGE_COUNT, none, none),
        [GROUP_PATH_MISS] = shader_group(STAGE_PATH_MISS, none, none),
        [GROUP_SHADOW_MISS] = shader_group(STAGE_SHADOW_MISS, none, none),
        [GROUP_PATH_HIT] = shader_group(none, STAGE_CLOSEST_HIT, STAGE_PATH_ANY_HIT),
        [GROUP_SHADOW_HIT] = shader_group(none, none, STAGE_SHADOW_ANY_HIT)};
    VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                              .stageCount = RAY_STAGE_COUNT + 1,
                                              .pStages = stages,
                                              .groupCount = RAY_GROUP_COUNT,
                                              .pGroups = groups,
                                              .maxPipelineRayRecursionDepth = 1,
                                              .layout = vulkan->pipeline_layout};
    return vulkan_check(
               vulkan->vkCreateRayTracingPipelinesKHR(vulkan->device, NULL, NULL, 1, &info, NULL, &pipeline->handle),
               "compile a ray-tracing pipeline", error) &&
           create_binding_table(vulkan, pipeline, error);
}

static bool uses_matrices(const Vulkan *vulkan, KernelId kernel) {
    return vulkan->base.info.uses_matrices && kernel_shaders[kernel][FORM_MATRICES].size;
}

static ShaderForm compute_form(const Vulkan *vulkan, KernelId kernel) {
    if (uses_matrices(vulkan, kernel)) return FORM_MATRICES;
    ShaderForm best = vulkan->base.info.tracer == TRACER_QUERY ? FORM_QUERY
                      : vulkan->adapter.reconverges            ? FORM_BVH_SHARING
                                                               : FORM_COMPUTE;
    return kernel_shaders[kernel][best].size ? best : FORM_COMPUTE;
}

bool pipeline_create(Vulkan *vulkan, KernelId kernel, u32 features, Pipeline *pipeline, Error *error) {
    static const VkShaderStageFlagBits ray_stages[RAY_STAGE_COUNT + 1] = {
        VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_RAYGEN_BIT_KHR};
    bool rays = vulkan->base.info.tracer == TRACER_PIPELINE && kernel_shaders[kernel][FORM_RAY_GENERATION].size,
         ok = true;
    const u32 *shape = vulkan->adapter.matrix_shape,
              values[] = {features, shape[0], shape[1], shape[2], vulkan->adapter.subgroup_size};
    VkSpecializationMapEntry entries[COUNT_OF(values)];
    for (u32 i = 0; i < COUNT_OF(values); i++) entries[i] = (VkSpecializationMapEntry){i, i * sizeof(u32), sizeof(u32)};
    VkSpecializationInfo constants = {COUNT_OF(values), entries, sizeof values, values};
    VkPipelineShaderStageCreateInfo stages[RAY_STAGE_COUNT + 1];
    u32 loaded = 0;
    for (u32 i = 0; ok && i < (rays ? RAY_STAGE_COUNT + 1 : 1); i++, loaded++) {
        Shader shader = !rays                 ? kernel_shaders[kernel][compute_form(vulkan, kernel)]
                        : i < RAY_STAGE_COUNT ? ray_stage_shaders[i]
                                              : kernel_shaders[kernel][FORM_RAY_GENERATION];
        stages[i] = (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = rays ? ray_stages[i] : VK_SHADER_STAGE_COMPUTE_BIT,
                                                      .pName = "main",
                                                      .pSpecializationInfo = &constants};
        VkShaderModuleCreateInfo module = {
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader.size, .pCode = shader.words};
        ok = VULKAN_CREATE(vulkan, vkCreateShaderModule, &module, &stages[i].module, "load a shader", error);
    }
    pipeline->drains_queue = !rays && compute_form(vulkan, kernel) == FORM_BVH_SHARING;
    if (uses_matrices(vulkan, kernel)) stages[0].flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    VkComputePipelineCreateInfo compute = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[0], .layout = vulkan->pipeline_layout};
    ok =
        ok && (rays ? create_ray_pipeline(vulkan, stages, pipeline, error)
                    : vulkan_check(vkCreateComputePipelines(vulkan->device, NULL, 1, &compute, NULL, &pipeline->handle),
                                   "compile a kernel", error));
    for (u32 i = 0; i < loaded; i++) vkDestroyShaderModule(vulkan->device, stages[i].module, NULL);
    if (!ok) pipeline_destroy(vulkan, pipeline);
    return ok;
}

/* The driver's own acceleration structures, for the query and pipeline tracers: compacted BLASes, and one TLAS.
 * What an edit changes is built again without compaction, which would make the host wait for the GPU. */
#include "device/vulkan/context.h"

#include <string.h>

enum {
    STRUCTURE_ALIGNMENT = 256,
    SCRATCH_BUDGET = 128 << 20, /* bottom levels are built, and submitted, in groups that fit this */
    EDIT_LIMIT = 256,           /* each takes an allocation; after so many, all is built and compacted again */
};

/* Bottom levels that share one buffer. That of an empty BLAS is null. */
typedef struct {
    VkAccelerationStructureKHR *at;
    VulkanBuffer *buffer;
    u32 count;
} Levels;

typedef struct {
    VulkanAcceleration base;
    TracedScene scene;
    VulkanBuffer *indices, *instances, *scratch, *top_buffer;
    VkAccelerationStructureGeometryKHR *geometries;   /* for each part */
    VkAccelerationStructureBuildRangeInfoKHR *ranges; /* for the parts of one BLAS */
    u32 *triangle_counts;                             /* for each part */
    VkDeviceSize *sizes, *scratch_sizes;              /* for each BLAS */
    Levels compacted;
    ARRAY(Levels) edited;
    VkAccelerationStructureKHR *bottom; /* for each BLAS, the newest of those */
    VkDeviceSize *edited_sizes;         /* likewise: its room to be built again in place; 0 if it is compacted */
    VkAccelerationStructureKHR top;
} DriverBvh;

static void destroy_levels(Vulkan *vulkan, Levels *levels) {
    batches_drain(vulkan);
    for (u32 i = 0; levels->at && i < levels->count; i++)
        vulkan->vkDestroyAccelerationStructureKHR(vulkan->device, levels->at[i], NULL);
    vulkan_buffer_destroy(vulkan, levels->buffer);
    free(levels->at);
    *levels = (Levels){};
}

static bool create_structure(Vulkan *vulkan, VkAccelerationStructureTypeKHR type, const VulkanBuffer *buffer,
                             VkDeviceSize offset, VkDeviceSize size, VkAccelerationStructureKHR *structure,
                             Error *error) {
    VkAccelerationStructureCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                 .buffer = buffer->handle,
                                                 .offset = offset,
                                                 .size = size,
                                                 .type = type};
    return VULKAN_CREATE(vulkan, vulkan->vkCreateAccelerationStructureKHR, &info, structure,
                         "create an acceleration structure", error);
}

static bool create_levels(Vulkan *vulkan, const VkDeviceSize *sizes, u32 count, Levels *levels, Error *error) {
    VkDeviceSize total = 0;
    for (u32 i = 0; i < count; i++) total += __builtin_align_up(sizes[i], STRUCTURE_ALIGNMENT);
    levels->count = count;
    levels->at = memory_allocate(count, sizeof(VkAccelerationStructureKHR), error);
    levels->buffer = levels->at ? vulkan_buffer_create(vulkan, total, MEMORY_DEVICE, error) : NULL;
    if (!levels->buffer) return false;
    for (VkDeviceSize i = 0, offset = 0; i < count; offset += __builtin_align_up(sizes[i++], STRUCTURE_ALIGNMENT))
        if (sizes[i] && !create_structure(vulkan, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, levels->buffer,
                                          offset, sizes[i], &levels->at[i], error))
            return false;
    return true;
}

static VkDeviceAddress structure_address(Vulkan *vulkan, VkAccelerationStructureKHR structure) {
    VkAccelerationStructureDeviceAddressInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, structure};
    return structure ? vulkan->vkGetAccelerationStructureDeviceAddressKHR(vulkan->device, &info) : 0;
}

static VkDeviceSize align_scratch(const Vulkan *vulkan, VkDeviceSize place) {
    return __builtin_align_up(place, vulkan->adapter.acceleration.minAccelerationStructureScratchOffsetAlignment);
}

static bool reserve_scratch(Vulkan *vulkan, DriverBvh *tracer, VkDeviceSize size, Error *error) {
    size += align_scratch(vulkan, 1);
    if (tracer->scratch && tracer->scratch->base.size >= size) return true;
    if (tracer->scratch) batches_drain(vulkan);
    vulkan_buffer_destroy(vulkan, tracer->scratch);
    tracer->scratch = vulkan_buffer_create(vulkan, size, MEMORY_DEVICE, error);
    return tracer->scratch;
}

static VkAccelerationStructureBuildSizesInfoKHR
build_sizes(Vulkan *vulkan, const VkAccelerationStructureBuildGeometryInfoKHR *build, const u32 *counts) {
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vulkan->vkGetAccelerationStructureBuildSizesKHR(vulkan->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                    build, counts, &sizes);
    return sizes;
}

static void describe_parts(DriverBvh *tracer, u32 index) {
    const TracedScene *scene = &tracer->scene;
    TracedBlas blas = scene->blases[index];
    for (u32 i = blas.first_part; i < blas.first_part + blas.part_count; i++) {
        TracedPart part = scene->parts[i];
        tracer->geometries[i] = (VkAccelerationStructureGeometryKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
            .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
            .geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                   .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                                   .vertexData.deviceAddress = (uintptr_t)scene->vertex_buffer->address,
                                   .vertexStride = sizeof(Vertex),
                                   .maxVertex = scene->capacity.vertices - 1,
                                   .indexType = VK_INDEX_TYPE_UINT32,
                                   .indexData.deviceAddress =
                                       vulkan_address(tracer->indices) + part.first_triangle * sizeof(u32[3])},
            .flags = part.opaque ? VK_GEOMETRY_OPAQUE_BIT_KHR : 0};
        tracer->triangle_counts[i] = part.triangle_count;
    }
}

static VkAccelerationStructureBuildGeometryInfoKHR bottom_build(const DriverBvh *tracer, u32 index) {
    TracedBlas blas = tracer->scene.blases[index];
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                 (blas.deforms ? VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR
                               : VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR),
        .geometryCount = blas.part_count,
        .pGeometries = tracer->geometries + blas.first_part};
}

/* The static batch keeps the places of the parts that have left it, so that the others keep their numbers. */
static const VkAccelerationStructureBuildRangeInfoKHR *level_ranges(DriverBvh *tracer, u32 index) {
    TracedBlas blas = tracer->scene.blases[index];
    for (u32 i = 0; i < blas.part_count; i++) {
        TracedPart part = tracer->scene.parts[blas.first_part + i];
        tracer->ranges[i].primitiveCount = index == STATIC_BATCH && part.left_batch ? 0 : part.triangle_count;
    }
    return tracer->ranges;
}

/* A level with no triangles, such as a static batch that all parts have left, gets no size and so no structure. */
static void measure_level(Vulkan *vulkan, DriverBvh *tracer, u32 index) {
    describe_parts(tracer, index);
    VkAccelerationStructureBuildGeometryInfoKHR build = bottom_build(tracer, index);
    const VkAccelerationStructureBuildRangeInfoKHR *ranges = level_ranges(tracer, index);
    bool is_empty = true;
    for (u32 i = 0; i < build.geometryCount; i++) is_empty &= !ranges[i].primitiveCount;
    tracer->sizes[index] = tracer->scratch_sizes[index] = 0;
    if (is_empty) return;
    VkAccelerationStructureBuildSizesInfoKHR sizes =
        build_sizes(vulkan, &build, tracer->triangle_counts + tracer->scene.blases[index].first_part);
    tracer->sizes[index] = sizes.accelerationStructureSize;
    tracer->scratch_sizes[index] = align_scratch(
        vulkan, sizes.buildScratchSize > sizes.updateScratchSize ? sizes.buildScratchSize : sizes.updateScratchSize);
}

/* Builds every one of the `levels`, or with `changes` only those that have any. One that has only deformed is refitted.
 */
static bool build_levels(Vulkan *vulkan, DriverBvh *tracer, const VkAccelerationStructureKHR *levels,
                         const uint8_t *changes, Error *error) {
    VkDeviceSize total = 0, largest = SCRATCH_BUDGET, used = 0;
    for (u32 i = 0; i < tracer->scene.blas_count; i++) {
        total += !changes || changes[i] ? tracer->scratch_sizes[i] : 0;
        if (tracer->scratch_sizes[i] > largest) largest = tracer->scratch_sizes[i];
    }
    if (!reserve_scratch(vulkan, tracer, total < largest ? total : largest, error)) return false;
    for (u32 i = 0; i < tracer->scene.blas_count; i++) {
        if (!levels[i] || (changes && !changes[i])) continue;
        if (used + tracer->scratch_sizes[i] > largest) {
            if (!vulkan_submit(&vulkan->base, 0, error)) return false;
            used = 0;
        }
        VkAccelerationStructureBuildGeometryInfoKHR build = bottom_build(tracer, i);
        bool refits = changes && changes[i] == BLAS_DEFORMED;
        build.mode =
            refits ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR;
        build.srcAccelerationStructure = refits ? levels[i] : NULL;
        build.dstAccelerationStructure = levels[i];
        build.scratchData.deviceAddress = align_scratch(vulkan, vulkan_address(tracer->scratch)) + used;
        const VkAccelerationStructureBuildRangeInfoKHR *ranges = level_ranges(tracer, i);
        VkCommandBuffer commands = batch_commands(vulkan, used > 0);
        if (commands) vulkan->vkCmdBuildAccelerationStructuresKHR(commands, 1, &build, &ranges);
        used += tracer->scratch_sizes[i];
    }
    return true;
}

static bool is_compacted(const DriverBvh *tracer, u32 blas) {
    return tracer->sizes[blas] && !tracer->scene.blases[blas].deforms;
}

/* Replaces `sizes` with what the built levels need once they are compacted. */
static bool query_compacted_sizes(Vulkan *vulkan, DriverBvh *tracer, const Levels *built, Error *error) {
    u32 count = tracer->scene.blas_count;
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
                                  .queryCount = count};
    VkQueryPool pool = NULL;
    if (!VULKAN_CREATE(vulkan, vkCreateQueryPool, &info, &pool, "create queries", error)) return false;
    VkCommandBuffer commands = batch_commands(vulkan, false);
    if (commands) vkCmdResetQueryPool(commands, pool, 0, count);
    for (u32 i = 0; commands && i < count; i++)
        if (is_compacted(tracer, i))
            vulkan->vkCmdWriteAccelerationStructuresPropertiesKHR(commands, 1, &built->at[i], info.queryType, pool, i);
    bool ok = vulkan_finish(&vulkan->base, error);
    for (u32 i = 0; ok && i < count; i++)
        ok =
            !is_compacted(tracer, i) ||
            vulkan_check(vkGetQueryPoolResults(vulkan->device, pool, i, 1, sizeof(VkDeviceSize), &tracer->sizes[i],
                                               sizeof(VkDeviceSize), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                         "read compacted sizes", error);
    vkDestroyQueryPool(vulkan->device, pool, NULL);
    return ok;
}

static void destroy_bottom(Vulkan *vulkan, DriverBvh *tracer) {
    destroy_levels(vulkan, &tracer->compacted);
    for (size_t i = 0; i < tracer->edited.count; i++) destroy_levels(vulkan, &tracer->edited.at[i]);
    ARRAY_FREE(&tracer->edited);
}

static bool build_bottom(Vulkan *vulkan, DriverBvh *tracer, Error *error) {
    u32 count = tracer->scene.blas_count;
    for (u32 i = 0; i < count; i++) measure_level(vulkan, tracer, i);
    Levels built = {}, compacted = {};
    bool ok = create_levels(vulkan, tracer->sizes, count, &built, error) &&
              build_levels(vulkan, tracer, built.at, NULL, error) &&
              query_compacted_sizes(vulkan, tracer, &built, error) &&
              create_levels(vulkan, tracer->sizes, count, &compacted, error);
    VkCommandBuffer commands = ok ? batch_commands(vulkan, false) : NULL;
    for (u32 i = 0; commands && i < count; i++) {
        VkCopyAccelerationStructureInfoKHR copy = {
            VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL, built.at[i], compacted.at[i],
            is_compacted(tracer, i) ? VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR
                                    : VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR};
        if (built.at[i]) vulkan->vkCmdCopyAccelerationStructureKHR(commands, &copy);
    }
    if (ok) tracer->base.base = (Acceleration){compacted.buffer->base.size, built.buffer->base.size};
    destroy_bottom(vulkan, tracer);
    tracer->compacted = compacted;
    for (u32 i = 0; ok && i < count; i++) {
        tracer->bottom[i] = compacted.at[i];
        tracer->edited_sizes[i] = 0;
    }
    destroy_levels(vulkan, &built);
    vulkan_buffer_destroy(vulkan, tracer->scratch);
    tracer->scratch = NULL;
    return ok;
}

static bool write_instances(Vulkan *vulkan, DriverBvh *tracer, u32 first, u32 count, Error *error) {
    VkAccelerationStructureInstanceKHR *records;
    if (!ALLOCATE(records, count, error)) return false;
    /* Lavapipe leaves a leaf unwritten for each instance with no BLAS or an empty mask. So an empty instance hides any
     * other BLAS instead, and a hidden one has a bit that no ray has. */
    u32 stand_in = 0, hidden_mask = vulkan->base.info.software ? SHOWN_MASK << 1 : 0;
    while (stand_in + 1 < tracer->scene.blas_count && !tracer->bottom[stand_in]) stand_in++;
    for (u32 i = 0; i < count; i++) {
        const TracedInstance *instance = &tracer->scene.instances[first + i];
        bool is_empty = !tracer->bottom[instance->blas];
        records[i] =
            (VkAccelerationStructureInstanceKHR){.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                                 .mask = instance->visible && !is_empty ? SHOWN_MASK : hidden_mask,
                                                 .accelerationStructureReference = structure_address(
                                                     vulkan, tracer->bottom[is_empty ? stand_in : instance->blas])};
        if (instance->visible) memcpy(&records[i].transform, &instance->to_world, sizeof(Transform));
    }
    vulkan_write(&vulkan->base, &tracer->instances->base, first * sizeof *records, records, count * sizeof *records);
    free(records);
    return true;
}

/* The top level is small enough to build anew whenever something moves, which keeps it as good as it was. */
static bool build_top(Vulkan *vulkan, DriverBvh *tracer, u32 first_changed, Error *error) {
    VkAccelerationStructureGeometryKHR geometry = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                               .data.deviceAddress = vulkan_address(tracer->instances)}};
    VkAccelerationStructureBuildGeometryInfoKHR build = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
        .geometryCount = 1,
        .pGeometries = &geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = build_sizes(vulkan, &build, &tracer->scene.capacity.instances);
    if (!tracer->top) {
        tracer->top_buffer = vulkan_buffer_create(vulkan, sizes.accelerationStructureSize, MEMORY_DEVICE, error);
        if (!tracer->top_buffer || !create_structure(vulkan, build.type, tracer->top_buffer, 0,
                                                     sizes.accelerationStructureSize, &tracer->top, error))
            return false;
        VkDeviceAddress address = structure_address(vulkan, tracer->top);
        tracer->base.data.top_level = uvec2((u32)address, (u32)(address >> 32));
    }
    if (!reserve_scratch(vulkan, tracer, sizes.buildScratchSize, error) ||
        !write_instances(vulkan, tracer, first_changed, tracer->scene.instance_count - first_changed, error))
        return false;
    build.dstAccelerationStructure = tracer->top;
    build.scratchData.deviceAddress = align_scratch(vulkan, vulkan_address(tracer->scratch));
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = tracer->scene.instance_count};
    VkCommandBuffer commands = batch_commands(vulkan, false);
    if (commands) vulkan->vkCmdBuildAccelerationStructuresKHR(commands, 1, &build, &range);
    return true;
}

/* Builds take indices with no gaps, so the triangles' fourth words are left out. */
static bool upload_indices(Vulkan *vulkan, DriverBvh *tracer, size_t first, Error *error) {
    size_t count = tracer->scene.triangle_count - first;
    uint32_t (*indices)[3];
    if (!ALLOCATE(indices, count, error)) return false;
    for (size_t i = 0; i < count; i++) memcpy(indices[i], &tracer->scene.triangles[first + i], sizeof *indices);
    if (!tracer->indices)
        tracer->indices =
            vulkan_buffer_create(vulkan, tracer->scene.capacity.triangles * sizeof *indices, MEMORY_DEVICE, error);
    if (tracer->indices)
        vulkan_write(&vulkan->base, &tracer->indices->base, first * sizeof *indices, indices, count * sizeof *indices);
    free(indices);
    return tracer->indices;
}

static bool check_counts(const Vulkan *vulkan, const TracedScene *scene, Error *error) {
    const VkPhysicalDeviceAccelerationStructurePropertiesKHR *limits = &vulkan->adapter.acceleration;
    bool fits = scene->capacity.instances <= limits->maxInstanceCount;
    for (u32 i = 0; i < scene->blas_count; i++) {
        fits &= scene->blases[i].part_count <= limits->maxGeometryCount &&
                blas_triangle_count(scene, i) <= limits->maxPrimitiveCount;
    }
    return fits ||
           FAIL(
               error, ERROR_LIMIT,
               "The scene has more instances, parts or triangles than this GPU's ray tracing takes; try --tracer bvh.");
}

Acceleration *driver_bvh_create(Device *device, const TracedScene *scene, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    DriverBvh *tracer;
    if (!check_counts(vulkan, scene, error) || !ALLOCATE(tracer, 1, error)) return NULL;
    tracer->scene = *scene;
    TracedCapacity capacity = scene->capacity;
    tracer->instances = vulkan_buffer_create(vulkan, capacity.instances * sizeof(VkAccelerationStructureInstanceKHR),
                                             MEMORY_DEVICE, error);
    if (tracer->instances && ALLOCATE(tracer->geometries, capacity.parts, error) &&
        ALLOCATE(tracer->ranges, capacity.parts, error) && ALLOCATE(tracer->triangle_counts, capacity.parts, error) &&
        ALLOCATE(tracer->sizes, capacity.blases, error) && ALLOCATE(tracer->scratch_sizes, capacity.blases, error) &&
        ALLOCATE(tracer->bottom, capacity.blases, error) && ALLOCATE(tracer->edited_sizes, capacity.blases, error) &&
        upload_indices(vulkan, tracer, 0, error) && build_bottom(vulkan, tracer, error) &&
        build_top(vulkan, tracer, 0, error))
        return &tracer->base.base;
    driver_bvh_free(device, &tracer->base.base);
    return NULL;
}

/* Makes room for the levels that must be built anew, since a refit may change neither a part's flags nor its size.
 * Says whether one has a new address. */
static bool add_edited_levels(Vulkan *vulkan, DriverBvh *tracer, const uint8_t *changes, bool *relocates,
                              Error *error) {
    u32 count = tracer->scene.blas_count;
    VkDeviceSize *sizes;
    if (!ALLOCATE(sizes, count, error)) return false;
    for (u32 i = 0; i < count; i++) {
        if (!has_flag(changes[i], BLAS_PARTS_CHANGED)) continue;
        measure_level(vulkan, tracer, i);
        if (tracer->sizes[i] && tracer->sizes[i] <= tracer->edited_sizes[i]) continue;
        tracer->bottom[i] = NULL;
        tracer->edited_sizes[i] = sizes[i] = tracer->sizes[i];
        *relocates = true;
    }
    bool ok = !*relocates || (ARRAY_PUSH(&tracer->edited, error, (Levels){}) &&
                              create_levels(vulkan, sizes, count, &tracer->edited.at[tracer->edited.count - 1], error));
    for (u32 i = 0; ok && i < count; i++)
        if (sizes[i]) tracer->bottom[i] = tracer->edited.at[tracer->edited.count - 1].at[i];
    free(sizes);
    return ok;
}

bool driver_bvh_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                       const TracedChanges *changes, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    DriverBvh *tracer = (DriverBvh *)acceleration;
    u32 old_triangle_count = tracer->scene.triangle_count, all_changes = 0;
    tracer->scene = *scene;
    for (u32 i = 0; i < scene->blas_count; i++) all_changes |= changes->blases[i];
    if (has_flag(all_changes, BLAS_PARTS_CHANGED) &&
        !(check_counts(vulkan, scene, error) && upload_indices(vulkan, tracer, old_triangle_count, error)))
        return false;
    if (tracer->edited.count == EDIT_LIMIT)
        return build_bottom(vulkan, tracer, error) && build_top(vulkan, tracer, 0, error);
    bool relocates = false;
    bool ok = !all_changes || (add_edited_levels(vulkan, tracer, changes->blases, &relocates, error) &&
                               build_levels(vulkan, tracer, tracer->bottom, changes->blases, error));
    for (size_t i = 0; ok && !relocates && i < changes->vanished.count; i++)
        ok = write_instances(vulkan, tracer, changes->vanished.at[i], 1, error);
    return ok && build_top(vulkan, tracer, relocates ? 0 : scene->first_moving, error);
}

void driver_bvh_free(Device *device, Acceleration *acceleration) {
    Vulkan *vulkan = (Vulkan *)device;
    DriverBvh *tracer = (DriverBvh *)acceleration;
    destroy_bottom(vulkan, tracer);
    vulkan->vkDestroyAccelerationStructureKHR(vulkan->device, tracer->top, NULL);
    VulkanBuffer *buffers[] = {tracer->indices, tracer->instances, tracer->scratch, tracer->top_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) vulkan_buffer_destroy(vulkan, buffers[i]);
    free(tracer->geometries);
    free(tracer->ranges);
    free(tracer->triangle_counts);
    free(tracer->sizes);
    free(tracer->bottom);
    free(tracer->edited_sizes);
    free(tracer->scratch_sizes);
    free(tracer);
}

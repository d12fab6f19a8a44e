/* Recording, submitting and collecting batches, which take their turns in a ring. After a failure nothing more is
 * recorded: a lost device stays lost, and work that was half recorded cannot be trusted. */
#include "base/clock.h"
#include "device/vulkan/context.h"

#include <string.h>

enum { COUNTER_BYTES = COUNTER_COUNT * sizeof(u32) };

static bool healthy(const Vulkan *vulkan) { return vulkan->failure.id == ERROR_NONE; }
static bool keep_result(Vulkan *vulkan, VkResult result, const char *action) {
    return healthy(vulkan) && vulkan_check(result, action, &vulkan->failure);
}
static Batch *batch_at(Vulkan *vulkan, uint64_t number) { return &vulkan->batches[number % DEVICE_BATCHES_IN_FLIGHT]; }
static Batch *open_batch(Vulkan *vulkan) { return batch_at(vulkan, vulkan->batches_begun - 1); }

static bool create_batch(Vulkan *vulkan, Batch *batch, Error *error) {
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = vulkan->command_pool,
                                            .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo stamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                    .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                    .queryCount = BATCH_STAMP_LIMIT};
    batch->staging = vulkan_buffer_create(vulkan, STAGING_SIZE, MEMORY_UPLOAD, error);
    batch->constants = batch->staging ? vulkan_buffer_create(vulkan, CONSTANTS_SIZE, MEMORY_UPLOAD, error) : NULL;
    batch->counters = batch->constants ? vulkan_buffer_create(vulkan, COUNTER_BYTES, MEMORY_DOWNLOAD, error) : NULL;
    return batch->counters &&
           vulkan_check(vkAllocateCommandBuffers(vulkan->device, &commands, &batch->commands),
                        "create a command buffer", error) &&
           VULKAN_CREATE(vulkan, vkCreateFence, &fence, &batch->fence, "create a fence", error) &&
           VULKAN_CREATE(vulkan, vkCreateQueryPool, &stamps, &batch->stamps, "create timestamps", error);
}

bool batches_create(Vulkan *vulkan, Error *error) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = vulkan->adapter.queue_family};
    if (!VULKAN_CREATE(vulkan, vkCreateCommandPool, &pool, &vulkan->command_pool, "create a command pool", error))
        return false;
    for (u32 i = 0; i < DEVICE_BATCHES_IN_FLIGHT; i++)
        if (!create_batch(vulkan, &vulkan->batches[i], error)) return false;
    vulkan->download = vulkan_buffer_create(vulkan, STAGING_SIZE, MEMORY_DOWNLOAD, error);
    vulkan->constants = vulkan->download
                            ? vulkan_buffer_create(vulkan, CONSTANTS_SIZE + sizeof(Uniforms) + DEVICE_ARGUMENT_LIMIT,
                                                   MEMORY_DEVICE, error)
                            : NULL;
    vulkan->counters = vulkan->constants ? vulkan_buffer_create(vulkan, COUNTER_BYTES, MEMORY_DEVICE, error) : NULL;
    return vulkan->counters;
}

void batches_destroy(Vulkan *vulkan) {
    for (u32 i = 0; i < DEVICE_BATCHES_IN_FLIGHT; i++) {
        Batch *batch = &vulkan->batches[i];
        vulkan_buffer_destroy(vulkan, batch->staging);
        vulkan_buffer_destroy(vulkan, batch->constants);
        vulkan_buffer_destroy(vulkan, batch->counters);
        vkDestroyFence(vulkan->device, batch->fence, NULL);
        vkDestroyQueryPool(vulkan->device, batch->stamps, NULL);
    }
    vulkan_buffer_destroy(vulkan, vulkan->download);
    vulkan_buffer_destroy(vulkan, vulkan->constants);
    vulkan_buffer_destroy(vulkan, vulkan->counters);
    vkDestroyCommandPool(vulkan->device, vulkan->command_pool, NULL);
}

static void report_batch(Vulkan *vulkan, const Batch *batch) {
    uint64_t ticks[BATCH_STAMP_LIMIT];
    if (batch->stamp_count &&
        !keep_result(vulkan,
                     vkGetQueryPoolResults(vulkan->device, batch->stamps, 0, batch->stamp_count, sizeof ticks, ticks,
                                           sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                     "read timestamps"))
        return;
    double total = 0;
    for (u32 i = 0; i + 1 < batch->stamp_count; i++) {
        uint64_t elapsed = (ticks[i + 1] - ticks[i]) & (UINT64_MAX >> (64 - vulkan->adapter.timestamp_bits));
        double milliseconds = 1e-6 * (double)elapsed * (double)vulkan->adapter.properties.limits.timestampPeriod;
        if (batch->spans[i]) device_report_span(&vulkan->base, batch->spans[i], milliseconds);
        total += milliseconds;
    }
    if (!vulkan->base.info.software) device_measure_batch(&vulkan->base, batch->paths, total);
    for (u32 i = 0; i < COUNTER_COUNT; i++)
        vulkan->base.open_report.counters[i] += ((const u32 *)batch->counters->mapped)[i];
    device_report_end(&vulkan->base, batch->tag);
}

/* Collects the submitted batches that have finished, and waits for those before number `wanted`. */
static void collect(Vulkan *vulkan, uint64_t wanted) {
    while (healthy(vulkan) && vulkan->batches_collected + vulkan->recording < vulkan->batches_begun) {
        Batch *batch = batch_at(vulkan, vulkan->batches_collected);
        double start = clock_seconds();
        VkResult result = vkWaitForFences(vulkan->device, 1, &batch->fence, true,
                                          vulkan->batches_collected < wanted ? UINT64_MAX : 0);
        bool is_finished = result != VK_TIMEOUT && keep_result(vulkan, result, "finish its work");
        if (is_finished) report_batch(vulkan, batch); /* lavapipe waits for all its work before it gives timestamps */
        vulkan->base.wait_seconds += clock_seconds() - start;
        if (!is_finished) return;
        vulkan->batches_collected++;
    }
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags also) {
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | also, 0, 1,
                         &memory, 0, NULL, 0, NULL);
}

static void stamp(Vulkan *vulkan, const char *span) {
    Batch *batch = open_batch(vulkan);
    if (!vulkan->adapter.timestamp_bits) return;
    vkCmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->stamps, batch->stamp_count);
    batch->spans[batch->stamp_count++] = span;
}

static bool begin(Vulkan *vulkan) {
    if (vulkan->recording || !healthy(vulkan)) return healthy(vulkan);
    if (vulkan->batches_begun >= DEVICE_BATCHES_IN_FLIGHT)
        collect(vulkan, vulkan->batches_begun + 1 - DEVICE_BATCHES_IN_FLIGHT);
    Batch *batch = batch_at(vulkan, vulkan->batches_begun);
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!healthy(vulkan) || !keep_result(vulkan, vkResetFences(vulkan->device, 1, &batch->fence), "reset a fence") ||
        !keep_result(vulkan, vkBeginCommandBuffer(batch->commands, &info), "record commands"))
        return false;
    vulkan->batches_begun++;
    vulkan->recording = true;
    vulkan->follows_dispatch = false;
    vulkan->uniforms_offset = NONE;
    batch->staged = batch->stamp_count = batch->constant_bytes = 0;
    vkCmdResetQueryPool(batch->commands, batch->stamps, 0, BATCH_STAMP_LIMIT);
    vkCmdFillBuffer(batch->commands, vulkan->counters->handle, 0, COUNTER_BYTES, 0);
    barrier(batch->commands, 0);
    stamp(vulkan, vulkan->span);
    return true;
}

static void end(Vulkan *vulkan, uint64_t tag) {
    if (!vulkan->recording || !healthy(vulkan)) return;
    Batch *batch = open_batch(vulkan);
    batch->tag = tag;
    batch->paths = vulkan->base.open_batch_paths;
    vulkan->base.open_batch_paths = 0;
    barrier(batch->commands, 0);
    stamp(vulkan, NULL);
    vkCmdCopyBuffer(batch->commands, vulkan->counters->handle, batch->counters->handle, 1,
                    &(VkBufferCopy){.size = COUNTER_BYTES});
    barrier(batch->commands, VK_PIPELINE_STAGE_HOST_BIT);
    vulkan->recording = false;
    if (!keep_result(vulkan, vkEndCommandBuffer(batch->commands), "record commands")) return;
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch->commands};
    keep_result(vulkan, vkQueueSubmit(vulkan->queue, 1, &info, batch->fence), "submit work");
}

VkCommandBuffer batch_commands(Vulkan *vulkan, bool overlaps) {
    if (!begin(vulkan)) return NULL;
    if (!overlaps) barrier(open_batch(vulkan)->commands, 0);
    vulkan->follows_dispatch = false;
    return open_batch(vulkan)->commands;
}

enum { CONSTANTS_ALIGNMENT = 256 }; /* the most that a driver may ask of a uniform buffer's offset */

static u32 add_constants(Batch *batch, const void *data, size_t size) {
    u32 offset = batch->constant_bytes;
    memcpy((char *)batch->constants->mapped + offset, data, size);
    batch->constant_bytes += (u32)__builtin_align_up(size, CONSTANTS_ALIGNMENT);
    return offset;
}

VkCommandBuffer batch_dispatch_commands(Vulkan *vulkan, const Dispatch *dispatch, u32 offsets[2]) {
    size_t needed = sizeof(Uniforms) + CONSTANTS_ALIGNMENT + dispatch->argument_size;
    if (vulkan->recording && open_batch(vulkan)->constant_bytes + needed > CONSTANTS_SIZE) end(vulkan, 0);
    if (!begin(vulkan)) return NULL;
    Batch *batch = open_batch(vulkan);
    /* The copy runs once the batch is submitted, so it also takes what later dispatches add. */
    if (!batch->constant_bytes)
        vkCmdCopyBuffer(batch->commands, batch->constants->handle, vulkan->constants->handle, 1,
                        &(VkBufferCopy){.size = CONSTANTS_SIZE});
    if (vulkan->uniforms_offset == NONE)
        vulkan->uniforms_offset = add_constants(batch, &vulkan->uniforms, sizeof(Uniforms));
    offsets[0] = vulkan->uniforms_offset;
    offsets[1] = add_constants(batch, dispatch->arguments, dispatch->argument_size);

    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                               VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
    VkPipelineStageFlags stages = vulkan->kernel_stages | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
    if (!vulkan->follows_dispatch)
        barrier(batch->commands, 0);
    else if (!dispatch->overlaps)
        vkCmdPipelineBarrier(batch->commands, stages, stages, 0, 1, &memory, 0, NULL, 0, NULL);
    vulkan->follows_dispatch = true;
    return batch->commands;
}

void *batch_stage(Vulkan *vulkan, size_t size, VkBuffer *buffer, VkDeviceSize *offset) {
    if (vulkan->recording && open_batch(vulkan)->staged + size > STAGING_SIZE) end(vulkan, 0);
    if (!begin(vulkan)) return NULL;
    Batch *batch = open_batch(vulkan);
    *buffer = batch->staging->handle;
    *offset = batch->staged;
    batch->staged = __builtin_align_up(batch->staged + size, 16); /* the largest texel block */
    return (char *)batch->staging->mapped + *offset;
}

void batches_drain(Vulkan *vulkan) {
    end(vulkan, 0);
    collect(vulkan, vulkan->batches_begun);
    VkResult result = vkQueueWaitIdle(vulkan->queue);
    keep_result(vulkan, result, "finish its work");
}

void vulkan_span(Device *device, const char *name) {
    Vulkan *vulkan = (Vulkan *)device;
    if (name == vulkan->span) return;
    if (vulkan->recording && open_batch(vulkan)->stamp_count + 2 > BATCH_STAMP_LIMIT) end(vulkan, 0);
    if (begin(vulkan)) stamp(vulkan, name);
    vulkan->span = name;
}

static bool report_health(Vulkan *vulkan, Error *error) {
    const Error *fault = healthy(vulkan) ? &vulkan->missing_kernel : &vulkan->failure;
    if (fault->id == ERROR_NONE) return true;
    *error = *fault;
    vulkan->missing_kernel.id = ERROR_NONE;
    return false;
}

bool vulkan_submit(Device *device, uint64_t tag, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    if (tag) begin(vulkan);
    end(vulkan, tag);
    vulkan->span = NULL;
    if (tag && device->expects_edits) compiler_prepare_for_edits(vulkan);
    return report_health(vulkan, error);
}

bool vulkan_finish(Device *device, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    if (!vulkan_submit(device, 0, error)) return false;
    collect(vulkan, vulkan->batches_begun);
    return report_health(vulkan, error);
}

void vulkan_poll(Device *device) { collect((Vulkan *)device, 0); }

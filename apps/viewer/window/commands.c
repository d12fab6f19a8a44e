#include "viewer/window/window.h"

bool window_check(VkResult result, const char *doing, Error *error) {
    if (result >= 0) return true;
    const char *cause = result == VK_ERROR_DEVICE_LOST ? "the GPU was lost"
                        : result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY
                            ? "there is not enough memory"
                            : "the Vulkan driver failed";
    return FAIL(error, ERROR_DEVICE, "Cannot %s: %s (VkResult %d).", doing, cause, result);
}

bool commands_create(const Window *window, Commands *commands, Error *error) {
    VkDevice device = window->vulkan.device;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = window->vulkan.queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!window_check(vkCreateCommandPool(device, &pool, NULL, &commands->pool), "make a command pool", error))
        return false;
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = commands->pool,
                                          .commandBufferCount = 1};
    return window_check(vkAllocateCommandBuffers(device, &buffer, &commands->buffer), "make a command buffer", error) &&
           window_check(vkCreateFence(device, &fence, NULL, &commands->fence), "make a fence", error);
}

void commands_free(const Window *window, Commands *commands) {
    vkDestroyFence(window->vulkan.device, commands->fence, NULL);
    vkDestroyCommandPool(window->vulkan.device, commands->pool, NULL);
    *commands = (Commands){};
}

bool commands_wait(const Window *window, Commands *commands, Error *error) {
    VkDevice device = window->vulkan.device;
    bool pending = commands->pending;
    commands->pending = false;
    return !pending || (window_check(vkWaitForFences(device, 1, &commands->fence, VK_TRUE, UINT64_MAX),
                                     "wait for the GPU", error) &&
                        window_check(vkResetFences(device, 1, &commands->fence), "reset a fence", error));
}

bool commands_begin(const Window *window, Commands *commands, Error *error) {
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return commands_wait(window, commands, error) &&
           window_check(vkResetCommandPool(window->vulkan.device, commands->pool, 0), "reset commands", error) &&
           window_check(vkBeginCommandBuffer(commands->buffer, &begin), "record commands", error);
}

bool commands_submit(const Window *window, Commands *commands, VkSemaphore signal, Error *error) {
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands->buffer,
                           .signalSemaphoreCount = signal != VK_NULL_HANDLE, .pSignalSemaphores = &signal};
    if (!window_check(vkEndCommandBuffer(commands->buffer), "record commands", error)) return false;
    vulkan_lock_queue(window->device);
    commands->pending =
        window_check(vkQueueSubmit(window->vulkan.queue, 1, &submit, commands->fence), "submit commands", error);
    vulkan_unlock_queue(window->device);
    return commands->pending;
}

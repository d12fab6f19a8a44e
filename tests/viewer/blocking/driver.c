/* Stands between the viewer and its Vulkan driver. While a file named "present" or "acquire" exists, that call
 * blocks, as it can for a hidden Wayland window. With $TWO_QUEUES, a driver's one queue is offered as two. */
#include "base/clock.h"
#include "base/file.h"

#include <pthread.h>
#include <stdlib.h>
#include <vulkan/vulkan_core.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define WRAPPED(name) typeof(name) __real_##name, __wrap_##name
WRAPPED(vkQueuePresentKHR);
WRAPPED(vkAcquireNextImageKHR);
WRAPPED(vkQueueSubmit);
WRAPPED(vkQueueWaitIdle);
WRAPPED(vkCreateSwapchainKHR);
WRAPPED(vkGetPhysicalDeviceQueueFamilyProperties);
WRAPPED(vkCreateDevice);
WRAPPED(vkGetDeviceQueue);

static pthread_mutex_t real_queue_lock = PTHREAD_MUTEX_INITIALIZER;
static VkQueue real_queue;
static char second_queue; /* its address is the handle */
/* A call that needs this queue blocks too. */
static _Atomic VkQueue blocked_queue;

static void leave_mark(const char *name) { file_write(name, "", 0, &(Error){}); }

static void block_while_exists(const char *name, VkQueue queue) {
    if (!file_exists(name)) return;
    blocked_queue = queue;
    leave_mark("blocked");
    while (file_exists(name)) clock_sleep(0.01);
    blocked_queue = NULL;
}

static VkQueue enter_queue(VkQueue queue) {
    while (blocked_queue == queue) clock_sleep(0.01);
    pthread_mutex_lock(&real_queue_lock);
    return queue == (VkQueue)&second_queue ? real_queue : queue;
}

static VkResult leave_queue(VkResult result) {
    pthread_mutex_unlock(&real_queue_lock);
    return result;
}

VkResult __wrap_vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info) {
    if (queue == (VkQueue)&second_queue && !file_exists("second-queue")) leave_mark("second-queue");
    block_while_exists("present", queue);
    return leave_queue(__real_vkQueuePresentKHR(enter_queue(queue), info));
}

VkResult __wrap_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    return leave_queue(__real_vkQueueSubmit(enter_queue(queue), count, submits, fence));
}

VkResult __wrap_vkQueueWaitIdle(VkQueue queue) { return leave_queue(__real_vkQueueWaitIdle(enter_queue(queue))); }

VkResult __wrap_vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                                      VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    block_while_exists("acquire", NULL);
    return __real_vkAcquireNextImageKHR(device, swapchain, timeout, semaphore, fence, index);
}

VkResult __wrap_vkCreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                     const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain) {
    leave_mark(info->presentMode == VK_PRESENT_MODE_FIFO_KHR ? "vsync-on" : "vsync-off");
    return __real_vkCreateSwapchainKHR(device, info, allocator, swapchain);
}

void __wrap_vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t *count,
                                                     VkQueueFamilyProperties *families) {
    __real_vkGetPhysicalDeviceQueueFamilyProperties(device, count, families);
    *count = 1;
    if (families) families->queueCount = getenv("TWO_QUEUES") ? 2 : 1;
}

VkResult __wrap_vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *wanted,
                               const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo info = *wanted;
    VkDeviceQueueCreateInfo queue = *wanted->pQueueCreateInfos;
    queue.queueCount = 1;
    info.pQueueCreateInfos = &queue;
    return __real_vkCreateDevice(physical, &info, allocator, device);
}

void __wrap_vkGetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    __real_vkGetDeviceQueue(device, family, 0, index ? &real_queue : queue);
    if (index) *queue = (VkQueue)&second_queue;
}
// NOLINTEND(bugprone-reserved-identifier)

#include "viewer/window/swapchain.h"

#include "base/clock.h"
#include "base/memory.h"
#include "viewer/window/window.h"

static const double stop_seconds = 1;                  /* after which the thread counts as blocked */
static const uint64_t acquire_nanoseconds = 100000000; /* between two looks at `stopping` */

static void free_images(Swapchain *swapchain) {
    VkDevice device = swapchain->vulkan.device;
    /* On a device that renders, this queue never presents, so the wait is for the GPU alone. */
    vulkan_lock_queue(swapchain->target.device);
    vkQueueWaitIdle(swapchain->vulkan.queue);
    vulkan_unlock_queue(swapchain->target.device);
    if (swapchain->target.present_queue != swapchain->vulkan.queue) vkQueueWaitIdle(swapchain->target.present_queue);
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        vkDestroyFramebuffer(device, swapchain->images[i].framebuffer, NULL);
        vkDestroyImageView(device, swapchain->images[i].view, NULL);
        vkDestroySemaphore(device, swapchain->images[i].drawn, NULL);
        swapchain->images[i] = (SwapchainImage){};
    }
    swapchain->image_count = 0;
}

static bool create_images(Swapchain *swapchain, Error *error) {
    VkDevice device = swapchain->vulkan.device;
    VkImage images[SWAPCHAIN_IMAGE_LIMIT];
    uint32_t count = SWAPCHAIN_IMAGE_LIMIT;
    VkResult result = vkGetSwapchainImagesKHR(device, swapchain->handle, &count, images);
    if (result != VK_SUCCESS)
        return window_check(result < 0 ? result : VK_ERROR_TOO_MANY_OBJECTS, "get the window's images", error);
    swapchain->image_count = count;
    for (uint32_t i = 0; i < count && result >= 0; i++) {
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = images[i],
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = swapchain->target.format.format,
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                               .renderPass = swapchain->target.pass,
                                               .attachmentCount = 1,
                                               .pAttachments = &swapchain->images[i].view,
                                               .width = swapchain->extent.width,
                                               .height = swapchain->extent.height,
                                               .layers = 1};
        VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        result = vkCreateImageView(device, &view, NULL, &swapchain->images[i].view);
        if (result >= 0) result = vkCreateFramebuffer(device, &framebuffer, NULL, &swapchain->images[i].framebuffer);
        if (result >= 0) result = vkCreateSemaphore(device, &semaphore, NULL, &swapchain->images[i].drawn);
    }
    return window_check(result, "prepare the window's images", error);
}

/* Without VSync, a mailbox if there is one, since that does not tear. Every driver has FIFO. */
static VkPresentModeKHR choose_present_mode(const Swapchain *swapchain) {
    VkPresentModeKHR modes[16], chosen = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = COUNT_OF(modes);
    if (swapchain->wanted.vsync || vkGetPhysicalDeviceSurfacePresentModesKHR(
                                       swapchain->vulkan.physical_device, swapchain->target.surface, &count, modes) < 0)
        return chosen;
    for (uint32_t i = 0; i < count; i++) {
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR) return modes[i];
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR) chosen = modes[i];
    }
    return chosen;
}

/* Leaves the swapchain outdated if the window has no area. */
static bool recreate(Swapchain *swapchain, Error *error) {
    const SwapchainTarget *target = &swapchain->target;
    VkSurfaceCapabilitiesKHR can;
    swapchain->acquired = NULL;
    if (!window_check(
            vkGetPhysicalDeviceSurfaceCapabilitiesKHR(swapchain->vulkan.physical_device, target->surface, &can),
            "inspect the window", error))
        return false;
    swapchain->extent = can.currentExtent.width != UINT32_MAX
                            ? can.currentExtent
                            : (VkExtent2D){swapchain->wanted.width, swapchain->wanted.height};
    if (!swapchain->extent.width || !swapchain->extent.height) return true;
    free_images(swapchain);
    uint32_t families[] = {swapchain->vulkan.queue_family, target->present_family};
    VkSwapchainCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = target->surface,
        .minImageCount = can.minImageCount + (can.maxImageCount != can.minImageCount),
        .imageFormat = target->format.format,
        .imageColorSpace = target->format.colorSpace,
        .imageExtent = swapchain->extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .imageSharingMode = families[0] == families[1] ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
        .queueFamilyIndexCount = COUNT_OF(families),
        .pQueueFamilyIndices = families,
        .preTransform = can.currentTransform,
        .compositeAlpha = can.supportedCompositeAlpha & -can.supportedCompositeAlpha, /* opaque, if it can be */
        .presentMode = choose_present_mode(swapchain),
        .clipped = VK_TRUE,
        .oldSwapchain = swapchain->handle};
    swapchain->handle = VK_NULL_HANDLE;
    VkResult result = vkCreateSwapchainKHR(swapchain->vulkan.device, &info, NULL, &swapchain->handle);
    vkDestroySwapchainKHR(swapchain->vulkan.device, info.oldSwapchain, NULL);
    swapchain->mode = swapchain->wanted;
    swapchain->outdated = false;
    swapchain->is_blank = true;
    return window_check(result, "make the window's swapchain", error) && create_images(swapchain, error);
}

static bool check_presentation(Swapchain *swapchain, VkResult result, Error *error) {
    swapchain->outdated = result == VK_ERROR_OUT_OF_DATE_KHR;
    swapchain->is_blank |= swapchain->outdated;
    return swapchain->outdated || window_check(result, "show the window", error);
}

/* The host waits for the image: a semaphore would hold up the renderer's frames on the queue that draws it. */
static bool acquire(Swapchain *swapchain, Error *error) {
    VkDevice device = swapchain->vulkan.device;
    uint32_t index = 0;
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT || result == VK_NOT_READY) {
        if (swapchain->stopping) return true;
        result = vkAcquireNextImageKHR(device, swapchain->handle, acquire_nanoseconds, VK_NULL_HANDLE, swapchain->fence,
                                       &index);
    }
    if (result >= 0) result = vkWaitForFences(device, 1, &swapchain->fence, VK_TRUE, UINT64_MAX);
    if (result >= 0) result = vkResetFences(device, 1, &swapchain->fence);
    if (result >= 0) swapchain->acquired = &swapchain->images[index];
    return check_presentation(swapchain, result, error);
}

static bool present(Swapchain *swapchain, Error *error) {
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &swapchain->acquired->drawn,
                             .swapchainCount = 1,
                             .pSwapchains = &swapchain->handle,
                             .pImageIndices = &(uint32_t){(uint32_t)(swapchain->acquired - swapchain->images)}};
    double start = clock_seconds();
    VkResult result = vkQueuePresentKHR(swapchain->target.present_queue, &info);
    swapchain->present_milliseconds = 1e3 * (clock_seconds() - start);
    swapchain->acquired = NULL;
    return check_presentation(swapchain, result, error);
}

static bool serve_request(Swapchain *swapchain, Error *error) {
    if (swapchain->presents && !present(swapchain, error)) return false;
    swapchain->outdated |= !swapchain_modes_match(swapchain->mode, swapchain->wanted);
    if (swapchain->outdated && !recreate(swapchain, error)) return false;
    return swapchain->outdated || swapchain->acquired || acquire(swapchain, error);
}

static void *run(void *context) {
    Swapchain *swapchain = context;
    for (bool ends = false; !ends;) {
        pthread_mutex_lock(&swapchain->lock);
        while (!swapchain->busy) pthread_cond_wait(&swapchain->changed, &swapchain->lock);
        ends = swapchain->ends;
        pthread_mutex_unlock(&swapchain->lock);
        if (ends) {
            free_images(swapchain);
            vkDestroySwapchainKHR(swapchain->vulkan.device, swapchain->handle, NULL);
        } else {
            swapchain->failed = !serve_request(swapchain, &swapchain->failure);
        }
        pthread_mutex_lock(&swapchain->lock);
        swapchain->busy = false;
        pthread_cond_broadcast(&swapchain->changed);
        pthread_mutex_unlock(&swapchain->lock);
    }
    return NULL;
}

bool swapchain_start(Swapchain *swapchain, SwapchainTarget target, Error *error) {
    *swapchain = (Swapchain){target, vulkan_handles(target.device), .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER, .outdated = true};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!window_check(vkCreateFence(swapchain->vulkan.device, &fence, NULL, &swapchain->fence), "make a fence", error))
        return false;
    swapchain->started = pthread_create(&swapchain->thread, NULL, run, swapchain) == 0;
    return swapchain->started || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start the thread that shows the window.");
}

bool swapchain_stop(Swapchain *swapchain) {
    if (swapchain->started) {
        swapchain->stopping = true;
        if (!swapchain_wait(swapchain, stop_seconds)) return false;
        swapchain->ends = true;
        swapchain_request(swapchain, false, swapchain->mode);
        if (!swapchain_wait(swapchain, stop_seconds)) return false;
        pthread_join(swapchain->thread, NULL);
    }
    if (swapchain->fence) vkDestroyFence(swapchain->vulkan.device, swapchain->fence, NULL);
    *swapchain = (Swapchain){};
    return true;
}

void swapchain_request(Swapchain *swapchain, bool presents, SwapchainMode mode) {
    pthread_mutex_lock(&swapchain->lock);
    swapchain->busy = true;
    swapchain->presents = presents;
    swapchain->wanted = mode;
    pthread_cond_broadcast(&swapchain->changed);
    pthread_mutex_unlock(&swapchain->lock);
}

bool swapchain_wait(Swapchain *swapchain, double seconds) {
    struct timespec deadline = clock_deadline(seconds);
    pthread_mutex_lock(&swapchain->lock);
    while (swapchain->busy && pthread_cond_timedwait(&swapchain->changed, &swapchain->lock, &deadline) == 0) {
    }
    bool done = !swapchain->busy;
    pthread_mutex_unlock(&swapchain->lock);
    return done;
}

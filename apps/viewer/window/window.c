/* ccache:disable, since ccache does not see what #embed reads. */
#include "viewer/window/window.h"

#include "base/memory.h"
#include "base/platform/process.h"

#include <math.h>

static const unsigned char font[] = {
#embed VIEWER_FONT
};

static bool fail_in_glfw(const char *doing, Error *error) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return FAIL(error, ERROR_DEVICE,
                "Cannot %s (%s). With no window, use `lookdev render` for pictures or `lookdev serve` for MCP.", doing,
                cause ? cause : "no cause was given");
}

static void take_key(GLFWwindow *glfw, int key, int scancode, int action, int held) {
    Window *window = glfwGetWindowUserPointer(glfw);
    if (action != GLFW_PRESS || key < 0 || window->key_count == COUNT_OF(window->keys)) return;
    const char *name = glfwGetKeyName(key, scancode); /* GLFW's letters are places on a US keyboard */
    if (name && *name >= 'a' && *name <= 'z') key = GLFW_KEY_A + *name - 'a';
    window->keys[window->key_count++] =
        key | (held & GLFW_MOD_CONTROL ? WITH_CONTROL : 0) | (held & GLFW_MOD_SHIFT ? WITH_SHIFT : 0);
}

static void take_drop(GLFWwindow *glfw, int count, const char **paths) {
    Window *window = glfwGetWindowUserPointer(glfw);
    if (count > 0 && !window->dropped) window->dropped = text_copy(paths[0], &(Error){});
}

static void take_damage(GLFWwindow *glfw) { ((Window *)glfwGetWindowUserPointer(glfw))->damaged = true; }

static bool open_glfw_window(Window *window, int width, int height, Error *error) {
    glfwInitVulkanLoader(vkGetInstanceProcAddr);
    if (!desktop_has_wayland() && glfwPlatformSupported(GLFW_PLATFORM_X11))
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (!glfwInit()) return fail_in_glfw("open a display", error);
    int screen_width = 1440, screen_height = 900;
    float scale = 1;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor) glfwGetMonitorWorkarea(monitor, NULL, NULL, &screen_width, &screen_height);
    if (monitor) glfwGetMonitorContentScale(monitor, &scale, NULL);
    if (!width || !height) {
        width = (int)fminf(1600 * scale, 0.94f * (float)screen_width);
        height = (int)fminf(920 * scale, 0.92f * (float)screen_height);
    }
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "lookdev");
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Lookdev");
    window->glfw = glfwCreateWindow(width < screen_width ? width : screen_width,
                                    height < screen_height ? height : screen_height, "Lookdev", NULL, NULL);
    if (!window->glfw) return fail_in_glfw("open a window", error);
    glfwSetWindowUserPointer(window->glfw, window);
    glfwSetKeyCallback(window->glfw, take_key);
    glfwSetDropCallback(window->glfw, take_drop);
    glfwSetWindowRefreshCallback(window->glfw, take_damage);
    return true;
}

static bool open_devices(Window *window, DeviceOptions options, Error *error) {
    options.window_extensions = glfwGetRequiredInstanceExtensions(&options.window_extension_count);
    if (!options.window_extensions)
        return fail_in_glfw("find a Vulkan driver that can draw a window, such as Mesa's", error);
    window->render_device = device_open(options, error);
    if (!window->render_device) return false;
    options.kind = DEVICE_VULKAN;
    options.tracer = TRACER_AUTO;
    window->device =
        device_info(window->render_device)->kind == DEVICE_VULKAN ? window->render_device : device_open(options, error);
    if (!window->device) return FAIL_WITHIN(error, "The window needs a Vulkan driver");
    window->vulkan = vulkan_handles(window->device);
    return true;
}

/* Frames are already display code values, so the swapchain must not encode them again. */
static bool open_surface(Window *window, Error *error) {
    VulkanHandles vulkan = window->vulkan;
    VkSurfaceFormatKHR formats[128];
    uint32_t count = COUNT_OF(formats);
    VkBool32 can_present = VK_FALSE;
    if (!window_check(glfwCreateWindowSurface(vulkan.instance, window->glfw, NULL, &window->surface),
                      "make the window's surface", error) ||
        !window_check(vkGetPhysicalDeviceSurfaceSupportKHR(vulkan.physical_device, vulkan.queue_family, window->surface,
                                                           &can_present),
                      "inspect the window", error) ||
        (can_present &&
         !window_check(vkGetPhysicalDeviceSurfaceFormatsKHR(vulkan.physical_device, window->surface, &count, formats),
                       "inspect the window", error)))
        return false;
    for (uint32_t i = 0; can_present && i < count; i++) {
        VkFormat format = formats[i].format;
        window->format = formats[i];
        if (formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (format == VK_FORMAT_B8G8R8A8_UNORM || format == VK_FORMAT_R8G8B8A8_UNORM ||
             format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 || format == VK_FORMAT_A2B10G10R10_UNORM_PACK32))
            return true;
    }
    return FAIL(error, ERROR_DEVICE, "%s cannot draw on this display; choose another GPU with --gpu.",
                device_info(window->device)->name);
}

static bool create_pass(Window *window, Error *error) {
    VkAttachmentDescription color = {.format = window->format.format,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                     .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                     .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments =
                                        &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}};
    VkSubpassDependency order = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                 .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                 .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                 .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &color,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &order};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return window_check(vkCreateRenderPass(window->vulkan.device, &pass, NULL, &window->pass),
                        "make the window's render pass", error) &&
           window_check(vkCreateFence(window->vulkan.device, &fence, NULL, &window->acquired), "make a fence", error);
}

bool window_open(Window *window, DeviceOptions options, int width, int height, Error *error) {
    return open_glfw_window(window, width, height, error) && open_devices(window, options, error) &&
           open_surface(window, error) && create_pass(window, error) &&
           commands_create(window, &window->commands, error) &&
           (gui_start(window->glfw, window->vulkan, window->pass, font, sizeof font) ||
            FAIL(error, ERROR_DEVICE, "Cannot start Dear ImGui."));
}

static void free_images(Window *window) {
    VkDevice device = window->vulkan.device;
    vulkan_lock_queue(window->device);
    vkQueueWaitIdle(window->vulkan.queue);
    vulkan_unlock_queue(window->device);
    for (uint32_t i = 0; i < window->image_count; i++) {
        vkDestroyFramebuffer(device, window->images[i].framebuffer, NULL);
        vkDestroyImageView(device, window->images[i].view, NULL);
        vkDestroySemaphore(device, window->images[i].drawn, NULL);
        window->images[i] = (typeof(*window->images)){};
    }
    window->image_count = 0;
}

void window_close(Window *window) {
    if (window->device) {
        VkDevice device = window->vulkan.device;
        free_images(window);
        gui_stop();
        commands_free(window, &window->commands);
        vkDestroySwapchainKHR(device, window->swapchain, NULL);
        vkDestroyFence(device, window->acquired, NULL);
        vkDestroyRenderPass(device, window->pass, NULL);
        vkDestroySurfaceKHR(window->vulkan.instance, window->surface, NULL);
    }
    /* A driver may still talk to the display as it closes, and the display may call into the driver. */
    if (window->glfw) glfwDestroyWindow(window->glfw);
    glfwTerminate();
    if (window->device && window->device != window->render_device) device_close(window->device);
    if (window->render_device) device_close(window->render_device);
    free(window->dropped);
    *window = (Window){};
}

static bool create_images(Window *window, Error *error) {
    VkDevice device = window->vulkan.device;
    VkImage images[SWAPCHAIN_IMAGE_LIMIT];
    uint32_t count = SWAPCHAIN_IMAGE_LIMIT;
    VkResult result = vkGetSwapchainImagesKHR(device, window->swapchain, &count, images);
    if (result != VK_SUCCESS)
        return window_check(result < 0 ? result : VK_ERROR_TOO_MANY_OBJECTS, "get the window's images", error);
    window->image_count = count;
    for (uint32_t i = 0; i < count && result >= 0; i++) {
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = images[i],
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = window->format.format,
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                               .renderPass = window->pass,
                                               .attachmentCount = 1,
                                               .pAttachments = &window->images[i].view,
                                               .width = window->extent.width,
                                               .height = window->extent.height,
                                               .layers = 1};
        VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        result = vkCreateImageView(device, &view, NULL, &window->images[i].view);
        if (result >= 0) result = vkCreateFramebuffer(device, &framebuffer, NULL, &window->images[i].framebuffer);
        if (result >= 0) result = vkCreateSemaphore(device, &semaphore, NULL, &window->images[i].drawn);
    }
    return window_check(result, "prepare the window's images", error);
}

/* Leaves the window outdated if it has no area. */
static bool create_swapchain(Window *window, Error *error) {
    VkSurfaceCapabilitiesKHR can;
    if (!window_check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(window->vulkan.physical_device, window->surface, &can),
                      "inspect the window", error))
        return false;
    window->extent = can.currentExtent.width != UINT32_MAX
                         ? can.currentExtent
                         : (VkExtent2D){(uint32_t)window->width, (uint32_t)window->height};
    if (!window->extent.width || !window->extent.height) return true;
    free_images(window);
    VkSwapchainCreateInfoKHR swapchain = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                          .surface = window->surface,
                                          .minImageCount = can.minImageCount + (can.maxImageCount != can.minImageCount),
                                          .imageFormat = window->format.format,
                                          .imageColorSpace = window->format.colorSpace,
                                          .imageExtent = window->extent,
                                          .imageArrayLayers = 1,
                                          .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                          .preTransform = can.currentTransform,
                                          .compositeAlpha = can.supportedCompositeAlpha &
                                                            -can.supportedCompositeAlpha, /* opaque, if it can be */
                                          .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                          .clipped = VK_TRUE,
                                          .oldSwapchain = window->swapchain};
    window->swapchain = VK_NULL_HANDLE;
    VkResult result = vkCreateSwapchainKHR(window->vulkan.device, &swapchain, NULL, &window->swapchain);
    vkDestroySwapchainKHR(window->vulkan.device, swapchain.oldSwapchain, NULL);
    window->outdated = false;
    return window_check(result, "make the window's swapchain", error) && create_images(window, error);
}

bool window_is_hidden(const Window *window) {
    int width, height;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    return !width || !height || glfwGetWindowAttrib(window->glfw, GLFW_ICONIFIED);
}

float window_pixel_ratio(const Window *window) {
    int width, pixels;
    glfwGetWindowSize(window->glfw, &width, NULL);
    glfwGetFramebufferSize(window->glfw, &pixels, NULL);
    return width && pixels ? (float)pixels / (float)width : 1;
}

bool window_begin_frame(Window *window, GuiInput *input, Error *error) {
    int width, height;
    float scale;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    glfwGetWindowContentScale(window->glfw, &scale, NULL);
    window->outdated |= width != window->width || height != window->height;
    window->damaged = false;
    window->width = width;
    window->height = height;
    if (!commands_wait(window, &window->commands, error) || (window->outdated && !create_swapchain(window, error)))
        return false;
    *input = gui_begin_frame(fmaxf(scale / window_pixel_ratio(window), 0.5f));
    return true;
}

/* The host waits for the image: a semaphore would hold up the renderer's frames on the same queue. */
static VkResult acquire(Window *window, uint32_t *image) {
    VkDevice device = window->vulkan.device;
    VkResult result =
        vkAcquireNextImageKHR(device, window->swapchain, 1000000000, VK_NULL_HANDLE, window->acquired, image);
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR) return result < 0 ? result : VK_ERROR_OUT_OF_DATE_KHR;
    result = vkWaitForFences(device, 1, &window->acquired, VK_TRUE, UINT64_MAX);
    return result < 0 ? result : vkResetFences(device, 1, &window->acquired);
}

static bool draw(Window *window, uint32_t image, Error *error) {
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = window->pass,
                                  .framebuffer = window->images[image].framebuffer,
                                  .renderArea.extent = window->extent,
                                  .clearValueCount = 1,
                                  .pClearValues = &(VkClearValue){.color.float32 = {0.07f, 0.07f, 0.07f, 1}}};
    if (!commands_begin(window, &window->commands, error)) return false;
    vkCmdBeginRenderPass(window->commands.buffer, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vulkan_lock_queue(window->device);
    gui_record(window->commands.buffer);
    vulkan_unlock_queue(window->device);
    vkCmdEndRenderPass(window->commands.buffer);
    return commands_submit(window, &window->commands, window->images[image].drawn, error);
}

bool window_present(Window *window, Error *error) {
    uint32_t image = 0;
    VkResult result = window->outdated ? VK_ERROR_OUT_OF_DATE_KHR : acquire(window, &image);
    if (result >= 0) {
        if (!draw(window, image, error)) return false;
        VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .waitSemaphoreCount = 1,
                                    .pWaitSemaphores = &window->images[image].drawn,
                                    .swapchainCount = 1,
                                    .pSwapchains = &window->swapchain,
                                    .pImageIndices = &image};
        vulkan_lock_queue(window->device);
        result = vkQueuePresentKHR(window->vulkan.queue, &present);
        vulkan_unlock_queue(window->device);
    }
    window->outdated = result == VK_ERROR_OUT_OF_DATE_KHR;
    return window->outdated || window_check(result, "show the window", error);
}

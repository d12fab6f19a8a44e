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

static bool can_present(VulkanHandles vulkan, uint32_t family) {
    return glfwGetPhysicalDevicePresentationSupport(vulkan.instance, vulkan.physical_device, family);
}

/* A present can block its queue, so it never uses the renderer's. If the renderer's device has no other queue that can
 * present, the window gets a device of its own, and frames reach it through the host. */
static bool open_devices(Window *window, DeviceOptions options, Error *error) {
    options.window_extensions = glfwGetRequiredInstanceExtensions(&options.window_extension_count);
    if (!options.window_extensions)
        return fail_in_glfw("find a Vulkan driver that can draw a window, such as Mesa's", error);
    window->render_device = device_open(options, error);
    if (!window->render_device) return false;
    VulkanHandles shared = device_info(window->render_device)->kind == DEVICE_VULKAN
                               ? vulkan_handles(window->render_device)
                               : (VulkanHandles){};
    options.kind = DEVICE_VULKAN;
    options.tracer = TRACER_BVH;
    window->device = shared.spare_queue && can_present(shared, shared.spare_queue_family) ? window->render_device
                                                                                          : device_open(options, error);
    if (!window->device) return FAIL_WITHIN(error, "The window needs a Vulkan driver");
    window->vulkan = vulkan_handles(window->device);
    return true;
}

static SwapchainTarget swapchain_target(const Window *window) {
    VulkanHandles vulkan = window->vulkan;
    bool is_shared = window->device == window->render_device;
    return (SwapchainTarget){window->device,
                             is_shared ? vulkan.spare_queue : vulkan.queue,
                             is_shared ? vulkan.spare_queue_family : vulkan.queue_family,
                             window->surface,
                             window->format,
                             window->pass};
}

/* Frames are already display code values, so the swapchain must not encode them again. */
static bool open_surface(Window *window, Error *error) {
    VulkanHandles vulkan = window->vulkan;
    VkSurfaceFormatKHR formats[128];
    uint32_t count = COUNT_OF(formats);
    VkBool32 supported = VK_FALSE;
    if (!window_check(glfwCreateWindowSurface(vulkan.instance, window->glfw, NULL, &window->surface),
                      "make the window's surface", error) ||
        !window_check(vkGetPhysicalDeviceSurfaceSupportKHR(
                          vulkan.physical_device, swapchain_target(window).present_family, window->surface, &supported),
                      "inspect the window", error) ||
        (supported &&
         !window_check(vkGetPhysicalDeviceSurfaceFormatsKHR(vulkan.physical_device, window->surface, &count, formats),
                       "inspect the window", error)))
        return false;
    for (uint32_t i = 0; supported && i < count; i++) {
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
    return window_check(vkCreateRenderPass(window->vulkan.device, &pass, NULL, &window->pass),
                        "make the window's render pass", error);
}

static bool create_timestamps(Window *window, Error *error) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(window->vulkan.physical_device, &properties);
    window->tick_nanoseconds = properties.limits.timestampPeriod;
    VkQueryPoolCreateInfo pool = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = 2};
    return !properties.limits.timestampComputeAndGraphics ||
           window_check(vkCreateQueryPool(window->vulkan.device, &pool, NULL, &window->timestamps), "make timestamps",
                        error);
}

bool window_open(Window *window, DeviceOptions options, int width, int height, Error *error) {
    return open_glfw_window(window, width, height, error) && open_devices(window, options, error) &&
           open_surface(window, error) && create_pass(window, error) && create_timestamps(window, error) &&
           swapchain_start(&window->swapchain, swapchain_target(window), error) &&
           commands_create(window, &window->commands, error) &&
           (gui_start(window->glfw, window->vulkan, window->pass, font, sizeof font) ||
            FAIL(error, ERROR_DEVICE, "Cannot start Dear ImGui."));
}

bool window_close(Window *window) {
    if (!swapchain_stop(&window->swapchain)) return false;
    if (window->device) {
        VkDevice device = window->vulkan.device;
        gui_stop();
        commands_free(window, &window->commands);
        vkDestroyQueryPool(device, window->timestamps, NULL);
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
    return true;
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

bool window_await_image(Window *window, bool vsync, bool *ready, Error *error) {
    static const double patience_seconds = 0.05; /* after which the caller looks at its events again */
    Swapchain *swapchain = &window->swapchain;
    int width, height;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    SwapchainMode mode = {(uint32_t)width, (uint32_t)height, vsync};
    bool done = swapchain_wait(swapchain, patience_seconds);
    if (done && !swapchain->failed && !(swapchain->acquired && swapchain_modes_match(swapchain->mode, mode))) {
        swapchain_request(swapchain, false, mode);
        done = swapchain_wait(swapchain, patience_seconds);
    }
    *ready = done && swapchain->acquired;
    window->damaged |= !*ready;
    if (!done || !swapchain->failed) return true;
    *error = swapchain->failure;
    return false;
}

static void read_timestamps(Window *window) {
    uint64_t ticks[2];
    if (vkGetQueryPoolResults(window->vulkan.device, window->timestamps, 0, COUNT_OF(ticks), sizeof ticks, ticks,
                              sizeof *ticks, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS &&
        ticks[1] >= ticks[0])
        window->draw_milliseconds = 1e-6 * (double)window->tick_nanoseconds * (double)(ticks[1] - ticks[0]);
}

bool window_begin_frame(Window *window, GuiInput *input, Error *error) {
    float scale;
    glfwGetWindowContentScale(window->glfw, &scale, NULL);
    window->damaged = window->swapchain.is_blank = false;
    bool is_timed = window->commands.pending && window->timestamps;
    if (!commands_wait(window, &window->commands, error)) return false;
    if (is_timed) read_timestamps(window);
    *input = gui_begin_frame(fmaxf(scale / window_pixel_ratio(window), 0.5f));
    return true;
}

static bool draw(Window *window, const SwapchainImage *image, Error *error) {
    VkCommandBuffer commands = window->commands.buffer;
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                  .renderPass = window->pass,
                                  .framebuffer = image->framebuffer,
                                  .renderArea.extent = window->swapchain.extent,
                                  .clearValueCount = 1,
                                  .pClearValues = &(VkClearValue){.color.float32 = {0.07f, 0.07f, 0.07f, 1}}};
    if (!commands_begin(window, &window->commands, error)) return false;
    if (window->timestamps) {
        vkCmdResetQueryPool(commands, window->timestamps, 0, 2);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, window->timestamps, 0);
    }
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vulkan_lock_queue(window->device);
    gui_record(commands);
    vulkan_unlock_queue(window->device);
    vkCmdEndRenderPass(commands);
    if (window->timestamps) vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, window->timestamps, 1);
    return commands_submit(window, &window->commands, image->drawn, error);
}

bool window_present(Window *window, Error *error) {
    if (!draw(window, window->swapchain.acquired, error)) return false;
    swapchain_request(&window->swapchain, true, window->swapchain.mode);
    return true;
}

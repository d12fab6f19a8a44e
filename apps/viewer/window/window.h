/* A GLFW window that Dear ImGui draws in through Vulkan. For the thread that opened it, but for textures. */
#ifndef VIEWER_WINDOW_WINDOW_H
#define VIEWER_WINDOW_WINDOW_H

#include "image/image.h"
#include "viewer/window/gui.h"
#include "viewer/window/swapchain.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

/* One command buffer, with the fence that says when it may be recorded again. */
typedef struct {
    VkCommandPool pool;
    VkCommandBuffer buffer;
    VkFence fence;
    bool pending;
} Commands;

/* Added to a GLFW key. */
enum { WITH_CONTROL = 1 << 16, WITH_SHIFT = 1 << 17 };

/* Zero is closed. Released with window_close, also after a failure. */
typedef struct {
    GLFWwindow *glfw; /* whose user pointer is this struct */
    /* Pressed since they were last taken, each with what was held just then, which a slow frame would miss. */
    int keys[16];
    unsigned key_count;
    char *dropped;         /* the path of a file, until it is taken and freed */
    bool damaged;          /* it must be drawn again */
    Device *device;        /* that draws the window */
    Device *render_device; /* the same only if it has a second queue to present from */
    VulkanHandles vulkan;
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkRenderPass pass;
    Commands commands;
    Swapchain swapchain;
    VkQueryPool timestamps; /* before and after the drawing; NULL if the GPU has none */
    float tick_nanoseconds;
    double draw_milliseconds; /* on the GPU, of the last finished frame */
} Window;

/* A size of 0 takes most of the screen. Opens the device to render on too. */
bool window_open(Window *window, DeviceOptions options, int width, int height, Error *error);
/* Gives false, and frees nothing, if the driver is blocked. The process must then end without running exit handlers. */
bool window_close(Window *window);
bool window_is_hidden(const Window *window);
/* Framebuffer pixels to one of the interface's: above 1 where the window system scales windows itself. */
float window_pixel_ratio(const Window *window);
/* Waits a moment for an image to draw. Only from when `*ready` is set until window_present may this thread use a queue,
 * which filling a texture does. */
bool window_await_image(Window *window, bool vsync, bool *ready, Error *error);
/* Waits for the last frame, after which the textures that it showed may be freed. */
bool window_begin_frame(Window *window, GuiInput *input, Error *error);
/* After gui_end_frame. */
bool window_present(Window *window, Error *error);

/* Fails with ERROR_DEVICE, saying what could not be done, unless `result` is a success. */
bool window_check(VkResult result, const char *doing, Error *error);
bool commands_create(const Window *window, Commands *commands, Error *error);
void commands_free(const Window *window, Commands *commands);
bool commands_wait(const Window *window, Commands *commands, Error *error);
bool commands_begin(const Window *window, Commands *commands, Error *error);
/* `signal` may be VK_NULL_HANDLE. */
bool commands_submit(const Window *window, Commands *commands, VkSemaphore signal, Error *error);

/* An RGBA8 image that the interface can show. One thread at a time fills it, while the window's may show it. That is
 * the window's own thread unless the window shares the renderer's device. */
typedef struct Texture Texture;

Texture *texture_create(const Window *window, uint32_t width, uint32_t height, Error *error);
/* On the window's thread, if it has been shown. */
void texture_free(Texture *texture);
GuiPoint texture_size(const Texture *texture);
/* Each returns once the copy is done. The source has the texture's size, in packed rows. */
bool texture_copy_buffer(Texture *texture, VkBuffer source, Error *error);
bool texture_upload(Texture *texture, const void *pixels, Error *error);
Texture *texture_of_image(const Window *window, const Image *image, Error *error);
/* On the window's thread. */
VkDescriptorSet texture_handle(Texture *texture);

#endif

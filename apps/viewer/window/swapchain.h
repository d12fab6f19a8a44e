/* A window's swapchain, on a thread of its own. Creating a swapchain, acquiring an image and presenting it can each
 * wait for the window system, and for as long as a Wayland window is hidden. Only this thread makes those calls, and it
 * holds no lock meanwhile.
 *
 * The window's thread makes a request, and may use the results, and the present queue, once swapchain_wait says that
 * the request is done. */
#ifndef VIEWER_WINDOW_SWAPCHAIN_H
#define VIEWER_WINDOW_SWAPCHAIN_H

#include "device/vulkan/interop.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SWAPCHAIN_IMAGE_LIMIT = 16 };

typedef struct {
    Device *device; /* that draws the images */
    VkQueue present_queue;
    uint32_t present_family;
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkRenderPass pass;
} SwapchainTarget;

typedef struct {
    uint32_t width, height; /* of the window's framebuffer */
    bool vsync;
} SwapchainMode;

typedef struct {
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore drawn; /* its drawing signals this, and its present waits for it */
} SwapchainImage;

/* Zero is stopped. Released with swapchain_stop, also after a failure. */
typedef struct {
    SwapchainTarget target;
    VulkanHandles vulkan;
    pthread_t thread;
    bool started;
    atomic_bool stopping;
    atomic_bool is_blank; /* it was made anew, and nothing has been drawn since */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool busy, presents, ends; /* the request */
    SwapchainMode wanted;

    /* The results. */
    SwapchainImage *acquired; /* to draw next; NULL if the window has no area */
    SwapchainMode mode;
    VkExtent2D extent;
    double present_milliseconds;
    bool failed;
    Error failure;

    VkSwapchainKHR handle;
    VkFence fence;
    bool outdated;
    uint32_t image_count;
    SwapchainImage images[SWAPCHAIN_IMAGE_LIMIT];
} Swapchain;

static inline bool swapchain_modes_match(SwapchainMode a, SwapchainMode b) {
    return a.width == b.width && a.height == b.height && a.vsync == b.vsync;
}

bool swapchain_start(Swapchain *swapchain, SwapchainTarget target, Error *error);
/* Gives false, and frees nothing, if the thread is blocked in the driver. */
bool swapchain_stop(Swapchain *swapchain);

/* Once the last request is done: presents the acquired image, if `presents`, and acquires one of that mode. */
void swapchain_request(Swapchain *swapchain, bool presents, SwapchainMode mode);
/* Says whether the last request was done within that time. */
bool swapchain_wait(Swapchain *swapchain, double seconds);

#endif

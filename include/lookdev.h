/* Lookdev's C API: open a scene, change it, render it, read its pixels.
 *
 * Threads. Any thread may call any function on a context, also at the same time, except that lookdev_close must come
 * after all the rest. Actions and queries that render nothing never wait for a frame. Calls that render or read
 * pixels take turns. Contexts share the pool of worker threads, and none replaces a file that another
 * has open.
 *
 * Errors. A function that can fail returns LOOKDEV_OK or the error's id, and then, if `error` is not NULL, fills that
 * too. A failed edit changes nothing. The library never prints and never exits. */
#ifndef LOOKDEV_H
#define LOOKDEV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOOKDEV_API __attribute__((visibility("default")))

typedef enum LookdevStatus {
    LOOKDEV_OK,
    LOOKDEV_ERROR_OUT_OF_MEMORY,
    LOOKDEV_ERROR_FILE,        /* cannot be opened, read or written */
    LOOKDEV_ERROR_FORMAT,      /* the content is damaged */
    LOOKDEV_ERROR_UNSUPPORTED, /* valid, but needs what Lookdev lacks */
    LOOKDEV_ERROR_LIMIT,       /* past a stated limit */
    LOOKDEV_ERROR_ARGUMENT,    /* the caller asked for something wrong */
    LOOKDEV_ERROR_DEVICE,      /* the GPU or its driver failed; the project can still be saved */
    LOOKDEV_ERROR_CANCELLED,
    LOOKDEV_ERROR_FORBIDDEN,
    LOOKDEV_ERROR_CONFLICT /* someone else has saved the project meanwhile */
} LookdevStatus;

typedef struct LookdevError {
    LookdevStatus status;
    char message[1024]; /* a sentence that names the file, the place and the cause */
} LookdevError;

typedef enum LookdevDevice {
    LOOKDEV_DEVICE_AUTO, /* a real GPU, else the CPU */
    LOOKDEV_DEVICE_CPU,
    LOOKDEV_DEVICE_VULKAN /* accepts a software driver */
} LookdevDevice;

/* Zero is the default for every field. */
typedef struct LookdevOptions {
    const char *path;        /* a scene or a project; NULL is the built-in preview scene */
    const char *environment; /* an image file or "R,G,B", in place of the default sun and sky */
    uint32_t width, height;  /* both or neither */
    LookdevDevice device;
    /* May be NULL. Called while the scene loads, from any thread, with 0 to 1; returning 0 cancels. */
    int (*progress)(void *user, float fraction);
    void *user;
} LookdevOptions;

typedef struct LookdevContext LookdevContext;

/* Such as "0.2.0". */
LOOKDEV_API const char *lookdev_version(void);

/* `options` may be NULL. Sets `*context`, which lookdev_close releases, or NULL on failure. */
LOOKDEV_API LookdevStatus lookdev_open(const LookdevOptions *options, LookdevContext **context, LookdevError *error);
LOOKDEV_API void lookdev_close(LookdevContext *context);

/* Runs an action, such as "set_material", "undo" or "save_project_as"; "list_actions" describes them all.
 * `params` is a JSON object, or NULL for none. Unless `result` is NULL it receives the answer as JSON, to be released
 * with lookdev_free; after a failure, NULL. */
LOOKDEV_API LookdevStatus lookdev_act(LookdevContext *context, const char *action, const char *params, char **result,
                                      LookdevError *error);
/* The same, and a slow action, such as "render", calls `progress` from any thread with 0 to 1; returning 0 cancels. */
LOOKDEV_API LookdevStatus lookdev_act_with_progress(LookdevContext *context, const char *action, const char *params,
                                                    int (*progress)(void *user, float fraction), void *user,
                                                    char **result, LookdevError *error);
/* Sets one setting by its path: lookdev_set(context, "view.exposure", "1.5", error). */
LOOKDEV_API LookdevStatus lookdev_set(LookdevContext *context, const char *key, const char *value, LookdevError *error);
LOOKDEV_API void lookdev_free(void *memory);

/* Adds `count` samples a pixel to a reference still, or renders `count` frames of an interactive profile. The same
 * calls on the same device give the same picture. */
LOOKDEV_API LookdevStatus lookdev_render(LookdevContext *context, uint32_t count, LookdevError *error);

typedef enum LookdevPixelFormat {
    LOOKDEV_PIXELS_DISPLAY, /* four uint8_t, RGBA, tone-mapped */
    LOOKDEV_PIXELS_LINEAR   /* four floats: radiance and alpha, or a debug view's raw values */
} LookdevPixelFormat;

typedef struct LookdevPixels {
    uint32_t width, height;
    void *data; /* rows from the top, with no padding; released with lookdev_free */
} LookdevPixels;

/* Copies the picture that was last rendered. */
LOOKDEV_API LookdevStatus lookdev_read_pixels(LookdevContext *context, LookdevPixelFormat format, LookdevPixels *pixels,
                                              LookdevError *error);

/* Of the last picture. The action "get_stats" gives much more. */
typedef struct LookdevStats {
    char device[256];
    uint32_t width, height;
    uint32_t samples;      /* in a reference still; else the frames since the last change */
    int converged;         /* more would not change the picture */
    uint64_t frames, rays; /* since the context was opened */
    double frame_milliseconds;
} LookdevStats;

LOOKDEV_API LookdevStats lookdev_stats(LookdevContext *context);

#ifdef __cplusplus
}
#endif

#endif

/* Pictures of scene files, through the C API. */
#ifndef TESTS_IMPORT_RENDERING_H
#define TESTS_IMPORT_RENDERING_H

#include "scenes.h"

#include "lookdev.h"

enum { SHOT_SETTING_LIMIT = 8 };

/* Zero is the default for every member but the path. */
typedef struct {
    const char *path;
    u32 side, samples; /* 32 pixels, and 1 */
    bool on_vulkan;
    const char *view;        /* a debug view */
    f32 distance;            /* if not 0, the camera looks at the origin from so far down -Z, with 45 degrees */
    const char *environment; /* as for --environment */
    const char *settings[SHOT_SETTING_LIMIT][2];
    const char *warning, *no_warning; /* words that the warnings must, and must not, hold after the render */
} Shot;

/* From here, the square from -1 to 1 fills the picture. */
static constexpr f32 SQUARE_DISTANCE = 2.4142f;

/* A reference still, released with image_free. */
Image shot_picture(Shot shot);
vec3 color_at(const Image *image, u32 x, u32 y);
/* Of one cell of a square grid with `side` cells on each side. */
vec3 cell_mean(const Image *image, u32 side, u32 cell);
/* The mean of the whole picture. */
vec3 shot_mean(Shot shot);
/* One pixel of a debug view of the square from -1 to 1. */
vec3 square_pixel(const char *path, const char *view, u32 x, u32 y);

#endif

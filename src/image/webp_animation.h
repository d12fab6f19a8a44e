/* Animated WebP files. */
#ifndef IMAGE_WEBP_ANIMATION_H
#define IMAGE_WEBP_ANIMATION_H

#include "image/image.h"

typedef struct WebpAnimation WebpAnimation;

/* One that loops. Gives NULL on failure; released with webp_animation_free. */
WebpAnimation *webp_animation_create(uint32_t width, uint32_t height, double frames_a_second, Error *error);
void webp_animation_free(WebpAnimation *animation);
/* Compresses a PIXEL_RGBA8 image of that size. */
bool webp_animation_add(WebpAnimation *animation, const Image *frame, Error *error);
/* After at least one frame. No more can be added. */
bool webp_animation_write(WebpAnimation *animation, const char *path, Error *error);

#endif

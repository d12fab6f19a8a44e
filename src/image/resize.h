#ifndef IMAGE_RESIZE_H
#define IMAGE_RESIZE_H

#include "image/image.h"

/* Of an sRGB PIXEL_RGBA8 image. Each new pixel is the mean of the light in the area that it covers. */
bool image_resize(Image *image, uint32_t width, uint32_t height, Error *error);

#endif

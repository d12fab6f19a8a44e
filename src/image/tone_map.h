/* The display transform of the kernels, on the host. */
#ifndef IMAGE_TONE_MAP_H
#define IMAGE_TONE_MAP_H

#include "image/image.h"
#include "kernel/film/tonemap.h"

/* From linear radiance to PIXEL_RGBA8. With `straight_alpha` the colour is first divided by alpha. */
bool image_tone_map(const Image *linear, Display display, bool straight_alpha, Image *result, Error *error);

#endif

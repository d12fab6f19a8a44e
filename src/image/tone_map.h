/* The display transform of the kernels, on the host. */
#ifndef IMAGE_TONE_MAP_H
#define IMAGE_TONE_MAP_H

#include "image/image.h"
#include "kernel/film/tonemap.h"

static inline PixelFormat display_format(Display display) { return display.has_16_bits ? PIXEL_RGBA16 : PIXEL_RGBA8; }

/* image_set_pixel for an image of that format, which rounds 8 bits as the kernels do. */
static inline void image_set_codes(Image *image, size_t index, vec4 codes) {
    if (image->format == PIXEL_RGBA8)
        ((u32 *)image->pixels)[index] = packUnorm4x8(codes);
    else
        image_set_pixel(image, index, codes);
}

/* From linear radiance to code values. With `straight_alpha` the colour is first divided by alpha. */
bool image_tone_map(const Image *linear, Display display, bool straight_alpha, Image *result, Error *error);

#endif

/* Textures on the CPU, filtered as a GPU filters them. */
#ifndef DEVICE_CPU_TEXTURE_H
#define DEVICE_CPU_TEXTURE_H

#include "image/image.h"
#include "math/lang.h"

typedef struct CpuTexture {
    Image image; /* uncompressed; empty if the number is free */
    const void *levels[IMAGE_LEVEL_LIMIT];
    u32 texel_size;
    bool srgb;
} CpuTexture;

/* Takes over `image` and leaves it empty. Released with image_free on its `image`. */
CpuTexture cpu_texture_make(Image *image, bool srgb);

#endif

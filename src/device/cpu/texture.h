/* Textures on the CPU, filtered as a GPU filters them. */
#ifndef DEVICE_CPU_TEXTURE_H
#define DEVICE_CPU_TEXTURE_H

#include "image/image.h"
#include "math/lang.h"

/* A level is kept in strips of so many rows, each column by column. So a cache line holds a tile of 4x4 texels of 8
 * bits, and no level needs padding. */
enum { TEXTURE_STRIP_HEIGHT = 4 };

typedef struct CpuTexture {
    alignas(16) Image image; /* uncompressed, and in strips; empty if the number is free */
    const void *levels[IMAGE_LEVEL_LIMIT];
    u32 texel_size;
    bool srgb;
} CpuTexture;

/* Linear light for each code value, once an sRGB texture has been made. */
extern f32 srgb_table[256];

/* Takes over `image` and leaves it empty, if it succeeds. Released with image_free on its `image`. */
bool cpu_texture_make(CpuTexture *texture, Image *image, bool srgb, Error *error);

#endif

/* The pixel formats of the GPU containers, DDS and KTX2. */
#ifndef IMAGE_FORMATS_STORED_H
#define IMAGE_FORMATS_STORED_H

#include "image/codec.h"

typedef struct {
    uint32_t dxgi[3], vulkan[4];      /* the numbers that name it; 0 where there are fewer */
    char four_cc[2][5];               /* its names in an old DDS header */
    PixelFormat format;               /* as it is held after loading */
    bool is_signed;                   /* of BC4, BC5 and BC6H */
    PackedLayout layout;              /* of pixels that are one word, whose format it decides */
    uint32_t channels, channel_bytes; /* of other uncompressed pixels */
} StoredFormat;

/* Each gives NULL for a format that we do not read. */
const StoredFormat *stored_format_from_dxgi(uint32_t number);
const StoredFormat *stored_format_from_vulkan(uint32_t number);
const StoredFormat *stored_format_from_four_cc(const uint8_t four_cc[4]);

/* The image that a file's levels will fill, with no pixels yet. Only block formats keep more than the first. */
bool stored_plan(const StoredFormat *stored, uint32_t width, uint32_t height, uint32_t level_count, Image *plan,
                 Error *error);
size_t stored_level_bytes(const StoredFormat *stored, const Image *plan, uint32_t level);
void stored_load_level(const StoredFormat *stored, const uint8_t *source, const Image *image, uint32_t level);
/* Call after the last level. */
bool stored_finish(const StoredFormat *stored, Image *image, Error *error);

#endif

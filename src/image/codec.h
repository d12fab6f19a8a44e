/* What the readers and writers of this room share. Their messages leave out the file's name, which files.c adds. */
#ifndef IMAGE_CODEC_H
#define IMAGE_CODEC_H

#include "image/image.h"

#include <string.h>

uint32_t full_level_count(uint32_t width, uint32_t height);
bool check_image_size(uint32_t width, uint32_t height, Error *error);
bool image_create_levels(Image *image, uint32_t width, uint32_t height, PixelFormat format, uint32_t level_count,
                         Error *error);

/* A reader may leave a part of an image behind when it fails; the caller frees it. */
typedef bool Decoder(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error);
Decoder decode_png, decode_jpeg, decode_webp, decode_tga, decode_bmp, decode_hdr, decode_pfm, decode_exr, decode_dds,
    decode_ktx2, decode_tiff, decode_ies;
/* TGA has no signature: this says whether the header is one that it could have. */
bool looks_like_tga(const uint8_t *data, size_t size);
/* Nor have the oldest IES profiles. */
bool looks_like_ies(const uint8_t *data, size_t size);

typedef bool Encoder(const Image *image, Bytes *bytes, Error *error);
Encoder encode_png, encode_webp, encode_jpeg, encode_hdr, encode_pfm, encode_exr;

#define FAIL_CUT_SHORT(error) FAIL(error, ERROR_FORMAT, "The file is cut short.")

/* A little-endian number of at most eight bytes. */
static inline uint64_t read_little(const uint8_t *at, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, at, bytes);
    return value;
}
static inline uint32_t read_u16(const uint8_t *at) { return (uint32_t)read_little(at, 2); }
static inline uint32_t read_u32(const uint8_t *at) { return (uint32_t)read_little(at, 4); }

/* Pixels that are little-endian words with a run of bits for each channel. */
typedef struct {
    uint32_t bytes;    /* 1 to 4 */
    uint32_t masks[4]; /* red, green, blue and alpha; an absent colour reads as 0, and an absent alpha as opaque */
} PackedLayout;

/* PIXEL_RGBA16 if a channel has more than 8 bits, else PIXEL_RGBA8. */
PixelFormat packed_format(PackedLayout layout);
/* Into `pixels` of packed_format. */
void unpack_pixels(PackedLayout layout, const uint8_t *source, size_t count, void *pixels);
void make_opaque(Image *image);
/* Many writers of TGA and BMP leave an alpha channel that they do not use at zero. */
void make_opaque_if_alpha_is_unused(Image *image);

#endif

/* Portable float maps: rows from the bottom, in the byte order that the sign of the header's scale gives. */
#include "base/memory.h"
#include "image/formats/text_header.h"
#include "math/lang.h"

#include <stdio.h>

bool decode_pfm(const uint8_t *data, size_t size, Image *image, ImageNotes *, Error *error) {
    const uint8_t *at = data + 2, *end = data + size;
    size_t channels = data[1] == 'F' ? 3 : 1;
    uint32_t width, height;
    char word[WORD_LIMIT];
    float scale;
    if (!read_size(&at, end, &width) || !read_size(&at, end, &height) || !read_word(&at, end, word) ||
        !parse_float(word, &scale) || scale == 0.0f)
        return FAIL(error, ERROR_FORMAT, "The PFM header does not give a width, a height and a scale.");
    if (!check_image_size(width, height, error)) return false;
    if ((size_t)(end - at) < (size_t)width * height * channels * 4) return FAIL_CUT_SHORT(error);
    if (!image_create(image, width, height, PIXEL_RGBA32F, error)) return false;
    for (size_t y = height; y-- > 0;) {
        vec4 *row = (vec4 *)image->pixels + y * width;
        for (size_t x = 0; x < width; x++, at += 4 * channels) {
            row[x].w = 1.0f;
            for (size_t c = 0; c < 3; c++) {
                uint32_t bits = read_u32(at + (channels == 3 ? 4 * c : 0));
                row[x][c] = uintBitsToFloat(scale > 0.0f ? __builtin_bswap32(bits) : bits) * abs(scale);
            }
        }
    }
    return true;
}

bool encode_pfm(const Image *image, Bytes *bytes, Error *error) {
    enum { HEADER_LIMIT = 64, PIXEL_BYTES = 3 * sizeof(float) };
    if (!ALLOCATE(bytes->at, HEADER_LIMIT + image_pixel_count(image) * PIXEL_BYTES, error)) return false;
    bytes->size = (size_t)snprintf((char *)bytes->at, HEADER_LIMIT, "PF\n%u %u\n-1.0\n", image->width, image->height);
    for (size_t y = image->height; y-- > 0;)
        for (size_t x = 0; x < image->width; x++, bytes->size += PIXEL_BYTES)
            memcpy(bytes->at + bytes->size, (const vec4 *)image->pixels + y * image->width + x, PIXEL_BYTES);
    return true;
}

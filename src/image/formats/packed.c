#include "image/codec.h"

void unpack_pixels(PackedLayout layout, const uint8_t *source, size_t count, uint8_t *rgba) {
    for (int channel = 0; channel < 4; channel++) {
        uint32_t mask = layout.masks[channel], shift = mask ? (uint32_t)__builtin_ctz(mask) : 0;
        uint64_t top = mask >> shift;
        uint8_t *out = rgba + channel;
        if (!mask) {
            for (size_t i = 0; i < count; i++) out[4 * i] = channel == 3 ? 255 : 0;
        } else if (top == 255 && shift % 8 == 0 && shift / 8 < layout.bytes) {
            for (size_t i = 0; i < count; i++) out[4 * i] = source[i * layout.bytes + shift / 8];
        } else {
            for (size_t i = 0; i < count; i++) {
                uint64_t value = (read_little(source + i * layout.bytes, layout.bytes) & mask) >> shift;
                out[4 * i] = (uint8_t)((value * 255 + top / 2) / top);
            }
        }
    }
}

void make_opaque_if_alpha_is_unused(Image *image) {
    uint8_t *rgba = image->pixels;
    size_t count = image_pixel_count(image);
    for (size_t i = 0; i < count; i++)
        if (rgba[4 * i + 3]) return;
    for (size_t i = 0; i < count; i++) rgba[4 * i + 3] = 255;
}

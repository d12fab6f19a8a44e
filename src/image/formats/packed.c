#include "image/codec.h"

PixelFormat packed_format(PackedLayout layout) {
    for (int channel = 0; channel < 4; channel++)
        if (__builtin_popcount(layout.masks[channel]) > 8) return PIXEL_RGBA16;
    return PIXEL_RGBA8;
}

void unpack_pixels(PackedLayout layout, const uint8_t *source, size_t count, void *pixels) {
    bool wide = packed_format(layout) == PIXEL_RGBA16;
    uint64_t full = wide ? UINT16_MAX : UINT8_MAX;
    for (int channel = 0; channel < 4; channel++) {
        uint32_t mask = layout.masks[channel], shift = mask ? (uint32_t)__builtin_ctz(mask) : 0;
        uint64_t top = mask >> shift;
        uint8_t *bytes = (uint8_t *)pixels + channel;
        bool whole_bytes = !wide && top == UINT8_MAX && shift % 8 == 0 && shift / 8 < layout.bytes;
        for (size_t i = 0; whole_bytes && i < count; i++) bytes[4 * i] = source[i * layout.bytes + shift / 8];
        for (size_t i = 0; !whole_bytes && i < count; i++) {
            uint64_t code = channel == 3 ? full : 0;
            if (mask)
                code =
                    (((read_little(source + i * layout.bytes, layout.bytes) & mask) >> shift) * full + top / 2) / top;
            if (wide)
                ((Short4 *)pixels)[i][channel] = (uint16_t)code;
            else
                bytes[4 * i] = (uint8_t)code;
        }
    }
}

void make_opaque(Image *image) {
    for (size_t i = 0; i < image_pixel_count(image); i++) image_set_pixel(image, i, vec4(image_pixel(image, i).xyz, 1));
}

void make_opaque_if_alpha_is_unused(Image *image) {
    for (size_t i = 0; i < image_pixel_count(image); i++)
        if (image_pixel(image, i).w > 0) return;
    make_opaque(image);
}

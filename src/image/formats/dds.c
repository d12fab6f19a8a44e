/* DirectDraw surfaces, with the old header or the DX10 one. Of an array, cube or volume, the first image. */
#include "image/formats/stored.h"

enum { HEADER_SIZE = 128, DX10_HEADER_SIZE = 148 };
enum {
    HEIGHT_AT = 12,
    WIDTH_AT = 16,
    DEPTH_AT = 24,
    LEVELS_AT = 28,
    FLAGS_AT = 80,
    FOUR_CC_AT = 84,
    BITS_AT = 88,
    MASKS_AT = 92,
    CAPS_AT = 112,
    LAYERS_AT = 140,
    ALPHA_MODE_AT = 144
};
enum { HAS_ALPHA = 0x1, ALPHA_ONLY = 0x2, HAS_FOUR_CC = 0x4, YUV = 0x200, LUMINANCE = 0x20000, SIGNED = 0x80000 };

static bool read_masks(const uint8_t *data, StoredFormat *stored, Error *error) {
    uint32_t flags = read_u32(data + FLAGS_AT), bits = read_u32(data + BITS_AT), *masks = stored->layout.masks;
    if (flags & (YUV | SIGNED))
        return FAIL(error, ERROR_UNSUPPORTED, "DDS pixels in YUV or with signs are not supported.");
    if (bits == 0 || bits > 32 || bits % 8)
        return FAIL(error, ERROR_UNSUPPORTED, "DDS pixels of %u bits are not supported.", bits);
    stored->layout.bytes = bits / 8;
    memcpy(masks, data + MASKS_AT, flags & (HAS_ALPHA | ALPHA_ONLY) ? 16 : 12);
    if (!(flags & LUMINANCE)) return true;
    /* Pillow gives masks that lie outside the pixel, and means a byte of grey and then one of alpha. */
    if (bits < 32 && masks[0] >> bits) masks[0] = 0xff;
    if (bits == 16 && masks[3] >> bits) masks[3] = 0xff00;
    masks[1] = masks[2] = masks[0];
    return true;
}

static bool read_format(const uint8_t *data, size_t size, StoredFormat *stored, size_t *start, Error *error) {
    *start = HEADER_SIZE;
    if (!(read_u32(data + FLAGS_AT) & HAS_FOUR_CC)) return read_masks(data, stored, error);
    bool dx10 = memcmp(data + FOUR_CC_AT, "DX10", 4) == 0;
    if (dx10) *start = DX10_HEADER_SIZE;
    if (size < *start) return FAIL_CUT_SHORT(error);
    uint32_t number = read_u32(data + (dx10 ? HEADER_SIZE : FOUR_CC_AT));
    const StoredFormat *found = dx10 ? stored_format_from_dxgi(number) : stored_format_from_four_cc(data + FOUR_CC_AT);
    if (!found)
        return FAIL(error, ERROR_UNSUPPORTED, "The DDS pixel format (%s %u) is not supported.",
                    dx10 ? "DXGI" : "FourCC", number);
    *stored = *found;
    return true;
}

static void note_omissions(const uint8_t *data, bool dx10, ImageNotes *notes) {
    enum { CUBE_MAP = 0x200, ALPHA_MODE_MASK = 7, PREMULTIPLIED = 2 };
    if (read_u32(data + DEPTH_AT) > 1 || (read_u32(data + CAPS_AT) & CUBE_MAP) ||
        (dx10 && read_u32(data + LAYERS_AT) > 1))
        warnings_add(&notes->omissions, "Only the first picture of its cube map, array or volume is read.");
    if (dx10 ? (read_u32(data + ALPHA_MODE_AT) & ALPHA_MODE_MASK) == PREMULTIPLIED
             : !memcmp(data + FOUR_CC_AT, "DXT2", 4) || !memcmp(data + FOUR_CC_AT, "DXT4", 4))
        warnings_add(&notes->omissions, "Its premultiplied alpha is read as straight alpha.");
}

bool decode_dds(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    if (size < HEADER_SIZE) return FAIL_CUT_SHORT(error);
    StoredFormat stored = {};
    size_t start;
    Image plan;
    uint32_t level_count = read_u32(data + DEPTH_AT) > 1 ? 1 : read_u32(data + LEVELS_AT);
    if (!read_format(data, size, &stored, &start, error) ||
        !stored_plan(&stored, read_u32(data + WIDTH_AT), read_u32(data + HEIGHT_AT), level_count, &plan, error))
        return false;
    note_omissions(data, start == DX10_HEADER_SIZE, notes);
    size_t end = start;
    for (uint32_t level = 0; level < plan.level_count; level++) end += stored_level_bytes(&stored, &plan, level);
    if (end > size) return FAIL_CUT_SHORT(error);
    if (!image_create_levels(image, plan.width, plan.height, plan.format, plan.level_count, error)) return false;
    for (uint32_t level = 0; level < plan.level_count; level++) {
        stored_load_level(&stored, data + start, image, level);
        start += stored_level_bytes(&stored, &plan, level);
    }
    return stored_finish(&stored, image, error);
}

/* Windows and OS/2 bitmaps: 1 to 32 bits a pixel, with palettes, bit fields and run-length coding. */
#include "image/formats/metadata.h"

#include <stdlib.h>

enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40, MASKS_AT = FILE_HEADER + INFO_HEADER };
enum { PLAIN, RUNS_8, RUNS_4, BIT_FIELDS, ALPHA_BIT_FIELDS = 6 };

typedef struct {
    uint32_t width, height, bits, compression, start;
    bool top_down;
    PackedLayout layout;
    uint32_t palette[256];
} Header;

static bool read_colors(const uint8_t *data, size_t size, uint32_t header_size, Header *header, Error *error) {
    uint32_t bits = header->bits;
    if (bits <= 8) {
        PackedLayout entry = {header_size == CORE_HEADER ? 3 : 4, {0xff0000, 0xff00, 0xff, 0}};
        size_t count = (size - FILE_HEADER - header_size) / entry.bytes;
        unpack_pixels(entry, data + FILE_HEADER + header_size, count < 1u << bits ? count : 1u << bits,
                      (uint8_t *)header->palette);
    } else if (header->compression == PLAIN) {
        header->layout = bits == 16 ? (PackedLayout){2, {0x7c00, 0x3e0, 0x1f, 0}}
                                    : (PackedLayout){bits / 8, {0xff0000, 0xff00, 0xff, bits == 32 ? 0xff000000 : 0}};
    } else {
        size_t count = header->compression == ALPHA_BIT_FIELDS || header_size >= INFO_HEADER + 16 ? 4 : 3;
        if (size < MASKS_AT + 4 * count) return FAIL_CUT_SHORT(error);
        header->layout.bytes = bits / 8;
        memcpy(header->layout.masks, data + MASKS_AT, 4 * count);
    }
    return true;
}

static bool read_header(const uint8_t *data, size_t size, Header *header, Error *error) {
    if (size < FILE_HEADER + CORE_HEADER) return FAIL_CUT_SHORT(error);
    uint32_t header_size = read_u32(data + FILE_HEADER);
    header->start = read_u32(data + 10);
    if (header_size > size - FILE_HEADER || header->start > size) return FAIL_CUT_SHORT(error);
    if (header_size == CORE_HEADER) {
        header->width = read_u16(data + 18);
        header->height = read_u16(data + 20);
        header->bits = read_u16(data + 24);
    } else if (header_size >= INFO_HEADER) {
        int64_t height = (int32_t)read_u32(data + 22);
        header->width = read_u32(data + 18);
        header->height = (uint32_t)llabs(height);
        header->top_down = height < 0;
        header->bits = read_u16(data + 28);
        header->compression = read_u32(data + 30);
    } else {
        return FAIL(error, ERROR_FORMAT, "No kind of BMP has a header of %u bytes.", header_size);
    }
    uint32_t bits = header->bits, method = header->compression;
    bool direct = bits == 16 || bits == 24 || bits == 32, indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8;
    if (!(method == PLAIN && (direct || indexed)) && !(method == RUNS_8 && bits == 8) &&
        !(method == RUNS_4 && bits == 4) && !((method == BIT_FIELDS || method == ALPHA_BIT_FIELDS) && direct))
        return FAIL(error, ERROR_UNSUPPORTED, "BMP compression %u at %u bits a pixel is not supported.", method, bits);
    return check_image_size(header->width, header->height, error) &&
           read_colors(data, size, header_size, header, error);
}

static uint32_t *row_of(const Header *header, const Image *image, size_t y) {
    size_t row = header->top_down ? y : header->height - 1 - y;
    return (uint32_t *)((uint8_t *)image->pixels + row * header->width * pixel_format_bytes(image->format));
}

static uint32_t palette_color(const Header *header, const uint8_t *indices, size_t x) {
    size_t bit = x * header->bits;
    return header->palette[(indices[bit / 8] >> (8 - header->bits - bit % 8)) & ((1u << header->bits) - 1)];
}

static bool read_runs(const Header *header, const uint8_t *at, const uint8_t *end, Image *image, Error *error) {
    enum { END_OF_ROW, END_OF_IMAGE, SKIP };
    for (size_t x = 0, y = 0; y < header->height;) {
        if (end - at < 2) return FAIL_CUT_SHORT(error);
        const uint8_t *code = at;
        at += 2;
        bool repeats = code[0] > 0;
        if (!repeats && code[1] == END_OF_IMAGE) break;
        if (!repeats && code[1] == END_OF_ROW) {
            x = 0;
            y++;
            continue;
        }
        bool skips = !repeats && code[1] == SKIP;
        size_t length = repeats ? code[0] : code[1], stored = repeats ? 0
                                                              : skips ? 2
                                                                      : (length * header->bits + 15) / 16 * 2;
        if ((size_t)(end - at) < stored) return FAIL_CUT_SHORT(error);
        for (size_t i = 0; !skips && i < length && x + i < header->width; i++)
            row_of(header, image, y)[x + i] =
                repeats ? palette_color(header, code + 1, i % (8 / header->bits)) : palette_color(header, at, i);
        x += skips ? at[0] : length;
        y += skips ? at[1] : 0;
        at += stored;
    }
    return true;
}

static void note_embedded_profile(const uint8_t *data, size_t size, ImageNotes *notes) {
    enum { V5_HEADER = 124, SPACE_AT = 56, PROFILE_AT = 112, PROFILE_SIZE_AT = 116 };
    const uint8_t *header = data + FILE_HEADER;
    if (read_u32(header) < V5_HEADER || memcmp(header + SPACE_AT, "DEBM", 4) != 0) return;
    size_t start = read_u32(header + PROFILE_AT), length = read_u32(header + PROFILE_SIZE_AT);
    if (FILE_HEADER + start + length <= size) note_profile(header + start, length, notes);
}

bool decode_bmp(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    Header header = {};
    if (!read_header(data, size, &header, error)) return false;
    bool coded = header.compression == RUNS_8 || header.compression == RUNS_4;
    size_t row_bits = (size_t)header.width * header.bits, stride = (row_bits + 31) / 32 * 4;
    if (!coded && stride * (header.height - 1) + (row_bits + 7) / 8 > size - header.start) return FAIL_CUT_SHORT(error);
    if (!image_create(image, header.width, header.height, packed_format(header.layout), error)) return false;
    note_embedded_profile(data, size, notes);
    if (coded) return read_runs(&header, data + header.start, data + size, image, error);
    for (size_t y = 0; y < header.height; y++) {
        const uint8_t *source = data + header.start + y * stride;
        uint32_t *row = row_of(&header, image, y);
        if (header.bits > 8) unpack_pixels(header.layout, source, header.width, (uint8_t *)row);
        for (size_t x = 0; header.bits <= 8 && x < header.width; x++) row[x] = palette_color(&header, source, x);
    }
    make_opaque_if_alpha_is_unused(image);
    return true;
}

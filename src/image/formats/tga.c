/* Truevision TGA: colour-mapped, true-colour and grey, each plain or run-length coded. */
#include "base/memory.h"
#include "image/formats/metadata.h"

enum { HEADER_SIZE = 18, MAPPED = 1, TRUE_COLOR = 2, GREY = 3, RUN_LENGTH = 8, LONGEST_RUN = 128 };
enum { ALPHA_BITS = 0x0f, RIGHT_TO_LEFT = 0x10, TOP_TO_BOTTOM = 0x20 };

typedef struct {
    uint32_t kind, bits, descriptor, width, height;
    uint32_t map_first, map_count, map_bits;
    bool coded;
} Header;

static Header read_header(const uint8_t *data) {
    return (Header){.kind = data[2] & ~(uint32_t)RUN_LENGTH,
                    .bits = data[16],
                    .descriptor = data[17],
                    .width = read_u16(data + 12),
                    .height = read_u16(data + 14),
                    .map_first = read_u16(data + 3),
                    .map_count = data[1] ? read_u16(data + 5) : 0,
                    .map_bits = data[7],
                    .coded = data[2] & RUN_LENGTH};
}

static bool is_color_depth(uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

bool looks_like_tga(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE || data[1] > 1) return false;
    Header header = read_header(data);
    if (header.kind == TRUE_COLOR) return is_color_depth(header.bits);
    if (header.bits != 8 && header.bits != 16) return false;
    return header.kind == GREY || (header.kind == MAPPED && is_color_depth(header.map_bits));
}

static PackedLayout color_layout(const Header *header, uint32_t bits) {
    if (header->kind == GREY) return (PackedLayout){bits / 8, {0xff, 0xff, 0xff, bits == 16 ? 0xff00 : 0}};
    if (bits <= 16) return (PackedLayout){2, {0x7c00, 0x3e0, 0x1f, header->descriptor & ALPHA_BITS ? 0x8000 : 0}};
    return (PackedLayout){bits / 8, {0xff0000, 0xff00, 0xff, bits == 32 ? 0xff000000 : 0}};
}

static bool expand_runs(const uint8_t *at, const uint8_t *end, size_t bytes, size_t count, uint8_t *out, Error *error) {
    while (count) {
        if (at == end) return FAIL_CUT_SHORT(error);
        bool repeats = *at & 0x80;
        size_t length = (*at++ & 0x7fu) + 1;
        if (length > count) length = count;
        size_t stored = repeats ? bytes : length * bytes;
        if ((size_t)(end - at) < stored) return FAIL_CUT_SHORT(error);
        for (size_t done = 0; done < length * bytes; done += stored) memcpy(out + done, at, stored);
        at += stored;
        out += length * bytes;
        count -= length;
    }
    return true;
}

static bool convert_row(const Header *header, const uint8_t *map, const uint8_t *source, uint32_t *row, Error *error) {
    size_t width = header->width, bytes = (header->bits + 7) / 8;
    if (header->kind != MAPPED) unpack_pixels(color_layout(header, header->bits), source, width, (uint8_t *)row);
    for (size_t x = 0; header->kind == MAPPED && x < width; x++) {
        uint64_t index = read_little(source + x * bytes, bytes) - header->map_first;
        if (index >= header->map_count) return FAIL(error, ERROR_FORMAT, "A pixel lies outside the TGA colour map.");
        PackedLayout layout = color_layout(header, header->map_bits);
        unpack_pixels(layout, map + index * layout.bytes, 1, (uint8_t *)&row[x]);
    }
    for (size_t x = 0; (header->descriptor & RIGHT_TO_LEFT) && x < width / 2; x++) {
        uint32_t left = row[x];
        row[x] = row[width - 1 - x];
        row[width - 1 - x] = left;
    }
    return true;
}

/* Version 2 ends with the place of an area that says what alpha and the code values mean. */
static void apply_extension_area(const uint8_t *data, size_t size, Image *image, ImageNotes *notes) {
    enum { FOOTER_SIZE = 26, AREA_SIZE = 495, GAMMA_AT = 478, ALPHA_KIND_AT = 494 };
    enum { ALPHA_IGNORED = 1, ALPHA_RETAINED, ALPHA_STRAIGHT, ALPHA_PREMULTIPLIED };
    static const char signature[] = "TRUEVISION-XFILE.";
    if (size < FOOTER_SIZE || memcmp(data + size - sizeof signature, signature, sizeof signature) != 0) return;
    size_t start = read_u32(data + size - FOOTER_SIZE);
    if (!start || start + AREA_SIZE > size) return;
    const uint8_t *area = data + start;
    if (area[ALPHA_KIND_AT] == ALPHA_IGNORED || area[ALPHA_KIND_AT] == ALPHA_RETAINED) make_opaque(image);
    if (area[ALPHA_KIND_AT] == ALPHA_PREMULTIPLIED) unpremultiply_codes(image);
    f32 gamma = ratio(f32(read_u16(area + GAMMA_AT)), f32(read_u16(area + GAMMA_AT + 2)));
    if (gamma > 0 && abs(gamma - 2.2f) > 0.05f) NOTE_COLOR_TAG(notes, "gamma of %.3g", gamma);
}

bool decode_tga(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    Header header = read_header(data);
    size_t bytes = (header.bits + 7) / 8, count = (size_t)header.width * header.height;
    size_t map_start = HEADER_SIZE + data[0], start = map_start + header.map_count * ((header.map_bits + 7) / 8);
    if (!check_image_size(header.width, header.height, error)) return false;
    if (start + (header.coded ? count / LONGEST_RUN * (bytes + 1) : count * bytes) > size) return FAIL_CUT_SHORT(error);
    uint8_t *expanded = NULL;
    bool ok = image_create(image, header.width, header.height, PIXEL_RGBA8, error) &&
              (!header.coded || (ALLOCATE(expanded, count * bytes, error) &&
                                 expand_runs(data + start, data + size, bytes, count, expanded, error)));
    const uint8_t *source = header.coded ? expanded : data + start;
    for (size_t y = 0; ok && y < header.height; y++) {
        size_t row = header.descriptor & TOP_TO_BOTTOM ? y : header.height - 1 - y;
        ok = convert_row(&header, data + map_start, source + y * header.width * bytes,
                         (uint32_t *)image->pixels + row * header.width, error);
    }
    free(expanded);
    if (ok) make_opaque_if_alpha_is_unused(image);
    if (ok) apply_extension_area(data, size, image, notes);
    return ok;
}

/* KTX 2.0 textures in a Vulkan format, plain or supercompressed with Zstandard or zlib. */
#include "base/memory.h"
#include "image/formats/metadata.h"
#include "image/formats/stored.h"

#include <libdeflate.h>
#include <zstd.h>

enum {
    FORMAT_AT = 12,
    WIDTH_AT = 20,
    HEIGHT_AT = 24,
    DEPTH_AT = 28,
    LAYERS_AT = 32,
    FACES_AT = 36,
    LEVELS_AT = 40,
    SCHEME_AT = 44,
    DESCRIPTOR_AT = 48,
    KEYS_AT = 56
};
enum { LEVEL_INDEX_AT = 80, LEVEL_ENTRY_SIZE = 24 };
enum { SCHEME_NONE, SCHEME_BASIS, SCHEME_ZSTANDARD, SCHEME_ZLIB };

static bool inflate_level(uint32_t scheme, const uint8_t *source, size_t size, uint8_t *out, size_t wanted) {
    if (scheme == SCHEME_ZSTANDARD) return ZSTD_decompress(out, wanted, source, size) == wanted;
    struct libdeflate_decompressor *zlib = libdeflate_alloc_decompressor();
    bool ok = zlib && libdeflate_zlib_decompress(zlib, source, size, out, wanted, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(zlib);
    return ok;
}

static bool load_level(const uint8_t *data, size_t size, const StoredFormat *stored, Image *image, uint32_t level,
                       Error *error) {
    size_t entry = LEVEL_INDEX_AT + level * LEVEL_ENTRY_SIZE, wanted = stored_level_bytes(stored, image, level);
    if (size < entry + LEVEL_ENTRY_SIZE) return FAIL_CUT_SHORT(error);
    uint64_t start = read_little(data + entry, 8), length = read_little(data + entry + 8, 8);
    uint32_t scheme = read_u32(data + SCHEME_AT);
    if (start > size || length > size - start || (scheme == SCHEME_NONE && length < wanted))
        return FAIL_CUT_SHORT(error);
    uint8_t *inflated = NULL;
    bool ok = scheme == SCHEME_NONE ||
              (ALLOCATE(inflated, wanted, error) && (inflate_level(scheme, data + start, length, inflated, wanted) ||
                                                     FAIL(error, ERROR_FORMAT, "KTX2 level %u is damaged.", level)));
    if (ok) stored_load_level(stored, inflated ? inflated : data + start, image, level);
    free(inflated);
    return ok;
}

static void note_descriptor(const uint8_t *data, size_t size, const Image *image, ImageNotes *notes) {
    enum { PRIMARIES_AT = 13, TRANSFER_AT, FLAGS_AT, REC709 = 1, SRGB = 2, PREMULTIPLIED = 1 };
    size_t start = read_u32(data + DESCRIPTOR_AT);
    if (!start || start + FLAGS_AT >= size) return;
    const uint8_t *descriptor = data + start;
    bool floats = image->format == PIXEL_RGBA32F || image->format == PIXEL_BC6H;
    if (descriptor[PRIMARIES_AT] > REC709 || (!floats && descriptor[TRANSFER_AT] && descriptor[TRANSFER_AT] != SRGB))
        NOTE_COLOR_TAG(notes, "colour space (primaries %u, transfer function %u)", descriptor[PRIMARIES_AT],
                       descriptor[TRANSFER_AT]);
    if (descriptor[FLAGS_AT] & PREMULTIPLIED)
        warnings_add(&notes->omissions, "Its premultiplied alpha is read as straight alpha.");
}

/* Notes a key whose value is neither `usual` nor the start of it. */
static void note_key(const uint8_t *data, size_t size, const char *key, const char *usual, ImageNotes *notes) {
    size_t start = read_u32(data + KEYS_AT), end = start + read_u32(data + KEYS_AT + 4);
    const char *value = end <= size ? memmem(data + start, end - start, key, strlen(key) + 1) : NULL;
    if (!value) return;
    value += strlen(key) + 1;
    size_t length = strnlen(value, (size_t)((const char *)data + end - value));
    if (strncmp(value, usual, length) != 0)
        warnings_add(&notes->omissions, "Its %s \"%.*s\" is ignored.", key, (int)(length < 8 ? length : 8), value);
}

bool decode_ktx2(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    if (size < LEVEL_INDEX_AT) return FAIL_CUT_SHORT(error);
    if (memcmp(data + 5, "20", 2) != 0) return FAIL(error, ERROR_UNSUPPORTED, "Only version 2 of KTX is supported.");
    uint32_t number = read_u32(data + FORMAT_AT), scheme = read_u32(data + SCHEME_AT);
    if (number == 0 || scheme == SCHEME_BASIS)
        return FAIL(error, ERROR_UNSUPPORTED, "Basis Universal textures (ETC1S and UASTC) are not supported.");
    const StoredFormat *stored = stored_format_from_vulkan(number);
    if (!stored || scheme > SCHEME_ZLIB)
        return FAIL(error, ERROR_UNSUPPORTED, "KTX2 with Vulkan format %u and supercompression %u is not supported.",
                    number, scheme);
    if (read_u32(data + DEPTH_AT) > 1 || read_u32(data + LAYERS_AT) > 1 || read_u32(data + FACES_AT) > 1)
        return FAIL(error, ERROR_UNSUPPORTED, "KTX2 arrays, cubes and volumes are not supported.");
    uint32_t height = read_u32(data + HEIGHT_AT); /* 0 for a one-dimensional texture */
    Image plan;
    if (!stored_plan(stored, read_u32(data + WIDTH_AT), height ? height : 1, read_u32(data + LEVELS_AT), &plan,
                     error) ||
        !image_create_levels(image, plan.width, plan.height, plan.format, plan.level_count, error))
        return false;
    for (uint32_t level = 0; level < plan.level_count; level++)
        if (!load_level(data, size, stored, image, level, error)) return false;
    note_descriptor(data, size, image, notes);
    note_key(data, size, "KTXorientation", "rd", notes);
    note_key(data, size, "KTXswizzle", "rgba", notes);
    return stored_finish(stored, image, error);
}

/* KTX 2.0 textures in a Vulkan format, plain or supercompressed with Zstandard or zlib. */
#include "base/memory.h"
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
    SCHEME_AT = 44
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

bool decode_ktx2(const uint8_t *data, size_t size, Image *image, ImageNotes *, Error *error) {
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
    return stored_finish(stored, image, error);
}

#include "import/text.h"

#include "base/memory.h"
#include "import/budgets.h"
#include "math/lang.h"

#include <libdeflate.h>
#include <string.h>

static bool expand_gzip(const char *path, Bytes packed, Bytes *bytes, Error *error) {
    u32 size;
    memcpy(&size, packed.at + packed.size - sizeof size, sizeof size);
    enum libdeflate_result result = LIBDEFLATE_BAD_DATA;
    size_t used = 0;
    if (size / DEFLATE_BEST_RATIO <= packed.size) {
        if (!ALLOCATE(bytes->at, (size_t)size + 1, error)) return FAIL_WITHIN(error, "%s", path);
        struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
        if (!decompressor) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to expand %s.", path);
        result = libdeflate_gzip_decompress_ex(decompressor, packed.at, packed.size, bytes->at, size, &used, NULL);
        libdeflate_free_decompressor(decompressor);
    }
    bytes->size = size;
    return (result == LIBDEFLATE_SUCCESS && used == packed.size) ||
           FAIL(error, ERROR_FORMAT, "%s: The gzip data is damaged, has several members, or expands past %zu bytes.",
                path, DECOMPRESSED_SIZE_LIMIT);
}

bool read_expanded(const char *path, const Roots *roots, Bytes *bytes, Error *error) {
    if (!file_read(path, roots, FILE_SIZE_LIMIT, bytes, error)) return false;
    if (bytes->size < 4 || memcmp(bytes->at, "\x1f\x8b", 2) != 0) return true;
    Bytes packed = *bytes;
    *bytes = (Bytes){};
    bool ok = expand_gzip(path, packed, bytes, error);
    free(packed.at);
    if (ok) return true;
    free(bytes->at);
    *bytes = (Bytes){};
    return false;
}

/* The value of a base64 digit, of either alphabet; -1 for any other byte. */
static int base64_value(char digit) {
    if (digit >= 'A' && digit <= 'Z') return digit - 'A';
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9') return digit - '0' + 52;
    return digit == '+' || digit == '-' ? 62 : digit == '/' || digit == '_' ? 63 : -1;
}

bool decode_base64(Bytes *data) {
    u32 bits = 0, bit_count = 0;
    data->size = 0;
    for (const char *digit = (const char *)data->at; *digit && *digit != '='; digit++) {
        int value = base64_value(*digit);
        if (value < 0 && !strchr(" \t\r\n", *digit)) return false;
        if (value < 0) continue;
        bits = (bits << 6 | u32(value)) & 0xffff;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        data->at[data->size++] = (uint8_t)(bits >> bit_count);
    }
    return true;
}

#include "output/stamp.h"

#include "base/memory.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

static const uint64_t largest_stamp = 999999999999; /* of twelve digits */
enum { PNG_HEADER_END = 33 };

#define LEAD "Rendered by Lookdev, stamp "
#define PFM_LEAD "-1.0000000000000000" /* what follows is lost even in double precision */
#define DIGITS "%012" PRIu64           /* as many as readers of PFM files take */

enum { HEADER_LIMIT = 8192, INSERT_LIMIT = 96 };

uint64_t stamp_of(uint64_t hash) { return hash % largest_stamp + 1; }

ExrAttribute stamp_attribute(uint64_t stamp, StampText *storage) {
    snprintf(storage->text, sizeof storage->text, LEAD DIGITS, stamp);
    return (ExrAttribute){"comments", .text = storage->text};
}

/* Bytes to put into an encoded file. */
typedef struct {
    size_t place, size;
    char bytes[INSERT_LIMIT];
} Insert;

static void put_big_endian(char *at, uint32_t value) { memcpy(at, &(uint32_t){__builtin_bswap32(value)}, 4); }

/* A tEXt chunk, after the signature and IHDR. */
static Insert png_insert(const char *text) {
    Insert insert = {.place = PNG_HEADER_END};
    size_t length = (size_t)snprintf(insert.bytes + 4, INSERT_LIMIT - 8, "tEXtComment%c%s", 0, text);
    put_big_endian(insert.bytes, (uint32_t)length - 4);
    put_big_endian(insert.bytes + 4 + length, libdeflate_crc32(0, insert.bytes + 4, length));
    insert.size = length + 8;
    return insert;
}

/* A COM segment, after the first segment, which JFIF wants to be its own. */
static Insert jpeg_insert(Bytes file, const char *text) {
    Insert insert = {.place = 4 + ((size_t)file.at[4] << 8 | file.at[5])};
    insert.size = (size_t)snprintf(insert.bytes, INSERT_LIMIT, "\xff\xfe%c%c%s", 0, (int)strlen(text) + 2, text);
    return insert;
}

static Insert insert_for(const char *path, Bytes file, uint64_t stamp) {
    StampText storage;
    const char *text = stamp_attribute(stamp, &storage).text;
    Insert insert = {};
    if (path_has_suffix(path, ".png")) return png_insert(text);
    if (path_has_suffix(path, ".jpg") || path_has_suffix(path, ".jpeg")) return jpeg_insert(file, text);
    if (path_has_suffix(path, ".hdr")) {
        insert.place = strcspn((const char *)file.at, "\n") + 1;
        insert.size = (size_t)snprintf(insert.bytes, INSERT_LIMIT, "# %s\n", text);
    } else if (path_has_suffix(path, ".pfm") && stamp) {
        const char *start = (const char *)file.at, *rest = &PFM_LEAD[strlen("-1.0")];
        insert.place = strcspn(start, "-") + strlen("-1.0");
        insert.size = (size_t)snprintf(insert.bytes, INSERT_LIMIT, "%s" DIGITS, rest, stamp);
    }
    return insert;
}

bool stamped_image_write(const char *path, const Image *image, uint64_t stamp, Error *error) {
    Bytes file;
    if (!image_encode(path, image, &file, error)) return false;
    Insert insert = insert_for(path, file, stamp);
    uint8_t *stamped;
    bool ok = ALLOCATE(stamped, file.size + insert.size, error);
    if (ok) {
        memcpy(stamped, file.at, insert.place);
        memcpy(stamped + insert.place, insert.bytes, insert.size);
        memcpy(stamped + insert.place + insert.size, file.at + insert.place, file.size - insert.place);
    }
    free(file.at);
    ok = ok && file_write(path, stamped, file.size + insert.size, error);
    free(stamped);
    return ok;
}

bool mark_read(const char *path, Mark *mark, Error *error) {
    enum { DIGIT_COUNT = 12 };
    char header[HEADER_LIMIT + DIGIT_COUNT] = "", digits[DIGIT_COUNT + 1] = "";
    size_t size = HEADER_LIMIT;
    *mark = (Mark){};
    if (!file_exists(path)) return true;
    if (!file_read_start(path, header, &size, error)) return false;
    const char *lead = path_has_suffix(path, ".pfm") ? PFM_LEAD : LEAD,
               *found = memmem(header, size, lead, strlen(lead));
    if (found) memcpy(digits, found + strlen(lead), DIGIT_COUNT);
    *mark = (Mark){.is_foreign = size && !found, .stamp = strtoull(digits, NULL, 10)};
    return true;
}

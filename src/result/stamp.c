#include "result/stamp.h"

#include "base/memory.h"

#include <inttypes.h>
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

/* Starts the header's bytes with the stamp, and gives their place in the encoded file. */
static size_t insert_stamp(const char *path, Bytes file, uint64_t stamp, HeaderBytes *header) {
    StampText storage;
    const char *text = stamp_attribute(stamp, &storage).text, *start = (const char *)file.at;
    if (path_has_suffix(path, ".png")) {
        char chunk[INSERT_LIMIT];
        header_add_png_chunk(header, "tEXt", chunk, (size_t)snprintf(chunk, sizeof chunk, "Comment%c%s", 0, text));
        return PNG_HEADER_END;
    }
    if (path_has_suffix(path, ".jpg") || path_has_suffix(path, ".jpeg")) {
        /* A COM segment, after the first segment, which JFIF wants to be its own. */
        header->size = (size_t)snprintf(header->bytes, INSERT_LIMIT, "\xff\xfe%c%c%s", 0, (int)strlen(text) + 2, text);
        return 4 + ((size_t)file.at[4] << 8 | file.at[5]);
    }
    if (path_has_suffix(path, ".hdr")) {
        header->size = (size_t)snprintf(header->bytes, INSERT_LIMIT, "# %s\n", text);
        return strcspn(start, "\n") + 1;
    }
    if (!path_has_suffix(path, ".pfm") || !stamp) return 0;
    header->size = (size_t)snprintf(header->bytes, INSERT_LIMIT, "%s" DIGITS, &PFM_LEAD[strlen("-1.0")], stamp);
    return strcspn(start, "-") + strlen("-1.0");
}

bool stamped_image_encode(const char *path, const Image *image, uint64_t stamp, ColorTags tags, Bytes *bytes,
                          Error *error) {
    Bytes file;
    *bytes = (Bytes){};
    if (!image_encode(path, image, &file, error)) return false;
    HeaderBytes insert = {};
    size_t place = insert_stamp(path, file, stamp, &insert);
    uint8_t *stamped = NULL;
    bool ok = header_add_color_tags(&insert, path, tags, error) && ALLOCATE(stamped, file.size + insert.size, error);
    if (ok) {
        memcpy(stamped, file.at, place);
        memcpy(stamped + place, insert.bytes, insert.size);
        memcpy(stamped + place + insert.size, file.at + place, file.size - place);
        *bytes = (Bytes){stamped, file.size + insert.size};
    }
    free(file.at);
    return ok;
}

bool stamped_image_write(const char *path, const Image *image, uint64_t stamp, ColorTags tags, Error *error) {
    Bytes bytes;
    bool ok =
        stamped_image_encode(path, image, stamp, tags, &bytes, error) && file_write(path, bytes.at, bytes.size, error);
    free(bytes.at);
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

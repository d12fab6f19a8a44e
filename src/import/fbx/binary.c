/* Binary FBX. A record says where it ends, and its children follow its values. One of zeros ends a list. */
#include "import/fbx/document.h"

#include <string.h>

enum { VERSION_OFFSET = 23, FIRST_WIDE_VERSION = 7500 };

typedef struct {
    FbxDocument *document;
    size_t offset;
    size_t word_size; /* of a record's offsets and counts */
    bool cut_short;
} Reader;

/* Gives NULL, and sets `cut_short`, past the end of the file. */
static char *take_bytes(Reader *reader, size_t size) {
    reader->cut_short |= reader->offset + size > reader->document->file.size;
    if (reader->cut_short) return NULL;
    reader->offset += size;
    return (char *)reader->document->file.at + reader->offset - size;
}

static uint64_t take_integer(Reader *reader, size_t size) {
    uint64_t value = 0;
    const char *bytes = take_bytes(reader, size);
    if (bytes) memcpy(&value, bytes, size);
    return value;
}

/* Moves the text back by one byte, over its length, to make room for a zero byte. */
static char *take_text(Reader *reader, size_t size) {
    char *text = take_bytes(reader, size);
    if (!text) return "";
    memmove(text - 1, text, size);
    text--;
    text[size] = '\0';
    return text;
}

static bool fail_damaged(const Reader *reader, Error *error) {
    return FAIL(error, ERROR_FORMAT, "The file cannot be parsed: it is cut short or damaged at byte %zu.",
                reader->offset);
}

static bool take_array(Reader *reader, char type, FbxValue *value, Error *error) {
    *value = (FbxValue){.kind = FBX_BINARY_ARRAY, .element_type = type, .element_count = u32(take_integer(reader, 4))};
    value->deflated = take_integer(reader, 4);
    value->size = take_integer(reader, 4);
    value->data = take_bytes(reader, value->size);
    size_t expanded = value->element_count * fbx_element_size(type);
    reader->document->expanded_size += expanded;
    if (expanded / DEFLATE_BEST_RATIO > value->size || reader->document->expanded_size > DECOMPRESSED_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its arrays claim more than they can hold, or expand past %zu bytes.",
                    DECOMPRESSED_SIZE_LIMIT);
    return value->deflated || expanded == value->size || fail_damaged(reader, error);
}

static FbxValue integer_value(int64_t integer) { return (FbxValue){.number = (double)integer, .integer = integer}; }

static bool take_value(Reader *reader, FbxValue *value, Error *error) {
    char type = (char)take_integer(reader, 1);
    *value = (FbxValue){};
    switch (type) {
    case 'B':
    case 'C':
    case 'Z': *value = integer_value((int8_t)take_integer(reader, 1)); return true;
    case 'Y': *value = integer_value((int16_t)take_integer(reader, 2)); return true;
    case 'I': *value = integer_value((int32_t)take_integer(reader, 4)); return true;
    case 'L': *value = integer_value((int64_t)take_integer(reader, 8)); return true;
    case 'F': value->number = uintBitsToFloat(u32(take_integer(reader, 4))); return true;
    case 'D': value->number = __builtin_bit_cast(double, take_integer(reader, 8)); return true;
    case 'R':
    case 'S':
        *value = (FbxValue){.kind = FBX_TEXT, .size = take_integer(reader, 4)};
        value->data = take_text(reader, value->size);
        return true;
    default:
        return type && strchr("bcilfd", type) ? take_array(reader, type, value, error) : fail_damaged(reader, error);
    }
}

static bool read_records(Reader *reader, size_t list_end, int depth, Error *error) {
    FbxDocument *document = reader->document;
    while (reader->offset < list_end) {
        uint64_t end = take_integer(reader, reader->word_size), value_count = take_integer(reader, reader->word_size);
        take_bytes(reader, reader->word_size);
        const char *name = take_text(reader, take_integer(reader, 1));
        if (reader->cut_short || end > list_end) return fail_damaged(reader, error);
        if (!end) return true;
        size_t index = document->records.count;
        if (!fbx_open_record(document, name, depth, error)) return false;
        for (FbxValue value; value_count > 0; value_count--)
            if (!take_value(reader, &value, error) || !fbx_add_value(document, value, error)) return false;
        if (!read_records(reader, end, depth + 1, error)) return false;
        if (reader->cut_short || reader->offset > end) return fail_damaged(reader, error);
        reader->offset = end;
        document->records.at[index].end = u32(document->records.count);
    }
    return true;
}

bool fbx_parse_binary(FbxDocument *document, Error *error) {
    Reader reader = {.document = document};
    take_bytes(&reader, VERSION_OFFSET);
    document->version = u32(take_integer(&reader, 4));
    reader.word_size = document->version >= FIRST_WIDE_VERSION ? 8 : 4;
    return reader.cut_short ? fail_damaged(&reader, error) : read_records(&reader, document->file.size, 1, error);
}

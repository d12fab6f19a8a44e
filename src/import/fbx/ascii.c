/* FBX as text: `Name: value, value { children }`, where an array is `*count { a: number, number }`. */
#include "import/fbx/document.h"
#include "import/lines.h"

#include <string.h>

typedef struct {
    FbxDocument *document;
    char *at;
} Reader;

static bool fail_at(const Reader *reader, const char *cause, Error *error) {
    size_t line = 1;
    for (const char *at = (const char *)reader->document->file.at; at < reader->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return FAIL(error, ERROR_FORMAT, "line %zu: The file cannot be parsed: %s.", line,
                *reader->at ? cause : "it is cut short");
}

/* Passes blanks, commas and comments, and gives the next letter. */
static char peek(Reader *reader) {
    for (;;) {
        reader->at += strspn(reader->at, " \t\r\n,");
        if (*reader->at != ';') return *reader->at;
        reader->at += strcspn(reader->at, "\r\n");
    }
}

static size_t word_length(const Reader *reader) { return strcspn(reader->at, " \t\r\n,;:{}\""); }

static bool read_text(Reader *reader, FbxValue *value, Error *error) {
    char *end = strchr(reader->at + 1, '"');
    if (!end) return fail_at(reader, "a quote is not closed", error);
    *value = (FbxValue){.kind = FBX_TEXT, .data = reader->at + 1, .size = (size_t)(end - reader->at - 1)};
    *end = '\0';
    reader->at = end + 1;
    return true;
}

/* The numbers are parsed when they are needed. */
static bool read_array(Reader *reader, FbxValue *value, Error *error) {
    unsigned long count = strtoul(reader->at + 1, &reader->at, 10);
    if (peek(reader) != '{') return fail_at(reader, "an array has no braces", error);
    reader->at++;
    if (peek(reader) == 'a' && reader->at[1] == ':') reader->at += 2;
    char *end = strchrnul(reader->at, '}');
    if (!*end || count > (size_t)(end - reader->at))
        return fail_at(reader, "an array is shorter than it declares", error);
    *value = (FbxValue){.kind = FBX_TEXT_ARRAY, .element_count = u32(count), .data = reader->at};
    reader->at = end + 1;
    return true;
}

/* A bare word is a truth value, such as Y or T. */
static bool read_number(Reader *reader, FbxValue *value, Error *error) {
    size_t length = word_length(reader);
    char *end = NULL;
    *value = (FbxValue){.number = parse_number(reader->at, &end), .integer = strtoll(reader->at, NULL, 10)};
    if (end == reader->at) value->number = *end == 'Y' || *end == 'T';
    if (!length || (end > reader->at && end < reader->at + length && *end != '#'))
        return fail_at(reader, "a number is damaged", error);
    reader->at += length;
    return true;
}

static bool read_values(Reader *reader, Error *error) {
    for (char next; (next = peek(reader)) && next != '{' && next != '}' && reader->at[word_length(reader)] != ':';) {
        FbxValue value = {};
        if (!(next == '"'   ? read_text
              : next == '*' ? read_array
                            : read_number)(reader, &value, error) ||
            !fbx_add_value(reader->document, value, error))
            return false;
    }
    return true;
}

static bool read_records(Reader *reader, int depth, Error *error) {
    FbxDocument *document = reader->document;
    while (peek(reader) && *reader->at != '}') {
        char *name = reader->at, *colon = name + word_length(reader);
        if (*colon != ':') return fail_at(reader, "a name and a colon are expected", error);
        *colon = '\0';
        reader->at = colon + 1;
        size_t index = document->records.count;
        if (!fbx_open_record(document, name, depth, error) || !read_values(reader, error)) return false;
        if (*reader->at != '{') continue;
        reader->at++;
        if (!read_records(reader, depth + 1, error)) return false;
        if (*reader->at != '}') return fail_at(reader, "a block is not closed", error);
        reader->at++;
        document->records.at[index].end = u32(document->records.count);
    }
    return true;
}

bool fbx_parse_ascii(FbxDocument *document, Error *error) {
    Lines lines;
    if (!lines_start(&lines, document->file, error)) return false;
    Reader reader = {document, lines.next};
    return read_records(&reader, 1, error) && (!*reader.at || fail_at(&reader, "a brace closes no block", error));
}

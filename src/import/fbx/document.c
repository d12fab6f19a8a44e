#include "import/fbx/document.h"

#include <libdeflate.h>
#include <string.h>

enum { OLDEST_VERSION = 7000 };

bool fbx_open_record(FbxDocument *document, const char *name, int depth, Error *error) {
    if (depth > NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its blocks are nested past the limit of %d.", NESTING_LIMIT);
    FbxRecord record = {name, u32(document->values.count), 0, u32(document->records.count + 1)};
    return ARRAY_PUSH(&document->records, error, record);
}

bool fbx_add_value(FbxDocument *document, FbxValue value, Error *error) {
    document->records.at[document->records.count - 1].value_count++;
    return ARRAY_PUSH(&document->values, error, value);
}

bool fbx_parse(FbxDocument *document, Bytes file, Error *error) {
    static const char magic[] = "Kaydara FBX Binary";
    *document = (FbxDocument){.file = file, .binary = strncmp((const char *)file.at, magic, strlen(magic)) == 0};
    if (!fbx_open_record(document, "", 0, error) ||
        !(document->binary ? fbx_parse_binary : fbx_parse_ascii)(document, error))
        return false;
    const FbxRecord *root = document->records.at;
    document->records.at[0].end = u32(document->records.count);
    double stated = fbx_child_number(document, fbx_find(document, root, "FBXHeaderExtension"), "FBXVersion", 0);
    if (!document->binary && stated > 0 && stated < NONE) document->version = u32(stated);
    if (document->version && document->version < OLDEST_VERSION)
        return FAIL(error, ERROR_UNSUPPORTED,
                    "It is FBX version %u.%u, and only version 7 is read. Export it again as FBX 2011 or later, or "
                    "convert it with Autodesk's FBX Converter.",
                    document->version / 1000, document->version % 1000 / 100);
    return fbx_find(document, root, "Objects") ||
           FAIL(error, ERROR_FORMAT, "It has no \"Objects\", so it is not FBX or is cut short.");
}

void fbx_document_free(FbxDocument *document) {
    free(document->file.at);
    free(document->records.at);
    free(document->values.at);
}

const FbxRecord *fbx_next(const FbxDocument *document, const FbxRecord *parent, const FbxRecord *previous) {
    if (!parent) return NULL;
    const FbxRecord *next = previous ? document->records.at + previous->end : parent + 1;
    return next < document->records.at + parent->end ? next : NULL;
}

const FbxRecord *fbx_find(const FbxDocument *document, const FbxRecord *parent, const char *name) {
    FBX_EACH_CHILD(child, document, parent) {
        if (strcmp(child->name, name) == 0) return child;
    }
    return NULL;
}

FbxValue fbx_value(const FbxDocument *document, const FbxRecord *record, u32 index) {
    return record && index < record->value_count ? document->values.at[record->first_value + index] : (FbxValue){};
}

const char *fbx_text(const FbxDocument *document, const FbxRecord *record, u32 index) {
    FbxValue value = fbx_value(document, record, index);
    return value.kind == FBX_TEXT ? value.data : "";
}

const char *fbx_child_text(const FbxDocument *document, const FbxRecord *parent, const char *name) {
    return fbx_text(document, fbx_find(document, parent, name), 0);
}

double fbx_child_number(const FbxDocument *document, const FbxRecord *parent, const char *name, double fallback) {
    const FbxRecord *child = fbx_find(document, parent, name);
    return child && child->value_count ? fbx_value(document, child, 0).number : fallback;
}

static bool read_text_array(FbxValue array, double *numbers, Error *error) {
    static const char separators[] = ", \t\r\n";
    char *at = array.data;
    for (u32 i = 0; i < array.element_count; i++) {
        char *start = at + strspn(at, separators);
        numbers[i] = parse_number(start, &at);
        if (at == start)
            return FAIL(error, ERROR_FORMAT, "Number %u of %u is missing or damaged.", i + 1, array.element_count);
        if (*at == '#') { /* 1.#IND, as Windows prints what is not a number */
            numbers[i] = NAN;
            at += strcspn(at, ",}");
        }
    }
    return at[strspn(at, separators)] == '}' ||
           FAIL(error, ERROR_FORMAT, "It has more than the %u numbers that it declares.", array.element_count);
}

static bool inflate_array(FbxValue array, void *elements, Error *error) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to expand it.");
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, array.data, array.size, elements,
                                   array.element_count * fbx_element_size(array.element_type), NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS || FAIL(error, ERROR_FORMAT, "Its compressed data is damaged.");
}

/* Goes backward, so that the elements may lie in `numbers` itself. */
static void widen(const char *elements, char type, size_t count, double *numbers) {
    size_t size = fbx_element_size(type);
    for (size_t i = count; i-- > 0;) {
        union {
            int32_t i;
            int64_t l;
            float f;
            double d;
        } element = {.l = 0};
        memcpy(&element, elements + i * size, size);
        numbers[i] = type == 'd' ? element.d : type == 'f' ? element.f : type == 'l' ? (double)element.l : element.i;
    }
}

static bool read_array(FbxValue array, double *numbers, Error *error) {
    if (array.kind == FBX_TEXT_ARRAY) return read_text_array(array, numbers, error);
    if (array.deflated && !inflate_array(array, numbers, error)) return false;
    widen(array.deflated ? (const char *)numbers : array.data, array.element_type, array.element_count, numbers);
    return true;
}

bool fbx_child_array(const FbxDocument *document, const FbxRecord *parent, const char *name, Numbers *numbers,
                     Error *error) {
    const FbxRecord *child = fbx_find(document, parent, name);
    FbxValue first = fbx_value(document, child, 0);
    numbers->count = 0;
    for (u32 i = 0; child && first.kind == FBX_NUMBER && i < child->value_count; i++)
        if (!ARRAY_PUSH(numbers, error, fbx_value(document, child, i).number)) return false;
    if (!first.element_count) return true;
    if (!ARRAY_RESERVE(numbers, first.element_count, error) || !read_array(first, numbers->at, error))
        return FAIL_WITHIN(error, "\"%s\"", name);
    numbers->count = first.element_count;
    return true;
}

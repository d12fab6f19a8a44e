/* From XML to a tree of elements, through Expat. */
#include "import/materialx/materialx.h"

#include <expat.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { DOCUMENT_SIZE_LIMIT = 64 << 20, NAME_SIZE_LIMIT = 500 };

const char *element_attribute(const MaterialX *document, u32 element, const char *name) {
    if (element == NONE) return NULL;
    for (char **word = document->elements.at[element].words + 1; *word; word += 2)
        if (strcmp(*word, name) == 0) return *word[1] ? word[1] : NULL;
    return NULL;
}

typedef struct {
    char at[NAME_SIZE_LIMIT + 16];
} ChildKey;

static ChildKey child_key(u32 parent, const char *name) {
    ChildKey key;
    snprintf(key.at, sizeof key.at, "%u/%s", parent, name);
    return key;
}

u32 element_child(const MaterialX *document, u32 parent, const char *name) {
    return name && parent != NONE ? names_find(&document->children, child_key(parent, name).at) : NONE;
}

bool element_is(const MaterialX *document, u32 element, const char *tag) {
    return element != NONE && strcmp(document->elements.at[element].words[0], tag) == 0;
}

static void free_element(Element *element) { free(element->words); }
static void free_file(char **file) { free(*file); }

void materialx_free(MaterialX *document) {
    ARRAY_FREE_EACH(&document->elements, free_element);
    ARRAY_FREE_EACH(&document->files, free_file);
    ARRAY_FREE(&document->materials);
    names_free(&document->children);
    names_free(&document->definitions);
}

typedef struct {
    Importer *importer;
    MaterialX *document;
    XML_Parser parser;
    const char *file;
    u32 open, depth, include_depth;
    Error *error;
    bool failed;
} Parsing;

/* In one allocation. */
static char **copy_words(const char *tag, const char **attributes, Error *error) {
    size_t count = 1, size = strlen(tag) + 1;
    for (; attributes[count - 1]; count++) size += strlen(attributes[count - 1]) + 1;
    char **words = memory_allocate((count + 1) * sizeof *words + size, 1, error);
    if (!words) return NULL;
    char *end = (char *)(words + count + 1);
    for (size_t i = 0; i < count; i++) end = stpcpy(words[i] = end, i ? attributes[i - 1] : tag) + 1;
    return words;
}

static bool add_element(Parsing *parsing, const char *tag, const char **attributes, Error *error) {
    MaterialX *document = parsing->document;
    u32 index = u32(document->elements.count), parent = parsing->open;
    Element element = {copy_words(tag, attributes, error),
                       parent,
                       NONE,
                       NONE,
                       NONE,
                       parsing->file,
                       u32(XML_GetCurrentLineNumber(parsing->parser))};
    if (!element.words || !ARRAY_PUSH(&document->elements, error, element)) {
        free(element.words);
        return false;
    }
    parsing->open = index;
    if (parent == NONE) return true;
    Element *outer = &document->elements.at[parent];
    *(outer->last_child == NONE ? &outer->first_child : &document->elements.at[outer->last_child].next) = index;
    outer->last_child = index;
    const char *name = element_attribute(document, index, "name");
    if (name && strlen(name) > NAME_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "A name is past the limit of %d bytes.", NAME_SIZE_LIMIT);
    return !name || names_set(&document->children, child_key(parent, name).at, index, error);
}

static bool parse_text(Parsing parsing, const char *path, const char *text, size_t size, Error *error);

/* A file is included once. One that is missing is taken for a part of the standard library, which is built in. */
static bool include(const Parsing *parsing, const char *reference, Error *error) {
    Importer *importer = parsing->importer;
    if (parsing->include_depth == INCLUDE_DEPTH_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its includes are nested past the limit of %d.", INCLUDE_DEPTH_LIMIT);
    char *folder = path_folder(parsing->file, error);
    char *path = folder ? path_locate_cached(&importer->folders, folder, reference, error) : NULL;
    char *resolved = path ? path_resolve(path, error) : NULL;
    bool ok = resolved && roots_check(importer->options.roots, resolved, error), wanted = ok && file_exists(resolved);
    if (ok && !wanted) importer_warn(importer, "%s: The included file %s is missing.", parsing->file, reference);
    for (size_t i = 0; wanted && i < parsing->document->files.count; i++)
        wanted = strcmp(parsing->document->files.at[i], resolved) != 0;
    Bytes text = {};
    Parsing inner = {importer, parsing->document, .open = NONE, .include_depth = parsing->include_depth + 1};
    ok = ok && (!wanted || (importer_read_file(importer, resolved, &text, error) &&
                            parse_text(inner, resolved, (const char *)text.at, text.size, error)));
    free(text.at);
    free(resolved);
    free(path);
    free(folder);
    return ok;
}

static bool open_element(Parsing *parsing, const char *tag, const char **attributes, Error *error) {
    if (++parsing->depth > NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "Its elements are nested past the limit of %d.", NESTING_LIMIT);
    if (parsing->depth == 1 && strcmp(tag, "materialx") != 0)
        return FAIL(error, ERROR_FORMAT, "It is no MaterialX document, since it starts with <%.40s>.", tag);
    if (parsing->depth == 1 && parsing->include_depth) {
        parsing->open = 0;
        return true;
    }
    if (!add_element(parsing, tag, attributes, error)) return false;
    const char *reference = element_attribute(parsing->document, parsing->open, "href");
    return strcmp(tag, "xi:include") != 0 || !reference || include(parsing, reference, error);
}

static void stop(Parsing *parsing) {
    parsing->failed = true;
    XML_StopParser(parsing->parser, XML_FALSE);
}

static void on_start(void *context, const char *tag, const char **attributes) {
    Parsing *parsing = context;
    if (!parsing->failed && !open_element(parsing, tag, attributes, parsing->error)) stop(parsing);
}

static void on_end(void *context, const char *) {
    Parsing *parsing = context;
    if (parsing->failed) return;
    parsing->depth--;
    parsing->open = parsing->document->elements.at[parsing->open].parent;
}

static void on_document_type(void *context, const char *, const char *, const char *, int has_declarations) {
    Parsing *parsing = context;
    if (!has_declarations) return;
    error_set(parsing->error, ERROR_UNSUPPORTED, "It declares XML entities or a DTD, which MaterialX does not use.");
    stop(parsing);
}

/* MaterialX leaves the < of a file name's token unescaped, which XML forbids. */
static bool feed(XML_Parser parser, const char *text, const char *end) {
    for (const char *at = text; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        size_t left = (size_t)(end - at);
        if (!(left >= 6 && strncasecmp(at, "<UDIM>", 6) == 0) && !(left >= 8 && strncasecmp(at, "<UVTILE>", 8) == 0))
            continue;
        if (!XML_Parse(parser, text, (int)(at - text), XML_FALSE) || !XML_Parse(parser, "&lt;", 4, XML_FALSE))
            return false;
        text = at + 1;
    }
    return XML_Parse(parser, text, (int)(end - text), XML_TRUE);
}

static bool parse_text(Parsing parsing, const char *path, const char *text, size_t size, Error *error) {
    if (size > DOCUMENT_SIZE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "%s is past the limit of %d MiB.", path, DOCUMENT_SIZE_LIMIT >> 20);
    char *file = text_copy(path, error);
    if (!file || !ARRAY_PUSH(&parsing.document->files, error, file)) {
        free(file);
        return false;
    }
    parsing.file = file;
    parsing.error = error;
    parsing.parser = XML_ParserCreate(NULL);
    if (!parsing.parser) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to read %s.", path);
    XML_SetUserData(parsing.parser, &parsing);
    XML_SetElementHandler(parsing.parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(parsing.parser, on_document_type);
    bool ok = feed(parsing.parser, text, text + size) && !parsing.failed;
    if (!ok && !parsing.failed)
        error_set(error, ERROR_FORMAT, "Its XML is damaged: %s.", XML_ErrorString(XML_GetErrorCode(parsing.parser)));
    if (!ok) error_prefix(error, "%s:%lu", path, XML_GetCurrentLineNumber(parsing.parser));
    XML_ParserFree(parsing.parser);
    return ok;
}

bool materialx_parse(Importer *importer, const char *path, const char *text, size_t size, MaterialX *document,
                     Error *error) {
    return parse_text((Parsing){importer, document, .open = NONE}, path, text, size, error) &&
           materialx_survey(document, error);
}

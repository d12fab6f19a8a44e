/* Loading OpenUSD, serving it files, and asking it about the stage. */
#include "base/folders.h"
#include "base/hash.h"
#include "base/platform/process.h"
#include "import/maps/maps.h"
#include "import/usd/usd.h"

#include <stdarg.h>
#include <stdio.h>

static constexpr double LARGEST_NUMBER = 1e12;
enum { COMPOSED_SPEC_LIMIT = 5000000, EXPANDED_SPEC_LIMIT = 50000000 };

static const UsdModule *load_module(Error *error) {
    void *library = module_open("usd", error);
    const UsdModule *module = library ? library_find(library, USD_MODULE_SYMBOL, error) : NULL;
    if (!module) error_prefix(error, "The USD reader cannot be loaded");
    return module;
}

static void *note_fault(Usd *usd, void *result, const Error *error) {
    if (!result && (!usd->fault.id || error->id == ERROR_OUT_OF_MEMORY)) usd->fault = *error;
    return result;
}

static char *locate(void *context, const char *anchor, const char *reference) {
    Usd *usd = context;
    Error error;
    char *folder = path_folder(anchor, &error);
    char *path = folder ? path_locate_cached(&usd->importer->folders, folder, reference, &error) : NULL;
    char *absolute = path ? path_absolute(path, &error) : NULL;
    free(path);
    free(folder);
    if (absolute &&
        path_has_suffix(absolute, ".usdz")) /* OpenUSD knows a package only by its suffix in small letters */
        memcpy(absolute + strlen(absolute) - strlen(".usdz"), ".usdz", sizeof ".usdz");
    return note_fault(usd, absolute, &error);
}

static char *read_file(void *context, const char *path, size_t *size) {
    Usd *usd = context;
    Error error;
    Bytes bytes;
    char *found = importer_locate(usd->importer, path, &error);
    bool ok = found && importer_read_file(usd->importer, found, &bytes, &error);
    free(found);
    if (!ok) return note_fault(usd, NULL, &error);
    size_t mark = byte_order_mark_size(bytes);
    *size = bytes.size - mark;
    return memmove(bytes.at, bytes.at + mark, *size + 1);
}

static char *translate(void *context, const char *path, const char *text, size_t size) {
    Error error;
    return note_fault(context, usd_materialx_layer(context, path, text, size, &error), &error);
}

/* Its first line, without the address of the stage. */
static int line_length(const char *text) {
    const char *address = strstr(text, " (instantiating stage");
    size_t length = strcspn(text, "\n");
    return (int)(address && address < text + length ? (size_t)(address - text) : length);
}

static void pass_on_warning(void *context, const char *message) {
    const Usd *usd = context;
    if (usd->is_first_walk)
        importer_warn(usd->importer, "%s: %.*s", usd->importer->path, line_length(message), message);
}

bool usd_check(Usd *usd, Error *error) {
    UsdValue faults = usd_ask(usd, QUERY_FAULTS, "/", NULL);
    Error fault = usd->fault;
    usd->fault.id = ERROR_NONE;
    if (usd->out_of_memory) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to read the stage.");
    if (fault.id && (faults.count || fault.id == ERROR_OUT_OF_MEMORY))
        return FAIL(error, fault.id, "%s", fault.message);
    if (!faults.count) return true;
    char message[sizeof error->message];
    bool has_cause = *faults.texts[0] && strncmp(faults.texts[0], "Failed to open layer", 20) != 0;
    snprintf(message, sizeof message, "%s", has_cause ? faults.texts[0] : "It is damaged, or no USD file.");
    for (char *end = message; (end = strpbrk(end, "\n\t"));) *end = ' ';
    return FAIL(error, ERROR_FORMAT, "%s", message);
}

bool usd_open(Usd *usd, Error *error) {
    char *path = locate(usd, usd->importer->path, path_name(usd->importer->path));
    if (!path) *error = usd->fault;
    usd->module = path ? load_module(error) : NULL;
    usd->host = (UsdHost){usd, locate, read_file, translate, pass_on_warning};
    UsdSpecCounts specs = {};
    usd->out_of_memory = usd->module && !usd->module->open(&usd->host, path, &specs);
    free(path);
    if (!usd->module) return false;
    if (specs.composed > COMPOSED_SPEC_LIMIT || specs.expanded > EXPANDED_SPEC_LIMIT)
        return FAIL(
            error, ERROR_LIMIT,
            "Its references multiply to %.3g prim specs, or %.3g with instances expanded. The limits are %d and %d.",
            specs.composed, specs.expanded, COMPOSED_SPEC_LIMIT, EXPANDED_SPEC_LIMIT);
    usd->out_of_memory = usd->out_of_memory || !usd->module->compose();
    return usd_check(usd, error);
}

void usd_close(Usd *usd) {
    if (usd->module) usd->module->close();
}

void usd_warn(const Usd *usd, const char *prim, const char *format, ...) {
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    importer_warn(usd->importer, "%s: %.300s: %s", usd->importer->path, prim, text);
}

static UsdValue ask(Usd *usd, UsdQuestion question) {
    UsdValue answer = {};
    usd->out_of_memory = usd->out_of_memory || !usd->module->ask(&question, &answer);
    return usd->out_of_memory ? (UsdValue){} : answer;
}

UsdValue usd_ask_at(Usd *usd, UsdQuery query, const char *prim, const char *name, double time) {
    return ask(usd, (UsdQuestion){query, prim, name, NULL, time});
}

UsdValue usd_ask(Usd *usd, UsdQuery query, const char *prim, const char *name) {
    return usd_ask_at(usd, query, prim, name, usd->start);
}

UsdValue usd_metadata(Usd *usd, const char *prim, const char *name, const char *key) {
    return ask(usd, (UsdQuestion){QUERY_METADATA, prim, name, key, 0});
}

UsdValue usd_numbers(Usd *usd, const char *prim, const char *name, size_t width) {
    UsdValue value = usd_ask(usd, QUERY_VALUE, prim, name);
    return value.width == width ? value : (UsdValue){};
}

UsdValue usd_texts(Usd *usd, const char *prim, const char *name) { return usd_numbers(usd, prim, name, 0); }

double value_number(UsdValue value, double fallback) {
    return value.count && value.width && fabs(value.numbers[0]) < LARGEST_NUMBER ? value.numbers[0] : fallback;
}

const char *value_text(UsdValue value, const char *fallback) {
    return value.count && value.texts ? value.texts[0] : fallback;
}

f32 usd_number(Usd *usd, const char *prim, const char *name, f32 fallback) {
    return f32(value_number(usd_ask(usd, QUERY_VALUE, prim, name), fallback));
}

const char *usd_text(Usd *usd, const char *prim, const char *name, const char *fallback) {
    return value_text(usd_ask(usd, QUERY_VALUE, prim, name), fallback);
}

bool usd_text_is(Usd *usd, const char *prim, const char *name, const char *text) {
    return strcmp(usd_text(usd, prim, name, ""), text) == 0;
}

u32 value_index(UsdValue value, size_t position, size_t count) {
    bool fits =
        position < value.count * value.width && value.numbers[position] >= 0 && value.numbers[position] < (double)count;
    return fits ? u32(value.numbers[position]) : NONE;
}

u32 value_find(UsdValue value, const char *text) {
    for (u32 i = 0; value.texts && i < value.count; i++)
        if (strcmp(value.texts[i], text) == 0) return i;
    return NONE;
}

uint64_t usd_hash_attributes(Usd *usd, uint64_t hash, const char *prim, bool placing) {
    UsdValue names = usd_ask(usd, QUERY_ATTRIBUTES, prim, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.texts[i];
        if (placing == (strncmp(name, "xformOp", 7) == 0 || strcmp(name, "visibility") == 0))
            hash = hash_text(hash_text(hash, name), value_text(usd_ask(usd, QUERY_ORIGIN, prim, name), ""));
    }
    return hash;
}

typedef struct {
    char at[24];
} Key;

static Key key_of(char kind, uint64_t hash) {
    Key key;
    snprintf(key.at, sizeof key.at, "%c%llx", kind, (unsigned long long)hash);
    return key;
}

u32 usd_find(const Usd *usd, char kind, uint64_t hash) { return names_find(&usd->known, key_of(kind, hash).at); }

bool usd_remember(Usd *usd, char kind, uint64_t hash, u32 index, Error *error) {
    return names_set(&usd->known, key_of(kind, hash).at, index, error);
}

bool usd_add_image(Usd *usd, const char *path, u32 *image, Error *error) {
    Importer *importer = usd->importer;
    *image = names_find(&importer->images, path);
    if (*image != NONE) return true;
    size_t size = 0;
    const char *data = path_has_suffix(path, "]") ? usd->module->read(path, &size) : NULL;
    if (!data) return maps_add_image(importer, importer->folder, path, image, error);
    Bytes bytes = {memory_allocate(size + 1, 1, error), size};
    if (bytes.at) memcpy(bytes.at, data, size);
    return bytes.at && importer_add_image_bytes(importer, path, bytes, image, error) &&
           names_set(&importer->images, path, *image, error);
}

#include "color/config.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/platform/process.h"
#include "base/symbol.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>

enum { FILE_SIZE_LIMIT = 256 << 20 };

typedef struct Loaded {
    ColorFile file;
    ColorFileKind kind;
    uint64_t content; /* a hash of the file, and of the roots */
    Roots roots;      /* a copy; with none, every folder is allowed */
    struct Loaded *older;
} Loaded;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Loaded *newest;

static const char *config_from_environment(void) {
    const char *name = getenv("OCIO");
    return name ? name : "";
}

bool color_config_is_chosen(u32 path) { return path || *config_from_environment(); }

/* OpenColorIO takes NaN for a number in the tables that are plain rows of them. */
static bool check_table_numbers(const char *path, const char *text, Error *error) {
    if (!path_has_suffix(path, ".cube") && !path_has_suffix(path, ".spi1d") && !path_has_suffix(path, ".spi3d"))
        return true;
    for (u32 line = 1; *(text += strspn(text, " \t\r"));) {
        size_t length = strcspn(text, " \t\r\n");
        if (*text == '#' || strncasecmp(text, "TITLE", strlen("TITLE")) == 0)
            length = strcspn(text, "\n");
        else if (strncasecmp(text + (*text == '-' || *text == '+'), "nan", strlen("nan")) == 0)
            return FAIL(error, ERROR_FORMAT, "%s: line %u: Expected a number, but found NaN.", path, line);
        line += *text == '\n';
        text += length ? length : 1;
    }
    return true;
}

static char *read_for_module(const void *context, const char *path, size_t *size, OcioMessage *message) {
    const Roots *roots = &((const Loaded *)context)->roots;
    Error error;
    Bytes bytes = {};
    if (!file_read(path, roots->at ? roots : NULL, FILE_SIZE_LIMIT, &bytes, &error) ||
        !check_table_numbers(path, (const char *)bytes.at + byte_order_mark_size(bytes), &error)) {
        free(bytes.at);
        snprintf(message->text, sizeof message->text, "%.800s", error.message);
        return NULL;
    }
    size_t mark = byte_order_mark_size(bytes);
    *size = bytes.size - mark;
    return memmove(bytes.at, bytes.at + mark, *size);
}

static bool copy_roots(const Roots *roots, Roots *copy, Error *error) {
    if (!roots) return true;
    if (!ALLOCATE(copy->at, roots->count + 1, error)) return false;
    for (; copy->count < roots->count; copy->count++)
        if (!(copy->at[copy->count] = text_copy(roots->at[copy->count], error))) return false;
    return true;
}

static bool open_in_module(Loaded *loaded, Bytes bytes, Error *error) {
    ColorFile *file = &loaded->file;
    void *library = module_open("ocio", error);
    file->module = library ? library_find(library, OCIO_MODULE_SYMBOL, error) : NULL;
    if (!file->module) return FAIL_WITHIN(error, "OpenColorIO cannot be loaded");
    OcioMessage message;
    OcioFiles files = {loaded, file_exists, read_for_module};
    bool is_text = bytes.at && !path_has_suffix(file->path, ".ocioz");
    if (loaded->kind == COLOR_TABLE)
        file->steps = file->module->table(file->path, files, &message);
    else
        file->config = file->module->open(file->path, is_text ? (char *)bytes.at : NULL, files, &message);
    if (file->steps || file->config) return true;
    bool is_named = strncmp(message.text, file->path, strlen(file->path)) == 0;
    return is_named ? FAIL(error, ERROR_FORMAT, "%s", message.text)
                    : FAIL(error, ERROR_FORMAT, "%s: %s", file->path, message.text);
}

static Loaded *find(ColorFileKind kind, const char *path) {
    Loaded *loaded = newest;
    while (loaded && (loaded->kind != kind || strcmp(loaded->file.path, path) != 0)) loaded = loaded->older;
    return loaded;
}

static const ColorFile *load(ColorFileKind kind, const char *path, const Roots *roots, Error *error) {
    Bytes bytes = {};
    if (!(kind == COLOR_CONFIG && is_built_in_config(path)) && !file_read(path, roots, FILE_SIZE_LIMIT, &bytes, error))
        return NULL;
    uint64_t content = hash_bytes(0, bytes.at, bytes.size);
    for (size_t i = 0; bytes.at && roots && i < roots->count; i++) content = hash_text(content, roots->at[i]);
    Loaded *loaded = find(kind, path);
    if ((!loaded || loaded->content != content) && ALLOCATE(loaded, 1, error)) {
        *loaded = (Loaded){{.path = path}, kind, content, .older = newest};
        if (copy_roots(roots, &loaded->roots, error) && open_in_module(loaded, bytes, error)) {
            newest = loaded;
        } else {
            for (size_t i = 0; i < loaded->roots.count; i++) free(loaded->roots.at[i]);
            free(loaded->roots.at);
            free(loaded);
            loaded = NULL;
        }
    }
    free(bytes.at);
    return loaded ? &loaded->file : NULL;
}

const ColorFile *color_file_load(ColorFileKind kind, u32 path, const Roots *roots, Error *error) {
    pthread_mutex_lock(&lock);
    const ColorFile *file = load(kind, symbol_text(path), roots, error);
    pthread_mutex_unlock(&lock);
    return file;
}

const ColorFile *color_file(ColorFileKind kind, u32 path, Error *error) {
    bool is_from_environment = !path && *config_from_environment();
    if (!path && !symbol_create(is_from_environment ? config_from_environment() : DEFAULT_CONFIG, &path, error))
        return NULL;
    pthread_mutex_lock(&lock);
    const Loaded *loaded = find(kind, symbol_text(path));
    const ColorFile *file = loaded ? &loaded->file : load(kind, symbol_text(path), NULL, error);
    pthread_mutex_unlock(&lock);
    if (!file && is_from_environment) error_prefix(error, "$OCIO");
    return file;
}

static json_t *list_names(const ColorFile *config, OcioList list, const char *display) {
    json_t *names = json_array();
    const char *name;
    for (int i = 0; (name = config->module->name(config->config, list, display, i)); i++)
        names = json_plus(names, json_text(name));
    return names;
}

json_t *color_config_describe(const ColorFile *config) {
    json_t *displays = json_array();
    const char *name;
    for (int i = 0; (name = config->module->name(config->config, OCIO_DISPLAYS, "", i)); i++)
        displays = json_plus(
            displays, json_pack("{s:o, s:o}", "name", json_text(name), "views", list_names(config, OCIO_VIEWS, name)));
    return json_pack("{s:o, s:o, s:o, s:o}", "config", json_text(config->path), "displays", displays, "looks",
                     list_names(config, OCIO_LOOKS, ""), "colorSpaces", list_names(config, OCIO_SPACES, ""));
}

/* True, with the error set, if the list lacks the name. */
static bool lacks(const ColorFile *config, OcioList list, const char *display, const char *wanted, Error *error) {
    static const char *const nouns[] = {
        [OCIO_SPACES] = "colour space", [OCIO_DISPLAYS] = "display", [OCIO_VIEWS] = "view", [OCIO_LOOKS] = "look"};
    char names[700] = "";
    const char *name;
    bool is_cut = false;
    if (list == OCIO_SPACES && config->module->has_space(config->config, wanted))
        return false; /* aliases and roles too */
    for (int i = 0; *wanted && (name = config->module->name(config->config, list, display, i)); i++) {
        if (strcasecmp(name, wanted) == 0) return false;
        is_cut |= strlen(names) + strlen(name) + sizeof ", \"\"" > sizeof names;
        if (!is_cut) snprintf(names + strlen(names), sizeof names - strlen(names), "%s\"%s\"", i ? ", " : "", name);
    }
    if (*wanted)
        error_set(error, ERROR_ARGUMENT, "%s has no %s \"%s\". It has %s%s.", config->path, nouns[list], wanted,
                  *names ? names : "none", is_cut ? " and more" : "");
    return *wanted;
}

OcioSteps *color_config_chain(const ColorFile *config, OcioChain chain, Error *error) {
    OcioMessage message;
    OcioSteps *steps = config->module->chain(config->config, chain, &message);
    if (!steps && !lacks(config, OCIO_DISPLAYS, "", chain.display, error) &&
        !lacks(config, OCIO_VIEWS, chain.display, chain.view, error) &&
        !lacks(config, OCIO_LOOKS, "", chain.look, error) &&
        !lacks(config, OCIO_SPACES, "", *chain.source ? chain.source : chain.target, error))
        error_set(error, ERROR_FORMAT, "%s: %s", config->path, message.text);
    return steps;
}

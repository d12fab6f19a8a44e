#include "color/display.h"

#include "base/symbol.h"

#include <pthread.h>

/* All that a program depends on. It has no padding. */
typedef struct {
    const ColorFile *config, *table;
    u32 working_space, display, view, look, target, unused;
} Recipe;

typedef struct Built {
    Recipe recipe;
    HostProgram program;
    const char *encoding;
    struct Built *older;
} Built;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Built *newest;

static bool append_view(Built *built, Error *error) {
    Recipe recipe = built->recipe;
    const OcioModule *module = recipe.config->module;
    OcioChain chain = {recipe.working_space == WORKING_ACESCG ? "ACEScg" : OCIO_REC709,
                       "",
                       symbol_text(recipe.target),
                       symbol_text(recipe.display),
                       symbol_text(recipe.view),
                       symbol_text(recipe.look)};
    if (!recipe.display && !(chain.display = module->name(recipe.config->config, OCIO_DISPLAYS, "", 0)))
        return FAIL(error, ERROR_FORMAT, "%s has no displays.", recipe.config->path);
    if (!recipe.view && !(chain.view = module->name(recipe.config->config, OCIO_VIEWS, chain.display, 0)))
        chain.view = "";
    OcioSteps *steps = color_config_chain(recipe.config, chain, error);
    if (!steps) return false;
    built->encoding = module->encoding(recipe.config->config, chain.display, chain.view);
    bool ok = program_append(&built->program, module, steps, error);
    module->free_steps(steps);
    return ok;
}

static const Built *find_or_build(Recipe recipe, Error *error) {
    Built *built = newest;
    while (built && memcmp(&built->recipe, &recipe, sizeof recipe) != 0) built = built->older;
    if (built || !ALLOCATE(built, 1, error)) return built;
    *built = (Built){.recipe = recipe, .older = newest};
    if ((!recipe.config || append_view(built, error)) &&
        (!recipe.table || program_append(&built->program, recipe.table->module, recipe.table->steps, error)))
        return newest = built;
    program_free(&built->program);
    free(built);
    return NULL;
}

static Encoding encoding_named(const char *name) {
    const Encoding *encoding = encodings;
    while (encoding->name && strcmp(encoding->name, name) != 0) encoding++;
    return encoding->name ? *encoding : (Encoding){.name = name};
}

bool display_prepare(Display *display, ViewChoice choice, PreparedView *prepared, Error *error) {
    static const HostProgram nothing;
    Encoding power_curve = {"", &REC709_PRIMARIES, .gamma = display->gamma};
    *prepared = (PreparedView){&nothing, display->gamma > 0 ? power_curve : encoding_named(SRGB_ENCODING)};
    Recipe recipe = {};
    bool replaces_view = choice.table && choice.table_input;
    if (replaces_view) display->tone_mapper = TONE_MAPPER_OCIO;
    if (display->tone_mapper == TONE_MAPPER_OCIO) {
        recipe = (Recipe){color_file(COLOR_CONFIG, choice.config, error),
                          NULL,
                          display->working_space,
                          choice.display,
                          choice.view,
                          choice.look,
                          .target = replaces_view ? choice.table_input : 0};
        if (!recipe.config) return false;
    }
    if (choice.table && !(recipe.table = color_file(COLOR_TABLE, choice.table, error))) return false;
    if (!recipe.config && !recipe.table) return true;
    pthread_mutex_lock(&lock);
    const Built *built = find_or_build(recipe, error);
    pthread_mutex_unlock(&lock);
    if (!built) return false;
    display->program = program_on_host(&built->program);
    prepared->program = &built->program;
    if (built->encoding) prepared->encoding = encoding_named(built->encoding);
    return true;
}

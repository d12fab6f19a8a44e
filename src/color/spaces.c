#include "color/spaces.h"

#include "base/parallel.h"
#include "base/symbol.h"
#include "kernel/film/tonemap.h"

static OcioSteps *chain_from(InputSpace space, const OcioModule **module, Error *error) {
    const ColorFile *config = color_file(COLOR_CONFIG, space.config, error);
    if (!config) return NULL;
    *module = config->module;
    return color_config_chain(config, (OcioChain){OCIO_REC709, symbol_text(space.name), "", "", "", ""}, error);
}

bool input_space_check(InputSpace space, Error *error) {
    const OcioModule *module;
    OcioSteps *steps = space.name ? chain_from(space, &module, error) : NULL;
    if (steps) module->free_steps(steps);
    return steps || !space.name;
}

bool input_space_find(u32 config, u32 named, const char *path, const ImageNotes *notes, InputSpace *space,
                      Error *error) {
    *space = (InputSpace){config, named};
    if (named && input_space_check(*space, error)) return true;
    if (named && error->id == ERROR_OUT_OF_MEMORY) return false;
    *space = (InputSpace){};
    if (notes->converted || !color_config_is_chosen(config)) return true;
    if (*notes->color_space) { /* the built-in configuration knows the names that files use */
        if (!symbol_create(DEFAULT_CONFIG, &space->config, error) ||
            !symbol_create(notes->color_space, &space->name, error))
            return false;
        const ColorFile *built_in = color_file(COLOR_CONFIG, space->config, error);
        if (!built_in) return false;
        if (built_in->module->has_space(built_in->config, notes->color_space)) return true;
    }
    const ColorFile *file = color_file(COLOR_CONFIG, config, error);
    if (!file || !symbol_create(file->module->space_of_file(file->config, path), &space->name, error)) return false;
    space->config = space->name ? config : 0;
    return true;
}

typedef struct {
    const OcioModule *module;
    const OcioSteps *steps;
    const ImageNotes *notes;
    const Image *image;
} Conversion;

static void convert_row(void *context, size_t y) {
    const Conversion *work = context;
    vec4 *row = (vec4 *)work->image->pixels + y * work->image->width;
    for (size_t x = 0; x < work->image->width; x++) {
        if (work->notes->converted) row[x].xyz = transform_vector(work->notes->to_stored, row[x].xyz);
        if (work->notes->is_coded) row[x].xyz = encode_codes(row[x].xyz);
    }
    work->module->apply(work->steps, 0, work->module->step_count(work->steps), (float *)row, work->image->width);
}

bool input_space_convert(InputSpace space, const Image *image, const ImageNotes *notes, Image *result, Error *error) {
    const OcioModule *module;
    OcioSteps *steps = chain_from(space, &module, error);
    if (!steps) return false;
    bool ok = image_to_float(image, false, result, error);
    if (ok) parallel_for(result->height, convert_row, &(Conversion){module, steps, notes, result});
    module->free_steps(steps);
    return ok;
}

#include "render/guiding.h"

#include "kernel/guiding/train.h"

/* In paths. Fewer than the first train too little, and more than the second hardly better. */
enum { LEAST_TRAINING = 1 << 14, MOST_TRAINING = 1 << 21 };

static u32 samples_for(size_t path_count, size_t pixels) {
    u32 samples = 1;
    while (samples * pixels < path_count) samples *= 2;
    return samples;
}

void guiding_start(GuidingState *guiding, size_t pixels) {
    guiding->first_generation = samples_for(LEAST_TRAINING, pixels);
    guiding->last_generation = samples_for(MOST_TRAINING, pixels);
    guiding->trained = guiding->built = 0;
}

void guiding_free(GuidingState *guiding, Device *device) {
    buffer_free(device, &guiding->cells);
    buffer_free(device, &guiding->cdfs);
    buffer_free(device, &guiding->tallies);
}

size_t guiding_bytes(const GuidingState *guiding) {
    return buffer_size(guiding->cells) + buffer_size(guiding->cdfs) + buffer_size(guiding->tallies);
}

u32 guiding_generation(const GuidingState *guiding, u32 sample) {
    return sample < guiding->first_generation ? 0 : min(1u << (31 - __builtin_clz(sample)), guiding->last_generation);
}

u32 guiding_next_generation(const GuidingState *guiding, u32 sample) {
    return sample < guiding->last_generation ? max(2 * guiding_generation(guiding, sample), guiding->first_generation)
                                             : NONE;
}

bool guiding_clear(GuidingState *guiding, Device *device, Error *error) {
    return buffer_zero(device, &guiding->cells, sizeof(GuidingCell) * GUIDING_CELL_COUNT, error) &&
           buffer_zero(device, &guiding->tallies, sizeof(uvec2) * TALLY_COUNT * GUIDING_CELL_COUNT, error) &&
           buffer_resize(device, &guiding->cdfs, sizeof(f32) * CDF_COUNT * CDF_SIZE * GUIDING_CELL_COUNT, error);
}

bool guiding_reserve(GuidingState *guiding, Device *device, Error *error) {
    return guiding->trained || guiding_clear(guiding, device, error);
}

void guiding_tally(Graph *graph, const GuidingState *guiding, Resource records, Resource totals, u32 path_count) {
    GRAPH_PASS(graph, tally_paths, over_list(path_count),
               .field = {READ(graph_import(guiding->cells)), READ(graph_import(guiding->cdfs))},
               .records = READ(records), .totals = READ(totals), .tallies = WRITE(graph_import(guiding->tallies)));
}

void guiding_build(Graph *graph, const GuidingState *guiding, f32 kept) {
    GRAPH_PASS(graph, build_guiding_field,
               over_pixels(BUILD_COLUMNS * BUILD_TILE_WIDTH, GUIDING_CELL_COUNT / BUILD_COLUMNS * BUILD_TILE_HEIGHT),
               .tallies = WRITE(graph_import(guiding->tallies)), .cells = WRITE(graph_import(guiding->cells)),
               .cdfs = WRITE(graph_import(guiding->cdfs)), .kept = kept);
}

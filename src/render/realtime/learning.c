#include "render/realtime/learning.h"

#include "kernel/cache/gradient.h"
#include "kernel/cache/train.h"

/* A picture of this many pixels has a training path for each. A larger one has the root of their ratio as many. */
static constexpr f32 FULLY_TRAINED_PIXELS = 8192;
/* Cells are about this many pixels of the training picture wide, and there is room for so many for each path. */
static constexpr f32 CELL_PIXELS = 12;
enum { CELLS_PER_PATH = 2, LEAST_CELLS = 1 << 12 };
/* A frame that starts afresh trains on this many waves, since each adds a few bounces to the cache's light. */
enum { FIRST_WAVES = 3 };
/* A cell remembers at most so many updates, but in any case so many samples for each of those. */
static constexpr f32 MOST_UPDATES = 32;
static constexpr f32 MOVING_UPDATES = 2;
static constexpr f32 SAMPLES_PER_UPDATE = 4;
static constexpr f32 GUIDING_KEPT = 1 - 1.0f / 32, GUIDING_KEPT_AFTER_EDIT = 0.25f;

static f32 training_scale(size_t pixels) { return min(sqrt(sqrt(FULLY_TRAINED_PIXELS / (f32)pixels)), 1.0f); }

static FrameData training_constants(const FrameData *frame) {
    f32 scale = training_scale((size_t)frame->width * frame->height);
    FrameData training = *frame;
    training.width = max((u32)((f32)frame->width * scale), 1u);
    training.height = max((u32)((f32)frame->height * scale), 1u);
    training.view.pixel_size *= (f32)frame->height / (f32)training.height;
    training.features &= ~(HOOK_REALTIME | HOOK_RESTIR);
    training.flags &= ~(FRAME_SPLITS_LOBES | FRAME_RESTIR_DI | FRAME_RESTIR_INDIRECT | FRAME_RESTIR_PT);
    training.light_filter = SHOW_ALL_LIGHT;
    training.max_depth = RECORDED_VERTEX_LIMIT - 1;
    if (has_flag(frame->features, HOOK_CACHE)) training.max_bounces = training.max_depth;
    return training;
}

Lesson lesson_plan(Learning *learning, const FrameData *frame, size_t capacity, u32 resets, bool scene_moves) {
    if (has_flag(resets, HISTORY_SURFACE)) learning->wave_count = 0;
    if (has_flag(resets, HISTORY_SURFACE | HISTORY_LIGHTING)) learning->updates = 0;
    Lesson lesson = {
        .learning = learning,
        .constants = training_constants(frame),
        .previous = learning->last_wave,
        .path_capacity = max((u32)((f32)capacity * square(training_scale(capacity))), frame->width + frame->height) + 1,
        .first_wave = learning->wave_count,
        .wave_count = learning->updates ? 1 : FIRST_WAVES,
        .first_update = learning->updates,
        .has_cache = has_flag(frame->features, HOOK_CACHE),
        .scene_moves = scene_moves,
        .finds_gradients = scene_moves && learning->updates,
    };
    /* A narrow view has as many cells as a wide one, up to a point: its paths still go everywhere. */
    const View *view = &frame->view;
    f32 span = sqrt(abs(view->span.x * view->span.y)),
        pixels = sqrt((f32)lesson.constants.width * (f32)lesson.constants.height);
    f32 cell = min(CELL_PIXELS / pixels, 0.15f);
    lesson.cell_angle = view->orthographic ? 0 : cell * clamp(span, 0.5f, 1.5f);
    lesson.least_width = view->orthographic ? cell * span : 1e-4f * frame->scene_size * cell;
    learning->wave_count += lesson.wave_count;
    learning->updates += lesson.wave_count;
    learning->last_wave = lesson.constants;
    return lesson;
}

bool learning_prepare(Learning *learning, const Lesson *lesson, Device *device, Error *error) {
    size_t cells = lesson->has_cache ? LEAST_CELLS : 0;
    while (cells && cells < (size_t)CELLS_PER_PATH * lesson->path_capacity) cells *= 2;
    bool is_fresh = !lesson->first_wave;
    typeof(buffer_zero) *make = is_fresh ? buffer_zero : buffer_resize;
    return (!is_fresh || guiding_clear(&learning->guiding, device, error)) &&
           make(device, &learning->keys, cells * sizeof(u32), error) &&
           make(device, &learning->cells, cells * sizeof(CacheCell), error) &&
           make(device, &learning->words, cells * CACHE_WORD_COUNT * sizeof(u32), error);
}

size_t learning_bytes(const Learning *learning) {
    return guiding_bytes(&learning->guiding) + buffer_size(learning->keys) + buffer_size(learning->cells) +
           buffer_size(learning->words);
}

void learning_free(Learning *learning, Device *device) {
    guiding_free(&learning->guiding, device);
    buffer_free(device, &learning->keys);
    buffer_free(device, &learning->cells);
    buffer_free(device, &learning->words);
    *learning = (Learning){};
}

void lesson_attach(const Lesson *lesson, IntegratorResources *resources) {
    const Learning *learning = lesson->learning;
    resources->guiding_cells = graph_import(learning->guiding.cells);
    resources->guiding_cdfs = graph_import(learning->guiding.cdfs);
    resources->guides = true;
    resources->cache = (CacheResources){graph_import(learning->keys), graph_import(learning->cells), lesson->cell_angle,
                                        lesson->least_width};
}

/* The paths of the training picture. */
typedef struct {
    const Lesson *lesson;
    RenderJob job;
    IntegratorResources resources;
    PathPoolResources pool;
    Resource probes;
} Training;

static Wave begin_wave(Graph *graph, Training *training, const FrameData *constants, u32 number) {
    training->job.parameters.frame = *constants;
    graph_set_parameters(graph, &training->job.parameters, training->job.acceleration);
    return (Wave){.row_count = constants->height, .first_sample = number, .sample_count = 1};
}

/* The guiding field is still as the last wave found it, so its paths make the same choices again. */
static Resource find_light_changes(Graph *graph, Training training) {
    const Lesson *lesson = training.lesson;
    FrameData constants = lesson->previous;
    constants.features = (training.job.parameters.frame.features & SCENE_FEATURES) | HOOK_GUIDING;
    constants.max_depth = GRADIENT_DEPTH;
    training.resources.guiding_records = training.resources.cache_records = (Resource){};
    Wave wave = begin_wave(graph, &training, &constants, lesson->first_wave - 1);
    Resource totals = training.resources.sums.totals,
             changes = graph_scratch(graph, lesson->path_capacity * sizeof(f32));
    graph_span(graph, "gradients");
    GRAPH_PASS(graph, clear_probes, over_list(constants.width * constants.height), .now = WRITE(totals));
    trace_wave(graph, &training.job, &training.resources, &training.pool, wave);
    GRAPH_PASS(graph, find_gradients, over_pixels(constants.width, constants.height), .before = READ(training.probes),
               .now = READ(totals), .changes = WRITE(changes));
    return changes;
}

static TrainingPaths read_paths(Graph *graph, const IntegratorResources *resources) {
    return (TrainingPaths){READ(resources->guiding_records), READ(resources->cache_records),
                           READ(resources->sums.totals)};
}

/* What cells remember: see UpdateCache. */
static void update_cells(Graph *graph, const Training *training, vec2 memory) {
    CacheResources cache = training->resources.cache;
    Resource words = graph_import(training->lesson->learning->words);
    Grid cells = over_list((u32)(cache.keys.size / sizeof(u32)));
    GRAPH_PASS(graph, update_cache, cells, .words = WRITE(words), .keys = WRITE(cache.keys),
               .cells = WRITE(cache.cells), .remembered_updates = memory.x, .remembered_samples = memory.y);
    GRAPH_PASS(graph, split_cells, cells, .cache = read_cache(graph, cache), .words = READ(words),
               .cells = WRITE(cache.cells));
}

static void train_cache(Graph *graph, const Training *training, u32 path_count, vec2 memory) {
    GRAPH_PASS(graph, tally_radiance, over_list(path_count), .cache = read_cache(graph, training->resources.cache),
               .paths = read_paths(graph, &training->resources),
               .words = WRITE(graph_import(training->lesson->learning->words)));
    update_cells(graph, training, memory);
}

/* The first updates lack the later bounces, and while things move all soon goes out of date, so both are forgotten
 * fast. */
static vec2 cache_memory(const Lesson *lesson, u32 update) {
    f32 updates = clamp(0.5f * (f32)update, 0.5f, lesson->scene_moves ? MOVING_UPDATES : MOST_UPDATES);
    return vec2(updates, updates * SAMPLES_PER_UPDATE + LEAST_CACHE_SAMPLES);
}

static void train_on_wave(Graph *graph, Training *training, u32 number) {
    /* Passes over one wave's paths until a new cache has its cells, and the halves of those that are split. */
    constexpr u32 CLAIMING_PASSES = 3;
    const Lesson *lesson = training->lesson;
    const IntegratorResources *resources = &training->resources;
    Wave wave = begin_wave(graph, training, &lesson->constants, lesson->first_wave + number);
    u32 count = wave_sample_count(&training->job, wave), update = lesson->first_update + number;
    graph_span(graph, "learning");
    guiding_build(graph, &lesson->learning->guiding, update ? GUIDING_KEPT : GUIDING_KEPT_AFTER_EDIT);
    if (lesson->has_cache && !update) update_cells(graph, training, vec2(0.0f));
    trace_camera_rays(graph, &training->job, resources, wave);
    trace_wave(graph, &training->job, resources, &training->pool, wave);
    guiding_tally(graph, &lesson->learning->guiding, resources->guiding_records, resources->sums.totals, count);
    GRAPH_PASS(graph, keep_probes, over_list(count), .paths = read_paths(graph, resources),
               .probes = WRITE(training->probes));
    if (!lesson->has_cache) return;
    for (u32 i = 0; !wave.first_sample && i < CLAIMING_PASSES; i++) train_cache(graph, training, count, vec2(0.0f));
    train_cache(graph, training, count, cache_memory(lesson, update));
}

Resource lesson_passes(Graph *graph, const Lesson *lesson, const RenderJob *frame_job) {
    size_t count = lesson->path_capacity;
    Training training = {.lesson = lesson, .job = *frame_job};
    IntegratorResources *resources = &training.resources;
    lesson_attach(lesson, resources);
    resources->camera_hits = graph_history(graph, "training hits", count * sizeof(Hit));
    training.probes = graph_history(graph, "probes", count * sizeof(vec4));
    resources->sums.totals = graph_scratch(graph, count * sizeof(vec4));
    resources->guiding_records = graph_scratch(graph, count * RECORDED_VERTEX_LIMIT * sizeof(RecordedVertex));
    resources->cache_records = graph_scratch(graph, count * RECORDED_VERTEX_LIMIT * sizeof(CacheRecord));
    training.pool = path_pool_create(graph, frame_job, (u32)count);
    Resource changes =
        lesson->finds_gradients && !graph->history_is_new ? find_light_changes(graph, training) : (Resource){};
    for (u32 i = 0; i < lesson->wave_count; i++) train_on_wave(graph, &training, i);
    return changes;
}

#include "render/realtime/learning.h"

#include "kernel/cache/gradient.h"
#include "kernel/cache/train.h"

/* Training paths grow with the pixels to the power of 3/4, from one for each pixel in a picture of so many. That gives
 * a path to 1 pixel in 8 at 240x135, and to 1 in 22 at 1920x1080. */
static constexpr f32 FULLY_TRAINED_PIXELS = 8;
static constexpr f32 LEAST_TRAINING_PATHS = 2048;
/* Cells are about this many pixels of the training picture wide, and there is room for so many for each path. */
static constexpr f32 CELL_PIXELS = 10;
static constexpr u32 CELLS_PER_PATH = 4;
static constexpr u32 LEAST_CELLS = 1 << 15;
/* A frame that starts afresh first trains on two waves of its own, whose paths go deep since the cache is empty. */
static constexpr u32 FIRST_WAVES = 3;
static constexpr u32 FIRST_TRAINING_DEPTH = 16;
static constexpr u32 TRAINING_DEPTH = 8;
/* With no glass or mirrors a frame has few rounds of its own, and a GPU would go on to wait for the training's. */
static constexpr u32 SHORT_TRAINING_DEPTH = 6;
/* A cell remembers at most so many updates, but in any case so many samples for each of those. */
static constexpr f32 REMEMBERED_FRACTION = 0.5f;
static constexpr f32 MOST_UPDATES = 32;
static constexpr f32 MOVING_UPDATES = 2;
static constexpr f32 SAMPLES_PER_UPDATE = 4;
static constexpr f32 GUIDING_KEPT = 1 - 1.0f / 32, GUIDING_KEPT_AFTER_EDIT = 0.25f;

/* The training picture's width over the frame's. */
static f32 training_scale(size_t pixels) {
    return min(sqrt(max(sqrt(sqrt(FULLY_TRAINED_PIXELS / (f32)pixels)), LEAST_TRAINING_PATHS / (f32)pixels)), 1.0f);
}

static void set_training_depth(FrameData *training, u32 depth) {
    training->max_depth = depth;
    if (has_flag(training->features, HOOK_CACHE)) training->max_bounces = depth;
}

static FrameData training_constants(const FrameData *frame) {
    f32 scale = training_scale((size_t)frame->width * frame->height);
    FrameData training = *frame;
    training.width = max((u32)((f32)frame->width * scale), 1u);
    training.height = max((u32)((f32)frame->height * scale), 1u);
    training.view.pixel_size *= (f32)frame->height / (f32)training.height;
    training.features &= SCENE_FEATURES | HOOK_GUIDING | HOOK_CACHE;
    training.flags &= ~(FRAME_RESTIR_DI | FRAME_RESTIR_INDIRECT | FRAME_RESTIR_PT);
    training.light_filter = SHOW_ALL_LIGHT;
    set_training_depth(&training, TRAINING_DEPTH);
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
} Training;

static Wave begin_wave(Graph *graph, Training *training, const FrameData *constants, u32 number) {
    training->job.parameters.frame = *constants;
    graph_set_parameters(graph, &training->job.parameters, training->job.acceleration);
    return (Wave){.row_count = constants->height, .first_sample = number, .sample_count = 1};
}

static void clear_signals(Graph *graph, const Training *training, Wave wave) {
    GRAPH_PASS(graph, clear_probes, over_list(GRADIENT_CHANNEL_COUNT * wave_sample_count(&training->job, wave)),
               .lobes = WRITE(training->resources.sums.lobes));
}

/* The guiding field is still as the last wave found it, so its paths make the same choices again. */
static Resource find_light_changes(Graph *graph, Training training) {
    const Lesson *lesson = training.lesson;
    FrameData constants = lesson->previous;
    constants.features = (training.job.parameters.frame.features & SCENE_FEATURES) | HOOK_GUIDING;
    constants.max_depth = GRADIENT_DEPTH;
    training.resources.guiding_records = training.resources.cache_records = (Resource){};
    Wave wave = begin_wave(graph, &training, &constants, lesson->first_wave - 1);
    Resource before = training.resources.sums.lobes,
             changes = graph_scratch(graph, lesson->path_capacity * sizeof(vec4));
    training.resources.sums.lobes = graph_scratch(graph, before.size);
    graph_span(graph, "gradients");
    clear_signals(graph, &training, wave);
    trace_wave(graph, &training.job, &training.resources, &training.pool, wave);
    GRAPH_PASS(graph, find_gradients, over_pixels(constants.width, constants.height), .before = READ(before),
               .now = READ(training.resources.sums.lobes), .changes = WRITE(changes));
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

static void tally_cache(Graph *graph, const Training *training) {
    const FrameData *constants = &training->lesson->constants;
    GRAPH_PASS(graph, tally_radiance, over_list(constants->width * constants->height),
               .cache = read_cache(graph, training->resources.cache), .paths = read_paths(graph, &training->resources),
               .words = WRITE(graph_import(training->lesson->learning->words)));
}

/* The first updates lack the later bounces, and while things move all soon goes out of date, so both are forgotten
 * fast. */
static vec2 cache_memory(const Lesson *lesson, u32 update) {
    f32 updates = clamp(REMEMBERED_FRACTION * (f32)update, 0.5f, lesson->scene_moves ? MOVING_UPDATES : MOST_UPDATES);
    return vec2(updates, updates * SAMPLES_PER_UPDATE + LEAST_CACHE_SAMPLES);
}

/* Passes over the very first wave's paths, until a new cache has its cells and the halves of those that are split. */
static void claim_cells(Graph *graph, const Training *training) {
    constexpr u32 CLAIMING_PASSES = 3;
    for (u32 i = 0; i < CLAIMING_PASSES; i++) {
        update_cells(graph, training, vec2(0.0f));
        tally_cache(graph, training);
    }
}

/* Turns the tallies of all earlier waves into what this one, and the frame's own paths, will use. */
static void learn_from_tallies(Graph *graph, const Training *training, u32 update) {
    const Lesson *lesson = training->lesson;
    guiding_build(graph, &lesson->learning->guiding, update ? GUIDING_KEPT : GUIDING_KEPT_AFTER_EDIT);
    if (lesson->has_cache) update_cells(graph, training, update ? cache_memory(lesson, update) : vec2(0.0f));
}

static void train_on_wave(Graph *graph, const Training *training, Wave wave, u32 update) {
    const IntegratorResources *resources = &training->resources;
    trace_camera_rays(graph, &training->job, resources, wave); /* first, so that they run beside the frame's */
    learn_from_tallies(graph, training, update);
    graph_mark_background(graph);
    clear_signals(graph, training, wave);
    trace_wave(graph, &training->job, resources, &training->pool, wave);
    guiding_tally(graph, &training->lesson->learning->guiding, resources->guiding_records, resources->sums.totals,
                  wave_sample_count(&training->job, wave));
    if (training->lesson->has_cache) tally_cache(graph, training);
}

Resource lesson_passes(Graph *graph, const Lesson *lesson, const RenderJob *frame_job) {
    size_t count = lesson->path_capacity;
    Training training = {.lesson = lesson, .job = *frame_job};
    IntegratorResources *resources = &training.resources;
    lesson_attach(lesson, resources);
    resources->camera_hits = graph_history(graph, "training hits", count * sizeof(Hit));
    resources->sums.lobes = graph_history(graph, "probes", count * GRADIENT_CHANNEL_COUNT * sizeof(uvec4));
    resources->sums.emission = graph_scratch(graph, count * sizeof(uvec2));
    resources->sums.totals = graph_scratch(graph, count * sizeof(vec4));
    resources->guiding_records = graph_scratch(graph, count * RECORDED_VERTEX_LIMIT * sizeof(RecordedVertex));
    resources->cache_records =
        graph_scratch(graph, (lesson->has_cache ? count : 0) * RECORDED_VERTEX_LIMIT * sizeof(CacheRecord));
    training.pool = path_pool_create(graph, frame_job, (u32)count);
    Resource changes =
        lesson->finds_gradients && !graph->history_is_new ? find_light_changes(graph, training) : (Resource){};
    const SceneData *scene = &frame_job->parameters.scene;
    graph_span(graph, "learning");
    for (u32 i = 0; i < lesson->wave_count; i++) {
        bool is_last = i + 1 == lesson->wave_count;
        FrameData constants = lesson->constants;
        if (!scene->has_glass && !scene->has_mirrors) set_training_depth(&constants, SHORT_TRAINING_DEPTH);
        if (!is_last) set_training_depth(&constants, FIRST_TRAINING_DEPTH);
        Wave wave = begin_wave(graph, &training, &constants, lesson->first_wave + i);
        if (lesson->has_cache && lesson->first_wave + i == 1) claim_cells(graph, &training);
        if (is_last) graph_begin_background(graph);
        train_on_wave(graph, &training, wave, lesson->first_update + i);
    }
    graph_end_background(graph);
    return changes;
}

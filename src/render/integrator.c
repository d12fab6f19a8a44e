#include "render/integrator.h"

/* Each round has its own header for each queue. */
enum { QUEUE_TRACED, QUEUE_FREED, QUEUE_PLAIN, QUEUE_LAYERED, QUEUE_SHADOWS, QUEUE_FILTERED, QUEUE_COUNT };
/* The first header holds no queue, but the number of the next sample to start. */
enum { FIRST_QUEUE_HEADER = 1, ROUND_LIMIT = 27, HEADER_COUNT = FIRST_QUEUE_HEADER + (ROUND_LIMIT + 1) * QUEUE_COUNT };
/* Where paths may go on for long, the host looks whether any are left after each so many rounds. */
enum { ROUNDS_BETWEEN_CHECKS = 8, GLASS_ROUND_LIMIT = 8 };

bool uses_wavefront(const Device *device, Scheduler scheduler) {
    return scheduler == SCHEDULER_AUTO ? device_info(device)->kind == DEVICE_VULKAN : scheduler == SCHEDULER_QUEUES;
}

bool filters_shadows(const Parameters *parameters) {
    const SceneData *scene = &parameters->scene;
    return scene->has_tinted_glass ||
           (scene->has_clear_glass && scene->has_delta_lights && !has_flag(parameters->frame.flags, FRAME_FREES_GLASS));
}

DisplayOutput display_output(Graph *graph, const RenderJob *job, u32 width, u32 height) {
#define PRESENTATION(id, constant, key, label, source, show) show,
    static const u32 presentations[] = {DEBUG_VIEWS(PRESENTATION)};
    return (DisplayOutput){WRITE(graph_import(job->display_pixels)), job->display, width, height,
                           presentations[job->debug_view]};
}

static bool is_realtime(const RenderJob *job) { return has_flag(job->parameters.frame.features, HOOK_REALTIME); }

PathPoolResources path_pool_create(Graph *graph, const RenderJob *job, u32 size) {
    if (!uses_wavefront(job->device, job->scheduler)) return (PathPoolResources){};
    PathPoolResources pool = {.size = size};
    pool.rays = graph_scratch(graph, 2 * sizeof(uvec4) * size);
    pool.states = graph_scratch(graph, 2 * sizeof(uvec4) * size);
    pool.hits = graph_scratch(graph, sizeof(Hit) * size);
    pool.shadows = graph_scratch(graph, SHADOW_RAY_WORDS * sizeof(uvec4) * size);
    pool.traced = graph_scratch(graph, sizeof(u32) * size);
    pool.plain = graph_scratch(graph, sizeof(u32) * size);
    pool.layered = graph_scratch(graph, sizeof(u32) * size);
    pool.headers = graph_scratch(graph, HEADER_COUNT * HEADER_BYTES);
    if (is_realtime(job)) return pool;
    pool.extras = graph_scratch(graph, sizeof(uvec2) * size);
    pool.freed = graph_scratch(graph, sizeof(u32) * size);
    return pool;
}

void trace_camera_rays(Graph *graph, const RenderJob *job, const IntegratorResources *resources, Wave wave) {
    SumResources cleared = is_realtime(job) ? (SumResources){} : resources->sums;
    GRAPH_PASS(graph, intersect_camera, over_list(wave_sample_count(job, wave)), .wave = wave,
               .hits = WRITE(resources->camera_hits), .sums = access_sums(graph, cleared, ACCESS_WRITE));
}

/* Each path writes only its own entries, so the kernels that shade different paths may run side by side. */
static Integrator access_integrator(Graph *graph, const IntegratorResources *resources, Wave wave, AccessKind kind) {
    return (Integrator){
        .wave = wave,
        .camera_hits = READ(resources->camera_hits),
        .sums = access_sums(graph, resources->sums, kind),
        .realtime = {READ(resources->materials),
                     READ(resources->plans),
                     {graph_access(graph, resources->hit_distances, kind)}},
        .guiding = {{READ(resources->guiding_cells), READ(resources->guiding_cdfs)},
                    {graph_access(graph, resources->guiding_records, kind)},
                    resources->guides,
                    resources->guiding_records.size > 0},
        .reconnections = {graph_access(graph, resources->reconnections, kind)},
    };
}

typedef struct {
    const RenderJob *job;
    const IntegratorResources *resources;
    const PathPoolResources *pool;
    Wave wave;
    u32 sample_count;
} WavefrontRun;

static bool regenerates(const WavefrontRun *run) { return run->sample_count > run->pool->size; }

static Queue queue_of(const WavefrontRun *run, u32 round, u32 kind) {
    const PathPoolResources *pool = run->pool;
    /* The plain paths have been shaded by the time that shadow rays are filtered. */
    const Resource entries[] = {pool->traced, pool->freed, pool->plain, pool->layered, pool->shadows, pool->plain};
    if (kind == QUEUE_FREED && !regenerates(run)) return (Queue){};
    return (Queue){header_at(pool->headers, FIRST_QUEUE_HEADER + round * QUEUE_COUNT + kind), entries[kind]};
}

static Wavefront access_wavefront(Graph *graph, const WavefrontRun *run, Resource entries) {
    const PathPoolResources *pool = run->pool;
    return (Wavefront){.integrator = access_integrator(graph, run->resources, run->wave, ACCESS_SHARE),
                       .pool = {SHARE(pool->rays), SHARE(pool->states), SHARE(pool->extras), SHARE(pool->hits)},
                       .entries = READ(entries),
                       .regenerates = regenerates(run)};
}

/* Runs sort_paths or start_paths over a queue, or with none over the whole pool. */
static void sort_into_classes(Graph *graph, const WavefrontRun *run, u32 round, KernelId kernel, Queue source) {
    Wavefront pass = access_wavefront(graph, run, source.entries);
    pass.plain = append_indices(graph, queue_of(run, round, QUEUE_PLAIN));
    pass.layered = append_indices(graph, queue_of(run, round, QUEUE_LAYERED));
    if (kernel == KERNEL_sort_paths) pass.freed = append_indices(graph, queue_of(run, round, QUEUE_FREED));
    pass.next_sample = (U32Buffer)SHARE(header_at(run->pool->headers, 0));
    pass.is_first_round = !source.header.size;
    Grid grid =
        pass.is_first_round ? over_list(min(run->sample_count, run->pool->size)) : over_queue(graph, source.header);
    graph_dispatch(graph, kernel, grid, &pass, sizeof pass);
}

static void shade_class(Graph *graph, const WavefrontRun *run, u32 round, KernelId kernel, u32 kind) {
    Queue source = queue_of(run, round, kind);
    Wavefront pass = access_wavefront(graph, run, source.entries);
    pass.shadows = append_shadow_rays(graph, queue_of(run, round, QUEUE_SHADOWS));
    pass.traced = append_indices(graph, queue_of(run, round + 1, QUEUE_TRACED));
    pass.freed = append_indices(graph, queue_of(run, round + 1, QUEUE_FREED));
    graph_dispatch(graph, kernel, over_queue(graph, source.header), &pass, sizeof pass);
}

/* One vertex of every path in the pool. */
static void run_round(Graph *graph, const WavefrontRun *run, u32 round, bool is_first, bool is_last) {
    const Parameters *parameters = &run->job->parameters;
    if (!is_first) sort_into_classes(graph, run, round, KERNEL_sort_paths, queue_of(run, round, QUEUE_TRACED));
    if (is_first || regenerates(run))
        sort_into_classes(graph, run, round, KERNEL_start_paths,
                          is_first ? (Queue){} : queue_of(run, round, QUEUE_FREED));
    if (has_flag(parameters->scene.features, FEATURE_LAYERS))
        shade_class(graph, run, round, KERNEL_shade_layered, QUEUE_LAYERED);
    shade_class(graph, run, round, KERNEL_shade_plain, QUEUE_PLAIN);
    if (is_last) return;
    trace_shadow_rays(graph, queue_of(run, round, QUEUE_SHADOWS),
                      filters_shadows(parameters) ? queue_of(run, round, QUEUE_FILTERED) : (Queue){},
                      run->resources->sums);
    Queue traced = queue_of(run, round + 1, QUEUE_TRACED);
    GRAPH_PASS(graph, intersect_closest, over_queue(graph, traced.header), .paths = READ(traced.entries),
               .rays = READ(run->pool->rays), .hits = WRITE(run->pool->hits));
}

/* What one series of rounds hands to the next. */
typedef struct {
    u32 next_sample, traced, freed;
} Carry;

static void reset_headers(Graph *graph, const WavefrontRun *run, u32 rounds, Carry carry) {
    u32 words[HEADER_COUNT][HEADER_SIZE], count = FIRST_QUEUE_HEADER + (rounds + 1) * QUEUE_COUNT;
    for (u32 i = 0; i < count; i++) header_fill(words[i], 0);
    words[0][0] = carry.next_sample;
    header_fill(words[FIRST_QUEUE_HEADER + QUEUE_TRACED], carry.traced);
    header_fill(words[FIRST_QUEUE_HEADER + QUEUE_FREED], carry.freed);
    graph_upload(graph, resource_part(run->pool->headers, 0, (size_t)count * HEADER_BYTES), words);
}

static Carry read_carry(Graph *graph, const WavefrontRun *run, u32 rounds) {
    u32 words[HEADER_COUNT][HEADER_SIZE], last = FIRST_QUEUE_HEADER + rounds * QUEUE_COUNT;
    graph_download(graph, resource_part(run->pool->headers, 0, (size_t)(last + QUEUE_COUNT) * HEADER_BYTES), words);
    u32 next_sample = min(words[0][0], run->sample_count);
    return (Carry){next_sample, words[last + QUEUE_TRACED][HEADER_ENTRY_COUNT],
                   next_sample < run->sample_count ? words[last + QUEUE_FREED][HEADER_ENTRY_COUNT] : 0};
}

/* How many rounds finish every path; 0 if only the paths themselves can tell. */
static u32 known_rounds(const WavefrontRun *run) {
    const Parameters *parameters = &run->job->parameters;
    const FrameData *frame = &parameters->frame;
    if (regenerates(run) || (parameters->scene.has_glass && !has_flag(frame->flags, FRAME_FREES_GLASS))) return 0;
    u32 rounds =
        frame->max_bounces + 1 + (parameters->scene.has_glass ? min(frame->glass_bounces, (u32)GLASS_ROUND_LIMIT) : 0);
    return rounds <= (is_realtime(run->job) ? ROUND_LIMIT : ROUNDS_BETWEEN_CHECKS + 1) ? rounds : 0;
}

static void run_wavefront(Graph *graph, const WavefrontRun *run) {
    u32 known = known_rounds(run), rounds = known ? known : ROUNDS_BETWEEN_CHECKS;
    Carry carry = {.next_sample = run->pool->size};
    for (bool starts = true; starts || carry.traced || carry.freed; starts = false) {
        graph_note_paths(graph, starts ? min(run->sample_count, run->pool->size) : carry.traced + carry.freed);
        reset_headers(graph, run, rounds, carry);
        for (u32 round = 0; round < rounds; round++)
            run_round(graph, run, round, starts && round == 0, round + 1 == known);
        if (known) return;
        carry = read_carry(graph, run, rounds);
    }
}

void trace_wave(Graph *graph, const RenderJob *job, const IntegratorResources *resources, const PathPoolResources *pool,
                Wave wave) {
    u32 sample_count = wave_sample_count(job, wave);
    if (uses_wavefront(job->device, job->scheduler)) {
        run_wavefront(graph, &(WavefrontRun){job, resources, pool, wave, sample_count});
        return;
    }
    graph_note_paths(graph, sample_count);
    Integrator integrator = access_integrator(graph, resources, wave, ACCESS_WRITE);
    graph_dispatch(graph, KERNEL_trace_paths, over_list(sample_count), &integrator, sizeof integrator);
}

#include "render/integrator.h"

/* Each round has its own header for each queue. */
enum { QUEUE_TRACED, QUEUE_PLAIN, QUEUE_LAYERED, QUEUE_SHADOWS, QUEUE_FILTERED, QUEUE_COUNT };
enum { ROUND_LIMIT = 27, HEADER_COUNT = (ROUND_LIMIT + 1) * QUEUE_COUNT };
/* Where paths may go on for long, the host looks whether any are left after each series of rounds. Looking takes a GPU
 * as long as a dozen empty rounds, and a large wave has long paths. */
enum { SHORT_SERIES = 8, LONG_SERIES = 20, LARGE_WAVE = 1 << 19 };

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
    PathPoolResources pool = {};
    pool.rays = graph_scratch(graph, 2 * sizeof(uvec4) * size);
    pool.states = graph_scratch(graph, 2 * sizeof(uvec4) * size);
    pool.hits = graph_scratch(graph, sizeof(Hit) * size);
    pool.shadows = graph_scratch(graph, SHADOW_RAY_WORDS * sizeof(uvec4) * size);
    pool.traced = graph_scratch(graph, sizeof(u32) * size);
    pool.plain = graph_scratch(graph, sizeof(u32) * size);
    pool.layered = graph_scratch(graph, sizeof(u32) * size);
    pool.headers = graph_scratch(graph, HEADER_COUNT * HEADER_BYTES);
    pool.guides = graph_scratch(graph, sizeof(u32) * size);
    return pool;
}

void trace_camera_rays(Graph *graph, const RenderJob *job, const IntegratorResources *resources, Wave wave) {
    SumResources cleared = is_realtime(job) ? (SumResources){} : resources->sums;
    GRAPH_PASS(graph, intersect_camera, over_list(wave_sample_count(job, wave)), .wave = wave,
               .hits = WRITE(resources->camera_hits), .sums = access_sums(graph, cleared, ACCESS_WRITE));
}

RadianceCache read_cache(Graph *graph, CacheResources cache) {
    return (RadianceCache){READ(cache.keys), READ(cache.cells), (u32)(cache.keys.size / sizeof(uvec4)),
                           cache.cell_angle, cache.least_width};
}

Shift read_shift(Graph *graph, const ShiftResources *resources) {
    Shift shift = {resources->numbers.kind, resources->numbers.reuse, READ(resources->reservoirs),
                   READ(resources->camera_hits), READ(resources->materials)};
    shift.reuse.gbuffer = (GBuffer){READ(resources->geometry), READ(resources->surfaces)};
    shift.reuse.motions = (Uvec2Input)READ(resources->motions);
    shift.reuse.plans = (U32Input)READ(resources->plans);
    return shift;
}

/* The part of an Integrator that says whose each path is. */
static Integrator read_path_owners(Graph *graph, const IntegratorResources *resources, Wave wave) {
    return (Integrator){.wave = wave,
                        .listed = READ(resources->listed.entries),
                        .has_list = resources->listed.header.size > 0,
                        .shift = read_shift(graph, &resources->shift)};
}

/* Each path writes only its own entries, so the kernels that shade different paths may run side by side. */
Integrator access_integrator(Graph *graph, const IntegratorResources *resources, Wave wave, AccessKind kind) {
    Integrator integrator = read_path_owners(graph, resources, wave);
    integrator.camera_hits = (HitInput)READ(resources->camera_hits);
    integrator.sums = access_sums(graph, resources->sums, kind);
    integrator.realtime = (RealtimeHook){
        READ(resources->materials), READ(resources->plans), {graph_access(graph, resources->hit_distances, kind)}};
    integrator.guiding = (Guiding){{READ(resources->guiding_cells), READ(resources->guiding_cdfs)},
                                   {graph_access(graph, resources->guiding_records, kind)},
                                   resources->guides,
                                   resources->guiding_records.size > 0};
    integrator.cache = read_cache(graph, resources->cache);
    integrator.cache_records.at = graph_access(graph, resources->cache_records, kind);
    integrator.trains_cache = resources->cache_records.size > 0;
    integrator.reconnections.at = graph_access(graph, resources->reconnections, kind);
    integrator.backdrop = (BackdropHook){READ(resources->first_hits),
                                         {graph_access(graph, resources->backdrop_samples, kind)},
                                         .is_on = resources->backdrop_samples.size > 0};
    return integrator;
}

typedef struct {
    const RenderJob *job;
    const IntegratorResources *resources;
    const PathPoolResources *pool;
    Wave wave;
    u32 sample_count;
    u32 first_round; /* of this series, whose rounds have the headers */
} WavefrontRun;

static bool replays(const WavefrontRun *run) { return has_flag(run->job->parameters.frame.features, HOOK_REPLAY); }

/* Sorting keeps paths that have left the scene, and plain ones, from idling in a dear kernel. That pays for its own
 * pass only while there are many, so not in late rounds, replays or a frame's training paths. This many rounds sort. */
static u32 sorted_rounds(const WavefrontRun *run) {
    const Parameters *parameters = &run->job->parameters;
    if (!has_flag(parameters->scene.features, FEATURE_LAYERS | FEATURE_LIGHT_TREE) || replays(run)) return 0;
    if (is_realtime(run->job)) return has_flag(parameters->scene.features, FEATURE_LAYERS) ? 3 : 2;
    return has_flag(parameters->frame.flags, FRAME_SPLITS_DIRECT) ? 0 : 8;
}

static Queue queue_of(const WavefrontRun *run, u32 round, u32 kind) {
    const PathPoolResources *pool = run->pool;
    /* Unsorted paths are shaded straight from the last round's queue, so two buffers take turns. */
    Resource traced = (max(round, sorted_rounds(run)) - sorted_rounds(run)) % 2 ? pool->layered : pool->traced;
    /* The plain paths have been shaded by the time that shadow rays are filtered. */
    const Resource entries[] = {traced, pool->plain, pool->layered, pool->shadows, pool->plain};
    return (Queue){header_at(pool->headers, (round - run->first_round) * QUEUE_COUNT + kind), entries[kind]};
}

/* Runs a kernel of wavefront.h over a queue. With no entries it runs over as many paths as the header counts, and with
 * no header over the whole wave. */
static void dispatch_stage(Graph *graph, const WavefrontRun *run, KernelId kernel, Queue source, Wavefront pass) {
    const PathPoolResources *pool = run->pool;
    pass.integrator = access_integrator(graph, run->resources, run->wave, ACCESS_SHARE);
    pass.pool = (PathPool){SHARE(pool->rays), SHARE(pool->states), SHARE(pool->guides), SHARE(pool->hits)};
    pass.entries = (U32Input)READ(source.entries);
    pass.has_entries = source.entries.size > 0;
    graph_dispatch(graph, kernel, source.header.size ? over_queue(graph, source.header) : over_list(run->sample_count),
                   &pass, sizeof pass);
}

static void shade_class(Graph *graph, const WavefrontRun *run, u32 round, KernelId kernel, Queue source) {
    dispatch_stage(graph, run, kernel, source,
                   (Wavefront){.traced = append_indices(graph, queue_of(run, round + 1, QUEUE_TRACED)),
                               .shadows = append_shadow_rays(graph, queue_of(run, round, QUEUE_SHADOWS)),
                               .is_first_round = round == 0});
}

static bool has_subsurface(const WavefrontRun *run) {
    return has_flag(run->job->parameters.scene.features, FEATURE_SUBSURFACE);
}

/* It changes paths that the shading kernels have stored, so it must not run beside them. */
static void walk_paths(Graph *graph, const WavefrontRun *run, Queue traced) {
    const PathPoolResources *pool = run->pool;
    GRAPH_PASS(graph, walk_paths, over_queue(graph, traced.header),
               .integrator = read_path_owners(graph, run->resources, run->wave),
               .pool = {WRITE(pool->rays), WRITE(pool->states), WRITE(pool->guides), WRITE(pool->hits)},
               .entries = READ(traced.entries), .has_entries = true);
}

/* One vertex of every path that is left. */
static void run_round(Graph *graph, const WavefrontRun *run, u32 round, bool is_last) {
    Queue arrived = round == 0 ? (Queue){.header = run->resources->listed.header} : queue_of(run, round, QUEUE_TRACED);
    Queue plain = queue_of(run, round, QUEUE_PLAIN), layered = queue_of(run, round, QUEUE_LAYERED);
    bool has_layers = has_flag(run->job->parameters.scene.features, FEATURE_LAYERS);
    if (round < sorted_rounds(run) && (round > 0 || has_layers)) {
        dispatch_stage(graph, run, KERNEL_sort_paths, arrived,
                       (Wavefront){.plain = append_indices(graph, plain),
                                   .layered = append_indices(graph, layered),
                                   .is_first_round = round == 0});
        if (has_layers) shade_class(graph, run, round, KERNEL_shade_layered, layered);
        shade_class(graph, run, round, KERNEL_shade_plain, plain);
    } else {
        KernelId kernel = has_layers ? KERNEL_shade_layered : KERNEL_shade_plain;
        shade_class(graph, run, round, replays(run) ? KERNEL_shade_replayed : kernel, arrived);
    }
    if (is_last) return;
    trace_shadow_rays(graph, queue_of(run, round, QUEUE_SHADOWS),
                      filters_shadows(&run->job->parameters) ? queue_of(run, round, QUEUE_FILTERED) : (Queue){},
                      run->resources->sums);
    Queue traced = queue_of(run, round + 1, QUEUE_TRACED);
    if (has_subsurface(run)) walk_paths(graph, run, traced);
    GRAPH_PASS(graph, intersect_closest, over_queue(graph, traced.header), .paths = READ(traced.entries),
               .rays = READ(run->pool->rays), .hits = WRITE(run->pool->hits));
}

/* Empties the queues of so many rounds. The first gets the `traced` paths that the last series of rounds left. */
static void reset_headers(Graph *graph, const WavefrontRun *run, u32 rounds, u32 traced) {
    u32 words[HEADER_COUNT][HEADER_SIZE], count = (rounds + 1) * QUEUE_COUNT;
    for (u32 i = 0; i < count; i++) header_fill(words[i], i == QUEUE_TRACED ? traced : 0);
    graph_upload(graph, resource_part(run->pool->headers, 0, (size_t)count * HEADER_BYTES), words);
}

/* How many rounds finish every path; 0 if only the paths themselves can tell. Frames and their training paths rather
 * run empty rounds than wait for that answer. */
static u32 known_rounds(const WavefrontRun *run, u32 series) {
    const Parameters *parameters = &run->job->parameters;
    const FrameData *frame = &parameters->frame;
    bool has_free_bounces =
        parameters->scene.has_glass || (parameters->scene.has_mirrors && has_flag(frame->features, HOOK_CACHE));
    u32 walks = !has_subsurface(run) ? 0 : has_flag(frame->flags, FRAME_FREES_GLASS) ? 1 : frame->max_bounces;
    u32 rounds = 1 + (has_free_bounces ? frame->max_depth : min(frame->max_bounces + walks, frame->max_depth));
    return rounds <= (has_flag(frame->flags, FRAME_SPLITS_DIRECT) ? ROUND_LIMIT : series + 1) ? rounds : 0;
}

static void run_wavefront(Graph *graph, WavefrontRun *run) {
    u32 series = run->sample_count >= LARGE_WAVE ? LONG_SERIES : SHORT_SERIES;
    u32 known = known_rounds(run, series), rounds = known ? known : series;
    for (u32 left = run->sample_count; left; run->first_round += rounds) {
        graph_note_paths(graph, left);
        reset_headers(graph, run, rounds, run->first_round ? left : 0);
        u32 end = run->first_round + rounds;
        for (u32 round = run->first_round; round < end; round++) run_round(graph, run, round, round + 1 == known);
        if (known) return;
        u32 header[HEADER_SIZE];
        graph_download(graph, queue_of(run, end, QUEUE_TRACED).header, header);
        left = header[HEADER_ENTRY_COUNT];
    }
}

void trace_wave(Graph *graph, const RenderJob *job, const IntegratorResources *resources, const PathPoolResources *pool,
                Wave wave) {
    u32 sample_count = wave_sample_count(job, wave);
    if (uses_wavefront(job->device, job->scheduler)) {
        run_wavefront(graph, &(WavefrontRun){job, resources, pool, wave, sample_count, 0});
        return;
    }
    graph_note_paths(graph, sample_count);
    Integrator integrator = access_integrator(graph, resources, wave, ACCESS_WRITE);
    graph_dispatch(graph, KERNEL_trace_paths,
                   integrator.has_list ? over_queue(graph, resources->listed.header) : over_list(sample_count),
                   &integrator, sizeof integrator);
}

#include "render/adaptive.h"

#include "device/cpu/prelude.h"

#include "kernel/film/noise.h"

static_assert(ADAPTIVE_BLOCK == 1 << UNIFORM_LEVEL && IMAGE_SIZE_LIMIT <= 1 << LISTED_SIDE_BITS);

typedef struct {
    Moments moments;
    f32 *sums;
} NoiseRun;

static void noise_passes(Graph *graph, void *context) {
    const NoiseRun *run = context;
    Moments moments = run->moments;
    Resource sums = graph_scratch(graph, moments.width * sizeof(f32));
    GRAPH_PASS(graph, sum_noise, over_list(moments.width), READ(moments.sums), WRITE(sums), moments.width,
               moments.height, moments.dark);
    graph_download(graph, sums, run->sums);
}

bool adaptive_noise(Graph *graph, Device *device, Moments moments, f32 *noise, Error *error) {
    NoiseRun run = {.moments = moments};
    bool ok = ALLOCATE(run.sums, moments.width, error) && graph_run(graph, device, 0, noise_passes, &run, error);
    double sum = 0;
    for (u32 x = 0; ok && x < moments.width; x++) sum += (double)run.sums[x];
    if (ok) *noise = sqrt((f32)(sum / moments.width / moments.height));
    free(run.sums);
    return ok;
}

/* The lowest rank at which level 0 can begin without a block taking more than its samples. */
static i32 find_first_rank(const u32 *pixel_counts, size_t pixel_count) {
    for (i32 first = -(i32)(ADAPTIVE_LEVEL_COUNT * RANKS_A_LEVEL);; first++) {
        uint64_t samples = 0;
        for (u32 rank = 0; rank < RANK_COUNT; rank++)
            samples += (uint64_t)pixel_counts[rank] << level_of_rank(rank, first);
        if (samples <= ADAPTIVE_BLOCK * pixel_count) return first;
    }
}

typedef struct {
    AdaptivePlan *plan;
    const RenderJob *job;
    Moments moments;
    u32 run_count;
    u32 *places; /* as ListPixels has them; zero at first */
} PlanRun;

/* Gives the first rank of level 0. */
static i32 rank_all(Graph *graph, Moments moments, Resource ranks) {
    size_t count = (size_t)moments.width * moments.height;
    u32 pixel_counts[RANK_COUNT] = {};
    Resource row_means = graph_scratch(graph, count * sizeof(vec2)), counts = graph_scratch(graph, sizeof pixel_counts);
    graph_upload(graph, counts, pixel_counts);
    for (u32 is_second = 0; is_second < 2; is_second++)
        GRAPH_PASS(graph, rank_pixels, over_pixels(moments.width, moments.height), READ(moments.sums), WRITE(row_means),
                   WRITE(ranks), WRITE(counts), moments.dark, is_second);
    graph_download(graph, counts, pixel_counts);
    return find_first_rank(pixel_counts, count);
}

/* Turns the counts of entries into the places where they start. */
static void sum_places(const PlanRun *run) {
    u32 *place = run->places, sum = 0;
    for (u32 level = ADAPTIVE_LEVEL_COUNT; level-- > 0;) {
        for (const u32 *end = place + run->run_count; place < end; place++) {
            u32 count = *place;
            *place = sum;
            sum += count;
        }
        run->plan->ends[level] = sum;
    }
}

static void list_runs(Graph *graph, const PlanRun *run, Resource ranks, Resource places, i32 first_rank, bool writes) {
    graph_upload(graph, places, run->places);
    GRAPH_PASS(graph, list_pixels, over_list(run->run_count), READ(ranks), WRITE(places),
               WRITE(graph_import(run->plan->entries)), run->run_count, first_rank, writes);
}

/* A counting sort, of which the host does only the running sum. */
static void plan_passes(Graph *graph, void *context) {
    const PlanRun *run = context;
    Resource ranks = graph_scratch(graph, (size_t)run->moments.width * run->moments.height * sizeof(u32));
    Resource places = graph_scratch(graph, (size_t)ADAPTIVE_LEVEL_COUNT * run->run_count * sizeof(u32));
    graph_set_parameters(graph, &run->job->parameters, run->job->acceleration);
    i32 first_rank = rank_all(graph, run->moments, ranks);
    list_runs(graph, run, ranks, places, first_rank, false);
    graph_download(graph, places, run->places);
    sum_places(run);
    list_runs(graph, run, ranks, places, first_rank, true);
}

bool adaptive_plan(AdaptivePlan *plan, Graph *graph, const RenderJob *job, Moments moments, Error *error) {
    size_t count = (size_t)moments.width * moments.height;
    PlanRun run = {plan, job, moments, .run_count = (u32)((count + LISTED_RUN - 1) / LISTED_RUN)};
    bool ok = buffer_resize(job->device, &plan->entries, ADAPTIVE_BLOCK * count * sizeof(u32), error) &&
              ALLOCATE(run.places, (size_t)ADAPTIVE_LEVEL_COUNT * run.run_count, error) &&
              graph_run(graph, job->device, 0, plan_passes, &run, error);
    free(run.places);
    return ok;
}

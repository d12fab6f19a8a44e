#include "render/adaptive.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "device/cpu/prelude.h"

#include "kernel/path/camera.h"

/* Pixels are ranked by their noise, in steps that divide each doubling of it. */
enum { RANKS_A_LEVEL = 16, RANK_COUNT = 24 * RANKS_A_LEVEL, RANK_OF_ONE = 16 * RANKS_A_LEVEL };

/* A pixel's own samples miss its rare bright paths, which show in some of its neighbours'. So its variance is taken to
 * be a mix of the means over two squares round it. */
enum { NEAR_RADIUS = 2, FAR_RADIUS = 8 };
static constexpr f32 FAR_SHARE = 0.15f;

static f32 relative_variance(f32 variance, f32 mean, f32 dark) {
    f32 relative = variance / square(abs(mean) + dark);
    return is_finite(relative) ? relative : 0;
}

f32 adaptive_noise(const Image *moments, f32 dark) {
    const vec4 *pixels = moments->pixels;
    double sum = 0;
    for (size_t i = 0; i < image_pixel_count(moments); i++)
        sum += (double)relative_variance(pixels[i].z / square(pixels[i].w), pixels[i].x, dark);
    return sqrt((f32)(sum / (double)image_pixel_count(moments)));
}

/* Each level has a stretch of the sequence to itself, so that none repeats another's samples. That of the level which
 * is uniform goes on from the uniform start. */
u32 adaptive_first_sample(u32 level, u32 sample) {
    u32 stretch = level ^ (u32)__builtin_ctz(ADAPTIVE_BLOCK);
    return stretch << 28 | (sample / ADAPTIVE_BLOCK) << level;
}

/* Each array has an entry for each pixel. */
typedef struct {
    const Image *moments;
    f32 dark;
    vec2 *variances, *row_means; /* for the near square and the far one */
    uint16_t *ranks;
} Ranking;

/* The near and the far mean round place `at` of a line of values, which lie `stride` apart. */
static vec2 means_round(const vec2 *line, size_t stride, u32 at, u32 length) {
    vec2 means;
    for (u32 which = 0; which < 2; which++) {
        u32 radius = which ? FAR_RADIUS : NEAR_RADIUS, first = at - min(at, radius), end = min(at + radius + 1, length);
        f32 sum = 0;
        for (u32 i = first; i < end; i++) sum += line[i * stride][which];
        means[which] = sum / (f32)(end - first);
    }
    return means;
}

static void filter_row(void *context, size_t y) {
    const Ranking *ranking = context;
    u32 width = ranking->moments->width;
    const vec4 *moments = (const vec4 *)ranking->moments->pixels + y * width;
    vec2 *variances = ranking->variances + y * width;
    for (u32 x = 0; x < width; x++)
        variances[x] = vec2(relative_variance(moments[x].y / moments[x].w, moments[x].x, ranking->dark));
    for (u32 x = 0; x < width; x++) ranking->row_means[y * width + x] = means_round(variances, 1, x, width);
}

static void rank_row(void *context, size_t y) {
    const Ranking *ranking = context;
    u32 width = ranking->moments->width;
    for (u32 x = 0; x < width; x++) {
        vec2 means = means_round(ranking->row_means + x, width, (u32)y, ranking->moments->height);
        f32 rank = RANK_OF_ONE + 0.5f * RANKS_A_LEVEL * log2(max(mix(means.x, means.y, FAR_SHARE), 1e-30f));
        ranking->ranks[y * width + x] = (uint16_t)clamp(rank, 0.0f, RANK_COUNT - 1.0f);
    }
}

/* The sum of the squared errors is least if samples go by the root of the variance. */
static u32 level_of(u32 rank, i32 first_rank) {
    return min((u32)max((i32)rank - first_rank, 0) / RANKS_A_LEVEL, ADAPTIVE_LEVEL_COUNT - 1u);
}

/* The lowest rank at which level 0 can begin without a block taking more than its samples. */
static i32 find_first_rank(const u32 *pixel_counts, size_t pixel_count) {
    for (i32 first = -ADAPTIVE_LEVEL_COUNT * RANKS_A_LEVEL;; first++) {
        uint64_t samples = 0;
        for (u32 rank = 0; rank < RANK_COUNT; rank++) samples += (uint64_t)pixel_counts[rank] << level_of(rank, first);
        if (samples <= ADAPTIVE_BLOCK * pixel_count) return first;
    }
}

/* Within a level, pixels keep the order that they have in a band. */
static void list_pixels(AdaptivePlan *plan, const Ranking *ranking, u32 *entries) {
    u32 width = ranking->moments->width, height = ranking->moments->height;
    u32 pixel_counts[RANK_COUNT] = {}, level_counts[ADAPTIVE_LEVEL_COUNT] = {}, next[ADAPTIVE_LEVEL_COUNT];
    for (size_t i = 0; i < (size_t)width * height; i++) pixel_counts[ranking->ranks[i]]++;
    i32 first_rank = find_first_rank(pixel_counts, (size_t)width * height);
    for (u32 rank = 0; rank < RANK_COUNT; rank++) level_counts[level_of(rank, first_rank)] += pixel_counts[rank];
    for (u32 level = 0; level < ADAPTIVE_LEVEL_COUNT; level++) {
        next[level] = plan->starts[level];
        plan->starts[level + 1] = plan->starts[level] + level_counts[level];
    }
    for (u32 top = 0; top < height; top += STRIP_HEIGHT)
        for (u32 x = 0; x < width; x++)
            for (u32 y = top; y < min(top + STRIP_HEIGHT, height); y++)
                entries[next[level_of(ranking->ranks[(size_t)y * width + x], first_rank)]++] = x | y << 16;
}

bool adaptive_plan(AdaptivePlan *plan, Device *device, const Image *moments, f32 dark, Error *error) {
    size_t count = image_pixel_count(moments);
    Ranking ranking = {moments, .dark = dark};
    u32 *entries = NULL;
    bool ok = ALLOCATE(ranking.variances, count, error) && ALLOCATE(ranking.row_means, count, error) &&
              ALLOCATE(ranking.ranks, count, error) && ALLOCATE(entries, count, error);
    if (ok) {
        parallel_for(moments->height, filter_row, &ranking);
        parallel_for(moments->height, rank_row, &ranking);
        list_pixels(plan, &ranking, entries);
        ok = buffer_upload(device, &plan->pixels, entries, count * sizeof *entries, error);
    }
    free(ranking.variances);
    free(ranking.row_means);
    free(ranking.ranks);
    free(entries);
    return ok;
}

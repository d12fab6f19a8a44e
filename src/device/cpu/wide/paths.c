/* The path loop with wide shading. Each thread runs a small wavefront of its own, which stays in its cache and waits
 * for no other thread. Its paths are sorted by material, so that neighbouring lanes mostly take the same branches. */
#include "device/cpu/wide/wide.h"

#include "device/cpu/prelude.h"
#include "kernel/integrator/intersect.h"
#include "kernel/integrator/walk_paths.h"

typedef struct {
    uvec4 rays[2 * WIDE_PATH_LIMIT], states[2 * WIDE_PATH_LIMIT], shadows[SHADOW_RAY_WORDS * WIDE_PATH_LIMIT];
    Hit hits[WIDE_PATH_LIMIT];
    u32 guides[WIDE_PATH_LIMIT], traced[WIDE_PATH_LIMIT], sorted[WIDE_PATH_LIMIT];
    u32 traced_header[HEADER_SIZE], shadow_header[HEADER_SIZE];
} Storage;

/* The kernels take a pool of all the wave's paths, so this one seems to begin `first` paths earlier. */
#define FROM_PATH(first, array) {(void *)((uintptr_t)(array) - (first) * (sizeof(array) / WIDE_PATH_LIMIT))}

static void trace_shadows(const Wavefront *pass) {
    ShadowQueueInput queue = {{pass->shadows.rays.at}, pass->shadows.capacity};
    Ray rays[WIDE_PATH_LIMIT];
    u32 answers[WIDE_PATH_LIMIT], ray_count = pass->shadows.header.at[HEADER_ENTRY_COUNT];
    for (u32 i = 0; i < ray_count; i++) rays[i] = queued_ray(queue, i);
    trace_shadow_batch(rays, ray_count, answers);
    u32 open[WIDE_PATH_LIMIT], open_count = 0;
    for (u32 i = 0; i < ray_count; open_count += answers[i++] != SHADOW_BLOCKED) open[open_count] = i;
    for (const u32 *i = open; i < open + open_count; i++) {
        ShadowRay shadow = {.ray = rays[*i], .media = queued_media(queue, *i)};
        deposit_queued(pass->integrator.sums, queue, *i, shadow_transmittance(shadow, answers[*i]));
    }
}

static void trace_onward(const Wavefront *pass, const u32 *paths, u32 path_count) {
    Ray rays[WIDE_PATH_LIMIT];
    Hit hits[WIDE_PATH_LIMIT];
    for (u32 i = 0; i < path_count; i++) rays[i] = pool_ray((Uvec4Input){pass->pool.rays.at}, paths[i]);
    trace_closest_batch(rays, path_count, false, hits);
    for (u32 i = 0; i < path_count; i++) {
        pass->pool.hits.at[paths[i]] = hits[i];
        PREFETCH(SCENE.triangles.at[hits[i].triangle != NONE ? hits[i].triangle : 0]);
    }
}

/* A counting sort. Paths that have left the scene come first, and those on layered materials last. */
static void sort_by_material(const Hit *hits, const u32 *paths, u32 path_count, u32 *sorted) {
    enum { KEYS_OF_A_CLASS = 127, KEY_COUNT = 1 + 2 * KEYS_OF_A_CLASS };
    uint8_t keys[WIDE_PATH_LIMIT];
    uint16_t starts[KEY_COUNT + 1] = {};
    for (u32 i = 0; i < path_count; i++) {
        Hit hit = hits[paths[i]];
        keys[i] = 0;
        if (hit.triangle != NONE) {
            u32 material = hit_material(hit);
            keys[i] = (uint8_t)(1 + material % KEYS_OF_A_CLASS +
                                (has_layers(SCENE.materials.at[material].flags) ? KEYS_OF_A_CLASS : 0));
            prefetch_vertices(hit);
        }
        starts[keys[i] + 1]++;
    }
    for (u32 key = 1; key < KEY_COUNT; key++) starts[key] += starts[key - 1];
    for (u32 i = 0; i < path_count; i++) sorted[starts[keys[i]]++] = paths[i];
}

void wide_trace_paths(const void *arguments, Tile tile) {
    Storage own;
    size_t first = tile.x_begin;
    Wavefront pass = {.integrator = *(const Integrator *)arguments,
                      .pool = {FROM_PATH(first, own.rays), FROM_PATH(first, own.states), FROM_PATH(first, own.guides),
                               FROM_PATH(first, own.hits)},
                      .traced = {{own.traced_header}, {own.traced}},
                      .shadows = {{own.shadow_header}, {own.shadows}, WIDE_PATH_LIMIT},
                      .is_first_round = true};
    while (tile.x_begin < tile.x_end) {
        own.traced_header[HEADER_ENTRY_COUNT] = own.shadow_header[HEADER_ENTRY_COUNT] = 0;
        own.traced_header[HEADER_GROUP_COUNT] = own.shadow_header[HEADER_GROUP_COUNT] = 0;
        wide_run(has_feature(HOOK_REPLAY) ? KERNEL_shade_replayed : KERNEL_shade_layered, &pass, tile);
        trace_shadows(&pass);
        tile = (Tile){0, own.traced_header[HEADER_ENTRY_COUNT], 0, 1};
        pass.is_first_round = false;
        pass.has_entries = true;
        pass.entries.at = own.traced;
        for (u32 i = 0; has_feature(FEATURE_SUBSURFACE) && i < tile.x_end; i++) walk_paths(pass, i);
        trace_onward(&pass, own.traced, tile.x_end);
        sort_by_material(pass.pool.hits.at, own.traced, tile.x_end, own.sorted);
        pass.entries.at = own.sorted;
    }
}

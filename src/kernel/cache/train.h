/* The passes that keep the radiance cache up to date. Keys change only in the second, and all else is a sum or a
 * maximum, so the order of threads never matters. */
#ifndef KERNEL_CACHE_TRAIN_H
#define KERNEL_CACHE_TRAIN_H

#include "kernel/cache/record.h"

/* A cell's words. Its radiance is the light that paths went on to find from there, over their weights. */
CONST u32 WORD_LIGHT = 0u;   /* three tallies */
CONST u32 WORD_WEIGHTS = 6u; /* three sums, in WEIGHT_UNITS */
CONST u32 WORD_VISITS = 9u;  /* since the last update */
CONST u32 WORD_CLAIM = 10u;  /* while it is free: the greatest key that wants it */
CONST u32 WORD_IDLE = 10u;   /* else: the updates since its last visit */
CONST u32 WORD_PLANE = 11u;  /* of one of its surfaces */
CONST u32 CACHE_WORD_COUNT = 12u;

CONST f32 WEIGHT_UNITS = 4096.0f;
CONST f32 LARGEST_WEIGHT = 8.0f;
CONST u32 IDLE_LIMIT = 48u;

STRUCT(TallyRadiance) {
    RadianceCache cache;
    TrainingPaths paths;
    U32Buffer words;
};

/* Asks for a free cell of the key's bucket, which the next update gives to one of the keys that ask. The first is kept
 * for the coarse grid, which must never lack room. */
KERNEL_FN void claim_cell(TallyRadiance pass, u32 key, bool is_coarse) {
    u32 bucket = bucket_of(pass.cache, key), cell = NONE;
    uvec4 keys = pass.cache.buckets.at[bucket];
    UNROLL for (u32 i = 0u; i < BUCKET_SIZE; i++) {
        u32 place = ((key >> 8u) + i) % BUCKET_SIZE;
        if (keys[place] == 0u && (is_coarse || place > 0u)) cell = bucket * BUCKET_SIZE + place;
    }
    if (cell != NONE) atomic_max(pass.words.at[cell * CACHE_WORD_COUNT + WORD_CLAIM], key);
}

KERNEL_FN void tally_cell(TallyRadiance pass, bool is_coarse, vec3 position, CacheRecord record, vec3 light) {
    u32 grid = fine_grid(pass.cache, position) + (is_coarse ? COARSE_GRID_STEPS : 0u);
    CacheEntry entry = cache_entry(pass.cache, grid, position, record.light.w);
    if (entry.split_cell != NONE) atomic_add(pass.words.at[entry.split_cell * CACHE_WORD_COUNT + WORD_VISITS], 1u);
    if (entry.index == NONE) {
        claim_cell(pass, entry.key, is_coarse);
        return;
    }
    u32 first = entry.index * CACHE_WORD_COUNT;
    vec3 weight = unpack_color(record.weight);
    f32 scale = min(LARGEST_WEIGHT / max_component(weight), 1.0f);
    atomic_add(pass.words.at[first + WORD_VISITS], 1u);
    if (pass.cache.cells.at[entry.index].samples <= 0.0f)
        atomic_max(pass.words.at[first + WORD_PLANE],
                   pack_cell_plane(grid_place(grid, position), unpack_direction(record.normal)));
    UNROLL for (u32 i = 0u; i < 3u; i++) {
        u32 units = u32(weight[i] * scale * WEIGHT_UNITS + 0.5f);
        if (units == 0u) continue;
        atomic_add(pass.words.at[first + WORD_WEIGHTS + i], units);
        tally_add(pass.words, first + WORD_LIGHT + 2u * i,
                  light[i] * FRAME.signal_scale * f32(units) / (weight[i] * WEIGHT_UNITS));
    }
}

/* Kernel, over a finished wave: tallies the light that each path found after each of its vertices. */
KERNEL_FN void tally_radiance(TallyRadiance pass, u32 slot) {
    u32 last = last_recorded_depth(pass.paths.vertices, slot);
    vec3 total = pass.paths.totals.at[slot].xyz;
    if (!is_finite(average(total))) return;
    /* The deepest vertex only reads the cache. */
    for (u32 depth = 0u; depth <= last && depth < FRAME.max_depth; depth++) {
        u32 index = slot * RECORDED_VERTEX_LIMIT + depth;
        CacheRecord record = pass.paths.records.at[index];
        vec3 weight = unpack_color(record.weight);
        if (!(max_component(weight) > 0.0f) || !is_finite(average(weight))) continue;
        RecordedVertex vertex = pass.paths.vertices.at[index];
        vec3 position = vec3(vertex.x, vertex.y, vertex.z),
             light = max(total - unpack_vector(record.light), vec3(0.0f));
        tally_cell(pass, false, position, record, light);
        tally_cell(pass, true, position, record, light);
    }
}

STRUCT(UpdateCache) {
    U32Buffer words;
    U32Buffer keys; /* the cache's buckets */
    CacheCellBuffer cells;
    /* A cell remembers the samples of so many updates, but at least so many samples. Both 0 forget all. */
    f32 remembered_updates, remembered_samples;
};

/* Kernel, over all cells: turns their sums into radiance, lets those fade, and frees and gives out cells. */
KERNEL_FN void update_cache(UpdateCache pass, u32 index) {
    u32 first = index * CACHE_WORD_COUNT, visits = pass.words.at[first + WORD_VISITS];
    if (pass.keys.at[index] == 0u) {
        pass.keys.at[index] = pass.words.at[first + WORD_CLAIM];
        pass.words.at[first + WORD_IDLE] = 0u;
        return;
    }
    CacheCell cell = pass.cells.at[index];
    u32 idle = visits > 0u ? 0u : pass.words.at[first + WORD_IDLE] + 1u;
    pass.words.at[first + WORD_IDLE] = idle;
    pass.words.at[first + WORD_VISITS] = 0u;
    f32 samples = cell.samples + f32(visits);
    f32 kept = ratio(max(pass.remembered_updates * f32(visits), pass.remembered_samples), samples);
    if (idle > IDLE_LIMIT) {
        for (u32 word = 0u; word < CACHE_WORD_COUNT; word++) pass.words.at[first + word] = 0u;
        pass.keys.at[index] = cell.plane = 0u;
        kept = 0.0f;
    } else if (visits == 0u && kept > 0.0f) {
        return;
    }
    kept = min(kept, 1.0f);
    vec3 radiance = vec3(0.0f);
    UNROLL for (u32 i = 0u; i < 3u; i++) {
        f32 weight = f32(pass.words.at[first + WORD_WEIGHTS + i]);
        u32 left = u32(weight * kept + 0.5f);
        radiance[i] =
            ratio(tally_fade(pass.words, first + WORD_LIGHT + 2u * i, ratio(f32(left), weight)) * WEIGHT_UNITS,
                  weight * FRAME.signal_scale);
        pass.words.at[first + WORD_WEIGHTS + i] = left;
    }
    cell.radiance = pack_color(kept > 0.0f ? radiance : vec3(0.0f));
    cell.samples = samples * kept;
    pass.cells.at[index] = cell;
}

STRUCT(SplitCells) {
    RadianceCache cache;
    U32Input words;
    CacheCellBuffer cells;
};

/* In the voxel of this key, or NONE. */
KERNEL_FN u32 matte_cell_facing(RadianceCache cache, u32 key, u32 facing) {
    u32 front = cache_find(cache, (key & KEY_HASH_MASK) | facing);
    return front != NONE ? front : cache_find(cache, (key & KEY_HASH_MASK) | KEY_IS_BACK | facing);
}

/* Kernel, over all cells. A voxel holds a thin wall if it has cells that face both ways along one axis. That wall then
 * splits the cells that run across it. */
KERNEL_FN void split_cells(SplitCells pass, u32 index) {
    u32 key = pass.cache.buckets.at[index / BUCKET_SIZE][index % BUCKET_SIZE], facing = key & KEY_FACING_MASK;
    if (key == 0u || facing >= FACING_ANY || pass.cells.at[index].plane != 0u) return;
    for (u32 other = 0u; other < FACING_ANY; other += 2u) {
        if (other / 2u == facing / 2u) continue;
        u32 wall = matte_cell_facing(pass.cache, key, other);
        if (wall != NONE && matte_cell_facing(pass.cache, key, other + 1u) != NONE)
            pass.cells.at[index].plane = pass.words.at[wall * CACHE_WORD_COUNT + WORD_PLANE];
    }
}

#endif

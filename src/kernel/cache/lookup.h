/* The radiance cache: a spatial hash of the light that surfaces reflect, over their albedo, with all its bounces. An
 * interactive frame's paths end in it. docs/sampling.md gives the method.
 *
 * A thin wall that crosses a cell would let light through. So such a cell holds no light, but the wall's plane, and
 * each side of that has a cell of its own. */
#ifndef KERNEL_CACHE_LOOKUP_H
#define KERNEL_CACHE_LOOKUP_H

#include "kernel/guiding/grid.h"
#include "kernel/path/vertex.h"

/* A key's low bits are a facing, whether its surfaces are glossy, and whether they are the backs of their triangles,
 * which parts the two sides of a folded sheet. The rest is a hash, and is never 0. */
CONST u32 KEY_FACING_MASK = 7u;
CONST u32 KEY_IS_GLOSSY = 8u;
CONST u32 KEY_IS_BACK = 16u;
CONST u32 KEY_IS_HALF = 7u; /* as the facing: it is one side of a cell that is split */
CONST u32 KEY_HASH_MASK = 0xffffffe0u;

CONST u32 BUCKET_SIZE = 4u;
CONST u32 COARSE_GRID_STEPS = 2u; /* from the fine grid to the one that stands in where that knows too little */

STRUCT(CacheCell) {
    uvec2 radiance; /* pack_color */
    f32 samples;    /* that it is the mean of */
    u32 plane;      /* pack_cell_plane of what splits it, or 0 */
};

BUFFER(CacheCellBuffer, CacheCell, 16);
READ_BUFFER(CacheCellInput, CacheCell, 16);

STRUCT(RadianceCache) {
    Uvec4Input buckets; /* a key for each cell, or 0 */
    CacheCellInput cells;
    u32 bucket_count; /* a power of two */
    /* Fine cells are up to this fraction of their distance from the camera wide, plus this length. */
    f32 cell_angle, least_width;
};

KERNEL_FN u32 fine_grid(RadianceCache cache, vec3 position) {
    return grid_for_width(length(position - FRAME.view.position.xyz) * cache.cell_angle + cache.least_width);
}

KERNEL_FN u32 cache_key(u32 hashed, u32 kind) { return max(hashed & KEY_HASH_MASK, ~KEY_HASH_MASK + 1u) | kind; }
KERNEL_FN u32 bucket_of(RadianceCache cache, u32 key) { return hash(key) & (cache.bucket_count - 1u); }

/* The index of the key's cell, or NONE. */
KERNEL_FN u32 cache_find(RadianceCache cache, u32 key) {
    u32 bucket = bucket_of(cache, key), found = NONE;
    uvec4 keys = cache.buckets.at[bucket];
    UNROLL for (u32 i = 0u; i < BUCKET_SIZE; i++) if (keys[i] == key) found = bucket * BUCKET_SIZE + i;
    return found;
}

/* From the centre of a point's voxel to the point, in voxels. */
KERNEL_FN vec3 within_voxel(vec3 place) { return place - floor(place) - 0.5f; }

/* Ten bits for each coordinate of the normal, and twelve for the distance from the voxel's centre. Never 0. */
KERNEL_FN u32 pack_cell_plane(vec3 place, vec3 normal) {
    u32 direction = pack_direction(normal) & 0xffc0ffc0u;
    u32 offset = u32((dot(within_voxel(place), unpack_direction(direction)) + 1.0f) * 2047.0f + 0.5f);
    return direction | (offset & 63u) | ((offset >> 6u) << 16u);
}

KERNEL_FN bool is_above_plane(u32 plane, vec3 place) {
    f32 offset = f32((plane & 63u) | ((plane >> 10u) & 0xfc0u)) * (1.0f / 2047.0f) - 1.0f;
    return dot(within_voxel(place), unpack_direction(plane & 0xffc0ffc0u)) > offset;
}

STRUCT(CacheEntry) {
    u32 key;
    u32 index;      /* of the cell that holds the light, or NONE */
    u32 split_cell; /* that this is one side of, or NONE */
};

/* `kind` is a key's low bits. */
KERNEL_FN CacheEntry cache_entry(RadianceCache cache, u32 grid, vec3 position, u32 kind) {
    vec3 place = grid_place(grid, position);
    CacheEntry entry;
    entry.key = cache_key(voxel_hash(grid, place), kind);
    entry.index = cache_find(cache, entry.key);
    entry.split_cell = NONE;
    u32 plane = entry.index != NONE ? cache.cells.at[entry.index].plane : 0u;
    if (plane == 0u) return entry;
    entry.split_cell = entry.index;
    entry.key = cache_key(hash_pair(entry.key, is_above_plane(plane, place) ? 1u : 2u), KEY_IS_HALF);
    entry.index = cache_find(cache, entry.key);
    return entry;
}

/* The radiance, and in w its samples. */
KERNEL_FN vec4 cached_radiance(RadianceCache cache, u32 grid, vec3 position, u32 kind) {
    u32 index = cache_entry(cache, grid, position, kind).index;
    if (index == NONE) return vec4(0.0f);
    CacheCell cell = cache.cells.at[index];
    return vec4(unpack_color(cell.radiance), cell.samples);
}

CONST f32 MATTE_ALBEDO_RATIO = 0.5f; /* diffuse over specular */
CONST f32 MATTE_ALPHA = 0.25f;
CONST f32 LEAST_CACHE_SAMPLES = 2.0f; /* for a fine cell to be used */

/* Whether a vertex sends about the same light in all directions. */
KERNEL_FN bool is_matte(PathVertex vertex) {
    Bsdf bsdf = vertex.bsdf;
    if (vertex.is_interface || bsdf_is_phase(bsdf)) return false;
    return average(bsdf.diffuse_albedo) > MATTE_ALBEDO_RATIO * average(bsdf.specular_albedo) ||
           (!bsdf.has_delta_lobe && bsdf.narrowest_alpha > MATTE_ALPHA && !bsdf_has(bsdf, LOBE_TRANSMITS));
}

KERNEL_FN u32 cell_kind(PathVertex vertex) {
    return facing_of(vertex.surface.geometric_normal) | (is_matte(vertex) ? 0u : KEY_IS_GLOSSY) |
           (vertex.surface.front ? 0u : KEY_IS_BACK);
}

/* What a unit of the cache's radiance at this vertex adds to the pixel. */
KERNEL_FN vec3 cache_weight(PathVertex vertex) {
    return vertex.path.throughput * (vertex.bsdf.diffuse_albedo + vertex.bsdf.specular_albedo);
}

/* The light at a point from the fine grid, or else from the coarse one. */
KERNEL_FN vec4 best_cached_radiance(RadianceCache cache, vec3 position, u32 kind, bool may_be_coarse) {
    u32 grid = fine_grid(cache, position);
    u32 last = may_be_coarse ? grid + COARSE_GRID_STEPS : grid;
    vec4 found = vec4(0.0f);
    for (; grid <= last && found.w < LEAST_CACHE_SAMPLES; grid += COARSE_GRID_STEPS)
        found = cached_radiance(cache, grid, position, kind);
    return may_be_coarse || found.w >= LEAST_CACHE_SAMPLES ? found : vec4(0.0f);
}

/* A path's cone is narrowed, for sharp textures. The lobe that it stands for is this many times as wide. */
CONST f32 LOBE_OVER_CONE = 6.0f;

/* A cell that would give this many times its pixel's light may only be bright on another side of something. */
CONST f32 TRUSTED_BRIGHTNESS = 6.0f;

STRUCT(CachedLight) {
    bool ends_path;
    vec3 radiance; /* all that the rest of the path would add to its pixel */
};

/* A path ends when it has no bounce left. A pixel's path ends sooner: at the first matte surface where its lobe has
 * grown wider than a cell, so that cells never show, unless that cell is too bright to trust. `pixel_light` is 0 if
 * unknown. */
KERNEL_FN CachedLight cached_light(RadianceCache cache, PathVertex vertex, f32 pixel_light) {
    Path path = vertex.path;
    bool must_end = path.depth >= FRAME.max_depth || (path.bounces >= FRAME.max_bounces && !vertex.is_interface &&
                                                      !(vertex.bsdf.has_delta_lobe && has_glass_budget(vertex)));
    bool may_end = pixel_light > 0.0f && path_has(path, PATH_SCATTERED) && is_matte(vertex) &&
                   LOBE_OVER_CONE * (path.cone_width + path.cone_spread * vertex.surface.distance) >
                       voxel_width(fine_grid(cache, vertex.surface.position));
    vec4 found = vec4(0.0f);
    if (must_end || may_end) found = best_cached_radiance(cache, vertex.surface.position, cell_kind(vertex), must_end);
    CachedLight cached;
    cached.radiance = found.xyz * cache_weight(vertex);
    cached.ends_path = must_end || (found.w > 0.0f && luminance(cached.radiance) < TRUSTED_BRIGHTNESS * pixel_light);
    return cached;
}

#endif

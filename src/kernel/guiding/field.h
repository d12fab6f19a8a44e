/* Finding a cell of the guiding field, a spatial hash, and drawing directions from its distribution. */
#ifndef KERNEL_GUIDING_FIELD_H
#define KERNEL_GUIDING_FIELD_H

#include "kernel/guiding/grid.h"
#include "kernel/guiding/layout.h"

/* A point lies in one cell of each level. The finest are up to this fraction of their distance from the camera wide,
 * and each level's are twice as wide as the last's. */
CONST f32 FINEST_CELL_ANGLE = 0.25f;
CONST u32 GUIDING_LEVEL_COUNT = 4u;
CONST f32 CHECKSUM_TOLERANCE = 8.0f;

/* The low bits of a key are its cell, and the top eight its checksum. */
KERNEL_FN u32 guiding_key(vec3 position, u32 facing, u32 level) {
    u32 grid = grid_for_width(length(position - FRAME.view.position.xyz) * FINEST_CELL_ANGLE) + level;
    return hash_pair(voxel_hash(grid, grid_place(grid, position)), facing);
}

/* Keys that share a cell are not kept apart, since the order of threads would then matter. The cell belongs to the key
 * whose checksum is near the mean of its visits'. */
KERNEL_FN bool field_knows(GuidingField field, u32 key) {
    return abs(field.cells.at[key % GUIDING_CELL_COUNT].checksum - 1.0f - CHECKSUM_TOLERANCE - f32(key >> 24u)) <
           CHECKSUM_TOLERANCE;
}

/* The finest cell that knows about the point, or NONE. */
KERNEL_FN u32 guiding_cell_at(GuidingField field, vec3 position, u32 facing) {
    for (u32 level = 0u; level < GUIDING_LEVEL_COUNT; level++) {
        u32 key = guiding_key(position, facing, level);
        if (field_knows(field, key)) return key % GUIDING_CELL_COUNT;
    }
    return NONE;
}

/* Row times HISTOGRAM_SIDE plus column. */
KERNEL_FN u32 histogram_bin(vec3 direction) {
    vec2 place = clamp(octahedral_encode(direction) * 0.5f + 0.5f, 0.0f, ALMOST_ONE) * f32(HISTOGRAM_SIDE);
    return u32(i32(place.y)) * HISTOGRAM_SIDE + u32(i32(place.x));
}

KERNEL_FN u32 cdf_start(u32 cell, u32 cdf) { return (cell * CDF_COUNT + cdf) * CDF_SIZE; }

/* The entry whose interval holds `u`, plus how far into that interval it lies. */
KERNEL_FN f32 cdf_invert(F32Input cdfs, u32 first, f32 u) {
    u32 entry = cdf_find(cdfs, first, u);
    /* Away from the bin's border, so that rounding finds the same bin again. */
    return f32(entry) + clamp(cdf_remainder(cdfs, first, entry, u), 1e-4f, 0.9999f);
}

KERNEL_FN vec3 field_sample(GuidingField field, u32 cell, vec2 u) {
    f32 y = cdf_invert(field.cdfs, cdf_start(cell, CDF_MARGINAL), u.y);
    f32 x = cdf_invert(field.cdfs, cdf_start(cell, CDF_FIRST_ROW + u32(i32(y))), u.x);
    return octahedral_decode(vec2(x, y) * (2.0f / f32(HISTOGRAM_SIDE)) - 1.0f);
}

/* Per steradian. A unit of the map's area covers the cube of the direction's 1-norm in steradians. */
KERNEL_FN f32 field_pdf(GuidingField field, u32 cell, vec3 direction) {
    u32 bin = histogram_bin(direction), row = bin / HISTOGRAM_SIDE;
    f32 norm = 3.0f * average(abs(direction));
    return cdf_probability(field.cdfs, cdf_start(cell, CDF_MARGINAL), row) *
           cdf_probability(field.cdfs, cdf_start(cell, CDF_FIRST_ROW + row), bin % HISTOGRAM_SIDE) *
           (0.25f * f32(HISTOGRAM_BIN_COUNT)) / (norm * norm * norm);
}

/* What a cell, which may be NONE, has learnt about the lights. */
KERNEL_FN LearntLights field_lights(GuidingField field, u32 cell) {
    LearntLights learnt;
    learnt.cdfs = field.cdfs;
    learnt.first = cell != NONE && SCENE.light_cluster_count > 1u ? cdf_start(cell, CDF_LIGHTS) : NONE;
    return learnt;
}

#endif

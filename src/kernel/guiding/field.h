/* Finding a cell of the guiding field, a spatial hash, and drawing directions from its distribution. */
#ifndef KERNEL_GUIDING_FIELD_H
#define KERNEL_GUIDING_FIELD_H

#include "kernel/device.h"
#include "kernel/guiding/layout.h"

/* A point lies in one cell of each level. The finest are up to this fraction of their distance from the camera wide,
 * and each level's are twice as wide as the last's. */
CONST f32 FINEST_CELL_ANGLE = 0.25f;
CONST u32 GUIDING_LEVEL_COUNT = 4u;
CONST f32 GRID_CENTER = 512.37f; /* off the whole numbers, where the walls of a scene tend to lie */
CONST f32 CHECKSUM_TOLERANCE = 8.0f;

/* Which of the six axis directions is nearest to the normal. */
KERNEL_FN u32 normal_bin(vec3 normal) {
    vec3 size = abs(normal);
    if (size.x > max(size.y, size.z)) return normal.x > 0.0f ? 0u : 1u;
    if (size.y > size.z) return normal.y > 0.0f ? 2u : 3u;
    return normal.z > 0.0f ? 4u : 5u;
}

/* The low bits of a key are its cell, and the top eight its checksum. */
KERNEL_FN u32 guiding_key(vec3 position, u32 facing, u32 level) {
    vec3 offset = position - FRAME.view.position.xyz;
    u32 exponent = (floatBitsToUint(clamp(length(offset), 1e-18f, 1e18f) * FINEST_CELL_ANGLE) >> 23u) + level;
    vec3 place = clamp(offset * uintBitsToFloat((254u - exponent) << 23u) + GRID_CENTER, 0.0f, 1023.0f);
    return hash_pair(u32(i32(place.x)) | (u32(i32(place.y)) << 10u) | (u32(i32(place.z)) << 20u),
                     exponent * 8u + facing);
}

/* Keys that share a cell are not kept apart, since the order of threads would then matter. The cell belongs to the key
 * whose checksum is near the mean of its visits'. */
KERNEL_FN bool field_knows(GuidingField field, u32 key) {
    GuidingCell cell = field.cells.at[key % GUIDING_CELL_COUNT];
    return cell.confidence > 0.0f && abs(cell.checksum - f32(key >> 24u)) < CHECKSUM_TOLERANCE;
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

KERNEL_FN u32 cdf_start(u32 cell, u32 cdf) { return (cell * CDF_COUNT + cdf) * HISTOGRAM_SIDE; }

/* Of one entry of the CDF at `first`. */
KERNEL_FN f32 cdf_probability(F32Input cdfs, u32 first, u32 entry) {
    return (entry + 1u < HISTOGRAM_SIDE ? cdfs.at[first + entry + 1u] : 1.0f) - cdfs.at[first + entry];
}

/* The entry whose interval holds `u`, plus how far into that interval it lies. */
KERNEL_FN f32 cdf_invert(F32Input cdfs, u32 first, f32 u) {
    u32 entry = 0u;
    UNROLL for (u32 stride = HISTOGRAM_SIDE / 2u; stride > 0u; stride /= 2u) entry +=
        cdfs.at[first + entry + stride] <= u ? stride : 0u;
    /* Away from the bin's border, so that rounding finds the same bin again. */
    return f32(entry) + clamp(ratio(u - cdfs.at[first + entry], cdf_probability(cdfs, first, entry)), 1e-4f, 0.9999f);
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

#endif

/* What the guiding field and the radiance cache share: grids that are fixed in the world, with voxels that grow with
 * their distance from the camera, and sums that threads can add to in any order. */
#ifndef KERNEL_GUIDING_GRID_H
#define KERNEL_GUIDING_GRID_H

#include "kernel/device.h"

CONST f32 GRID_SHIFT = 0.37f; /* of a voxel: off the round numbers, where the walls of a scene tend to lie */

/* A cell's facing is the axis direction that is nearest to its normal, or this. */
CONST u32 FACING_ANY = 6u;

/* Opposite facings differ in the lowest bit. The borders are skewed, since many walls run at 45 degrees. */
KERNEL_FN u32 facing_of(vec3 normal) {
    vec3 size = abs(normal) * vec3(1.0f, 1.03f, 0.97f);
    if (size.x > max(size.y, size.z)) return normal.x > 0.0f ? 0u : 1u;
    if (size.y > size.z) return normal.y > 0.0f ? 2u : 3u;
    return normal.z > 0.0f ? 4u : normal.z < 0.0f ? 5u : FACING_ANY;
}

/* A grid is named by the float exponent of its voxels' width. This one's are at most so wide, and over half that. */
KERNEL_FN u32 grid_for_width(f32 width) { return floatBitsToUint(clamp(width, 1e-18f, 1e18f)) >> 23u; }
KERNEL_FN f32 voxel_width(u32 grid) { return uintBitsToFloat(grid << 23u); }

/* In voxels, whose corners lie at whole numbers. */
KERNEL_FN vec3 grid_place(u32 grid, vec3 position) {
    return clamp(position * voxel_width(254u - grid) + GRID_SHIFT, -1e9f, 1e9f);
}

KERNEL_FN u32 voxel_hash(u32 grid, vec3 place) {
    vec3 corner = floor(place);
    return hash_pair(hash_pair(u32(i32(corner.x)) + grid * 0x2c1b3c6du, u32(i32(corner.y))), u32(i32(corner.z)));
}

/* A tally is a 64-bit fixed-point sum in two words. Unlike a sum of floats, it is the same in every run. */
CONST f32 TALLY_UNITS = 16777216.0f; /* in 1 */
CONST f32 WORD_RANGE = 4294967296.0f;

KERNEL_FN uvec2 tally_words(f32 amount) {
    f32 units = clamp(amount, 0.0f, 1e11f) * TALLY_UNITS;
    u32 high = u32(units / WORD_RANGE);
    return uvec2(u32(units - f32(high) * WORD_RANGE), high);
}

KERNEL_FN void tally_add(U32Buffer tallies, u32 index, f32 amount) {
    uvec2 words = tally_words(min(amount, 1e9f));
    if (words.x > 0u && atomic_add(tallies.at[index], words.x) > ~words.x) words.y++;
    if (words.y > 0u) atomic_add(tallies.at[index + 1u], words.y);
}

/* Gives the sum, and leaves the fraction `kept` of it. */
KERNEL_FN f32 tally_fade(U32Buffer tallies, u32 index, f32 kept) {
    f32 sum = (f32(tallies.at[index]) + f32(tallies.at[index + 1u]) * WORD_RANGE) / TALLY_UNITS;
    if (kept >= 1.0f) return sum;
    uvec2 words = tally_words(sum * kept);
    tallies.at[index] = words.x;
    tallies.at[index + 1u] = words.y;
    return sum;
}

#endif

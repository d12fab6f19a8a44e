/* Temporal gradients (Schied et al. 2018). After something has moved, the last frame's training paths are traced again
 * from the same surface points with the same random numbers. What they find differs only where the light has changed.
 */
#ifndef KERNEL_CACHE_GRADIENT_H
#define KERNEL_CACHE_GRADIENT_H

#include "kernel/cache/record.h"

/* They are compared up to what the vertex at this depth emits. */
CONST u32 GRADIENT_DEPTH = 3u;

STRUCT(KeepProbes) {
    TrainingPaths paths;
    Vec4Buffer probes;
};

/* Kernel, over a finished wave: keeps the light that each path had found by then. */
KERNEL_FN void keep_probes(KeepProbes pass, u32 slot) {
    vec3 light = pass.paths.totals.at[slot].xyz;
    CacheRecord record = pass.paths.records.at[slot * RECORDED_VERTEX_LIMIT + GRADIENT_DEPTH];
    if (last_recorded_depth(pass.paths.vertices, slot) >= GRADIENT_DEPTH && (record.weight.x | record.weight.y) != 0u)
        light = unpack_vector(record.light);
    pass.probes.at[slot] = vec4(light, 0.0f);
}

STRUCT(ClearProbes) {
    Vec4Buffer now;
};

/* Kernel, over the paths that are about to be traced again. */
KERNEL_FN void clear_probes(ClearProbes pass, u32 slot) { pass.now.at[slot] = vec4(0.0f); }

STRUCT(FindGradients) {
    Vec4Input before, now; /* the probes, and their light in this frame's scene */
    F32Buffer changes;     /* for each of the training picture's pixels: the fraction of its light that has changed */
};

CONST i32 GRADIENT_RADIUS = 2;
/* Gains and losses side by side are chance, or the two edges of a thin shadow. They count by this much. */
CONST f32 UNSIGNED_CHANGE = 0.5f;

/* The number of a pixel within a wave of the whole picture: the inverse of wave_pixel. */
KERNEL_FN u32 wave_number(ivec2 pixel) {
    u32 top = u32(pixel.y) - u32(pixel.y) % STRIP_HEIGHT;
    return top * FRAME.width + u32(pixel.x) * min(FRAME.height - top, STRIP_HEIGHT) + u32(pixel.y) - top;
}

/* Kernel, over the training picture. */
KERNEL_FN void find_gradients(FindGradients pass, u32 x, u32 y) {
    vec3 gained = vec3(0.0f), changed = vec3(0.0f), light = vec3(0.0f);
    for (i32 dy = -GRADIENT_RADIUS; dy <= GRADIENT_RADIUS; dy++) {
        for (i32 dx = -GRADIENT_RADIUS; dx <= GRADIENT_RADIUS; dx++) {
            ivec2 pixel = pixel_at(x, y) + ivec2(dx, dy);
            if (u32(pixel.x) >= FRAME.width || u32(pixel.y) >= FRAME.height) continue;
            vec3 before = pass.before.at[wave_number(pixel)].xyz, now = pass.now.at[wave_number(pixel)].xyz;
            if (!is_finite(average(before + now))) continue;
            f32 weight = f32((GRADIENT_RADIUS + 1 - abs(dx)) * (GRADIENT_RADIUS + 1 - abs(dy)));
            gained += (now - before) * weight;
            changed += abs(now - before) * weight;
            light += max(now, before) * weight;
        }
    }
    pass.changes.at[slot_at(pixel_at(x, y))] =
        ratio(average(mix(abs(gained), changed, UNSIGNED_CHANGE)), average(light));
}

#endif

/* Temporal gradients (Schied et al. 2018). After something has moved, the last frame's training paths are traced again
 * from the same surface points with the same random numbers. What they find differs only where the light has changed.
 */
#ifndef KERNEL_CACHE_GRADIENT_H
#define KERNEL_CACHE_GRADIENT_H

#include "kernel/denoise/signals.h"

/* They are compared up to what the vertex at this depth emits. */
CONST u32 GRADIENT_DEPTH = 3u;
CONST u32 GRADIENT_CHANNEL_COUNT = CHANNEL_DIRECT + 1u;

STRUCT(ClearProbes) {
    Uvec4Buffer lobes;
};

/* Kernel, over the entries of RadianceSums.lobes. */
KERNEL_FN void clear_probes(ClearProbes pass, u32 index) { pass.lobes.at[index] = uvec4(0u, 0u, 0u, 0u); }

STRUCT(FindGradients) {
    Uvec4Input before, now; /* the paths' RadianceSums.lobes, in the last frame's scene and in this one's */
    Vec4Buffer changes;     /* LightChanges.fractions */
};

/* In pixels of the training picture. Indirect light changes slowly across it, and a single path's change is chance. */
CONST f32 SHARP_GRADIENT_REACH = 2.5f;
CONST i32 GRADIENT_RADIUS = 3;
/* Noisier signals need their history more, so their change counts for less. */
CONST f32 INDIRECT_CHANGE = 0.5f;
CONST f32 SPECULAR_CHANGE = 0.5f;
/* What moves a shadow moves indirect light there too, which therefore takes this much of the direct light's change. */
CONST f32 SHARED_CHANGE = 0.3f;

/* The number of a pixel within a wave of the whole picture: the inverse of wave_pixel. */
KERNEL_FN u32 wave_number(ivec2 pixel) {
    u32 top = u32(pixel.y) - u32(pixel.y) % STRIP_HEIGHT;
    return top * FRAME.width + u32(pixel.x) * min(FRAME.height - top, STRIP_HEIGHT) + u32(pixel.y) - top;
}

/* Kernel, over the training picture. */
KERNEL_FN void find_gradients(FindGradients pass, u32 x, u32 y) {
    vec3 indirect_gain = vec3(0.0f), changed = vec3(0.0f), light = vec3(0.0f);
    for (i32 dy = -GRADIENT_RADIUS; dy <= GRADIENT_RADIUS; dy++) {
        for (i32 dx = -GRADIENT_RADIUS; dx <= GRADIENT_RADIUS; dx++) {
            ivec2 pixel = pixel_at(x, y) + ivec2(dx, dy);
            if (!is_inside(pixel, FRAME.width, FRAME.height)) continue;
            Signals before = summed_signals(pass.before, wave_number(pixel)),
                    now = summed_signals(pass.now, wave_number(pixel));
            f32 brightness = average(max(sum_of_signals(before), sum_of_signals(now)));
            if (!is_finite(average(sum_of_signals(before) + sum_of_signals(now)))) continue;
            f32 sharp = max(SHARP_GRADIENT_REACH - length(vec2(ivec2(dx, dy))), 0.0f);
            indirect_gain += now.light[SIGNAL_INDIRECT] - before.light[SIGNAL_INDIRECT];
            FOR_SIGNALS(signal) changed[signal] += average(abs(now.light[signal] - before.light[signal])) * sharp;
            light += vec3(sharp, 1.0f, sharp) * brightness;
        }
    }
    changed[SIGNAL_SPECULAR] *= SPECULAR_CHANGE;
    changed[SIGNAL_INDIRECT] = average(abs(indirect_gain)) * INDIRECT_CHANGE;
    changed /= max(light, vec3(1e-30f));
    changed[SIGNAL_INDIRECT] = max(changed[SIGNAL_INDIRECT], SHARED_CHANGE * changed[SIGNAL_DIRECT]);
    pass.changes.at[slot_at(pixel_at(x, y))] = vec4(changed, 0.0f);
}

#endif

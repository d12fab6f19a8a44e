/* The pass that makes the denoiser's signals from the light that paths found.
 *
 * It also clamps fireflies. What it takes from one is shared out over the same surface in its tile, so that no light is
 * lost. Emission is never clamped, and light that is not finite is dropped, so that it enters no history. */
#ifndef KERNEL_DENOISE_PREPARE_H
#define KERNEL_DENOISE_PREPARE_H

#include "kernel/denoise/signals.h"
#include "kernel/gbuffer/plan.h"

STRUCT(PrepareSignals) {
    GBuffer gbuffer;
    Uvec2Input albedos;
    Uvec4Input lobes;
    U32Input plans;
    Uvec2Buffer emission;
    U32Buffer hit_distances;
    Uvec4Buffer signals;
    f32 luminance_limit; /* of scaled radiance; 0 for none */
    u32 has_occlusion;   /* in the specular lobe */
};

/* A firefly is above the limit, and so many times its pixel's history and its brightest neighbour. */
CONST f32 FIREFLY_OVER_HISTORY = 8.0f;
CONST f32 FIREFLY_OVER_NEIGHBOURS = 4.0f;
CONST f32 LARGEST_HIT_RATIO = 100.0f;

CONST u32 SIGNAL_TILE_WIDTH = 16u;
CONST u32 SIGNAL_TILE_HEIGHT = 8u;
CONST u32 SIGNAL_TILE_SIZE = SIGNAL_TILE_WIDTH * SIGNAL_TILE_HEIGHT;

STRUCT(TilePixel) {
    Signals signals; /* still with their albedos */
    f32 brightness;
    u32 surface; /* its id, or NONE outside the picture */
};

GROUP_SHARED TilePixel tile_pixels[SIGNAL_TILE_SIZE];
GROUP_SHARED vec2 tile_fractions[SIGNAL_TILE_SIZE]; /* of its light: that a pixel keeps, and that it gives to each */
GROUP_SHARED bool tile_has_firefly;

KERNEL_FN TilePixel load_tile_pixel(PrepareSignals pass, ivec2 pixel) {
    u32 slot = clamped_slot(pixel);
    bool is_shown = is_inside(pixel, FRAME.width, FRAME.height);
    if (is_shown && FRAME.light_filter != SHOW_ALL_LIGHT) pass.emission.at[slot] = uvec2(0u, 0u);
    Signals found = summed_signals(pass.lobes, slot);
    bool is_broken = is_shown && !is_finite(average(sum_of_signals(found) + unpack_color(pass.emission.at[slot])));
    count(COUNTER_NON_FINITE, is_broken ? 1u : 0u);
    if (is_broken) {
        pass.emission.at[slot] = uvec2(0u, 0u);
        pass.hit_distances.at[slot] = NON_FINITE_PIXEL;
    }
    TilePixel loaded;
    FOR_SIGNALS(signal)
    loaded.signals.light[signal] = is_shown && !is_broken ? found.light[signal] * FRAME.signal_scale : vec3(0.0f);
    loaded.brightness =
        luminance(pass.has_occlusion != 0u ? loaded.signals.light[SIGNAL_DIRECT] : sum_of_signals(loaded.signals));
    loaded.surface = is_shown ? pass.gbuffer.surfaces.at[slot].x & SURFACE_ID_MASK : NONE;
    return loaded;
}

/* The fraction of its light that a pixel keeps. Above its limit, that grows only with the logarithm. */
KERNEL_FN f32 kept_fraction(PrepareSignals pass, u32 slot, u32 place) {
    f32 brightness = tile_pixels[place].brightness, limit = pass.luminance_limit;
    if (limit <= 0.0f || brightness <= limit) return 1.0f;
    limit = max(limit, FIREFLY_OVER_HISTORY * planned_light(pass.plans.at[slot]) * FRAME.signal_scale);
    for (u32 block = 0u; block < 9u; block++) {
        ivec2 other = pixel_of_slot(place, SIGNAL_TILE_WIDTH) + block_offset(block);
        if (block != 4u && is_inside(other, SIGNAL_TILE_WIDTH, SIGNAL_TILE_HEIGHT))
            limit = max(limit, FIREFLY_OVER_NEIGHBOURS *
                                   tile_pixels[u32(other.y) * SIGNAL_TILE_WIDTH + u32(other.x)].brightness);
    }
    return brightness > limit ? limit * (1.0f + log(brightness / limit)) / brightness : 1.0f;
}

KERNEL_FN void count_energy(f32 brightness, f32 kept, u32 slot) {
    if (!frame_has(FRAME_COUNTS)) return;
    f32 rounding = unit_float(hash_pair(slot, FRAME.index));
    u32 before = u32(clamp(brightness * ENERGY_UNITS + rounding, 0.0f, 1e6f)),
        after = u32(clamp(brightness * kept * ENERGY_UNITS + rounding, 0.0f, 1e6f));
    count(COUNTER_CONTRIBUTION_INPUT_ENERGY, before);
    count(COUNTER_CONTRIBUTION_OUTPUT_ENERGY, after);
    count(COUNTER_CONTRIBUTION_CLAMPED_ENERGY, before - after);
    count(COUNTER_CONTRIBUTION_CLAMPED_SAMPLES, kept < 1.0f ? 1u : 0u);
}

KERNEL_FN vec2 clamp_pixel_light(PrepareSignals pass, u32 slot, u32 place) {
    f32 kept = kept_fraction(pass, slot, place), takers = 0.0f;
    count_energy(tile_pixels[place].brightness, kept, slot);
    if (kept >= 1.0f) return vec2(1.0f, 0.0f);
    tile_has_firefly = true;
    for (u32 i = 0u; i < SIGNAL_TILE_SIZE; i++)
        takers += tile_pixels[i].surface == tile_pixels[place].surface ? 1.0f : 0.0f;
    return vec2(kept, (1.0f - kept) / takers);
}

KERNEL_FN void write_signals(PrepareSignals pass, u32 slot, u32 place) {
    TilePixel own = tile_pixels[place];
    Signals signals;
    FOR_SIGNALS(signal) signals.light[signal] = own.signals.light[signal] * tile_fractions[place].x;
    for (u32 i = 0u; tile_has_firefly && i < SIGNAL_TILE_SIZE; i++) {
        if (tile_fractions[i].y <= 0.0f || tile_pixels[i].surface != own.surface) continue;
        FOR_SIGNALS(signal) signals.light[signal] += tile_pixels[i].signals.light[signal] * tile_fractions[i].y;
    }
    Albedos albedos = unpack_albedos(pass.albedos.at[slot]);
    u32 distances = pass.hit_distances.at[slot];
    f32 depth = max(geometry_at(pass.gbuffer, slot).depth, 1e-20f);
    vec2 hit_ratios =
        min(unpack_coarse(distances != NON_FINITE_PIXEL ? distances : 0u), vec2(LARGEST_HIT_RATIO * depth)) / depth;
    FOR_SIGNALS(signal)
    signals.light[signal] = min(signals.light[signal] / signal_albedo(albedos, signal), vec3(HALF_LIMIT));
    if (pass.has_occlusion != 0u) {
        signals.light[SIGNAL_SPECULAR] = own.signals.light[SIGNAL_SPECULAR] / FRAME.signal_scale;
        hit_ratios.y = 0.0f;
    }
    pass.signals.at[slot] = pack_signals(signals, pack_coarse(hit_ratios.x, hit_ratios.y));
}

/* Kernel, over the picture's tiles. */
KERNEL_FN void prepare_signals(PrepareSignals pass, u32 left, u32 top) {
    ivec2 corner = pixel_at(left, top);
    GROUP_FOR(once, 1u) tile_has_firefly = false;
    GROUP_FOR(i, SIGNAL_TILE_SIZE) tile_pixels[i] = load_tile_pixel(pass, corner + pixel_of_slot(i, SIGNAL_TILE_WIDTH));
    group_barrier();
    GROUP_FOR(i, SIGNAL_TILE_SIZE)
    tile_fractions[i] = clamp_pixel_light(pass, clamped_slot(corner + pixel_of_slot(i, SIGNAL_TILE_WIDTH)), i);
    group_barrier();
    GROUP_FOR(i, SIGNAL_TILE_SIZE) {
        if (tile_pixels[i].surface != NONE)
            write_signals(pass, slot_at(corner + pixel_of_slot(i, SIGNAL_TILE_WIDTH)), i);
    }
}

#endif

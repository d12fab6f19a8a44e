/* Light from far away: an HDRI, a uniform colour or the baked sky, on a map of latitude and longitude. */
#ifndef KERNEL_LIGHT_ENVIRONMENT_H
#define KERNEL_LIGHT_ENVIRONMENT_H

#include "kernel/device.h"

KERNEL_FN vec2 environment_coordinates(vec3 direction) {
    return vec2(fract(atan2(direction.x, direction.z) * (0.5f * INVERSE_PI) + 0.5f + SCENE.environment_turn),
                atan2(length(direction.xz), direction.y) * INVERSE_PI);
}

KERNEL_FN vec3 environment_direction(vec2 uv) {
    vec2 around = unit_circle(fract(uv.x - 0.5f - SCENE.environment_turn)), down = unit_circle(0.5f * uv.y);
    return vec3(around.y * down.y, down.x, around.x * down.y);
}

/* Each mip level of the map is half as wide and high as the last, for as long as that is exact, and follows it. */
KERNEL_FN bool has_next_environment_level(uvec2 size) { return (size.x | size.y) % 2u == 0u && size.y >= 16u; }

/* The four texels round a place, in the level of this size that starts at texel `first`: left and right above it, and
 * below it. */
KERNEL_FN uvec4 environment_texels(u32 first, uvec2 size, vec2 cell) {
    u32 width = size.x, height = size.y;
    u32 right = min(u32(cell.x), width), left = right == 0u ? width - 1u : right - 1u;
    u32 below = first + min(u32(cell.y), height - 1u) * width,
        above = first + (clamp(u32(cell.y), 1u, height) - 1u) * width;
    if (right == width) right = 0u;
    return uvec4(above + left, above + right, below + left, below + right);
}

KERNEL_FN vec2 environment_place(uvec2 size, vec2 uv) { return uv * vec2(f32(size.x), f32(size.y)) + 0.5f; }

/* Bilinear. */
KERNEL_FN vec3 environment_level(u32 first, uvec2 size, vec2 uv) {
    vec2 place = environment_place(size, uv), cell = floor(place), t = place - cell;
    uvec4 texels = environment_texels(first, size, cell);
    vec4 top = mix(SCENE.environment.at[texels.x], SCENE.environment.at[texels.y], t.x);
    vec4 bottom = mix(SCENE.environment.at[texels.z], SCENE.environment.at[texels.w], t.x);
    return max(mix(top, bottom, t.y).xyz, vec3(0.0f)) * SCENE.environment_scale;
}

KERNEL_FN vec3 environment_radiance(vec2 uv) { return environment_level(0u, SCENE.environment_size, uv); }

/* Trilinear, for a ray cone that is `spread` radians wide. */
KERNEL_FN vec3 filtered_environment_radiance(vec2 uv, f32 spread) {
    uvec2 size = SCENE.environment_size;
    u32 first = 0u;
    f32 texels = frame_has(FRAME_FILTERS_TEXTURES) ? spread * FRAME.texture_sharpness * f32(size.y) * INVERSE_PI : 0.0f;
    while (texels >= 2.0f && has_next_environment_level(size)) {
        texels *= 0.5f;
        first += size.x * size.y;
        size /= 2u;
    }
    vec3 radiance = environment_level(first, size, uv);
    if (texels <= 1.0f || !has_next_environment_level(size)) return radiance;
    return mix(radiance, environment_level(first + size.x * size.y, size / 2u, uv), texels - 1.0f);
}

KERNEL_FN u32 environment_cell(vec2 place) {
    uvec2 counts = SCENE.environment_cell_counts;
    return min(u32(place.y), counts.y - 1u) * counts.x + min(u32(place.x), counts.x - 1u);
}

KERNEL_FN vec2 environment_grid() {
    return vec2(f32(SCENE.environment_cell_counts.x), f32(SCENE.environment_cell_counts.y));
}

/* A large map is seldom in the cache, so all that a direction reads is asked for at once. */
KERNEL_FN void prefetch_environment(vec2 uv) {
    uvec4 texels = environment_texels(0u, SCENE.environment_size, floor(environment_place(SCENE.environment_size, uv)));
    PREFETCH(SCENE.environment_densities.at[environment_cell(uv * environment_grid())]);
    UNROLL for (u32 i = 0u; i < 4u; i++) PREFETCH(SCENE.environment.at[texels[i]]);
}

/* Steradians for each unit of the map's area. */
KERNEL_FN f32 environment_jacobian(vec3 direction) { return 2.0f * PI * PI * max(length(direction.xz), 1e-6f); }

CONST f32 COMPENSATED_SKY_EMPHASIS = 0.125f;

/* The factors on the densities of the peaks and of all other cells. In a still a BSDF sample follows each light sample
 * and finds the broad sky well, so light samples mostly go to the peaks: MIS compensation (Karlik et al. 2019). */
KERNEL_FN vec2 environment_emphasis() {
    f32 others = has_feature(HOOK_REALTIME) ? 1.0f : COMPENSATED_SKY_EMPHASIS;
    return vec2(1.0f, others) / mix(others, 1.0f, SCENE.environment_peak_fraction);
}

/* Per steradian. */
KERNEL_FN f32 environment_pdf(vec2 uv, vec3 direction) {
    f32 density = SCENE.environment_densities.at[environment_cell(uv * environment_grid())];
    return density * (density > PEAK_DENSITY ? environment_emphasis().x : environment_emphasis().y) /
           environment_jacobian(direction);
}

/* `choice` picks a table. `u` picks a cell, and between it and its alias, so that both choices are stratified together.
 */
KERNEL_FN vec2 environment_sample(f32 choice, vec2 u) {
    u32 columns = SCENE.environment_cell_counts.x, cell_count = columns * SCENE.environment_cell_counts.y;
    f32 peak_probability = 1.0f - (1.0f - SCENE.environment_peak_fraction) * environment_emphasis().y;
    bool peak = choice < peak_probability && SCENE.environment_peak_count > 0u;
    u32 peaks = SCENE.environment_peak_count, entry_count = peak ? peaks : cell_count - peaks;
    AliasCell entry =
        SCENE.environment_aliases.at[(peak ? 0u : peaks) + min(u32(u.x * f32(entry_count)), entry_count - 1u)];
    u32 cell = u.y < entry.keep ? entry.cell : entry.alias, row = cell / columns;
    /* Away from the cell's border, so that rounding finds the same cell again. */
    vec2 within = clamp(vec2(reuse_uniform(choice, peak_probability), reuse_uniform(u.y, entry.keep)), 0.001f, 0.999f);
    return (vec2(f32(cell - row * columns), f32(row)) + vec2(within.y, within.x)) / environment_grid();
}

/* The sky's visible sun. It is too faint to sample, and the sun's light comes from a directional emitter. */
KERNEL_FN vec3 sun_disc_radiance(vec3 direction) {
    return dot(direction, SCENE.sun_disc.xyz) > SCENE.sun_disc.w ? SCENE.sun_disc_radiance.xyz : vec3(0.0f);
}

#endif

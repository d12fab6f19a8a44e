/* From the light that paths found to the denoiser's signals, and back to radiance. */
#ifndef KERNEL_DENOISE_SIGNALS_H
#define KERNEL_DENOISE_SIGNALS_H

#include "kernel/gbuffer/history.h"
#include "kernel/path/occlusion.h"

STRUCT(OccludeFrame) {
    Wave wave;
    AmbientOcclusion occlusion;
    GBuffer gbuffer;
    HitInput camera_hits;
    Uvec4Buffer lobes; /* RadianceSums.lobes */
};

/* Kernel, over the wave's pixels. It lights the first surfaces with the environment's mean, moves all light to the
 * diffuse lobe, and puts the openness in the specular one. */
KERNEL_FN void occlude_frame(OccludeFrame pass, u32 x, u32 row) {
    ivec2 pixel = pixel_at(x, pass.wave.first_row + row);
    u32 slot = slot_at(pixel);
    Hit hit = pass.camera_hits.at[slot];
    PixelSurface shown = pixel_surface_at(pass.gbuffer, slot);
    f32 openness = 1.0f;
    if (hit.triangle != NONE)
        openness = ambient_openness(pass.occlusion, surface_at(hit, frame_ray(pixel), 0.0f, 0.0f),
                                    frame_sample(pixel, 0u).points);
    vec3 ambient = mix(SCENE.ambient_below.xyz, SCENE.ambient_above.xyz, 0.5f + 0.5f * shown.smooth_normal.y);
    LobeRadiance light = unpack_lobe_radiance(pass.lobes.at[slot]);
    light.diffuse += light.specular + ambient * (shown.albedo + shown.specular_albedo);
    light.specular = vec3(openness);
    pass.lobes.at[slot] = pack_lobe_radiance(light);
}

/* In place of a pixel's hit distances: its light was not finite. */
CONST u32 NON_FINITE_PIXEL = NONE;

STRUCT(PrepareSignals) {
    GBuffer gbuffer;
    Uvec2Input albedos;
    Uvec4Input lobes;
    Uvec2Buffer emission;
    U32Buffer hit_distances;
    Uvec4Buffer signals;
    f32 luminance_limit; /* of scaled radiance; 0 for none */
    u32 has_occlusion;   /* in the specular lobe */
};

/* The firefly clamp's factor. Above the limit, light grows only with its logarithm. */
KERNEL_FN f32 compression(f32 brightness, f32 limit) {
    return limit > 0.0f && brightness > limit ? limit * (1.0f + log(brightness / limit)) / brightness : 1.0f;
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

CONST f32 LARGEST_HIT_RATIO = 100.0f;

/* Kernel, over the picture: demodulates the light. Both lobes are clamped by one factor, and emission never. Light that
 * is not finite is dropped, so that it enters no history. */
KERNEL_FN void prepare_signals(PrepareSignals pass, u32 x, u32 y) {
    u32 slot = slot_at(pixel_at(x, y));
    LobeRadiance light = unpack_lobe_radiance(pass.lobes.at[slot]);
    vec2 distances = unpack_coarse(pass.hit_distances.at[slot]);
    bool is_broken = !is_finite(average(total_radiance(light) + unpack_color(pass.emission.at[slot])));
    count(COUNTER_NON_FINITE, is_broken ? 1u : 0u);
    if (is_broken) {
        light = no_radiance();
        pass.emission.at[slot] = uvec2(0u, 0u);
        pass.hit_distances.at[slot] = NON_FINITE_PIXEL;
    }
    bool occludes = pass.has_occlusion != 0u;
    f32 brightness = luminance(occludes ? light.diffuse : total_radiance(light)) * FRAME.signal_scale,
        kept = compression(brightness, pass.luminance_limit);
    count_energy(brightness, kept, slot);

    Albedos albedos = unpack_albedos(pass.albedos.at[slot]);
    f32 scale = kept * FRAME.signal_scale, depth = max(geometry_at(pass.gbuffer, slot).depth, 1e-20f);
    vec2 hit_ratios = min(distances, vec2(LARGEST_HIT_RATIO * depth)) / depth;
    vec4 specular =
        occludes ? vec4(light.specular, 0.0f) : vec4(light.specular * scale / albedos.specular, hit_ratios.y);
    pass.signals.at[slot] =
        pack_signals(signals_of(vec4(light.diffuse * scale / albedos.diffuse, hit_ratios.x), specular));
}

CONST u32 OCCLUSION_OFF = 0u;
CONST u32 OCCLUSION_DARKENS = 1u; /* the light */
CONST u32 OCCLUSION_SHOWS = 2u;   /* by itself */

/* What turns signals back into radiance. */
STRUCT(Remodulation) {
    Uvec2Input albedos, emission;
    u32 occlusion;
    f32 occlusion_intensity;
};

/* Times the signal scale. */
KERNEL_FN vec3 remodulate(Remodulation remodulation, uvec4 signal_bits, u32 slot) {
    Signals signals = unpack_signals(signal_bits);
    Albedos albedos = unpack_albedos(remodulation.albedos.at[slot]);
    vec3 diffuse = signals.diffuse.xyz * albedos.diffuse,
         emission = unpack_color(remodulation.emission.at[slot]) * FRAME.signal_scale;
    if (remodulation.occlusion == OCCLUSION_OFF) return diffuse + signals.specular.xyz * albedos.specular + emission;
    f32 openness = occlusion_curve(signals.specular.x, remodulation.occlusion_intensity);
    return remodulation.occlusion == OCCLUSION_SHOWS ? vec3(openness * FRAME.signal_scale)
                                                     : diffuse * openness + emission;
}

#endif

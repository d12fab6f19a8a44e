/* The denoiser's signals: ambient occlusion as one, and the way back from them to radiance. */
#ifndef KERNEL_DENOISE_SIGNALS_H
#define KERNEL_DENOISE_SIGNALS_H

#include "kernel/gbuffer/history.h"
#include "kernel/path/occlusion.h"

/* A slot of RadianceSums.lobes as signals, but still with their albedos. */
KERNEL_FN Signals summed_signals(Uvec4Input lobes, u32 slot) {
    LobeRadiance direct = unpack_lobe_radiance(lobes.at[channel_index(CHANNEL_DIRECT, slot)]),
                 indirect = unpack_lobe_radiance(lobes.at[channel_index(CHANNEL_SCATTERED, slot)]);
    Signals signals;
    signals.light[SIGNAL_DIRECT] = direct.diffuse;
    signals.light[SIGNAL_INDIRECT] = indirect.diffuse;
    signals.light[SIGNAL_SPECULAR] = direct.specular + indirect.specular;
    return signals;
}

KERNEL_FN vec3 sum_of_signals(Signals signals) { return signals.light[0] + signals.light[1] + signals.light[2]; }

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
    LobeRadiance direct = no_radiance(), indirect = no_radiance();
    direct.diffuse = sum_of_signals(summed_signals(BUFFER_CAST(Uvec4Input, pass.lobes), slot));
    indirect.diffuse = ambient * (shown.albedo + shown.specular_albedo);
    indirect.specular = vec3(openness);
    pass.lobes.at[channel_index(CHANNEL_DIRECT, slot)] = pack_lobe_radiance(direct);
    pass.lobes.at[channel_index(CHANNEL_SCATTERED, slot)] = pack_lobe_radiance(indirect);
}

/* In place of a pixel's hit distances: its light was not finite. */
CONST u32 NON_FINITE_PIXEL = NONE;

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
    vec3 diffuse = (signals.light[SIGNAL_DIRECT] + signals.light[SIGNAL_INDIRECT]) * albedos.diffuse,
         emission = unpack_color(remodulation.emission.at[slot]) * FRAME.signal_scale;
    if (remodulation.occlusion == OCCLUSION_OFF)
        return diffuse + signals.light[SIGNAL_SPECULAR] * albedos.specular + emission;
    f32 openness = occlusion_curve(signals.light[SIGNAL_SPECULAR].x, remodulation.occlusion_intensity);
    return remodulation.occlusion == OCCLUSION_SHOWS ? vec3(openness * FRAME.signal_scale)
                                                     : diffuse * openness + emission;
}

#endif

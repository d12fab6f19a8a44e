/* The denoiser's settings, as its passes use them. */
#ifndef KERNEL_DENOISE_OPTIONS_H
#define KERNEL_DENOISE_OPTIONS_H

#include "math/lang.h"

CONST u32 DENOISE_TRACKS_REFLECTIONS = 1u;
CONST u32 DENOISE_FIXES_HISTORY = 2u; /* it fills young history from further away */
CONST u32 DENOISE_BLURS_RECURRENTLY = 4u;
CONST u32 DENOISE_CLAMPS_HISTORY = 8u; /* against lag */
CONST u32 DENOISE_SPLITS_LOBES = 16u; /* else specular light is filtered as diffuse light is */

STRUCT(DenoiseOptions) {
    vec4 luminance_tolerances;                                         /* standard deviations, for each signal */
    f32 normal_tolerance;                                              /* radians */
    f32 depth_tolerance;                                               /* see plane_tolerance */
    f32 history_limit, specular_history_limit, reactive_history_limit; /* frames */
    f32 clamp_sigma, reactive_threshold;
    f32 variance_scale;
    u32 flags;
};

#endif

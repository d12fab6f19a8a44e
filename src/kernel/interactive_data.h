/* What the passes of an interactive frame share. Images have one entry for each rendered pixel, row by row, unless
 * said otherwise. Last frame's images have last frame's size, so the render size may change without losing history. */
#ifndef KERNEL_INTERACTIVE_DATA_H
#define KERNEL_INTERACTIVE_DATA_H

#include "math/lang.h"

BUFFER(U32Buffer, u32, 4);
BUFFER(Uvec2Buffer, uvec2, 8);
BUFFER(Uvec4Buffer, uvec4, 16);
BUFFER(Vec4Buffer, vec4, 16);

CONST u32 LIVE_HAS_SURFACES = 1u; /* these three say which history exists */
CONST u32 LIVE_HAS_RESERVOIRS = 2u;
CONST u32 LIVE_HAS_FILTERED = 4u;
CONST u32 LIVE_SCENE_MOVES = 8u;
CONST u32 LIVE_IS_RAW = 16u;
CONST u32 LIVE_HALF_RATE = 32u;
CONST u32 LIVE_CHECKERBOARD = 64u; /* half rate in every pixel */
CONST u32 LIVE_OCCLUDES = 128u;    /* the diffuse signal holds all light, and the specular one ambient occlusion */
CONST u32 LIVE_DENOISES = 256u;
CONST u32 LIVE_TRACKS_REFLECTIONS = 512u;
CONST u32 LIVE_REPAIRS = 1024u; /* young history, and fireflies */
CONST u32 LIVE_BLURS_RECURRENTLY = 2048u;
CONST u32 LIVE_RESISTS_LAG = 4096u;
CONST u32 LIVE_SPLITS_LOBES = 8192u; /* else specular light is filtered as diffuse light is */
CONST u32 LIVE_ANTIALIASES = 16384u;
CONST u32 LIVE_REPROJECTS_RESERVOIRS = 32768u;
CONST u32 LIVE_VALIDATES_RESERVOIRS = 65536u;
CONST u32 LIVE_RETRACES_HISTORY = 131072u; /* reused GI and PT samples get a visibility ray */

/* The planes of InteractiveData.reconnections. */
CONST u32 RECORD_HIT = 0u;    /* a Hit */
CONST u32 RECORD_PREFIX = 1u; /* the throughput up to it, and the specular share */
CONST u32 RECORD_WEIGHTS =
    2u; /* its density per area, its number, and the BSDF towards the light and the next vertex */
CONST u32 RECORD_SAMPLES = 3u; /* the direction and density of the light sample, and of the BSDF sample */
CONST u32 RECORD_PLANE_COUNT = 4u;

/* The planes of InteractiveData.shifts: the value in each pixel of */
CONST u32 SHIFT_OWN = 0u;          /* its sample in scratch */
CONST u32 SHIFT_FRESH = 1u;        /* its whole fresh path, for a debug view */
CONST u32 SHIFT_FROM_HISTORY = 2u; /* the last frame's sample */
CONST u32 SHIFT_TO_HISTORY = 3u;   /* its fresh sample, but in the last frame's pixel */
CONST u32 SHIFT_FROM_PARTNER = 4u; /* the sample of its first partner, and so on */

/* The size of a reservoir, in uvec2. */
CONST u32 GI_RESERVOIR_WORDS = 4u;
CONST u32 PT_RESERVOIR_WORDS = 6u;

/* Layers that are no debug view, numbered after those. */
CONST u32 LAYER_VIEW_ALBEDO_ROUGHNESS = 100u;
CONST u32 LAYER_VIEW_IDENTITY = 101u;
CONST u32 LAYER_VIEW_PREVIOUS_IDENTITY = 102u;
CONST u32 LAYER_VIEW_DIFFUSE_CONFIDENCE = 103u;
CONST u32 LAYER_VIEW_SPECULAR_CONFIDENCE = 104u;

/* One kind of ReSTIR. */
STRUCT(Reuse) {
    Uvec2Buffer history, scratch; /* the reservoirs that a frame starts and ends with, and those between its passes */
    u32 candidates, neighbours;
    f32 confidence_limit; /* 0 turns temporal reuse off */
    u32 unused;
};

/* The denoise settings, as kernels use them. */
STRUCT(Denoising) {
    f32 history_limit, specular_history_limit, reactive_history_limit; /* frames */
    f32 clamp_sigma, reactive_threshold;
    vec2 luminance_tolerance; /* standard deviations, for diffuse and specular light */
    f32 normal_tolerance;     /* radians */
    f32 depth_tolerance, albedo_tolerance;
    f32 noise_scale;
};

STRUCT(InteractiveData) {
    Reuse direct, indirect;
    Denoising denoising;
    Uvec2Buffer surfaces, previous_surfaces; /* kernel/interactive/guide.h */
    Uvec4Buffer identities, previous_identities;
    Uvec4Buffer motions;
    Uvec2Buffer modulations;
    U32Buffer plans; /* PLAN_* */

    Uvec4Buffer reconnections;             /* RECORD_* planes */
    Uvec2Buffer shifts;                    /* kernel/restir/indirect_reservoir.h */
    Uvec4Buffer signals;                   /* kernel/interactive/signals.h */
    Uvec4Buffer history, previous_history; /* kernel/denoise/history.h */
    Uvec4Buffer moments, previous_moments;
    Uvec4Buffer filtered;                    /* two planes, which the spatial passes read and write in turn */
    Uvec4Buffer denoised;                    /* the signals after the last of them */
    Uvec4Buffer composites;                  /* two planes: kernel/post/taa.h */
    Uvec2Buffer resolved, previous_resolved; /* at the output size: radiance and the weight of its history */
    Vec4Buffer view_values;                  /* at the output size: a debug view's, or a raw frame's */
    u32 previous_width, previous_height, output_width, output_height;
    u32 flags;
    u32 base_samples, max_samples;
    u32 rest_frames; /* since the camera or the scene last moved */
    u32 reuse_radius, reservoir_age_limit;
    f32 signal_scale;    /* multiplies radiance that is stored as halves, so that it fits */
    f32 luminance_limit; /* of scaled radiance; 0 for none */
    f32 variance_threshold, disocclusion_boost;
    f32 taa_window, taa_clamp_sigma, sharpness;
};

#endif

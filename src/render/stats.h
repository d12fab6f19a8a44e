/* What the renderer reports about itself. */
#ifndef RENDER_STATS_H
#define RENDER_STATS_H

#include "image/encodings.h"
#include "kernel/counters.h"
#include "kernel/film/tonemap.h"
#include "render/settings.h"

enum { PASS_TIME_LIMIT = 32, RECENT_FRAME_COUNT = 8 };

typedef struct {
    /* A static string, as in the benchmark's gpu_NAME_ms. "restir_candidate" and the like are parts of "restir", and
     * "denoise_core" and the like of "denoise": those totals are not listed. */
    const char *name;
    double milliseconds;
} PassTime;

/* Measurements of one finished frame. On a GPU they arrive up to three frames late. */
typedef struct {
    uint64_t serial; /* the RenderStats.frame_serial of that frame; 0 before any has finished */
    double milliseconds;
    PassTime passes[PASS_TIME_LIMIT];
    u32 pass_count;
    bool has_counters;              /* FrameRequest.counters was set; else only the always-on counters are valid */
    double counters[COUNTER_COUNT]; /* by the constants of kernel/counters.h */
} FrameMeasurements;

/* Device memory, in bytes. */
typedef struct {
    size_t geometry, textures, lights;
    size_t acceleration, acceleration_uncompacted;
    /* These two are all that the picture holds. */
    size_t history; /* that lasts from frame to frame, the output and a still's sums included */
    size_t scratch; /* that passes share within a frame: the G-buffer, paths, queues and the filters' images */
    size_t denoiser, di_reservoirs, gi_reservoirs, pt_reservoirs; /* parts of `history` */
    size_t texture_budget;
} MemoryUse;

typedef struct {
    /* The last frame that was started. */
    uint64_t frame_serial; /* counts from 1 */
    u32 output_width, output_height, render_width, render_height;
    f32 render_scale;
    u32 samples_per_pixel;     /* that every pixel got in this frame */
    u32 max_samples_per_pixel; /* that adaptive sampling allowed */
    u32 bounces;
    u32 queue_capacity;      /* the paths that the last interactive frame's queues hold, if it had queues */
    u32 accumulated_samples; /* the reference profile: samples in the picture; else frames since the last change */
    u32 refined_samples;     /* of the reference still that a converged interactive picture is becoming */
    bool converged;          /* it has had all its samples or frames */
    bool is_refining;        /* yet more frames would bring it nearer to that still */
    bool half_rate_secondary, taa_active, upscaling_active, dynamic_resolution_active, ray_queues_active;
    bool camera_cut;
    f32 camera_motion, jitter_strength;
    u32 reset_domains; /* the HistoryDomain mask that this frame dropped */
    RenderMode mode;   /* in effect; the settings hold the requested one */
    Denoiser denoiser;
    const char *mode_fallback, *denoiser_fallback; /* static sentences that say why those differ, else NULL */
    Display display;                               /* as applied */
    Encoding encoding;                             /* of its pixels */
    bool png_16_bits;
    ViewChoice view_choice;     /* that its program was made from */
    bool extra_samples_allowed; /* the budget controller's state */
    u32 bounce_penalty, over_budget_frames, under_budget_frames;
    double host_milliseconds, wait_milliseconds; /* in renderer_frame: working, and waiting for the device */
    double compile_milliseconds;                 /* of the host's, those that it waited for kernels to be compiled */

    FrameMeasurements measured;
    FrameMeasurements recent[RECENT_FRAME_COUNT];  /* by serial modulo that count: one call may finish several frames */
    uint64_t total_rays, total_non_finite_samples; /* of all finished frames */

    /* The scene. */
    MemoryUse memory;
    u32 texture_count, emitter_count, emissive_triangle_count, acceleration_geometry_count, top_level_instance_count;
    Warnings warnings; /* such as a zero-area emitter, or solid glass round a point light */
} RenderStats;

#endif

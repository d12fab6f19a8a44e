/* One interactive frame, as the files that list its passes see it. */
#ifndef RENDER_REALTIME_FRAME_H
#define RENDER_REALTIME_FRAME_H

#include "render/realtime/learning.h"
#include "render/realtime/network.h"

#include "kernel/debug/frame_views.h"
#include "kernel/denoise/options.h"

/* See kernel/neural/. The first three are all that training needs of a frame, with its albedos and emission. */
typedef struct {
    LayerImage features;
    Resource guides, lights;
    Resource weights;
    ResourcePair filtered, memory;
} NeuralResources;

/* The buffers that more than one group of passes uses. */
typedef struct {
    /* The G-buffer. Only ReSTIR GI and PT need the last frame's hits and materials. */
    ResourcePair camera_hits, materials, geometry, surfaces;
    Resource motions, albedos, plans, hit_distances;
    SumResources sums;
    PassQueues queues;
    /* ReSTIR */
    Resource direct_reservoirs, indirect_reservoirs, reconnections, candidate_reservoirs, candidate_values, fresh_light;
    /* The denoiser and TAA */
    Resource signals, denoised, history, light_changes, mean_matte;
    ResourcePair resolved;
    NeuralResources neural;
} FrameResources;

typedef struct {
    RenderJob job;
    u32 output_width, output_height;
    size_t capacity; /* pixels at the largest render size, which all buffers have room for */
    u32 band_rows;   /* that one wave takes */
    bool is_raw, scene_moves, occludes;
    bool has_surfaces, has_reservoirs, has_filtered; /* which history exists */

    Lesson lesson;
    RayBudget budget;
    RestirSettings restir;
    f32 luminance_limit;
    bool denoises, is_neural;
    DenoiseOptions denoise;
    f32 albedo_tolerance;
    u32 filter_passes;
    bool antialiases;
    bool keeps_residuals, has_residuals; /* kernel/film/residual.h */
    f32 taa_window, taa_clamp_sigma, sharpness;
    bool blends, is_last_blend; /* a network takes the place of TAA; and TAA may take over in the next frame */

    FrameResources resources;
} Frame;

static inline bool frame_uses(const Frame *frame, u32 flag) {
    return has_flag(frame->job.parameters.frame.flags, flag);
}
/* For passes over the output, as if the frame were rendered at that size. */
static inline Parameters output_parameters(const Frame *frame) {
    Parameters parameters = frame->job.parameters;
    parameters.frame.width = frame->output_width;
    parameters.frame.height = frame->output_height;
    return parameters;
}
static inline Grid over_frame(const Frame *frame) {
    return over_pixels(frame->job.parameters.frame.width, frame->job.parameters.frame.height);
}
static inline Grid over_band(const Frame *frame, Wave band) {
    return over_pixels(frame->job.parameters.frame.width, band.row_count);
}

/* Passes that fill queues run band by band. */
static inline Wave band_at(const Frame *frame, u32 row) {
    return (Wave){.first_row = row,
                  .row_count = min(frame->band_rows, frame->job.parameters.frame.height - row),
                  .sample_count = 1};
}
#define FOR_EACH_BAND(band, frame)                                                                                     \
    for (Wave band = band_at(frame, 0); band.row_count; band = band_at(frame, band.first_row + band.row_count))

/* frame.c */
void frame_passes(Graph *graph, void *frame);
/* Ends the batch after a band, unless that is the whole frame. */
void end_band(Graph *graph, const Frame *frame, Wave band);
IntegratorResources integrator_resources(const Frame *frame);
GBuffer read_gbuffer(Graph *graph, const Frame *frame, bool previous);
LightChanges read_light_changes(Graph *graph, const Frame *frame);
Reprojection read_reprojection(Graph *graph, const Frame *frame);
Remodulation read_remodulation(Graph *graph, const Frame *frame);

/* restir.c */
extern const char DIRECT_RESERVOIRS[], INDIRECT_RESERVOIRS[]; /* the names of their history */
void restir_create_resources(Graph *graph, Frame *frame);
/* Takes a wave's fresh paths as GI's or PT's candidates. */
void restir_take_candidates(Graph *graph, const Frame *frame, Wave wave);
void restir_direct(Graph *graph, const Frame *frame);
void restir_indirect(Graph *graph, const Frame *frame);

/* denoise.c */
extern const char DENOISER_HISTORY[];
/* Sets `resources.signals` and `resources.denoised`. */
void denoise_frame(Graph *graph, Frame *frame);
void antialias_frame(Graph *graph, const Frame *frame);

/* neural.c */
void neural_create_resources(Graph *graph, Frame *frame);
/* Makes the networks' inputs from the signals' running means. */
void neural_guide(Graph *graph, const Frame *frame, Resource accumulated);
/* Gives the denoised signals. */
Resource neural_filter(Graph *graph, const Frame *frame);
/* From colours at the render size, as half floats, to `resources.resolved` and the display. */
void neural_blend(Graph *graph, const Frame *frame, Resource colors);
/* The same from `resources.denoised`. */
void neural_antialias(Graph *graph, const Frame *frame);
/* Declares them for graph_keep_declared, so that they can be recorded. */
void neural_keep_inputs(Graph *graph, const Frame *frame);

/* backdrop.c. The first gives the matte for the second, or none if the frame has no backdrop. */
Resource catch_shadows_in_frame(Graph *graph, const Frame *frame);
void show_backdrop_in_frame(Graph *graph, Frame *frame, Resource matte);
/* After the frame has run. */
void show_backdrop_again(Graph *graph, const Frame *frame);

/* views.c */
/* The arguments for a view at the output size, with nowhere to put it yet. */
ShowFrame read_frame_view(Graph *graph, const Frame *frame, u32 view);
/* Puts the job's debug view on the display. */
void display_frame_view(Graph *graph, const Frame *frame);
/* Keeps all that views read until the next frame. */
void keep_frame_views(Graph *graph, const Frame *frame);

/* The most pixels in a band, and so the most paths in its queues. */
u32 band_capacity(const Frame *frame);

#endif

/* The passes of the denoiser and of TAA. */
#include "render/realtime/frame.h"

#include "kernel/denoise/history_fix.h"
#include "kernel/denoise/spatial.h"
#include "kernel/denoise/temporal.h"
#include "kernel/film/taa.h"

const char DENOISER_MEANS[] = "denoiser means", DENOISER_MOMENTS[] = "denoiser moments";

static Resource scratch_image(Graph *graph, const Frame *frame) {
    return graph_scratch(graph, frame->capacity * sizeof(uvec4));
}

static SpatialFilter read_filter(Graph *graph, const Frame *frame, Resource means, Resource moments) {
    return (SpatialFilter){frame->denoise,
                           read_gbuffer(graph, frame, false),
                           READ(frame->resources.motions),
                           {READ(means), READ(moments)}};
}

/* Gives the filtered signals. */
static Resource filter_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource means = scratch_image(graph, frame), moments = scratch_image(graph, frame),
             filtered = scratch_image(graph, frame);
    graph_span(graph, "denoise_temporal");
    GRAPH_PASS(graph, denoise_temporal, over_frame(frame), .options = frame->denoise,
               .gbuffer = read_gbuffer(graph, frame, false), .reprojection = read_reprojection(graph, frame),
               .motions = READ(resources->motions), .signals = READ(resources->signals),
               .history = {READ(resources->means), READ(resources->moments)}, .has_history = frame->has_filtered,
               .accumulated = {WRITE(means), WRITE(moments)});
    graph_span(graph, "denoise_core");
    GRAPH_PASS(graph, fix_history, over_frame(frame), .spatial = read_filter(graph, frame, means, moments),
               .fixed_history = {WRITE(resources->means), WRITE(resources->moments)}, .filtered = WRITE(filtered));
    for (u32 i = 0; i < frame->filter_passes; i++) {
        Resource source = filtered;
        bool recurs = i == 0 && has_flag(frame->denoise.flags, DENOISE_BLURS_RECURRENTLY);
        filtered = scratch_image(graph, frame);
        GRAPH_PASS(graph, denoise_spatial, over_frame(frame),
                   .spatial = read_filter(graph, frame, resources->means, resources->moments), .source = READ(source),
                   .filtered = WRITE(filtered), .iteration = i, .recurs = recurs,
                   .means = WRITE(recurs ? resources->means : (Resource){}));
    }
    return filtered;
}

void denoise_frame(Graph *graph, Frame *frame) {
    FrameResources *resources = &frame->resources;
    resources->signals = scratch_image(graph, frame);
    graph_span(graph, "denoise_prepare");
    GRAPH_PASS(graph, prepare_signals, over_frame(frame), .gbuffer = read_gbuffer(graph, frame, false),
               .albedos = READ(resources->albedos), .lobes = READ(resources->sums.lobes),
               .emission = WRITE(resources->sums.emission), .hit_distances = WRITE(resources->hit_distances),
               .signals = WRITE(resources->signals), .luminance_limit = frame->luminance_limit,
               .has_occlusion = frame->occludes);
    resources->denoised = frame->denoises ? filter_frame(graph, frame) : resources->signals;
}

void antialias_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource colors = scratch_image(graph, frame), ranges = scratch_image(graph, frame);
    graph_span(graph, "final_taa");
    GRAPH_PASS(graph, taa_gather, over_frame(frame), .gbuffer = read_gbuffer(graph, frame, false),
               .motions = READ(resources->motions), .signals = READ(resources->denoised),
               .remodulation = read_remodulation(graph, frame), .clamp_sigma = frame->taa_clamp_sigma,
               .colors = WRITE(colors), .ranges = WRITE(ranges));
    GRAPH_PASS(graph, taa_resolve, over_pixels(frame->output_width, frame->output_height), .colors = READ(colors),
               .ranges = READ(ranges), .history = READ(resources->resolved.previous),
               .resolved = WRITE(resources->resolved.current),
               .shown = display_output(graph, &frame->job, frame->output_width, frame->output_height),
               .antialiases = frame->antialiases, .has_history = frame->has_filtered, .window = frame->taa_window,
               .sharpness = frame->sharpness);
}

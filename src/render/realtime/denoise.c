/* The passes of the denoiser and of TAA. */
#include "render/realtime/frame.h"

#include "kernel/denoise/history_fix.h"
#include "kernel/denoise/prepare.h"
#include "kernel/denoise/spatial.h"
#include "kernel/denoise/temporal.h"
#include "kernel/film/taa.h"

const char DENOISER_HISTORY[] = "denoiser";

static Resource scratch_image(Graph *graph, const Frame *frame) {
    return graph_scratch(graph, frame->capacity * sizeof(uvec4));
}

static SpatialFilter read_filter(Graph *graph, const Frame *frame, Resource history) {
    return (SpatialFilter){frame->denoise, read_gbuffer(graph, frame, false), READ(frame->resources.motions),
                           READ(history)};
}

/* Brings history up to date, and gives the signals that the spatial filter starts from. */
static Resource accumulate_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource accumulated = graph_scratch(graph, resources->history.size), filtered = scratch_image(graph, frame);
    graph_span(graph, "denoise_temporal");
    GRAPH_PASS(graph, denoise_temporal, over_frame(frame), .options = frame->denoise,
               .gbuffer = read_gbuffer(graph, frame, false), .reprojection = read_reprojection(graph, frame),
               .changes = read_light_changes(graph, frame), .motions = READ(resources->motions),
               .signals = READ(resources->signals), .history = READ(resources->history),
               .has_history = frame->has_filtered, .accumulated = WRITE(accumulated));
    graph_span(graph, "denoise_core");
    GRAPH_PASS(graph, fix_history, over_frame(frame), .spatial = read_filter(graph, frame, accumulated),
               .fixed_history = WRITE(resources->history), .filtered = WRITE(filtered));
    return filtered;
}

static Resource filter_frame(Graph *graph, const Frame *frame, Resource filtered) {
    Resource history = frame->resources.history;
    bool has_disk = has_flag(frame->denoise.flags, DENOISE_BLURS_RECURRENTLY);
    for (u32 i = 0; i < frame->filter_passes; i++) {
        Resource source = filtered;
        filtered = scratch_image(graph, frame);
        DenoiseSpatial pass = {read_filter(graph, frame, history), READ(source), WRITE(filtered), i,
                               WRITE(has_disk && i == 0 ? history : (Resource){})};
        graph_dispatch(graph, has_disk ? KERNEL_denoise_disk : KERNEL_denoise_wavelet, over_frame(frame), &pass,
                       sizeof pass);
    }
    return filtered;
}

void denoise_frame(Graph *graph, Frame *frame) {
    FrameResources *resources = &frame->resources;
    resources->signals = scratch_image(graph, frame);
    graph_span(graph, "denoise_prepare");
    GRAPH_PASS(graph, prepare_signals, over_frame(frame), .gbuffer = read_gbuffer(graph, frame, false),
               .albedos = READ(resources->albedos), .lobes = READ(resources->sums.lobes),
               .plans = READ(resources->plans), .emission = WRITE(resources->sums.emission),
               .hit_distances = WRITE(resources->hit_distances), .signals = WRITE(resources->signals),
               .luminance_limit = frame->luminance_limit, .has_occlusion = frame->occludes);
    /* With the denoiser off, history still tells the next frame where to spend its rays. */
    Resource accumulated = frame->is_raw ? (Resource){} : accumulate_frame(graph, frame);
    if (frame->is_neural) {
        neural_guide(graph, frame, accumulated);
        resources->denoised = neural_filter(graph, frame);
    } else {
        resources->denoised = frame->denoises ? filter_frame(graph, frame, accumulated) : resources->signals;
    }
}

/* Of the display's white. A silhouette flickers too, and would carry its background onto what turns into view behind
 * it. That fades within a few frames, while a small lamp is bright enough to last until it is sampled again. */
static constexpr f32 FLICKER_FADE = 0.15f;

void antialias_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    Resource colors = scratch_image(graph, frame), ranges = scratch_image(graph, frame);
    ResourcePair flickers =
        graph_history_pair(graph, "flickers", (size_t)frame->output_width * frame->output_height * sizeof(u32));
    graph_span(graph, "final_taa");
    if (frame->blends) {
        neural_antialias(graph, frame);
        return;
    }
    f32 white = frame->job.parameters.frame.signal_scale / frame->job.display.exposure_scale;
    GRAPH_PASS(graph, taa_gather, over_frame(frame), .gbuffer = read_gbuffer(graph, frame, false),
               .motions = READ(resources->motions), .signals = READ(resources->denoised),
               .raw_signals = READ(resources->signals), .keeps_residuals = frame->keeps_residuals,
               .remodulation = read_remodulation(graph, frame), .clamp_sigma = frame->taa_clamp_sigma,
               .colors = WRITE(colors), .ranges = WRITE(ranges));
    GRAPH_PASS(graph, taa_resolve, over_pixels(frame->output_width, frame->output_height), .colors = READ(colors),
               .ranges = READ(ranges), .history = READ(resources->resolved.previous),
               .residuals = WRITE(resources->resolved.previous), .old_flickers = READ(flickers.previous),
               .flickers = WRITE(flickers.current), .resolved = WRITE(resources->resolved.current),
               .keeps_residuals = frame->keeps_residuals, .has_residuals = frame->has_filtered && frame->has_residuals,
               .shown = display_output(graph, &frame->job, frame->output_width, frame->output_height),
               .antialiases = frame->antialiases, .has_history = frame->has_filtered, .window = frame->taa_window,
               .sharpness = frame->sharpness, .flicker_fade = FLICKER_FADE * white);
}

/* An interactive frame, as its list of passes. */
#include "render/realtime/frame.h"

#include "kernel/gbuffer/fill.h"
#include "kernel/gbuffer/plan.h"

GBuffer read_gbuffer(Graph *graph, const Frame *frame, bool previous) {
    const FrameResources *resources = &frame->resources;
    if (previous) return (GBuffer){READ(resources->geometry.previous), READ(resources->surfaces.previous)};
    return (GBuffer){READ(resources->geometry.current), READ(resources->surfaces.current)};
}

LightChanges read_light_changes(Graph *graph, const Frame *frame) {
    Resource changes = frame->resources.light_changes;
    return (LightChanges){READ(changes), changes.size ? frame->lesson.previous.width : 0,
                          frame->lesson.previous.height};
}

Reprojection read_reprojection(Graph *graph, const Frame *frame) {
    return (Reprojection){read_gbuffer(graph, frame, true), frame->has_surfaces, frame->denoise.depth_tolerance,
                          frame->albedo_tolerance};
}

Remodulation read_remodulation(Graph *graph, const Frame *frame) {
    u32 occlusion = !frame->occludes                                  ? OCCLUSION_OFF
                    : frame->job.debug_view == VIEW_AMBIENT_OCCLUSION ? OCCLUSION_SHOWS
                                                                      : OCCLUSION_DARKENS;
    return (Remodulation){READ(frame->resources.albedos), READ(frame->resources.sums.emission), occlusion,
                          frame->job.occlusion_intensity};
}

void end_band(Graph *graph, const Frame *frame, Wave band) {
    graph_note_paths(graph, wave_sample_count(&frame->job, band));
    if (band.row_count < frame->job.parameters.frame.height) graph_submit(graph);
}

static u32 channel_count(const Frame *frame) {
    return 1 + (frame_uses(frame, FRAME_RESTIR_PT)         ? CHANNEL_REPLAYED
                : frame_uses(frame, FRAME_RESTIR_INDIRECT) ? CHANNEL_SUFFIX
                                                           : CHANNEL_DIRECT);
}

u32 band_capacity(const Frame *frame) {
    const FrameData *data = &frame->job.parameters.frame;
    size_t band = (size_t)frame->band_rows * data->width;
    return (u32)(band < frame->capacity ? band : frame->capacity);
}

/* A pair if the next frame needs it, else scratch. */
static ResourcePair first_hit_buffer(Graph *graph, const Frame *frame, const char *name, size_t size) {
    return frame_uses(frame, FRAME_RESTIR_INDIRECT) ? graph_history_pair(graph, name, size)
                                                    : (ResourcePair){.current = graph_scratch(graph, size)};
}

static void create_resources(Graph *graph, Frame *frame) {
    FrameResources *resources = &frame->resources;
    size_t pixels = frame->capacity, output_pixels = (size_t)frame->output_width * frame->output_height;
    resources->camera_hits = first_hit_buffer(graph, frame, "camera hits", pixels * sizeof(Hit));
    resources->materials = first_hit_buffer(graph, frame, "materials", pixels * sizeof(uvec4));
    resources->geometry = graph_history_pair(graph, "geometry", pixels * sizeof(uvec2));
    resources->surfaces = graph_history_pair(graph, "surfaces", pixels * sizeof(uvec4));
    resources->motions = graph_scratch(graph, pixels * sizeof(uvec2));
    resources->albedos = graph_scratch(graph, pixels * sizeof(uvec2));
    resources->plans = graph_scratch(graph, pixels * sizeof(u32));
    resources->hit_distances = graph_scratch(graph, pixels * sizeof(u32));
    resources->sums.lobes = graph_scratch(graph, pixels * channel_count(frame) * sizeof(uvec4));
    resources->sums.emission = graph_scratch(graph, pixels * sizeof(uvec2));
    resources->history =
        graph_history(graph, DENOISER_HISTORY, frame->is_raw ? 0 : pixels * SIGNAL_COUNT * sizeof(uvec4));
    resources->resolved = graph_history_pair(graph, "resolved", frame->is_raw ? 0 : output_pixels * sizeof(uvec2));
    restir_create_resources(graph, frame);
    if (frame->is_neural) neural_create_resources(graph, frame);
    if (!graph->history_is_new) return;
    FrameData *data = &frame->job.parameters.frame;
    frame->has_surfaces = frame->has_reservoirs = frame->has_filtered = false;
    data->previous_width = data->width;
    data->previous_height = data->height;
}

static FillGBuffer access_gbuffer(Graph *graph, const Frame *frame, Wave band) {
    const FrameResources *resources = &frame->resources;
    return (FillGBuffer){
        .wave = band,
        .camera_hits = READ(resources->camera_hits.current),
        .joins_albedos = frame->occludes,
        .channel_count = channel_count(frame),
        .geometry = WRITE(resources->geometry.current),
        .motions = WRITE(resources->motions),
        .albedos = WRITE(resources->albedos),
        .surfaces = WRITE(resources->surfaces.current),
        .materials = WRITE(resources->materials.current),
        .hit_distances = WRITE(resources->hit_distances),
        .sums = access_sums(graph, resources->sums, ACCESS_WRITE),
        .mirrors = append_indices(graph, resources->queues.indices),
    };
}

IntegratorResources integrator_resources(const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    IntegratorResources attached = {.camera_hits = resources->camera_hits.current,
                                    .sums = resources->sums,
                                    .materials = resources->materials.current,
                                    .plans = resources->plans,
                                    .hit_distances = resources->hit_distances,
                                    .reconnections = resources->reconnections};
    lesson_attach(&frame->lesson, &attached);
    return attached;
}

static void fill_frame_gbuffer(Graph *graph, const Frame *frame) {
    IntegratorResources resources = integrator_resources(frame);
    FOR_EACH_BAND(band, frame) {
        graph_span(graph, "primary_visibility");
        pass_queues_empty(graph, frame->resources.queues);
        trace_camera_rays(graph, &frame->job, &resources, band);
        graph_span(graph, "guides");
        FillGBuffer pass = access_gbuffer(graph, frame, band);
        graph_dispatch(graph, KERNEL_fill_gbuffer, over_band(frame, band), &pass, sizeof pass);
        if (frame->job.parameters.scene.has_mirrors) {
            pass = access_gbuffer(graph, frame, band);
            graph_dispatch(graph, KERNEL_replace_surfaces, over_queue(graph, frame->resources.queues.indices.header),
                           &pass, sizeof pass);
        }
        if (band.row_count < frame->job.parameters.frame.height) graph_submit(graph);
    }
}

static void plan_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    const FrameData *data = &frame->job.parameters.frame;
    GRAPH_PASS(graph, plan_pixels, over_pixels(data->width, data->height), .gbuffer = read_gbuffer(graph, frame, false),
               .albedos = READ(resources->albedos), .reprojection = read_reprojection(graph, frame),
               .history = READ(resources->history), .has_history = frame->has_filtered && !frame->is_raw,
               .is_raw = frame->is_raw, .budget = frame->budget, .motions = WRITE(resources->motions),
               .plans = WRITE(resources->plans), .changes = read_light_changes(graph, frame));
}

/* The compact list of the pixels that get an extra path. */
static Queue list_paths(Graph *graph, const Frame *frame, Wave wave) {
    PassQueues queues = frame->resources.queues;
    pass_queues_empty(graph, queues);
    GRAPH_PASS(graph, list_extra_paths, over_list(wave_sample_count(&frame->job, wave)), .wave = wave,
               .plans = READ(frame->resources.plans), .listed = append_indices(graph, queues.indices));
    return queues.indices;
}

static void trace_frame_paths(Graph *graph, const Frame *frame) {
    IntegratorResources resources = integrator_resources(frame);
    PathPoolResources pool = path_pool_create(graph, &frame->job, band_capacity(frame));
    FOR_EACH_BAND(band, frame) {
        for (Wave wave = band; wave.first_sample < frame->budget.max_samples; wave.first_sample++) {
            graph_span(graph, "path_trace");
            resources.listed =
                wave.first_sample < frame->budget.base_samples ? (Queue){} : list_paths(graph, frame, wave);
            trace_wave(graph, &frame->job, &resources, &pool, wave);
            if (frame_uses(frame, FRAME_RESTIR_INDIRECT)) restir_take_candidates(graph, frame, wave);
        }
        if (frame->occludes) {
            graph_span(graph, "ambient_occlusion");
            GRAPH_PASS(graph, occlude_frame, over_band(frame, band), .wave = band, .occlusion = frame->job.occlusion,
                       .gbuffer = read_gbuffer(graph, frame, false), .camera_hits = READ(resources.camera_hits),
                       .lobes = WRITE(resources.sums.lobes));
        }
        end_band(graph, frame, band);
    }
}

void frame_passes(Graph *graph, void *context) {
    Frame *frame = context;
    create_resources(graph, frame);
    frame->resources.light_changes = lesson_passes(graph, &frame->lesson, &frame->job);
    graph_set_parameters(graph, &frame->job.parameters, frame->job.acceleration);
    frame->resources.queues = pass_queues_create(graph, band_capacity(frame));
    fill_frame_gbuffer(graph, frame);
    plan_frame(graph, frame);
    graph_await_mark(graph); /* paths use what has been learnt */
    trace_frame_paths(graph, frame);
    /* New queues, which can take the paths' memory. */
    frame->resources.queues = pass_queues_create(graph, band_capacity(frame));
    u32 shown = frame->job.parameters.frame.light_filter;
    if (frame_uses(frame, FRAME_RESTIR_DI) && shown != SHOW_INDIRECT_LIGHT) restir_direct(graph, frame);
    if (frame_uses(frame, FRAME_RESTIR_INDIRECT) && shown != SHOW_DIRECT_LIGHT) restir_indirect(graph, frame);
    denoise_frame(graph, frame);
    Resource matte = frame->is_raw ? (Resource){} : catch_shadows_in_frame(graph, frame);
    if (!frame->is_raw) antialias_frame(graph, frame);
    show_backdrop_in_frame(graph, frame, matte);
    if (frame->is_raw || (frame->job.debug_view != VIEW_FINAL && frame->job.debug_view != VIEW_AMBIENT_OCCLUSION))
        display_frame_view(graph, frame);
    graph_span(graph, "learning");
    graph_join_background(graph);
    keep_frame_views(graph, frame);
}

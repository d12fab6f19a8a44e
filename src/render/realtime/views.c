/* Showing and reading the buffers of an interactive frame, during it or afterwards. */
#include "render/realtime/realtime.h"

ShowFrame read_frame_view(Graph *graph, const Frame *frame, u32 view) {
    const FrameResources *resources = &frame->resources;
    return (ShowFrame){
        .view = view,
        .gbuffer = read_gbuffer(graph, frame, false),
        .previous = read_gbuffer(graph, frame, true),
        .motions = READ(resources->motions),
        .plans = READ(resources->plans),
        .hit_distances = READ(resources->hit_distances),
        .lobes = READ(frame->is_raw ? resources->sums.lobes : (Resource){}),
        .signals = READ(resources->signals),
        .denoised = READ(resources->denoised),
        .remodulation = read_remodulation(graph, frame),
        .history = READ(resources->history),
        .history_limit = frame->denoise.history_limit,
        .resolved = READ(resources->resolved.current),
        .is_raw = frame->is_raw,
        .direct_reservoirs = READ(resources->direct_reservoirs),
        .indirect_reservoirs = READ(resources->indirect_reservoirs),
        .candidates = {READ(resources->candidate_reservoirs), READ(resources->candidate_values)},
        .fresh_light = READ(resources->fresh_light),
        .width = frame->output_width,
        .height = frame->output_height,
        .shown = display_output(graph, &frame->job, frame->output_width, frame->output_height),
    };
}

void display_frame_view(Graph *graph, const Frame *frame) {
    graph_span(graph, "copy");
    ShowFrame pass = read_frame_view(graph, frame, frame->job.debug_view);
    pass.displays = true;
    graph_dispatch(graph, KERNEL_show_frame, over_pixels(pass.width, pass.height), &pass, sizeof pass);
}

void keep_frame_views(Graph *graph, const Frame *frame) {
    read_frame_view(graph, frame, VIEW_FINAL);
    neural_keep_inputs(graph, frame);
    graph_keep_declared(graph);
}

/* The values of the pixels of `grid`, from the pass's corner. */
static bool read_values(Realtime *realtime, Device *device, u32 view, bool at_render_size, uvec2 corner, Grid grid,
                        vec4 *values, Error *error) {
    Graph *graph = &realtime->graph;
    const Frame *frame = &realtime->frame;
    size_t size = (size_t)grid.width * grid.height * sizeof(vec4);
    Buffer storage = {};
    if (!buffer_resize(device, &storage, size, error)) return false;
    graph_resume(graph);
    graph_set_parameters(graph, &frame->job.parameters, NULL);
    ShowFrame pass = read_frame_view(graph, frame, view);
    if (at_render_size) {
        pass.width = grid.width;
        pass.height = grid.height;
    }
    pass.left = corner.x;
    pass.top = corner.y;
    pass.grid_width = grid.width;
    pass.values = (Vec4Buffer)WRITE(graph_import(storage));
    graph_dispatch(graph, KERNEL_show_frame, grid, &pass, sizeof pass);
    bool ok = device_read(device, storage.buffer, 0, values, size, error);
    buffer_free(device, &storage);
    return ok;
}

bool realtime_read(Realtime *realtime, Device *device, Layer layer, Image *image, Error *error) {
    static const u32 views[] = {[LAYER_SURFACE_NORMAL_VIEWZ] = VIEW_NRD_WORLD_NORMAL,
                                [LAYER_SURFACE_ALBEDO_ROUGHNESS] = LAYER_VIEW_ALBEDO_ROUGHNESS,
                                [LAYER_SURFACE_MOTION_HIT] = VIEW_NRD_2_5D_MOTION,
                                [LAYER_SURFACE_IDENTITY] = LAYER_VIEW_SURFACE_ID,
                                [LAYER_SURFACE_IDENTITY_PREVIOUS] = LAYER_VIEW_PREVIOUS_SURFACE_ID,
                                [LAYER_LIGHTING_DIFFUSE] = VIEW_DIFFUSE_SIGNAL,
                                [LAYER_LIGHTING_SPECULAR] = VIEW_SPECULAR_SIGNAL,
                                [LAYER_LIGHTING_EMISSION_SKY] = VIEW_EMISSION_SKY,
                                [LAYER_LIGHTING_DIFFUSE_CONFIDENCE] = LAYER_VIEW_DIFFUSE_CONFIDENCE,
                                [LAYER_LIGHTING_SPECULAR_CONFIDENCE] = LAYER_VIEW_SPECULAR_CONFIDENCE};
    const Frame *frame = &realtime->frame;
    bool is_beauty = layer == LAYER_BEAUTY;
    if (!is_beauty && layer < LAYER_SURFACE_NORMAL_VIEWZ)
        return FAIL(error, ERROR_ARGUMENT, "Compositing layers exist only in a reference still.");
    Grid grid = is_beauty ? over_pixels(frame->output_width, frame->output_height) : over_frame(frame);
    if (!image_create(image, grid.width, grid.height, PIXEL_RGBA32F, error)) return false;
    if (!read_values(realtime, device, is_beauty ? frame->job.debug_view : views[layer], !is_beauty, uvec2(0, 0), grid,
                     image->pixels, error)) {
        image_free(image);
        return false;
    }
    for (size_t i = 0; is_beauty && i < (size_t)grid.width * grid.height; i++) ((vec4 *)image->pixels)[i].w = 1;
    return true;
}

bool realtime_probe(Realtime *realtime, Device *device, vec2 point, f32 radiance[3], f32 *confidence, Error *error) {
    uvec2 pixel =
        uvec2((u32)(point.x * (f32)realtime->frame.output_width), (u32)(point.y * (f32)realtime->frame.output_height));
    vec4 color, trust;
    if (!read_values(realtime, device, VIEW_FINAL, false, pixel, over_pixels(1, 1), &color, error) ||
        !read_values(realtime, device, VIEW_HISTORY_CONFIDENCE, false, pixel, over_pixels(1, 1), &trust, error))
        return false;
    vec3_store(radiance, color.xyz);
    *confidence = trust.x;
    return true;
}

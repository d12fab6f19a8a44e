/* The background and the shadow catcher in an interactive frame. */
#include "render/realtime/frame.h"

#include "kernel/film/backdrop_frame.h"

Resource catch_shadows_in_frame(Graph *graph, const Frame *frame) {
    const FrameResources *resources = &frame->resources;
    if (!has_flag(frame->job.parameters.frame.features, HOOK_BACKDROP)) return (Resource){};
    Resource matte = graph_scratch(graph, frame->capacity * sizeof(f32));
    graph_span(graph, "final_taa");
    GRAPH_PASS(graph, catch_frame_shadows, over_frame(frame), .camera_hits = READ(resources->camera_hits.current),
               .signals = READ(resources->denoised), .remodulation = read_remodulation(graph, frame),
               .albedos = WRITE(resources->albedos), .emission = WRITE(resources->sums.emission),
               .matte = WRITE(matte));
    return matte;
}

static void show_matte(Graph *graph, const Frame *frame, Resource matte, bool has_history) {
    u32 width = frame->output_width, height = frame->output_height;
    GRAPH_PASS(graph, show_frame_backdrop, over_pixels(width, height), .matte = READ(matte),
               .mean_matte = WRITE(frame->resources.mean_matte), .resolved = READ(frame->resources.resolved.current),
               .shown = display_output(graph, &frame->job, width, height), .has_history = has_history);
}

void show_backdrop_in_frame(Graph *graph, Frame *frame, Resource matte) {
    if (!matte.size || frame->job.parameters.scene.backdrop.kind < BACKDROP_COLOR) return;
    frame->resources.mean_matte =
        graph_history(graph, "matte", (size_t)frame->output_width * frame->output_height * sizeof(f32));
    show_matte(graph, frame, matte, frame->has_filtered);
}

void show_backdrop_again(Graph *graph, const Frame *frame) {
    if (!frame->resources.mean_matte.size) return;
    Parameters parameters = output_parameters(frame);
    graph_set_parameters(graph, &parameters, NULL);
    show_matte(graph, frame, frame->resources.mean_matte, false);
}

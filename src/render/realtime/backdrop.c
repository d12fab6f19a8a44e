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

void show_backdrop_in_frame(Graph *graph, const Frame *frame, Resource matte) {
    u32 width = frame->output_width, height = frame->output_height;
    if (!matte.size || frame->job.parameters.scene.backdrop.kind < BACKDROP_COLOR) return;
    GRAPH_PASS(graph, show_frame_backdrop, over_pixels(width, height), .matte = READ(matte),
               .mean_matte = WRITE(graph_history(graph, "matte", (size_t)width * height * sizeof(f32))),
               .resolved = READ(frame->resources.resolved.current),
               .shown = display_output(graph, &frame->job, width, height), .has_history = frame->has_filtered);
}

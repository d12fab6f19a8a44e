/* The frames after a picture at rest has converged, in which it becomes its reference still. */
#include "render/realtime/realtime.h"

#include "kernel/film/refine.h"

bool realtime_can_refine(const Realtime *realtime) {
    const Frame *frame = &realtime->frame;
    return frame->denoises && frame->antialiases && !frame->occludes && frame->job.debug_view == VIEW_FINAL;
}

static void blend_still(Graph *graph, const Frame *frame, const Film *film, Resource means) {
    Parameters parameters = output_parameters(frame);
    Grid picture = over_pixels(film->width, film->height);
    graph_set_parameters(graph, &parameters, NULL);
    graph_span(graph, "refine");
    GRAPH_PASS(graph, watch_still, picture, .beauty = READ(graph_import(film->sums[SUM_BEAUTY])),
               .backdrop = READ(graph_import(film->extras.backdrop)),
               .has_backdrop = film->extras.backdrop.buffer != NULL, .sample_count = film->sample_count,
               .means = WRITE(means));
    GRAPH_PASS(graph, refine_frame, picture, .means = READ(means), .frame = READ(frame->resources.resolved.previous),
               .refined = WRITE(frame->resources.resolved.current), .sample_count = film->sample_count);
}

bool realtime_refine(Realtime *realtime, Film *film, RenderJob job, u32 sample_limit, Error *error) {
    Frame *frame = &realtime->frame;
    u32 width = frame->output_width, height = frame->output_height;
    if (!film->sample_count) {
        if (!film_start(film, job.device, width, height, false, 0, error) ||
            !buffer_resize(job.device, &realtime->still_means, (size_t)width * height * sizeof(vec4), error))
            return false;
        frame->keeps_residuals = false; /* their image is needed now */
        /* The last frame stays where the next one will look for it, and views read the other image. */
        frame->resources.resolved =
            (ResourcePair){frame->resources.resolved.previous, frame->resources.resolved.current};
    }
    job.parameters.frame.features &= SCENE_FEATURES | HOOK_GUIDING | HOOK_BACKDROP;
    if (film->sample_count < sample_limit) {
        if (!film_add(film, job, 1, sample_limit, error)) return false;
        graph_resume(&realtime->graph);
        blend_still(&realtime->graph, frame, film, graph_import(realtime->still_means));
    }
    realtime_show_again(realtime, job.display);
    return true;
}

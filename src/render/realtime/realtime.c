#include "render/realtime/realtime.h"

#include "render/back_ends.h"

void realtime_show_again(Realtime *realtime, Display display) {
    Graph *graph = &realtime->graph;
    Frame *frame = &realtime->frame;
    frame->job.display = display;
    graph_resume(graph);
    graph_set_parameters(graph, &frame->job.parameters, NULL);
    display_frame_view(graph, frame);
    show_backdrop_again(graph, frame);
}

bool realtime_frame(Realtime *realtime, const RealtimeJob *job, RenderStats *stats, Error *error) {
    Graph *graph = &realtime->graph;
    Frame *frame = &realtime->frame;
    if (job->settings->path_tracing.freeze_accumulation && frame->capacity && job->resets != HISTORY_ALL) {
        stats->converged = true;
        realtime_show_again(realtime, job->job.display);
        return true;
    }
    buffer_free(job->job.device, &realtime->still_means);
    *frame = realtime_set_up(realtime, job, stats);
    if (!learning_prepare(&realtime->learning, &frame->lesson, job->job.device, error) ||
        !graph_run(graph, job->job.device, job->job.compiled_features, frame_passes, frame, error)) {
        realtime_free(realtime, job->job.device);
        return false;
    }
    stats->queue_capacity = band_capacity(frame);
    if (graph->history_is_new) realtime->filtered_frames = 0;
    return true;
}

void realtime_precompile(const RealtimeJob *job) {
    Realtime realtime = {.graph = {.extent = GRAPH_COMPILES}};
    RenderStats stats = {};
    choose_back_ends(job->settings, false, &stats);
    Frame frame = realtime_set_up(&realtime, job, &stats);
    graph_run(&realtime.graph, job->job.device, job->job.compiled_features, frame_passes, &frame, &(Error){});
}

void realtime_count_memory(const Realtime *realtime, MemoryUse *memory) {
    const Graph *graph = &realtime->graph;
    memory->history +=
        graph_history_bytes(graph, NULL) + learning_bytes(&realtime->learning) + buffer_size(realtime->still_means);
    memory->scratch += graph_scratch_bytes(graph);
    memory->denoiser = graph_history_bytes(graph, DENOISER_HISTORY);
    memory->di_reservoirs = graph_history_bytes(graph, DIRECT_RESERVOIRS);
    size_t indirect = graph_history_bytes(graph, INDIRECT_RESERVOIRS);
    memory->pt_reservoirs = frame_uses(&realtime->frame, FRAME_RESTIR_PT) ? indirect : 0;
    memory->gi_reservoirs = indirect - memory->pt_reservoirs;
}

void realtime_free(Realtime *realtime, Device *device) {
    graph_free(&realtime->graph, device);
    buffer_free(device, &realtime->still_means);
    learning_free(&realtime->learning, device);
    *realtime = (Realtime){.budget = {.scale_steps = realtime->budget.scale_steps}};
}

/* What covers each pixel, from the camera rays of a still's samples. */
#include "render/composite.h"
#include "render/state.h"

#include "kernel/film/compositing.h"

enum { MATTE_WAVE_SAMPLES = 16 };

typedef struct {
    RenderJob job;
    Wave wave;
    Buffer lists;       /* the band's objects, and then its materials */
    size_t entry_count; /* of each */
} MatteRun;

static void matte_passes(Graph *graph, void *context) {
    const MatteRun *run = context;
    size_t count = wave_sample_count(&run->job, run->wave), bytes = run->entry_count * sizeof(uvec2);
    IntegratorResources resources = {.camera_hits = graph_scratch(graph, count * sizeof(Hit))};
    resources.sums.totals = graph_scratch(graph, count * sizeof(vec4));
    graph_set_parameters(graph, &run->job.parameters, run->job.acceleration);
    trace_camera_rays(graph, &run->job, &resources, run->wave);
    GRAPH_PASS(graph, tally_mattes, over_list(run->job.parameters.frame.width * run->wave.row_count), .wave = run->wave,
               .camera_hits = READ(resources.camera_hits),
               .objects = WRITE(resource_part(graph_import(run->lists), 0, bytes)),
               .materials = WRITE(resource_part(graph_import(run->lists), bytes, bytes)));
    graph_submit(graph);
}

static void name_scene_objects(const DeviceScene *uploaded, uvec2 *objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!objects[i].y || !has_flag(objects[i].x, MATTE_OF_INSTANCE)) continue;
        InstanceSource source = uploaded->geometry.sources[objects[i].x & ~MATTE_OF_INSTANCE];
        objects[i].x = source.light == NONE ? source.instance : u32(uploaded->scene->instances.count) + source.light;
    }
}

static bool tally_band(Renderer *renderer, MatteRun *run, u32 samples, uvec2 *lists, Error *error) {
    Wave *wave = &run->wave;
    for (wave->first_sample = 0; wave->first_sample < samples; wave->first_sample += wave->sample_count) {
        wave->sample_count = min(samples - wave->first_sample, (u32)MATTE_WAVE_SAMPLES);
        if (!graph_run(&renderer->side_film.graph, renderer->device, run->job.compiled_features, matte_passes, run,
                       error))
            return false;
    }
    if (!device_submit(renderer->device, SIDE_WORK_TAG, error) ||
        !device_read(renderer->device, run->lists.buffer, 0, lists, 2 * run->entry_count * sizeof *lists, error))
        return false;
    name_scene_objects(renderer->scene, lists, run->entry_count);
    return true;
}

bool renderer_read_mattes(Renderer *renderer, u32 samples, MatteVisitor *visit, void *context, Error *error) {
    if (!renderer_has_picture(renderer, error)) return false;
    MatteRun run = {.job = renderer_side_job(renderer)};
    u32 width = run.job.parameters.frame.width = renderer->request.width;
    u32 height = run.job.parameters.frame.height = renderer->request.height;
    u32 rows = clamp(device_path_budget(renderer->device) / (width * MATTE_WAVE_SAMPLES), 1u, height);
    run.entry_count = (size_t)rows * width * MATTE_SLOTS;
    uvec2 *lists;
    bool ok = ALLOCATE(lists, 2 * run.entry_count, error) &&
              buffer_resize(renderer->device, &run.lists, 2 * run.entry_count * sizeof *lists, error);
    for (Wave *wave = &run.wave; ok && wave->first_row < height; wave->first_row += wave->row_count) {
        wave->row_count = min(rows, height - wave->first_row);
        ok = tally_band(renderer, &run, samples, lists, error);
        if (ok) visit(context, wave->first_row, wave->row_count, lists, lists + run.entry_count);
    }
    buffer_free(renderer->device, &run.lists);
    free(lists);
    return ok;
}

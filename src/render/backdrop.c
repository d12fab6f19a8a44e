#include "render/backdrop.h"

#include "kernel/backdrop/catch_shadows.h"
#include "kernel/film/compositing.h"

static bool has_backdrop(const RenderJob *job) { return has_flag(job->parameters.frame.features, HOOK_BACKDROP); }

bool film_extras_start(FilmExtras *extras, const RenderJob *job, Error *error) {
    const FrameData *frame = &job->parameters.frame;
    size_t pixels = (size_t)frame->width * frame->height;
    extras->light_group_count = frame->light_group_count;
    extras->is_transparent = job->parameters.scene.backdrop.is_transparent;
    extras->is_display_referred = job->parameters.scene.backdrop.kind >= BACKDROP_COLOR;
    return buffer_zero(job->device, &extras->backdrop, has_backdrop(job) ? pixels * sizeof(BackdropSum) : 0, error) &&
           buffer_zero(job->device, &extras->light_groups, pixels * frame->light_group_count * sizeof(vec4), error);
}

void film_extras_free(FilmExtras *extras, Device *device) {
    buffer_free(device, &extras->backdrop);
    buffer_free(device, &extras->light_groups);
}

void create_extra_resources(Graph *graph, const RenderJob *job, IntegratorResources *resources, Wave wave) {
    size_t count = wave_sample_count(job, wave);
    resources->first_hits = resources->camera_hits;
    resources->sums.groups = graph_scratch(graph, count * job->parameters.frame.light_group_count * sizeof(vec4));
}

void start_on_backdrop(Graph *graph, const RenderJob *job, IntegratorResources *resources, Wave wave) {
    if (!has_backdrop(job)) return;
    u32 count = wave_sample_count(job, wave);
    resources->camera_hits = graph_scratch(graph, count * sizeof(Hit));
    resources->backdrop_samples = graph_scratch(graph, count * sizeof(uvec4));
    GRAPH_PASS(graph, catch_shadows, over_list(count), .wave = wave, .camera_hits = READ(resources->first_hits),
               .start_hits = WRITE(resources->camera_hits), .samples = WRITE(resources->backdrop_samples),
               .totals = WRITE(resources->sums.totals));
}

void accumulate_extras(Graph *graph, const RenderJob *job, const FilmExtras *extras,
                       const IntegratorResources *resources, Wave wave, WaveLevel level, Grid pixels) {
    if (has_backdrop(job))
        GRAPH_PASS(graph, accumulate_backdrop, pixels, .wave = wave, .level = level,
                   .white = ratio(1.0f, job->display.exposure_scale), .samples = READ(resources->backdrop_samples),
                   .totals = WRITE(resources->sums.totals), .start_hits = WRITE(resources->camera_hits),
                   .sums = WRITE(graph_import(extras->backdrop)));
    if (job->parameters.frame.light_group_count)
        GRAPH_PASS(graph, accumulate_light_groups, pixels, .wave = wave, .level = level,
                   .totals = READ(resources->sums.totals), .groups = READ(resources->sums.groups),
                   .sums = WRITE(graph_import(extras->light_groups)));
}

/* The passes of the background, the shadow catcher and the light groups. */
#ifndef RENDER_BACKDROP_H
#define RENDER_BACKDROP_H

#include "render/integrator.h"

#include "kernel/film/backdrop_still.h"

/* What a still sums beside its Film's own. Zero is empty. */
typedef struct {
    Buffer backdrop;     /* a BackdropSum for each pixel, or none */
    Buffer light_groups; /* a picture for each, or none */
    u32 light_group_count;
    bool is_transparent, is_display_referred;
} FilmExtras;

/* Empties the sums, and gives them the form that the job needs. */
bool film_extras_start(FilmExtras *extras, const RenderJob *job, Error *error);
void film_extras_free(FilmExtras *extras, Device *device);

/* Before the camera's rays are traced. */
void create_extra_resources(Graph *graph, const RenderJob *job, IntegratorResources *resources, Wave wave);
/* After that. `resources->camera_hits` then has the hits that paths start from. */
void start_on_backdrop(Graph *graph, const RenderJob *job, IntegratorResources *resources, Wave wave);
/* Before the film's own sums. */
void accumulate_extras(Graph *graph, const RenderJob *job, const FilmExtras *extras,
                       const IntegratorResources *resources, Wave wave, WaveLevel level, Grid pixels);

#endif

/* The passes that trace a wave's paths: the path loop, or the rounds of a wavefront. */
#ifndef RENDER_INTEGRATOR_H
#define RENDER_INTEGRATOR_H

#include "render/queues.h"
#include "render/settings.h"

#include "kernel/film/display.h"
#include "kernel/integrator/intersect_camera.h"
#include "kernel/integrator/wavefront.h"
#include "kernel/path/occlusion.h"

/* What every picture starts from. */
typedef struct {
    Device *device;
    Acceleration *acceleration;
    Parameters parameters;
    u32 compiled_features; /* at least those of the parameters */
    Scheduler scheduler;
    u32 debug_view;
    AmbientOcclusion occlusion;
    f32 occlusion_intensity;
    Buffer display_pixels;
    Display display;
} RenderJob;

bool uses_wavefront(const Device *device, Scheduler scheduler);
/* Whether any shadow ray may need filter_shadow. */
bool filters_shadows(const Parameters *parameters);
DisplayOutput display_output(Graph *graph, const RenderJob *job, u32 width, u32 height);

/* Those behind a RadianceCache. */
typedef struct {
    Resource keys, cells;
    f32 cell_angle, least_width;
} CacheResources;

RadianceCache read_cache(Graph *graph, CacheResources cache);

/* Those behind a Shift, and the rest of it. */
typedef struct {
    Shift numbers;
    Resource geometry, surfaces, motions, plans, reservoirs, camera_hits, materials;
} ShiftResources;

Shift read_shift(Graph *graph, const ShiftResources *resources);

/* The resources behind an Integrator. Those of hooks that are off are none. */
typedef struct {
    Resource camera_hits;
    SumResources sums;
    Resource materials, plans, hit_distances;
    Resource guiding_cells, guiding_cdfs, guiding_records;
    bool guides;
    CacheResources cache;
    Queue listed; /* the numbers of the only samples to trace, or none */
    Resource cache_records, reconnections;
    ShiftResources shift;
    Resource first_hits, backdrop_samples;
} IntegratorResources;

Integrator access_integrator(Graph *graph, const IntegratorResources *resources, Wave wave, AccessKind kind);

/* A wavefront's scratch buffers; all none for the path loop. */
typedef struct {
    Resource rays, states, guides, hits, shadows;
    Resource traced, plain, layered; /* the queues' entries */
    Resource headers;
} PathPoolResources;

/* For waves of up to `size` samples. */
PathPoolResources path_pool_create(Graph *graph, const RenderJob *job, u32 size);

static inline u32 wave_pixel_count(const RenderJob *job, Wave wave) {
    return wave.listed_count ? wave.listed_count : job->parameters.frame.width * wave.row_count;
}

static inline u32 wave_sample_count(const RenderJob *job, Wave wave) {
    return wave_pixel_count(job, wave) * wave.sample_count;
}

void trace_camera_rays(Graph *graph, const RenderJob *job, const IntegratorResources *resources, Wave wave);
/* Continues each of the wave's samples from its camera ray's hit. */
void trace_wave(Graph *graph, const RenderJob *job, const IntegratorResources *resources, const PathPoolResources *pool,
                Wave wave);

#endif

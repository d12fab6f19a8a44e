/* Sums of independent samples: a reference still, and the small pictures that meter light and answer probes. */
#ifndef RENDER_FILM_H
#define RENDER_FILM_H

#include "render/adaptive.h"
#include "render/backdrop.h"
#include "render/guiding.h"

#include "kernel/debug/surface_views.h"

/* Each has a vec4 for each pixel. From SUM_DIFFUSE on they exist only with layers. */
typedef enum {
    SUM_BEAUTY,
    SUM_MOMENTS, /* see add_to_moments */
    SUM_DIFFUSE,
    SUM_SPECULAR,
    SUM_EMISSION,
    SUM_ALBEDO,
    SUM_NORMAL,
    SUM_POSITION,
    SUM_DEPTH,
    SUM_MOTION,
    SUM_MATERIAL, /* no sum: the material at the pixel's centre */
    SUM_COUNT
} FilmSum;

/* Zero is an empty one. Released with film_free. */
typedef struct {
    u32 width, height;
    bool layers;
    u32 first_sample, sample_count; /* the range of indices that it holds */
    Buffer sums[SUM_COUNT];
    FilmExtras extras;
    GuidingState guiding;
    bool adapts; /* set after film_start: the count of samples is then a mean over the pixels */
    AdaptivePlan plan;
    Graph graph;
    u32 reserved_paths; /* the most in a wave, or 0 if waves follow the device's budget alone */
} Film;

/* Empties the film and gives it this form. */
bool film_start(Film *film, Device *device, u32 width, u32 height, bool layers, u32 first_sample, Error *error);
/* Takes the memory for the waves of so many samples at once, since a GPU stands still while memory grows. */
bool film_reserve(Film *film, RenderJob job, u32 sample_count, Error *error);
/* Adds the next `count` samples of the debug view. `sample_limit` is how many the film is likely to get in all, or 0 to
 * do without path guiding. */
bool film_add(Film *film, RenderJob job, u32 count, u32 sample_limit, Error *error);
/* A count near this one that leaves no wave partly empty. Each wave ends with rounds that leave a GPU idle. */
u32 film_full_waves(const Film *film, const RenderJob *job, u32 count);
/* The least count from `count` on that leaves the picture independent of how its samples are spread over calls. */
u32 film_whole_count(const Film *film, u32 count);
/* The root mean square of the pixels' estimated relative errors, at this exposure. */
bool film_noise(Film *film, Device *device, f32 exposure_scale, f32 *noise, Error *error);
/* Has the device start to compile the kernels for such a film. */
void film_precompile(RenderJob job, u32 sample_limit);
/* Writes the job's display pixels. */
bool film_show(Film *film, RenderJob job, Error *error);
/* What the centre of the first pixel sees. */
bool film_probe(Film *film, RenderJob job, ProbeResult *result, Error *error);
/* A new image of one sum, divided by the number of samples. */
bool film_read(const Film *film, Device *device, FilmSum sum, Image *image, Error *error);
/* Without the graph's scratch memory. */
size_t film_bytes(const Film *film);
void film_free(Film *film, Device *device);

#endif

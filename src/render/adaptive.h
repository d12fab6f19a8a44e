/* Adaptive sampling of a still: which pixels take how many samples.
 *
 * After a uniform start, samples come in *blocks*. In each, a pixel takes 1, 2, 4 or up to 64 samples, as its *level*
 * says, and ADAPTIVE_BLOCK on average. Their mean always weighs as much as ADAPTIVE_BLOCK uniform samples, and the
 * levels follow from earlier samples alone. So no sample's value decides its own weight, which is what would bias the
 * picture (Kirk and Arvo 1991), and all sums of a film keep one divisor. */
#ifndef RENDER_ADAPTIVE_H
#define RENDER_ADAPTIVE_H

#include "render/integrator.h"
#include "render/renderer.h"

enum { ADAPTIVE_START = 8 /* uniform samples */ };

/* Zero is none. Released with buffer_free of its entries. */
typedef struct {
    Buffer entries;                 /* for Wave.listed; each takes one sample in a block */
    u32 ends[ADAPTIVE_LEVEL_COUNT]; /* of each level among them; the highest comes first */
    u32 made_from;                  /* so many samples a pixel; 0 if there is no plan */
} AdaptivePlan;

/* A picture's sums of add_to_moments. Errors count relative to a pixel's luminance plus `dark`. */
typedef struct {
    Resource sums;
    u32 width, height;
    f32 dark;
} Moments;

/* These run on the device, since reading the moments back takes a GPU as long as several samples. */
bool adaptive_plan(AdaptivePlan *plan, Graph *graph, const RenderJob *job, Moments moments, Error *error);
/* The root mean square of the pixels' relative errors. */
bool adaptive_noise(Graph *graph, Device *device, Moments moments, f32 *noise, Error *error);

#endif

/* Adaptive sampling of a still: which pixels take how many samples.
 *
 * After a uniform start, samples come in *blocks*. In each, a pixel takes 1, 2, 4 or up to 64 samples, as its *level*
 * says, and ADAPTIVE_BLOCK on average. Their mean always weighs as much as ADAPTIVE_BLOCK uniform samples, and the
 * levels follow from earlier samples alone. So no sample's value decides its own weight, which is what would bias the
 * picture (Kirk and Arvo 1991), and all sums of a film keep one divisor. */
#ifndef RENDER_ADAPTIVE_H
#define RENDER_ADAPTIVE_H

#include "render/buffer.h"
#include "render/renderer.h"

enum { ADAPTIVE_LEVEL_COUNT = 7, ADAPTIVE_START = 8 /* uniform samples */ };

/* Zero is none. Released with buffer_free of its pixels. */
typedef struct {
    Buffer pixels;                        /* entries of Wave.listed, by level */
    u32 starts[ADAPTIVE_LEVEL_COUNT + 1]; /* of each level among them */
    u32 made_from;                        /* so many samples a pixel; 0 if there is no plan */
} AdaptivePlan;

/* `moments` are those of add_to_moments. Errors count relative to a pixel's luminance plus `dark`. */
bool adaptive_plan(AdaptivePlan *plan, Device *device, const Image *moments, f32 dark, Error *error);
/* The root mean square of the pixels' relative errors. */
f32 adaptive_noise(const Image *moments, f32 dark);
/* The index of the first sample that a pixel of this level takes in the block that starts at `sample`. */
u32 adaptive_first_sample(u32 level, u32 sample);

#endif

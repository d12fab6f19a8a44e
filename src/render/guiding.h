/* A still's guiding field, and its schedule.
 *
 * The samples of a still fall into generations, which begin at powers of two. Each is guided by what all samples before
 * it have trained. So a sample depends on its index alone, not on which samples a film happens to hold. */
#ifndef RENDER_GUIDING_H
#define RENDER_GUIDING_H

#include "render/graph.h"

/* Zero is an empty one. Released with guiding_free. */
typedef struct {
    u32 first_generation, last_generation; /* the samples with which the first and the last guided one begin */
    u32 trained;                           /* how many samples are tallied */
    u32 built;                             /* the generation that its distributions guide, or 0 */
    Buffer cells, cdfs, tallies;
} GuidingState;

/* Forgets all, and sets the schedule for a picture of this many pixels. */
void guiding_start(GuidingState *guiding, size_t pixel_count);
void guiding_free(GuidingState *guiding, Device *device);
size_t guiding_bytes(const GuidingState *guiding);

/* The first sample of this sample's generation, and of the next one; that is NONE after the last. */
u32 guiding_generation(const GuidingState *guiding, u32 sample);
u32 guiding_next_generation(const GuidingState *guiding, u32 sample);

/* Both make empty buffers; the second only unless training has begun. */
bool guiding_clear(GuidingState *guiding, Device *device, Error *error);
bool guiding_reserve(GuidingState *guiding, Device *device, Error *error);

/* The passes that tally a finished wave's paths, and that make the distributions from all tallies so far, of which the
 * fraction `kept` stays. */
void guiding_tally(Graph *graph, const GuidingState *guiding, Resource records, Resource totals, u32 path_count);
void guiding_build(Graph *graph, const GuidingState *guiding, f32 kept);

#endif

/* Measures of a sequence of frames, on their linear luminance. */
#ifndef BENCH_QUALITY_H
#define BENCH_QUALITY_H

#include "bench/metrics.h"
#include "image/image.h"

/* The gates of D3D12LookDevPT's analysis. */
#define VARIATION_MEDIAN_LIMIT 0.01
#define VARIATION_P95_LIMIT 0.03
#define EDGE_WIDTH_P95_LIMIT 1.15
enum { FEWEST_EDGES = 32 };

/* Zero is empty. Released with plane_free. */
typedef struct {
    u32 width, height;
    f32 *at;
} Plane;

/* Of a finite PIXEL_RGBA32F image. */
bool plane_of_luminance(const Image *image, Plane *plane, Error *error);
void plane_free(Plane *plane);

/* How much each pixel varies over the frames of a still camera. Zero is empty; released with variation_free. */
typedef struct {
    u32 frames;
    size_t pixel_count;
    double *means, *squares; /* Welford's; a mean is NAN once its pixel has been left out */
} Variation;

/* `hits` may be NULL; else only the pixels where its alpha is above 0 in every frame count. It may be of any size. */
bool variation_add(Variation *variation, const Plane *frame, const Image *hits, Error *error);
/* Of the sample standard deviation over the mean, among pixels whose mean is above 0. Ends the variation's use. */
Statistics variation_finish(Variation *variation);
void variation_free(Variation *variation);

/* Of the width of each of the reference's strongest edges in the frame, over its width in the reference. */
bool measure_edge_widths(const Plane *frame, const Plane *reference, Statistics *ratios, Error *error);

/* Turns a frame into its difference from the reference, after both are compressed by y / (y + the reference's mean), so
 * that a few bright pixels do not decide the flicker. */
void plane_to_error(Plane *frame, const Plane *reference);
/* The mean change of that error between two frames. Change that the references share does not count. */
double measure_flicker(const Plane *error, const Plane *previous_error);

#endif

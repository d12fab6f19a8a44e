/* A table of numbers, by name and frame. A name that is new makes a column, so new passes need no change here. */
#ifndef BENCH_METRICS_H
#define BENCH_METRICS_H

#include "base/memory.h"
#include "math/lang.h"

#include <jansson.h>

typedef struct {
    char name[64];
    double *values; /* by frame; NAN where there is none */
} Metric;

/* Set the first two and zero the rest. Released with metrics_free. */
typedef struct {
    u32 warmup, frame_count; /* the count includes the warm-up */
    ARRAY(Metric) columns;
    bool out_of_memory; /* a column could not be made: checked once, after a frame's many additions */
} Metrics;

void metrics_free(Metrics *metrics);
/* Adds to the value of that frame, which starts at 0. */
void metrics_add(Metrics *metrics, const char *name, u32 frame, double value);

typedef struct {
    size_t count; /* the rest is NAN if this is 0 */
    double mean, least, median, p95, p99, most;
} Statistics;

/* Of the values that are not NAN, which it moves to the front and sorts. */
Statistics statistics_of(double *values, size_t count);
/* Of sorted values, interpolated linearly at fraction (count - 1). */
double percentile(const double *sorted, size_t count, double fraction);

/* {name: {count, mean, min, median, p95, p99, max}} over the measured frames, or NULL. */
json_t *metrics_summarize(const Metrics *metrics);
bool metrics_write_csv(const Metrics *metrics, const char *path, Error *error);

/* Seven significant digits, or a whole number as it is; null if it is not finite. */
json_t *json_figure(double value);

#endif

/* The errors of a run's captures against their references, over time. */
#ifndef BENCH_SERIES_H
#define BENCH_SERIES_H

#include "bench/metrics.h"

typedef struct {
    u32 frame;
    bool moving;
    double flip, display_flip; /* HDR-FLIP of the linear pictures, and FLIP of the tone-mapped ones */
    double rel_mse, mean_ratio;
    double flicker; /* NAN unless the frame before was judged too, and there was no cut or event */
} FrameError;

typedef ARRAY(FrameError) ErrorSeries;

/* Means over all frames, the moving ones and the still ones; recovery after each of the run's `changes`; and each
 * frame's figures. Gives a new reference, or NULL. */
json_t *series_summarize(const ErrorSeries *series, const json_t *changes);

#endif

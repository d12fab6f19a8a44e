/* Judges the pictures of a benchmark run: by themselves, and against references. */
#ifndef BENCH_ANALYZE_H
#define BENCH_ANALYZE_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

/* Zero is the default for every field but `folder`. */
typedef struct {
    const char *folder;
    uint32_t start, count;     /* among its captures; a count of 0 is 32 for the gates, and all against references */
    const char *reference_hdr; /* a reference for the last capture that the gates see */
    const char *references;    /* the folder of a run with BenchRequest.reference_samples, on the same path */
    const uint32_t *crop;      /* x, y, width and height; NULL is the whole picture */
    /* May be NULL. Called after each capture with 0 to 1; false cancels. */
    bool (*progress)(void *context, double fraction);
    void *context;
} AnalysisRequest;

/* Gives a new reference to the content of temporal-analysis.json, or NULL. Its "passed" is the gates' verdict. */
json_t *bench_analyze(const AnalysisRequest *request, Error *error);

#endif

/* The benchmark harness: flies a camera path at a fixed time step, and records what each frame cost and showed.
 *
 *     Bench *bench = bench_start(session, &request, error);
 *     while (ok && !bench_is_done(bench) && !cancelled) ok = bench_step(bench, error);
 *     json_t *summary = ok && !cancelled ? bench_finish(bench, error) : NULL;
 *     bench_free(bench);
 *
 * A run holds the session's viewport from bench_start to bench_free, so one thread makes all of these calls. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "session/session.h"

enum { BENCH_FRAMES_A_SECOND = 60, BENCH_FRAME_LIMIT = 1000000 };

typedef enum {
    BENCH_COMBINED,
    BENCH_PERFORMANCE, /* no quality counters */
    BENCH_QUALITY,
} BenchKind;

/* "combined", "performance" and "quality", by BenchKind. */
extern const Choice bench_kind_choices[];

/* Zero is the default for every field but `output` and `frames`. Frame numbers count the warm-up. */
typedef struct {
    const char *output;      /* a folder, made if need be */
    const char *camera_path; /* a file; NULL holds the camera still */
    const char *events;      /* a file of edits to make at given frames; they stay in the project afterwards */
    const Roots *roots;      /* where those may lie; NULL for anywhere */
    u32 frames, warmup;
    uint64_t seed;
    BenchKind kind;
    u32 capture_every;          /* measured frames from one capture to the next; 0 for none */
    const char *capture_frames; /* or the frames to capture, such as "130,140-147" */
    bool capture_aovs;
    bool dds_aovs;       /* also writes each AOV as DDS, for D3D12LookDevPT's scripts */
    bool budget_control; /* lets frame times steer quality, so that a seed no longer fixes the images */
    bool raw;            /* as FrameRequest.raw */
    /* Makes references: each captured frame is a reference still of this many samples, and the rest are skipped. */
    u32 reference_samples;
    const char *animation; /* played from `start_seconds` on, one time step a frame */
    f32 start_seconds;
} BenchRequest;

typedef struct Bench Bench;

/* Copies what it needs of the request. Gives NULL on failure; released with bench_free, which also cancels a run. */
Bench *bench_start(Session *session, const BenchRequest *request, Error *error);
void bench_free(Bench *bench);

/* Renders one frame, and writes its captures. */
bool bench_step(Bench *bench, Error *error);
bool bench_is_done(const Bench *bench);
/* From 0 to 1. */
double bench_progress(const Bench *bench);
/* After the last step: writes the final pictures, frames.csv and the JSON files. Gives a new reference to the content
 * of summary.json, or NULL. That file is written last, so a folder that has it holds a whole run. */
json_t *bench_finish(Bench *bench, Error *error);

#endif

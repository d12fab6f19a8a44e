/* The state of a benchmark run, shared by the files of the harness. */
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include "base/json/values.h"
#include "bench/files.h"
#include "bench/harness.h"
#include "bench/metrics.h"
#include "output/camera_path.h"

struct Bench {
    Session *session;
    BenchRequest request; /* its texts are held by `texts` */
    char *texts[4];
    Viewport viewport;
    bool holds_viewport;
    CameraPath path;
    json_t *events; /* a list, by rising frame; NULL if there are none */
    size_t next_event;
    bool *captured; /* by frame */
    bool has_captures;
    bool is_peer; /* raw frames, and Open Image Denoise at each capture */

    u32 frame, last_rendered; /* the next frame; and the one that the renderer shows */
    bool moving;              /* the camera or the scene moved into that frame */
    /* The frames whose measurements are still on their way, placed as in RenderStats.recent; a serial of 0 is none. */
    struct {
        uint64_t serial;
        u32 frame;
    } pending[RECENT_FRAME_COUNT];
    double last_frame_end; /* by clock_seconds */

    Metrics metrics;
    double peak_history_mib;
    json_t *changes;                             /* a list of cuts and events */
    json_t *artifacts;                           /* a list of the files of pictures */
    size_t non_finite_values, non_finite_pixels; /* in those */
};

bool events_read(Bench *bench, Error *error);
/* Makes the edits that are due in the next frame, and says whether there were any. */
bool events_apply(Bench *bench, bool *applied, Error *error);

/* What the renderer says of the frame that it has just started. */
void record_frame(Bench *bench, u32 frame, const RenderStats *stats);
/* The times and counters of each frame that has finished since the last call. */
void record_measurements(Bench *bench);

/* Writes the pictures of the last rendered frame: into its own folder, or as the run's final ones. */
bool capture_pictures(Bench *bench, bool final, Error *error);
bool write_manifests(const Bench *bench, Error *error);
json_t *make_summary(const Bench *bench);

#endif

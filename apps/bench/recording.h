/* A finished run, as read back from its folder. */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include "base/memory.h"
#include "bench/files.h"

typedef struct {
    uint32_t frame, measured_frame;
    bool moving, has_hits;
} Capture;

/* Zero is empty. Released with recording_free, also after a failure. */
typedef struct {
    const char *folder; /* the caller's */
    json_t *summary;
    ARRAY(Capture) captures;   /* by rising frame */
    bool has_final_hits;
} Recording;

bool recording_read(Recording *recording, const char *folder, Error *error);
void recording_free(Recording *recording);
/* Gives NULL if that frame was not captured. */
const Capture *recording_find(const Recording *recording, uint32_t frame);
/* One of a capture's files, such as BEAUTY_HDR_FILE. */
RunPath capture_path(const Recording *recording, const Capture *capture, const char *name);

#endif

/* The files of a run's folder. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include "base/platform/text_file.h"
#include "image/image.h"

#include <jansson.h>
#include <stdio.h>

#define SUMMARY_FILE "summary.json"
#define MANIFEST_FILE "artifacts.json"
#define FRAMES_FILE "frames.csv"
#define ANALYSIS_FILE "temporal-analysis.json"
#define FINAL_LDR_FILE "final_ldr.png"
#define BEAUTY_HDR_FILE "beauty_hdr.hdr"
#define BEAUTY_LDR_FILE "beauty_ldr.png"
#define HITS_FILE "surface_motion_hit.exr"

/* A path that is too long is cut at a length that no system accepts, so using it fails with a message. */
typedef struct {
    char text[4200];
} RunPath;

RunPath run_path(const char *folder, const char *name);
/* The place of a capture's file within the folder. */
RunPath capture_name(uint32_t measured_frame, const char *name);
/* Takes over `value`, which is NULL if memory ran out. */
bool run_write_json(const char *folder, const char *name, json_t *value, Error *error);

#endif

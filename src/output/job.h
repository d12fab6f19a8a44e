/* What stills and sequences share while output_render runs. */
#ifndef OUTPUT_JOB_H
#define OUTPUT_JOB_H

#include "output/output.h"
#include "project/document.h"

typedef struct {
    Session *session;
    const OutputRequest *request;
    OutputReport *report;
    Viewport viewport; /* held throughout, with the camera of the picture in progress */
    Document document; /* that each picture's is a posed copy of, so that edits meanwhile change nothing */
    Paths paths;       /* the request's, with the variant's name */
    const char *variant;
    WebpAnimation *animation; /* takes a sequence's .webp frames; else NULL */
    f32 spin;                 /* radians by which the models are turned */
    PostProcess post_process;
    json_t *sources;      /* fingerprint_of_sources */
    uint64_t pose_before; /* a hash of the frame before, where the motion layer depends on it; else 0 */
    Stamps stamps;        /* of the picture in progress */
    f32 seconds;          /* into the animation */
    double progress_before, progress_span; /* of the picture in progress */
} OutputJob;

static inline bool job_is_reference(const OutputJob *job) {
    return job->viewport.settings.quality.quality_profile == PROFILE_REFERENCE_STILL;
}

/* Shows a changed copy of the job's document. The viewport's settings stay; gives the camera that the document has. */
bool job_pose(OutputJob *job, const Document *document, Camera *camera, Error *error);
/* Adds to the report's files. */
bool job_note_file(OutputJob *job, const char *path, Error *error);
/* Tells the caller how far the picture in progress is. False, from then on, if it wants to stop. */
bool job_continues(OutputJob *job, double fraction);
/* Reads the renderer's picture into a new result. */
bool job_read_result(OutputJob *job, RenderResult *result, Error *error);
/* Writes a picture's files and counts it in the report. */
bool job_write_result(OutputJob *job, const RenderResult *result, Paths paths, Error *error);

typedef struct {
    Paths paths;
    u32 part_index, part_count; /* a count of 0 is the whole picture */
    bool writes_unfinished;     /* when stopped early */
} Target;

/* One picture of the viewport as it is, in the reference profile or an interactive one. */
bool render_still(OutputJob *job, Target target, Error *error);
bool render_frames(OutputJob *job, Target target, Error *error);
/* This rank's share of a still; the last rank to finish writes the picture. */
bool render_still_as_rank(OutputJob *job, Error *error);
bool render_sequence(OutputJob *job, Error *error);
/* A still or a sequence, as the request says. */
bool render_shot(OutputJob *job, Error *error);
bool render_variants(OutputJob *job, Error *error);

/* New paths, made from others by `rename`. Released with paths_free, also after a failure. */
typedef char *PathRenamer(const char *path, const void *context, Error *error);
bool paths_rename(Paths paths, PathRenamer *rename, const void *context, Paths *renamed, Error *error);
void paths_free(Paths *paths);

#endif

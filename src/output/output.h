/* Finished output: stills and sequences, with checkpoints, and shared among machines. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "project/document.h"
#include "result/render_result.h"
#include "session/session.h"

/* The frames of a camera path, a turntable or an animation. Zero is a single picture. */
typedef struct {
    const char *camera_path;
    u32 turntable;    /* frames in one turn */
    const f32 *pivot; /* that it turns about; NULL is the point on the camera's axis nearest the scene's centre */
    u32 spin, environment_spin; /* frames in one turn of the models under fixed light, and of the environment */
    bool has_range;             /* else every frame of the turntable or the path */
    u32 first, last;
    f32 frames_a_second; /* of the animation */
} Sequence;

typedef struct {
    Paths paths; /* in a sequence, the frame's number replaces a run of # or a %04d, or is added before the suffix */
    const Document *document; /* a changed copy of the session's; NULL for that itself */
    bool all_variants;        /* a variant's name replaces {variant}, or is added before the suffix */
    uint64_t seed;
    bool all_layers, transparent, cryptomatte, light_groups;
    ExrStyle exr;

    /* A reference still stops at the first of these that is not 0. */
    u32 samples;
    double seconds;
    f32 noise;
    bool uniform;              /* else with a limit of time or noise, noisy pixels get more of the samples */
    double checkpoint_seconds; /* 0 for no checkpoints */
    bool writes_unfinished;    /* a still that is stopped is written as it is */
    bool overwrite;            /* resume no checkpoint, and skip no frame */

    u32 frames; /* that an interactive profile runs for each picture */
    bool raw;

    const char *variant;   /* the name of the scene's material variant, to tell parts apart; may be NULL */
    const char *animation; /* NULL leaves the pose as it is */
    f32 start_seconds;
    Sequence sequence;

    /* This call's share of the samples, or of a sequence's frames. A share of samples is written as a part, unless the
     * calls are the ranks of one job: then the last to finish joins the parts. */
    u32 part_index, part_count; /* the index is below the count; a count of 0 is all of the work */
    bool ranks;

    /* May be NULL. Called between frames with 0 to 1. False stops the work. */
    bool (*progress)(void *context, double fraction);
    void *context;
} OutputRequest;

/* Released with output_report_free. Figures of one picture are the last one's. */
typedef struct {
    u32 width, height;
    u32 samples, resumed_samples; /* a pixel; in an interactive profile, those of the last frame */
    f32 noise;                    /* the estimated relative error, if a threshold was set */
    u32 written, skipped;         /* pictures */
    bool stopped;                 /* by `progress` */
    bool joined;                  /* this rank joined the parts */
    double render_seconds;
    size_t non_finite_pixels;
    json_t *files; /* the first REPORTED_FILE_LIMIT that were written, or NULL */
    Warnings warnings;
} OutputReport;

enum { REPORTED_FILE_LIMIT = 32, DEFAULT_FRAMES_A_SECOND = 24 };

void output_report_free(OutputReport *report);
/* The project's number of samples would keep a CPU busy for hours, so that takes fewer unless the user chose. */
u32 output_default_samples(const Settings *settings, const DeviceInfo *device);

static inline bool output_is_adaptive(const OutputRequest *request) {
    return !request->uniform && (request->seconds > 0.0 || request->noise > 0.0f);
}

/* Not a number where there was no threshold, or too few samples for an estimate. */
static inline f32 output_noise(const OutputReport *report) {
    return report->noise > 0.0f && is_finite(report->noise) ? report->noise : NAN;
}

/* The frames in one turn of whatever turns; else 0. */
static inline u32 sequence_turn(const Sequence *sequence) {
    return max(sequence->turntable, max(sequence->spin, sequence->environment_spin));
}

static inline bool output_is_sequence(const OutputRequest *request) {
    return request->sequence.camera_path || sequence_turn(&request->sequence) || request->sequence.has_range;
}

bool output_render(Session *session, const OutputRequest *request, OutputReport *report, Error *error);

/* This process's place in a job of mpirun or srun, from their environment variables; a count of 0 outside one. */
typedef struct {
    u32 index, count, index_on_machine;
} Rank;

Rank rank_from_environment(void);

#endif

/* Interactive frames: from about one sample a pixel to a clean, stable picture. */
#ifndef RENDER_REALTIME_REALTIME_H
#define RENDER_REALTIME_REALTIME_H

#include "render/film.h"
#include "render/realtime/budget.h"
#include "render/realtime/frame.h"

/* Zero is a fresh one. Released with realtime_free. */
typedef struct {
    Graph graph;
    Budget budget;
    Learning learning;
    Buffer still_means;  /* while the picture is refined */
    Camera camera;       /* of the last frame */
    Frame frame;         /* the last one, so that its buffers can be read */
    u32 frame_index;     /* since all history was last dropped */
    u32 rest_frames;     /* since the camera or the scene last moved */
    u32 filtered_frames; /* since the denoiser's and TAA's history was last dropped */
} Realtime;

typedef struct {
    RenderJob job;
    const Settings *settings;
    const FrameRequest *request;
    u32 resets; /* a HistoryDomain mask */
    bool scene_moved;
} RealtimeJob;

/* realtime.c */
/* Records one frame, and describes it in `stats`. */
bool realtime_frame(Realtime *realtime, const RealtimeJob *job, RenderStats *stats, Error *error);
/* Puts the last frame on the display again. */
void realtime_show_again(Realtime *realtime, Display display);
/* Has the device start to compile the kernels for such a frame. */
void realtime_precompile(const RealtimeJob *job);
/* Adds what it holds. */
void realtime_count_memory(const Realtime *realtime, MemoryUse *memory);
/* Leaves a fresh one, which resumes at the render scale that was last afforded. */
void realtime_free(Realtime *realtime, Device *device);

/* refine.c */
/* Whether the last frame was one that a reference still can take over from. */
bool realtime_can_refine(const Realtime *realtime);
/* In place of a frame: adds a sample to the film, which starts empty, and blends that into the last frame. */
bool realtime_refine(Realtime *realtime, Film *film, RenderJob job, u32 sample_limit, Error *error);

/* setup.c */
/* Advances the history's counters, makes the next frame but for its resources, and describes it in `stats`. */
Frame realtime_set_up(Realtime *realtime, const RealtimeJob *job, RenderStats *stats);

/* views.c: of the last frame */
bool realtime_read(Realtime *realtime, Device *device, Layer layer, Image *image, Error *error);
bool realtime_probe(Realtime *realtime, Device *device, vec2 point, f32 radiance[3], f32 *confidence, Error *error);

#endif

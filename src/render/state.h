/* The renderer, as its own files see it. */
#ifndef RENDER_STATE_H
#define RENDER_STATE_H

#include "render/film.h"
#include "render/realtime/realtime.h"
#include "render/upload/device_scene.h"
#include "render/upload/display.h"

/* What is remembered of a frame until the device reports on it. */
typedef struct {
    u32 samples; /* of a still; 0 for an interactive frame */
    bool counters, interactive;
} FrameNote;

/* The tag of work that is no frame, whose report is dropped. */
static constexpr uint64_t SIDE_WORK_TAG = UINT64_MAX;

struct Renderer {
    Device *device;
    DeviceScene *scene;
    Settings settings; /* of the last frame */
    FrameRequest request;
    Camera previous_camera; /* before it last changed */
    u32 resets;             /* the HistoryDomain mask that the next frame drops */
    bool scene_moved;       /* since the last frame */
    f32 signal_scale;       /* brings radiance near 1 for half floats; 0 until the scene's first interactive frame */
    bool shows_film;        /* the last frame was a still's, not an interactive one */
    Film film, side_film;
    Realtime realtime;
    Buffer display;
    DeviceDisplay display_program;
    FrameNote notes[2 * DEVICE_BATCHES_IN_FLIGHT + 2]; /* by serial */
    double sample_milliseconds;                        /* of a still's last samples; 0 if not yet known */
    RenderStats stats;
};

/* renderer.c */
bool renderer_has_picture(const Renderer *renderer, Error *error);
/* As device_scene_update, with the last settings. What it spoils is dropped by the next frame. */
bool renderer_upload_changes(Renderer *renderer, bool time_passes, Error *error);

/* composite.c */
/* As film_show. No kernel can convert a background colour or a plate for a display, so the host shows such a still. */
bool renderer_show_still(Renderer *renderer, RenderJob job, Error *error);

/* job.c */
/* For the main picture, with the last settings and request, and with a still's rules for paths. */
RenderJob renderer_job(const Renderer *renderer);
/* For a small still beside it, of the final view. */
RenderJob renderer_side_job(const Renderer *renderer);
void job_set_view(RenderJob *job, u32 debug_view);

/* probe.c */
/* A small still beside the frame, as a new image. */
bool renderer_side_picture(Renderer *renderer, RenderJob job, u32 width, u32 height, u32 samples, Image *image,
                           Error *error);

#endif

/* What interactive frames learn about the scene's light: a radiance cache, a guiding field, and where light changes.
 * All come from a small picture of the same view, whose paths are a still's. */
#ifndef RENDER_REALTIME_LEARNING_H
#define RENDER_REALTIME_LEARNING_H

#include "render/guiding.h"
#include "render/integrator.h"

/* Zero is an empty one. Released with learning_free. */
typedef struct {
    GuidingState guiding;
    Buffer keys, cells, words; /* the radiance cache */
    u32 updates;               /* since its light was last forgotten */
    u32 wave_count;            /* since all was */
    FrameData last_wave;       /* the constants of the last training wave */
} Learning;

/* One frame's learning. */
typedef struct {
    const Learning *learning;
    FrameData constants, previous; /* of its training waves, and of the last frame's */
    u32 path_capacity;
    u32 first_wave, wave_count;
    u32 first_update;
    bool has_cache, scene_moves, finds_gradients;
    f32 cell_angle, least_width;
} Lesson;

/* For a frame with these constants and at most so many pixels. `resets` is its HistoryDomain mask. */
Lesson lesson_plan(Learning *learning, const FrameData *frame, size_t capacity, u32 resets, bool scene_moves);
/* Makes the buffers, and empties them if the lesson starts afresh. */
bool learning_prepare(Learning *learning, const Lesson *lesson, Device *device, Error *error);
size_t learning_bytes(const Learning *learning);
void learning_free(Learning *learning, Device *device);

/* The lesson's passes. Gives LightChanges.fractions, or none. They leave other parameters set than the frame's, and a
 * wave in the background that trains the next frame. */
Resource lesson_passes(Graph *graph, const Lesson *lesson, const RenderJob *frame_job);
/* Adds the guiding field and the cache. */
void lesson_attach(const Lesson *lesson, IntegratorResources *resources);

#endif

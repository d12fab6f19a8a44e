/* The thread that renders, so that the window never waits for a frame. It rests once the picture has converged. */
#ifndef VIEWER_FRAMES_H
#define VIEWER_FRAMES_H

#include "session/status.h"
#include "viewer/window/window.h"

#include <pthread.h>

/* Why the window wants to know what lies at a point. */
typedef enum { PROBE_PICK, PROBE_FOCUS, PROBE_PIVOT, PROBE_INSPECT, PROBE_PURPOSE_COUNT } ProbePurpose;

typedef struct {
    bool asked, answered;
    GuiPoint place; /* from 0 to 1 */
    Probe probe;
} ProbeRequest;

/* Zero is stopped. Released with frames_stop. */
typedef struct {
    Editor *editor;
    const Window *window;
    pthread_t thread;
    bool started;
    atomic_bool stopping, paused;
    atomic_uint_least64_t shown_frame; /* the RenderStats.frame_serial in the texture */
    atomic_uint turn_count;            /* grows with each frame, answer and failure */
    Texture *target;                   /* the thread's: where frames go */

    pthread_mutex_t lock;
    Texture *fresh; /* a target of a new size, which the window has yet to take */
    Camera camera;  /* of the last frame, which an animation may have moved */
    ProbeRequest probes[PROBE_PURPOSE_COUNT];
    bool failed;
    Error failure;
} Frames;

bool frames_start(Frames *frames, Editor *editor, const Window *window, Error *error);
void frames_stop(Frames *frames);
/* Replaces `*shown`, and frees it, if frames now go to another texture. */
void frames_update_texture(Frames *frames, Texture **shown);
Camera frames_camera(Frames *frames);
/* Says, once, that a frame failed. The thread tries again at the next edit. */
bool frames_take_failure(Frames *frames, Error *failure);

void frames_ask(Frames *frames, ProbePurpose purpose, GuiPoint place);
/* Gives each answer once. */
bool frames_take_answer(Frames *frames, ProbePurpose purpose, Probe *probe);

#endif

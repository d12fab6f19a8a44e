/* The thread that renders, so that the window never waits for a frame. It rests once the picture has converged. */
#ifndef VIEWER_RENDER_THREAD_H
#define VIEWER_RENDER_THREAD_H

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
    Session *session;
    const Window *window;
    pthread_t handle;
    bool started;
    atomic_bool stopping, paused;
    atomic_uint_least64_t shown_frame; /* the RenderStats.frame_serial in the texture */
    atomic_uint update_count;          /* grows with each frame, answer and failure */
    Texture *target;                   /* the thread's: where frames go on a shared device, else NULL */

    pthread_mutex_t lock;
    Texture *fresh; /* a target of a new size, which the window has yet to take */
    Image image;    /* or a frame on the host, which the window has yet to upload */
    Camera camera;  /* of the last frame, which an animation may have moved */
    ProbeRequest probes[PROBE_PURPOSE_COUNT];
    bool failed;
    Error failure;
} RenderThread;

bool render_thread_start(RenderThread *thread, Session *session, const Window *window, Error *error);
void render_thread_stop(RenderThread *thread);
/* While the window has an image to draw: makes `*shown` the newest frame, and frees a texture that it replaces. */
bool render_thread_update_texture(RenderThread *thread, Texture **shown, Error *error);
Camera render_thread_camera(RenderThread *thread);
/* Says, once, that a frame failed. The thread tries again at the next edit. */
bool render_thread_take_failure(RenderThread *thread, Error *failure);

void render_thread_ask(RenderThread *thread, ProbePurpose purpose, GuiPoint place);
/* Gives each answer once. */
bool render_thread_take_answer(RenderThread *thread, ProbePurpose purpose, Probe *probe);

#endif

/* The thread that renders, so that the interface never waits for a frame. It rests once the picture has converged. */
#ifndef VIEWER_RENDER_THREAD_H
#define VIEWER_RENDER_THREAD_H

#include "session/status.h"
#include "viewer/frontend/frontend.h"
#include "viewer/picture/outline.h"
#include "viewer/picture/scopes.h"
#include "viewer/picture/texture.h"

#include <pthread.h>

static const uint32_t selection_color = 0xffa028ff;

/* Why the interface wants to know what lies at a point. */
typedef enum {
    PROBE_PICK,
    PROBE_FOCUS,
    PROBE_PIVOT,
    PROBE_INSPECT,
    PROBE_HIGHLIGHT,
    PROBE_DROP,
    PROBE_PURPOSE_COUNT
} ProbePurpose;

typedef struct {
    bool asked, answered;
    GuiPoint place; /* from 0 to 1 */
    Probe probe;
} ProbeRequest;

/* How the picture is shown. None of it reaches a project, a capture or a file. */
typedef struct {
    vec4 region; /* as in FrameRequest: only this is rendered while the camera rests */
    bool false_color, histogram;
    u32 outline_thickness;
} PictureStyle;

/* A finished frame. Its texture is released with texture_free. */
typedef struct {
    GuiTexture texture;
    Camera camera;        /* which an animation may have moved */
    uint64_t edit_serial; /* the SessionStatus.serial that it shows */
    bool is_at_rest;
    double milliseconds; /* from the start of its frame until it was on the host */
    Histogram histogram;
} Picture;

/* Zero is stopped. Released with render_thread_stop. */
typedef struct {
    Session *session;
    Frontend *frontend;
    pthread_t handle;
    bool started;
    atomic_bool stopping, paused;
    atomic_uint update_count; /* grows with each frame, answer and failure */

    pthread_mutex_t lock;
    Picture fresh; /* that the interface has yet to take */
    PictureStyle style;
    IndexList outlined; /* instances */
    uint64_t style_serial;
    ProbeRequest probes[PROBE_PURPOSE_COUNT];
    bool failed;
    Error failure;
} RenderThread;

bool render_thread_start(RenderThread *thread, Session *session, Frontend *frontend, Error *error);
void render_thread_stop(RenderThread *thread);
/* Replaces `*shown`, if there is a newer picture. */
void render_thread_take_picture(RenderThread *thread, Picture *shown);
/* Says, once, that a frame failed. The thread tries again at the next edit. */
bool render_thread_take_failure(RenderThread *thread, Error *failure);
void render_thread_set_style(RenderThread *thread, PictureStyle style);
/* Takes the list. */
void render_thread_outline(RenderThread *thread, IndexList instances);

void render_thread_ask(RenderThread *thread, ProbePurpose purpose, GuiPoint place);
/* Gives each answer once. */
bool render_thread_take_answer(RenderThread *thread, ProbePurpose purpose, Probe *probe);

#endif

/* The session: one open project, and the renderer that shows it. Every function may be called from any thread.
 *
 * A project is a Document, which never changes: an edit makes the next one, whole or not at all, and never waits for a
 * frame. Whoever renders takes the viewport, which brings the Scene and the Renderer up to the newest document. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "import/import.h"
#include "render/renderer.h"

#include <jansson.h>

typedef struct Session Session;

/* Starts with an empty scene and no device, which is enough for all but rendering. Released with session_free. */
Session *session_create(Error *error);
void session_free(Session *session);
/* Renders on this device from now on. It must outlive the session, or the next such call; NULL lets go of it. */
bool session_use_device(Session *session, Device *device, Error *error);

/* Who asks for an action, and how. Zero, or a NULL pointer to it, is a local user who may use any file. */
typedef struct {
    ImportOptions files; /* the folders that it may use, and progress and cancellation for long actions */
    bool validate_only;  /* check an edit, and change nothing */
    bool unrecorded;     /* moving about or playing an animation: not an undo step, and no unsaved change */
    uint64_t gesture;    /* edits in a row with the same number, if it is not 0, are one undo step */
} Caller;

/* Zero is the default for every field. */
typedef struct {
    const char *path;        /* a scene or a *.json project; NULL is the built-in preview scene */
    const char *environment; /* an image file or "R,G,B", in place of the default sun and sky */
    u32 width, height;       /* in place of output.width and output.height until those are set; never saved */
    bool keeps_bare;         /* a model with no light and no camera is not put in the product studio */
} OpenRequest;

/* On failure the open project stays as it was. */
bool session_open(Session *session, OpenRequest request, const Caller *caller, Error *error);
/* {"color"} for "R,G,B", and else {"path"}. Gives NULL on failure. */
json_t *session_color_or_path(const char *text, Error *error);
/* Sets one setting by its path, such as "view.exposure". `value` is JSON, a bare word, or numbers separated by commas.
 * "quality.qualityProfile" also applies that profile, so set it first. A wrong key or value is ERROR_ARGUMENT. */
bool session_set(Session *session, const char *key, const char *value, Error *error);

/* Runs any action of session/actions.h. `params` may be NULL. Gives a new reference to its result, or NULL. */
json_t *session_call(Session *session, const char *action, json_t *params, const Caller *caller, Error *error);
/* The same, with parameters as for json_pack, dropping the result. For example:
 *     session_act(session, NULL, error, "use_camera", "{s:s}", "camera", "Close-up")        a name, or an index
 *     session_act(session, NULL, error, "look_at", "{s:[fff], s:[fff]}", "eye", x, y, z, "target", x, y, z)
 *     session_act(session, NULL, error, "set_animation", "{s:s, s:f}", "animation", "Walk", "time", 0.5) */
bool session_act(Session *session, const Caller *caller, Error *error, const char *action, const char *format, ...);

Settings session_settings(Session *session);
/* Adds what the import, the project file, session_set and the renderer had to warn about. */
void session_warnings(Session *session, Warnings *warnings);

typedef struct {
    Renderer *renderer;              /* NULL with no device */
    const struct Document *document; /* that it shows; valid until the viewport is taken again */
    const Scene *scene;              /* with every edit applied */
    Settings settings;               /* a copy: the holder may change it for frames of its own */
    /* The output size (output.*, else the window's, else the scene's, else 1920x1080, or 960x540 on the CPU), and the
     * history mode of the last change of camera. */
    FrameRequest request;
    const Device *device;
    f32 metered_exposure;                  /* in EV: the part of settings.view.exposure that view.autoExposure added */
    const char *scene_path, *project_path; /* absolute; empty for the preview scene, and with no project */
} Viewport;

/* Waits its turn for the renderer, and uploads what has changed. On success the viewport is the calling thread's until
 * session_release_viewport. Edits go on meanwhile, and show when it is taken again, which its holder may also do. */
bool session_take_viewport(Session *session, Viewport *viewport, Error *error);
void session_release_viewport(Session *session);
/* With the viewport taken: shows a changed copy of its document, until it is taken again. The project does not change,
 * and the request stays. */
bool session_pose_viewport(Session *session, const struct Document *document, Viewport *viewport, Error *error);

/* The output size where output.width and output.height are 0. With a window, frames ask for budget control. */
void session_set_window_size(Session *session, u32 width, u32 height);
/* What a window's last frame cost, in milliseconds. Zero with no window. */
typedef struct {
    double layout_milliseconds;  /* on the host, to build the interface */
    double draw_milliseconds;    /* to draw it */
    double present_milliseconds; /* on the host, in the call that presents it */
} InterfaceTimes;
void session_set_interface_times(Session *session, InterfaceTimes times);
InterfaceTimes session_interface_times(Session *session);

/* Unsaved edits are written to `path` if the device fails or memory runs out, and the error then says so. */
bool session_set_recovery_path(Session *session, const char *path, Error *error);
/* renderer_frame with the viewport's settings and request, and that recovery. */
bool session_frame(Session *session, const Viewport *viewport, Error *error);
/* As renderer_prepare_still, for a viewport that has a renderer. */
bool session_prepare_still(Session *session, const Viewport *viewport, Error *error);
/* With the viewport taken: the last frame's LAYER_DISPLAY or LAYER_BEAUTY as a new image, after Open Image Denoise if
 * that is in effect. */
bool session_read_picture(Session *session, Layer layer, Image *image, Error *error);
/* LAYER_DISPLAY for a window. Open Image Denoise runs only when the samples have doubled, and at the end. */
bool session_read_preview(Session *session, Image *image, Error *error);

#endif

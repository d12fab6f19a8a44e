/* The editor: one open project, and the renderer that shows it. Every function may be called from any thread.
 *
 * A project is a Document, which never changes: an edit makes the next one, whole or not at all, and never waits for a
 * frame. Whoever renders takes the viewport, which brings the Scene and the Renderer up to the newest document. */
#ifndef SESSION_EDITOR_H
#define SESSION_EDITOR_H

#include "import/import.h"
#include "render/renderer.h"

#include <jansson.h>

typedef struct Editor Editor;

/* Starts with an empty scene and no device, which is enough for all but rendering. Released with editor_free. */
Editor *editor_create(Error *error);
void editor_free(Editor *editor);
/* Renders on this device from now on. It must outlive the editor, or the next such call; NULL lets go of it. */
bool editor_use_device(Editor *editor, Device *device, Error *error);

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
} OpenRequest;

/* On failure the open project stays as it was. */
bool editor_open(Editor *editor, OpenRequest request, const Caller *caller, Error *error);
/* Sets one setting by its path, such as "view.exposure". `value` is JSON, a bare word, or numbers parted by commas.
 * "quality.qualityProfile" also applies that profile, so set it first. A wrong key or value is ERROR_ARGUMENT. */
bool editor_set(Editor *editor, const char *key, const char *value, Error *error);

/* Runs any action of session/actions.h. `params` may be NULL. Gives a new reference to its result, or NULL. */
json_t *editor_call(Editor *editor, const char *action, json_t *params, const Caller *caller, Error *error);
/* The same, with parameters as for json_pack, dropping the result. For example:
 *     editor_act(editor, NULL, error, "use_camera", "{s:s}", "camera", "Close-up")        a name, or an index
 *     editor_act(editor, NULL, error, "look_at", "{s:[fff], s:[fff]}", "eye", x, y, z, "target", x, y, z)
 *     editor_act(editor, NULL, error, "set_animation", "{s:s, s:f}", "animation", "Walk", "time", 0.5) */
bool editor_act(Editor *editor, const Caller *caller, Error *error, const char *action, const char *format, ...);

Settings editor_settings(Editor *editor);
/* Adds what the import, the project file and the renderer had to warn about. */
void editor_warnings(Editor *editor, Warnings *warnings);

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
 * editor_release_viewport. Edits go on meanwhile, and show when it is taken again, which its holder may also do. */
bool editor_take_viewport(Editor *editor, Viewport *viewport, Error *error);
void editor_release_viewport(Editor *editor);

/* The output size where output.width and output.height are 0. With a window, frames ask for budget control. */
void editor_set_window_size(Editor *editor, u32 width, u32 height);
/* Unsaved edits are written to `path` if the device fails or memory runs out, and the error then says so. */
bool editor_set_recovery_path(Editor *editor, const char *path, Error *error);
/* renderer_frame with the viewport's settings and request, and that recovery. */
bool editor_frame(Editor *editor, const Viewport *viewport, Error *error);
/* With the viewport taken: the last frame's LAYER_DISPLAY or LAYER_BEAUTY as a new image, after Open Image Denoise if
 * that is in effect. */
bool editor_read_picture(Editor *editor, Layer layer, Image *image, Error *error);
/* LAYER_DISPLAY for a window. Open Image Denoise runs only when the samples have doubled, and at the end. */
bool editor_read_preview(Editor *editor, Image *image, Error *error);

#endif

/* What the session's own files share. Where a thread holds two locks, it took the viewport's first and `cache_lock`
 * last. */
#ifndef SESSION_INTERNAL_H
#define SESSION_INTERNAL_H

#include "base/ticket_lock.h"
#include "project/history.h"
#include "project/live_scene.h"
#include "render/composite.h"
#include "session/actions.h"
#include "session/captures.h"
#include "session/job.h"
#include "session/status.h"

enum { BATCH_LIMIT = 16, CHECKPOINT_LIMIT = 16 };

typedef struct {
    uint64_t id, last_use;
    StoredKind kind;
    Bytes png;
    json_t *info;
} StoredPicture;

struct Session {
    /* Guards the members below, and is never held during slow work. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    History history;
    uint64_t serial, last_revision;
    Revisions revisions;
    u32 resets; /* the HistoryDomain mask that the next frame must drop */
    CameraHistory camera_history;
    u32 window_width, window_height;
    json_t *recovery_path;
    bool has_device, is_uploaded;
    DeviceInfo device_info;
    RenderStats stats;
    Warnings renderer_warnings;
    Warnings setting_warnings; /* from session_set, which gives no result */
    InterfaceTimes interface_times;
    uint64_t restart_serial; /* of the last change that restarts the picture */
    uint64_t shown_serial;   /* of the document that `stats` describe */

    /* Guards the members below, and is held for whole frames. */
    TicketLock viewport_lock;
    Device *device;
    Renderer *renderer;
    LiveScene *live;
    bool renderer_has_scene;
    uint64_t taken_serial;          /* of the live scene's document */
    uint64_t own_frame, own_serial; /* the last frame that had the document's own settings, and that document */
    bool was_budgeted;              /* the last frame followed the time budget */
    bool was_coarse;                /* which made it at most half as wide as it is at rest */
    Composite denoised;             /* the present still, after Open Image Denoise */
    u32 denoised_samples;           /* that it had then; 0 if there is no such picture */

    _Atomic double oidn_milliseconds;

    struct {
        pthread_mutex_t lock; /* held while the thread starts or is joined; the session's guards `outcome` */
        pthread_t thread;
        bool has_thread;
        atomic_bool is_running, must_stop;
        _Atomic f32 progress;
        json_t *outcome; /* of the last one that ended, or NULL */
    } job;

    pthread_mutex_t save_lock; /* held from writing a project file until its content hash is recorded */

    pthread_mutex_t cache_lock;
    StoredPicture pictures[CAPTURE_LIMIT];
    u32 picture_count;
    uint64_t last_picture_id, picture_clock, last_checkpoint_id;
    json_t *checkpoints; /* by id; an entry never changes */
};

typedef struct {
    const Action *action;
    json_t *params;
    bool is_part_of_opening; /* it leaves nothing to save */
} Step;

/* Applies checked edits, all or none. Gives what they report. After a failure, `*failed` is the step, or NONE. */
json_t *session_transact(Call *call, const Step *steps, u32 count, u32 *failed, Error *error);
/* With `lock` held, after the present document has replaced `before`; or with the present one itself, after
 * something else has restarted the picture. */
void session_note_change(Session *session, const Document *before);
/* With `lock` held. */
void session_output_size(const Session *session, const Document *document, u32 *width, u32 *height);
/* With the viewport's lock held: makes the live scene and the renderer those of the document. */
bool session_update_scene(Session *session, const Document *document, Error *error);
/* The same, after metering the scene if that is due. */
bool session_show_document(Session *session, const Document *document, Error *error);
bool needs_metering(const Document *document);
/* With the viewport's lock held: shows the document's scene as imported, and notes its exposure in the asset. */
bool session_meter_scene(Session *session, const Document *document, Error *error);
/* session_status, with the scene metered if that is due and the viewport can be borrowed. */
void session_metered_status(Session *session, SessionStatus *status);
/* Takes the viewport for a moment, unless there is no device or a long job has it; then gives false with no error. */
bool session_borrow_viewport(Session *session, Viewport *viewport);
/* With the viewport taken: whether the last frame shows the document as it is, and the viewport asks for no other. */
bool session_has_frame(const Session *session, const Viewport *viewport);
/* With the viewport taken: gives its frames what a picture at rest gets. Says whether the last frame had less. */
bool session_lift_budget(const Session *session, Viewport *viewport);
/* With the viewport taken: renders one frame, unless the last one shows the document as it is. */
bool session_refresh(Session *session, const Viewport *viewport, Error *error);
/* Makes the stats those of the present document, if the viewport can be borrowed. */
void session_catch_up(Session *session);
/* Takes the viewport, and fails if there is no device. */
bool session_take_renderer(Session *session, Viewport *viewport, Error *error);

/* The parts of the table of actions. */
extern const Action state_actions[], listing_actions[], material_list_actions[], audit_actions[], probe_actions[],
    capture_actions[], comparison_actions[], preset_actions[], color_actions[], reset_actions[], exposure_actions[],
    history_actions[], project_actions[];

/* Takes the image and the object, and gives a new reference to that with the id and the resources added. A
 * rendered picture comes with its encoding, which the PNG then states; any other with NULL. */
json_t *session_store_picture(Session *session, StoredKind kind, Image *image, const Encoding *encoding, json_t *info,
                              Error *error);
json_t *texture_residency_json(const SessionStatus *status);

/* Defines a `run` function that only looks at the session's status, through a function that gives JSON or NULL. */
#define STATUS_QUERY(name, describe)                                                                                   \
    static json_t *name(Call *call, Error *error) {                                                                    \
        SessionStatus status;                                                                                          \
        session_status(call->session, &status);                                                                        \
        json_t *result = describe(&status);                                                                            \
        session_status_free(&status);                                                                                  \
        return json_checked(result, error);                                                                            \
    }

#endif

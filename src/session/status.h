/* Reading a session's state without waiting for its frames. */
#ifndef SESSION_STATUS_H
#define SESSION_STATUS_H

#include "project/document.h"
#include "session/session.h"

/* How often each has changed. */
typedef struct {
    uint64_t scene, geometry, material, light, hdri, backend, profile;
} Revisions;

/* A consistent snapshot. Released with session_status_free. */
typedef struct {
    Document document;
    uint64_t serial; /* grows with every change that could show */
    Revisions revisions;
    u32 undo_count, redo_count;
    const char *undo_action, *redo_action; /* static names, or NULL */

    InterfaceTimes interface_times;
    double oidn_milliseconds; /* of the last run of Open Image Denoise, which is no pass of a frame */
    bool has_device;
    DeviceInfo device;
    u32 width, height;     /* of the output */
    RenderStats stats;     /* as the viewport was last released, with no warnings, and with this document's back ends */
    bool frame_is_current; /* those describe a frame of this document */
} SessionStatus;

void session_status(Session *session, SessionStatus *status);
void session_status_free(SessionStatus *status);
/* Returns the serial as soon as it is not `seen`, or when the time is up. */
uint64_t session_wait_for_change(Session *session, uint64_t seen, double seconds);

/* Clears the undo history, and marks the project as having no unsaved edits. */
void session_mark_clean(Session *session);
/* Writes the unsaved edits, if there are any, to the recovery path. */
bool session_save_recovery(Session *session, bool *saved, Error *error);

/* The results of get_state and get_stats. Each gives NULL only if memory runs out. */
json_t *status_state_json(const SessionStatus *status);
json_t *status_stats_json(const SessionStatus *status);
uint64_t camera_fingerprint(const Camera *camera);

#endif

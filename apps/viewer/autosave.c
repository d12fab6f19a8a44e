/* The thread that writes unsaved edits to a recovery file, and watches the scene's files for changes. */
#include "viewer/viewer.h"

#include "base/clock.h"
#include "base/platform/machine.h"
#include "base/platform/process.h"

#include <stdio.h>

/* It works once a second, and looks whether to stop at each tick. */
enum { TICKS_A_SECOND = 10 };

/* Gives 0 while the files are as they were read. */
static uint64_t stamp_changed_files(const Document *document) {
    uint64_t hash = scene_asset_files_stamp(document->asset);
    bool differs = hash != document->asset->files_stamp;
    const ImageAsset *picture;
    for (u32 i = 0; (picture = document_image_asset_at(document, i)); i++) {
        uint64_t stamp = image_asset_files_stamp(picture);
        differs |= stamp != picture->stamp;
        hash = hash_number(hash, stamp);
    }
    return differs ? hash | 1 : 0;
}

typedef struct {
    uint64_t kept_revision; /* that the recovery file holds; 0 if there is no file */
    uint64_t last_stamp, reported_stamp;
} Watch;

static void keep_edits(Viewer *viewer, const Document *document, Watch *watch) {
    Autosave *autosave = &viewer->autosave;
    uint64_t revision = document_is_dirty(document) ? document->revision : 0;
    if (!autosave->recovery_path || revision == watch->kept_revision) return;
    bool saved;
    Error error;
    watch->kept_revision = revision;
    if (!revision) {
        remove(autosave->recovery_path);
    } else if (!session_save_recovery(viewer->session, &saved, &error) && !autosave->failed) {
        autosave->failure = error;
        autosave->failed = true;
    }
}

/* An exporter takes time to write, so files count as changed only once two polls in a row see the same stamps. */
static void watch_files(Viewer *viewer, const Document *document, Watch *watch) {
    uint64_t stamp = stamp_changed_files(document);
    if (stamp && stamp == watch->last_stamp && stamp != watch->reported_stamp) {
        watch->reported_stamp = stamp;
        viewer->autosave.files_changed = true;
        viewer_wake(viewer);
    }
    watch->last_stamp = stamp;
}

static void *run_autosave(void *context) {
    Viewer *viewer = context;
    Watch watch = {};
    for (unsigned tick = 1; !viewer->autosave.stopping; tick++) {
        clock_sleep(1.0 / TICKS_A_SECOND);
        if (tick % TICKS_A_SECOND) continue;
        SessionStatus status;
        session_status(viewer->session, &status);
        keep_edits(viewer, &status.document, &watch);
        watch_files(viewer, &status.document, &watch);
        session_status_free(&status);
    }
    return NULL;
}

/* A recovery file's name begins with the id of the process that wrote it. */
static char *find_leftover(const char *folder) {
    FolderListing files;
    Error error;
    char *leftover = NULL;
    if (folder_list(folder, &files, &error))
        for (size_t i = 0; i < files.count && !leftover; i++) {
            long process = strtol(files.at[i].name, NULL, 10);
            if (path_has_suffix(files.at[i].name, ".json") && (process == process_id() || !process_is_running(process)))
                leftover = text_format(&error, "%s/%s", folder, files.at[i].name);
        }
    folder_listing_free(&files);
    return leftover;
}

bool autosave_start(Viewer *viewer, Error *error) {
    Autosave *autosave = &viewer->autosave;
    char suffix[9], *folder = user_path(USER_STATE, "recovery", &autosave->failure);
    autosave->failed = !folder;
    if (folder) {
        autosave->leftover = find_leftover(folder);
        if (secret_create(suffix, sizeof suffix, error))
            autosave->recovery_path = text_format(error, "%s/%ld-%s.lookdevpt.json", folder, process_id(), suffix);
        free(folder);
        if (!autosave->recovery_path || !session_set_recovery_path(viewer->session, autosave->recovery_path, error))
            return false;
    }
    autosave->started = pthread_create(&autosave->thread, NULL, run_autosave, viewer) == 0;
    return autosave->started || FAIL(error, ERROR_OUT_OF_MEMORY, "Cannot start a thread.");
}

bool autosave_stop(Viewer *viewer, bool keep) {
    Autosave *autosave = &viewer->autosave;
    autosave->stopping = true;
    if (autosave->started) pthread_join(autosave->thread, NULL);
    bool saved = false;
    Error error;
    if (autosave->recovery_path && keep) session_save_recovery(viewer->session, &saved, &error);
    if (autosave->recovery_path && !keep) remove(autosave->recovery_path);
    free(autosave->recovery_path);
    free(autosave->leftover);
    return saved;
}

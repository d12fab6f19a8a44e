/* Opening, saving and quitting, which must not lose edits. */
#include "viewer/viewer.h"

#include <stdio.h>
#include <string.h>

void show_opened(Viewer *viewer, size_t warning_count) {
    show_notice(viewer, warning_count ? "Opened, with %zu warning%s: see Scene in the outliner." : "Opened.",
                warning_count, warning_count == 1 ? "" : "s");
}

static void note_opening(Viewer *viewer, json_t *result) {
    show_opened(viewer, json_array_size(json_object_get(result, "warnings")));
    viewer->pivot_distance = 0;
    viewer->playing = false;
}

void carry_out_intent(Viewer *viewer) {
    Intent intent = viewer->intent;
    viewer->intent = INTENT_NONE;
    viewer->quitting |= intent == INTENT_QUIT;
    if (intent == INTENT_OPEN)
        start_task(viewer, "Opening", path_has_suffix(viewer->intended_path, ".json") ? "load_project" : "set_scene",
                   json_pack("{s:o}", "path", json_string_nocheck(viewer->intended_path)), note_opening);
}

static void intend(Viewer *viewer, Intent intent) {
    SessionStatus status; /* an agent may have made an edit since this frame began */
    session_status(viewer->session, &status);
    viewer->intent = intent;
    if (document_is_dirty(&status.document)) {
        viewer->dialog = DIALOG_UNSAVED;
    } else {
        carry_out_intent(viewer);
    }
    session_status_free(&status);
}

void request_quit(Viewer *viewer) {
    if (viewer->render_job.label && !viewer->render_job.cancelled) {
        viewer->dialog = DIALOG_QUIT_RENDER;
    } else {
        intend(viewer, INTENT_QUIT);
    }
}

void request_open(Viewer *viewer, const char *path) {
    snprintf(viewer->intended_path, sizeof viewer->intended_path, "%s", path);
    intend(viewer, INTENT_OPEN);
}

void save_project_to(Viewer *viewer, const char *path, bool overwrite) {
    Error error;
    if (session_act(viewer->session, &(Caller){.files.roots = viewer->roots}, &error, "save_project_as", "{s:o, s:b}",
                    "path", json_string_nocheck(path), "overwrite", overwrite)) {
        show_notice(viewer, "Saved %s.", path);
        carry_out_intent(viewer);
    } else if (error.id == ERROR_CONFLICT) {
        show_notice(viewer, "Not saved. Overwrite their version, or save under another name.");
        viewer->dialog = DIALOG_CONFLICT;
    } else {
        show_error(viewer, &error);
    }
}

void save_project(Viewer *viewer) {
    const char *path = document_path(&viewer->status.document);
    if (*path) {
        save_project_to(viewer, path, false);
    } else {
        choose_file(viewer, DIALOG_SAVE_PROJECT);
    }
}

void load_environment(Viewer *viewer, const char *path) {
    start_task(viewer, "Loading the environment", "set_environment",
               json_pack("{s:o}", "path", json_string_nocheck(path)), NULL);
}

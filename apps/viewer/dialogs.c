/* Modal dialogs. Each function draws one, and says whether it has closed. */
#include "viewer/viewer.h"

#include <stdio.h>

static bool button(const char *label, const char *key) {
    bool pressed = gui_button(label, 7 * gui_unit()) || (key && gui_key_was_pressed(key));
    gui_same_line(0);
    return pressed;
}

static bool draw_error(Viewer *viewer) {
    gui_text(GUI_WARNING, viewer->error_text);
    if (!button("OK", "Escape")) return false;
    viewer->error_text[0] = '\0';
    return true;
}

static bool draw_unsaved(Viewer *viewer) {
    gui_text(GUI_PLAIN, "The project has edits that are not saved.");
    bool saves = button("Save", NULL), discards = button("Discard", NULL), cancels = button("Cancel", "Escape");
    if (cancels) viewer->intent = INTENT_NONE;
    if (saves) save_project(viewer);
    if (discards) carry_out_intent(viewer);
    return saves || discards || cancels;
}

static bool draw_quit_render(Viewer *viewer) {
    gui_text(GUI_PLAIN, "A render is under way. Pictures that it has finished stay.");
    bool quits = button("Stop and quit", NULL), waits = button("Go on", "Escape");
    if (quits) {
        viewer->render_job.cancelled = true;
        request_quit(viewer);
    }
    return quits || waits;
}

static bool draw_conflict(Viewer *viewer) {
    const char *path = document_path(&viewer->status.document);
    gui_text(GUI_PLAIN, "Someone else has changed the project's file since it was opened or saved here:");
    gui_text(GUI_DIM, path);
    gui_text(GUI_PLAIN, "Reload takes their version, and Undo then brings yours back. Overwrite discards theirs.");
    bool reloads = button("Reload", NULL), overwrites = button("Overwrite", NULL),
         renames = button("Save as...", "Enter"), cancels = button("Cancel", "Escape");
    if (reloads || cancels) viewer->intent = INTENT_NONE;
    if (reloads)
        start_task(viewer, "Opening", "load_project", json_pack("{s:o}", "path", json_string_nocheck(path)), NULL);
    if (overwrites) save_project_to(viewer, path, true);
    if (renames) choose_file(viewer, DIALOG_SAVE_PROJECT);
    return reloads || overwrites || renames || cancels;
}

/* Renames the leftover file to this viewer's recovery file, so that the edits are on disk at all times. */
static void adopt_leftover(Viewer *viewer, json_t *) {
    Autosave *autosave = &viewer->autosave;
    show_notice(viewer,
                rename(autosave->leftover, autosave->recovery_path) ? "Recovered; %s is still there."
                                                                    : "Recovered. The edits are not saved yet.",
                autosave->leftover);
}

static bool draw_recovery(Viewer *viewer) {
    const char *leftover = viewer->autosave.leftover;
    gui_text(GUI_PLAIN, "An earlier run ended with edits that were not saved. They are in:");
    gui_text(GUI_DIM, leftover);
    bool recovers = button("Recover", "Enter"), deletes = button("Delete them", NULL),
         waits = button("Not now", "Escape");
    if (recovers)
        queue_task(viewer,
                   (Task){"Recovering", "recover_project", json_pack("{s:o}", "path", json_string_nocheck(leftover)),
                          adopt_leftover, .is_trusted = true});
    if (deletes) remove(leftover);
    return recovers || deletes || waits;
}

static bool draw_keys(Viewer *viewer) {
    gui_begin_area("keys", min(33 * gui_unit(), viewer->input.size.y - 7 * gui_unit()), false);
    draw_key_list();
    gui_end_area();
    return button("Close", "Escape");
}

static bool draw_losses(Viewer *viewer) {
    gui_begin_area("losses", 12 * gui_unit(), false);
    gui_text(GUI_PLAIN, viewer->losses);
    gui_end_area();
    if (!button("OK", "Escape")) return false;
    viewer->losses[0] = '\0';
    return true;
}

static const struct {
    const char *title;
    bool (*draw)(Viewer *viewer);
} dialogs[] = {[DIALOG_ERROR] = {"That did not work", draw_error},
               [DIALOG_UNSAVED] = {"Save the edits?", draw_unsaved},
               [DIALOG_QUIT_RENDER] = {"Stop the render?", draw_quit_render},
               [DIALOG_CONFLICT] = {"The project has changed", draw_conflict},
               [DIALOG_RECOVER] = {"Recover the edits?", draw_recovery},
               [DIALOG_KEYS] = {"Mouse and keys", draw_keys},
               [DIALOG_RENDER] = {"Render", draw_render_dialog},
               [DIALOG_LOSSES] = {"Exported, without these", draw_losses}};

const char *dialog_title(Dialog dialog) {
    return dialog >= DIALOG_OPEN ? chooser_title(dialog) : dialogs[dialog].title;
}

void draw_dialogs(Viewer *viewer) {
    if (!viewer->dialog && *viewer->error_text) viewer->dialog = DIALOG_ERROR;
    if (!viewer->dialog && *viewer->losses) viewer->dialog = DIALOG_LOSSES;
    Dialog dialog = viewer->dialog;
    bool chooses = dialog >= DIALOG_OPEN;
    if (!dialog || !gui_begin_dialog(dialog_title(dialog), (dialog == DIALOG_KEYS     ? 62.0f
                                                            : dialog == DIALOG_RENDER ? 48.0f
                                                            : chooses                 ? 44.0f
                                                                                      : 34.0f) *
                                                               gui_unit()))
        return;
    if (chooses ? draw_chooser(viewer) : dialogs[dialog].draw(viewer)) {
        gui_close_dialog();
        if (viewer->dialog == dialog) viewer->dialog = DIALOG_NONE; /* unless it has led to another */
    }
    gui_end_dialog();
}

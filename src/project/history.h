/* The present document, with those that undo and redo lead to. */
#ifndef PROJECT_HISTORY_H
#define PROJECT_HISTORY_H

#include "project/document.h"

/* Older steps are forgotten: past this many, or past so many scenes or bytes that only they keep in memory. */
enum { UNDO_LIMIT = 512, UNDO_SCENE_LIMIT = 2, UNDO_BYTE_LIMIT = 1 << 30 };

typedef struct {
    Document document;  /* the state that undoing or redoing the step leads to */
    const char *action; /* a static name */
    /* Navigation is not recorded, so undo restores the camera, the time and the selection only if the step changed
     * them. */
    bool moved_camera, moved_time, changed_selection;
} HistoryStep;

typedef struct {
    Document present;
    HistoryStep steps[UNDO_LIMIT]; /* the undo steps, oldest first, and then the redo steps, nearest first */
    u32 undo_count, step_count;
    uint64_t gesture; /* of the last step, while more may join it */
} History;

/* Each takes the document. */
void history_record(History *history, Document next, const char *action, uint64_t gesture);
void history_replace(History *history, Document next);
/* Gives the name of the action that was undone or redone; NULL if there is none. */
const char *history_step(History *history, bool forward);
void history_forget(History *history);
/* Notes that a file, whose path is a JSON text, now holds that document. */
void history_note_saving(History *history, const Document *saved, json_t *path, uint64_t content);

#endif

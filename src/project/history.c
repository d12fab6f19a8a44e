#include "project/history.h"

#include <string.h>

static void drop_redo_steps(History *history) {
    while (history->step_count > history->undo_count) document_release(&history->steps[--history->step_count].document);
}

static void drop_oldest_steps(History *history, u32 count) {
    for (u32 i = 0; i < count; i++) document_release(&history->steps[i].document);
    history->step_count = history->undo_count -= count;
    memmove(history->steps, history->steps + count, history->step_count * sizeof *history->steps);
}

static u32 count_steps_past_limits(const History *history) {
    const Document *later = &history->present;
    size_t bytes = 0;
    for (u32 i = history->undo_count, scenes = 0; i > 0; i--) {
        const Document *document = &history->steps[i - 1].document;
        scenes += !documents_share_scene(document, later);
        if (scenes > UNDO_SCENE_LIMIT || bytes > UNDO_BYTE_LIMIT) return i;
        bytes += document_own_bytes(document, later);
        later = document;
    }
    return 0;
}

void history_record(History *history, Document next, const char *action, uint64_t gesture) {
    const Document *present = &history->present;
    drop_redo_steps(history);
    if (!present->asset->is_blank) {
        if (!gesture || gesture != history->gesture || !history->undo_count) {
            if (history->undo_count == UNDO_LIMIT) drop_oldest_steps(history, 1);
            history->steps[history->undo_count] = (HistoryStep){.document = document_retain(present), .action = action};
            history->step_count = ++history->undo_count;
        }
        HistoryStep *step = &history->steps[history->undo_count - 1];
        bool new_scene = !documents_share_scene(&next, present);
        step->moved_camera |=
            new_scene || field_differs(field_find(settings_fields, "camera"), &next.settings, &present->settings);
        step->moved_time |= new_scene || next.animation != present->animation || next.time != present->time;
        step->changed_selection |=
            new_scene || next.settings.view.selected_material != present->settings.view.selected_material;
    }
    history->gesture = gesture;
    history_replace(history, next);
    drop_oldest_steps(history, count_steps_past_limits(history));
}

void history_replace(History *history, Document next) {
    document_release(&history->present);
    history->present = next;
}

const char *history_step(History *history, bool forward) {
    if (history->undo_count == (forward ? history->step_count : 0)) return NULL;
    HistoryStep *step = &history->steps[forward ? history->undo_count++ : --history->undo_count];
    Document left = history->present, *reached = &history->present;
    *reached = step->document;
    step->document = left;
    if (!step->moved_camera) reached->settings.camera = left.settings.camera;
    if (!step->changed_selection) reached->settings.view.selected_material = left.settings.view.selected_material;
    if (!step->moved_time) {
        reached->animation = left.animation;
        reached->time = left.time;
    }
    history->gesture = 0;
    return step->action;
}

void history_forget(History *history) {
    history->undo_count = 0;
    drop_redo_steps(history);
}

void history_note_saving(History *history, const Document *saved, json_t *path, uint64_t content) {
    for (u32 i = 0; i <= history->step_count; i++) {
        Document *document = i < history->step_count ? &history->steps[i].document : &history->present;
        if (document->opening != saved->opening) continue;
        json_t *old = document->path;
        document->path = json_incref(path);
        json_decref(old);
        document->file_content = content;
        document->saved_revision = saved->revision;
    }
}

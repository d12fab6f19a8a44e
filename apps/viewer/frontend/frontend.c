#include "viewer/frontend/frontend.h"

void frontend_close(Frontend *frontend) {
    if (!frontend) return;
    canvas_free(&frontend->canvas);
    frontend_forget_drops(frontend);
    frontend->calls->close(frontend);
}

void frontend_note_drop(Frontend *frontend, const char *path, GuiPoint place) {
    Error error;
    DroppedFile file = {text_copy(path, &error), place};
    if (file.path && !ARRAY_PUSH(&frontend->dropped, &error, file)) free(file.path);
    frontend->damaged = true;
}

void frontend_forget_drops(Frontend *frontend) {
    for (size_t i = 0; i < frontend->dropped.count; i++) free(frontend->dropped.at[i].path);
    ARRAY_FREE(&frontend->dropped);
}

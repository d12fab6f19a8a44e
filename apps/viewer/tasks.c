/* Calling the session's actions, at once or on a thread, and telling the user how it went. */
#include "viewer/viewer.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdio.h>

void show_error(Viewer *viewer, const Error *error) {
    viewer->intent = INTENT_NONE;
    snprintf(viewer->error_text, sizeof viewer->error_text, "%s", error->message);
}

void show_notice(Viewer *viewer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(viewer->notice, sizeof viewer->notice, format, arguments);
    va_end(arguments);
    viewer->notice_time = clock_seconds();
}

static bool call(Viewer *viewer, const char *action, json_t *params, Caller caller) {
    Error error;
    json_t *result =
        json_checked(params, &error) ? session_call(viewer->session, action, params, &caller, &error) : NULL;
    bool ok = result != NULL;
    /* A refused value is only a notice, so that no dialog interrupts a drag. */
    if (!ok && error.id == ERROR_ARGUMENT) show_notice(viewer, "%s", error.message);
    if (!ok && error.id != ERROR_ARGUMENT) show_error(viewer, &error);
    json_decref(params);
    json_decref(result);
    return ok;
}

bool viewer_act(Viewer *viewer, const char *action, json_t *params) {
    return call(viewer, action, params, (Caller){.gesture = viewer->gesture});
}
void viewer_act_unrecorded(Viewer *viewer, const char *action, json_t *params) {
    call(viewer, action, params, (Caller){.unrecorded = true});
}

static bool note_progress(void *context, float fraction) {
    Task *task = context;
    task->progress = fraction;
    return !task->cancelled;
}

static void *run_task(void *context) {
    Viewer *viewer = context;
    Task *task = &viewer->task;
    Caller caller = {.files = {.progress = note_progress, .context = task}};
    if (task->action) {
        task->result = session_call(viewer->session, task->action, task->params, &caller, &task->error);
    } else if (startup_open(viewer, &caller, &task->error)) {
        session_mark_clean(viewer->session);
        task->result = json_null();
    }
    task->finished = true;
    glfwPostEmptyEvent();
    return NULL;
}

void start_task(Viewer *viewer, const char *label, const char *action, json_t *params,
                void (*done)(Viewer *, json_t *)) {
    Task *task = &viewer->task;
    Error error;
    if (task->label) {
        error_set(&error, ERROR_LIMIT, "Something else is under way (%s). Wait for it, or cancel it.", task->label);
    } else if (json_checked(params, &error)) {
        *task = (Task){.label = label, .action = action, .done = done, .params = params};
        if (pthread_create(&task->thread, NULL, run_task, viewer) == 0) return;
        *task = (Task){};
        error_set(&error, ERROR_OUT_OF_MEMORY, "Cannot start a thread.");
    }
    json_decref(params);
    show_error(viewer, &error);
}

void collect_task(Viewer *viewer, bool now) {
    Task *task = &viewer->task;
    if (!task->label || !(now || task->finished)) return;
    if (now) task->cancelled = true;
    pthread_join(task->thread, NULL);
    json_t *result = task->result;
    void (*done)(Viewer *, json_t *) = now ? NULL : task->done;
    bool cancelled = !result && task->error.id == ERROR_CANCELLED;
    if (!result && !task->action) { /* there is no scene to fall back on */
        viewer->quitting = true;
        viewer->failed |= !cancelled;
        if (!cancelled) viewer->failure = task->error;
    } else if (cancelled) {
        show_notice(viewer, "Cancelled.");
    } else if (!result) {
        show_error(viewer, &task->error);
    }
    json_decref(task->params);
    *task = (Task){};
    if (result && done) done(viewer, result);
    json_decref(result);
}

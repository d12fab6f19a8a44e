/* Calling the session's actions, at once or on a thread, and telling the user how it went. */
#include "viewer/viewer.h"

#include "base/clock.h"
#include "base/platform/machine.h"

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

/* Someone else's edit waits for the next frame, since it may have removed what this one is drawing. The frame's widgets
 * may also still point into the document that they were drawn from. */
static void show_own_edit(Viewer *viewer) {
    SessionStatus status;
    session_status(viewer->session, &status);
    if (status.serial == viewer->status.serial + 1 &&
        ARRAY_PUSH(&viewer->past_documents, &(Error){}, viewer->status.document)) {
        viewer->status = status;
    } else {
        session_status_free(&status);
    }
}

static bool call(Viewer *viewer, const char *action, json_t *params, Caller caller) {
    Error error;
    caller.files.roots = viewer->roots;
    json_t *result =
        json_checked(params, &error) ? session_call(viewer->session, action, params, &caller, &error) : NULL;
    bool ok = result != NULL;
    /* A refused value is only a notice, so that no dialog interrupts a drag. */
    if (!ok && error.id == ERROR_ARGUMENT) show_notice(viewer, "%s", error.message);
    if (!ok && error.id != ERROR_ARGUMENT) show_error(viewer, &error);
    json_decref(params);
    json_decref(result);
    if (ok) show_own_edit(viewer);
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

static void *work(void *context) {
    Task *task = context;
    Viewer *viewer = task->viewer;
    Caller caller = {.files = {task->is_trusted ? NULL : viewer->roots, note_progress, task}};
    machine_lower_thread_priority();
    task->result = task->work ? task->work(task, &caller)
                              : session_call(viewer->session, task->action, task->params, &caller, &task->error);
    task->finished = true;
    viewer_wake(viewer);
    return NULL;
}

void run_task(Viewer *viewer, Task *place, Task task) {
    Error error;
    *place = task;
    place->viewer = viewer;
    if (json_checked(task.params, &error) && (pthread_create(&place->thread, NULL, work, place) == 0 ||
                                              FAIL(&error, ERROR_OUT_OF_MEMORY, "Cannot start a thread.")))
        return;
    *place = (Task){};
    json_decref(task.params);
    show_error(viewer, &error);
}

void queue_task(Viewer *viewer, Task task) {
    Error error;
    if (!viewer->task.label) {
        run_task(viewer, &viewer->task, task);
    } else if (!ARRAY_PUSH(&viewer->waiting, &error, task)) {
        json_decref(task.params);
        show_error(viewer, &error);
    }
}

void start_task(Viewer *viewer, const char *label, const char *action, json_t *params,
                void (*done)(Viewer *, json_t *)) {
    queue_task(viewer, (Task){label, action, params, .done = done});
}

static void release(Task *task) {
    json_decref(task->params);
    json_decref(task->result);
    texture_free(&task->texture);
    *task = (Task){};
}

static void collect(Viewer *viewer, Task *task) {
    if (!task->label || !task->finished) return;
    pthread_join(task->thread, NULL);
    refresh_status(viewer);
    bool cancelled = !task->result && task->error.id == ERROR_CANCELLED;
    if (task->result) {
        if (task->done) task->done(viewer, task->result);
    } else if (!viewer->has_started) { /* there is no scene to fall back on */
        viewer->quitting = true;
        viewer->failed = !cancelled;
        viewer->failure = task->error;
    } else if (cancelled) {
        show_notice(viewer, "Cancelled.");
    } else {
        show_error(viewer, &task->error);
    }
    release(task);
}

void collect_tasks(Viewer *viewer) {
    collect(viewer, &viewer->task);
    collect(viewer, &viewer->render_job);
    collect(viewer, &viewer->thumbnail_job);
    if (viewer->task.label || !viewer->waiting.count || viewer->quitting) return;
    Task next = viewer->waiting.at[0];
    memmove(viewer->waiting.at, viewer->waiting.at + 1, --viewer->waiting.count * sizeof next);
    run_task(viewer, &viewer->task, next);
}

void stop_tasks(Viewer *viewer) {
    Task *running[] = {&viewer->thumbnail_job, &viewer->render_job, &viewer->task};
    for (size_t i = 0; i < COUNT_OF(running); i++) {
        running[i]->cancelled = true;
        if (running[i]->label) pthread_join(running[i]->thread, NULL);
        release(running[i]);
    }
    ARRAY_FREE_EACH(&viewer->waiting, release);
}

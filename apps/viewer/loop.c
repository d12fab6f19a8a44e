/* The interface's loop. It draws only when something has changed, and never waits for the renderer. */
#include "viewer/viewer.h"

#include "base/clock.h"

#include <stdio.h>

/* After the last event, tooltips and the like still need frames for this long. */
static const double linger_seconds = 0.7, idle_seconds = 0.25;
/* Input and new pictures are drawn at once, up to the first rate. What moves by itself is drawn at the second, or at
 * the display's if that is higher. */
static const double frame_rate_limit = 240, steady_frame_rate = 60;
static const double time_smoothing = 0.05; /* the weight of the newest frame in the times that are shown */

static void note_reload(Viewer *viewer, json_t *result) {
    show_notice(viewer, "Read the scene's files again, and kept the edits.%s",
                json_array_size(json_object_get(result, "warnings")) ? " Scene, in the outliner, has warnings." : "");
}

static void update_title(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const char *path = *document_path(document) ? document_path(document) : document->asset->path;
    snprintf(viewer->title, sizeof viewer->title, "%.400s%s - Lookdev",
             *path                       ? path_name(path)
             : document->asset->is_blank ? "Loading"
                                         : "Preview scene",
             document_is_dirty(document) ? " *" : "");
    if (viewer->dialog) snprintf(viewer->title, sizeof viewer->title, "%s - Lookdev", dialog_title(viewer->dialog));
}

void refresh_status(Viewer *viewer) {
    session_status_free(&viewer->status);
    session_status(viewer->session, &viewer->status);
}

static uint64_t task_sign(const Task *task) { return task->label ? (uint64_t)(1000 * task->progress) + 1 : 0; }

/* Polls the session, the server and the frontend. Gives a hash that changes whenever the interface must be drawn. */
static uint64_t catch_up(Viewer *viewer) {
    Frontend *frontend = viewer->frontend;
    refresh_status(viewer);
    collect_tasks(viewer);
    if (viewer->has_started) recents_note_open_files(viewer);
    if (viewer->has_started && frontend->dropped.count) {
        take_dropped_files(viewer, frontend->dropped.at, frontend->dropped.count);
        frontend_forget_drops(frontend);
    }
    mcp_status(viewer->mcp, &viewer->mcp_status);
    const McpStatus *mcp = &viewer->mcp_status;
    Error failure;
    if (render_thread_take_failure(&viewer->render_thread, &failure)) show_error(viewer, &failure);
    if (frontend->close_requested) {
        frontend->close_requested = false;
        request_quit(viewer);
        if (!viewer->quitting) frontend->calls->raise(frontend);
    }
    if (!viewer->task.label && atomic_exchange(&viewer->autosave.files_changed, false))
        start_task(viewer, "Reloading the scene", "reload_scene", json_object(), note_reload);
    viewer->render_thread.paused = frontend->hidden || !viewer->has_started;
    uint64_t signs[] = {viewer->status.serial,
                        viewer->status.document.saved_revision,
                        viewer->render_thread.update_count,
                        viewer->wake_count,
                        mcp->pending_id,
                        mcp->session_count,
                        viewer->dialog,
                        (uint64_t)*viewer->error_text,
                        clock_seconds() - viewer->notice_time < NOTICE_SECONDS,
                        task_sign(&viewer->task),
                        task_sign(&viewer->render_job),
                        frontend->width,
                        frontend->height};
    return hash_bytes(hash_bytes(0, signs, sizeof signs), mcp->log, sizeof *mcp->log);
}

static void smooth(double *shown, double seconds) { *shown += time_smoothing * (1000 * seconds - *shown); }

static bool draw(Viewer *viewer, double seconds, Error *error) {
    Frontend *frontend = viewer->frontend;
    double start = clock_thread_seconds();
    frontend->damaged = false;
    render_thread_take_picture(&viewer->render_thread, &viewer->picture);
    viewer->input =
        gui_begin_frame((GuiPoint){f32(frontend->width), f32(frontend->height)}, frontend->scale, f32(seconds));
    draw_screen(viewer);
    gui_end_frame();
    double laid_out = clock_thread_seconds();
    if (!canvas_draw(&frontend->canvas, frontend->width, frontend->height, error)) return false;
    double drawn = clock_thread_seconds();
    refresh_status(viewer);
    update_title(viewer);
    const Picture *picture = &viewer->picture;
    bool ok =
        frontend->calls->present(frontend,
                                 &(Presentation){viewer->title, viewer->preferences.vsync, picture->is_at_rest,
                                                 viewer->status.serial, picture->edit_serial, picture->milliseconds},
                                 error);
    InterfaceTimes times = viewer->status.interface_times;
    smooth(&times.layout_milliseconds, laid_out - start);
    smooth(&times.draw_milliseconds, drawn - laid_out);
    smooth(&times.present_milliseconds, clock_thread_seconds() - drawn);
    session_set_interface_times(viewer->session, times);
    return ok;
}

bool run_interface(Viewer *viewer, const atomic_bool *interrupted, Error *error) {
    Frontend *frontend = viewer->frontend;
    double last_event = clock_seconds(), last_frame = 0, wait = 0;
    u32 frames_owed = 0; /* Dear ImGui takes a few to lay out what has just appeared */
    for (uint64_t seen = 0; !viewer->quitting && !*interrupted;) {
        bool follows_display = viewer->preferences.vsync && frontend->refresh_rate > 0;
        double steady_seconds = 1 / fmax(frontend->refresh_rate, steady_frame_rate),
               rest = last_frame + (follows_display ? steady_seconds : 1 / frame_rate_limit) - clock_seconds();
        if (rest > 0) clock_sleep(rest);
        frontend->calls->take_events(frontend, fmax(wait - fmax(rest, 0), 0));
        uint64_t signs = catch_up(viewer);
        double now = clock_seconds();
        if (gui_has_events()) last_event = now;
        if (gui_has_events() || frontend->damaged || signs != seen) frames_owed = 3;
        bool is_urgent = gui_has_events() || frontend->damaged || signs != seen,
             goes_on = frames_owed || viewer->is_animated || viewer->input.typing || gamepad_is_moved(viewer) ||
                       now - last_event < linger_seconds;
        if (!frontend->hidden && (is_urgent || (goes_on && now >= last_frame + steady_seconds))) {
            if (!draw(viewer, fmin(now - last_frame, idle_seconds), error)) return false;
            seen = signs;
            frames_owed -= frames_owed > 0;
            last_frame = now;
        }
        wait = frontend->hidden || !goes_on ? idle_seconds
               : gui_has_events()           ? 0
                                            : fmax(last_frame + steady_seconds - clock_seconds(), 0);
    }
    if (viewer->failed) *error = viewer->failure;
    return !viewer->failed;
}

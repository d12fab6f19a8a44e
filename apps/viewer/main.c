/* lookdev-viewer, which `lookdev view` starts with its own arguments. It draws only when something has changed. */
#include "viewer/viewer.h"

#include "base/clock.h"
#include "original/names.h"

#include <stdio.h>
#include <string.h>

/* After the last event, tooltips and the like still need frames for this long. */
static const double linger_seconds = 0.7;
/* The longest waits for an event. A gamepad makes none, so it is polled. */
static const double idle_seconds = 0.25, gamepad_poll_seconds = 0.05;
/* A software driver draws the window with the processor that the picture needs, so it draws less often. */
static const double frame_rate_limit = 240, software_frame_rate_limit = 30, software_update_seconds = 0.2;
static const double time_smoothing = 0.05; /* the weight of the newest frame in the time that is shown */

static void note_start(Viewer *viewer, json_t *) {
    if (viewer->startup_failure.id && viewer->startup_failure.id != ERROR_CANCELLED)
        show_error(viewer, &viewer->startup_failure);
    if (viewer->autosave.leftover) viewer->dialog = DIALOG_RECOVER;
    if (viewer->autosave.failed)
        show_notice(viewer, "Edits cannot be put aside against a crash. %s", viewer->autosave.failure.message);
}

static void note_reload(Viewer *viewer, json_t *result) {
    show_notice(viewer, "Read the scene's files again, and kept the edits.%s",
                json_array_size(json_object_get(result, "warnings")) ? " The Scene panel has warnings." : "");
}

static void update_title(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    const char *path = *document_path(document) ? document_path(document) : document->asset->path;
    char title[sizeof viewer->title];
    snprintf(title, sizeof title, "%.400s%s - Lookdev",
             *path                       ? path_name(path)
             : document->asset->is_blank ? "Loading"
                                         : "Preview scene",
             document_is_dirty(document) ? " *" : "");
    if (viewer->dialog) snprintf(title, sizeof title, "%s - Lookdev", dialog_title(viewer->dialog));
    if (strcmp(title, viewer->title) == 0) return;
    memcpy(viewer->title, title, sizeof title);
    glfwSetWindowTitle(viewer->window.glfw, title);
}

/* Polls the session, the server and the window. Gives a hash that changes whenever the interface must be drawn again.
 */
static uint64_t catch_up(Viewer *viewer) {
    if (!viewer->task.action) collect_task(viewer, false); /* rendering waits for the first load, drawn or not */
    session_status_free(&viewer->status);
    session_status(viewer->session, &viewer->status);
    uint64_t pending = viewer->mcp_status.pending_id;
    mcp_status(viewer->mcp, &viewer->mcp_status);
    const McpStatus *mcp = &viewer->mcp_status;
    if (mcp->pending_id && mcp->pending_id != pending) {
        viewer->preferences.bottom_tab = TAB_MCP;
        viewer->selects_tabs = true;
    }
    Error failure;
    if (render_thread_take_failure(&viewer->render_thread, &failure)) show_error(viewer, &failure);
    char *dropped = viewer->window.dropped;
    viewer->window.dropped = NULL;
    if (dropped) (is_image_file(dropped) ? load_environment : request_open)(viewer, dropped);
    free(dropped);
    if (glfwWindowShouldClose(viewer->window.glfw)) {
        glfwSetWindowShouldClose(viewer->window.glfw, GLFW_FALSE);
        request_quit(viewer);
        if (!viewer->quitting && window_is_hidden(&viewer->window)) glfwRestoreWindow(viewer->window.glfw);
        if (!viewer->quitting) glfwRequestWindowAttention(viewer->window.glfw);
    }
    if (!viewer->task.label && atomic_exchange(&viewer->autosave.files_changed, false))
        start_task(viewer, "Reloading the scene", "reload_scene", json_object(), note_reload);
    viewer->render_thread.paused = window_is_hidden(&viewer->window) || (viewer->task.label && !viewer->task.action);
    update_title(viewer);
    int size[2];
    glfwGetFramebufferSize(viewer->window.glfw, &size[0], &size[1]);
    uint64_t signs[] = {viewer->status.serial,
                        viewer->status.document.saved_revision,
                        viewer->status.stats.frame_serial,
                        viewer->render_thread.update_count,
                        mcp->pending_id,
                        mcp->session_count,
                        viewer->dialog,
                        (uint64_t)*viewer->error_text,
                        clock_seconds() - viewer->notice_time < NOTICE_SECONDS,
                        viewer->task.label ? (uint64_t)(100 * viewer->task.progress) + viewer->task.finished + 1 : 0};
    return hash_bytes(hash_bytes(hash_bytes(0, signs, sizeof signs), size, sizeof size), mcp->log, sizeof *mcp->log);
}

static bool draw(Viewer *viewer, Error *error) {
    if (!window_begin_frame(&viewer->window, &viewer->input, error)) return false;
    double start = clock_thread_seconds();
    Error failure;
    if (!render_thread_update_texture(&viewer->render_thread, &viewer->picture, &failure)) show_error(viewer, &failure);
    collect_task(viewer, false);
    draw_screen(viewer);
    gui_end_frame();
    viewer->interface_milliseconds +=
        time_smoothing * (1000 * (clock_thread_seconds() - start) - viewer->interface_milliseconds);
    session_set_interface_times(viewer->session,
                                (InterfaceTimes){viewer->interface_milliseconds, viewer->window.draw_milliseconds,
                                                 viewer->window.swapchain.present_milliseconds});
    return window_present(&viewer->window, error);
}

static bool run_window(Viewer *viewer, Error *error) {
    double last_event = clock_seconds(), last_frame = 0;

    bool in_software = device_info(viewer->window.device)->software;
    double frame_seconds = 1 / (in_software ? software_frame_rate_limit : frame_rate_limit);
    u32 frames_owed = 0; /* ImGui takes a few to lay out what has just appeared */
    for (uint64_t seen = 0; !viewer->quitting;) {
        bool hidden = window_is_hidden(&viewer->window);
        bool busy = !hidden && (frames_owed || viewer->is_animated || viewer->window.swapchain.is_blank ||
                                viewer->window.damaged || gui_has_events());
        bool lingers = clock_seconds() - last_event < linger_seconds || (viewer->input.typing && !hidden);
        clock_sleep(fmax(last_frame + frame_seconds - clock_seconds(), 0));
        if (busy) {
            glfwPollEvents();
        } else {
            glfwWaitEventsTimeout(has_gamepad() ? gamepad_poll_seconds : idle_seconds);
        }
        uint64_t signs = catch_up(viewer);
        if (gui_has_events()) last_event = clock_seconds();
        if (gui_has_events() || viewer->selects_tabs || (signs != seen && (viewer->dialog || viewer->task.label)))
            frames_owed = 2;
        bool has_news = signs != seen && (!in_software || clock_seconds() - last_frame > software_update_seconds);
        if (window_is_hidden(&viewer->window) ||
            !(busy || lingers || frames_owed || viewer->is_animated || has_news || gamepad_is_moved(viewer)))
            continue;
        bool ready;
        if (!window_await_image(&viewer->window, viewer->preferences.vsync, &ready, error)) return false;
        if (!ready) continue;
        seen = signs;
        frames_owed -= frames_owed > 0;
        last_frame = clock_seconds();
        if (!draw(viewer, error)) return false;
    }
    if (viewer->failed) *error = viewer->failure;
    return !viewer->failed;
}

static bool open_viewer(Viewer *viewer, Error *error) {
    const Options *options = viewer->options;
    McpOptions mcp = mcp_options_of(options);
    mcp.has_window = true;
    viewer->preferences = preferences_load();
    viewer->selects_tabs = true;
    viewer->restores_session = viewer->preferences.restore_session;
    viewer->wipe = 0.5f;
    viewer->mcp_port = mcp.port ? mcp.port : ORIGINAL_MCP_PORT;
    viewer->selected_light = viewer->selected_instance = viewer->selected_slot = NONE;
    viewer->session = session_create(error);
    viewer->mcp = viewer->session ? mcp_create(viewer->session, &mcp, error) : NULL;
    if (!viewer->mcp || !window_open(&viewer->window, device_options_of(options), (int)viewer->preferences.window_width,
                                     (int)viewer->preferences.window_height, error))
        return false;
    const DeviceInfo *device = device_info(viewer->window.render_device);
    viewer->reference_samples = device->kind == DEVICE_CPU || device->software ? 32 : 512;
    if (!session_use_device(viewer->session, viewer->window.render_device, error) ||
        !render_thread_start(&viewer->render_thread, viewer->session, &viewer->window, error) ||
        !autosave_start(viewer, error) || (mcp.http && !mcp_listen(viewer->mcp, mcp.port, error)))
        return false;
    mcp_status(viewer->mcp, &viewer->mcp_status);
    if (mcp.http) fprintf(stderr, "Serving MCP at %s\n", viewer->mcp_status.endpoint);
    start_task(viewer, "Loading", NULL, json_null(), note_start);
    return true;
}

/* Says whether unsaved edits were left in a recovery file, which happens only after a failure. */
static bool close_viewer(Viewer *viewer, bool failed) {
    Error ignored;
    viewer->task.cancelled = true;
    mcp_free(viewer->mcp);
    collect_task(viewer, true);
    render_thread_stop(&viewer->render_thread);
    bool kept = autosave_stop(viewer, failed);
    if (viewer->window.glfw && !failed) {
        int width, height;
        glfwGetWindowSize(viewer->window.glfw, &width, &height);
        viewer->preferences.window_width = u32(width);
        viewer->preferences.window_height = u32(height);
        preferences_save(&viewer->preferences);
        Error error;
        if (!startup_save_session(viewer, &error)) report_error(&error);
    }
    commands_wait(&viewer->window, &viewer->window.commands, &ignored);
    texture_free(viewer->picture);
    texture_free(viewer->stored);
    for (u32 i = 0; i < SLOT_COUNT; i++) texture_free(viewer->thumbnails[i].texture);
    json_decref(viewer->presets);
    json_decref(viewer->recording);
    folder_listing_free(&viewer->chooser.listing);
    session_status_free(&viewer->status);
    session_free(viewer->session);
    return kept;
}

static bool view(const Options *options, Error *error) {
    Viewer *viewer = NULL;
    if (options->command != COMMAND_VIEW || options->help || options->version)
        return FAIL(error, ERROR_ARGUMENT, "Start the viewer with `lookdev view`.");
    if (!ALLOCATE(viewer, 1, error)) return false;
    viewer->options = options;
    bool ok = open_viewer(viewer, error) && run_window(viewer, error);
    if (close_viewer(viewer, !ok))
        fputs("The unsaved edits were put aside; the viewer will offer them when it next starts.\n", stderr);
    if (!window_close(&viewer->window)) _Exit(ok ? EXIT_SUCCESS : report_error(error)); /* all is saved by now */
    free(viewer);
    return ok;
}

int main(int argc, char **argv) {
    Options options;
    Error error;
    bool ok = options_parse(argc, argv, &options, &error) && view(&options, &error);
    options_free(&options);
    return ok ? EXIT_SUCCESS : report_error(&error);
}

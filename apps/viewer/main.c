/* lookdev-viewer, which `lookdev view` starts with its own arguments. */
#include "viewer/viewer.h"

#include "base/parallel.h"
#include "base/platform/process.h"
#include "original/names.h"

#include <stdio.h>

enum { DEFAULT_WEB_PORT = 8780 };

static atomic_bool interrupted;

static void note_interrupt(int) {
    if (atomic_exchange(&interrupted, true)) _Exit(EXIT_INTERRUPTED);
}

static bool open_frontend(Viewer *viewer, Error *error) {
    const Options *options = viewer->options;
    const Preferences *preferences = &viewer->preferences;
    if (!options->web)
        return (viewer->frontend = frontend_open_window(preferences->window_width, preferences->window_height, error));
    char address[WEB_ADDRESS_SIZE];
    viewer->roots = mcp_roots(viewer->mcp);
    viewer->frontend =
        frontend_open_web(options->given.port ? options->port : DEFAULT_WEB_PORT, viewer->roots, address, error);
    if (viewer->frontend) printf("%s\n", address);
    fflush(stdout);
    return viewer->frontend;
}

static bool open_viewer(Viewer *viewer, Error *error) {
    const Options *options = viewer->options;
    McpOptions mcp = mcp_options_of(options);
    mcp.has_window = true;
    viewer->mcp_port = mcp.port ? mcp.port : ORIGINAL_MCP_PORT;
    parallel_set_thread_count(options->threads);
    if (!(viewer->session = session_create(error)) || !(viewer->mcp = mcp_create(viewer->session, &mcp, error)) ||
        !open_frontend(viewer, error) || !(viewer->device = device_open(device_options_of(options), error)))
        return false;
    const DeviceInfo *device = device_info(viewer->device);
    viewer->reference_samples = device->kind == DEVICE_CPU || device->software ? 32 : 512;
    if (!session_use_device(viewer->session, viewer->device, error) ||
        !render_thread_start(&viewer->render_thread, viewer->session, viewer->frontend, error) ||
        !autosave_start(viewer, error) || (mcp.http && !mcp_listen(viewer->mcp, mcp.port, error)))
        return false;
    mcp_status(viewer->mcp, &viewer->mcp_status);
    if (mcp.http) fprintf(stderr, "Serving MCP at %s\n", viewer->mcp_status.endpoint);
    startup_begin(viewer);
    return true;
}

/* Says whether unsaved edits were left in a recovery file, which happens unless the user chose to quit. */
static bool close_viewer(Viewer *viewer, bool failed) {
    viewer->task.cancelled = viewer->render_job.cancelled = true;
    if (viewer->mcp) mcp_stop(viewer->mcp);
    stop_tasks(viewer);
    render_thread_stop(&viewer->render_thread);
    bool kept = autosave_stop(viewer, failed || interrupted);
    if (viewer->frontend && !failed) {
        if (viewer->frontend->window_size[0]) {
            viewer->preferences.window_width = viewer->frontend->window_size[0];
            viewer->preferences.window_height = viewer->frontend->window_size[1];
        }
        preferences_save(&viewer->preferences);
        Error error;
        if (!startup_save_session(viewer, &error)) report_error(&error);
    }
    viewer_release(viewer);
    frontend_close(viewer->frontend);
    mcp_free(viewer->mcp);
    session_free(viewer->session);
    if (viewer->device) device_close(viewer->device);
    return kept;
}

static bool view(const Options *options, Error *error) {
    Viewer *viewer = NULL;
    if (options->command != COMMAND_VIEW || options->help || options->version)
        return FAIL(error, ERROR_ARGUMENT, "Start the viewer with `lookdev view`.");
    if (options->given.port && !options->web) return FAIL(error, ERROR_ARGUMENT, "--port needs --web.");
    if (!ALLOCATE(viewer, 1, error)) return false;
    viewer_init(viewer, preferences_load());
    viewer->options = options;
    recents_load(viewer);
    process_on_interrupt(note_interrupt);
    gui_start();
    bool ok = open_viewer(viewer, error) && run_interface(viewer, &interrupted, error);
    if (close_viewer(viewer, !ok))
        fputs("The unsaved edits were put aside; the viewer will offer them when it next starts.\n", stderr);
    gui_stop();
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

/* What the viewer opens when the command line names nothing. The last session is kept as a startup file too, with the
 * camera added. */
#include "viewer/viewer.h"

#define SESSION_FILE "session.json"

static bool open_input(Viewer *viewer, const Options *options, const Caller *caller, Error *error) {
    return options_load(viewer->session, options, caller, error) && options_meter(viewer->session, options, error);
}

static bool chooses_camera(const Options *options) {
    bool chosen = options->camera || options->given.eye || options->given.target || options->given.fov;
    for (size_t i = 0; i < options->sets.count; i++)
        chosen |= strncmp(options->sets.at[i], "camera", strlen("camera")) == 0;
    return chosen;
}

static bool open_remembered(Viewer *viewer, const char *path, const Caller *caller, Error *error) {
    Options options = *viewer->options;
    json_t *file = json_read_file(path, NULL, error), *camera = json_object_get(file, "camera");
    bool ok = file && startup_parse(file, path, &options.startup, error) &&
              ((open_input(viewer, &options, caller, error) &&
                (!camera || chooses_camera(&options) ||
                 session_act(viewer->session, NULL, error, "set_camera", "O", camera))) ||
               FAIL_WITHIN(error, "%s", path));
    startup_free(&options.startup);
    json_decref(file);
    return ok;
}

/* Gives NULL if the user has no such file. */
static char *find_file(UserFolder folder, const char *name) {
    char *path = user_path(folder, name, &(Error){});
    if (path && file_exists(path)) return path;
    free(path);
    return NULL;
}

/* A remembered file may have moved since. That must not keep the viewer from starting. */
static bool open_first(Viewer *viewer, const Caller *caller, Error *error) {
    const Options *options = viewer->options;
    if (options->operands.count || options->startup_config) return open_input(viewer, options, caller, error);
    char *path = viewer->restores_session ? find_file(USER_STATE, SESSION_FILE) : NULL;
    if (!path) path = find_file(USER_CONFIG, STARTUP_FILE);
    bool opened = path && open_remembered(viewer, path, caller, &viewer->startup_failure);
    free(path);
    if (opened) viewer->startup_failure = (Error){};
    return opened || open_input(viewer, options, caller, error);
}

static json_t *load(Task *task, const Caller *caller) {
    if (!open_first(task->viewer, caller, &task->error)) return NULL;
    session_mark_clean(task->viewer->session);
    return json_null();
}

static void note_start(Viewer *viewer, json_t *) {
    viewer->has_started = true;
    Warnings warnings = {};
    session_warnings(viewer->session, &warnings);
    if (warnings.count) show_opened(viewer, warnings.count + warnings.dropped);
    warnings_free(&warnings);
    if (viewer->startup_failure.id && viewer->startup_failure.id != ERROR_CANCELLED)
        show_error(viewer, &viewer->startup_failure);
    if (viewer->autosave.leftover) viewer->dialog = DIALOG_RECOVER;
    if (viewer->autosave.failed)
        show_notice(viewer, "Edits cannot be put aside against a crash. %s", viewer->autosave.failure.message);
}

void startup_begin(Viewer *viewer) {
    queue_task(viewer, (Task){"Loading", .params = json_null(), .done = note_start, .work = load, .is_trusted = true});
}

/* A project names its own scene and environment. */
static json_t *describe_files(const Document *document) {
    if (*document_path(document)) return startup_json(document_path(document), "", "");
    bool has_environment = document->environment && document->settings.lighting.environment_enabled;
    return startup_json("", document->asset->path, has_environment ? document->environment->file.path : "");
}

/* Takes the content, which is NULL if memory ran out. */
static bool write_user_file(UserFolder folder, const char *name, json_t *content, Error *error) {
    char *path = json_checked(content, error) ? user_path(folder, name, error) : NULL;
    bool ok = path && json_write_file(path, NULL, content, error);
    free(path);
    json_decref(content);
    return ok;
}

static void write_startup(Viewer *viewer, json_t *content) {
    Error error;
    if (write_user_file(USER_CONFIG, STARTUP_FILE, content, &error)) {
        show_notice(viewer, "Saved " STARTUP_FILE ".%s",
                    viewer->preferences.restore_session ? " While the last session is restored, that comes first."
                                                        : "");
    } else {
        show_error(viewer, &error);
    }
}

void startup_use_present(Viewer *viewer) { write_startup(viewer, describe_files(&viewer->status.document)); }
void startup_switch_off(Viewer *viewer) { write_startup(viewer, startup_json("", "", "")); }

bool startup_save_session(Viewer *viewer, Error *error) {
    SessionStatus status;
    session_status(viewer->session, &status);
    const Document *document = &status.document;
    bool ok = !viewer->preferences.restore_session || document->asset->is_blank ||
              write_user_file(USER_STATE, SESSION_FILE,
                              json_with(describe_files(document), "camera",
                                        fields_write(camera_fields, &document->settings.camera, NULL)),
                              error);
    session_status_free(&status);
    return ok;
}

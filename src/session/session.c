/* Creating and freeing a session, reading its status, and shortcuts to its actions. */
#include "session/internal.h"

#include "base/clock.h"
#include "project/project.h"
#include "project/sources.h"
#include "render/back_ends.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Session *session_create(Error *error) {
    Session *session = NULL;
    SceneAsset *blank = scene_asset_create_blank(error);
    if (blank && ALLOCATE(session, 1, error)) {
        session->lock = session->job.lock = session->save_lock = session->cache_lock =
            (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        session->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        session->viewport_lock = TICKET_LOCK_INITIALIZER;
        session->history.present = document_of_asset(blank);
        session->serial = 1;
    }
    scene_asset_release(blank);
    return session;
}

void session_free(Session *session) {
    if (!session) return;
    session_end_job(session);
    json_decref(session->job.outcome);
    if (session->renderer) renderer_free(session->renderer);
    live_scene_free(session->live);
    composite_free(&session->denoised);
    history_forget(&session->history);
    document_release(&session->history.present);
    for (u32 i = 0; i < session->picture_count; i++) {
        free(session->pictures[i].png.at);
        json_decref(session->pictures[i].info);
    }
    json_decref(session->checkpoints);
    json_decref(session->recovery_path);
    warnings_free(&session->renderer_warnings);
    warnings_free(&session->setting_warnings);
    free(session);
}

void session_status(Session *session, SessionStatus *status) {
    pthread_mutex_lock(&session->lock);
    const History *history = &session->history;
    *status = (SessionStatus){
        .document = document_retain(&history->present),
        .serial = session->serial,
        .revisions = session->revisions,
        .undo_count = history->undo_count,
        .redo_count = history->step_count - history->undo_count,
        .undo_action = history->undo_count ? history->steps[history->undo_count - 1].action : NULL,
        .redo_action = history->step_count > history->undo_count ? history->steps[history->undo_count].action : NULL,
        .interface_times = session->interface_times,
        .oidn_milliseconds = session->oidn_milliseconds,
        .has_device = session->has_device,
        .device = session->device_info,
        .stats = session->stats,
        .frame_is_current = session->shown_serial == session->serial,
    };
    session_output_size(session, &status->document, &status->width, &status->height);
    choose_back_ends(&status->document.settings, false, &status->stats);
    pthread_mutex_unlock(&session->lock);
}

void session_status_free(SessionStatus *status) { document_release(&status->document); }

uint64_t session_wait_for_change(Session *session, uint64_t seen, double seconds) {
    struct timespec deadline = clock_deadline(seconds);
    pthread_mutex_lock(&session->lock);
    while (session->serial == seen && pthread_cond_timedwait(&session->changed, &session->lock, &deadline) == 0) {
    }
    uint64_t serial = session->serial;
    pthread_mutex_unlock(&session->lock);
    return serial;
}

void session_mark_clean(Session *session) {
    pthread_mutex_lock(&session->lock);
    history_forget(&session->history);
    session->history.present.saved_revision = session->history.present.revision;
    pthread_mutex_unlock(&session->lock);
}

Settings session_settings(Session *session) {
    pthread_mutex_lock(&session->lock);
    Settings settings = session->history.present.settings;
    pthread_mutex_unlock(&session->lock);
    return settings;
}

static void add_warnings(Warnings *warnings, const Warnings *more) {
    for (size_t i = 0; i < more->count; i++) warnings_add(warnings, "%s", more->at[i]);
    warnings->dropped += more->dropped;
}

static void add_json_warnings(Warnings *warnings, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        warnings_add(warnings, "%s", json_string_value(json_array_get(list, i)));
}

void session_warnings(Session *session, Warnings *warnings) {
    pthread_mutex_lock(&session->lock);
    const Document *document = &session->history.present;
    add_json_warnings(warnings, document->warnings);
    add_warnings(warnings, &session->setting_warnings);
    add_warnings(warnings, &document->asset->scene->warnings);
    TABLE_EACH(Source, source, document->sources) add_warnings(warnings, &source->asset->scene->warnings);
    if (document->environment) scene_image_warn(&document->environment->file, true, warnings);
    add_warnings(warnings, &session->renderer_warnings);
    pthread_mutex_unlock(&session->lock);
}

bool session_set_recovery_path(Session *session, const char *path, Error *error) {
    json_t *text = json_checked(json_string_nocheck(path), error);
    if (!text) return false;
    pthread_mutex_lock(&session->lock);
    json_decref(session->recovery_path);
    session->recovery_path = text;
    pthread_mutex_unlock(&session->lock);
    return true;
}

bool session_save_recovery(Session *session, bool *saved, Error *error) {
    pthread_mutex_lock(&session->lock);
    Document document = document_retain(&session->history.present);
    json_t *path = json_incref(session->recovery_path);
    pthread_mutex_unlock(&session->lock);
    bool wanted = path && document_is_dirty(&document);
    json_t *project = wanted ? project_write(&document, (PathStyle){}, error) : NULL;
    if (project)
        project = json_checked(
            json_merged(project, json_pack("{s:o, s:o}", "recoveredFrom", json_text(document_path(&document)),
                                           "recoveredContent", json_hex(document.file_content))),
            error);
    *saved = project && json_write_file(json_string_value(path), NULL, project, error);
    json_decref(project);
    json_decref(path);
    document_release(&document);
    return *saved || !wanted;
}

json_t *session_call(Session *session, const char *name, json_t *params, const Caller *caller, Error *error) {
    const Action *action = action_find(name, error);
    Call call = {.session = session, .caller = caller ? *caller : (Caller){}, .params = params};
    json_t *result = action ? action_run(action, &call, error) : NULL;
    json_decref(call.details);
    return result;
}

/* Takes the parameters, which are NULL after a failure. */
static bool call_and_forget(Session *session, const char *action, json_t *params, const Caller *caller, Error *error) {
    json_t *result = params ? session_call(session, action, params, caller, error) : NULL;
    bool ok = result != NULL;
    json_decref(params);
    json_decref(result);
    return ok;
}

static json_t *packed(json_t *value, const json_error_t *fault, Error *error) {
    if (value || json_error_code(fault) != json_error_invalid_utf8) return json_checked(value, error);
    error_set(error, ERROR_ARGUMENT, "A name or a path is not UTF-8 text.");
    return NULL;
}

bool session_act(Session *session, const Caller *caller, Error *error, const char *action, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_error_t fault = {};
    json_t *params = json_vpack_ex(&fault, 0, format, arguments);
    va_end(arguments);
    return call_and_forget(session, action, packed(params, &fault, error), caller, error);
}

/* JSON, else numbers separated by commas, else a word. A number that ends in "deg" is multiplied by `degree`; if that
 * is 0, it is a word. */
static json_t *parse_value(const char *text, double degree, Error *error) {
    char *list = text_format(error, "[%s]", text);
    if (!list) return NULL;
    json_t *values = json_loads(list, 0, NULL);
    free(list);
    if (!values) {
        /* People also write .5, 5. and +5, which JSON does not allow. */
        values = json_array();
        for (const char *next = text; values;) {
            char *end = NULL;
            double number = strtod(next, &end);
            if (degree != 0 && end != next && strncmp(end, "deg", strlen("deg")) == 0) {
                number *= degree;
                end += strlen("deg");
            }
            if (end == next || !isfinite(number) || (*end && *end != ',')) {
                json_decref(values);
                return json_checked(json_text(text), error);
            }
            values = json_plus(values, json_real(number));
            if (!*end) break;
            next = end + 1;
        }
    }
    json_t *value = json_incref(json_array_size(values) == 1 ? json_array_get(values, 0) : values);
    json_decref(values);
    return json_checked(value, error);
}

/* One degree in the unit of the setting at this path, or 0 if that is no angle. */
static double degree_of_setting(const Field *fields, const char *path) {
    char key[NAME_LIMIT];
    size_t length = strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", (int)length, path);
    const Field *field = field_find(fields, key);
    if (!field) return 0;
    if (path[length]) return degree_of_setting(field->members, path + length + 1);
    return path_has_suffix(key, "Degrees") ? 1 : field_is_in_radians(field) ? M_PI / 180 : 0;
}

bool session_set(Session *session, const char *key, const char *value, Error *error) {
    json_t *patch = parse_value(value, degree_of_setting(settings_fields, key), error);
    for (const char *end = key + strlen(key), *start = end; patch && end >= key; end = --start) {
        while (start > key && start[-1] != '.') start--;
        json_t *outer = json_object();
        if (json_object_setn_new_nocheck(outer, start, (size_t)(end - start), patch)) {
            json_decref(outer);
            outer = NULL;
        }
        patch = json_checked(outer, error);
        if (start == key) break;
    }
    json_t *result = patch ? session_call(session, "set_settings", patch, NULL, error) : NULL;
    bool ok = result != NULL;
    pthread_mutex_lock(&session->lock);
    add_json_warnings(&session->setting_warnings, json_object_get(result, "warnings"));
    pthread_mutex_unlock(&session->lock);
    json_decref(patch);
    json_decref(result);
    return ok;
}

json_t *session_color_or_path(const char *text, Error *error) {
    json_t *value = parse_value(text, 0, error);
    if (!value) return NULL;
    if (json_array_size(value) == 3) return json_checked(json_pack("{s:o}", "color", value), error);
    json_decref(value);
    return json_checked(json_pack("{s:o}", "path", json_string_nocheck(text)), error);
}

static bool override_size(Draft *draft, json_t *params, Error *) {
    fields_read(output_fields, params, &draft->document.size_override);
    return true;
}

static const Action size_action = {"override_size", "", output_fields, .edit = override_size};

bool session_open(Session *session, OpenRequest request, const Caller *caller, Error *error) {
    const char *path = request.path ? request.path : "";
    Step steps[4];
    u32 count = 0, failed;
    /* The size comes first for the default camera's sake, and again to override a project's own. */
    Step size = {&size_action, json_pack("{s:i, s:i}", "width", request.width, "height", request.height), true};
    if (request.width) steps[count++] = size;
    bool is_project = path_has_suffix(path, ".json");
    json_t *opening = json_pack("{s:o}", "path", json_string_nocheck(path));
    if (!is_project && (request.keeps_bare || request.environment))
        opening = json_with(opening, "studio", json_string("none"));
    steps[count++] = (Step){action_find(is_project ? "load_project" : "set_scene", error), opening, true};
    if (request.width) steps[count++] = size;
    if (request.environment)
        steps[count++] =
            (Step){action_find("set_environment", error), session_color_or_path(request.environment, error), true};
    bool ok = true;
    for (u32 i = 0; ok && i < count; i++)
        ok = json_checked(steps[i].params, error) && fields_check(steps[i].action->params, steps[i].params, error);
    Call call = {.session = session, .caller = caller ? *caller : (Caller){}};
    json_t *report = ok ? session_transact(&call, steps, count, &failed, error) : NULL;
    ok = report != NULL;
    for (u32 i = 0; i < count; i++)
        if (steps[i].params != size.params) json_decref(steps[i].params);
    json_decref(size.params);
    json_decref(report);
    return ok;
}

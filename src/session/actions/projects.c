/* Actions that save or export a project, or show what would be saved. */
#include "session/internal.h"

#include "base/folders.h"
#include "export/export.h"
#include "project/project.h"

#include <string.h>

static json_t *save_document(Call *call, const Document *document, Error *error) {
    Session *session = call->session;
    const char *given = json_text_or(call->params, "path", document_path(document));
    if (!*given)
        return CALL_FAIL(call, "no_project_path", error, ERROR_ARGUMENT,
                         "The project has no file yet; use save_project_as.");
    char *resolved = path_to_write(given, error);
    if (!resolved) return NULL;
    json_t *path = json_string_nocheck(resolved);
    json_t *result = json_checked(
        path ? json_pack("{s:s, s:o}", "diagnostics", "Saved.", "projectPath", json_text(resolved)) : NULL, error);
    bool overwrite = json_flag_or(call->params, "overwrite", false);
    uint64_t content = result ? project_save(document, resolved, call->caller.files.roots, overwrite, error) : 0;
    if (content) {
        pthread_mutex_lock(&session->lock);
        history_note_saving(&session->history, document, path, content);
        pthread_mutex_unlock(&session->lock);
    } else {
        json_decref(result);
        result = NULL;
    }
    json_decref(path);
    free(resolved);
    return result;
}

static json_t *save_project(Call *call, Error *error) {
    SessionStatus status;
    pthread_mutex_lock(&call->session->save_lock);
    session_metered_status(call->session, &status);
    json_t *result = save_document(call, &status.document, error);
    pthread_mutex_unlock(&call->session->save_lock);
    session_status_free(&status);
    return result;
}

static json_t *get_project(Call *call, Error *error) {
    SessionStatus status;
    session_metered_status(call->session, &status);
    json_t *project = project_write(&status.document, (PathStyle){}, error), *result = NULL;
    if (project)
        result = json_checked(json_pack("{s:o, s:b, s:o}", "projectPath", json_text(document_path(&status.document)),
                                        "projectDirty", document_is_dirty(&status.document), "project", project),
                              error);
    session_status_free(&status);
    return result;
}

static json_t *export_document(Call *call, Error *error) {
    char *path = path_to_write(json_text_or(call->params, "path", ""), error);
    Viewport viewport;
    Warnings warnings = {};
    json_t *result = NULL;
    if (path && session_take_viewport(call->session, &viewport, error)) {
        if (export_scene(viewport.scene, path, call->caller.files.roots, &warnings, error))
            result = json_checked(
                json_pack("{s:o, s:o}", "path", json_text(path), "warnings", json_texts(warnings.at, warnings.count)),
                error);
        session_release_viewport(call->session);
    }
    warnings_free(&warnings);
    free(path);
    return result;
}

static const Field export_params[] = {PARAM_TEXT("path", "A .glb or .mtlx file.", .required = true), {}};
static const Field save_params[] = {
    PARAM_FLAG("overwrite", "Replaces the project's own file even if someone else has changed it meanwhile."), {}};
static const Field save_as_params[] = {INCLUDE_FIELDS(project_path_params), INCLUDE_FIELDS(save_params), {}};

const Action project_actions[] = {
    {"get_project", "Gives the project as it would be saved, with absolute paths.", .run = get_project,
     .read_only = true},
    {"save_project", "Writes the project to its file, unless someone else has changed that.", save_params,
     .run = save_project},
    {"save_project_as", "Writes the project to a file, which becomes its own.", save_as_params, .run = save_project},
    {"export_scene", "Writes the edited scene as GLB, or its materials as MaterialX, and lists what is lost.",
     export_params, .run = export_document},
    {},
};

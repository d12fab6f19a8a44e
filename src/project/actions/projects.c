/* Actions that open a project, or read its scene again. */
#include "project/actions.h"

#include "project/project.h"

static bool load_project(Draft *draft, json_t *params, Error *error) {
    return project_open(draft, json_text_or(params, "path", ""), error) &&
           draft_report(draft, json_pack("{s:o}", "projectPath", json_text(json_string_value(draft->opened_path))),
                        error);
}

static bool reload_scene(Draft *draft, json_t *, Error *error) {
    json_t *project = project_write(&draft->document, (PathStyle){}, error);
    draft->keeps_edits = project && project_restore(draft, project, true, error);
    json_decref(project);
    return draft->keeps_edits;
}

/* The edits are still unsaved, and belong to the project that they were made in. */
static bool recover_project(Draft *draft, json_t *params, Error *error) {
    const char *path = json_text_or(params, "path", "");
    json_t *project = json_read_file(path, draft->files.roots, error);
    const char *origin = json_text_or(project, "recoveredFrom", NULL);
    bool ok = project &&
              (origin ||
               FAIL(error, ERROR_FORMAT, "%s holds no edits that were put aside; open it with load_project.", path)) &&
              project_restore(draft, project, true, error) &&
              draft_note_opening(draft, origin, json_hex_value(json_object_get(project, "recoveredContent")), error);
    draft->matches_file = false;
    json_decref(project);
    return ok;
}

const Field project_path_params[] = {PARAM_TEXT("path", "A *.lookdevpt.json file.", .required = true), {}};

const Action project_edits[] = {
    {"load_project", "Opens a project, whole or not at all. It can be undone.", project_path_params,
     .edit = load_project},
    {"reload_scene", "Reads the scene's files again, keeping the edits.", .edit = reload_scene},
    {"recover_project", "Opens the edits that were put aside when a device or the program failed.", project_path_params,
     .edit = recover_project},
    {},
};

/* Actions that list and write material presets. */
#include "session/internal.h"

static json_t *list_material_presets(Call *call, Error *error) {
    return json_checked(json_pack("{s:o}", "presets", presets_list(call->caller.files.roots)), error);
}

static json_t *save_material_preset(Call *call, Error *error) {
    if (!*json_text_or(call->params, "preset", ""))
        return CALL_FAIL(call, "invalid_preset", error, ERROR_ARGUMENT, "A preset needs a name.");
    SessionStatus status;
    session_status(call->session, &status);
    char *path = preset_save(&status.document, call->params, call->caller.files.roots, error);
    json_t *result = path ? json_checked(json_pack("{s:o}", "path", json_text(path)), error) : NULL;
    free(path);
    session_status_free(&status);
    return result;
}

static const Field save_params[] = {
    INCLUDE_FIELDS(material_id_fields),
    PARAM_NAME("preset", "The preset's name.", .required = true),
    PARAM_NAME("category", "Default: User."),
    PARAM_TEXT("path", "The .json file to write. Default: one in the user's folder of presets."),
    {},
};

const Action preset_actions[] = {
    {"list_material_presets", "Lists the material presets.", .run = list_material_presets, .read_only = true},
    {"save_material_preset", "Writes a material as a preset file. Images inside the scene's file are left out.",
     save_params, .run = save_material_preset},
    {},
};

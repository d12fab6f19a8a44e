/* Actions on lights. */
#include "project/actions.h"

#include "project/objects.h"
#include "project/studio.h"

#include <stdio.h>

/* A key light, above the camera's left shoulder. */
static const LightRig new_light_rig = {-0.8f, 0.7f, 3, {1.5f, 1.5f}, 2};

/* A profile brings its own candelas. */
static bool edit_light(Draft *draft, u32 index, const json_t *params, Error *error) {
    LightEdit edit = document_light_edit(&draft->document, index);
    if (*json_text_or(params, "profile", "")) edit.light.intensity = 1;
    return draft_set_light(draft, edit, params, error);
}

/* With a position, a light is as its parameters say. With none, they amend one that suits the scene. */
static bool add_light(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    LightEdit edit = document_initial_light(document, NONE);
    u32 index = document_next_light(document, 0);
    if (!json_object_get(params, "position")) {
        fields_read(light_fields, params, &edit.light);
        light_place(&edit, new_light_rig, document_subject(document), document->settings.camera.yaw);
    }
    if (!draft_add_light(draft, edit, json_text_or(params, "name", ""), error)) return false;
    edit = document_light_edit(document, index);
    return edit_light(draft, index, params, error) &&
           draft_report(draft, json_pack("{s:I, s:s}", "light", (json_int_t)index, "name", edit.name), error);
}

static bool find_light(const Document *document, const json_t *params, u32 *index, Error *error) {
    const json_t *id = json_object_get(params, "light");
    const char *name = json_string_value(id);
    if (name && !catalog_check_name(document, light_catalog(document), name, error)) return false;
    for (u32 i = 0, count = document_light_count(document); i < count; i++) {
        SceneLight light;
        *index = document_light_at(document, i, &light);
        if (*index != NONE &&
            (name ? light.name && json_text_matches(light.name, name) : json_number_value(id) == *index))
            return true;
    }
    char number[16];
    snprintf(number, sizeof number, "%.0f", json_number_value(id));
    return FAIL(error, ERROR_ARGUMENT, "There is no light \"%s\"; list_lights names those that there are.",
                name ? name : number);
}

static bool set_light(Draft *draft, json_t *params, Error *error) {
    u32 index;
    return find_light(&draft->document, params, &index, error) && edit_light(draft, index, params, error);
}

static bool remove_light(Draft *draft, json_t *params, Error *error) {
    u32 index;
    return find_light(&draft->document, params, &index, error) && draft_remove_light(draft, index, error);
}

static const Field id_params[] = {PARAM_ID("light", "Its name or index, as in list_lights.", .required = true), {}};
static const Field change_params[] = {INCLUDE_FIELDS(id_params), INCLUDE_FIELDS(light_params), {}};
static const Field new_light_params[] = {
    PARAM_NAME("name", "Default: a numbered one."), INCLUDE_FIELDS(light_params), {}};

const Action light_edits[] = {
    {"add_light", "Adds a light. With no position, it is placed, sized and aimed to suit the scene.", new_light_params,
     .edit = add_light, .keeps_work = true},
    {"set_light", "Changes one light.", change_params, .edit = set_light},
    {"remove_light", "Removes one light. The others keep their indices.", id_params, .edit = remove_light},
    {},
};

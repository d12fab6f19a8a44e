/* Actions on the scene: which one, its environment, its lights, its instances and its pose. */
#include "project/actions.h"

#include "original/params.h"
#include "project/objects.h"
#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

/* An environment stands in place of the default sun and sky, so it turns off a sun that no one has set. */
static bool change_environment(Draft *draft, const char *path, const json_t *params, Error *error) {
    Document *document = &draft->document;
    bool uniform = json_object_get(params, "color"), had_one = document->environment;
    ImageAsset *picture = uniform ? image_asset_of_color(json_vec3_or(params, "color", vec3(0)), error)
                          : *path ? draft_load_image_asset(draft, path, true, error)
                                  : NULL;
    if (!picture && (uniform || *path)) return false;
    draft_use_environment(draft, picture);
    LightingSettings *lighting = &document->settings.lighting;
    f32 default_sun = settings_default().lighting.intensity;
    if (picture && lighting->intensity == default_sun) lighting->intensity = 0;
    if (!picture && had_one && lighting->intensity == 0 && lighting->sky_enabled) lighting->intensity = default_sun;
    return true;
}

static bool set_environment(Draft *draft, json_t *params, Error *error) {
    if (json_object_size(params) != 1) return FAIL(error, ERROR_ARGUMENT, "Give either a path or a color.");
    return change_environment(draft, json_text_or(params, "path", ""), params, error);
}

static bool set_scene(Draft *draft, json_t *params, Error *error) {
    const char *path = json_text_or(params, "path", original_scene_path(params));
    const char *environment = json_text_or(params, "environmentPath", NULL);
    if (!path && !environment) return FAIL(error, ERROR_ARGUMENT, "Give a path, an environmentPath, or both.");
    if (path && path_has_suffix(path, ".json"))
        return FAIL(error, ERROR_ARGUMENT, "%s is not a scene; load_project opens projects.", path);
    if (path && !(draft_open_scene(draft, path, error) && draft_note_opening(draft, "", 0, error))) return false;
    const Warnings *imported = &draft->document.asset->scene->warnings;
    for (size_t i = 0; path && i < imported->count; i++) warnings_add(&draft->warnings, "%s", imported->at[i]);
    return !environment || change_environment(draft, environment, NULL, error);
}

static bool add_light(Draft *draft, json_t *params, Error *error) {
    LightEdit edit = document_new_light(&draft->document, 0, json_text_or(params, "name", ""));
    return draft_set_light(draft, edit, params, error) &&
           draft_report(draft, json_pack("{s:I, s:s}", "light", (json_int_t)edit.index, "name", edit.name), error);
}

static bool find_light(const Document *document, const json_t *params, LightEdit *edit, Error *error) {
    const json_t *id = json_object_get(params, "light");
    const char *name = json_string_value(id);
    if (name && !catalog_check_name(document, light_catalog(document), name, error)) return false;
    for (u32 i = 0, count = document_light_count(document); i < count; i++) {
        SceneLight light;
        u32 index = document_light_at(document, i, &light);
        if (index == NONE ||
            (name ? !light.name || !json_text_matches(light.name, name) : json_number_value(id) != index))
            continue;
        *edit = document_light_edit(document, index);
        return true;
    }
    char number[16];
    snprintf(number, sizeof number, "%.0f", json_number_value(id));
    return FAIL(error, ERROR_ARGUMENT, "There is no light \"%s\"; list_lights names those that there are.",
                name ? name : number);
}

static bool set_light(Draft *draft, json_t *params, Error *error) {
    LightEdit edit;
    return find_light(&draft->document, params, &edit, error) && draft_set_light(draft, edit, params, error);
}

static bool remove_light(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    LightEdit edit;
    if (!find_light(document, params, &edit, error)) return false;
    if (edit.index >= document->asset->scene->lights.count)
        return draft_remove_entry(draft, &document->lights, "lights", edit.index, error);
    edit.removed = true;
    return draft_set_light(draft, edit, NULL, error);
}

static bool set_instance(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    u32 index;
    if (!catalog_find(document, instance_catalog(document), json_object_get(params, "instance"), &index, error))
        return false;
    if (json_flag_or(params, "reset", false)) return table_remove(&document->instances, index, error);
    return draft_set_instance(draft, index, params, error);
}

static bool set_animation(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    const Scene *scene = document->asset->scene;
    const json_t *id = json_object_get(params, "animation");
    char number[16];
    snprintf(number, sizeof number, "%.0f", json_number_value(id));
    const char *text = json_is_string(id) ? json_string_value(id) : id ? number : "all";
    if (*text && json_is_string(id) && !catalog_check_name(document, animation_catalog(document), text, error))
        return false;
    if (!*text) {
        document->animation = NONE;
    } else if (json_is_number(id) && json_number_value(id) < scene_animation_count(scene)) {
        document->animation = u32(json_number_value(id));
    } else if ((id || document->animation == NONE) && !scene_find_animation(scene, text, &document->animation, error)) {
        return false;
    }
    document->time = (f32)json_number_or(params, "time", (double)document->time);
    return true;
}

static bool set_scene_variant(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    const json_t *id = json_object_get(params, "variant");
    document->scene_variant = NONE;
    return (json_is_string(id) && !json_string_length(id)) ||
           catalog_find(document, scene_variant_catalog(document), id, &document->scene_variant, error);
}

static const Field scene_params[] = {
    PARAM_TEXT("path", "A glTF, GLB, USD, pbrt, FBX, OBJ, PLY or STL file; empty for the preview scene."),
    ORIGINAL_SCENE_PATH,
    PARAM_TEXT("environmentPath", "As in set_environment."),
    {},
};

static const Field environment_params[] = {
    PARAM_TEXT("path", "A latitude-longitude image; empty goes back to the scene's own lighting."),
    PARAM("color", "A uniform radiance instead.", KIND_COLOR(3, 1e9)),
    {},
};

static const Field light_id_params[] = {PARAM_ID("light", "Its name or index, as in list_lights.", .required = true),
                                        {}};
static const Field light_params[] = {INCLUDE_FIELDS(light_id_params), INCLUDE_FIELDS(light_fields), {}};
static const Field new_light_params[] = {
    PARAM_NAME("name", "Default: a numbered one."), INCLUDE_FIELDS(light_fields), {}};

static const Field instance_params[] = {
    PARAM_ID("instance", "Its name or index, as in list_instances or a probe.", .required = true),
    INCLUDE_FIELDS(instance_fields),
    PARAM_FLAG("reset", "Puts it back as the scene has it."),
    {},
};

static const Field animation_params[] = {
    PARAM_ID("animation",
             "Its name or index, \"all\", or empty for the rest pose. Default: the present one, else all."),
    PARAM_NUMBER("time", "Seconds.", -1e9, 1e9),
    {},
};

static const Field variant_params[] = {PARAM_ID("variant", "Its name or index; empty for none.", .required = true), {}};

const Action scene_edits[] = {
    {"set_scene", "Opens a scene as a new project, keeping the render settings. It can be undone.", scene_params,
     .edit = set_scene},
    {"set_environment", "Lights the scene with an HDRI or a colour, in place of the default sun and sky.",
     environment_params, .edit = set_environment},
    {"add_light", "Adds a point, spot, directional, rectangle or sphere light.", new_light_params, .edit = add_light,
     .keeps_work = true},
    {"set_light", "Changes one light.", light_params, .edit = set_light},
    {"remove_light", "Removes one light. The others keep their indices.", light_id_params, .edit = remove_light},
    {"set_instance", "Moves, turns, scales or hides one instance, from where the scene has it.", instance_params,
     .edit = set_instance},
    {"set_animation", "Poses the scene at a time in one of its animations.", animation_params, .edit = set_animation,
     .keeps_work = true},
    {"set_scene_variant", "Switches to one of a glTF or USD file's own variants.", variant_params,
     .edit = set_scene_variant, .keeps_work = true},
    {},
};

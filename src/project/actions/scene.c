/* Actions on the scene: which one, its environment, its studio and its pose. */
#include "project/actions.h"

#include "original/params.h"
#include "project/objects.h"
#include "project/studio.h"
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
    if (environment && !change_environment(draft, environment, NULL, error)) return false;
    u32 studio = choice_read(studio_choices, json_object_get(params, "studio"));
    if (studio == NONE) studio = path && document_is_bare(&draft->document) ? STUDIO_PRODUCT : STUDIO_NONE;
    return !path || draft_set_studio(draft, studio, (StudioFraming){.moves_camera = true}, error);
}

static bool set_studio(Draft *draft, json_t *params, Error *error) {
    StudioFraming framing = {json_flag_or(params, "camera", true), json_flag_or(params, "turning", false),
                             (f32)json_number_or(params, "fovDegrees", 0)};
    return draft_set_studio(draft, choice_read(studio_choices, json_object_get(params, "studio")), framing, error);
}

/* Applies the parameters as a group of settings. */
static bool set_group(Draft *draft, const char *group, json_t *params, Error *error) {
    json_t *patch = json_checked(json_pack("{s:o}", group, params ? json_incref(params) : json_object()), error);
    bool ok = patch && draft_apply_settings(draft, patch, error);
    json_decref(patch);
    return ok;
}

static bool set_ground(Draft *draft, json_t *params, Error *error) {
    if (json_flag_or(params, "fit", false)) document_fit_ground(&draft->document);
    return set_group(draft, "ground", params, error);
}

static bool set_background(Draft *draft, json_t *params, Error *error) {
    const char *path = json_text_or(params, "path", NULL);
    BackgroundSettings *background = &draft->document.settings.background;
    if (json_object_get(params, "color")) background->mode = BACKGROUND_COLOR;
    if ((path && !draft_use_backplate(draft, path, error)) || !set_group(draft, "background", params, error))
        return false;
    return background->mode != BACKGROUND_IMAGE || draft->document.backplate ||
           FAIL(error, ERROR_ARGUMENT, "A background in the mode image needs a path.");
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
    PARAM_CHOICE("studio", "Default: product for a model with no light, camera or environment.", studio_choices),
    {},
};

static const Field environment_params[] = {
    PARAM_TEXT("path", "A latitude-longitude image; empty goes back to the scene's own lighting."),
    PARAM("color", "A uniform radiance instead.", KIND_COLOR(3, 1e9)),
    {},
};

static const Field studio_params[] = {
    PARAM_CHOICE("studio", "product is light grey, white is pure white, and outdoor has sun and sky.", studio_choices,
                 .required = true),
    PARAM_FLAG("camera", "Also frames the scene from three quarters. Default: true."),
    PARAM_NUMBER("fovDegrees", "Of that camera. Default: a 70 mm lens.", 0.01, 179),
    PARAM_FLAG("turning", "Leaves room in the picture for a full turn."),
    {},
};

static const Field ground_params[] = {
    INCLUDE_FIELDS(ground_fields), PARAM_FLAG("fit", "Puts it under the scene's lowest point."), {}};
static const Field background_params[] = {INCLUDE_FIELDS(background_fields),
                                          PARAM_TEXT("path", "A backplate, which fills the picture; empty removes it."),
                                          {}};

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
    {"set_studio", "Sets up lights, ground, background and camera to suit the scene, in place of the last studio's.",
     studio_params, .edit = set_studio},
    {"set_ground", "Sets a shadow catcher, or a floor with a curved backdrop.", ground_params, .edit = set_ground,
     .keeps_work = true},
    {"set_background", "Sets what lies behind the scene. A color or a path sets the mode too.", background_params,
     .edit = set_background, .keeps_work = true},
    {"set_animation", "Poses the scene at a time in one of its animations.", animation_params, .edit = set_animation,
     .keeps_work = true},
    {"set_scene_variant", "Switches to one of a glTF or USD file's own variants.", variant_params,
     .edit = set_scene_variant, .keeps_work = true},
    {},
};

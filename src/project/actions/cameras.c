/* Actions that place the camera, and named cameras. */
#include "project/actions.h"

#include "project/objects.h"

static Camera *camera_of(Draft *draft) { return &draft->document.settings.camera; }

static bool report_camera(Draft *draft, Error *error) {
    return draft_report(draft, json_pack("{s:o}", "camera", fields_write(camera_fields, camera_of(draft), NULL)),
                        error);
}

/* In the order of CameraHistory. */
static const Choice history_choices[] = {
    {"auto", "Auto", {}}, {"preserve", "Preserve", {}}, {"reset", "Reset", {}}, {}};

static bool set_camera(Draft *draft, json_t *params, Error *) {
    u32 history = choice_read(history_choices, json_object_get(params, "historyMode"));
    camera_read(&draft->document, params, camera_of(draft));
    if (history != NONE) draft->camera_history = history;
    return true;
}

static bool look_at(Draft *draft, json_t *params, Error *error) {
    Camera *camera = camera_of(draft);
    vec3 eye = json_vec3_or(params, "eye", vec3_load(camera->position)), target = json_vec3_or(params, "target", eye);
    f32 distance = length(target - eye);
    if (!(distance > 0)) return FAIL(error, ERROR_ARGUMENT, "The eye and the target must not be the same point.");
    camera_look_at(camera, eye, target);
    camera->roll = 0;
    camera->focus_distance = min(distance, (f32)UNBOUNDED);
    return report_camera(draft, error);
}

static bool fit_camera_to_scene(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    Camera *camera = camera_of(draft);
    u32 material = u32(json_number_or(params, "material", NONE));
    Bounds bounds = document_bounds(document, material);
    if (material != NONE && bounds_are_empty(bounds))
        return FAIL(error, ERROR_ARGUMENT, "Nothing in the scene has material %u.", material);
    vec3 focused = vec3_load(camera->position) + camera_axes(camera).forward * camera->focus_distance;
    if (!json_flag_or(params, "preserveOrientation", true)) camera->yaw = camera->pitch = camera->roll = 0;
    fields_read(camera_fields, params, camera);
    double padding = json_number_or(params, "padding", 1.2);
    camera_frame(camera, bounds, (f32)json_number_or(params, "aspect", (double)document_aspect(document)),
                 (f32)padding);
    if (camera->aperture_radius > 0) camera_focus_on(camera, focused);
    if (!(max_component(abs(vec3_load(camera->position))) <= (f32)UNBOUNDED))
        return FAIL(error, ERROR_LIMIT, "The scene is too large for a camera to frame.");
    return report_camera(draft, error) && draft_report(draft, json_pack("{s:f}", "padding", padding), error);
}

static bool reset_camera_view(Draft *draft, json_t *, Error *error) {
    *camera_of(draft) = document_default_camera(&draft->document);
    return draft_report(draft, json_pack("{s:{}}", "state"), error); /* which is filled in once the edit is made */
}

static bool set_camera_speed(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    fields_read(navigation_fields, params, &document->settings.navigation);
    f32 base = document_move_speed(document, false), fast = document_move_speed(document, true);
    if (fast < base && json_object_get(params, "fastMoveSpeed"))
        return FAIL(error, ERROR_ARGUMENT, "fastMoveSpeed must be at least baseMoveSpeed, which is %g.", (double)base);
    if (fast < base) fast = document->settings.navigation.fast_move_speed = base;
    return draft_report(
        draft, json_pack("{s:o, s:o}", "baseMoveSpeed", json_float(base), "fastMoveSpeed", json_float(fast)), error);
}

static bool use_camera(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    u32 position;
    if (!catalog_find(document, camera_catalog(document), json_object_get(params, "camera"), &position, error))
        return false;
    *camera_of(draft) = document_camera_at(document, position).camera;
    return report_camera(draft, error);
}

static bool save_camera(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    const char *name = json_text_or(params, "name", "");
    if (!*name) return FAIL(error, ERROR_ARGUMENT, "A camera needs a name.");
    if (catalog_match(document, camera_catalog(document), name, NONE) < document->asset->scene->cameras.count)
        return FAIL(error, ERROR_ARGUMENT, "The scene's own camera is called \"%s\"; choose another name.", name);
    return draft_save_camera(draft, name, *camera_of(draft), error) != NONE;
}

static bool delete_camera(Draft *draft, json_t *params, Error *error) {
    Document *document = &draft->document;
    u32 position, imported = u32(document->asset->scene->cameras.count);
    if (!catalog_find(document, camera_catalog(document), json_object_get(params, "camera"), &position, error))
        return false;
    if (position < imported) return FAIL(error, ERROR_ARGUMENT, "Camera %u is the scene's own, and stays.", position);
    const SavedCamera *saved = table_at(document->cameras, position - imported);
    return draft_remove_entry(draft, &document->cameras, "cameras", saved->serial, error);
}

static const Field placing_params[] = {
    INCLUDE_FIELDS(camera_params),
    PARAM_CHOICE("historyMode", "Whether the move is a cut, which drops history. Auto judges by its size.",
                 history_choices),
    {},
};

static const Field look_params[] = {
    PARAM("eye", "Where the camera is. Default: where it is now.", KIND_VECTOR(3, -UNBOUNDED, UNBOUNDED)),
    PARAM("target", "What it looks at and focuses on.", KIND_VECTOR(3, -UNBOUNDED, UNBOUNDED), .required = true),
    {},
};

static const Field fit_params[] = {
    PARAM_NUMBER("padding", "1 fills the picture. Default: 1.2.", 1, 4),
    PARAM_FLAG("preserveOrientation", "False looks along +Z. Default: true."),
    PARAM_NUMBER("yaw", "Radians from +Z toward +X.", -UNBOUNDED, UNBOUNDED),
    PARAM_NUMBER("pitch", "Radians above the horizon.", -1.5708, 1.5708),
    PARAM_INDEX("material", "Frames only what has the material of this index."),
    PARAM_NUMBER("aspect", "The picture's width over its height. Default: the output's.", 1e-4, 1e5),
    {},
};

static const Field which_params[] = {PARAM_ID("camera", "Its name or index, as in list_cameras.", .required = true),
                                     {}};
static const Field name_params[] = {PARAM_NAME("name", "Replaces a saved camera of this name.", .required = true), {}};

const Action camera_edits[] = {
    {"set_camera", "Places the camera and sets its lens. Space is left-handed with +Y up; yaw 0 looks along +Z.",
     placing_params, .edit = set_camera, .keeps_work = true},
    {"look_at", "Points the camera at a place.", look_params, .edit = look_at, .keeps_work = true},
    {"fit_camera_to_scene", "Moves the camera so that the scene, or one material, fills the picture.", fit_params,
     .edit = fit_camera_to_scene, .keeps_work = true},
    {"reset_camera_view", "Goes back to the scene's first camera, or to one that frames it.", .edit = reset_camera_view,
     .keeps_work = true},
    {"set_camera_speed", "Sets how fast the viewer flies.", navigation_fields, .edit = set_camera_speed,
     .keeps_work = true},
    {"use_camera", "Takes the view of one of the scene's cameras, or of a saved one.", which_params, .edit = use_camera,
     .keeps_work = true},
    {"save_camera", "Keeps the present view in the project under a name.", name_params, .edit = save_camera},
    {"delete_camera", "Removes a saved camera.", which_params, .edit = delete_camera},
    {},
};

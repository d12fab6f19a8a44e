/* Actions that set groups of settings. */
#include "project/actions.h"

#include "original/settings.h"

/* Takes the patch. */
static bool apply_patch(Draft *draft, json_t *patch, Error *error) {
    bool ok = json_checked(patch, error) && original_translate_settings(patch, NULL, &draft->warnings, error) &&
              draft_apply_settings(draft, patch, error);
    json_decref(patch);
    return ok;
}

static json_t *patch_of(const char *group, json_t *params) {
    return json_pack("{s:o}", group, params ? json_copy(params) : json_object());
}

static bool set_settings(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, params ? json_deep_copy(params) : json_object(), error);
}
static bool set_quality(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, patch_of("quality", params), error);
}
static bool set_lighting(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, patch_of("lighting", params), error);
}
static bool set_restir(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, patch_of("restir", params), error);
}
static bool set_rtao(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, patch_of("rtao", params), error);
}
static bool set_view(Draft *draft, json_t *params, Error *error) {
    return apply_patch(draft, patch_of("view", params), error);
}

static bool set_path_tracing(Draft *draft, json_t *params, Error *error) {
    json_t *patch = patch_of("pathTracing", params), *mode = json_object_get(params, "mode");
    return apply_patch(draft, mode ? json_with(patch, "mode", json_incref(mode)) : patch, error);
}

static bool set_denoise(Draft *draft, json_t *params, Error *error) {
    if (json_flag_or(params, "resetHistory", false) || original_resets_denoiser(params))
        draft->resets |= HISTORY_DENOISER;
    return apply_patch(draft, patch_of("denoise", params), error);
}

static bool set_material_view(Draft *draft, json_t *params, Error *error) {
    json_t *patch = patch_of("view", params), *mode = json_object_get(params, "focusMode");
    return apply_patch(
        draft, mode ? json_merged(patch, json_pack("{s:{s:O}}", "view", "materialFocusMode", mode)) : patch, error);
}

static const Choice size_choices[] = {{"720p", "1280 x 720", {}},
                                      {"1080p", "1920 x 1080", {}},
                                      {"4k", "3840 x 2160", {}},
                                      {"auto", "Follow the window or the scene", {}},
                                      {}};

static bool set_display_resolution(Draft *draft, json_t *params, Error *error) {
    static const OutputSettings sizes[] = {{1280, 720}, {1920, 1080}, {3840, 2160}, {0, 0}};
    OutputSettings *output = &draft->document.settings.output;
    u32 preset = choice_read(size_choices, json_object_get(params, "preset"));
    if (preset != NONE) {
        *output = sizes[preset];
    } else if (json_object_get(params, "width") && json_object_get(params, "height")) {
        fields_read(output_fields, params, output);
    } else {
        return FAIL(error, ERROR_ARGUMENT, "Give a preset, or both width and height.");
    }
    draft->document.size_override = (OutputSettings){};
    return draft_report(draft,
                        json_pack("{s:{s:s, s:i, s:i}}", "target", "preset",
                                  preset == NONE ? "custom" : size_choices[preset].name, "width", output->width,
                                  "height", output->height),
                        error);
}

/* The groups of settings to which D3D12LookDevPT's clients may add its own keys. */
static const Field lighting_group[] = {INCLUDE_FIELDS(lighting_fields), INCLUDE_FIELDS(original_lighting_fields), {}};
static const Field path_tracing_group[] = {
    INCLUDE_FIELDS(path_tracing_fields), INCLUDE_FIELDS(original_path_tracing_fields), {}};
static const Field denoise_group[] = {INCLUDE_FIELDS(denoise_fields), INCLUDE_FIELDS(original_denoise_fields), {}};
static const Field view_group[] = {INCLUDE_FIELDS(view_fields), INCLUDE_FIELDS(original_view_fields), {}};
/* The first field of a name is the one that checks a value. */
static const Field settings_params[] = {
    PARAM_GROUP("camera", "", camera_params, .unlisted = true),
    PARAM_GROUP("lighting", "", lighting_group, .unlisted = true),
    PARAM_GROUP("pathTracing", "", path_tracing_group, .unlisted = true),
    PARAM_GROUP("denoise", "", denoise_group, .unlisted = true),
    PARAM_GROUP("view", "", view_group, .unlisted = true),
    INCLUDE_FIELDS(settings_fields),
    {},
};
static const Field path_tracing_params[] = {
    PARAM_CHOICE("mode", "How interactive frames estimate light.", mode_choices),
    INCLUDE_FIELDS(path_tracing_group),
    {}};
static const Field denoise_params[] = {
    INCLUDE_FIELDS(denoise_group),
    PARAM_FLAG("resetHistory", "Drops the denoiser's history."),
    INCLUDE_FIELDS(original_reset_fields),
    {},
};
static const Field material_view_params[] = {
    PARAM_INDEX("selectedMaterial", "The index of the material to look at."),
    PARAM_CHOICE("focusMode", "Blacks out or dims every other material.", focus_choices),
    {},
};

static const Field size_params[] = {
    PARAM_CHOICE("preset", "A usual size; auto follows the window or the scene.", size_choices),
    PARAM_INTEGER("width", "Pixels.", 1, 7680),
    PARAM_INTEGER("height", "Pixels.", 1, 4320),
    {},
};

const Action setting_edits[] = {
    {"set_lighting", "Sets the sun, the sky and how the environment is used.", lighting_group, .edit = set_lighting,
     .keeps_work = true},
    {"set_path_tracing", "Sets the render mode, bounces and sampling.", path_tracing_params, .edit = set_path_tracing,
     .keeps_work = true},
    {"set_quality", "Sets the quality profile, the render scale and the ray budget.", quality_fields,
     .edit = set_quality, .keeps_work = true},
    {"set_restir", "Sets how the ReSTIR modes reuse samples.", restir_fields, .edit = set_restir, .keeps_work = true},
    {"set_denoise", "Sets the denoiser and its values.", denoise_params, .edit = set_denoise, .keeps_work = true},
    {"set_rtao", "Sets ray-traced ambient occlusion.", rtao_fields, .edit = set_rtao, .keeps_work = true},
    {"set_view", "Chooses the debug view.", view_group, .edit = set_view, .keeps_work = true},
    {"set_color_management", "Sets exposure, the working space, and the tone mapper or OpenColorIO's view.",
     color_management_fields, .edit = set_view, .keeps_work = true},
    {"set_material_view", "Selects a material, and isolates it or dims the rest.", material_view_params,
     .edit = set_material_view, .keeps_work = true},
    {"set_display_resolution", "Sets the size of the picture.", size_params, .edit = set_display_resolution,
     .keeps_work = true},
    {"set_settings", "Sets any settings, given in the shape of a project file.", settings_params, .edit = set_settings,
     .keeps_work = true},
    {},
};

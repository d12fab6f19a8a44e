#include "project/color.h"

#include "base/symbol.h"
#include "color/spaces.h"
#include "project/materials.h"

static bool load_file(const Draft *draft, ColorFileKind kind, u32 *path, Error *error) {
    if (!*path) return true;
    bool is_name = kind == COLOR_CONFIG && is_built_in_config(symbol_text(*path));
    char *located = is_name ? NULL : draft_locate(draft, symbol_text(*path), error);
    bool ok = (is_name || (located && symbol_create(located, path, error))) &&
              color_file_load(kind, *path, draft->files.roots, error);
    free(located);
    return ok;
}

bool draft_check_space(const Draft *draft, u32 space, Error *error) {
    return input_space_check((InputSpace){draft->document.settings.view.ocio_config, space}, error);
}

static bool check_spaces(const Draft *draft, Error *error) {
    TABLE_EACH(MaterialEdit, edit, draft->document.materials) {
        for (u32 slot = 0; slot < SLOT_COUNT; slot++)
            if (!draft_check_space(draft, edit->material.textures[slot].color_space, error))
                return FAIL_WITHIN(error, "material \"%s\"", edit->material.name);
    }
    return draft_check_space(draft, draft->document.settings.lighting.environment_color_space, error);
}

static bool settle(Draft *draft, const Settings *before, const json_t *patch, Error *error) {
    Settings *settings = &draft->document.settings;
    ViewSettings *view = &settings->view;
    const json_t *given = json_object_get(patch, "view");
    bool has_config = json_object_get(given, "ocioConfig"), names_view = false;
    for (const char *const *key = (const char *[]){"ocioConfig", "display", "viewTransform", "look", NULL}; *key; key++)
        names_view |= *json_text_or(given, *key, "") != 0;
    if (names_view && !json_object_get(given, "toneMapper")) view->tone_mapper = TONE_MAPPER_OCIO;
    /* The names of one configuration or display seldom hold in the next. */
    bool is_new_config = has_config && view->ocio_config != before->view.ocio_config;
    if (is_new_config && !json_object_get(given, "display")) view->display = 0;
    if (is_new_config && !json_object_get(given, "look")) view->look = 0;
    if ((is_new_config || view->display != before->view.display) && !json_object_get(given, "viewTransform"))
        view->view_transform = 0;

    if ((has_config && !load_file(draft, COLOR_CONFIG, &view->ocio_config, error)) ||
        (json_object_get(given, "lut") && !load_file(draft, COLOR_TABLE, &view->lut, error)))
        return false;
    Display display = view_display(view);
    bool spaces_changed =
        has_config || settings->lighting.environment_color_space != before->lighting.environment_color_space;
    return (!given || display_prepare(&display, view_choice(view), &(PreparedView){}, error)) &&
           (!spaces_changed || check_spaces(draft, error));
}

/* A project whose colour files are missing on this machine still opens. */
bool draft_settle_color(Draft *draft, const Settings *before, const json_t *patch, Error *error) {
    if (settle(draft, before, patch, error)) return true;
    if (!draft->lenient || error->id == ERROR_OUT_OF_MEMORY || error->id == ERROR_FORBIDDEN) return false;
    warnings_add(&draft->warnings, "%s The project is shown without OpenColorIO.", error->message);
    ViewSettings *view = &draft->document.settings.view;
    view->ocio_config = view->display = view->view_transform = view->look = view->lut = view->lut_input = 0;
    draft->document.settings.lighting.environment_color_space = 0;
    if (view->tone_mapper == TONE_MAPPER_OCIO) view->tone_mapper = settings_default().view.tone_mapper;
    return true;
}

json_t *with_color_paths(json_t *project, const ViewSettings *view, PathStyle style, Error *error) {
    json_t *paths = json_pack("{s:o}", "lut", path_write(symbol_text(view->lut), style, error));
    if (!is_built_in_config(symbol_text(view->ocio_config)))
        paths = json_with(paths, "ocioConfig", path_write(symbol_text(view->ocio_config), style, error));
    if (json_object_update_new(json_object_get(project, "view"), paths) == 0) return project;
    json_decref(project);
    return NULL;
}

#include "project/color.h"

#include "base/symbol.h"
#include "color/spaces.h"
#include "project/materials.h"

#include <stdarg.h>
#include <stdio.h>

static bool locate(const Draft *draft, u32 *path, Error *error) {
    if (!*path) return true;
    char *located = draft_locate(draft, symbol_text(*path), error);
    bool ok = located && symbol_create(located, path, error);
    free(located);
    return ok;
}

static bool load_file(const Draft *draft, ColorFileKind kind, u32 path, Error *error) {
    return !path || color_file_load(kind, path, draft->files.roots, error);
}

static bool may_go_on(const Draft *draft, const Error *error) {
    return draft->lenient && error->id != ERROR_OUT_OF_MEMORY && error->id != ERROR_FORBIDDEN;
}

PRINTF_LIKE(4) static bool check_space(Draft *draft, u32 space, Error *error, const char *owner_format, ...) {
    if (input_space_check((InputSpace){draft->document.settings.view.ocio_config, space}, error)) return true;
    char owner[2 * NAME_LIMIT];
    va_list arguments;
    va_start(arguments, owner_format);
    vsnprintf(owner, sizeof owner, owner_format, arguments);
    va_end(arguments);
    error_prefix(error, "%s", owner);
    if (!may_go_on(draft, error)) return false;
    warnings_add(&draft->warnings, "%s", error->message);
    return true;
}

bool draft_check_spaces(Draft *draft, const SceneMaterial *material, const SceneMaterial *before, Error *error) {
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        u32 space = material->textures[slot].color_space;
        if ((!before || space != before->textures[slot].color_space) &&
            !check_space(draft, space, error, "material \"%s\": %s", material->name, slot_choices[slot].name))
            return false;
    }
    return true;
}

bool draft_check_light_space(Draft *draft, const LightEdit *edit, Error *error) {
    return check_space(draft, edit->light.color_space, error, "light %u: texture", edit->index);
}

static bool check_inputs(Draft *draft, const Settings *before, bool has_config, Error *error) {
    u32 space = draft->document.settings.lighting.environment_color_space;
    TABLE_EACH(MaterialEdit, edit, draft->document.materials) {
        if (has_config && !draft_check_spaces(draft, &edit->material, NULL, error)) return false;
    }
    TABLE_EACH(LightEdit, edit, draft->document.lights) {
        if (has_config && !edit->removed && !draft_check_light_space(draft, edit, error)) return false;
    }
    return (!has_config && space == before->lighting.environment_color_space) ||
           check_space(draft, space, error, "environmentColorSpace");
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

    bool has_table = json_object_get(given, "lut");
    Display display = view_display(view);
    return (!has_config || is_built_in_config(symbol_text(view->ocio_config)) ||
            locate(draft, &view->ocio_config, error)) &&
           (!has_table || locate(draft, &view->lut, error)) &&
           (!has_config || load_file(draft, COLOR_CONFIG, view->ocio_config, error)) &&
           (!has_table || load_file(draft, COLOR_TABLE, view->lut, error)) &&
           (!given || display_prepare(&display, view_choice(view), &(PreparedView){}, error));
}

static const json_t *view_set_aside(const Document *document) {
    return json_object_get(json_object_get(document->preserved, "unmatched"), "view");
}

/* A project whose colour files are missing on this machine still opens, and is saved with the view that it had. */
static bool set_view_aside(Draft *draft, Error *error) {
    warnings_add(&draft->warnings, "%s The project is shown without OpenColorIO.", error->message);
    Document *document = &draft->document;
    ViewSettings *view = &document->settings.view, wanted = *view;
    view->ocio_config = view->display = view->view_transform = view->look = view->lut = view->lut_input = 0;
    if (view->tone_mapper == TONE_MAPPER_OCIO) view->tone_mapper = settings_default().view.tone_mapper;
    document->preserved = json_merged(
        document->preserved, json_pack("{s:{s:o}}", "unmatched", "view", fields_write(view_fields, &wanted, view)));
    return json_checked(document->preserved, error) != NULL;
}

static bool chooses_view(const json_t *given) {
    static const char *const keys[] = {"toneMapper", "ocioConfig", "display", "viewTransform",
                                       "look",       "lut",        "lutInput"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(given, keys[i])) return true;
    return false;
}

bool draft_settle_color(Draft *draft, const Settings *before, const json_t *patch, Error *error) {
    const json_t *given = json_object_get(patch, "view");
    if (chooses_view(given) && !draft_forget_preserved(draft, "unmatched", "view", error)) return false;
    return (settle(draft, before, patch, error) || (may_go_on(draft, error) && set_view_aside(draft, error))) &&
           check_inputs(draft, before, json_object_get(given, "ocioConfig"), error);
}

json_t *with_color_files(json_t *project, const Document *document, PathStyle style, Error *error) {
    const ViewSettings *view = &document->settings.view;
    const json_t *aside = view_set_aside(document);
    const char *config = json_text_or(aside, "ocioConfig", symbol_text(view->ocio_config));
    json_t *keys = json_with(aside ? json_deep_copy(aside) : json_object(), "lut",
                             path_write(json_text_or(aside, "lut", symbol_text(view->lut)), style, error));
    if (!is_built_in_config(config)) keys = json_with(keys, "ocioConfig", path_write(config, style, error));
    if (json_object_update_new(json_object_get(project, "view"), keys) == 0) return project;
    json_decref(project);
    return NULL;
}

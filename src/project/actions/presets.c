/* Material presets: the built-in ones, and JSON files of the user's own. */
#include "project/actions.h"

#include "base/folders.h"
#include "project/materials.h"

#include <string.h>

/* A list of what preset files hold. Lengths are in metres. */
static const char built_in_text[] = {
#embed "presets.json"
};

static const Field preset_file_fields[] = {PARAM_NAME("name", ""),
                                           PARAM_NAME("category", ""),
                                           PARAM_TEXT("source", ""),
                                           INCLUDE_FIELDS(material_file_fields),
                                           {}};

/* A preset replaces the look and keeps the shape: holes, normal and bump maps, their projection, and the media on
 * either side. */
static SceneMaterial stripped(const SceneMaterial *material) {
    SceneMaterial plain = *material, defaults = material_default();
    fields_copy(material_fields, &defaults, &plain); /* what a project cannot hold stays as it was imported */
    plain.alpha_mode = material->alpha_mode;
    plain.alpha_cutoff = material->alpha_cutoff;
    plain.double_sided = material->double_sided;
    plain.normal_strength = material->normal_strength;
    plain.normal_flip_y = material->normal_flip_y;
    plain.bump_scale = material->bump_scale;
    plain.triplanar_size = material->triplanar_size;
    plain.triplanar_blend = material->triplanar_blend;
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        bool cuts_holes = slot == SLOT_ALPHA || (slot == SLOT_BASE_COLOR && material->alpha_mode != ALPHA_OPAQUE);
        if (!cuts_holes && slot != SLOT_NORMAL && slot != SLOT_BUMP) plain.textures[slot].image = NONE;
    }
    return plain;
}

/* A project refers to each texture by its file, so it cannot hold one that was baked from several nodes. */
static bool copy_texture(Draft *draft, const Scene *library, const SceneMaterial *source, u32 slot,
                         SceneMaterial *material, Error *error) {
    TextureBinding binding = source->textures[slot];
    const SceneImage *image = &library->images.at[binding.image];
    if (image->embedded)
        warnings_add(&draft->warnings,
                     "material \"%s\": Its %s is left out: a preset takes only an image times a factor.", source->name,
                     slot_choices[slot].label);
    if (image->embedded || image->failure) return true;
    if (!material_load_texture(draft, material, slot, image->path, error)) return false;
    binding.image = material->textures[slot].image;
    material->textures[slot] = binding;
    return true;
}

/* The document's material of the same name, else its first. */
static bool apply_materialx(Draft *draft, const char *reference, SceneMaterial *material, Error *error) {
    char *path = draft_locate(draft, reference, error);
    Scene *library = path ? import_materials(path, (ImportOptions){.roots = draft->files.roots}, error) : NULL;
    free(path);
    if (!library) return false;
    const SceneMaterial *source = library->materials.at, shape = *material;
    for (size_t i = 0; i < library->materials.count; i++)
        if (strcmp(library->materials.at[i].name, material->name) == 0) source = &library->materials.at[i];
    for (size_t i = 0; i < library->warnings.count; i++) warnings_add(&draft->warnings, "%s", library->warnings.at[i]);
    fields_copy(material_fields, source, material);
    material->double_sided = shape.double_sided;
    material->bump_scale = shape.bump_scale;
    material->triplanar_size = shape.triplanar_size, material->triplanar_blend = shape.triplanar_blend;
    if (source->alpha_mode == ALPHA_OPAQUE)
        material->alpha_mode = shape.alpha_mode, material->alpha_cutoff = shape.alpha_cutoff;
    if (source->textures[SLOT_NORMAL].image == NONE)
        material->normal_strength = shape.normal_strength, material->normal_flip_y = shape.normal_flip_y;
    bool ok = true;
    for (u32 slot = 0; ok && slot < SLOT_COUNT; slot++)
        ok = source->textures[slot].image == NONE || copy_texture(draft, library, source, slot, material, error);
    scene_free(library);
    return ok;
}

static bool apply_file(Draft *draft, const char *reference, SceneMaterial *material, Error *error) {
    if (path_has_suffix(reference, ".mtlx")) return apply_materialx(draft, reference, material, error);
    char *path = draft_locate(draft, reference, error);
    json_t *preset = path ? json_read_file(path, draft->files.roots, error) : NULL;
    char *folder = preset ? path_folder(path, error) : NULL;
    const char *outer = draft->folder;
    draft->folder = folder;
    bool ok = folder && ((fields_recognize(preset_file_fields, preset, "name", "preset", error) &&
                          fields_repair(preset_file_fields, preset, path, &draft->warnings, error) &&
                          material_read(draft, preset, material, error)) ||
                         FAIL_WITHIN(error, "%s", path));
    draft->folder = outer;
    free(folder);
    free(path);
    json_decref(preset);
    return ok;
}

static json_t *with_user_preset(json_t *list, const char *folder, const char *file_name, const Roots *roots) {
    Error error;
    char *path = path_has_suffix(file_name, ".json") ? text_format(&error, "%s/%s", folder, file_name) : NULL;
    json_t *preset = path ? json_read_file(path, roots, &error) : NULL;
    if (preset)
        list = json_plus(list,
                         json_pack("{s:o, s:s, s:b, s:o}", "name", json_text(json_text_or(preset, "name", file_name)),
                                   "category", json_text_or(preset, "category", "User"), "builtIn", false, "path",
                                   json_text(path)));
    json_decref(preset);
    free(path);
    return list;
}

json_t *presets_list(const Roots *roots) {
    Error error;
    json_t *list = json_parse(built_in_text, sizeof built_in_text, "the built-in presets", &error);
    SceneMaterial defaults = material_default();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *always = json_pack("{s:b, s:o, s:i}", "builtIn", true, "baseColor", json_floats(defaults.base_color, 4),
                                   "metallic", 0);
        if (json_object_update_missing_new(json_array_get(list, i), always) == 0) continue;
        json_decref(list);
        return NULL;
    }
    FolderListing files = {};
    char *folder = user_path(USER_CONFIG, "presets", &error);
    if (folder && roots_check(roots, folder, &error) && folder_list(folder, &files, &error))
        for (size_t i = 0; i < files.count; i++) list = with_user_preset(list, folder, files.at[i].name, roots);
    folder_listing_free(&files);
    free(folder);
    return list;
}

/* All the names would not fit, so it offers those that contain the name, or else those with its first letter. */
static bool refuse_preset(const json_t *list, const char *name, Error *error) {
    char alike[400] = "";
    bool is_part = false;
    for (size_t i = 0; i < json_array_size(list); i++)
        is_part |= strcasestr(json_text_or(json_array_get(list, i), "name", ""), name) != NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *known = json_text_or(json_array_get(list, i), "name", "");
        size_t length = strlen(alike);
        bool is_alike = is_part ? strcasestr(known, name) != NULL : strncasecmp(known, name, 1) == 0;
        if (is_alike && length + strlen(known) + sizeof ", " < sizeof alike)
            snprintf(alike + length, sizeof alike - length, "%s%s", length ? ", " : ", such as ", known);
    }
    return FAIL(error, ERROR_ARGUMENT, "There is no preset \"%s\"; list_material_presets names those that there are%s.",
                name, alike);
}

static bool apply_named(Draft *draft, const char *name, SceneMaterial *material, Error *error) {
    json_t *list = json_checked(presets_list(draft->files.roots), error);
    if (!list) return false;
    /* From the end, so that a user's preset hides a built-in one of the same name. */
    size_t position = json_array_size(list);
    while (position && !same_letters(json_text_or(json_array_get(list, position - 1), "name", ""), name)) position--;
    const json_t *preset = json_array_get(list, position - 1);
    const char *path = json_text_or(preset, "path", NULL);
    bool ok = !preset ? refuse_preset(list, name, error)
              : path  ? apply_file(draft, path, material, error)
                      : material_read(draft, preset, material, error);
    json_decref(list);
    return ok;
}

static bool apply_material_preset(Draft *draft, json_t *params, Error *error) {
    u32 index;
    if (!find_material(&draft->document, params, &index, error)) return false;
    SceneMaterial material = stripped(document_material(&draft->document, index));
    const char *path = json_text_or(params, "path", NULL);
    return (path ? apply_file(draft, path, &material, error)
                 : apply_named(draft, json_text_or(params, "preset", ""), &material, error)) &&
           draft_set_material(draft, index, &material, error);
}

static char *preset_path(const json_t *params, Error *error) {
    const char *given = json_text_or(params, "path", NULL);
    if (given) return path_to_write(given, error);
    char *name = text_format(error, "presets/%s.json", json_text_or(params, "preset", ""));
    if (!name) return NULL;
    char *start = name + strlen("presets/");
    for (char *letter = start; *letter; letter++)
        if (strchr("/\\:", *letter) || (letter == start && *letter == '.')) *letter = '_';
    char *path = user_path(USER_CONFIG, name, error), *resolved = path ? path_resolve(path, error) : NULL;
    free(name);
    free(path);
    return resolved;
}

static json_t *describe_preset(const Document *document, const json_t *params, const char *folder, Error *error) {
    u32 index;
    if (!find_material(document, params, &index, error)) return NULL;
    SceneMaterial material = *document_material(document, index), plain = material_default();
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        const SceneImage *image = document_image(document, material.textures[slot].image);
        if (!image || image->embedded || !image->image.pixels) material.textures[slot] = plain.textures[slot];
    }
    if (material.kind == MATERIAL_MIX) material.kind = MATERIAL_LAYERED;
    json_t *values = material_write(document, &material, &plain, (PathStyle){.folder = folder}, error);
    if (!values) return NULL;
    json_t *names = json_pack("{s:s, s:s}", "name", json_text_or(params, "preset", ""), "category",
                              json_text_or(params, "category", "User"));
    return json_checked(json_merged(names, values), error);
}

char *preset_save(const Document *document, const json_t *params, const Roots *roots, Error *error) {
    char *path = preset_path(params, error), *folder = path ? path_folder(path, error) : NULL;
    json_t *preset = folder ? describe_preset(document, params, folder, error) : NULL;
    bool ok = preset && json_may_replace(path, roots, "category", "preset", error) &&
              json_write_file(path, roots, preset, error);
    json_decref(preset);
    free(folder);
    if (!ok) free(path);
    return ok ? path : NULL;
}

static const Field apply_params[] = {
    INCLUDE_FIELDS(material_id_fields),
    PARAM_NAME("preset", "Its name, as in list_material_presets."),
    PARAM_TEXT("path", "Or a preset file, or a MaterialX document."),
    {},
};

const Action preset_edits[] = {
    {"apply_material_preset", "Gives a material a preset's look, keeping its holes and its normal map.", apply_params,
     .edit = apply_material_preset},
    {},
};

#include "project/project.h"

#include "project/materials.h"
#include "project/objects.h"
#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

enum { LIST_LIMIT = 1 << 20 };

#define SOURCE_ID PARAM_TEXT("sourceMaterialId", "")
#define ENTRY(...)                                                                                                     \
    (const Field[]) { PARAM_GROUP("entry", "", ((const Field[]){__VA_ARGS__, {}})) }

static const Field animation_fields[] = {
    PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_NUMBER("time", "", -1e9, 1e9), {}};

static const Field project_fields[] = {
    PARAM_INTEGER("schemaVersion", "", 1, PROJECT_VERSION),
    PARAM_TEXT("assetRoot", ""),
    PARAM_TEXT("recoveredFrom", ""),
    PARAM_TEXT("scenePath", ""),
    PARAM_TEXT("environmentPath", ""),
    PARAM("environmentColor", "", KIND_COLOR(3, 1e9)),
    INCLUDE_FIELDS(settings_fields),
    PARAM_NUMBER("meteredExposure", "", -40, 40),
    PARAM_TEXT("sceneVariant", ""),
    PARAM_GROUP("animation", "", animation_fields),
    PARAM_LIST("materials", "",
               ENTRY(SOURCE_ID, PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_TEXT("variant", ""),
                     INCLUDE_FIELDS(material_file_fields)),
               0, LIST_LIMIT),
    PARAM_LIST("materialVariants", "",
               ENTRY(PARAM_NAME("name", ""), SOURCE_ID, PARAM_TEXT("materialName", ""),
                     PARAM_INDEX("materialIndex", ""), INCLUDE_FIELDS(material_file_fields)),
               0, VARIANT_LIMIT),
    PARAM_LIST("lights", "",
               ENTRY(PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_FLAG("added", ""),
                     PARAM_FLAG("removed", ""), INCLUDE_FIELDS(light_fields)),
               0, ADDED_LIGHT_LIMIT),
    PARAM_LIST("instances", "",
               ENTRY(PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), INCLUDE_FIELDS(instance_fields)), 0, LIST_LIMIT),
    PARAM_LIST("cameras", "", ENTRY(PARAM_NAME("name", "", .required = true), INCLUDE_FIELDS(camera_fields)), 0,
               SAVED_CAMERA_LIMIT),
    {},
};

typedef struct {
    Draft *draft;
    json_t *project; /* a copy, which is repaired in place */
    const char *name;
    u32 version;
} Reader;

/* Each applies one entry of a list and gives the key of the table entry that it made; NONE if it fits nothing. */
typedef bool EntryReader(Reader *reader, json_t *entry, u32 *key, Error *error);

/* Before version 4, a texture's path counted only where its override was switched on. */
static void drop_idle_textures(const Reader *reader, json_t *entry) {
    for (u32 slot = 0; reader->version < 4 && slot < SLOT_COUNT; slot++)
        if (!json_flag_or(json_object_get(entry, "textureOverridesEnabled"), slot_choices[slot].name, false))
            json_object_del(json_object_get(entry, "textures"), slot_choices[slot].name);
}

static bool read_material_values(Reader *reader, json_t *entry, SceneMaterial *material, Error *error) {
    drop_idle_textures(reader, entry);
    return material_read(reader->draft, entry, material, error);
}

/* An entry that fits nothing may be saved in another folder, and fit again one day, so its paths become absolute. */
static bool anchor_textures(const Reader *reader, json_t *entry, Error *error) {
    drop_idle_textures(reader, entry);
    json_t *textures = json_object_get(entry, "textures");
    for (const Choice *slot = slot_choices; slot->name; slot++) {
        const char *reference = json_text_or(textures, slot->name, "");
        if (!*reference) continue;
        char *path = draft_locate(reader->draft, reference, error);
        bool ok = path && (json_object_set_new(textures, slot->name, json_string_nocheck(path)) == 0 ||
                           json_checked(NULL, error));
        free(path);
        if (!ok) return FAIL_WITHIN(error, "textures.%s", slot->name);
    }
    return true;
}

static u32 match_material(const Reader *reader, const json_t *entry, const char *name_key, const char *index_key) {
    return material_match(reader->draft->document.stage->scene, entry, name_key, index_key, reader->version >= 4);
}

static bool read_material(Reader *reader, json_t *entry, u32 *key, Error *error) {
    *key = match_material(reader, entry, "name", "index");
    if (*key == NONE) return true;
    SceneMaterial material = *document_material(&reader->draft->document, *key);
    return read_material_values(reader, entry, &material, error) &&
           draft_set_material(reader->draft, *key, &material, error);
}

static bool read_variant(Reader *reader, json_t *entry, u32 *key, Error *error) {
    u32 index = match_material(reader, entry, "materialName", "materialIndex");
    if (index == NONE) return true;
    SceneMaterial material = reader->draft->document.stage->scene->materials.at[index];
    if (!read_material_values(reader, entry, &material, error)) return false;
    *key = draft_save_variant(reader->draft, index, json_text_or(entry, "name", "Variant"), &material, error);
    return *key != NONE;
}

/* By name; by index where the entry has no name. */
static u32 match_named(const Document *document, Catalog catalog, const json_t *entry) {
    const char *name = json_text_or(entry, "name", "");
    u32 index = u32(json_number_or(entry, "index", NONE));
    if (*name) return catalog_match(document, catalog, name, index);
    return index < catalog.count ? index : NONE;
}

static bool read_light(Reader *reader, json_t *entry, u32 *key, Error *error) {
    const Document *document = &reader->draft->document;
    LightEdit edit;
    if (json_flag_or(entry, "added", false)) {
        const char *name = json_text_or(entry, "name", "");
        if (strlen(name) > NAME_LIMIT) return FAIL(error, ERROR_LIMIT, "A name has at most %d bytes.", NAME_LIMIT);
        edit = document_new_light(document, u32(json_number_or(entry, "index", 0)), name);
    } else {
        u32 index = match_named(document, imported_light_catalog(document), entry);
        if (index == NONE) return true;
        edit = document_light_edit(document, index);
        edit.removed = json_flag_or(entry, "removed", false);
    }
    *key = edit.index;
    return draft_set_light(reader->draft, edit, entry, error);
}

static bool read_instance(Reader *reader, json_t *entry, u32 *key, Error *error) {
    const Document *document = &reader->draft->document;
    *key = match_named(document, instance_catalog(document), entry);
    return *key == NONE || draft_set_instance(reader->draft, *key, entry, error);
}

static bool read_camera(Reader *reader, json_t *entry, u32 *key, Error *error) {
    Camera camera = settings_default().camera;
    fields_read(camera_fields, entry, &camera);
    *key = draft_save_camera(reader->draft, json_text_or(entry, "name", ""), camera, error);
    return *key != NONE;
}

/* Takes `members`, an object, into Document.foreign under `key`. */
static bool keep_foreign(Reader *reader, const char *key, json_t *members, Error *error) {
    json_t **foreign = &reader->draft->document.foreign;
    *foreign = json_merged(*foreign, json_pack("{s:o}", key, members));
    return json_checked(*foreign, error) != NULL;
}

static bool read_list(Reader *reader, const char *list, EntryReader *read_entry, Error *error) {
    const Field *fields = field_find(project_fields, list)->members->members;
    json_t *entries = json_object_get(reader->project, list), *unmatched = json_array(), *unknown = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        u32 key = NONE;
        ok = (read_entry(reader, entry, &key, error) && (key != NONE || anchor_textures(reader, entry, error))) ||
             FAIL_WITHIN(error, "%s[%zu]", list, i);
        if (ok && key == NONE) {
            warnings_add(&reader->draft->warnings, "%s: %s[%zu] (\"%s\") names nothing in the scene; it has no effect.",
                         reader->name, list, i, json_text_or(entry, "name", ""));
            unmatched = json_plus(unmatched, json_incref(entry));
        } else if (ok) {
            char text[16];
            snprintf(text, sizeof text, "%u", key);
            unknown = json_with(unknown, text, fields_unknown(fields, entry));
        }
    }
    ok = ok && keep_foreign(reader, list, json_incref(unknown), error) &&
         keep_foreign(reader, "unmatched", json_pack("{s:O}", list, unmatched), error);
    json_decref(unknown);
    json_decref(unmatched);
    return ok;
}

static bool move_key(json_t *project, const char *group, const char *key, const char *new_group, const char *new_key) {
    json_t *value = json_object_get(json_object_get(project, group), key);
    if (!value) return true;
    if (!json_object_get(project, new_group) && json_object_set_new(project, new_group, json_object())) return false;
    json_t *target = json_object_get(project, new_group);
    if (json_is_object(target) && !json_object_get(target, new_key) && json_object_set(target, new_key, value))
        return false;
    json_object_del(json_object_get(project, group), key);
    return true;
}

bool project_move_old_keys(json_t *settings, Error *error) {
    return (move_key(settings, "view", "environmentEnabled", "lighting", "environmentEnabled") &&
            move_key(settings, "denoise", "spatialIterations", "denoise", "atrousPasses")) ||
           json_checked(NULL, error);
}

/* A wrong quality or denoiser would render something other than what was asked, so those two fail the load. */
static bool check_strictly(json_t *project, Error *error) {
    const Field denoiser[] = {*field_find(denoise_fields, "backend"), *field_find(denoise_fields, "preset"), {}};
    const Field strict[] = {PARAM_GROUP("quality", "", quality_fields), PARAM_GROUP("denoise", "", denoiser), {}};
    return fields_check_known(strict, project, error);
}

static bool check_project(Reader *reader, Error *error) {
    double version = json_number_or(reader->project, "schemaVersion", 1);
    if (version > PROJECT_VERSION)
        return FAIL(error, ERROR_UNSUPPORTED, "Its schemaVersion is %g, from a newer Lookdev; this one reads 1 to %d.",
                    version, PROJECT_VERSION);
    reader->version = version < 1 ? 1 : u32(version);
    return fields_recognize(project_fields, reader->project, "schemaVersion", "project", error) &&
           project_move_old_keys(reader->project, error) && check_strictly(reader->project, error) &&
           fields_repair(project_fields, reader->project, reader->name, &reader->draft->warnings, error);
}

static bool read_environment(Reader *reader, Error *error) {
    const char *path = json_text_or(reader->project, "environmentPath", "");
    Picture *picture = NULL;
    if (*path) {
        picture = draft_load_picture(reader->draft, path, true, error);
        if (!picture) return FAIL_WITHIN(error, "environmentPath");
    } else if (json_object_get(reader->project, "environmentColor")) {
        picture = picture_of_color(json_vec3_or(reader->project, "environmentColor", vec3(0)), error);
        if (!picture) return false;
    }
    draft_use_environment(reader->draft, picture);
    return true;
}

/* Keeps the name of a variant or an animation that the scene lacks. */
static bool keep_unmatched_name(Reader *reader, const char *key, const char *name, Error *error) {
    warnings_add(&reader->draft->warnings, "%s: %s (\"%s\") names nothing in the scene; it has no effect.",
                 reader->name, key, name);
    return keep_foreign(reader, "unmatched", json_pack("{s:s}", key, name), error);
}

static bool read_animation(Reader *reader, Error *error) {
    Document *document = &reader->draft->document;
    const json_t *animation = json_object_get(reader->project, "animation");
    const char *name = json_text_or(animation, "name", "");
    Error missing;
    document->time = (f32)json_number_or(animation, "time", 0);
    document->animation = match_named(document, animation_catalog(document), animation);
    if (document->animation != NONE || !*name ||
        scene_find_animation(document->stage->scene, name, &document->animation, &missing))
        return true;
    document->animation = NONE;
    return keep_unmatched_name(reader, "animation", name, error);
}

static bool read_scene_variant(Reader *reader, Error *error) {
    Document *document = &reader->draft->document;
    const char *name = json_text_or(reader->project, "sceneVariant", NULL);
    if (name) document->scene_variant = catalog_match(document, scene_variant_catalog(document), name, NONE);
    return !name || document->scene_variant != NONE || keep_unmatched_name(reader, "sceneVariant", name, error);
}

/* Starts from the defaults that go with the scene, as if it were the first to be opened. */
static bool read_scene(Reader *reader, bool load, Error *error) {
    Draft *draft = reader->draft;
    Stage *blank = stage_create_blank(error), *kept = stage_retain(draft->document.stage);
    const char *path = json_text_or(reader->project, "scenePath", kept->is_blank ? "" : NULL);
    bool ok = blank != NULL;
    if (ok) {
        Document fresh = document_of_stage(blank);
        fresh.settings.output = draft->document.settings.output;
        fields_read(output_fields, json_object_get(reader->project, "output"), &fresh.settings.output);
        document_release(&draft->document);
        draft->document = fresh;
        if (load && path) {
            ok = draft_open_scene(draft, path, error) || FAIL_WITHIN(error, "scenePath");
        } else {
            draft_use_stage(draft, kept);
        }
    }
    stage_release(blank);
    stage_release(kept);
    return ok;
}

static bool read_contents(Reader *reader, bool load, Error *error) {
    Draft *draft = reader->draft;
    Document *document = &draft->document;
    if (!read_scene(reader, load, error) || !read_environment(reader, error) ||
        !draft_apply_settings(draft, reader->project, error))
        return false;
    if (document->environment && document->environment->file.failure && document->settings.lighting.environment_enabled)
        return FAIL(error, ERROR_FILE, "environmentPath: %s", document->environment->file.failure);
    document->saved_metering = (f32)json_number_or(reader->project, "meteredExposure", (double)NAN);
    document->foreign = json_object();
    if (!keep_foreign(reader, "keys", fields_unknown(project_fields, reader->project), error) ||
        !read_animation(reader, error) || !read_scene_variant(reader, error) ||
        !read_list(reader, "materials", read_material, error) ||
        !read_list(reader, "materialVariants", read_variant, error) ||
        !read_list(reader, "lights", read_light, error) || !read_list(reader, "instances", read_instance, error) ||
        !read_list(reader, "cameras", read_camera, error))
        return false;
    document->warnings = json_checked(json_texts(draft->warnings.at, draft->warnings.count), error);
    return document->warnings != NULL;
}

/* A bundle's files all lie in its asset folder, and that in the project's. */
static bool read_bundle(Reader *reader, Error *error) {
    Draft *draft = reader->draft;
    const char *reference = json_text_or(reader->project, "assetRoot", NULL);
    if (!reference) return FAIL(error, ERROR_FORMAT, "A project of schemaVersion 3 needs an assetRoot.");
    char *located = path_locate(draft->folder, reference, error), *home = (char *)draft->folder;
    char *assets = located ? path_resolve(located, error) : NULL;
    bool ok = assets && roots_check(&(Roots){&home, 1}, assets, error);
    if (assets && !ok && error->id == ERROR_FORBIDDEN)
        error_set(error, ERROR_FORBIDDEN, "assetRoot must lie inside the project's folder, and %s does not.",
                  reference);
    ok = ok && roots_check(draft->files.roots, assets, error);
    Roots confined = {&assets, 1};
    draft->folder = assets;
    draft->files.roots = &confined;
    if (ok && !read_contents(reader, true, error)) {
        if (error->id == ERROR_FORBIDDEN) error_prefix(error, "Version 3 allows no folder but its assetRoot");
        ok = false;
    }
    draft->files.roots = NULL;
    draft->folder = NULL;
    free(located);
    free(assets);
    return ok;
}

/* Takes the project, which is NULL after a failure. */
static bool read_project(Draft *draft, json_t *project, const char *name, const char *folder, bool load, Error *error) {
    if (!project) return false;
    Reader reader = {draft, project, name, 0};
    Draft outer = *draft;
    draft->folder = folder;
    draft->lenient = true;
    bool ok = check_project(&reader, error) &&
              (reader.version == 3 ? read_bundle(&reader, error) : read_contents(&reader, load, error));
    draft->folder = outer.folder;
    draft->files = outer.files;
    draft->lenient = outer.lenient;
    json_decref(project);
    if (!ok && error->id == ERROR_ARGUMENT) error->id = ERROR_FORMAT;
    return ok || FAIL_WITHIN(error, "%s", name);
}

bool project_open(Draft *draft, const char *reference, Error *error) {
    char *located = draft_locate(draft, reference, error), *path = located ? path_resolve(located, error) : NULL;
    char *folder = path ? path_folder(path, error) : NULL;
    bool ok = folder &&
              read_project(draft, json_read_file(path, draft->files.roots, error), reference, folder, true, error) &&
              draft_note_opening(draft, path, error);
    free(folder);
    free(path);
    free(located);
    return ok;
}

bool project_restore(Draft *draft, const json_t *project, bool reload, Error *error) {
    return read_project(draft, json_checked(json_deep_copy(project), error), "the project", "/", reload, error);
}

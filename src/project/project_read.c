#include "project/project.h"

#include "original/project.h"
#include "project/objects.h"
#include "project/reader.h"
#include "project/studio.h"
#include "scene/animation.h"

#include <stdio.h>

static const Field animation_fields[] = {
    PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), PARAM_NUMBER("time", "", -1e9, 1e9), {}};

static const Field project_fields[] = {
    PARAM_INTEGER("schemaVersion", "", 1, PROJECT_VERSION),
    INCLUDE_FIELDS(original_project_fields),
    PARAM_TEXT("recoveredFrom", ""),
    PARAM_TEXT("recoveredContent", ""),
    PARAM_TEXT("scenePath", ""),
    PARAM_TEXT("environmentPath", ""),
    PARAM("environmentColor", "", KIND_COLOR(3, 1e9)),
    PARAM_TEXT("backgroundPath", ""),
    PARAM_CHOICE("studioPreset", "", studio_choices),
    PARAM_GROUP("camera", "", camera_params),
    INCLUDE_FIELDS(settings_fields),
    INCLUDE_FIELDS(project_object_fields),
    PARAM_NUMBER("meteredExposure", "", -40, 40),
    PARAM_TEXT("sceneVariant", ""),
    PARAM_GROUP("animation", "", animation_fields),
    INCLUDE_FIELDS(project_list_fields),
    {},
};

/* A wrong quality or denoiser would render something other than what was asked, so those two fail the load. */
static bool check_strictly(json_t *project, Error *error) {
    const Field denoiser[] = {*field_find(denoise_fields, "backend"), *field_find(denoise_fields, "preset"), {}};
    const Field strict[] = {PARAM_GROUP("quality", "", quality_fields), PARAM_GROUP("denoise", "", denoiser), {}};
    return fields_check_known(strict, project, error);
}

/* Version 4 kept any key that it did not know, so a pipeline may have used one that now has a meaning. */
static bool rename_foreign_keys(Reader *reader, Error *error) {
    static const char *const keys[] = {"sources",    "objects",        "assignments", "ground",
                                       "background", "backgroundPath", "studioPreset"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(reader->project, keys[i]);
        if (!value) continue;
        char name[32];
        snprintf(name, sizeof name, "%sOfVersion4", keys[i]);
        if (json_object_set(reader->project, name, value)) return json_checked(NULL, error);
        json_object_del(reader->project, keys[i]);
    }
    return true;
}

static bool check_project(Reader *reader, Error *error) {
    double version = json_number_or(reader->project, "schemaVersion", 1);
    if (version > PROJECT_VERSION)
        return FAIL(error, ERROR_UNSUPPORTED, "Its schemaVersion is %g, from a newer Lookdev; this one reads 1 to %d.",
                    version, PROJECT_VERSION);

    return (version != 4 || rename_foreign_keys(reader, error)) &&
           fields_recognize(project_fields, reader->project, "schemaVersion", "project", error) &&
           original_translate_project(reader->project, reader->name, &reader->draft->warnings, error) &&
           check_strictly(reader->project, error) &&
           fields_repair(project_fields, reader->project, reader->name, &reader->draft->warnings, error);
}

static bool read_environment(Reader *reader, Error *error) {
    const char *path = json_text_or(reader->project, "environmentPath", "");
    ImageAsset *picture = NULL;
    if (*path) {
        picture = draft_load_image_asset(reader->draft, path, true, error);
        if (!picture) return FAIL_WITHIN(error, "environmentPath");
    } else if (json_object_get(reader->project, "environmentColor")) {
        picture = image_asset_of_color(json_vec3_or(reader->project, "environmentColor", vec3(0)), error);
        if (!picture) return false;
    }
    draft_use_environment(reader->draft, picture);
    return true;
}

static bool read_backplate(Reader *reader, Error *error) {
    const char *path = json_text_or(reader->project, "backgroundPath", "");
    return !*path || draft_use_backplate(reader->draft, path, error) || FAIL_WITHIN(error, "backgroundPath");
}

/* A saved project lists its studio's lights and settings. One that only names a studio gets that set up. */
static bool read_studio(Reader *reader, Error *error) {
    u32 studio = choice_read(studio_choices, json_object_get(reader->project, "studioPreset"));
    if (studio == NONE) return true;
    if (!json_object_get(reader->project, "ground"))
        return draft_set_studio(reader->draft, studio, (StudioFraming){.moves_camera = true}, error);
    reader->draft->document.studio = studio;
    return true;
}

/* Keeps the name of a variant or an animation that the scene lacks. */
static bool keep_unmatched_name(Reader *reader, const char *key, const char *name, Error *error) {
    warnings_add(&reader->draft->warnings, "%s: %s (\"%s\") names nothing in the scene; it has no effect.",
                 reader->name, key, name);
    return keep_preserved(reader, "unmatched", json_pack("{s:s}", key, name), error);
}

static bool read_animation(Reader *reader, Error *error) {
    Document *document = &reader->draft->document;
    const json_t *animation = json_object_get(reader->project, "animation");
    const char *name = json_text_or(animation, "name", "");
    Error missing;
    document->time = (f32)json_number_or(animation, "time", 0);
    Catalog animations = animation_catalog(document);
    u32 index = u32(json_number_or(animation, "index", NONE));
    document->animation = *name                      ? catalog_match(document, animations, name, index)
                          : index < animations.count ? index
                                                     : NONE;
    if (document->animation != NONE || !*name ||
        scene_find_animation(document->asset->scene, name, &document->animation, &missing))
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
    SceneAsset *blank = scene_asset_create_blank(error), *kept = scene_asset_retain(draft->document.asset);
    const char *path = json_text_or(reader->project, "scenePath", kept->is_blank ? "" : NULL);
    bool ok = blank && (load || draft_cache_sources(draft, error));
    if (ok) {
        Document fresh = document_of_asset(blank);
        fresh.size_override = draft->document.size_override;
        fresh.settings.output = draft->document.settings.output;
        fields_read(output_fields, json_object_get(reader->project, "output"), &fresh.settings.output);
        document_release(&draft->document);
        draft->document = fresh;
        if (load && path) {
            ok = draft_open_scene(draft, path, error) || FAIL_WITHIN(error, "scenePath");
        } else {
            draft_use_asset(draft, kept);
        }
    }
    scene_asset_release(blank);
    scene_asset_release(kept);
    return ok;
}

static bool read_contents(Reader *reader, bool load, Error *error) {
    Draft *draft = reader->draft;
    Document *document = &draft->document;
    if (!read_scene(reader, load, error)) return false;
    document->preserved = json_object();
    if (!read_objects(reader, error) || !read_environment(reader, error) || !read_studio(reader, error) ||
        !read_backplate(reader, error) || !draft_apply_settings(draft, reader->project, error))
        return false;
    if (document->environment && document->environment->file.failure && document->settings.lighting.environment_enabled)
        return FAIL(error, ERROR_FILE, "environmentPath: %s", document->environment->file.failure);
    document->saved_metering = (f32)json_number_or(reader->project, "meteredExposure", (double)NAN);
    if (!keep_preserved(reader, "keys", fields_unknown(project_fields, reader->project), error) ||
        !read_animation(reader, error) || !read_scene_variant(reader, error) || !read_lists(reader, error))
        return false;
    document->warnings = json_checked(json_texts(draft->warnings.at, draft->warnings.count), error);
    return document->warnings != NULL;
}

/* A bundle may use only the files in its own folder. */
static bool read_confined(Reader *reader, char *folder, Error *error) {
    Draft *draft = reader->draft;
    if (!roots_check(draft->files.roots, folder, error)) return false;
    Roots confined = {&folder, 1};
    draft->folder = folder;
    draft->files.roots = &confined;
    bool ok = read_contents(reader, true, error);
    if (!ok && error->id == ERROR_FORBIDDEN) error_prefix(error, "Version 3 allows no folder but its assetRoot");
    draft->files.roots = NULL;
    return ok;
}

/* Takes the project, which is NULL after a failure. */
static bool read_project(Draft *draft, json_t *project, const char *name, const char *folder, bool load, Error *error) {
    if (!project) return false;
    Reader reader = {draft, project, name};
    char *bundle = NULL;
    Draft outer = *draft;
    draft->folder = folder;
    draft->lenient = true;
    bool ok = check_project(&reader, error) && original_bundle_folder(project, folder, &bundle, error) &&
              (bundle ? read_confined(&reader, bundle, error) : read_contents(&reader, load, error));
    draft->folder = outer.folder;
    draft->files = outer.files;
    draft->lenient = outer.lenient;
    free(bundle);
    json_decref(project);
    if (!ok && error->id == ERROR_ARGUMENT) error->id = ERROR_FORMAT;
    return ok || FAIL_WITHIN(error, "%s", name);
}

bool project_open(Draft *draft, const char *reference, Error *error) {
    char *located = draft_locate(draft, reference, error), *path = located ? path_resolve(located, error) : NULL;
    char *folder = path ? path_folder(path, error) : NULL;
    json_t *project = folder ? json_read_file(path, draft->files.roots, error) : NULL;
    uint64_t content = project ? json_hash(project, error) : 0;
    const json_t *output = json_object_get(project, "output");
    if (json_number_or(output, "width", 0) > 0 || json_number_or(output, "height", 0) > 0)
        draft->document.size_override = (OutputSettings){};
    bool ok = content && read_project(draft, json_incref(project), reference, folder, true, error) &&
              draft_note_opening(draft, path, content, error);
    json_decref(project);
    free(folder);
    free(path);
    free(located);
    return ok;
}

bool project_restore(Draft *draft, const json_t *project, bool reload, Error *error) {
    return read_project(draft, json_checked(json_deep_copy(project), error), "the project", "/", reload, error);
}

#include "project/draft.h"

#include "base/folders.h"
#include "project/color.h"
#include "project/sources.h"
#include "project/studio.h"

#include <stdio.h>
#include <string.h>

static const f32 default_pitch = -0.1f; /* radians */

void asset_cache_free(AssetCache *cache) {
    for (size_t i = 0; i < cache->assets.count; i++) scene_asset_release(cache->assets.at[i]);
    for (size_t i = 0; i < cache->pictures.count; i++) image_asset_release(cache->pictures.at[i]);
    ARRAY_FREE(&cache->assets);
    ARRAY_FREE(&cache->pictures);
    for (size_t i = 0; i < COUNT_OF(cache->picture_positions); i++) names_free(&cache->picture_positions[i]);
    folder_cache_free(&cache->folders);
}

void draft_free(Draft *draft) {
    document_release(&draft->document);
    warnings_free(&draft->warnings);
    json_decref(draft->report);
    json_decref(draft->opened_path);
    *draft = (Draft){};
}

bool draft_report(Draft *draft, json_t *members, Error *error) {
    draft->report = json_merged(draft->report ? draft->report : json_object(), members);
    return json_checked(draft->report, error) != NULL;
}

char *draft_locate(const Draft *draft, const char *reference, Error *error) {
    char *located = path_locate_cached(&draft->cache->folders, draft->folder, reference, error);
    char *path = located && roots_check(draft->files.roots, located, error) ? path_absolute(located, error) : NULL;
    free(located);
    return path;
}

bool draft_note_opening(Draft *draft, const char *project_path, uint64_t content, Error *error) {
    json_decref(draft->opened_path);
    draft->opened_path = json_checked(json_string_nocheck(project_path), error);
    draft->opened_content = content;
    draft->matches_file = true;
    return draft->opened_path != NULL;
}

f32 document_aspect(const Document *document) {
    OutputSettings output = document_output(document);
    const Scene *scene = document->asset->scene;
    if (output.width && output.height) return f32(output.width) / f32(output.height);
    if (scene->film_aspect > 0) return scene->film_aspect;
    return scene->film_width && scene->film_height ? f32(scene->film_width) / f32(scene->film_height) : 16.0f / 9;
}

Camera document_default_camera(const Document *document) {
    const Scene *scene = document->asset->scene;
    if (scene->cameras.count) return scene->cameras.at[0].camera;
    Camera camera = settings_default().camera;
    camera.pitch = default_pitch;
    camera_frame(&camera, document->asset->bounds, document_aspect(document), DEFAULT_FRAMING_PADDING);
    return camera;
}

static bool brings_lighting(const Scene *scene) { return scene->has_own_lighting || scene->environment.pixels; }
static bool is_still(const Settings *settings) { return settings->quality.quality_profile == PROFILE_REFERENCE_STILL; }
static u32 scene_bounce_limit(const Scene *scene) { return min(scene->max_bounces, u32(UINT16_MAX)); }

LightingSettings default_lighting(const Scene *scene) {
    LightingSettings lighting = settings_default().lighting;
    if (brings_lighting(scene)) lighting.intensity = 0;
    lighting.sky_enabled = !brings_lighting(scene);
    lighting.environment_enabled = scene->environment.pixels != NULL;
    return lighting;
}

Document document_as_imported(const Document *document) {
    const Scene *scene = document->asset->scene;
    Document imported = document_of_asset(document->asset);
    imported.settings.camera = document_default_camera(&imported);
    imported.settings.lighting = default_lighting(scene);
    imported.settings.path_tracing.energy_compensation = !scene->single_scattering;
    /* These choose the kernels and the resident textures, which should be made only once. */
    imported.settings.mode = document->settings.mode;
    imported.settings.quality = document->settings.quality;
    imported.settings.denoise = document->settings.denoise;
    imported.settings.path_tracing.scheduler = document->settings.path_tracing.scheduler;
    return imported;
}

/* Undoes what the old scene asked for, and does what the new one asks for. */
static void adapt_settings(Settings *settings, const Scene *old, const Scene *scene) {
    if (brings_lighting(old) || brings_lighting(scene)) settings->lighting = default_lighting(scene);
    PathTracingSettings *paths = &settings->path_tracing;
    if (old->single_scattering != scene->single_scattering) paths->energy_compensation = !scene->single_scattering;
    if (is_still(settings) && paths->bounce_limit == scene_bounce_limit(old))
        paths->bounce_limit = scene_bounce_limit(scene);
    settings->view.selected_material = 0;
    settings->view.material_focus_mode = FOCUS_NORMAL;
}

void draft_use_asset(Draft *draft, SceneAsset *asset) {
    Document old = draft->document, *document = &draft->document;
    *document = document_of_asset(asset);
    document->settings = old.settings;
    document->size_override = old.size_override;
    adapt_settings(&document->settings, old.asset->scene, asset->scene);
    if (old.studio != STUDIO_NONE) document->settings.lighting = default_lighting(asset->scene);
    document->settings.ground = settings_default().ground;
    document->settings.background = settings_default().background;
    document->settings.camera = document_default_camera(document);
    if (!brings_lighting(old.asset->scene) && !brings_lighting(asset->scene))
        document->environment = image_asset_retain(old.environment);
    if (old.studio != STUDIO_NONE && document->environment) {
        document->settings.lighting.environment_enabled = old.settings.lighting.environment_enabled;
        document->settings.lighting.intensity = 0;
    }
    document_release(&old);
}

static SceneAsset *cached_asset(Draft *draft, const char *path, Error *error) {
    AssetCache *cache = draft->cache;
    for (size_t i = 0; i < cache->assets.count; i++)
        if (strcmp(cache->assets.at[i]->path, path) == 0) return cache->assets.at[i];
    SceneAsset *asset = scene_asset_load(path, draft->files, error);
    if (asset && ARRAY_PUSH(&cache->assets, error, asset)) return asset;
    scene_asset_release(asset);
    return NULL;
}

bool draft_cache_sources(Draft *draft, Error *error) {
    TABLE_EACH(Source, source, draft->document.sources) {
        if (source->kind != SOURCE_MODEL) continue;
        if (!ARRAY_PUSH(&draft->cache->assets, error, source->asset)) return false;
        scene_asset_retain(source->asset);
    }
    return true;
}

SceneAsset *draft_load_scene(Draft *draft, const char *reference, Error *error) {
    char *path = *reference ? draft_locate(draft, reference, error) : text_copy("", error);
    SceneAsset *asset = path ? cached_asset(draft, path, error) : NULL;
    free(path);
    return asset;
}

bool draft_open_scene(Draft *draft, const char *reference, Error *error) {
    SceneAsset *asset = draft_load_scene(draft, reference, error);
    if (asset) draft_use_asset(draft, asset);
    return asset != NULL;
}

/* Takes the picture, which may be NULL after a failure. */
static bool cache_image_asset(AssetCache *cache, ImageAsset *picture, Error *error) {
    if (picture && ARRAY_PUSH(&cache->pictures, error, picture))
        return names_set(&cache->picture_positions[picture->is_environment], picture->file.path,
                         u32(cache->pictures.count - 1), error);
    image_asset_release(picture);
    return false;
}

static bool cache_held_pictures(AssetCache *cache, const Document *document, Error *error) {
    TABLE_EACH(AddedTexture, added, document->textures) {
        if (!cache_image_asset(cache, image_asset_retain(added->picture), error)) return false;
    }
    return (!document->environment || cache_image_asset(cache, image_asset_retain(document->environment), error)) &&
           (!document->backplate || cache_image_asset(cache, image_asset_retain(document->backplate), error));
}

static ImageAsset *cached_image_asset(Draft *draft, const char *path, bool is_environment, Error *error) {
    AssetCache *cache = draft->cache;
    if (!cache->pictures.count && !cache_held_pictures(cache, &draft->document, error)) return NULL;
    u32 position = names_find(&cache->picture_positions[is_environment], path);
    ImageAsset *held = position < cache->pictures.count ? cache->pictures.at[position] : NULL;
    if (held && held->stamp == image_asset_files_stamp(held)) return held;
    return cache_image_asset(cache, image_asset_load(path, is_environment, error), error)
               ? cache->pictures.at[cache->pictures.count - 1]
               : NULL;
}

ImageAsset *draft_load_image_asset(Draft *draft, const char *reference, bool is_environment, Error *error) {
    char *path = draft_locate(draft, reference, error);
    ImageAsset *picture = path ? cached_image_asset(draft, path, is_environment, error) : NULL;
    free(path);
    if (picture) scene_image_warn(&picture->file, is_environment, &draft->warnings);
    if (!picture || !picture->file.failure) return image_asset_retain(picture);
    if (!draft->lenient) {
        error_set(error, file_exists(picture->files.at[0]) ? ERROR_FORMAT : ERROR_FILE, "%s", picture->file.failure);
        return NULL;
    }
    warnings_add(&draft->warnings, "%s", picture->file.failure);
    return image_asset_retain(picture);
}

void draft_use_environment(Draft *draft, ImageAsset *picture) {
    Document *document = &draft->document;
    image_asset_release(document->environment);
    document->environment = picture;
    document->settings.lighting.environment_enabled = picture || document_has_environment(document);
}

/* Other documents share what is preserved, so each level is copied on its first write. */
bool draft_forget_preserved(Draft *draft, const char *list, const char *key, Error *error) {
    json_t **preserved = &draft->document.preserved;
    if (!json_object_get(json_object_get(*preserved, list), key)) return true;
    if ((*preserved)->refcount > 1) {
        json_t *copy = json_checked(json_copy(*preserved), error);
        if (!copy) return false;
        json_decref(*preserved);
        *preserved = copy;
    }
    json_t *entries = json_object_get(*preserved, list);
    if (entries->refcount > 1) {
        entries = json_copy(entries);
        if (json_object_set_new_nocheck(*preserved, list, entries) != 0) return json_checked(NULL, error);
    }
    json_object_del(entries, key);
    return true;
}

bool draft_remove_entries(Draft *draft, Table **table, const char *list, u32 first, u32 count, Error *error) {
    for (u32 position = table_position(*table, first + count); position > table_position(*table, first);) {
        char key[16];
        snprintf(key, sizeof key, "%u", *(const u32 *)table_at(*table, --position));
        if (!draft_forget_preserved(draft, list, key, error)) return false;
    }
    return table_remove_range(table, first, count, error);
}

bool draft_remove_entry(Draft *draft, Table **table, const char *list, u32 key, Error *error) {
    return draft_remove_entries(draft, table, list, key, 1, error);
}

const Field camera_params[] = {
    INCLUDE_FIELDS(camera_fields),
    PARAM_NUMBER("focalLength", "Millimetres, on a sensor 24 mm high. Sets fovDegrees.", 0.2, 100000),
    PARAM_NUMBER("fStop", "Sets apertureRadius; 0 keeps everything sharp.", 0.1, 1000, .or_zero = true),
    PARAM("focusOn", "A point that is sharp. Sets focusDistance.", KIND_VECTOR(3, -UNBOUNDED, UNBOUNDED)),
    {},
};

void camera_read(const Document *document, const json_t *object, Camera *camera) {
    f32 unit = document_metres_per_unit(document), f_stop = camera_f_stop(camera, unit);
    bool zooms = json_object_get(object, "focalLength");
    fields_read(camera_fields, object, camera);
    if (zooms) camera_set_focal_length(camera, (f32)json_number_or(object, "focalLength", 0));
    if (json_object_get(object, "fStop") || (zooms && !json_object_get(object, "apertureRadius")))
        camera_set_f_stop(camera, (f32)json_number_or(object, "fStop", (double)f_stop), unit);
    if (json_object_get(object, "focusOn")) camera_focus_on(camera, json_vec3_or(object, "focusOn", vec3(0)));
}

bool follows_scene_bounce_limit(const Document *document) {
    const Settings *settings = &document->settings;
    u32 asked = scene_bounce_limit(document->asset->scene);
    return asked && !document->has_bounce_limit &&
           settings->path_tracing.bounce_limit == (is_still(settings) ? asked : 0);
}

void settings_use_profile(Settings *settings, const Document *document, QualityProfile profile) {
    u32 asked = follows_scene_bounce_limit(document) ? scene_bounce_limit(document->asset->scene) : 0,
        *limit = &settings->path_tracing.bounce_limit;
    if (*limit == (is_still(settings) ? asked : 0)) *limit = profile == PROFILE_REFERENCE_STILL ? asked : 0;
    settings_apply_profile(settings, profile);
}

bool draft_apply_settings(Draft *draft, const json_t *patch, Error *error) {
    Settings *settings = &draft->document.settings;
    u32 profile = choice_read(profile_choices, json_object_get(json_object_get(patch, "quality"), "qualityProfile"));
    u32 preset = choice_read(preset_choices, json_object_get(json_object_get(patch, "denoise"), "preset"));
    if (profile != NONE) settings_use_profile(settings, &draft->document, profile);
    if (json_object_get(json_object_get(patch, "pathTracing"), "bounceLimit")) draft->document.has_bounce_limit = true;
    if (preset != NONE) settings_apply_denoise_preset(settings, preset);
    const json_t *view = json_object_get(patch, "view");
    if (json_flag_or(view, "autoExposure", false)) settings->view.exposure = 0;
    if (json_object_get(view, "exposure")) settings->view.auto_exposure = false;
    if (!draft->lenient && json_object_size(json_object_get(patch, "output"))) {
        settings->output = document_output(&draft->document);
        draft->document.size_override = (OutputSettings){};
    }
    Settings before = *settings;
    const json_t *ground = json_object_get(patch, "ground");
    u32 ground_mode = choice_read(ground_choices, json_object_get(ground, "mode"));
    if (before.ground.mode == GROUND_OFF && ground_mode != NONE && ground_mode != GROUND_OFF)
        document_fit_ground(&draft->document);
    fields_read(settings_fields, patch, settings);
    settings->camera = before.camera;
    camera_read(&draft->document, json_object_get(patch, "camera"), &settings->camera);
    size_t material_count = draft->document.asset->scene->materials.count;
    if (settings->view.selected_material && settings->view.selected_material >= material_count) {
        if (!draft->lenient)
            return FAIL(error, ERROR_ARGUMENT, "selectedMaterial must be below %zu, the number of materials, not %u.",
                        material_count, settings->view.selected_material);
        settings->view.selected_material = 0;
    }
    return settings_reconcile(&before, settings, error) && draft_settle_color(draft, &before, patch, error);
}

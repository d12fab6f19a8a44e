#include "original/project.h"

#include "original/settings.h"

#include <stdlib.h>

enum { FIRST_VERSION = 1, BUNDLE_VERSION = 3, LAST_VERSION = 3 };

const Field original_project_fields[] = {PARAM_TEXT("assetRoot", ""), {}};

static double version_of(const json_t *project) { return json_number_or(project, "schemaVersion", FIRST_VERSION); }

bool original_matches_by_source_id(const json_t *project) { return version_of(project) <= LAST_VERSION; }

/* It writes a path for every slot, which counts only where the slot's override is switched on. */
static void drop_unused_textures(const json_t *entries) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i),
                     *overrides = json_object_get(entry, "textureOverridesEnabled");
        json_t *textures = json_object_get(entry, "textures"), *path;
        const char *slot;
        void *next;
        json_object_foreach_safe(textures, next, slot, path) {
            if (json_is_string(path) && !json_flag_or(overrides, slot, false)) json_object_del(textures, slot);
        }
    }
}

bool original_translate_project(json_t *project, const char *file_name, Warnings *warnings, Error *error) {
    if (version_of(project) <= LAST_VERSION) {
        drop_unused_textures(json_object_get(project, "materials"));
        drop_unused_textures(json_object_get(project, "materialVariants"));
    }
    return original_translate_settings(project, file_name, warnings, error);
}

bool original_bundle_folder(const json_t *project, const char *folder, char **assets, Error *error) {
    *assets = NULL;
    if (version_of(project) != BUNDLE_VERSION) return true;
    const char *reference = json_text_or(project, "assetRoot", NULL);
    if (!reference) return FAIL(error, ERROR_FORMAT, "A project of schemaVersion 3 needs an assetRoot.");
    char *located = path_locate(folder, reference, error), *resolved = located ? path_resolve(located, error) : NULL;
    bool inside = resolved && roots_check(&(Roots){(char *[]){(char *)folder}, 1}, resolved, error);
    if (resolved && !inside && error->id == ERROR_FORBIDDEN)
        error_set(error, ERROR_FORBIDDEN, "assetRoot must lie inside the project's folder, and %s does not.",
                  reference);
    free(located);
    if (inside)
        *assets = resolved;
    else
        free(resolved);
    return inside;
}

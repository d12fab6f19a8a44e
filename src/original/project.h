/* Its project files: versions 1 and 2, and the bundles of version 3. */
#ifndef ORIGINAL_PROJECT_H
#define ORIGINAL_PROJECT_H

#include "base/json/fields.h"

/* Its keys that version 4 does not have. */
extern const Field original_project_fields[];

/* In its projects a material is matched by "sourceMaterialId" first, then by name, and then by index. */
bool original_matches_by_source_id(const json_t *project);

/* Rewrites a project of any version to the keys and rules of version 4. */
bool original_translate_project(json_t *project, const char *file_name, Warnings *warnings, Error *error);

/* Of a checked project in `folder`. Sets `*assets` to the folder that holds all of a bundle's files, which is released
 * with free(), or to NULL if the project is no bundle. */
bool original_bundle_folder(const json_t *project, const char *folder, char **assets, Error *error);

#endif

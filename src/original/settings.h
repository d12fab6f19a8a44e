/* Its names for settings: those that Lookdev keeps under another key, and those that have no effect here. */
#ifndef ORIGINAL_SETTINGS_H
#define ORIGINAL_SETTINGS_H

#include "base/json/fields.h"

/* What it has in each group of settings, and Lookdev does not. */
extern const Field original_lighting_fields[], original_path_tracing_fields[], original_denoise_fields[],
    original_view_fields[];
/* Its further parameters of set_denoise. */
extern const Field original_reset_fields[];
/* Whether those ask to drop the denoiser's history. */
bool original_resets_denoiser(const json_t *params);

/* Rewrites settings, in the shape of a project file, to Lookdev's keys. A setting that has no effect is removed, with a
 * warning that names the one to use. A file has each of those whether anyone chose it or not, so with a `file_name`
 * one that is at its default goes in silence. */
bool original_translate_settings(json_t *settings, const char *file_name, Warnings *warnings, Error *error);

#endif

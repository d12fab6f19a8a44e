/* Parameters of its tools that Lookdev's actions do not need. Each is a row for an action's list of fields. */
#ifndef ORIGINAL_PARAMS_H
#define ORIGINAL_PARAMS_H

#include "base/json/fields.h"

#define ORIGINAL_FEATURE_MASK                                                                                          \
    PARAM_INTEGER("featureMask", "No effect: each feature follows its factor.", 0, UINT32_MAX, .unlisted = true)
#define ORIGINAL_RESTORE_VIEW                                                                                          \
    PARAM("restoreView", "No effect: the project's view never changes.", .type = FIELD_BOOLEAN, .unlisted = true)
#define ORIGINAL_STOP_ON_ERROR                                                                                         \
    PARAM("stopOnError", "No effect: one bad edit always stops them all.", .type = FIELD_BOOLEAN, .unlisted = true)

#define ORIGINAL_SCENE_PATH PARAM_TEXT("scenePath", "Another name for path.", .unlisted = true)
static inline const char *original_scene_path(const json_t *params) { return json_text_or(params, "scenePath", NULL); }

#define ORIGINAL_VARIANT_NAME PARAM_NAME("variantName", "Another name for variant.", .unlisted = true)
static inline const char *original_variant_name(const json_t *params) {
    return json_text_or(params, "variantName", "");
}

#endif

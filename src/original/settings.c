#include "original/settings.h"

#include "base/memory.h"

/* A field with a default is one that has no effect. Its help says what to use. */
#define NO_EFFECT(key, advice, kind) PARAM(key, "has no effect: " advice, .unlisted = true, KIND_##kind)

const Field original_lighting_fields[] = {
    NO_EFFECT("rayTMin", "ray offsets follow floating-point error. To hide what is near, use camera.nearClip.",
              NUMBER(0.03f, 0, UNBOUNDED)),
    {},
};
const Field original_path_tracing_fields[] = {
    NO_EFFECT("maxBounces", "use pathTracing.bounceLimit, or quality.rayBudget.staticBounces.",
              INTEGER(4, 0, UINT32_MAX)),
    NO_EFFECT("samplesPerFrame", "use quality.rayBudget.movingSpp and staticBaseSpp.", INTEGER(2, 0, UINT32_MAX)),
    {},
};
const Field original_denoise_fields[] = {
    NO_EFFECT("dlssEnabledWhenAvailable", "set denoise.backend to dlss_rr or neural.", BOOLEAN(false)),
    PARAM_INTEGER("spatialIterations", "Another name for atrousPasses.", 0, 5, .unlisted = true),
    {},
};
const Field original_view_fields[] = {
    PARAM("environmentEnabled", "Another name for lighting.environmentEnabled.", .type = FIELD_BOOLEAN,
          .unlisted = true),
    {},
};
const Field original_reset_fields[] = {
    PARAM("resetNrd", "Another name for resetHistory.", .type = FIELD_BOOLEAN, .unlisted = true),
    PARAM("resetDlss", "Another name for resetHistory.", .type = FIELD_BOOLEAN, .unlisted = true),
    {},
};

bool original_resets_denoiser(const json_t *params) {
    return json_flag_or(params, "resetNrd", false) || json_flag_or(params, "resetDlss", false);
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

static bool is_default(const Field *field, const json_t *value) {
    if (field->type == FIELD_BOOLEAN) return json_is_true(value) == (field->initial[0] != 0);
    return (f32)json_number_value(value) == field->initial[0];
}

bool original_translate_settings(json_t *settings, const char *file_name, Warnings *warnings, Error *error) {
    static const struct {
        const char *key;
        const Field *fields;
    } groups[] = {{"lighting", original_lighting_fields},
                  {"pathTracing", original_path_tracing_fields},
                  {"denoise", original_denoise_fields}};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        json_t *group = json_object_get(settings, groups[i].key), *value;
        const char *key;
        void *next;
        json_object_foreach_safe(group, next, key, value) {
            const Field *field = field_find(groups[i].fields, key);
            if (!field || !field->count) continue;
            if (!file_name || !is_default(field, value))
                warnings_add(warnings, "%s%s%s.%s %s", file_name ? file_name : "", file_name ? ": " : "", groups[i].key,
                             field->key, field->help);
            json_object_del(group, field->key);
        }
    }
    return (move_key(settings, "view", "environmentEnabled", "lighting", "environmentEnabled") &&
            move_key(settings, "denoise", "spatialIterations", "denoise", "atrousPasses")) ||
           json_checked(NULL, error);
}

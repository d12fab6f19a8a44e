#include "render/settings.h"

#include "base/memory.h"

enum {
    DROP_NONE = 0,
    DROP_STILL = HISTORY_ACCUMULATION,
    DROP_DENOISER = HISTORY_DENOISER,
    DROP_VIEW = HISTORY_DENOISER | HISTORY_ACCUMULATION,
    DROP_LIGHTING = HISTORY_LIGHTING | HISTORY_DENOISER | HISTORY_ACCUMULATION,
    DROP_ALL = HISTORY_ALL,
};

#define CHOICE_ENTRY(constant, name, label, ...) {name, label, {__VA_ARGS__}},
const Choice mode_choices[] = {RENDER_MODES(CHOICE_ENTRY){}};
const Choice profile_choices[] = {QUALITY_PROFILES(CHOICE_ENTRY){}};
const Choice denoiser_choices[] = {DENOISERS(CHOICE_ENTRY){}};
const Choice preset_choices[] = {DENOISE_PRESETS(CHOICE_ENTRY){}};
const Choice restir_backend_choices[] = {RESTIR_BACKENDS(CHOICE_ENTRY){}};
const Choice secondary_rate_choices[] = {SECONDARY_RATES(CHOICE_ENTRY){}};
const Choice resolution_choices[] = {RESOLUTION_MODES(CHOICE_ENTRY){}};
const Choice jitter_choices[] = {JITTER_MODES(CHOICE_ENTRY){}};
const Choice focus_choices[] = {FOCUS_MODES(CHOICE_ENTRY){}};
const Choice ground_choices[] = {GROUND_MODES(CHOICE_ENTRY){}};
const Choice background_choices[] = {BACKGROUND_MODES(CHOICE_ENTRY){}};
static const Choice scheduler_choices[] = {SCHEDULERS(CHOICE_ENTRY){}};
static const Choice upscaling_choices[] = {UPSCALING_MODES(CHOICE_ENTRY){}};
const Choice tone_mapper_choices[] = {
    [TONE_MAPPER_NONE] = {"none", "None", {}},
    [TONE_MAPPER_REINHARD] = {"reinhard", "Reinhard", {}},
    [TONE_MAPPER_ACES] = {"aces", "ACES (fit)", {}},
    [TONE_MAPPER_AGX] = {"agx", "AgX", {}},
    [TONE_MAPPER_PBR_NEUTRAL] = {"pbr_neutral", "Khronos PBR Neutral", {}},
    [TONE_MAPPER_OCIO] = {"ocio", "OpenColorIO", {}},
    {},
};
const Choice working_space_choices[] = {
    [WORKING_REC709] = {"rec709", "Linear Rec. 709", {}}, [WORKING_ACESCG] = {"acescg", "ACEScg", {}}, {}};

#define VIEW_ALIAS(id)                                                                                                 \
    (id == VIEW_DIFFUSE_SIGNAL ? "direct_signal" : id == VIEW_SPECULAR_SIGNAL ? "indirect_signal" : NULL)
#define VIEW_ENTRY(id, constant, key, label, ...) {key, label, {VIEW_ALIAS(id)}},
const Choice debug_view_choices[] = {DEBUG_VIEWS(VIEW_ENTRY){}};

/* OWNER names the struct that holds the member. */
#define FIELD_ENTRY(member, name, kind, drops, text)                                                                   \
    {.key = name, .help = text, .offset = offsetof(OWNER, member), .domains = drops, KIND_##kind},

#define OWNER RayBudgetSettings
static const Field ray_budget_fields[] = {RAY_BUDGET_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER QualitySettings
const Field quality_fields[] = {QUALITY_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER Camera
const Field camera_fields[] = {CAMERA_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER LightingSettings
const Field lighting_fields[] = {LIGHTING_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER GroundSettings
const Field ground_fields[] = {GROUND_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER BackgroundSettings
const Field background_fields[] = {BACKGROUND_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER PathTracingSettings
const Field path_tracing_fields[] = {PATH_TRACING_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER RestirSettings
const Field restir_fields[] = {RESTIR_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER DenoiseSettings
const Field denoise_fields[] = {DENOISE_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER RtaoSettings
const Field rtao_fields[] = {RTAO_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER ViewSettings
const Field view_fields[] = {VIEW_SETTINGS(FIELD_ENTRY){}};
const Field color_management_fields[] = {COLOR_MANAGEMENT_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER OutputSettings
const Field output_fields[] = {OUTPUT_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER NavigationSettings
const Field navigation_fields[] = {NAVIGATION_SETTINGS(FIELD_ENTRY){}};
#undef OWNER
#define OWNER Settings
const Field settings_fields[] = {ALL_SETTINGS(FIELD_ENTRY){}};

Settings settings_default(void) {
    Settings settings = {};
    fields_set_initial(settings_fields, &settings);
    return settings;
}

Display view_display(const ViewSettings *view) {
#define HOLDS_COLORS(id, constant, key, label, source, show) show == SHOW_RADIANCE || show == SHOW_COLOR,
    static const bool holds_colors[] = {DEBUG_VIEWS(HOLDS_COLORS)};
    return (Display){.exposure_scale = exp2(view->exposure),
                     .tone_mapper = view->tone_mapper,
                     .gamma = view->gamma,
                     .working_space = holds_colors[view->debug_view] ? view->working_space : WORKING_REC709};
}

ViewChoice view_choice(const ViewSettings *view) {
    return (ViewChoice){view->ocio_config, view->display, view->view_transform, view->look, view->lut, view->lut_input};
}

static u32 changed_domains(const Field *fields, const char *before, const char *after) {
    u32 domains = 0;
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP) {
            domains |= changed_domains(field->members, before + field->offset, after + field->offset);
        } else if (field_differs(field, before, after)) {
            domains |= field->domains;
        }
    }
    return domains;
}

u32 settings_changed_domains(const Settings *before, const Settings *after) {
    return changed_domains(settings_fields, (const char *)before, (const char *)after);
}

void settings_apply_denoise_preset(Settings *settings, DenoisePreset preset) {
    /* The stable preset is the table's defaults. */
    static const struct {
        const char *key;
        f32 sharp_preview, still_capture;
    } values[] = {
        {"movingJitterScale", 0.35f, 0.5f},
        {"maxHistoryFrames", 18, 96},
        {"temporalAlphaMin", 0.08f, 0.02f},
        {"temporalAlphaMax", 0.32f, 0.12f},
        {"historyClampSigma", 1.1f, 2},
        {"reactiveThreshold", 0.28f, 0.45f},
        {"specularHistoryScale", 0.35f, 0.6f},
        {"atrousPasses", 2, 5},
        {"diffuseFilterStrength", 0.7f, 0.95f},
        {"specularFilterStrength", 0.22f, 0.45f},
        {"varianceScale", 1, 1.6f},
        {"strength", 0.65f, 0.95f},
    };
    settings->denoise.preset = preset;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const Field *field = field_find(denoise_fields, values[i].key);
        f32 by_preset[] = {field->initial[0], values[i].sharp_preview, values[i].still_capture};
        field_set(field, &settings->denoise, 0, (double)by_preset[preset]);
    }
}

void settings_apply_profile(Settings *settings, QualityProfile profile) {
    static const struct {
        Denoiser denoiser;
        DenoisePreset preset;
        SecondaryRate secondary_rate;
        f32 clamp;
        u32 min_bounces;
    } profiles[] = {
        [PROFILE_INTERACTIVE_GAME] = {DENOISER_RELAX, PRESET_INTERACTIVE_STABLE, SECONDARY_AUTO, 8, 2},
        [PROFILE_SHARP_PREVIEW] = {DENOISER_RELAX, PRESET_SHARP_PREVIEW, SECONDARY_FULL, 8, 2},
        [PROFILE_REFERENCE_STILL] = {DENOISER_OFF, PRESET_STILL_CAPTURE, SECONDARY_FULL, 0, 3},
    };
    PathTracingSettings *paths = &settings->path_tracing;
    settings->quality.quality_profile = profile;
    settings->quality.secondary_shading_rate = profiles[profile].secondary_rate;
    if (profile != PROFILE_REFERENCE_STILL || settings->denoise.backend != DENOISER_OIDN)
        settings->denoise.backend = profiles[profile].denoiser;
    settings_apply_denoise_preset(settings, profiles[profile].preset);
    paths->radiance_clamp = profiles[profile].clamp;
    paths->min_bounces = profiles[profile].min_bounces;
    paths->adaptive_sampling = profile != PROFILE_REFERENCE_STILL;
}

bool settings_reconcile(const Settings *before, Settings *after, Error *error) {
    static const struct {
        const Field *fields;
        size_t offset;
        const char *low, *high;
    } pairs[] = {
        {quality_fields, offsetof(Settings, quality), "minRenderScale", "maxRenderScale"},
        {quality_fields, offsetof(Settings, quality), "minRenderScale", "fixedRenderScale"},
        {quality_fields, offsetof(Settings, quality), "fixedRenderScale", "maxRenderScale"},
        {ray_budget_fields, offsetof(Settings, quality.ray_budget), "staticBaseSpp", "staticMaxSpp"},
        {denoise_fields, offsetof(Settings, denoise), "temporalAlphaMin", "temporalAlphaMax"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const Field *low = field_find(pairs[i].fields, pairs[i].low),
                    *high = field_find(pairs[i].fields, pairs[i].high);
        const char *old = (const char *)before + pairs[i].offset;
        char *group = (char *)after + pairs[i].offset;
        double lower = field_get(low, group, 0), upper = field_get(high, group, 0);
        if (lower <= upper) continue;
        bool low_changed = field_differs(low, old, group);
        if (low_changed && field_differs(high, old, group))
            return FAIL(error, ERROR_ARGUMENT, "%s (%g) must not exceed %s (%g).", low->key, lower, high->key, upper);
        field_set(low_changed ? high : low, group, 0, low_changed ? lower : upper);
    }
    if (length(vec3_load(after->lighting.direction)) < 1e-12f)
        return FAIL(error, ERROR_ARGUMENT, "lighting.direction must not be zero.");
    return true;
}

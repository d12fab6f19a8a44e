/* Every setting, as plain data. The members, their ranges and their meaning are in settings_table.h. */
#ifndef RENDER_SETTINGS_H
#define RENDER_SETTINGS_H

#include "base/error.h"
#include "base/field.h"
#include "color/display.h"
#include "kernel/film/view_table.h"
#include "render/settings_table.h"
#include "scene/camera.h"

typedef enum {
    HISTORY_SURFACE = 1,      /* the last frame's G-buffer */
    HISTORY_LIGHTING = 2,     /* reservoirs */
    HISTORY_DENOISER = 4,     /* the denoiser's and TAA's */
    HISTORY_ACCUMULATION = 8, /* the reference still */
    HISTORY_ALL = 15,
} HistoryDomain;

#define DECLARE_CHOICE(constant, ...) constant,
typedef enum { RENDER_MODES(DECLARE_CHOICE) } RenderMode;
typedef enum { QUALITY_PROFILES(DECLARE_CHOICE) } QualityProfile;
typedef enum { DENOISERS(DECLARE_CHOICE) } Denoiser;
typedef enum { UPSCALING_MODES(DECLARE_CHOICE) } UpscalingMode;
typedef enum { DENOISE_PRESETS(DECLARE_CHOICE) } DenoisePreset;
typedef enum { RESTIR_BACKENDS(DECLARE_CHOICE) } RestirBackend;
typedef enum { SECONDARY_RATES(DECLARE_CHOICE) } SecondaryRate;
typedef enum { RESOLUTION_MODES(DECLARE_CHOICE) } ResolutionMode;
typedef enum { SCHEDULERS(DECLARE_CHOICE) } Scheduler;
typedef enum { JITTER_MODES(DECLARE_CHOICE) } JitterMode;
typedef enum { FOCUS_MODES(DECLARE_CHOICE) } FocusMode;
typedef enum { GROUND_MODES(DECLARE_CHOICE) } GroundMode;
typedef enum { BACKGROUND_MODES(DECLARE_CHOICE) } BackgroundMode;

#define TYPE_OF_BOOLEAN(...) bool
#define TYPE_OF_INTEGER(...) u32
#define TYPE_OF_NUMBER(...) f32
#define TYPE_OF_NUMBER_OR_ZERO(...) f32
#define TYPE_OF_VECTOR(count, ...) typeof(f32[count])
#define TYPE_OF_COLOR(count, ...) typeof(f32[count])
#define TYPE_OF_CHOICE(Type, ...) Type
#define TYPE_OF_INDEXED_CHOICE(Type, ...) Type
#define TYPE_OF_SYMBOL(...) u32
#define TYPE_OF_GROUP(Type, ...) Type
#define DECLARE_SETTING(member, key, kind, ...) TYPE_OF_##kind member;
#define DECLARE_SETTINGS(Name, TABLE)                                                                                  \
    typedef struct {                                                                                                   \
        TABLE(DECLARE_SETTING)                                                                                         \
    } Name

DECLARE_SETTINGS(RayBudgetSettings, RAY_BUDGET_SETTINGS);
DECLARE_SETTINGS(QualitySettings, QUALITY_SETTINGS);
DECLARE_SETTINGS(LightingSettings, LIGHTING_SETTINGS);
DECLARE_SETTINGS(GroundSettings, GROUND_SETTINGS);
DECLARE_SETTINGS(BackgroundSettings, BACKGROUND_SETTINGS);
DECLARE_SETTINGS(PathTracingSettings, PATH_TRACING_SETTINGS);
DECLARE_SETTINGS(RestirSettings, RESTIR_SETTINGS);
DECLARE_SETTINGS(DenoiseSettings, DENOISE_SETTINGS);
DECLARE_SETTINGS(RtaoSettings, RTAO_SETTINGS);
DECLARE_SETTINGS(ViewSettings, VIEW_SETTINGS);
DECLARE_SETTINGS(OutputSettings, OUTPUT_SETTINGS);
DECLARE_SETTINGS(NavigationSettings, NAVIGATION_SETTINGS);
DECLARE_SETTINGS(Settings, ALL_SETTINGS);

/* The table as data: the fields of Settings, and those of its groups. */
extern const Field settings_fields[], quality_fields[], camera_fields[], lighting_fields[], path_tracing_fields[],
    restir_fields[], denoise_fields[], rtao_fields[], view_fields[], color_management_fields[], output_fields[],
    navigation_fields[];
extern const Field ground_fields[], background_fields[];
extern const Choice ground_choices[], background_choices[];
/* Indexed by the value: mode_choices[MODE_RTAO].name is "rtao". */
extern const Choice mode_choices[], profile_choices[], denoiser_choices[], preset_choices[], restir_backend_choices[],
    secondary_rate_choices[], resolution_choices[], jitter_choices[], focus_choices[], tone_mapper_choices[],
    working_space_choices[], debug_view_choices[];

Settings settings_default(void);
/* The display transform that the view asks for, with no program yet. */
Display view_display(const ViewSettings *view);
ViewChoice view_choice(const ViewSettings *view);
/* The HistoryDomain mask that the step from one to the other drops. */
u32 settings_changed_domains(const Settings *before, const Settings *after);

/* Sets the profile with its denoiser, denoise preset, clamp and sampling. The mode stays as requested, and a still
 * keeps Open Image Denoise. */
void settings_apply_profile(Settings *settings, QualityProfile profile);
void settings_apply_denoise_preset(Settings *settings, DenoisePreset preset);

/* Restores the order of each lower and upper bound, such as minRenderScale and maxRenderScale: the one that has not
 * changed since `before` follows the other. Fails if both have changed, or if the sun has no direction. */
bool settings_reconcile(const Settings *before, Settings *after, Error *error);

#endif

#include "cli/options/session.h"

#include "base/parallel.h"
#include "session/status.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

DeviceOptions device_options_of(const Options *options) {
    DeviceOptions device = {.kind = options->device,
                            .tracer = options->tracer,
                            .gpu_index = options->gpu,
                            .best_kind_only = !options->given.gpu};
    if (device.kind == DEVICE_AUTO && device.tracer != TRACER_AUTO)
        device.kind = device.tracer == TRACER_EMBREE ? DEVICE_CPU : DEVICE_VULKAN;
    return device;
}

McpOptions mcp_options_of(const Options *options) {
    return (McpOptions){.http = options->given.mcp_port,
                        .port = options->mcp_port,
                        .token = options->mcp_token,
                        .access = options->given.mcp_access ? mcp_access_choices[options->mcp_access].name : NULL,
                        .input = options_input(options),
                        .roots = options->roots.at,
                        .root_count = options->roots.count,
                        .tool_list = options->mcp_tools};
}

static bool set_number(Session *session, const char *key, double value, Error *error) {
    char text[32];
    snprintf(text, sizeof text, "%.9g", value);
    return session_set(session, key, text, error);
}

static bool apply_named_settings(Session *session, const Options *options, Error *error) {
    /* A project's own values for the profile that it is already in stay as they are. */
    QualityProfile profile = options->given.profile ? options->profile : PROFILE_REFERENCE_STILL;
    bool sets_profile = (options->given.profile || options->command == COMMAND_RENDER) &&
                        profile != session_settings(session).quality.quality_profile;
    const struct {
        bool given;
        const char *key, *value;
    } choices[] = {
        {sets_profile, "quality.qualityProfile", profile_choices[profile].name},
        {options->given.mode, "mode", mode_choices[options->mode].name},
        {options->given.denoiser, "denoise.backend", denoiser_choices[options->denoiser].name},
        {options->denoiser != DENOISER_OFF, "denoise.enabled", "true"},
        {options->given.view, "view.debugView", debug_view_choices[options->view].name},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].given && !session_set(session, choices[i].key, choices[i].value, error)) return false;
    return !options->given.bounces || set_number(session, "pathTracing.bounceLimit", options->bounces, error);
}

/* With no --eye the camera stays where it is, and with no --target it looks at the scene's centre. */
static bool aim_camera(Session *session, const Options *options, Error *error) {
    Viewport viewport;
    if (!session_take_viewport(session, &viewport, error)) return false;
    Bounds bounds = scene_bounds(viewport.scene);
    session_release_viewport(session);
    vec3 centre = bounds_are_empty(bounds) ? vec3(0.0f) : (bounds.low + bounds.high) * 0.5f;
    double eye[3], target[3];
    for (int i = 0; i < 3; i++) {
        eye[i] = options->given.eye ? options->eye[i] : viewport.settings.camera.position[i];
        target[i] = options->given.target ? options->target[i] : centre[i];
    }
    return session_act(session, NULL, error, "look_at", "{s:[fff], s:[fff]}", "eye", eye[0], eye[1], eye[2], "target",
                       target[0], target[1], target[2]);
}

static bool apply_pose(Session *session, const Options *options, Error *error) {
    return (!options_animation(options) || session_act(session, NULL, error, "set_animation", "{s:s, s:f}", "animation",
                                                       options_animation(options), "time", options->at)) &&
           (!options->variant || options_all_variants(options) ||
            session_act(session, NULL, error, "set_scene_variant", "{s:s}", "variant", options->variant)) &&
           (!options->camera || session_act(session, NULL, error, "use_camera", "{s:s}", "camera", options->camera)) &&
           (!(options->given.eye || options->given.target) || aim_camera(session, options, error)) &&
           (!options->given.fov || set_number(session, "camera.fovDegrees", options->fov, error));
}

bool options_set(const Options *options, const char *prefix) {
    for (size_t i = 0; i < options->sets.count; i++)
        if (strncmp(options->sets.at[i], prefix, strlen(prefix)) == 0) return true;
    return false;
}

bool options_all_variants(const Options *options) {
    return options->command == COMMAND_RENDER && options->variant && strcmp(options->variant, "all") == 0;
}

static bool gives_viewpoint(const Options *options) {
    return options->given.eye || options->given.target || options->camera || options->camera_path ||
           options_set(options, "camera.position") || options_set(options, "camera.yaw") ||
           options_set(options, "camera.pitch") || options_set(options, "camera=");
}

/* A studio places its lights from where the camera is, and a camera that it frames keeps the user's field of view. */
static bool apply_studio(Session *session, const Options *options, bool has_environment, Error *error) {
    SessionStatus status;
    session_status(session, &status);
    bool has_viewpoint = gives_viewpoint(options), is_project = *document_path(&status.document);
    bool is_bare = !is_project && !has_viewpoint && !has_environment && document_is_bare(&status.document) &&
                   options->command != COMMAND_INFO && options->command != COMMAND_EXPORT;
    session_status_free(&status);
    if (!options->given.studio && !is_bare) return true;
    json_t *params = json_pack("{s:s, s:b, s:b}", "studio",
                               studio_choices[options->given.studio ? options->studio : STUDIO_PRODUCT].name, "camera",
                               !has_viewpoint, "turning", options->spin || options->turntable);
    if (options->given.fov) params = json_with(params, "fovDegrees", json_real(options->fov));
    bool ok = json_checked(params, error) && session_act(session, NULL, error, "set_studio", "O", params) &&
              (!has_environment || options->studio == STUDIO_NONE ||
               session_set(session, "lighting.environmentEnabled", "true", error));
    json_decref(params);
    return ok;
}

static bool apply_background(Session *session, const char *background, Error *error) {
    json_t *params = choice_find(background_choices, background) == BACKGROUND_ENVIRONMENT
                         ? json_checked(json_pack("{s:s}", "mode", background), error)
                         : session_color_or_path(background, error);
    bool ok = params && session_act(session, NULL, error, "set_background", "O", params);
    json_decref(params);
    return ok;
}

static bool add_models(Session *session, const Options *options, const Caller *caller, Error *error) {
    for (size_t i = 0; i < options->adds.count; i++)
        if (!session_act(session, caller, error, "add_model", "{s:o}", "path",
                         json_string_nocheck(options->adds.at[i])))
            return false;
    /* The default camera has framed only the first model. */
    SessionStatus status;
    session_status(session, &status);
    bool reframes =
        options->adds.count && !*document_path(&status.document) && !status.document.asset->scene->cameras.count;
    session_status_free(&status);
    return !reframes || session_act(session, NULL, error, "fit_camera_to_scene", "{}");
}

static bool apply_assignment(Session *session, const char *assignment, Error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals) return FAIL(error, ERROR_ARGUMENT, "--set takes KEY=VALUE, not \"%s\".", assignment);
    char *key = text_format(error, "%.*s", (int)(equals - assignment), assignment);
    bool ok = key && session_set(session, key, equals + 1, error);
    free(key);
    return ok;
}

static bool apply_material(Session *session, const char *assignment, Error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL(error, ERROR_ARGUMENT, "--material takes NAME=PRESET or NAME=FILE, not \"%s\".", assignment);
    const char *look = equals + 1;
    bool is_file = path_has_suffix(look, ".json") || path_has_suffix(look, ".mtlx");
    return session_act(session, NULL, error, "apply_material_preset", "{s:s%, s:s}", "name", assignment,
                       (size_t)(equals - assignment), is_file ? "path" : "preset", look);
}

/* $OCIO gives a scene its view, but a project keeps the one that it was saved with. */
static bool apply_color(Session *session, const Options *options, Error *error) {
    const char *input = options_input(options);
    bool follows_environment = color_config_is_chosen(0) && !(input && path_has_suffix(input, ".json"));
    json_t *params = json_checked(
        json_pack("{s:s*, s:s*, s:s*, s:s*, s:s*, s:s*, s:s*, s:o*}", "ocioConfig", options->ocio, "display",
                  options->display, "viewTransform", options->view_transform, "look", options->look, "lut",
                  options->lut, "toneMapper", follows_environment ? "ocio" : NULL, "workingSpace",
                  options->given.working_space ? working_space_choices[options->working_space].name : NULL, "png16Bits",
                  options->png_16 ? json_true() : NULL),
        error);
    bool ok =
        params && (!json_object_size(params) || session_act(session, NULL, error, "set_color_management", "O", params));
    json_decref(params);
    return ok;
}

bool options_load(Session *session, const Options *options, const Caller *caller, Error *error) {

    parallel_set_thread_count(options->threads);
    OpenRequest request = {.path = options_input(options),
                           .environment = options->environment ? options->environment : options->startup.environment,
                           .width = options->size[0],
                           .height = options->size[1],
                           .keeps_bare = true};
    if (!session_open(session, request, caller, error) || !add_models(session, options, caller, error) ||
        !apply_named_settings(session, options, error) || !apply_color(session, options, error) ||
        !apply_pose(session, options, error) || !apply_studio(session, options, request.environment, error) ||
        (options->given.ground && !session_set(session, "ground.mode", ground_choices[options->ground].name, error)) ||
        (options->background && !apply_background(session, options->background, error)))
        return false;
    for (size_t i = 0; i < options->materials.count; i++)
        if (!apply_material(session, options->materials.at[i], error)) return false;
    for (size_t i = 0; i < options->sets.count; i++)
        if (!apply_assignment(session, options->sets.at[i], error)) return false;
    return true;
}

bool options_meter(Session *session, const Options *options, Error *error) {
    return !options->meter || session_act(session, NULL, error, "meter_exposure", "{}");
}

typedef struct {
    DeviceOptions options;
    Device *device;
    Error error;
} Opening;

static void *open_device(void *context) {
    Opening *opening = context;
    opening->device = device_open(opening->options, &opening->error);
    return NULL;
}

/* A GPU takes half a second to open, so it is opened on another thread while the scene loads. */
bool headless_open(Headless *headless, const Options *options, const Caller *caller, Error *error) {
    *headless = (Headless){.session = session_create(error)};
    if (!headless->session) return false;
    parallel_set_thread_count(options->threads);
    Opening opening = {.options = device_options_of(options)};
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, open_device, &opening) == 0;
    bool loaded = options_load(headless->session, options, caller, error);
    if (started)
        pthread_join(thread, NULL);
    else
        open_device(&opening);
    headless->device = opening.device;
    if (loaded && !opening.device) *error = opening.error;
    return loaded && opening.device && session_use_device(headless->session, headless->device, error) &&
           options_meter(headless->session, options, error);
}

void headless_close(Headless *headless) {
    if (headless->session) session_free(headless->session);
    if (headless->device) device_close(headless->device);
    *headless = (Headless){};
}

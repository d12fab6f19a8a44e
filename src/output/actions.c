/* The actions that render finished pictures. */
#include "base/folders.h"
#include "output/job.h"
#include "scene/animation.h"
#include "session/job.h"
#include "session/status.h"

enum { PATH_LIMIT = 8, FRAME_LIMIT = 999999 };

static bool show_progress(void *context, double fraction) {
    const ImportOptions *files = context;
    return !files->progress || files->progress(files->context, (f32)fraction);
}

static char *allowed_path(const char *reference, const void *roots, Error *error) {
    char *path = path_to_write(reference, error);
    if (path && roots_check(roots, path, error) && image_format_for(path, &(PixelFormat){}, error)) return path;
    free(path);
    return NULL;
}

/* Released with paths_free, also after a failure. */
static bool read_paths(const Call *call, Paths *paths, Error *error) {
    const json_t *more = json_object_get(call->params, "paths");
    const char *given[PATH_LIMIT + 1] = {json_text_or(call->params, "path", NULL)};
    size_t count = given[0] != NULL;
    for (size_t i = 0; i < json_array_size(more); i++) given[count++] = json_string_value(json_array_get(more, i));
    return paths_rename((Paths){given, count}, allowed_path, call->caller.files.roots, paths, error) &&
           (count || FAIL(error, ERROR_ARGUMENT, "Give the path of a picture to write."));
}

/* The project as a reference still. If only one side is given, the other keeps the picture's shape. */
static void prepare_document(SessionStatus *status, const json_t *params) {
    Document *document = &status->document;
    Settings *settings = &document->settings;
    if (settings->quality.quality_profile != PROFILE_REFERENCE_STILL)
        settings_use_profile(settings, document, PROFILE_REFERENCE_STILL);
    settings->denoise.enabled = json_flag_or(params, "denoise", true);
    settings->denoise.backend = settings->denoise.enabled ? DENOISER_OIDN : DENOISER_OFF;
    settings->view.debug_view = VIEW_FINAL;
    settings->view.material_focus_mode = FOCUS_NORMAL;
    double aspect = (double)status->width / status->height;
    double width = json_number_or(params, "width", json_number_or(params, "height", status->height) * aspect);
    double height = json_number_or(params, "height", width / aspect);
    document->size_override = (OutputSettings){u32(fmin(fmax(round(width), 1), IMAGE_SIZE_LIMIT)),
                                               u32(fmin(fmax(round(height), 1), IMAGE_SIZE_LIMIT))};
}

static OutputRequest read_request(const json_t *params, const SessionStatus *status) {
    bool has_limit = json_object_get(params, "seconds") || json_object_get(params, "noise");
    u32 compression = choice_read(compression_choices, json_object_get(params, "compression"));
    return (OutputRequest){
        .document = &status->document,
        .all_variants = json_flag_or(params, "allVariants", false),
        .seed = (uint64_t)json_number_or(params, "seed", 0),
        .all_layers = json_flag_or(params, "layers", false),
        .transparent = json_flag_or(params, "transparent", false),
        .cryptomatte = json_flag_or(params, "cryptomatte", false),
        .light_groups = json_flag_or(params, "lightGroups", false),
        .exr = {json_flag_or(params, "half", false), compression == NONE ? EXR_ZIP : compression},
        .samples = u32(json_number_or(
            params, "spp", has_limit ? 0 : output_default_samples(&status->document.settings, &status->device))),
        .seconds = json_number_or(params, "seconds", 0),
        .noise = (f32)json_number_or(params, "noise", 0),
        .uniform = json_flag_or(params, "uniform", false),
        .overwrite = json_flag_or(params, "overwrite", false),
        .animation = json_text_or(params, "animation", NULL),
        .sequence = {.turntable = u32(json_number_or(params, "turntable", 0)),
                     .spin = u32(json_number_or(params, "spin", 0)),
                     .environment_spin = u32(json_number_or(params, "spinEnvironment", 0)),
                     .has_range = json_object_get(params, "last") != NULL,
                     .first = u32(json_number_or(params, "first", 0)),
                     .last = u32(json_number_or(params, "last", 0)),
                     .frames_a_second = (f32)json_number_or(params, "fps", DEFAULT_FRAMES_A_SECOND)},
        .progress = show_progress,
    };
}

/* With no last frame, an animation is rendered to its end. */
static bool range_animation(OutputRequest *request, Error *error) {
    const Scene *scene = request->document->asset->scene;
    Sequence *sequence = &request->sequence;
    u32 animation;
    if (!request->animation || output_is_sequence(request)) return true;
    if (!scene_find_animation(scene, request->animation, &animation, error)) return false;
    sequence->has_range = true;
    sequence->last = u32(min(scene_animation_duration(scene, animation) * sequence->frames_a_second, (f32)FRAME_LIMIT));
    return true;
}

static json_t *describe_report(const OutputReport *report, Error *error) {
    if (report->stopped) {
        error_set(error, ERROR_CANCELLED, "The render was cancelled after %u finished pictures.", report->written);
        return NULL;
    }
    return json_checked(json_pack("{s:o, s:i, s:i, s:i, s:i, s:i, s:o, s:o, s:o}", "files",
                                  report->files ? json_incref(report->files) : json_array(), "written", report->written,
                                  "skipped", report->skipped, "width", report->width, "height", report->height, "spp",
                                  report->samples, "noise", json_float(output_noise(report)), "seconds",
                                  json_float((f32)round(report->render_seconds * 10) / 10), "warnings",
                                  json_texts(report->warnings.at, report->warnings.count)),
                        error);
}

static json_t *render_snapshot(Call *call, SessionStatus *status, Error *error) {
    prepare_document(status, call->params);
    OutputRequest request = read_request(call->params, status);
    request.context = &call->caller.files;
    OutputReport report = {};
    json_t *result = read_paths(call, &request.paths, error) && range_animation(&request, error) &&
                             output_render(call->session, &request, &report, error)
                         ? describe_report(&report, error)
                         : NULL;
    output_report_free(&report);
    paths_free(&request.paths);
    return result;
}

static json_t *render_now(Call *call, Error *error) {
    SessionStatus status;
    session_status(call->session, &status);
    json_t *result = render_snapshot(call, &status, error);
    session_status_free(&status);
    return result;
}

static json_t *get_render_job(Call *call, Error *error) {
    return json_checked(session_job_state(call->session), error);
}

static json_t *render(Call *call, Error *error) {
    if (json_flag_or(call->params, "wait", true)) return render_now(call, error);
    Paths paths;
    bool ok = read_paths(call, &paths, error) && session_start_job(call, render_snapshot, error);
    paths_free(&paths);
    return ok ? get_render_job(call, error) : NULL;
}

static json_t *cancel_render(Call *call, Error *error) {
    session_end_job(call->session);
    return get_render_job(call, error);
}

#define FRAMES(name, text) PARAM_INTEGER(name, text, 1, FRAME_LIMIT)

static const Field render_params[] = {
    PARAM_TEXT("path", ".png, .jpg, .webp, .exr, .pfm or .hdr. A sequence is numbered files, or one animated .webp."),
    PARAM_LIST("paths", "Further files of the same picture.", &(const Field)PARAM_TEXT("path", ""), 0, PATH_LIMIT),
    PARAM_INTEGER("width", "Default: the output's.", 1, IMAGE_SIZE_LIMIT),
    PARAM_INTEGER("height", "Default: the output's.", 1, IMAGE_SIZE_LIMIT),
    PARAM_INTEGER("spp", "Samples a pixel. Default: quality.referenceSpp, or 64 on the CPU.", 1, 1048576),
    PARAM_NUMBER("seconds", "Stops each picture after this long.", 0.001, 1e9),
    PARAM_NUMBER("noise", "Stops each picture at this relative error.", 1e-6, 1),
    PARAM_FLAG("uniform", "With seconds or noise, noisy pixels get no more samples."),
    PARAM_INTEGER("seed", "The same seed gives the same picture.", 0, UINT32_MAX),
    PARAM_FLAG("denoise", "Default: true."),
    PARAM_FLAG("transparent", "Alpha in place of the background."),
    PARAM_FLAG("layers", "Adds albedo, normal, depth and more to .exr files."),
    PARAM_FLAG("cryptomatte", "Adds mattes of objects and materials to them."),
    PARAM_FLAG("lightGroups", "Adds each light group's light to them."),
    PARAM_FLAG("half", "Their colours are half floats."),
    PARAM_CHOICE("compression", "Of .exr files. Default: zip.", compression_choices),
    PARAM_FLAG("allVariants", "One picture or sequence for each variant."),
    FRAMES("turntable", "Frames in which the camera goes round."),
    FRAMES("spin", "Frames in which the models turn under fixed light."),
    FRAMES("spinEnvironment", "Frames in which the HDRI turns."),
    PARAM_TEXT("animation", "The name of one to play, or \"all\"."),
    PARAM_INTEGER("first", "The first frame of a sequence.", 0, FRAME_LIMIT),
    PARAM_INTEGER("last", "The last one.", 0, FRAME_LIMIT),
    PARAM_NUMBER("fps", "Default: 24.", 0.001, 10000),
    PARAM_FLAG("overwrite", "Renders finished frames again."),
    PARAM_FLAG("wait", "False answers at once: see get_render_job. Default: true."),
    {},
};

const Action output_actions[] = {
    {"render", "Renders a finished still or sequence to files.", render_params, .run = render},
    {"get_render_job", "Gives the state and progress of the render that was not waited for.", .run = get_render_job,
     .read_only = true},
    {"cancel_render", "Stops that render. Finished pictures stay.", .run = cancel_render, .keeps_work = true},
    {},
};

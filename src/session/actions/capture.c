/* Actions that render a picture and keep it. None changes the project: each renders with its own copy of the settings.
 */
#include "session/internal.h"

#include "base/clock.h"
#include "base/folders.h"

enum { PACK_LIMIT = 8, DEFAULT_SETTLE_FRAMES = 8, DEFAULT_REFERENCE_SAMPLES = 256 };

typedef struct {
    Call *call;
    Viewport viewport;
    u32 wanted; /* frames since the last change, or a still's samples */
    double deadline;
    bool may_reuse; /* the last frame, if it will do */
} Shot;

static bool begin_shot(Shot *shot, Call *call, Error *error) {
    bool settled = json_flag_or(call->params, "settled", false);
    *shot = (Shot){.call = call,
                   .may_reuse = true,
                   .wanted = settled ? NONE : u32(json_number_or(call->params, "settleFrames", DEFAULT_SETTLE_FRAMES))};
    if (!editor_take_renderer(call->editor, &shot->viewport, error)) return false;
    shot->deadline = clock_seconds() + json_number_or(call->params, "timeoutSeconds", 50);
    return true;
}

static const RenderStats *stats_of(const Shot *shot) { return renderer_stats(shot->viewport.renderer); }
static bool is_settled(const Shot *shot) {
    return stats_of(shot)->converged || stats_of(shot)->accumulated_samples >= shot->wanted;
}

/* When the time is up, the picture is taken as it is. */
static bool settle(Shot *shot, Error *error) {
    const ImportOptions *files = &shot->call->caller.files;
    if (shot->may_reuse && editor_has_frame(shot->call->editor, &shot->viewport) && is_settled(shot)) return true;
    for (u32 frame = 1;; frame++) {
        if (!editor_frame(shot->call->editor, &shot->viewport, error)) return false;
        shot->viewport.request.camera_history = CAMERA_HISTORY_AUTO;
        if (is_settled(shot) || frame >= shot->wanted || clock_seconds() > shot->deadline ||
            shot->viewport.settings.path_tracing.freeze_accumulation)
            return renderer_finish(shot->viewport.renderer, error);
        if (files->progress &&
            !files->progress(files->context, f32(stats_of(shot)->accumulated_samples) / f32(shot->wanted)))
            return FAIL(error, ERROR_CANCELLED, "The capture was cancelled.");
    }
}

static json_t *keep(Shot *shot, const char *label, Error *error) {
    const Settings *settings = &shot->viewport.settings;
    const Stage *stage = live_scene_document(shot->call->editor->live)->stage;
    Image image;
    if (!editor_read_picture(shot->call->editor, LAYER_DISPLAY, &image, error)) return NULL;
    json_t *info =
        json_pack("{s:s, s:s, s:i, s:s, s:i, s:i, s:i, s:b, s:o, s:o}", "label", label, "denoiser",
                  denoiser_choices[stats_of(shot)->denoiser].name, "debugView", settings->view.debug_view, "profile",
                  profile_choices[settings->quality.quality_profile].name, "width", image.width, "height", image.height,
                  "samples", stats_of(shot)->accumulated_samples, "settled", is_settled(shot), "sceneFingerprint",
                  json_hex(stage->fingerprint), "cameraFingerprint", json_hex(camera_fingerprint(&settings->camera)));
    return editor_store_picture(shot->call->editor, STORED_CAPTURE, &image, info, error);
}

/* Takes what is known of the capture, or NULL, and ends the shot. */
static json_t *end_shot(Shot *shot, json_t *info, Error *error) {
    editor_release_viewport(shot->call->editor);
    if (!info) return NULL;
    const char *state = json_flag_or(info, "settled", false) ? "Captured." : "Captured before the picture had settled.";
    return json_checked(json_merged(info, json_pack("{s:s, s:O}", "diagnostics", state, "idResource",
                                                    json_object_get(info, "resource"))),
                        error);
}

static json_t *capture_viewport(Call *call, Error *error) {
    Shot shot;
    if (!begin_shot(&shot, call, error)) return NULL;
    u32 view = choice_read(debug_view_choices, json_object_get(call->params, "debugView"));
    if (view != NONE) shot.viewport.settings.view.debug_view = view;
    return end_shot(&shot, settle(&shot, error) ? keep(&shot, json_text_or(call->params, "label", ""), error) : NULL,
                    error);
}

static json_t *capture_debug_pack(Call *call, Error *error) {
    static const u32 usual[PACK_LIMIT] = {VIEW_FINAL,           VIEW_BASE_COLOR,        VIEW_WORLD_NORMAL,
                                          VIEW_ROUGHNESS,       VIEW_METALLIC,          VIEW_DIFFUSE_SIGNAL,
                                          VIEW_SPECULAR_SIGNAL, VIEW_HISTORY_CONFIDENCE};
    const json_t *views = json_object_get(call->params, "views");
    Shot shot;
    if (!begin_shot(&shot, call, error)) return NULL;
    u32 *view = &shot.viewport.settings.view.debug_view, own_view = *view;
    json_t *captures = json_checked(json_array(), error);
    for (size_t i = 0; captures && i < (views ? json_array_size(views) : PACK_LIMIT); i++) {
        *view = views ? choice_read(debug_view_choices, json_array_get(views, i)) : usual[i];
        json_t *info = settle(&shot, error) ? keep(&shot, debug_view_choices[*view].label, error) : NULL;
        bool kept = info != NULL;
        captures = json_plus(captures, info);
        if (kept) json_checked(captures, error);
    }
    editor_release_viewport(call->editor);
    return captures ? json_checked(json_pack("{s:o, s:i}", "captures", captures, "restoredDebugView", own_view), error)
                    : NULL;
}

static bool write_picture(const Shot *shot, const char *path, PixelFormat format, Error *error) {
    Image image;
    if (!editor_read_picture(shot->call->editor, format == PIXEL_RGBA8 ? LAYER_DISPLAY : LAYER_BEAUTY, &image, error))
        return false;
    bool ok = image_write(path, &image, error);
    image_free(&image);
    return ok;
}

/* A picture's file. Released with free(output.path), also after a failure. */
typedef struct {
    char *path; /* NULL for none */
    PixelFormat format;
} Output;

static bool choose_output(const Call *call, Output *output, Error *error) {
    const char *reference = json_text_or(call->params, "path", NULL);
    *output = (Output){.path = reference ? path_to_write(reference, error) : NULL};
    return !reference || (output->path && roots_check(call->caller.files.roots, output->path, error) &&
                          image_format_for(output->path, &output->format, error) && file_prepare(output->path, error));
}

/* Gives what `take` does with a shot of its own. */
static json_t *with_output(Call *call, json_t *(*take)(Shot *, Output, Error *), Error *error) {
    Output output;
    Shot shot;
    json_t *result =
        choose_output(call, &output, error) && begin_shot(&shot, call, error) ? take(&shot, output, error) : NULL;
    free(output.path);
    return result;
}

static json_t *take_reference(Shot *shot, Output output, Error *error) {
    const json_t *params = shot->call->params;
    Settings *settings = &shot->viewport.settings;
    FrameRequest *request = &shot->viewport.request;
    settings_use_profile(settings, shot->viewport.scene, PROFILE_REFERENCE_STILL);
    if (json_object_get(params, "denoise")) {
        settings->denoise.enabled = json_flag_or(params, "denoise", false);
        settings->denoise.backend = DENOISER_OIDN;
    }
    settings->path_tracing.freeze_accumulation = false;
    settings->path_tracing.bounce_limit = u32(json_number_or(params, "bounces", settings->path_tracing.bounce_limit));
    request->width = u32(json_number_or(params, "width", request->width));
    request->height = u32(json_number_or(params, "height", request->height));
    request->seed = (uint64_t)json_number_or(params, "seed", 0);
    request->sample_limit = shot->wanted = u32(json_number_or(params, "spp", DEFAULT_REFERENCE_SAMPLES));
    renderer_reset(shot->viewport.renderer, HISTORY_ACCUMULATION);
    shot->may_reuse = false;
    bool ok = settle(shot, error) && (!output.path || write_picture(shot, output.path, output.format, error));
    shot->call->editor->plain_serial = 0; /* even in the project's own profile, its size or seed may differ */
    return end_shot(shot, ok ? keep(shot, json_text_or(params, "label", "Reference"), error) : NULL, error);
}

static json_t *take_image(Shot *shot, Output output, Error *error) {
    bool ok = settle(shot, error) && write_picture(shot, output.path, output.format, error);
    editor_release_viewport(shot->call->editor);
    return ok ? json_checked(json_pack("{s:o}", "path", json_text(output.path)), error) : NULL;
}

static json_t *render_reference(Call *call, Error *error) { return with_output(call, take_reference, error); }
static json_t *save_image(Call *call, Error *error) { return with_output(call, take_image, error); }

#define LABEL PARAM_NAME("label", "For people to know it by.")
#define TIMEOUT PARAM_NUMBER("timeoutSeconds", "After this long the picture is taken as it is. Default: 50.", 0, 86400)

static const Field settle_params[] = {
    PARAM_INTEGER("settleFrames", "Frames since the last change, or a still's samples, to wait for. Default: 8.", 0,
                  1048576),
    PARAM_FLAG("settled", "Waits until more frames would not change the picture."),
    TIMEOUT,
    {},
};

static const Field capture_params[] = {
    LABEL,
    PARAM_CHOICE("debugView", "Default: the present one.", debug_view_choices, .by_index = true),
    INCLUDE_FIELDS(settle_params),
    {},
};

static const Field pack_params[] = {
    PARAM_LIST("views", "Ids or keys of debug views. Default: 0, 1, 2, 4, 5, 32, 33 and 40.",
               &(const Field)PARAM_CHOICE("view", "", debug_view_choices, .by_index = true), 1, PACK_LIMIT),
    PARAM_FLAG("restoreView", "No effect: the project's view never changes."),
    INCLUDE_FIELDS(settle_params),
    {},
};

static const Field reference_params[] = {
    PARAM_INTEGER("spp", "Samples a pixel. Default: 256.", 1, 1048576),
    PARAM_INTEGER("bounces", "Most scattering events on a path. Default: the project's limit.", 1, 65535),
    PARAM_INTEGER("width", "Default: the output's.", 1, 8192),
    PARAM_INTEGER("height", "Default: the output's.", 1, 8192),
    PARAM_INTEGER("seed", "The same seed on the same device gives the same picture.", 0, UINT32_MAX),
    PARAM_FLAG("denoise", "With Open Image Denoise. Default: only if that is the project's denoiser."),
    PARAM_TEXT("path", "Also writes the picture: .exr, .pfm and .hdr are linear, .png and .jpg tone-mapped."),
    LABEL,
    TIMEOUT,
    {},
};

static const Field image_params[] = {
    PARAM_TEXT("path", ".exr, .pfm and .hdr are linear; .png and .jpg are tone-mapped.", .required = true),
    INCLUDE_FIELDS(settle_params),
    {},
};

const Action capture_actions[] = {
    {"capture_viewport", "Renders until the picture has settled, and gives it as a PNG.", capture_params,
     .run = capture_viewport, .read_only = true},
    {"capture_debug_pack", "Captures several debug views.", pack_params, .run = capture_debug_pack, .read_only = true},
    {"render_reference", "Renders an unbiased still of the project as it is, and gives it as a PNG.", reference_params,
     .run = render_reference, .read_only = true, .writes = "path"},
    {"save_image", "Writes the present picture to a file.", image_params, .run = save_image},
    {},
};

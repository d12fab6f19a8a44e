/* Actions that render a picture and keep it. None changes the project: each renders with its own copy of the settings.
 */
#include "session/internal.h"

#include "base/clock.h"
#include "base/folders.h"
#include "original/params.h"
#include "result/render_result.h"

enum { PACK_LIMIT = 8, DEFAULT_SETTLE_FRAMES = 8, DEFAULT_REFERENCE_SAMPLES = 256, DEFAULT_TIMEOUT_SECONDS = 50 };

typedef struct {
    Call *call;
    Viewport viewport;
    u32 wanted; /* frames since the last change, or a still's samples */
    double deadline;
    bool may_reuse; /* the last frame, if it will do */
} Capture;

static bool begin_capture(Capture *capture, Call *call, Error *error) {
    bool settled = json_flag_or(call->params, "settled", false);
    *capture =
        (Capture){.call = call,
                  .may_reuse = true,
                  .wanted = settled ? NONE : u32(json_number_or(call->params, "settleFrames", DEFAULT_SETTLE_FRAMES))};
    if (!session_take_renderer(call->session, &capture->viewport, error)) return false;
    if (capture->wanted && session_lift_budget(call->session, &capture->viewport)) capture->may_reuse = false;
    capture->deadline = clock_seconds() + json_number_or(call->params, "timeoutSeconds", DEFAULT_TIMEOUT_SECONDS);
    return true;
}

static const RenderStats *stats_of(const Capture *capture) { return renderer_stats(capture->viewport.renderer); }
static u32 samples_of(const Capture *capture) {
    return stats_of(capture)->accumulated_samples + stats_of(capture)->refined_samples;
}

/* Only a caller who names more frames waits while a converged picture becomes its still. */
static bool is_settled(const Capture *capture) {
    const RenderStats *stats = stats_of(capture);
    return (stats->converged && (capture->wanted == NONE || !stats->is_refining)) ||
           samples_of(capture) >= capture->wanted;
}

/* When the time is up, the picture is taken as it is. */
static bool settle(Capture *capture, Error *error) {
    const ImportOptions *files = &capture->call->caller.files;
    if (capture->may_reuse && session_has_frame(capture->call->session, &capture->viewport) && is_settled(capture))
        return true;
    for (u32 frame = 1;; frame++) {
        if (!session_frame(capture->call->session, &capture->viewport, error)) return false;
        capture->viewport.request.camera_history = CAMERA_HISTORY_AUTO;
        if (is_settled(capture) || frame >= capture->wanted || clock_seconds() > capture->deadline ||
            capture->viewport.settings.path_tracing.freeze_accumulation)
            return renderer_finish(capture->viewport.renderer, error);
        if (files->progress && !files->progress(files->context, f32(samples_of(capture)) / f32(capture->wanted)))
            return FAIL(error, ERROR_CANCELLED, "The capture was cancelled.");
    }
}

static json_t *keep(Capture *capture, const char *label, Error *error) {
    const Settings *settings = &capture->viewport.settings;
    const SceneAsset *asset = live_scene_document(capture->call->session->live)->asset;
    Image image;
    if (!session_read_picture(capture->call->session, LAYER_DISPLAY, &image, error)) return NULL;
    json_t *info =
        json_pack("{s:s, s:s, s:i, s:s, s:i, s:i, s:i, s:b, s:o, s:o}", "label", label, "denoiser",
                  denoiser_choices[stats_of(capture)->denoiser].name, "debugView", settings->view.debug_view, "profile",
                  profile_choices[settings->quality.quality_profile].name, "width", image.width, "height", image.height,
                  "samples", samples_of(capture), "settled", is_settled(capture), "sceneFingerprint",
                  json_hex(asset->fingerprint), "cameraFingerprint", json_hex(camera_fingerprint(&settings->camera)));
    return session_store_picture(capture->call->session, STORED_CAPTURE, &image, &stats_of(capture)->encoding, info,
                                 error);
}

/* Takes what is known of the capture, or NULL, and ends the capture. */
static json_t *end_capture(Capture *capture, json_t *info, Error *error) {
    session_release_viewport(capture->call->session);
    if (!info) return NULL;
    const char *state = json_flag_or(info, "settled", false) ? "Captured." : "Captured before the picture had settled.";
    return json_checked(json_merged(info, json_pack("{s:s, s:O}", "diagnostics", state, "idResource",
                                                    json_object_get(info, "resource"))),
                        error);
}

static json_t *capture_viewport(Call *call, Error *error) {
    Capture capture;
    if (!begin_capture(&capture, call, error)) return NULL;
    u32 view = choice_read(debug_view_choices, json_object_get(call->params, "debugView"));
    if (view != NONE) capture.viewport.settings.view.debug_view = view;
    return end_capture(&capture,
                       settle(&capture, error) ? keep(&capture, json_text_or(call->params, "label", ""), error) : NULL,
                       error);
}

static json_t *capture_debug_pack(Call *call, Error *error) {
    static const u32 usual[PACK_LIMIT] = {VIEW_FINAL,           VIEW_BASE_COLOR,        VIEW_WORLD_NORMAL,
                                          VIEW_ROUGHNESS,       VIEW_METALLIC,          VIEW_DIFFUSE_SIGNAL,
                                          VIEW_SPECULAR_SIGNAL, VIEW_HISTORY_CONFIDENCE};
    const json_t *views = json_object_get(call->params, "views");
    Capture capture;
    if (!begin_capture(&capture, call, error)) return NULL;
    u32 *view = &capture.viewport.settings.view.debug_view, own_view = *view;
    json_t *captures = json_checked(json_array(), error);
    for (size_t i = 0; captures && i < (views ? json_array_size(views) : PACK_LIMIT); i++) {
        *view = views ? choice_read(debug_view_choices, json_array_get(views, i)) : usual[i];
        json_t *info = settle(&capture, error) ? keep(&capture, debug_view_choices[*view].label, error) : NULL;
        bool kept = info != NULL;
        captures = json_plus(captures, info);
        if (kept) json_checked(captures, error);
    }
    session_release_viewport(call->session);
    return captures ? json_checked(json_pack("{s:o, s:i}", "captures", captures, "restoredDebugView", own_view), error)
                    : NULL;
}

/* As a render's files are written, so that it states its colour space too. */
static bool write_picture(const Capture *capture, const char *path, PixelFormat format, Error *error) {
    Layer layer = format == PIXEL_RGBA8 ? LAYER_DISPLAY : LAYER_BEAUTY;
    RenderResult result = {
        .post_process = {.display = stats_of(capture)->display, .view_choice = stats_of(capture)->view_choice}};
    if (!session_read_picture(capture->call->session, layer, &result.layers[layer], error)) return false;
    result.post_process.transparent = !image_is_opaque(&result.layers[layer]);
    bool ok = render_result_write(&result, (Paths){&path, 1}, (Stamps){}, NULL, error);
    render_result_free(&result);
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

/* Gives what `take` does with a capture of its own. */
static json_t *with_output(Call *call, json_t *(*take)(Capture *, Output, Error *), Error *error) {
    Output output;
    Capture capture;
    json_t *result = choose_output(call, &output, error) && begin_capture(&capture, call, error)
                         ? take(&capture, output, error)
                         : NULL;
    free(output.path);
    return result;
}

static json_t *take_reference(Capture *capture, Output output, Error *error) {
    const json_t *params = capture->call->params;
    Settings *settings = &capture->viewport.settings;
    FrameRequest *request = &capture->viewport.request;
    settings_use_profile(settings, capture->viewport.document, PROFILE_REFERENCE_STILL);
    if (json_object_get(params, "denoise")) {
        settings->denoise.enabled = json_flag_or(params, "denoise", false);
        settings->denoise.backend = DENOISER_OIDN;
    }
    settings->path_tracing.freeze_accumulation = false;
    settings->path_tracing.bounce_limit = u32(json_number_or(params, "bounces", settings->path_tracing.bounce_limit));
    request->width = u32(json_number_or(params, "width", request->width));
    request->height = u32(json_number_or(params, "height", request->height));
    request->seed = (uint64_t)json_number_or(params, "seed", 0);
    request->sample_limit = capture->wanted = u32(json_number_or(params, "spp", DEFAULT_REFERENCE_SAMPLES));
    renderer_reset(capture->viewport.renderer, HISTORY_ACCUMULATION);
    capture->may_reuse = false;
    bool ok = settle(capture, error) && (!output.path || write_picture(capture, output.path, output.format, error));
    capture->call->session->own_serial = 0; /* even in the project's own profile, its size or seed may differ */
    return end_capture(capture, ok ? keep(capture, json_text_or(params, "label", "Reference"), error) : NULL, error);
}

static json_t *take_image(Capture *capture, Output output, Error *error) {
    bool ok = settle(capture, error) && write_picture(capture, output.path, output.format, error);
    session_release_viewport(capture->call->session);
    return ok ? json_checked(json_pack("{s:o}", "path", json_text(output.path)), error) : NULL;
}

static json_t *render_reference(Call *call, Error *error) { return with_output(call, take_reference, error); }
static json_t *save_image(Call *call, Error *error) { return with_output(call, take_image, error); }

#define LABEL PARAM_NAME("label", "For people to know it by.")
#define TIMEOUT PARAM_NUMBER("timeoutSeconds", "After this long the picture is taken as it is. Default: 50.", 0, 86400)

static const Field settle_params[] = {
    PARAM_INTEGER("settleFrames", "Frames since the last change, or a still's samples, to wait for. Default: 8.", 0,
                  1048576),
    PARAM_FLAG("settled", "Waits until frames, or a still, have converged."),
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
    ORIGINAL_RESTORE_VIEW,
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
    PARAM_TEXT("path", "Also writes the picture: .exr, .pfm and .hdr are linear, .png, .jpg and .webp tone-mapped."),
    LABEL,
    TIMEOUT,
    {},
};

static const Field image_params[] = {
    PARAM_TEXT("path", ".exr, .pfm and .hdr are linear; .png, .jpg and .webp are tone-mapped.", .required = true),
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

#include "lookdev.h"

#include "base/json/values.h"
#include "session/status.h"

#include <stdio.h>
#include <string.h>

#define X(name, text) static_assert((int)ERROR_##name == (int)LOOKDEV_ERROR_##name);
enum { LOOKDEV_ERROR_NONE = LOOKDEV_OK };
ERROR_IDS(X)
#undef X
static_assert((int)DEVICE_CPU == (int)LOOKDEV_DEVICE_CPU && (int)DEVICE_VULKAN == (int)LOOKDEV_DEVICE_VULKAN);

struct LookdevContext {
    Device *device;
    Session *session;
};

static LookdevStatus conclude(bool ok, const Error *error, LookdevError *out) {
    LookdevStatus status = ok ? LOOKDEV_OK : (LookdevStatus)error->id;
    if (out && !ok) {
        out->status = status;
        snprintf(out->message, sizeof out->message, "%s", error->message);
    }
    return status;
}

static bool require(bool given, const char *what, Error *error) {
    return given || FAIL(error, ERROR_ARGUMENT, "%s", what);
}

const char *lookdev_version(void) { return LOOKDEV_VERSION; }

static bool report_progress(void *context, float fraction) {
    const LookdevOptions *options = context;
    return options->progress(options->user, fraction) != 0;
}

static Caller caller_of(LookdevOptions *options) {
    return (Caller){.files = {.progress = options->progress ? report_progress : NULL, .context = options}};
}

static bool open_context(LookdevContext *context, LookdevOptions options, Error *error) {
    Caller caller = caller_of(&options);
    OpenRequest request = {options.path, options.environment, options.width, options.height, false};
    if (!require(!options.width == !options.height, "Give both a width and a height, or neither.", error) ||
        !require((unsigned)options.device <= LOOKDEV_DEVICE_VULKAN, "The device is not a LookdevDevice.", error))
        return false;
    context->session = session_create(error);
    if (!context->session || !session_open(context->session, request, &caller, error)) return false;
    context->device = device_open((DeviceOptions){.kind = (DeviceKind)options.device}, error);
    return context->device && session_use_device(context->session, context->device, error);
}

LookdevStatus lookdev_open(const LookdevOptions *options, LookdevContext **context, LookdevError *out) {
    Error error;
    LookdevContext *opened = NULL;
    bool ok = require(context, "lookdev_open needs a place for the context.", &error) && ALLOCATE(opened, 1, &error) &&
              open_context(opened, options ? *options : (LookdevOptions){}, &error);
    if (!ok) lookdev_close(opened);
    if (context) *context = ok ? opened : NULL;
    return conclude(ok, &error, out);
}

void lookdev_close(LookdevContext *context) {
    if (!context) return;
    session_free(context->session);
    if (context->device) device_close(context->device);
    free(context);
}

LookdevStatus lookdev_act(LookdevContext *context, const char *action, const char *params, char **result,
                          LookdevError *out) {
    return lookdev_act_with_progress(context, action, params, NULL, NULL, result, out);
}

LookdevStatus lookdev_act_with_progress(LookdevContext *context, const char *action, const char *params,
                                        int (*progress)(void *user, float fraction), void *user, char **result,
                                        LookdevError *out) {
    Error error;
    LookdevOptions watcher = {.progress = progress, .user = user};
    Caller caller = caller_of(&watcher);
    if (result) *result = NULL;
    if (!require(context && action, "lookdev_act needs a context and an action.", &error))
        return conclude(false, &error, out);
    json_t *object = params ? json_parse(params, strlen(params), "params", &error) : NULL;
    json_t *answer = object || !params ? session_call(context->session, action, object, &caller, &error) : NULL;
    if (answer && result) *result = json_print(answer, false, &error);
    bool ok = answer && (!result || *result);
    json_decref(object);
    json_decref(answer);
    return conclude(ok, &error, out);
}

LookdevStatus lookdev_set(LookdevContext *context, const char *key, const char *value, LookdevError *out) {
    Error error;
    return conclude(require(context && key && value, "lookdev_set needs a context, a key and a value.", &error) &&
                        session_set(context->session, key, value, &error),
                    &error, out);
}

void lookdev_free(void *memory) { free(memory); }

static bool render(Session *session, u32 count, Error *error) {
    Viewport viewport;
    if (!session_take_viewport(session, &viewport, error)) return false;
    bool still = viewport.settings.quality.quality_profile == PROFILE_REFERENCE_STILL, ok = true;
    if (still) viewport.request.samples = count;
    for (u32 i = 0; ok && i < (still ? min(count, 1u) : count); i++) {
        ok = session_frame(session, &viewport, error);
        viewport.request.camera_history = CAMERA_HISTORY_AUTO;
    }
    ok = ok && renderer_finish(viewport.renderer, error);
    session_release_viewport(session);
    return ok;
}

LookdevStatus lookdev_render(LookdevContext *context, uint32_t count, LookdevError *out) {
    Error error;
    return conclude(require(context, "lookdev_render needs a context.", &error) &&
                        render(context->session, count, &error),
                    &error, out);
}

LookdevStatus lookdev_read_pixels(LookdevContext *context, LookdevPixelFormat format, LookdevPixels *pixels,
                                  LookdevError *out) {
    Error error;
    Viewport viewport;
    Image image = {};
    bool ok = require(context && pixels, "lookdev_read_pixels needs a context and a place for the pixels.", &error) &&
              session_take_viewport(context->session, &viewport, &error);
    if (ok) {
        ok = require(renderer_stats(viewport.renderer)->frame_serial, "There are no pixels before lookdev_render.",
                     &error) &&
             session_read_picture(context->session, format == LOOKDEV_PIXELS_LINEAR ? LAYER_BEAUTY : LAYER_DISPLAY,
                                  &image, &error);
        session_release_viewport(context->session);
    }
    if (pixels) *pixels = (LookdevPixels){image.width, image.height, image.pixels};
    return conclude(ok, &error, out);
}

LookdevStats lookdev_stats(LookdevContext *context) {
    if (!context) return (LookdevStats){};
    SessionStatus status;
    session_status(context->session, &status);
    const RenderStats *last = &status.stats;
    LookdevStats stats = {.width = last->output_width,
                          .height = last->output_height,
                          .samples = last->accumulated_samples,
                          .converged = last->converged && status.frame_is_current,
                          .frames = last->frame_serial,
                          .rays = last->total_rays,
                          .frame_milliseconds = last->measured.milliseconds};
    snprintf(stats.device, sizeof stats.device, "%s", status.device.name);
    session_status_free(&status);
    return stats;
}

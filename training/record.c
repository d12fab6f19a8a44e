/* lookdev-record WIDTH HEIGHT: a session for the scripts that make training data.
 *
 * Each line of its input is [action, parameters], and gets one line of JSON in answer. Beside the session's actions
 * there are two that write to a "path". "frame" renders an interactive frame, and writes what the networks were given.
 * "truth" renders a still of "spp" samples, at "zoom" times the size, and writes it denoised. */
#include "recording.h"

#include "base/json/values.h"
#include "project/draft.h"
#include "render/state.h"
#include "result/oidn.h"
#include "session/session.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    uvec2 *features, *guides, *lights, *albedos, *emission;
} Downloads;

static bool download(Device *device, Resource resource, uvec2 **quads, Error *error) {
    return ALLOCATE(*quads, resource.size / sizeof(uvec2), error) &&
           device_read(device, resource.buffer, resource.offset, *quads, resource.size, error);
}

static void arrange_planes(const Frame *frame, Downloads read, uvec2 *planes) {
    const FrameData *data = &frame->job.parameters.frame;
    size_t pixels = (size_t)data->width * data->height;
    memcpy(planes + RECORDED_GUIDES * pixels, read.guides, GUIDE_COUNT * pixels * sizeof(uvec2));
    for (u32 slot = 0; slot < pixels; slot++) {
        uvec2 *own = planes + slot;
        for (u32 quad = 0; quad < RECALLED_QUAD; quad++)
            own[(RECORDED_FEATURES + quad) * pixels] = read.features[quad_index(
                frame->resources.neural.features.shape, pixel_of_slot(slot, data->width), quad)];
        for (u32 i = 0; i < SIGNAL_COUNT; i++)
            own[(RECORDED_LIGHTS + i) * pixels] = read.lights[history_index(slot, i)];
        Albedos albedos = unpack_albedos(read.albedos[slot]);
        own[RECORDED_ALBEDOS * pixels] = pack_finite(vec4(albedos.diffuse, 0));
        own[(RECORDED_ALBEDOS + 1) * pixels] = pack_finite(vec4(albedos.specular, 0));
        own[RECORDED_EMISSION * pixels] = pack_finite(vec4(unpack_color(read.emission[slot]) * data->signal_scale, 0));
    }
}

static bool record_frame(const Renderer *renderer, const char *path, Error *error) {
    const Frame *frame = &renderer->realtime.frame;
    const FrameResources *resources = &frame->resources;
    if (!frame->is_neural) return FAIL(error, ERROR_ARGUMENT, "Only a frame of the neural denoiser can be recorded.");
    size_t quads = (size_t)RECORDED_PLANES * frame->job.parameters.frame.width * frame->job.parameters.frame.height;
    Downloads read = {};
    uvec2 *planes = NULL;
    Device *device = renderer->device;
    bool ok = download(device, resources->neural.features.values, &read.features, error) &&
              download(device, resources->neural.guides, &read.guides, error) &&
              download(device, resources->neural.lights, &read.lights, error) &&
              download(device, resources->albedos, &read.albedos, error) &&
              download(device, resources->sums.emission, &read.emission, error) && ALLOCATE(planes, quads, error);
    if (ok) arrange_planes(frame, read, planes);
    ok = ok && file_write(path, planes, quads * sizeof(uvec2), error);
    void *owned[] = {read.features, read.guides, read.lights, read.albedos, read.emission, planes};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    return ok;
}

static json_t *describe_frame(const Renderer *renderer) {
    const FrameData *data = &renderer->realtime.frame.job.parameters.frame;
    return json_pack("{s:i, s:i, s:[ff], s:f}", "width", data->width, "height", data->height, "jitter",
                     (double)data->view.jitter.x, (double)data->view.jitter.y, "signalScale",
                     (double)data->signal_scale);
}

static json_t *render_frame(Session *session, const json_t *params, Error *error) {
    Viewport viewport;
    if (!session_take_viewport(session, &viewport, error)) return NULL;
    viewport.request.only_frames = true;
    viewport.request.seed = (uint64_t)json_number_or(params, "seed", 0);
    const char *path = json_text_or(params, "path", NULL);
    bool ok = session_frame(session, &viewport, error) && (!path || record_frame(viewport.renderer, path, error));
    json_t *answer = ok ? json_checked(describe_frame(viewport.renderer), error) : NULL;
    session_release_viewport(session);
    return answer;
}

static void add_pixels(Image *image, const Image *other, f32 weight) {
    for (size_t i = 0; i < image_pixel_count(image); i++)
        ((vec4 *)image->pixels)[i].xyz += ((const vec4 *)other->pixels)[i].xyz * weight;
}

/* Open Image Denoise smears small lamps, so it does not get what the camera sees glow. */
static bool write_truth(Renderer *renderer, const char *path, Error *error) {
    Image light = {}, emission = {}, albedo = {}, normal = {}, truth = {};
    bool ok = renderer_read(renderer, LAYER_BEAUTY, &light, error) &&
              renderer_read(renderer, LAYER_EMISSION, &emission, error) &&
              renderer_read(renderer, LAYER_ALBEDO, &albedo, error) &&
              renderer_read(renderer, LAYER_NORMAL, &normal, error);
    if (ok) add_pixels(&light, &emission, -1);
    ok = ok && oidn_denoise(&light, &albedo, &normal, &truth, error);
    if (ok) add_pixels(&truth, &emission, 1);
    ok = ok && file_write(path, truth.pixels, image_pixel_count(&truth) * sizeof(vec4), error);
    Image *owned[] = {&light, &emission, &albedo, &normal, &truth};
    for (size_t i = 0; i < COUNT_OF(owned); i++) image_free(owned[i]);
    return ok;
}

static json_t *render_truth(Session *session, const json_t *params, Error *error) {
    Viewport viewport;
    if (!session_take_viewport(session, &viewport, error)) return NULL;
    FrameRequest *request = &viewport.request;
    u32 zoom = (u32)json_number_or(params, "zoom", 1);
    settings_use_profile(&viewport.settings, viewport.document, PROFILE_REFERENCE_STILL);
    request->layers = true;
    request->width *= zoom;
    request->height *= zoom;
    request->seed = (uint64_t)json_number_or(params, "seed", 0);
    request->sample_limit = (u32)json_number_or(params, "spp", 1);
    renderer_reset(viewport.renderer, HISTORY_ACCUMULATION);
    bool ok;
    do {
        ok = session_frame(session, &viewport, error);
    } while (ok && !renderer_stats(viewport.renderer)->converged);
    ok = ok && write_truth(viewport.renderer, json_text_or(params, "path", ""), error);
    session_release_viewport(session);
    return ok ? json_checked(json_pack("{s:i, s:i}", "width", request->width, "height", request->height), error) : NULL;
}

static json_t *answer_line(Session *session, const char *line, Error *error) {
    const char *action;
    json_t *request = json_parse(line, strlen(line), "the request", error), *params, *answer = NULL;
    if (request && json_unpack(request, "[so]", &action, &params))
        error_set(error, ERROR_ARGUMENT, "A request must be [action, parameters].");
    else if (request)
        answer = strcmp(action, "frame") == 0   ? render_frame(session, params, error)
                 : strcmp(action, "truth") == 0 ? render_truth(session, params, error)
                                                : session_call(session, action, params, NULL, error);
    json_decref(request);
    return answer;
}

static bool serve(Session *session, Error *error) {
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, stdin) > 0) {
        json_t *answer = answer_line(session, line, error);
        char *text = answer ? json_print(answer, false, error) : NULL;
        ok = text && ((puts(text) >= 0 && !fflush(stdout)) || FAIL(error, ERROR_FILE, "The answer cannot be written."));
        free(text);
        json_decref(answer);
    }
    free(line);
    return ok;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("Usage: lookdev-record WIDTH HEIGHT\n", stderr);
        return 2;
    }
    Error error;
    OpenRequest request = {.width = (u32)strtoul(arguments[1], NULL, 10),
                           .height = (u32)strtoul(arguments[2], NULL, 10)};
    Session *session = session_create(&error);
    Device *device = session ? device_open((DeviceOptions){}, &error) : NULL;
    if (device) device_expect_many_scenes(device);
    bool ok = device && session_open(session, request, NULL, &error) && session_use_device(session, device, &error) &&
              serve(session, &error);
    if (!ok) fprintf(stderr, "lookdev-record: %s\n", error.message);
    session_free(session);
    if (device) device_close(device);
    return !ok;
}

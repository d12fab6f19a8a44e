/* Comparing two captures, of which one may be a picture from a file. */
#include "session/internal.h"

#include "image/compare.h"
#include "image/resize.h"
#include "image/srgb.h"
#include "image/tone_map.h"

/* Rounding to whole pixels changes a picture's shape by less than this. */
static const double shape_tolerance = 0.02;

typedef struct {
    json_t *info;
    Image image;
} Side;

static bool fetch(Call *call, const char *key, Side *side, Error *error) {
    Bytes png = {};
    side->info =
        session_stored_picture(call->session, STORED_CAPTURE, id_read(json_object_get(call->params, key)), &png, error);
    if (!side->info && error->id == ERROR_ARGUMENT) call->code = "capture_not_found";
    bool ok = side->info && image_decode(png.at, png.size, "A capture", &side->image, error);
    free(png.at);
    return ok || FAIL_WITHIN(error, "%s", key);
}

/* Compares the captures after decoding sRGB. */
static json_t *measure_linear(const Image *before, const Image *after) {
    const float *linear = code_tables()->from_srgb;
    const uint8_t *a = before->pixels, *b = after->pixels;
    size_t count = image_pixel_count(before), changed = 0;
    double squares = 0;
    f32 largest = 0;
    for (size_t i = 0; i < 4 * count; i += 4) {
        vec3 difference = abs(vec3(linear[a[i]], linear[a[i + 1]], linear[a[i + 2]]) -
                              vec3(linear[b[i]], linear[b[i + 1]], linear[b[i + 2]]));
        squares += (double)dot(difference, difference);
        largest = max(largest, max_component(difference));
        changed += max_component(difference) > 1.0f / 255;
    }
    f32 rmse = sqrt((f32)(squares / (3 * (double)count)));
    return json_pack("{s:o, s:o, s:o, s:I, s:o}", "linearSrgbRmse", json_float(rmse), "psnr",
                     rmse > 0 ? json_float(-20 * log10f(rmse)) : json_null(), "maximumDifference", json_float(largest),
                     "changedPixelCount", (json_int_t)changed, "changedPixelRatio",
                     json_float((f32)changed / (f32)count));
}

static bool same_member(const Side *before, const Side *after, const char *key) {
    return json_equal(json_object_get(before->info, key), json_object_get(after->info, key));
}

static json_t *id_text(const Side *side) { return json_sprintf("%.0f", json_number_or(side->info, "id", 0)); }

/* A loaded picture takes the other's size, if it has its shape. */
static bool fit_reference(Side *side, const Side *other, Error *error) {
    const Image *own = &side->image, *wanted = &other->image;
    double stretch = (double)own->width * wanted->height / ((double)own->height * wanted->width);
    if (!json_object_get(side->info, "path") || fabs(stretch - 1) > shape_tolerance) return true;
    return image_resize(&side->image, wanted->width, wanted->height, error);
}

static json_t *compare(Call *call, Side *before, Side *after, Error *error) {
    const Image *a = &before->image, *b = &after->image;
    if (!fit_reference(before, after, error) || !fit_reference(after, before, error)) return NULL;
    if (a->width != b->width || a->height != b->height)
        return CALL_FAIL(call, "resolution_mismatch", error, ERROR_ARGUMENT,
                         "The captures differ in size: %ux%u and %ux%u.", a->width, a->height, b->width, b->height);
    Comparison comparison;
    Image heatmap;
    if (!image_compare(b, a, &comparison, &heatmap, error)) return NULL;
    json_t *metrics =
        json_merged(measure_linear(a, b),
                    json_pack("{s:o, s:o, s:o}", "luminanceSsim", json_float((f32)comparison.ssim), "flip",
                              json_float((f32)comparison.flip), "meanRatio", json_float((f32)comparison.mean_ratio)));
    json_t *info =
        json_pack("{s:o, s:o, s:o, s:{s:b, s:b}}", "beforeCaptureId", id_text(before), "afterCaptureId", id_text(after),
                  "metrics", metrics, "fingerprints", "sceneMatches", same_member(before, after, "sceneFingerprint"),
                  "cameraMatches", same_member(before, after, "cameraFingerprint"));
    return session_store_picture(call->session, STORED_COMPARISON, &heatmap, NULL, info, error);
}

static json_t *compare_captures(Call *call, Error *error) {
    Side sides[2] = {};
    bool fetched = fetch(call, "beforeCaptureId", &sides[0], error) && fetch(call, "afterCaptureId", &sides[1], error);
    json_t *result = fetched ? compare(call, &sides[0], &sides[1], error) : NULL;
    for (int i = 0; i < 2; i++) {
        json_decref(sides[i].info);
        image_free(&sides[i].image);
    }
    return result;
}

bool session_show_linear(Session *session, Image *image, Error *error) {
    Viewport viewport;
    if (!session_take_renderer(session, &viewport, error)) return false;
    Image linear = *image;
    *image = (Image){};
    vec4 *pixels = linear.pixels;
    for (size_t i = 0; i < image_pixel_count(&linear); i++)
        pixels[i].xyz = to_working_space(viewport.settings.view.working_space, pixels[i].xyz);
    bool ok = (session_has_frame(session, &viewport) || session_frame(session, &viewport, error)) &&
              image_tone_map(&linear, renderer_stats(viewport.renderer)->display, false, image, error);
    session_release_viewport(session);
    image_free(&linear);
    return ok;
}

static json_t *load_reference(Call *call, Error *error) {
    const char *path = json_text_or(call->params, "path", "");
    Image file, shown;
    if (!image_read(path, call->caller.files.roots, &file, error)) return NULL;
    bool ok = (file.format != PIXEL_RGBA32F || session_show_linear(call->session, &file, error)) &&
              image_to_8_bits(&file, &shown, error);
    image_free(&file);
    if (!ok) return NULL;
    json_t *info = json_pack("{s:s, s:o, s:i, s:i}", "label", "Reference", "path", json_text(path), "width",
                             shown.width, "height", shown.height);
    return session_store_picture(call->session, STORED_CAPTURE, &shown, NULL, info, error);
}

static const Field load_params[] = {
    PARAM_TEXT("path", "An image file. A linear one is tone-mapped as the view is.", .required = true), {}};

static const Field compare_params[] = {
    PARAM_ID("beforeCaptureId", "The id of a capture.", .required = true),
    PARAM_ID("afterCaptureId", "The id of another, of the same size, or of a reference of the same shape.",
             .required = true),
    {},
};

const Action comparison_actions[] = {
    {"load_reference", "Keeps a photograph or a render as a capture, to compare against.", load_params,
     .run = load_reference, .read_only = true},
    {"compare_captures", "Measures how two captures differ, and makes a heat map of where.", compare_params,
     .run = compare_captures, .read_only = true},
    {},
};

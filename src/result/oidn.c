#include "result/oidn.h"

#include "base/parallel.h"
#include "base/platform/process.h"

#include <OpenImageDenoise/oidn.h>
#include <pthread.h>

#define FUNCTIONS(X)                                                                                                   \
    X(NewDevice);                                                                                                      \
    X(SetDeviceInt);                                                                                                   \
    X(SetDeviceBool);                                                                                                  \
    X(CommitDevice);                                                                                                   \
    X(GetDeviceError);                                                                                                 \
    X(ReleaseDevice);                                                                                                  \
    X(NewFilter);                                                                                                      \
    X(SetSharedFilterImage);                                                                                           \
    X(SetFilterInt);                                                                                                   \
    X(SetFilterBool);                                                                                                  \
    X(CommitFilter);                                                                                                   \
    X(ExecuteFilter);                                                                                                  \
    X(ReleaseFilter)

static struct {
#define DECLARE(name) typeof(oidn##name) *name
    FUNCTIONS(DECLARE);
    bool is_loaded;
    Error failure;
} oidn;

static void load_library(void) {
    void *library = library_open("OpenImageDenoise", OIDN_VERSION_MAJOR, &oidn.failure);
    bool ok = library != NULL;
#define FIND(name)                                                                                                     \
    ok = ok && (oidn.name = (typeof(oidn.name))library_find(library, "oidn" #name, &oidn.failure)) != NULL
    FUNCTIONS(FIND);
    oidn.is_loaded = ok;
}

bool oidn_load(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    return oidn.is_loaded ||
           FAIL(error, ERROR_UNSUPPORTED, "Open Image Denoise cannot be loaded: %s", oidn.failure.message);
}

static bool check(OIDNDevice device, Error *error) {
    const char *message = NULL;
    OIDNError code = oidn.GetDeviceError(device, &message);
    return code == OIDN_ERROR_NONE || FAIL(error, code == OIDN_ERROR_OUT_OF_MEMORY ? ERROR_OUT_OF_MEMORY : ERROR_DEVICE,
                                           "Open Image Denoise failed: %s.", message ? message : "it gave no cause");
}

typedef struct {
    u32 left, top, right, bottom; /* the last two lie just outside */
} Region;

/* The part of a picture that is not flat, with a margin from which the network takes context. In a product shot that is
 * a fraction of the whole. */
static Region find_detail(const Image *image) {
    enum { MARGIN = 32 };
    const vec4 *pixel = image->pixels;
    Region region = {image->width, image->height, 0, 0};
    for (u32 y = 0; y < image->height; y++) {
        for (u32 x = 0; x < image->width; x++, pixel++) {
            vec4 steps = abs(*pixel - pixel[x ? -1 : 0]) + abs(*pixel - *(pixel - (y ? image->width : 0)));
            if (steps.x + steps.y + steps.z + steps.w == 0) continue;
            region = (Region){min(region.left, x), min(region.top, y), max(region.right, x + 1), y + 1};
        }
    }
    return region.right
               ? (Region){region.left - min(region.left, (u32)MARGIN), region.top - min(region.top, (u32)MARGIN),
                          min(region.right + MARGIN, image->width), min(region.bottom + MARGIN, image->height)}
               : (Region){};
}

typedef struct {
    const Image *color, *albedo, *normal;
    const Image *subject; /* only where this has detail is anything denoised */
    OIDNQuality quality;
} Denoising;

static void share(OIDNFilter filter, const char *name, const Image *image, Region region) {
    oidn.SetSharedFilterImage(
        filter, name, image->pixels, OIDN_FORMAT_FLOAT3, region.right - region.left, region.bottom - region.top,
        ((size_t)region.top * image->width + region.left) * sizeof(vec4), sizeof(vec4), image->width * sizeof(vec4));
}

static bool run_filter(OIDNDevice device, const Denoising *work, Region region, const Image *result, Error *error) {
    oidn.SetDeviceInt(device, "numThreads", (int)parallel_thread_count());
    oidn.SetDeviceBool(device, "setAffinity", false);
    oidn.CommitDevice(device);
    if (!check(device, error)) return false;
    OIDNFilter filter = oidn.NewFilter(device, "RT");
    share(filter, "color", work->color, region);
    share(filter, "albedo", work->albedo, region);
    share(filter, "normal", work->normal, region);
    share(filter, "output", result, region);
    oidn.SetFilterBool(filter, "hdr", true);
    oidn.SetFilterInt(filter, "quality", (int)work->quality);
    oidn.CommitFilter(filter);
    oidn.ExecuteFilter(filter);
    bool ok = check(device, error);
    if (filter) oidn.ReleaseFilter(filter);
    return ok;
}

static bool denoise(Denoising work, Image *result, Error *error) {
    *result = (Image){};
    u32 width = work.color->width, height = work.color->height;
    if (work.albedo->width != width || work.albedo->height != height || work.normal->width != width ||
        work.normal->height != height)
        return FAIL(error, ERROR_ARGUMENT, "Open Image Denoise needs albedo and normal guides of the picture's size.");
    if (!oidn_load(error) || !image_copy(work.color, result, error)) return false;
    Region region = find_detail(work.subject);
    if (!region.right) return true;
    OIDNDevice device = oidn.NewDevice(OIDN_DEVICE_TYPE_CPU);
    bool ok = check(device, error) && run_filter(device, &work, region, result, error);
    if (device) oidn.ReleaseDevice(device);
    if (!ok) image_free(result);
    return ok;
}

bool oidn_denoise(const Image *color, const Image *albedo, const Image *normal, Image *result, Error *error) {
    return denoise((Denoising){color, albedo, normal, color, OIDN_QUALITY_HIGH}, result, error);
}

bool oidn_denoise_quickly(const Image *color, const Image *albedo, const Image *normal, Image *result, Error *error) {
    return denoise((Denoising){color, albedo, normal, color, OIDN_QUALITY_FAST}, result, error);
}

/* The nearest value within the range of the pixels round this one, so that a flat area stays exactly as it is. */
static vec4 clamp_to_neighbours(vec4 value, const Image *image, size_t index) {
    enum { REACH = 2 };
    i32 x = (i32)(index % image->width), y = (i32)(index / image->width);
    vec4 low = vec4(INFINITY), high = vec4(-INFINITY);
    for (i32 row = max(y - REACH, 0); row <= min(y + REACH, (i32)image->height - 1); row++)
        for (i32 column = max(x - REACH, 0); column <= min(x + REACH, (i32)image->width - 1); column++) {
            vec4 neighbour = ((const vec4 *)image->pixels)[(size_t)row * image->width + (size_t)column];
            low = min(low, neighbour);
            high = max(high, neighbour);
        }
    return clamp(value, low, high);
}

/* The result's foreground comes as the whole denoised picture. Taking the backdrop out of that keeps edges right. */
static void separate_foreground(const Composite *noisy, const Image *transmission, Composite *result) {
    for (size_t i = 0; i < image_pixel_count(&noisy->transmission); i++) {
        CompositePixel before = composite_pixel(noisy, i), after = composite_pixel(result, i);
        f32 coverage = before.foreground.w;
        bool is_opaque = coverage >= 1 && max_component(before.transmission) == 0;
        vec3 passed = is_opaque ? vec3(0) : after.transmission;
        if (!is_opaque && length(passed - before.transmission) > 0)
            passed = clamp_to_neighbours(vec4(passed, 1), transmission, i).xyz;
        vec4 foreground =
            vec4(max(after.foreground.xyz - passed * after.background, vec3(0)), max(coverage, 1 - average(passed)));
        image_set_pixel(&result->transmission, i, vec4(passed, 1));
        image_set_pixel(&result->foreground, i, coverage > 0 ? foreground : vec4(0));
    }
}

bool oidn_denoise_composite(const Composite *noisy, const Image *albedo, const Image *normal, Composite *result,
                            Error *error) {
    *result = (Composite){.mode = noisy->mode};
    if (!noisy->transmission.pixels)
        return oidn_denoise(&noisy->foreground, albedo, normal, &result->foreground, error);
    bool has_background = noisy->mode != OVER_ALPHA;
    Image whole = {}, transmission = {};
    bool ok = image_copy(&noisy->transmission, &transmission, error);
    for (size_t i = 0; ok && i < image_pixel_count(&transmission); i++)
        image_set_pixel(&transmission, i, vec4(composite_pixel(noisy, i).transmission, 1));
    ok = ok &&
         (!has_background ||
          (composite_linear(noisy, &whole, error) && image_copy(&noisy->background, &result->background, error))) &&
         denoise((Denoising){has_background ? &whole : &noisy->foreground, albedo, normal, &noisy->foreground,
                             OIDN_QUALITY_HIGH},
                 &result->foreground, error) &&
         oidn_denoise(&transmission, albedo, normal, &result->transmission, error);
    if (ok) separate_foreground(noisy, &transmission, result);
    image_free(&whole);
    image_free(&transmission);
    if (!ok) composite_free(result);
    return ok;
}

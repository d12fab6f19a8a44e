#include "session/oidn.h"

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

static void share(OIDNFilter filter, const char *name, const Image *image) {
    oidn.SetSharedFilterImage(filter, name, image->pixels, OIDN_FORMAT_FLOAT3, image->width, image->height, 0,
                              4 * sizeof(float), 0);
}

static bool run_filter(OIDNDevice device, const Image *color, const Image *albedo, const Image *normal,
                       const Image *result, Error *error) {
    oidn.SetDeviceInt(device, "numThreads", (int)parallel_thread_count());
    oidn.SetDeviceBool(device, "setAffinity", false);
    oidn.CommitDevice(device);
    if (!check(device, error)) return false;
    OIDNFilter filter = oidn.NewFilter(device, "RT");
    share(filter, "color", color);
    share(filter, "albedo", albedo);
    share(filter, "normal", normal);
    share(filter, "output", result);
    oidn.SetFilterBool(filter, "hdr", true);
    oidn.CommitFilter(filter);
    oidn.ExecuteFilter(filter);
    bool ok = check(device, error);
    if (filter) oidn.ReleaseFilter(filter);
    return ok;
}

bool oidn_denoise(const Image *color, const Image *albedo, const Image *normal, Image *result, Error *error) {
    *result = (Image){};
    if (albedo->width != color->width || albedo->height != color->height || normal->width != color->width ||
        normal->height != color->height)
        return FAIL(error, ERROR_ARGUMENT, "Open Image Denoise needs albedo and normal guides of the picture's size.");
    if (!oidn_load(error)) return false;
    OIDNDevice device = oidn.NewDevice(OIDN_DEVICE_TYPE_CPU);
    bool ok = check(device, error) && image_copy(color, result, error) &&
              run_filter(device, color, albedo, normal, result, error);
    if (device) oidn.ReleaseDevice(device);
    if (!ok) image_free(result);
    return ok;
}

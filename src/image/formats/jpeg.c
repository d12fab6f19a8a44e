/* JPEG, through libjpeg-turbo. */
#include "base/memory.h"
#include "image/codec.h"

#include <turbojpeg.h>

enum { SCAN_LIMIT = 500, QUALITY = 95 };

/* Stray bytes and the like are harmless and common; missing data is not. */
static bool check(tjhandle codec, int result, Error *error) {
    if (result == 0) return true;
    const char *cause = tj3GetErrorStr(codec);
    if (tj3GetErrorCode(codec) == TJERR_WARNING && !strcasestr(cause, "premature end")) return true;
    return FAIL(error, ERROR_FORMAT, "The JPEG data is damaged: %s.", cause);
}

/* Adobe's programs, which make nearly all CMYK files, store the inks inverted. */
static void inks_to_rgba(Image *image) {
    uint8_t *pixel = image->pixels;
    for (size_t i = 0; i < image_pixel_count(image); i++, pixel += 4) {
        for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

static bool decompress(tjhandle codec, const uint8_t *data, size_t size, Image *image, Error *error) {
    tj3Set(codec, TJPARAM_SCANLIMIT, SCAN_LIMIT);
    if (!check(codec, tj3DecompressHeader(codec, data, size), error)) return false;
    int width = tj3Get(codec, TJPARAM_JPEGWIDTH), height = tj3Get(codec, TJPARAM_JPEGHEIGHT);
    if (width < 1 || height < 1) return FAIL(error, ERROR_FORMAT, "The JPEG data holds no picture.");
    int space = tj3Get(codec, TJPARAM_COLORSPACE);
    bool inks = space == TJCS_CMYK || space == TJCS_YCCK;
    if (!image_create(image, (uint32_t)width, (uint32_t)height, PIXEL_RGBA8, error) ||
        !check(codec, tj3Decompress8(codec, data, size, image->pixels, 0, inks ? TJPF_CMYK : TJPF_RGBA), error))
        return false;
    if (inks) inks_to_rgba(image);
    return true;
}

static tjhandle start(int kind, Error *error) {
    tjhandle codec = tj3Init(kind);
    if (!codec) error_set(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libjpeg-turbo.");
    return codec;
}

bool decode_jpeg(const uint8_t *data, size_t size, Image *image, ImageNotes *, Error *error) {
    tjhandle codec = start(TJINIT_DECOMPRESS, error);
    bool ok = codec && decompress(codec, data, size, image, error);
    tj3Destroy(codec);
    return ok;
}

bool encode_jpeg(const Image *image, Bytes *bytes, Error *error) {
    int width = (int)image->width, height = (int)image->height;
    bytes->size = tj3JPEGBufSize(width, height, TJSAMP_444);
    tjhandle codec = ALLOCATE(bytes->at, bytes->size + 1, error) ? start(TJINIT_COMPRESS, error) : NULL;
    if (!codec) return false;
    tj3Set(codec, TJPARAM_QUALITY, QUALITY);
    tj3Set(codec, TJPARAM_SUBSAMP, TJSAMP_444);
    tj3Set(codec, TJPARAM_NOREALLOC, 1);
    bool ok = tj3Compress8(codec, image->pixels, width, 0, height, TJPF_RGBA, &bytes->at, &bytes->size) == 0 ||
              FAIL(error, ERROR_FILE, "JPEG compression failed: %s.", tj3GetErrorStr(codec));
    tj3Destroy(codec);
    return ok;
}

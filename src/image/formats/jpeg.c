/* JPEG, through libjpeg-turbo. */
#include "base/memory.h"
#include "image/formats/metadata.h"

#include <turbojpeg.h>

enum { SCAN_LIMIT = 500, QUALITY = 95 };

/* Stray bytes and the like are harmless and common; missing data is not. */
static bool check(tjhandle codec, int result, Error *error) {
    if (result == 0) return true;
    const char *cause = tj3GetErrorStr(codec);
    if (tj3GetErrorCode(codec) == TJERR_WARNING && !strcasestr(cause, "premature end")) return true;
    return FAIL(error, ERROR_FORMAT, "The JPEG data is damaged: %s.", cause);
}

static void note_exif_segment(const uint8_t *data, size_t size, ImageNotes *notes) {
    enum { MARKER = 0xff, APP1 = 0xe1, START_OF_SCAN = 0xda, HEAD_SIZE = 4 };
    static const char signature[] = "Exif\0";
    for (size_t at = 2; at + HEAD_SIZE <= size && data[at] == MARKER && data[at + 1] != START_OF_SCAN;) {
        size_t start = at + HEAD_SIZE + sizeof signature, end = at + 2 + ((size_t)data[at + 2] << 8 | data[at + 3]);
        if (data[at + 1] == APP1 && start <= end && end <= size &&
            !memcmp(data + at + HEAD_SIZE, signature, sizeof signature))
            note_exif(data + start, end - start, notes);
        at = end;
    }
}

/* Samples of any precision fill the range of the image's format. Adobe's programs, which make nearly all CMYK files,
 * store the inks inverted. */
static void scale_samples(Image *image, int precision, bool inks) {
    f32 gain = f32(image->format == PIXEL_RGBA16 ? UINT16_MAX : UINT8_MAX) / f32((1 << precision) - 1);
    for (size_t i = 0; (inks || gain != 1) && i < image_pixel_count(image); i++) {
        vec4 pixel = image_pixel(image, i) * gain;
        image_set_pixel(image, i, inks ? 1.0f - pixel : pixel);
    }
}

static bool decompress(tjhandle codec, const uint8_t *data, size_t size, Image *image, ImageNotes *notes,
                       Error *error) {
    enum { ONLY_THE_PROFILE = 4 };
    tj3Set(codec, TJPARAM_SCANLIMIT, SCAN_LIMIT);
    tj3Set(codec, TJPARAM_SAVEMARKERS, ONLY_THE_PROFILE);
    if (!check(codec, tj3DecompressHeader(codec, data, size), error)) return false;
    int width = tj3Get(codec, TJPARAM_JPEGWIDTH), height = tj3Get(codec, TJPARAM_JPEGHEIGHT);
    if (width < 1 || height < 1) return FAIL(error, ERROR_FORMAT, "The JPEG data holds no picture.");
    int space = tj3Get(codec, TJPARAM_COLORSPACE), precision = tj3Get(codec, TJPARAM_PRECISION);
    bool inks = space == TJCS_CMYK || space == TJCS_YCCK;
    int layout = inks ? TJPF_CMYK : TJPF_RGBA;
    if (!image_create(image, (uint32_t)width, (uint32_t)height, precision > 8 ? PIXEL_RGBA16 : PIXEL_RGBA8, error) ||
        !check(codec,
               precision <= 8    ? tj3Decompress8(codec, data, size, image->pixels, 0, layout)
               : precision <= 12 ? tj3Decompress12(codec, data, size, image->pixels, 0, layout)
                                 : tj3Decompress16(codec, data, size, image->pixels, 0, layout),
               error))
        return false;
    scale_samples(image, precision, inks);
    uint8_t *profile = NULL;
    size_t profile_size = 0;
    tj3GetICCProfile(codec, &profile, &profile_size);
    if (inks)
        inks_to_rgb(image, profile, profile_size, notes);
    else
        note_profile(profile, profile_size, notes);
    tj3Free(profile);
    note_exif_segment(data, size, notes);
    return true;
}

static tjhandle start(int kind, Error *error) {
    tjhandle codec = tj3Init(kind);
    if (!codec) error_set(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libjpeg-turbo.");
    return codec;
}

bool decode_jpeg(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    tjhandle codec = start(TJINIT_DECOMPRESS, error);
    bool ok = codec && decompress(codec, data, size, image, notes, error);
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

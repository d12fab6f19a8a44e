#include "image/formats/metadata.h"

#include "base/memory.h"
#include "image/encodings.h"

#include <lcms2.h>

void convert_primaries(Image *image, Primaries primaries, ImageNotes *notes) {
    if (primaries_are_equal(primaries, REC709_PRIMARIES)) return;
    Transform to_rec709;
    notes->converted = primaries_to_rec709(primaries, &to_rec709) && transform_invert(to_rec709, &notes->to_stored);
    if (notes->converted)
        image_transform_colors(image, to_rec709);
    else
        warnings_add(&notes->omissions, "Its chromaticities span no colour space, and are ignored.");
}

void note_code_points(unsigned primaries, unsigned transfer, ImageNotes *notes) {
    for (const Encoding *encoding = encodings; encoding->name; encoding++)
        if (encoding->primaries_code == primaries && encoding->transfer_code == transfer && *notes->color_tag)
            NOTE_COLOR_SPACE(notes, encoding->name);
}

static cmsHPROFILE open_profile(const void *profile, size_t size) {
    return profile && size <= UINT32_MAX ? cmsOpenProfileFromMem(profile, (cmsUInt32Number)size) : NULL;
}

/* NULL if the profile is not one for pixels of `format`. */
static cmsHTRANSFORM transform_to_srgb(cmsHPROFILE profile, cmsUInt32Number format, cmsUInt32Number srgb_format,
                                       cmsUInt32Number flags) {
    cmsHPROFILE srgb = profile ? cmsCreate_sRGBProfile() : NULL;
    if (!srgb) return NULL;
    cmsHTRANSFORM transform = cmsCreateTransform(profile, format, srgb, srgb_format, INTENT_RELATIVE_COLORIMETRIC,
                                                 flags | cmsFLAGS_BLACKPOINTCOMPENSATION);
    cmsCloseProfile(srgb);
    return transform;
}

static bool acts_like_srgb(cmsHPROFILE profile) {
    enum { TOLERANCE = 2 };
    static const uint8_t probes[][3] = {{32, 32, 32}, {128, 128, 128}, {200, 60, 60}, {60, 200, 60}, {60, 60, 200}};
    bool grey = cmsGetColorSpace(profile) == cmsSigGrayData;
    cmsHTRANSFORM transform =
        transform_to_srgb(profile, grey ? TYPE_GRAY_8 : TYPE_RGB_8, TYPE_RGB_8, cmsFLAGS_NOOPTIMIZE);
    if (!transform) return false;
    bool alike = true;
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        uint8_t shown[3] = {};
        cmsDoTransform(transform, probes[i], shown, 1);
        for (int c = 0; c < 3; c++) alike &= abs(shown[c] - probes[i][grey ? 0 : c]) <= TOLERANCE;
    }
    cmsDeleteTransform(transform);
    return alike;
}

void note_profile(const void *profile, size_t size, ImageNotes *notes) {
    cmsHPROFILE opened = open_profile(profile, size);
    if (!opened) return;
    char name[64] = "";
    cmsGetProfileInfoASCII(opened, cmsInfoDescription, "en", "US", name, sizeof name);
    if (!acts_like_srgb(opened)) NOTE_COLOR_TAG(notes, "ICC profile \"%s\"", name);
    if (strstr(name, "Display P3")) NOTE_COLOR_SPACE(notes, "srgb_p3d65_scene");
    if (strstr(name, "Adobe RGB")) NOTE_COLOR_SPACE(notes, "g22_adobergb_scene");
    cmsCloseProfile(opened);
}

void inks_to_rgb(Image *image, const void *profile, size_t size, ImageNotes *notes) {
    bool wide = image->format == PIXEL_RGBA16;
    cmsHPROFILE opened = open_profile(profile, size);
    cmsHTRANSFORM transform =
        transform_to_srgb(opened, wide ? TYPE_CMYK_16 : TYPE_CMYK_8, wide ? TYPE_RGBA_16 : TYPE_RGBA_8, 0);
    if (transform)
        cmsDoTransform(transform, image->pixels, image->pixels, (cmsUInt32Number)image_pixel_count(image));
    else
        warnings_add(&notes->omissions, "It is CMYK with no ICC profile, so its colours are approximate.");
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        vec4 pixel = image_pixel(image, i);
        image_set_pixel(image, i, vec4(transform ? pixel.xyz : (1.0f - pixel.xyz) * (1.0f - pixel.w), 1.0f));
    }
    if (transform) cmsDeleteTransform(transform);
    if (opened) cmsCloseProfile(opened);
}

void unpremultiply_codes(Image *image) {
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        vec4 pixel = image_pixel(image, i);
        if (pixel.w > 0) image_set_pixel(image, i, vec4(pixel.xyz / pixel.w, pixel.w));
    }
}

static uint32_t read_exif_number(const uint8_t *exif, size_t at, size_t bytes) {
    uint32_t number = (uint32_t)read_little(exif + at, bytes);
    return exif[0] == 'M' ? __builtin_bswap32(number) >> (32 - 8 * bytes) : number;
}

void note_exif(const uint8_t *exif, size_t size, ImageNotes *notes) {
    enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, VALUE_AT = 8, ORIENTATION_TAG = 274 };
    size_t directory = size >= HEADER_SIZE ? read_exif_number(exif, 4, 4) : size;
    if (directory + 2 > size) return;
    size_t count = read_exif_number(exif, directory, 2);
    for (size_t entry = directory + 2; count-- && entry + ENTRY_SIZE <= size; entry += ENTRY_SIZE) {
        uint32_t value = read_exif_number(exif, entry + VALUE_AT, 2);
        if (read_exif_number(exif, entry, 2) == ORIENTATION_TAG && value > 1)
            warnings_add(&notes->omissions, "Its Exif orientation (%u) is ignored, as modelling programs ignore it.",
                         value);
    }
}

bool reorient(Image *image, Orientation orientation, Error *error) {
    if (!orientation.transposed && !orientation.right_to_left && !orientation.bottom_up) return true;
    Image turned;
    if (!image_create(&turned, orientation.transposed ? image->height : image->width,
                      orientation.transposed ? image->width : image->height, image->format, error))
        return false;
    size_t bytes = pixel_format_bytes(image->format);
    for (size_t y = 0; y < turned.height; y++)
        for (size_t x = 0; x < turned.width; x++) {
            size_t across = orientation.right_to_left ? turned.width - 1 - x : x;
            size_t down = orientation.bottom_up ? turned.height - 1 - y : y;
            size_t stored = orientation.transposed ? across * image->width + down : down * image->width + across;
            memcpy((uint8_t *)turned.pixels + (y * turned.width + x) * bytes,
                   (const uint8_t *)image->pixels + stored * bytes, bytes);
        }
    image_free(image);
    *image = turned;
    return true;
}

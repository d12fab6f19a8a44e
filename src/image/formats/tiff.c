/* TIFF and BigTIFF, through libtiff: the first picture of a file. Grey, RGB, palette and CMYK samples keep their
 * depth; the rarer colour models go through libtiff's own conversion to 8 bits. */
#include "base/memory.h"
#include "image/formats/metadata.h"

#include <float.h>
#include <tiffio.h>

enum { SAMPLE_LIMIT = 64 }; /* in one pixel */
static constexpr tmsize_t CHUNK_BYTE_LIMIT = (tmsize_t)4 << 30;

typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t position;
    char cause[256]; /* of libtiff's first error */
} Input;

typedef struct {
    TIFF *tiff;
    const Input *input;
    uint32_t width, height;
    uint16_t bits, samples, sample_format, photometric, orientation;
    bool planar;
    uint32_t color_count;   /* the samples of a pixel that come before alpha */
    uint32_t chunk_size[2]; /* of a tile or a strip */
} Reader;

static tmsize_t on_read(thandle_t handle, void *buffer, tmsize_t wanted) {
    Input *input = handle;
    if (wanted < 0 || input->position >= input->size) return 0;
    size_t left = input->size - input->position, count = (size_t)wanted < left ? (size_t)wanted : left;
    memcpy(buffer, input->data + input->position, count);
    input->position += count;
    return (tmsize_t)count;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
    Input *input = handle;
    return input->position = offset + (whence == SEEK_CUR ? input->position : whence == SEEK_END ? input->size : 0);
}

static tmsize_t on_write(thandle_t, void *, tmsize_t) { return 0; }
static int on_close(thandle_t) { return 0; }
static toff_t on_size(thandle_t handle) { return ((const Input *)handle)->size; }
static int on_warning(TIFF *, void *, const char *, const char *, va_list) { return 1; }

__attribute__((format(printf, 4, 0))) static int on_error(TIFF *, void *handle, const char *, const char *format,
                                                          va_list arguments) {
    Input *input = handle;
    if (!*input->cause) vsnprintf(input->cause, sizeof input->cause, format, arguments);
    return 1;
}

static bool fail_with_cause(const Input *input, Error *error) {
    return FAIL(error, ERROR_FORMAT, "The TIFF data is damaged or cut short: %s.",
                *input->cause ? input->cause : "pixels are missing");
}

static uint16_t short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* 0 for a colour model that libtiff has to convert. */
static uint32_t count_colors(uint16_t photometric) {
    switch (photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE: return 1;
    case PHOTOMETRIC_RGB: return 3;
    case PHOTOMETRIC_SEPARATED: return 4;
    default: return 0;
    }
}

static bool read_layout(Reader *reader, Error *error) {
    TIFF *tiff = reader->tiff;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &reader->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &reader->height);
    reader->bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE);
    reader->samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
    reader->sample_format = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    reader->orientation = short_field(tiff, TIFFTAG_ORIENTATION);
    reader->planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &reader->photometric))
        reader->photometric = reader->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    uint16_t compression = short_field(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured(compression))
        return FAIL(error, ERROR_UNSUPPORTED, "TIFF compression %u is not supported.", compression);
    if (reader->photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !reader->planar &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        reader->photometric = PHOTOMETRIC_RGB;
    reader->color_count = count_colors(reader->photometric);
    reader->chunk_size[0] = reader->width;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &reader->chunk_size[0]);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &reader->chunk_size[1]);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &reader->chunk_size[1]);
        reader->chunk_size[1] = min(reader->chunk_size[1], reader->height);
    }
    return check_image_size(reader->width, reader->height, error) &&
           (check_image_size(reader->chunk_size[0], reader->chunk_size[1], error) || FAIL_WITHIN(error, "a tile"));
}

static bool choose_format(const Reader *reader, PixelFormat *format, Error *error) {
    uint32_t bits = reader->bits;
    bool floats = reader->sample_format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64) &&
                  reader->photometric <= PHOTOMETRIC_RGB;
    bool codes = (reader->sample_format == SAMPLEFORMAT_UINT || reader->sample_format == SAMPLEFORMAT_VOID) &&
                 ((bits >= 1 && bits <= 16) || (bits == 32 && reader->photometric != PHOTOMETRIC_PALETTE));
    *format = floats ? PIXEL_RGBA32F : bits > 8 ? PIXEL_RGBA16 : PIXEL_RGBA8;
    return ((floats || codes) && reader->samples >= reader->color_count && reader->samples <= SAMPLE_LIMIT) ||
           FAIL(error, ERROR_UNSUPPORTED,
                "TIFF pixels of %u samples, each of %u bits in sample format %u, are not supported.", reader->samples,
                bits, reader->sample_format);
}

/* libtiff has put whole bytes in our order. Other depths are packed from the most significant bit. */
static f32 read_sample(const Reader *reader, const uint8_t *row, size_t index) {
    size_t bits = reader->bits, first_bit = index * bits;
    if (bits == 8) return f32(row[index]) / UINT8_MAX;
    uint64_t code = 0;
    if (bits % 8 == 0) code = read_little(row + first_bit / 8, bits / 8);
    for (size_t bit = first_bit; bits % 8 && bit < first_bit + bits; bit++)
        code = code << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    if (reader->sample_format != SAMPLEFORMAT_IEEEFP) return f32(code) / f32(((uint64_t)1 << bits) - 1);
    if (bits < 64) return bits == 16 ? unpackHalf2x16((u32)code).x : uintBitsToFloat((u32)code);
    double number;
    memcpy(&number, &code, sizeof number);
    return f32(fmin(fmax(number, -FLT_MAX), FLT_MAX));
}

/* Puts a pixel's first four samples, or the one of `plane`, into the components of the same number. */
static void copy_chunk(const Reader *reader, const uint8_t *chunk, size_t row_bytes, uvec2 corner, uint32_t plane,
                       Image *image) {
    uint32_t stride = reader->planar ? 1 : reader->samples;
    for (size_t y = 0; y < min(reader->chunk_size[1], reader->height - corner.y); y++)
        for (size_t x = 0; x < min(reader->chunk_size[0], reader->width - corner.x); x++) {
            size_t index = (corner.y + y) * reader->width + corner.x + x;
            vec4 pixel = plane ? image_pixel(image, index) : vec4(0, 0, 0, 1);
            for (uint32_t c = 0; c < min(stride, 4u); c++)
                pixel[plane + c] = read_sample(reader, chunk + y * row_bytes, x * stride + c);
            image_set_pixel(image, index, pixel);
        }
}

static bool read_samples(const Reader *reader, Image *image, Error *error) {
    TIFF *tiff = reader->tiff;
    size_t row_bytes = ((size_t)reader->chunk_size[0] * (reader->planar ? 1 : reader->samples) * reader->bits + 7) / 8;
    tmsize_t bytes = (tmsize_t)(row_bytes * reader->chunk_size[1]);
    if (bytes > CHUNK_BYTE_LIMIT) return FAIL(error, ERROR_LIMIT, "A TIFF strip or tile is past the limit of 4 GiB.");
    uint8_t *chunk;
    bool ok = ALLOCATE(chunk, (size_t)bytes, error);
    for (uint32_t plane = 0; plane < (reader->planar ? min((u32)reader->samples, 4u) : 1); plane++)
        for (uint32_t y = 0; y < reader->height; y += reader->chunk_size[1])
            for (uint32_t x = 0; ok && x < reader->width; x += reader->chunk_size[0]) {
                tmsize_t got =
                    TIFFIsTiled(tiff)
                        ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, (uint16_t)plane), chunk, bytes)
                        : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, (uint16_t)plane), chunk, bytes);
                ok = got >= (tmsize_t)(row_bytes * min(reader->chunk_size[1], reader->height - y)) ||
                     fail_with_cause(reader->input, error);
                if (ok) copy_chunk(reader, chunk, row_bytes, uvec2(x, y), plane, image);
            }
    free(chunk);
    return ok;
}

/* Makes a colour of the first component, and alpha of the second. */
static bool expand_single_color(const Reader *reader, Image *image, Error *error) {
    uint16_t *palette[3] = {};
    if (reader->photometric == PHOTOMETRIC_PALETTE &&
        !TIFFGetField(reader->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return FAIL(error, ERROR_FORMAT, "The TIFF image lacks its palette.");
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        vec4 stored = image_pixel(image, i);
        vec3 color = vec3(reader->photometric == PHOTOMETRIC_MINISWHITE ? 1 - stored.x : stored.x);
        for (int c = 0; palette[0] && c < 3; c++)
            color[c] = f32(palette[c][u32(stored.x * f32((1u << reader->bits) - 1) + 0.5f)]) / UINT16_MAX;
        image_set_pixel(image, i, vec4(color, reader->samples > 1 ? stored.y : 1));
    }
    return true;
}

static bool read_at_full_depth(const Reader *reader, Image *image, ImageNotes *notes, Error *error) {
    PixelFormat format;
    if (!choose_format(reader, &format, error) || !image_create(image, reader->width, reader->height, format, error) ||
        !read_samples(reader, image, error) || (reader->color_count == 1 && !expand_single_color(reader, image, error)))
        return false;
    uint32_t profile_size = 0, kept = min(reader->color_count + 1, 4u);
    const void *profile = NULL;
    TIFFGetField(reader->tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile);
    if (reader->photometric == PHOTOMETRIC_SEPARATED)
        inks_to_rgb(image, profile, profile_size, notes);
    else if (format != PIXEL_RGBA32F)
        note_profile(profile, profile_size, notes);
    if (reader->samples > kept)
        warnings_add(&notes->omissions, "Only %u of its %u channels are read.", kept, reader->samples);
    if (format == PIXEL_RGBA16 && reader->bits > 16)
        warnings_add(&notes->omissions, "Its 32-bit whole numbers are rounded to 16 bits.");
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(reader->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    bool associated = extra_count && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    notes->premultiplied = associated && format == PIXEL_RGBA32F;
    if (associated && !notes->premultiplied) unpremultiply_codes(image);
    return true;
}

static bool read_converted(const Reader *reader, Image *image, ImageNotes *notes, Error *error) {
    char cause[1024];
    if (!TIFFRGBAImageOK(reader->tiff, cause))
        return FAIL(error, ERROR_UNSUPPORTED, "This kind of TIFF is not supported: %s.", cause);
    if (reader->photometric != PHOTOMETRIC_YCBCR)
        warnings_add(&notes->omissions, "Its Lab or LogLuv colours are approximated by 8-bit RGB.");
    return image_create(image, reader->width, reader->height, PIXEL_RGBA8, error) &&
           (TIFFReadRGBAImageOriented(reader->tiff, reader->width, reader->height, image->pixels, reader->orientation,
                                      true) ||
            fail_with_cause(reader->input, error));
}

static Orientation orientation_of(uint16_t tag) {
    return (Orientation){.transposed = tag >= ORIENTATION_LEFTTOP,
                         .right_to_left = tag == ORIENTATION_TOPRIGHT || tag == ORIENTATION_BOTRIGHT ||
                                          tag == ORIENTATION_RIGHTTOP || tag == ORIENTATION_RIGHTBOT,
                         .bottom_up =
                             tag == ORIENTATION_BOTRIGHT || tag == ORIENTATION_BOTLEFT || tag >= ORIENTATION_RIGHTBOT};
}

/* A smaller picture is a mip level or a thumbnail. */
static void note_further_pages(const Reader *reader, ImageNotes *notes) {
    uint32_t width = 0;
    if (TIFFReadDirectory(reader->tiff) && TIFFGetField(reader->tiff, TIFFTAG_IMAGEWIDTH, &width) &&
        width >= reader->width)
        warnings_add(&notes->omissions, "Only the first of its pages is read.");
}

bool decode_tiff(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    Input input = {.data = data, .size = size};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libtiff.");
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, &input);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, CHUNK_BYTE_LIMIT);
    Reader reader = {.tiff = TIFFClientOpenExt("image", "rm", &input, on_read, on_write, on_seek, on_close, on_size,
                                               NULL, NULL, options),
                     .input = &input};
    TIFFOpenOptionsFree(options);
    if (!reader.tiff) return fail_with_cause(&input, error);
    bool ok = read_layout(&reader, error) &&
              (reader.color_count ? read_at_full_depth : read_converted)(&reader, image, notes, error) &&
              reorient(image, orientation_of(reader.orientation), error);
    if (ok) note_further_pages(&reader, notes);
    TIFFClose(reader.tiff);
    return ok;
}

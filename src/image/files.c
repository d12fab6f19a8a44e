/* Picks the reader by content and the writer by suffix. */
#include "base/memory.h"
#include "image/codec.h"

static const struct {
    const char *signature;
    Decoder *decode;
} readers[] = {
    {"\x89PNG", decode_png}, {"\xff\xd8\xff", decode_jpeg},
    {"RIFF", decode_webp},   {"BM", decode_bmp},
    {"#?", decode_hdr},      {"PF", decode_pfm},
    {"Pf", decode_pfm},      {"v/1\x01", decode_exr},
    {"DDS ", decode_dds},    {"\xabKTX ", decode_ktx2},
    {"II*", decode_tiff},    {"II+", decode_tiff},
    {"MM", decode_tiff},
};

typedef struct {
    const char *suffix;
    PixelFormat format;
    Encoder *encode;
} Writer;

static const Writer writers[] = {
    {".png", PIXEL_RGBA8, encode_png},   {".jpg", PIXEL_RGBA8, encode_jpeg},  {".jpeg", PIXEL_RGBA8, encode_jpeg},
    {".exr", PIXEL_RGBA32F, encode_exr}, {".pfm", PIXEL_RGBA32F, encode_pfm}, {".hdr", PIXEL_RGBA32F, encode_hdr},
    {".webp", PIXEL_RGBA8, encode_webp},
};

static Decoder *find_decoder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        size_t length = strlen(readers[i].signature);
        if (size >= length && memcmp(data, readers[i].signature, length) == 0) return readers[i].decode;
    }
    return looks_like_tga(data, size) ? decode_tga : looks_like_ies(data, size) ? decode_ies : NULL;
}

bool image_decode_noting(const void *data, size_t size, const char *name, Image *image, ImageNotes *notes,
                         Error *error) {
    *image = (Image){};
    Decoder *decode = find_decoder(data, size);
    if (!decode && path_has_suffix(name, ".ies")) decode = decode_ies; /* which says what the profile lacks */
    if (!decode)
        return FAIL(error, ERROR_FORMAT,
                    "%s: This is not a PNG, JPEG, WebP, TIFF, TGA, BMP, HDR, PFM, EXR, DDS or KTX2 image.", name);
    if (decode(data, size, image, notes, error)) return true;
    image_free(image);
    return FAIL_WITHIN(error, "%s", name);
}

bool image_read_noting(const char *path, const Roots *roots, Image *image, ImageNotes *notes, Error *error) {
    *image = (Image){};
    Bytes bytes;
    bool ok = file_read(path, roots, IMAGE_FILE_LIMIT, &bytes, error) &&
              image_decode_noting(bytes.at, bytes.size, path, image, notes, error);
    free(bytes.at);
    return ok;
}

bool image_decode(const void *data, size_t size, const char *name, Image *image, Error *error) {
    ImageNotes notes = {};
    bool ok = image_decode_noting(data, size, name, image, &notes, error);
    warnings_free(&notes.omissions);
    return ok;
}

bool image_read(const char *path, const Roots *roots, Image *image, Error *error) {
    ImageNotes notes = {};
    bool ok = image_read_noting(path, roots, image, &notes, error);
    warnings_free(&notes.omissions);
    return ok;
}

static const Writer *find_writer(const char *path, Error *error) {
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (path_has_suffix(path, writers[i].suffix)) return &writers[i];
    error_set(error, ERROR_ARGUMENT, "Cannot write %s: the name must end in .png, .jpg, .webp, .exr, .pfm or .hdr.",
              path);
    return NULL;
}

bool image_format_for(const char *path, PixelFormat *format, Error *error) {
    const Writer *writer = find_writer(path, error);
    if (writer) *format = writer->format;
    return writer != NULL;
}

bool image_encode(const char *name, const Image *image, Bytes *bytes, Error *error) {
    *bytes = (Bytes){};
    const Writer *writer = find_writer(name, error);
    if (!writer) return false;
    bool is_wide_png = writer->encode == encode_png && image->format == PIXEL_RGBA16;
    if ((image->format != writer->format && !is_wide_png) || !image->pixels)
        return FAIL(error, ERROR_ARGUMENT, "Cannot write %s: that format takes %s pixels.", name,
                    writer->format == PIXEL_RGBA8 ? "8-bit" : "floating-point");
    if (writer->encode(image, bytes, error)) return true;
    free(bytes->at);
    *bytes = (Bytes){};
    return FAIL_WITHIN(error, "%s", name);
}

bool image_write(const char *path, const Image *image, Error *error) {
    Bytes bytes;
    bool ok = image_encode(path, image, &bytes, error) && file_write(path, bytes.at, bytes.size, error);
    free(bytes.at);
    return ok;
}

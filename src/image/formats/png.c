/* PNG. libpng reads; gamma and colour chunks are noted but not applied, as glTF asks. Writing needs one filter and one
 * call to libdeflate, which is several times as fast as libpng's search over filters with zlib. */
#include "base/memory.h"
#include "image/formats/metadata.h"

#include <libdeflate.h>
#include <png.h>

typedef struct {
    const uint8_t *at, *end;
} Input;

static void on_error(png_structp png, const char *message) {
    error_set(png_get_error_ptr(png), ERROR_FORMAT, "The PNG data is damaged: %s.", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp, const char *) {}

static void on_read(png_structp png, png_bytep buffer, size_t size) {
    Input *input = png_get_io_ptr(png);
    if (size > (size_t)(input->end - input->at)) png_error(png, "the file is cut short");
    memcpy(buffer, input->at, size);
    input->at += size;
}

/* Of several colour chunks, the specification takes the first in this order. */
static void note_color_chunks(png_structp png, png_infop info, ImageNotes *notes) {
    enum { CICP_REC709 = 1, CICP_SRGB = 13 };
    png_byte primaries_code, transfer_code, matrix_code, full_range;
    char *name;
    int compression;
    png_bytep profile;
    png_uint_32 size;
    double gamma, c[8];
    if (png_get_cICP(png, info, &primaries_code, &transfer_code, &matrix_code, &full_range)) {
        if (primaries_code != CICP_REC709 || transfer_code != CICP_SRGB || !full_range)
            NOTE_COLOR_TAG(notes, "cICP chunk (primaries %u, transfer %u)", primaries_code, transfer_code);
        if (full_range) note_code_points(primaries_code, transfer_code, notes);
    } else if (png_get_iCCP(png, info, &name, &compression, &profile, &size)) {
        note_profile(profile, size, notes);
    } else if (png_get_valid(png, info, PNG_INFO_sRGB)) {
        return;
    } else if (png_get_gAMA(png, info, &gamma) && fabs(gamma * 2.2 - 1) > 0.02) {
        NOTE_COLOR_TAG(notes, "gAMA chunk (gamma %.3g)", 1 / gamma);
        if (gamma == 1) NOTE_COLOR_SPACE(notes, "lin_rec709_scene");
    } else if (png_get_cHRM(png, info, &c[6], &c[7], &c[0], &c[1], &c[2], &c[3], &c[4], &c[5])) {
        Primaries primaries = {
            {f32(c[0]), f32(c[1])}, {f32(c[2]), f32(c[3])}, {f32(c[4]), f32(c[5])}, {f32(c[6]), f32(c[7])}};
        if (!primaries_are_equal(primaries, REC709_PRIMARIES)) NOTE_COLOR_TAG(notes, "cHRM chunk of primaries");
    }
}

static bool read_rows(png_structp png, png_infop info, Image *image, ImageNotes *notes, Error *error) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but those that hold the pixels */
    static const png_byte noted[][5] = {"cICP", "iCCP", "sRGB", "gAMA", "cHRM", "eXIf"};
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, *noted, COUNT_OF(noted));
    png_read_info(png, info);
    note_color_chunks(png, info, notes);
    png_uint_32 exif_size;
    png_bytep exif;
    if (png_get_eXIf_1(png, info, &exif_size, &exif)) note_exif(exif, exif_size, notes);
    PixelFormat format = png_get_bit_depth(png, info) == 16 ? PIXEL_RGBA16 : PIXEL_RGBA8;
    if (!image_create(image, png_get_image_width(png, info), png_get_image_height(png, info), format, error))
        return false;
    png_set_expand(png);
    png_set_swap(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, (uint8_t *)image->pixels + y * image->width * pixel_format_bytes(format), NULL);
    return true;
}

bool decode_png(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    Input input = {data, data + size};
    png_set_read_fn(png, &input, on_read);
    bool ok = info ? read_rows(png, info, image, notes, error)
                   : FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to start libpng.");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

enum { CHUNK_HEAD = 8, FILTER_UP = 2 };

/* Completes the chunk whose `size` bytes of content already lie CHUNK_HEAD bytes past the end of `bytes`. */
static void close_chunk(Bytes *bytes, const char type[4], size_t size) {
    uint8_t *chunk = bytes->at + bytes->size;
    png_save_uint_32(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    png_save_uint_32(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, chunk + 4, size + 4));
    bytes->size += CHUNK_HEAD + size + 4;
}

/* `depth` is the bytes of one channel. PNG has the high one first. */
static void filter_rows(const Image *image, size_t channels, size_t depth, uint8_t *out) {
    size_t stride = (size_t)image->width * 4 * depth;
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = (const uint8_t *)image->pixels + y * stride, *above = y ? row - stride : NULL;
        *out++ = FILTER_UP;
        for (size_t x = 0; x < stride; x += 4 * depth)
            for (size_t byte = 0; byte < channels * depth; byte++) {
                size_t at = x + (byte ^ (depth - 1));
                *out++ = (uint8_t)(row[at] - (above ? above[at] : 0));
            }
    }
}

bool encode_png(const Image *image, Bytes *bytes, Error *error) {
    size_t channels = image_is_opaque(image) ? 3 : 4, depth = image->format == PIXEL_RGBA16 ? 2 : 1;
    size_t size = (image->width * channels * depth + 1) * image->height;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(2);
    size_t bound = libdeflate_zlib_compress_bound(NULL, size);
    uint8_t *rows = NULL;
    bool ok = (compressor || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to compress a PNG.")) &&
              ALLOCATE(rows, size, error) && ALLOCATE(bytes->at, bound + 128, error);
    if (ok) {
        filter_rows(image, channels, depth, rows);
        static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
        memcpy(bytes->at, signature, sizeof signature);
        bytes->size = sizeof signature;
        uint8_t *header = bytes->at + bytes->size + CHUNK_HEAD;
        png_save_uint_32(header, image->width);
        png_save_uint_32(header + 4, image->height);
        header[8] = (uint8_t)(8 * depth); /* bits a channel */
        header[9] = channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
        close_chunk(bytes, "IHDR", 13);
        close_chunk(bytes, "IDAT",
                    libdeflate_zlib_compress(compressor, rows, size, bytes->at + bytes->size + CHUNK_HEAD, bound));
        close_chunk(bytes, "IEND", 0);
    }
    free(rows);
    libdeflate_free_compressor(compressor);
    return ok;
}

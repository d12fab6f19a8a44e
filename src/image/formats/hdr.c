/* Radiance pictures (Ward 1991): three 8-bit mantissas that share an exponent, with runs in each channel of a row. */
#include "base/memory.h"
#include "image/formats/metadata.h"
#include "image/formats/text_header.h"

enum { EXPONENT_BIAS = 128 + 8, SHORTEST_CODED_ROW = 8 };

typedef struct {
    const uint8_t *at, *end;
    uint32_t width, height; /* as stored */
    Orientation orientation;
    Primaries primaries;
    bool is_xyz;
} Reader;

/* Whether the line starts with `name`, and `count` numbers follow. `end` lies past the line's break. */
static bool read_variable(const uint8_t *line, const uint8_t *end, const char *name, size_t count, f32 *numbers) {
    if ((size_t)(end - line) < strlen(name) || memcmp(line, name, strlen(name)) != 0) return false;
    line += strlen(name);
    char word[WORD_LIMIT];
    for (size_t i = 0; i < count; i++)
        if (!read_word(&line, end, word) || !parse_float(word, &numbers[i])) return false;
    return true;
}

/* Other programs take the pixels as they are stored, whatever they were scaled by, and so do we. */
static void read_line(Reader *reader, const uint8_t *line, const uint8_t *end, ImageNotes *notes) {
    static const struct {
        const char *name;
        size_t count;
    } factors[] = {{"EXPOSURE=", 1}, {"GAMMA=", 1}, {"PIXASPECT=", 1}, {"COLORCORR=", 3}};
    f32 n[8];
    reader->is_xyz |= read_variable(line, end, "FORMAT=32-bit_rle_xyze", 0, n);
    if (read_variable(line, end, "PRIMARIES=", 8, n) && n[7] > 0) /* Photoshop writes zeros */
        reader->primaries = (Primaries){{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        if (!read_variable(line, end, factors[i].name, factors[i].count, n)) continue;
        for (size_t c = 0; c < factors[i].count; c++)
            if (n[c] != 1) warnings_add(&notes->omissions, "Its %s line is ignored.", factors[i].name);
    }
}

static bool is_axis(const char *word, char axis) {
    return (word[0] == '+' || word[0] == '-') && word[1] == axis && !word[2];
}

static bool read_header(Reader *reader, ImageNotes *notes, Error *error) {
    for (bool blank = false; !blank;) {
        const uint8_t *line = reader->at, *line_end = memchr(line, '\n', (size_t)(reader->end - line));
        if (!line_end) return FAIL_CUT_SHORT(error);
        blank = line_end == line || (line_end == line + 1 && *line == '\r');
        reader->at = line_end + 1;
        read_line(reader, line, reader->at, notes);
    }
    char slow[WORD_LIMIT], fast[WORD_LIMIT];
    if (!read_word(&reader->at, reader->end, slow) || !read_size(&reader->at, reader->end, &reader->height) ||
        !read_word(&reader->at, reader->end, fast) || !read_size(&reader->at, reader->end, &reader->width) ||
        !((is_axis(slow, 'Y') && is_axis(fast, 'X')) || (is_axis(slow, 'X') && is_axis(fast, 'Y'))))
        return FAIL(error, ERROR_FORMAT, "The Radiance header does not give a size.");
    bool by_columns = is_axis(slow, 'X');
    reader->orientation = (Orientation){.transposed = by_columns,
                                        .right_to_left = *(by_columns ? slow : fast) == '-',
                                        .bottom_up = *(by_columns ? fast : slow) == '+'};
    return check_image_size(reader->width, reader->height, error);
}

static bool read_channel(Reader *reader, uint8_t *channel, Error *error) {
    for (size_t x = 0; x < reader->width;) {
        if (reader->at == reader->end) return FAIL_CUT_SHORT(error);
        size_t code = *reader->at++;
        bool repeats = code > 128;
        size_t length = repeats ? code - 128 : code, stored = repeats ? 1 : length;
        if (!length || length > reader->width - x) return FAIL(error, ERROR_FORMAT, "A run does not fit its row.");
        if ((size_t)(reader->end - reader->at) < stored) return FAIL_CUT_SHORT(error);
        for (size_t i = 0; i < length; i++) channel[4 * x++] = reader->at[repeats ? 0 : i];
        reader->at += stored;
    }
    return true;
}

/* Whole pixels, where (1, 1, 1, n) repeats the last, and a second such mark counts in units of 256. */
static bool read_flat_row(Reader *reader, uint8_t *row, Error *error) {
    for (size_t x = 0, shift = 0; x < reader->width; reader->at += 4) {
        if (reader->end - reader->at < 4) return FAIL_CUT_SHORT(error);
        bool repeats = x > 0 && read_little(reader->at, 3) == 0x010101;
        size_t length = repeats ? (size_t)reader->at[3] << shift : 1;
        if (shift > 8 + 8 || length > reader->width - x)
            return FAIL(error, ERROR_FORMAT, "A run does not fit its row.");
        for (; length > 0; length--, x++) memcpy(row + 4 * x, repeats ? row + 4 * x - 4 : reader->at, 4);
        shift = repeats ? shift + 8 : 0;
    }
    return true;
}

static bool read_row(Reader *reader, uint8_t *row, Error *error) {
    const uint8_t *at = reader->at;
    if (reader->width < SHORTEST_CODED_ROW || reader->end - at < 4 || at[0] != 2 || at[1] != 2 || at[2] & 0x80)
        return read_flat_row(reader, row, error);
    if (at[2] * 256u + at[3] != reader->width) return FAIL(error, ERROR_FORMAT, "A row has the wrong length.");
    reader->at += 4;
    for (int channel = 0; channel < 4; channel++)
        if (!read_channel(reader, row + channel, error)) return false;
    return true;
}

bool decode_hdr(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    Reader reader = {.at = data, .end = data + size, .primaries = REC709_PRIMARIES};
    Byte4 *row = NULL;
    bool ok = read_header(&reader, notes, error) &&
              image_create(image, reader.width, reader.height, PIXEL_RGBA32F, error) &&
              ALLOCATE(row, reader.width, error);
    float scales[256] = {};
    for (int exponent = 1; exponent < 256; exponent++) scales[exponent] = ldexpf(1.0f, exponent - EXPONENT_BIAS);
    for (size_t y = 0; ok && y < reader.height; y++) {
        ok = read_row(&reader, (uint8_t *)row, error) || FAIL_WITHIN(error, "row %zu", y);
        vec4 *out = (vec4 *)image->pixels + y * reader.width;
        for (size_t x = 0; ok && x < reader.width; x++)
            out[x] = vec4(__builtin_convertvector(row[x], vec4).xyz * scales[row[x].w], 1.0f);
    }
    free(row);
    if (ok) convert_primaries(image, reader.is_xyz ? XYZ_PRIMARIES : reader.primaries, notes);
    return ok && reorient(image, reader.orientation, error);
}

/* Rounds to nearest, so that the file keeps the picture's mean. What is negative or not a number becomes 0. */
static Byte4 pack_rgbe(vec3 color) {
    color = min(max(color, vec3(0.0f)), vec3(1e38f));
    f32 peak = max_component(color) * (256.0f / 255.5f);
    if (peak < 1e-32f) return (Byte4){};
    u32 exponent = (floatBitsToUint(peak) >> 23) + 2;
    vec3 mantissas = min(color * uintBitsToFloat((127 + EXPONENT_BIAS - exponent) << 23) + 0.5f, vec3(255.0f));
    return __builtin_convertvector(vec4(mantissas, f32(exponent)), Byte4);
}

/* Rendered pictures hold few runs, so each row is stored as literal spans. */
bool encode_hdr(const Image *image, Bytes *bytes, Error *error) {
    enum { HEADER_LIMIT = 80, SPAN = 128 };
    size_t width = image->width, channel_size = width + (width + SPAN - 1) / SPAN;
    if (!ALLOCATE(bytes->at, HEADER_LIMIT + (4 + 4 * channel_size) * image->height, error)) return false;
    uint8_t *out =
        bytes->at + snprintf((char *)bytes->at, HEADER_LIMIT, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n",
                             image->height, image->width);
    bool coded = width >= SHORTEST_CODED_ROW;
    for (size_t y = 0; y < image->height; y++) {
        const vec4 *row = (const vec4 *)image->pixels + y * width;
        if (coded) out = mempcpy(out, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4);
        for (size_t x = 0; x < width; x++) {
            Byte4 pixel = pack_rgbe(row[x].xyz);
            for (size_t c = 0; c < 4; c++) {
                size_t place = coded ? c * channel_size + x + x / SPAN + 1 : 4 * x + c;
                if (coded && x % SPAN == 0) out[place - 1] = (uint8_t)(width - x < SPAN ? width - x : SPAN);
                out[place] = pixel[c];
            }
        }
        out += 4 * (coded ? channel_size : width);
    }
    bytes->size = (size_t)(out - bytes->at);
    return true;
}

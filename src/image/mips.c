/* Mip levels. Each is an exact box filter of the one before: two taps on an even side and three on an odd one, so
 * that every level keeps the image's mean. */
#include "base/parallel.h"
#include "image/codec.h"
#include "image/srgb.h"

enum { PIXELS_A_TASK = 1 << 15 };

typedef enum { TEXEL_FLOAT, TEXEL_LINEAR, TEXEL_SRGB, TEXEL_NORMAL, TEXEL_LINEAR16, TEXEL_NORMAL16 } TexelKind;

typedef struct {
    Image source, result;
    TexelKind kind;
    bool has_lengths; /* the source is a level of normals that we made */
    size_t rows_a_task;
    const CodeTables *tables;
} Halving;

#define SPECIALIZED static inline __attribute__((always_inline))

SPECIALIZED bool has_16_bits(TexelKind kind) { return kind == TEXEL_LINEAR16 || kind == TEXEL_NORMAL16; }
SPECIALIZED bool is_normal(TexelKind kind) { return kind == TEXEL_NORMAL || kind == TEXEL_NORMAL16; }
SPECIALIZED f32 top_code(TexelKind kind) { return has_16_bits(kind) ? UINT16_MAX : UINT8_MAX; }

SPECIALIZED vec4 load_codes(Image image, TexelKind kind, size_t index) {
    return has_16_bits(kind) ? __builtin_convertvector(((const Short4 *)image.pixels)[index], vec4)
                             : __builtin_convertvector(((const Byte4 *)image.pixels)[index], vec4);
}

/* Ties go to the even code; rounding them all up would brighten each level. */
SPECIALIZED void store_codes(Image image, TexelKind kind, size_t index, vec4 codes) {
    typedef i32 Whole4 __attribute__((ext_vector_type(4)));
    Whole4 whole = __builtin_convertvector(__builtin_elementwise_roundeven(codes), Whole4);
    if (has_16_bits(kind))
        ((Short4 *)image.pixels)[index] = __builtin_convertvector(whole, Short4);
    else
        ((Byte4 *)image.pixels)[index] = __builtin_convertvector(whole, Byte4);
}

/* A map with two channels leaves blue at 0, which no real normal has. */
SPECIALIZED vec3 decode_normal(vec4 codes, TexelKind kind) {
    vec3 normal = codes.xyz * (2.0f / top_code(kind)) - 1.0f;
    if (codes.z == 0) normal.z = sqrt(max(1.0f - dot(normal.xy, normal.xy), 0.0f));
    return normal;
}

SPECIALIZED vec4 load_texel(const Halving *job, TexelKind kind, size_t index) {
    if (kind == TEXEL_FLOAT) return ((const vec4 *)job->source.pixels)[index];
    if (kind == TEXEL_SRGB) {
        Byte4 code = ((const Byte4 *)job->source.pixels)[index];
        const float *linear = job->tables->from_srgb;
        return vec4(linear[code.x], linear[code.y], linear[code.z], f32(code.w));
    }
    vec4 codes = load_codes(job->source, kind, index);
    if (!is_normal(kind)) return codes;
    vec3 normal = decode_normal(codes, kind); /* never zero: no code stands for exactly 0 */
    return vec4(normal * ((job->has_lengths ? codes.w / top_code(kind) : 1.0f) * inversesqrt(dot(normal, normal))),
                0.0f);
}

SPECIALIZED void store_texel(const Halving *job, TexelKind kind, size_t index, vec4 mean) {
    if (kind == TEXEL_FLOAT) {
        ((vec4 *)job->result.pixels)[index] = mean;
        return;
    }
    if (is_normal(kind)) {
        f32 size = length(mean.xyz), half = 0.5f * top_code(kind);
        vec3 unit = size > 1e-6f ? mean.xyz / size : vec3(0.0f, 0.0f, 1.0f);
        mean = vec4(unit * half + half, min(size, 1.0f) * top_code(kind));
    }
    for (int c = 0; kind == TEXEL_SRGB && c < 3; c++) mean[c] = job->tables->to_srgb[i32(mean[c] * SRGB_STEPS + 0.5f)];
    store_codes(job->result, kind, index, mean);
}

/* The weights of source texels 2 i, 2 i + 1 and 2 i + 2 in texel i, along a side of `size`. */
SPECIALIZED vec3 box_weights(size_t i, u32 size) {
    if (size % 2 == 0) return vec3(0.5f, 0.5f, 0.0f);
    u32 halved = size / 2;
    return size == 1 ? vec3(1.0f, 0.0f, 0.0f) : vec3(f32(halved - i), f32(halved), f32(i + 1)) / f32(size);
}

SPECIALIZED void halve_row(const Halving *job, TexelKind kind, size_t y) {
    size_t width = job->source.width, top = 2 * y * width, out = y * job->result.width;
    if (width % 2 == 0 && job->source.height % 2 == 0) {
        for (size_t x = 0, i = top; x < width / 2; x++, i += 2)
            store_texel(job, kind, out + x,
                        (load_texel(job, kind, i) + load_texel(job, kind, i + 1) + load_texel(job, kind, i + width) +
                         load_texel(job, kind, i + width + 1)) *
                            0.25f);
        return;
    }
    vec3 down = box_weights(y, job->source.height);
    for (size_t x = 0; x < job->result.width; x++) {
        vec3 across = box_weights(x, job->source.width);
        vec4 mean = vec4(0.0f);
        for (size_t j = 0; j < 3 && down[j] > 0.0f; j++)
            for (size_t i = 0; i < 3 && across[i] > 0.0f; i++)
                mean += load_texel(job, kind, top + j * width + 2 * x + i) * (down[j] * across[i]);
        store_texel(job, kind, out + x, mean);
    }
}

static void halve_rows(void *context, size_t task) {
    const Halving job = *(const Halving *)context; /* a copy, which no store to a pixel can change */
    for (size_t y = task * job.rows_a_task; y < (task + 1) * job.rows_a_task && y < job.result.height; y++) {
        switch (job.kind) {
        case TEXEL_FLOAT: halve_row(&job, TEXEL_FLOAT, y); break;
        case TEXEL_LINEAR: halve_row(&job, TEXEL_LINEAR, y); break;
        case TEXEL_SRGB: halve_row(&job, TEXEL_SRGB, y); break;
        case TEXEL_NORMAL: halve_row(&job, TEXEL_NORMAL, y); break;
        case TEXEL_LINEAR16: halve_row(&job, TEXEL_LINEAR16, y); break;
        case TEXEL_NORMAL16: halve_row(&job, TEXEL_NORMAL16, y); break;
        }
    }
}

static void halve(Image source, Image result, TexelKind kind, bool has_lengths) {
    Halving job = {source, result, kind, has_lengths, PIXELS_A_TASK / result.width, code_tables()};
    parallel_for((result.height - 1) / job.rows_a_task + 1, halve_rows, &job);
}

static void copy_first_level(Image source, Image result, TexelKind kind) {
    memcpy(result.pixels, source.pixels, image_level_offset(&source, 1));
    for (size_t i = 0; is_normal(kind) && i < image_pixel_count(&result); i++) {
        vec4 codes = load_codes(result, kind, i);
        if (codes.z == 0) codes.z = (decode_normal(codes, kind).z + 1.0f) * 0.5f * top_code(kind);
        store_codes(result, kind, i, vec4(codes.xyz, top_code(kind)));
    }
}

/* The most significant byte of a texel's alpha. */
static uint8_t alpha_byte(Image level, size_t index) {
    return level.format == PIXEL_RGBA16 ? ((const Short4 *)level.pixels)[index].w >> 8
                                        : ((const Byte4 *)level.pixels)[index].w;
}

/* shares[code] is the share of texels whose alpha is at least `code`. */
static void measure_coverage(Image level, double shares[257]) {
    size_t counts[256] = {}, total = image_pixel_count(&level), passed = 0;
    for (size_t i = 0; i < total; i++) counts[alpha_byte(level, i)]++;
    shares[256] = 0.0;
    for (int code = 255; code >= 0; code--) {
        passed += counts[code];
        shares[code] = (double)passed / (double)total;
    }
}

/* Castaño 2010: finds the threshold that passes the wanted share of texels, and scales it onto the cutoff. */
static void restore_coverage(Image level, int cutoff, double wanted) {
    double shares[257];
    measure_coverage(level, shares);
    int best = cutoff;
    for (int distance = 1; distance < 256; distance++)
        for (int code = cutoff - distance; code <= cutoff + distance; code += 2 * distance)
            if (code >= 1 && code <= 256 && fabs(shares[code] - wanted) < fabs(shares[best] - wanted)) best = code;
    uint8_t scaled[256];
    for (int code = 0; code < 256; code++) scaled[code] = (uint8_t)min(code * cutoff / best, 255);
    for (size_t i = 0; best != cutoff && i < image_pixel_count(&level); i++) {
        uint8_t alpha = scaled[alpha_byte(level, i)];
        if (level.format == PIXEL_RGBA16)
            ((Short4 *)level.pixels)[i].w = alpha * (UINT16_MAX / UINT8_MAX);
        else
            ((Byte4 *)level.pixels)[i].w = alpha;
    }
}

static uint32_t levels_over_limit(const Image *image, uint32_t size_limit) {
    uint32_t count = 0;
    while (size_limit && max(image->width, image->height) >> count > size_limit) count++;
    return count;
}

/* Fills `first` with level `skipped` of the source. */
static bool make_first_level(Image source, uint32_t skipped, TexelKind kind, Image first, Error *error) {
    if (skipped == 0) copy_first_level(source, first, kind);
    Image last = {};
    for (uint32_t level = 1; level <= skipped; level++) {
        Image next = {};
        bool ok = level == skipped ||
                  image_create(&next, max(source.width / 2, 1u), max(source.height / 2, 1u), source.format, error);
        if (ok) halve(source, level == skipped ? first : next, kind, level > 1);
        image_free(&last);
        if (!ok) return false;
        source = last = next;
    }
    image_free(&last);
    return true;
}

static TexelKind texel_kind(PixelFormat format, TextureUse use) {
    if (format == PIXEL_RGBA32F) return TEXEL_FLOAT;
    if (format == PIXEL_RGBA16) return use == TEXTURE_NORMAL ? TEXEL_NORMAL16 : TEXEL_LINEAR16;
    return use == TEXTURE_NORMAL ? TEXEL_NORMAL : use == TEXTURE_SRGB ? TEXEL_SRGB : TEXEL_LINEAR;
}

static bool make_levels(Image source, TextureOptions options, Image *texture, Error *error) {
    TexelKind kind = texel_kind(source.format, options.use);
    uint32_t skipped = levels_over_limit(&source, options.size_limit);
    uint32_t width = max(source.width >> skipped, 1u), height = max(source.height >> skipped, 1u);
    uint32_t level_count = options.one_level ? 1 : full_level_count(width, height);
    if (!image_create_levels(texture, width, height, source.format, level_count, error) ||
        !make_first_level(source, skipped, kind, image_level(texture, 0), error)) {
        image_free(texture);
        return false;
    }
    for (uint32_t level = 1; level < texture->level_count; level++)
        halve(image_level(texture, level - 1), image_level(texture, level), kind, true);
    if (options.alpha_cutoff > 0.0f && options.alpha_cutoff <= 1.0f && kind != TEXEL_FLOAT && !is_normal(kind)) {
        int cutoff = (int)ceilf(options.alpha_cutoff * 255.0f);
        double shares[257];
        measure_coverage(source, shares);
        for (uint32_t level = skipped ? 0 : 1; level < texture->level_count; level++)
            restore_coverage(image_level(texture, level), cutoff, shares[cutoff]);
    }
    return true;
}

/* No GPU decodes sRGB from 16 bits. */
static bool decode_srgb16(Image source, Image *linear, Error *error) {
    if (!image_copy(&source, linear, error)) return false;
    const float *from_srgb = srgb16_table();
    Short4 *codes = linear->pixels;
    for (size_t i = 0; i < image_pixel_count(linear); i++)
        for (int c = 0; c < 3; c++) codes[i][c] = (uint16_t)(from_srgb[codes[i][c]] * UINT16_MAX + 0.5f);
    return true;
}

bool image_make_texture(const Image *source, TextureOptions options, Image *texture, Error *error) {
    *texture = (Image){};
    Image first = image_level(source, 0), plain;
    bool is_srgb16 = source->format == PIXEL_RGBA16 && options.use == TEXTURE_SRGB;
    if (!image_is_compressed(source) && !is_srgb16) return make_levels(first, options, texture, error);
    uint32_t skipped = levels_over_limit(source, options.size_limit);
    if (!is_srgb16 && (source->level_count > 1 || options.one_level) && skipped < source->level_count) {
        Image kept = image_level(source, skipped);
        kept.level_count = options.one_level ? 1 : source->level_count - skipped;
        return image_copy(&kept, texture, error);
    }
    bool ok = (is_srgb16 ? decode_srgb16(first, &plain, error) : image_decompress(&first, &plain, error)) &&
              make_levels(plain, options, texture, error);
    image_free(&plain);
    return ok;
}

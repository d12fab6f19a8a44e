#include "device/cpu/texture.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "device/cpu/prelude.h"
#include "kernel/film/tonemap.h"

#include <pthread.h>
#include <string.h>

enum { TAP_LANES = 1, TASK_ROWS = 256 };

#include "device/cpu/texture_taps.h"

f32 srgb_table[256];

static void fill_srgb_table(void) {
    for (int i = 0; i < 256; i++) srgb_table[i] = srgb_decode((f32)i / 255.0f);
}

typedef struct {
    char *texels;
    size_t width, height, texel_size;
} Level;

/* With constant sizes, this becomes vector code. */
[[gnu::always_inline]] static inline void transpose(char *restrict to, const char *restrict from, size_t width,
                                                    size_t height, size_t texel_size) {
    for (size_t x = 0; x < width; x++)
        for (size_t y = 0; y < height; y++)
            memcpy(to + (x * height + y) * texel_size, from + (y * width + x) * texel_size, texel_size);
}

static bool make_strips(void *context, size_t task, Error *error) {
    Level level = *(const Level *)context;
    size_t row_bytes = level.width * level.texel_size;
    char *rows = memory_allocate(TEXTURE_STRIP_HEIGHT, row_bytes, error);
    if (!rows) return false;
    for (size_t y = task * TASK_ROWS; y < level.height && y < (task + 1) * TASK_ROWS; y += TEXTURE_STRIP_HEIGHT) {
        size_t height = min((u32)(level.height - y), (u32)TEXTURE_STRIP_HEIGHT);
        char *strip = level.texels + y * row_bytes;
        memcpy(rows, strip, height * row_bytes);
        if (height == TEXTURE_STRIP_HEIGHT && level.texel_size == sizeof(u32)) {
            transpose(strip, rows, level.width, TEXTURE_STRIP_HEIGHT, sizeof(u32));
        } else {
            transpose(strip, rows, level.width, height, level.texel_size);
        }
    }
    free(rows);
    return true;
}

bool cpu_texture_make(CpuTexture *texture, Image *image, bool srgb, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_srgb_table);
    CpuTexture made = {.image = *image, .texel_size = (u32)pixel_format_bytes(image->format), .srgb = srgb};
    for (u32 i = 0; i < image->level_count; i++) {
        Level level = {(char *)image->pixels + image_level_offset(image, i), max(image->width >> i, 1u),
                       max(image->height >> i, 1u), made.texel_size};
        if (!parallel_try((level.height + TASK_ROWS - 1) / TASK_ROWS, make_strips, &level, error)) return false;
        made.levels[i] = level.texels;
    }
    *texture = made;
    *image = (Image){};
    return true;
}

static inline vec4 texel_at(const CpuTexture *texture, const void *level, i32 index) {
    if (texture->image.format != PIXEL_RGBA8)
        return texture->image.format == PIXEL_RGBA32F
                   ? ((const vec4 *)level)[index]
                   : __builtin_convertvector(((const Short4 *)level)[index], vec4) * (1.0f / UINT16_MAX);
    u32 bits = ((const u32 *)level)[index];
    if (!texture->srgb) return unpackUnorm4x8(bits);
    return vec4(srgb_table[bits & 255], srgb_table[(bits >> 8) & 255], srgb_table[(bits >> 16) & 255],
                (f32)(bits >> 24) * (1.0f / 255.0f));
}

static inline Taps level_taps(const CpuTexture *texture, const Footprint *footprint, i32 level) {
    return taps_of(footprint, level, (i32)texture->image.width, (i32)texture->image.height);
}

static inline vec4 fetch_level(const CpuTexture *texture, const Footprint *footprint, i32 level) {
    Taps taps = level_taps(texture, footprint, level);
    vec4 texels[4];
    for (u32 i = 0; i < 4; i++) texels[i] = texel_at(texture, texture->levels[level], taps.texels[i].x);
    return BILINEAR(texels, taps.weights[0].x, taps.weights[1].x);
}

vec4 texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level) {
    const CpuTexture *texture = &kernel_thread.textures[image];
    Footprint footprint = footprint_of((i32)sampler_index, uv.x, uv.y, level, (i32)texture->image.level_count);
    vec4 texel = fetch_level(texture, &footprint, footprint.finer.x);
    f32 weight = footprint.coarser_weight.x;
    return weight > 0.0f ? BLEND(texel, fetch_level(texture, &footprint, footprint.finer.x + 1), weight) : texel;
}

void texture_prefetch(u32 image, vec2 uv, f32 level) {
    const CpuTexture *texture = &kernel_thread.textures[image];
    Footprint footprint = footprint_of(WRAP_REPEATS, uv.x, uv.y, level, (i32)texture->image.level_count);
    for (i32 i = footprint.finer.x; i <= footprint.finer.x + (footprint.coarser_weight.x > 0.0f); i++) {
        Taps taps = level_taps(texture, &footprint, i);
        __builtin_prefetch((const char *)texture->levels[i] + (size_t)taps.texels[0].x * texture->texel_size);
        __builtin_prefetch((const char *)texture->levels[i] + (size_t)taps.texels[3].x * texture->texel_size);
    }
}

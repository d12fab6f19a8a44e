#include "device/cpu/texture.h"

#include "device/cpu/prelude.h"
#include "kernel/film/tonemap.h"

#include <pthread.h>

enum { WRAP_REPEATS, WRAP_CLAMPS, WRAP_MIRRORS, WRAP_COUNT };

static f32 srgb_table[256];

static void fill_srgb_table(void) {
    for (int i = 0; i < 256; i++) srgb_table[i] = srgb_decode((f32)i / 255.0f);
}

CpuTexture cpu_texture_make(Image *image, bool srgb) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_srgb_table);
    CpuTexture texture = {.image = *image, .texel_size = (u32)pixel_format_bytes(image->format), .srgb = srgb};
    for (u32 level = 0; level < image->level_count; level++)
        texture.levels[level] = (const char *)image->pixels + image_level_offset(image, level);
    *image = (Image){};
    return texture;
}

/* Folds a coordinate into 0 to 1. A NaN becomes 0. */
static inline f32 fold(f32 u, u32 wrap) {
    if (wrap == WRAP_REPEATS) u = fract(u);
    if (wrap == WRAP_MIRRORS) u = 1.0f - abs(2.0f * fract(0.5f * u) - 1.0f);
    return saturate(u);
}

/* The two texels round a folded coordinate, and the second's weight. */
typedef struct {
    u32 first, second;
    f32 weight;
} Taps;

static inline Taps taps_at(f32 u, u32 size, u32 wrap) {
    f32 place = u * (f32)size + 0.5f;
    u32 second = (u32)(i32)place;
    Taps taps = {second - 1, second, place - (f32)(i32)second};
    if (second == 0) taps.first = wrap == WRAP_REPEATS ? size - 1 : 0;
    if (second == size) taps.second = wrap == WRAP_REPEATS ? 0 : size - 1;
    return taps;
}

static inline vec4 texel_at(const CpuTexture *texture, const void *level, u32 index) {
    if (texture->image.format != PIXEL_RGBA8)
        return texture->image.format == PIXEL_RGBA32F
                   ? ((const vec4 *)level)[index]
                   : __builtin_convertvector(((const Short4 *)level)[index], vec4) * (1.0f / UINT16_MAX);
    u32 bits = ((const u32 *)level)[index];
    if (!texture->srgb) return unpackUnorm4x8(bits);
    return vec4(srgb_table[bits & 255], srgb_table[(bits >> 8) & 255], srgb_table[(bits >> 16) & 255],
                (f32)(bits >> 24) * (1.0f / 255.0f));
}

static inline vec4 fetch_level(const CpuTexture *texture, u32 level, vec2 uv, uvec2 wrap, bool nearest) {
    u32 width = max(texture->image.width >> level, 1u), height = max(texture->image.height >> level, 1u);
    const void *texels = texture->levels[level];
    if (nearest)
        return texel_at(texture, texels,
                        min((u32)(uv.y * (f32)height), height - 1) * width + min((u32)(uv.x * (f32)width), width - 1));
    Taps x = taps_at(uv.x, width, wrap.x), y = taps_at(uv.y, height, wrap.y);
    u32 top = y.first * width, bottom = y.second * width;
    return mix(mix(texel_at(texture, texels, top + x.first), texel_at(texture, texels, top + x.second), x.weight),
               mix(texel_at(texture, texels, bottom + x.first), texel_at(texture, texels, bottom + x.second), x.weight),
               y.weight);
}

vec4 texture_fetch(u32 image, u32 sampler_index, vec2 uv, f32 level) {
    const CpuTexture *texture = &kernel_thread.textures[image];
    uvec2 wrap = {sampler_index % WRAP_COUNT, sampler_index / WRAP_COUNT % WRAP_COUNT};
    bool nearest = sampler_index >= WRAP_COUNT * WRAP_COUNT;
    vec2 folded = vec2(fold(uv.x, wrap.x), fold(uv.y, wrap.y));
    f32 place = clamp(level, 0.0f, (f32)(texture->image.level_count - 1));
    u32 finer = (u32)(i32)place;
    vec4 texel = fetch_level(texture, finer, folded, wrap, nearest);
    return place > (f32)finer ? mix(texel, fetch_level(texture, finer + 1, folded, wrap, nearest), place - (f32)finer)
                              : texel;
}

static inline void prefetch_level(const CpuTexture *texture, u32 level, vec2 uv) {
    u32 width = max(texture->image.width >> level, 1u), height = max(texture->image.height >> level, 1u);
    size_t texel_size = texture->texel_size;
    Taps y = taps_at(uv.y, height, WRAP_REPEATS);
    const char *column = (const char *)texture->levels[level] + (u32)(i32)(uv.x * (f32)width) * texel_size;
    __builtin_prefetch(column + y.first * width * texel_size);
    __builtin_prefetch(column + y.second * width * texel_size);
}

void texture_prefetch(u32 image, vec2 uv, f32 level) {
    const CpuTexture *texture = &kernel_thread.textures[image];
    vec2 folded = clamp(fract(uv), 0.0f, ALMOST_ONE);
    f32 place = clamp(level, 0.0f, (f32)(texture->image.level_count - 1));
    u32 finer = (u32)(i32)place;
    prefetch_level(texture, finer, folded);
    if (place > (f32)finer) prefetch_level(texture, finer + 1, folded);
}

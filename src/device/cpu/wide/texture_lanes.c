/* Texture fetches for all lanes at once. */
#include "device/cpu/prelude.h"
#include "device/cpu/wide/lanes.h"

enum { TAP_LANES = LANE_COUNT };

#include "device/cpu/texture_taps.h"

typedef struct {
    WideF32 channels[4];
} WideTexel;

/* The textures have 8 bits. */
static WideTexel fetch_level(Lanes active, WideU32 image, Wholes level, Taps taps, Lanes srgb) {
    WideRow codes = {};
    KEEP_IN_MEMORY(taps);
    KEEP_IN_MEMORY(image);
    KEEP_IN_MEMORY(level);
    const CpuTexture *textures = kernel_thread.textures;
    FOR_LANES(lane, active) {
        const u32 *texels = textures[((const u32 *)&image)[lane]].levels[((const i32 *)&level)[lane]];
        for (u32 i = 0; i < 4; i++)
            ((u32 *)&codes)[i * LANE_COUNT + lane] = texels[((const i32 *)&taps.texels[i])[lane]];
    }
    WideTexel result;
    UNROLL for (u32 channel = 0; channel < 4; channel++) {
        WideF32 values[4];
        UNROLL for (u32 i = 0; i < 4; i++) {
            WideU32 code = ((const WideU32 *)&codes)[i] >> 8 * channel;
            values[i] = TO_REALS((Wholes)(code & 255)) * (1.0f / 255.0f);
            if (srgb && channel < 3) values[i] = MASK_OF(srgb) ? pick_of_256(srgb_table, code) : values[i];
        }
        result.channels[channel] = BILINEAR(values, taps.weights[0], taps.weights[1]);
    }
    return result;
}

IN_REGISTERS WideRow wide_texture_fetch(Lanes active, WideU32 image, WideU32 sampler_index, WideF32 u, WideF32 v,
                                        WideF32 level) {
    static_assert(offsetof(CpuTexture, image.width) == 0 && offsetof(Image, height) == 4 &&
                  offsetof(Image, format) == 8 && offsetof(Image, level_count) == 12);
    const char *textures = (const char *)kernel_thread.textures;
    WideU32 row = image * (u32)(sizeof(CpuTexture) / sizeof(uvec4));
    WideRow header = WIDE_LOAD(4, textures, row, sizeof(uvec4), active);
    WideU32 flags = WIDE_LOAD(1, textures + offsetof(CpuTexture, srgb), row, sizeof(uvec4), active).x;
    Lanes bytes = active & BITS(MASK(header.z == PIXEL_RGBA8)), srgb = bytes & BITS(MASK((flags & 1) != 0));
    Wholes width = (Wholes)header.x, height = (Wholes)header.y;
    Footprint footprint = footprint_of((Wholes)sampler_index, u, v, level, (Wholes)header.w);
    WideTexel texel =
        fetch_level(bytes, image, footprint.finer, taps_of(&footprint, footprint.finer, width, height), srgb);
    Lanes blends = bytes & BITS(MASK(footprint.coarser_weight > 0.0f));
    if (blends) {
        Wholes next = footprint.finer + 1;
        WideTexel coarser = fetch_level(blends, image, next, taps_of(&footprint, next & 15, width, height), srgb);
        for (u32 i = 0; i < 4; i++)
            texel.channels[i] = BLEND(texel.channels[i], coarser.channels[i], footprint.coarser_weight);
    }
    FOR_LANES(lane, active ^ bytes) texture_prefetch(image[lane], vec2(u[lane], v[lane]), level[lane]);
    FOR_LANES(lane, active ^ bytes) {
        vec4 value = texture_fetch(image[lane], sampler_index[lane], vec2(u[lane], v[lane]), level[lane]);
        for (u32 i = 0; i < 4; i++) texel.channels[i][lane] = value[i];
    }
    return __builtin_bit_cast(WideRow, texel);
}

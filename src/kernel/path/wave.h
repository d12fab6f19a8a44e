/* From a sample's number in its wave to its pixel and its random numbers. */
#ifndef KERNEL_PATH_WAVE_H
#define KERNEL_PATH_WAVE_H

#include "kernel/buffers.h"
#include "kernel/device.h"

/* As Wave.first_sample: no random offsets, on the film or on the lens. */
CONST u32 CENTER_SAMPLE = NONE;

/* The samples that are in flight together: some of each pixel in a band of rows, or in a list. */
STRUCT(Wave) {
    u32 first_row, row_count;
    u32 first_sample, sample_count; /* in an interactive frame: which of each pixel's paths, and 1 */
    U32Input listed;                /* an adaptive still's pixels in place of the rows: see pack_listed_pixel */
    u32 listed_count;
    u32 unused;
};

STRUCT(PixelSample) {
    u32 x, y;
    u32 slot; /* in an interactive frame, the pixel's index; in a still, the sample's number within its wave */
    Sampler points;
};

KERNEL_FN ivec2 pixel_at(u32 x, u32 y) { return ivec2(i32(x), i32(y)); }
KERNEL_FN u32 slot_at(ivec2 pixel) { return u32(pixel.y) * FRAME.width + u32(pixel.x); }
KERNEL_FN ivec2 pixel_of_slot(u32 slot, u32 width) { return pixel_at(slot % width, slot / width); }
KERNEL_FN u32 pixel_count() { return FRAME.width * FRAME.height; }
KERNEL_FN u32 first_slot(Wave wave) { return wave.first_row * FRAME.width; }

CONST u32 STRIP_HEIGHT = 4u;

/* A band's pixels are numbered down the columns of strips, so that neighbouring threads take a compact block. */
KERNEL_FN ivec2 strip_pixel(u32 number, u32 row_count) {
    u32 strip = number / (STRIP_HEIGHT * FRAME.width), within = number - strip * (STRIP_HEIGHT * FRAME.width);
    u32 top = strip * STRIP_HEIGHT, height = row_count - top;
    u32 x = height >= STRIP_HEIGHT ? within / STRIP_HEIGHT : within / height;
    return pixel_at(x, top + within - x * min(height, STRIP_HEIGHT));
}

KERNEL_FN ivec2 band_pixel(Wave wave, u32 number) {
    return strip_pixel(number, wave.row_count) + pixel_at(0u, wave.first_row);
}

CONST u32 ADAPTIVE_LEVEL_COUNT = 7u;
CONST u32 UNIFORM_LEVEL = 2u; /* whose pixels take as many samples as without a list */
CONST u32 LISTED_SIDE_BITS = 14u;

/* A pixel of level n is listed 2^n times in a row, from a multiple of that on. So all levels share a wave. */
KERNEL_FN u32 pack_listed_pixel(ivec2 pixel, u32 level) {
    return u32(pixel.x) | (u32(pixel.y) << LISTED_SIDE_BITS) | (level << (2u * LISTED_SIDE_BITS));
}

/* The samples that one pixel has in a still's wave. */
STRUCT(WavePixel) {
    ivec2 at;
    u32 first_slot, end_slot;
    u32 first_sample;
    f32 weight; /* of each: see render/adaptive.h */
};

/* Each level has a stretch of the sequence to itself, so that none repeats another's samples. That of the level which
 * is uniform goes on from the uniform start. */
KERNEL_FN WavePixel wave_pixel(Wave wave, u32 number) {
    WavePixel pixel;
    u32 level = 0u;
    if (wave.listed_count == 0u) {
        pixel.at = band_pixel(wave, number);
        pixel.first_sample = wave.first_sample;
        pixel.weight = 1.0f;
    } else {
        u32 entry = wave.listed.at[number], mask = (1u << LISTED_SIDE_BITS) - 1u;
        level = entry >> (2u * LISTED_SIDE_BITS);
        pixel.at = pixel_at(entry & mask, (entry >> LISTED_SIDE_BITS) & mask);
        pixel.first_sample = ((level ^ UNIFORM_LEVEL) << 28u) | ((wave.first_sample >> UNIFORM_LEVEL) << level);
        pixel.weight = f32(1u << UNIFORM_LEVEL) / f32(1u << level);
    }
    pixel.first_slot = ((number >> level) << level) * wave.sample_count;
    pixel.end_slot = pixel.first_slot + (wave.sample_count << level);
    return pixel;
}

/* The pixels of one level in a wave. A band has only level 0. */
STRUCT(WaveLevel) {
    u32 first; /* of the wave's entries */
    u32 level;
};

KERNEL_FN WavePixel level_pixel(Wave wave, WaveLevel level, u32 number) {
    return wave_pixel(wave, level.first + (number << level.level));
}

/* Spreads three bits to every other place. */
KERNEL_FN u32 spread_bits(u32 bits) { return (bits & 1u) | ((bits & 2u) << 1u) | ((bits & 4u) << 2u); }

/* The 64 pixels of a tile take consecutive points, which pushes their error to the high frequencies that a denoiser
 * removes best (Ahmed and Wonka 2020). `stream` keeps the uses within one frame apart. */
KERNEL_FN PixelSample frame_sample(ivec2 pixel, u32 stream) {
    PixelSample result;
    result.x = u32(pixel.x);
    result.y = u32(pixel.y);
    result.slot = slot_at(pixel);
    u32 tile = (result.x >> 3u) | ((result.y >> 3u) << 11u) | (stream << 22u);
    result.points = sampler_start(hash_pair(FRAME.seed, tile),
                                  (FRAME.index << 6u) | spread_bits(result.x) | (spread_bits(result.y) << 1u));
    return result;
}

/* The samples of one pixel are consecutive, so they share what they fetch. */
KERNEL_FN PixelSample wave_sample(Wave wave, u32 number) {
    if (has_feature(HOOK_REALTIME)) return frame_sample(band_pixel(wave, number), wave.first_sample);
    WavePixel pixel = wave_pixel(wave, number / wave.sample_count);
    PixelSample result;
    result.x = u32(pixel.at.x);
    result.y = u32(pixel.at.y);
    result.slot = number;
    result.points =
        sampler_start(hash_pair(FRAME.seed, slot_at(pixel.at)), pixel.first_sample + (number - pixel.first_slot));
    return result;
}

#endif

#include "viewer/picture/scopes.h"

enum { HISTOGRAM_PIXELS = 1 << 17 }; /* about as many are counted */

/* In sRGB, 18% grey is code 118, and a stop above it 162. */
const ExposureZone exposure_zones[] = {{"Black", 0, 2, 0x7a1fa2ff},
                                       {"Near black", 3, 15, 0x2056d8ff},
                                       {"18% grey", 110, 126, 0x2eb84bff},
                                       {"One stop over", 154, 170, 0xf08cb4ff},
                                       {"Near white", 243, 253, 0xffe030ff},
                                       {"Clipped", 254, 255, 0xf02020ff},
                                       {}};

Histogram histogram_of(const Image *picture) {
    Histogram histogram = {};
    u32 step = u32(sqrt(f32(image_pixel_count(picture)) / HISTOGRAM_PIXELS)) + 1, count = 0, black = 0, white = 0;
    for (u32 y = 0; y < picture->height; y += step)
        for (u32 x = 0; x < picture->width; x += step, count++) {
            const uint8_t *pixel = (const uint8_t *)picture->pixels + 4 * ((size_t)y * picture->width + x);
            for (int c = 0; c < 3; c++) histogram.counts[c][pixel[c] * HISTOGRAM_BINS / 256]++;
            i32 peak = max(max(i32(pixel[0]), i32(pixel[1])), i32(pixel[2]));
            black += peak == 0;
            white += peak == 255;
        }
    histogram.black_share = ratio(f32(black), f32(count));
    histogram.white_share = ratio(f32(white), f32(count));
    return histogram;
}

void paint_false_color(Image *picture) {
    u32 palette[256], *pixels = picture->pixels;
    for (u32 code = 0; code < 256; code++) palette[code] = 0xff000000 | code * 0x010101;
    for (const ExposureZone *zone = exposure_zones; zone->label; zone++)
        for (u32 code = zone->lowest; code <= zone->highest; code++) palette[code] = __builtin_bswap32(zone->color);
    for (size_t i = 0; i < image_pixel_count(picture); i++) /* Rec. 709's weights, times 256 */
        pixels[i] =
            palette[(54 * (pixels[i] & 255) + 183 * (pixels[i] >> 8 & 255) + 19 * (pixels[i] >> 16 & 255) + 128) >> 8];
}

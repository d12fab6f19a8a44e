#include "image/resize.h"

#include "image/srgb.h"

/* How much of the pixel lies between the two edges. */
static f32 overlap(u32 pixel, f32 low, f32 high) { return min(f32(pixel + 1), high) - max(f32(pixel), low); }

static vec4 mean_light(const Image *image, vec2 low, vec2 high) {
    const float *linear = code_tables()->from_srgb;
    vec4 sum = vec4(0);
    f32 area = 0;
    for (u32 y = u32(low.y); y < image->height && f32(y) < high.y; y++)
        for (u32 x = u32(low.x); x < image->width && f32(x) < high.x; x++) {
            const uint8_t *code = (const uint8_t *)image->pixels + 4 * ((size_t)y * image->width + x);
            f32 weight = overlap(x, low.x, high.x) * overlap(y, low.y, high.y);
            sum += weight * vec4(linear[code[0]], linear[code[1]], linear[code[2]], f32(code[3]) / 255);
            area += weight;
        }
    return sum / area;
}

bool image_resize(Image *image, uint32_t width, uint32_t height, Error *error) {
    if (image->width == width && image->height == height) return true;
    Image resized;
    if (!image_create(&resized, width, height, PIXEL_RGBA8, error)) return false;
    vec2 step = vec2(f32(image->width) / f32(width), f32(image->height) / f32(height));
    for (u32 y = 0; y < height; y++)
        for (u32 x = 0; x < width; x++) {
            vec2 corner = vec2(f32(x), f32(y)) * step;
            vec4 light = mean_light(image, corner, corner + step);
            uint8_t *code = (uint8_t *)resized.pixels + 4 * ((size_t)y * width + x);
            for (int c = 0; c < 3; c++) code[c] = code_tables()->to_srgb[u32(saturate(light[c]) * SRGB_STEPS + 0.5f)];
            code[3] = (uint8_t)(light.w * 255 + 0.5f);
        }
    image_free(image);
    *image = resized;
    return true;
}

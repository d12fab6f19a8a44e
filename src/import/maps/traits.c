#include "import/maps/maps.h"

enum { SURVEY_SIZE = 512 };

/* The slopes of a surface have no curl: red changes down the image as green changes across it, if green points down,
 * and in the opposite way if it points up. Gives their correlation. */
static f32 correlate_slopes(const uint8_t (*texels)[4], size_t width, size_t height) {
    double product = 0, red_power = 0, green_power = 0;
    for (size_t y = 1; y + 1 < height; y++)
        for (size_t i = y * width + 1; i + 1 < (y + 1) * width; i++) {
            int red = texels[i + width][0] - texels[i - width][0], green = texels[i + 1][1] - texels[i - 1][1];
            product += red * green;
            red_power += red * red;
            green_power += green * green;
        }
    return ratio(f32(product), sqrt(f32(red_power * green_power)));
}

bool image_traits(const Image *image, ImageTraits *traits, Error *error) {
    *traits = (ImageTraits){};
    if (!image->pixels || image->format == PIXEL_RGBA32F || image->format == PIXEL_BC6H) return true;
    u32 level = 0;
    while (level + 1 < image->level_count && max(image->width, image->height) >> level > SURVEY_SIZE) level++;
    Image small = {max(image->width >> level, 1u), max(image->height >> level, 1u), image->format, 1,
                   (uint8_t *)image->pixels + image_level_offset(image, level)};
    Image expanded = {};
    if (image->format != PIXEL_RGBA8 && !image_to_8_bits(&small, &expanded, error)) return false;
    const uint8_t (*texels)[4] = expanded.pixels ? expanded.pixels : small.pixels;
    size_t count = (size_t)small.width * small.height, low = 0, high = 0, upward = 0, blue = 0;
    for (size_t i = 0; i < count; i++) {
        low += texels[i][3] < 16;
        high += texels[i][3] >= 240;
        blue += texels[i][2] >= 16;
        upward += texels[i][2] >= 192 && texels[i][2] > texels[i][0] + 16 && texels[i][2] > texels[i][1] + 16;
    }
    traits->is_normal_map = 2 * upward > count || image->format == PIXEL_BC5;
    traits->lacks_blue = !blue;
    if (traits->is_normal_map || traits->lacks_blue)
        traits->green_down = correlate_slopes(texels, small.width, small.height);
    image_free(&expanded);
    traits->has_holes = high < count && low < count;
    traits->translucent = 2 * (low + high) < count;
    return true;
}

#include "viewer/picture/texture.h"

#include "kernel/film/tonemap.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { TAPS = 3 }; /* along each side of a pixel, so that the cost does not grow with the image */

GuiTexture texture_take(Image *image, GuiTextureKind kind) {
    static atomic_uint_least64_t last_serial;
    GuiTexture texture = {image->pixels, image->width, image->height, ++last_serial, kind};
    *image = (Image){};
    return texture;
}

static vec3 texel(const Image *image, u32 x, u32 y) {
    vec3 color = image_pixel(image, (size_t)y * image->width + x).xyz;
    if (image->format != PIXEL_RGBA32F) return color;
    return is_finite(average(color)) ? srgb_encode_quickly(clamp(color, 0.0f, 1.0f)) : vec3(0);
}

static void resample(const Image *from, Image *to) {
    u32 taps = from->width > to->width ? TAPS : 1;
    for (u32 i = 0; i < to->width * to->height; i++) {
        vec3 sum = vec3(0);
        for (u32 tap = 0; tap < taps * taps; tap++)
            sum += texel(from, (i % to->width * taps + tap % taps) * from->width / (to->width * taps),
                         (i / to->width * taps + tap / taps) * from->height / (to->height * taps));
        ((u32 *)to->pixels)[i] = packUnorm4x8(vec4(sum / f32(taps * taps), 1));
    }
}

bool texture_of_image(const Image *source, u32 size_limit, GuiTexture *texture, Error *error) {
    u32 level = 0;
    while (level + 1 < source->level_count && source->width >> level > 2 * size_limit) level++;
    Image image = image_level(source, level), decoded = {}, result = {};
    u32 side = max(image.width, image.height), new_side = min(side, size_limit);
    bool ok = (!image_is_compressed(&image) || image_decompress(&image, &decoded, error)) &&
              image_create(&result, max(image.width * new_side / side, 1u), max(image.height * new_side / side, 1u),
                           PIXEL_RGBA8, error);
    if (ok) resample(decoded.pixels ? &decoded : &image, &result);
    *texture = texture_take(&result, GUI_TEXTURE_IMAGE);
    image_free(&decoded);
    return ok;
}

void texture_free(GuiTexture *texture) {
    free(texture->pixels);
    *texture = (GuiTexture){};
}

GuiBox texture_fit(const GuiTexture *texture, GuiBox box) {
    f32 scale = min(box.width / f32(texture->width), box.height / f32(texture->height));
    f32 width = roundf(f32(texture->width) * scale), height = roundf(f32(texture->height) * scale);
    return (GuiBox){floor(box.x + (box.width - width) / 2), floor(box.y + (box.height - height) / 2), width, height};
}

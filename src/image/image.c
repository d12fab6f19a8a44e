#include "image/image.h"

#include "base/memory.h"
#include "image/codec.h"
#include "image/srgb.h"

size_t pixel_format_bytes(PixelFormat format) {
    if (format == PIXEL_RGBA8) return 4;
    return format == PIXEL_RGBA16 || format == PIXEL_BC1 || format == PIXEL_BC4 ? 8 : 16;
}

static uint32_t level_size(uint32_t size, uint32_t level) { return size >> level ? size >> level : 1; }

uint32_t full_level_count(uint32_t width, uint32_t height) { return 32 - (uint32_t)__builtin_clz(width | height | 1); }

size_t image_level_offset(const Image *image, uint32_t level) {
    size_t block = image_is_compressed(image) ? 4 : 1, blocks = 0;
    for (uint32_t i = 0; i < level; i++)
        blocks +=
            (level_size(image->width, i) + block - 1) / block * ((level_size(image->height, i) + block - 1) / block);
    return blocks * pixel_format_bytes(image->format);
}

Image image_level(const Image *image, uint32_t level) {
    return (Image){level_size(image->width, level), level_size(image->height, level), image->format, 1,
                   (uint8_t *)image->pixels + image_level_offset(image, level)};
}

bool check_image_size(uint32_t width, uint32_t height, Error *error) {
    if (!width || !height) return FAIL(error, ERROR_FORMAT, "An image of %ux%u has no pixels.", width, height);
    return (width <= IMAGE_SIZE_LIMIT && height <= IMAGE_SIZE_LIMIT) ||
           FAIL(error, ERROR_LIMIT, "The image is %ux%u, and the limit is %d pixels a side.", width, height,
                IMAGE_SIZE_LIMIT);
}

bool image_create_levels(Image *image, uint32_t width, uint32_t height, PixelFormat format, uint32_t level_count,
                         Error *error) {
    *image = (Image){};
    if (!check_image_size(width, height, error)) return false;
    Image made = {width, height, format, level_count, NULL};
    made.pixels = memory_allocate(image_level_offset(&made, level_count), 1, error);
    if (!made.pixels) return false;
    *image = made;
    return true;
}

bool image_create(Image *image, uint32_t width, uint32_t height, PixelFormat format, Error *error) {
    return image_create_levels(image, width, height, format, 1, error);
}

void image_free(Image *image) {
    free(image->pixels);
    *image = (Image){};
}

bool image_copy(const Image *source, Image *copy, Error *error) {
    if (!image_create_levels(copy, source->width, source->height, source->format, source->level_count, error))
        return false;
    memcpy(copy->pixels, source->pixels, image_level_offset(source, source->level_count));
    return true;
}

bool image_crop(Image *image, const uint32_t rectangle[4], Error *error) {
    size_t x = rectangle[0], y = rectangle[1], width = rectangle[2], height = rectangle[3],
           size = pixel_format_bytes(image->format);
    if (image_is_compressed(image)) return FAIL(error, ERROR_ARGUMENT, "A block-compressed image cannot be cropped.");
    if (!width || !height || x + width > image->width || y + height > image->height)
        return FAIL(error, ERROR_ARGUMENT, "The crop %zu,%zu,%zu,%zu does not lie within the %ux%u image.", x, y, width,
                    height, image->width, image->height);
    uint8_t *bytes = image->pixels;
    for (size_t row = 0; row < height; row++)
        memmove(bytes + row * width * size, bytes + ((y + row) * image->width + x) * size, width * size);
    *image = (Image){rectangle[2], rectangle[3], image->format, 1, bytes};
    return true;
}

vec4 image_pixel(const Image *image, size_t index) {
    if (image->format == PIXEL_RGBA32F) return ((const vec4 *)image->pixels)[index];
    if (image->format == PIXEL_RGBA16)
        return __builtin_convertvector(((const Short4 *)image->pixels)[index], vec4) / f32(UINT16_MAX);
    return __builtin_convertvector(((const Byte4 *)image->pixels)[index], vec4) / f32(UINT8_MAX);
}

void image_set_pixel(Image *image, size_t index, vec4 value) {
    if (image->format == PIXEL_RGBA32F)
        ((vec4 *)image->pixels)[index] = value;
    else if (image->format == PIXEL_RGBA16)
        ((Short4 *)image->pixels)[index] =
            __builtin_convertvector(clamp(value, 0.0f, 1.0f) * UINT16_MAX + 0.5f, Short4);
    else
        ((u32 *)image->pixels)[index] = packUnorm4x8(value);
}

bool image_is_opaque(const Image *image) {
    for (size_t i = 0; i < image_pixel_count(image); i++)
        if (image_pixel(image, i).w != 1.0f) return false;
    return true;
}

bool image_to_8_bits(const Image *source, Image *result, Error *error) {
    *result = (Image){};
    Image first = image_level(source, 0), plain = {};
    bool ok = (!image_is_compressed(source) || image_decompress(&first, &plain, error)) &&
              image_create(result, first.width, first.height, PIXEL_RGBA8, error);
    for (size_t i = 0; ok && i < image_pixel_count(result); i++)
        image_set_pixel(result, i, image_pixel(plain.pixels ? &plain : &first, i));
    image_free(&plain);
    return ok;
}

void image_transform_colors(Image *image, Transform transform) {
    vec4 *pixels = image->pixels;
    for (size_t i = 0, count = image_level_offset(image, image->level_count) / sizeof(vec4); i < count; i++)
        pixels[i].xyz = transform_vector(transform, pixels[i].xyz);
}

void image_unpremultiply(Image *image) {
    vec4 *pixels = image->pixels;
    for (size_t i = 0, count = image_level_offset(image, image->level_count) / sizeof(vec4); i < count; i++)
        if (pixels[i].w > 0 && pixels[i].w < 1) pixels[i].xyz /= pixels[i].w;
}

static bool plain_to_float(const Image *source, bool srgb, Image *result, Error *error) {
    if (source->format == PIXEL_RGBA32F) return image_copy(source, result, error);
    if (!image_create(result, source->width, source->height, PIXEL_RGBA32F, error)) return false;
    bool wide = source->format == PIXEL_RGBA16;
    const float *from_srgb = wide ? srgb16_table() : code_tables()->from_srgb;
    for (size_t i = 0; i < image_pixel_count(source); i++) {
        vec4 value = image_pixel(source, i);
        for (int c = 0; srgb && c < 3; c++)
            value[c] = from_srgb[wide ? ((const Short4 *)source->pixels)[i][c] : ((const Byte4 *)source->pixels)[i][c]];
        ((vec4 *)result->pixels)[i] = value;
    }
    return true;
}

bool image_to_float(const Image *source, bool srgb, Image *result, Error *error) {
    *result = (Image){};
    Image first = image_level(source, 0), plain;
    if (!image_is_compressed(source)) return plain_to_float(&first, srgb, result, error);
    bool ok = image_decompress(&first, &plain, error) && plain_to_float(&plain, srgb, result, error);
    image_free(&plain);
    return ok;
}

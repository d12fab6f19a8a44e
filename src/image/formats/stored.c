#include "image/formats/stored.h"

#include "base/memory.h"
#include "image/blocks/blocks.h"

static const StoredFormat formats[] = {
    {{70, 71, 72}, {131, 132, 133, 134}, {"DXT1"}, .format = PIXEL_BC1},
    {{73, 74, 75}, {135, 136}, {"DXT2", "DXT3"}, .format = PIXEL_BC2},
    {{76, 77, 78}, {137, 138}, {"DXT4", "DXT5"}, .format = PIXEL_BC3},
    {{79, 80}, {139}, {"ATI1", "BC4U"}, .format = PIXEL_BC4},
    {{81}, {140}, {"BC4S"}, .format = PIXEL_BC4, .is_signed = true},
    {{82, 83}, {141}, {"ATI2", "BC5U"}, .format = PIXEL_BC5},
    {{84}, {142}, {"BC5S"}, .format = PIXEL_BC5, .is_signed = true},
    {{94, 95}, {143}, .format = PIXEL_BC6H},
    {{96}, {144}, .format = PIXEL_BC6H, .is_signed = true},
    {{97, 98, 99}, {145, 146}, .format = PIXEL_BC7},
    {{27, 28, 29}, {37, 43}, .layout = {4, {0xff, 0xff00, 0xff0000, 0xff000000}}},
    {{87, 90, 91}, {44, 50}, .layout = {4, {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {{88, 92, 93}, {}, .layout = {4, {0xff0000, 0xff00, 0xff, 0}}},
    {{24}, {64}, .layout = {4, {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}},
    {{}, {23, 29}, .layout = {3, {0xff, 0xff00, 0xff0000, 0}}},
    {{}, {30, 36}, .layout = {3, {0xff0000, 0xff00, 0xff, 0}}},
    {{85}, {4}, .layout = {2, {0xf800, 0x7e0, 0x1f, 0}}},
    {{86}, {8}, .layout = {2, {0x7c00, 0x3e0, 0x1f, 0x8000}}},
    {{115}, {}, .layout = {2, {0xf00, 0xf0, 0xf, 0xf000}}},
    {{65}, {}, .layout = {1, {0, 0, 0, 0xff}}},
    {{35}, {77}, .layout = {4, {0xffff, 0xffff0000, 0, 0}}},
    {{}, {84}, .format = PIXEL_RGBA16, .channels = 3, .channel_bytes = 2},
    {{49}, {16, 22}, .layout = {2, {0xff, 0xff00, 0, 0}}},
    {{56}, {70}, .layout = {2, {0xffff, 0xffff, 0xffff, 0}}},
    {{61}, {9, 15}, .layout = {1, {0xff, 0xff, 0xff, 0}}},
    /* An old header names these by a Direct3D 9 number, which reads as one letter. */
    {{11}, {91}, {"$"}, .format = PIXEL_RGBA16, .channels = 4, .channel_bytes = 2},
    {{54}, {76}, {"o"}, .format = PIXEL_RGBA32F, .channels = 1, .channel_bytes = 2},
    {{34}, {83}, {"p"}, .format = PIXEL_RGBA32F, .channels = 2, .channel_bytes = 2},
    {{}, {90}, .format = PIXEL_RGBA32F, .channels = 3, .channel_bytes = 2},
    {{10}, {97}, {"q"}, .format = PIXEL_RGBA32F, .channels = 4, .channel_bytes = 2},
    {{41}, {100}, {"r"}, .format = PIXEL_RGBA32F, .channels = 1, .channel_bytes = 4},
    {{16}, {103}, {"s"}, .format = PIXEL_RGBA32F, .channels = 2, .channel_bytes = 4},
    {{6}, {106}, .format = PIXEL_RGBA32F, .channels = 3, .channel_bytes = 4},
    {{2}, {109}, {"t"}, .format = PIXEL_RGBA32F, .channels = 4, .channel_bytes = 4},
};

/* The first format that has `key` among the `count` names of `size` bytes that start at `offset`. */
static const StoredFormat *find(uint32_t key, size_t offset, size_t count, size_t size) {
    for (size_t i = 0; key && i < COUNT_OF(formats); i++)
        for (size_t name = 0; name < count; name++)
            if (read_u32((const uint8_t *)&formats[i] + offset + name * size) == key) return &formats[i];
    return NULL;
}
#define FIND(key, names) find(key, offsetof(StoredFormat, names), COUNT_OF(formats->names), sizeof *formats->names)

const StoredFormat *stored_format_from_dxgi(uint32_t number) { return FIND(number, dxgi); }
const StoredFormat *stored_format_from_vulkan(uint32_t number) { return FIND(number, vulkan); }
const StoredFormat *stored_format_from_four_cc(const uint8_t four_cc[4]) { return FIND(read_u32(four_cc), four_cc); }

bool stored_plan(const StoredFormat *stored, uint32_t width, uint32_t height, uint32_t level_count, Image *plan,
                 Error *error) {
    *plan = (Image){width, height, stored->layout.bytes ? packed_format(stored->layout) : stored->format, 1, NULL};
    if (image_is_compressed(plan)) plan->level_count = clamp(level_count, 1u, full_level_count(width, height));
    return check_image_size(width, height, error);
}

size_t stored_level_bytes(const StoredFormat *stored, const Image *plan, uint32_t level) {
    if (image_is_compressed(plan)) return image_level_offset(plan, level + 1) - image_level_offset(plan, level);
    return image_pixel_count(plan) * (stored->layout.bytes + stored->channels * stored->channel_bytes);
}

static f32 read_channel(const StoredFormat *stored, const uint8_t *source) {
    if (stored->format == PIXEL_RGBA16) return f32(read_u16(source)) / UINT16_MAX;
    return stored->channel_bytes == 2 ? unpackHalf2x16(read_u16(source)).x : uintBitsToFloat(read_u32(source));
}

static void load_channels(const StoredFormat *stored, const uint8_t *source, Image image) {
    for (size_t i = 0; i < image_pixel_count(&image); i++) {
        vec4 pixel = vec4(0.0f, 0.0f, 0.0f, 1.0f);
        for (uint32_t c = 0; c < stored->channels; c++, source += stored->channel_bytes)
            pixel[c] = read_channel(stored, source);
        image_set_pixel(&image, i, stored->channels == 1 ? pixel.xxxw : pixel);
    }
}

void stored_load_level(const StoredFormat *stored, const uint8_t *source, const Image *image, uint32_t level) {
    if (image_is_compressed(image))
        memcpy(image_level(image, level).pixels, source, stored_level_bytes(stored, image, level));
    else if (stored->layout.bytes)
        unpack_pixels(stored->layout, source, image_pixel_count(image), image->pixels);
    else
        load_channels(stored, source, *image);
}

bool stored_finish(const StoredFormat *stored, Image *image, Error *error) {
    if (!stored->is_signed) return true;
    if (image->format == PIXEL_BC6H) {
        Image blocks = *image;
        bool ok = decompress_with(decode_bc6h_signed, &blocks, image, error);
        image_free(&blocks);
        return ok;
    }
    /* Moving both ends of a BC4 block from [-1, 1] to [0, 1] keeps their order, and so its meaning. */
    uint8_t *bytes = image->pixels;
    for (size_t i = 0, size = image_level_offset(image, image->level_count); i < size; i += 8) {
        bytes[i] ^= 0x80;
        bytes[i + 1] ^= 0x80;
    }
    return true;
}

#include "support.h"

#include "base/memory.h"
#include "math/lang.h"
#include "samples.h"

#include <libdeflate.h>

static Image random_image(uint32_t width, uint32_t height, PixelFormat format) {
    Error error;
    Image image;
    uint32_t state = 7;
    assert_ok(image_create(&image, width, height, format, &error), &error);
    for (size_t i = 0, size = image_level_offset(&image, 1); i < size; i++)
        ((uint8_t *)image.pixels)[i] = next_random(&state);
    return image;
}

static Image texture_of(Image source, TextureOptions options) {
    Error error;
    Image texture;
    assert_ok(image_make_texture(&source, options, &texture, &error), &error);
    return texture;
}

/* The checksum is of what Pillow 13 decodes from the same blocks, which take each mode in turn. */
static void bc7_matches_a_peer_exactly(void **) {
    Error error;
    Image blocks = random_image(256, 256, PIXEL_BC7), plain;
    uint8_t *bytes = blocks.pixels;
    for (size_t i = 0; i < 64 * 64; i++) bytes[16 * i] = (uint8_t)((bytes[16 * i] | 1) << i % 8);
    assert_ok(image_decompress(&blocks, &plain, &error), &error);
    assert_int_equal(libdeflate_crc32(0, plain.pixels, 256 * 256 * 4), 0x8bbfc300);
    image_free(&blocks);
    image_free(&plain);
}

/* Decoders may round in their own way, so these are Pillow's means, plain and weighted by place, not its bytes. */
static void other_blocks_match_a_peer(void **) {
    static const struct {
        PixelFormat format;
        int channels;
        double means[4], weighted[4];
    } peers[] = {
        {PIXEL_BC1, 4, {112.376, 111.464, 112.939, 224.008}, {0.593, 1.112, -0.05, 0.615}},
        {PIXEL_BC2, 4, {126.461, 126.04, 128.037, 127.44}, {0.501, 0.709, 0.738, 0.607}},
        {PIXEL_BC3, 4, {126.461, 126.04, 128.037, 128.544}, {0.501, 0.709, 0.738, 1.566}},
        {PIXEL_BC5, 3, {128.544, 127.529, 0}, {1.566, 0.578, 0}},
        {PIXEL_BC6H, 3, {125.596, 124.185, 125.074}, {-0.661, 0.875, -0.293}},
    };
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        Error error;
        Image blocks = random_image(256, 256, peers[i].format), values;
        assert_ok(image_to_float(&blocks, false, &values, &error), &error);
        for (int c = 0; c < peers[i].channels; c++) {
            double mean = 0, weighted = 0;
            for (int k = 0; k < 65536; k++) {
                double code = min(((vec4 *)values.pixels)[k][c], 1.0f) * 255.0 / 65536;
                mean += code;
                weighted += code * (k * 7 % 11 - 5);
            }
            assert_near(mean, peers[i].means[c], 0.4); /* Pillow rounds down */
            assert_near(weighted, peers[i].weighted[c], 0.02);
        }
        image_free(&blocks);
        image_free(&values);
    }
}

static double mean_red(Image level, bool srgb) {
    Error error;
    Image values;
    assert_ok(image_to_float(&level, srgb, &values, &error), &error);
    double sum = 0;
    for (size_t i = 0; i < image_pixel_count(&level); i++) sum += ((vec4 *)values.pixels)[i].x;
    image_free(&values);
    return sum / (double)image_pixel_count(&level);
}

static void each_level_keeps_the_mean_light(void **) {
    static const uint32_t sizes[][3] = {{64, 64, 7}, {37, 100, 7}, {1, 9, 4}, {1, 1, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        bool srgb = i % 2;
        Image source = random_image(sizes[i / 2][0], sizes[i / 2][1], PIXEL_RGBA8);
        Image texture = texture_of(source, (TextureOptions){.use = srgb ? TEXTURE_SRGB : TEXTURE_LINEAR});
        assert_int_equal(texture.level_count, sizes[i / 2][2]);
        for (uint32_t level = 0; level < texture.level_count; level++)
            assert_near(mean_red(image_level(&texture, level), srgb), mean_red(source, srgb), 0.006);
        image_free(&source);
        image_free(&texture);
    }
}

static double coverage(Image level, f32 cutoff) {
    double passed = 0;
    for (size_t i = 0; i < image_pixel_count(&level); i++)
        passed += f32(((Byte4 *)level.pixels)[i].w) / 255.0f >= cutoff;
    return passed / (double)image_pixel_count(&level);
}

static void masks_keep_their_coverage(void **) {
    Image source = random_image(256, 256, PIXEL_RGBA8);
    Image plain = texture_of(source, (TextureOptions){}),
          kept = texture_of(source, (TextureOptions){.alpha_cutoff = 0.75f, .size_limit = 64});
    assert_true(coverage(image_level(&plain, 3), 0.75f) < 0.01);
    assert_int_equal(kept.width, 64);
    for (uint32_t level = 0; level < 3; level++) assert_near(coverage(image_level(&kept, level), 0.75f), 0.25, 0.04);
    image_free(&source);
    image_free(&plain);
    image_free(&kept);
}

/* Two normals 45 degrees to each side of z have a mean of length cos 45. The second map leaves z out. */
static void normal_levels_hold_the_length_of_the_mean(void **) {
    for (uint8_t blue = 0; blue <= 1; blue++) {
        Byte4 texels[2] = {{218, 128, (uint8_t)(blue * 218), 9}, {37, 128, (uint8_t)(blue * 218), 9}};
        Image texture = texture_of((Image){2, 1, PIXEL_RGBA8, 1, texels}, (TextureOptions){.use = TEXTURE_NORMAL});
        const Byte4 *codes = texture.pixels;
        assert_near(codes[0].z, 218, 1);
        assert_true(codes[0].w == 255 && codes[2].z == 255);
        assert_near(codes[2].x, 127.5, 0.5);
        assert_near(codes[2].w, 255 * M_SQRT1_2, 1.5); /* the texels are rounded too */
        image_free(&texture);
    }
}

static void blocks_stay_compressed_if_they_bring_levels(void **) {
    uint8_t blocks[(4 + 1 + 1 + 1) * 8] = {[32] = 42};
    Image kept = texture_of((Image){8, 8, PIXEL_BC1, 4, blocks}, (TextureOptions){.size_limit = 4});
    assert_true(kept.format == PIXEL_BC1 && kept.width == 4 && kept.level_count == 3 && *(uint8_t *)kept.pixels == 42);
    Image made = texture_of((Image){8, 8, PIXEL_BC1, 1, blocks}, (TextureOptions){});
    assert_true(made.format == PIXEL_RGBA8 && made.level_count == 4);
    image_free(&kept);
    image_free(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bc7_matches_a_peer_exactly),
        cmocka_unit_test(other_blocks_match_a_peer),
        cmocka_unit_test(each_level_keeps_the_mean_light),
        cmocka_unit_test(masks_keep_their_coverage),
        cmocka_unit_test(normal_levels_hold_the_length_of_the_mean),
        cmocka_unit_test(blocks_stay_compressed_if_they_bring_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

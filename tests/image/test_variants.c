/* One picture of four quarters, in files that other libraries wrote: see make_variants.py. */
#include "support.h"

#include "base/memory.h"
#include "image/image.h"

#include <ImfCRgbaFile.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 32, HEIGHT = 16 };
static const vec3 quarters[] = {{0.8f, 0.1f, 0.1f}, {0.1f, 0.8f, 0.1f}, {0.1f, 0.1f, 0.8f}, {0.5f, 0.5f, 0.5f}};
static constexpr f32 COARSE = 0.02f, BITS_8 = 0.5f / 255 + 1e-6f, BITS_11 = 1.0f / 2048, BITS_15 = 1.0f / 32768;

typedef struct {
    const char *name;
    f32 tolerance;
    bool grey, half_opaque;
    const char *omission, *color_tag;
} Variant;

static const Variant variants[] = {
    {"lzw.tif", .tolerance = BITS_8},
    {"packbits_big_endian16.tif", .tolerance = BITS_15},
    {"tiled_planar16.tif", .tolerance = BITS_15},
    {"strips12.tif", BITS_11, .grey = true},
    {"whole32.tif", BITS_15, .omission = "rounded to 16 bits"},
    {"float_f2.tif", .tolerance = BITS_11},
    {"float_f4.tif", .tolerance = 0},
    {"float_f8.tif", .tolerance = 0},
    {"white_is_zero.tif", BITS_8, .grey = true},
    {"grey_alpha.tif", BITS_8, .grey = true, .half_opaque = true},
    {"straight.tif", BITS_8, .half_opaque = true},
    {"associated16.tif", BITS_15, .half_opaque = true},
    {"cmyk.tif", BITS_8, .omission = "CMYK"},
    {"jpeg.tif", .tolerance = COARSE},
    {"pages.tif", BITS_8, .omission = "pages"},
    {"adobe.tif", BITS_8, .color_tag = "ICC profile"},
    {"palette.tif", .tolerance = COARSE},
    {"ycbcr.tif", .tolerance = COARSE},
    {"cmyk.jpg", COARSE, .omission = "CMYK"},
    {"progressive.jpg", .tolerance = COARSE},
    {"lossless12.jpg", .tolerance = BITS_11},
    {"exif.png", BITS_8, .omission = "orientation (6)"},
    {"exif.jpg", COARSE, .omission = "orientation (6)"},
    {"exif.webp", BITS_8, .omission = "orientation (6)"},
    {"adobe.png", BITS_8, .color_tag = "ICC profile"},
    {"adobe.jpg", COARSE, .color_tag = "ICC profile"},
    {"adobe.webp", BITS_8, .color_tag = "ICC profile"},
    {"gamma1.png", BITS_8, .color_tag = "gAMA"},
    {"rgb16.png", .tolerance = BITS_15},
    {"grey_alpha16.png", BITS_15, .grey = true, .half_opaque = true},
    {"premultiplied.tga", COARSE, .half_opaque = true},
    {"rgba16.dds", BITS_15, .half_opaque = true},
    {"array_r16.dds", BITS_15, .grey = true, .omission = "array"},
    {"up16.ktx2", BITS_15, .omission = "KTXorientation"},
    {"lower_case.exr", .tolerance = 0},
    {"lone_channel.exr", .grey = true},
    {"layers.exr", .omission = "Albedo.B"},
    {"overscan.exr", .tolerance = 0},
    {"xyz.exr", .tolerance = BITS_11},
    {"rec2020.exr", .tolerance = BITS_11},
    {"xyz.hdr", .tolerance = COARSE},
    {"columns.hdr", BITS_8, .omission = "EXPOSURE"},
};

static void check_words(const char *path, const char *text, const char *words) {
    if (words ? !strstr(text, words) : *text) fail_msg("%s has the note \"%s\".", path, text);
}

static void check_file(const char *path, Variant variant) {
    Error error;
    Image image;
    ImageNotes notes = {};
    assert_ok(image_read_noting(path, NULL, &image, &notes, &error), &error);
    assert_true(image.width == WIDTH && image.height == HEIGHT);
    for (size_t i = 0; i < COUNT_OF(quarters); i++) {
        vec4 expected = vec4(variant.grey ? quarters[i].xxx : quarters[i], variant.half_opaque ? 0.5f : 1);
        vec4 pixel = image_pixel(&image, (i / 2 ? HEIGHT - 1 : 0) * (size_t)WIDTH + (i % 2 ? WIDTH - 1 : 0));
        for (int c = 0; c < 4; c++) check_near(pixel[c], expected[c], variant.tolerance, path, __FILE__, __LINE__);
    }
    check_words(path, notes.omissions.count ? notes.omissions.at[0] : "", variant.omission);
    check_words(path, notes.color_tag, variant.color_tag);
    warnings_free(&notes.omissions);
    image_free(&image);
}

static void check_variant(Variant variant) {
    char path[1024];
    snprintf(path, sizeof path, TEST_DATA "/images/variants/%s", variant.name);
    check_file(path, variant);
}

static void each_variant_gives_the_picture_or_says_what_it_left_out(void **) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) check_variant(variants[i]);
    for (int orientation = 2; orientation <= 8; orientation++) {
        char name[32];
        snprintf(name, sizeof name, "orientation%d.tif", orientation);
        check_variant((Variant){name, .tolerance = BITS_8});
    }
}

/* OpenEXR's own encoder makes the luminance and the subsampled chroma. */
static void luminance_and_chroma_become_rgb(void **) {
    static ImfRgba pixels[HEIGHT][WIDTH];
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) {
            vec3 color = quarters[2 * (2 * y / HEIGHT) + 2 * x / WIDTH];
            ImfFloatToHalfArray(4, (f32[]){color.x, color.y, color.z, 0.5f}, &pixels[y][x].r);
        }
    const int compressions[] = {IMF_NO_COMPRESSION, IMF_ZIP_COMPRESSION, IMF_PIZ_COMPRESSION, IMF_B44_COMPRESSION};
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        const char *path = scratch_path("chroma.exr");
        ImfHeader *header = ImfNewHeader();
        ImfHeaderSetDataWindow(header, 0, 0, WIDTH - 1, HEIGHT - 1);
        ImfHeaderSetDisplayWindow(header, 0, 0, WIDTH - 1, HEIGHT - 1);
        ImfHeaderSetCompression(header, compressions[i]);
        ImfOutputFile *file = ImfOpenOutputFile(path, header, i % 2 ? IMF_WRITE_YCA : IMF_WRITE_YC);
        assert_true(file && ImfOutputSetFrameBuffer(file, *pixels, 1, WIDTH) && ImfOutputWritePixels(file, HEIGHT) &&
                    ImfCloseOutputFile(file));
        ImfDeleteHeader(header);
        check_file(path, (Variant){.tolerance = 2 * COARSE, .half_opaque = i % 2});
    }
}

static void levels_of_16_bits_keep_the_mean_of_the_light(void **) {
    Error error;
    Short4 pixels[] = {{0, 1000, 32768, 0}, {65535, 1002, 32768, 65535}};
    Image source = {2, 1, PIXEL_RGBA16, 1, pixels}, data, color, single;
    assert_ok(image_make_texture(&source, (TextureOptions){}, &data, &error) &&
                  image_make_texture(&source, (TextureOptions){.use = TEXTURE_SRGB}, &color, &error) &&
                  image_make_texture(&source, (TextureOptions){.one_level = true}, &single, &error),
              &error);
    assert_int_equal(((const Short4 *)image_level(&data, 1).pixels)->y, 1001);
    Image mean = image_level(&color, 1);
    assert_near(length(image_pixel(&mean, 0).xzw - vec3(0.5f, 0.21405f, 0.5f)), 0, 3e-5);
    assert_int_equal(single.level_count, 1);
    image_free(&data);
    image_free(&color);
    image_free(&single);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_gives_the_picture_or_says_what_it_left_out),
        cmocka_unit_test(luminance_and_chroma_become_rgb),
        cmocka_unit_test(levels_of_16_bits_keep_the_mean_of_the_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Textures from their files to the picture, on both devices. */
#include "rendering.h"

#include <stdio.h>

#define IMAGES TEST_DATA "/images/"

static const vec3 RED = {0.578f, 0.013f, 0.013f}, GREEN = {0.013f, 0.578f, 0.013f};

static void a_16_bit_normal_map_has_no_steps(void **) {
    for (int vulkan = 0; vulkan < 2; vulkan++) {
        Image picture = shot_picture((Shot){.path = IMAGES "n16.obj",
                                            .side = 128,
                                            .on_vulkan = vulkan,
                                            .view = "world_normal",
                                            .distance = SQUARE_DISTANCE});
        for (u32 x = 2; x < 126; x++) assert_true(color_at(&picture, x, 64).x > color_at(&picture, x - 1, 64).x);
        image_free(&picture);
    }
}

static void a_16_bit_bump_map_is_as_smooth_as_one_of_floats(void **) {
    Image expected = shot_picture((Shot){.path = TEST_DATA "/pbrt/bumpf.pbrt"});
    assert_near(cell_mean(&expected, 1, 0).x, 0.060, 0.002);
    for (int i = 1; i < 4; i++) {
        Image picture = shot_picture(
            (Shot){.path = i / 2 ? TEST_DATA "/pbrt/bump16.pbrt" : TEST_DATA "/pbrt/bumpf.pbrt", .on_vulkan = i % 2});
        for (u32 x = 0; x < picture.width; x++)
            assert_near(color_at(&picture, x, 16).x, color_at(&expected, x, 16).x, 0.005);
        image_free(&picture);
    }
    image_free(&expected);
}

static void write_tile(const char *name, u32 side, u32 color) {
    Error error;
    Image image;
    assert_ok(image_create(&image, side, side, PIXEL_RGBA8, &error), &error);
    for (size_t i = 0; i < image_pixel_count(&image); i++) ((u32 *)image.pixels)[i] = color;
    assert_ok(image_write(scratch_path(name), &image, &error), &error);
    image_free(&image);
}

/* A square whose material has one map. Its u and v run from 0 to 2: over tiles 1001, 1002, 1011 and 1012. */
static const char *mapped_square(const char *statement, const char *map) {
    char text[1024];
    snprintf(text, sizeof text, "newmtl m\n%s %s\n", statement, map);
    scratch_file("square.mtl", text);
    return scratch_file("square.obj", "mtllib square.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                                      "vt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\nusemtl m\nf 1/1 2/2 3/3 4/4\n");
}

static void udim_tiles_lie_side_by_side(void **) {
    Shot shot = {.path = IMAGES "udim.obj", .view = "base_color", .distance = SQUARE_DISTANCE};
    Image picture = shot_picture(shot);
    assert_near(length(color_at(&picture, 15, 8) - RED), 0, 0.002);
    assert_near(length(color_at(&picture, 16, 8) - GREEN), 0, 0.002);
    image_free(&picture);

    static const char *const names[][4] = {{"Skin.<UDIM>.png", "skin.1001.png", "SKIN.1002.PNG", "skin.1012.png"},
                                           {"<UVTILE>.png", "u1_v1.png", "u2_v1.png", "u2_v2.png"}};
    for (int i = 0; i < 2; i++) {
        write_tile(names[i][1], 4, 0xff0000ff);
        write_tile(names[i][2], 64, 0xff00ff00);
        write_tile(names[i][3], 1, 0xffff0000);
        write_tile("skin.1011.png.jpg", 1, 0xffffffff);
        shot.path = mapped_square("map_Kd", names[i][0]);
        shot.on_vulkan = i;
        picture = shot_picture(shot);
        assert_vector(cell_mean(&picture, 2, 0), 0, 0, 0, 1e-3);
        assert_vector(cell_mean(&picture, 2, 1), 0, 0, 1, 1e-3);
        assert_vector(cell_mean(&picture, 2, 2), 1, 0, 0, 1e-3);
        assert_vector(cell_mean(&picture, 2, 3), 0, 1, 0, 1e-3);
        image_free(&picture);
    }
    Scene *scene = must_import(mapped_square("map_Kd", "absent.<UDIM>.png"));
    assert_true(has_warning(scene, "no tile of that name"));
    scene_free(scene);
}

static void tiff_and_acescg_textures_show_their_colours(void **) {
    Image picture = shot_picture((Shot){.path = IMAGES "tiff.obj", .view = "base_color", .distance = SQUARE_DISTANCE});
    assert_near(length(color_at(&picture, 8, 8) - RED), 0, 0.002);
    image_free(&picture);
    assert_vector(shot_mean((Shot){.path = IMAGES "aces.obj", .view = "base_color", .distance = 1}), 0.55f, 0.17f,
                  0.08f, 0.01);
}

static void only_colours_have_a_colour_space(void **) {
    Shot shot = {.path = mapped_square("map_Pm", IMAGES "acescg.exr"), .view = "metallic", .distance = 1};
    assert_near(shot_mean(shot).x, 0.4, 1e-3);
    for (int color = 0; color < 2; color++) {
        Scene *scene = must_import(mapped_square(color ? "map_Kd" : "map_Pm", IMAGES "variants/gamma1.png"));
        assert_int_equal(has_warning(scene, "gamma1.png: Its gAMA chunk"), color);
        scene_free(scene);
    }
}

static void an_exrs_alpha_counts_once(void **) {
    json_t *root = json_load_file(TEST_DATA "/gltf/stripes8k.gltf", 0, NULL);
    json_object_set_new((json_t *)member(root, "images.0"), "uri", json_string(IMAGES "variants/premultiplied.exr"));
    json_object_set_new((json_t *)member(root, "materials.0"), "alphaMode", json_string("MASK"));
    json_object_set_new((json_t *)member(root, "materials.0"), "alphaCutoff", json_real(0.1));
    assert_int_equal(json_dump_file(root, scratch_path("masked.gltf"), 0), 0);
    json_decref(root);
    Image picture =
        shot_picture((Shot){.path = scratch_path("masked.gltf"), .view = "base_color", .distance = SQUARE_DISTANCE});
    assert_vector(color_at(&picture, 8, 8), 0.8f, 0.1f, 0.1f, 1e-3);
    image_free(&picture);
}

static void an_environment_is_black_outside_its_data_window(void **) {
    for (int up = 0; up < 2; up++) {
        Shot shot = {.path = IMAGES "aces.obj",
                     .distance = 50,
                     .environment = IMAGES "crop.exr",
                     .settings = {{"camera.pitch", up ? "1" : "-1"}}};
        assert_near(shot_mean(shot).x, up, 1e-3);
    }
}

static f32 contrast_of_stripes(Shot shot) {
    shot.path = TEST_DATA "/gltf/stripes8k.gltf";
    shot.view = "base_color";
    shot.distance = 0.001f;
    Image picture = shot_picture(shot);
    f32 low = 1, high = 0;
    for (u32 x = 0; x < picture.width; x++) {
        low = min(low, color_at(&picture, x, 16).x);
        high = max(high, color_at(&picture, x, 16).x);
    }
    image_free(&picture);
    return high - low;
}

static void a_texture_shrinks_only_on_request_and_with_a_warning(void **) {
    assert_true(contrast_of_stripes((Shot){.no_warning = "reduced"}) > 0.8f);
    assert_true(contrast_of_stripes((Shot){.settings = {{"quality.textureSizeLimit", "4096"}},
                                           .warning = "stripes8k.png is reduced to 4096 pixels"}) < 0.01f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_16_bit_normal_map_has_no_steps),
        cmocka_unit_test(a_16_bit_bump_map_is_as_smooth_as_one_of_floats),
        cmocka_unit_test(tiff_and_acescg_textures_show_their_colours),
        cmocka_unit_test(only_colours_have_a_colour_space),
        cmocka_unit_test(an_environment_is_black_outside_its_data_window),
        cmocka_unit_test(an_exrs_alpha_counts_once),
        cmocka_unit_test(udim_tiles_lie_side_by_side),
        cmocka_unit_test(a_texture_shrinks_only_on_request_and_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

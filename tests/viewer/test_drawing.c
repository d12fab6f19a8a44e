/* The canvas, fonts, scopes, and the names of PBR maps. */
#include "session/fixture.h"

#include "viewer/gui/canvas.h"
#include "viewer/gui/fonts.h"
#include "viewer/library/library.h"
#include "viewer/picture/scopes.h"

enum { SIDE = 200 };

static u32 pixel_at(const Image *image, u32 x, u32 y) { return ((u32 *)image->pixels)[y * image->width + x]; }

/* A fan of half-transparent triangles covers its square once: no pixel is missed, and none is blended twice. */
static void triangles_that_share_edges_cover_each_pixel_once(void **) {
    static const GuiPoint rim[] = {{0, 0},       {77.3f, 0},    {SIDE, 0}, {SIDE, 100.5f},
                                   {SIDE, SIDE}, {31.9f, SIDE}, {0, SIDE}};
    static const GuiPoint hubs[] = {{100, 100}, {63.5f, 100.5f}, {1.2f, 197.7f}};
    for (size_t hub = 0; hub < COUNT_OF(hubs); hub++) {
        Image image;
        assert_true(image_create(&image, SIDE, SIDE, PIXEL_RGBA8, &(Error){}));
        for (size_t i = 0; i < COUNT_OF(rim); i++)
            raster_triangle(&image, (PixelBox){0, 0, SIDE, SIDE}, &(GuiVertex){hubs[hub], .color = 0x800000ff},
                            &(GuiVertex){rim[i], .color = 0x800000ff},
                            &(GuiVertex){rim[(i + 1) % COUNT_OF(rim)], .color = 0x800000ff});
        for (u32 i = 0; i < SIDE * SIDE; i++) assert_int_equal(pixel_at(&image, i % SIDE, i / SIDE), 0x80000080);
        image_free(&image);
    }
}

static void draw(Canvas *canvas, const GuiTexture *texture, f32 dot_x, const char *text) {
    for (int frame = 0; frame < 3; frame++) { /* a font that is missing comes a frame later */
        gui_begin_frame((GuiPoint){SIDE, SIDE}, 1, 0.01f);
        gui_begin_pane("all", (GuiBox){0, 0, SIDE, SIDE}, true);
        if (texture) gui_draw_texture(texture, (GuiBox){30, 100, f32(texture->width), f32(texture->height)});
        gui_draw_circle((GuiPoint){dot_x, 160}, 9, 0xff000080, 0);
        gui_draw_words((GuiPoint){10, 10}, SIDE, 0xffffffff, text);
        gui_end_pane();
        gui_end_frame();
    }
    assert_true(canvas_draw(canvas, SIDE, SIDE, &(Error){}));
}

static bool look_alike(const Canvas *a, const Canvas *b) {
    return memcmp(a->image.pixels, b->image.pixels, sizeof(u32[SIDE * SIDE])) == 0;
}

static void only_changed_tiles_are_drawn_and_a_picture_is_exact(void **) {
    u32 pixels[101 * 37];
    for (u32 i = 0; i < COUNT_OF(pixels); i++) pixels[i] = (i * 2654435761u) | 0xff000000;
    GuiTexture texture = {pixels, 101, 37, 1, GUI_TEXTURE_LIVE};
    Canvas kept = {}, fresh = {}, holed = {.leaves_hole = true};
    gui_start();
    draw(&kept, &texture, 20, "Text");
    draw(&kept, &texture, 160, "Text");
    for (u32 i = 0; i < kept.columns * kept.rows; i++) assert_int_equal(kept.tiles[i].changed, i == 8 || i == 10);
    draw(&fresh, &texture, 160, "Text");
    assert_true(look_alike(&kept, &fresh));
    for (u32 i = 0; i < COUNT_OF(pixels); i++)
        assert_int_equal(pixel_at(&kept.image, 30 + i % 101, 100 + i / 101), pixels[i]);
    draw(&holed, &texture, 160, "Text");
    assert_true(pixel_at(&holed.image, 30, 100) == 0 && pixel_at(&holed.image, 29, 100) != 0 &&
                holed.live_box.right == 131);
    canvas_free(&kept);
    canvas_free(&fresh);
    canvas_free(&holed);
    gui_stop();
}

/* Letters with no glyph would all be the same question mark. */
static void other_scripts_come_from_the_systems_fonts(void **) {
    static const char *const pairs[][2] = {{"椅", "子"}, {"가", "나"}, {"א", "ב"}, {"ก", "ข"}};
    bool has_font = font_with_character(0x6905).data;
    fonts_free();
    if (!has_font) skip();
    Canvas first = {}, second = {};
    gui_start();
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        draw(&first, NULL, 0, pairs[i][0]);
        draw(&second, NULL, 0, pairs[i][1]);
        assert_false(look_alike(&first, &second));
    }
    canvas_free(&first);
    canvas_free(&second);
    gui_stop();
}

static void right_to_left_text_is_reordered_and_joined(void **) {
    assert_string_equal(text_in_visual_order("a \u05d0\u05d1\u05d2.obj"), "a \u05d2\u05d1\u05d0.obj");
    assert_string_equal(text_in_visual_order("\u0628\u064a\u062a"), "\ufe96\ufef4\ufe91"); /* final, medial, initial */
}

static void scopes_count_and_mark_exposure(void **) {
    u32 pixels[] = {0xff000000, 0xff767676, 0xff404040, 0xffffffff};
    Image image = {4, 1, PIXEL_RGBA8, 1, pixels};
    Histogram histogram = histogram_of(&image);
    assert_true(histogram.counts[1][0x76 / 4] == 1 && histogram.black_share == 0.25f && histogram.white_share == 0.25f);
    paint_false_color(&image);
    vec4 grey = unpackUnorm4x8(pixels[1]), white = unpackUnorm4x8(pixels[3]);
    assert_true(grey.y > 2 * grey.x && white.x > 2 * white.y && pixels[2] == 0xff404040);
}

static void maps_are_told_apart_by_name(void **) {
    static const char *const cases[][2] = {
        {"['metal_plate_diff_2k.jpg', 'metal_plate_nor_dx_2k.jpg', 'metal_plate_nor_gl_2k.jpg', "
         "'metal_plate_arm_2k.jpg',"
         "'metal_plate_disp_2k.png']",
         "{'textures': {'baseColor': 'metal_plate_diff_2k.jpg', 'normal': 'metal_plate_nor_gl_2k.jpg', 'roughness': "
         "'metal_plate_arm_2k.jpg'}, 'baseColor': [1, 1, 1, 1], 'roughness': 1, 'metallic': 1, 'packedORM': true}"},
        {"['Metal032.png', 'Metal032_1K_NormalDX.jpg', 'Metal032_1K_Roughness.jpg']",
         "{'textures': {'normal': 'Metal032_1K_NormalDX.jpg', 'roughness': 'Metal032_1K_Roughness.jpg'}, 'roughness': "
         "1,"
         "'normalFlipY': true}"},
        {"['a/Lamp_EmissiveColor.PNG', 'a/Lamp_SpecularColor.png', 'a/Lamp_OcclusionRoughnessMetallic.png']",
         "{'textures': {'emissive': 'a/Lamp_EmissiveColor.PNG', 'roughness': 'a/Lamp_OcclusionRoughnessMetallic.png'},"
         "'emissive': [1, 1, 1, 1], 'roughness': 1, 'metallic': 1, 'packedORM': true}"},
        {"['holiday.jpg']", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        json_t *paths = parse_loosely("%s", cases[i][0]), *params = material_of_maps(paths, 1, &error);
        json_t *expected = cases[i][1] ? parse_loosely("%s", cases[i][1]) : NULL;
        if (expected) assert_json_equal(params, expected);
        if (!expected) assert_error(&error, ERROR_ARGUMENT, "oak_color.jpg");
        json_decref(paths);
        json_decref(params);
        json_decref(expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(triangles_that_share_edges_cover_each_pixel_once),
                                       cmocka_unit_test(only_changed_tiles_are_drawn_and_a_picture_is_exact),
                                       cmocka_unit_test(other_scripts_come_from_the_systems_fonts),
                                       cmocka_unit_test(right_to_left_text_is_reordered_and_joined),
                                       cmocka_unit_test(scopes_count_and_mark_exposure),
                                       cmocka_unit_test(maps_are_told_apart_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

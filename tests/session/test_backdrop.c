/* The ground, the background and the studios, in stills and frames, on the CPU and on Vulkan. */
#include "session/fixture.h"

#include "import/import.h"

#include <stdio.h>

enum { WIDTH = 24, HEIGHT = 16 };

/* A red ball of radius 0.5 on the origin, seen from above its left, under a sky of radiance 1 and nothing else. */
static void stage_ball(void) {
    act("delete_objects", "{'objects': [0]}");
    act("add_shape", "{'shape': 'sphere', 'translation': [0, 0, 0], 'scale': [1, 1, 1]}");
    act("set_material", "{'name': 'Sphere', 'baseColor': [0.9, 0.2, 0.1, 1], 'roughness': 1}");
    act("set_environment", "{'color': [1, 1, 1]}");
    act("look_at", "{'eye': [0, 2, -1.6], 'target': [0, 0.2, 0]}");
}

static Image picture(Layer layer, QualityProfile profile, u32 count, bool transparent) {
    Error error;
    Viewport viewport;
    Image image;
    bool is_still = profile == PROFILE_REFERENCE_STILL;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    settings_apply_profile(&viewport.settings, profile);
    viewport.settings.quality.resolution_mode = RESOLUTION_NATIVE;
    viewport.request =
        (FrameRequest){WIDTH, HEIGHT, .samples = count, .sample_limit = count, .transparent_background = transparent};
    renderer_reset(viewport.renderer, HISTORY_ALL);
    for (u32 i = 0; i < (is_still ? 1 : count); i++) assert_ok(session_frame(session, &viewport, &error), &error);
    assert_ok(session_read_picture(session, layer, &image, &error), &error);
    session_release_viewport(session);
    return image;
}

static Image still(u32 samples) { return picture(LAYER_BEAUTY, PROFILE_REFERENCE_STILL, samples, false); }
static vec4 pixel_of(const Image *image, u32 x, u32 y) { return image_pixel(image, y * image->width + x); }

/* Of a square of four pixels a side. */
static vec3 block_mean(const Image *image, u32 block) {
    vec3 sum = vec3(0);
    for (u32 i = 0; i < 16; i++)
        sum += pixel_of(image, block % (WIDTH / 4) * 4 + i % 4, block / (WIDTH / 4) * 4 + i / 4).xyz / 16;
    return sum;
}

static void assert_blocks_match(Image image, const Image *truth, f32 tolerance) {
    for (u32 block = 0; block < WIDTH * HEIGHT / 16; block++)
        for (int c = 0; c < 3; c++)
            assert_near(block_mean(&image, block)[c], block_mean(truth, block)[c],
                        tolerance * max_component(block_mean(truth, block)));
    image_free(&image);
}

/* The same view with a large matte plane of this colour in place of the ground. */
static Image on_real_floor(const char *color, u32 samples) {
    char params[200];
    snprintf(params, sizeof params, "{'name': 'Plane', 'baseColor': [%s, 1], 'gltfExtensions': {'specularFactor': 0}}",
             color);
    act("add_shape", "{'shape': 'plane', 'translation': [0, 0, 0], 'scale': [200, 1, 200]}");
    act("set_material", params);
    Image image = still(samples);
    act("delete_objects", "{'objects': ['Plane']}");
    return image;
}

static void caught_shadows_match_a_real_floor(void **) {
    stage_ball();
    /* A sky of 0.4 and a sun that give the floor an irradiance of pi together. */
    act("set_environment", "{'color': [0.4, 0.4, 0.4]}");
    act("set_lighting", "{'direction': [0.6, -0.8, 0], 'color': [1, 1, 1], 'intensity': 2.3561945}");
    Image truth = on_real_floor("0.7, 0.6, 0.3", 512);
    act("set_ground", "{'mode': 'shadow_catcher'}");
    act("set_background", "{'color': [0.7, 0.6, 0.3]}");
    assert_blocks_match(still(512), &truth, 0.02f);
    act("set_denoise", "{'enabled': false}"); /* at this size it would blur the whole shadow */
    assert_blocks_match(picture(LAYER_BEAUTY, PROFILE_INTERACTIVE_GAME, 128, false), &truth, 0.08f);
    image_free(&truth);
}

/* Light from an area light falls off over the floor, so the catcher shows the ratio of two real floors. */
static void a_catcher_divides_by_the_light_of_an_empty_scene(void **) {
    stage_ball();
    act("set_environment", "{'color': [0.1, 0.1, 0.1]}");
    act("add_light",
        "{'type': 'rectangle', 'position': [-2, 3, 0], 'target': [0, 0, 0], 'size': [2, 2], 'intensity': 8}");
    Image shadowed = on_real_floor("1, 1, 1", 256);
    act("set_ground", "{'mode': 'shadow_catcher'}");
    act("set_background", "{'color': [1, 1, 1]}");
    act("set_denoise", "{'enabled': false}");
    Image caught = still(256), framed = picture(LAYER_BEAUTY, PROFILE_INTERACTIVE_GAME, 128, false);
    act("set_object", "{'object': 'Sphere', 'visible': false}");
    Image clean = still(2);
    act("set_ground", "{'mode': 'off'}");
    Image empty = on_real_floor("1, 1, 1", 256);
    static const u32 beside_the_ball[] = {6, 10, 11, 12, 16, 17};
    for (size_t i = 0; i < COUNT_OF(beside_the_ball); i++) {
        f32 expected = block_mean(&shadowed, beside_the_ball[i]).y / block_mean(&empty, beside_the_ball[i]).y;
        assert_near(block_mean(&caught, beside_the_ball[i]).y, expected, 0.02);
        assert_near(block_mean(&framed, beside_the_ball[i]).y, expected, 0.06);
    }
    assert_true(block_mean(&caught, 16).y < 0.9f);
    for (size_t i = 0; i < image_pixel_count(&clean); i++) assert_near(image_pixel(&clean, i).y, 1, 1e-5);
    Image *images[] = {&shadowed, &caught, &framed, &clean, &empty};
    for (size_t i = 0; i < COUNT_OF(images); i++) image_free(images[i]);
}

static void white_is_255_and_the_light_stays(void **) {
    stage_ball();
    act("set_material", "{'name': 'Sphere', 'metallic': 1, 'roughness': 0}");
    act("set_environment", "{'color': [0.3, 0.2, 0.1]}");
    Image before = still(4);
    act("set_background", "{'color': [1, 1, 1]}");
    act("set_color_management", "{'exposure': -2, 'toneMapper': 'agx'}");
    Image after = still(4);
    assert_near(length(pixel_of(&after, 12, 6) - pixel_of(&before, 12, 6)), 0, 1e-6);
    for (QualityProfile profile = PROFILE_INTERACTIVE_GAME; profile <= PROFILE_REFERENCE_STILL; profile++) {
        Image shown = picture(LAYER_DISPLAY, profile, 2, false);
        assert_near(length(pixel_of(&shown, 1, 1) - 1), 0, 0);
        assert_true(pixel_of(&shown, 12, 6).x < 0.6f);
        image_free(&shown);
    }
    image_free(&before);
    image_free(&after);
}

/* The codes of white are ITU-R BT.2408's, and those of red are OpenColorIO's. */
static void a_background_looks_the_same_on_each_display(void **) {
    static const struct {
        const char *display, *background;
        vec3 codes;
    } cases[] = {
        {"{'display': 'Rec.2100-PQ - Display'}", "{'color': [1, 1, 1]}", {0.5807f, 0.5807f, 0.5807f}},
        {"{'display': 'Rec.2100-HLG - Display'}", "{'color': [1, 1, 1]}", {0.75f, 0.75f, 0.75f}},
        {"{'display': 'Display P3 - Display'}", "{'color': [1, 0, 0]}", {0.9175f, 0.2003f, 0.1386f}},
        {"{'display': 'Display P3 - Display'}", "{'path': 'red.pfm'}", {0.9175f, 0.2003f, 0.1386f}},
        {"{'display': 'sRGB - Display'}", "{'path': 'red.pfm'}", {1, 0, 0}},
    };
    Error error;
    assert_ok(image_write("red.pfm", &(Image){1, 1, PIXEL_RGBA32F, 1, &(vec4){1, 0, 0, 1}}, &error), &error);
    stage_ball();
    act("set_color_management", "{'ocioConfig': 'ocio://studio-config-latest'}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        act("set_color_management", cases[i].display);
        act("set_background", cases[i].background);
        for (int is_still = 0; is_still < 2; is_still++) {
            Image shown =
                picture(LAYER_DISPLAY, is_still ? PROFILE_REFERENCE_STILL : PROFILE_INTERACTIVE_GAME, 1, false);
            for (int c = 0; c < 3; c++) assert_near(pixel_of(&shown, 1, 1)[c], cases[i].codes[c], 1.0 / 255);
            image_free(&shown);
        }
        Image linear = still(1);
        assert_near(pixel_of(&linear, 1, 1).x, 1, 1e-6);
        image_free(&linear);
    }
}

static void a_background_keeps_its_colour_in_acescg(void **) {
    stage_ball();
    act("set_color_management", "{'workingSpace': 'acescg'}");
    act("set_background", "{'color': [1, 0, 0]}");
    for (int is_still = 0; is_still < 2; is_still++) {
        Image shown = picture(LAYER_DISPLAY, is_still ? PROFILE_REFERENCE_STILL : PROFILE_INTERACTIVE_GAME, 1, false);
        for (int c = 0; c < 3; c++) assert_near(pixel_of(&shown, 1, 1)[c], c == 0, 2.0 / 255);
        image_free(&shown);
    }
}

static void a_backplate_fills_the_picture(void **) {
    Image plate;
    Error error;
    assert_ok(image_create(&plate, WIDTH, HEIGHT + 4, PIXEL_RGBA8, &error), &error);
    for (u32 i = 0; i < image_pixel_count(&plate); i++) ((u32 *)plate.pixels)[i] = 0xff000000u | i * 2654435761u >> 8;
    assert_ok(image_write("plate.png", &plate, &error), &error);
    stage_ball();
    act("set_background", "{'path': 'plate.png'}");
    Image shown = picture(LAYER_DISPLAY, PROFILE_REFERENCE_STILL, 4, false);
    for (u32 y = 0; y < HEIGHT; y++) assert_near(length(pixel_of(&shown, 2, y) - pixel_of(&plate, 2, y + 2)), 0, 0);
    image_free(&shown);
    image_free(&plate);
}

static void a_blurred_environment_keeps_its_mean(void **) {
    Image stripes;
    Error error;
    assert_ok(image_create(&stripes, 64, 32, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < image_pixel_count(&stripes); i++) image_set_pixel(&stripes, i, vec4(f32(i / 2 % 2) * 2));
    assert_ok(image_write("stripes.pfm", &stripes, &error), &error);
    image_free(&stripes);
    act("set_object", "{'object': 0, 'visible': false}");
    act("set_environment", "{'path': 'stripes.pfm'}");
    act("set_background", "{'blur': 1}");
    Image blurred = still(1);
    for (size_t i = 0; i < image_pixel_count(&blurred); i++) assert_near(image_pixel(&blurred, i).x, 1, 0.05);
    image_free(&blurred);
}

static void alpha_holds_shadows_and_glass_is_see_through(void **) {
    stage_ball();
    act("set_ground", "{'mode': 'shadow_catcher', 'fade': 2}");
    act("set_background", "{'color': [1, 1, 1]}");
    act("set_material", "{'name': 'Sphere', 'baseColor': [0, 0, 0, 1], 'gltfExtensions': {'specularFactor': 0}}");
    Image opaque = still(64), cut = picture(LAYER_BEAUTY, PROFILE_REFERENCE_STILL, 64, true);
    for (size_t i = 0; i < image_pixel_count(&cut); i++)
        assert_near(1 - image_pixel(&cut, i).w, image_pixel(&opaque, i).y, 1e-4);
    assert_near(pixel_of(&cut, 0, 0).w, 0, 0);
    assert_near(pixel_of(&cut, 12, 11).w, 0.4, 0.3);
    act("set_material", "{'name': 'Sphere', 'baseColor': [1, 1, 1, 1], 'roughness': 0,"
                        "'gltfExtensions': {'specularFactor': 1, 'transmissionFactor': 1, 'thicknessFactor': 1}}");
    Image glass = picture(LAYER_BEAUTY, PROFILE_REFERENCE_STILL, 256, true);
    assert_near(pixel_of(&glass, 12, 6).w, 0.04, 0.03); /* what its front reflects */
    image_free(&opaque);
    image_free(&cut);
    image_free(&glass);
}

static void the_ground_mirrors_only_objects(void **) {
    stage_ball();
    act("look_at", "{'eye': [0, 0.6, -2], 'target': [0, 0, 0]}");
    act("set_material", "{'name': 'Sphere', 'kind': 'unlit', 'baseColor': [0, 1, 0, 1]}");
    act("set_ground", "{'mode': 'shadow_catcher', 'reflection': 0.5, 'roughness': 0}");
    act("set_background", "{'color': [0, 0, 0]}");
    Image image = still(64);
    assert_near(pixel_of(&image, 12, 11).y, 0.5, 0.02);
    assert_near(length(pixel_of(&image, 2, 12).xyz), 0, 0);
    image_free(&image);
}

static void an_added_light_shows_only_when_asked(void **) {
    act("add_light", "{'type': 'sphere', 'position': [0, 1, -2], 'radius': 0.3, 'intensity': 0}");
    assert_string_equal(text_at(probe_middle(), "materialName"), "Paint");
    act("set_light", "{'light': 1, 'visibleToCamera': true}");
    assert_string_equal(text_at(probe_middle(), "lightName"), "Light 1");
}

static void a_bare_model_opens_in_the_product_studio(void **) {
    scratch_file("studio/bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    act("set_scene", "{'path': 'bare.obj'}");
    assert_int_equal(number_at(act("list_lights", "{}"), "total"), 3);
    assert_int_equal(session_settings(session).ground.mode, GROUND_SHADOW_CATCHER);
    act("add_light", "{'name': 'Mine'}");
    act("set_studio", "{'studio': 'outdoor'}");
    assert_string_equal(text_at(act("list_lights", "{}"), "lights.0.name"), "Mine");
    assert_int_equal(number_at(act("list_lights", "{}"), "total"), 2);
    act("set_scene", "{'path': 'bare.obj', 'studio': 'none'}");
    Settings settings = session_settings(session), usual = settings_default();
    assert_false(field_differs(field_find(settings_fields, "lighting"), &settings, &usual) ||
                 field_differs(field_find(settings_fields, "ground"), &settings, &usual));
    act("set_scene", "{'path': 'bare.obj', 'environmentPath': 'sky.pfm'}");
    assert_int_equal(number_at(act("list_lights", "{}"), "total"), 0);
}

static void vulkan_shows_the_same_studio(void **) {
    Error error;
    stage_ball();
    act("set_studio", "{'studio': 'product'}");
    act("set_ground", "{'reflection': 0.2}");
    Image truth = still(64), frames = picture(LAYER_DISPLAY, PROFILE_INTERACTIVE_GAME, 4, false);
    Device *vulkan = device_open((DeviceOptions){.kind = DEVICE_VULKAN, .tracer = TRACER_BVH}, &error);
    assert_ok(vulkan && session_use_device(session, vulkan, &error), &error);
    assert_blocks_match(still(64), &truth, 0.02f);
    assert_blocks_match(picture(LAYER_DISPLAY, PROFILE_INTERACTIVE_GAME, 4, false), &frames, 0.03f);
    assert_ok(session_use_device(session, device, &error), &error);
    device_close(vulkan);
    image_free(&truth);
    image_free(&frames);
}

static size_t exported_instances(size_t *warnings) {
    Error error;
    *warnings = json_array_size(member(act("export_scene", "{'path': 'out.glb'}"), "warnings"));
    Scene *scene = import_scene("out.glb", (ImportOptions){}, &error);
    assert_ok(scene, &error);
    size_t count = scene->instances.count;
    scene_free(scene);
    return count;
}

static void an_export_holds_a_floor_but_no_shadow_catcher(void **) {
    stage_ball();
    act("set_ground", "{'mode': 'floor'}");
    size_t floor_warnings, catcher_warnings, with_floor = exported_instances(&floor_warnings);
    act("set_ground", "{'mode': 'shadow_catcher'}");
    assert_int_equal(exported_instances(&catcher_warnings), with_floor - 1);
    assert_int_equal(catcher_warnings, floor_warnings + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(caught_shadows_match_a_real_floor),
        SESSION_TEST(a_catcher_divides_by_the_light_of_an_empty_scene),
        SESSION_TEST(white_is_255_and_the_light_stays),
        SESSION_TEST(a_background_looks_the_same_on_each_display),
        SESSION_TEST(a_background_keeps_its_colour_in_acescg),
        SESSION_TEST(a_backplate_fills_the_picture),
        SESSION_TEST(a_blurred_environment_keeps_its_mean),
        SESSION_TEST(alpha_holds_shadows_and_glass_is_see_through),
        SESSION_TEST(the_ground_mirrors_only_objects),
        SESSION_TEST(an_added_light_shows_only_when_asked),
        SESSION_TEST(an_export_holds_a_floor_but_no_shadow_catcher),
        SESSION_TEST(a_bare_model_opens_in_the_product_studio),
        SESSION_TEST(vulkan_shows_the_same_studio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

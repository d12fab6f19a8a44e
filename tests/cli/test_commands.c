#include "program.h"

#include "base/memory.h"

static void wrong_usage_is_status_2_and_named(void **) {
    static const char *const cases[][2] = {
        {"paint", "no command \"paint\""},
        {"--size 4x4", "Give a command before \"--size\""},
        {"render", "needs -o FILE"},
        {"--benchmark", "bench needs --output"},
        {"bench -o a -o b", "bench takes one --output"},
        {"render -o a.tiff", "a.tiff"},
        {"render -o a.png --size 0x4", "--size takes WxH"},
        {"render -o a.png --spp -1", "--spp takes N"},
        {"render -o a.png --spp 1 --spp=2", "--spp is given twice"},
        {"render -o a.png --seed", "--seed needs a value"},
        {"render -o a.png --fov nan", "--fov takes"},
        {"render -o a.png --denoiser best", "It takes off, internal"},
        {"render -o a.png --view thickness", "Did you mean thickness_attenuation?"},
        {"render -o a.exr --part 2/2", "parts count from 0"},
        {"render -o a.png --warmup 2", "render has no option --warmup"},
        {"render scene.gltf --device cpu -o a.png --set view.exposur=1", "exposur"},
        {"render scene.gltf --device cpu -o a.png --frames 2", "interactive profile"},
        {"render scene.gltf --device cpu -o a.png --layers", "needs an .exr"},
        {"compare a.png", "Too few operands"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) expect_message(2, cases[i][1], "lookdev %s", cases[i][0]);
}

static void bad_input_is_status_1_and_leaves_no_output(void **) {
    expect_message(1, "absent.gltf", "lookdev render absent.gltf --device cpu -o none.png");
    expect_message(1, "cut.gltf",
                   "head -c 200 scene.gltf > cut.gltf; lookdev render cut.gltf --device cpu -o none.png");
    expect_message(1, "absent.hdr", RENDER "--environment absent.hdr -o none.png");
    expect_message(1, "scene.gltf/none.png", RENDER "-o scene.gltf/none.png");
    assert_false(file_exists("none.png"));
}

static void render_reports_and_writes_each_format(void **) {
    expect(0, RENDER "--spp 3 --json -o 'new folder/é.exr' -o a.pfm -o a.hdr -o a.png -o a.jpg");
    assert_string_equal(json_string_value(printed("device")), "cpu");
    assert_string_equal(json_string_value(printed("tracer")), "embree");
    assert_true(printed_number("spp") == 3 && printed_number("rays") >= 24 * 16 * 3 &&
                printed_number("nonFinitePixels") == 0);
    assert_true(printed_number("loadSeconds") > 0 && printed_number("renderSeconds") > 0 &&
                json_is_array(printed("warnings")));
    assert_true(compare_files("a.pfm", "new folder/é.exr").max_error == 0);
    assert_near(compare_files("a.hdr", "a.pfm").mean_ratio, 1, 0.003);
    assert_near(compare_files("a.jpg", "a.png").mean_ratio, 1, 0.02);
}

static void the_seed_alone_fixes_the_image(void **) {
    expect(0, RENDER "--spp 2 --seed 5 --threads 1 -o one.exr && " RENDER
                     "--spp 2 --seed 5 --threads 3 -o two.exr && cmp one.exr two.exr");
    expect(1, RENDER "--spp 2 --seed 6 -o two.exr && cmp one.exr two.exr");
}

/* The camera looks up, at nothing but a radiance of 0.25, which doubled is the sRGB code 188. */
static void exposure_changes_only_the_display(void **) {
    expect(0, RENDER "--spp 1 --eye 0,5,0 --target 0,9,1 --environment 0.25,0.25,0.25 --set view.exposure=1 --set "
                     "view.toneMapper=none -o sky.exr -o sky.png");
    Image linear = read_picture("sky.exr"), shown = read_picture("sky.png");
    assert_near(*(const f32 *)linear.pixels, 0.25, 1e-4);
    assert_near(*(const uint8_t *)shown.pixels, 187.5, 0.5);
    image_free(&linear);
    image_free(&shown);
}

static void info_counts_the_scene(void **) {
    expect(0, "lookdev info scene.gltf --json");
    assert_true(printed_number("triangles") == 4 && printed_number("bounds.min.0") == -1 &&
                printed_number("animations.0.seconds") == 1);
    expect(0, "lookdev info scene.gltf | grep -x 'triangles: 4'");
}

static void with_no_driver_the_cpu_renders_and_devices_says_why(void **) {
    expect(0, "VK_DRIVER_FILES=/absent.json lookdev devices --json");
    assert_true(json_is_true(printed("devices.0.usable")) && json_string_length(printed("devices.1.reason")) > 10);
    expect(0, "VK_DRIVER_FILES=/absent.json lookdev render scene.gltf --size 4x4 --spp 1 -o a.png --json");
    assert_string_equal(json_string_value(printed("device")), "cpu");
}

static void compare_measures_and_refuses_other_sizes(void **) {
    expect(0, RENDER "--spp 1 -o noisy.exr && " RENDER
                     "--spp 32 -o clean.exr && lookdev render scene.gltf --device cpu --size 8x8 --spp 1 -o small.exr");
    expect(0, "lookdev compare noisy.exr clean.exr --heatmap heat.png --json");
    assert_near(printed_number("flip"), compare_files("noisy.exr", "clean.exr").flip, 1e-6);
    assert_true(printed_number("flip") > 0 && printed_number("ssim") < 1 && file_exists("heat.png"));
    expect_message(1, "small.exr against clean.exr: The image is 8x8 but the reference is 24x16",
                   "lookdev compare small.exr clean.exr");
}

static void names_from_a_file_cannot_steer_the_terminal(void **) {
    const char *find = "LC_ALL=C grep -qaP '[\\x07\\x1b]|\\xc2\\x9b'";
    expect_message(1, "E?[2J", "lookdev info '" TEST_DATA "/gltf/esc.gltf'");
    expect(0,
           "sed s/extensionsRequired/extras/ '" TEST_DATA "/gltf/esc.gltf' > esc.gltf && lookdev info esc.gltf > told");
    expect(1, "%s told", find);
}

static void what_an_environment_file_leaves_out_is_told(void **) {
    expect_message(0, "EXPOSURE",
                   RENDER "--spp 1 --environment '" TEST_DATA "/images/variants/columns.hdr' -o lit.png");
}

/* ESC, DEL and U+009B, which is an escape sequence's start by itself. */
static void no_control_character_reaches_the_terminal(void **) {
#define EVIL "\\u001b[2J\\u007f\\u009b2J\\u00e9"
#define GLTF(members) "{\"asset\": {\"version\": \"2.0\"}, " members "}"
    scratch_file("error.gltf", GLTF("\"extensionsRequired\": [\"" EVIL "\"]"));
    scratch_file("warning.gltf", GLTF("\"extensionsUsed\": [\"" EVIL "\"], \"materials\": [{\"name\": \"" EVIL "\"}]"));
    static const char *const commands[] = {
        "lookdev info error.gltf",
        "lookdev info warning.gltf",
        "lookdev render warning.gltf --device cpu --size 4x4 --spp 1 -o $'\\e[2J\\x9b.png'",
        "lookdev render warning.gltf --device cpu --size 4x4 --spp 1 --json -o a.png",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        expect(0, "%s >shown 2>&1; grep -q '?\\[2J???*2J\xc3\xa9' shown && ! LC_ALL=C grep -q $'[\\e\\x7f\\x9b]' shown",
               commands[i]);
    expect(0, "lookdev info warning.gltf --json");
    assert_string_equal(json_string_value(printed("materials.0.name")), "\033[2J\177\302\2332J\303\251");
}

static void output_that_is_lost_is_a_failure(void **) {
    static const char *const commands[] = {RENDER "--spp 1 -o a.png", "lookdev info scene.gltf", "lookdev --version",
                                           "lookdev help markdown"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        expect_message(1, "Cannot write to stdout: No space left", "%s >/dev/full", commands[i]);
}

static void metering_is_for_the_light_as_given_only_when_asked(void **) {
    const char *dim = RENDER "--spp 4 --eye 0.6,1,0.599 --target 0.6,0,0.6 --fov 20 --environment 0.001,0.001,0.001 "
                             "--set lighting.emissiveIntensity=0";
    expect(0, "%s -o dim.png && %s --meter -o metered.png", dim, dim);
    assert_true(compare_files("dim.png", "metered.png").mean_ratio < 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_usage_is_status_2_and_named),
        cmocka_unit_test(bad_input_is_status_1_and_leaves_no_output),
        cmocka_unit_test(render_reports_and_writes_each_format),
        cmocka_unit_test(the_seed_alone_fixes_the_image),
        cmocka_unit_test(exposure_changes_only_the_display),
        cmocka_unit_test(no_control_character_reaches_the_terminal),
        cmocka_unit_test(output_that_is_lost_is_a_failure),
        cmocka_unit_test(metering_is_for_the_light_as_given_only_when_asked),
        cmocka_unit_test(info_counts_the_scene),
        cmocka_unit_test(names_from_a_file_cannot_steer_the_terminal),
        cmocka_unit_test(what_an_environment_file_leaves_out_is_told),
        cmocka_unit_test(with_no_driver_the_cpu_renders_and_devices_says_why),
        cmocka_unit_test(compare_measures_and_refuses_other_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

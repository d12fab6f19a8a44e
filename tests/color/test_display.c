/* Our display transforms against OpenColorIO's own processor. */
#include "render/studio.h"

#include "base/folders.h"
#include "base/symbol.h"
#include "kernel/sampling/sampler.h"

enum { STEPS = 24, COLOR_COUNT = STEPS * STEPS * STEPS };

static u32 symbol(const char *text) {
    Error error;
    u32 made;
    assert_ok(symbol_create(text, &made, &error), &error);
    return made;
}

/* Each channel is 0, or from 2^-10 to 2^8, off any table's grid. */
static vec4 sweep(u32 index) {
    u32 row = index / STEPS, layer = row / STEPS;
    vec3 steps = vec3(f32(index % STEPS), f32(row % STEPS), f32(layer));
    return vec4(exp2(steps * (18.0f / STEPS) + (unit_float(hash(index)) * 0.7f - 10.7f)) * min(steps, vec3(1)), 1);
}

/* In place, as OpenColorIO shows them. */
static void show_with_ocio(ViewChoice choice, u32 working_space, vec4 *colors, size_t count) {
    Error error;
    const ColorFile *config = color_file(COLOR_CONFIG, choice.config, &error);
    const ColorFile *table = choice.table ? color_file(COLOR_TABLE, choice.table, &error) : config;
    assert_ok(config && table, &error);
    const OcioModule *module = config->module;
    OcioChain chain = {working_space ? "ACEScg" : OCIO_REC709,
                       "",
                       symbol_text(choice.table_input),
                       symbol_text(choice.display),
                       symbol_text(choice.view),
                       symbol_text(choice.look)};
    OcioSteps *steps = color_config_chain(config, chain, &error);
    assert_ok(steps, &error);
    module->apply(steps, 0, module->step_count(steps), (float *)colors, count);
    if (choice.table) module->apply(table->steps, 0, module->step_count(table->steps), (float *)colors, count);
    module->free_steps(steps);
}

/* In steps of 8 bits. */
static f32 worst_error(ViewChoice choice, u32 working_space) {
    static vec4 expected[COLOR_COUNT];
    for (u32 i = 0; i < COLOR_COUNT; i++) expected[i] = sweep(i);
    show_with_ocio(choice, working_space, expected, COLOR_COUNT);
    Error error;
    Display display = {.exposure_scale = 1, .tone_mapper = TONE_MAPPER_OCIO, .working_space = working_space};
    assert_ok(display_prepare(&display, choice, &(PreparedView){}, &error), &error);
    f32 worst = 0;
    for (u32 i = 0; i < COLOR_COUNT; i++)
        worst =
            max(worst, max_component(abs(display_encode(display, sweep(i).xyz) - clamp(expected[i].xyz, 0.0f, 1.0f))));
    print_message("%s, %s%s: %.3f\n", symbol_text(choice.display), symbol_text(choice.view),
                  choice.look ? ", with a look" : "", 255 * (double)worst);
    return 255 * worst;
}

static ViewChoice aces_view(void) {
    return (ViewChoice){symbol(DEFAULT_CONFIG), symbol("sRGB - Display"),
                        .view = symbol("ACES 2.0 - SDR 100 nits (Rec.709)")};
}

static void every_built_in_view_is_within_one_step(void **) {
    Error error;
    ViewChoice choice = {.config = symbol(DEFAULT_CONFIG)};
    const ColorFile *config = color_file(COLOR_CONFIG, choice.config, &error);
    assert_ok(config, &error);
    const char *display, *view;
    u32 count = 0;
    for (int d = 0; (display = config->module->name(config->config, OCIO_DISPLAYS, "", d)); d++)
        for (int v = 0; (view = config->module->name(config->config, OCIO_VIEWS, display, v)); v++) {
            choice.display = symbol(display), choice.view = symbol(view);
            assert_true(worst_error(choice, ++count % 2) < 1);
        }
    assert_true(count > 20);
    assert_true(worst_error(aces_view(), WORKING_REC709) < 1);
    choice = aces_view();
    choice.look = symbol("ACES 1.3 Reference Gamut Compression");
    assert_true(worst_error(choice, WORKING_ACESCG) < 1);
}

static void tables_of_each_kind_are_within_one_step(void **) {
    static const char *const names[] = {"luts/aces/acescct-to-srgb-aces2.cube", "luts/opencolorio/iridas_1d.cube",
                                        "luts/opencolorio/iridas_3d.cube", "luts/opencolorio/resolve_1d3d.cube",
                                        "luts/opencolorio/lut3d_bizarre.spi3d"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ViewChoice choice = aces_view();
        choice.table = symbol(corpus_path(names[i]));
        choice.table_input = i ? 0 : symbol("ACEScct");
        assert_true(worst_error(choice, WORKING_ACESCG) < 1);
    }
}

/* The sweep is the environment, so that stills and frames both show it. */
static void the_kernels_show_what_opencolorio_does(void **) {
    for (u32 i = 0; i < 4; i++) {
        Error error;
        Studio studio = studio_open(64, 32);
        assert_ok(image_create(&studio.scene->environment, STEPS * STEPS, STEPS, PIXEL_RGBA32F, &error), &error);
        for (u32 texel = 0; texel < COLOR_COUNT; texel++)
            image_set_pixel(&studio.scene->environment, texel, sweep(texel) / 8);
        studio.settings.lighting.environment_enabled = true;
        studio.settings.view.tone_mapper = TONE_MAPPER_OCIO;
        studio.settings.view.ocio_config = aces_view().config;
        studio.settings.view.working_space = WORKING_ACESCG;
        look(&studio, vec3(0), vec3(0, 0, 1), 120);
        if (i % 2) go_interactive(&studio, MODE_BASELINE, false);
        studio_start(&studio, i / 2 ? TRACER_BVH : TRACER_EMBREE);
        studio_frames(&studio, 1);
        Image linear = studio_read(&studio, LAYER_BEAUTY), shown = studio_read(&studio, LAYER_DISPLAY);
        show_with_ocio(aces_view(), WORKING_ACESCG, linear.pixels, image_pixel_count(&linear));
        f32 worst = 0;
        for (size_t p = 0; p < image_pixel_count(&linear); p++)
            worst = max(worst, max_component(abs(image_pixel(&shown, p).xyz - image_pixel(&linear, p).xyz)));
        assert_near(255 * worst, 0, 1);
        assert_near(image_mean(&linear), 0.5, 0.45);
        image_free(&linear), image_free(&shown);
        studio_close(&studio);
    }
}

static void a_configuration_reads_no_table_outside_the_roots(void **) {
    Error error;
    Roots roots = {};
    scratch_file("outside.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    scratch_file(
        "inside/config.ocio",
        "ocio_profile_version: 2\nsearch_path: ..\nroles: {scene_linear: light, default: light}\n"
        "displays:\n  screen:\n    - !<View> {name: table, colorspace: table}\n"
        "colorspaces:\n  - !<ColorSpace>\n    name: light\n"
        "  - !<ColorSpace>\n    name: table\n    from_scene_reference: !<FileTransform> {src: outside.cube}\n");
    assert_ok(roots_add(&roots, scratch_path("inside"), &error), &error);
    ViewChoice choice = {.config = symbol(scratch_path("inside/config.ocio"))};
    assert_ok(color_file_load(COLOR_CONFIG, choice.config, &roots, &error), &error);
    for (int attempt = 0; attempt < 2; attempt++) { /* OpenColorIO remembers a failure */
        assert_false(display_prepare(&(Display){.tone_mapper = TONE_MAPPER_OCIO}, choice, &(PreparedView){}, &error));
        assert_non_null(strstr(error.message, "outside.cube"));
    }
    roots_free(&roots);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_built_in_view_is_within_one_step),
                                       cmocka_unit_test(tables_of_each_kind_are_within_one_step),
                                       cmocka_unit_test(a_configuration_reads_no_table_outside_the_roots),
                                       cmocka_unit_test(the_kernels_show_what_opencolorio_does)};
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

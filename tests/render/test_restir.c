/* ReSTIR's raw frames, averaged over independent runs, against reference stills. */
#include "studio.h"

#include "device/backend.h"
#include "render/state.h"

enum { SIDE = 24 };

/* With LOOKDEV_THOROUGH set, the tests for bias run at full size, every mode both still and moving, on Vulkan. */
static bool thorough;

static const RenderMode modes[] = {MODE_BASELINE,     MODE_RESTIR_DI, MODE_RESTIR_GI,
                                   MODE_RESTIR_GI_DI, MODE_RESTIR_PT, MODE_RESTIR_PT_DI};

static SceneMaterial plastic(f32 red, f32 roughness) {
    SceneMaterial material = material_default();
    vec3_store(material.base_color, vec3(red, 0.5f, 0.3f));
    material.roughness = roughness;
    return material;
}

/* A closed room, in which two lights are parted by a thin wall, with a glossy floor, a railing and a mirror. */
static Studio parted_room(void) {
    Studio studio = studio_open(SIDE, SIDE);
    add_box(&studio, plastic(0.7f, 0.7f), vec3(0, 1, 0), vec3(-4, -2, -5));
    add_quad(&studio, metal(0.8f, 0.25f), vec3(1, 0.01f, 1), vec3(0, 0, 2), vec3(1.5f, 0, 0));
    add_quad(&studio, matte(0.6f), vec3(0, 1, 1.5f), vec3(0, 2, 0), vec3(0, 0, 2));
    add_quad(&studio, metal(0.9f, 0), vec3(-1.2f, 0.7f, 2.4f), vec3(0, 1, 0), vec3(1, 0, 0.1f));
    for (u32 i = 0; i < 4; i++)
        add_box(&studio, metal(0.9f, 0.35f), vec3(-1.5f + 0.3f * (f32)i, 0.3f, 0.5f), vec3(0.04f, 0.6f, 0.04f));
    add_quad(&studio, glowing(6), vec3(-1, 1.95f, 1.2f), vec3(0.8f, 0, 0), vec3(0, 0, 0.8f));
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {1.2f, 1.4f, 1}, .intensity = 0.6f});
    look(&studio, vec3(0.1f, 1.2f, -1.8f), vec3(0, 0.2f, 2), 40);
    studio.settings.path_tracing.bounce_limit = 3;
    return studio;
}

static Studio field_of_lamps(void) {
    Studio studio = studio_open(SIDE, SIDE);
    add_floor(&studio, plastic(0.6f, 0.5f), 20);
    add_box(&studio, matte(0.7f), vec3(0, 0.3f, 0), vec3(0.6f));
    for (u32 i = 0; i < 100; i++) {
        u32 row = i / 10;
        add_quad(&studio, glowing(2), vec3((f32)(i % 10) - 4.5f, 3, (f32)row - 4.5f), vec3(0.3f, 0, 0),
                 vec3(0, 0, 0.3f));
    }
    add_quad(&studio, glowing(20000), vec3(1, 2.5f, 1), vec3(0.01f, 0, 0), vec3(0, 0, 0.01f));
    look(&studio, vec3(0, 2.4f, -2.5f), vec3(0.0f), 40);
    studio.settings.path_tracing.bounce_limit = 2;
    return studio;
}

/* The mean of the runs' last frames. A moving camera goes to and fro, and every other frame is at the reference's
 * place. */
static Image mean_frame(Studio *studio, u32 runs, u32 frames, bool moves) {
    Image sum = {};
    Camera home = studio->settings.camera;
    studio_start(studio, thorough ? TRACER_BVH : TRACER_EMBREE);
    for (u32 run = 0; run < runs; run++) {
        studio->request.seed = run + 1;
        for (u32 frame = 0; frame < 2 * frames; frame++) {
            studio->settings.camera = home;
            if (moves && frame % 2 == 0) studio->settings.camera.position[0] += 0.07f;
            studio_frames(studio, 1);
            if (frame % 2) add_image(&sum, studio_read(studio, LAYER_BEAUTY), 1.0f / (f32)(runs * frames));
        }
    }
    return sum;
}

static void check_modes(Studio studio, u32 runs) {
    if (thorough) studio.request.width = studio.request.height = 256;
    Image reference = studio_still(&studio, thorough ? TRACER_BVH : TRACER_EMBREE, 1024);
    u32 failures = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(modes); i++) {
        if (!thorough && i % 3 != 2) continue; /* DI still, GI moving, PT still, PT and DI moving */
        go_interactive(&studio, modes[i / 2], true);
        studio.settings.restir.checkerboard = modes[i / 2] == MODE_RESTIR_PT_DI && i % 2;
        studio.settings.restir.candidate_samples = modes[i / 2] == MODE_RESTIR_PT && !thorough ? 2 : 1;
        studio.settings.restir.spatial_radius = thorough ? 16 : 4;
        Image mean = thorough ? mean_frame(&studio, 16, 32, i % 2) : mean_frame(&studio, runs, 6, i % 2);
        f32 overall = image_mean(&mean) / image_mean(&reference) - 1,
            cell = worst_cell(&mean, &reference, thorough ? 8 : 2);
        print_message("%s, %s: %+.4f overall, %.4f in the worst cell\n", mode_choices[modes[i / 2]].name,
                      i % 2 ? "moving" : "still", overall, cell);
        failures += abs(overall) > 0.01f || cell > 0.03f;
        image_free(&mean);
    }
    image_free(&reference);
    studio_close(&studio);
    assert_int_equal(failures, 0);
}

static void no_mode_is_biased_in_a_parted_room(void **) { check_modes(parted_room(), 48); }
static void no_mode_is_biased_among_many_lamps(void **) { check_modes(field_of_lamps(), 16); }

/* A wavefront numbers replayed paths from its band's first pixel, and must find their random numbers again. */
static void a_wavefront_in_bands_replays_as_the_path_loop_does(void **) {
    Studio studio = parted_room();
    go_interactive(&studio, MODE_RESTIR_PT, true);
    Image images[2];
    for (u32 i = 0; i < COUNT_OF(images); i++) {
        studio.settings.path_tracing.scheduler = i ? SCHEDULER_QUEUES : SCHEDULER_AUTO;
        studio_start(&studio, TRACER_EMBREE);
        u32 *budget = &studio.renderer->device->path_budget, usual = *budget;
        if (i) *budget = studio.request.width * studio.request.height / 3;
        studio_frames(&studio, 3);
        *budget = usual;
        images[i] = studio_read(&studio, LAYER_BEAUTY);
    }
    assert_near(relative_difference(&images[1], &images[0]), 0, 0.005);
    for (u32 i = 0; i < COUNT_OF(images); i++) image_free(&images[i]);
    studio_close(&studio);
}

static void a_closed_box_neither_gains_nor_loses_light(void **) {
    SceneMaterial wall = glowing(1);
    vec3_store(wall.base_color, vec3(0.6f));
    Studio studio = studio_open(12, 12);
    add_box(&studio, wall, vec3(0.0f), vec3(-2.0f));
    studio.settings.path_tracing.bounce_limit = 3;
    for (u32 i = 0; i < 2; i++) {
        go_interactive(&studio, i ? MODE_RESTIR_PT_DI : MODE_RESTIR_GI_DI, true);
        studio_start(&studio, TRACER_EMBREE);
        for (u32 half = 0; half < 2; half++) {
            Image sum = {};
            for (u32 frame = 0; frame < 500; frame++) {
                studio_frames(&studio, 1);
                add_image(&sum, studio_read(&studio, LAYER_BEAUTY), 1.0f / 500);
            }
            assert_near(image_mean(&sum), 1 + 0.6 + 0.36 + 0.216, 0.0217);
            image_free(&sum);
        }
    }
    studio_close(&studio);
}

static void reuse_lowers_the_error(void **) {
    Studio studio = field_of_lamps();
    Image reference = studio_still(&studio, TRACER_EMBREE, 256);
    f32 errors[2];
    for (u32 i = 0; i < 2; i++) {
        go_interactive(&studio, i ? MODE_RESTIR_GI_DI : MODE_BASELINE, true);
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 16);
        Image frame = studio_read(&studio, LAYER_BEAUTY);
        errors[i] = relative_difference(&frame, &reference);
        image_free(&frame);
    }
    assert_true(errors[1] < 0.75f * errors[0]);
    image_free(&reference);
    studio_close(&studio);
}

static void a_light_that_is_off_leaves_no_trace(void **) {
    Studio studio = studio_open(SIDE, SIDE);
    add_box(&studio, matte(0.7f), vec3(0.0f), vec3(-2.0f));
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .intensity = 1});
    go_interactive(&studio, MODE_RESTIR_GI_DI, false);
    studio_start(&studio, TRACER_EMBREE);
    for (u32 off = 0; off < 2; off++) {
        studio_frames(&studio, off ? 1 : 8);
        Image frame = studio_read(&studio, LAYER_BEAUTY);
        assert_true(off ? image_mean(&frame) == 0 : image_mean(&frame) > 0.1f);
        image_free(&frame);
        studio.scene->lights.at[0].intensity = 0;
        renderer_invalidate(studio.renderer, CHANGED_LIGHTS, 0);
    }
    const MemoryUse *memory = &renderer_stats(studio.renderer)->memory;
    assert_int_equal(memory->di_reservoirs, 24 * SIDE * SIDE);
    assert_int_equal(memory->gi_reservoirs, 32 * SIDE * SIDE);
    studio.settings.mode = MODE_RESTIR_PT;
    studio_frames(&studio, 1);
    assert_int_equal(memory->di_reservoirs + memory->gi_reservoirs, 0);
    assert_int_equal(memory->pt_reservoirs, 48 * SIDE * SIDE);
    studio_close(&studio);
}

int main(void) {
    thorough = getenv("LOOKDEV_THOROUGH");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_mode_is_biased_in_a_parted_room),
        cmocka_unit_test(no_mode_is_biased_among_many_lamps),
        cmocka_unit_test(a_wavefront_in_bands_replays_as_the_path_loop_does),
        cmocka_unit_test(a_closed_box_neither_gains_nor_loses_light),
        cmocka_unit_test(reuse_lowers_the_error),
        cmocka_unit_test(a_light_that_is_off_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

/* Reference stills on the CPU, against closed forms. */
#include "studio.h"

#include "base/parallel.h"
#include "device/backend.h"
#include "render/state.h"

#include <string.h>

static Error error;

/* A narrow view of the middle of a floor of albedo 0.5, whose radiance is its irradiance over 2 pi. */
static Studio floor_studio(void) {
    Studio studio = studio_open(4, 4);
    add_floor(&studio, matte(0.5f), 100);
    look(&studio, vec3(0, 0.5f, -3), vec3(0.0f), 0.05f);
    return studio;
}

static void check_irradiance(Studio *studio, u32 samples, double expected) {
    assert_near(studio_still_mean(studio, TRACER_EMBREE, samples) * 2 * M_PI, expected, 0.005 * expected + 1e-9);
    studio_close(studio);
}

static void each_light_gives_its_irradiance(void **) {
    const f32 form_factor =
        4 * 2 * INVERSE_PI * 0.5f / sqrt(2.0f) * atan2(1.0f, sqrt(2.0f)); /* of a 2 x 2 square, 1 above */
    const struct {
        SceneLight light;
        double irradiance;
    } cases[] = {
        {{.type = LIGHT_POINT, .position = {3, 4, 0}, .intensity = 10870}, 10870 * 0.8 / 25},
        {{.type = LIGHT_POINT, .position = {0, 2, 0}, .intensity = 4, .range = 4}, 1 - 1.0 / 16},
        {{.type = LIGHT_SPOT,
          .position = {0, 2, 0},
          .direction = {0, -1, 0},
          .intensity = 4,
          .inner_angle = 0.3f,
          .outer_angle = 0.5f},
         1},
        {{.type = LIGHT_SPOT, .position = {0, 2, 0}, .direction = {1, -1, 0}, .intensity = 4, .outer_angle = 0.5f}, 0},
        {{.type = LIGHT_DIRECTIONAL, .direction = {3, -4, 0}, .intensity = 2}, 1.6},
        {{.type = LIGHT_SPHERE, .position = {0, 4, 0}, .intensity = 3, .radius = 2}, 3 * M_PI / 4},
        {{.type = LIGHT_RECTANGLE, .position = {0, 1, 0}, .direction = {0, -1, 0}, .intensity = 1, .size = {2, 2}},
         M_PI * form_factor},
        {{.type = LIGHT_RECTANGLE, .position = {0, 1, 0}, .direction = {0, 1, 0}, .intensity = 1, .size = {2, 2}}, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Studio studio = floor_studio();
        add_light(&studio, cases[i].light);
        check_irradiance(&studio, 256, cases[i].irradiance);
    }
}

static void an_environment_gives_its_irradiance_whatever_its_bad_texels(void **) {
    Studio studio = floor_studio();
    assert_ok(image_create(&studio.scene->environment, 8, 8, PIXEL_RGBA32F, &error), &error);
    for (u32 i = 0; i < 64; i++)
        ((vec4 *)studio.scene->environment.pixels)[i] = vec4(i == 60   ? INFINITY
                                                             : i == 61 ? NAN
                                                             : i == 62 ? -5.0f
                                                                       : 2.0f);
    studio.settings.lighting.environment_enabled = true;
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 256), 1, 0.005);
    studio_start(&studio, TRACER_EMBREE);
    assert_non_null(strstr(renderer_stats(studio.renderer)->warnings.at[0], "2 infinite or NaN texels"));
    studio.settings.lighting.environment_intensity = 0;
    check_irradiance(&studio, 4, 0);
}

static void a_glowing_room_sums_its_series(void **) {
    SceneMaterial wall = glowing(1);
    vec3_store(wall.base_color, vec3(0.5f));
    Studio studio = studio_open(16, 16);
    add_box(&studio, wall, vec3(0.0f), vec3(-2.0f));
    const double sums[] = {2, 1.5, 1.75, 1.875};
    for (u32 limit = 0; limit < COUNT_OF(sums); limit++) {
        studio.settings.path_tracing.bounce_limit = limit;
        assert_near(studio_still_mean(&studio, TRACER_EMBREE, 64), sums[limit], 0.01 * sums[limit]);
    }
    studio_close(&studio);
}

static void white_things_vanish_in_a_furnace(void **) {

    for (u32 i = 0; i < 7; i++) {
        Studio studio = studio_open(12, 12);
        SceneMaterial fog = matte(1);
        fog.kind = MATERIAL_INTERFACE;
        fog.inside_medium = 0;
        assert_ok(ARRAY_PUSH(&studio.scene->media, &error, (SceneMedium){.scattering = {1, 2, 3}, .asymmetry = 0.4f}),
                  &error);
        SceneMaterial prism = glass(0, true), veil = glass(0, false);
        prism.dispersion = 2;
        veil.alpha_mode = ALPHA_BLEND;
        veil.base_color[3] = 0.5f;
        const SceneMaterial materials[] = {matte(1), metal(1, 0.6f), glass(0, true), glass(0.4f, true), fog, prism,
                                           veil};
        add_ball(&studio, materials[i], vec3(0.0f), 1,
                 i == 0 ? 5 : 24); /* a coarse mesh must have no dark rim either */
        set_environment(&studio, 1);
        look(&studio, vec3(0, 0, -4), vec3(0.0f), 28);
        f32 mean = studio_still_mean(&studio, TRACER_EMBREE, 256);
        if (abs(mean - 1) > 0.01f) fail_msg("material %u gives %.4f", i, mean);
        studio_close(&studio);
    }
}

static void a_slab_follows_beer_and_fresnel(void **) {
    for (u32 absorbs = 0; absorbs < 2; absorbs++) {
        Studio studio = studio_open(8, 8);
        SceneMaterial tinted = glass(0, true);
        vec3_store(tinted.attenuation_color, vec3(0.5f));
        tinted.attenuation_distance = absorbs ? 0.5f : 0;
        add_box(&studio, tinted, vec3(0.0f), vec3(9, 9, 1));
        add_quad(&studio, glowing(1), vec3(0, 0, 2), vec3(0, 9, 0), vec3(9, 0, 0));
        look(&studio, vec3(0, 0, -4), vec3(0.0f), 1);
        double through = absorbs ? 0.25 : 1, expected = 0.96 * 0.96 * through / (1 - 0.0016 * through * through);
        assert_near(studio_still_mean(&studio, TRACER_EMBREE, 256), expected, 0.005 * expected);
        studio_close(&studio);
    }
}

static void a_ball_shows_inside_a_shell_that_almost_touches_it(void **) {
    Studio studio = studio_open(8, 8);
    SceneMaterial red = matte(0);
    red.base_color[0] = 1;
    add_ball(&studio, red, vec3(0.0f), 1, 32);
    add_ball(&studio, glass(0, true), vec3(0.0f), 1.00004f, 32);
    set_environment(&studio, 1);
    look(&studio, vec3(0, 0, -4), vec3(0.0f), 5);
    Image image = studio_still(&studio, TRACER_EMBREE, 256);
    vec4 sum = vec4(0.0f);
    for (u32 i = 0; i < 64; i++) sum += pixel_of(&image, i % 8, i / 8) / 64.0f;
    assert_near(sum.x, 1, 0.04); /* no red light is lost, and all green is but the shell's reflection */
    assert_near(sum.y, 0.04, 0.005);
    image_free(&image);
    studio_close(&studio);
}

static void broken_geometry_gives_no_bad_pixel(void **) {
    Studio studio = floor_studio();
    Mesh *floor_mesh = &studio.scene->meshes.at[0];
    memset(floor_mesh->normals, 0, floor_mesh->vertex_count * sizeof *floor_mesh->normals);
    add_quad(&studio, glowing(5), vec3(0, 1, 0), vec3(1, 0, 0), vec3(0, 0, 1));
    Mesh *lamp = &studio.scene->meshes.at[1];
    memset(lamp->positions, 0, lamp->vertex_count * sizeof *lamp->positions);
    set_environment(&studio, 1);
    studio_start(&studio, TRACER_EMBREE);
    assert_non_null(strstr(renderer_stats(studio.renderer)->warnings.at[0], "no area"));
    check_irradiance(&studio, 256, M_PI);
}

static void the_camera_alone_sees_through_a_one_sided_back(void **) {
    Studio studio = floor_studio();
    SceneMaterial lid = matte(0);
    lid.culls_back = true;
    add_quad(&studio, lid, vec3(0, 0.25f, 0), vec3(90, 0, 0), vec3(0, 0, 90));
    add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -1, 0}, .intensity = 5});
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {0, 0.2f, 0}, .intensity = 0.04f});
    check_irradiance(&studio, 4096, 1);
}

static void a_lens_blurs_only_what_is_out_of_focus(void **) {
    Studio studio = studio_open(32, 1);
    add_quad(&studio, glowing(1), vec3(50, 0, 4), vec3(0, 100, 0), vec3(100, 0, 0));
    studio.settings.camera = (Camera){.fov_degrees = 0.5f, .aperture_radius = 0.2f, .focus_distance = 4};
    Image sharp = studio_still(&studio, TRACER_EMBREE, 256);
    studio.settings.camera.focus_distance = 2;
    Image blurred = studio_still(&studio, TRACER_EMBREE, 256);
    assert_near(pixel_of(&sharp, 15, 0).x, 0, 1e-3);
    assert_near(pixel_of(&sharp, 16, 0).x, 1, 1e-3);
    f32 x = 2.5f * 8.0f * tanf(0.25f * PI / 180) / 0.2f; /* pixel 18's distance from the edge, in radii of the blur */
    assert_near(pixel_of(&blurred, 18, 0).x, 1 - (acos(x) - x * sqrt(1 - x * x)) * INVERSE_PI, 0.015);
    image_free(&sharp);
    image_free(&blurred);
    studio_close(&studio);
}

static void threads_and_calls_do_not_change_the_picture(void **) {
    Studio studio = studio_open(37, 21);
    add_floor(&studio, matte(0.7f), 9);
    add_ball(&studio, metal(0.8f, 0.3f), vec3(0, 1, 0), 1, 12);
    set_environment(&studio, 1);
    look(&studio, vec3(0, 2, -4), vec3(0, 1, 0), 50);
    parallel_set_thread_count(1);
    Image whole = studio_still(&studio, TRACER_EMBREE, 21);
    parallel_set_thread_count(3);
    studio.request = (FrameRequest){.width = 37, .height = 21, .samples = 7};
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 3);
    Image pieces = studio_read(&studio, LAYER_BEAUTY);
    parallel_set_thread_count(0);
    assert_memory_equal(whole.pixels, pieces.pixels, sizeof(vec4) * 37 * 21);
    image_free(&whole);
    image_free(&pieces);
    studio_close(&studio);
}

/* Gives the shared device its budget back, and checks that the picture is `usual`, which it frees. */
static void close_on_same_picture(Studio *studio, u32 budget, Image usual) {
    studio->renderer->device->path_budget = budget;
    studio->renderer->device->largest_path_budget = 0;
    Image image = studio_read(studio, LAYER_BEAUTY);
    assert_near(relative_difference(&image, &usual), 0, 0);
    image_free(&usual);
    image_free(&image);
    studio_close(studio);
}

/* As on a GPU, whose budget starts small. The last wave is large enough for a long series of rounds. */
static void a_still_takes_its_memory_once_and_shows_the_same(void **) {
    enum { SAMPLES = 32 };
    Studio studio = studio_open(256, 128);
    add_ball(&studio, glass(0, true), vec3(0, 0, 9), 1, 8);
    set_environment(&studio, 1);
    studio.settings.path_tracing.scheduler = SCHEDULER_QUEUES;
    Image usual = studio_still(&studio, TRACER_EMBREE, SAMPLES);
    studio.request.sample_limit = SAMPLES;
    studio_start(&studio, TRACER_EMBREE);
    Device *device = studio.renderer->device;
    u32 budget = device->path_budget;
    device->largest_path_budget = 1 << 22;
    size_t first_bytes = 0;
    for (u32 done = 0; done < SAMPLES; done += studio.request.samples) {
        studio.request.samples = max(done, 1u);
        device->path_budget = done ? 1 << 20 : 1 << 15;
        studio_frames(&studio, 1);
        if (!done) first_bytes = renderer_stats(studio.renderer)->memory.scratch;
        assert_int_equal(renderer_stats(studio.renderer)->memory.scratch, first_bytes);
    }
    close_on_same_picture(&studio, budget, usual);
}

/* As on a GPU, whose waves hold several samples of the whole picture. */
static void a_written_still_adds_whole_waves_and_shows_the_same(void **) {
    enum { SIDE = 128, SAMPLES = 64, WAVE = 3 };
    Studio studio = studio_open(SIDE, SIDE);
    add_ball(&studio, glass(0, true), vec3(0, 0, 9), 1, 8);
    set_environment(&studio, 1);
    Image usual = studio_still(&studio, TRACER_EMBREE, SAMPLES);
    studio.request.sample_limit = SAMPLES;
    studio.request.samples = 0;
    studio.request.defers_display = true;
    studio_start(&studio, TRACER_EMBREE);
    Device *device = studio.renderer->device;
    u32 budget = device->path_budget;
    device->largest_path_budget = 1 << 22;
    for (u32 done = 0; done < SAMPLES; done = renderer_stats(studio.renderer)->accumulated_samples) {
        assert_int_equal(done % WAVE, 0);
        device->path_budget = WAVE * SIDE * SIDE + 100;
        studio_frames(&studio, 1);
    }
    close_on_same_picture(&studio, budget, usual);
}

static void a_blinding_spot_is_metered_and_an_ordinary_one_is_not(void **) {
    for (u32 blinding = 0; blinding < 2; blinding++) {
        Studio studio = floor_studio();
        add_light(&studio, (SceneLight){.type = LIGHT_SPOT,
                                        .position = {0, 3, 0},
                                        .direction = {0, -1, 0},
                                        .intensity = blinding ? 10870 : 20,
                                        .outer_angle = 1});
        studio_start(&studio, TRACER_EMBREE);
        MeterReading reading;
        assert_ok(renderer_meter(studio.renderer, &studio.settings, 48, 32, &reading, &error), &error);
        studio.settings.view.exposure = meter_rescue_exposure(reading);
        assert_int_equal(studio.settings.view.exposure != 0, blinding);
        studio_frames(&studio, 1);
        Image shown = studio_read(&studio, LAYER_DISPLAY);
        assert_uint_in_range(*(const uint8_t *)shown.pixels, 80, 200);
        image_free(&shown);
        studio_close(&studio);
    }
}

static void occlusion_is_one_in_the_open_and_half_beside_a_wall(void **) {
    Studio studio = floor_studio();
    studio.settings.view.debug_view = VIEW_AMBIENT_OCCLUSION;
    studio.settings.rtao.radius = 1000;
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 16), 1, 0);
    add_quad(&studio, matte(1), vec3(0, 0, 0.05f), vec3(0, 900, 0), vec3(900, 0, 0));
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 256), 0.5, 0.01);
    studio.settings.rtao.radius = 0.01f;
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 16), 1, 0);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_light_gives_its_irradiance),
        cmocka_unit_test(an_environment_gives_its_irradiance_whatever_its_bad_texels),
        cmocka_unit_test(a_glowing_room_sums_its_series),
        cmocka_unit_test(white_things_vanish_in_a_furnace),
        cmocka_unit_test(a_slab_follows_beer_and_fresnel),
        cmocka_unit_test(a_ball_shows_inside_a_shell_that_almost_touches_it),
        cmocka_unit_test(broken_geometry_gives_no_bad_pixel),
        cmocka_unit_test(the_camera_alone_sees_through_a_one_sided_back),
        cmocka_unit_test(a_lens_blurs_only_what_is_out_of_focus),
        cmocka_unit_test(threads_and_calls_do_not_change_the_picture),
        cmocka_unit_test(a_still_takes_its_memory_once_and_shows_the_same),
        cmocka_unit_test(a_written_still_adds_whole_waves_and_shows_the_same),
        cmocka_unit_test(a_blinding_spot_is_metered_and_an_ordinary_one_is_not),
        cmocka_unit_test(occlusion_is_one_in_the_open_and_half_beside_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

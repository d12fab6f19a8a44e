/* Subsurface scattering, against its colour, a white furnace, and Mitsuba's volumetric path tracer. */
#include "studio.h"

/* With no reflection at its surface, so that all of its light is the walk's. */
static SceneMaterial scattering(vec3 color, vec3 radius, f32 anisotropy) {
    SceneMaterial material = matte(0);
    material.subsurface = material.subsurface_radius = 1;
    material.subsurface_anisotropy = anisotropy;
    vec3_store(material.subsurface_color, color);
    vec3_store(material.subsurface_radius_scale, radius);
    return material;
}

static vec3 mean_color(Image image) {
    vec3 sum = vec3(0);
    for (size_t i = 0; i < image_pixel_count(&image); i++) sum += image_pixel(&image, i).xyz;
    sum /= f32(image_pixel_count(&image));
    image_free(&image);
    return sum;
}

static void assert_within(vec3 value, vec3 expected, f32 fraction) {
    for (int i = 0; i < 3; i++) assert_near(value[i], expected[i], fraction * expected[i]);
}

static void a_thick_slab_shows_the_subsurface_colour(void **) {
    const vec3 color = {0.9f, 0.5f, 0.2f};
    for (int i = -1; i <= 1; i++) {
        Studio studio = studio_open(32, 32);
        add_box(&studio, scattering(color, vec3(0.02f, 0.01f, 0.005f), 0.5f * f32(i)), vec3(0, -5, 0), vec3(10));
        set_environment(&studio, 1);
        look(&studio, vec3(0, 2, -1), vec3(0), 30);
        assert_within(mean_color(studio_still(&studio, TRACER_EMBREE, 64)), color, 0.03f);
        studio_close(&studio);
    }
}

/* The two balls overlap, and a third of another material lies inside. */
static void a_white_body_vanishes_in_a_furnace_on_every_tracer(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = studio_open(16, 16);
        SceneMaterial white = scattering(vec3(1), vec3(0.2f, 0.1f, 0.05f), 0);
        white.specular = 1, white.roughness = 0.3f;
        u32 ball = add_ball(&studio, white, vec3(0), 1, 16);
        Error error;
        Transform beside = transform_compose(vec3(0.8f, 0, 0), vec4(0, 0, 0, 1), vec3(0.6f));
        assert_ok(scene_add_instance(studio.scene, NULL, studio.scene->instances.at[ball].mesh, beside, &error),
                  &error);
        add_ball(&studio, matte(0), vec3(0), 0.3f, 4);
        set_environment(&studio, 1);
        look(&studio, vec3(0, 0, -4), vec3(0), 25);
        assert_near(studio_still_mean(&studio, all_tracers[i], 64), 1, 0.01);
        studio_close(&studio);
    }
}

/* A light behind the body, and a dim sky. */
static Studio backlit(bool is_ball) {
    Studio studio = studio_open(32, 32);
    SceneMaterial material = scattering(vec3(0.9f, 0.7f, 0.4f), vec3(0.3f, 0.15f, 0.1f), is_ball ? 0 : 0.4f);
    if (is_ball)
        add_ball(&studio, material, vec3(0), 1, 48);
    else
        add_box(&studio, material, vec3(0), vec3(6, 6, 0.4f));
    add_light(
        &studio,
        (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {-0.6f, 0, -0.8f}, .color = {1, 1, 1}, .intensity = 4});
    set_environment(&studio, 0.1f);
    look(&studio, vec3(0, 0, -4), vec3(0), 20);
    return studio;
}

/* From bench/peers/subsurface.py: the slab, and the ball. */
static const vec3 MITSUBA[] = {{0.7119f, 0.5079f, 0.2152f}, {0.1677f, 0.1014f, 0.0463f}};

static void a_slab_and_a_ball_agree_with_mitsuba(void **) {
    for (int is_ball = 0; is_ball < 2; is_ball++) {
        Studio studio = backlit(is_ball);
        assert_within(mean_color(studio_still(&studio, TRACER_EMBREE, 128)), MITSUBA[is_ball], 0.02f);
        studio_close(&studio);
    }
}

static void frames_show_the_light_that_passes_through(void **) {
    for (u32 i = 0; i < 4; i++) {
        Studio studio = backlit(i % 2);
        go_interactive(&studio, i / 2 ? MODE_RESTIR_PT_DI : MODE_BASELINE, false);
        studio.settings.path_tracing.scheduler = i % 2 ? SCHEDULER_QUEUES : SCHEDULER_LOOP;
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 48);
        assert_within(mean_color(studio_read(&studio, LAYER_BEAUTY)), MITSUBA[i % 2], 0.15f);
        studio_close(&studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thick_slab_shows_the_subsurface_colour),
        cmocka_unit_test(a_white_body_vanishes_in_a_furnace_on_every_tracer),
        cmocka_unit_test(a_slab_and_a_ball_agree_with_mitsuba),
        cmocka_unit_test(frames_show_the_light_that_passes_through),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

/* IES profiles, discs and textured lights. */
#include "studio.h"

#include <string.h>

#define IES(counts, angles, candelas)                                                                                  \
    "IESNA:LM-63-2002\r\n[TEST] a\r\nTILT=NONE\r\n1 -1 " counts " 2 0 0 0\r\n1 1 60\r\n" angles "\r\n" candelas

static Image decoded(const char *text) {
    Error error;
    Image image;
    assert_ok(image_decode(text, strlen(text), "a.ies", &image, &error), &error);
    return image;
}

static void add_image_light(Studio *studio, SceneLight light, Image image) {
    Error error;
    assert_ok(scene_add_image(studio->scene, "image", &image, &error), &error);
    light.has_image = true;
    add_light(studio, light);
}

static const SceneLight DOWNLIGHT = {.type = LIGHT_POINT, .direction = {0, -1, 0}, .color = {1, 1, 1}, .intensity = 1};

/* The direct light on the six white walls of a cube round the lamp, summed. Each picture shows one whole wall. */
static f32 flux_of(const char *text, Tracer tracer) {
    Studio studio = studio_open(64, 64);
    add_box(&studio, matte(1), vec3(0), vec3(-2));
    add_image_light(&studio, DOWNLIGHT, decoded(text));
    studio.settings.path_tracing.bounce_limit = 1;
    f32 flux = 0;
    for (int wall = 0; wall < 6; wall++) {
        vec3 towards = vec3(0, 0, wall / 2 == 1 ? 1e-4f : 0);
        towards[wall / 2] = wall % 2 ? 1 : -1;
        look(&studio, vec3(0), towards, 90);
        flux += 4 * PI * studio_still_mean(&studio, tracer, 4);
    }
    studio_close(&studio);
    return flux;
}

/* Each flux is the integral of the file's piecewise linear candelas, in closed form. */
static void a_light_gives_the_flux_of_its_profile(void **) {
    const char *cone = IES("2 2 1 1", "0 90\n0", "500 0");
    assert_near(flux_of(cone, TRACER_EMBREE) / (2 * M_PI * 1000 * (1 - 2 / M_PI)), 1, 0.01);
    assert_near(flux_of(cone, TRACER_BVH) / (2 * M_PI * 1000 * (1 - 2 / M_PI)), 1, 0.01);
    assert_near(flux_of(IES("1 2 2 1", "0,180\n0,90", "100,100\n300,300"), TRACER_EMBREE) / (4 * M_PI * 200), 1, 0.01);
    assert_near(flux_of(IES("1 2 3 1", "90 180\n0 120 240", "1e5 1e5 0 0 2e5 2e5"), TRACER_EMBREE) / (2 * M_PI * 1e5),
                1, 0.01);
    /* Types B and A: a field 60 degrees wide and 90 high, between latitudes and longitudes that change places. */
    assert_near(flux_of(IES("1 2 2 2", "-45 45\n0 30", "10 10 10 10"), TRACER_EMBREE) / (10 * M_PI / 2), 1, 0.01);
    assert_near(flux_of(IES("1 2 2 3", "-45 45\n-30 30", "10 10 10 10"), TRACER_EMBREE) / (10 * M_SQRT2 * M_PI / 3), 1,
                0.01);
}

/* From above, with the horizontal angle 0 along +X, a quarter turn anticlockwise leads to +Z. */
static void a_profile_is_not_mirrored(void **) {
    Studio studio = studio_open(8, 8);
    add_floor(&studio, matte(1), 10);
    SceneLight light = DOWNLIGHT;
    light.position[1] = 1;
    add_image_light(&studio, light, decoded(IES("1 2 5 1", "0 90\n0 90 180 270 360", "0 0 9 9 0 0 0 0 0 0")));
    look(&studio, vec3(0, 4, -1e-3f), vec3(0), 30);
    Image picture = studio_still(&studio, TRACER_EMBREE, 1);
    assert_true(pixel_of(&picture, 4, 1).x > 0.5f && pixel_of(&picture, 4, 6).x == 0);
    image_free(&picture);
    studio_close(&studio);
}

static void a_broken_profile_names_its_line(void **) {
    static const char *const cases[][2] = {
        {"IESNA91\nTILT=NONE\nfile format error", "a.ies: line 3: Expected the count of lamps"},
        {IES("1 2 1 1", "90 0\n0", "1 1"), "line 6: Expected a vertical angle, a number from 90"},
        {IES("1 2 1 1", "0 90\n0", "1"), "line 8: The file ends before a candela value"},
        {IES("1 9999999 1 1", "", ""), "line 4: Expected the count of vertical angles"},
        {"", "no line that starts with TILT="},
        {"IESNA91\n1 2 3", "no line that starts with TILT="}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(image_decode(cases[i][0], strlen(cases[i][0]), "a.ies", &(Image){}, &error));
        assert_error(&error, ERROR_FORMAT, cases[i][1]);
    }
    Image tilted = decoded("\xef\xbb\xbfTILT=INCLUDE\n1 2 0 90 1 1\n1 -1 1 2 1 1 2 0 0 0 0.5 1 0 0 180 0 8 8");
    assert_near(image_mean(&tilted), 4, 1e-3);
    image_free(&tilted);
}

/* On its axis, a disc of radius r at the height h gives a white floor the radiance L r^2 / (r^2 + h^2). One half of the
 * texture is 1 and the other 3. */
static void a_disc_gives_its_light_with_and_without_a_texture(void **) {
    for (int textured = 0; textured < 2; textured++) {
        Studio studio = studio_open(8, 8);
        add_floor(&studio, matte(1), 10);
        SceneLight disc = {.type = LIGHT_DISC,
                           .position = {0, 2, 0},
                           .direction = {0, -1, 0},
                           .color = {1, 1, 1},
                           .intensity = 5,
                           .radius = 1};
        Error error;
        Image image = {};
        assert_ok(!textured || image_create(&image, 64, 1, PIXEL_RGBA32F, &error), &error);
        for (u32 x = 0; x < image.width; x++) image_set_pixel(&image, x, vec4(vec3(x < 32 ? 1 : 3), 1));
        textured ? add_image_light(&studio, disc, image) : add_light(&studio, disc);
        look(&studio, vec3(0, 1, -1), vec3(0), 1);
        assert_near(studio_still_mean(&studio, TRACER_EMBREE, 256), 1 + textured, 0.01 * (1 + textured));
        look(&studio, vec3(0, 0.5f, 1e-3f), vec3(0, 2, 0), 30);
        Image seen = studio_still(&studio, TRACER_EMBREE, 1);
        assert_near(pixel_of(&seen, 1, 4).x, 5, 1e-3);
        assert_near(pixel_of(&seen, 6, 4).x, textured ? 15 : 5, 1e-3);
        image_free(&seen);
        studio_close(&studio);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_light_gives_the_flux_of_its_profile),
                                       cmocka_unit_test(a_profile_is_not_mirrored),
                                       cmocka_unit_test(a_broken_profile_names_its_line),
                                       cmocka_unit_test(a_disc_gives_its_light_with_and_without_a_texture)};
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

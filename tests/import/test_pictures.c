/* Imported scenes, rendered, against Mitsuba 3 and a published picture. */
#include "rendering.h"

#include <stdio.h>

static void assert_colour(const char *name, u32 cell, vec3 colour, vec3 expected, f32 tolerance) {
    f32 gap = max_component(abs(colour / expected - 1.0f));
    if (!(gap <= tolerance)) fail_msg("Cell %u of %s is off by %.2f%%.", cell, name, 100 * gap);
}

static void small_scenes_agree_with_mitsuba(void **) {
    /* The quarters of each picture. Printed by bench/peers/small_scenes.py, with Mitsuba 3.9.1. */
    static const struct {
        const char *name;
        double quarters[4][3];
    } scenes[] = {
        {"diffuse",
         {{0.16246, 0.19634, 0.28782},
          {0.16246, 0.19634, 0.28782},
          {0.091074, 0.11765, 0.18084},
          {0.091075, 0.11765, 0.18083}}},
        {"point-light",
         {{0.066587, 0.02499, 0.0083539},
          {0.25376, 0.099131, 0.035718},
          {0.089964, 0.060688, 0.038292},
          {0.23168, 0.1535, 0.095762}}},
        {"spot-light",
         {{0.063243, 0.023739, 0.0079373},
          {0.23754, 0.089885, 0.030523},
          {0.086611, 0.059451, 0.037883},
          {0.22409, 0.15031, 0.094454}}},
        {"distant-light",
         {{0.22063, 0.09082, 0.031358},
          {0.34304, 0.13313, 0.042695},
          {0.27544, 0.16685, 0.079383},
          {0.38478, 0.22632, 0.10584}}},
        {"area-light",
         {{0.12653, 0.056177, 0.025251},
          {0.28143, 0.12481, 0.056006},
          {0.10285, 0.075921, 0.054647},
          {0.27763, 0.20884, 0.15184}}},
        {"sphere-light",
         {{0.052861, 0.019913, 0.006706},
          {0.1993, 0.077859, 0.028053},
          {0.070795, 0.047686, 0.030062},
          {0.18195, 0.12049, 0.075144}}},
        {"conductor",
         {{0.24429, 0.25606, 0.36128},
          {0.47332, 0.37557, 0.42968},
          {0.1892, 0.19379, 0.2436},
          {0.36394, 0.32237, 0.32925}}},
        {"rough-glass",
         {{0.20938, 0.2668, 0.39513},
          {0.23908, 0.28971, 0.41063},
          {0.28268, 0.29099, 0.34563},
          {0.35988, 0.35053, 0.38591}}},
        {"smooth-glass",
         {{0.21882, 0.2778, 0.41015},
          {0.25062, 0.30232, 0.42673},
          {0.31102, 0.32074, 0.38185},
          {0.36262, 0.36053, 0.40876}}},
        {"medium",
         {{0.24207, 0.25619, 0.32744},
          {0.29251, 0.28834, 0.34347},
          {0.22492, 0.22055, 0.25112},
          {0.38604, 0.34235, 0.33138}}},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s.pbrt", SMALL_SCENES, scenes[i].name);
        Image picture = shot_picture((Shot){.path = path, .samples = 512});
        for (u32 cell = 0; cell < 4; cell++)
            assert_colour(scenes[i].name, cell, cell_mean(&picture, 2, cell),
                          vec3_from_numbers(scenes[i].quarters[cell]), 0.01f);
        image_free(&picture);
    }
}

static void the_cornell_box_agrees_with_its_published_picture(void **) {
    Error error;
    Image published;
    assert_ok(image_read(corpus_path("pbrt/cornell-box/TungstenRender.exr"), NULL, &published, &error), &error);
    Image picture = shot_picture((Shot){.path = corpus_path("pbrt/cornell-box/scene-v4.pbrt"), .samples = 2048});
    for (u32 cell = 0; cell < 16; cell++)
        assert_colour("cornell-box", cell, cell_mean(&picture, 4, cell), cell_mean(&published, 4, cell), 0.02f);
    image_free(&picture);
    image_free(&published);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_scenes_agree_with_mitsuba),
        cmocka_unit_test(the_cornell_box_agrees_with_its_published_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Adaptive stills, against areas and against uniform ones. */
#include "studio.h"

#include "device/backend.h"
#include "render/state.h"

#include "kernel/sampling/sampler.h"

static Error error;

/* Specks that cover a sixteenth of a pixel each. Most pixels' first samples miss theirs, so a sampler that trusted
 * those would lose most of the light. */
static void rare_bright_samples_keep_their_light(void **) {
    enum { SIDE = 64, SPECKS = 256, SEEDS = 16, RADIANCE = 100 };
    Studio studio = studio_open(SIDE, SIDE);
    look(&studio, vec3(0.0f), vec3(0, 0, 1), 90);
    f32 pixel = 2.0f / SIDE, width = pixel / 4;
    for (u32 i = 0; i < SPECKS; i++) {
        vec2 cell = vec2((f32)(i % 16), (f32)(i >> 4)), jitter = vec2(unit_float(hash(i)), unit_float(hash(~i)));
        add_quad(&studio, glowing(RADIANCE), vec3((4 * cell + 0.5f + 3 * jitter) * pixel - 1, 1), vec3(0, width, 0),
                 vec3(width, 0, 0));
    }
    studio.request.adaptive = true;
    f32 mean = 0;
    for (studio.request.seed = 0; studio.request.seed < SEEDS; studio.request.seed++)
        mean += studio_still_mean(&studio, TRACER_EMBREE, 64) / SEEDS;
    assert_near(mean / (RADIANCE * SPECKS * square(width) / 4), 1, 0.02);
    studio_close(&studio);
}

/* A ball on a floor, with much plain sky above them. */
static Studio still_life(void) {
    Studio studio = studio_open(48, 48);
    set_environment(&studio, 0.3f);
    add_floor(&studio, matte(0.7f), 4);
    add_ball(&studio, metal(0.9f, 0.4f), vec3(0, 0.5f, 0), 0.5f, 8);
    add_quad(&studio, glowing(8), vec3(1, 1, 0), vec3(0, 0, 0.6f), vec3(0, 0.6f, 0));
    look(&studio, vec3(0, 1.5f, -4), vec3(0, 1.2f, 0), 50);
    return studio;
}

/* As renderer_estimate_noise defines it. */
static f32 relative_error(const Image *image, const Image *truth) {
    f32 sum = 0;
    for (size_t i = 0; i < image_pixel_count(image); i++) {
        f32 expected = luminance(image_pixel(truth, i).xyz);
        sum += square((luminance(image_pixel(image, i).xyz) - expected) / (expected + 0.01f));
    }
    return sqrt(sum / (f32)image_pixel_count(image));
}

static void as_many_samples_give_the_same_picture_with_less_error(void **) {
    enum { SAMPLES = 64 };
    Studio studio = still_life();
    Image truth = studio_still(&studio, TRACER_EMBREE, 512);
    f32 errors[2];
    studio.request.seed = 1;
    studio.request.samples = studio.request.sample_limit = SAMPLES;
    for (u32 adapts = 0; adapts < 2; adapts++) {
        studio.request.adaptive = adapts;
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 1);
        Image image = studio_read(&studio, LAYER_BEAUTY);
        assert_near(worst_cell(&image, &truth, 4), 0, 0.015);
        double camera_rays = renderer_stats(studio.renderer)->measured.counters[COUNTER_PRIMARY_RAYS];
        assert_near(camera_rays / (double)(SAMPLES * image_pixel_count(&image)), 0.96, 0.0401);
        errors[adapts] = relative_error(&image, &truth);
        f32 estimate; /* it takes the samples to be independent, and they are better than that */
        assert_ok(renderer_estimate_noise(studio.renderer, &estimate, &error), &error);
        assert_true(estimate > errors[adapts] && estimate < 3 * errors[adapts]);
        image_free(&image);
    }
    assert_true(errors[1] < 0.85f * errors[0]);
    image_free(&truth);
    studio_close(&studio);
}

/* A resumed still starts and ends within blocks. */
static void calls_of_any_size_give_one_picture(void **) {
    enum { SAMPLES = 42 };
    Studio studio = still_life();
    studio.request.adaptive = true;
    studio.request.first_sample = 5;
    Image whole = studio_still(&studio, TRACER_EMBREE, SAMPLES);
    studio.request.sample_limit = SAMPLES;
    for (studio.request.samples = 1; studio.request.samples < 12; studio.request.samples += 5) {
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, SAMPLES);
        Image sliced = studio_read(&studio, LAYER_BEAUTY);
        assert_int_equal(renderer_stats(studio.renderer)->accumulated_samples, SAMPLES);
        assert_near(relative_difference(&sliced, &whole), 0, 0);
        image_free(&sliced);
    }
    image_free(&whole);
    studio_close(&studio);
}

/* A small wave ends within a level, and a large one holds them all. */
static void waves_of_any_size_give_the_same_layers(void **) {
    static const Layer layers[] = {LAYER_BEAUTY, LAYER_ALBEDO};
    Studio studio = still_life();
    studio.request.adaptive = studio.request.layers = true;
    studio.request.samples = studio.request.sample_limit = 32;
    Image whole[COUNT_OF(layers)];
    for (u32 is_small = 0; is_small < 2; is_small++) {
        studio_start(&studio, TRACER_EMBREE);
        Device *device = studio.renderer->device;
        u32 budget = device->path_budget;
        if (is_small) device->path_budget = 1500;
        studio_frames(&studio, 1);
        device->path_budget = budget;
        for (size_t i = 0; i < COUNT_OF(layers); i++) {
            Image image = studio_read(&studio, layers[i]);
            if (!is_small) {
                whole[i] = image;
                continue;
            }
            assert_near(relative_difference(&image, &whole[i]), 0, 0);
            image_free(&image);
            image_free(&whole[i]);
        }
    }
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rare_bright_samples_keep_their_light),
        cmocka_unit_test(as_many_samples_give_the_same_picture_with_less_error),
        cmocka_unit_test(calls_of_any_size_give_one_picture),
        cmocka_unit_test(waves_of_any_size_give_the_same_layers),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

#include "support.h"

#include "base/memory.h"
#include "image/compare.h"
#include "math/lang.h"
#include "samples.h"

enum { WIDTH = 150, HEIGHT = 90 };
typedef enum { NOISY, SHIFTED, DIMMED, TINTED, BLURRED, FAULT_COUNT, CLEAN } Fault;

/* A checkerboard, two ramps and a bright disc. */
static vec3 scene(i32 x, i32 y) {
    f32 check = f32((x / 10 + y / 10) % 2), disc = f32((x - 70) * (x - 70) + (y - 40) * (y - 40) < 200);
    return vec3(0.05f + 0.6f * check, 0.1f + f32(x) / 200.0f, 0.02f + f32(y) * check / 100.0f) +
           vec3(20.0f, 15.0f, 5.0f) * disc;
}

static Image picture(Fault fault, PixelFormat format) {
    Error error;
    Image image;
    uint32_t state = 3;
    assert_ok(image_create(&image, WIDTH, HEIGHT, format, &error), &error);
    for (i32 i = 0; i < WIDTH * HEIGHT; i++) {
        i32 x = i % WIDTH, y = i / WIDTH;
        vec3 color = scene(fault == SHIFTED ? x + 2 : x, y);
        for (int c = 0; fault == NOISY && c < 3; c++) color[c] *= 0.5f + f32(next_random(&state)) / 255.0f;
        if (fault == DIMMED) color *= 0.7f;
        if (fault == TINTED) color *= vec3(1.0f, 0.8f, 1.3f);
        if (fault == BLURRED) color = (color + scene(x + 1, y + 1)) / 2.0f + 0.02f;
        if (format == PIXEL_RGBA8)
            ((u32 *)image.pixels)[i] = packUnorm4x8(vec4(color, 1.0f));
        else
            ((vec4 *)image.pixels)[i] = vec4(color, 1.0f);
    }
    return image;
}

static Comparison compare(Image image, Image reference) {
    Error error;
    Comparison result;
    assert_ok(image_compare(&image, &reference, &result, NULL, &error), &error);
    return result;
}

static Comparison compare_fault(Fault fault, PixelFormat format) {
    Image image = picture(fault, format), reference = picture(CLEAN, format);
    Comparison result = compare(image, reference);
    image_free(&image);
    image_free(&reference);
    return result;
}

/* HDR-FLIP and FLIP from flip-evaluator 1.7, and SSIM from scikit-image 0.26, of the same five pairs. */
static void flip_and_ssim_match_their_peers(void **) {
    static const double peers[FAULT_COUNT][3] = {
        {0.17973, 0.25387, 0.48937}, {0.37090, 0.28224, 0.54003}, {0.42442, 0.58657, 0.90291},
        {0.38847, 0.47944, 0.98646}, {0.35323, 0.20948, 0.85656},
    };
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        Comparison linear = compare_fault(fault, PIXEL_RGBA32F), shown = compare_fault(fault, PIXEL_RGBA8);
        assert_true(linear.hdr && !shown.hdr);
        assert_near(linear.flip, peers[fault][0], 0.0005);
        assert_near(shown.flip, peers[fault][1], 0.0005);
        assert_near(shown.ssim, peers[fault][2], 0.0005);
    }
}

static void equal_images_have_no_error(void **) {
    Comparison same = compare_fault(CLEAN, PIXEL_RGBA32F);
    assert_true(same.flip == 0 && same.rmse == 0 && same.psnr == PSNR_OF_EQUALS && same.mean_ratio == 1);
    assert_near(same.ssim, 1, 1e-9);
}

static void one_pixel_gives_the_closed_forms(void **) {
    vec4 value = vec4(0.4f), truth = vec4(0.5f), black = vec4(0.0f), broken = vec4(NAN);
    Comparison result = compare((Image){1, 1, PIXEL_RGBA32F, 1, &value}, (Image){1, 1, PIXEL_RGBA32F, 1, &truth});
    assert_near(result.rmse, 0.1, 1e-6);
    assert_near(result.psnr, 20, 1e-4);
    assert_near(result.rel_mse, 0.01 / 0.26, 1e-6);
    assert_near(result.mean_ratio, 0.8, 1e-6);
    result = compare((Image){1, 1, PIXEL_RGBA32F, 1, &broken}, (Image){1, 1, PIXEL_RGBA32F, 1, &black});
    assert_true(result.non_finite_pixels == 1 && result.flip == 0 && result.mean_ratio == 1);
}

static void the_heat_map_shows_where_the_error_is(void **) {
    Error error;
    Comparison result;
    Image image = picture(CLEAN, PIXEL_RGBA8), reference = picture(CLEAN, PIXEL_RGBA8), heatmap;
    for (int i = 0; i < 10 * WIDTH; i++) ((u32 *)image.pixels)[i] = ~0u;
    assert_ok(image_compare(&image, &reference, &result, &heatmap, &error), &error);
    const Byte4 *colors = heatmap.pixels;
    assert_true(colors[2].x > 200 && colors[WIDTH * HEIGHT - 1].x == 0);
    image_free(&heatmap);
    assert_ok(image_crop(&image, (uint32_t[]){3, 20, 100, 70}, &error), &error);
    assert_false(image_compare(&image, &reference, &result, &heatmap, &error));
    assert_error(&error, ERROR_ARGUMENT, "100x70 but the reference is 150x90");
    assert_ok(image_crop(&reference, (uint32_t[]){3, 20, 100, 70}, &error), &error);
    assert_true(compare(image, reference).flip == 0);
    image_free(&image);
    image_free(&reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flip_and_ssim_match_their_peers),
        cmocka_unit_test(equal_images_have_no_error),
        cmocka_unit_test(one_pixel_gives_the_closed_forms),
        cmocka_unit_test(the_heat_map_shows_where_the_error_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

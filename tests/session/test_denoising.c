/* Open Image Denoise, wherever a picture leaves the session. */
#include "session/fixture.h"

#include "image/compare.h"
#include "lookdev.h"

#include <string.h>

static double error_against_truth(const Image *image) {
    Error error;
    Image truth;
    Comparison result;
    assert_ok(image_read("truth.pfm", NULL, &truth, &error) && image_compare(image, &truth, &result, NULL, &error),
              &error);
    image_free(&truth);
    return result.rmse;
}

static double error_of(const char *path) {
    Error error;
    Image image;
    assert_ok(image_read(path, NULL, &image, &error), &error);
    double rmse = error_against_truth(&image);
    image_free(&image);
    return rmse;
}

/* A floor in the soft light of a large lamp, with no edge in view: all of the error is noise. */
static double render_truth_and_noise(void) {
    act("add_light", "{'type': 'rectangle', 'position': [0, 1.5, -2], 'size': [6, 6], 'intensity': 2}");
    act("set_camera", "{'position': [0, 1, -2], 'pitch': -1.5}");
    act("render_reference", "{'spp': 256, 'seed': 1, 'path': 'truth.pfm'}");
    act("render_reference", "{'spp': 2, 'path': 'noisy.pfm'}");
    act("set_denoise", "{'backend': 'oidn'}");
    return error_of("noisy.pfm");
}

static void captures_are_denoised_in_any_profile(void **) {
    double noise = render_truth_and_noise();
    assert_string_equal(text_at(act("render_reference", "{'spp': 2, 'path': 'clean.pfm'}"), "denoiser"), "oidn");
    assert_true(error_of("clean.pfm") < noise / 2);
    act("render_reference", "{'spp': 2, 'path': 'plain.pfm', 'denoise': false}");
    assert_near(error_of("plain.pfm"), noise, 1e-6);
    act("save_image", "{'settleFrames': 2, 'path': 'frame.pfm'}");
    assert_near(error_of("frame.pfm"), error_of("clean.pfm"), noise / 10);
    assert_string_equal(text_at(act("get_state", "{}"), "denoise.activeBackend"), "oidn");

    act("set_lighting", "{'skyEnabled': true}");
    act("save_image", "{'settleFrames': 2, 'path': 'changed.pfm'}");
    assert_true(error_of("changed.pfm") != error_of("frame.pfm"));
    act("set_view", "{'debugView': 'base_color'}");
    assert_non_null(strstr(text_at(act("get_state", "{}"), "denoise.fallbackReason"), "only on the final view"));
}

/* What a window gets after each of the first samples: raw at first, then denoised at 4 and at 8. */
static void a_window_gets_the_picture_denoised_at_each_doubling(void **) {
    render_truth_and_noise();
    Error error;
    Viewport viewport;
    uint64_t last = 0;
    assert_ok(session_take_viewport(session, &viewport, &error), &error);
    renderer_reset(viewport.renderer, HISTORY_ALL);
    for (u32 samples = 1; samples <= 9; samples++) {
        Image shown, raw;
        assert_ok(session_frame(session, &viewport, &error) && session_read_preview(session, &shown, &error) &&
                      renderer_read(viewport.renderer, LAYER_DISPLAY, &raw, &error),
                  &error);
        uint64_t hash = hash_bytes(0, shown.pixels, image_level_offset(&shown, 1));
        assert_int_equal(hash == hash_bytes(0, raw.pixels, image_level_offset(&raw, 1)), samples < 4);
        assert_int_equal(hash != last, samples <= 4 || samples == 8);
        last = hash;
        image_free(&shown);
        image_free(&raw);
    }
    session_release_viewport(session);
}

static void the_c_api_gives_denoised_pixels(void **) {
    double noise = render_truth_and_noise();
    act("save_project_as", "{'path': 'floor.lookdevpt.json'}");
    LookdevOptions options = {.path = "floor.lookdevpt.json", .width = 24, .height = 16, .device = LOOKDEV_DEVICE_CPU};
    LookdevContext *context;
    LookdevPixels pixels;
    LookdevError error;
    assert_ok(!lookdev_open(&options, &context, &error) &&
                  !lookdev_set(context, "quality.qualityProfile", "reference_still", &error) &&
                  !lookdev_render(context, 2, &error) &&
                  !lookdev_read_pixels(context, LOOKDEV_PIXELS_LINEAR, &pixels, &error),
              &error);
    assert_true(error_against_truth(&(Image){24, 16, PIXEL_RGBA32F, 1, pixels.data}) < noise / 2);
    lookdev_free(pixels.data);
    lookdev_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(captures_are_denoised_in_any_profile),
        SESSION_TEST(a_window_gets_the_picture_denoised_at_each_doubling),
        SESSION_TEST(the_c_api_gives_denoised_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

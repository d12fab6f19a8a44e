#include "program.h"

#include "base/memory.h"
#include "image/exr.h"

/* From above, 4 units over the floor, which fills the middle of the picture. */
#define ABOVE RENDER "--eye 0,4,-0.001 --target 0,0,0 --fov 45 "
enum { CORNER = 0, TILE = 8 * 24 + 12, FLOOR = 5 * 24 + 9, PIXELS = 24 * 16 };

static void read_layers(const char *path, ExrLayer *layers, size_t count) {
    Error error;
    Bytes file;
    assert_ok(file_read(path, NULL, 1 << 20, &file, &error) && exr_decode_layers(file, path, layers, count, &error),
              &error);
    free(file.at);
    for (size_t i = 0; i < count; i++) assert_non_null(layers[i].image.pixels);
}

static vec4 pixel(const ExrLayer *layer, size_t index) { return ((const vec4 *)layer->image.pixels)[index]; }

static void layers_hold_the_scene_and_sum_to_the_beauty(void **) {
    expect(0, ABOVE "--spp 8 --layers --transparent -o layers.exr -o layers.png");
    enum { BEAUTY, DIFFUSE, SPECULAR, EMISSION, NORMAL, DEPTH, POSITION, MATERIAL, ALBEDO };
    ExrLayer layers[] = {
        {"", "RGBA", .image = {}},        {"diffuse", "RGB", .image = {}},   {"specular", "RGB", .image = {}},
        {"emission", "RGB", .image = {}}, {"normal", "XYZ", .image = {}},    {"depth", "Z", .image = {}},
        {"position", "XYZ", .image = {}}, {"material_id", "X", .image = {}}, {"albedo", "RGB", .image = {}}};
    read_layers("layers.exr", layers, COUNT_OF(layers));
    for (size_t i = 0; i < PIXELS; i++) {
        vec4 sum = pixel(&layers[DIFFUSE], i) + pixel(&layers[SPECULAR], i) + pixel(&layers[EMISSION], i);
        assert_near(length((sum - pixel(&layers[BEAUTY], i)).xyz), 0, 1e-4);
    }
    assert_true(length(pixel(&layers[BEAUTY], CORNER)) == 0 && pixel(&layers[BEAUTY], FLOOR).w == 1);
    assert_near(pixel(&layers[NORMAL], FLOOR).y, 1, 1e-3);
    assert_near(pixel(&layers[DEPTH], FLOOR).x, 4, 1e-2);
    assert_near(pixel(&layers[POSITION], TILE).y, 0.4, 1e-3);
    assert_near(pixel(&layers[EMISSION], TILE).y, 0.5, 1e-3);
    assert_near(pixel(&layers[ALBEDO], FLOOR).x, 1, 0.1);
    assert_true(pixel(&layers[MATERIAL], CORNER).x == -1 && pixel(&layers[MATERIAL], FLOOR).x == 0 &&
                pixel(&layers[MATERIAL], TILE).x == 1);
    Image shown = read_picture("layers.png");
    assert_true(((const Byte4 *)shown.pixels)[CORNER].w == 0 && ((const Byte4 *)shown.pixels)[FLOOR].w == 255);
    image_free(&shown);
    for (size_t i = 0; i < COUNT_OF(layers); i++) image_free(&layers[i].image);
}

static void denoising_lowers_the_error_and_keeps_the_noisy_picture(void **) {
    const char *close =
        "lookdev render scene.gltf --device cpu --size 48x32 --eye 0.6,1,0.599 --target 0.6,0,0.6 --fov 20";
    expect(0,
           "%s --spp 1 --denoiser oidn -o denoised.exr && %s --spp 1 -o noisy.exr && %s --spp 64 --seed 1 -o clean.exr",
           close, close, close);
    assert_true(compare_files("denoised.exr", "clean.exr").rmse < 0.5 * compare_files("noisy.exr", "clean.exr").rmse);
    ExrLayer kept = {"noisy", "RGB", .image = {}};
    read_layers("denoised.exr", &kept, 1);
    Image noisy = read_picture("noisy.exr");
    for (size_t i = 0; i < image_pixel_count(&noisy); i++)
        assert_near(pixel(&kept, i).x, ((const vec4 *)noisy.pixels)[i].x, 1e-5);
    image_free(&noisy);
    image_free(&kept.image);
}

static void a_lower_noise_threshold_takes_more_samples(void **) {
    expect(0, ABOVE "--noise 0.1 -o a.exr --json");
    double few = printed_number("spp");
    expect(0, ABOVE "--noise 0.025 -o a.exr --json");
    assert_true(printed_number("spp") > 2 * few && printed_number("noise") <= 0.025);
    expect(0, ABOVE "--noise 1e-6 --spp 8 -o a.exr | grep '8 spp, noise 0\\.'");
    expect(0, ABOVE "--noise 1e-6 --spp 1 -o a.exr | grep '1 spp, [0-9.]* s'");
}

static void a_render_says_how_it_was_denoised(void **) {
    expect_message(0, "Give --profile interactive_game for neural", RENDER "--spp 1 --denoiser neural -o a.png");
    expect(0, RENDER "--profile interactive_game --frames 1 --denoiser dlss_rr --set denoise.dlssMode=performance "
                     "-o a.png 2>said | grep '24x16 from 12x8, 1 spp, denoiser neural,' && ! grep -i warning said");
}

static void a_limit_of_time_samples_every_layer_adaptively(void **) {
    const char *still = RENDER "--ground shadow_catcher --spp 64 --layers --light-groups --transparent";
    expect(0, "%s -o fixed.exr && %s --time 1e6 --uniform -o uniform.exr && %s --time 1e6 -o adaptive.exr", still,
           still, still);
    assert_true(compare_files("uniform.exr", "fixed.exr").max_error == 0 &&
                compare_files("adaptive.exr", "fixed.exr").max_error > 0);
    static const char *const names[][2] = {{"", "RGBA"},   {"diffuse", "RGB"},     {"albedo", "RGB"},
                                           {"depth", "Z"}, {"other_light", "RGB"}, {"environment_light", "RGB"}};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        vec4 sums[2] = {};
        for (int adapts = 0; adapts < 2; adapts++) {
            ExrLayer layer = {names[n][0], names[n][1], .image = {}};
            read_layers(adapts ? "adaptive.exr" : "fixed.exr", &layer, 1);
            for (size_t i = 0; i < PIXELS; i++) sums[adapts] += pixel(&layer, i);
            image_free(&layer.image);
        }
        for (int c = 0; c < 4; c++) assert_near(sums[1][c], sums[0][c], 0.03f * sums[0][c]);
    }
}

static void a_sequence_holds_the_stills_and_skips_finished_frames(void **) {
    const char *sequence = ABOVE "--spp 2 --animation Slide --fps 4 --range 1-3 -o 'slide/f##.exr' --json";
    expect(0, "%s", sequence);
    assert_true(printed_number("written") == 3);
    expect(0, ABOVE "--spp 2 --animation Slide --at 0.75 -o still.exr");
    assert_true(compare_files("slide/f03.exr", "still.exr").max_error < 1e-4 &&
                compare_files("slide/f01.exr", "still.exr").max_error > 0.1);
    expect(0, "mv slide/f02.exr before.exr; %s", sequence);
    assert_true(printed_number("written") == 1 && printed_number("skipped") == 2);
    assert_true(compare_files("slide/f02.exr", "before.exr").max_error < 1e-4);
}

/* The tile slides a quarter of a unit in a frame, 3.6 units from a camera that sees 45 degrees in 16 pixels. */
static void motion_is_from_the_frame_before_even_if_that_is_not_rendered(void **) {
    expect(0, ABOVE "--spp 2 --animation Slide --fps 4 --range 2-2 --layers -o moved.exr");
    ExrLayer motion = {"motion", "XYZ", .image = {}};
    read_layers("moved_0002.exr", &motion, 1);
    assert_near(pixel(&motion, TILE).x, -0.25 / 3.6 * 8 / tan(M_PI / 8), 0.01);
    assert_near(pixel(&motion, FLOOR).x, 0, 1e-3);
    image_free(&motion.image);
}

static void a_turntable_goes_round_and_is_shared_by_frames(void **) {
    expect(0, RENDER "--spp 1 --eye 0,2,-3 --target 0,0,0 --turntable 4 --part 0/2 -o turn%%03d.exr && " RENDER
                     "--spp 1 --eye 0,2,3 --target 0,0,0 -o behind.exr");
    assert_true(file_exists("turn000.exr") && !file_exists("turn001.exr"));
    assert_true(compare_files("turn002.exr", "behind.exr").rmse <
                0.1 * compare_files("turn000.exr", "behind.exr").rmse);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_hold_the_scene_and_sum_to_the_beauty),
        cmocka_unit_test(denoising_lowers_the_error_and_keeps_the_noisy_picture),
        cmocka_unit_test(a_lower_noise_threshold_takes_more_samples),
        cmocka_unit_test(a_render_says_how_it_was_denoised),
        cmocka_unit_test(a_limit_of_time_samples_every_layer_adaptively),
        cmocka_unit_test(a_sequence_holds_the_stills_and_skips_finished_frames),
        cmocka_unit_test(motion_is_from_the_frame_before_even_if_that_is_not_rendered),
        cmocka_unit_test(a_turntable_goes_round_and_is_shared_by_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

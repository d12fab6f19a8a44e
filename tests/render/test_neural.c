/* The neural denoiser in whole frames. test_live.c runs its cases of leaks, fireflies and lag on it too, test_tracers.c
 * compares the devices' frames, and test_network.c compares its kernels with PyTorch. */
#include "studio.h"

#include "render/graph.h"

#include "kernel/neural/filter.h"

#include <string.h>

static Studio neural_studio(u32 width, u32 height, f32 scale) {
    Studio studio = studio_open(width, height);
    add_floor(&studio, matte(0.6f), 30);
    add_ball(&studio, metal(0.8f, 0.3f), vec3(0.7f, 0.5f, 0), 0.5f, 12);
    add_box(&studio, matte(0.3f), vec3(-0.6f, 0.6f, 0), vec3(1.0f));
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {3, 5, -3}, .intensity = 12, .radius = 1});
    set_environment(&studio, 0.4f);
    look(&studio, vec3(0, 1.6f, -4), vec3(0, 0.2f, 0), 40);
    studio.settings.path_tracing.bounce_limit = 3;
    go_interactive(&studio, MODE_BASELINE, false);
    studio.settings.denoise.backend = DENOISER_NEURAL;
    studio.settings.quality.resolution_mode = RESOLUTION_FIXED;
    studio.settings.quality.fixed_render_scale = scale;
    return studio;
}

/* The camera swings to and fro, and comes back to where it was every 16 frames. */
static Image swing(Studio *studio, u32 frames) {
    for (u32 frame = 0; frame < frames; frame++) {
        studio->settings.camera.position[0] = 0.1f * sin((f32)(frame + 1) * (PI / 8));
        studio_frames(studio, 1);
    }
    return studio_read(studio, LAYER_BEAUTY);
}

/* Frees the first. */
static f32 difference_from(Image image, const Image *truth) {
    f32 difference = relative_difference(&image, truth);
    image_free(&image);
    return difference;
}

static void in_motion_it_is_nearer_the_truth_than_the_hand_written_filter(void **) {
    Studio studio = neural_studio(61, 37, 1);
    Image truth = studio_still(&studio, TRACER_EMBREE, 128);
    f32 errors[2];
    for (u32 is_neural = 0; is_neural < 2; is_neural++) {
        studio.settings.denoise.backend = is_neural ? DENOISER_NEURAL : DENOISER_RELAX;
        studio_start(&studio, TRACER_EMBREE);
        errors[is_neural] = difference_from(swing(&studio, 16), &truth);
    }
    print_message("%.4f against %.4f\n", errors[1], errors[0]);
    assert_true(errors[1] < errors[0]);
    image_free(&truth);
    studio_close(&studio);
}

static void in_motion_it_keeps_the_light_at_any_scale(void **) {
    const f32 scales[] = {1, 0.58f, 1.0f / 3};
    Studio studio = neural_studio(61, 37, 1);
    f32 truth = studio_still_mean(&studio, TRACER_EMBREE, 32);
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        studio.settings.quality.fixed_render_scale = scales[i];
        studio_start(&studio, TRACER_EMBREE);
        Image frame = swing(&studio, 16);
        assert_near(image_mean(&frame) / truth, 1, 0.02);
        image_free(&frame);
    }
    studio_close(&studio);
}

/* TAA takes over after 16 frames, and the reference still after max_accum_samples. */
static void at_rest_it_converges_without_a_jump(void **) {
    enum { FRAMES = 48, SAMPLES = 256 };
    for (u32 upscales = 0; upscales < 2; upscales++) {
        Studio studio = neural_studio(24, 16, upscales ? 0.5f : 1);
        Image truth = studio_still(&studio, TRACER_EMBREE, SAMPLES);
        studio.settings.path_tracing.max_accum_samples = FRAMES;
        studio.settings.quality.reference_spp = SAMPLES;
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 12);
        Image last = studio_read(&studio, LAYER_BEAUTY);
        f32 early = relative_difference(&last, &truth);
        for (u32 frame = 12; frame < FRAMES; frame++) {
            studio_frames(&studio, 1);
            Image next = studio_read(&studio, LAYER_BEAUTY);
            assert_near(difference_from(last, &next), 0, 0.015);
            last = next;
        }
        f32 settled = difference_from(last, &truth);
        studio_frames(&studio, SAMPLES);
        f32 refined = difference_from(studio_read(&studio, LAYER_BEAUTY), &truth);
        print_message("from %.4f to %.4f and %.4f\n", early, settled, refined);
        assert_true(settled < early && refined < 0.4f * early);
        image_free(&truth);
        studio_close(&studio);
    }
}

/* LOOKDEV_THOROUGH makes it 10,000 frames. */
static void a_long_run_does_not_drift(void **) {
    Studio studio = neural_studio(16, 8, 0.5f);
    studio_start(&studio, TRACER_EMBREE);
    Image means[2] = {};
    for (u32 late = 0; late < 2; late++) {
        Image passed = swing(&studio, !late ? 32 : getenv("LOOKDEV_THOROUGH") ? 10000 : 256);
        image_free(&passed);
        for (u32 i = 0; i < 8; i++) add_image(&means[late], swing(&studio, 16), 1.0f / 8);
    }
    assert_near(image_mean(&means[1]) / image_mean(&means[0]), 1, 0.01);
    assert_near(difference_from(means[1], &means[0]), 0, 0.03);
    image_free(&means[0]);
    studio_close(&studio);
}

/* Its features are ratios, so only rounding differs. */
static void it_does_the_same_at_any_brightness(void **) {
    Image frames[2] = {};
    for (u32 i = 0; i < 2; i++) {
        f32 gain = i ? 0.125f : 1;
        Studio studio = neural_studio(32, 20, 1);
        studio.settings.path_tracing.radiance_clamp = 0;
        studio.scene->lights.at[0].intensity *= gain;
        studio.settings.lighting.environment_intensity *= gain;
        studio_start(&studio, TRACER_EMBREE);
        add_image(&frames[i], swing(&studio, 4), 1 / gain);
        studio_close(&studio);
    }
    assert_near(difference_from(frames[1], &frames[0]), 0, 0.01);
    image_free(&frames[0]);
}

/* The sun's disc is about a pixel wide. */
static Image picture_with_sun(f32 radiance) {
    Studio studio = neural_studio(48, 32, 1);
    LightingSettings *lighting = &studio.settings.lighting;
    look(&studio, vec3(0, 1.6f, -4), vec3(0, 1.2f, 0), 40);
    lighting->environment_enabled = false;
    lighting->sky_enabled = true;
    lighting->intensity = 1;
    lighting->sun_size = 0.012f;
    lighting->sun_intensity = radiance;
    vec3_store(lighting->direction, vec3(0, -0.1f, -1));
    studio_start(&studio, TRACER_EMBREE);
    Image frame = swing(&studio, 16);
    assert_int_equal(renderer_stats(studio.renderer)->total_non_finite_samples > 0, !is_finite(radiance));
    studio_close(&studio);
    return frame;
}

static void light_that_is_not_finite_does_not_spread(void **) {
    Image clean = picture_with_sun(0), spoilt = picture_with_sun(INFINITY);
    u32 changed = 0;
    for (u32 i = 0; i < clean.width * clean.height; i++) {
        vec3 expected = pixel_of(&clean, i % clean.width, i / clean.width).xyz,
             found = pixel_of(&spoilt, i % clean.width, i / clean.width).xyz;
        assert_true(is_finite(average(found)));
        changed += average(abs(found - expected)) > 0.05f * average(expected);
    }
    assert_uint_in_range(changed, 0, 9);
    image_free(&clean);
    image_free(&spoilt);
}

static void dlss_rr_runs_it_at_the_scale_of_dlss_mode(void **) {
    const u32 widths[] = {[UPSCALING_QUALITY] = 40,
                          [UPSCALING_BALANCED] = 35,
                          [UPSCALING_PERFORMANCE] = 30,
                          [UPSCALING_ULTRA_PERFORMANCE] = 20};
    Studio studio = neural_studio(60, 12, 1);
    studio_start(&studio, TRACER_EMBREE);
    for (UpscalingMode mode = 0; mode < COUNT_OF(widths); mode++) {
        studio.settings.denoise.backend = DENOISER_DLSS_RR;
        studio.settings.denoise.dlss_mode = mode;
        studio_frames(&studio, 1);
        const RenderStats *stats = renderer_stats(studio.renderer);
        assert_int_equal(stats->render_width, widths[mode]);
        assert_int_equal(stats->denoiser, DENOISER_NEURAL);
        assert_null(stats->denoiser_fallback);
    }
    studio.settings.denoise.backend = DENOISER_NEURAL;
    studio_frames(&studio, 1);
    assert_int_equal(renderer_stats(studio.renderer)->render_width, 60);
    studio_close(&studio);
}

static void every_size_and_mode_gives_a_finite_picture(void **) {
    const uvec2 sizes[] = {{1, 1}, {33, 9}, {2, 65}, {64, 8}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Studio studio = neural_studio(sizes[i].x, sizes[i].y, i % 2 ? 0.3f : 1);
        studio.settings.camera.orthographic_height = i == 1 ? 3 : 0;
        studio.settings.mode = i == 3 ? MODE_RESTIR_GI_DI : MODE_BASELINE;
        studio_start(&studio, TRACER_EMBREE);
        Image frame = swing(&studio, 3);
        assert_int_equal(renderer_stats(studio.renderer)->denoiser, DENOISER_NEURAL);
        assert_true(image_mean(&frame) > 0.01f && image_mean(&frame) < 2);
        image_free(&frame);
        if (i % 2) studio.settings.mode = MODE_RTAO;
        studio.settings.quality.final_taa = i % 2;
        studio_frames(&studio, 1);
        assert_int_equal(renderer_stats(studio.renderer)->denoiser, DENOISER_RELAX);
        assert_non_null(
            strstr(renderer_stats(studio.renderer)->denoiser_fallback, i % 2 ? "ambient occlusion" : "finalTaa"));
        studio_close(&studio);
    }
}

enum { SIDE = 20, PIXELS = SIDE * SIDE };

/* From -1 to 1. */
static vec4 random_quad(u32 seed) {
    vec4 quad;
    for (u32 i = 0; i < 4; i++) quad[i] = 2 * unit_float(hash_pair(seed, i)) - 1;
    return quad;
}

static vec4 weighted_sum(const uvec2 *lights) {
    vec4 sum = vec4(0.0f);
    for (u32 i = 0; i < SIGNAL_COUNT * PIXELS; i++) sum += unpack_halves(lights[i]) * unpack_halves(lights[i]).w;
    return sum;
}

/* Random controls stand for any network, trained or not. One pixel in 50 is a firefly. */
static void the_filter_keeps_the_light_whatever_the_network_says(void **) {
    static uvec2 guides[GUIDE_COUNT * PIXELS], lights[2][SIGNAL_COUNT * PIXELS], controls[16 * PIXELS];
    kernel_thread.parameters = &(Parameters){.frame = {.width = SIDE, .height = SIDE}};
    for (u32 i = 0; i < COUNT_OF(controls); i++) controls[i] = pack_halves(0.2f * random_quad(i));
    vec4 noise =
        5 * vec4(LEAST_DIRECT_STRICTNESS / LEAST_STRICTNESS, 1, 1, 1); /* so that each signal may spread alike */
    for (u32 slot = 0; slot < PIXELS; slot++) guides[guide_index(GUIDE_NOISE, slot)] = pack_halves(noise);
    for (u32 i = 0; i < SIGNAL_COUNT * PIXELS; i++) {
        vec4 quad = abs(random_quad(~i));
        lights[0][i] = pack_halves(vec4(quad.xyz * (i % 50 ? 1 : 200), 1 + 15 * quad.w));
    }
    ExchangeLight pass = {
        {tensor_shape(SIDE, SIDE, 32), {controls}}, {guides}, {lights[0]}, {lights[1]}, .noise_fall = 1};
    for (; pass.iteration < NEURAL_PASSES - 1; pass.iteration++) {
        for (u32 slot = 0; slot < PIXELS; slot++) exchange_light(pass, slot % SIDE, slot / SIDE);
        vec4 kept = weighted_sum(lights[1]) / weighted_sum(lights[0]);
        for (u32 channel = 0; channel < 3; channel++) assert_near(kept[channel], 1, 1e-3);
        assert_true(unpack_halves(lights[1][600]).x < 0.95f * unpack_halves(lights[0][600]).x);
    }
    kernel_thread.parameters = NULL;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_motion_it_is_nearer_the_truth_than_the_hand_written_filter),
        cmocka_unit_test(in_motion_it_keeps_the_light_at_any_scale),
        cmocka_unit_test(at_rest_it_converges_without_a_jump),
        cmocka_unit_test(a_long_run_does_not_drift),
        cmocka_unit_test(it_does_the_same_at_any_brightness),
        cmocka_unit_test(light_that_is_not_finite_does_not_spread),
        cmocka_unit_test(dlss_rr_runs_it_at_the_scale_of_dlss_mode),
        cmocka_unit_test(every_size_and_mode_gives_a_finite_picture),
        cmocka_unit_test(the_filter_keeps_the_light_whatever_the_network_says),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

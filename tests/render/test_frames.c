/* The interactive pipeline on the CPU: history, the denoisers, TAA, and the budget. */
#include "studio.h"

#include "image/compare.h"
#include "render/realtime/budget.h"

static Error error;

enum { CUBE = 1 };

static Studio cube_on(SceneMaterial ground, SceneMaterial cube) {
    Studio studio = studio_open(64, 40);
    add_floor(&studio, ground, 30);
    add_box(&studio, cube, vec3(0, 0.6f, 0), vec3(1.0f));
    studio.scene->instances.at[CUBE].moves = true;
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {3, 5, -3}, .intensity = 12, .radius = 1});
    set_environment(&studio, 0.4f);
    look(&studio, vec3(0, 1.6f, -4), vec3(0, 0.2f, 0), 40);
    studio.settings.path_tracing.bounce_limit = 3;
    go_interactive(&studio, MODE_BASELINE, false);
    return studio;
}

/* Of the last frame, against a still of the scene as it now is. */
static f32 frame_error(Studio *studio, f32 *mean_ratio) {
    Image frame = studio_read(studio, LAYER_BEAUTY), reference = studio_still(studio, TRACER_EMBREE, 64);
    f32 difference = relative_difference(&frame, &reference);
    if (mean_ratio) *mean_ratio = image_mean(&frame) / image_mean(&reference);
    image_free(&frame);
    image_free(&reference);
    return difference;
}

static void each_denoiser_cleans_the_picture_and_keeps_its_energy(void **) {
    Studio studio = cube_on(matte(0.6f), metal(0.8f, 0.4f));
    f32 noisy = 0, mean_ratio = 0;
    studio.settings.quality.final_taa = false;
    for (Denoiser denoiser = DENOISER_OFF; denoiser <= DENOISER_RELAX; denoiser++) {
        studio.settings.denoise.backend = denoiser;
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 8);
        f32 difference = frame_error(&studio, &mean_ratio);
        const RenderStats *stats = renderer_stats(studio.renderer);
        if (denoiser == DENOISER_OFF)
            noisy = difference;
        else
            assert_true(difference < 0.25f * noisy);
        assert_near(mean_ratio, 1, 0.03);
        assert_int_equal(stats->denoiser, denoiser);
        assert_null(stats->denoiser_fallback);
    }
    studio_close(&studio);
}

static void a_resting_picture_converges_also_when_upscaled(void **) {
    Studio studio = cube_on(matte(0.6f), matte(0.2f));
    for (u32 upscales = 0; upscales < 2; upscales++) {
        studio.settings.quality.resolution_mode = RESOLUTION_FIXED;
        studio.settings.quality.fixed_render_scale = upscales ? 0.5f : 1;
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 96);
        assert_int_equal(renderer_stats(studio.renderer)->render_width, upscales ? 32 : 64);
        assert_near(frame_error(&studio, NULL), 0, upscales ? 0.035 : 0.025);
    }
    studio_close(&studio);
}

static double counter(Studio *studio, u32 index) {
    assert_ok(renderer_finish(studio->renderer, &error), &error);
    return renderer_stats(studio->renderer)->measured.counters[index];
}

static void history_follows_the_table_of_domains(void **) {
    Studio studio = cube_on(matte(0.6f), matte(0.2f));
    studio.request.counters = true;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 2);
    studio.settings.camera.position[0] += 0.05f; /* a move keeps all */
    studio_frames(&studio, 1);
    assert_true(counter(&studio, COUNTER_HISTORY_ACCEPTED) > 0.95 * counter(&studio, COUNTER_HISTORY_TESTED));
    assert_true(counter(&studio, COUNTER_TAA_HISTORY_ACCEPTED) > 0.95 * 64 * 40);
    studio.scene->materials.at[CUBE].roughness = 0.9f; /* an edit keeps the surfaces alone */
    renderer_invalidate(studio.renderer, CHANGED_MATERIAL, CUBE);
    studio_frames(&studio, 1);
    assert_true(counter(&studio, COUNTER_HISTORY_ACCEPTED) > 0.95 * counter(&studio, COUNTER_HISTORY_TESTED));
    assert_true(counter(&studio, COUNTER_TAA_HISTORY_ACCEPTED) == 0);
    studio.settings.camera.roll += 1; /* a cut keeps nothing */
    studio_frames(&studio, 1);
    assert_true(renderer_stats(studio.renderer)->camera_cut);
    assert_true(counter(&studio, COUNTER_HISTORY_ACCEPTED) + counter(&studio, COUNTER_TAA_HISTORY_ACCEPTED) == 0);
    studio_close(&studio);
}

static void motion_says_where_a_point_was(void **) {
    Studio studio = studio_open(32, 32);
    add_quad(&studio, matte(0.5f), vec3(0, 0, 5), vec3(0, 50, 0), vec3(50, 0, 0));
    studio.scene->instances.at[0].moves = true;
    studio.settings.camera.fov_degrees = 90;
    go_interactive(&studio, MODE_BASELINE, false);
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 1);
    studio.settings.camera.position[0] = 1.25f; /* so that the motion is exact in half floats */
    studio.scene->instances.at[0].to_world.y.w = 0.625f;
    renderer_invalidate(studio.renderer, CHANGED_TRANSFORM, 0);
    for (u32 resting = 0; resting < 2; resting++) {
        studio_frames(&studio, 1);
        Image motion = studio_read(&studio, LAYER_SURFACE_MOTION_HIT);
        assert_near(length(pixel_of(&motion, 9, 20).xyz - (resting ? vec3(0.0f) : vec3(0.125f, 0.0625f, 0.0f))), 0,
                    1e-5);
        image_free(&motion);
    }
    studio_close(&studio);
}

/* LDR-FLIP over the middle of the picture, which holds the cube, its reflection and where they have just been. */
static f32 flip_near_cube(const Image *frame, const Image *reference) {
    f32 *errors, sum = 0, count = 0;
    assert_ok(ALLOCATE(errors, (size_t)frame->width * frame->height, &error) &&
                  image_flip(frame, reference, false, errors, &error),
              &error);
    for (u32 y = frame->height / 8; y < frame->height * 7 / 8; y++)
        for (u32 x = frame->width / 4; x < frame->width * 7 / 8; x++) {
            sum += errors[y * frame->width + x];
            count += 1;
        }
    free(errors);
    return sum / count;
}

typedef enum { HELD_STILL, CUBE_SLIDES, CAMERA_SLIDES, BOTH_TURN } Movement;

/* Every movement ends in the same pose. */
static f32 error_after(Studio *studio, Movement movement) {
    Transform *cube = &studio->scene->instances.at[CUBE].to_world, home = *cube;
    Camera camera = studio->settings.camera;
    studio_start(studio, TRACER_EMBREE);
    for (i32 left = 15; left >= 0; left--) {
        if (movement == CUBE_SLIDES) cube->x.w = home.x.w + 0.06f * (f32)left;
        if (movement == CAMERA_SLIDES) studio->settings.camera.position[0] = camera.position[0] + 0.06f * (f32)left;
        if (movement == BOTH_TURN) {
            vec3 eye = vec3_load(camera.position) * vec3(1, 0, 1);
            Transform turn =
                transform_compose(eye, vec4(0, sin(0.01f * (f32)left), 0, cos(0.01f * (f32)left)), vec3(1.0f));
            *cube = transform_multiply(transform_multiply(turn, transform_compose(-eye, vec4(0, 0, 0, 1), vec3(1.0f))),
                                       home);
            studio->settings.camera.yaw = camera.yaw + 0.02f * (f32)left;
        }
        if (movement == CUBE_SLIDES || movement == BOTH_TURN)
            renderer_invalidate(studio->renderer, CHANGED_TRANSFORM, CUBE);
        studio_frames(studio, 1);
    }
    Image frame = studio_read(studio, LAYER_BEAUTY), reference = studio_still(studio, TRACER_EMBREE, 128);
    f32 difference = flip_near_cube(&frame, &reference);
    image_free(&frame);
    image_free(&reference);
    return difference;
}

static void moving_things_and_their_reflections_leave_no_ghosts(void **) {
    for (Movement movement = CUBE_SLIDES; movement <= BOTH_TURN; movement++) {
        Studio studio =
            movement == BOTH_TURN ? cube_on(matte(0.6f), metal(0.8f, 0.3f)) : cube_on(metal(0.9f, 0), matte(0.8f));
        studio.request.width = 128;
        studio.request.height = 96;
        f32 still = error_after(&studio, HELD_STILL), moving = error_after(&studio, movement);
        print_message("movement %d: FLIP %.4f, held still %.4f\n", movement, moving, still);
        assert_true(moving <= 1.5f * still);
        studio_close(&studio);
    }
}

static void emission_is_never_compressed(void **) {
    Studio studio = studio_open(8, 8);
    add_quad(&studio, glowing(500), vec3(0, 0, 5), vec3(0, 50, 0), vec3(50, 0, 0));
    add_quad(&studio, glass(0, false), vec3(0, 0, 2), vec3(0, 50, 0), vec3(50, 0, 0));
    studio.settings.camera.fov_degrees = 1;
    go_interactive(&studio, MODE_BASELINE, false);
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 1);
    Image frame = studio_read(&studio, LAYER_BEAUTY);
    assert_near(image_mean(&frame), 500 * 0.96 / 1.04, 1);
    image_free(&frame);
    studio_close(&studio);
}

static void light_that_is_not_finite_is_counted_and_forgotten(void **) {
    Studio studio = cube_on(matte(0.6f), matte(0.2f));
    studio.settings.lighting.environment_enabled = false;
    studio.settings.lighting.sky_enabled = true;
    studio.settings.lighting.intensity = 1;
    studio.settings.lighting.sun_size = 0.08f;
    studio.settings.lighting.sun_intensity = INFINITY;
    vec3_store(studio.settings.lighting.direction, vec3(0, -0.02f, -1));
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 4);
    Image frame = studio_read(&studio, LAYER_BEAUTY);
    assert_true(renderer_stats(studio.renderer)->total_non_finite_samples > 0);
    assert_true(image_mean(&frame) > 0.1f && image_mean(&frame) < 1);
    image_free(&frame);
    studio_close(&studio);
}

static void every_view_mode_and_size_gives_a_finite_picture(void **) {
    const uvec2 sizes[] = {{1, 1}, {33, 19}, {2, 257}};
    Studio studio = cube_on(metal(0.9f, 0), glass(0, true));
    studio_start(&studio, TRACER_EMBREE);
    for (u32 view = VIEW_FINAL; view <= VIEW_AMBIENT_OCCLUSION; view++) {
        studio.settings.view.debug_view = view;
        studio.settings.mode = (RenderMode)(view % (MODE_RTAO + 1));
        studio.request =
            (FrameRequest){.width = sizes[view % 3].x, .height = sizes[view % 3].y, .budget_control = view % 2};
        studio.settings.quality.resolution_mode = view % 2 ? RESOLUTION_DYNAMIC : RESOLUTION_NATIVE;
        studio_frames(&studio, 1);
        studio.settings.camera.yaw += 0.001f;
        studio_frames(&studio, 1);
        Image frame = studio_read(&studio, LAYER_BEAUTY);
        assert_int_equal(frame.height, sizes[view % 3].y);
        assert_true(is_finite(image_mean(&frame)));
        image_free(&frame);
    }
    studio_close(&studio);
}

static Allowance after_frames(Budget *budget, const Settings *settings, u32 count, double milliseconds) {
    const FrameRequest request = {.budget_control = true};
    for (u32 i = 0; i < count; i++) {
        budget_allow(budget, settings, &request, false, 100);
        budget_measure(budget, settings, 1, 1, milliseconds);
    }
    return budget_allow(budget, settings, &request, false, 100);
}

static void the_budget_gives_up_quality_in_order_and_takes_it_back(void **) {
    Settings settings = settings_default();
    Budget budget = {};
    const u32 steps[][3] = {{2, 4, false}, {1, 4, false}, {1, 3, false}, {1, 2, false}, {1, 2, true}, {1, 2, true}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Allowance allowance = after_frames(&budget, &settings, i ? 3 : 2, 20);
        assert_memory_equal(((u32[]){allowance.max_samples, allowance.bounces, allowance.half_rate}), steps[i],
                            sizeof steps[i]);
    }
    assert_true(after_frames(&budget, &settings, 59, 5).half_rate);
    assert_false(after_frames(&budget, &settings, 1, 5).half_rate);
    assert_int_equal(after_frames(&budget, &settings, 180, 5).max_samples, 2);
    settings.quality.resolution_mode = RESOLUTION_DYNAMIC;
    assert_near(after_frames(&budget, &settings, 8, 16).scale, 0.875, 1e-6);
    assert_near(after_frames(&budget, &settings, 100, 5).scale, 1, 0);
    settings.quality.ray_budget.target_gpu_ms = 4;
    assert_true(after_frames(&budget, &settings, 8, 5).scale < 1);
}

static void the_render_scale_resumes_after_a_rest(void **) {
    Settings settings = settings_default();
    Budget budget = {};
    const FrameRequest moving = {.budget_control = true}, resting = {};
    f32 scale = budget_allow(&budget, &settings, &moving, true, 0).scale;
    assert_near(scale, settings.quality.min_render_scale, 0);
    for (u32 i = 0; i < 200; i++) { /* a machine that takes 100 ms for the full size */
        budget_measure(&budget, &settings, 1, 1, 100 * (double)square(scale));
        scale = budget_allow(&budget, &settings, &moving, true, 0).scale;
    }
    assert_near(scale, 0.5, 0);
    for (u32 i = 0; i < 20; i++) {
        assert_near(budget_allow(&budget, &settings, &resting, true, 100).scale, 1, 0);
        budget_measure(&budget, &settings, 1, 1, 100);
    }
    assert_near(budget_allow(&budget, &settings, &moving, true, 0).scale, scale, 0);
}

/* A lower limit raises the remembered scale, so that the test does not depend on frame times. */
static void the_render_scale_resumes_after_a_still(void **) {
    Studio studio = cube_on(matte(0.5f), matte(0.5f));
    studio_start(&studio, TRACER_EMBREE);
    QualitySettings *quality = &studio.settings.quality;
    QualityProfile interactive = quality->quality_profile;
    studio.request = (FrameRequest){.width = 8, .height = 8, .samples = 1, .budget_control = true};
    quality->resolution_mode = RESOLUTION_DYNAMIC;
    quality->min_render_scale = 0.75f;
    studio_frames(&studio, 1);
    quality->min_render_scale = 0.25f;
    quality->quality_profile = PROFILE_REFERENCE_STILL;
    studio_frames(&studio, 1);
    quality->quality_profile = interactive;
    studio_frames(&studio, 1);
    assert_near(renderer_stats(studio.renderer)->render_scale, 0.75, 0);
    studio_close(&studio);
}

static void each_failed_allocation_is_reported_and_survived(void **) {
    Studio studio = cube_on(matte(0.6f), glowing(1));
    studio.request.width = studio.request.height = 4;
    studio.settings.mode = MODE_RESTIR_GI_DI;
    studio_start(&studio, TRACER_EMBREE);
    for (long countdown = 0;; countdown++) {
        studio.request.width = 4 + countdown % 2;
        memory_inject_failure(countdown);
        bool ok = renderer_set_scene(studio.renderer, studio.scene, &studio.settings, &error) &&
                  renderer_frame(studio.renderer, &studio.settings, &studio.request, &error);
        if (memory_inject_failure(-1) >= 0) break;
        assert_false(ok);
        assert_int_equal(error.id, ERROR_OUT_OF_MEMORY);
        studio_frames(&studio, 1);
    }
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_denoiser_cleans_the_picture_and_keeps_its_energy),
        cmocka_unit_test(a_resting_picture_converges_also_when_upscaled),
        cmocka_unit_test(history_follows_the_table_of_domains),
        cmocka_unit_test(motion_says_where_a_point_was),
        cmocka_unit_test(moving_things_and_their_reflections_leave_no_ghosts),
        cmocka_unit_test(emission_is_never_compressed),
        cmocka_unit_test(light_that_is_not_finite_is_counted_and_forgotten),
        cmocka_unit_test(every_view_mode_and_size_gives_a_finite_picture),
        cmocka_unit_test(the_budget_gives_up_quality_in_order_and_takes_it_back),
        cmocka_unit_test(the_render_scale_resumes_after_a_rest),
        cmocka_unit_test(the_render_scale_resumes_after_a_still),
        cmocka_unit_test(each_failed_allocation_is_reported_and_survived),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

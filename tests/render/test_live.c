/* The live picture against the true one: all its bounces, its energy, its lights, and how it follows change. */
#include "studio.h"

#include "kernel/film/residual.h"
#include "kernel/sampling/sampler.h"

static f32 frame_mean(Studio *studio) {
    Image frame = studio_read(studio, LAYER_BEAUTY);
    f32 mean = image_mean(&frame);
    image_free(&frame);
    return mean;
}

/* Of the three channels, over a rectangle: left, top, width and height. Frees the image. */
static f32 box_mean(Image image, uvec4 box) {
    f32 sum = 0;
    for (u32 i = 0; i < box.z * box.w; i++) sum += average(pixel_of(&image, box.x + i % box.z, box.y + i / box.z).xyz);
    image_free(&image);
    return sum / (f32)(box.z * box.w);
}

static Studio live_studio(u32 width, u32 height) {
    Studio studio = studio_open(width, height);
    studio.settings.path_tracing.bounce_limit = 0;
    go_interactive(&studio, MODE_BASELINE, false);
    return studio;
}

/* The test's state names the denoiser. */
static Studio denoised_studio(void **state, u32 width, u32 height) {
    Studio studio = live_studio(width, height);
    studio.settings.denoise.backend = *(const Denoiser *)*state;
    return studio;
}

#define WITH_EACH_DENOISER(test)                                                                                       \
    {#test, test, .initial_state = &(Denoiser){DENOISER_RELAX}}, {                                                     \
        #test " (neural)", test, .initial_state = &(Denoiser) { DENOISER_NEURAL }                                      \
    }

/* Walls that emit 1 and reflect a shine with 1 / (1 - a). */
static void a_frame_holds_all_the_bounces_and_follows_an_edit(void **) {
    const struct {
        Tracer tracer;
        RenderMode mode;
    } cases[] = {{TRACER_EMBREE, MODE_BASELINE},
                 {TRACER_EMBREE, MODE_RESTIR_GI_DI},
                 {TRACER_EMBREE, MODE_RESTIR_PT},
                 {TRACER_BVH, MODE_BASELINE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SceneMaterial wall = glowing(1);
        vec3_store(wall.base_color, vec3(0.85f));
        Studio studio = live_studio(32, 24);
        add_box(&studio, wall, vec3(0.0f), vec3(-2.0f));
        studio.settings.mode = cases[i].mode;
        studio_start(&studio, cases[i].tracer);
        for (u32 frame = 0; frame < 12; frame++) {
            studio.settings.camera.yaw += 0.01f;
            studio_frames(&studio, 1);
        }
        assert_near(frame_mean(&studio) * (1 - 0.85f), 1, 0.03);
        vec3_store(studio.scene->materials.at[0].base_color, vec3(0.5f));
        renderer_invalidate(studio.renderer, CHANGED_MATERIAL, 0);
        studio_frames(&studio, 8);
        assert_near(frame_mean(&studio) * (1 - 0.5f), 1, 0.03);
        studio_close(&studio);
    }
}

/* The camera looks into both halves of a box, of which a lamp lights one. */
static void no_light_leaks_through_a_thin_wall(void **state) {
    Studio studio = denoised_studio(state, 48, 24);
    add_box(&studio, matte(0.7f), vec3(0.0f), vec3(-4, -2, -2));
    add_box(&studio, matte(0.7f), vec3(0.03f, 0, 0), vec3(0.002f, 2.1f, 2.1f));
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .position = {-0.5f, 0, 0}, .intensity = 1});
    look(&studio, vec3(0, 0, -3), vec3(0.0f), 30);
    studio.settings.camera.orthographic_height = 1.9f;
    studio.settings.camera.near_clip = 2.1f;
    studio_start(&studio, TRACER_EMBREE);
    for (u32 frame = 0; frame < 24; frame++) {
        studio.settings.camera.position[1] += 1e-3f;
        studio_frames(&studio, 1);
    }
    f32 lit = box_mean(studio_read(&studio, LAYER_BEAUTY), uvec4(0, 0, 22, 24)),
        dark = box_mean(studio_read(&studio, LAYER_BEAUTY), uvec4(28, 0, 20, 24));
    print_message("the dark half has %.4f of the light\n", dark / lit);
    assert_true(dark < 0.002f * lit);
    studio_close(&studio);
}

/* Each lamp covers a twelfth of a pixel. */
static void lamps_smaller_than_a_pixel_keep_their_light_in_motion(void **) {
    enum { SIDE = 64, LAMPS = 400, FRAMES = 24 };
    Studio studio = live_studio(SIDE, SIDE);
    for (u32 i = 0; i < LAMPS; i++)
        add_quad(&studio, glowing(100),
                 vec3(40 * unit_float(hash(2 * i + 1)) - 20, 40 * unit_float(hash(2 * i + 2)) - 20, 10),
                 vec3(0, 0.29f, 0), vec3(0.29f, 0, 0));
    studio.settings.camera.orthographic_height = SIDE;
    studio_start(&studio, TRACER_EMBREE);
    f32 sum = 0;
    for (u32 frame = 0; frame < FRAMES; frame++) {
        studio.settings.camera.position[0] += 0.37f;
        studio.settings.camera.position[1] += 0.11f;
        studio_frames(&studio, 1);
        if (frame >= FRAMES / 2) sum += frame_mean(&studio) / (0.5f * FRAMES);
    }
    f32 kept = sum / (LAMPS * 100 * square(0.29f) / square(SIDE));
    print_message("lamps keep %.3f\n", kept);
    assert_near(kept, 1, 0.12);
    studio_close(&studio);
}

/* The camera goes round a black box, whose side comes out from behind its silhouette. It ends 43 pixels wide. */
static void what_turns_into_view_carries_no_background(void **) {
    for (u32 i = 0; i < 2; i++) {
        Studio studio = live_studio(64, 64);
        add_box(&studio, matte(0), vec3(0.0f), vec3(2.0f));
        set_environment(&studio, 0.8f);
        studio_start(&studio, i ? TRACER_BVH : TRACER_EMBREE);
        for (u32 frame = 0; frame <= 32; frame++) {
            f32 angle = 0.02f * (f32)frame - 0.14f;
            look(&studio, -5 * vec3(sin(angle), 0, cos(angle)), vec3(0.0f), 30);
            studio.settings.camera.orthographic_height = 4;
            studio_frames(&studio, 1);
        }
        f32 veil = box_mean(studio_read(&studio, LAYER_BEAUTY), uvec4(14, 20, 36, 24));
        print_message("the box has %.5f\n", veil);
        assert_near(veil, 0, 0.001);
        studio_close(&studio);
    }
}

/* A floor in the sun, where only rare rays find a small lamp, which is not sampled. Its irradiance has a closed form.
 */
static void the_firefly_clamp_loses_no_light(void **state) {
    Studio studio = denoised_studio(state, 64, 64);
    add_floor(&studio, matte(0.5f), 1);
    add_quad(&studio, glowing(6400), vec3(0, 2, 0), vec3(0.1f, 0, 0), vec3(0, 0, 0.1f));
    look(&studio, vec3(0, 0.2f, -0.01f), vec3(0.0f), 20);
    add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {1, -1, 0}, .intensity = PI * sqrt(2.0f)});
    studio.settings.lighting.emissive_triangle_lights = false;
    studio.settings.path_tracing.radiance_clamp = 1;
    studio.request.counters = true;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 1);
    assert_ok(renderer_finish(studio.renderer, &(Error){}), &(Error){});
    const double *counters = renderer_stats(studio.renderer)->measured.counters;
    assert_true(counters[COUNTER_CONTRIBUTION_CLAMPED_ENERGY] > 0.1 * counters[COUNTER_CONTRIBUTION_INPUT_ENERGY]);
    studio_frames(&studio, 63);
    f32 x = 0.025f / sqrt(1 + square(0.025f)), form_factor = 4 / PI * x * atan2(x, 1.0f);
    assert_near((frame_mean(&studio) - 0.5f) / (0.5f * 6400 * form_factor), 1, 0.05);
    studio_close(&studio);
}

/* The error of a raw frame, or of a still. */
static f32 error_in_closed_room(bool has_hidden_lights, bool is_still) {
    Studio studio = studio_open(32, 32);
    add_box(&studio, matte(0.5f), vec3(0.0f), vec3(-2.0f));
    for (u32 i = 0; i < 100; i++)
        add_quad(&studio, glowing(40),
                 vec3(1.8f * unit_float(hash(2 * i + 1)) - 0.9f, 0.9f, 1.8f * unit_float(hash(2 * i + 2)) - 0.9f),
                 vec3(0.02f, 0, 0), vec3(0, 0, 0.02f));
    studio.settings.path_tracing.bounce_limit = 1;
    Image truth = studio_still(&studio, TRACER_EMBREE, 512), picture;
    if (has_hidden_lights) {
        set_environment(&studio, 5);
        add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -1, 1}, .intensity = 20});
        add_box(&studio, glowing(500), vec3(0, 0, -2), vec3(0.5f));
    }
    if (is_still) {
        studio.request.first_sample = 64; /* a larger picture has learnt as much from its first sample */
        picture = studio_still(&studio, TRACER_EMBREE, 4);
    } else {
        go_interactive(&studio, MODE_BASELINE, true);
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 16);
        picture = studio_read(&studio, LAYER_BEAUTY);
    }
    f32 difference = relative_difference(&picture, &truth);
    image_free(&picture);
    image_free(&truth);
    studio_close(&studio);
    return difference;
}

/* With no learning, at most one light sample in ten would find a lamp. */
static void lights_that_cannot_be_seen_take_few_samples(void **) {
    for (u32 is_still = 0; is_still < 2; is_still++) {
        f32 cost = error_in_closed_room(true, is_still) / error_in_closed_room(false, is_still);
        print_message("%.2f times the error\n", cost);
        assert_true(cost < 1.5f);
    }
}

/* A plate slides under the sun, and the camera looks straight down on its shadow. */
static void a_moving_shadow_does_not_lag(void **state) {
    Studio studio = denoised_studio(state, 64, 32);
    add_floor(&studio, matte(0.5f), 20);
    u32 plate = add_quad(&studio, matte(0), vec3(0, 8, 0), vec3(0, 0, 2), vec3(2, 0, 0));
    studio.scene->instances.at[plate].moves = true;
    studio.scene->instances.at[plate].to_world.x.w = -2;
    add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -1, 0}, .intensity = PI});
    set_environment(&studio, 0.2f);
    look(&studio, vec3(0, 4, -1e-3f), vec3(0.0f), 30);
    studio.settings.camera.orthographic_height = 4;
    studio_start(&studio, TRACER_EMBREE);
    for (u32 frame = 0; frame < 36; frame++) { /* it waits, moves by two pixels a frame, and stops */
        u32 steps = clamp(frame, 16u, 31u) - 16;
        studio.scene->instances.at[plate].to_world.x.w = 0.25f * (f32)steps - 2;
        if (steps && frame < 32) renderer_invalidate(studio.renderer, CHANGED_TRANSFORM, plate);
        studio_frames(&studio, 1);
        if (frame < 16) continue;
        f32 tolerance = frame == 35 ? 0.05f : 0.2f;
        assert_near(box_mean(studio_read(&studio, LAYER_BEAUTY), uvec4(10 + 2 * steps, 10, 12, 12)) / 0.098f, 1,
                    tolerance);
        assert_near(box_mean(studio_read(&studio, LAYER_BEAUTY), uvec4(2 * steps, 10, 6, 12)) / 0.598f, 1, tolerance);
    }
    studio_close(&studio);
}

/* The share of an even sky that a point of the floor sees between endless bars of width 1, which are `period` apart.
 * Each hides (sin b - sin a) / 2, between the angles of its edges. */
static f32 sky_between_bars(f32 x, f32 period, f32 height) {
    f32 open = 1;
    for (i32 bar = -20; bar <= 20; bar++) {
        f32 a = period * (f32)bar - 0.5f - x, b = a + 1;
        open -= 0.5f * (b / length(vec2(b, height)) - a / length(vec2(a, height)));
    }
    return open;
}

/* The camera is below the bars, so no guide tells the denoiser of their shadows. */
static void contact_shadows_keep_their_contrast_at_rest(void **) {
    enum { SIDE = 32, PERIOD = 4, STEPS = 50 };
    const f32 height = 1;
    Studio studio = live_studio(SIDE, SIDE);
    add_floor(&studio, matte(1), 1000);
    for (i32 bar = -20; bar <= 20; bar++)
        add_quad(&studio, matte(0), vec3((f32)(PERIOD * bar), height, 0), vec3(0, 0, 1000), vec3(1, 0, 0));
    set_environment(&studio, 1);
    look(&studio, vec3(0, 0.2f, -1e-5f), vec3(0.0f), 30);
    studio.settings.camera.orthographic_height = SIDE;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 128);
    Image frame = studio_read(&studio, LAYER_BEAUTY);
    f32 contrast = 0, truth = 0;
    for (u32 i = 0; i < SIDE * SIDE; i += PERIOD)
        contrast += pixel_of(&frame, i % SIDE + 1, i / SIDE).x - pixel_of(&frame, i % SIDE, i / SIDE).x;
    for (u32 i = 0; i < STEPS; i++) {
        f32 x = ((f32)i + 0.5f) / STEPS;
        truth += sky_between_bars(x + 1, PERIOD, height) - sky_between_bars(x, PERIOD, height);
    }
    f32 kept = contrast * PERIOD / square(SIDE) / (truth / STEPS);
    print_message("the shadows keep %.3f of their contrast\n", kept);
    assert_near(kept, 1, 0.15);
    image_free(&frame);
    studio_close(&studio);
}

/* What a running mean of 64 frames gains of residuals that are `bias` with noise, and in one frame `firefly` more. */
static f32 gain_from_residuals(f32 bias, f32 firefly) {
    constexpr f32 ALPHA = 1.0f / 64;
    vec4 held = vec4(0.0f);
    f32 gain = 0, most = 0;
    for (u32 frame = 0; frame < 256; frame++) {
        f32 residual = bias + (frame % 2 ? 0.1f : -0.1f) + (frame == 100 ? firefly : 0);
        held = gather_residual(held, vec4(residual, 0, 0, abs(residual)), ALPHA);
        vec3 drained = drained_residual(held, ALPHA);
        held -= vec4(drained, 0.0f);
        gain = gain * (1 - ALPHA) + drained.x;
        most = max(most, gain);
    }
    return most;
}

static void a_steady_residual_comes_back_and_a_firefly_does_not(void **) {
    f32 share = gain_from_residuals(0.5f, 0) / 0.5f;
    assert_true(share > 0.6f && share <= 1); /* what is within a few standard errors stays held back */
    assert_near(gain_from_residuals(0, 1000), 0, 0);
}

/* A frame's shadow rays go straight through solid glass, so only the still has the caustic below the ball. */
static void at_rest_the_picture_becomes_the_still_without_a_jump(void **) {
    enum { FRAMES = 16, SAMPLES = 512 };
    Studio studio = live_studio(16, 16);
    add_floor(&studio, matte(0.6f), 10);
    add_ball(&studio, glass(0, true), vec3(0, 0.8f, 0), 0.5f, 12);
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {0, 4, 0}, .intensity = 4, .radius = 1.5f});
    look(&studio, vec3(0, 0.7f, -1.2f), vec3(0.0f), 40);
    Image truth = studio_still(&studio, TRACER_EMBREE, SAMPLES);
    studio.settings.path_tracing.max_accum_samples = FRAMES;
    studio.settings.quality.reference_spp = SAMPLES;
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, FRAMES);
    Image last = studio_read(&studio, LAYER_BEAUTY);
    f32 first_error = relative_difference(&last, &truth);
    for (u32 i = 0; i < SAMPLES; i++) {
        assert_true(renderer_stats(studio.renderer)->is_refining);
        studio_frames(&studio, 1);
        Image next = studio_read(&studio, LAYER_BEAUTY);
        assert_true(relative_difference(&next, &last) < 0.01f);
        image_free(&last);
        last = next;
    }
    print_message("from %.3f to %.3f\n", first_error, relative_difference(&last, &truth));
    assert_true(relative_difference(&last, &truth) < 0.2f * first_error);
    assert_false(renderer_stats(studio.renderer)->is_refining);
    studio.settings.camera.yaw += 0.01f;
    studio_frames(&studio, 1);
    assert_int_equal(renderer_stats(studio.renderer)->refined_samples, 0);
    image_free(&last);
    image_free(&truth);
    studio_close(&studio);
}

/* One raw frame of a map whose texels are 0 and 2 in turn, and far smaller than a pixel. */
static void a_fine_environment_is_filtered(void **) {
    Studio studio = live_studio(8, 8);
    set_environment(&studio, 1);
    Image *map = &studio.scene->environment;
    image_free(map);
    assert_ok(image_create(map, 512, 256, PIXEL_RGBA32F, &(Error){}), &(Error){});
    for (u32 i = 0; i < 512 * 256; i++) ((vec4 *)map->pixels)[i] = vec4(2 * (f32)((i + i / 512) % 2));
    go_interactive(&studio, MODE_BASELINE, true);
    studio_start(&studio, TRACER_EMBREE);
    studio_frames(&studio, 1);
    Image frame = studio_read(&studio, LAYER_BEAUTY);
    for (u32 i = 0; i < 64; i++) assert_near(pixel_of(&frame, i % 8, i / 8).x, 1, 1e-3);
    image_free(&frame);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_holds_all_the_bounces_and_follows_an_edit),
        WITH_EACH_DENOISER(no_light_leaks_through_a_thin_wall),
        cmocka_unit_test(lamps_smaller_than_a_pixel_keep_their_light_in_motion),
        cmocka_unit_test(what_turns_into_view_carries_no_background),
        WITH_EACH_DENOISER(the_firefly_clamp_loses_no_light),
        cmocka_unit_test(lights_that_cannot_be_seen_take_few_samples),
        WITH_EACH_DENOISER(a_moving_shadow_does_not_lag),
        cmocka_unit_test(contact_shadows_keep_their_contrast_at_rest),
        cmocka_unit_test(a_steady_residual_comes_back_and_a_firefly_does_not),
        cmocka_unit_test(at_rest_the_picture_becomes_the_still_without_a_jump),
        cmocka_unit_test(a_fine_environment_is_filtered),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

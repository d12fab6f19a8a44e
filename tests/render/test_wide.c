/* The CPU's wide kernels against the same source as clang compiles it, one thread at a time. Both draw the same random
 * numbers, so their pictures differ only where rounding sends a path another way: far less than two seeds' do. */
#include "random_material.h"
#include "studio.h"

#include "device/cpu/wide/wide.h"
#include "kernel/sampling/sampler.h"

/* Its size is no multiple of the lanes. */
static Studio showroom(u32 seed) {
    Studio studio = studio_open(45, 30);
    SceneMaterial tiles = material_default();
    Image pattern;
    assert_ok(image_create(&pattern, 8, 8, PIXEL_RGBA8, &(Error){}), &(Error){});
    for (u32 i = 0; i < 64; i++) ((u32 *)pattern.pixels)[i] = hash(i + seed);
    assert_ok(scene_add_image(studio.scene, "pattern", &pattern, &(Error){}), &(Error){});
    tiles.textures[SLOT_BASE_COLOR].image = 0;
    add_floor(&studio, tiles, 8);
    for (u32 i = 0; i < 12; i++) {
        u32 column = i % 4, row = i / 4;
        SceneMaterial material = random_material(hash(12 * seed + i));
        add_ball(&studio, material, vec3((f32)column - 1.5f, 0.45f, (f32)row - 1), 0.45f, 6);
    }
    studio.scene->instances.at[1].moves = true;
    add_quad(&studio, glowing(4), vec3(0, 3, 0), vec3(2, 0, 0), vec3(0, 0, 2));
    add_light(&studio, (SceneLight){.type = LIGHT_SPHERE, .position = {2, 2, -2}, .intensity = 3, .radius = 0.5f});
    set_environment(&studio, 0.3f);
    look(&studio, vec3(0, 3, -3), vec3(0.0f), 45);
    studio.settings.path_tracing.bounce_limit = 0;
    return studio;
}

static Image still_of(Studio *studio) { return studio_still(studio, TRACER_EMBREE, 8); }

static Image frames_of(Studio *studio) {
    Studio moving = *studio;
    studio_start(&moving, TRACER_EMBREE);
    for (u32 frame = 0; frame < 6; frame++) {
        if (frame < 4) moving.settings.camera.yaw += 0.02f;
        studio_frames(&moving, 1);
    }
    Image image = studio_read(&moving, LAYER_BEAUTY);
    renderer_free(moving.renderer);
    return image;
}

static void check_agreement(Studio studio, Image (*picture_of)(Studio *)) {
    studio.lane_limit = 1;
    Image narrow = picture_of(&studio);
    studio.request.seed++;
    Image other = picture_of(&studio);
    studio.request.seed--;
    assert_non_null(wide_form(0));
    for (const WideForm *form = wide_form(0); form; form = wide_form(form->lane_count - 1)) {
        studio.lane_limit = form->lane_count;
        Image wide = picture_of(&studio);
        f32 share = relative_difference(&wide, &narrow) / relative_difference(&other, &narrow);
        print_message("%u lanes: %.3f of the difference between seeds\n", form->lane_count, share);
        assert_true(share < 0.25f);
        assert_near(image_mean(&wide) / image_mean(&narrow), 1, 0.01);
        image_free(&wide);
    }
    image_free(&narrow);
    image_free(&other);
    studio_close(&studio);
}

static void stills_of_random_materials_agree(void **) {
    for (u32 seed = 0; seed < 6; seed++) {
        Studio studio = showroom(seed);
        studio.settings.path_tracing.scheduler = seed % 3 ? SCHEDULER_LOOP : SCHEDULER_QUEUES;
        check_agreement(studio, still_of);
    }
}

static void frames_agree(void **) {
    const RenderMode modes[] = {MODE_BASELINE, MODE_RESTIR_GI_DI, MODE_BASELINE, MODE_RESTIR_PT_DI, MODE_RTAO};
    const Denoiser denoisers[] = {DENOISER_REBLUR, DENOISER_INTERNAL, DENOISER_RELAX, DENOISER_RELAX, DENOISER_RELAX};
    for (u32 i = 0; i < COUNT_OF(modes); i++) {
        Studio studio = showroom(i);
        go_interactive(&studio, modes[i], false);
        studio.settings.denoise.backend = denoisers[i];
        studio.settings.quality.ray_budget.settle_frames = 1; /* so that the last frames list pixels for more paths */
        studio.settings.quality.fixed_render_scale = 0.6f;
        studio.settings.quality.resolution_mode = i != 2 ? RESOLUTION_NATIVE : RESOLUTION_FIXED;
        check_agreement(studio, frames_of);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stills_of_random_materials_agree),
        cmocka_unit_test(frames_agree),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

/* The values of the tone curves and of every debug view. */
#include "studio.h"

enum { SIDE = 24 };

/* Each expected value is its curve's published formula, worked out in double precision and encoded as sRGB. */
static void tone_curves_give_their_published_values(void **) {
    const struct {
        u32 tone_mapper;
        f32 radiance, code;
    } cases[] = {
        {0, 0.18f, 117.6f},
        {0, 4, 255},
        {TONE_MAPPER_REINHARD, 1, 187.5f},
        {TONE_MAPPER_REINHARD, 4, 231.1f},
        {TONE_MAPPER_ACES, 0.18f, 141.1f},
        {TONE_MAPPER_ACES, 1, 231.6f},
        {TONE_MAPPER_AGX, 0.18f, 127.6f},
        {TONE_MAPPER_PBR_NEUTRAL, 0.5f, 180.6f},
        {TONE_MAPPER_PBR_NEUTRAL, 2, 250.5f},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Studio studio = studio_open(1, 1);
        set_environment(&studio, cases[i / 2].radiance / 2);
        studio.settings.view.exposure = 1;
        studio.settings.view.gamma = 0;
        studio.settings.view.tone_mapper = cases[i / 2].tone_mapper;
        studio_start(&studio, i % 2 ? TRACER_QUERY : TRACER_EMBREE);
        studio_frames(&studio, 1);
        Image shown = studio_read(&studio, LAYER_DISPLAY);
        assert_near(((const uint8_t *)shown.pixels)[1], cases[i / 2].code, 1);
        image_free(&shown);
        studio_close(&studio);
    }
}

/* A wall 4 units ahead, which the sun lights head on. */
static Studio lit_wall(SceneMaterial material) {
    Studio studio = studio_open(SIDE, SIDE);
    add_quad(&studio, material, vec3(0, 0, 4), vec3(0, 40, 0), vec3(40, 0, 0));
    add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, 0, 1}, .intensity = PI});
    look(&studio, vec3(0.0f), vec3(0, 0, 4), 1);
    return studio;
}

typedef struct {
    u32 view;
    vec3 value;
} ViewValue;

static void check_views(Studio *studio, const ViewValue *cases, size_t count) {
    for (size_t i = 0; i < 2 * count; i++) {
        ViewValue expected = cases[i % count];
        studio->settings.view.debug_view = expected.view;
        studio_start(studio, i < count ? TRACER_EMBREE : TRACER_QUERY);
        studio_frames(studio, 6);
        Image image = studio_read(studio, LAYER_BEAUTY);
        vec3 value = pixel_of(&image, SIDE / 2, SIDE / 2).xyz;
        image_free(&image);
        if (!(length(value - expected.value) <= 0.02f * max(length(expected.value), 0.1f)))
            fail_msg("view %u is %g, %g, %g", expected.view, value.x, value.y, value.z);
    }
    studio_close(studio);
}

static void surface_views_show_the_material(void **) {
    SceneMaterial material = glass(0.4f, true);
    vec3_store(material.base_color, vec3(0.2f, 0.4f, 0.6f));
    vec3_store(material.emissive, vec3(1, 2, 3));
    material.emissive[3] = 1;
    material.metallic = 0.5f;
    material.transmission = 0.7f;
    material.clearcoat = 0.5f;
    material.clearcoat_roughness = 0.2f;
    const ViewValue cases[] = {
        {VIEW_BASE_COLOR, {0.2f, 0.4f, 0.6f}},
        {VIEW_WORLD_NORMAL, {0, 0, -1}},
        {VIEW_NORMAL_TEXTURE, {0.5f, 0.5f, 1}},
        {VIEW_ROUGHNESS, vec3(0.4f)},
        {VIEW_METALLIC, vec3(0.5f)},
        {VIEW_EMISSIVE, vec3(1, 2, 3) * 0.98f},
        {VIEW_HIT_DISTANCE, vec3(4.0f)},
        {VIEW_SPECULAR_F0, {0.12f, 0.22f, 0.32f}},
        {VIEW_TRANSMISSION, vec3(0.7f)},
        {VIEW_CLEARCOAT, {0.5f, 0.1f, 0}},
        {VIEW_UV_SET, {0.5f, 0.5f, 0}},
        {VIEW_AMBIENT_OCCLUSION, vec3(1.0f)},
    };
    Studio studio = lit_wall(material);
    check_views(&studio, cases, COUNT_OF(cases));
}

static void the_thickness_view_measures_a_solid(void **) {
    SceneMaterial tinted = glass(0, true);
    vec3_store(tinted.attenuation_color, vec3(1, 0.5f, 0.25f));
    tinted.attenuation_distance = 1;
    Studio studio = studio_open(SIDE, SIDE);
    add_box(&studio, tinted, vec3(0, 0, 4), vec3(6, 3, 2)); /* with a diagonal of 7 */
    look(&studio, vec3(0.0f), vec3(0, 0, 4), 1);
    check_views(&studio, &(ViewValue){VIEW_THICKNESS_ATTENUATION, vec3(1, 0.25f, 0.0625f) * (2 / 2.7f)}, 1);
}

static void direct_and_indirect_light_are_shown_as_restir_finds_them(void **) {
    Studio studio = studio_open(16, 16);
    add_box(&studio, matte(0.5f), vec3(0.0f), vec3(-2.0f));
    add_light(&studio, (SceneLight){.type = LIGHT_POINT, .intensity = 1});
    studio.settings.path_tracing.bounce_limit = 3;
    go_interactive(&studio, MODE_RESTIR_GI_DI, false);
    for (u32 view = VIEW_DIRECT_NEE; view <= VIEW_INDIRECT; view++) {
        studio.settings.view.debug_view = view;
        f32 truth = studio_still_mean(&studio, TRACER_EMBREE, 64);
        studio_start(&studio, TRACER_EMBREE);
        studio_frames(&studio, 32);
        assert_int_equal(renderer_stats(studio.renderer)->mode, MODE_RESTIR_GI_DI);
        Image frame = studio_read(&studio, LAYER_BEAUTY);
        assert_near(image_mean(&frame) / truth, 1, 0.05);
        image_free(&frame);
    }
    studio_close(&studio);
}

static void frame_views_show_a_wall_that_has_no_noise(void **) {
    Studio studio = lit_wall(matte(0.5f));
    go_interactive(&studio, MODE_BASELINE, false);
    studio.settings.quality.ray_budget.static_max_spp = 1;
    const ViewValue cases[] = {
        {VIEW_FINAL, vec3(0.5f)},
        {VIEW_DIRECT_NEE, vec3(0.5f)},
        {VIEW_INDIRECT, vec3(0.0f)},
        {VIEW_ACCUMULATION_SAMPLES, vec3(1.0f)},
        {VIEW_CURRENT_RADIANCE, vec3(0.5f)},
        {VIEW_TEMPORAL_OUTPUT, vec3(0.5f)},
        {VIEW_A_TROUS_OUTPUT, vec3(0.5f)},
        {VIEW_DENOISED_INDIRECT, vec3(0.0f)},
        {VIEW_DIFFUSE_SIGNAL, vec3(0.5f)},
        {VIEW_TEMPORAL_INPUT, vec3(1.0f)},
        {VIEW_TEMPORAL_OUTPUT_DETAIL, vec3(1.0f)},
        {VIEW_HISTORY_LENGTH, vec3(6.0f)},
        {VIEW_HISTORY_MATCH, vec3(1.0f)},
        {VIEW_NRD_WORLD_NORMAL, {0, 0, -1}},
        {VIEW_NRD_ROUGHNESS, vec3(1.0f)},
        {VIEW_NRD_LINEAR_VIEW_Z, vec3(4.0f)},
        {VIEW_NRD_INPUT_VALIDATION, {0, 1, 0}},
        {VIEW_TAA_HISTORY_ACCEPTANCE, vec3(1.0f)},
    };
    check_views(&studio, cases, COUNT_OF(cases));
}

/* A moving camera and lamp, in a scene with all that any view shows. */
static void no_view_is_empty_where_its_passes_run(void **) {
    enum { WIDE = 48 };
    SceneMaterial ball = glass(0.3f, true);
    ball.clearcoat = 1;
    ball.metallic = 0.3f;
    Studio studio = studio_open(WIDE, WIDE);
    add_floor(&studio, matte(0.6f), 8);
    add_ball(&studio, ball, vec3(0, 1, 0), 1, 8);
    u32 lamp = add_box(&studio, glowing(2), vec3(2, 1, 0), vec3(1.2f));
    studio.scene->instances.at[lamp].moves = true;
    set_environment(&studio, 0.1f);
    add_light(&studio, (SceneLight){.type = LIGHT_DIRECTIONAL, .direction = {0, -1, -0.5f}, .intensity = 10});
    look(&studio, vec3(0, 2, -5), vec3(0, 1, 0), 60);
    go_interactive(&studio, MODE_RESTIR_GI_DI, false);
    studio_start(&studio, TRACER_EMBREE);
    for (u32 view = VIEW_FINAL; view <= VIEW_AMBIENT_OCCLUSION; view++) {
        studio.settings.view.debug_view = view;
        /* Only a long history can lag. */
        for (u32 left = view == VIEW_REACTIVE_MASK ? 24 : 4; left > 0; left--) {
            studio.scene->instances.at[lamp].to_world.x.w = left > 3 ? 2 : -2;
            renderer_invalidate(studio.renderer, CHANGED_TRANSFORM, lamp);
            studio.settings.camera.yaw += left % 2 ? 0.15f : -0.15f;
            studio_frames(&studio, 1);
        }
        Image image = studio_read(&studio, LAYER_BEAUTY);
        f32 largest = 0;
        for (u32 i = 0; i < WIDE * WIDE; i++) largest = max(largest, length(pixel_of(&image, i % WIDE, i / WIDE).xyz));
        image_free(&image);
        if (!(largest > 1e-3f && is_finite(largest))) fail_msg("view %u reaches %g", view, largest);
    }
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tone_curves_give_their_published_values),
        cmocka_unit_test(surface_views_show_the_material),
        cmocka_unit_test(the_thickness_view_measures_a_solid),
        cmocka_unit_test(direct_and_indirect_light_are_shown_as_restir_finds_them),
        cmocka_unit_test(frame_views_show_a_wall_that_has_no_noise),
        cmocka_unit_test(no_view_is_empty_where_its_passes_run),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

#include "session/fixture.h"

static u32 domains_of(const char *key, const char *value) {
    Error error;
    Settings before = session_settings(session);
    assert_ok(session_set(session, key, value, &error), &error);
    Settings after = session_settings(session);
    return settings_changed_domains(&before, &after);
}

/* The table of history domains in D3D12LookDevPT's guide to its pipeline. */
static void each_change_drops_only_what_it_must(void **) {
    u32 lighting = HISTORY_LIGHTING | HISTORY_DENOISER | HISTORY_ACCUMULATION;
    assert_int_equal(domains_of("camera.yaw", "0.1"), HISTORY_ACCUMULATION);
    assert_int_equal(domains_of("lighting.color", "1,.5,0"), lighting);
    assert_int_equal(domains_of("denoise.atrousPasses", "1"), HISTORY_DENOISER);
    assert_int_equal(domains_of("denoise.backend", "nrd_reblur"), lighting);
    assert_int_equal(domains_of("quality.qualityProfile", "sharp_preview"), lighting);
    assert_int_equal(domains_of("view.debugView", "Base Color"), HISTORY_DENOISER | HISTORY_ACCUMULATION);
    assert_int_equal(domains_of("view.exposure", "1.5"), 0);
    assert_int_equal(domains_of("view.toneMapper", "agx"), 0);
}

static void profiles_and_presets_come_before_the_values_beside_them(void **) {
    act("set_settings", "{'denoise': {'strength': 0.5}, 'quality': {'qualityProfile': 'still_capture'}}");
    Settings settings = session_settings(session);
    assert_int_equal(settings.denoise.backend, DENOISER_OFF);
    assert_int_equal(settings.denoise.max_history_frames, 96);
    assert_near(settings.denoise.strength, 0.5, 0);
    assert_near(settings.path_tracing.radiance_clamp, 0, 0);
    Settings fresh = settings_default(), applied = fresh;
    settings_apply_profile(&applied, PROFILE_INTERACTIVE_GAME);
    assert_false(field_differs(&(Field)INCLUDE_FIELDS(settings_fields), &fresh, &applied));
}

static void bounds_keep_their_order(void **) {
    act("set_quality", "{'rayBudget': {'staticBaseSpp': 5}}");
    assert_int_equal(session_settings(session).quality.ray_budget.static_max_spp, 5);
    refused("set_quality", "{'minRenderScale': 0.9, 'maxRenderScale': 0.5}", ERROR_ARGUMENT,
            "must not exceed maxRenderScale");
    refused("set_lighting", "{'direction': [0, 0, 0]}", ERROR_ARGUMENT, "direction");
}

static void a_setting_with_no_effect_points_to_the_one_to_use(void **) {
    static const char *const cases[][3] = {
        {"set_lighting", "{'rayTMin': 0.1}", "camera.nearClip"},
        {"set_path_tracing", "{'maxBounces': 1}", "pathTracing.bounceLimit"},
        {"set_settings", "{'pathTracing': {'samplesPerFrame': 2}}", "quality.rayBudget"},
        {"set_denoise", "{'dlssEnabledWhenAvailable': true}", "denoise.backend"},
        {"load_project", "{'path': 'old.json'}", "old.json: pathTracing.maxBounces has no effect"},
    };
    write_json("old.json", "{'pathTracing': {'maxBounces': 6, 'samplesPerFrame': 2}, 'lighting': {'rayTMin': 0.03}}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *result = act(cases[i][0], cases[i][1]);
        assert_int_equal(json_array_size(member(result, "warnings")), 1);
        assert_non_null(strstr(text_at(result, "warnings.0"), cases[i][2]));
    }
    assert_null(json_object_get(member(act("get_project", "{}"), "project.pathTracing"), "maxBounces"));
    act("set_path_tracing", "{'bounceLimit': 3}");
    act("get_stats", "{}");
    assert_int_equal(number_at(act("get_state", "{}"), "pathTracing.maxBounces"), 3);
}

static void errors_name_the_key_and_what_is_allowed(void **) {
    static const char *const cases[][3] = {
        {"view.exposure", "bright", "view.exposure must be a number from -20 to 20"},
        {"view.exposure", "nan", "view.exposure must be a number"},
        {"view.exposure", "30deg", "view.exposure must be a number"},
        {"lighting.direction", "1,2deg,3", "3 numbers"},
        {"view.gamma", "0.1", "from 0.8 to 4, or 0"},
        {"view.toneMapper", "filmic", "one of none, reinhard, aces, agx, pbr_neutral"},
        {"quality.rayBudget.movingSpp", "1.5", "quality.rayBudget.movingSpp must be a whole number from 1 to 8"},
        {"lighting.direction", "1,2", "3 numbers"},
        {"view.exposur", "1", "view.exposur is not known. Allowed here: debugView, autoExposure, exposure"},
        {"maxBounces", "2", "maxBounces is not known. Did you mean pathTracing.maxBounces?"},
        {"moving_spp", "2", "Did you mean quality.rayBudget.movingSpp?"},
        {"yaw", "2", "Did you mean camera.yaw or ground.yaw?"},
        {"", "", "is not known"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_false(session_set(session, cases[i][0], cases[i][1], &error));
        assert_error(&error, ERROR_ARGUMENT, cases[i][2]);
    }
}

static void angles_may_be_given_in_degrees(void **) {
    domains_of("lighting.environmentRotation", "-90deg");
    domains_of("camera.fovDegrees", "35deg");
    assert_near(session_settings(session).lighting.environment_rotation, -M_PI / 2, 1e-6);
    assert_near(session_settings(session).camera.fov_degrees, 35, 0);
}

static void refusals_offer_whole_names(void **) {
    refused("apply_material_preset", "{'index': 0, 'preset': 'glod'}", ERROR_ARGUMENT, "Gold");
    refused("create_material", "{'preset': 'Gold'}", ERROR_ARGUMENT, " and more.");
}

static void a_scene_brings_its_own_lighting_and_bounces(void **) {
    Error error;
    scratch_file("studio/room.pbrt", "Integrator \"path\" \"integer maxdepth\" 7 WorldBegin Shape \"sphere\"\n");
    act("set_scene", "{'path': 'room.pbrt'}");
    Settings settings = session_settings(session);
    assert_false(settings.lighting.sky_enabled || settings.lighting.intensity > 0 ||
                 settings.path_tracing.energy_compensation);
    assert_int_equal(settings.path_tracing.bounce_limit, 0);
    act("set_quality", "{'qualityProfile': 'reference_still'}");
    assert_int_equal(session_settings(session).path_tracing.bounce_limit, 7);

    act("set_scene", "{'path': 'studio.gltf'}");
    assert_int_equal(session_settings(session).path_tracing.bounce_limit, 0);
    scratch_file("studio/prop.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    act("set_scene", "{'path': 'prop.obj', 'studio': 'none'}");
    settings = session_settings(session);
    assert_true(settings.lighting.sky_enabled && settings.lighting.intensity > 0 &&
                settings.path_tracing.energy_compensation);

    assert_ok(session_open(session, (OpenRequest){.path = "prop.obj", .environment = "0.25,.5,1"}, NULL, &error),
              &error);
    assert_near(session_settings(session).lighting.intensity, 0, 0);
    Image still = still_now(session);
    assert_near(((vec4 *)still.pixels)->y, 0.5, 1e-3);
    image_free(&still);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(each_change_drops_only_what_it_must),
        SESSION_TEST(profiles_and_presets_come_before_the_values_beside_them),
        SESSION_TEST(bounds_keep_their_order),
        SESSION_TEST(a_setting_with_no_effect_points_to_the_one_to_use),
        SESSION_TEST(errors_name_the_key_and_what_is_allowed),
        SESSION_TEST(angles_may_be_given_in_degrees),
        SESSION_TEST(refusals_offer_whole_names),
        SESSION_TEST(a_scene_brings_its_own_lighting_and_bounces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

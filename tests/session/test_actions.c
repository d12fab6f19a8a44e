#include "session/fixture.h"

#include "session/captures.h"

static vec3 middle_of_still(void) {
    Image still = still_now(session);
    vec3 color = ((vec4 *)still.pixels)[8 * 24 + 12].xyz;
    image_free(&still);
    return color;
}

static void a_material_edit_shows_in_the_next_frame(void **) {
    const json_t *probe = probe_middle();
    assert_string_equal(text_at(probe, "materialName"), "Paint");
    assert_near(number_at(probe, "depth"), 4, 1e-4);
    act("set_material", "{'name': 'Paint', 'baseColor': [0.1, 0.2, 0.3, 1], 'roughness': 0.5}");
    assert_near(number_at(probe_middle(), "baseColor.2"), 0.3, 2e-3);
    assert_int_equal(number_at(act("get_stats", "{}"), "historyDomains.lastChangeMask"),
                     HISTORY_ALL & ~HISTORY_SURFACE);
    act("set_material_texture", "{'index': 0, 'slot': 'baseColor', 'path': 'green.png'}");
    assert_near(number_at(probe_middle(), "baseColor.0"), 0, 1e-6);
    act("set_material_view", "{'selectedMaterial': 1, 'focusMode': 'dim'}");
    assert_near(number_at(probe_middle(), "baseColor.1"), 0.2 * 0.16, 2e-3);
    act("set_material_view", "{'focusMode': 'normal'}");
    act("reset_material", "{'index': 0}");
    assert_near(number_at(probe_middle(), "baseColor.0"), 0.8, 2e-3);
}

static void a_mask_cuts_holes_on_every_tracer(void **) {
    static const DeviceOptions tracers[] = {
        {.kind = DEVICE_CPU}, {DEVICE_VULKAN, .tracer = TRACER_BVH}, {DEVICE_VULKAN, .tracer = TRACER_PIPELINE}};
    act("set_material", "{'index': 0, 'textures': {'baseColor': 'clear.png'}}");
    act("set_view", "{'debugView': 'base_color'}");
    for (size_t i = 0; i < COUNT_OF(tracers); i++) {
        Error error;
        Device *other = device_open(tracers[i], &error);
        assert_ok(other && session_use_device(session, other, &error), &error);
        assert_true(flag_at(probe_middle(), "hit"));
        act("set_material", "{'index': 0, 'alphaMasked': true}");
        assert_false(flag_at(probe_middle(), "hit"));
        act("set_material", "{'index': 0, 'alphaMasked': false}");
        assert_true(flag_at(probe_middle(), "hit"));
        assert_ok(session_use_device(session, NULL, &error), &error);
        device_close(other);
    }
}

static void variants_and_presets_come_back(void **) {
    act("set_material", "{'index': 0, 'metallic': 0.75, 'textures': {'emissive': 'green.png'}}");
    act("save_material_variant", "{'index': 0, 'variant': 'Shiny'}");
    act("save_material_preset", "{'index': 0, 'preset': 'Mine/1'}");
    act("apply_material_preset", "{'index': 0, 'preset': 'neutral clay'}");
    assert_near(number_at(probe_middle(), "roughness"), 0.55, 2e-3);
    act("apply_material_variant", "{'variantName': 'Shiny'}");
    assert_near(number_at(probe_middle(), "metallic"), 0.75, 2e-3);
    act("apply_material_preset", "{'name': 'Stone', 'preset': 'Mine/1'}");
    assert_string_equal(text_at(act("list_materials", "{}"), "materials.1.textures.5.path"),
                        scratch_path("studio/green.png"));
    refused("apply_material_variant", "{'index': 1, 'variant': 'Shiny'}", ERROR_ARGUMENT, "no such variant");
    act("apply_material_variant", "{'variant': 'Blue'}");
    assert_string_equal(text_at(probe_middle(), "materialName"), "Ink");
    act("set_scene_variant", "{'variant': ''}");
    assert_string_equal(text_at(probe_middle(), "materialName"), "Paint");
}

static void a_materialx_document_is_a_preset(void **) {
    scratch_file("studio/look.mtlx",
                 "<materialx version='1.39'><image name='i' type='color3'><input name='file' type='filename' "
                 "value='green.png'/></image>"
                 "<standard_surface name='s' type='surfaceshader'><input name='base_color' nodename='i'/>"
                 "<input name='base' type='float' value='0.5'/></standard_surface></materialx>");
    act("apply_material_preset", "{'index': 0, 'path': 'look.mtlx'}");
    assert_near(number_at(probe_middle(), "baseColor.0"), 0, 1e-6);
    assert_near(number_at(probe_middle(), "baseColor.1"), 0.5, 2e-3);
    assert_near(number_at(probe_middle(), "roughness"), 0.2, 2e-3);
}

/* A Lambertian surface of albedo a, at d from a point light of intensity I, has radiance a I / (pi d^2). */
static void lights_are_added_changed_and_removed(void **) {
    act("set_settings", "{'pathTracing': {'bounceLimit': 1}, 'camera': {'fovDegrees': 1}}");
    act("set_material", "{'index': 0, 'gltfExtensions': {'specularFactor': 0}}");
    assert_near(middle_of_still().x, 0.8 * 10 / (M_PI * 4), 5e-3);
    act("set_light", "{'light': 'Lamp', 'position': [0, 1, -1]}");
    assert_near(middle_of_still().x, 0.8 * 10 / M_PI, 2e-2);
    act("remove_light", "{'light': 0}");
    assert_near(middle_of_still().x, 0, 0);
    assert_string_equal(text_at(act("audit_scene", "{}"), "issues.0.code"), "lighting.no_effective_source");
    assert_near(number_at(act("add_light", "{'type': 'directional', 'direction': [0, 0, 5], 'intensity': 2}"), "light"),
                1, 0);
    assert_near(middle_of_still().x, 0.8 * 2 / M_PI, 5e-3);
    refused("set_light", "{'light': 0, 'intensity': 1}", ERROR_ARGUMENT, "no light \"0\"");
    act("remove_light", "{'light': 1}");
    act("set_lighting", "{'proceduralAreaLights': true}");
    assert_true(middle_of_still().x > 0.01f);
}

static void instances_move_on_top_of_their_animation(void **) {
    act("set_animation", "{'animation': 'Slide', 'time': 0.5}");
    assert_false(flag_at(probe_middle(), "hit"));
    act("set_instance", "{'instance': 'Panel', 'translation': [-2, 0, 1]}");
    assert_near(number_at(probe_middle(), "depth"), 5, 1e-4);
    act("set_instance", "{'instance': 'Panel', 'rotation': [0, 0.5, 0]}");
    assert_near(fabs(number_at(probe_middle(), "geometricNormal.0")), sin(0.5f), 1e-3);
    act("set_scene", "{'path': ''}");
    for (int i = 0; i < 4; i++) act("undo", "{}");
    assert_near(number_at(probe_middle(), "depth"), 4, 1e-4);
    act("set_instance", "{'instance': 0, 'visible': false}");
    assert_false(flag_at(probe_middle(), "hit"));
    refused("set_animation", "{'animation': 'Run'}", ERROR_ARGUMENT, "\"Slide\"");
}

static void a_batch_is_one_step_or_none(void **) {
    refused("run_actions",
            "{'actions': [{'method': 'set_material', 'params': {'index': 0, 'metallic': 1}}, {'method': 'set_scene', "
            "'params': {'path': ''}},"
            "{'method': 'set_material', 'params': {'name': 'Paint', 'metallic': 1}}], 'stopOnError': false}",
            ERROR_ARGUMENT, "actions[2] (set_material): There is no material \"Paint\"");
    refused("run_actions", "{'actions': [{'method': 'set_lighting', 'params': {'intensity': 101}}]}", ERROR_ARGUMENT,
            "intensity must be a number from 0 to 100");
    refused("run_actions", "{'actions': [{'method': 'save_project'}]}", ERROR_ARGUMENT,
            "There is no edit \"save_project\"");
    refused("validate_action", "{'method': 'set_environment', 'params': {'path': 'none.hdr'}}", ERROR_FILE, "none.hdr");
    json_t *before = project_now();
    act("validate_action", "{'method': 'set_camera', 'params': {'yaw': 1}}");
    assert_json_equal(member(act("get_project", "{}"), "project"), before);
    act("run_actions", "{'actions': [{'method': 'set_camera', 'params': {'yaw': 1}}, {'method': 'add_light'}]}");
    act("undo", "{}");
    assert_json_equal(member(act("get_project", "{}"), "project"), before);
    refused("undo", "{}", ERROR_ARGUMENT, "nothing to undo");
    json_decref(before);
}

static void a_drag_is_one_step_and_looking_about_is_none(void **) {
    Error error;
    for (int i = 1; i <= 5; i++)
        assert_ok(session_act(session, &(Caller){.gesture = 7}, &error, "set_material", "{s:i, s:f}", "index", 0,
                              "metallic", i / 5.0),
                  &error);
    assert_ok(session_act(session, &(Caller){.unrecorded = true}, &error, "set_camera", "{s:f}", "yaw", 0.125), &error);
    assert_near(number_at(act("undo", "{}"), "undoCount"), 0, 0);
    assert_near(number_at(probe_middle(), "metallic"), 0, 0);
    assert_near(session_settings(session).camera.yaw, 0.125, 0);
}

static void checkpoints_and_cameras_come_back(void **) {
    act("look_at", "{'eye': [3, 1, 0], 'target': [0, 1, 0]}");
    assert_near(session_settings(session).camera.yaw, -M_PI / 2, 1e-6);
    act("save_camera", "{'name': 'Side'}");
    act("set_environment", "{'path': 'sky.pfm'}");
    json_t *then = project_now();
    act("create_checkpoint", "{'label': 'Before'}");
    act("use_camera", "{'camera': 'Front'}");
    act("delete_camera", "{'camera': 1}");
    act("set_environment", "{'path': ''}");
    refused("use_camera", "{'camera': 'Side'}", ERROR_ARGUMENT, "0 \"Front\"");
    act("restore_checkpoint", "{'checkpointId': '1'}");
    assert_json_equal(member(act("get_project", "{}"), "project"), then);
    for (int i = 1; i < 16; i++) act("create_checkpoint", "{}");
    refused("create_checkpoint", "{}", ERROR_LIMIT, "16 checkpoints");
    act("set_scene", "{'path': ''}");
    refused("restore_checkpoint", "{'checkpointId': 1}", ERROR_ARGUMENT, "another scene");
    json_decref(then);
}

static void a_capture_that_asks_for_more_frames_waits_for_the_still(void **) {
    act("set_settings", "{'pathTracing': {'maxAccumSamples': 4}}");
    assert_near(number_at(act("capture_viewport", "{'settled': true}"), "samples"), 4, 0);
    assert_near(number_at(act("capture_viewport", "{'settleFrames': 7}"), "samples"), 7, 0);
}

/* Two uniform pictures differ by just what the two colours do. */
static void captures_are_compared_and_kept_within_their_limit(void **) {
    act("run_actions", "{'actions': [{'method': 'set_camera', 'params': {'pitch': 1.5}}, {'method': 'set_environment', "
                       "'params': {'color': [1, 1, 1]}},"
                       "{'method': 'set_color_management', 'params': {'toneMapper': 'none', 'exposure': 0}}]}");
    act("render_reference", "{'spp': 1, 'path': 'out/white.exr'}");
    assert_true(file_exists("out/white.exr"));
    act("set_environment", "{'color': [1, 1, 0]}");
    act("capture_viewport", "{'settleFrames': 2}");
    const json_t *result = act("compare_captures", "{'beforeCaptureId': 1, 'afterCaptureId': '2'}");
    assert_near(number_at(result, "metrics.linearSrgbRmse"), sqrt(1.0f / 3), 1e-2);
    assert_near(number_at(result, "metrics.changedPixelCount"), 24 * 16, 0);
    assert_true(flag_at(result, "fingerprints.cameraMatches"));
    assert_true(
        json_is_null(member(act("compare_captures", "{'beforeCaptureId': 1, 'afterCaptureId': 1}"), "metrics.psnr")));
    for (int i = 0; i < 3; i++) act("capture_debug_pack", "{'settleFrames': 1}");
    refused("compare_captures", "{'beforeCaptureId': 1, 'afterCaptureId': 28}", ERROR_ARGUMENT, "no longer kept");
    json_t *kept = session_stored_pictures(session, STORED_CAPTURE);
    assert_int_equal(json_array_size(kept), CAPTURE_LIMIT);
    json_decref(kept);
}

static bool cancel_at_once(void *calls, float) { return ++*(int *)calls < 0; }

static void a_failed_or_cancelled_load_leaves_the_scene(void **) {
    Error error;
    int calls = 0;
    act("set_material", "{'index': 0, 'metallic': 1}");
    scratch_file("studio/broken.gltf", "{");
    refused("set_scene", "{'path': 'broken.gltf'}", ERROR_FORMAT, "broken.gltf");
    refused("set_scene", "{'path': '', 'environmentPath': 'studio.bin'}", ERROR_FORMAT, "studio.bin");
    assert_false(session_open(session, (OpenRequest){.path = "studio.gltf"},
                              &(Caller){.files = {.progress = cancel_at_once, .context = &calls}}, &error));
    assert_int_equal(error.id, ERROR_CANCELLED);
    assert_near(number_at(probe_middle(), "metallic"), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_material_edit_shows_in_the_next_frame),
        SESSION_TEST(a_mask_cuts_holes_on_every_tracer),
        SESSION_TEST(variants_and_presets_come_back),
        SESSION_TEST(a_materialx_document_is_a_preset),
        SESSION_TEST(lights_are_added_changed_and_removed),
        SESSION_TEST(instances_move_on_top_of_their_animation),
        SESSION_TEST(a_batch_is_one_step_or_none),
        SESSION_TEST(a_drag_is_one_step_and_looking_about_is_none),
        SESSION_TEST(checkpoints_and_cameras_come_back),
        SESSION_TEST(a_capture_that_asks_for_more_frames_waits_for_the_still),
        SESSION_TEST(captures_are_compared_and_kept_within_their_limit),
        SESSION_TEST(a_failed_or_cancelled_load_leaves_the_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

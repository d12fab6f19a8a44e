#include "session/fixture.h"

#include "base/folders.h"
#include "session/random_actions.h"

#include <string.h>
#include <unistd.h>

static bool has_warning(const json_t *result, const char *words) {
    const json_t *warnings = member(result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (strstr(json_string_value(json_array_get(warnings, i)), words)) return true;
    return false;
}

static void the_originals_files_open_as_windows_saved_them(void **) {
    scratch_file(
        "studio/old/a.lookdevpt.json",
        "\xef\xbb\xbf{\"schemaVersion\": 2, \"scenePath\": \"..\\\\STUDIO.gltf\", \"environmentPath\": "
        "\"..\\\\Sky.PFM\",\r\n"
        "\"mode\": \"ReSTIR GI + DI\", \"denoise\": {\"backend\": \"nrd_reblur\", \"spatialIterations\": 1},\r\n"
        "\"quality\": {\"qualityProfile\": \"sharp_preview\", \"restirBackend\": \"rtxdi\", \"rayBudget\": "
        "{\"staticBounces\": 6}},\r\n"
        "\"camera\": {\"fovDegrees\": 40}, \"view\": {\"environmentEnabled\": false, \"exposure\": 0.5, \"gamma\": "
        "9},\r\n"
        "\"materials\": [{\"sourceMaterialId\": \"gltf:material/1\", \"name\": \"Paint\", \"roughness\": 0.25, "
        "\"variant\": \"\",\r\n"
        "\"textures\": {\"baseColor\": \"..\\\\green.png\", \"normal\": \"unused.png\"}, \"textureOverridesEnabled\": "
        "{\"baseColor\": true},\r\n"
        "\"textureBindings\": {\"baseColor\": {\"sampler\": \"nearestClamp\", \"resolutionPolicy\": \"512\", "
        "\"overridden\": true}}}]}\r\n");
    const json_t *result = act("load_project", "{'path': 'old/a.lookdevpt.json'}");
    assert_true(has_warning(result, "view.gamma must be a number from 0.8 to 4, or 0; 9.0 was clamped"));
    assert_int_equal(json_array_size(member(result, "warnings")), 1);
    Settings settings = session_settings(session);
    assert_int_equal(settings.mode, MODE_RESTIR_GI_DI);
    assert_int_equal(settings.denoise.backend, DENOISER_REBLUR);
    assert_int_equal(settings.denoise.atrous_passes, 1);
    assert_int_equal(settings.denoise.max_history_frames, 18);
    assert_int_equal(settings.quality.ray_budget.static_bounces, 6);
    assert_false(settings.lighting.environment_enabled || settings.view.auto_exposure);
    assert_near(settings.view.gamma, 4, 0);
    assert_near(settings.camera.position[2], -4, 0); /* a missing member is the scene's */
    const json_t *stone = member(act("list_materials", "{}"), "materials.1");
    assert_near(number_at(stone, "roughness"), 0.25, 0);
    assert_string_equal(text_at(stone, "textures.0.path"), scratch_path("studio/green.png"));
    assert_string_equal(text_at(stone, "textures.0.binding.sampler"), "nearestClamp");
    assert_string_equal(text_at(stone, "textures.0.binding.resolutionPolicy"), "512");
    assert_string_equal(text_at(stone, "textures.1.path"), "");
}

static void a_bundle_stays_in_its_folder(void **) {
    Error error;
    assert_ok(studio_write("bundle/assets", &error), &error);
    write_json("bundle/good.json", "{'schemaVersion': 3, 'assetRoot': 'assets', 'scenePath': 'studio.gltf'}");
    write_json("bundle/up.json", "{'schemaVersion': 3, 'assetRoot': '..', 'scenePath': 'studio.gltf'}");
    write_json("bundle/out.json", "{'schemaVersion': 3, 'assetRoot': 'assets', 'scenePath': '../../studio.gltf'}");
    refused("load_project", "{'path': 'bundle/up.json'}", ERROR_FORBIDDEN, "assetRoot");
    refused("load_project", "{'path': 'bundle/out.json'}", ERROR_FORBIDDEN, "scenePath");
    act("load_project", "{'path': 'bundle/good.json'}");
    assert_string_equal(text_at(act("get_state", "{}"), "scenePath"), scratch_path("studio/bundle/assets/studio.gltf"));
}

static void a_project_that_fails_changes_nothing(void **) {
    static const struct {
        const char *project;
        ErrorId id;
        const char *words;
    } cases[] = {
        {"{'schemaVersion': 6}", ERROR_UNSUPPORTED, "bad.json: Its schemaVersion is 6"},
        {"{'scenePath': 'none.gltf'}", ERROR_FILE, "scenePath"},
        {"{'scenePath': 'studio.gltf', 'environmentPath': 'none.hdr'}", ERROR_FILE, "environmentPath"},
        {"{'view': {'exposure': 1}, 'quality': {'referenceSpp': 0}}", ERROR_FORMAT,
         "quality.referenceSpp must be a whole number from 1"},
        {"{'denoise': {'backend': 'magic'}}", ERROR_FORMAT, "denoise.backend must be one of off, internal"},
        {"{'materials': [{'index': 0, 'roughness': 0}, {'baseColor': 'red'}]}", ERROR_FORMAT,
         "materials[1].baseColor must be 3 or 4 numbers"},
        {"{'materials': [{'index': 0, 'metallic': 1}], 'lights': [{'index': 0, 'innerAngle': 2, 'outerAngle': 1}]}",
         ERROR_FORMAT, "lights[0]: innerAngle"},
        {"[]", ERROR_FORMAT, "one JSON object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_json("bad.json", cases[i].project);
        refused("load_project", "{'path': 'bad.json'}", cases[i].id, cases[i].words);
    }
    scratch_file("studio/bad.json", "{\n\"mode\": }");
    refused("load_project", "{'path': 'bad.json'}", ERROR_FORMAT, "bad.json:2:9");
    refused("save_project_as", "{'path': 'studio.gltf'}", ERROR_ARGUMENT, "must end in .json");
}

static void what_we_do_not_know_survives_a_save_elsewhere(void **) {
    write_json("a.json",
               "{'schemaVersion': 4, 'scenePath': 'studio.gltf', 'studio': {'shot': [0.30000000000000004, 2]}, "
               "'lighting': {'gel': 'amber'},"
               "'materials': [{'name': 'Stone', 'note': 'wet', 'gltfExtensions': {'fuzz': 1}, 'textures': {'normal': "
               "'lost.png'}},"
               "{'name': 'Gone', 'roughness': 0.5}]}");
    const json_t *result = act("load_project", "{'path': 'a.json'}");
    assert_true(has_warning(result, "lighting.gel") && has_warning(result, "\"Gone\"") &&
                has_warning(result, "lost.png"));
    act("set_material", "{'name': 'Stone', 'gltfExtensions': {'ior': 1.33}}");
    act("save_project_as", "{'path': 'shots/b.lookdevpt.json'}");
    Error error;
    json_t *saved = json_read_file("shots/b.lookdevpt.json", NULL, &error);
    assert_ok(saved, &error);
    assert_string_equal(text_at(saved, "scenePath"), "../studio.gltf");
    assert_near(number_at(saved, "studio.shot.0"), 0.30000000000000004, 0);
    assert_string_equal(text_at(saved, "lighting.gel"), "amber");
    assert_string_equal(text_at(saved, "materials.0.note"), "wet");
    assert_near(number_at(saved, "materials.0.gltfExtensions.fuzz"), 1, 0);
    assert_near(number_at(saved, "materials.0.gltfExtensions.ior"), 1.33, 0);
    assert_string_equal(text_at(saved, "materials.0.textures.normal"), "../lost.png");
    assert_string_equal(text_at(saved, "materials.1.name"), "Gone");
    json_decref(saved);
}

/* As in git-annex and other stores, where each file is a link to one named by its content. */
static void a_linked_scene_keeps_its_name_and_its_neighbours(void **) {
    assert_true(folder_create("store", &(Error){}));
    assert_int_equal(rename("studio.gltf", "store/1f"), 0);
    assert_int_equal(symlink("store/1f", "linked.gltf"), 0);
    act("set_scene", "{'path': 'linked.gltf'}");
    assert_string_equal(text_at(act("get_state", "{}"), "scenePath"), scratch_path("studio/linked.gltf"));
}

static void paths_are_made_relative(void **) {
    static const char *const cases[][3] = {{"/a/b", "/a/b/c.png", "c.png"},
                                           {"/a/b", "/a/bc/d", "../bc/d"},
                                           {"/a/bc", "/a/b", "../b"},
                                           {"/", "/a/b", "a/b"},
                                           {"/a/b/c", "/x", "../../../x"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *relative = path_relative(cases[i][0], cases[i][1], &(Error){});
        assert_string_equal(relative, cases[i][2]);
        free(relative);
    }
}

static bool is_dirty(void) { return flag_at(act("get_state", "{}"), "projectDirty"); }

static void the_unsaved_mark_follows_saves_and_undo(void **) {
    assert_false(is_dirty());
    refused("save_project", "{}", ERROR_ARGUMENT, "save_project_as");
    act("set_material", "{'index': 0, 'metallic': 1}");
    assert_true(is_dirty());
    act("save_project_as", "{'path': 'a.json'}");
    assert_false(is_dirty());
    act("undo", "{}");
    assert_true(is_dirty());
    act("redo", "{}");
    assert_false(is_dirty());
    act("set_scene", "{'path': ''}"); /* another scene must not be saved over this project */
    refused("save_project", "{}", ERROR_ARGUMENT, "save_project_as");
    act("undo", "{}");
    act("save_project", "{}");
}

static void a_reload_keeps_edits_by_name(void **) {
    act("set_material", "{'name': 'Stone', 'roughness': 0.125}");
    export_studio("\"materials\":[", "\"materials\":[{\"name\":\"New\"},");
    act("reload_scene", "{}");
    const json_t *list = act("list_materials", "{}");
    assert_string_equal(text_at(list, "materials.2.name"), "Stone");
    assert_near(number_at(list, "materials.2.roughness"), 0.125, 0);
    assert_near(number_at(list, "materials.1.roughness"), 1, 0);
    assert_true(is_dirty());
}

static void the_edits_of_a_missing_material_wait_for_it_and_touch_no_other(void **) {
    act("set_material", "{'name': 'Paint', 'roughness': 0.125, 'textures': {'normal': 'green.png'}}");
    act("set_scene_variant", "{'variant': 'Blue'}");
    act("set_animation", "{'animation': 'Slide', 'time': 0.5}");
    json_t *before = project_now();
    export_studio("Paint", "Other");
    export_studio("Blue", "Red");
    export_studio("Slide", "Roll");
    const json_t *result = act("reload_scene", "{}");
    assert_true(has_warning(result, "Paint") && has_warning(result, "Blue") && has_warning(result, "Slide"));
    assert_near(number_at(act("list_materials", "{}"), "materials.0.roughness"), 1, 0);
    act("save_project_as", "{'path': 'one/a.json'}");
    act("load_project", "{'path': 'one\\\\A.json'}");
    act("save_project_as", "{'path': 'two/deep/b.json'}");
    Error error;
    json_t *saved = json_read_file("two/deep/b.json", NULL, &error);
    assert_string_equal(text_at(saved, "materials.0.textures.normal"), "../../green.png");
    assert_ok(studio_write(".", &error), &error);
    act("load_project", "{'path': 'two/deep/b.json'}");
    assert_json_equal(member(act("get_project", "{}"), "project"), before);
    json_decref(saved);
    json_decref(before);
}

static void names_that_are_not_utf8_keep_their_edits(void **) {
    scratch_file("studio/latin.mtl", "newmtl b\xe9ton \"50%s\"\nKd 1 0 0\n");
    scratch_file("studio/latin.obj",
                 "mtllib latin.mtl\no fen\xeatre\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl b\xe9ton \"50%s\"\nf 1 2 3\n");
    act("set_scene", "{'path': 'latin.obj'}");
    assert_string_equal(text_at(act("list_materials", "{}"), "materials.1.name"), "b?ton \"50%s\"");
    act("set_material", "{'name': 'b?ton \\\"50%s\\\"', 'metallic': 1}");
    act("set_instance", "{'instance': 0, 'visible': false}");
    act("save_project_as", "{'path': 'latin.json'}");
    assert_int_equal(json_array_size(member(act("load_project", "{'path': 'latin.json'}"), "warnings")), 0);
    assert_near(number_at(act("list_materials", "{}"), "materials.1.metallic"), 1, 0);
    assert_false(flag_at(act("list_instances", "{}"), "instances.0.visible"));
}

static void a_whole_number_is_clamped_into_a_range_that_holds_none(void **) {
    write_json("a.json", "{'denoise': {'depthSigma': 1, 'temporalAlphaMin': 0}}");
    const json_t *result = act("load_project", "{'path': 'a.json'}");
    assert_true(has_warning(result, "depthSigma") && has_warning(result, "temporalAlphaMin"));
    result = act("get_state", "{}");
    assert_near(number_at(result, "denoise.depthSigma"), 0.1, 0);
    assert_near(number_at(result, "denoise.temporalAlphaMin"), 0.01, 0);
}

/* The first session reaches each state by small uploads, and the second by reading a file. */
static void random_edits_survive_saving_and_undoing(void **) {
    Error error;
    for (uint64_t round = 1, seed = 1; round <= 12; round++) {
        json_t *first = project_now();
        Image first_picture = still_now(session);
        u32 made = 0;
        for (int i = 0; i < 40; i++) {
            const Action *action = random_edit(&seed);
            json_t *params = random_params(&seed, action),
                   *result = session_call(session, action->name, params, NULL, &error);
            made += result != NULL;
            json_decref(params);
            json_decref(result);
            if (i % 3) continue;
            Image between = still_now(session);
            image_free(&between);
        }
        assert_true(made >= 15);
        act("save_project_as", "{'path': 'deep/random.json'}");
        json_t *last = project_now();
        Session *second = session_create(&error);
        Device *second_device = device_open((DeviceOptions){.kind = DEVICE_CPU}, &error);
        assert_ok(second && second_device && session_use_device(second, second_device, &error) &&
                      session_open(second, (OpenRequest){.path = "deep/random.json"}, NULL, &error),
                  &error);
        json_t *loaded = session_call(second, "get_project", NULL, NULL, &error);
        assert_json_equal(member(loaded, "project"), last);
        Image edited = still_now(session), read = still_now(second);
        assert_images_equal(&read, &edited);
        session_free(second);
        device_close(second_device);

        while (made--) act("undo", "{}");
        assert_json_equal(member(act("get_project", "{}"), "project"), first);
        Image undone = still_now(session);
        assert_images_equal(&undone, &first_picture);
        json_decref(loaded);
        json_decref(last);
        json_decref(first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(the_originals_files_open_as_windows_saved_them),
        SESSION_TEST(a_bundle_stays_in_its_folder),
        SESSION_TEST(a_project_that_fails_changes_nothing),
        SESSION_TEST(what_we_do_not_know_survives_a_save_elsewhere),
        SESSION_TEST(a_linked_scene_keeps_its_name_and_its_neighbours),
        cmocka_unit_test(paths_are_made_relative),
        SESSION_TEST(the_unsaved_mark_follows_saves_and_undo),
        SESSION_TEST(a_reload_keeps_edits_by_name),
        SESSION_TEST(the_edits_of_a_missing_material_wait_for_it_and_touch_no_other),
        SESSION_TEST(names_that_are_not_utf8_keep_their_edits),
        SESSION_TEST(a_whole_number_is_clamped_into_a_range_that_holds_none),
        SESSION_TEST(random_edits_survive_saving_and_undoing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

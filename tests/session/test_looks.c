/* The built-in presets, and the images of lights. */
#include "fixture.h"

#include "project/materials.h"

#include <stdio.h>

static void every_preset_is_valid_and_names_its_source(void **) {
    json_t *presets = json_deep_copy(member(act("list_material_presets", "{}"), "presets"));
    assert_true(json_array_size(presets) >= 60);
    for (size_t i = 0; i < json_array_size(presets); i++) {
        json_t *preset = json_array_get(presets, i);
        char params[200];
        snprintf(params, sizeof params, "{'index': 0, 'preset': '%s'}", text_at(preset, "name"));
        act("apply_material_preset", params);
        assert_true(*text_at(preset, "source") && *text_at(preset, "category"));
        if (strstr(text_at(preset, "name"), "Brushed"))
            assert_true(number_at(preset, "gltfExtensions.anisotropyStrength") > 0.5);
        for (const char *const *key = (const char *[]){"name", "category", "source", "builtIn", NULL}; *key; key++)
            json_object_del(preset, *key);
        Error error;
        assert_ok(fields_check(material_fields, preset, &error), &error);
    }
    json_decref(presets);
}

static void a_profile_and_a_table_are_saved_beside_the_project(void **) {
    scratch_file("studio/lamp.ies", "IESNA91\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0 0 90 0 80 0");
    scratch_file("studio/look.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    act("add_light", "{'name': 'Down', 'type': 'point', 'position': [0, 2, 0], 'intensity': 1}");
    Image even = still_now(session);
    act("set_light", "{'light': 'Down', 'profile': 'lamp.ies'}");
    act("set_color_management", "{'lut': 'look.cube'}");
    Image shaped = still_now(session);
    assert_memory_not_equal(even.pixels, shaped.pixels, image_level_offset(&even, 1));
    image_free(&even);
    act("save_project_as", "{'path': 'lit.lookdevpt.json'}");
    Error error;
    json_t *saved = json_read_file("lit.lookdevpt.json", NULL, &error);
    const json_t *lights = member(saved, "lights");
    assert_string_equal(text_at(json_array_get(lights, json_array_size(lights) - 1), "profile"), "lamp.ies");
    assert_string_equal(text_at(saved, "view.lut"), "look.cube");
    json_decref(saved);
    act("load_project", "{'path': 'lit.lookdevpt.json'}");
    Image again = still_now(session);
    assert_images_equal(&again, &shaped);
    refused("set_light", "{'light': 'Down', 'texture': 'sky.pfm'}", ERROR_ARGUMENT, "only a rectangle or disc");
    act("set_light", "{'light': 'Down', 'type': 'disc', 'texture': 'sky.pfm'}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_preset_is_valid_and_names_its_source, fixture_open, fixture_close),
        cmocka_unit_test_setup_teardown(a_profile_and_a_table_are_saved_beside_the_project, fixture_open,
                                        fixture_close)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The built-in presets, the images of lights, and colour management. */
#include "fixture.h"

#include "project/materials.h"
#include "session/captures.h"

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
    act("add_light", "{'name': 'Down', 'type': 'point', 'position': [0, 2, 0], 'intensity': 7}");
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
    assert_near(number_at(json_array_get(lights, json_array_size(lights) - 1), "intensity"), 1, 0);
    assert_string_equal(text_at(saved, "view.lut"), "look.cube");
    json_decref(saved);
    act("load_project", "{'path': 'lit.lookdevpt.json'}");
    Image again = still_now(session);
    assert_images_equal(&again, &shaped);
    scratch_file("studio/dark.ies", "IESNA91\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0 0 90 0\n0 0");
    refused("set_light", "{'light': 'Down', 'profile': 'dark.ies'}", ERROR_FORMAT,
            "line 4: The profile gives no light");
    refused("set_light", "{'light': 'Down', 'texture': 'sky.pfm'}", ERROR_ARGUMENT, "only a rectangle or disc");
    act("set_light", "{'light': 'Down', 'type': 'disc', 'texture': 'sky.pfm'}");
}

static void the_texture_of_a_light_takes_a_colour_space(void **) {
    Error error;
    assert_ok(image_write("grey.png", &(Image){1, 1, PIXEL_RGBA8, 1, &(u32){0xff808080}}, &error), &error);
    act("add_light", "{'name': 'Box', 'type': 'disc', 'position': [0, 2, 0], 'radius': 1, 'intensity': 7}");
    refused("set_light", "{'light': 'Box', 'colorSpace': 'Raw'}", ERROR_ARGUMENT, "Only a light with a texture");
    size_t images = (size_t)number_at(act("get_scene_summary", "{}"), "images");
    act("set_light", "{'light': 'Box', 'texture': 'grey.png'}");
    assert_int_equal(number_at(act("get_scene_summary", "{}"), "images"), images + 1);
    Image plain = still_now(session);
    refused("set_light", "{'light': 'Box', 'colorSpace': 'Mauve'}", ERROR_ARGUMENT, "no colour space \"Mauve\"");
    act("set_light", "{'light': 'Box', 'colorSpace': 'Raw'}");
    Image raw = still_now(session);
    f32 gain = 0;
    for (size_t i = 0; i < image_pixel_count(&raw); i++) gain += image_pixel(&raw, i).x - image_pixel(&plain, i).x;
    assert_true(gain > 1);
    act("save_project_as", "{'path': 'raw.lookdevpt.json'}");
    act("load_project", "{'path': 'raw.lookdevpt.json'}");
    Image again = still_now(session);
    assert_images_equal(&again, &raw);
    act("set_light", "{'light': 'Box', 'texture': 'grey.png'}");
    again = still_now(session);
    assert_images_equal(&again, &plain);
}

/* Gives the colour that fills the picture. */
static vec3 show_only_a_red_sky(void) {
    act("set_environment", "{'color': [0.8, 0.1, 0.2]}");
    act("look_at", "{'eye': [0, 500, 0], 'target': [0, 600, 1]}");
    act("set_color_management", "{'workingSpace': 'acescg', 'exposure': 0}");
    return vec3(0.8f, 0.1f, 0.2f);
}

static void saved_pictures_and_captures_state_their_colour_space(void **) {
    vec3 red = show_only_a_red_sky();
    Error error;
    for (const char *const *path = (const char *[]){"red.exr", "red.hdr", "red.pfm", NULL}; *path; path++) {
        char params[64];
        snprintf(params, sizeof params, "{'spp': 1, 'path': '%s'}", *path);
        act("render_reference", params);
        Image image;
        assert_ok(image_read(*path, NULL, &image, &error), &error);
        for (int c = 0; c < 3; c++) assert_near(image_pixel(&image, 0)[c], red[c], 0.01);
        image_free(&image);
    }
    act("set_color_management", "{'display': 'Display P3 - Display', 'viewTransform': 'Un-tone-mapped'}");
    act("render_reference", "{'spp': 1, 'path': 'red.png'}");
    Bytes file, capture;
    assert_ok(file_read_output("red.png", 1 << 20, &file, &error), &error);
    json_decref(session_stored_picture(session, STORED_CAPTURE, 0, &capture, &error));
    assert_non_null(memmem(file.at, file.size, "cICP\x0c\x0d", 6));
    assert_int_equal(capture.size, file.size);
    assert_memory_equal(capture.at, file.at, file.size);
    free(file.at);
    free(capture.at);
}

static void a_linear_reference_is_shown_as_its_render_was(void **) {
    show_only_a_red_sky();
    act("render_reference", "{'spp': 1, 'path': 'own.exr'}");
    act("load_reference", "{'path': 'own.exr'}");
    const json_t *comparison = act("compare_captures", "{'beforeCaptureId': 1, 'afterCaptureId': 2}");
    assert_near(number_at(comparison, "metrics.maximumDifference"), 0, 0.01);
}

static void colour_choices_outlast_a_machine_that_lacks_their_files(void **) {
    write_json(
        "away.lookdevpt.json",
        "{'schemaVersion': 5, 'environmentPath': 'sky.pfm', 'lighting': {'environmentColorSpace': 'dome'}, "
        "'view': {'toneMapper': 'ocio', 'ocioConfig': 'show/config.ocio', 'display': 'Suite', 'lut': 'grade.cube'}, "
        "'materials': [{'index': 0, 'textures': {'baseColor': 'sky.pfm'}, "
        "'textureBindings': {'baseColor': {'colorSpace': 'paint'}}}]}");
    act("load_project", "{'path': 'away.lookdevpt.json'}");
    act("set_material", "{'index': 0, 'roughness': 0.3}");
    act("set_color_management", "{'exposure': 1}");
    act("capture_viewport", "{'settleFrames': 1}");
    act("set_color_management", "{'toneMapper': 'agx'}");
    assert_string_equal(text_at(act("get_project", "{}"), "project.view.ocioConfig"), "");
    act("undo", "{}");
    act("save_project_as", "{'path': 'back.lookdevpt.json'}");
    static const char *const kept[][2] = {{"view.toneMapper", "ocio"},
                                          {"view.ocioConfig", "show/config.ocio"},
                                          {"view.display", "Suite"},
                                          {"view.lut", "grade.cube"},
                                          {"lighting.environmentColorSpace", "dome"},
                                          {"materials.0.textureBindings.baseColor.colorSpace", "paint"}};
    json_t *saved = json_read_file("back.lookdevpt.json", NULL, &(Error){});
    for (size_t i = 0; i < COUNT_OF(kept); i++) assert_string_equal(text_at(saved, kept[i][0]), kept[i][1]);
    json_decref(saved);
}

static void the_audit_finds_inputs_that_cannot_show(void **) {
    scratch_file("studio/bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    act("set_scene", "{'path': 'bare.obj'}");
    act("set_material", "{'index': 0, 'textures': {'baseColor': 'sky.pfm'}}");
    assert_string_equal(text_at(act("audit_scene", "{}"), "issues.0.code"), "texture.uvs.missing");
    act("set_material", "{'index': 0, 'triplanarSize': 1, 'transmission': 1, 'gltfExtensions': {'dispersion': 1}}");
    assert_string_equal(text_at(act("audit_scene", "{}"), "issues.0.code"), "material.transmission.thin");
    act("set_material", "{'index': 0, 'thickness': 1}");
    assert_int_equal(json_array_size(member(act("audit_scene", "{}"), "issues")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_preset_is_valid_and_names_its_source),
        SESSION_TEST(a_profile_and_a_table_are_saved_beside_the_project),
        SESSION_TEST(the_texture_of_a_light_takes_a_colour_space),
        SESSION_TEST(saved_pictures_and_captures_state_their_colour_space),
        SESSION_TEST(a_linear_reference_is_shown_as_its_render_was),
        SESSION_TEST(colour_choices_outlast_a_machine_that_lacks_their_files),
        SESSION_TEST(the_audit_finds_inputs_that_cannot_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

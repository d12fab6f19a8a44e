/* What glTF files say of cameras, samplers, unlit materials and variants, and what is reported as left out. */
#include "rendering.h"

#include <stdio.h>

#define GLTF TEST_DATA "/gltf/"

static Scene *import_members(const char *members) {
    char text[2000];
    snprintf(text, sizeof text, "{'asset': {'version': '2.0'}, %s}", members);
    return must_import(sample_file("members.gltf", text));
}

static void cameras_keep_their_planes_and_their_shape(void **) {
    assert_true(shot_mean((Shot){.path = GLTF "znear.gltf", .environment = "0,0,0"}).x == 0);
    Scene *scene = must_import(GLTF "znear.gltf");
    assert_true(scene->cameras.at[0].camera.near_clip == 5 && scene->cameras.at[0].camera.far_clip == 0);
    assert_true(scene->film_aspect == 0);
    scene_free(scene);
    scene = import_members("'nodes': [{'camera': 0}, {'camera': 1}], 'cameras': ["
                           "{'type': 'orthographic', 'orthographic': {'xmag': 3, 'ymag': 2, 'znear': 0, 'zfar': 7}},"
                           "{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 1, 'aspectRatio': 2}}]");
    assert_true(scene->film_aspect == 1.5f && scene->cameras.at[0].camera.far_clip == 7);
    assert_true(has_warning(scene, "cameras[1]: Its aspectRatio"));
    scene_free(scene);

    LookdevError error;
    LookdevContext *context = NULL;
    LookdevPixels pixels = {};
    assert_ok(lookdev_open(&(LookdevOptions){.path = GLTF "aspect.gltf", .device = LOOKDEV_DEVICE_CPU}, &context,
                           &error) == LOOKDEV_OK &&
                  lookdev_set(context, "quality.qualityProfile", "reference_still", &error) == LOOKDEV_OK &&
                  lookdev_set(context, "view.debugView", "base_color", &error) == LOOKDEV_OK &&
                  lookdev_render(context, 1, &error) == LOOKDEV_OK &&
                  lookdev_read_pixels(context, LOOKDEV_PIXELS_LINEAR, &pixels, &error) == LOOKDEV_OK,
              &error);
    assert_true(pixels.width == 270 && pixels.height == 540);
    lookdev_free(pixels.data);
    lookdev_close(context);
}

static void the_min_filter_decides_on_mipmaps(void **) {
    const struct {
        int filter;
        bool no_mipmaps, nearest;
    } cases[] = {{9728, true, true}, {9729, true, false}, {9984, false, false}, {9987, false, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char members[400];
        snprintf(members, sizeof members,
                 "'images': [{'uri': 'colour.png'}], 'samplers': [{'minFilter': %d}], "
                 "'textures': [{'source': 0, 'sampler': 0}], 'materials': [{'emissiveTexture': {'index': 0}}]",
                 cases[i].filter);
        Scene *scene = import_members(members);
        const TextureBinding *binding = &scene->materials.at[0].textures[SLOT_EMISSIVE];
        assert_true(binding->no_mipmaps == cases[i].no_mipmaps && binding->nearest == cases[i].nearest);
        scene_free(scene);
    }
}

static void an_unlit_material_is_only_its_base_colour(void **) {
    assert_near(shot_mean((Shot){.path = GLTF "unlit.gltf", .distance = SQUARE_DISTANCE, .environment = "1,1,1"}).x,
                0.2, 1e-3);
    Scene *scene = must_import(GLTF "unlit.gltf");
    const SceneMaterial *material = &scene->materials.at[0];
    assert_true(material->kind == MATERIAL_UNLIT && material->base_color[0] == 0.2f && material->emissive[0] == 0);
    assert_int_equal(scene->warnings.count, 0);
    scene_free(scene);
}

static void a_variant_has_the_tangents_that_it_would_have_alone(void **) {
    Scene *alone = must_import(GLTF "var0.gltf"), *varied = must_import(GLTF "var1.gltf");
    const Mesh *expected = &alone->meshes.at[0], *mesh = &varied->meshes.at[0];
    assert_true(mesh->tangents && mesh->vertex_count == expected->vertex_count && mesh->parts.at[0].material == 0);
    assert_near(abs(mesh->tangents[0][1]), 1, 1e-6); /* the second set's u runs along y */
    assert_memory_equal(mesh->tangents, expected->tangents, mesh->vertex_count * sizeof *mesh->tangents);
    scene_free(alone);
    scene_free(varied);
}

static void what_is_passed_over_is_named(void **) {
    Scene *scene = import_members(
        "'extras': {'anything': 1}, 'techniques': [], 'textures': [{}], 'nodes': [{'extensions': {'MSFT_lod': {}}}],"
        "'meshes': [{'primitives': [{'attributes': {'COLOR_1': 0, '_HEAT': 0}, 'targets': [{'TEXCOORD_0': 0}]}]}],"
        "'materials': [{'alphaMode': 'blend', 'emissiveTexture': {'index': 0}, 'roughnessFactor': 0.5, 'extensions': "
        "{'KHR_materials_sheen': {'intensityFactor': 1, 'sheenRoughnessFactor': 1}}}]");
    const char *const names[] = {"techniques", "MSFT_lod",        "COLOR_1",         "_HEAT",      "TEXCOORD_0",
                                 "\"blend\"",  "roughnessFactor", "intensityFactor", "textures[0]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_warning(scene, names[i]);
    assert_false(has_warning(scene, "anything") || has_warning(scene, "sheenRoughnessFactor"));
    scene_free(scene);
}

/* The dome of dome.gltf, with one value changed. */
static bool is_shut_out(const char *object_path, const char *key, const char *value) {
    json_t *root = json_load_file(GLTF "dome.gltf", 0, NULL);
    json_object_set_new((json_t *)member(root, object_path), key, json_loads(value, JSON_DECODE_ANY, NULL));
    assert_int_equal(json_dump_file(root, scratch_path("dome.gltf"), 0), 0);
    json_decref(root);
    Scene *scene = must_import(scratch_path("dome.gltf"));
    bool warned = has_warning(scene, "No light seems to reach the camera: instance 0");
    scene_free(scene);
    return warned;
}

static void a_dome_that_shuts_out_all_light_is_named(void **) {
    assert_true(is_shut_out("nodes.0", "name", "\"Sky\""));
    assert_true(is_shut_out("nodes.2", "camera", "null"));
    assert_false(is_shut_out("nodes.0", "translation", "[0, 0, -100]"));
    assert_false(is_shut_out("materials.0", "alphaMode", "\"BLEND\""));
    assert_false(is_shut_out("materials.0", "emissiveFactor", "[1, 1, 1]"));
    assert_false(is_shut_out("materials.1", "emissiveFactor", "[1, 1, 1]"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cameras_keep_their_planes_and_their_shape),
        cmocka_unit_test(the_min_filter_decides_on_mipmaps),
        cmocka_unit_test(an_unlit_material_is_only_its_base_colour),
        cmocka_unit_test(a_variant_has_the_tangents_that_it_would_have_alone),
        cmocka_unit_test(what_is_passed_over_is_named),
        cmocka_unit_test(a_dome_that_shuts_out_all_light_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The readers are tested against other programs, so what they read back judges the writers. */
#include "support.h"

#include "export/export.h"
#include "import/import.h"
#include "scene/shapes.h"

#include <string.h>

static const vec4 TEXEL = {51.0f / 255, 102.0f / 255, 153.0f / 255, 1};

/* A mirrored box, whose roughness and metallic come from channels that are not glTF's. */
static Scene *make_scene(void) {
    Error error;
    Scene *scene = scene_create(&error);
    SceneMaterial material = material_default();
    material.name = "1 <odd> & name";
    material.roughness = 0.4f, material.metallic = 0.9f, material.anisotropy = 0.6f, material.clearcoat = 0.7f;
    material.emissive[0] = 8, material.conductor = true;
    TextureBinding binding = {.image = 0, .channel = 2, .scale = {2, 3}, .rotation = 0.5f, .offset = {0.1f, 0.2f}};
    material.textures[SLOT_ROUGHNESS] = material.textures[SLOT_METALLIC] = binding;
    material.textures[SLOT_METALLIC].channel = 0;
    Image image;
    Mesh mesh;
    assert_ok(scene && image_create(&image, 1, 1, PIXEL_RGBA8, &error), &error);
    image_set_pixel(&image, 0, TEXEL);
    assert_ok(scene_add_image(scene, "map", &image, &error) && scene_add_material(scene, material, &error) &&
                  shape_box(&mesh, 0, &error) &&
                  scene_add_object(scene, "box", &mesh,
                                   transform_compose(vec3(1, 2, 3), vec4(0, 0, 0, 1), vec3(-2, 4, 6)), &error) &&
                  scene_add_camera(scene, "eye",
                                   (Camera){.position = {1, 2, -3}, .yaw = 0.3f, .pitch = -0.2f, .fov_degrees = 40},
                                   &error),
              &error);
    return scene;
}

static f32 slot_value(const Scene *scene, u32 slot) {
    TextureBinding binding = scene->materials.at[0].textures[slot];
    return image_pixel(&scene->images.at[binding.image].image, 0)[binding.channel];
}

static Scene *round_trip(const char *name, Scene *(*import)(const char *, ImportOptions, Error *)) {
    Error error;
    Warnings warnings = {};
    Scene *scene = make_scene();
    assert_ok(export_scene(scene, scratch_path(name), NULL, &warnings, &error), &error);
    assert_true(warnings.count == 1 && strstr(warnings.at[0], "complex index"));
    warnings_free(&warnings);
    scene_free(scene);
    scene = import(scratch_path(name), (ImportOptions){}, &error);
    assert_ok(scene, &error);
    const SceneMaterial *material = scene->materials.at;
    TextureBinding binding = material->textures[SLOT_METALLIC];
    assert_near(material->metallic * slot_value(scene, SLOT_METALLIC), 0.9 * TEXEL.x, 1e-5);
    assert_near(material->roughness * slot_value(scene, SLOT_ROUGHNESS), 0.4 * TEXEL.z, 1e-5);
    assert_near(length(vec3(binding.scale[1], binding.rotation, binding.offset[1]) - vec3(3, 0.5f, 0.2f)), 0, 1e-5);
    assert_near(material->emissive[0] * material->emissive[3], 8, 1e-5);
    assert_near(material->clearcoat, 0.7, 1e-6);
    return scene;
}

static void a_glb_holds_the_scene(void **) {
    Scene *scene = round_trip("a.glb", import_scene);
    assert_near(length(scene_bounds(scene).high - vec3(2, 4, 6)), 0, 1e-6);
    assert_near(scene->cameras.at[0].camera.yaw, 0.3, 1e-5);
    assert_string_equal(scene->materials.at[0].name, "1 <odd> & name");
    scene_free(scene);
}

static void a_materialx_document_holds_the_materials(void **) {
    scene_free(round_trip("a & b.mtlx", import_materials));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_glb_holds_the_scene),
                                       cmocka_unit_test(a_materialx_document_holds_the_materials)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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
    /* OpenPBR states the root mean square of the two alphas, which are 0.16 and 0.4624. */
    double roughness = material->model == MODEL_OPENPBR ? 0.588207 : 0.4;
    assert_near(material->roughness * slot_value(scene, SLOT_ROUGHNESS), roughness * TEXEL.z, 1e-5);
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

/* Every input that glTF lacks is away from its initial value, and one has a texture. */
static SceneMaterial openpbr_material(void) {
    SceneMaterial material = material_default();
    material.model = MODEL_OPENPBR;
#define SET_COLOR(member, ...) vec3_store(material.member, vec3(0.2f, 0.3f, 0.4f));
#define SET_NUMBER(member, ...) material.member = 0.35f;
    OPENPBR_PARAMETERS(SET_COLOR, SET_NUMBER)
    vec3_store(material.specular_color, vec3_load(material.metal_edge_color));
    vec3_store(material.attenuation_color, vec3(0.5f));
    vec3_store(material.transmission_color, vec3(1));
    material.coat_rotation = 0;
    material.metallic = material.transmission = material.clearcoat = material.anisotropy = material.roughness = 0.25f;
    material.specular = material.clearcoat_ior = 1.75f;
    material.thickness = material.attenuation_distance = 1;
    material.textures[SLOT_SUBSURFACE_COLOR].image = 0;
    return material;
}

static void both_formats_hold_every_input_of_openpbr(void **) {
    for (int is_glb = 0; is_glb < 2; is_glb++) {
        Error error;
        Warnings warnings = {};
        Scene *scene = make_scene();
        SceneMaterial wanted = openpbr_material();
        wanted.name = scene->materials.at[0].name, wanted.source_id = scene->materials.at[0].source_id;
        scene->materials.at[0] = wanted;
        const char *path = scratch_path(is_glb ? "b.glb" : "b.mtlx");
        assert_ok(export_scene(scene, path, NULL, &warnings, &error), &error);
        assert_int_equal(warnings.count, is_glb); /* that other programs ignore the extension */
        warnings_free(&warnings);
        scene_free(scene);
        scene = (is_glb ? import_scene : import_materials)(path, (ImportOptions){}, &error);
        assert_ok(scene, &error);
        const SceneMaterial *read = scene->materials.at;
#define SAME_COLOR(member, ...) assert_near(length(vec3_load(read->member) - vec3_load(wanted.member)), 0, 1e-5);
#define SAME_NUMBER(member, ...) assert_near(read->member, wanted.member, 1e-5);
        OPENPBR_PARAMETERS(SAME_COLOR, SAME_NUMBER)
        SAME_COLOR(base_color)
        SAME_COLOR(specular_color)
        SAME_NUMBER(specular)
        SAME_NUMBER(anisotropy)
        SAME_NUMBER(clearcoat_ior)
        assert_int_equal(read->model, MODEL_OPENPBR);
        if (scene->warnings.count) fail_msg("%s", scene->warnings.at[0]);
        assert_near(slot_value(scene, SLOT_SUBSURFACE_COLOR), TEXEL.x, 1e-5);
        scene_free(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_glb_holds_the_scene),
                                       cmocka_unit_test(both_formats_hold_every_input_of_openpbr),
                                       cmocka_unit_test(a_materialx_document_holds_the_materials)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Finding texture maps, and telling their purpose from their content. */
#include "scenes.h"

static void obj_is_left_handed_and_finds_a_texture_of_another_machine(void **) {
    Scene *scene = must_import(sample_path("sample.obj"));
    const Mesh *mesh = &scene->meshes.at[0];
    const SceneMaterial *paint = &scene->materials.at[mesh->parts.at[0].material];
    assert_vector(triangle_front(mesh, 0), 0, 0, -1, 0);
    assert_vector(vec3_load(mesh->positions[2]), 0, 1, -1, 0);
    assert_near(mesh->uvs[0][2][1], 0.25, 0);
    assert_near(paint->roughness, 0.5, 1e-6);
    assert_true(paint->base_color[0] == 1 && paint->alpha_mode == ALPHA_MASK && !scene->warnings.count);
    assert_non_null(scene->images.at[paint->textures[SLOT_BASE_COLOR].image].image.pixels);
    scene_free(scene);
}

static void obj_and_mtl_survive_marks_line_ends_and_letter_case(void **) {
    sample_file("Maps/my paint.mtl", "\xef\xbb\xbfnewmtl Red é\r\nKd 0.5 0 0\r\nmap_Kd gone.png\r\n");
    Scene *scene = must_import(sample_file("Saved.OBJ",
                                           "\xef\xbb\xbfmtllib maps\\My Paint.MTL\r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\n"
                                           "usemtl Red é\r\nf 1 2 3"));
    assert_vector(vec3_load(scene->materials.at[scene->meshes.at[0].parts.at[0].material].base_color), 0.5f, 0, 0, 0);
    assert_true(has_warning(scene, "gone.png"));
    scene_free(scene);
}

static void a_bistro_specular_map_holds_occlusion_roughness_and_metallic(void **) {
    sample_file("bistro.mtl",
                "newmtl Chair\nmap_Kd Chair_BaseColor.dds\nmap_Ks Chair_Specular.dds\nnorm Chair_Normal.dds\n");
    Scene *scene =
        must_import(sample_file("bistro.obj", "mtllib bistro.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Chair\nf 1 2 3\n"));
    const SceneMaterial *chair = &scene->materials.at[scene->meshes.at[0].parts.at[0].material];
    assert_true(chair->packed_orm && chair->normal_flip_y && chair->textures[SLOT_SPECULAR_COLOR].image == NONE);
    assert_true(chair->textures[SLOT_ROUGHNESS].channel == 1 && chair->textures[SLOT_METALLIC].channel == 2);
    scene_free(scene);
}

static void the_direction_of_green_is_told_from_the_slopes(void **) {
    enum { SIDE = 16 };
    sample_file("dome.mtl", "newmtl Dome\nmap_bump dome.png\n");
    const char *path = sample_file("dome.obj", "mtllib dome.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Dome\nf 1 2 3\n");
    for (int down = 0; down < 2; down++) {
        Error error;
        u32 texels[SIDE][SIDE];
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                vec2 slope = vec2(f32(x), f32(y)) / 8.0f - 1.0f; /* of a Gaussian hill, with y running down */
                slope *= exp(-3 * dot(slope, slope)) * vec2(1, down ? 1 : -1);
                texels[y][x] = packUnorm4x8(vec4(normalize(vec3(slope, 1)) * 0.5f + 0.5f, 1));
            }
        assert_ok(image_write(sample_path("dome.png"), &(Image){SIDE, SIDE, PIXEL_RGBA8, 1, texels}, &error), &error);
        Scene *scene = must_import(path);
        const SceneMaterial *dome = &scene->materials.at[scene->meshes.at[0].parts.at[0].material];
        assert_true(dome->textures[SLOT_NORMAL].image == 0 && dome->normal_flip_y == down);
        scene_free(scene);
    }
}

static void a_normal_map_of_two_channels_gets_its_third(void **) {
    Error error;
    uint8_t texels[] = {128, 128, 0, 255, 204, 128, 0, 255}; /* upright, and leaning by (0.6, 0, 0.8) */
    assert_ok(image_write(sample_path("two.png"), &(Image){2, 1, PIXEL_RGBA8, 1, texels}, &error), &error);
    sample_file("two.mtl", "newmtl Two\nnorm two.png\n");
    Scene *scene =
        must_import(sample_file("two.obj", "mtllib two.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Two\nf 1 2 3\n"));
    const uint8_t *read = scene->images.at[0].image.pixels;
    assert_near(read[2] / 127.5 - 1, 1, 0.005);
    assert_near(read[6] / 127.5 - 1, 0.8, 0.005);
    scene_free(scene);
}

static void a_material_that_no_library_defines_is_named(void **) {
    sample_file("short.mtl", "newmtl  Dark red \r\nKd 0.2 0 0\r\n");
    Scene *scene = must_import(sample_file(
        "short.obj", "mtllib short.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Dark red\nf 1 2 3\nusemtl Lost\nf 3 2 1\n"));
    assert_true(has_warning(scene, "\"Lost\"") && scene->warnings.count == 1);
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_is_left_handed_and_finds_a_texture_of_another_machine),
        cmocka_unit_test(obj_and_mtl_survive_marks_line_ends_and_letter_case),
        cmocka_unit_test(a_bistro_specular_map_holds_occlusion_roughness_and_metallic),
        cmocka_unit_test(the_direction_of_green_is_told_from_the_slopes),
        cmocka_unit_test(a_normal_map_of_two_channels_gets_its_third),
        cmocka_unit_test(a_material_that_no_library_defines_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "rendering.h"

#include <stdio.h>
#include <string.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static Scene *import_obj(const char *text) { return must_import(sample_file("case.obj", text)); }

/* A square of side 2 with one material, "m", which is the scene's second. */
static Scene *import_mtl(const char *statements) {
    char text[1000];
    snprintf(text, sizeof text, "newmtl m\n%s\n", statements);
    sample_file("square.mtl", text);
    return must_import(sample_file("square.obj", "mtllib square.mtl\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n"
                                                 "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"));
}

static void each_way_to_write_a_square_gives_two_triangles(void **) {
    const char *paths[] = {
        TEST_DATA "/obj/dot.obj",
        TEST_DATA "/obj/indent.obj",
        sample_file("ends.obj", "v 0 0 0\rv 1 0 0\r\nv 1 1 0\n\n\tv\t0 1 0 \rf 1 2 \\\r\n 3 4\x1a"),
        sample_file("ahead.obj", "f 1 2 3 4 # a square\nv 0 0 0 1\nv +1. 0 0\nv 1e0 10E-1 0 #corner\nv 0 1 -0"),
        sample_file("behind.obj", "# C:\\models\\\n" TRIANGLE "v 1 1 0\nvt 0\nvn 0 0 1\nf -4/-1/-1 -3//1 -1/1 -2/0/\n"),
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Scene *scene = must_import(paths[i]);
        assert_int_equal(count_triangles(scene), 2);
        assert_near(scene_area(scene), 1, 1e-6);
        scene_free(scene);
    }
}

static void faults_are_named_with_their_line(void **) {
    assert_refused(TEST_DATA "/obj/utf16.obj", ERROR_FORMAT, "UTF-16");
    assert_refused(sample_file("a.obj", "\nv 0,5 1 0\n"), ERROR_FORMAT,
                   "a.obj:2: \"0,5\" is not a number. Write decimals");
    assert_refused(sample_file("a.obj", "v 1 2\n"), ERROR_FORMAT, "a.obj:1: The line has 2 numbers");
    assert_refused(sample_file("a.obj", TRIANGLE "f 1 2 x\n"), ERROR_FORMAT, "a.obj:4: \"x\" is not the corner");
    assert_refused(sample_file("a.obj", TRIANGLE "f 0 1 2\n"), ERROR_FORMAT, "a.obj:4: The index 0");
    assert_refused(sample_file("a.obj", TRIANGLE "vt 0 0\nf 1/1 2/2 3/1\n"), ERROR_FORMAT, "a.obj:5: The index 2");
    sample_file("comma.mtl", "newmtl m\nKd 0,5 0,5 0,5\n");
    assert_refused(sample_file("a.obj", "mtllib comma.mtl\n"), ERROR_FORMAT, "comma.mtl:2: \"0,5\"");
}

static void survey_coordinates_keep_their_precision(void **) {
    Scene *scene = must_import(TEST_DATA "/obj/utm.obj");
    const Mesh *ball = &scene->meshes.at[0];
    for (u32 i = 0; i < ball->vertex_count; i++)
        assert_near(length(vec3_load(ball->positions[i]) - vec3(0, 100, 0)), 1, 1e-4);
    assert_true(has_warning(scene, "500000 0 4500000 is the origin"));
    scene_free(scene);
    scene = import_obj("v 500 0 0\nv 501 0 0\nv 500 1 0\nf 1 2 3\n");
    assert_true(scene->meshes.at[0].positions[0][0] == 500 && !scene->warnings.count);
    scene_free(scene);
}

static void smoothing_groups_give_normals(void **) {
    Scene *scene = import_obj(TRIANGLE "v 0 0 1\ns 1\nf 1 2 3\nf 1 3 4\ng flat\ns off\nf 1 2 3\nf 1 3 4\n");
    assert_vector(vec3_load(scene->meshes.at[0].normals[0]), sqrt(0.5f), 0, -sqrt(0.5f), 1e-6);
    assert_null(scene->meshes.at[1].normals);
    scene_free(scene);
}

static void vertex_colours_are_read_in_each_form(void **) {
    const char *forms[] = {"v 0 0 0 1 0.7373 0\nv 1 0 0 0 0 0\nv 0 1 0\nf 1 2 3\n",
                           "v 0 0 0 255 188 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n",
                           TRIANGLE "#MRGB ffffbc00ff000000\n#MRGB ff000000\nf 1 2 3\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Scene *scene = import_obj(forms[i]);
        assert_vector(vec3_load(scene->meshes.at[0].colors[0]) * vec3_load(scene->materials.at[0].base_color), 1,
                      0.503f, 0, 1e-3);
        scene_free(scene);
    }
}

static void materials_and_instances_have_the_names_and_numbers_that_projects_hold(void **) {
    sample_file("one.mtl", "newmtl A\nnewmtl B #2\n");
    sample_file("two words.mtl", "newmtl C\n");
    Scene *scene = import_obj("mtllib one.mtl two words.mtl\n" TRIANGLE
                              "usemtl C\nf 1 2 3\no my cube\nf 1 2 3\nusemtl B #2\nf 1 2 3\n"
                              "g left arm\nf 1 2 3\ng left arm\nf 1 2 3\n");
    const char *materials[] = {"DefaultMaterial", "A", "B #2", "C"},
               *instances[] = {"defaultobject", "my", "my", "left arm"};
    const u32 used[] = {3, 3, 2, 2};
    assert_true(scene->materials.count == 4 && scene->instances.count == 4 && !scene->warnings.count);
    assert_string_equal(scene->materials.at[2].source_id, "assimp:material/2");
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(scene->materials.at[i].name, materials[i]);
        assert_string_equal(scene->instances.at[i].name, instances[i]);
        assert_int_equal(scene->meshes.at[i].parts.at[0].material, used[i]);
    }
    scene_free(scene);
}

static void what_is_not_read_is_named_once(void **) {
    Scene *scene = import_obj(TRIANGLE "f 1 2 3\nl 1 2\nl 2 3\np 1\nsurf 0 1\nusemap wood\nf 1 2\n");
    const char *words[] = {"case.obj:5: \"l\"", "\"p\"", "\"surf\" is ignored: free-form", "\"usemap\"",
                           "fewer than three"};
    assert_warnings(scene, words, COUNT_OF(words));
    scene_free(scene);
    scene = import_mtl(
        "Ka 1 1 1\nKd spectral a.rfl\nd -halo 1\nTf .5 .5 .5\nsharpness 9\ndecal colour.png\nmap_Ka colour.png\n"
        "refl -type sphere colour.png\nmap_Kd -t 1 1 -mm 0.1 1 -boost 2 -cc on -new 3 colour.png");
    const char *more[] = {"\"Ka\"",     "\"spectral\"", "\"-halo\"", "\"Tf\"", "square.mtl:6: \"sharpness\"",
                          "\"decal\"",  "\"map_Ka\"",   "\"refl\"",  "\"-t\"", "\"-mm\"",
                          "\"-boost\"", "\"-cc\"",      "\"-new\""};
    assert_warnings(scene, more, COUNT_OF(more));
    scene_free(scene);
}

static void map_options_are_read_before_and_after_the_name(void **) {
    Scene *scene = import_mtl("map_Kd -clamp on -o 0.5 -s 2 3 \"colour.png\"\nmap_Pr -imfchan g colour.png # "
                              "packed\nnorm colour.png -bm 0.25");
    const SceneMaterial *material = &scene->materials.at[1];
    const TextureBinding *color = &material->textures[SLOT_BASE_COLOR];
    assert_true(color->wrap[1] == WRAP_CLAMP && color->offset[0] == 0.5f && color->offset[1] == -2 &&
                color->scale[1] == 3);
    assert_true(material->textures[SLOT_ROUGHNESS].channel == 1 && material->normal_strength == 0.25f);
    assert_true(scene->images.count == 1 && !scene->warnings.count);
    scene_free(scene);
}

static void a_height_map_is_a_hundredth_as_high_as_it_is_wide(void **) {
    Error error;
    uint8_t grey[] = {90, 90, 90, 255};
    assert_ok(image_write(sample_path("heights.png"), &(Image){1, 1, PIXEL_RGBA8, 1, grey}, &error), &error);
    Scene *scene = import_mtl("bump -bm 3 -s 4 4 heights.png");
    assert_int_equal(scene->materials.at[1].textures[SLOT_BUMP].image, 0);
    assert_near(scene->materials.at[1].bump_scale, 3 * 0.01 * 2 / 4, 1e-6);
    scene_free(scene);
}

static void factors_have_the_meaning_of_their_model(void **) {
    static const struct {
        const char *statements;
        f32 red, alpha, metallic, transmission, ior;
    } cases[] = {{"kd .25", 0.25f, 1, 0, 0, 1.5f},
                 {"Kd xyz 0.4752 0.5 0.5445", 0.5f, 1, 0, 0, 1.5f},
                 {"Tr 0.25", 0.6f, 0.75f, 0, 0, 1.5f},
                 {"d 1\nTr 0.25", 0.6f, 1, 0, 0, 1.5f},
                 {"illum 4\nTf 1 1 1\nNi 1", 0.6f, 1, 0, 0, 1.5f},
                 {"illum 5\nKd 0 0 0\nKs .9 .9 .9", 0.9f, 1, 1, 0, 1.5f},
                 {"illum 7\nTf .8 1 1\nNi 1.33\nd 0.1", 0.8f, 1, 0, 1, 1.33f}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene *scene = import_mtl(cases[i].statements);
        const SceneMaterial *m = &scene->materials.at[1];
        assert_vector(vec3(m->base_color[0], m->base_color[3], m->metallic), cases[i].red, cases[i].alpha,
                      cases[i].metallic, 1e-3);
        assert_true(m->transmission == cases[i].transmission && m->ior == cases[i].ior);
        scene_free(scene);
    }
}

static void the_pictures_show_tiling_strength_opacity_and_coat(void **) {
    assert_vector(square_pixel(TEST_DATA "/obj/opt_s.obj", "base_color", 12, 4), 0.013f, 0.578f, 0.013f, 0.01);
    assert_vector(square_pixel(TEST_DATA "/obj/opt_s2.obj", "base_color", 12, 4), 0.013f, 0.578f, 0.013f, 0.01);
    assert_vector(square_pixel(TEST_DATA "/obj/tr1.obj", "base_color", 8, 8), 0.578f, 0.013f, 0.013f, 0.01);
    assert_near(square_pixel(TEST_DATA "/obj/bm.obj", "world_normal", 16, 16).x, 0.15, 0.01);
    assert_near(square_pixel(TEST_DATA "/obj/coat.obj", "clearcoat", 16, 16).x, 1, 1e-6);
}

/* Allocations are counted by the countdown to one that fails. */
static long count_allocations(int object_count) {
    enum { PLENTY = 1 << 30 };
    FILE *file = fopen(sample_path("many.obj"), "w");
    assert_non_null(file);
    for (int i = 0; i < object_count; i++) fprintf(file, "o part%d\n" TRIANGLE "f -3 -2 -1\n", i);
    assert_int_equal(fclose(file), 0);
    memory_inject_failure(PLENTY);
    Scene *scene = must_import(sample_path("many.obj"));
    long count = PLENTY - memory_inject_failure(-1);
    assert_int_equal(scene->instances.count, object_count);
    for (int i = 0; i < object_count; i++) assert_int_equal(scene->meshes.at[i].vertex_count, 3);
    scene_free(scene);
    return count;
}

static void work_grows_with_the_number_of_objects(void **) {
    assert_true(count_allocations(40000) <= 4 * count_allocations(10000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_write_a_square_gives_two_triangles),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(survey_coordinates_keep_their_precision),
        cmocka_unit_test(smoothing_groups_give_normals),
        cmocka_unit_test(vertex_colours_are_read_in_each_form),
        cmocka_unit_test(materials_and_instances_have_the_names_and_numbers_that_projects_hold),
        cmocka_unit_test(what_is_not_read_is_named_once),
        cmocka_unit_test(map_options_are_read_before_and_after_the_name),
        cmocka_unit_test(a_height_map_is_a_hundredth_as_high_as_it_is_wide),
        cmocka_unit_test(factors_have_the_meaning_of_their_model),
        cmocka_unit_test(the_pictures_show_tiling_strength_opacity_and_coat),
        cmocka_unit_test(work_grows_with_the_number_of_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

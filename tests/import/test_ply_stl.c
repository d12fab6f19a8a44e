#include "rendering.h"

#include <string.h>

#define SQUARE(vertex_properties, rest)                                                                                \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double "                  \
    "z\n" vertex_properties rest "end_header\n"
#define CORNERS "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
#define FACES(count) "element face " #count "\nproperty list uchar int vertex_indices\n"
#define RGB(type, prefix)                                                                                              \
    "property " type " " prefix "red\nproperty " type " " prefix "green\nproperty " type " " prefix "blue\n"
#define FACET "facet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 2 0 0\n  vertex 0 1 0\n endloop\nendfacet\n"

static Scene *import_ply(const char *text) { return must_import(sample_file("case.ply", text)); }

static const char *binary_file(const char *name, const void *data, size_t size) {
    Error error;
    assert_ok(file_write(sample_path(name), data, size, &error), &error);
    return sample_path(name);
}

static void the_last_line_needs_no_end(void **) {
    const char *paths[] = {TEST_DATA "/ply/tri.ply", TEST_DATA "/ply/tri_no_final_newline.ply"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Scene *scene = must_import(paths[i]);
        assert_near(scene_area(scene), 3.375, 1e-6);
        assert_true(scene->meshes.at[0].vertex_count == 3 && !scene->warnings.count);
        assert_string_equal(scene->materials.at[0].name, "Material 0");
        scene_free(scene);
    }
}

static void meshlab_keeps_uvs_and_textures_in_the_faces(void **) {
    assert_vector(square_pixel(TEST_DATA "/ply/wedge.ply", "base_color", 20, 20), 0.013f, 0.578f, 0.013f, 0.01);
    Scene *scene = import_ply(SQUARE("comment TextureFile gone.png\ncomment TextureFile colour.png\n",
                                     FACES(2) "property list uchar float texcoord\nproperty int texnumber\n") CORNERS
                              "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 0 0 1 1 0 1 0\n");
    assert_true(scene->meshes.count == 2 && scene->materials.at[1].textures[SLOT_BASE_COLOR].image == 1);
    assert_vector(vec3_load(scene->meshes.at[1].positions[1]), 1, 0, 0, 0);
    scene_free(scene);
}

static void colours_are_srgb_wherever_they_are_kept(void **) {
    const char *forms[] = {
        SQUARE(RGB("uchar", ""), FACES(1)) "0 0 0 255 188 0\n1 0 0 0 0 0\n1 1 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n",
        SQUARE(RGB("ushort", "diffuse_"),
               FACES(1)) "0 0 0 65535 48316 0\n1 0 0 0 0 0\n1 1 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n",
        SQUARE("", FACES(1) RGB("float", "")) CORNERS "3 0 1 2 1 0.7373 0\n",
        SQUARE("", FACES(1) "property int material_index\nelement material 2\n" RGB("uchar", "diffuse_")) CORNERS
        "3 0 1 2 1\n0 0 0\n255 188 0\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Scene *scene = import_ply(forms[i]);
        const Mesh *mesh = &scene->meshes.at[0];
        vec3 color = vec3_load(scene->materials.at[mesh->parts.at[0].material].base_color);
        assert_vector(color * (mesh->colors ? vec3_load(mesh->colors[0]) : vec3(1)), 1, 0.503f, 0, 1e-3);
        scene_free(scene);
    }
}

static void strips_keep_one_front(void **) {
    Scene *scene = import_ply(SQUARE("", "element tristrips 1\nproperty list int int vertex_indices\n") CORNERS
                              "8 0 1 3 2 -1 0 1 2\n");
    assert_int_equal(count_triangles(scene), 3);
    for (u32 i = 0; i < 3; i++) assert_vector(triangle_front(&scene->meshes.at[0], i), 0, 0, -1, 0);
    scene_free(scene);
}

static void a_survey_keeps_its_precision(void **) {
    Scene *scene =
        import_ply(SQUARE("", FACES(1)) "4500000.01 0 0\n4500000.02 0 0\n4500000.02 1 0\n4500000.01 1 0\n4 0 1 2 3\n");
    assert_near(scene_area(scene), 0.01, 1e-7);
    scene_free(scene);
}

static void what_a_ply_file_holds_besides_is_named(void **) {
    Scene *scene = import_ply(SQUARE(
        "property float quality\nproperty uchar alpha\n",
        "units mm\nelement edge 1\nproperty int a\n") "0 0 0 1 9\n1 0 0 1 9\n1 1 0 1 9 7\n0 1 0 1 9\n1\n1 2 3\n");
    const char *words[] = {"\"vertex\" are ignored: quality",
                           "\"edge\"",
                           "\"alpha\"",
                           "more values",
                           "Data after",
                           "point cloud",
                           "\"units\"",
                           "no triangles"};
    assert_warnings(scene, words, COUNT_OF(words));
    scene_free(scene);
    assert_refused(sample_file("a.ply", SQUARE("", "") "0 0,5 0\n"), ERROR_FORMAT, "vertex 0: \"0,5\"");
}

static void each_solid_of_a_text_stl_is_an_object(void **) {
    Scene *scene = must_import(sample_file("case.STL", "\xef\xbb\xbfsolid left part\r\n" FACET
                                                       "endsolid\nSOLID right\n" FACET FACET "endsolid right"));
    assert_true(scene->instances.count == 2 && count_triangles(scene) == 3 && !scene->warnings.count);
    assert_string_equal(scene->instances.at[0].name, "left part");
    assert_vector(triangle_front(&scene->meshes.at[0], 0), 0, 0, -1, 0);
    scene_free(scene);
    assert_refused(sample_file("a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\n"), ERROR_FORMAT, "cut short");
    assert_refused(sample_file("a.stl", "solid\nfacet\nouter loop\nvertex 0 0,5 0\n"), ERROR_FORMAT,
                   "a.stl:4: \"0,5\"");
}

static void a_binary_stl_may_say_solid_and_have_colours(void **) {
    static const struct {
        const char *header;
        uint16_t bits;
        f32 color[3];
    } cases[] = {{"solid by VisCAM", 0x801f, {0, 0, 1}},
                 {"COLOR=\xff\xff\x01\xff", 0x001f, {1, 0, 0}},
                 {"COLOR=\xff\xff\x01\xff", 0x8000, {1, 1, 0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t file[134] = {[80] = 1};
        memcpy(file, cases[i].header, strlen(cases[i].header) + 1);
        memcpy(file + 96, (f32[]){0, 0, 0, 2, 0, 0, 0, 1, 0}, 36);
        memcpy(file + 132, &cases[i].bits, 2);
        Scene *scene = must_import(binary_file("case.stl", file, sizeof file));
        assert_near(scene_area(scene), 1, 0);
        assert_near(length(vec3_load(scene->meshes.at[0].colors[0]) - vec3_load(cases[i].color)), 0, 1e-3);
        scene_free(scene);
        assert_refused(binary_file("case.stl", file, sizeof file - 1), ERROR_FORMAT, "cut short");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_line_needs_no_end),
        cmocka_unit_test(meshlab_keeps_uvs_and_textures_in_the_faces),
        cmocka_unit_test(colours_are_srgb_wherever_they_are_kept),
        cmocka_unit_test(strips_keep_one_front),
        cmocka_unit_test(a_survey_keeps_its_precision),
        cmocka_unit_test(what_a_ply_file_holds_besides_is_named),
        cmocka_unit_test(each_solid_of_a_text_stl_is_an_object),
        cmocka_unit_test(a_binary_stl_may_say_solid_and_have_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

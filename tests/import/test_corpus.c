/* Real files, against their published counts and against Blender. */
#include "scenes.h"

#include "scene/animation.h"

static void real_files_have_their_published_triangle_counts(void **) {
    static const struct {
        const char *name;
        size_t triangles;
    } files[] = {
        {"bench/sponza/sponza.gltf", 262205},
        {"gltf/DreamApartment/dream-apartment.glb", 177934},
        {"gltf/SimpleInstancing/glTF-Binary/SimpleInstancing.glb", 1500},
        {"gltf/ClearcoatWicker-WebP/ClearcoatWicker.gltf", 3072},
        {"gltf/Box With Spaces/glTF/Box With Spaces.gltf", 12},
        {"gltf/Unicode❤♻Test/glTF/Unicode❤♻Test.gltf", 2},
        {"pbrt/coffee/scene-v4.pbrt", 235271},
        {"formats/bistro-vespa/bistro-vespa.fbx", 37092},
        {"formats/obj-ply/Wuson.ply", 3732},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = must_import(corpus_path(files[i].name));
        assert_int_equal(count_triangles(scene), files[i].triangles);
        assert_false(has_warning(scene, "left out"));
        scene_free(scene);
    }
}

static void embedded_textures_and_windows_paths_are_found(void **) {
    const char *names[] = {"formats/fbx/box.FBX", "formats/spider/spider.fbx", "formats/spider/spider.obj"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Scene *scene = must_import(corpus_path(names[i]));
        assert_true(scene->images.count && !has_warning(scene, "texture"));
        scene_free(scene);
    }
}

static void a_buried_camera_or_a_sheet_seen_edge_on_gets_an_overview(void **) {
    const char *names[] = {"formats/spider/spider.fbx", "formats/obj-ply/concave_polygon.obj",
                           "formats/fbx/animation_with_skeleton.fbx"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Scene *scene = must_import(corpus_path(names[i]));
        assert_string_equal(scene->cameras.at[0].name, i < 2 ? "Overview" : "Camera");
        scene_free(scene);
    }
}

static void draco_gives_the_vertices_of_the_plain_file(void **) {
    Error error;
    Scene *plain = must_import(corpus_path("gltf/RiggedFigure/glTF-Binary/RiggedFigure.glb"));
    Scene *packed = must_import(corpus_path("gltf/RiggedFigure/glTF-Draco/RiggedFigure.gltf"));
    assert_ok(scene_pose(plain, 0, 0.6f, NULL, &error) && scene_pose(packed, 0, 0.6f, NULL, &error), &error);
    for (u32 i = 0; i < plain->meshes.at[0].vertex_count; i++)
        assert_near(distance_to_a_vertex(packed, vec3_load(plain->meshes.at[0].positions[i])), 0, 1e-3);
    scene_free(plain);
    scene_free(packed);
}

static void poses_hold_the_vertices_that_blender_gives(void **) {
    /* Printed by bench/peers/poses.py, with Blender 5.0.1. */
    static const struct {
        const char *name, *animation;
        struct {
            double seconds, points[3][3];
        } poses[3];
    } cases[] = {
        {"gltf/Fox/glTF-Binary/Fox.glb",
         "Survey",
         {{0.25, {{-6.4045, 33.01, 7.7669}, {-19.4117, 55.8938, -53.7163}, {-0.3736, 54.5325, -48.6572}}},
          {1.5, {{-6.4045, 32.3555, 7.7669}, {14.0709, 57.8298, -56.5319}, {12.5321, 54.6423, -37.1059}}},
          {3.0, {{-6.4045, 31.6549, 7.7669}, {-11.7713, 59.9532, -58.1673}, {4.5437, 56.4363, -47.6152}}}}},
        {"gltf/Fox/glTF-Binary/Fox.glb",
         "Run",
         {{0.125, {{-6.4045, 24.2551, 5.5317}, {0, 58.9879, -63.7042}, {9.988, 52.9125, -47.7911}}},
          {0.5, {{-6.4045, 29.9539, 12.5254}, {-0.0001, 47.432, -60.6329}, {9.9879, 44.102, -43.9282}}},
          {1.0, {{-6.4045, 28.8506, 16.3881}, {0, 55.1401, -56.7105}, {9.988, 47.2299, -41.6252}}}}},
        {"gltf/RiggedFigure/glTF-Binary/RiggedFigure.glb",
         "all",
         {{0.0, {{-0.2061, 0.8649, 0.0954}, {0.0204, 0.6044, 0.0912}, {-0.0389, 0, -0.0427}}},
          {0.05, {{-0.2125, 0.8684, 0.0948}, {0.0204, 0.6044, 0.0912}, {-0.0389, 0, -0.0427}}},
          {1.25, {{-0.3237, 1.0016, 0.0747}, {0.0204, 0.6044, 0.0912}, {-0.0389, 0, -0.0427}}}}},
        {"gltf/AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb",
         "all",
         {{0.7, {{1, -1, -0.2299}, {1, -1, -0.2299}, {-1, -1, -0.2299}}},
          {2.1, {{1, -1, 0.3694}, {1, -1, 0.3694}, {-1, -1, 0.3694}}},
          {3.4, {{1, -1, -1}, {1, -1, -1}, {-1, -1, -1}}}}},
        {"gltf/InterpolationTest/glTF-Binary/InterpolationTest.glb",
         "all",
         {{0.25, {{1, -1, 1}, {-1, 4.3564, -1}, {1, 5.6652, -1}}},
          {0.75, {{0.5, -0.5, 0.5}, {0, 4.7706, -1}, {1, 9, -1}}},
          {1.25, {{0.5, -0.5, 0.5}, {1.4142, 3.3564, -1}, {1, 5, -1}}}}},
        {"formats/fbx/animation_with_skeleton.fbx",
         "all",
         {{0.125, {{-3339.13, 66.3098, -66.3101}, {1716.89, 91.6666, -0.0026}, {-1535.66, -108.045, -0.002}}},
          {0.375, {{-3339.13, 66.3098, -66.3101}, {1716.89, 91.6666, -0.0026}, {-1486.08, -169.311, -0.002}}},
          {0.75, {{-3339.13, 66.3098, -66.3101}, {1716.89, 91.6666, -0.0026}, {-1471.51, -179.502, -0.002}}}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        u32 animation = NONE;
        Scene *scene = must_import(corpus_path(cases[i].name));
        assert_ok(scene_find_animation(scene, cases[i].animation, &animation, &error), &error);
        for (int pose = 0; pose < 3; pose++) {
            assert_ok(scene_pose(scene, animation, f32(cases[i].poses[pose].seconds), NULL, &error), &error);
            for (int point = 0; point < 3; point++)
                assert_near(distance_to_a_vertex(scene, vec3_from_numbers(cases[i].poses[pose].points[point])), 0,
                            5e-4);
        }
        scene_free(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_files_have_their_published_triangle_counts),
        cmocka_unit_test(embedded_textures_and_windows_paths_are_found),
        cmocka_unit_test(a_buried_camera_or_a_sheet_seen_edge_on_gets_an_overview),
        cmocka_unit_test(draco_gives_the_vertices_of_the_plain_file),
        cmocka_unit_test(poses_hold_the_vertices_that_blender_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "rendering.h"

#include "scene/animation.h"

#include <stdio.h>

#define FEATURES TEST_DATA "/fbx/features.fbx"

/* The instances of features.fbx. The door is listed last because it has a pivot. */
enum { COPY, COLLIDER, FLAG, PILLOW, DOOR };

static vec3 world_vertex(const Scene *scene, u32 instance, u32 vertex) {
    const SceneInstance *placed = &scene->instances.at[instance];
    return transform_point(placed->to_world, vec3_load(scene->meshes.at[placed->mesh].positions[vertex]));
}

static void pose(Scene *scene, f32 seconds) {
    Error error;
    assert_ok(scene_pose(scene, 0, seconds, NULL, &error), &error);
}

static void blenders_metal_shape_key_and_tiling_are_read(void **) {
    Scene *scene = must_import(TEST_DATA "/fbx/metal.fbx");
    assert_near(scene->materials.at[0].metallic, 1, 0);
    scene_free(scene);
    scene = must_import(TEST_DATA "/fbx/shape.fbx");
    assert_near(scene_bounds(scene).low.x, -25, 1e-4);
    assert_near(scene_bounds(scene).high.x, 25, 1e-4);
    scene_free(scene);
    Shot tiles = {.path = TEST_DATA "/fbx/tile.fbx", .view = "base_color", .distance = 100 * SQUARE_DISTANCE};
    assert_near(average(shot_mean(tiles)), 0.205, 0.005);
}

static void faults_name_their_cause(void **) {
    assert_refused(TEST_DATA "/fbx/old.fbx", ERROR_UNSUPPORTED,
                   "version 6.1, and only version 7 is read. Export it again");
    assert_refused(sample_file("a.fbx", "Objects: {\n Model: 1.5.2\n}"), ERROR_FORMAT, "line 2: ");
    assert_refused(sample_file("a.fbx", "Objects: { Model: 1 }"), ERROR_FORMAT, "cut short");
    Error error;
    Bytes whole;
    assert_ok(file_read(TEST_DATA "/fbx/metal.fbx", NULL, SIZE_MAX, &whole, &error), &error);
    assert_ok(file_write(sample_path("half.fbx"), whole.at, whole.size / 2, &error), &error);
    assert_refused(sample_path("half.fbx"), ERROR_FORMAT, "cut short");
    free(whole.at);
}

static void models_have_pivots_materials_and_visibility_of_their_own(void **) {
    Scene *scene = must_import(FEATURES);
    assert_string_equal(scene->instances.at[DOOR].name, "Door");
    assert_vector(world_vertex(scene, DOOR, 0), 2, -2, -1, 1e-5);
    assert_true(scene->instances.at[COLLIDER].mesh == scene->instances.at[DOOR].mesh);
    assert_near(transform_determinant(scene->instances.at[COLLIDER].to_world), 0, 0);
    u32 material = scene->meshes.at[scene->instances.at[COPY].mesh].parts.at[0].material;
    assert_string_equal(scene->materials.at[material].name, "Steel");
    scene_free(scene);
}

static void phong_and_standard_surface_are_read_with_their_maps(void **) {
    Scene *scene = must_import(FEATURES);
    const SceneMaterial *plaster = material_named(scene, "Plaster"), *steel = material_named(scene, "Steel");
    assert_vector(vec3_load(plaster->base_color), 0.5f, 0.25f, 0, 0);
    assert_true(plaster->base_color[3] == 0.75f && plaster->metallic == 0);
    assert_true(scene->images.at[plaster->textures[SLOT_BUMP].image].embedded);
    assert_near(plaster->bump_scale, 3 * 0.01 * 2 / 4, 1e-6);
    const TextureBinding *roughness = &steel->textures[SLOT_ROUGHNESS];
    assert_true(steel->metallic == 0.75f && steel->roughness == 1 && steel->base_color[0] == 0.5f);
    assert_true(roughness->uv_set == 1 && roughness->wrap[0] == WRAP_REPEAT && roughness->wrap[1] == WRAP_CLAMP);
    scene_free(scene);
}

static void a_camera_faces_its_target_and_a_light_shines_down(void **) {
    Scene *scene = must_import(FEATURES);
    const Camera *camera = &scene->cameras.at[0].camera;
    const SceneLight *light = &scene->lights.at[0];
    assert_vector(camera_axes(camera).forward, 0, 0, 1, 1e-5);
    assert_vector(vec3(camera->fov_degrees, camera->near_clip, camera->roll), 35, 0.5f, 0, 1e-4);
    assert_vector(vec3_load(light->direction), 0, -1, 0, 1e-6);
    assert_vector(vec3(light->intensity, light->outer_angle, light->color[0]), 2 * PI, PI / 6, 1, 1e-4);
    assert_true(scene->has_own_lighting);
    scene_free(scene);
}

static void curves_are_cubic_stepped_and_turn_the_long_way(void **) {
    Scene *scene = must_import(FEATURES);
    assert_near(scene_animation_duration(scene, 0), 2, 0);
    pose(scene, 0.5f);
    assert_near(world_vertex(scene, COPY, 0).x, 13, 1e-4); /* Hermite's midpoint: 12 + (8 - 0) / 8 */
    assert_vector(world_vertex(scene, DOOR, 0), 4, 0, -1, 1e-4);
    pose(scene, 1.99f);
    assert_near(world_vertex(scene, COPY, 0).x, 14, 0);
    pose(scene, 2);
    assert_near(world_vertex(scene, COPY, 0).x, 20, 0);
    scene_free(scene);
}

static void a_blend_shape_passes_through_its_in_between_before_the_skin(void **) {
    Scene *scene = must_import(FEATURES);
    assert_vector(world_vertex(scene, FLAG, 0), 0, 5, -5, 1e-5);
    pose(scene, 0.5f);
    assert_vector(world_vertex(scene, FLAG, 0), 0, 5, -2, 1e-5);
    pose(scene, 1);
    const Mesh *flag = &scene->meshes.at[scene->instances.at[FLAG].mesh];
    assert_near(dot(vec3_load(flag->normals[0]), triangle_front(flag, 0)), 1, 1e-5);
    scene_free(scene);
}

static void subdivision_rounds_a_corner_unless_it_is_creased(void **) {
    Scene *scene = must_import(FEATURES);
    const Mesh *pillow = &scene->meshes.at[scene->instances.at[PILLOW].mesh];
    f32 nearest = INFINITY, farthest = 0;
    for (u32 i = 0; i < pillow->vertex_count; i++) {
        nearest = min(nearest, pillow->positions[i][0] + pillow->positions[i][1]);
        farthest = max(farthest, pillow->positions[i][0] + pillow->positions[i][1]);
        assert_vector(vec3_load(pillow->colors[i]), 1, 0, 0, 1e-5);
    }
    assert_true(pillow->triangle_count == 8 && nearest == 2 && farthest == 16);
    scene_free(scene);
}

static void what_is_not_read_is_named(void **) {
    Scene *scene = must_import(FEATURES);
    const char *words[] = {"LayerElementHole", "NurbsSurface",    "Constraint",   "\"Collider\" is hidden",
                           "\"AmbientColor\"", "Maya|subsurface", "\"Intensity\""};
    assert_warnings(scene, words, COUNT_OF(words));
    scene_free(scene);
}

static void a_survey_keeps_its_precision_in_vertices_and_in_nodes(void **) {
    Scene *scene = must_import(sample_file(
        "far.fbx",
        "Objects: { Model: 1, 'a', 'Mesh' { } Model: 2, 'b', 'Mesh' { Properties70: { P: 'Lcl "
        "Translation','','','',4500000.03,0,0 } }\n"
        "Geometry: 3, '', 'Mesh' { Vertices: 4500000.01,0,0,4500001,0,0,4500001,1,0 PolygonVertexIndex: 0,1,-3 }\n"
        "Geometry: 4, '', 'Mesh' { Vertices: 0,0,0,1,0,0,1,1,0 PolygonVertexIndex: 0,1,-3 } }\n"
        "Connections: { C: 'OO',1,0 C: 'OO',2,0 C: 'OO',3,1 C: 'OO',4,2 }"));
    assert_near(world_vertex(scene, 1, 0).x - world_vertex(scene, 0, 0).x, 0.02, 1e-6);
    scene_free(scene);
}

/* Each OBJ file is the authoring program's own export. */
static void maya_and_motionbuilder_files_have_the_vertices_of_their_exports(void **) {
    static const char *const files[][2] = {{"maya_dual_quaternion", "7500_ascii"},
                                           {"maya_post_rotate_order", "7500_binary"},
                                           {"maya_rotation_order", "7500_binary"},
                                           {"maya_subsurf_cube_crease", "7500_ascii"},
                                           {"motionbuilder_sausage_rrss", "7700_binary"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char name[100];
        snprintf(name, sizeof name, "formats/ufbx/%s_%s.fbx", files[i][0], files[i][1]);
        Scene *scene = must_import(corpus_path(name));
        snprintf(name, sizeof name, "formats/ufbx/%s.obj", files[i][0]);
        Scene *reference = must_import(corpus_path(name));
        assert_int_equal(count_triangles(scene), count_triangles(reference));
        for (u32 instance = 0; instance < reference->instances.count; instance++)
            for (u32 vertex = 0; vertex < reference->meshes.at[instance].vertex_count; vertex++)
                assert_near(distance_to_a_vertex(scene, world_vertex(reference, instance, vertex)), 0, 1e-5);
        scene_free(scene);
        scene_free(reference);
    }
    Scene *scene = must_import(corpus_path("formats/ufbx/maya_audio_7700_binary.fbx"));
    assert_true(count_triangles(scene) == 12 && has_warning(scene, "Audio"));
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blenders_metal_shape_key_and_tiling_are_read),
        cmocka_unit_test(faults_name_their_cause),
        cmocka_unit_test(models_have_pivots_materials_and_visibility_of_their_own),
        cmocka_unit_test(phong_and_standard_surface_are_read_with_their_maps),
        cmocka_unit_test(a_camera_faces_its_target_and_a_light_shines_down),
        cmocka_unit_test(curves_are_cubic_stepped_and_turn_the_long_way),
        cmocka_unit_test(a_blend_shape_passes_through_its_in_between_before_the_skin),
        cmocka_unit_test(subdivision_rounds_a_corner_unless_it_is_creased),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(a_survey_keeps_its_precision_in_vertices_and_in_nodes),
        cmocka_unit_test(maya_and_motionbuilder_files_have_the_vertices_of_their_exports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

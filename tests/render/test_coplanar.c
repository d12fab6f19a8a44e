/* Faces that overlap in one plane have one winner, whichever ray looks and whichever tracer answers. */
#include "studio.h"

#include "import/import.h"

enum { SIZE = 16, SAMPLES = 8 };

static Error error;

/* A frame in which scenes are built about the plane z = 0. */
typedef struct {
    vec3 origin, x, y, z;
} Pose;

static Pose pose_at(vec3 origin, vec3 facing) {
    vec3 z = normalize(facing), x = normalize(cross(vec3(0, 1, 0), z));
    return (Pose){origin, x, cross(z, x), z};
}

static Pose tilted(void) { return pose_at(vec3(0.3f, -1.7f, 2.9f), vec3(0.4f, 0.3f, -0.8f)); }
static vec3 at(Pose pose, f32 x, f32 y, f32 z) { return pose.origin + pose.x * x + pose.y * y + pose.z * z; }

/* It faces +z, or -z if its size is negative. */
static u32 add_square(Studio *studio, SceneMaterial material, Pose pose, f32 x, f32 size) {
    return add_quad(studio, material, at(pose, x, 0, 0), pose.x * size, pose.y * abs(size));
}

static u32 add_copy(Studio *studio, u32 instance, vec3 offset) {
    SceneInstance copy = studio->scene->instances.at[instance];
    Transform m = copy.to_world;
    m.x.w += offset.x, m.y.w += offset.y, m.z.w += offset.z;
    assert_ok(scene_add_instance(studio->scene, NULL, copy.mesh, m, &error), &error);
    return (u32)studio->scene->instances.count - 1;
}

static void add_sun(Studio *studio, vec3 toward) {
    SceneLight sun = {.type = LIGHT_DIRECTIONAL, .intensity = PI};
    vec3_store(sun.direction, -toward);
    add_light(studio, sun);
}

static SceneMaterial with_alpha(SceneMaterial material, AlphaMode mode, f32 alpha) {
    material.alpha_mode = mode;
    material.base_color[3] = alpha;
    return material;
}

static void assert_uniform(const Image *image, f32 expected) {
    for (u32 i = 0; i < SIZE * SIZE; i++) assert_near(cell_mean(image, SIZE, i % SIZE, i / SIZE), expected, 0.01);
}

static void assert_shows(Studio *studio, f32 expected) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Image image = studio_still(studio, all_tracers[i], SAMPLES);
        assert_uniform(&image, expected);
        image_free(&image);
    }
}

/* Looks obliquely at a piece of the plane that is about `size` wide, from the side of `distance`. */
static void look_at_plane(Studio *studio, Pose pose, f32 distance, f32 size) {
    look(studio, at(pose, 0.3f * distance, 0.2f * distance, distance), pose.origin, 30 * size / abs(distance));
}

static Studio open_sample(const char *name) {
    Studio studio = studio_open(SIZE, SIZE);
    scene_free(studio.scene);
    assert_ok(studio.scene = import_scene(data_path(name), (ImportOptions){}, &error), &error);
    return studio;
}

static void a_mirror_shows_the_face_that_is_turned_to_it(void **) {
    Studio studio = open_sample("light/back-to-back.gltf");
    look(&studio, vec3(0, 0, -2.4142f), vec3(0.0f), 40);
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Image image = studio_still(&studio, all_tracers[i], SAMPLES);
        for (u32 j = 0; j < SIZE * SIZE; j++)
            assert_near(length(pixel_of(&image, j % SIZE, j / SIZE).xyz - vec3(1, 0, 0)), 0, 0.01);
        image_free(&image);
    }
    studio_close(&studio);
}

static void a_masked_decal_looks_as_if_it_stood_off_its_wall(void **) {
    Studio studio = open_sample("light/decal.gltf");
    set_environment(&studio, 1);
    look(&studio, vec3(0.7f, 0.5f, -2.4f), vec3(0.0f), 45);
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        studio.scene->instances.at[1].to_world.z.w = -1e-3f;
        Image apart = studio_still(&studio, all_tracers[i], 32);
        studio.scene->instances.at[1].to_world.z.w = 0;
        Image flush = studio_still(&studio, all_tracers[i], 32);
        assert_near(worst_cell(&flush, &apart, 4), 0, 0.02);
        image_free(&apart);
        image_free(&flush);
    }
    studio_close(&studio);
}

static void the_smaller_face_wins_in_any_plane(void **) {
    const struct {
        Pose pose;
        f32 wall, decal, distance;
    } cases[] = {{pose_at(vec3(0.0f), vec3(0, 0, 1)), 3, 1, 50},
                 {tilted(), 3, 1, 2},
                 {tilted(), 200, 0.02f, 0.1f},
                 {pose_at(vec3(4000, -900, 7000), vec3(-0.5f, 0.6f, 0.3f)), 10, 2, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Studio studio = studio_open(SIZE, SIZE);
        add_square(&studio, glowing(1), cases[i].pose, 0, cases[i].decal);
        add_square(&studio, glowing(0.25f), cases[i].pose, 0.1f, cases[i].wall);
        look_at_plane(&studio, cases[i].pose, cases[i].distance, cases[i].decal * 0.5f);
        assert_shows(&studio, 1);
        studio_close(&studio);
    }
}

static void masks_lie_on_top_and_then_later_faces(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    look_at_plane(&studio, tilted(), 2, 0.5f);
    for (u32 i = 1; i <= 3; i++) add_square(&studio, glowing(0.1f * (f32)i), tilted(), 0.01f * (f32)i, 1);
    assert_shows(&studio, 0.3f);
    add_square(&studio, with_alpha(glowing(1), ALPHA_MASK, 1), tilted(), 0, 4);
    add_square(&studio, glowing(0.5f), tilted(), 0, 0.8f);
    assert_shows(&studio, 1);
    studio_close(&studio);
}

static void each_side_of_a_double_sided_pair_wins_from_its_front(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    SceneMaterial front = glowing(1), back = glowing(0.5f);
    front.double_sided = back.double_sided = true;
    add_square(&studio, front, tilted(), 0, 2);
    add_square(&studio, back, tilted(), 0, -2);
    look_at_plane(&studio, tilted(), 2, 1);
    assert_shows(&studio, 1);
    look_at_plane(&studio, tilted(), -2, 1);
    assert_shows(&studio, 0.5f);
    studio_close(&studio);
}

/* Gives the instance's mesh each of its triangles again, on the same vertices. */
static Mesh *double_triangles(Studio *studio, u32 instance, bool reversed) {
    Mesh *mesh = &studio->scene->meshes.at[studio->scene->instances.at[instance].mesh];
    u32 count = mesh->triangle_count;
    uint32_t (*triangles)[3];
    assert_ok(ALLOCATE(triangles, 2 * (size_t)count, &error), &error);
    for (u32 i = 0; i < 2 * count; i++)
        for (u32 j = 0; j < 3; j++) triangles[i][j] = mesh->triangles[i % count][i >= count && reversed ? 2 - j : j];
    free(mesh->triangles);
    mesh->triangles = triangles;
    mesh->parts.at[0].triangle_count = mesh->triangle_count = 2 * count;
    return mesh;
}

static void faces_that_share_their_vertices_part_too(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    double_triangles(&studio, add_square(&studio, glowing(1), tilted(), 0, 2), true);
    for (int side = -1; side <= 1; side += 2) {
        look_at_plane(&studio, tilted(), 2 * (f32)side, 1);
        assert_shows(&studio, 1);
    }
    studio_close(&studio);
}

static void a_curved_decal_covers_its_base_in_every_instance(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    u32 ball = add_ball(&studio, glowing(0.25f), vec3(0.0f), 1, 8);
    Mesh *mesh = double_triangles(&studio, ball, false);
    u32 half = mesh->parts.at[0].triangle_count /= 2, decal = add_material(&studio, glowing(1));
    assert_ok(ARRAY_PUSH(&mesh->parts, &error, (MeshPart){half, half, decal}), &error);
    for (u32 i = 1; i <= 3; i++) add_copy(&studio, ball, vec3(300 * (f32)i, 0, 0));
    for (u32 i = 0; i <= 3; i += 2) {
        look(&studio, vec3(300 * (f32)i + 1, 2, 3), vec3(300 * (f32)i, 0, 0), 18);
        assert_shows(&studio, 1);
    }
    studio_close(&studio);
}

static void a_decal_follows_a_mesh_that_moves_and_deforms(void **) {
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++) {
        Studio studio = studio_open(SIZE, SIZE);
        Scene *scene = studio.scene;
        add_square(&studio, glowing(1), tilted(), 0, 1);
        add_square(&studio, glowing(0.25f), tilted(), 0, 3);
        for (u32 j = 0; j < 2; j++) scene->instances.at[j].moves = scene->meshes.at[j].deforms = true;
        studio.request.samples = studio.request.sample_limit = SAMPLES;
        studio_start(&studio, all_tracers[i]);
        Pose pose = tilted();
        pose.origin.y += 1;
        for (u32 j = 0; j < 2; j++) { /* half a turn, after which the first offsets would point backward */
            mesh_transform(&scene->meshes.at[j], (Transform){{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}});
            scene->instances.at[j].to_world.y.w += 1;
            renderer_invalidate(studio.renderer, CHANGED_VERTICES, j);
            renderer_invalidate(studio.renderer, CHANGED_TRANSFORM, j);
        }
        look_at_plane(&studio, pose, -2, 0.5f);
        studio_frames(&studio, 1);
        Image image = studio_read(&studio, LAYER_BEAUTY);
        assert_uniform(&image, 1);
        image_free(&image);
        studio_close(&studio);
    }
}

static void instances_of_one_mesh_lie_in_order(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    add_square(&studio, matte(1), tilted(), 1.5f, 4);
    /* It goes from black on the left to white on the right, and the copy's right end covers its left end. */
    Mesh *mesh = &studio.scene->meshes.at[0];
    assert_ok(ALLOCATE(mesh->colors, mesh->vertex_count, &error), &error);
    for (u32 i = 0; i < mesh->vertex_count; i++)
        vec3_store(mesh->colors[i], vec3(mesh->positions[i][0] > 0 ? 1.0f : 0.0f));
    add_copy(&studio, 0, tilted().x * -3);
    /* Lavapipe loses one of two instances, however far apart, if the static batch is empty. */
    add_square(&studio, matte(1), tilted(), 9, 1);
    add_sun(&studio, tilted().z);
    look_at_plane(&studio, tilted(), 2, 0.02f);
    assert_shows(&studio, 0.875f);
    studio_close(&studio);
}

static void no_layer_shadows_another(void **) {
    const struct {
        SceneMaterial decal;
        f32 size, albedo;
    } cases[] = {{matte(0.8f), 1, 0.8f}, {matte(0.8f), -1, 0.4f}, {with_alpha(matte(0.8f), ALPHA_MASK, 0), 1, 0.4f}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Studio studio = studio_open(SIZE, SIZE);
        add_square(&studio, matte(0.4f), tilted(), 0, 3);
        add_square(&studio, cases[i].decal, tilted(), 0, cases[i].size);
        add_sun(&studio, tilted().z * 0.6f + tilted().x * 0.8f);
        look_at_plane(&studio, tilted(), 2, 0.5f);
        assert_shows(&studio, cases[i].albedo * 0.6f);
        studio_close(&studio);
    }
}

static void a_blended_decal_mixes_with_its_wall(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    add_square(&studio, matte(0.8f), tilted(), 0, 3);
    add_square(&studio, with_alpha(matte(0.2f), ALPHA_BLEND, 0.5f), tilted(), 0, 1);
    add_sun(&studio, tilted().z);
    look_at_plane(&studio, tilted(), 2, 0.5f);
    for (size_t i = 0; i < COUNT_OF(all_tracers); i++)
        assert_near(studio_still_mean(&studio, all_tracers[i], 32), 0.5, 0.015);
    studio_close(&studio);
}

static void a_light_set_into_a_ceiling_shines(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    add_square(&studio, matte(0), tilted(), 0, 5);
    SceneLight light = {.type = LIGHT_RECTANGLE, .intensity = 1, .size = {1, 1}};
    vec3_store(light.position, tilted().origin);
    vec3_store(light.direction, tilted().z);
    add_light(&studio, light);
    look_at_plane(&studio, tilted(), 2, 0.5f);
    assert_shows(&studio, 1);
    studio_close(&studio);
}

/* The lid is a patch of its own, and lies on a plane so large that it is lifted by a wide step. */
static void a_lifted_box_stays_closed(void **) {
    Studio studio = studio_open(SIZE, SIZE);
    add_box(&studio, with_alpha(matte(0), ALPHA_MASK, 1), vec3(0, -0.5f, 0), vec3(1.0f));
    add_floor(&studio, with_alpha(matte(0), ALPHA_MASK, 0), 2e4f);
    set_environment(&studio, 1);
    look(&studio, vec3(0.3f, -0.02f, 0.3f), vec3(0.5f, 0.01f, 0.5f), 20);
    assert_shows(&studio, 0);
    studio_close(&studio);
}

/* Some 10^10 pairs of triangles overlap, which is far more than the search may look at. */
static void a_heap_of_coincident_faces_loads(void **) {
    Studio studio = studio_open(1, 1);
    u32 square = add_square(&studio, glowing(1), tilted(), 0, 2);
    for (u32 i = 0; i < 5; i++) double_triangles(&studio, square, false);
    for (u32 i = 0; i < 2000; i++) add_copy(&studio, square, tilted().x * (1e-4f * (f32)i));
    look_at_plane(&studio, tilted(), 2, 1);
    assert_near(studio_still_mean(&studio, TRACER_EMBREE, 1), 1, 0.01);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mirror_shows_the_face_that_is_turned_to_it),
        cmocka_unit_test(a_masked_decal_looks_as_if_it_stood_off_its_wall),
        cmocka_unit_test(the_smaller_face_wins_in_any_plane),
        cmocka_unit_test(masks_lie_on_top_and_then_later_faces),
        cmocka_unit_test(each_side_of_a_double_sided_pair_wins_from_its_front),
        cmocka_unit_test(faces_that_share_their_vertices_part_too),
        cmocka_unit_test(a_curved_decal_covers_its_base_in_every_instance),
        cmocka_unit_test(a_decal_follows_a_mesh_that_moves_and_deforms),
        cmocka_unit_test(instances_of_one_mesh_lie_in_order),
        cmocka_unit_test(no_layer_shadows_another),
        cmocka_unit_test(a_blended_decal_mixes_with_its_wall),
        cmocka_unit_test(a_light_set_into_a_ceiling_shines),
        cmocka_unit_test(a_lifted_box_stays_closed),
        cmocka_unit_test(a_heap_of_coincident_faces_loads),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}

/* Files that Blender wrote, against what Blender reads back from them. bench/peers/round_trip.py makes both. */
#include "scenes.h"

#include "scene/animation.h"

#include <stdio.h>
#include <string.h>

static constexpr f32 TOLERANCE = 2e-3f;

static vec3 vector_of(const json_t *array) {
    vec3 vector = vec3(0);
    for (size_t i = 0; i < json_array_size(array); i++) vector[i] = f32(json_number_value(json_array_get(array, i)));
    return vector;
}

static bool lacks_or_holds(const json_t *object, const char *key, vec3 value, f32 tolerance) {
    const json_t *expected = json_object_get(object, key);
    return !expected || length(vector_of(expected) - value) < tolerance;
}

/* Blender gives a mesh that lacks an attribute zeros or white where it joins it with one that has it. */
static bool is_corner(const Scene *scene, const SceneInstance *instance, u32 triangle, int k, const json_t *corner,
                      f32 size) {
    const Mesh *mesh = &scene->meshes.at[instance->mesh];
    u32 vertex = mesh->triangles[triangle][k], material = NONE;
    for (size_t i = 0; i < mesh->parts.count; i++)
        if (mesh->parts.at[i].first_triangle <= triangle) material = mesh->parts.at[i].material;
    vec3 normal = mesh->normals ? vec3_load(mesh->normals[vertex]) : triangle_front(mesh, triangle);
    Transform inverse;
    assert_true(transform_invert(instance->to_world, &inverse));
    const char *name = json_string_value(json_object_get(corner, "material"));
    return lacks_or_holds(corner, "position", transform_point(instance->to_world, vec3_load(mesh->positions[vertex])),
                          size * 1e-4f) &&
           lacks_or_holds(corner, "normal", normalize(transform_normal(inverse, normal)), 0.01f) &&
           lacks_or_holds(corner, "uv",
                          mesh->uvs[0] ? vec3(mesh->uvs[0][vertex][0], 1 - mesh->uvs[0][vertex][1], 0) : vec3(0),
                          TOLERANCE) &&
           lacks_or_holds(corner, "color", mesh->colors ? vec3_load(mesh->colors[vertex]) : vec3(1), 0.01f) &&
           (!name || strcmp(name, scene->materials.at[material].name) == 0);
}

static void check_pose(Scene *scene, const json_t *pose) {
    Error error;
    assert_ok(scene_pose(scene, ALL_ANIMATIONS, f32(number_at(pose, "seconds")), NULL, &error), &error);
    assert_int_equal(count_triangles(scene), (size_t)number_at(pose, "triangles"));
    assert_near(scene_area(scene) / number_at(pose, "area"), 1, TOLERANCE);
    Bounds bounds = scene_bounds(scene);
    size_t index;
    json_t *corner;
    json_array_foreach(member(pose, "corners"), index, corner) {
        bool found = false;
        for (const SceneInstance *instance = scene->instances.at;
             instance < scene->instances.at + scene->instances.count; instance++)
            for (u32 i = 0; i < 3 * scene->meshes.at[instance->mesh].triangle_count && !found; i++)
                found = is_corner(scene, instance, i / 3, (int)(i % 3), corner, length(bounds.high - bounds.low));
        if (!found)
            fail_msg("At %g seconds, no corner is %s", number_at(pose, "seconds"),
                     json_dumps(corner, JSON_REAL_PRECISION(6)));
    }
}

/* An input is a value, or a map with the place that it takes the UV (0.3, 0.6) to. */
static void check_input(const Scene *scene, const json_t *inputs, const char *key, vec3 value, TextureBinding map) {
    const json_t *input = member(inputs, key);
    if (json_is_object(input)) {
        if (map.image == NONE || !scene->images.at[map.image].image.pixels) fail_msg("%s has no map", key);
        vec2 uv = vec2(0.3f * map.scale[0], 0.4f * map.scale[1]), turn = vec2(cos(map.rotation), sin(map.rotation));
        value = vec3(dot(turn, uv) + map.offset[0], 1 - (turn.x * uv.y - turn.y * uv.x + map.offset[1]), 0);
        input = member(input, "uv");
    }
    vec3 expected = json_is_array(input) ? vector_of(input) : vec3(f32(json_number_value(input)));
    if (length(value - expected) > TOLERANCE)
        fail_msg("%s of %s is %g %g %g, not %g %g %g", key, text_at(inputs, "name"), value.x, value.y, value.z,
                 expected.x, expected.y, expected.z);
}

static TextureBinding either(TextureBinding first, TextureBinding second) {
    return first.image != NONE ? first : second;
}

static void check_material(const Scene *scene, const json_t *inputs) {
    const SceneMaterial *m = material_named(scene, text_at(inputs, "name"));
    const TextureBinding *maps = m->textures, none = {.image = NONE};
    check_input(scene, inputs, "Base Color", vec3_load(m->base_color), maps[SLOT_BASE_COLOR]);
    check_input(scene, inputs, "Alpha", vec3(m->base_color[3]), either(maps[SLOT_ALPHA], maps[SLOT_BASE_COLOR]));
    assert_int_equal(m->alpha_mode == ALPHA_OPAQUE, json_number_value(member(inputs, "Alpha")) == 1);
    check_input(scene, inputs, "Roughness", vec3(m->roughness), maps[SLOT_ROUGHNESS]);
    check_input(scene, inputs, "Metallic", vec3(m->metallic), maps[SLOT_METALLIC]);
    check_input(scene, inputs, "Specular", vec3_load(m->specular_color) * m->specular,
                either(maps[SLOT_SPECULAR], maps[SLOT_SPECULAR_COLOR]));
    check_input(scene, inputs, "IOR", vec3(m->ior), none);
    check_input(scene, inputs, "Transmission Weight", vec3(m->transmission), none);
    check_input(scene, inputs, "Coat Weight", vec3(m->clearcoat), none);
    if (m->clearcoat > 0) check_input(scene, inputs, "Coat Roughness", vec3(m->clearcoat_roughness), none);
    check_input(scene, inputs, "Sheen", vec3_load(m->sheen_color), none);
    check_input(scene, inputs, "Anisotropic", vec3(m->anisotropy), none);
    check_input(scene, inputs, "Anisotropic Rotation", vec3(m->anisotropy_rotation / (2 * PI)), none);
    check_input(scene, inputs, "Emission", vec3_load(m->emissive) * m->emissive[3], maps[SLOT_EMISSIVE]);
    check_input(scene, inputs, "Normal", vec3(0), maps[SLOT_NORMAL]);
    if (maps[SLOT_NORMAL].image != NONE)
        assert_near(m->normal_strength, number_at(inputs, "Normal.strength"), TOLERANCE);
}

static void check_camera(const Scene *scene, const json_t *expected) {
    const Camera *camera = &scene->cameras.at[0].camera;
    CameraAxes axes = camera_axes(camera);
    assert_true(lacks_or_holds(expected, "position", vec3_load(camera->position), 0.01f));
    assert_true(lacks_or_holds(expected, "forward", axes.forward, TOLERANCE) &&
                lacks_or_holds(expected, "up", axes.up, TOLERANCE));
    assert_near(camera->fov_degrees, number_at(expected, "fov"), 0.01);
}

static void check_light(const Scene *scene, const json_t *expected) {
    const SceneLight *light = scene->lights.at;
    while (strcmp(light->name, text_at(expected, "name")) != 0)
        assert_true(++light < scene->lights.at + scene->lights.count);
    vec3 intensity = vec3_load(light->color) * light->intensity;
    assert_true(lacks_or_holds(expected, "position", vec3_load(light->position), 0.01f));
    assert_true(lacks_or_holds(expected, "forward", vec3_load(light->direction), TOLERANCE));
    assert_near(length(intensity - vector_of(member(expected, "intensity"))) / length(intensity), 0, TOLERANCE);
    assert_int_equal(light->type == LIGHT_SPOT, json_object_get(expected, "cone") != NULL);
    if (light->type == LIGHT_SPOT) assert_near(light->outer_angle, number_at(expected, "cone"), TOLERANCE);
}

static void check_each(const Scene *scene, const json_t *list, void (*check)(const Scene *, const json_t *)) {
    for (size_t i = 0; i < json_array_size(list); i++) check(scene, json_array_get(list, i));
}

static void it_agrees_with_blender(void **state) {
    char path[1024];
    snprintf(path, sizeof path, TEST_DATA "/round_trip/%s", (const char *)*state);
    Scene *scene = must_import(path);
    snprintf(path, sizeof path, TEST_DATA "/round_trip/%s.json", (const char *)*state);
    json_t *expected = json_load_file(path, 0, NULL);
    assert_non_null(expected);
    check_each(scene, member(expected, "materials"), check_material);
    assert_int_equal(scene->lights.count, json_array_size(member(expected, "lights")));
    check_each(scene, member(expected, "lights"), check_light);
    assert_int_equal(scene->cameras.count, json_array_size(member(expected, "cameras")));
    check_each(scene, member(expected, "cameras"), check_camera);
    for (size_t i = 0; i < json_array_size(member(expected, "poses")); i++)
        check_pose(scene, json_array_get(member(expected, "poses"), i));
    /* In a PLY file, Blender gives the vertices that have no colour an alpha of 0. */
    assert_warnings(scene, (const char *[]){"\"alpha\""}, path_has_suffix(*state, ".ply"));
    json_decref(expected);
    scene_free(scene);
}

#define ROUND_TRIP(file) {.name = file, .test_func = it_agrees_with_blender, .initial_state = file}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROUND_TRIP("phong.obj"),       ROUND_TRIP("pbr.obj"),    ROUND_TRIP("binary.ply"),
        ROUND_TRIP("text.ply"),        ROUND_TRIP("binary.stl"), ROUND_TRIP("text.stl"),
        ROUND_TRIP("centimetres.fbx"), ROUND_TRIP("metres.fbx"), ROUND_TRIP("scene.glb"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

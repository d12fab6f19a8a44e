#include "scenes.h"

#include "samples.h"

#include <string.h>

const char *sample_path(const char *name) {
    Error error;
    if (!file_exists(scratch_path("sample.pbrt"))) assert_ok(samples_write(scratch_path("."), &error), &error);
    return scratch_path(name);
}

const char *sample_file(const char *name, const char *text) {
    Error error;
    char *copy = with_quotes(text_copy(text, &error));
    assert_ok(copy, &error);
    sample_path(name);
    const char *path = scratch_file(name, copy);
    free(copy);
    return path;
}

Scene *must_import(const char *path) {
    Error error;
    Scene *scene = import_scene(path, (ImportOptions){}, &error);
    assert_ok(scene, &error);
    return scene;
}

bool has_warning(const Scene *scene, const char *words) {
    for (size_t i = 0; i < scene->warnings.count; i++)
        if (strstr(scene->warnings.at[i], words)) return true;
    return false;
}

void assert_warning(const Scene *scene, const char *words) {
    if (!has_warning(scene, words)) fail_msg("No warning holds %s.", words);
}

vec3 triangle_front(const Mesh *mesh, u32 triangle) {
    const u32 *corners = mesh->triangles[triangle];
    vec3 first = vec3_load(mesh->positions[corners[0]]);
    return normalize(
        cross(vec3_load(mesh->positions[corners[1]]) - first, vec3_load(mesh->positions[corners[2]]) - first));
}

size_t count_triangles(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++)
        count += scene->meshes.at[scene->instances.at[i].mesh].triangle_count;
    return count;
}

f32 distance_to_a_vertex(const Scene *scene, vec3 point) {
    f32 nearest = INFINITY;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Mesh *mesh = &scene->meshes.at[scene->instances.at[i].mesh];
        for (u32 v = 0; v < mesh->vertex_count; v++)
            nearest =
                min(nearest,
                    length(transform_point(scene->instances.at[i].to_world, vec3_load(mesh->positions[v])) - point));
    }
    Bounds bounds = scene_bounds(scene);
    return nearest / length(bounds.high - bounds.low);
}

double scene_area(const Scene *scene) {
    double area = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Mesh *mesh = &scene->meshes.at[scene->instances.at[i].mesh];
        for (u32 t = 0; t < mesh->triangle_count; t++) {
            vec3 points[3];
            for (int k = 0; k < 3; k++)
                points[k] =
                    transform_point(scene->instances.at[i].to_world, vec3_load(mesh->positions[mesh->triangles[t][k]]));
            area += length(cross(points[1] - points[0], points[2] - points[0])) / 2;
        }
    }
    return area;
}

const SceneMaterial *material_named(const Scene *scene, const char *name) {
    size_t index = 0;
    while (strcmp(scene->materials.at[index].name, name) != 0) assert_true(++index < scene->materials.count);
    return &scene->materials.at[index];
}

void assert_warnings(const Scene *scene, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!has_warning(scene, words[i])) fail_msg("No warning holds %s", words[i]);
    assert_int_equal(scene->warnings.count, count);
}

void assert_refused(const char *path, ErrorId id, const char *words) {
    Error error = {};
    assert_null(import_scene(path, (ImportOptions){}, &error));
    assert_error(&error, id, words);
    assert_error(&error, id, path_name(path));
}

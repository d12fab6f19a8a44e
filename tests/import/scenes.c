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

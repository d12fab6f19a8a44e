/* Importing, for tests. Each scene is released with scene_free. */
#ifndef TESTS_IMPORT_SCENES_H
#define TESTS_IMPORT_SCENES_H

#include "support.h"

#include "import/import.h"

#define assert_vector(value, x, y, z, tolerance) assert_near(length((value) - vec3(x, y, z)), 0, tolerance)

/* A file in the folder of the samples, which are written on first use. */
const char *sample_path(const char *name);
/* Writes a file there, with quotes for apostrophes. */
const char *sample_file(const char *name, const char *text);
/* Fails the test unless it can be imported. */
Scene *must_import(const char *path);
bool has_warning(const Scene *scene, const char *words);
void assert_warning(const Scene *scene, const char *words);
/* The unit vector to the front of a triangle. */
vec3 triangle_front(const Mesh *mesh, u32 triangle);
size_t count_triangles(const Scene *scene);
/* As a share of the scene's diagonal. */
f32 distance_to_a_vertex(const Scene *scene, vec3 point);
double scene_area(const Scene *scene);
/* Fails the test if there is none. */
const SceneMaterial *material_named(const Scene *scene, const char *name);
/* There is a warning that holds each of the words, and no other. */
void assert_warnings(const Scene *scene, const char *const *words, size_t count);
/* The error names the file too. */
void assert_refused(const char *path, ErrorId id, const char *words);

#endif

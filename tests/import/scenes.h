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

#endif

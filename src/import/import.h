/* A file in, a scene out. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "scene/scene.h"

typedef struct {
    const Roots *roots; /* where the file, and all that it refers to, may lie; NULL for anywhere */
    /* May be NULL. Called from any thread, one call at a time, with 0 to 1; false cancels the import. */
    bool (*progress)(void *context, float fraction);
    void *context;
} ImportOptions;

/* glTF, GLB, USD, pbrt-v4, FBX, OBJ, PLY or STL, by suffix. Gives NULL on failure. Thread-safe. */
Scene *import_scene(const char *path, ImportOptions options, Error *error);
/* A MaterialX document, as a scene of only materials and their images. It has at least one material. */
Scene *import_materials(const char *path, ImportOptions options, Error *error);
/* The built-in preview scene: a material ball on a stage. */
Scene *import_preview_scene(Error *error);

#endif

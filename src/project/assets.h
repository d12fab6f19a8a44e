/* What a project reads from other files. Each is shared by counting references, and does not change once loaded. */
#ifndef PROJECT_ASSETS_H
#define PROJECT_ASSETS_H

#include "base/hash.h"
#include "base/inputs.h"
#include "import/import.h"
#include "project/table.h"

#include <stdatomic.h>

typedef struct {
    u32 part_count;          /* of all meshes */
    uint64_t triangle_count; /* with instances expanded */
    bool is_used;            /* by those, by one of the scene's variants, or by a mix */
    bool is_gap;             /* its model was deleted; the place stays, so that other materials keep their indices */
} MaterialUse;

static inline bool material_emits(const SceneMaterial *material) {
    return max_component(vec3_load(material->emissive)) * material->emissive[3] > 0;
}

/* A scene as it was imported, or an assembly of several: see project/sources.h. Only the pose of its rig and of its
 * deforming vertices changes, with the viewport. */
typedef struct SceneAsset {
    atomic_uint references;
    struct Assembly *assembly; /* NULL for an imported scene */
    Table *objects;            /* of an imported scene: the hierarchy that a new project of it starts with */
    char *path;                /* absolute; empty for a built-in scene */
    Scene *scene;
    Inputs inputs; /* the scene's files */
    bool is_blank; /* the empty scene that a session starts with */
    Bounds bounds;
    MaterialUse *material_uses;
    uint64_t vertex_count, triangle_count; /* of the meshes */
    uint64_t instanced_triangle_count;
    uint64_t fingerprint;         /* of the path and those counts */
    uint64_t files_stamp;         /* scene_asset_files_stamp when it was loaded */
    _Atomic f32 metered_exposure; /* in EV, for its own lights; NaN until a renderer has metered them */
    atomic_uint next_image;       /* the index for the next texture that an edit adds; none is used twice */
} SceneAsset;

/* What an assembly holds beside its scene, which borrows the vertices, pixels and names of its sources. */
typedef struct Assembly {
    SceneAsset *main; /* the scene that was opened */
    Table *sources;
    ARRAY(u32) next_copies;  /* for each mesh: the next one that shares its vertices and has other materials, or NONE */
} Assembly;

/* The scene that was opened. It alone is animated and metered, and numbers the images. */
static inline SceneAsset *asset_main(SceneAsset *asset) { return asset->assembly ? asset->assembly->main : asset; }

/* Takes the scene, which is NULL if it failed to load. */
SceneAsset *scene_asset_create(const char *path, Scene *scene, Error *error);
/* Fills in the counts and `material_uses`. */
bool scene_asset_count(SceneAsset *asset, Error *error);
/* `path` is absolute, or empty for the preview scene. */
SceneAsset *scene_asset_load(const char *path, ImportOptions options, Error *error);
SceneAsset *scene_asset_create_blank(Error *error);
SceneAsset *scene_asset_retain(SceneAsset *asset);
void scene_asset_release(SceneAsset *asset);
/* Changes when any file of the scene does. */
uint64_t scene_asset_files_stamp(const SceneAsset *asset);

/* A texture or an environment that an edit brings in. */
typedef struct {
    atomic_uint references;
    SceneImage file; /* a uniform colour is one pixel with an empty path */
    ARRAY(char *)files;    /* that it was read from: its path, or its tiles */
    Inputs inputs;  /* those */
    uint64_t stamp; /* image_asset_files_stamp when it was read */
    bool is_environment;
    atomic_uint last_image; /* the index that it last got in a document's textures */
} ImageAsset;

/* `path` is absolute. A file that is missing or damaged gives a picture with no pixels and a `failure`. */
ImageAsset *image_asset_load(const char *path, bool is_environment, Error *error);
/* Changes when any of its files does. */
uint64_t image_asset_files_stamp(const ImageAsset *picture);
ImageAsset *image_asset_of_color(vec3 color, Error *error);
ImageAsset *image_asset_retain(ImageAsset *picture);
void image_asset_release(ImageAsset *picture);

#endif

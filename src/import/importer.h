/* What the readers of all formats share: files, limits, progress, images and the checking of meshes. */
#ifndef IMPORT_IMPORTER_H
#define IMPORT_IMPORTER_H

#include "import/budgets.h"
#include "import/import.h"
#include "import/names.h"
#include "import/text.h"
#include "scene/mesh.h"

#include <pthread.h>

/* An image that is not decoded yet. */
typedef struct {
    u32 image;
    Bytes embedded; /* empty if the image is a file */
    TileFiles tiles;
} PendingImage;

typedef struct {
    Scene *scene;
    const char *path;
    char *folder; /* of `path` */
    ImportOptions options;
    Names files, images;
    FolderCache folders;
    ARRAY(PendingImage) pending_images;
    pthread_mutex_t lock; /* guards `spent`, the scene's warnings and the progress callback */
    size_t spent[BUDGET_COUNT];
} Importer;

/* Frees all but the scene. */
void importer_free(Importer *importer);

/* One for each format. Each error names the file. */
bool gltf_import(Importer *importer, Error *error);
bool pbrt_import(Importer *importer, Error *error);
bool fbx_import(Importer *importer, Error *error);
bool obj_import(Importer *importer, Error *error);
bool ply_import(Importer *importer, Error *error);
bool stl_import(Importer *importer, Error *error);
bool usd_import(Importer *importer, Error *error);
bool materialx_import(Importer *importer, Error *error); /* gives only materials and images */

/* These three may be called from any thread. */
PRINTF_LIKE(2) void importer_warn(Importer *importer, const char *format, ...);
/* Counts `amount` against a limit, before the work is done. */
bool importer_spend(Importer *importer, Budget budget, size_t amount, Error *error);
/* Fails if the caller cancels. */
bool importer_progress(Importer *importer, f32 fraction, Error *error);

/* parallel_try, while the progress goes from `from` to `to`. */
bool importer_parallel(Importer *importer, f32 from, f32 to, size_t count,
                       bool (*task)(void *context, size_t index, Error *error), void *context, Error *error);

/* path_locate from the scene's folder. It reads each folder once. */
char *importer_locate(Importer *importer, const char *reference, Error *error);
/* Lists a file among the scene's sources. */
bool importer_note_file(Importer *importer, const char *path, Error *error);
/* Lists it and reads it. */
bool importer_read_file(Importer *importer, const char *path, Bytes *bytes, Error *error);
/* The same for the scene's own file, which is expanded if it is gzip and must not be empty. */
bool importer_read_model(Importer *importer, Bytes *bytes, Error *error);

/* Each gives the index of an image that stays empty until importer_decode_images. A file is added only once. Its
 * name may hold <UDIM> or <UVTILE>. */
bool importer_add_image_file(Importer *importer, const char *path, u32 *image, Error *error);
/* Takes `bytes`, also on failure. */
bool importer_add_image_bytes(Importer *importer, const char *name, Bytes bytes, u32 *image, Error *error);
/* One that is missing or damaged stays empty, with a warning. */
bool importer_decode_images(Importer *importer, f32 progress_from, f32 progress_to, Error *error);

/* Sets the material's roughness to 1 less `factor` times a glossiness map, which is decoded and may be absent. */
bool importer_use_glossiness(Importer *importer, TextureBinding glossiness, f32 factor, SceneMaterial *material,
                             Error *error);

/* Checks the indices, and repairs what the renderer could not use: a triangle with a corner that is not finite shrinks
 * to a point, with a warning that names `place`. May be called from any thread. */
bool importer_check_mesh(Importer *importer, Mesh *mesh, const char *place, Error *error);

/* Each puts a camera that frames the scene before the others: if there is none and the scene is a sheet that would be
 * seen edge-on; if the first is inside a solid, as a modelling program's default camera often is. */
bool importer_face_flat_scene(Importer *importer, Error *error);
bool importer_replace_buried_camera(Importer *importer, Error *error);
/* Whether the point is inside a solid, as far as rays along those axes tell. */
bool scene_buries(const Scene *scene, vec3 point, CameraAxes axes);

/* These two look at the finished scene. */
/* Says what was ignored in the images' files. */
bool importer_warn_of_images(Importer *importer, Error *error);
/* Says so if the scene's own geometry keeps all light from its first camera. */
bool importer_warn_of_enclosure(Importer *importer, Error *error);

#endif

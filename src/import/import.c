#include "import/importer.h"

#include <string.h>

static const struct {
    const char *suffix;
    bool (*read)(Importer *importer, Error *error);
} formats[] = {
    {".gltf", gltf_import}, {".glb", gltf_import}, {".pbrt", pbrt_import}, {".pbrt.gz", pbrt_import},
    {".fbx", fbx_import},   {".obj", obj_import},  {".ply", ply_import},   {".ply.gz", ply_import},
    {".stl", stl_import},   {".usd", usd_import},  {".usda", usd_import},  {".usdc", usd_import},
    {".usdz", usd_import},
};

static bool read_by_suffix(Importer *importer, Error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_suffix(importer->path, formats[i].suffix)) return formats[i].read(importer, error);
    return FAIL(error, ERROR_UNSUPPORTED,
                "Cannot read %s: the name of a scene ends in .gltf, .glb, .usd, .usda, .usdc, .usdz, .pbrt, .fbx, "
                ".obj, .ply or .stl.",
                importer->path);
}

static bool read_scene(Importer *importer, Error *error) {
    if (!read_by_suffix(importer, error) || !importer_face_flat_scene(importer, error)) return false;
    if (!importer->scene->instances.count) importer_warn(importer, "%s: The scene has no triangles.", importer->path);
    return importer_warn_of_enclosure(importer, error);
}

static Scene *import(const char *path, ImportOptions options, bool (*read)(Importer *, Error *), Error *error) {
    Importer importer = {
        .scene = scene_create(error), .path = path, .options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    importer.folder = importer.scene ? path_folder(path, error) : NULL;
    bool ok = importer.folder && importer_progress(&importer, 0, error) && read(&importer, error) &&
              importer_warn_of_images(&importer, error) && importer_progress(&importer, 1, error);
    if (!ok && !strstr(error->message, path)) error_prefix(error, "%s", path);
    importer_free(&importer);
    if (ok) return importer.scene;
    scene_free(importer.scene);
    return NULL;
}

Scene *import_scene(const char *path, ImportOptions options, Error *error) {
    return import(path, options, read_scene, error);
}

Scene *import_materials(const char *path, ImportOptions options, Error *error) {
    return import(path, options, materialx_import, error);
}

#include "import/maps/maps.h"

#include <string.h>

enum { LONGEST_TAIL = 16 }; /* folders; it bounds the search for one file */

/* Takes `reference`. Says whether the search is over, because the file or a tile of it is there, or memory is not. */
static bool try_path(Importer *importer, const char *folder, char *reference, char **path, Error *error) {
    const Roots *roots = importer->options.roots;
    *path = reference ? path_locate_cached(&importer->folders, folder, reference, error) : NULL;
    free(reference);
    if (!*path) return true;
    TileFiles tiles;
    bool ok = tile_files_find(&importer->folders, *path, roots, &tiles, error);
    bool found = ok && (tiles.count || (file_exists(*path) && roots_check(roots, *path, &(Error){})));
    tile_files_free(&tiles);
    if (found) return true;
    free(*path);
    *path = NULL;
    return !ok;
}

/* The next shorter tail to try. */
static const char *shorten(const char *tail) {
    const char *start = tail + strcspn(tail, "/\\"), *shorter = tail + strlen(tail);
    for (int separators = 0; shorter > start && separators <= LONGEST_TAIL;)
        separators += strchr("/\\", *--shorter) != NULL;
    return shorter + strspn(shorter, "/\\");
}

char *maps_locate(Importer *importer, const char *folder, const char *reference, bool *found, Error *error) {
    char *path;
    const char *folders[] = {folder, importer->folder};
    *found = true;
    for (size_t i = strcmp(folder, importer->folder) == 0; i < COUNT_OF(folders); i++)
        for (const char *tail = reference; *tail; tail = shorten(tail))
            if (try_path(importer, folders[i], text_copy(tail, error), &path, error)) return path;
    const char *name = path_name(reference), *scene_name = path_name(importer->path);
    int stem_length = (int)(strrchr(scene_name, '.') - scene_name);
    if (try_path(importer, importer->folder, text_format(error, "textures/%s", name), &path, error) ||
        try_path(importer, importer->folder, text_format(error, "../textures/%s", name), &path, error) ||
        try_path(importer, importer->folder, text_format(error, "%.*s.fbm/%s", stem_length, scene_name, name), &path,
                 error))
        return path;
    *found = false;
    return path_locate_cached(&importer->folders, folder, reference, error);
}

bool maps_add_image(Importer *importer, const char *folder, const char *reference, u32 *image, Error *error) {
    bool found;
    char *path = maps_locate(importer, folder, reference, &found, error);
    bool ok = path && importer_add_image_file(importer, path, image, error);
    free(path);
    return ok;
}

/* The images that a scene's materials use: one picture each, or a set of UDIM tiles. */
#ifndef SCENE_IMAGE_H
#define SCENE_IMAGE_H

#include "base/locate.h"
#include "base/memory.h"
#include "image/image.h"

/* Tile 1001 covers the unit square of texture coordinates. Numbers count to the right, and then upward. */
enum { UDIM_FIRST = 1001, UDIM_COLUMNS = 10, UDIM_ROWS = 100 };

typedef struct {
    u32 number;
    Image image;
} ImageTile;

/* Released with scene_image_free. */
typedef struct {
    char *path; /* the file, or a name for an embedded image */
    bool embedded;
    Image image; /* the only or the first tile; empty if it could not be read, and the slot then shows its factor */
    u32 tile; /* the UDIM number of `image`; 0 for an ordinary image */
    ARRAY(ImageTile) other_tiles;
    ImageNotes notes;
    char *failure; /* why it is empty, else NULL */
} SceneImage;

void scene_image_free(SceneImage *image);
/* Adds what was ignored in its file. `as_color` says whether a slot reads its code values as sRGB. */
void scene_image_warn(const SceneImage *image, bool as_color, Warnings *warnings);
static inline size_t scene_image_tile_count(const SceneImage *image) { return 1 + image->other_tiles.count; }
/* The result borrows its pixels. */
static inline ImageTile scene_image_tile(const SceneImage *image, size_t index) {
    return index ? image->other_tiles.at[index - 1] : (ImageTile){image->tile, image->image};
}

typedef struct {
    u32 number;
    char *path;
} TileFile;

typedef ARRAY(TileFile) TileFiles;

/* Whether the file's name holds <UDIM> or <UVTILE>. */
bool path_names_tiles(const char *path);
/* None for an ordinary path. Released with tile_files_free, also after a failure. */
bool tile_files_find(FolderCache *cache, const char *path, const Roots *roots, TileFiles *tiles, Error *error);
void tile_files_free(TileFiles *tiles);
/* Reads the file at the image's path, or the tiles that were found for it. */
bool scene_image_read(SceneImage *image, const TileFiles *tiles, const Roots *roots, Error *error);

#endif

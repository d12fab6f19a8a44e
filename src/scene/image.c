#include "scene/image.h"

#include "base/parallel.h"

#include <stdio.h>
#include <string.h>

static void free_tile(ImageTile *tile) { image_free(&tile->image); }

static void free_pixels(SceneImage *image) {
    image_free(&image->image);
    ARRAY_FREE_EACH(&image->other_tiles, free_tile);
    image->tile = 0;
}

void scene_image_free(SceneImage *image) {
    free(image->path);
    free(image->failure);
    free_pixels(image);
    warnings_free(&image->notes.omissions);
}

void scene_image_warn(const SceneImage *image, bool as_color, Warnings *warnings) {
    const ImageNotes *notes = &image->notes;
    if (!image->image.pixels) return;
    for (size_t i = 0; i < notes->omissions.count; i++)
        warnings_add(warnings, "%s: %s", image->path, notes->omissions.at[i]);
    if (as_color && *notes->color_tag)
        warnings_add(warnings, "%s: Its %s is ignored%s, and its colours are read as sRGB.", image->path,
                     notes->color_tag, *notes->color_space ? " unless OpenColorIO manages it" : "");
}

static const char udim_token[] = "<udim>", uv_tile_token[] = "<uvtile>";

static const char *find_token(const char *name) {
    const char *token = strcasestr(name, udim_token);
    return token ? token : strcasestr(name, uv_tile_token);
}

bool path_names_tiles(const char *path) { return find_token(path_name(path)) != NULL; }

/* The UDIM number that `text` has where the pattern has its token, such as "1012" or "u2_v2"; else 0. */
static u32 match_tile(const char *text, const char *pattern) {
    char *end;
    unsigned long number;
    if (strncmp(pattern, udim_token, strlen(udim_token)) == 0) {
        char digits[5] = {};
        number = strtoul(strncpy(digits, text, sizeof digits - 1), &end, 10);
        end = (char *)text + (end - digits);
    } else {
        if (*text != 'u') return 0;
        unsigned long column = strtoul(text + 1, &end, 10) - 1;
        if (strncmp(end, "_v", 2) != 0) return 0;
        unsigned long row = strtoul(end + 2, &end, 10) - 1;
        number = column < UDIM_COLUMNS && row < UDIM_ROWS ? UDIM_FIRST + column + row * UDIM_COLUMNS : 0;
    }
    bool matches = strcmp(end, pattern + strcspn(pattern, ">") + 1) == 0;
    return matches && number - UDIM_FIRST < (size_t)UDIM_COLUMNS * UDIM_ROWS ? (u32)number : 0;
}

static bool add_tile_file(TileFiles *tiles, u32 number, const char *folder, const char *name, Error *error) {
    for (size_t i = 0; i < tiles->count; i++)
        if (tiles->at[i].number == number) return true; /* in another letter case */
    TileFile tile = {number, text_format(error, "%s/%s", folder, name)};
    if (tile.path && ARRAY_PUSH(tiles, error, tile)) return true;
    free(tile.path);
    return false;
}

bool tile_files_find(FolderCache *cache, const char *path, const Roots *roots, TileFiles *tiles, Error *error) {
    *tiles = (TileFiles){};
    if (!path_names_tiles(path) || !roots_check(roots, path, &(Error){})) return true;
    char *folder = path_folder(path, error), *pattern = folder ? name_fold(path_name(path), error) : NULL;
    const char *token = pattern ? find_token(pattern) : NULL;
    char *prefix = token ? text_format(error, "%.*s", (int)(token - pattern), pattern) : NULL;
    const FoldedName *names;
    size_t count = 0;
    bool ok = pattern && (!token || (prefix && folder_cache_find(cache, folder, prefix, &names, &count, error)));
    for (size_t i = 0; ok && i < count; i++) {
        u32 number = match_tile(names[i].folded + (token - pattern), token);
        ok = !number || add_tile_file(tiles, number, folder, names[i].name, error);
    }
    free(folder);
    free(pattern);
    free(prefix);
    return ok;
}

static void free_tile_file(TileFile *tile) { free(tile->path); }
void tile_files_free(TileFiles *tiles) { ARRAY_FREE_EACH(tiles, free_tile_file); }

typedef struct {
    SceneImage *image;
    const TileFiles *tiles;
    const Roots *roots;
} TileReading;

/* The first tile's notes stand for all. */
static bool read_tile(void *context, size_t index, Error *error) {
    const TileReading *reading = context;
    SceneImage *image = reading->image;
    const TileFile *file = &reading->tiles->at[index];
    if (index == 0) {
        image->tile = file->number;
        return image_read_noting(file->path, reading->roots, &image->image, &image->notes, error);
    }
    ImageTile *tile = &image->other_tiles.at[index - 1];
    tile->number = file->number;
    return image_read(file->path, reading->roots, &tile->image, error);
}

bool scene_image_read(SceneImage *image, const TileFiles *tiles, const Roots *roots, Error *error) {
    if (!path_names_tiles(image->path))
        return image_read_noting(image->path, roots, &image->image, &image->notes, error);
    if (!tiles->count)
        return roots_check(roots, image->path, error) &&
               FAIL(error, ERROR_FILE, "Cannot open %s: there is no tile of that name.", image->path);
    if (!ARRAY_RESERVE(&image->other_tiles, tiles->count - 1, error)) return false;
    image->other_tiles.count = tiles->count - 1;
    if (parallel_try(tiles->count, read_tile, &(TileReading){image, tiles, roots}, error)) return true;
    free_pixels(image);
    return false;
}

/* The library: materials, studios and HDRIs, each with a rendered thumbnail. */
#ifndef VIEWER_LIBRARY_LIBRARY_H
#define VIEWER_LIBRARY_LIBRARY_H

#include "base/json/fields.h"
#include "base/memory.h"
#include "device/open.h"
#include "viewer/gui/gui.h"

typedef struct Viewer Viewer;

typedef enum { LIBRARY_MATERIAL, LIBRARY_STUDIO, LIBRARY_HDRI } LibraryKind;

typedef struct {
    LibraryKind kind;
    char name[NAME_LIMIT + 1], category[NAME_LIMIT + 1];
    json_t *params; /* of the action that applies it */
    GuiTexture thumbnail;
    bool was_rendered; /* or tried, if it has no thumbnail */
} LibraryItem;

typedef ARRAY(LibraryItem) LibraryItems;

/* Zero is not yet listed. Released with library_free. */
typedef struct {
    LibraryItems items; /* those of one category are together */
    bool is_listed;
    u32 dragged;                                           /* the item that was last taken hold of */
    char search[NAME_LIMIT + 1], category[NAME_LIMIT + 1]; /* an empty category shows all */
    Device *device;                                        /* the thumbnails' thread's */
} Library;

/* library.c */

/* Lists it, unless `is_listed`. Thumbnails of what is unchanged stay. */
void library_list(Viewer *viewer);
void library_free(Library *library);
/* A material goes to what is at that place of the picture, from 0 to 1, or with no place to the selection. */
void library_apply(Viewer *viewer, const LibraryItem *item, const GuiPoint *place);

/* thumbnails.c: starts to render it, unless it has been, or another is being. */
void thumbnail_request(Viewer *viewer, LibraryItem *item);

/* pbr_maps.c: parameters for set_material, from a list of the paths of a material's images. It tells their purposes
 * from their names. Gives NULL, with the error set, if it can tell none. */
json_t *material_of_maps(const json_t *paths, f32 metres_per_unit, Error *error);

#endif

/* Draws the interface's triangles on the processor, so that it needs no driver and never waits for the GPU. It hashes
 * what falls on each tile, and draws only the tiles whose hash has changed. */
#ifndef VIEWER_GUI_CANVAS_H
#define VIEWER_GUI_CANVAS_H

#include "image/image.h"
#include "viewer/gui/host.h"

enum { CANVAS_TILE = 64 }; /* pixels a side */

/* From the first pixel to just past the last. */
typedef struct {
    i32 left, top, right, bottom;
} PixelBox;

typedef struct {
    uint64_t hash, drawn_hash;
    bool changed; /* by the last canvas_draw */
} CanvasTile;

/* Zero is empty. Released with canvas_free. */
typedef struct {
    bool leaves_hole; /* is clear where the live picture would be */
    Image image;      /* PIXEL_RGBA8, with premultiplied alpha */
    u32 columns, rows;
    CanvasTile *tiles;
    GuiTexture live; /* of the last frame, or zero */
    PixelBox live_box;
} Canvas;

/* After gui_end_frame. */
bool canvas_draw(Canvas *canvas, u32 width, u32 height, Error *error);
/* The pixels of a tile, by its index. */
PixelBox canvas_tile_box(u32 width, u32 height, u32 tile);
void canvas_free(Canvas *canvas);

/* raster.c. Each draws only within `clip`, which lies within the image. */

PixelBox pixel_box_overlap(PixelBox a, PixelBox b);
/* The pixels whose centres lie between these corners. */
PixelBox pixel_box_between(vec2 low, vec2 high);
/* Replaces the pixels. */
void raster_clear(Image *image, PixelBox clip, u32 color);
void raster_triangle(Image *image, PixelBox clip, const GuiVertex *a, const GuiVertex *b, const GuiVertex *c);
/* From its top left and its bottom right corner. */
void raster_rectangle(Image *image, PixelBox clip, const GuiVertex *first, const GuiVertex *last,
                      const GuiTexture *texture);

#endif

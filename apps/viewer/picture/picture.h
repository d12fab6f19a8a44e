/* What the files that draw on the picture share. Each is called while the picture's grip is the last item. */
#ifndef VIEWER_PICTURE_PICTURE_H
#define VIEWER_PICTURE_PICTURE_H

#include "viewer/viewer.h"

static inline vec2 vec2_of(GuiPoint point) { return vec2(point.x, point.y); }
static inline GuiPoint gui_point(vec2 place) { return (GuiPoint){place.x, place.y}; }
/* From 0 to 1 across the picture. */
static inline GuiPoint picture_place(const Viewer *viewer, GuiPoint pixel) {
    GuiBox box = viewer->picture_box;
    return (GuiPoint){(pixel.x - box.x) / box.width, (pixel.y - box.y) / box.height};
}

/* handles.c */

/* Draws those of the present tool, and carries out a drag of one. Says whether one is under the mouse. */
bool work_handles(Viewer *viewer, const Lens *lens);

/* lights.c */

/* Moves a light by a map of the world. With `turns`, its aim follows; else it keeps facing its target. */
void move_light(Viewer *viewer, u32 index, Transform change, bool turns, f32 growth);
/* Puts the selected light, or a new one, where the camera sees it mirrored at the probe's point. */
void place_highlight(Viewer *viewer, const Probe *probe);

/* icons.c */

/* Draws those of the lights and cameras. Says whether one is under the mouse, and which. */
bool draw_icons(const Viewer *viewer, const Lens *lens, Selectable *hovered);
/* Unless an end is behind the camera. */
void draw_world_line(const Lens *lens, vec3 from, vec3 to, uint32_t color, f32 width);

/* overlays.c */

void draw_frame_guide(const Viewer *viewer);
void draw_region(const Viewer *viewer);
void draw_scopes(const Viewer *viewer, GuiBox box);
void draw_inspection(const Viewer *viewer, GuiBox box);
void draw_messages(const Viewer *viewer, GuiBox box);

/* snapshots.c */

/* Draws the live picture, or the two sides of the wipe. Says whether the wipe's line is under the mouse. */
bool draw_images(Viewer *viewer);

#endif

/* The outline of a selection: the edge of its silhouette, which also shows behind other things. */
#ifndef VIEWER_PICTURE_OUTLINE_H
#define VIEWER_PICTURE_OUTLINE_H

#include "scene/scene.h"

typedef ARRAY(u32) IndexList;

/* Zero is empty. Released with ARRAY_FREE. */
typedef IndexList Outline; /* of pixels */

/* Replaces the outline with that of these instances, in a picture of that size. It is `thickness` pixels wide. */
bool outline_trace(Outline *outline, const Scene *scene, const IndexList *instances, const Camera *camera, u32 width,
                   u32 height, u32 thickness, Error *error);
/* In a PIXEL_RGBA8 picture of the size that it was traced for. The colour is 0xRRGGBBAA. */
void outline_paint(const Outline *outline, Image *picture, uint32_t color);

#endif

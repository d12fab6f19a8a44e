/* From a camera to what kernels see of it. */
#ifndef RENDER_VIEW_H
#define RENDER_VIEW_H

#include "kernel/geometry/view.h"
#include "render/renderer.h"

/* For the picture that is requested, rendered in `rows` rows. */
View view_of_camera(const Camera *camera, const FrameRequest *request, u32 rows);
/* The part of the view that has this top left and size, in picture coordinates. */
View view_crop(View view, vec2 corner, vec2 size);

#endif

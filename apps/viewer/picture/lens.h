/* Between the scene and the pixels of a box that shows a camera's view of it. */
#ifndef VIEWER_PICTURE_LENS_H
#define VIEWER_PICTURE_LENS_H

#include "render/view.h"
#include "viewer/gui/gui.h"

typedef struct {
    View view;
    vec2 corner, size; /* of the box */
} Lens;

static inline Lens lens_of(const Camera *camera, GuiBox box) {
    FrameRequest request = {.width = max(u32(box.width), 1u), .height = max(u32(box.height), 1u)};
    return (Lens){view_of_camera(camera, &request, request.height), vec2(box.x, box.y), vec2(box.width, box.height)};
}

/* The pixel, and in z the depth, which is not positive behind the camera. */
static inline vec3 lens_project(const Lens *lens, vec3 point) {
    vec3 seen = view_project(lens->view, point - lens->view.position.xyz);
    return vec3(lens->corner + seen.xy * lens->size, seen.z);
}

static inline Ray lens_ray(const Lens *lens, vec2 pixel) {
    return view_ray(lens->view, (pixel - lens->corner) / lens->size, vec2(0));
}

/* Scene units that a pixel spans at that point. */
static inline f32 lens_pixel_width(const Lens *lens, vec3 point) {
    return view_pixel_width(lens->view, lens_project(lens, point).z);
}

#endif

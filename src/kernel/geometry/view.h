/* The camera as kernels see it. Picture coordinates run from (0, 0) at the top left to (1, 1). */
#ifndef KERNEL_GEOMETRY_VIEW_H
#define KERNEL_GEOMETRY_VIEW_H

#include "kernel/geometry/ray.h"
#include "kernel/sampling/warp.h"

STRUCT(View) {
    vec4 position;  /* w: the aperture's radius */
    vec4 right, up; /* unit axes */
    vec4 forward;   /* w: the focus distance */
    vec2 corner;    /* the picture's top left along `right` and `up`: a slope, or a length if orthographic */
    vec2 span;      /* from there to its bottom right */
    vec2 jitter;    /* an interactive frame's offset from the pixel centres, in pixels */
    vec2 clip;      /* the depths between which camera rays see */
    f32 pixel_size; /* the span of one pixel */
    u32 orthographic;
};

/* The ray through the centre of the lens, scaled so that one unit of its length is one of depth. */
KERNEL_FN Ray view_axis(View view, vec2 point) {
    vec2 plane = view.corner + view.span * point;
    vec3 across = view.right.xyz * plane.x + view.up.xyz * plane.y;
    if (view.orthographic != 0u) return ray_from(view.position.xyz + across, view.forward.xyz, FAR);
    return ray_from(view.position.xyz, view.forward.xyz + across, FAR);
}

/* `lens` lies in the unit disk. */
KERNEL_FN Ray view_ray(View view, vec2 point, vec2 lens) {
    Ray ray = view_axis(view, point);
    if (view.position.w > 0.0f) {
        vec3 shift = (view.right.xyz * lens.x + view.up.xyz * lens.y) * view.position.w;
        ray.origin += shift;
        ray.direction -= shift / view.forward.w;
    }
    ray.direction = normalize(ray.direction);
    return ray;
}

/* The part of a camera ray that lies between the clipping planes. */
KERNEL_FN Ray view_clip(View view, Ray ray) {
    f32 length_per_depth = ratio(1.0f, dot(ray.direction, view.forward.xyz));
    ray.origin += ray.direction * (view.clip.x * length_per_depth);
    if (view.clip.y < FAR) ray.distance = max(view.clip.y - view.clip.x, 0.0f) * length_per_depth;
    return ray;
}

KERNEL_FN vec3 view_unproject(View view, vec2 point, f32 depth) {
    Ray axis = view_axis(view, point);
    return axis.origin + axis.direction * depth;
}

/* The picture coordinates and the depth of what lies at `offset` from the camera. */
KERNEL_FN vec3 view_project(View view, vec3 offset) {
    f32 depth = dot(offset, view.forward.xyz);
    vec2 plane = vec2(dot(offset, view.right.xyz), dot(offset, view.up.xyz));
    if (view.orthographic == 0u) plane = clamp(plane / max(depth, 1e-18f), -1e6f, 1e6f);
    return vec3((plane - view.corner) / view.span, depth);
}

/* The width of a pixel at a depth, in scene units. */
KERNEL_FN f32 view_pixel_width(View view, f32 depth) {
    return view.orthographic != 0u ? view.pixel_size : view.pixel_size * depth;
}

#endif

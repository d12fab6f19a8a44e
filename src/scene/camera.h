/* Cameras. Space is left-handed with +Y up; at yaw 0 a camera looks along +Z with +X to its right. */
#ifndef SCENE_CAMERA_H
#define SCENE_CAMERA_H

#include "math/affine.h"

typedef struct {
    f32 position[3];
    f32 yaw, pitch, roll;    /* radians; positive pitch looks up, and positive roll tips the up vector to the right */
    f32 fov_degrees;         /* vertical */
    f32 orthographic_height; /* scene units that the picture spans; 0 for a perspective camera */
    f32 aperture_radius;     /* scene units; 0 for a pinhole */
    f32 focus_distance;      /* scene units along the forward axis */
    f32 near_clip, far_clip; /* depths between which camera rays see; 0 leaves that end open */
    bool mirrored;           /* the picture is flipped from left to right */
} Camera;

/* Unit vectors. `right` is the picture's right, so it is reversed for a mirrored camera. */
typedef struct {
    vec3 right, up, forward;
} CameraAxes;

CameraAxes camera_axes(const Camera *camera);
/* Sets position, angles and `mirrored` from a map whose columns are right, up, forward and position. */
void camera_place(Camera *camera, Transform to_world);
/* Sets position, yaw and pitch. */
void camera_look_at(Camera *camera, vec3 eye, vec3 target);
/* Moves the camera, keeping its angles, until the bounds fit a picture `aspect` times as wide as it is tall. A lens
 * with an aperture stays focused on the same point; a pinhole is focused on the centre of the bounds. */
void camera_frame(Camera *camera, Bounds bounds, f32 aspect, f32 padding);
/* Unless the point lies behind the camera. */
void camera_focus_on(Camera *camera, vec3 point);

/* In millimetres, for a sensor that is 24 mm high. */
f32 camera_focal_length(const Camera *camera);
void camera_set_focal_length(Camera *camera, f32 millimetres);
/* The focal length over the aperture's diameter; 0 for a pinhole. */
f32 camera_f_stop(const Camera *camera, f32 metres_per_unit);
void camera_set_f_stop(Camera *camera, f32 f_stop, f32 metres_per_unit);

#endif

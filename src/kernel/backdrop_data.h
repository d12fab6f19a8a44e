/* The background and the shadow catcher as kernels read them, and the layout of light groups and mattes. */
#ifndef KERNEL_BACKDROP_DATA_H
#define KERNEL_BACKDROP_DATA_H

#include "kernel/buffers.h"

CONST u32 BACKDROP_ENVIRONMENT = 0u;
CONST u32 BACKDROP_BLURRED_ENVIRONMENT = 1u;
/* These two are display-referred: they are shown with no exposure or tone mapping. */
CONST u32 BACKDROP_COLOR = 2u;
CONST u32 BACKDROP_PLATE = 3u;

/* The light groups: all that has none, the sun with the sky or the environment, and then the named ones. */
CONST u32 OTHER_LIGHT_GROUP = 0u;
CONST u32 ENVIRONMENT_LIGHT_GROUP = 1u;
CONST u32 FIRST_NAMED_LIGHT_GROUP = 2u;

/* For mattes, a pixel keeps this many objects, and as many materials, each as its id and its number of samples. */
CONST u32 MATTE_SLOTS = 8u;

STRUCT(BackdropData) {
    vec4 color;
    vec4 ground;         /* the catcher's centre; w: the radius of what stands on it */
    vec4 sky_irradiance; /* of the environment on the ground */
    vec4 plate_frame;    /* the plate's top left and its span, as View.corner and View.span */
    Vec4Input picture;   /* the plate, or the blurred environment */
    uvec2 picture_size;
    u32 kind;
    u32 catcher_material; /* NONE if there is no shadow catcher */
    f32 fade_radius;      /* from the centre, where shadows end */
    f32 reflection, roughness;
    u32 is_transparent;
    u32 first_lamp; /* the emitters from this one on are lights, and not the scene's triangles */
    u32 has_hidden_lights;
    uvec2 unused;
};

#endif

/* The background on the device, and what kernels must know of the ground. */
#ifndef RENDER_UPLOAD_BACKDROP_H
#define RENDER_UPLOAD_BACKDROP_H

#include "color/srgb_on_display.h"
#include "render/upload/lights.h"

/* Zero is an empty one. Released with backdrop_free. */
typedef struct {
    u32 kind; /* BACKDROP_* */
    u32 working_space;
    SrgbOnDisplay display; /* that the colour or the plate is converted for */
    f32 blur;
    uvec2 size;
    Buffer picture;
} Backdrop;

/* Uploads the plate or the blurred environment, unless it is there already and `pictures_changed` is false.
 * Kernels encode a colour or a plate as sRGB, so they get the values that make the codes of `encoding` of that. */
bool backdrop_update(Backdrop *backdrop, Device *device, const Scene *scene, const Settings *settings,
                     Encoding encoding, bool pictures_changed, Error *error);
/* Whether it is converted for another display than this one. */
bool backdrop_display_differs(const Backdrop *backdrop, const SrgbOnDisplay *display);
void backdrop_free(Backdrop *backdrop, Device *device);

/* `span` is the View.span of the whole picture. */
BackdropData backdrop_describe(const Backdrop *backdrop, LightSources sources, const Lights *lights,
                               const Settings *settings, vec2 span);
/* Whether the camera sees anything but the plain environment behind the scene. */
bool backdrop_is_wanted(const Settings *settings);

#endif

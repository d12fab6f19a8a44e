/* A display transform's program on the device. */
#ifndef RENDER_UPLOAD_DISPLAY_H
#define RENDER_UPLOAD_DISPLAY_H

#include "color/display.h"
#include "render/buffer.h"

/* Zero is an empty one. Released with device_display_free. */
typedef struct {
    const HostProgram *source;
    Buffer steps, table;
} DeviceDisplay;

/* Uploads the program, unless it is the last one. */
bool device_display_update(DeviceDisplay *uploaded, Device *device, const HostProgram *program, Error *error);
/* The host's display, with the device's program. */
Display device_display_of(const DeviceDisplay *uploaded, Display display);
void device_display_free(DeviceDisplay *uploaded, Device *device);

#endif

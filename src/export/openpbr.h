/* A material as the inputs of MaterialX's open_pbr_surface. */
#ifndef EXPORT_OPENPBR_H
#define EXPORT_OPENPBR_H

#include "export/exporter.h"

typedef struct {
    const char *name;
    u32 slot;   /* or NONE */
    vec3 value; /* which multiplies the slot's texture */
    bool is_color;
} OpenPbrInput;

enum { OPENPBR_INPUT_COUNT = 36 };

typedef struct {
    OpenPbrInput inputs[OPENPBR_INPUT_COUNT];
    bool is_thin_walled;
} OpenPbrSurface;

/* Warns of what they cannot hold. */
OpenPbrSurface openpbr_surface(const Exporter *exporter, const SceneMaterial *material);

#endif

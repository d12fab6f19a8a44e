/* The embree tracer's scene. */
#ifndef DEVICE_CPU_EMBREE_SCENE_H
#define DEVICE_CPU_EMBREE_SCENE_H

#include "device/device.h"

struct StreamTracer;
typedef struct EmbreeScene EmbreeScene; /* begins with an Acceleration */

/* `tracer` may be NULL. Gives NULL on failure; released with embree_scene_free. */
EmbreeScene *embree_scene_create(const TracedScene *scene, const struct StreamTracer *tracer, Error *error);
bool embree_scene_update(EmbreeScene *embree, const TracedScene *scene, const TracedChanges *changes, Error *error);
void embree_scene_free(EmbreeScene *embree);

#endif

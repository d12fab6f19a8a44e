/* The embree tracer. It also supplies the kernels' functions that trace. */
#ifndef DEVICE_CPU_EMBREE_SCENE_H
#define DEVICE_CPU_EMBREE_SCENE_H

#include "device/device.h"

typedef struct EmbreeScene EmbreeScene; /* begins with an Acceleration */

/* Gives NULL on failure; released with embree_scene_free. */
EmbreeScene *embree_scene_create(const TracedScene *scene, Error *error);
bool embree_scene_update(EmbreeScene *embree, const TracedScene *scene, const TracedChanges *changes, Error *error);
void embree_scene_free(EmbreeScene *embree);

#endif

/* Resamples the lights that surround a scene into its one map of latitude and longitude. */
#ifndef IMPORT_ENVIRONMENT_H
#define IMPORT_ENVIRONMENT_H

#include "image/image.h"

typedef vec3 SkyReader(const void *map, vec3 direction);

typedef struct {
    const void *map; /* NULL for a radiance of 1 */
    u32 height;      /* in texels */
    SkyReader *read;
} Sky;

bool environment_add(Image *environment, Sky sky, Transform to_light, vec3 scale, Error *error);

#endif

/* A scene in, a file for other programs out. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "scene/scene.h"

/* By suffix: the scene in its present pose as .glb, or its materials as OpenPBR in .mtlx, with their textures in a
 * folder beside it. What the format cannot hold is added to `warnings`. */
bool export_scene(const Scene *scene, const char *path, const Roots *roots, Warnings *warnings, Error *error);

#endif

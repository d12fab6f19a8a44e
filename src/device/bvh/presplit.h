/* Cuts the boxes of long and slanted triangles into smaller ones before a BVH is built (Karras and Aila 2013, section
 * 4). That gains most of what spatial splits do, in a fifth of their time. */
#ifndef DEVICE_BVH_PRESPLIT_H
#define DEVICE_BVH_PRESPLIT_H

#include "device/bvh/binary_bvh.h"

typedef void CornerFinder(const BinaryBuild *build, const BuildPrimitive *primitive, vec3 corners[3]);

/* The primitives are triangles, and the build was reserved for splits. */
bool presplit(BinaryBuild *build, CornerFinder *find_corners, Error *error);

#endif

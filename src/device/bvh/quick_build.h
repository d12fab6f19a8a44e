/* Building the BVH of a mesh that an edit adds, while the user waits. */
#ifndef DEVICE_BVH_QUICK_BUILD_H
#define DEVICE_BVH_QUICK_BUILD_H

#include "device/bvh/wide_bvh.h"

/* Fills the empty `bvh` with triangles in a row. It halves boxes with no search for the best place, so it is several
 * times quicker than wide_bvh_build, and its BVH slower to traverse. */
bool wide_bvh_build_quickly(WideBvh *bvh, ItemSource source, u32 first_triangle, u32 count, Error *error);

#endif

/* Choosing the fixed instances whose triangles go straight into the static batch's BVH, in world space. Rays then need
 * not enter them, which gains most where large instances overlap, as the materials of one building do. */
#ifndef DEVICE_BVH_FLATTEN_H
#define DEVICE_BVH_FLATTEN_H

#include "device/device.h"
#include "math/affine.h"

/* Zero is an empty one. Released with flattening_free. */
typedef struct {
    u32 *starts;   /* into `copies`, for each fixed instance and one more */
    uvec2 *copies; /* a triangle, and its instance */
} Flattening;

/* `bounds` are those of the instances, in world space. */
bool flattening_create(Flattening *flattening, const TracedScene *scene, const Bounds *bounds, Error *error);
void flattening_free(Flattening *flattening);

static inline bool is_flattened(const Flattening *flattening, u32 instance) {
    return flattening->starts[instance] < flattening->starts[instance + 1];
}

#endif

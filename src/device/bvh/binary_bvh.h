/* Embree's builder of binary BVHs, for the tracers that lay out their own nodes. */
#ifndef DEVICE_BVH_BINARY_BVH_H
#define DEVICE_BVH_BINARY_BVH_H

#include "device/embree_device.h"
#include "math/affine.h"

#include <stdatomic.h>

enum { BINARY_DEPTH_LIMIT = 96 };

typedef struct RTCBuildPrimitive BuildPrimitive;

static inline BuildPrimitive build_primitive(Bounds bounds, u32 geometry_id, u32 primitive_id) {
    if (bounds_are_empty(bounds)) bounds = (Bounds){};
    return (BuildPrimitive){bounds.low.x,  bounds.low.y,  bounds.low.z,  geometry_id,
                            bounds.high.x, bounds.high.y, bounds.high.z, primitive_id};
}

static inline Bounds primitive_bounds(const BuildPrimitive *p) {
    return (Bounds){{p->lower_x, p->lower_y, p->lower_z}, {p->upper_x, p->upper_y, p->upper_z}};
}

static inline f32 half_area(Bounds bounds) {
    vec3 size = max(bounds.high - bounds.low, vec3(0.0f));
    return dot(size, size.yzx);
}

/* A tracer's own state of a build begins with this. Embree hands it to each callback. Released with binary_build_free,
 * which frees the nodes too. */
typedef struct {
    BuildPrimitive *primitives; /* for the caller to fill */
    size_t count, capacity;
    size_t node_size;
    void *memory;
    RTCBVH bvh;
    /* Embree tells only the thread whose allocation failed, and builds on. */
    atomic_bool lacks_memory;
} BinaryBuild;

/* A build that `splits` has room for the parts of triangles. */
bool binary_build_reserve(BinaryBuild *build, size_t count, bool splits, Error *error);
/* `arguments` has the sizes of leaves, the costs, and the callbacks createLeaf, setNodeChildren and perhaps
 * splitPrimitive. Embree calls setNodeChildren once both subtrees are whole. With no primitives, the root is NULL. */
bool binary_build_run(BinaryBuild *build, RTCDevice device, struct RTCBuildArguments arguments, const void **root,
                      Error *error);
void binary_build_free(BinaryBuild *build);

/* For the callbacks. Gives NULL on failure, which binary_build_run reports. */
void *binary_build_allocate(BinaryBuild *build, RTCThreadLocalAllocator allocator, size_t size);

/* The parts of a box below and above a plane. With `corners`, each is only as large as that triangle needs. */
void split_box(Bounds whole, const vec3 *corners, u32 axis, f32 plane, Bounds sides[2]);

/* The grid on which a node keeps its children's boxes, in a byte for each plane. Its steps are powers of two. */
typedef struct {
    vec3 origin, step;
} BoxGrid;

BoxGrid box_grid(Bounds all);
/* In steps, rounded outward with a margin for the tracer's own rounding. */
static inline Bounds box_on_grid(BoxGrid grid, Bounds box) {
    constexpr f32 MARGIN = 1.0f / 32.0f;
    return (Bounds){clamp(floor((box.low - grid.origin) / grid.step - MARGIN), 0.0f, 255.0f),
                    clamp(floor((box.high - grid.origin) / grid.step + (1.0f + MARGIN)), 0.0f, 255.0f)};
}

#endif

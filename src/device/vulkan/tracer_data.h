/* What the Vulkan tracers' shaders read beside the kernels' Parameters, in the kernel language. */
#ifndef DEVICE_VULKAN_TRACER_DATA_H
#define DEVICE_VULKAN_TRACER_DATA_H

#include "device/bvh/layout.h"
#include "kernel/frame_data.h"

CONST u32 SHOWN_MASK = 1u; /* of rays, and of the driver's instances that they can hit */

STRUCT(TracerData) {
    U32Buffer counters;
    WideNodeInput nodes;
    WidePrimitiveInput primitives;
    uvec2 top_level; /* the address of the driver's TLAS */
    u32 moving_root; /* the BVH of the instances that move, or NONE; node 0 is the root of all else */
};

STRUCT(Uniforms) {
    Parameters parameters;
    TracerData tracer;
};

/* The push constants. */
STRUCT(Launch) {
    U32Buffer queue_header; /* that holds the number of entries, if `height` is 0 */
    u32 width, height;
};

#endif

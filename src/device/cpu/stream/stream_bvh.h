/* A StreamBvh's layout, and the functions for one width. One vector tests all the boxes of a node, or all the triangles
 * of a leaf. */
#ifndef DEVICE_CPU_STREAM_STREAM_BVH_H
#define DEVICE_CPU_STREAM_STREAM_BVH_H

#include "device/cpu/stream/stream_tracer.h"
#include "device/cpu/wide/lanes.h"

/* A child is its offset in the BVH's memory, in units of this many bytes, and odd for a leaf. 0 is none. */
enum { STREAM_UNIT = 32, STREAM_LEAF_BIT = 1 };

static inline size_t stream_offset(u32 child) { return (size_t)(child & ~(u32)STREAM_LEAF_BIT) * STREAM_UNIT; }

typedef struct {
    alignas(64) vec3 origin;
    vec3 step;
    uint8_t planes[3][2][LANE_COUNT]; /* on that grid: for each axis, the low ones and the high ones */
    WideU32 children;
} StreamNode;

/* A triangle's word has three corners of four bits each, this flag, and then its instance. */
enum { STREAM_NON_OPAQUE = 1 << 12, STREAM_INSTANCE_SHIFT = 13, LEAF_VERTEX_LIMIT = 16 };
static_assert(STREAM_INSTANCE_LIMIT == 1 << (32 - STREAM_INSTANCE_SHIFT));

/* Up to a triangle for each lane, in rising order. A spare triangle has one corner three times. */
typedef struct {
    alignas(64) f32 vertices[3][LEAF_VERTEX_LIMIT];
    u32 words[LANE_COUNT];
    u32 triangles[LANE_COUNT];
} StreamLeaf;

/* Of any BVH's `stack_need`. A leaf of the binary BVH may become two more levels. */
enum { STREAM_STACK_LIMIT = (BINARY_DEPTH_LIMIT + 2) * LANE_COUNT };

StreamBuild stream_bvh_build PER_WIDTH(stream_bvh_build);
StreamClosest stream_closest PER_WIDTH(stream_closest);
StreamClosestOne stream_closest_one PER_WIDTH(stream_closest_one);
StreamShadows stream_shadows PER_WIDTH(stream_shadows);
StreamShadowOne stream_shadow_one PER_WIDTH(stream_shadow_one);
extern const StreamTracer stream_tracer PER_WIDTH(stream_tracer);

/* As stream_closest, for a ray in each lane. It does nothing, and says so, unless they run close together. */
bool stream_closest_packet(StreamQuery query, const Ray *rays, Hit *hits, f32 *reaches)
    PER_WIDTH(stream_closest_packet);

#endif

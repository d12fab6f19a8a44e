/* Traces any number of rays through a BVH that is as wide as the processor's vectors. The BVH holds triangles in world
 * space, and never changes. */
#ifndef DEVICE_CPU_STREAM_STREAM_TRACER_H
#define DEVICE_CPU_STREAM_STREAM_TRACER_H

#include "device/bvh/binary_bvh.h"
#include "device/device.h"
#include "kernel/geometry/ray.h"

/* One part of one instance. */
typedef struct {
    u32 instance, part;
} InstancePart;

enum { STREAM_INSTANCE_LIMIT = 1 << 19 };

/* Zero is no BVH. */
typedef struct {
    void *memory; /* for free */
    char *root;   /* in that memory; NULL if there are no triangles */
    size_t bytes;
    u32 stack_need; /* the most entries that a depth-first traversal holds */
} StreamBvh;

/* Gives a SHADOW_* for a candidate hit that is not opaque, for each of a ray that culls, and with `asks_all` for each.
 */
typedef u32 StreamFilter(const Ray *ray, Hit hit, f32 distance);

/* Its BVH has a root. */
typedef struct {
    const StreamBvh *bvh;
    StreamFilter *filter;
    bool asks_all;
} StreamQuery;

/* Replaces `bvh`. */
typedef bool StreamBuild(StreamBvh *bvh, RTCDevice device, const TracedScene *scene, const InstancePart *parts,
                         size_t part_count, Error *error);
/* `hits` start as hit_none(). A ray's reach becomes the distance to its hit, if it has one. Rays that `are_coherent`
 * do not cull. */
typedef void StreamClosest(StreamQuery query, const Ray *rays, u32 ray_count, bool are_coherent, Hit *hits,
                           f32 *reaches);
typedef Hit StreamClosestOne(StreamQuery query, const Ray *source, f32 *reach);
typedef void StreamShadows(StreamQuery query, const Ray *rays, u32 ray_count, u32 *answers);
typedef u32 StreamShadowOne(StreamQuery query, const Ray *source);

/* Each WideForm has one. */
typedef struct StreamTracer {
    StreamBuild *build;
    StreamClosest *closest;
    StreamClosestOne *closest_one;
    StreamShadows *shadows;
    StreamShadowOne *shadow_one;
} StreamTracer;

#endif

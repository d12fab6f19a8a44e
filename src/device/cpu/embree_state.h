/* What building an Embree scene and tracing it share. */
#ifndef DEVICE_CPU_EMBREE_STATE_H
#define DEVICE_CPU_EMBREE_STATE_H

#include "base/memory.h"
#include "device/cpu/embree_scene.h"
#include "device/cpu/stream/stream_tracer.h"

#include <stdatomic.h>

/* A ray is traced through two scenes, so that what moves never makes Embree build the tree of what does not.
 *
 * A geometry's id is its part's index within its BLAS. The fixed scene holds the static batch's parts themselves, which
 * spares its rays a change of space. Fixed instances, or their copies, take the ids from `first_fixed_id`; moving
 * instances count from 0. With a stream tracer, the static batch and the copies are in its BVH instead. */
struct EmbreeScene {
    Acceleration base;
    TracedScene scene;
    RTCDevice device;
    const StreamTracer *stream_tracer; /* NULL if Embree holds everything */
    StreamBvh stream;
    RTCScene fixed, moving;  /* each is NULL if it would be empty */
    RTCScene *blases;        /* NULL until an instance needs it */
    RTCScene nothing;        /* what a hidden instance holds */
    u32 first_fixed_id;
    ARRAY(InstancePart) flat_parts; /* the static batch's, and the copies of all fixed instances or of none */
    /* Embree changes a scene only by building it again. So what an edit has taken out of the fixed scene stays there as
     * a ghost, and a part that is no longer opaque gets no filter of its own. While there are any of either, rays ask
     * about each hit. */
    size_t fixed_triangle_count, ghost_triangle_count;
    bool *lacks_filter; /* for each part */
    bool is_stale;
    atomic_llong allocated;
};

/* What a hit with these ids of Embree's lies on. */
static inline InstancePart embree_owner(const EmbreeScene *embree, u32 instance_id, u32 geometry_id) {
    u32 first_fixed = embree->first_fixed_id;
    if (instance_id == RTC_INVALID_GEOMETRY_ID)
        return geometry_id < first_fixed ? (InstancePart){STATIC_BATCH, geometry_id}
                                         : embree->flat_parts.at[geometry_id - first_fixed];
    u32 instance = instance_id < first_fixed ? embree->scene.first_moving + instance_id : instance_id - first_fixed;
    return (InstancePart){instance,
                          embree->scene.blases[embree->scene.instances[instance].blas].first_part + geometry_id};
}

static inline bool embree_is_ghost(const EmbreeScene *embree, InstancePart owner) {
    return owner.instance == STATIC_BATCH ? embree->scene.parts[owner.part].left_batch
                                          : !embree->scene.instances[owner.instance].visible;
}

/* Embree's filter for parts that are not opaque. */
void embree_filter_candidate(const struct RTCFilterFunctionNArguments *arguments);

#endif

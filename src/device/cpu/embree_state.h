/* What building an Embree scene and tracing it share. */
#ifndef DEVICE_CPU_EMBREE_STATE_H
#define DEVICE_CPU_EMBREE_STATE_H

#include "base/memory.h"
#include "device/cpu/embree_scene.h"
#include "device/embree_device.h"

#include <stdatomic.h>

/* One part of an instance that never moves, copied into the top scene. */
typedef struct {
    u32 instance, part;
} Copy;

/* A geometry's id is its part's index within its BLAS. Where nothing moves, the static batch's scene is the top one,
 * which spares its rays a change of space; instances or their copies then take the ids after its parts. */
struct EmbreeScene {
    Acceleration base;
    TracedScene scene;
    RTCDevice device;
    RTCScene top;
    RTCScene *blases;
    u32 first_instance_id;
    bool is_flat; /* it has copies, and no other BLAS than the static batch */
    ARRAY(Copy) copies;
    atomic_llong allocated;
};

/* Embree's filter for parts that are not opaque. */
void embree_filter_candidate(const struct RTCFilterFunctionNArguments *arguments);

#endif

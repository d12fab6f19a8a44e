/* Embree's own device, which traces on the CPU and builds the BVHs of the bvh tracer. */
#ifndef DEVICE_EMBREE_DEVICE_H
#define DEVICE_EMBREE_DEVICE_H

#include "base/error.h"

#include <embree4/rtcore.h>

/* Gives NULL on failure; released with rtcReleaseDevice. */
RTCDevice embree_open(Error *error);
/* Whether every call of this thread since the last check has worked. */
bool embree_check(RTCDevice device, Error *error);

#endif

#include "device/cpu/stream/stream_bvh.h"

const StreamTracer stream_tracer = {stream_bvh_build, stream_closest, stream_closest_one, stream_shadows,
                                    stream_shadow_one};

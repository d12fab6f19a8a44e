/* The kernels that trace queues of rays. A tracer may run a loop of its own over a queue in place of the first two. */
#ifndef KERNEL_INTEGRATOR_INTERSECT_H
#define KERNEL_INTEGRATOR_INTERSECT_H

#include "kernel/integrator/path_pool.h"
#include "kernel/path/queue.h"
#include "kernel/path/transmittance.h"

STRUCT(IntersectClosest) {
    U32Input paths;
    Uvec4Input rays; /* the pool's */
    HitBuffer hits;
};

/* Kernel. */
KERNEL_FN void intersect_closest(IntersectClosest pass, u32 entry) {
    u32 path = pass.paths.at[entry];
    pass.hits.at[path] = trace_closest(pool_ray(pass.rays, path));
}

STRUCT(IntersectShadow) {
    ShadowQueueInput shadows;
    RadianceSums sums;
    IndexQueue filtered; /* the few entries that cross glass, which a slower kernel follows */
};

KERNEL_FN Ray intersect_shadow_ray(IntersectShadow pass, u32 entry) { return queued_ray(pass.shadows, entry); }

KERNEL_FN void intersect_shadow_finish(IntersectShadow pass, u32 entry, u32 answer) {
    if (answer == SHADOW_CLEAR)
        deposit_queued(pass.sums, pass.shadows, entry,
                       clear_transmittance(queued_ray(pass.shadows, entry), queued_media(pass.shadows, entry)));
    if (has_feature(FEATURE_LAYERS) && answer == SHADOW_FILTERED) queue_append(pass.filtered, entry);
}

/* Kernel. */
KERNEL_FN void intersect_shadow(IntersectShadow pass, u32 entry) {
    intersect_shadow_finish(pass, entry, trace_shadow(intersect_shadow_ray(pass, entry)));
}

STRUCT(FilterShadow) {
    ShadowQueueInput shadows;
    U32Input filtered;
    RadianceSums sums;
};

/* Kernel. */
KERNEL_FN void filter_shadow(FilterShadow pass, u32 number) {
    u32 entry = pass.filtered.at[number];
    deposit_queued(pass.sums, pass.shadows, entry,
                   filtered_transmittance(queued_ray(pass.shadows, entry), queued_media(pass.shadows, entry)));
}

#endif

/* Runs a kernel over a queue, with the bvh tracer's lanes sharing the longest rays of each trace_closest_batch. All
 * lanes must come to each of those calls, and do: one that has no entry runs an empty batch. */
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "device/vulkan/shaders/launch.glsl"
#include "device/vulkan/shaders/bvh_trace.glsl"

#define IS_SHADOW 0
#include "device/vulkan/shaders/bvh_sharing.glsl"

layout(local_size_x = LIST_GROUP_SIZE) in;

const u32 THINNING = 2u; /* one subgroup in so many takes part of a short queue */

shared Ray batch_rays[LIST_GROUP_SIZE];

void trace_closest_batch(const Ray rays[RAY_BATCH], u32 ray_count, bool are_coherent, out Hit hits[RAY_BATCH]) {
    u32 lanes = count_lanes(true);
    bool busy = ray_count > 0u, is_sharing = false;
    lane_ray = gl_LocalInvocationIndex;
    batch_rays[lane_ray] = traced_ray = rays[0];
    traversal_begin(rays[0]);
    while (count_lanes(busy) > 0u) {
        if (is_sharing) {
            busy = share_work(busy, lanes);
            traced_ray = batch_rays[lane_ray];
        }
        bool was_busy = busy;
        busy = step_lanes(busy, is_sharing ? lanes : lanes / 2u);
        if (is_sharing) report_findings(was_busy && !busy);
        else begin_sharing();
        is_sharing = true;
    }
    if (is_sharing) end_sharing();
    hits[0] = traversal_hit;
}

void main() [[maximally_reconverges]] {
    u32 total = subgroupBroadcastFirst(list_length()), lane = subgroupBallotExclusiveBitCount(subgroupBallot(true));
    u32 hand = hand_size(THINNING * total, count_lanes(true));
    for (u32 first = subgroup_number() * hand; first < total; first += subgroup_count() * hand)
        KERNEL(arguments, first + lane, lane < hand && first + lane < total ? 1u : 0u);
    count_any_hits();
}

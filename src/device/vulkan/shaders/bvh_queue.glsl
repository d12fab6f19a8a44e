/* The bvh tracer's loop over a queue of rays, of shadow rays if IS_SHADOW. A subgroup takes rays from the queue until
 * it is empty, and hands new ones to its idle lanes, so that short rays do not wait for long ones (Aila and Laine 2009).
 * Its ballots need all lanes, so it asks that they reconverge after each branch. */
#extension GL_EXT_subgroup_uniform_control_flow : require
#include "device/vulkan/shaders/launch.glsl"
#include "device/vulkan/shaders/bvh_traversal.glsl"

layout(local_size_x = LIST_GROUP_SIZE) in;

u32 lane_entry = NONE;

#if IS_SHADOW
Ray traversal_ray() { return intersect_shadow_ray(arguments, lane_entry); }
void finish_ray() { intersect_shadow_finish(arguments, lane_entry, traversal_answer); }
#else
Ray traversal_ray() { return intersect_closest_ray(arguments, lane_entry); }
void finish_ray() { intersect_closest_finish(arguments, lane_entry, traversal_hit); }
#endif

u32 count_lanes(bool condition) { return subgroupBallotBitCount(subgroupBallot(condition)); }

void main() [[subgroup_uniform_control_flow]] {
    u32 lanes = count_lanes(true), total = list_length();
    u32 refill_at = max(lanes / 6u, 1u); /* idle lanes; fewer are not worth the wait for their rays */
    bool busy = false;
    while (true) {
        if (!busy && lane_entry != NONE) {
            finish_ray();
            lane_entry = NONE;
        }
        uvec4 idle = subgroupBallot(!busy);
        u32 first = 0u;
        if (subgroupElect()) first = atomicAdd(launch.queue_header.at[HEADER_CURSOR], subgroupBallotBitCount(idle));
        first = subgroupBroadcastFirst(first);
        u32 entry = first + subgroupBallotExclusiveBitCount(idle);
        if (!busy && entry < total) {
            lane_entry = entry;
            traversal_begin(traversal_ray());
            busy = true;
        }
        if (count_lanes(busy) == 0u) break;
        u32 least_busy = first + subgroupBallotBitCount(idle) >= total ? 0u : lanes - refill_at;
        do {
            if (busy) busy = traversal_step(IS_SHADOW != 0);
        } while (count_lanes(busy) > least_busy);
    }
    count_any_hits();
}

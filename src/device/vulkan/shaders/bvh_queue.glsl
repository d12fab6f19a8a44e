/* The bvh tracer's loop over a queue of rays, of shadow rays if IS_SHADOW. A subgroup takes rays from the queue until
 * it is empty, and hands new ones to its idle lanes, so that short rays do not wait for long ones (Aila and Laine 2009).
 * Its ballots need all lanes, so it asks that they reconverge after each branch. */
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "device/vulkan/shaders/launch.glsl"
#include "device/vulkan/shaders/bvh_traversal.glsl"

layout(local_size_x = LIST_GROUP_SIZE) in;

u32 lane_ray = NONE; /* where it is stored */

#if IS_SHADOW
u32 ray_of_entry(u32 entry) { return entry; }
Ray traversal_ray() { return intersect_shadow_ray(arguments, lane_ray); }
void finish_ray() { intersect_shadow_finish(arguments, lane_ray, traversal_answer); }
#else
u32 ray_of_entry(u32 entry) { return arguments.paths.at[entry]; }
Ray traversal_ray() { return pool_ray(arguments.rays, lane_ray); }
void finish_ray() { arguments.hits.at[lane_ray] = traversal_hit; }
#endif

#include "device/vulkan/shaders/bvh_sharing.glsl"

u32 count_lanes(bool condition) { return subgroupBallotBitCount(subgroupBallot(condition)); }

/* The entries that this subgroup has taken and not yet begun. */
u32 next_entry = 0u, end_entry = 0u;

/* Stores what idle lanes have found, and begins their next rays. Gives whether this lane is busy. */
bool refill(bool busy, u32 lanes, u32 total) {
    if (next_entry == end_entry) {
        if (subgroupElect()) next_entry = atomicAdd(launch.queue_header.at[HEADER_CURSOR], lanes);
        next_entry = subgroupBroadcastFirst(next_entry);
        end_entry = next_entry + lanes;
    }
    if (!busy && lane_ray != NONE) {
        finish_ray();
        lane_ray = NONE;
    }
    uvec4 idle = subgroupBallot(!busy);
    u32 entry = next_entry + subgroupBallotExclusiveBitCount(idle);
    next_entry = min(next_entry + subgroupBallotBitCount(idle), end_entry);
    if (!busy && entry < min(end_entry, total)) {
        lane_ray = ray_of_entry(entry);
        traversal_begin(traversal_ray());
    }
    return lane_ray != NONE;
}

/* It steps in one place only. Two copies might round differently, and which a ray met would be a matter of chance. */
void main() [[maximally_reconverges]] {
    u32 lanes = count_lanes(true), total = list_length();
    u32 least_busy = lanes - max(lanes / 4u, 1u); /* fewer idle lanes are not worth the wait for their rays */
    bool busy = false, is_drained = false;
    for (u32 turn = 0u; !is_drained || count_lanes(busy) > 0u; turn++) {
        if (is_drained) {
            busy = share_work(busy, 1u << (turn % findMSB(lanes)));
        } else {
            busy = refill(busy, lanes, total);
            is_drained = next_entry >= total;
            if (is_drained) begin_sharing();
        }
        bool was_busy = busy;
        do {
            if (busy) busy = traversal_step(IS_SHADOW != 0);
        } while (!is_drained && count_lanes(busy) > least_busy);
        if (is_drained) report_findings(was_busy && !busy);
    }
    end_sharing();
    if (lane_ray != NONE) finish_ray();
    count_any_hits();
}

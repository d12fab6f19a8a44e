/* The bvh tracer's loop over a queue of rays, of shadow rays if IS_SHADOW. A subgroup takes rays from the queue until
 * it is empty, and hands new ones to its idle lanes, so that short rays do not wait for long ones (Aila and Laine 2009).
 * Its ballots need all lanes, so it asks that they reconverge after each branch. */
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "device/vulkan/shaders/launch.glsl"
#include "device/vulkan/shaders/bvh_traversal.glsl"
#include "device/vulkan/shaders/bvh_sharing.glsl"

layout(local_size_x = LIST_GROUP_SIZE) in;

const u32 THINNING = 8u; /* one subgroup in so many takes part of a very short queue */

#if IS_SHADOW
u32 ray_of_entry(u32 entry) { return entry; }
Ray traversal_ray() { return intersect_shadow_ray(arguments, lane_ray); }
void finish_ray() { intersect_shadow_finish(arguments, lane_ray, traversal_answer); }
#else
u32 ray_of_entry(u32 entry) { return arguments.paths.at[entry]; }
Ray traversal_ray() { return pool_ray(arguments.rays, lane_ray); }
void finish_ray() { arguments.hits.at[lane_ray] = traversal_hit; }
#endif

void begin_ray(u32 entry) {
    lane_ray = ray_of_entry(entry);
    traversal_begin(traversal_ray());
}

u32 take_entries(u32 count) {
    u32 first = 0u;
    if (subgroupElect()) first = atomicAdd(launch.queue_header.at[HEADER_CURSOR], count);
    return subgroupBroadcastFirst(first);
}

void main() [[maximally_reconverges]] {
    u32 lanes = count_lanes(true), total = subgroupBroadcastFirst(list_length());
    u32 hand = hand_size(THINNING * total, lanes);
    bool is_short = total <= subgroup_count() * lanes; /* then it is all dealt out */
    /* The entries that this subgroup has taken and not yet begun. */
    u32 next = is_short ? subgroup_number() * hand : 0u;
    u32 end = is_short ? min(next + hand, total) : 0u, last = is_short ? end : total;
    if (next >= last) return;

    bool busy = false;
    do {
        if (next == last) {
            busy = share_work(busy, lanes);
        } else {
            if (next == end) {
                next = min(take_entries(lanes), last);
                end = min(next + lanes, last);
            }
            if (!busy && lane_ray != NONE) finish_ray();
            uvec4 idle = subgroupBallot(!busy);
            u32 entry = next + subgroupBallotExclusiveBitCount(idle);
            if (!busy) lane_ray = NONE;
            if (!busy && entry < end) begin_ray(entry);
            busy = lane_ray != NONE;
            next = min(next + subgroupBallotBitCount(idle), end);
            if (next == last) begin_sharing();
        }
        /* Fewer idle lanes than a quarter are not worth the wait for new rays. */
        u32 least_busy = next == last ? lanes : lanes - max(lanes / 4u, 1u);
        bool was_busy = busy;
        busy = step_lanes(busy, least_busy);
        if (next == last) report_findings(was_busy && !busy);
    } while (count_lanes(busy) + (last - next) > 0u);
    end_sharing();
    if (lane_ray != NONE) finish_ray();
    count_any_hits();
}

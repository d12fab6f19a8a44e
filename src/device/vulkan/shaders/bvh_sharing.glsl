/* How the lanes of a subgroup trace together. A pass lasts as long as its longest ray, so once no rays are left to begin,
 * idle lanes take branches from the stacks of busy ones. What they find meets in the place of the lane that began the
 * ray. The rays are shadow rays if IS_SHADOW. */
const u32 LEAST_STEPS = 2u; /* between two looks for more work */

u32 lane_ray = NONE;   /* where the ray that this lane works on is stored */
u32 lane_partner = 1u; /* lanes whose numbers differ in this bit pair up next */

u32 count_lanes(bool condition) { return subgroupBallotBitCount(subgroupBallot(condition)); }

u32 subgroup_count() { return gl_NumWorkGroups.x * gl_NumSubgroups; }
u32 subgroup_number() { return subgroupBroadcastFirst(gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID); }

/* How many of so many entries each subgroup is dealt at once. With few, many lanes share each ray from its start. */
u32 hand_size(u32 entry_count, u32 lanes) { return min(entry_count / subgroup_count() + 1u, lanes); }

/* Steps until so few lanes are busy, and gives whether this one is. A shader calls it in one place only: two copies might
 * round differently, and which a ray met would be a matter of chance. */
bool step_lanes(bool busy, u32 least_busy) {
    u32 steps = 0u;
    do {
        if (busy) busy = traversal_step(IS_SHADOW != 0);
    } while (count_lanes(busy) > (++steps < LEAST_STEPS ? 0u : least_busy));
    return busy;
}

struct SharedRay {
    Hit hit;
    f32 reach;
    u32 answer, ray;
};

shared SharedRay shared_rays[LIST_GROUP_SIZE];
shared u32 shared_places[LIST_GROUP_SIZE]; /* of the ray that each lane works on; a register would slow all rays */

#define WORKED_RAY shared_rays[shared_places[gl_LocalInvocationIndex]]

void begin_sharing() {
    shared_places[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
    shared_rays[gl_LocalInvocationIndex] = SharedRay(traversal_hit, traversal_reach, SHADOW_CLEAR, lane_ray);
    subgroupMemoryBarrierShared();
}

/* Gives whether this lane is busy. */
bool share_work(bool busy, u32 lanes) {
    u32 partner = lane_partner;
    lane_partner = 2u * partner < lanes ? 2u * partner : 1u;
    /* Below an instance's part of the stack lies what it has saved. */
    bool can_give = busy && traversal_depth > (traversal_instance_depth != NONE ? traversal_instance_depth : 0u);
    bool gives = !subgroupShuffleXor(busy, partner) && can_give, takes = subgroupShuffleXor(gives, partner);
    if (subgroupBallot(takes) != uvec4(0u)) {
        uvec2 nodes = subgroupShuffleXor(gives ? traversal_stack[--traversal_depth] : uvec2(0u), partner);
        uvec3 numbers = subgroupShuffleXor(uvec3(lane_ray, shared_places[gl_LocalInvocationIndex], traversal_instance), partner);
        vec3 origin = subgroupShuffleXor(traversal_origin, partner), direction = subgroupShuffleXor(traversal_direction, partner);
        f32 reach = subgroupShuffleXor(traversal_reach, partner);
        if (takes) {
            lane_ray = numbers.x;
            shared_places[gl_LocalInvocationIndex] = numbers.y;
            traversal_begin_at(nodes, numbers.z, origin, direction, reach);
        }
    }
    if (IS_SHADOW == 0 && WORKED_RAY.reach < traversal_reach) {
        traversal_reach = WORKED_RAY.reach;
        traversal_hit = hit_none();
    }
    return (busy || takes) && (IS_SHADOW == 0 || WORKED_RAY.answer != SHADOW_BLOCKED);
}

/* Lanes take turns, since several may have found a hit for one ray. */
void report_findings(bool is_done) {
    if (IS_SHADOW != 0 && is_done) atomicMax(WORKED_RAY.answer, traversal_answer);
    bool has_hit = IS_SHADOW == 0 && is_done && traversal_hit.triangle != NONE;
    while (IS_SHADOW == 0 && subgroupBallot(has_hit) != uvec4(0u)) {
        if (has_hit && subgroupElect()) {
            if (is_nearer(traversal_reach, traversal_hit, WORKED_RAY.reach, WORKED_RAY.hit)) {
                WORKED_RAY.reach = traversal_reach;
                WORKED_RAY.hit = traversal_hit;
            }
            has_hit = false;
        }
        subgroupMemoryBarrierShared();
    }
    subgroupMemoryBarrierShared();
}

/* Leaves each lane with its own ray, and the result. */
void end_sharing() {
    SharedRay own = shared_rays[gl_LocalInvocationIndex];
    lane_ray = own.ray;
    traversal_hit = own.hit;
    traversal_answer = own.answer;
}

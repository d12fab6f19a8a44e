/* Traces rays that run close together, one in each lane. A node's boxes are tested against bounds on all of them at
 * once, by interval arithmetic (Boulos, Wald and Shirley 2006), and a leaf's triangles one after another. */
#include "device/cpu/stream/steps.h"

/* A packet that needs more leaves is too wide for the scene's detail, and its rays are quicker on their own. */
enum { LEAF_LIMIT = 24 };

typedef struct {
    Traversal first; /* of the first ray. It holds the stack, and the greatest reach */
    vec3 near_origin, far_origin, least_inverse, greatest_inverse;
    WideF32 origin[3], direction[3], shear[2]; /* on the rotated axes */
    Candidates nearest;                        /* its distances are the reaches */
    WideU32 triangles, words;
} Packet;

/* Says whether the rays are alike: in their octant, and in the axis that they mostly run along. */
static bool begin_packet(Packet *packet, const Ray *rays, const char *root) {
    begin_traversal(&packet->first, rays, root);
    WideF32 origin[3], direction[3], reach, scale = 0.0f;
    Bounds origins = bounds_empty(), directions = origins;
    for (u32 lane = 0; lane < LANE_COUNT; lane++) {
        for (u32 axis = 0; axis < 3; axis++) {
            origin[axis][lane] = rays[lane].origin[axis];
            direction[axis][lane] = rays[lane].direction[axis];
        }
        reach[lane] = rays[lane].distance;
        origins = bounds_add(origins, rays[lane].origin);
        directions = bounds_add(directions, rays[lane].direction);
    }
    for (u32 axis = 0; axis < 3; axis++) {
        scale += origin[axis] * origin[axis] + direction[axis] * direction[axis];
        packet->origin[axis] = origin[packet->first.rows[axis] / sizeof(f32[LEAF_VERTEX_LIMIT])];
        packet->direction[axis] = direction[packet->first.rows[axis] / sizeof(f32[LEAF_VERTEX_LIMIT])];
    }
    for (u32 axis = 0; axis < 2; axis++) packet->shear[axis] = packet->direction[axis] / packet->direction[2];
    WideF32 steepest =
        INTRINSIC(max_ps)(__builtin_elementwise_abs(packet->shear[0]), __builtin_elementwise_abs(packet->shear[1]));
    Lanes alike = BITS(MASK(steepest < 1.0f) & MASK(scale < TRACEABLE_SQUARE) & MASK(reach >= 0.0f));

    packet->near_origin = directions.low > 0.0f ? origins.high : origins.low;
    packet->far_origin = directions.low > 0.0f ? origins.low : origins.high;
    packet->least_inverse = 1.0f / directions.high;
    packet->greatest_inverse = 1.0f / directions.low;
    packet->first.reach = greatest(reach);
    packet->nearest = (Candidates){reach, 0.0f, 0.0f, 1.0f};
    packet->triangles = NONE;
    packet->words = 0;
    return alike == first_lanes(LANE_COUNT) && max_component(-directions.low * directions.high) < -1e-20f;
}

static Lanes test_boxes(const Packet *packet, WideF32 *entry) {
    const StreamNode *node = (const StreamNode *)packet->first.at;
    vec3 near_corner = node->origin - packet->near_origin, far_corner = node->origin - packet->far_origin;
    WideF32 near[3], far[3];
    for (u32 axis = 0; axis < 3; axis++) {
        WideF32 to_near = load_planes(node, packet->first.planes[0][axis]) * node->step[axis] + near_corner[axis];
        WideF32 to_far = load_planes(node, packet->first.planes[1][axis]) * node->step[axis] + far_corner[axis];
        near[axis] = INTRINSIC(min_ps)(to_near * packet->least_inverse[axis], to_near * packet->greatest_inverse[axis]);
        far[axis] = INTRINSIC(max_ps)(to_far * packet->least_inverse[axis], to_far * packet->greatest_inverse[axis]);
    }
    return meet_slabs(node, near, far, packet->first.reach, entry);
}

/* Those of `lanes` whose rays the triangle stops. */
static Lanes ask_filter(StreamQuery query, const Ray *rays, Lanes lanes, Candidates found, u32 triangle, u32 word) {
    for (u32 rest = lanes; rest; rest &= rest - 1) {
        u32 lane = (u32)findLSB(rest);
        Hit hit = candidate_hit(&found, lane, word);
        hit.triangle = triangle;
        if (query.filter(&rays[lane], hit, lane_of(&found.distances, lane)) != SHADOW_BLOCKED) lanes ^= 1u << lane;
    }
    return lanes;
}

static void visit_leaf(StreamQuery query, const Ray *rays, Packet *packet) {
    const StreamLeaf *leaf = (const StreamLeaf *)packet->first.at;
    Candidates *nearest = &packet->nearest;
    __builtin_prefetch(leaf->triangles);
    for (u32 rest = BITS(MASK(load_vector(leaf->words) % STREAM_NON_OPAQUE != 0)); rest; rest &= rest - 1) {
        u32 word = leaf->words[findLSB(rest)], triangle = leaf->triangles[findLSB(rest)];
        Corners corners[3];
        for (u32 axis = 0; axis < 3; axis++) {
            const f32 *row = (const f32 *)((const char *)leaf->vertices + packet->first.rows[axis]);
            for (u32 i = 0; i < 3; i++)
                corners[axis][i] = row[(word >> 4 * i) % LEAF_VERTEX_LIMIT] - packet->origin[axis];
        }
        Candidates found;
        Lanes lanes = test_triangles(corners[0], corners[1], corners[2], packet->direction, packet->shear,
                                     nearest->distances, &found);
        lanes &= BITS(MASK(found.distances < nearest->distances) | MASK(triangle < packet->triangles));
        if ((query.asks_all | (word & STREAM_NON_OPAQUE)) && lanes)
            lanes = ask_filter(query, rays, lanes, found, triangle, word);
        WideBool takes = MASK_OF(lanes);
        *nearest = (Candidates){
            takes ? found.distances : nearest->distances, takes ? found.second_weights : nearest->second_weights,
            takes ? found.third_weights : nearest->third_weights, takes ? found.weight_sums : nearest->weight_sums};
        packet->triangles = takes ? (WideU32)triangle : packet->triangles;
        packet->words = takes ? (WideU32)word : packet->words;
    }
    packet->first.reach = greatest(nearest->distances);
    drop_farther(&packet->first, SINGLE_ROOM);
}

bool stream_closest_packet(StreamQuery query, const Ray *rays, Hit *hits, f32 *reaches) {
    u32 stack[2 * SINGLE_ROOM];
    Packet packet;
    Traversal *first = &packet.first;
    first->stack = stack;
    if (!begin_packet(&packet, rays, query.bvh->root)) return false;
    for (u32 child = 0, leaf_count = 0;; first->at = find_child(query.bvh->root, child)) {
        if (child & STREAM_LEAF_BIT) {
            if (++leaf_count > LEAF_LIMIT) return false;
            visit_leaf(query, rays, &packet);
        } else {
            WideF32 entry;
            Lanes met = test_boxes(&packet, &entry);
            if ((child = descend(first, met, entry, false))) continue;
        }
        if (!first->depth) break;
        child = stack[--first->depth];
    }
    for (u32 lane = 0; lane < LANE_COUNT; lane++) {
        hits[lane] = candidate_hit(&packet.nearest, lane, ((const u32 *)&packet.words)[lane]);
        hits[lane].triangle = ((const u32 *)&packet.triangles)[lane];
    }
    INTRINSIC(storeu_ps)(reaches, packet.nearest.distances);
    return true;
}

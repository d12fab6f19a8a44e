/* The steps of one ray through a StreamBvh. Those that are taken most have no branch. */
#ifndef DEVICE_CPU_STREAM_STEPS_H
#define DEVICE_CPU_STREAM_STEPS_H

#include "device/cpu/prelude.h"
#include "device/cpu/stream/stream_bvh.h"

#include <string.h>

/* A box's distances may be this much too short, by rounding. */
static constexpr f32 BOX_SLACK = 1.000001f;

typedef struct {
    alignas(64) vec3 origin;
    vec3 inverse_direction;
    const char *at; /* its node or leaf */
    /* The children that wait. Their distances, which a shadow ray does not keep, lie `room` words further on. Each
     * array has room for a vector beyond its top. */
    u32 *stack;
    u32 depth;
    f32 reach;            /* negative if the ray cannot be traced */
    uint8_t planes[2][4]; /* for each axis, the offset in StreamNode.planes of the near ones, and of the far ones */
    vec3 turned_origin, turned_direction; /* with the axes rotated, so that the ray runs mostly along z */
    vec2 shear;
    uint8_t rows[4];     /* the offsets of those axes in StreamLeaf.vertices */
    u32 index;           /* in its stream */
    const u32 *triangle; /* of the nearest hit so far; read only at the end, once it has been prefetched */
    u32 answer;
} Traversal;

ALWAYS_INLINE void begin_traversal(Traversal *ray, const Ray *source, const char *root) {
    static const u32 no_triangle = NONE;
    static const uvec4 turns[] = {{1, 2, 0, 3}, {2, 0, 1, 3}, {0, 1, 2, 3}};
    static const uint8_t rows[][4] = {{64, 128, 0}, {128, 0, 64}, {0, 64, 128}};
    vec3 size = abs(source->direction), least = vec3(1e-15f * max_component(size) + 1e-30f);
    vec3 direction = __builtin_elementwise_copysign(max(size, least), source->direction);
    ray->origin = source->origin;
    ray->inverse_direction = 1.0f / direction;
    ray->at = root;
    ray->depth = 0;
    ray->reach = is_traceable(*source) ? source->distance : -1.0f;
    ray->answer = ray->reach < 0.0f ? SHADOW_BLOCKED : SHADOW_CLEAR;
    ray->triangle = &no_triangle;
    u32 z = max((u32)(size.y > size.x), 2 * (u32)(size.z > max(size.x, size.y)));
    ray->turned_origin = ((vec4)_mm_permutevar_ps(source->origin.xyzz, (__m128i)turns[z])).xyz;
    ray->turned_direction = ((vec4)_mm_permutevar_ps(source->direction.xyzz, (__m128i)turns[z])).xyz;
    ray->shear = ray->turned_direction.xy / ray->turned_direction.z;
    memcpy(ray->rows, rows[z], sizeof ray->rows);
    enum { LOW_PLANES = 0x040200 * LANE_COUNT, TO_HIGH_PLANES = 0x010101 * LANE_COUNT };
    u32 near = LOW_PLANES + _pdep_u32((u32)_mm_movemask_ps(direction.xyzz), TO_HIGH_PLANES);
    memcpy(ray->planes, (u32[]){near, near ^ TO_HIGH_PLANES}, sizeof ray->planes);
}

ALWAYS_INLINE WideF32 load_planes(const StreamNode *node, u32 offset) {
    return INTRINSIC(cvtepi32_ps)(load_bytes((const uint8_t *)node->planes + offset));
}

/* These compare as integers, which is quicker and misorders only negative distances. */
ALWAYS_INLINE WideF32 later(WideF32 a, WideF32 b) { return (WideF32)__builtin_elementwise_max((WideI32)a, (WideI32)b); }
ALWAYS_INLINE WideF32 sooner(WideF32 a, WideF32 b) {
    return (WideF32)__builtin_elementwise_min((WideI32)a, (WideI32)b);
}

/* The children for which a ray is between all three pairs of planes somewhere, and where that begins. */
ALWAYS_INLINE Lanes meet_slabs(const StreamNode *node, const WideF32 near[3], const WideF32 far[3], WideF32 reach,
                               WideF32 *entry) {
    *entry = later(later(near[0], near[1]), later(near[2], 0.0f));
    WideF32 exit = sooner(sooner(far[0], far[1]), sooner(far[2], reach)) * BOX_SLACK;
    return BITS(MASK(node->children != 0) & MASK(*entry <= exit));
}

/* The children of the ray's node whose boxes it meets. */
ALWAYS_INLINE Lanes test_node(const Traversal *ray, WideF32 *entry) {
    const StreamNode *node = (const StreamNode *)ray->at;
    vec3 scales = ray->inverse_direction * node->step, offsets = ray->inverse_direction * (node->origin - ray->origin);
    WideF32 near[3], far[3];
    for (u32 axis = 0; axis < 3; axis++) {
        near[axis] = load_planes(node, ray->planes[0][axis]) * scales[axis] + offsets[axis];
        far[axis] = load_planes(node, ray->planes[1][axis]) * scales[axis] + offsets[axis];
    }
    return meet_slabs(node, near, far, ray->reach, entry);
}

typedef u32 UnalignedU32 __attribute__((ext_vector_type(LANE_COUNT), aligned(sizeof(u32))));

ALWAYS_INLINE WideU32 load_vector(const u32 *place) { return *(const UnalignedU32 *)place; }

/* Writes a whole vector, which begins with the values of `lanes`, and gives their number. */
ALWAYS_INLINE u32 store_packed(u32 *place, Lanes lanes, WideU32 values) {
    *(UnalignedU32 *)place = packed(lanes, values);
    return (u32)__builtin_popcount(lanes);
}

ALWAYS_INLINE void push_children(Traversal *ray, Lanes met, WideF32 entry, size_t room, bool is_shadow) {
    u32 depth = ray->depth, *top = ray->stack + depth;
    ray->depth = depth + store_packed(top, met, ((const StreamNode *)ray->at)->children);
    if (!is_shadow) store_packed(top + room, met, (WideU32)entry);
}

/* Hits on a triangle in each lane. The weights of their corners do not sum to 1. */
typedef struct {
    WideF32 distances, second_weights, third_weights, weight_sums;
} Candidates;

/* One coordinate of three corners, from the ray's origin. */
typedef WideF32 Corners[3];

/* On rotated axes. Watertight (Woop, Benthin and Wald 2013): each corner gives the same bits in every triangle that
 * shares it, so two triangles get exactly opposite weights from the edge between them. */
ALWAYS_INLINE Lanes test_triangles(const Corners x, const Corners y, const Corners z, const WideF32 direction[3],
                                   const WideF32 shear[2], WideF32 reach, Candidates *found) {
#pragma clang fp contract(off)
    Corners across, down;
    for (u32 i = 0; i < 3; i++) {
        across[i] = INTRINSIC(fnmadd_ps)(z[i], shear[0], x[i]);
        down[i] = INTRINSIC(fnmadd_ps)(z[i], shear[1], y[i]);
    }
    WideF32 u = across[1] * down[2] - down[1] * across[2], v = across[2] * down[0] - down[2] * across[0],
            w = across[0] * down[1] - down[0] * across[1];
    WideBool inside = MASK(INTRINSIC(min_ps)(INTRINSIC(min_ps)(u, v), w) < 0.0f) ^
                      MASK(INTRINSIC(max_ps)(INTRINSIC(max_ps)(u, v), w) > 0.0f);

    /* The distance comes from the normal, which is exact for a triangle in the plane of two axes. */
    WideF32 a[] = {x[1] - x[0], y[1] - y[0], z[1] - z[0]}, b[] = {x[2] - x[0], y[2] - y[0], z[2] - z[0]};
    WideF32 normal[] = {INTRINSIC(fmsub_ps)(a[1], b[2], a[2] * b[1]), INTRINSIC(fmsub_ps)(a[2], b[0], a[0] * b[2]),
                        INTRINSIC(fmsub_ps)(a[0], b[1], a[1] * b[0])};
    WideF32 height = INTRINSIC(fmadd_ps)(normal[0], x[0], INTRINSIC(fmadd_ps)(normal[1], y[0], normal[2] * z[0]));
    WideF32 slope = INTRINSIC(fmadd_ps)(normal[0], direction[0],
                                        INTRINSIC(fmadd_ps)(normal[1], direction[1], normal[2] * direction[2]));
    *found = (Candidates){height / slope, v, w, u + v + w};
    return BITS(inside & MASK(found->distances > 0.0f) & MASK(found->distances <= reach));
}

/* The triangles of the ray's leaf that it hits within its reach. */
ALWAYS_INLINE Lanes test_leaf(const Traversal *ray, Candidates *found) {
    const StreamLeaf *leaf = (const StreamLeaf *)ray->at;
    const f32 *origin = (const f32 *)&ray->turned_origin, *direction = (const f32 *)&ray->turned_direction;
    const f32 *shear = (const f32 *)&ray->shear;
    WideU32 words = *(const WideU32 *)leaf->words;
    Corners corners[3];
    for (u32 axis = 0; axis < 3; axis++) {
        WideF32 row[LEAF_VERTEX_LIMIT / LANE_COUNT];
        for (u32 i = 0; i < COUNT_OF(row); i++)
            row[i] = ((const WideF32 *)((const char *)leaf->vertices + ray->rows[axis]))[i] - origin[axis];
        for (u32 i = 0; i < 3; i++) corners[axis][i] = pick_of_16(row, words >> 4 * i);
    }
    return test_triangles(corners[0], corners[1], corners[2], (WideF32[]){direction[0], direction[1], direction[2]},
                          (WideF32[]){shear[0], shear[1]}, ray->reach, found);
}

ALWAYS_INLINE f32 lane_of(const WideF32 *values, u32 lane) { return ((const f32 *)values)[lane]; }

/* Of distances, which are not negative and so rise as their bits do. */
ALWAYS_INLINE f32 greatest(WideF32 distances) {
    return __builtin_bit_cast(f32, __builtin_reduce_max((WideI32)distances));
}

ALWAYS_INLINE u32 least_lane(Lanes lanes, WideF32 distances) {
    WideU32 keys = MASK_OF(lanes) ? (WideU32)distances : (WideU32)NONE;
    return (u32)findLSB(lanes & BITS(MASK(keys == __builtin_reduce_min(keys))));
}

/* Traversal.stack's `room`, outside a flight. */
enum { SINGLE_ROOM = STREAM_STACK_LIMIT + LANE_COUNT };

/* Gives the nearest of the children that are `met`, or 0, and leaves the others on the stack. */
ALWAYS_INLINE u32 descend(Traversal *ray, Lanes met, WideF32 entry, bool is_shadow) {
    if (!met) return 0;
    u32 lane = (u32)findLSB(met);
    if (met & (met - 1)) {
        if (!is_shadow) lane = least_lane(met, entry);
        push_children(ray, met ^ (1u << lane), entry, SINGLE_ROOM, is_shadow);
    }
    return ((const u32 *)&((const StreamNode *)ray->at)->children)[lane];
}

/* All but its triangle. */
ALWAYS_INLINE Hit candidate_hit(const Candidates *found, u32 lane, u32 word) {
    vec2 weights = vec2(lane_of(&found->second_weights, lane), lane_of(&found->third_weights, lane));
    return (Hit){0, word >> STREAM_INSTANCE_SHIFT, weights / lane_of(&found->weight_sums, lane)};
}

/* Takes what lies beyond the ray's reach off its stack, so that popping need not look. */
ALWAYS_INLINE void drop_farther(Traversal *ray, size_t room) {
    u32 *stack = ray->stack, depth = ray->depth, first = 0, kept = 0;
    WideF32 reach = ray->reach * BOX_SLACK;
    do {
        WideU32 children = load_vector(stack + first), distances = load_vector(stack + room + first);
        Lanes keeps = first_lanes(depth - first) & BITS(MASK((WideF32)distances <= reach));
        store_packed(stack + room + kept, keeps, distances);
        kept += store_packed(stack + kept, keeps, children);
        first += LANE_COUNT;
    } while (first < depth);
    ray->depth = kept;
}

/* Finds the first of some `lanes` of a leaf that stops the ray. That ends a shadow ray, and shortens any other. Of hits
 * at one distance the lowest triangle counts, so that the order of the steps does not. */
ALWAYS_INLINE void take_candidates(StreamQuery query, const Ray *source, Traversal *ray, const Candidates *found,
                                   Lanes lanes, Hit *nearest, size_t room, bool is_shadow) {
    const StreamLeaf *leaf = (const StreamLeaf *)ray->at;
    do {
        u32 lane = is_shadow ? (u32)findLSB(lanes) : least_lane(lanes, found->distances);
        lanes ^= 1u << lane;
        f32 distance = lane_of(&found->distances, lane);
        if (!is_shadow && distance == ray->reach && leaf->triangles[lane] >= *ray->triangle) continue;
        u32 word = leaf->words[lane], answer = SHADOW_BLOCKED;
        Hit hit = candidate_hit(found, lane, word);
        if (query.asks_all | (word & STREAM_NON_OPAQUE) | (source->flags & RAY_CULLS)) {
            hit.triangle = leaf->triangles[lane];
            answer = query.filter(source, hit, distance);
        }
        ray->answer = max(ray->answer, answer);
        if (answer != SHADOW_BLOCKED) continue;
        if (is_shadow) {
            ray->depth = 0;
            return;
        }
        *nearest = hit;
        ray->reach = distance;
        ray->triangle = &leaf->triangles[lane];
        __builtin_prefetch(ray->triangle);
        drop_farther(ray, room);
        return;
    } while (lanes);
}

/* Prefetches the lines that its test reads. A node has its last one fetched again, which spares a branch. */
ALWAYS_INLINE const char *find_child(const char *root, u32 child) {
    enum { LINE = 64, NODE_LINES = sizeof(StreamNode) / LINE, LEAF_LINES = 4 };
    const char *at = root + stream_offset(child);
    for (size_t line = 0; line < NODE_LINES; line++) __builtin_prefetch(at + LINE * line);
    for (size_t line = NODE_LINES; line < LEAF_LINES; line++)
        __builtin_prefetch(at + LINE * (NODE_LINES - 1 + (line - NODE_LINES + 1) * (child & STREAM_LEAF_BIT)));
    return at;
}

#endif

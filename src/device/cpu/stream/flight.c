/* Traces a stream of rays. One ray at a time would mostly wait for memory and for mispredicted branches. So here many
 * are in flight, and each takes one step in a round: all that are at a node, and then all that are at a leaf. Each then
 * prefetches its next node or leaf, which arrives while the others take their steps. */
#include "device/cpu/stream/steps.h"

enum { FLIGHT_LIMIT = 48, STACK_WORDS = 1 << 15 };
/* Up to this depth, a ray takes the nearest of its stack's top vector of entries. Beyond, it takes the top one, which
 * bounds the stack. */
enum { SORTED_DEPTH = 48 };

/* Numbers of rays in flight. A whole vector may be stored at its end. */
typedef struct {
    alignas(64) u32 at[FLIGHT_LIMIT + LANE_COUNT];
} List;

typedef struct {
    Traversal rays[FLIGHT_LIMIT];
    List nodes, leaves, ended; /* by where they are */
    alignas(64) u32 stacks[STACK_WORDS];
} Flight;

typedef struct {
    StreamQuery query;
    const Ray *rays;
    u32 ray_count;
    Hit *hits;
    f32 *reaches;
    u32 *answers;
    bool is_shadow;
    size_t room;                             /* Traversal.stack */
    u32 next;                                /* the first ray that has not begun */
    u32 node_count, leaf_count, ended_count; /* of the flight's lists */
} Stream;

ALWAYS_INLINE void take_off(Stream *stream, Flight *flight, u32 number) {
    flight->nodes.at[stream->node_count++] = number;
    flight->rays[number].index = stream->next;
    begin_traversal(&flight->rays[number], &stream->rays[stream->next++], stream->query.bvh->root);
}

/* Under each stack lie a child of 0, and a vector of distances that are never the nearest. */
ALWAYS_INLINE void start_flight(Stream *stream, Flight *flight) {
    enum { UNDER = LANE_COUNT + 4 };
    stream->room = __builtin_align_up(UNDER + SORTED_DEPTH + stream->query.bvh->stack_need + LANE_COUNT, LANE_COUNT);
    size_t stride = 2 * stream->room + LANE_COUNT; /* an odd number of vectors, so that stacks spread over the cache */
    for (u32 i = 0; i < min(min(stream->ray_count, (u32)(STACK_WORDS / stride)), (u32)FLIGHT_LIMIT); i++) {
        u32 *stack = flight->rays[i].stack = flight->stacks + i * stride + UNDER;
        stack[-1] = 0;
        if (!stream->is_shadow) memset(stack + stream->room - LANE_COUNT, 0xff, sizeof(WideU32));
        take_off(stream, flight, i);
    }
}

ALWAYS_INLINE void visit_nodes(const Stream *stream, Flight *flight) {
    WideF32 entries[FLIGHT_LIMIT];
    Lanes met[FLIGHT_LIMIT];
    /* Two short loops overlap more rays than one long one. */
    for (u32 i = 0; i < stream->node_count; i++) met[i] = test_node(&flight->rays[flight->nodes.at[i]], &entries[i]);
    for (u32 i = 0; i < stream->node_count; i++)
        push_children(&flight->rays[flight->nodes.at[i]], met[i], entries[i], stream->room, stream->is_shadow);
}

/* Also appends these rays to those that were at nodes. */
ALWAYS_INLINE void visit_leaves(const Stream *stream, Flight *flight) {
    Candidates found[FLIGHT_LIMIT];
    Lanes lanes[FLIGHT_LIMIT];
    uint64_t hitters = 0;
    for (u32 i = 0; i < stream->leaf_count; i++) {
        u32 number = flight->nodes.at[stream->node_count + i] = flight->leaves.at[i];
        lanes[i] = test_leaf(&flight->rays[number], &found[i]);
        hitters |= (uint64_t)(lanes[i] != 0) << i;
    }
    for (; hitters; hitters &= hitters - 1) {
        u32 i = (u32)__builtin_ctzll(hitters);
        Traversal *ray = &flight->rays[flight->leaves.at[i]];
        take_candidates(stream->query, &stream->rays[ray->index], ray, &found[i], lanes[i],
                        stream->is_shadow ? NULL : &stream->hits[ray->index], stream->room, stream->is_shadow);
    }
}

ALWAYS_INLINE WideF32 lesser(WideF32 a, WideF32 b) {
    return (WideF32)__builtin_elementwise_min((WideU32)a, (WideU32)b);
}

/* For a ray in each lane, how far below the top of its stack the nearest entry lies. That number takes the place of a
 * distance's lowest bits. Each step halves the number of vectors, and the lanes that a ray has in them. */
ALWAYS_INLINE WideU32 find_nearest(const Flight *flight, const u32 *list, u32 count, size_t room) {
    constexpr u32 LAST = LANE_COUNT - 1;
    WideU32 numbers = LANE_NUMBERS < count ? load_vector(list) : (WideU32)list[0];
    KEEP_IN_MEMORY(numbers);
    WideF32 keys[LANE_COUNT];
    UNROLL for (u32 i = 0; i < LANE_COUNT; i++) {
        const Traversal *ray = &flight->rays[((const u32 *)&numbers)[i % QUARTER_COUNT * 4 + i / QUARTER_COUNT]];
        keys[i] = (WideF32)((load_vector(ray->stack + room + ray->depth - LANE_COUNT) & ~LAST) | (LAST - LANE_NUMBERS));
    }
    UNROLL for (size_t left = LANE_COUNT / 2; left; left /= 2) {
        UNROLL for (size_t i = 0; i < left; i++) {
            WideF32 a = keys[2 * i], b = keys[2 * i + 1];
            keys[i] = left >= 4 ? lesser(even_quarters(a, b), odd_quarters(a, b))
                                : lesser(INTRINSIC(shuffle_ps)(a, b, 0x88), INTRINSIC(shuffle_ps)(a, b, 0xdd));
        }
    }
    return (WideU32)keys[0] & LAST;
}

/* Takes the entry that lies so far `below` the top. Gives 0 for an empty stack. */
ALWAYS_INLINE u32 pop(const Stream *stream, Traversal *ray, u32 below) {
    u32 depth = ray->depth, *top = ray->stack + depth - 1, *taken = top - (depth > SORTED_DEPTH ? 0 : below);
    u32 child = *taken;
    if (!stream->is_shadow) {
        u32 distance = top[stream->room];
        taken[0] = top[0];
        taken[stream->room] = distance;
    }
    ray->depth = depth - !!depth;
    ray->at = find_child(stream->query.bvh->root, child);
    return child;
}

/* Moves each ray on, and sorts them into the lists again. */
ALWAYS_INLINE void advance(Stream *stream, Flight *flight) {
    u32 count = stream->node_count + stream->leaf_count, *all = flight->nodes.at;
    List below, children;
    for (u32 i = 0; !stream->is_shadow && i < count; i += LANE_COUNT)
        *(WideU32 *)(below.at + i) = find_nearest(flight, all + i, count - i, stream->room);
    for (u32 i = 0; i < count; i++)
        children.at[i] = pop(stream, &flight->rays[all[i]], stream->is_shadow ? 0 : below.at[i]);
    stream->node_count = stream->leaf_count = stream->ended_count = 0;
    for (u32 i = 0; i < count; i += LANE_COUNT) {
        WideU32 numbers = load_vector(all + i), next = load_vector(children.at + i);
        Lanes used = first_lanes(count - i), ends = used & BITS(MASK(next == 0));
        Lanes leaves = used & BITS(MASK((next & STREAM_LEAF_BIT) != 0));
        stream->node_count += store_packed(all + stream->node_count, used ^ leaves ^ ends, numbers);
        stream->leaf_count += store_packed(flight->leaves.at + stream->leaf_count, leaves, numbers);
        stream->ended_count += store_packed(flight->ended.at + stream->ended_count, ends, numbers);
    }
}

ALWAYS_INLINE void replace_ended(Stream *stream, Flight *flight) {
    for (u32 i = 0; i < stream->ended_count; i++) {
        const Traversal *ray = &flight->rays[flight->ended.at[i]];
        if (stream->is_shadow) {
            stream->answers[ray->index] = ray->answer;
        } else {
            stream->hits[ray->index].triangle = *ray->triangle;
            stream->reaches[ray->index] = ray->reach;
        }
        if (stream->next < stream->ray_count) take_off(stream, flight, flight->ended.at[i]);
    }
}

ALWAYS_INLINE void trace_stream(Stream stream) {
    Flight flight;
    start_flight(&stream, &flight);
    while (stream.node_count + stream.leaf_count) {
        visit_nodes(&stream, &flight);
        visit_leaves(&stream, &flight);
        advance(&stream, &flight);
        replace_ended(&stream, &flight);
    }
}

void stream_closest(StreamQuery query, const Ray *rays, u32 ray_count, bool are_coherent, Hit *hits, f32 *reaches) {
    u32 done = 0; /* where one packet is too wide, its neighbours mostly are too */
    while (are_coherent && done + LANE_COUNT <= ray_count &&
           stream_closest_packet(query, rays + done, hits + done, reaches + done))
        done += LANE_COUNT;
    trace_stream((Stream){query, rays + done, ray_count - done, .hits = hits + done, .reaches = reaches + done});
}

void stream_shadows(StreamQuery query, const Ray *rays, u32 ray_count, u32 *answers) {
    trace_stream((Stream){query, rays, ray_count, .answers = answers, .is_shadow = true});
}

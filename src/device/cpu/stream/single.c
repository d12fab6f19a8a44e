/* Traces one ray at a time, where the next depends on it. */
#include "device/cpu/stream/steps.h"

ALWAYS_INLINE void trace_one(StreamQuery query, const Ray *source, Traversal *ray, Hit *hit, bool is_shadow) {
    begin_traversal(ray, source, query.bvh->root);
    for (u32 child = 0;; ray->at = find_child(query.bvh->root, child)) {
        if (child & STREAM_LEAF_BIT) {
            Candidates found;
            Lanes lanes = test_leaf(ray, &found);
            if (lanes) take_candidates(query, source, ray, &found, lanes, hit, SINGLE_ROOM, is_shadow);
        } else {
            WideF32 entry;
            Lanes met = test_node(ray, &entry);
            if ((child = descend(ray, met, entry, is_shadow))) continue;
        }
        if (!ray->depth) return;
        child = ray->stack[--ray->depth];
    }
}

Hit stream_closest_one(StreamQuery query, const Ray *source, f32 *reach) {
    u32 stack[2 * SINGLE_ROOM];
    Traversal ray;
    ray.stack = stack;
    Hit hit = hit_none();
    trace_one(query, source, &ray, &hit, false);
    hit.triangle = *ray.triangle;
    *reach = ray.reach;
    return hit;
}

u32 stream_shadow_one(StreamQuery query, const Ray *source) {
    u32 stack[SINGLE_ROOM];
    Traversal ray;
    ray.stack = stack;
    trace_one(query, source, &ray, NULL, true);
    return ray.answer;
}

#include "render/queues.h"

enum { SHADOW_RAY_BYTES = SHADOW_RAY_WORDS * sizeof(uvec4) };

void header_fill(u32 words[HEADER_SIZE], u32 entry_count) {
    for (u32 i = 0; i < HEADER_SIZE; i++) words[i] = i % 4 == 1 || i % 4 == 2;
    words[HEADER_GROUP_COUNT] = (entry_count + LIST_GROUP_SIZE - 1) / LIST_GROUP_SIZE;
    words[HEADER_ENTRY_COUNT] = entry_count;
}

static u32 shadow_capacity(Queue queue) { return (u32)(queue.entries.size / SHADOW_RAY_BYTES); }

IndexQueue append_indices(Graph *graph, Queue queue) { return (IndexQueue){SHARE(queue.header), SHARE(queue.entries)}; }
ShadowQueue append_shadow_rays(Graph *graph, Queue queue) {
    return (ShadowQueue){SHARE(queue.header), SHARE(queue.entries), shadow_capacity(queue)};
}

RadianceSums access_sums(Graph *graph, SumResources sums, AccessKind kind) {
    return (RadianceSums){{graph_access(graph, sums.totals, kind)},
                          {graph_access(graph, sums.lobes, kind)},
                          {graph_access(graph, sums.emission, kind)},
                          {graph_access(graph, sums.groups, kind)}};
}

void trace_shadow_rays(Graph *graph, Queue shadows, Queue filtered, SumResources sums) {
    GRAPH_PASS(graph, intersect_shadow, over_queue(graph, shadows.header),
               .shadows = {READ(shadows.entries), shadow_capacity(shadows)},
               .sums = access_sums(graph, sums, ACCESS_WRITE), .filtered = append_indices(graph, filtered));
    if (!filtered.header.size) return;
    GRAPH_PASS(graph, filter_shadow, over_queue(graph, filtered.header),
               .shadows = {READ(shadows.entries), shadow_capacity(shadows)}, .filtered = READ(filtered.entries),
               .sums = access_sums(graph, sums, ACCESS_WRITE));
}

PassQueues pass_queues_create(Graph *graph, u32 capacity) {
    Resource headers = graph_scratch(graph, 2 * HEADER_BYTES);
    Queue shadows = {header_at(headers, 0), graph_scratch(graph, (size_t)capacity * SHADOW_RAY_BYTES)};
    return (PassQueues){headers, shadows, {header_at(headers, 1), graph_scratch(graph, capacity * sizeof(u32))}};
}

void pass_queues_empty(Graph *graph, PassQueues queues) {
    u32 words[2][HEADER_SIZE];
    header_fill(words[0], 0);
    header_fill(words[1], 0);
    graph_upload(graph, queues.headers, words);
}

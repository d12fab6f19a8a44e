/* Queues as resources of the pass graph, and the passes that trace a queue of shadow rays. */
#ifndef RENDER_QUEUES_H
#define RENDER_QUEUES_H

#include "render/graph.h"

#include "kernel/integrator/intersect.h"

enum { HEADER_BYTES = HEADER_SIZE * sizeof(u32) };

/* One header's words for a queue of this many entries. */
void header_fill(u32 words[HEADER_SIZE], u32 entry_count);
static inline Resource header_at(Resource headers, u32 index) {
    return resource_part(headers, (size_t)index * HEADER_BYTES, HEADER_BYTES);
}

typedef struct {
    Resource header, entries;
} Queue;

/* For the arguments of a pass that appends to the queue. */
IndexQueue append_indices(Graph *graph, Queue queue);
ShadowQueue append_shadow_rays(Graph *graph, Queue queue);

/* The RadianceSums of some paths; each is none where they lack it. */
typedef struct {
    Resource totals, lobes, emission, groups;
} SumResources;

RadianceSums access_sums(Graph *graph, SumResources sums, AccessKind kind);

/* Adds the light of the rays that arrive. Those that cross glass go through `filtered`; without that, none may. */
void trace_shadow_rays(Graph *graph, Queue shadows, Queue filtered, SumResources sums);

/* Two queues for a pass outside the wavefront. */
typedef struct {
    Resource headers;
    Queue shadows, indices;
} PassQueues;

PassQueues pass_queues_create(Graph *graph, u32 capacity);
void pass_queues_empty(Graph *graph, PassQueues queues);

#endif

#include "render/graph.h"

#include <string.h>

enum { SCRATCH_ALIGNMENT = 256 };

/* Scratch buffers are packed into heaps of up to this size, which every Vulkan driver allows. A larger one has its own.
 */
static constexpr size_t HEAP_SIZE_LIMIT = 1 << 30;

static bool is_recording(const Graph *graph) { return !graph->is_planning && graph->failure.id == ERROR_NONE; }

static bool has_room(Graph *graph, u32 count, u32 limit) {
    return count < limit ||
           FAIL(&graph->failure, ERROR_LIMIT, "The picture's passes use more than %u buffers of one kind.", limit);
}

Resource graph_scratch(Graph *graph, size_t size) {
    if (!size || !has_room(graph, graph->scratch_count, GRAPH_SCRATCH_LIMIT)) return (Resource){};
    Scratch *scratch = &graph->scratch[graph->scratch_count++];
    if (graph->is_planning)
        *scratch = (Scratch){.size = __builtin_align_up(size, SCRATCH_ALIGNMENT), .first_step = NONE};
    bool is_placed = !graph->is_planning && scratch->first_step != NONE;
    return (Resource){is_placed ? graph->heaps[scratch->heap].buffer : NULL, scratch->offset, size,
                      graph->scratch_count};
}

static void note_use(Graph *graph, Resource resource) {
    if (!graph->is_planning || !resource.scratch) return;
    Scratch *scratch = &graph->scratch[resource.scratch - 1];
    scratch->first_step = min(scratch->first_step, graph->step);
    scratch->last_step = graph->step;
}

void graph_keep_declared(Graph *graph) {
    for (u32 i = 0; graph->is_planning && i < graph->scratch_count; i++)
        if (graph->scratch[i].last_step == graph->step) graph->scratch[i].last_step = NONE;
    graph->access_count = graph->first_declared;
}

void graph_resume(Graph *graph) { graph->needs_barrier = true; }

static Resource history_half(Graph *graph, const char *name, u32 half, size_t size) {
    if (!size) return (Resource){};
    u32 found = GRAPH_HISTORY_LIMIT;
    for (u32 i = 0; i < GRAPH_HISTORY_LIMIT; i++) {
        const HistoryBuffer *entry = &graph->history[i];
        if (entry->name ? entry->half == half && strcmp(entry->name, name) == 0 : found == GRAPH_HISTORY_LIMIT)
            found = i;
    }
    if (!has_room(graph, found, GRAPH_HISTORY_LIMIT)) return (Resource){};
    HistoryBuffer *entry = &graph->history[found];
    *entry = (HistoryBuffer){name, half, entry->storage, size};
    graph->history_is_new |= !buffer_has_size(entry->storage, size);
    return (Resource){graph->is_planning ? NULL : entry->storage.buffer, 0, size, 0};
}

Resource graph_history(Graph *graph, const char *name, size_t size) { return history_half(graph, name, 0, size); }

ResourcePair graph_history_pair(Graph *graph, const char *name, size_t size) {
    u32 half = graph->run_count % 2;
    return (ResourcePair){history_half(graph, name, half, size), history_half(graph, name, 1 - half, size)};
}

Resource resource_part(Resource resource, size_t offset, size_t size) {
    return (Resource){resource.buffer, resource.offset + offset, size, resource.scratch};
}

static bool ranges_overlap(size_t a, size_t a_size, size_t b, size_t b_size) {
    return a < b + b_size && b < a + a_size;
}

static bool scratch_collides(const Scratch *a, const Scratch *b) {
    return a->heap == b->heap && a->first_step <= b->last_step && b->first_step <= a->last_step &&
           ranges_overlap(a->offset, a->size, b->offset, b->size);
}

/* Gives each scratch buffer, the largest first, the lowest place that is free while it is in use. */
static void place_scratch(Graph *graph, size_t heap_sizes[GRAPH_SCRATCH_LIMIT]) {
    Scratch *order[GRAPH_SCRATCH_LIMIT];
    u32 count = 0;
    for (Scratch *scratch = graph->scratch; scratch < graph->scratch + graph->scratch_count; scratch++) {
        if (scratch->first_step == NONE) continue;
        u32 place = count++;
        for (; place > 0 && order[place - 1]->size < scratch->size; place--) order[place] = order[place - 1];
        order[place] = scratch;
    }
    for (u32 i = 0; i < count; i++) {
        Scratch *scratch = order[i];
        for (u32 other = 0; other < i;) {
            if (!scratch_collides(scratch, order[other++])) continue;
            scratch->offset = order[other - 1]->offset + order[other - 1]->size;
            if (scratch->offset + scratch->size > HEAP_SIZE_LIMIT)
                *scratch = (Scratch){scratch->size, 0, scratch->first_step, scratch->last_step, scratch->heap + 1};
            other = 0;
        }
        if (scratch->offset + scratch->size > heap_sizes[scratch->heap])
            heap_sizes[scratch->heap] = scratch->offset + scratch->size;
    }
}

static bool allocate(Graph *graph, Error *error) {
    for (HistoryBuffer *entry = graph->history; entry < graph->history + GRAPH_HISTORY_LIMIT; entry++) {
        if (!buffer_resize(graph->device, &entry->storage, entry->size, error)) return false;
        if (!entry->size) entry->name = NULL;
    }
    size_t sizes[GRAPH_SCRATCH_LIMIT] = {};
    place_scratch(graph, sizes);
    for (u32 i = 0; i < GRAPH_SCRATCH_LIMIT; i++) {
        /* A smaller run may pack a full heap more tightly. */
        if (graph->keeps_memory && i + 1 < GRAPH_SCRATCH_LIMIT && sizes[i + 1] && sizes[i] < HEAP_SIZE_LIMIT)
            sizes[i] = HEAP_SIZE_LIMIT;
        size_t held = buffer_size(graph->heaps[i]);
        bool suits = held >= sizes[i] && (graph->keeps_memory || held - sizes[i] <= held / 16);
        if (!suits && !buffer_resize(graph->device, &graph->heaps[i], sizes[i], error)) return false;
    }
    return true;
}

static bool call_passes(Graph *graph, bool is_planning, GraphPasses *passes, void *context, Error *error) {
    graph->is_planning = is_planning;
    graph->needs_barrier = true;
    graph->step = graph->scratch_count = graph->access_count = graph->first_declared = 0;
    graph->background.passes.count = graph->background.next = graph->background.marked = 0;
    passes(graph, context);
    graph->is_planning = false;
    if (graph->failure.id == ERROR_NONE) return true;
    *error = graph->failure;
    return false;
}

bool graph_run(Graph *graph, Device *device, u32 features, GraphPasses *passes, void *context, Error *error) {
    graph->device = device;
    graph->features = features;
    graph->failure.id = ERROR_NONE;
    graph->history_is_new = false;
    graph->run_count++;
    for (u32 i = 0; i < GRAPH_HISTORY_LIMIT; i++) graph->history[i].size = 0;
    return call_passes(graph, true, passes, context, error) &&
           (graph->extent == GRAPH_COMPILES || allocate(graph, error)) &&
           (graph->extent != GRAPH_RUNS || call_passes(graph, false, passes, context, error));
}

void graph_free(Graph *graph, Device *device) {
    buffers_free(device, graph->heaps, GRAPH_SCRATCH_LIMIT);
    for (u32 i = 0; i < GRAPH_HISTORY_LIMIT; i++) buffer_free(device, &graph->history[i].storage);
    ARRAY_FREE(&graph->background.passes);
    *graph = (Graph){};
}

size_t graph_scratch_bytes(const Graph *graph) { return buffers_size(graph->heaps, GRAPH_SCRATCH_LIMIT); }

size_t graph_history_bytes(const Graph *graph, const char *name) {
    size_t bytes = 0;
    for (const HistoryBuffer *entry = graph->history; entry < graph->history + GRAPH_HISTORY_LIMIT; entry++)
        if (entry->name && (!name || strcmp(entry->name, name) == 0)) bytes += buffer_size(entry->storage);
    return bytes;
}

void *graph_access(Graph *graph, Resource resource, AccessKind kind) {
    note_use(graph, resource);
    if (!is_recording(graph) || !resource.buffer || !has_room(graph, graph->access_count, GRAPH_ACCESS_LIMIT))
        return NULL;
    graph->accesses[graph->access_count++] = (Access){resource, kind};
    return (char *)resource.buffer->address + resource.offset;
}

Grid over_queue(Graph *graph, Resource header) {
    graph_access(graph, header, ACCESS_READ);
    return (Grid){.queue = header.buffer, .header_offset = header.offset};
}

/* Two scratch buffers in the same memory never share it safely. */
static bool conflicts(Access a, Access b) {
    return a.resource.buffer == b.resource.buffer &&
           ranges_overlap(a.resource.offset, a.resource.size, b.resource.offset, b.resource.size) &&
           (a.kind != b.kind || a.kind == ACCESS_WRITE || a.resource.scratch != b.resource.scratch);
}

static bool meets_earlier_access(const Graph *graph, const Access *accesses, u32 count) {
    for (u32 i = 0; i < count; i++)
        for (u32 j = 0; j < graph->first_declared; j++)
            if (conflicts(accesses[i], graph->accesses[j])) return true;
    return false;
}

static bool needs_barrier(const Graph *graph, const Access *accesses, u32 count) {
    return graph->needs_barrier || graph->first_declared + count > GRAPH_ACCESS_LIMIT / 2 ||
           meets_earlier_access(graph, accesses, count);
}

/* Dispatches a pass, and makes its accesses earlier ones. */
static void run_pass(Graph *graph, Dispatch dispatch, const Access *accesses, u32 count, bool has_barrier) {
    if (has_barrier) graph->first_declared = 0;
    memcpy(graph->accesses + graph->first_declared, accesses, count * sizeof(Access));
    graph->access_count = graph->first_declared += count;
    graph->needs_barrier = false;
    dispatch.overlaps = !has_barrier;
    device_dispatch(graph->device, &dispatch);
}

/* After a barrier, runs the background's passes up to the next that needs one. Says whether there were any. */
static bool step_background(Graph *graph) {
    Background *background = &graph->background;
    if (background->next == background->passes.count) return false;
    device_set_parameters(graph->device, &background->parameters, graph->acceleration);
    for (size_t first = background->next; background->next < background->passes.count; background->next++) {
        BackgroundPass *pass = &background->passes.at[background->next];
        bool is_first = background->next == first;
        if (!is_first && needs_barrier(graph, pass->accesses, pass->access_count)) break;
        pass->dispatch.arguments = pass->arguments;
        run_pass(graph, pass->dispatch, pass->accesses, pass->access_count, is_first);
    }
    device_set_parameters(graph->device, &graph->parameters, graph->acceleration);
    return true;
}

static bool traces(KernelId kernel) { return kernel_info(kernel)->needs >= NEEDS_TRACES; }

/* Sorting is too brief to hide anything. A few rays take longer than it takes to shade them or to plan a frame, so the
 * background's wait for the next that the others trace. */
static bool background_would_delay(const Background *background, const Dispatch *dispatch) {
    bool is_brief = dispatch->kernel == KERNEL_plan_pixels || (dispatch->grid.queue && !traces(dispatch->kernel));
    return dispatch->kernel == KERNEL_sort_paths || (is_brief && background->next < background->passes.count &&
                                                     traces(background->passes.at[background->next].dispatch.kernel));
}

/* The paths that train a frame, meter it or refine it share a form of each kernel, which lacks the frame's own hooks.
 */
static u32 features_to_compile(const Graph *graph) {
    bool is_realtime = has_flag(graph->parameters.frame.features, HOOK_REALTIME);
    return is_realtime ? graph->features : graph->features & ~(HOOK_REALTIME | HOOK_RESTIR);
}

void graph_dispatch(Graph *graph, KernelId kernel, Grid grid, const void *arguments, size_t size) {
    graph->step++;
    u32 features = features_to_compile(graph);
    if (graph->is_planning) device_prepare(graph->device, kernel, features);
    BackgroundPass pass = {{kernel, features, grid, arguments, size, false},
                           .access_count = graph->access_count - graph->first_declared};
    if (!is_recording(graph) || !has_room(graph, pass.access_count, PASS_ACCESS_LIMIT)) return;
    memcpy(pass.accesses, graph->accesses + graph->first_declared, pass.access_count * sizeof(Access));
    graph->access_count = graph->first_declared;
    if (graph->background.is_listing) {
        memcpy(pass.arguments, arguments, size);
        ARRAY_PUSH(&graph->background.passes, &graph->failure, pass);
        return;
    }
    bool has_barrier = needs_barrier(graph, pass.accesses, pass.access_count);
    /* The small passes go first, so that the large one fills what they leave of the device. */
    if (has_barrier && !background_would_delay(&graph->background, &pass.dispatch) && step_background(graph))
        has_barrier = needs_barrier(graph, pass.accesses, pass.access_count);
    run_pass(graph, pass.dispatch, pass.accesses, pass.access_count, has_barrier);
}

void graph_begin_background(Graph *graph) {
    Background *background = &graph->background;
    background->passes.count = background->next = background->marked = 0;
    background->is_listing = device_info(graph->device)->kind != DEVICE_CPU;
    background->first_step = graph->step;
}

void graph_mark_background(Graph *graph) { graph->background.marked = graph->background.passes.count; }

void graph_await_mark(Graph *graph) {
    while (is_recording(graph) && graph->background.next < graph->background.marked) step_background(graph);
}

void graph_end_background(Graph *graph) {
    graph->background.is_listing = false;
    graph->background.last_step = graph->step;
    graph->background.parameters = graph->parameters;
}

void graph_join_background(Graph *graph) {
    const Background *background = &graph->background;
    for (Scratch *scratch = graph->scratch; graph->is_planning && scratch < graph->scratch + graph->scratch_count;
         scratch++)
        if (scratch->last_step >= background->first_step && scratch->last_step < background->last_step)
            scratch->last_step = graph->step;
    graph->step++;
    while (is_recording(graph) && step_background(graph)) continue;
}

void graph_set_parameters(Graph *graph, const Parameters *parameters, Acceleration *acceleration) {
    graph->parameters = *parameters;
    graph->acceleration = acceleration;
    if (is_recording(graph)) device_set_parameters(graph->device, parameters, acceleration);
}

void graph_span(Graph *graph, const char *name) {
    if (is_recording(graph)) device_span(graph->device, name);
}

void graph_note_paths(Graph *graph, u32 count) {
    if (is_recording(graph)) device_note_paths(graph->device, count);
}

void graph_submit(Graph *graph) {
    if (is_recording(graph)) device_submit(graph->device, 0, &graph->failure);
}

/* A copy has a barrier on each side. */
static void step_to_copy(Graph *graph, Resource resource) {
    note_use(graph, resource);
    graph->step++;
    graph->needs_barrier = true;
}

void graph_upload(Graph *graph, Resource resource, const void *data) {
    step_to_copy(graph, resource);
    if (is_recording(graph)) device_write(graph->device, resource.buffer, resource.offset, data, resource.size);
}

void graph_download(Graph *graph, Resource resource, void *data) {
    step_to_copy(graph, resource);
    if (!is_recording(graph) ||
        !device_read(graph->device, resource.buffer, resource.offset, data, resource.size, &graph->failure))
        memset(data, 0, resource.size);
}

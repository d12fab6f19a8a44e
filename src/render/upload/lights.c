#include "render/upload/lights.h"

enum { SPARE_EMITTERS = 1 << 12 };

/* A new buffer makes the host wait for the device. */
static size_t with_spare(size_t emitter_count) {
    return emitter_count + min((u32)emitter_count + 1, (u32)SPARE_EMITTERS);
}

/* The emitters from `first` up to `end`. */
typedef struct {
    u32 first, end;
} EmitterRange;

static bool upload_emitters(Lights *lights, Device *device, EmitterRange range, Error *error) {
    Buffer *storage = &lights->buffers[LIGHTS_EMITTERS];
    size_t size = lights->emitters.count * sizeof(Emitter);
    if (buffer_size(*storage) < size)
        return buffer_upload_within(device, storage, lights->emitters.at, size,
                                    with_spare(lights->emitters.count) * sizeof(Emitter), error);
    if (range.first < range.end)
        device_write(device, storage->buffer, range.first * sizeof(Emitter), lights->emitters.at + range.first,
                     (range.end - range.first) * sizeof(Emitter));
    return true;
}

bool lights_update_distant(Lights *lights, Device *device, LightSources sources, Error *error) {
    lights->emitters.count = lights->runs.emitter_count;
    return emitters_add_distant(&lights->emitters, sources, error) &&
           upload_emitters(lights, device, (EmitterRange){lights->runs.emitter_count, (u32)lights->emitters.count},
                           error);
}

/* How the runs differ from the last ones. */
typedef struct {
    EmitterRange made;
    bool are_shifted; /* partners begin at different emitters */
} Difference;

static Difference compare_runs(const EmitterRuns *runs, const EmitterRuns *old) {
    Difference difference = {{NONE, 0}, false};
    for (size_t i = 0; i < runs->all.count; i++) {
        const EmitterRun *run = &runs->all.at[i];
        if (run->is_made)
            difference.made = (EmitterRange){min(difference.made.first, run->first), run->first + run->count};
        difference.are_shifted |= run->partner != NONE && old->all.at[run->partner].first != run->first;
    }
    return difference;
}

static bool fill_emitters(Lights *lights, const EmitterRuns *old, bool are_shifted, const Geometry *geometry,
                          LightSources sources, Error *error) {
    Emitters next = lights->emitters;
    next.count = lights->runs.emitter_count;
    if (are_shifted || next.count >= next.capacity) {
        next.capacity = with_spare(next.count);
        if (!ALLOCATE(next.at, next.capacity, error)) return false;
    }
    emitter_runs_fill(&lights->runs, old, next.at, lights->emitters.at, geometry, sources);
    if (next.at != lights->emitters.at) free(lights->emitters.at);
    lights->emitters = next;
    return true;
}

static bool update_tree(Lights *lights, const EmitterRuns *old, bool may_graft, bool *trails_changed, Error *error) {
    u32 *successors;
    if (!ALLOCATE(successors, old->emitter_count, error)) return false;
    for (size_t r = 0; r < old->all.count; r++) {
        EmitterRun before = old->all.at[r];
        const EmitterRun *run = before.partner == NONE ? NULL : &lights->runs.all.at[before.partner];
        u32 first = run ? run->first | (run->is_made ? SUCCESSOR_DIFFERS : 0) : NONE;
        for (u32 i = 0; i < before.count; i++) successors[before.first + i] = first + (run ? i : 0);
    }
    bool ok = light_tree_update(&lights->tree,
                                (TreeUpdate){lights->emitters.at, lights->runs.emitter_count, successors, may_graft},
                                trails_changed, error);
    free(successors);
    return ok;
}

static bool follow_runs(Lights *lights, Device *device, const EmitterRuns *old, bool may_graft,
                        const Geometry *geometry, LightSources sources, Error *error) {
    u32 count = lights->runs.emitter_count;
    Difference difference = compare_runs(&lights->runs, old);
    if (!difference.made.end && !difference.are_shifted && count == old->emitter_count &&
        (may_graft || !lights->tree.is_provisional) && lights->buffers[LIGHTS_NODES].buffer)
        return true;
    bool trails_changed;
    return fill_emitters(lights, old, difference.are_shifted, geometry, sources, error) &&
           update_tree(lights, old, may_graft, &trails_changed, error) &&
           upload_emitters(lights, device,
                           trails_changed || difference.are_shifted ? (EmitterRange){0, count} : difference.made,
                           error) &&
           buffer_upload_within(device, &lights->buffers[LIGHTS_NODES], lights->tree.nodes,
                                lights->tree.node_count * sizeof(LightNode), 2 * with_spare(count) * sizeof(LightNode),
                                error);
}

bool lights_update(Lights *lights, Device *device, Geometry *geometry, LightSources sources, LightsUpdate update,
                   Error *error) {
    EmitterRuns old = lights->runs;
    lights->runs = (EmitterRuns){};
    if (update.has_new_geometry) {
        old.all.count = old.emitter_count = 0;
        light_tree_free(&lights->tree);
    }
    bool ok = ARRAY_RESERVE(&lights->runs.all, old.all.count, error) &&
              emitter_runs_list(&lights->runs, device, geometry, sources, error) &&
              emitter_runs_match(&lights->runs, &old, !update.has_regrouped, error) &&
              follow_runs(lights, device, &old, update.may_graft, geometry, sources, error) &&
              lights_update_distant(lights, device, sources, error);
    ARRAY_FREE(&old.all);
    return ok;
}

void lights_free(Lights *lights, Device *device) {
    buffers_free(device, lights->buffers, LIGHTS_BUFFER_COUNT);
    ARRAY_FREE(&lights->emitters);
    ARRAY_FREE(&lights->runs.all);
    light_tree_free(&lights->tree);
}

void lights_describe(const Lights *lights, SceneData *data) {
    u32 first_distant = lights->runs.emitter_count;
    data->emitters.at = buffer_address(lights->buffers[LIGHTS_EMITTERS]);
    data->light_nodes.at = buffer_address(lights->buffers[LIGHTS_NODES]);
    data->first_distant_emitter = first_distant;
    data->environment_emitter = (u32)lights->emitters.count - 1;
    /* Point lights come last among the near ones, and directional lights follow them. */
    data->has_delta_lights =
        data->environment_emitter > first_distant ||
        (first_distant && (lights->emitters.at[first_distant - 1].flags & EMITTER_KIND_MASK) == EMITTER_POINT);
    light_tree_describe_clusters(&lights->tree, data);
    if (lights->runs.some_have_images) data->features |= FEATURE_LIGHT_IMAGES;
    if (lights->tree.node_count) data->features |= FEATURE_LIGHT_TREE;
}

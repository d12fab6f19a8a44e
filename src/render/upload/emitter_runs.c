#include "render/upload/emitter_runs.h"

#include "base/parallel.h"

#include <string.h>

enum {
    EMITTER_LIMIT = 1 << 26,
    SHARED_WORK = 1 << 12, /* from so many emitters on, threads share the making */
};

static bool add_run(EmitterRuns *runs, const Geometry *geometry, LightSources sources, EmitterOrigin origin,
                    Error *error) {
    EmitterRecipe recipe = emitter_recipe(geometry, sources, origin);
    if (runs->emitter_count + recipe.count > EMITTER_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d emissive triangles.", EMITTER_LIMIT);
    uint64_t place = emitter_recipe_place(&recipe);
    EmitterRun run = {.origin = origin,
                      .first = runs->emitter_count,
                      .count = recipe.count,
                      .first_triangle = recipe.pattern.triangle,
                      .place = place,
                      .hash = emitter_recipe_hash(&recipe, place),
                      .partner = NONE,
                      .is_made = true,
                      .deforms = origin.part != NONE &&
                                 geometry->blases[geometry->traced_instances[origin.instance].blas].deforms};
    runs->emitter_count += recipe.count;
    if (origin.light == NONE) runs->triangle_count += recipe.count;
    runs->some_have_images |= has_flag(recipe.pattern.flags, EMITTER_HAS_IMAGE);
    return ARRAY_PUSH(&runs->all, error, run);
}

/* Numbers each BLAS's emissive triangles. Sets the count for each, and says whether there are any. */
static bool number_parts(Geometry *geometry, const Materials *materials, u32 *counts) {
    bool some_emit = false;
    for (u32 m = 0; m < geometry->traced.blas_count; m++) {
        TracedBlas blas = geometry->blases[m];
        for (u32 i = blas.first_part; i < blas.first_part + blas.part_count; i++) {
            if (!geometry_holds_part(geometry, m, i)) continue;
            const Material *material = &materials->core[geometry->parts[i].material];
            bool emits = max_component(material->emission.xyz) > 0 || has_flag(material->flags, MATERIAL_IS_LIGHT);
            geometry->parts[i].first_emitter = emits ? counts[m] : NONE;
            counts[m] += emits ? geometry->traced_parts[i].triangle_count : 0;
            some_emit |= emits;
        }
    }
    return some_emit;
}

static bool list_instance(EmitterRuns *runs, Geometry *geometry, LightSources sources, u32 index, Error *error) {
    Instance *instance = &geometry->instances[index];
    u32 light = geometry->sources[index].light;
    instance->first_emitter = runs->emitter_count;
    runs->some_move |= index >= geometry->traced.first_moving && light == NONE;
    if (light != NONE && sources.scene->lights.at[light].type == LIGHT_SPHERE) {
        instance->sphere_emitter = instance->first_emitter;
        return add_run(runs, geometry, sources, (EmitterOrigin){NONE, NONE, light}, error);
    }
    u32 blas_index = geometry->traced_instances[index].blas;
    TracedBlas blas = geometry->blases[blas_index];
    for (u32 part = blas.first_part; part < blas.first_part + blas.part_count; part++)
        if (geometry_holds_part(geometry, blas_index, part) && geometry->parts[part].first_emitter != NONE &&
            !add_run(runs, geometry, sources, (EmitterOrigin){index, part, light}, error))
            return false;
    return true;
}

/* Uploads the instances whose numbers change. */
static bool list_instances(EmitterRuns *runs, Device *device, Geometry *geometry, LightSources sources, Error *error) {
    u32 *counts, first = NONE, end = 0;
    if (!ALLOCATE(counts, geometry->traced.blas_count, error)) return false;
    bool ok = true, some_emit = number_parts(geometry, sources.materials, counts);
    for (u32 i = 0; ok && some_emit && i < geometry->traced.instance_count; i++) {
        const TracedInstance *traced = &geometry->traced_instances[i];
        if (!counts[traced->blas] || (!traced->visible && i < geometry->traced.first_moving)) continue;
        Instance before = geometry->instances[i];
        ok = list_instance(runs, geometry, sources, i, error);
        if (before.first_emitter == geometry->instances[i].first_emitter &&
            before.sphere_emitter == geometry->instances[i].sphere_emitter)
            continue;
        first = min(first, i);
        end = i + 1;
    }
    free(counts);
    if (end)
        device_write(device, geometry->buffers[GEOMETRY_INSTANCES].buffer, first * sizeof(Instance),
                     geometry->instances + first, (end - first) * sizeof(Instance));
    device_write(device, geometry->buffers[GEOMETRY_PARTS].buffer, 0, geometry->parts,
                 geometry->traced.part_count * sizeof(Part));
    return ok;
}

bool emitter_runs_list(EmitterRuns *runs, Device *device, Geometry *geometry, LightSources sources, Error *error) {
    bool ok = list_instances(runs, device, geometry, sources, error);
    for (u32 i = 0; ok && i < sources.scene->lights.count; i++) {
        const SceneLight *light = &sources.scene->lights.at[i];
        runs->some_are_hidden |= light->hidden_from_camera;
        if (light->type == LIGHT_POINT || light->type == LIGHT_SPOT)
            ok = add_run(runs, geometry, sources, (EmitterOrigin){NONE, NONE, i}, error);
    }
    return ok;
}

/* Makes them partners if both are free and have the same triangles. Says whether it did. */
static bool pair(EmitterRuns *runs, u32 index, EmitterRuns *old, u32 old_index) {
    EmitterRun *run = &runs->all.at[index], *before = &old->all.at[old_index];
    if (run->partner != NONE || before->partner != NONE || run->count != before->count ||
        run->first_triangle != before->first_triangle)
        return false;
    run->partner = old_index;
    before->partner = index;
    run->is_made = run->deforms || run->hash != before->hash;
    return true;
}

/* Through a hash table of the old runs that are free. One that is taken leaves its chain, so that a heap of lights in
 * one place cannot make this quadratic. */
static bool pair_by_place(EmitterRuns *runs, EmitterRuns *old, u32 free_count, Error *error) {
    u32 *links, bucket_count = 2 * free_count; /* the buckets' heads, and then each run's next; counted from 1 */
    if (!free_count) return true;
    if (!ALLOCATE(links, bucket_count + old->all.count, error)) return false;
    u32 *nexts = links + bucket_count;
    for (u32 i = (u32)old->all.count; i-- > 0;) {
        if (old->all.at[i].partner != NONE) continue;
        u32 *head = &links[old->all.at[i].place % bucket_count];
        nexts[i] = *head;
        *head = i + 1;
    }
    for (u32 i = 0; i < runs->all.count; i++) {
        const EmitterRun *run = &runs->all.at[i];
        if (run->partner != NONE) continue;
        u32 *link = &links[run->place % bucket_count];
        while (*link && old->all.at[*link - 1].place != run->place) link = &nexts[*link - 1];
        if (*link && pair(runs, i, old, *link - 1)) *link = nexts[*link - 1];
    }
    free(links);
    return true;
}

bool emitter_runs_match(EmitterRuns *runs, EmitterRuns *old, bool follows_moves, Error *error) {
    u32 free_count = (u32)old->all.count, both_count = min(free_count, (u32)runs->all.count);
    for (u32 i = 0; i < old->all.count; i++) old->all.at[i].partner = NONE;
    for (u32 i = 0; i < both_count; i++)
        free_count -= runs->all.at[i].place == old->all.at[i].place && pair(runs, i, old, i);
    if (!pair_by_place(runs, old, free_count, error)) return false;
    for (u32 i = 0; follows_moves && i < both_count; i++) pair(runs, i, old, i);
    return true;
}

typedef struct {
    EmitterRun *runs;
    Emitter *emitters;
    const Geometry *geometry;
    LightSources sources;
} Making;

static void make_run(void *context, size_t index) {
    const Making *making = context;
    EmitterRun *run = &making->runs[index];
    if (!run->is_made) return;
    EmitterRecipe recipe = emitter_recipe(making->geometry, making->sources, run->origin);
    run->lacks_area = !emitters_make(making->emitters + run->first, &recipe, making->geometry);
}

static void warn_of_flat_triangles(const EmitterRun *run, const Geometry *geometry, LightSources sources) {
    if (run->lacks_area && run->origin.light == NONE && geometry->instances[run->origin.instance].scale != 0)
        warnings_add(sources.warnings, "Material \"%s\" has emissive triangles with no area, which give no light.",
                     sources.scene->materials.at[geometry->parts[run->origin.part].material].name);
}

void emitter_runs_fill(EmitterRuns *runs, const EmitterRuns *old, Emitter *emitters, const Emitter *old_emitters,
                       const Geometry *geometry, LightSources sources) {
    u32 made_count = 0;
    for (size_t i = 0; i < runs->all.count; i++) {
        const EmitterRun *run = &runs->all.at[i];
        made_count += run->is_made ? run->count : 0;
        if (!run->is_made && emitters != old_emitters)
            memcpy(emitters + run->first, old_emitters + old->all.at[run->partner].first, run->count * sizeof(Emitter));
    }
    Making making = {runs->all.at, emitters, geometry, sources};
    if (made_count >= SHARED_WORK) parallel_for(runs->all.count, make_run, &making);
    for (size_t i = 0; i < runs->all.count; i++) {
        if (made_count < SHARED_WORK) make_run(&making, i);
        warn_of_flat_triangles(&runs->all.at[i], geometry, sources);
    }
}

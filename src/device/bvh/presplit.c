#include "device/bvh/presplit.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum { CHUNK_SIZE = 1 << 14, GRID_SIDE = 1 << 20 };

/* The most cuts, for each triangle. More cost in nodes what they save in leaves. */
static constexpr f32 CUT_BUDGET = 0.3f;

/* A run of triangles, which is one task. */
typedef struct {
    Bounds bounds;
    double priority;  /* summed */
    size_t cut_count; /* that it may make, and then that it has made */
    BuildPrimitive *pieces;
} Chunk;

typedef struct {
    BinaryBuild *build;
    CornerFinder *find_corners;
    Chunk *chunks;
    f32 *priorities;
    vec3 origin; /* of a cubic grid round the scene, whose planes the builder is likely to choose too */
    f32 step;
    f32 cuts_per_priority;
} Presplit;

#define FOR_CHUNK(i, work, chunk)                                                                                      \
    for (size_t i = (chunk) * CHUNK_SIZE; i < (work)->build->count && i < ((chunk) + 1) * CHUNK_SIZE; i++)

typedef struct {
    u32 axis;
    u32 spacing; /* of the planes of its level, in steps; 0 if there is no plane */
    f32 place;
} Plane;

/* Of the planes that halve the grid again and again, the first that crosses the box. */
static Plane main_plane(const Presplit *work, Bounds box) {
    vec3 low = clamp((box.low - work->origin) / work->step + 0.25f, 0.0f, (f32)GRID_SIDE - 1);
    vec3 high = clamp(max((box.high - work->origin) / work->step - 0.25f, low), 0.0f, (f32)GRID_SIDE - 1);
    Plane best = {};
    for (u32 axis = 0; axis < 3; axis++) {
        u32 last = (u32)high[axis], differing = (u32)low[axis] ^ last;
        u32 spacing = differing ? 1u << (31 - __builtin_clz(differing)) : 0;
        if (spacing > best.spacing)
            best = (Plane){axis, spacing, work->origin[axis] + (f32)(last & -spacing) * work->step};
    }
    return best;
}

static void measure_chunk(void *context, size_t chunk) {
    const Presplit *work = context;
    Bounds bounds = bounds_empty();
    FOR_CHUNK(i, work, chunk) bounds = bounds_join(bounds, primitive_bounds(&work->build->primitives[i]));
    work->chunks[chunk].bounds = bounds;
}

/* A triangle comes first if an important plane crosses it, and its box has much more area than tiny ones would. */
static void rank_chunk(void *context, size_t chunk) {
    const Presplit *work = context;
    double sum = 0;
    FOR_CHUNK(i, work, chunk) {
        Bounds box = primitive_bounds(&work->build->primitives[i]);
        vec3 corners[3];
        work->find_corners(work->build, &work->build->primitives[i], corners);
        vec3 normal = cross((corners[1] - corners[0]) / work->step, (corners[2] - corners[0]) / work->step);
        f32 waste = 2 * half_area((Bounds){{}, (box.high - box.low) / work->step}) - dot(abs(normal), vec3(1.0f));
        bool is_wasteful = waste > 0 && is_finite(waste);
        sum += work->priorities[i] = is_wasteful ? powf(waste * (f32)main_plane(work, box).spacing, 1.0f / 3.0f) : 0;
    }
    work->chunks[chunk].priority = sum;
}

static u32 cuts_of(const Presplit *work, size_t i) { return (u32)(work->priorities[i] * work->cuts_per_priority); }

static void count_chunk(void *context, size_t chunk) {
    const Presplit *work = context;
    size_t count = 0;
    FOR_CHUNK(i, work, chunk) count += cuts_of(work, i);
    work->chunks[chunk].cut_count = count;
}

/* The primitive keeps the first piece, and the chunk gets the others. */
static void cut(const Presplit *work, Chunk *chunk, BuildPrimitive *primitive, const vec3 *corners, u32 cuts) {
    Plane plane = cuts ? main_plane(work, primitive_bounds(primitive)) : (Plane){};
    if (!plane.spacing) return;
    Bounds sides[2];
    split_box(primitive_bounds(primitive), corners, plane.axis, plane.place, sides);
    if (max_component(max(sides[0].low - sides[0].high, sides[1].low - sides[1].high)) > 0) return;
    BuildPrimitive *other = &chunk->pieces[chunk->cut_count++];
    *other = build_primitive(sides[1], primitive->geomID, primitive->primID);
    *primitive = build_primitive(sides[0], primitive->geomID, primitive->primID);
    f32 first = max_component(sides[0].high - sides[0].low), second = max_component(sides[1].high - sides[1].low);
    u32 share = min((u32)((f32)(cuts - 1) * saturate(first / (first + second)) + 0.5f), cuts - 1);
    cut(work, chunk, primitive, corners, share);
    cut(work, chunk, other, corners, cuts - 1 - share);
}

static void cut_chunk(void *context, size_t chunk) {
    const Presplit *work = context;
    work->chunks[chunk].cut_count = 0;
    FOR_CHUNK(i, work, chunk) {
        if (!cuts_of(work, i)) continue;
        vec3 corners[3];
        work->find_corners(work->build, &work->build->primitives[i], corners);
        cut(work, &work->chunks[chunk], &work->build->primitives[i], corners, cuts_of(work, i));
    }
}

static void cut_all(Presplit *work, size_t chunk_count) {
    BinaryBuild *build = work->build;
    Chunk *first = work->chunks, *end = first + chunk_count;
    parallel_for(chunk_count, measure_chunk, work);
    Bounds all = bounds_empty();
    for (Chunk *chunk = first; chunk < end; chunk++) all = bounds_join(all, chunk->bounds);
    work->origin = all.low;
    work->step = max_component(all.high - all.low) / GRID_SIDE;

    parallel_for(chunk_count, rank_chunk, work);
    double priority = 0;
    for (Chunk *chunk = first; chunk < end; chunk++) priority += chunk->priority;
    work->cuts_per_priority = ratio(CUT_BUDGET * (f32)build->count, (f32)priority);

    parallel_for(chunk_count, count_chunk, work);
    BuildPrimitive *spare = build->primitives + build->count;
    for (Chunk *chunk = first; chunk < end; spare += chunk++->cut_count) chunk->pieces = spare;
    parallel_for(chunk_count, cut_chunk, work);
    for (Chunk *chunk = first; chunk < end; build->count += chunk++->cut_count)
        memmove(build->primitives + build->count, chunk->pieces, chunk->cut_count * sizeof(BuildPrimitive));
}

bool presplit(BinaryBuild *build, CornerFinder *find_corners, Error *error) {
    size_t chunk_count = (build->count + CHUNK_SIZE - 1) / CHUNK_SIZE;
    Presplit work = {.build = build, .find_corners = find_corners};
    bool ok = ALLOCATE(work.chunks, chunk_count, error) && ALLOCATE(work.priorities, build->count, error);
    if (ok) cut_all(&work, chunk_count);
    free(work.chunks);
    free(work.priorities);
    return ok;
}

/* The bvh tracer's BVHs.
 *
 * Each BLAS has a BVH. That of the static batch also holds the fixed instances or copies of their triangles, so that
 * one traversal orders both. The instances that move have a BVH of their own, which is refitted, and built again once
 * it has grown loose. A mesh that leaves the batch takes its branches along, and a copy of a mesh copies its BVH, so
 * only new meshes are built. */
#include "base/parallel.h"
#include "device/bvh/quick_build.h"
#include "device/vulkan/bvh_storage.h"

/* A larger mesh comes from a file, which takes longer to read than a good BVH takes to build. */
enum { QUICK_TRIANGLE_LIMIT = 1 << 15 };

typedef struct {
    VulkanAcceleration base;
    TracedScene scene;
    RTCDevice embree;
    BvhStorage storage;
    WideIndex index; /* of the static batch's BVH */
    Bounds *instance_bounds;
    Flattening flattening;
    f32 built_looseness; /* of the moving instances' BVH */
} BvhTracer;

static ItemSource item_source(const BvhTracer *tracer) { return tracer->storage.source; }
static WideBvh *bvh_of(const BvhTracer *tracer, u32 blas) { return &tracer->storage.trees[blas].bvh; }

static void bound_instances(BvhTracer *tracer, u32 first) {
    for (u32 i = first; i < tracer->scene.instance_count; i++) {
        const TracedInstance *instance = &tracer->scene.instances[i];
        Bounds local = bvh_of(tracer, instance->blas)->bounds;
        Bounds bounds = instance->visible && !bounds_are_empty(local) ? bounds_transform(local, instance->to_world)
                                                                      : bounds_empty();
        vec3 slack = bounds_are_empty(bounds) ? vec3(0.0f) : (abs(bounds.low) + abs(bounds.high)) * POSITION_ERROR;
        tracer->instance_bounds[i] = (Bounds){bounds.low - slack, bounds.high + slack};
    }
}

/* Of a BLAS's triangles, if `blas` is not NONE, and of the instances from `first` up to `end`. */
static bool build_bvh(BvhTracer *tracer, WideBvh *bvh, u32 blas, u32 first, u32 end, bool is_quick, Error *error) {
    u32 triangle_count = blas == NONE ? 0 : blas_triangle_count(&tracer->scene, blas);
    u32 copy_count = blas == STATIC_BATCH ? tracer->flattening.starts[end] : 0;
    Items items = {.capacity = (size_t)triangle_count + copy_count + end - first};
    if (!ALLOCATE(items.at, items.capacity, error)) return false;
    for (u32 i = 0; i < triangle_count; i++) items.at[items.count++] = blas_first_triangle(&tracer->scene, blas) + i;
    for (u32 i = 0; i < copy_count; i++) items.at[items.count++] = ITEM_COPY + i;
    for (u32 i = first; i < end; i++)
        if (blas == NONE || (tracer->scene.instances[i].visible && !is_flattened(&tracer->flattening, i)))
            items.at[items.count++] = ITEM_INSTANCE + i;
    bool ok = wide_bvh_build(bvh, tracer->embree, item_source(tracer), &items, is_quick, error);
    ARRAY_FREE(&items);
    return ok &&
           (bvh->depth <= WIDE_DEPTH_LIMIT ||
            FAIL(error, ERROR_LIMIT,
                 "The scene's sizes differ so much that its tree is too deep for the bvh tracer; try --device cpu."));
}

typedef struct {
    BvhTracer *tracer;
    u32 first;
    bool are_added; /* by an edit, for which someone waits */
} NewBlases;

static bool build_blas(void *context, size_t index, Error *error) {
    const NewBlases *new = context;
    const TracedScene *scene = &new->tracer->scene;
    u32 blas = new->first + (u32)index;
    if (blas_left_batch(scene, blas) || scene->blases[blas].copy_of) return true;
    WideBvh *bvh = bvh_of(new->tracer, blas);
    u32 count = blas_triangle_count(scene, blas);
    return new->are_added && count <= QUICK_TRIANGLE_LIMIT
               ? wide_bvh_build_quickly(bvh, item_source(new->tracer), blas_first_triangle(scene, blas), count, error)
               : build_bvh(new->tracer, bvh, blas, 0, 0, new->are_added || scene->blases[blas].deforms, error);
}

/* Builds or refits the moving instances' BVH, and uploads it. */
static bool follow_moving(Vulkan *vulkan, BvhTracer *tracer, bool are_new, Error *error) {
    const TracedScene *scene = &tracer->scene;
    BvhStorage *storage = &tracer->storage;
    WideBvh *moving = &storage->moving.bvh;
    bound_instances(tracer, scene->first_moving);
    if (!are_new && !wide_bvh_refit(moving, item_source(tracer), error)) return false;
    if (are_new || moving->looseness > 2 * tracer->built_looseness) {
        if (!build_bvh(tracer, moving, NONE, scene->first_moving, scene->instance_count, true, error)) return false;
        tracer->built_looseness = moving->looseness;
    }
    size_t bytes = storage->nodes->base.size + storage->primitives->base.size;
    tracer->base = (VulkanAcceleration){{bytes, bytes},
                                        {.nodes = {storage->nodes->base.address},
                                         .primitives = {storage->primitives->base.address},
                                         .moving_root = moving->items.count ? storage->moving.first_node : NONE}};
    return bvh_storage_write(storage, vulkan, &storage->moving, error);
}

static bool build(Vulkan *vulkan, BvhTracer *tracer, Error *error) {
    const TracedScene *scene = &tracer->scene;
    if (!parallel_try(scene->blas_count - 1, build_blas, &(NewBlases){tracer, 1, false}, error)) return false;
    bound_instances(tracer, 1);
    return flattening_create(&tracer->flattening, scene, tracer->instance_bounds, error) &&
           build_bvh(tracer, bvh_of(tracer, STATIC_BATCH), STATIC_BATCH, 1, scene->first_moving, false, error) &&
           wide_index_create(&tracer->index, bvh_of(tracer, STATIC_BATCH), item_source(tracer), error) &&
           bvh_storage_append(&tracer->storage, vulkan, STATIC_BATCH, error) &&
           follow_moving(vulkan, tracer, true, error);
}

Acceleration *bvh_tracer_create(Device *device, const TracedScene *scene, Error *error) {
    BvhTracer *tracer;
    if (!ALLOCATE(tracer, 1, error)) return NULL;
    tracer->scene = *scene;
    tracer->embree = embree_open(error);
    bool ok = tracer->embree && ALLOCATE(tracer->storage.trees, scene->capacity.blases, error) &&
              ALLOCATE(tracer->instance_bounds, scene->capacity.instances, error);
    tracer->storage.source = (ItemSource){&tracer->scene, tracer->instance_bounds, &tracer->flattening};
    if (ok && build((Vulkan *)device, tracer, error)) return &tracer->base.base;
    bvh_tracer_free(device, &tracer->base.base);
    return NULL;
}

/* Gives the BLASes from `first` on their BVHs, and takes what has left the static batch's out of that. */
static bool add_and_remove(Vulkan *vulkan, BvhTracer *tracer, u32 first, const TracedChanges *changes, Error *error) {
    const TracedScene *scene = &tracer->scene;
    WideBvh *batch = bvh_of(tracer, STATIC_BATCH);
    Items changed = {};
    bool ok = parallel_try(scene->blas_count - first, build_blas, &(NewBlases){tracer, first, true}, error);
    for (u32 i = first; ok && i < scene->blas_count; i++) {
        u32 original = scene->blases[i].copy_of;
        if (original)
            ok = wide_bvh_copy(bvh_of(tracer, i), bvh_of(tracer, original),
                               blas_first_triangle(scene, i) - blas_first_triangle(scene, original), error);
        if (!blas_left_batch(scene, i)) continue;
        WideSelection selection = wide_select_blas(scene, i);
        ok = wide_bvh_extract(bvh_of(tracer, i), batch, &tracer->index, selection, item_source(tracer), error) &&
             wide_bvh_remove(batch, &tracer->index, selection, &changed, error);
    }
    for (size_t i = 0; ok && i < changes->vanished.count; i++)
        ok = wide_bvh_remove(batch, &tracer->index,
                             wide_select_instance(&tracer->index, &tracer->flattening, changes->vanished.at[i]),
                             &changed, error);
    ok = ok && bvh_storage_append(&tracer->storage, vulkan, first, error) &&
         bvh_storage_write_nodes(&tracer->storage, vulkan, &changed, error);
    ARRAY_FREE(&changed);
    return ok;
}

bool bvh_tracer_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                       const TracedChanges *changes, Error *error) {
    Vulkan *vulkan = (Vulkan *)device;
    BvhTracer *tracer = (BvhTracer *)acceleration;
    u32 old_count = tracer->scene.blas_count;
    tracer->scene = *scene;
    for (u32 i = 1; i < old_count; i++)
        if (has_flag(changes->blases[i], BLAS_DEFORMED) &&
            !(wide_bvh_refit(bvh_of(tracer, i), item_source(tracer), error) &&
              bvh_storage_write(&tracer->storage, vulkan, &tracer->storage.trees[i], error)))
            return false;
    return add_and_remove(vulkan, tracer, old_count, changes, error) &&
           (!changes->reshaded_parts.count || bvh_storage_mark_opacity(&tracer->storage, vulkan, error)) &&
           follow_moving(vulkan, tracer, changes->has_regrouped, error);
}

void bvh_tracer_free(Device *device, Acceleration *acceleration) {
    BvhTracer *tracer = (BvhTracer *)acceleration;
    bvh_storage_free(&tracer->storage, (Vulkan *)device);
    wide_index_free(&tracer->index);
    flattening_free(&tracer->flattening);
    if (tracer->embree) rtcReleaseDevice(tracer->embree);
    free(tracer->instance_bounds);
    free(tracer);
}

/* The bvh tracer's BVHs, in one array of nodes and one of primitives.
 *
 * Each BLAS has a BVH. That of the static batch also holds the instances that never move, so that one traversal orders
 * both. The instances that move have a BVH of their own, which is refitted, and built again once it has grown loose.
 */
#include "base/parallel.h"
#include "device/bvh/wide_bvh.h"
#include "device/vulkan/context.h"

typedef struct {
    WideBvh bvh;
    u32 first_node, first_primitive;
} PlacedBvh;

typedef struct {
    VulkanAcceleration base;
    TracedScene scene;
    RTCDevice embree;
    PlacedBvh *trees; /* one for each BLAS, then that of the moving instances */
    Bounds *instance_bounds;
    f32 built_looseness; /* of the last BVH */
    VulkanBuffer *nodes, *primitives;
} BvhTracer;

static u32 moving_bvh(const BvhTracer *tracer) { return tracer->scene.blas_count; }
static ItemSource item_source(const BvhTracer *tracer) { return (ItemSource){&tracer->scene, tracer->instance_bounds}; }

static void bound_instances(BvhTracer *tracer, u32 first) {
    for (u32 i = first; i < tracer->scene.instance_count; i++) {
        const TracedInstance *instance = &tracer->scene.instances[i];
        Bounds local = tracer->trees[instance->blas].bvh.bounds;
        Bounds bounds = instance->visible && !bounds_are_empty(local) ? bounds_transform(local, instance->to_world)
                                                                      : bounds_empty();
        vec3 slack = bounds_are_empty(bounds) ? vec3(0.0f) : (abs(bounds.low) + abs(bounds.high)) * POSITION_ERROR;
        tracer->instance_bounds[i] = (Bounds){bounds.low - slack, bounds.high + slack};
    }
}

static bool list_bvh_items(const BvhTracer *tracer, u32 bvh, Items *items, Error *error) {
    const TracedScene *scene = &tracer->scene;
    bool moving = bvh == moving_bvh(tracer);
    for (u32 i = 0; !moving && i < scene->blases[bvh].part_count; i++) {
        TracedPart part = scene->parts[scene->blases[bvh].first_part + i];
        if (!ARRAY_RESERVE(items, items->count + part.triangle_count, error)) return false;
        for (u32 j = 0; j < part.triangle_count; j++) items->at[items->count++] = part.first_triangle + j;
    }
    u32 end = moving ? scene->instance_count : bvh == STATIC_BATCH ? scene->first_moving : 0;
    for (u32 i = moving ? scene->first_moving : 1; i < end; i++)
        if ((moving || scene->instances[i].visible) && !ARRAY_PUSH(items, error, i | ITEM_INSTANCE)) return false;
    return true;
}

static bool build_bvh(BvhTracer *tracer, u32 index, Error *error) {
    Items items = {};
    bool moving = index == moving_bvh(tracer);
    WideBvh *bvh = &tracer->trees[index].bvh;
    bool ok = list_bvh_items(tracer, index, &items, error) &&
              wide_bvh_build(bvh, tracer->embree, item_source(tracer), &items,
                             moving || tracer->scene.blases[index].deforms, error);
    ARRAY_FREE(&items);
    if (moving) tracer->built_looseness = bvh->looseness;
    /* A traversal keeps one entry for each level of two BVHs, and three more. */
    return ok &&
           (bvh->depth <= WIDE_STACK_SIZE / 2 - 2 ||
            FAIL(error, ERROR_LIMIT,
                 "The scene's sizes differ so much that its tree is too deep for the bvh tracer; try --device cpu."));
}

static bool build_instanced_blas(void *tracer, size_t index, Error *error) {
    return build_bvh(tracer, (u32)index + 1, error);
}

static WidePrimitive primitive_of(const BvhTracer *tracer, u32 item) {
    const TracedScene *scene = &tracer->scene;
    if (item & ITEM_INSTANCE) {
        u32 instance = item & ~ITEM_INSTANCE;
        return (WidePrimitive){{0, 0, 0, instance},
                               {0, 0, 0, PRIMITIVE_INSTANCE},
                               {0, 0, 0, tracer->trees[scene->instances[instance].blas].first_node}};
    }
    uvec4 corners = scene->triangles[item];
    WidePrimitive primitive = {scene->vertices[corners.x].position_normal, scene->vertices[corners.y].position_normal,
                               scene->vertices[corners.z].position_normal};
    primitive.a.w = item;
    primitive.b.w = scene->parts[corners.w].opaque ? PRIMITIVE_OPAQUE : PRIMITIVE_NON_OPAQUE;
    return primitive;
}

enum { UPLOAD_CHUNK = 16384 };

static bool upload_bvh(Device *device, const BvhTracer *tracer, u32 index, Error *error) {
    const PlacedBvh *placed = &tracer->trees[index];
    size_t node_count = placed->bvh.nodes.count, item_count = placed->bvh.items.count;
    WideNode *nodes;
    WidePrimitive *primitives = NULL;
    bool ok = ALLOCATE(nodes, node_count, error) &&
              ALLOCATE(primitives, item_count < UPLOAD_CHUNK ? item_count : UPLOAD_CHUNK, error);
    for (size_t i = 0; ok && i < node_count; i++) {
        nodes[i] = placed->bvh.nodes.at[i];
        nodes[i].children.xy += uvec2(placed->first_node, placed->first_primitive);
    }
    if (ok)
        vulkan_write(device, &tracer->nodes->base, placed->first_node * sizeof *nodes, nodes,
                     node_count * sizeof *nodes);
    for (size_t first = 0; ok && first < item_count; first += UPLOAD_CHUNK) {
        size_t count = item_count - first < UPLOAD_CHUNK ? item_count - first : UPLOAD_CHUNK;
        for (size_t i = 0; i < count; i++) primitives[i] = primitive_of(tracer, placed->bvh.items.at[first + i]);
        vulkan_write(device, &tracer->primitives->base, (placed->first_primitive + first) * sizeof *primitives,
                     primitives, count * sizeof *primitives);
    }
    free(nodes);
    free(primitives);
    return ok;
}

static bool build(Vulkan *vulkan, BvhTracer *tracer, Error *error) {
    u32 last = moving_bvh(tracer);
    if (!parallel_try(last - 1, build_instanced_blas, tracer, error)) return false;
    bound_instances(tracer, 1);
    if (!build_bvh(tracer, STATIC_BATCH, error) || !build_bvh(tracer, last, error)) return false;

    size_t node_count = 0, primitive_count = 0;
    for (u32 i = 0; i <= last; i++) {
        PlacedBvh *placed = &tracer->trees[i];
        placed->first_node = (u32)node_count;
        placed->first_primitive = (u32)primitive_count;
        node_count += i < last ? placed->bvh.nodes.count : placed->bvh.items.count + 1; /* room for any rebuild */
        primitive_count += placed->bvh.items.count;
    }
    tracer->nodes = vulkan_buffer_create(vulkan, node_count * sizeof(WideNode), MEMORY_DEVICE, error);
    tracer->primitives =
        tracer->nodes ? vulkan_buffer_create(vulkan, primitive_count * sizeof(WidePrimitive), MEMORY_DEVICE, error)
                      : NULL;
    if (!tracer->primitives) return false;
    size_t bytes = tracer->nodes->base.size + tracer->primitives->base.size;
    tracer->base = (VulkanAcceleration){
        {bytes, bytes},
        {.nodes = {tracer->nodes->base.address},
         .primitives = {tracer->primitives->base.address},
         .moving_root = tracer->trees[last].bvh.items.count ? tracer->trees[last].first_node : NONE}};
    for (u32 i = 0; i <= last; i++)
        if (!upload_bvh(&vulkan->base, tracer, i, error)) return false;
    return true;
}

Acceleration *bvh_tracer_create(Device *device, const TracedScene *scene, Error *error) {
    BvhTracer *tracer;
    if (!ALLOCATE(tracer, 1, error)) return NULL;
    tracer->scene = *scene;
    tracer->embree = embree_open(error);
    if (tracer->embree && ALLOCATE(tracer->trees, scene->blas_count + 1, error) &&
        ALLOCATE(tracer->instance_bounds, scene->instance_count, error) && build((Vulkan *)device, tracer, error))
        return &tracer->base.base;
    bvh_tracer_free(device, &tracer->base.base);
    return NULL;
}

bool bvh_tracer_update(Device *device, Acceleration *acceleration, const uint8_t *blas_changes, Error *error) {
    BvhTracer *tracer = (BvhTracer *)acceleration;
    u32 last = moving_bvh(tracer);
    for (u32 i = 0; i < last; i++) {
        if ((blas_changes[i] & BLAS_DEFORMED) && !wide_bvh_refit(&tracer->trees[i].bvh, item_source(tracer), error))
            return false;
        if (blas_changes[i] && !upload_bvh(device, tracer, i, error)) return false;
    }
    WideBvh *moving = &tracer->trees[last].bvh;
    bound_instances(tracer, tracer->scene.first_moving);
    return wide_bvh_refit(moving, item_source(tracer), error) &&
           (moving->looseness <= 2 * tracer->built_looseness || build_bvh(tracer, last, error)) &&
           upload_bvh(device, tracer, last, error);
}

void bvh_tracer_free(Device *device, Acceleration *acceleration) {
    BvhTracer *tracer = (BvhTracer *)acceleration;
    batches_drain((Vulkan *)device);
    vulkan_buffer_destroy((Vulkan *)device, tracer->nodes);
    vulkan_buffer_destroy((Vulkan *)device, tracer->primitives);
    for (u32 i = 0; tracer->trees && i <= moving_bvh(tracer); i++) wide_bvh_free(&tracer->trees[i].bvh);
    if (tracer->embree) rtcReleaseDevice(tracer->embree);
    free(tracer->trees);
    free(tracer->instance_bounds);
    free(tracer);
}

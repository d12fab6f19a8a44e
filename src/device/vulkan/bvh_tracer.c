/* The bvh tracer's trees, in one array of nodes and one of primitives.
 *
 * Each model has a tree. That of the static batch also holds the instances that never move, so that one walk orders
 * both. The instances that move have a tree of their own, which is refitted, and built again once it has grown loose.
 */
#include "base/parallel.h"
#include "device/bvh/wide_bvh.h"
#include "device/vulkan/context.h"

typedef struct {
    WideBvh tree;
    u32 first_node, first_primitive;
} PlacedBvh;

typedef struct {
    VulkanAcceleration base;
    TracedScene scene;
    RTCDevice embree;
    PlacedBvh *trees; /* one for each model, then that of the moving instances */
    Bounds *instance_bounds;
    f32 built_looseness; /* of the last tree */
    VulkanBuffer *nodes, *primitives;
} BvhTracer;

static u32 moving_tree(const BvhTracer *tracer) { return tracer->scene.model_count; }
static ItemSource item_source(const BvhTracer *tracer) { return (ItemSource){&tracer->scene, tracer->instance_bounds}; }

static void bound_instances(BvhTracer *tracer, u32 first) {
    for (u32 i = first; i < tracer->scene.instance_count; i++) {
        const TracedInstance *instance = &tracer->scene.instances[i];
        Bounds local = tracer->trees[instance->model].tree.bounds;
        Bounds bounds = instance->visible && !bounds_are_empty(local) ? bounds_transform(local, instance->to_world)
                                                                      : bounds_empty();
        vec3 slack = bounds_are_empty(bounds) ? vec3(0.0f) : (abs(bounds.low) + abs(bounds.high)) * POSITION_ERROR;
        tracer->instance_bounds[i] = (Bounds){bounds.low - slack, bounds.high + slack};
    }
}

static bool list_tree_items(const BvhTracer *tracer, u32 tree, Items *items, Error *error) {
    const TracedScene *scene = &tracer->scene;
    bool moving = tree == moving_tree(tracer);
    for (u32 i = 0; !moving && i < scene->models[tree].part_count; i++) {
        TracedPart part = scene->parts[scene->models[tree].first_part + i];
        if (!ARRAY_RESERVE(items, items->count + part.triangle_count, error)) return false;
        for (u32 j = 0; j < part.triangle_count; j++) items->at[items->count++] = part.first_triangle + j;
    }
    u32 end = moving ? scene->instance_count : tree == STATIC_BATCH ? scene->first_moving : 0;
    for (u32 i = moving ? scene->first_moving : 1; i < end; i++)
        if ((moving || scene->instances[i].visible) && !ARRAY_PUSH(items, error, i | ITEM_INSTANCE)) return false;
    return true;
}

static bool build_tree(BvhTracer *tracer, u32 index, Error *error) {
    Items items = {};
    bool moving = index == moving_tree(tracer);
    WideBvh *tree = &tracer->trees[index].tree;
    bool ok = list_tree_items(tracer, index, &items, error) &&
              wide_bvh_build(tree, tracer->embree, item_source(tracer), &items,
                             moving || tracer->scene.models[index].deforms, error);
    ARRAY_FREE(&items);
    if (moving) tracer->built_looseness = tree->looseness;
    /* A walk keeps one entry for each level of two trees, and three more. */
    return ok &&
           (tree->depth <= WIDE_STACK_SIZE / 2 - 2 ||
            FAIL(error, ERROR_LIMIT,
                 "The scene's sizes differ so much that its tree is too deep for the bvh tracer; try --device cpu."));
}

static bool build_instanced_model(void *tracer, size_t index, Error *error) {
    return build_tree(tracer, (u32)index + 1, error);
}

static WidePrimitive primitive_of(const BvhTracer *tracer, u32 item) {
    const TracedScene *scene = &tracer->scene;
    if (item & ITEM_INSTANCE) {
        u32 instance = item & ~ITEM_INSTANCE;
        return (WidePrimitive){{0, 0, 0, instance},
                               {0, 0, 0, PRIMITIVE_INSTANCE},
                               {0, 0, 0, tracer->trees[scene->instances[instance].model].first_node}};
    }
    uvec4 corners = scene->triangles[item];
    WidePrimitive primitive = {scene->vertices[corners.x].position_normal, scene->vertices[corners.y].position_normal,
                               scene->vertices[corners.z].position_normal};
    primitive.a.w = item;
    primitive.b.w = scene->parts[corners.w].opaque ? PRIMITIVE_OPAQUE : PRIMITIVE_NON_OPAQUE;
    return primitive;
}

enum { UPLOAD_CHUNK = 16384 };

static bool upload_tree(Device *device, const BvhTracer *tracer, u32 index, Error *error) {
    const PlacedBvh *placed = &tracer->trees[index];
    size_t node_count = placed->tree.nodes.count, item_count = placed->tree.items.count;
    WideNode *nodes;
    WidePrimitive *primitives = NULL;
    bool ok = ALLOCATE(nodes, node_count, error) &&
              ALLOCATE(primitives, item_count < UPLOAD_CHUNK ? item_count : UPLOAD_CHUNK, error);
    for (size_t i = 0; ok && i < node_count; i++) {
        nodes[i] = placed->tree.nodes.at[i];
        nodes[i].children.xy += uvec2(placed->first_node, placed->first_primitive);
    }
    if (ok)
        vulkan_write(device, &tracer->nodes->base, placed->first_node * sizeof *nodes, nodes,
                     node_count * sizeof *nodes);
    for (size_t first = 0; ok && first < item_count; first += UPLOAD_CHUNK) {
        size_t count = item_count - first < UPLOAD_CHUNK ? item_count - first : UPLOAD_CHUNK;
        for (size_t i = 0; i < count; i++) primitives[i] = primitive_of(tracer, placed->tree.items.at[first + i]);
        vulkan_write(device, &tracer->primitives->base, (placed->first_primitive + first) * sizeof *primitives,
                     primitives, count * sizeof *primitives);
    }
    free(nodes);
    free(primitives);
    return ok;
}

static bool build(Vulkan *vulkan, BvhTracer *tracer, Error *error) {
    u32 last = moving_tree(tracer);
    if (!parallel_try(last - 1, build_instanced_model, tracer, error)) return false;
    bound_instances(tracer, 1);
    if (!build_tree(tracer, STATIC_BATCH, error) || !build_tree(tracer, last, error)) return false;

    size_t node_count = 0, primitive_count = 0;
    for (u32 i = 0; i <= last; i++) {
        PlacedBvh *placed = &tracer->trees[i];
        placed->first_node = (u32)node_count;
        placed->first_primitive = (u32)primitive_count;
        node_count += i < last ? placed->tree.nodes.count : placed->tree.items.count + 1; /* room for any rebuild */
        primitive_count += placed->tree.items.count;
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
         .moving_root = tracer->trees[last].tree.items.count ? tracer->trees[last].first_node : NONE}};
    for (u32 i = 0; i <= last; i++)
        if (!upload_tree(&vulkan->base, tracer, i, error)) return false;
    return true;
}

Acceleration *bvh_tracer_create(Device *device, const TracedScene *scene, Error *error) {
    BvhTracer *tracer;
    if (!ALLOCATE(tracer, 1, error)) return NULL;
    tracer->scene = *scene;
    tracer->embree = embree_open(error);
    if (tracer->embree && ALLOCATE(tracer->trees, scene->model_count + 1, error) &&
        ALLOCATE(tracer->instance_bounds, scene->instance_count, error) && build((Vulkan *)device, tracer, error))
        return &tracer->base.base;
    bvh_tracer_free(device, &tracer->base.base);
    return NULL;
}

bool bvh_tracer_update(Device *device, Acceleration *acceleration, const uint8_t *model_changes, Error *error) {
    BvhTracer *tracer = (BvhTracer *)acceleration;
    u32 last = moving_tree(tracer);
    for (u32 i = 0; i < last; i++) {
        if ((model_changes[i] & MODEL_DEFORMED) && !wide_bvh_refit(&tracer->trees[i].tree, item_source(tracer), error))
            return false;
        if (model_changes[i] && !upload_tree(device, tracer, i, error)) return false;
    }
    WideBvh *moving = &tracer->trees[last].tree;
    bound_instances(tracer, tracer->scene.first_moving);
    return wide_bvh_refit(moving, item_source(tracer), error) &&
           (moving->looseness <= 2 * tracer->built_looseness || build_tree(tracer, last, error)) &&
           upload_tree(device, tracer, last, error);
}

void bvh_tracer_free(Device *device, Acceleration *acceleration) {
    BvhTracer *tracer = (BvhTracer *)acceleration;
    batches_drain((Vulkan *)device);
    vulkan_buffer_destroy((Vulkan *)device, tracer->nodes);
    vulkan_buffer_destroy((Vulkan *)device, tracer->primitives);
    for (u32 i = 0; tracer->trees && i <= moving_tree(tracer); i++) wide_bvh_free(&tracer->trees[i].tree);
    if (tracer->embree) rtcReleaseDevice(tracer->embree);
    free(tracer->trees);
    free(tracer->instance_bounds);
    free(tracer);
}

#include "device/vulkan/bvh_storage.h"

#include "base/parallel.h"

enum {
    UPLOAD_CHUNK = 1 << 15, /* elements */
    TASK_PRIMITIVES = 1024,
    ITEMS_A_NODE = 4, /* few, so that spare nodes last as long as spare primitives */
};

static WidePrimitive primitive_of(const BvhStorage *storage, u32 item) {
    const TracedScene *scene = storage->source.scene;
    if (item_is(item, ITEM_INSTANCE)) {
        u32 instance = item - ITEM_INSTANCE;
        return (WidePrimitive){{0, 0, 0, instance},
                               {0, 0, 0, PRIMITIVE_INSTANCE},
                               {0, 0, 0, storage->trees[scene->instances[instance].blas].first_node}};
    }
    uvec2 triangle = item_triangle(storage->source, item);
    u32 kind = scene->parts[scene->triangles[triangle.x].w].opaque ? PRIMITIVE_OPAQUE : PRIMITIVE_NON_OPAQUE;
    return (WidePrimitive){pack_vector(item_corner(storage->source, item, 0), triangle.x),
                           pack_vector(item_corner(storage->source, item, 1), kind),
                           pack_vector(item_corner(storage->source, item, 2), triangle.y)};
}

/* The items' triangles and corners lie all over memory, so those of later items are asked for early. */
static void prefetch_items(const TracedScene *scene, const u32 *items, size_t count) {
    enum { TRIANGLES_AHEAD = 32, CORNERS_AHEAD = 16 };
    if (count <= TRIANGLES_AHEAD) return;
    u32 far = items[TRIANGLES_AHEAD], near = items[CORNERS_AHEAD];
    if ((far | near) & ITEM_INSTANCE) return;
    __builtin_prefetch(&scene->triangles[far]);
    for (u32 i = 0; i < 3; i++) __builtin_prefetch(&scene->vertices[scene->triangles[near][i]]);
}

typedef enum { SCATTERS_NODES, SCATTERS_PRIMITIVES } ScatterKind;

/* Elements on their way to scattered places of a buffer. A chunk of them takes one copy command. */
typedef struct {
    Vulkan *vulkan;
    const BvhStorage *storage;
    ScatterKind kind;
    union {
        WideNode *nodes;
        WidePrimitive *primitives; /* which are made from `items` as the chunk is sent */
    };
    u32 *items;
    VkBufferCopy *runs;
    u32 count, run_count;
    size_t next_place; /* that would lengthen the last run */
} Scatter;

static size_t element_size(const Scatter *scatter) {
    return scatter->kind == SCATTERS_NODES ? sizeof(WideNode) : sizeof(WidePrimitive);
}

static bool scatter_begin(Scatter *scatter, Vulkan *vulkan, const BvhStorage *storage, ScatterKind kind,
                          size_t most_elements, Error *error) {
    size_t count = most_elements < UPLOAD_CHUNK ? most_elements : UPLOAD_CHUNK;
    *scatter = (Scatter){vulkan, storage, .kind = kind};
    scatter->runs = memory_allocate(count + 1, sizeof(VkBufferCopy) + sizeof(u32) + element_size(scatter), error);
    if (!scatter->runs) return false;
    scatter->items = (u32 *)(scatter->runs + count);
    scatter->nodes = (WideNode *)__builtin_align_up(scatter->items + count, alignof(WideNode));
    return true;
}

static void make_primitives(void *context, size_t task) {
    const Scatter *scatter = context;
    for (u32 i = (u32)task * TASK_PRIMITIVES, end = min(i + TASK_PRIMITIVES, scatter->count); i < end; i++) {
        prefetch_items(scatter->storage->source.scene, scatter->items + i, end - i);
        scatter->primitives[i] = primitive_of(scatter->storage, scatter->items[i]);
    }
}

static void scatter_flush(Scatter *scatter) {
    const VulkanBuffer *buffer =
        scatter->kind == SCATTERS_NODES ? scatter->storage->nodes : scatter->storage->primitives;
    if (scatter->kind == SCATTERS_PRIMITIVES)
        parallel_for((scatter->count + TASK_PRIMITIVES - 1) / TASK_PRIMITIVES, make_primitives, scatter);
    VkBuffer staging = NULL;
    VkDeviceSize offset = 0;
    if (scatter->count &&
        batch_stage(scatter->vulkan, scatter->nodes, scatter->count * element_size(scatter), &staging, &offset)) {
        for (u32 i = 0; i < scatter->run_count; i++) scatter->runs[i].srcOffset += offset;
        vkCmdCopyBuffer(batch_commands(scatter->vulkan, false), staging, buffer->handle, scatter->run_count,
                        scatter->runs);
    }
    scatter->count = scatter->run_count = 0;
}

/* Gives the number of the element for that place, which must not be given twice. */
static u32 scatter_next(Scatter *scatter, size_t place) {
    if (scatter->count == UPLOAD_CHUNK) scatter_flush(scatter);
    size_t size = element_size(scatter);
    if (!scatter->run_count || place != scatter->next_place)
        scatter->runs[scatter->run_count++] = (VkBufferCopy){scatter->count * size, place * size, 0};
    scatter->runs[scatter->run_count - 1].size += size;
    scatter->next_place = place + 1;
    return scatter->count++;
}

static bool scatter_end(Scatter *scatter) {
    scatter_flush(scatter);
    free(scatter->runs);
    return true;
}

static void scatter_node(Scatter *scatter, const PlacedBvh *tree, size_t index) {
    WideNode *node = &scatter->nodes[scatter_next(scatter, tree->first_node + index)];
    *node = tree->bvh.nodes.at[index];
    node->children.xy += uvec2(tree->first_node, tree->first_primitive);
}

static void scatter_primitives(Scatter *scatter, const PlacedBvh *tree, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        scatter->items[scatter_next(scatter, tree->first_primitive + i)] = tree->bvh.items.at[i];
}

bool bvh_storage_write(const BvhStorage *storage, Vulkan *vulkan, const PlacedBvh *tree, Error *error) {
    Scatter scatter;
    if (!scatter_begin(&scatter, vulkan, storage, SCATTERS_NODES, tree->bvh.nodes.count, error)) return false;
    for (size_t i = 0; i < tree->bvh.nodes.count; i++) scatter_node(&scatter, tree, i);
    scatter_end(&scatter);
    if (!scatter_begin(&scatter, vulkan, storage, SCATTERS_PRIMITIVES, tree->bvh.items.count, error)) return false;
    scatter_primitives(&scatter, tree, 0, tree->bvh.items.count);
    return scatter_end(&scatter);
}

/* Uploads each listed node, or its primitives, once and in the order of the nodes, which makes the runs long. */
static bool write_listed(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, ScatterKind kind,
                         Error *error) {
    const PlacedBvh *tree = &storage->trees[STATIC_BATCH];
    if (!nodes->count) return true;
    size_t word_count = tree->bvh.nodes.count / 64 + 1;
    uint64_t *listed;
    Scatter scatter;
    bool ok =
        ALLOCATE(listed, word_count, error) &&
        scatter_begin(&scatter, vulkan, storage, kind, kind == SCATTERS_NODES ? nodes->count : UPLOAD_CHUNK, error);
    for (size_t i = 0; ok && i < nodes->count; i++) listed[nodes->at[i] / 64] |= 1ull << nodes->at[i] % 64;
    for (size_t word = 0; ok && word < word_count; word++) {
        for (uint64_t bits = listed[word]; bits; bits &= bits - 1) {
            size_t index = 64 * word + (size_t)__builtin_ctzll(bits);
            const WideNode *node = &tree->bvh.nodes.at[index];
            if (kind == SCATTERS_PRIMITIVES) {
                scatter_primitives(&scatter, tree, node->children.y, wide_item_count(node));
            } else {
                scatter_node(&scatter, tree, index);
            }
        }
    }
    free(listed);
    return ok && scatter_end(&scatter);
}

bool bvh_storage_write_nodes(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error) {
    return write_listed(storage, vulkan, nodes, SCATTERS_NODES, error);
}

bool bvh_storage_write_leaves(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error) {
    return write_listed(storage, vulkan, nodes, SCATTERS_PRIMITIVES, error);
}

static void place(BvhStorage *storage, PlacedBvh *tree, size_t node_count, size_t primitive_count) {
    tree->first_node = (u32)storage->node_count;
    tree->first_primitive = (u32)storage->primitive_count;
    storage->node_count += node_count;
    storage->primitive_count += primitive_count;
}

static void free_buffers(BvhStorage *storage, Vulkan *vulkan) {
    batches_drain(vulkan);
    vulkan_buffer_destroy(vulkan, storage->nodes);
    vulkan_buffer_destroy(vulkan, storage->primitives);
    storage->nodes = storage->primitives = NULL;
}

/* With room for as many triangles as the scene may gain. Buffers that have run out grow by half. */
static bool create_buffers(BvhStorage *storage, Vulkan *vulkan, Error *error) {
    size_t spare = storage->source.scene->capacity.triangles - storage->source.scene->triangle_count;
    if (storage->nodes) spare += storage->primitive_count / 2;
    if (storage->nodes) free_buffers(storage, vulkan);
    storage->nodes = vulkan_buffer_create(vulkan, (storage->node_count + spare / ITEMS_A_NODE) * sizeof(WideNode),
                                          MEMORY_DEVICE, error);
    if (!storage->nodes) return false;
    storage->primitives =
        vulkan_buffer_create(vulkan, (storage->primitive_count + spare) * sizeof(WidePrimitive), MEMORY_DEVICE, error);
    return storage->primitives;
}

bool bvh_storage_append(BvhStorage *storage, Vulkan *vulkan, u32 first, Error *error) {
    const TracedScene *scene = storage->source.scene;
    u32 most_moving = scene->capacity.instances - scene->first_moving;
    for (u32 i = first; i < scene->blas_count; i++) {
        PlacedBvh *tree = &storage->trees[i];
        place(storage, tree, tree->bvh.nodes.count, tree->bvh.items.count);
        if (i == STATIC_BATCH) place(storage, &storage->moving, most_moving + 1, most_moving);
    }
    bool fits = storage->nodes && storage->node_count * sizeof(WideNode) <= storage->nodes->base.size &&
                storage->primitive_count * sizeof(WidePrimitive) <= storage->primitives->base.size;
    if (!fits && !create_buffers(storage, vulkan, error)) return false;
    for (u32 i = fits ? first : 0; i < scene->blas_count; i++)
        if (!bvh_storage_write(storage, vulkan, &storage->trees[i], error)) return false;
    return true;
}

void bvh_storage_free(BvhStorage *storage, Vulkan *vulkan) {
    free_buffers(storage, vulkan);
    for (u32 i = 0; storage->trees && i < storage->source.scene->blas_count; i++) wide_bvh_free(&storage->trees[i].bvh);
    wide_bvh_free(&storage->moving.bvh);
    free(storage->trees);
}

#include "device/vulkan/bvh_storage.h"

enum {
    UPLOAD_CHUNK = 4096, /* elements */
    ITEMS_A_NODE = 4,    /* few, so that spare nodes last as long as spare primitives */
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

/* Elements on their way to scattered places of a buffer. A chunk of them takes one copy command. */
typedef struct {
    Vulkan *vulkan;
    const VulkanBuffer *buffer;
    size_t element_size;
    char *elements;
    VkBufferCopy *runs;
    u32 count, run_count;
    size_t next_place; /* that would lengthen the last run */
} Scatter;

static bool scatter_begin(Scatter *scatter, Vulkan *vulkan, const VulkanBuffer *buffer, size_t element_size,
                          size_t most_elements, Error *error) {
    size_t count = most_elements < UPLOAD_CHUNK ? most_elements : UPLOAD_CHUNK;
    *scatter = (Scatter){vulkan, buffer, .element_size = element_size};
    scatter->runs = memory_allocate(count + 1, sizeof(VkBufferCopy) + element_size, error);
    if (scatter->runs) scatter->elements = __builtin_align_up((char *)(scatter->runs + count), alignof(uvec4));
    return scatter->runs;
}

static void scatter_flush(Scatter *scatter) {
    VkBuffer staging = NULL;
    VkDeviceSize offset = 0;
    if (scatter->count &&
        batch_stage(scatter->vulkan, scatter->elements, scatter->count * scatter->element_size, &staging, &offset)) {
        for (u32 i = 0; i < scatter->run_count; i++) scatter->runs[i].srcOffset += offset;
        vkCmdCopyBuffer(batch_commands(scatter->vulkan, false), staging, scatter->buffer->handle, scatter->run_count,
                        scatter->runs);
    }
    scatter->count = scatter->run_count = 0;
}

/* Gives where to put the element for that place, which must not be given twice. */
static void *scatter_next(Scatter *scatter, size_t place) {
    if (scatter->count == UPLOAD_CHUNK) scatter_flush(scatter);
    size_t size = scatter->element_size;
    if (!scatter->run_count || place != scatter->next_place)
        scatter->runs[scatter->run_count++] = (VkBufferCopy){scatter->count * size, place * size, 0};
    scatter->runs[scatter->run_count - 1].size += size;
    scatter->next_place = place + 1;
    return scatter->elements + scatter->count++ * size;
}

static bool scatter_end(Scatter *scatter) {
    scatter_flush(scatter);
    free(scatter->runs);
    return true;
}

static void scatter_node(Scatter *scatter, const PlacedBvh *tree, size_t index) {
    WideNode *node = scatter_next(scatter, tree->first_node + index);
    *node = tree->bvh.nodes.at[index];
    node->children.xy += uvec2(tree->first_node, tree->first_primitive);
}

/* The items' triangles and corners lie all over memory, so those of later items are asked for early. */
static void prefetch_items(const TracedScene *scene, const Items *items, size_t present) {
    enum { TRIANGLES_AHEAD = 32, CORNERS_AHEAD = 16 };
    if (present + TRIANGLES_AHEAD >= items->count) return;
    u32 far = items->at[present + TRIANGLES_AHEAD], near = items->at[present + CORNERS_AHEAD];
    if ((far | near) & ITEM_INSTANCE) return;
    __builtin_prefetch(&scene->triangles[far]);
    for (u32 i = 0; i < 3; i++) __builtin_prefetch(&scene->vertices[scene->triangles[near][i]]);
}

static void scatter_primitives(Scatter *scatter, const BvhStorage *storage, const PlacedBvh *tree, size_t first,
                               size_t count) {
    for (size_t i = first; i < first + count; i++) {
        prefetch_items(storage->source.scene, &tree->bvh.items, i);
        WidePrimitive *primitive = scatter_next(scatter, tree->first_primitive + i);
        *primitive = primitive_of(storage, tree->bvh.items.at[i]);
    }
}

bool bvh_storage_write(const BvhStorage *storage, Vulkan *vulkan, const PlacedBvh *tree, Error *error) {
    Scatter scatter;
    if (!scatter_begin(&scatter, vulkan, storage->nodes, sizeof(WideNode), tree->bvh.nodes.count, error)) return false;
    for (size_t i = 0; i < tree->bvh.nodes.count; i++) scatter_node(&scatter, tree, i);
    scatter_end(&scatter);
    if (!scatter_begin(&scatter, vulkan, storage->primitives, sizeof(WidePrimitive), tree->bvh.items.count, error))
        return false;
    scatter_primitives(&scatter, storage, tree, 0, tree->bvh.items.count);
    return scatter_end(&scatter);
}

/* Uploads each listed node, or its primitives, once and in the order of the nodes, which makes the runs long. */
static bool write_listed(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, bool primitives, Error *error) {
    const PlacedBvh *tree = &storage->trees[STATIC_BATCH];
    if (!nodes->count) return true;
    size_t word_count = tree->bvh.nodes.count / 64 + 1;
    uint64_t *listed;
    Scatter scatter;
    bool ok = ALLOCATE(listed, word_count, error) &&
              scatter_begin(&scatter, vulkan, primitives ? storage->primitives : storage->nodes,
                            primitives ? sizeof(WidePrimitive) : sizeof(WideNode), UPLOAD_CHUNK, error);
    for (size_t i = 0; ok && i < nodes->count; i++) listed[nodes->at[i] / 64] |= 1ull << nodes->at[i] % 64;
    for (size_t word = 0; ok && word < word_count; word++) {
        for (uint64_t bits = listed[word]; bits; bits &= bits - 1) {
            size_t index = 64 * word + (size_t)__builtin_ctzll(bits);
            const WideNode *node = &tree->bvh.nodes.at[index];
            if (primitives) {
                scatter_primitives(&scatter, storage, tree, node->children.y, wide_item_count(node));
            } else {
                scatter_node(&scatter, tree, index);
            }
        }
    }
    free(listed);
    return ok && scatter_end(&scatter);
}

bool bvh_storage_write_nodes(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error) {
    return write_listed(storage, vulkan, nodes, false, error);
}

bool bvh_storage_write_leaves(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error) {
    return write_listed(storage, vulkan, nodes, true, error);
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

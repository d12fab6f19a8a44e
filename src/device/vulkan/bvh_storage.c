#include "device/vulkan/bvh_storage.h"

#include "base/parallel.h"

enum {
    UPLOAD_CHUNK = 1 << 16, /* elements */
    TASK_ELEMENTS = 2048,
    ITEMS_A_NODE = 4, /* few, so that spare nodes last as long as spare primitives */
};
static_assert(UPLOAD_CHUNK * sizeof(WideNode) <= STAGING_SIZE && sizeof(WidePrimitive) <= sizeof(WideNode));

static u32 kind_of(const TracedPart *part) { return part->opaque ? PRIMITIVE_OPAQUE : PRIMITIVE_NON_OPAQUE; }

static WidePrimitive primitive_of(const BvhStorage *storage, u32 item) {
    const TracedScene *scene = storage->source.scene;
    if (item_is(item, ITEM_INSTANCE)) {
        u32 instance = item - ITEM_INSTANCE;
        return (WidePrimitive){{0, 0, 0, instance},
                               {0, 0, 0, PRIMITIVE_INSTANCE},
                               {0, 0, 0, storage->trees[scene->instances[instance].blas].first_node}};
    }
    uvec2 triangle = item_triangle(storage->source, item);
    u32 kind = kind_of(&scene->parts[scene->triangles[triangle.x].w]);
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

/* A tree's nodes or primitives on their way to scattered places of their buffer. A chunk of them is made by all
 * threads, straight into the batch's memory, and takes one copy command. */
typedef struct {
    Vulkan *vulkan;
    const BvhStorage *storage;
    const PlacedBvh *tree;
    ScatterKind kind;
    VkBufferCopy *runs;
    u32 *sources; /* for each element, its node's index or its item */
    void *elements;
    u32 count, run_count;
    size_t next_index; /* that would lengthen the last run */
} Scatter;

static size_t element_size(const Scatter *scatter) {
    return scatter->kind == SCATTERS_NODES ? sizeof(WideNode) : sizeof(WidePrimitive);
}

static bool scatter_begin(Scatter *scatter, size_t most_elements, Error *error) {
    size_t count = most_elements < UPLOAD_CHUNK ? most_elements : UPLOAD_CHUNK;
    scatter->runs = memory_allocate(count + 1, sizeof(VkBufferCopy) + sizeof(u32), error);
    if (scatter->runs) scatter->sources = (u32 *)(scatter->runs + count);
    return scatter->runs;
}

static void make_elements(void *context, size_t task) {
    const Scatter *scatter = context;
    const PlacedBvh *tree = scatter->tree;
    for (u32 i = (u32)task * TASK_ELEMENTS, end = min(i + TASK_ELEMENTS, scatter->count); i < end; i++) {
        if (scatter->kind == SCATTERS_NODES) {
            WideNode node = tree->bvh.nodes.at[scatter->sources[i]];
            node.children.xy += uvec2(tree->first_node, tree->first_primitive);
            ((WideNode *)scatter->elements)[i] = node;
        } else {
            prefetch_items(scatter->storage->source.scene, scatter->sources + i, end - i);
            ((WidePrimitive *)scatter->elements)[i] = primitive_of(scatter->storage, scatter->sources[i]);
        }
    }
}

static void scatter_flush(Scatter *scatter) {
    const BvhStorage *storage = scatter->storage;
    VkBuffer staging = NULL, target = (scatter->kind == SCATTERS_NODES ? storage->nodes : storage->primitives)->handle;
    VkDeviceSize offset = 0;
    scatter->elements =
        scatter->count ? batch_stage(scatter->vulkan, scatter->count * element_size(scatter), &staging, &offset) : NULL;
    if (scatter->elements) {
        parallel_for((scatter->count + TASK_ELEMENTS - 1) / TASK_ELEMENTS, make_elements, scatter);
        for (u32 i = 0; i < scatter->run_count; i++) scatter->runs[i].srcOffset += offset;
        vkCmdCopyBuffer(batch_commands(scatter->vulkan, false), staging, target, scatter->run_count, scatter->runs);
    }
    scatter->count = scatter->run_count = 0;
}

/* Adds so many of the tree's elements, none of which may be added twice. */
static void scatter_add(Scatter *scatter, size_t first, size_t count) {
    const PlacedBvh *tree = scatter->tree;
    bool are_nodes = scatter->kind == SCATTERS_NODES;
    size_t size = element_size(scatter), start = are_nodes ? tree->first_node : tree->first_primitive;
    for (size_t i = first; i < first + count; scatter->next_index = ++i) {
        if (scatter->count == UPLOAD_CHUNK) scatter_flush(scatter);
        if (!scatter->run_count || i != scatter->next_index)
            scatter->runs[scatter->run_count++] = (VkBufferCopy){scatter->count * size, (start + i) * size, 0};
        scatter->runs[scatter->run_count - 1].size += size;
        scatter->sources[scatter->count++] = are_nodes ? (u32)i : tree->bvh.items.at[i];
    }
}

static bool scatter_end(Scatter *scatter) {
    scatter_flush(scatter);
    free(scatter->runs);
    return true;
}

static bool write_all(Scatter scatter, size_t count, Error *error) {
    if (!scatter_begin(&scatter, count, error)) return false;
    scatter_add(&scatter, 0, count);
    return scatter_end(&scatter);
}

bool bvh_storage_write(const BvhStorage *storage, Vulkan *vulkan, const PlacedBvh *tree, Error *error) {
    return write_all((Scatter){vulkan, storage, tree, .kind = SCATTERS_NODES}, tree->bvh.nodes.count, error) &&
           write_all((Scatter){vulkan, storage, tree, .kind = SCATTERS_PRIMITIVES}, tree->bvh.items.count, error);
}

/* Each goes once, and in the order of the nodes, which makes the runs long. */
bool bvh_storage_write_nodes(const BvhStorage *storage, Vulkan *vulkan, const Items *nodes, Error *error) {
    const PlacedBvh *tree = &storage->trees[STATIC_BATCH];
    if (!nodes->count) return true;
    size_t word_count = tree->bvh.nodes.count / 64 + 1;
    uint64_t *listed;
    Scatter scatter = {vulkan, storage, tree, .kind = SCATTERS_NODES};
    bool ok = ALLOCATE(listed, word_count, error) && scatter_begin(&scatter, nodes->count, error);
    for (size_t i = 0; ok && i < nodes->count; i++) listed[nodes->at[i] / 64] |= 1ull << nodes->at[i] % 64;
    for (size_t word = 0; ok && word < word_count; word++)
        for (uint64_t bits = listed[word]; bits; bits &= bits - 1)
            scatter_add(&scatter, 64 * word + (size_t)__builtin_ctzll(bits), 1);
    free(listed);
    return ok && scatter_end(&scatter);
}

bool bvh_storage_mark_opacity(const BvhStorage *storage, Vulkan *vulkan, Error *error) {
    const TracedScene *scene = storage->source.scene;
    u32 *kinds;
    if (!ALLOCATE(kinds, scene->part_count, error)) return false;
    for (u32 i = 0; i < scene->part_count; i++) kinds[i] = kind_of(&scene->parts[i]);
    device_write(&vulkan->base, &storage->kinds->base, 0, kinds, scene->part_count * sizeof(u32));
    free(kinds);
    MarkOpacity pass = {
        {storage->primitives->base.address}, {scene->triangle_buffer->address}, {storage->kinds->base.address}};
    Grid grid = {.width = (u32)storage->primitive_count, .height = 1};
    device_dispatch(&vulkan->base, &(Dispatch){KERNEL_mark_opacity, ALL_FEATURES, grid, &pass, sizeof pass, false});
    return true;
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
    vulkan_buffer_destroy(vulkan, storage->kinds);
    storage->nodes = storage->primitives = storage->kinds = NULL;
}

/* With room for as many triangles as the scene may gain. Buffers that have run out grow by half. */
static bool create_buffers(BvhStorage *storage, Vulkan *vulkan, Error *error) {
    size_t spare = storage->source.scene->capacity.triangles - storage->source.scene->triangle_count;
    if (storage->nodes) spare += storage->primitive_count / 2;
    if (storage->nodes) free_buffers(storage, vulkan);
    storage->nodes = vulkan_buffer_create(vulkan, (storage->node_count + spare / ITEMS_A_NODE) * sizeof(WideNode),
                                          MEMORY_DEVICE, error);
    if (!storage->nodes) return false;
    /* It is cleared, since marking opacity also reads the places that nothing has taken. */
    storage->primitives = (VulkanBuffer *)device_buffer_create(
        &vulkan->base, (storage->primitive_count + spare) * sizeof(WidePrimitive), error);
    if (!storage->primitives) return false;
    device_prepare(&vulkan->base, KERNEL_mark_opacity, ALL_FEATURES);
    storage->kinds =
        vulkan_buffer_create(vulkan, storage->source.scene->capacity.parts * sizeof(u32), MEMORY_DEVICE, error);
    return storage->kinds;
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

/* What the files of the Vulkan device share. */
#ifndef DEVICE_VULKAN_CONTEXT_H
#define DEVICE_VULKAN_CONTEXT_H

#include "base/memory.h"
#include "device/backend.h"
#include "device/open.h"
#include "device/vulkan/tracer_data.h"

#include <pthread.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    DeviceBuffer base;
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped; /* NULL unless the host can see it */
} VulkanBuffer;

static inline VkBuffer vulkan_buffer(const DeviceBuffer *buffer) { return ((const VulkanBuffer *)buffer)->handle; }

typedef enum {
    MEMORY_DEVICE,
    MEMORY_UPLOAD,
    MEMORY_DOWNLOAD,
    MEMORY_TABLE, /* small, written once by the host, and read by every ray */
} MemoryKind;

enum { BATCH_STAMP_LIMIT = 256, STAGING_SIZE = 8 << 20, CONSTANTS_SIZE = 192 << 10 };

/* One command buffer, with what it reads from the host and measures. */
typedef struct {
    VkCommandBuffer commands;
    VkFence fence;
    VulkanBuffer *staging, *counters;
    size_t staged;           /* bytes in use */
    VulkanBuffer *constants; /* its dispatches' uniforms and arguments, which it copies to the GPU before the first */
    u32 constant_bytes;
    u32 paths; /* see device_note_paths */
    VkQueryPool stamps;
    const char *spans[BATCH_STAMP_LIMIT]; /* the span that each timestamp starts, or NULL */
    u32 stamp_count;
    uint64_t tag;
} Batch;

/* Textures share blocks of memory, since a driver may allow only 4,096 allocations. */
typedef struct {
    VkDeviceMemory memory; /* null if the entry is free */
    VkDeviceSize size, used;
    u32 type, texture_count;
} TextureBlock;

typedef struct {
    VkImage image; /* null if the number is free */
    VkImageView view;
    u32 block;
} VulkanTexture;

typedef struct {
    VkPipeline handle;
    bool drains_queue;                          /* a fixed number of groups takes all the entries */
    VulkanBuffer *binding_table;                /* of a ray-tracing pipeline, else NULL */
    VkStridedDeviceAddressRegionKHR regions[4]; /* ray generation, miss, hit, callable */
} Pipeline;

typedef enum {
    PIPELINE_ABSENT,
    PIPELINE_SPARE,  /* an edit may come to need it */
    PIPELINE_WANTED, /* a frame is about to */
    PIPELINE_COMPILING,
    PIPELINE_READY,
    PIPELINE_FAILED, /* only a dispatch tries it again */
} PipelineState;

typedef struct PipelineSlot {
    struct PipelineSlot *next; /* of the same kernel */
    KernelId kernel;
    u32 features;
    Pipeline pipeline;
    PipelineState state;
    bool dispatched;
    u32 turn; /* among those that wait, the lowest goes first */
} PipelineSlot;

enum { COMPILER_THREAD_LIMIT = 12 };

/* Every pipeline, by kernel and features. The lock guards all but a pipeline that is ready. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    PipelineSlot *slots[KERNEL_COUNT];
    u32 turns;
    pthread_t threads[COMPILER_THREAD_LIMIT];
    u32 thread_count;
    bool compiles_spare, stopping;
} Compiler;

/* clang-format off */
#define RAY_TRACING_FUNCTIONS(X) \
    X(vkCreateAccelerationStructureKHR) \
    X(vkDestroyAccelerationStructureKHR) \
    X(vkGetAccelerationStructureBuildSizesKHR) \
    X(vkGetAccelerationStructureDeviceAddressKHR) \
    X(vkCmdBuildAccelerationStructuresKHR) \
    X(vkCmdCopyAccelerationStructureKHR) \
    X(vkCmdWriteAccelerationStructuresPropertiesKHR) \
    X(vkCreateRayTracingPipelinesKHR) \
    X(vkGetRayTracingShaderGroupHandlesKHR) \
    X(vkCmdTraceRaysKHR) \
    X(vkCmdTraceRaysIndirectKHR)
/* clang-format on */

/* What is known of a physical device. */
typedef struct {
    VkPhysicalDevice handle;
    DeviceInfo info;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR acceleration;
    VkDeviceSize allocation_limit; /* bytes in one allocation and one buffer */
    u32 queue_family, timestamp_bits, texture_limit;
    bool has_block_compression, is_portability_subset;
    u32 subgroup_size;
    bool reconverges;  /* a shader can ask that its subgroups come together again after a branch */
    bool has_matrices; /* cooperative ones, and all that their shader needs */
    /* The M, N and K of the cooperative matrices that the networks' layers use; zeros if there are none. */
    u32 matrix_shape[3];
} Adapter;

typedef struct {
    Device base;
    VkInstance instance;
    Adapter adapter;
    VkDevice device;
    VkQueue queue;
#define X(name) PFN_##name name;
    RAY_TRACING_FUNCTIONS(X)
#undef X
    Error failure;        /* the first of the calls that return nothing; it is final */
    Error missing_kernel; /* dispatches are left out from this failure until it is reported */

    VkCommandPool command_pool;
    Batch batches[DEVICE_BATCHES_IN_FLIGHT];
    uint64_t batches_begun, batches_collected;
    bool recording;
    const char *span;
    bool follows_dispatch; /* the last command was one, so a barrier need only wait for shaders */
    VulkanBuffer *constants, *counters, *download;
    Uniforms uniforms;
    u32 uniforms_offset; /* in the open batch's constants, or NONE */

    VkSampler samplers[SAMPLER_COUNT];
    VkDescriptorSetLayout set_layout, constants_layout;
    VkDescriptorPool descriptor_pool, constants_pool;
    VkDescriptorSet set, constants_set;
    VkPipelineLayout pipeline_layout;
    VkShaderStageFlags stages;
    VkPipelineStageFlags kernel_stages;
    Compiler compiler;
    ARRAY(VulkanTexture) textures;
    u32 first_free_texture; /* no lower number is free */
    ARRAY(TextureBlock) texture_blocks;
} Vulkan;

/* Each tracer's own acceleration structure begins with this. */
typedef struct {
    Acceleration base;
    TracerData data;
} VulkanAcceleration;

/* adapter.c */
/* Whether `result` is a success; else fills `error` with "Vulkan cannot ACTION". */
bool vulkan_check(VkResult result, const char *action, Error *error);
/* Calls a vkCreate function. Vulkan leaves the handle undefined on failure; this leaves it null. */
#define VULKAN_CREATE(vulkan, create, info, handle, action, error)                                                     \
    (vulkan_check(create((vulkan)->device, info, NULL, handle), action, error) || (*(handle) = NULL, error_result()))
Adapter adapter_inspect(VkPhysicalDevice handle);
/* Sets `matrix_shape`, if the driver has one that suits. */
void adapter_find_matrices(Adapter *adapter, VkInstance instance);
bool adapter_create_device(const Adapter *adapter, Tracer tracer, VkDevice *device, Error *error);

/* buffer.c */
bool vulkan_allocate(Vulkan *vulkan, VkMemoryRequirements needs, MemoryKind kind, VkDeviceMemory *memory, u32 *type,
                     Error *error);
/* Not zeroed. Released with vulkan_buffer_destroy, once no batch uses it. */
VulkanBuffer *vulkan_buffer_create(Vulkan *vulkan, size_t size, MemoryKind kind, Error *error);
void vulkan_buffer_destroy(Vulkan *vulkan, VulkanBuffer *buffer);
static inline VkDeviceAddress vulkan_address(const VulkanBuffer *buffer) { return (uintptr_t)buffer->base.address; }
DeviceBuffer *vulkan_device_buffer_create(Device *device, size_t size, Error *error);
void vulkan_device_buffer_free(Device *device, DeviceBuffer *buffer);
void vulkan_write(Device *device, DeviceBuffer *buffer, size_t offset, const void *data, size_t size);
void vulkan_clear(Device *device, DeviceBuffer *buffer, size_t offset, size_t size);
bool vulkan_read(Device *device, DeviceBuffer *buffer, size_t offset, void *data, size_t size, Error *error);

/* batch.c */
bool batches_create(Vulkan *vulkan, Error *error);
void batches_destroy(Vulkan *vulkan);
/* The open batch's commands, after a barrier against all earlier work unless `overlaps`. NULL after a failure. */
VkCommandBuffer batch_commands(Vulkan *vulkan, bool overlaps);
/* The same for a dispatch with these arguments, whose offset in the constants it gives, with that of the uniforms. */
VkCommandBuffer batch_dispatch_commands(Vulkan *vulkan, const Dispatch *dispatch, u32 offsets[2]);
/* Gives where to write up to STAGING_SIZE bytes that the open batch can read, or NULL after a failure. It may first
 * start a new batch. */
void *batch_stage(Vulkan *vulkan, size_t size, VkBuffer *buffer, VkDeviceSize *offset);
/* Submits, and waits for all on the queue. A failure is kept for later. */
void batches_drain(Vulkan *vulkan);
void vulkan_span(Device *device, const char *name);
bool vulkan_submit(Device *device, uint64_t tag, Error *error);
bool vulkan_finish(Device *device, Error *error);
void vulkan_poll(Device *device);

/* open.c */
typedef enum {
    RANK_UNUSABLE,
    RANK_OLD_SOFTWARE, /* lavapipe had no ray tracing while it cut long loops short */
    RANK_SOFTWARE,
    RANK_GPU,
    RANK_DISCRETE_GPU,
} AdapterRank;

/* The index of the adapter that the options ask for, or NONE. */
u32 adapter_pick(const AdapterRank *ranks, u32 count, DeviceOptions options);

/* texture.c */
bool samplers_create(Vulkan *vulkan, Error *error);
void textures_destroy(Vulkan *vulkan);
bool vulkan_reads_format(Device *device, PixelFormat format);
bool vulkan_texture_create(Device *device, Image *image, bool srgb, u32 *number, Error *error);
void vulkan_texture_free(Device *device, u32 number);

/* dispatch.c */
enum { BINDING_SAMPLERS, BINDING_TEXTURES, BINDING_COUNT };
bool layout_create(Vulkan *vulkan, Error *error);
void layout_destroy(Vulkan *vulkan);
void vulkan_set_parameters(Device *device, const Parameters *parameters, Acceleration *acceleration);
void vulkan_dispatch(Device *device, const Dispatch *dispatch);

/* pipeline.c: any thread may call these */
bool pipeline_create(Vulkan *vulkan, KernelId kernel, u32 features, Pipeline *pipeline, Error *error);
void pipeline_destroy(Vulkan *vulkan, Pipeline *pipeline);

/* compiler.c */
/* A pipeline that can run the kernel with these features, which it may have to wait for; NULL on failure. */
const Pipeline *compiler_find(Vulkan *vulkan, KernelId kernel, u32 features, Error *error);
/* Starts on the pipelines that suit every scene. */
void compiler_prepare_for_edits(Vulkan *vulkan);
/* Waits for what is being compiled, and destroys every pipeline. */
void compiler_destroy(Vulkan *vulkan);
void vulkan_prepare(Device *device, KernelId kernel, u32 features);

/* bvh_tracer.c and acceleration.c */
Acceleration *bvh_tracer_create(Device *device, const TracedScene *scene, Error *error);
bool bvh_tracer_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                       const TracedChanges *changes, Error *error);
void bvh_tracer_free(Device *device, Acceleration *acceleration);
Acceleration *driver_bvh_create(Device *device, const TracedScene *scene, Error *error);
bool driver_bvh_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                       const TracedChanges *changes, Error *error);
void driver_bvh_free(Device *device, Acceleration *acceleration);

#endif

/* The one interface over the CPU and Vulkan: buffers, textures, acceleration structures, dispatches and timestamps.
 *
 * Writes, clears and dispatches take effect in the order of the calls. They are gathered in a batch, which starts to
 * run at device_submit at the latest. They return nothing: the first failure is kept, and reported by the next call
 * that takes an Error. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "base/memory.h"
#include "device/open.h"
#include "image/image.h"
#include "kernel/counters.h"
#include "kernel/frame_data.h"
#include "kernel/kernel_table.h"

/* Each device's own buffer begins with this. */
typedef struct DeviceBuffer {
    size_t size;
    void *address; /* for the `at` of a kernel's buffer; the host must not read through it */
} DeviceBuffer;

/* Zeroed. Gives NULL on failure; released with device_buffer_free, which waits for the work that may use it. */
DeviceBuffer *device_buffer_create(Device *device, size_t size, Error *error);
void device_buffer_free(Device *device, DeviceBuffer *buffer);
/* Offsets and sizes are multiples of 4. */
void device_write(Device *device, DeviceBuffer *buffer, size_t offset, const void *data, size_t size);
void device_clear(Device *device, DeviceBuffer *buffer, size_t offset, size_t size);
/* Waits for all earlier work. */
bool device_read(Device *device, DeviceBuffer *buffer, size_t offset, void *data, size_t size, Error *error);

/* Takes over `image`, whatever the outcome, and leaves it empty. `number` is for Binding.image; `bytes` is what the
 * texture takes on the device. Released with device_texture_free. */
bool device_texture_create(Device *device, Image *image, bool srgb, u32 *number, size_t *bytes, Error *error);
void device_texture_free(Device *device, u32 number);

typedef struct {
    u32 first_triangle, triangle_count;
    bool opaque;     /* else tracers ask any_hit about it */
    bool left_batch; /* it was the static batch's, and now has a BLAS of its own */
} TracedPart;

/* What one bottom-level structure holds. BLAS 0 is the static batch, which may be empty. */
typedef struct {
    u32 first_part, part_count;
    bool deforms;
    u32 copy_of; /* an earlier BLAS with the same triangles in the same order; else 0 */
} TracedBlas;

/* Instance 0 is the static batch. */
typedef struct {
    Transform to_world;
    u32 blas;
    bool visible;
} TracedInstance;

typedef struct {
    u32 vertices, triangles, parts, blases, instances;
} TracedCapacity;

/* The arrays stay where they are for as long as the acceleration structure lives. Edits append to them, within their
 * capacity. */
typedef struct {
    const Vertex *vertices;
    const uvec4 *triangles;
    const TracedPart *parts;
    const TracedBlas *blases;
    const TracedInstance *instances;
    u32 vertex_count, triangle_count, part_count, blas_count, instance_count;
    TracedCapacity capacity;
    u32 first_moving; /* the instances before it are fixed: all that they can do is vanish */
    DeviceBuffer *vertex_buffer, *triangle_buffer; /* hold `vertices` and `triangles` */
} TracedScene;

/* In its BLAS's space. */
static inline vec3 traced_corner(const TracedScene *scene, u32 triangle, u32 corner) {
    return unpack_vector(scene->vertices[scene->triangles[triangle][corner]].position_normal);
}

/* Each device's own begins with this. */
typedef struct Acceleration {
    size_t bytes, uncompacted_bytes;
} Acceleration;

typedef enum { BLAS_UNCHANGED, BLAS_DEFORMED = 1, BLAS_PARTS_CHANGED = 2 } BlasChange;

/* What has happened to a scene, besides that its arrays have grown and its moving instances have moved. */
typedef struct {
    uint8_t *blases; /* a mask of BlasChange for each */
    ARRAY(u32) reshaded_parts; /* whose `opaque` has changed */
    ARRAY(u32) vanished;       /* fixed instances */
    bool has_regrouped; /* the moving instances are other ones */
} TracedChanges;

static inline bool blas_left_batch(const TracedScene *scene, u32 blas) {
    return blas != STATIC_BATCH && scene->blases[blas].first_part < scene->blases[STATIC_BATCH].part_count;
}

/* A BLAS's triangles follow each other. */
static inline u32 blas_first_triangle(const TracedScene *scene, u32 blas) {
    return scene->blases[blas].part_count ? scene->parts[scene->blases[blas].first_part].first_triangle : 0;
}

static inline u32 blas_triangle_count(const TracedScene *scene, u32 blas) {
    const TracedPart *parts = scene->parts + scene->blases[blas].first_part;
    u32 count = scene->blases[blas].part_count;
    return count ? parts[count - 1].first_triangle + parts[count - 1].triangle_count - parts->first_triangle : 0;
}

/* Gives NULL on failure; released with device_acceleration_free. */
Acceleration *device_acceleration_create(Device *device, const TracedScene *scene, Error *error);
/* Follows the scene that it was made for. After a failure it can only be freed. */
bool device_acceleration_update(Device *device, Acceleration *acceleration, const TracedScene *scene,
                                const TracedChanges *changes, Error *error);
void device_acceleration_free(Device *device, Acceleration *acceleration);

/* What the following dispatches see. */
void device_set_parameters(Device *device, const Parameters *parameters, Acceleration *acceleration);

/* What a kernel runs over: `width` times `height` pixels, a list of `width` entries, or the entries of a queue. */
typedef struct {
    u32 width, height;
    DeviceBuffer *queue;
    size_t header_offset; /* in bytes: kernel/queue_header.h */
} Grid;

enum { DEVICE_ARGUMENT_LIMIT = 1024 }; /* bytes */

typedef struct {
    KernelId kernel;
    u32 features; /* that it is compiled for; at least those of the parameters, and the same FIXED_FEATURES */
    Grid grid;
    const void *arguments;
    size_t argument_size;
    bool overlaps; /* it needs no barrier against the dispatches since the last one that did */
} Dispatch;

void device_dispatch(Device *device, const Dispatch *dispatch);
/* Starts to get a kernel ready for these features, on another thread. */
void device_prepare(Device *device, KernelId kernel, u32 features);

/* How many paths may be in flight in one batch. On a GPU that follows how long earlier batches took, so that none keeps
 * a desktop waiting or wakes its watchdog. */
u32 device_path_budget(const Device *device);
/* The most that this is likely to grow to; 0 if it stays as it is. */
u32 device_largest_path_budget(const Device *device);
/* Says that the open batch has this many paths in flight. */
void device_note_paths(Device *device, u32 count);

enum { DEVICE_SPAN_LIMIT = 32, DEVICE_BATCHES_IN_FLIGHT = 3 };

/* What finished batches have measured. */
typedef struct {
    uint64_t tag;
    struct {
        const char *name;
        double milliseconds;
    } spans[DEVICE_SPAN_LIMIT];
    u32 span_count;
    uint64_t counters[COUNTER_COUNT];
} DeviceReport;

/* The work that follows is timed under `name`, a static string, until the next name or device_submit. */
void device_span(Device *device, const char *name);
/* Starts the batch, first waiting if too many are in flight. A tag other than 0 ends a report, which sums all batches
 * since the last one. */
bool device_submit(Device *device, uint64_t tag, Error *error);
bool device_finish(Device *device, Error *error);
/* Takes the oldest report that is ready, if there is one. Unread reports are dropped after a while. */
bool device_take_report(Device *device, DeviceReport *report);
/* The seconds that this thread has spent waiting for the device, or running kernels as it. */
double device_wait_seconds(const Device *device);
/* The seconds that dispatches have waited for their kernels to be compiled. */
double device_compile_seconds(const Device *device);

#endif

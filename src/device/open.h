/* Finding and opening what can render. The rest of the device interface, for the renderer, is device/device.h. */
#ifndef DEVICE_OPEN_H
#define DEVICE_OPEN_H

#include "base/error.h"

#include <stdint.h>

typedef struct Device Device;

typedef enum {
    DEVICE_AUTO, /* a real GPU, else the CPU */
    DEVICE_CPU,
    DEVICE_VULKAN, /* accepts a software driver if there is no GPU */
} DeviceKind;

typedef enum { TRACER_AUTO, TRACER_BVH, TRACER_PIPELINE, TRACER_EMBREE, TRACER_QUERY } Tracer;

typedef struct {
    DeviceKind kind;
    Tracer tracer;
    /* Among the usable GPUs, the best kind first, modulo their number. */
    unsigned gpu_index;
    /* Counts only those of the best kind, so that a job's ranks spread over the discrete GPUs alone. */
    bool best_kind_only;
    unsigned lane_limit;  /* of the CPU's wide kernels: 0 for no limit, and 1 to run none */
    bool avoids_matrices; /* runs the neural denoiser as a GPU without cooperative matrices does */
} DeviceOptions;

typedef struct {
    char name[256];
    DeviceKind kind;       /* DEVICE_CPU or DEVICE_VULKAN */
    Tracer tracer;         /* the one in use; in a listing, the one that TRACER_AUTO would pick */
    bool software;         /* a Vulkan driver that runs on the CPU */
    bool has_pipeline;     /* can run TRACER_PIPELINE */
    bool has_query;        /* can run TRACER_QUERY */
    bool uses_matrices;    /* an open device runs the neural denoiser on cooperative matrices */
    uint64_t memory_bytes; /* the GPU's own memory; 0 on the CPU */
    bool usable;
    /* In a listing, why it is not usable. For an open device, why DEVICE_AUTO fell back to the CPU. Else empty. */
    char reason[512];
} DeviceInfo;

/* Fills at most `capacity` entries and returns their number: the CPU, then each Vulkan device, or one unusable entry
 * that says why there is none. */
size_t device_list(DeviceInfo *devices, size_t capacity);

/* Gives NULL on failure. A device is used by one thread at a time, and released with device_close. */
Device *device_open(DeviceOptions options, Error *error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);
/* From the next frame on, a GPU keeps kernels ready that suit any scene, so that no edit waits for the compiler. They
 * stand in for a moment, and may round differently. */
void device_expect_edits(Device *device);
/* Says that scenes will change too often for kernels to be worth specialising. */
void device_expect_many_scenes(Device *device);

/* "auto", "cpu", "vulkan"; and "auto", "bvh", "pipeline", "embree", "query". */
const char *device_kind_name(DeviceKind kind);
const char *tracer_name(Tracer tracer);

#endif

/* What the CPU defines before any kernel is included; see kernel/device.h. */
#ifndef DEVICE_CPU_PRELUDE_H
#define DEVICE_CPU_PRELUDE_H

#include "kernel/counters.h"
#include "kernel/frame_data.h"

/* What a thread knows while it runs kernels. */
typedef struct {
    const Parameters *parameters;
    const struct CpuTexture *textures;
    const struct EmbreeScene *embree;
    const struct WideForm *wide; /* NULL if the device has none */
    u32 counters[COUNTER_COUNT];
} KernelThread;

/* The initial-exec model would keep Python, or any program, from loading the library once it runs. */
extern thread_local KernelThread kernel_thread __attribute__((visibility("hidden"), tls_model("local-dynamic")));

#define SCENE (kernel_thread.parameters->scene)
#define FRAME (kernel_thread.parameters->frame)
#define RAY_BATCH 64u /* the functions that trace take up to WIDE_PATH_LIMIT */
#define COMPILED_FEATURES ALL_FEATURES

#include "kernel/device.h"

static constexpr f32 TRACEABLE_SQUARE = 1e36f;

/* Any other ray hits nothing, and as a shadow ray is blocked. Embree's behaviour is undefined for it. */
static inline bool is_traceable(Ray ray) {
    return (dot(ray.origin, ray.origin) + dot(ray.direction, ray.direction) < TRACEABLE_SQUARE) &
           (ray.distance >= 0.0f);
}

#endif

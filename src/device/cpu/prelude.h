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
    u32 counters[COUNTER_COUNT];
} KernelThread;

/* The initial-exec model would keep Python, or any program, from loading the library once it runs. */
extern thread_local KernelThread kernel_thread __attribute__((visibility("hidden"), tls_model("local-dynamic")));

#define SCENE (kernel_thread.parameters->scene)
#define FRAME (kernel_thread.parameters->frame)
#define RAY_BATCH 64u
#ifndef COMPILED_FEATURES
#define COMPILED_FEATURES ALL_FEATURES
#endif

#include "kernel/device.h"

#endif

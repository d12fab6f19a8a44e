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

extern thread_local KernelThread kernel_thread __attribute__((tls_model("initial-exec")));

#define SCENE (kernel_thread.parameters->scene)
#define FRAME (kernel_thread.parameters->frame)
#define RAY_BATCH 64u
#ifndef COMPILED_FEATURES
#define COMPILED_FEATURES ALL_FEATURES
#endif

#include "kernel/device.h"

#endif

/* Wide kernels: those that tools/widen has made to run a thread in each lane of a vector. */
#ifndef DEVICE_CPU_WIDE_WIDE_H
#define DEVICE_CPU_WIDE_WIDE_H

#include "device/cpu/cpu.h"

/* A bit for each lane. */
typedef u32 Lanes;

/* Runs the threads from `x` on, or one tile. Some lane must be active. */
typedef void WideKernel(const char *arguments, const char *parameters, u32 x, u32 y, Lanes lanes);

/* All that is built for one width of vector: 8 lanes with AVX2, or 16 with AVX-512. */
typedef struct WideForm {
    u32 lane_count;
    const struct StreamTracer *tracer;
    WideKernel *kernels[KERNEL_COUNT]; /* the build lists them; the others are NULL */
} WideForm;

/* Those of this build, up to a NULL. */
extern const WideForm *const wide_forms[];

/* The widest that this processor runs, within `lane_limit` unless that is 0. NULL if there is none. */
const WideForm *wide_form(u32 lane_limit);

/* As a TileKernel does, in the thread's form. */
void wide_run(KernelId kernel, const void *arguments, Tile tile);

/* The most samples in a tile of wide_trace_paths. */
enum { WIDE_PATH_LIMIT = 1024 };

/* Does what trace_paths does. */
TileKernel wide_trace_paths;

#endif

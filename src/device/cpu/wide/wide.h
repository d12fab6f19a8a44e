/* Wide kernels: those that tools/widen has made to run 16 threads at once, with AVX-512. */
#ifndef DEVICE_CPU_WIDE_WIDE_H
#define DEVICE_CPU_WIDE_WIDE_H

#include "device/cpu/cpu.h"

enum { LANE_COUNT = 16 };

/* A bit for each lane. */
typedef uint16_t Lanes;

/* Runs the threads from `x` on, or one tile. Some lane must be active. */
typedef void WideKernel(const char *arguments, const char *parameters, u32 x, u32 y, Lanes lanes);

/* The build lists them; the others are NULL. */
extern WideKernel *const wide_kernels[KERNEL_COUNT];

bool wide_kernels_can_run(void);

/* As a TileKernel does. */
void wide_run(KernelId kernel, const void *arguments, Tile tile);

/* The most samples in a tile of wide_trace_paths. */
enum { WIDE_PATH_LIMIT = 1024 };

/* Does what trace_paths does, if wide_can_trace says so of its arguments. */
TileKernel wide_trace_paths;
bool wide_can_trace(const trace_paths_arguments *integrator);

#endif

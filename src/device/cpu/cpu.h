/* The CPU device: kernels compiled by clang on every core, and rays by Embree. */
#ifndef DEVICE_CPU_CPU_H
#define DEVICE_CPU_CPU_H

#include "device/device.h"

DeviceInfo cpu_info(void);
Device *cpu_open(DeviceOptions options, Error *error);

typedef struct {
    u32 x_begin, x_end, y_begin, y_end;
} Tile;

/* Runs one kernel over a tile of pixels or a run of entries, as kernel_thread is set up. */
typedef void TileKernel(const void *arguments, Tile tile);

/* Some of the kernels, compiled for some of the features; the others are NULL. */
typedef struct {
    u32 features;
    TileKernel *at[KERNEL_COUNT];
} CpuKernels;

/* The build lists them, the most specialised first. Each kernel is in one that has every feature. */
extern const CpuKernels *const cpu_variants[];

#endif

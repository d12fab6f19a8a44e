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

/* Each kernel is in one of these, and NULL in the other. */
extern TileKernel *const usual_kernels[KERNEL_COUNT], *const seldom_kernels[KERNEL_COUNT];

#endif

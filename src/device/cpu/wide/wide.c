#include "device/cpu/wide/wide.h"

#include "device/cpu/prelude.h"

bool wide_kernels_can_run(void) { return __builtin_cpu_supports("x86-64-v4"); }

void wide_run(KernelId kernel, const void *arguments, Tile tile) {
    const KernelInfo *info = kernel_info(kernel);
    const char *parameters = (const char *)kernel_thread.parameters;
    bool has_tiles = info->grid == GRID_TILES;
    for (u32 y = tile.y_begin; y < tile.y_end; y += has_tiles ? info->group_height : 1) {
        for (u32 x = tile.x_begin; x < tile.x_end; x += has_tiles ? info->group_width : LANE_COUNT) {
            u32 lane_count = has_tiles ? LANE_COUNT : min(tile.x_end - x, (u32)LANE_COUNT);
            wide_kernels[kernel](arguments, parameters, x, y, (Lanes)((1u << lane_count) - 1));
        }
    }
}

#include "device/cpu/wide/wide.h"

#include "device/cpu/prelude.h"

const WideForm *wide_form(u32 lane_limit) {
    u32 most = __builtin_cpu_supports("x86-64-v4") ? 16 : 8;
    if (lane_limit) most = min(most, lane_limit);
    const WideForm *best = NULL;
    for (const WideForm *const *form = wide_forms; *form; form++)
        if ((*form)->lane_count <= most && (!best || (*form)->lane_count > best->lane_count)) best = *form;
    return best;
}

void wide_run(KernelId kernel, const void *arguments, Tile tile) {
    const KernelInfo *info = kernel_info(kernel);
    const char *parameters = (const char *)kernel_thread.parameters;
    const WideForm *form = kernel_thread.wide;
    bool has_tiles = info->grid == GRID_TILES;
    for (u32 y = tile.y_begin; y < tile.y_end; y += has_tiles ? info->group_height : 1) {
        for (u32 x = tile.x_begin; x < tile.x_end; x += has_tiles ? info->group_width : form->lane_count) {
            u32 lane_count = has_tiles ? form->lane_count : min(tile.x_end - x, form->lane_count);
            form->kernels[kernel](arguments, parameters, x, y, (1u << lane_count) - 1);
        }
    }
}

/* Compiles the kernels into loops over tiles. The build includes this file again for those that are seldom run. */

/* These are large, and take no part in a picture with the CPU's own scheduler. So they are built quickly, not to be
 * quick. */
#define IS_SELDOM_RUN(kernel)                                                                                          \
    ((kernel) == KERNEL_shade_plain || (kernel) == KERNEL_shade_layered || (kernel) == KERNEL_shade_replayed ||        \
     (kernel) == KERNEL_probe_surface)

#ifdef BUILDS_SELDOM_KERNELS
#define TABLE seldom_kernels
#define TABLE_HAS(kernel) IS_SELDOM_RUN(kernel)
#else
#define TABLE usual_kernels
#define TABLE_HAS(kernel) !IS_SELDOM_RUN(kernel)
#endif

#if defined(__OPTIMIZE__) && !defined(BUILDS_SELDOM_KERNELS) && !__has_feature(address_sanitizer) &&                   \
    !__has_feature(thread_sanitizer)
/* Else the stages would copy their large structs at each call. */
#define KERNEL_FN [[maybe_unused]] static inline __attribute__((always_inline))
#endif

#include "device/cpu/cpu.h"
#include "device/cpu/prelude.h"

#include "kernel_headers.h" /* which the build makes from the table */

#define RUN_PIXELS(function, width, height)                                                                            \
    for (u32 y = tile.y_begin; y < tile.y_end; y++)                                                                    \
        for (u32 x = tile.x_begin; x < tile.x_end; x++) function(pass, x, y)
#define RUN_TILES(function, width, height)                                                                             \
    for (u32 y = tile.y_begin; y < tile.y_end; y += height)                                                            \
        for (u32 x = tile.x_begin; x < tile.x_end; x += width) function(pass, x, y)
#define RUN_LIST(function, width, height)                                                                              \
    for (u32 i = tile.x_begin; i < tile.x_end; i++) function(pass, i)
#define RUN_BATCHES(function, width, height)                                                                           \
    for (u32 i = tile.x_begin; i < tile.x_end; i += RAY_BATCH) function(pass, i, min(tile.x_end - i, RAY_BATCH))

#define DEFINE_TILE_KERNEL(name, function, Arguments, header, grid, width, height, needs)                              \
    [[maybe_unused]] static void run_##name(const void *arguments, Tile tile) {                                        \
        static_assert(sizeof(Arguments) <= DEVICE_ARGUMENT_LIMIT);                                                     \
        const Arguments pass = *(const Arguments *)arguments;                                                          \
        RUN_##grid(function, width, height);                                                                           \
    }
KERNELS(DEFINE_TILE_KERNEL)

#define LIST_TILE_KERNEL(name, ...) TABLE_HAS(KERNEL_##name) ? run_##name : NULL,
TileKernel *const TABLE[KERNEL_COUNT] = {KERNELS(LIST_TILE_KERNEL)};

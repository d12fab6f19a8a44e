/* The most that one import takes. docs/formats.md states each. */
#ifndef IMPORT_BUDGETS_H
#define IMPORT_BUDGETS_H

#include <stddef.h>

static constexpr size_t FILE_SIZE_LIMIT = (size_t)4 << 30;         /* bytes in one file */
static constexpr size_t DECOMPRESSED_SIZE_LIMIT = (size_t)4 << 30; /* bytes that one file expands to */

enum { INCLUDE_DEPTH_LIMIT = 32, NESTING_LIMIT = 1024 };
enum { DEFLATE_BEST_RATIO = 1032 }; /* data that claims to expand by more is damaged */

/* What is counted over the whole scene: X(name, limit, what it counts) */
#define IMPORT_BUDGETS(X)                                                                                              \
    X(TRIANGLES, 200000000, "triangles")                                                                               \
    X(VERTICES, 200000000, "vertices")                                                                                 \
    X(SUBDIVIDED_FACES, 20000000, "faces made by subdivision")                                                         \
    X(INSTANCES, 10000000, "instances")                                                                                \
    X(PRIMS, 10000000, "prims")                                                                                        \
    X(MATERIALS, 1000000, "materials")                                                                                 \
    X(SHADER_INPUTS, 10000000, "inputs and connections of shader nodes")                                               \
    X(ANIMATION_VALUES, 500000000, "numbers in keyframes, skins and morph targets")                                    \
    X(BAKED_TEXELS, 1000000000, "texels in textures that must be baked")                                               \
    X(REPEATED_INCLUDES, 20000, "includes of a file that was already read")                                            \
    X(REPEATED_BYTES, 100000000, "bytes of files that are included again")

typedef enum {
#define X(name, limit, what) BUDGET_##name,
    IMPORT_BUDGETS(X)
#undef X
        BUDGET_COUNT
} Budget;

#endif

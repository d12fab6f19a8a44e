#include "device/bvh/flatten.h"

#include "device/bvh/binary_bvh.h"

enum {
    RANK_COUNT = 1 << 10,
    /* Copies may add a quarter to the scene's triangles, and so many more. */
    COPY_SHARE = 4,
    LEAST_COPY_BUDGET = 1 << 14,
};

/* It rises with the instance's area for each triangle, in four steps to a doubling. */
static u32 rank_of(const TracedScene *scene, const Bounds *bounds, u32 instance) {
    u32 count = blas_triangle_count(scene, scene->instances[instance].blas);
    if (bounds_are_empty(bounds[instance])) return 0;
    return min(floatBitsToUint(ratio(half_area(bounds[instance]), (f32)count)) >> 21, RANK_COUNT - 1u);
}

/* The lowest rank from which all instances fit the budget. */
static u32 least_flattened_rank(const TracedScene *scene, const Bounds *bounds) {
    uint64_t counts[RANK_COUNT] = {}, room = scene->triangle_count / COPY_SHARE + LEAST_COPY_BUDGET;
    for (u32 i = 1; i < scene->first_moving; i++)
        counts[rank_of(scene, bounds, i)] += blas_triangle_count(scene, scene->instances[i].blas);
    u32 rank = RANK_COUNT;
    while (rank > 1 && counts[rank - 1] <= room) room -= counts[--rank];
    return rank;
}

bool flattening_create(Flattening *flattening, const TracedScene *scene, const Bounds *bounds, Error *error) {
    if (!ALLOCATE(flattening->starts, scene->first_moving + 1, error)) return false;
    u32 *starts = flattening->starts, least_rank = least_flattened_rank(scene, bounds);
    for (u32 i = 1; i < scene->first_moving; i++) {
        u32 count = blas_triangle_count(scene, scene->instances[i].blas);
        starts[i + 1] = starts[i] + (rank_of(scene, bounds, i) >= least_rank ? count : 0);
    }
    if (!ALLOCATE(flattening->copies, starts[scene->first_moving], error)) return false;
    for (u32 i = 1; i < scene->first_moving; i++)
        for (u32 copy = starts[i]; copy < starts[i + 1]; copy++)
            flattening->copies[copy] =
                uvec2(blas_first_triangle(scene, scene->instances[i].blas) + copy - starts[i], i);
    return true;
}

void flattening_free(Flattening *flattening) {
    free(flattening->starts);
    free(flattening->copies);
    *flattening = (Flattening){};
}

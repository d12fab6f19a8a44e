/* Path guiding: what a picture learns from some of its paths about where light comes from, and which lights can be
 * seen. It only guides other paths, and none of its light reaches the picture. docs/sampling.md gives the method. */
#ifndef KERNEL_GUIDING_LAYOUT_H
#define KERNEL_GUIDING_LAYOUT_H

#include "kernel/light/selection.h"

CONST u32 GUIDING_CELL_COUNT = 8192u;
CONST u32 HISTOGRAM_SIDE = CDF_SIZE; /* a cell's histogram covers the octahedral map */
CONST u32 HISTOGRAM_BIN_COUNT = HISTOGRAM_SIDE * HISTOGRAM_SIDE;

/* A cell's tallies, of two words each. */
CONST u32 TALLY_VISITS = 0u; /* no tally, but their number and the sum of their checksums */
CONST u32 TALLY_INDIRECT = 1u;
CONST u32 TALLY_FIRST_CLUSTER = 2u;                         /* direct light, by its cluster of lights */
CONST u32 TALLY_FIRST_BIN = TALLY_FIRST_CLUSTER + CDF_SIZE; /* indirect light, by its direction */
CONST u32 TALLY_COUNT = TALLY_FIRST_BIN + HISTOGRAM_BIN_COUNT;

/* A cell's distributions. */
CONST u32 CDF_LIGHTS = 0u;   /* over the clusters */
CONST u32 CDF_MARGINAL = 1u; /* over the histogram's rows */
CONST u32 CDF_FIRST_ROW = 2u;
CONST u32 CDF_COUNT = CDF_FIRST_ROW + HISTOGRAM_SIDE;

/* A training path records this many of its vertices. */
CONST u32 RECORDED_VERTEX_LIMIT = 6u;

/* Radiance is the mean of red, green and blue that a white surface would reflect. */
STRUCT(GuidingCell) {
    f32 direct;     /* from light samples */
    f32 indirect;   /* from the rest of the path */
    f32 checksum;   /* the mean of its visits', plus 1 and the tolerance; 0 if it knows nothing */
    f32 confidence; /* in its histogram, from 0 to 1 */
};

STRUCT(RecordedVertex) {
    f32 x, y, z;
    f32 weight;        /* the path's throughput times the albedo; 0 if nothing is learnt here */
    f32 before, after; /* the path's light so far, without and with what this vertex emits */
    u32 direction;     /* pack_direction of the way on, or NONE if the path ends */
    u32 details;       /* a byte each: its facing, the guided lobes' fraction of the way on, and its light's cluster */
};

CONST u32 RECORDED_FRACTION_SHIFT = 8u;
CONST u32 RECORDED_CLUSTER_SHIFT = 16u;

BUFFER(GuidingCellBuffer, GuidingCell, 16);
READ_BUFFER(GuidingCellInput, GuidingCell, 16);
BUFFER(RecordedVertexBuffer, RecordedVertex, 16);
READ_BUFFER(RecordedVertexInput, RecordedVertex, 16);

KERNEL_FN u32 last_recorded_depth(RecordedVertexInput records, u32 slot) {
    u32 last = 0u;
    while (last + 1u < RECORDED_VERTEX_LIMIT && records.at[slot * RECORDED_VERTEX_LIMIT + last].direction != NONE)
        last++;
    return last;
}

STRUCT(GuidingField) {
    GuidingCellInput cells;
    F32Input cdfs;
};

#endif

/* Path guiding: what a still learns from its first samples about where light comes from. It only guides later samples,
 * and none of its light reaches the picture. docs/sampling.md gives the method. */
#ifndef KERNEL_GUIDING_LAYOUT_H
#define KERNEL_GUIDING_LAYOUT_H

#include "kernel/buffers.h"

CONST u32 GUIDING_CELL_COUNT = 8192u;
CONST u32 HISTOGRAM_SIDE = 16u; /* a cell's histogram covers the octahedral map */
CONST u32 HISTOGRAM_BIN_COUNT = HISTOGRAM_SIDE * HISTOGRAM_SIDE;

/* A cell's tallies. Each is two words of one fixed-point sum, which is the same in whatever order it is added up. */
CONST u32 TALLY_VISITS = 0u; /* no such sum, but their number and the sum of their checksums */
CONST u32 TALLY_DIRECT = 1u;
CONST u32 TALLY_INDIRECT = 2u;
CONST u32 TALLY_FIRST_BIN = 3u; /* indirect light, by its direction */
CONST u32 TALLY_COUNT = TALLY_FIRST_BIN + HISTOGRAM_BIN_COUNT;

/* A cell's distribution is made of cumulative distribution functions of HISTOGRAM_SIDE entries. */
CONST u32 CDF_MARGINAL = 0u; /* over the histogram's rows */
CONST u32 CDF_FIRST_ROW = 1u;
CONST u32 CDF_COUNT = CDF_FIRST_ROW + HISTOGRAM_SIDE;

/* A training path records this many of its vertices. */
CONST u32 RECORDED_VERTEX_LIMIT = 6u;

/* Radiance is the mean of red, green and blue that a white surface would reflect. */
STRUCT(GuidingCell) {
    f32 direct;     /* from light samples */
    f32 indirect;   /* from the rest of the path */
    f32 checksum;   /* the mean of its visits', from 0 to 255 */
    f32 confidence; /* in its distribution, from 0 to 1; 0 if it knows nothing */
};

STRUCT(RecordedVertex) {
    f32 x, y, z;
    f32 weight;        /* the path's throughput times the albedo; 0 if nothing is learnt here */
    f32 before, after; /* the path's light so far, without and with what this vertex emits */
    u32 direction;     /* pack_direction of the way on, or NONE if the path ends */
    u32 details;       /* normal_bin, and in the next byte the guided lobes' fraction of the way on */
};

BUFFER(GuidingCellBuffer, GuidingCell, 16);
READ_BUFFER(GuidingCellInput, GuidingCell, 16);
BUFFER(RecordedVertexBuffer, RecordedVertex, 16);
READ_BUFFER(RecordedVertexInput, RecordedVertex, 16);

STRUCT(GuidingField) {
    GuidingCellInput cells;
    F32Input cdfs;
};

#endif

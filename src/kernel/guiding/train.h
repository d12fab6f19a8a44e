/* The passes that train the guiding field. */
#ifndef KERNEL_GUIDING_TRAIN_H
#define KERNEL_GUIDING_TRAIN_H

#include "kernel/guiding/field.h"

CONST u32 LEAST_VISITS = 1024u;   /* for a cell to be used */
CONST f32 BOOTSTRAP = 0.7f;       /* the field's own part in the light that a vertex passes back */
CONST f32 HISTOGRAM_BLUR = 0.15f; /* the weight of each of a bin's four neighbours */

KERNEL_FN u32 tally_index(u32 cell, u32 tally) { return 2u * (cell * TALLY_COUNT + tally); }

STRUCT(TallyPaths) {
    GuidingField field;
    RecordedVertexInput records;
    Vec4Input totals; /* each path's light */
    U32Buffer tallies;
};

/* Tallies in the cells up to the one that guiding_cell_at gives, and gives that too. */
KERNEL_FN u32 tally_visit(TallyPaths pass, RecordedVertex record, f32 direct, f32 indirect) {
    u32 bin = record.direction == NONE ? 0u : histogram_bin(unpack_direction(record.direction));
    u32 cluster = record.details >> RECORDED_CLUSTER_SHIFT;
    f32 guided = indirect * f32((record.details >> RECORDED_FRACTION_SHIFT) & 255u) * (1.0f / 255.0f);
    for (u32 level = 0u; level < GUIDING_LEVEL_COUNT; level++) {
        u32 key = guiding_key(vec3(record.x, record.y, record.z), record.details & 255u, level),
            cell = key % GUIDING_CELL_COUNT;
        atomic_add(pass.tallies.at[tally_index(cell, TALLY_VISITS)], 1u);
        atomic_add(pass.tallies.at[tally_index(cell, TALLY_VISITS) + 1u], key >> 24u);
        tally_add(pass.tallies, tally_index(cell, TALLY_INDIRECT), indirect);
        tally_add(pass.tallies, tally_index(cell, TALLY_FIRST_CLUSTER + cluster), direct);
        tally_add(pass.tallies, tally_index(cell, TALLY_FIRST_BIN + bin), guided);
        if (field_knows(pass.field, key)) return cell;
    }
    return NONE;
}

/* Kernel, over a finished wave: goes back along each path, and tallies the light that reached each of its vertices. */
KERNEL_FN void tally_paths(TallyPaths pass, u32 slot) {
    u32 first = slot * RECORDED_VERTEX_LIMIT, last = last_recorded_depth(pass.records, slot);
    f32 later = average(pass.totals.at[slot].xyz), passed_back = 0.0f;
    if (!is_finite(later)) return;
    for (u32 back = 0u; back <= last; back++) {
        RecordedVertex record = pass.records.at[first + last - back];
        f32 direct = max(later - record.after, 0.0f);
        /* The last record's `direct` may hold all the rest of the path too. */
        if (record.weight > 1e-12f && is_finite(record.weight) && last - back + 1u < RECORDED_VERTEX_LIMIT) {
            u32 cell = tally_visit(pass, record, direct / record.weight, passed_back / record.weight);
            /* What the field knows is far less noisy than what one path found (Dahm and Keller 2017). */
            if (cell != NONE)
                passed_back = mix(passed_back, record.weight * pass.field.cells.at[cell].indirect, BOOTSTRAP);
        }
        passed_back += direct + max(record.after - record.before, 0.0f);
        later = record.before;
    }
}

STRUCT(BuildGuidingField) {
    U32Buffer tallies;
    GuidingCellBuffer cells;
    F32Buffer cdfs;
    f32 kept; /* of the tallies, for the next time */
};

/* A group builds one cell. The grid has a row of tiles for each so many. */
CONST u32 BUILD_TILE_WIDTH = 16u;
CONST u32 BUILD_TILE_HEIGHT = 8u;
CONST u32 BUILD_COLUMNS = 64u;
GROUP_SHARED f32 cell_sums[TALLY_COUNT];
GROUP_SHARED f32 row_sums[HISTOGRAM_SIDE];

/* The octahedral map goes on past each edge, mirrored along that edge. */
KERNEL_FN f32 bin_sum(i32 x, i32 y) {
    i32 last = i32(HISTOGRAM_SIDE) - 1, column = clamp(x, 0, last), row = clamp(y, 0, last);
    return cell_sums[TALLY_FIRST_BIN +
                     u32((column == x ? row : last - row) * i32(HISTOGRAM_SIDE) + (row == y ? column : last - column))];
}

/* Gives the row's sum. */
KERNEL_FN f32 build_histogram_row(F32Buffer cdfs, u32 first, i32 y) {
    for (i32 x = 0; x < i32(HISTOGRAM_SIDE); x++)
        cdfs.at[first + u32(x)] = bin_sum(x, y) + HISTOGRAM_BLUR * (bin_sum(x - 1, y) + bin_sum(x + 1, y) +
                                                                    bin_sum(x, y - 1) + bin_sum(x, y + 1));
    return cumulate(cdfs, first);
}

/* This fraction of light samples ignores what was learnt, so that every light is found again. A distant light gets
 * several times a near cluster's part of it, since it is the brightest where a shadow ends. */
CONST f32 EXPLORED_FRACTION = 0.08f;
CONST f32 STILL_EXPLORED_FRACTION = 0.04f; /* where nothing changes */
CONST f32 DISTANT_EXPLORATION = 3.0f;
/* A light that reaches only part of a cell must not starve those that light the rest, so light counts by this power. */
CONST f32 LEARNT_LIGHT_EXPONENT = 0.75f;

KERNEL_FN vec2 cluster_weights(u32 cluster) {
    if (!cluster_gives_light(cluster)) return vec2(0.0f);
    f32 light = cell_sums[TALLY_FIRST_CLUSTER + cluster];
    return vec2(light > 0.0f ? pow(light, LEARNT_LIGHT_EXPONENT) : 0.0f,
                cluster < distant_emitter_count() ? DISTANT_EXPLORATION : 1.0f);
}

KERNEL_FN void build_light_cdf(F32Buffer cdfs, u32 first, f32 explored) {
    vec2 sums = vec2(0.0f);
    for (u32 cluster = 0u; cluster < CDF_SIZE; cluster++) sums += cluster_weights(cluster);
    vec2 shares = vec2(ratio(1.0f - explored, sums.x), ratio(explored, sums.y));
    for (u32 cluster = 0u; cluster < CDF_SIZE; cluster++)
        cdfs.at[first + cluster] = dot(cluster_weights(cluster), shares);
    cumulate(cdfs, first);
}

/* Kernel, over a tile for each cell: makes its summary and its distributions from its tallies. */
KERNEL_FN void build_guiding_field(BuildGuidingField pass, u32 left, u32 top) {
    u32 index = top / BUILD_TILE_HEIGHT * BUILD_COLUMNS + left / BUILD_TILE_WIDTH;
    u32 counts = tally_index(index, TALLY_VISITS), visits = pass.tallies.at[counts];
    if (visits == 0u) return;
    GROUP_FOR(i, TALLY_COUNT - 1u) cell_sums[i + 1u] = tally_fade(pass.tallies, tally_index(index, i + 1u), pass.kept);
    group_barrier();
    bool is_known = visits >= LEAST_VISITS;
    u32 marginal = cdf_start(index, CDF_MARGINAL);
    GROUP_FOR(row, is_known ? HISTOGRAM_SIDE + 1u : 0u) {
        if (row == HISTOGRAM_SIDE)
            build_light_cdf(pass.cdfs, cdf_start(index, CDF_LIGHTS),
                            pass.kept < 1.0f ? EXPLORED_FRACTION : STILL_EXPLORED_FRACTION);
        else
            row_sums[row] = build_histogram_row(pass.cdfs, cdf_start(index, CDF_FIRST_ROW + row), i32(row));
    }
    group_barrier();
    GROUP_FOR(once, 1u) {
        f32 checksum = f32(pass.tallies.at[counts + 1u]) / f32(visits);
        GuidingCell cell;
        cell.direct = cell.confidence = 0.0f;
        for (u32 cluster = 0u; cluster < CDF_SIZE; cluster++)
            cell.direct += cell_sums[TALLY_FIRST_CLUSTER + cluster] / f32(visits);
        cell.indirect = cell_sums[TALLY_INDIRECT] / f32(visits);
        cell.checksum = is_known ? checksum + 1.0f + CHECKSUM_TOLERANCE : 0.0f;
        for (u32 row = 0u; is_known && row < HISTOGRAM_SIDE; row++) pass.cdfs.at[marginal + row] = row_sums[row];
        if (is_known && cumulate(pass.cdfs, marginal) > 1e-12f)
            cell.confidence = f32(visits) / (f32(visits) + 0.25f * f32(LEAST_VISITS));
        pass.cells.at[index] = cell;
        if (pass.kept < 1.0f) {
            pass.tallies.at[counts] = u32(f32(visits) * pass.kept);
            pass.tallies.at[counts + 1u] = u32(f32(pass.tallies.at[counts]) * checksum + 0.5f);
        }
    }
}

#endif

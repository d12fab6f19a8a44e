/* The passes that train the guiding field. */
#ifndef KERNEL_GUIDING_TRAIN_H
#define KERNEL_GUIDING_TRAIN_H

#include "kernel/guiding/field.h"

CONST f32 TALLY_UNITS = 16777216.0f; /* in a unit of radiance */
CONST f32 WORD_RANGE = 4294967296.0f;
CONST u32 LEAST_VISITS = 1024u;   /* for a cell to be used */
CONST f32 BOOTSTRAP = 0.7f;       /* the field's own part in the light that a vertex passes back */
CONST f32 HISTOGRAM_BLUR = 0.15f; /* the weight of each of a bin's four neighbours */

KERNEL_FN u32 tally_index(u32 cell, u32 tally) { return 2u * (cell * TALLY_COUNT + tally); }

KERNEL_FN void tally_add(U32Buffer tallies, u32 cell, u32 tally, f32 radiance) {
    f32 units = min(radiance, 1e9f) * TALLY_UNITS;
    if (units < 1.0f) return;
    u32 index = tally_index(cell, tally), high = u32(units / WORD_RANGE), low = u32(units - f32(high) * WORD_RANGE);
    if (atomic_add(tallies.at[index], low) > ~low) high++;
    if (high > 0u) atomic_add(tallies.at[index + 1u], high);
}

KERNEL_FN f32 tally_sum(U32Input tallies, u32 cell, u32 tally) {
    u32 index = tally_index(cell, tally);
    return (f32(tallies.at[index]) + f32(tallies.at[index + 1u]) * WORD_RANGE) / TALLY_UNITS;
}

STRUCT(TallyPaths) {
    GuidingField field;
    RecordedVertexInput records;
    Vec4Input totals; /* each path's light */
    U32Buffer tallies;
};

/* Tallies in the cells up to the one that guiding_cell_at gives, and gives that too. */
KERNEL_FN u32 tally_visit(TallyPaths pass, RecordedVertex record, f32 direct, f32 indirect) {
    u32 bin = record.direction == NONE ? 0u : histogram_bin(unpack_direction(record.direction));
    for (u32 level = 0u; level < GUIDING_LEVEL_COUNT; level++) {
        u32 key = guiding_key(vec3(record.x, record.y, record.z), record.details & 255u, level),
            cell = key % GUIDING_CELL_COUNT;
        atomic_add(pass.tallies.at[tally_index(cell, TALLY_VISITS)], 1u);
        atomic_add(pass.tallies.at[tally_index(cell, TALLY_VISITS) + 1u], key >> 24u);
        tally_add(pass.tallies, cell, TALLY_DIRECT, direct);
        tally_add(pass.tallies, cell, TALLY_INDIRECT, indirect);
        tally_add(pass.tallies, cell, TALLY_FIRST_BIN + bin, indirect * f32(record.details >> 8u) * (1.0f / 255.0f));
        if (field_knows(pass.field, key)) return cell;
    }
    return NONE;
}

/* Kernel, over a finished wave: goes back along each path, and tallies the light that reached each of its vertices. */
KERNEL_FN void tally_paths(TallyPaths pass, u32 slot) {
    u32 first = slot * RECORDED_VERTEX_LIMIT, last = 0u;
    f32 later = average(pass.totals.at[slot].xyz), passed_back = 0.0f;
    if (!is_finite(later)) return;
    while (last + 1u < RECORDED_VERTEX_LIMIT && pass.records.at[first + last].direction != NONE) last++;
    for (u32 back = 0u; back <= last; back++) {
        RecordedVertex record = pass.records.at[first + last - back];
        f32 direct = max(later - record.after, 0.0f);
        bool is_cut_short = back == 0u && record.direction != NONE; /* so `direct` holds all the rest too */
        if (record.weight > 1e-12f && is_finite(record.weight) && !is_cut_short) {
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
    U32Input tallies;
    GuidingCellBuffer cells;
    F32Buffer cdfs;
};

/* The octahedral map goes on past each edge, mirrored along that edge. */
KERNEL_FN f32 bin_sum(U32Input tallies, u32 cell, i32 x, i32 y) {
    i32 last = i32(HISTOGRAM_SIDE) - 1, column = clamp(x, 0, last), row = clamp(y, 0, last);
    return tally_sum(tallies, cell,
                     TALLY_FIRST_BIN + u32((column == x ? row : last - row) * i32(HISTOGRAM_SIDE) +
                                           (row == y ? column : last - column)));
}

KERNEL_FN f32 blurred_bin_sum(U32Input tallies, u32 cell, i32 x, i32 y) {
    return bin_sum(tallies, cell, x, y) +
           HISTOGRAM_BLUR * (bin_sum(tallies, cell, x - 1, y) + bin_sum(tallies, cell, x + 1, y) +
                             bin_sum(tallies, cell, x, y - 1) + bin_sum(tallies, cell, x, y + 1));
}

/* Turns the HISTOGRAM_SIDE weights from `first` into their CDF, and gives their sum. */
KERNEL_FN f32 cumulate(F32Buffer cdfs, u32 first) {
    f32 total = 0.0f, start = 0.0f;
    for (u32 i = 0u; i < HISTOGRAM_SIDE; i++) total += cdfs.at[first + i];
    for (u32 i = 0u; i < HISTOGRAM_SIDE; i++) {
        f32 weight = cdfs.at[first + i];
        cdfs.at[first + i] = min(ratio(start, total), 1.0f);
        start += weight;
    }
    return total;
}

/* Kernel, over all cells: makes each one's summary and distribution from its tallies. */
KERNEL_FN void build_guiding_field(BuildGuidingField pass, u32 index) {
    u32 visits = pass.tallies.at[tally_index(index, TALLY_VISITS)], marginal = cdf_start(index, CDF_MARGINAL);
    if (visits < LEAST_VISITS) return;
    for (u32 row = 0u; row < HISTOGRAM_SIDE; row++) {
        u32 first = cdf_start(index, CDF_FIRST_ROW + row);
        for (u32 column = 0u; column < HISTOGRAM_SIDE; column++)
            pass.cdfs.at[first + column] = blurred_bin_sum(pass.tallies, index, i32(column), i32(row));
        pass.cdfs.at[marginal + row] = cumulate(pass.cdfs, first);
    }
    GuidingCell cell;
    cell.direct = tally_sum(pass.tallies, index, TALLY_DIRECT) / f32(visits);
    cell.indirect = tally_sum(pass.tallies, index, TALLY_INDIRECT) / f32(visits);
    cell.checksum = f32(pass.tallies.at[tally_index(index, TALLY_VISITS) + 1u]) / f32(visits);
    cell.confidence =
        cumulate(pass.cdfs, marginal) > 1e-12f ? f32(visits) / (f32(visits) + 0.25f * f32(LEAST_VISITS)) : 0.0f;
    pass.cells.at[index] = cell;
}

#endif

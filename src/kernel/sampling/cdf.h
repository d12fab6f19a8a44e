/* Small discrete distributions, stored as cumulative distribution functions that start at 0. */
#ifndef KERNEL_SAMPLING_CDF_H
#define KERNEL_SAMPLING_CDF_H

#include "kernel/buffers.h"

CONST u32 CDF_SIZE = 16u;

/* Of one entry of the CDF at `first`. */
KERNEL_FN f32 cdf_probability(F32Input cdfs, u32 first, u32 entry) {
    return (entry + 1u < CDF_SIZE ? cdfs.at[first + entry + 1u] : 1.0f) - cdfs.at[first + entry];
}

/* The entry whose interval holds `u`. */
KERNEL_FN u32 cdf_find(F32Input cdfs, u32 first, f32 u) {
    u32 entry = 0u;
    UNROLL for (u32 stride = CDF_SIZE / 2u; stride > 0u; stride /= 2u) entry +=
        cdfs.at[first + entry + stride] <= u ? stride : 0u;
    return entry;
}

/* How far into that entry's interval `u` lies, from 0 to 1. */
KERNEL_FN f32 cdf_remainder(F32Input cdfs, u32 first, u32 entry, f32 u) {
    return ratio(u - cdfs.at[first + entry], cdf_probability(cdfs, first, entry));
}

/* Turns the weights from `first` into their CDF, and gives their sum. */
KERNEL_FN f32 cumulate(F32Buffer cdfs, u32 first) {
    f32 total = 0.0f, start = 0.0f;
    for (u32 i = 0u; i < CDF_SIZE; i++) total += cdfs.at[first + i];
    for (u32 i = 0u; i < CDF_SIZE; i++) {
        f32 weight = cdfs.at[first + i];
        cdfs.at[first + i] = start < total ? start / total : 1.0f;
        start += weight;
    }
    return total;
}

#endif

/* Loads up to four words for each lane. lanes.h includes this. */
#ifndef DEVICE_CPU_WIDE_ROWS_H
#define DEVICE_CPU_WIDE_ROWS_H

/* The 128-bit quarters are each transposed. So lanes k, k + 4 and so on trade places with vector k. */
ALWAYS_INLINE WideRow transposed(WideRow rows) {
    WideU32 low = INTRINSIC(unpacklo_epi32)(rows.x, rows.y), high = INTRINSIC(unpackhi_epi32)(rows.x, rows.y);
    WideU32 next_low = INTRINSIC(unpacklo_epi32)(rows.z, rows.w), next_high = INTRINSIC(unpackhi_epi32)(rows.z, rows.w);
    return (WideRow){INTRINSIC(unpacklo_epi64)(low, next_low), INTRINSIC(unpackhi_epi64)(low, next_low),
                     INTRINSIC(unpacklo_epi64)(high, next_high), INTRINSIC(unpackhi_epi64)(high, next_high)};
}

/* Where a lane's words lie before that. */
ALWAYS_INLINE void *row_of_lane(WideRow *rows, u32 lane) {
    return (uvec4 *)rows + (lane % 4 * QUARTER_COUNT + lane / 4);
}

ALWAYS_INLINE __m128i load_words(const char *place, u32 word_count) {
    return word_count == 1   ? _mm_loadu_si32(place)
           : word_count == 2 ? _mm_loadu_si64(place)
                             : _mm_loadu_si128((const __m128i_u *)place);
}

ALWAYS_INLINE WideU32 load_quarters(const char *base, const u32 *indices, size_t scale, u32 word_count) {
    __m128i rows[QUARTER_COUNT];
    UNROLL for (size_t i = 0; i < QUARTER_COUNT; i++) rows[i] = load_words(base + indices[4 * i] * scale, word_count);
    return join_quarters(rows);
}

#if LANE_COUNT == 16
/* For rows that lie close together, as those of a line of pixels do: all within `length` words, which fill at most
 * `part_count` vectors. `places` counts in words. */
ALWAYS_INLINE WideRow load_window(const char *start, u32 length, u32 part_count, WideU32 places, u32 word_count) {
    WideU32 parts[4], words[4] = {};
    for (u32 i = 0; i < part_count; i++) {
        parts[i] = load_first(start + i * sizeof(WideU32), length - min(length, LANE_COUNT * i));
        /* A filter reads more lines of pixels side by side than the processor follows. */
        __builtin_prefetch(start + (2 * part_count + i) * sizeof(WideU32));
    }
    for (u32 i = 0; i < word_count; i++) {
        words[i] = _mm512_permutex2var_epi32(parts[0], places + i, parts[1]);
        if (part_count > 2)
            words[i] = places < 2 * LANE_COUNT ? words[i] : _mm512_permutex2var_epi32(parts[2], places + i, parts[3]);
    }
    return (WideRow){words[0], words[1], words[2], words[3]};
}

#endif

/* With 8 lanes, looking for a window or for one shared row gains nothing. */
ALWAYS_INLINE WideRow load_rows(const char *base, WideU32 index, size_t scale, Lanes active, u32 word_count) {
    WideU32 first = pick(index, (u32)findLSB(active));
#if LANE_COUNT == 16
    WideU32 step = index - first;
    const char *start = base + first[0] * scale;
    if (!(active & BITS(MASK(step != 0)))) {
        uvec4 row = (uvec4)load_words(start, word_count);
        return (WideRow){(WideU32)row.x, (WideU32)row.y, (WideU32)row.z, (WideU32)row.w};
    }
    WideU32 last_step = pick(step, 31 - (u32)__builtin_clz(active));
    size_t length = last_step[0] * (scale / sizeof(u32)) + word_count;
    if (length <= 4 * LANE_COUNT && !(active & BITS(MASK(step > last_step)))) {
        WideU32 places = step * (u32)(scale / sizeof(u32));
        return length <= 2 * LANE_COUNT ? load_window(start, (u32)length, 2, places, word_count)
                                        : load_window(start, (u32)length, 4, places, word_count);
    }
#endif
    if (active != first_lanes(LANE_COUNT)) index = MASK_OF(active) ? index : first;
    KEEP_IN_MEMORY(index);
    const u32 *indices = (const u32 *)&index;
    return transposed((WideRow){
        load_quarters(base, indices, scale, word_count), load_quarters(base, indices + 1, scale, word_count),
        load_quarters(base, indices + 2, scale, word_count), load_quarters(base, indices + 3, scale, word_count)});
}

#endif

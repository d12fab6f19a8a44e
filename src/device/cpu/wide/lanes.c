/* Memory and the device's functions, for all lanes at once. */
#include "device/cpu/wide/lanes.h"

#include "device/cpu/prelude.h"

#include <string.h>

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
        words[i] = pick_of_two(parts[0], parts[1], places + i);
        if (part_count > 2) words[i] = places < 2 * LANE_COUNT ? words[i] : pick_of_two(parts[2], parts[3], places + i);
    }
    return (WideRow){words[0], words[1], words[2], words[3]};
}

ALWAYS_INLINE WideRow load_rows(const char *base, WideU32 index, size_t scale, Lanes active, u32 word_count) {
    WideU32 first = pick(index, (u32)findLSB(active)), step = index - first;
    const char *start = base + first[0] * scale;
    if (!(active & BITS(MASK(step != 0)))) {
        uvec4 row = (uvec4)load_words(start, word_count);
        return (WideRow){(WideU32)row.x, (WideU32)row.y, (WideU32)row.z, (WideU32)row.w};
    }
    WideU32 last_step = pick(step, 31 - (u32)__builtin_clz(active));
    size_t length = last_step[0] * (scale / sizeof(u32)) + word_count;
    if (length <= WINDOW_VECTORS * LANE_COUNT && !(active & BITS(MASK(step > last_step)))) {
        WideU32 places = step * (u32)(scale / sizeof(u32));
        return length <= 2 * LANE_COUNT ? load_window(start, (u32)length, 2, places, word_count)
                                        : load_window(start, (u32)length, WINDOW_VECTORS, places, word_count);
    }
    index = MASK_OF(active) ? index : first;
    KEEP_IN_MEMORY(index);
    const u32 *indices = (const u32 *)&index;
    return transposed((WideRow){
        load_quarters(base, indices, scale, word_count), load_quarters(base, indices + 1, scale, word_count),
        load_quarters(base, indices + 2, scale, word_count), load_quarters(base, indices + 3, scale, word_count)});
}

IN_REGISTERS WideRow wide_load1(const char *base, WideU32 index, u32 scale, Lanes active) {
    return (WideRow){.x = load_rows(base, index, scale, active, 1).x};
}

IN_REGISTERS WideRow wide_load2(const char *base, WideU32 index, u32 scale, Lanes active) {
    WideRow row = load_rows(base, index, scale, active, 2);
    return (WideRow){.x = row.x, .y = row.y};
}

IN_REGISTERS WideRow wide_load4(const char *base, WideU32 index, u32, Lanes active) {
    return load_rows(base, index, sizeof(uvec4), active, 4);
}

ALWAYS_INLINE void store_rows(char *base, WideU32 index, size_t scale, Lanes active, WideRow row, u32 word_count) {
    row = transposed(row);
    KEEP_IN_MEMORY(row);
    KEEP_IN_MEMORY(index);
    FOR_LANES(lane, active)
    memcpy(base + ((const u32 *)&index)[lane] * scale, row_of_lane(&row, lane), word_count * sizeof(u32));
}

void wide_store1(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x) {
    store_rows(base, index, scale, active, (WideRow){.x = x}, 1);
}

void wide_store2(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y) {
    store_rows(base, index, scale, active, (WideRow){.x = x, .y = y}, 2);
}

void wide_store4(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y, WideU32 z, WideU32 w) {
    store_rows(base, index, scale, active, (WideRow){x, y, z, w}, 4);
}

void wide_prefetch(const char *base, WideU32 index, u32 scale, Lanes active) {
    index = MASK_OF(active) ? index : 0;
    KEEP_IN_MEMORY(index);
    UNROLL for (u32 lane = 0; lane < LANE_COUNT; lane++)
        __builtin_prefetch(base + (size_t)((const u32 *)&index)[lane] * scale);
}

WideU32 wide_atomic_add(char *base, WideU32 index, u32 scale, Lanes active, WideU32 amount) {
    /* Lanes that each take an entry of one queue do so together. */
    if (scale == 0 && BITS(MASK(amount == 1)) == first_lanes(LANE_COUNT))
        return atomic_add(*(u32 *)base, (u32)__builtin_popcount(active)) + ranks(active);
    /* An atomic waits for its memory, so the lanes ask for theirs together. */
    FOR_LANES(lane, active) __builtin_prefetch(base + (size_t)index[lane] * scale, 1);
    WideU32 old = {};
    FOR_LANES(lane, active) old[lane] = atomic_add(*(u32 *)(base + (size_t)index[lane] * scale), amount[lane]);
    return old;
}

WideU32 wide_atomic_max(char *base, WideU32 index, u32 scale, Lanes active, WideU32 value) {
    WideU32 old = {};
    FOR_LANES(lane, active) old[lane] = atomic_max(*(u32 *)(base + (size_t)index[lane] * scale), value[lane]);
    return old;
}

/* Those of the active lanes, in their order. */
ALWAYS_INLINE u32 gather_rays(Ray *rays, Lanes active, WIDE_RAY) {
    u32 ray_count = 0;
    FOR_LANES(i, active)
    rays[ray_count++] = (Ray){vec3(x[i], y[i], z[i]), vec3(dx[i], dy[i], dz[i]), distance[i], flags[i], spread[i]};
    return ray_count;
}

IN_REGISTERS WideRow wide_trace_closest(Lanes active, WIDE_RAY) {
    Ray rays[RAY_BATCH];
    Hit hits[RAY_BATCH];
    u32 ray_count = gather_rays(rays, active, x, y, z, dx, dy, dz, distance, flags, spread), next = 0;
    bool some_cull = active & BITS(MASK((flags & RAY_CULLS) != 0));
    for (u32 i = 0; some_cull && i < ray_count; i++) hits[i] = trace_closest(rays[i]);
    if (!some_cull) trace_closest_batch(rays, ray_count, false, hits);
    WideRow found = {};
    FOR_LANES(lane, active) memcpy(row_of_lane(&found, lane), &hits[next++], sizeof(Hit));
    return transposed(found);
}

IN_REGISTERS WideRow wide_trace_shadow(Lanes active, WIDE_RAY) {
    Ray rays[RAY_BATCH];
    u32 answers[RAY_BATCH];
    trace_shadow_batch(rays, gather_rays(rays, active, x, y, z, dx, dy, dz, distance, flags, spread), answers);
    return (WideRow){.x = pick(load_first(answers, (u32)__builtin_popcount(active)), ranks(active))};
}

void wide_count(Lanes active, WideU32 counter, WideU32 amount) {
    while (active) {
        u32 first = counter[findLSB(active)];
        Lanes alike = active & BITS(MASK(counter == first));
        count(first, __builtin_reduce_add(MASK_OF(alike) ? amount : (WideU32)0));
        active &= ~alike;
    }
}

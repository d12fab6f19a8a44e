/* Memory and the device's functions, for 16 lanes. */
#include "device/cpu/wide/lanes.h"

#include "device/cpu/prelude.h"

#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline
#define FOR_LANES(lane, active)                                                                                        \
    for (u32 rest = active, lane; rest && (lane = (u32)findLSB(rest), true); rest &= rest - 1)

constexpr Lanes ALL_LANES = UINT16_MAX;

/* The four 128-bit quarters are each transposed. So lanes k, k + 4, k + 8 and k + 12 trade places with vector k. */
ALWAYS_INLINE WideRow transposed(WideRow rows) {
    __m512i x = (__m512i)rows.x, y = (__m512i)rows.y, z = (__m512i)rows.z, w = (__m512i)rows.w;
    __m512i low = _mm512_unpacklo_epi32(x, y), high = _mm512_unpackhi_epi32(x, y);
    __m512i next_low = _mm512_unpacklo_epi32(z, w), next_high = _mm512_unpackhi_epi32(z, w);
    return (WideRow){(WideU32)_mm512_unpacklo_epi64(low, next_low), (WideU32)_mm512_unpackhi_epi64(low, next_low),
                     (WideU32)_mm512_unpacklo_epi64(high, next_high), (WideU32)_mm512_unpackhi_epi64(high, next_high)};
}

/* Where a lane's words lie before that. */
ALWAYS_INLINE void *row_of_lane(WideRow *rows, u32 lane) { return (uvec4 *)rows + (lane % 4 * 4 + lane / 4); }

/* Reading a lane from memory is quicker than picking it out of a register, which clang would do otherwise. */
#define KEEP_IN_MEMORY(variable) __asm__("" : "+m"(variable))

ALWAYS_INLINE __m128i load_words(const char *place, u32 word_count) {
    return word_count == 1   ? _mm_loadu_si32(place)
           : word_count == 2 ? _mm_loadu_si64(place)
                             : _mm_loadu_si128((const __m128i_u *)place);
}

ALWAYS_INLINE WideU32 load_quarters(const char *base, const u32 *indices, size_t scale, u32 word_count) {
    __m512i rows = _mm512_castsi128_si512(load_words(base + indices[0] * scale, word_count));
    rows = _mm512_inserti32x4(rows, load_words(base + indices[4] * scale, word_count), 1);
    rows = _mm512_inserti32x4(rows, load_words(base + indices[8] * scale, word_count), 2);
    return (WideU32)_mm512_inserti32x4(rows, load_words(base + indices[12] * scale, word_count), 3);
}

ALWAYS_INLINE WideU32 pick_words(WideU32 low, WideU32 high, WideU32 places) {
    return (WideU32)_mm512_permutex2var_epi32((__m512i)low, (__m512i)places, (__m512i)high);
}

/* For rows that lie close together, as those of a line of pixels do: all within `length` words, which fill at most
 * `part_count` vectors. `places` counts in words. */
ALWAYS_INLINE WideRow load_window(const char *start, u32 length, u32 part_count, WideU32 places, u32 word_count) {
    uint64_t wanted = _bzhi_u64(UINT64_MAX, length);
    WideU32 parts[4], words[4] = {};
    for (u32 i = 0; i < part_count; i++)
        parts[i] = (WideU32)_mm512_maskz_loadu_epi32((Lanes)(wanted >> (LANE_COUNT * i)), start + i * sizeof(WideU32));
    for (u32 i = 0; i < word_count; i++) {
        words[i] = pick_words(parts[0], parts[1], places + i);
        if (part_count > 2) words[i] = places < 2 * LANE_COUNT ? words[i] : pick_words(parts[2], parts[3], places + i);
    }
    return (WideRow){words[0], words[1], words[2], words[3]};
}

ALWAYS_INLINE WideU32 spread_lane(WideU32 values, u32 lane) {
    return (WideU32)_mm512_permutexvar_epi32((__m512i)(WideU32)lane, (__m512i)values);
}

ALWAYS_INLINE WideRow load_rows(const char *base, WideU32 index, size_t scale, Lanes active, u32 word_count) {
    WideU32 first = spread_lane(index, (u32)findLSB(active)), step = index - first;
    const char *start = base + first[0] * scale;
    if (!(active & BITS(MASK(step != 0)))) {
        uvec4 row = (uvec4)load_words(start, word_count);
        return (WideRow){(WideU32)row.x, (WideU32)row.y, (WideU32)row.z, (WideU32)row.w};
    }
    WideU32 last_step = spread_lane(step, 31 - (u32)__builtin_clz(active));
    size_t length = last_step[0] * (scale / sizeof(u32)) + word_count;
    if (length <= 4 * LANE_COUNT && !(active & BITS(MASK(step > last_step)))) {
        WideU32 places = step * (u32)(scale / sizeof(u32));
        return length <= 2 * LANE_COUNT ? load_window(start, (u32)length, 2, places, word_count)
                                        : load_window(start, (u32)length, 4, places, word_count);
    }
    index = __builtin_bit_cast(WideBool, active) ? index : first;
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

WideU32 wide_atomic_add(char *base, WideU32 index, u32 scale, Lanes active, WideU32 amount) {
    /* Lanes that each take an entry of one queue do so together. */
    if (scale == 0 && BITS(MASK(amount == 1)) == ALL_LANES)
        return atomic_add(*(u32 *)base, (u32)__builtin_popcount(active)) +
               (WideU32)_mm512_maskz_expand_epi32(active, (__m512i)LANE_NUMBERS);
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

IN_REGISTERS WideRow wide_texture_fetch(Lanes active, WideU32 image, WideU32 sampler_index, WideF32 u, WideF32 v,
                                        WideF32 level) {
    WideRow texels = {};
    FOR_LANES(lane, active) texture_prefetch(image[lane], vec2(u[lane], v[lane]), level[lane]);
    FOR_LANES(lane, active)
    *(vec4 *)row_of_lane(&texels, lane) =
        texture_fetch(image[lane], sampler_index[lane], vec2(u[lane], v[lane]), level[lane]);
    return transposed(texels);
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
    return (WideRow){.x = (WideU32)_mm512_maskz_expandloadu_epi32(active, answers)};
}

void wide_count(Lanes active, WideU32 counter, WideU32 amount) {
    while (active) {
        u32 first = counter[findLSB(active)];
        Lanes alike = active & BITS(MASK(counter == first));
        count(first, (u32)_mm512_mask_reduce_add_epi32(alike, (__m512i)amount));
        active &= (Lanes)~alike;
    }
}

/* What 8 lanes do in their own way, with AVX2. avx512.h says what each name means. */
#ifndef DEVICE_CPU_WIDE_AVX2_H
#define DEVICE_CPU_WIDE_AVX2_H

#define INTRINSIC(name) _mm256_##name
#define LIBRARY_PREFIX "_ZGVdN8v_"
#define LANE_NUMBERS ((WideU32){0, 1, 2, 3, 4, 5, 6, 7})

typedef WideI32 WideBool; /* 0 or -1 */

#define MASK(comparison) (comparison)
#define BITS(mask) ((Lanes)_mm256_movemask_ps(mask))
#define MASK_OF(lanes) (((lanes) & (WideU32)1 << LANE_NUMBERS) != 0)

ALWAYS_INLINE WideU32 load_first(const void *place, u32 count) {
    return _mm256_maskload_epi32(place, (WideI32)LANE_NUMBERS < (i32)count);
}

ALWAYS_INLINE WideU32 join_quarters(const __m128i rows[]) { return _mm256_setr_m128i(rows[0], rows[1]); }

ALWAYS_INLINE WideU32 pick(WideU32 values, WideU32 places) { return _mm256_permutevar8x32_epi32(values, places); }
ALWAYS_INLINE WideF32 pick_of_16(const WideF32 values[], WideU32 places) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(values[0], places), _mm256_permutevar8x32_ps(values[1], places),
                            (__m256)(places << 28));
}
ALWAYS_INLINE WideF32 pick_of_256(const f32 *table, WideU32 places) {
    return _mm256_i32gather_ps(table, places & 255, sizeof(f32));
}

/* For each set of lanes, their numbers in four bits each. */
#define PACKED_LANE(set, lane) (((set) >> (lane) & 1u) * (lane) << 4 * __builtin_popcount((set) % (1u << (lane))))
#define PACKED_1(set)                                                                                                  \
    (PACKED_LANE(set, 1) | PACKED_LANE(set, 2) | PACKED_LANE(set, 3) | PACKED_LANE(set, 4) | PACKED_LANE(set, 5) |     \
     PACKED_LANE(set, 6) | PACKED_LANE(set, 7))
#define PACKED_4(set) PACKED_1(set), PACKED_1((set) + 1), PACKED_1((set) + 2), PACKED_1((set) + 3)
#define PACKED_16(set) PACKED_4(set), PACKED_4((set) + 4), PACKED_4((set) + 8), PACKED_4((set) + 12)
#define PACKED_64(set) PACKED_16(set), PACKED_16((set) + 16), PACKED_16((set) + 32), PACKED_16((set) + 48)

ALWAYS_INLINE WideU32 packed(Lanes lanes, WideU32 values) {
    static const u32 numbers[] = {PACKED_64(0), PACKED_64(64), PACKED_64(128), PACKED_64(192)};
    return pick(values, numbers[lanes] >> 4 * LANE_NUMBERS);
}

ALWAYS_INLINE WideU32 ranks(Lanes lanes) {
    return __builtin_elementwise_popcount(lanes & (((WideU32)1 << LANE_NUMBERS) - 1));
}

ALWAYS_INLINE WideF32 even_quarters(WideF32 a, WideF32 b) { return _mm256_permute2f128_ps(a, b, 0x20); }
ALWAYS_INLINE WideF32 odd_quarters(WideF32 a, WideF32 b) { return _mm256_permute2f128_ps(a, b, 0x31); }

ALWAYS_INLINE WideU32 load_bytes(const uint8_t *place) { return _mm256_cvtepu8_epi32(_mm_loadu_si64(place)); }

/* In two steps, since no float holds the greatest powers. */
ALWAYS_INLINE WideF32 scaled(WideF32 x, WideF32 power) {
    WideU32 whole = _mm256_cvttps_epi32(__builtin_elementwise_floor(power)), half = (WideU32)((WideI32)whole >> 1);
    return x * (WideF32)((half + 127) << 23) * (WideF32)((whole - half + 127) << 23);
}

ALWAYS_INLINE WideF32 exponent_of(WideF32 x) {
    WideF32 size = __builtin_elementwise_abs(x);
    WideI32 biased = (WideI32)size >> 23;
    return biased == 0 ? (WideF32)-INFINITY : biased == 255 ? size : __builtin_convertvector(biased - 127, WideF32);
}

ALWAYS_INLINE WideU32 wide_to_unsigned(WideF32 x) {
    WideI32 low = _mm256_cvttps_epi32(x), high = _mm256_cvttps_epi32(x - 0x1p31f);
    return (WideU32)(low | (high & low >> 31));
}
ALWAYS_INLINE WideU32 wide_to_half(WideF32 x) {
    return _mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
ALWAYS_INLINE WideF32 wide_from_half(WideU32 bits, u32 shift) {
    const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    __m256i sorted = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(bits, _mm256_setr_m128i(order, order)), 0xd8);
    return _mm256_cvtph_ps(shift ? _mm256_extracti128_si256(sorted, 1) : _mm256_castsi256_si128(sorted));
}

#endif

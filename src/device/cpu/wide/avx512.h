/* What 16 lanes do in their own way, with AVX-512. avx2.h has the same names. lanes.h includes one of them. */
#ifndef DEVICE_CPU_WIDE_AVX512_H
#define DEVICE_CPU_WIDE_AVX512_H

#define INTRINSIC(name) _mm512_##name
#define LIBRARY_PREFIX "_ZGVeN16v_"
#define LANE_NUMBERS ((WideU32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

typedef bool WideBool __attribute__((ext_vector_type(LANE_COUNT)));

#define MASK(comparison) __builtin_convertvector(comparison, WideBool)
#define BITS(mask) ((Lanes) __builtin_bit_cast(uint16_t, mask))
#define MASK_OF(lanes) __builtin_bit_cast(WideBool, (uint16_t)(lanes))

/* The lanes beyond `count` are 0, and read nothing. */
ALWAYS_INLINE WideU32 load_first(const void *place, u32 count) {
    return _mm512_maskz_loadu_epi32(first_lanes(count), place);
}

ALWAYS_INLINE WideU32 join_quarters(const __m128i rows[]) {
    __m512i joined = _mm512_inserti32x4(_mm512_castsi128_si512(rows[0]), rows[1], 1);
    return _mm512_inserti32x4(_mm512_inserti32x4(joined, rows[2], 2), rows[3], 3);
}

/* These three read only the low bits of `places`. */
ALWAYS_INLINE WideU32 pick(WideU32 values, WideU32 places) { return _mm512_permutexvar_epi32(places, values); }
ALWAYS_INLINE WideF32 pick_of_16(const WideF32 values[], WideU32 places) {
    return _mm512_permutexvar_ps(places, values[0]);
}
ALWAYS_INLINE WideF32 pick_of_256(const f32 *table, WideU32 places) {
    WideF32 parts[8]; /* picking from registers is several times as quick as a gather */
    UNROLL for (size_t i = 0; i < 8; i++) {
        parts[i] =
            _mm512_permutex2var_ps(_mm512_loadu_ps(table + 32 * i), places, _mm512_loadu_ps(table + 32 * i + 16));
    }
    UNROLL for (size_t count = 4; count; count /= 2) {
        UNROLL for (size_t i = 0; i < count; i++) {
            parts[i] = (places & (u32)(32 * count)) != 0 ? parts[i + count] : parts[i];
        }
    }
    return parts[0];
}

/* The values of `lanes` come first. */
ALWAYS_INLINE WideU32 packed(Lanes lanes, WideU32 values) {
    return _mm512_mask_compress_epi32(values, (__mmask16)lanes, values);
}

/* Each of `lanes` gets the number of those before it. */
ALWAYS_INLINE WideU32 ranks(Lanes lanes) { return _mm512_maskz_expand_epi32((__mmask16)lanes, LANE_NUMBERS); }

/* The even 128-bit quarters of two vectors, and the odd ones. */
ALWAYS_INLINE WideF32 even_quarters(WideF32 a, WideF32 b) { return _mm512_shuffle_f32x4(a, b, 0x88); }
ALWAYS_INLINE WideF32 odd_quarters(WideF32 a, WideF32 b) { return _mm512_shuffle_f32x4(a, b, 0xdd); }

ALWAYS_INLINE WideU32 load_bytes(const uint8_t *place) { return _mm512_cvtepu8_epi32(*(const __m128i *)place); }

/* x times 2 to the floor of `power`, which is within 200 of 0; and the floor of the log2 of |x|. */
ALWAYS_INLINE WideF32 scaled(WideF32 x, WideF32 power) { return _mm512_scalef_ps(x, power); }
ALWAYS_INLINE WideF32 exponent_of(WideF32 x) { return _mm512_getexp_ps(x); }

ALWAYS_INLINE WideU32 wide_to_unsigned(WideF32 x) { return _mm512_cvttps_epu32(x); }
ALWAYS_INLINE WideU32 wide_to_half(WideF32 x) {
    return _mm512_cvtepu16_epi32(_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}
ALWAYS_INLINE WideF32 wide_from_half(WideU32 bits, u32 shift) {
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(bits >> shift));
}

#endif

/* The types and functions of the C that tools/widen writes. Only for files that are compiled for AVX-512. */
#ifndef DEVICE_CPU_WIDE_LANES_H
#define DEVICE_CPU_WIDE_LANES_H

#include "device/cpu/wide/wide.h"

#include <immintrin.h>

typedef f32 WideF32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef u32 WideU32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef i32 WideI32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef bool WideBool __attribute__((ext_vector_type(LANE_COUNT)));
typedef char *Address;

/* Up to four words of each lane. */
typedef struct {
    WideU32 x, y, z, w;
} WideRow;

#define LANE_NUMBERS ((WideU32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define MASK(comparison) __builtin_convertvector(comparison, WideBool)
#define BITS(mask) __builtin_bit_cast(Lanes, mask)

#define WIDE_KERNEL(name) void name(const char *arguments, const char *parameters, u32 x, u32 y, Lanes lanes)
#define WIDE_PROLOGUE(shared_bytes)                                                                                    \
    WideBool active = __builtin_bit_cast(WideBool, lanes);                                                             \
    alignas(64) char shared[(shared_bytes) + 1]

/* This convention returns a row in registers. */
#define IN_REGISTERS __attribute__((regcall))

/* Each lane's memory is at base + index * scale. Some lane must be active, and the others touch nothing of their own.
 */
IN_REGISTERS WideRow wide_load1(const char *base, WideU32 index, u32 scale, Lanes active);
IN_REGISTERS WideRow wide_load2(const char *base, WideU32 index, u32 scale, Lanes active);
IN_REGISTERS WideRow wide_load4(const char *base, WideU32 index, u32 scale, Lanes active);
void wide_store1(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x);
void wide_store2(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y);
void wide_store4(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y, WideU32 z, WideU32 w);
WideU32 wide_atomic_add(char *base, WideU32 index, u32 scale, Lanes active, WideU32 amount);
WideU32 wide_atomic_max(char *base, WideU32 index, u32 scale, Lanes active, WideU32 value);

/* Those of kernel/device.h. */
IN_REGISTERS WideRow wide_texture_fetch(Lanes active, WideU32 image, WideU32 sampler_index, WideF32 u, WideF32 v,
                                        WideF32 level);
#define WIDE_RAY                                                                                                       \
    WideF32 x, WideF32 y, WideF32 z, WideF32 dx, WideF32 dy, WideF32 dz, WideF32 distance, WideU32 flags, WideF32 spread
IN_REGISTERS WideRow wide_trace_closest(Lanes active, WIDE_RAY);
IN_REGISTERS WideRow wide_trace_shadow(Lanes active, WIDE_RAY);
void wide_count(Lanes active, WideU32 counter, WideU32 amount);

/* The C library's, by their names in x86-64's vector ABI. */
[[gnu::const]] WideF32 wide_exp(WideF32 x) __asm__("_ZGVeN16v_expf");
[[gnu::const]] WideF32 wide_log(WideF32 x) __asm__("_ZGVeN16v_logf");
[[gnu::const]] WideF32 wide_sin(WideF32 x) __asm__("_ZGVeN16v_sinf");
[[gnu::const]] WideF32 wide_cos(WideF32 x) __asm__("_ZGVeN16v_cosf");

/* These two are exact at the powers of two. */
static inline WideF32 wide_exp2(WideF32 x) {
    x = __builtin_elementwise_maxnum(__builtin_elementwise_minnum(x, (WideF32)200.0f), (WideF32)-200.0f);
    return _mm512_scalef_ps(wide_exp((x - __builtin_elementwise_floor(x)) * (f32)M_LN2), x);
}

static inline WideF32 wide_log2(WideF32 x) {
    WideF32 exponent = _mm512_getexp_ps(x * (f32)M_SQRT2);
    WideF32 mantissa = _mm512_mask_scalef_ps((WideF32)1.0f, BITS(MASK(x > 0.0f) & MASK(x < 1e38f)), x, -exponent);
    return exponent + wide_log(mantissa) * (f32)M_LOG2E;
}

/* The library's own takes a slow way for a base of zero, which is common. */
static inline WideF32 wide_pow(WideF32 x, WideF32 y) { return y == 0.0f ? (WideF32)1.0f : wide_exp2(wide_log2(x) * y); }

/* Doubles are exact enough for this, and an idle lane may divide by zero. */
static inline WideU32 wide_quotient(WideU32 a, WideU32 b) {
    typedef double WideF64 __attribute__((ext_vector_type(LANE_COUNT)));
    WideF64 divisor = __builtin_convertvector(b > 0 ? b : (WideU32)1, WideF64);
    return __builtin_convertvector(__builtin_convertvector(a, WideF64) / divisor, WideU32);
}

static inline WideU32 wide_to_half(WideF32 x) {
    return (WideU32)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

static inline WideF32 wide_from_half(WideU32 bits) { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)bits)); }

#endif

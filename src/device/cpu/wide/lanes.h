/* The types and functions of the C that tools/widen writes. Only for files that the build compiles once for each
 * WideForm, with its LANE_COUNT. */
#ifndef DEVICE_CPU_WIDE_LANES_H
#define DEVICE_CPU_WIDE_LANES_H

#include "device/cpu/wide/wide.h"

#include <immintrin.h>

typedef f32 WideF32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef u32 WideU32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef i32 WideI32 __attribute__((ext_vector_type(LANE_COUNT)));
typedef char *Address;

/* Up to four words of each lane. */
typedef struct {
    WideU32 x, y, z, w;
} WideRow;

#define ALWAYS_INLINE [[gnu::always_inline]] static inline
#define FOR_LANES(lane, active)                                                                                        \
    for (u32 rest = active, lane; rest && (lane = (u32)findLSB(rest), true); rest &= rest - 1)

/* Ends a declaration, and keeps its name apart from that of another width. */
#define PER_WIDTH(name) __asm__(#name "_" TEXT_OF(LANE_COUNT))
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text

enum { QUARTER_COUNT = LANE_COUNT / 4 }; /* of 128 bits, as the quarters of 16 lanes are */

ALWAYS_INLINE Lanes first_lanes(u32 count) { return (1u << min(count, (u32)LANE_COUNT)) - 1; }

#if LANE_COUNT == 16
#include "device/cpu/wide/avx512.h"
#else
#include "device/cpu/wide/avx2.h"
#endif

/* Reading a lane from memory is quicker than picking it out of a register, which clang would do otherwise. */
#define KEEP_IN_MEMORY(variable) __asm__("" : "+m"(variable))

#define WIDE_KERNEL(name) void name(const char *arguments, const char *parameters, u32 x, u32 y, Lanes lanes)
#define WIDE_PROLOGUE(shared_bytes)                                                                                    \
    WideBool active = MASK_OF(lanes);                                                                                  \
    alignas(64) char shared[(shared_bytes) + 1]

/* This convention returns a row in registers. */
#define IN_REGISTERS __attribute__((regcall))

/* Each lane's memory is at base + index * scale. Some lane must be active, and the others touch nothing of their own.
 */
IN_REGISTERS WideRow call_load1(const char *base, WideU32 index, u32 scale, Lanes active) PER_WIDTH(call_load1);
IN_REGISTERS WideRow call_load2(const char *base, WideU32 index, u32 scale, Lanes active) PER_WIDTH(call_load2);
IN_REGISTERS WideRow call_load4(const char *base, WideU32 index, u32 scale, Lanes active) PER_WIDTH(call_load4);
void wide_store1(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x) PER_WIDTH(wide_store1);
void wide_store2(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y) PER_WIDTH(wide_store2);
void wide_store4(char *base, WideU32 index, u32 scale, Lanes active, WideU32 x, WideU32 y, WideU32 z, WideU32 w)
    PER_WIDTH(wide_store4);
void wide_prefetch(const char *base, WideU32 index, u32 scale, Lanes active) PER_WIDTH(wide_prefetch);
WideU32 wide_atomic_add(char *base, WideU32 index, u32 scale, Lanes active, WideU32 amount) PER_WIDTH(wide_atomic_add);
WideU32 wide_atomic_max(char *base, WideU32 index, u32 scale, Lanes active, WideU32 value) PER_WIDTH(wide_atomic_max);

#include "device/cpu/wide/rows.h"

/* A call spills most of AVX2's few registers, so its loads are inlined, except where a sanitizer is to see them. */
#if LANE_COUNT == 16 || defined(IS_SANITIZED)
#define WIDE_LOAD(word_count, ...) call_load##word_count(__VA_ARGS__)
#else
#define WIDE_LOAD(word_count, ...) load_rows(__VA_ARGS__, word_count)
#endif

/* Those of kernel/device.h. */
IN_REGISTERS WideRow wide_texture_fetch(Lanes active, WideU32 image, WideU32 sampler_index, WideF32 u, WideF32 v,
                                        WideF32 level) PER_WIDTH(wide_texture_fetch);
#define WIDE_RAY                                                                                                       \
    WideF32 x, WideF32 y, WideF32 z, WideF32 dx, WideF32 dy, WideF32 dz, WideF32 distance, WideU32 flags, WideF32 spread
IN_REGISTERS WideRow wide_trace_closest(Lanes active, WIDE_RAY) PER_WIDTH(wide_trace_closest);
IN_REGISTERS WideRow wide_trace_shadow(Lanes active, WIDE_RAY) PER_WIDTH(wide_trace_shadow);
void wide_count(Lanes active, WideU32 counter, WideU32 amount) PER_WIDTH(wide_count);

/* The C library's, by their names in x86-64's vector ABI. */
[[gnu::const]] WideF32 wide_exp(WideF32 x) __asm__(LIBRARY_PREFIX "expf");
[[gnu::const]] WideF32 wide_log(WideF32 x) __asm__(LIBRARY_PREFIX "logf");
[[gnu::const]] WideF32 wide_sin(WideF32 x) __asm__(LIBRARY_PREFIX "sinf");
[[gnu::const]] WideF32 wide_cos(WideF32 x) __asm__(LIBRARY_PREFIX "cosf");

/* These two are exact at the powers of two. */
static inline WideF32 wide_exp2(WideF32 x) {
    x = __builtin_elementwise_maxnum(__builtin_elementwise_minnum(x, (WideF32)200.0f), (WideF32)-200.0f);
    return scaled(wide_exp((x - __builtin_elementwise_floor(x)) * (f32)M_LN2), x);
}

static inline WideF32 wide_log2(WideF32 x) {
    WideF32 exponent = exponent_of(x * (f32)M_SQRT2);
    WideF32 mantissa = (MASK(x > 0.0f) & MASK(x < 1e38f)) ? scaled(x, -exponent) : (WideF32)1.0f;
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

#endif

/* The kernel language as clang sees it: GLSL's vectors and built-in functions. Include math/lang.h instead. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef KERNEL_FN
#define KERNEL_FN [[maybe_unused]] static inline
#endif
#define CONST [[maybe_unused]] static constexpr
#define STRUCT(Name)                                                                                                   \
    typedef struct Name Name;                                                                                          \
    struct Name
/* An array in device memory: a pointer here, a device address on the GPU. */
#define BUFFER(Name, Type, alignment)                                                                                  \
    typedef struct {                                                                                                   \
        Type *at;                                                                                                      \
    } Name
/* The same for an array that no kernel writes. */
#define READ_BUFFER(Name, Type, alignment) BUFFER(Name, const Type, alignment)
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("nounroll")
/* The same array as another type of buffer, such as one that is only read. */
#define BUFFER_CAST(Name, other) ((Name){(other).at})
#define UNUSED [[maybe_unused]] /* marks a parameter that only a contract asks for */
#define OUT                     /* marks an array parameter that the function fills */
/* Memory that a group's threads share, and a loop whose turns they share. The CPU runs a group on one thread. */
#define GROUP_SHARED [[maybe_unused]] static thread_local
#define GROUP_FOR(i, count) for (u32 i = 0u; i < (count); i++)
#define group_barrier() ((void)0)
#define PREFETCH(place) __builtin_prefetch(&(place))
/* Adds to a u32 in a buffer and gives its old value. */
#define atomic_max(place, value) __atomic_fetch_max(&(place), value, __ATOMIC_RELAXED)
#define atomic_add(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_RELAXED)

typedef float f32;
typedef int32_t i32;
typedef uint32_t u32;
typedef f32 vec2 __attribute__((ext_vector_type(2)));
typedef f32 vec3 __attribute__((ext_vector_type(3))); /* 16 bytes here, 12 in GLSL */
typedef f32 vec4 __attribute__((ext_vector_type(4)));
typedef i32 ivec2 __attribute__((ext_vector_type(2)));
typedef u32 uvec2 __attribute__((ext_vector_type(2)));
typedef u32 uvec4 __attribute__((ext_vector_type(4)));

#define BUILT_IN [[maybe_unused]] static inline __attribute__((overloadable, always_inline))

BUILT_IN vec2 make_vec2(f32 s) { return (vec2){s, s}; }
BUILT_IN vec2 make_vec2(f32 x, f32 y) { return (vec2){x, y}; }
BUILT_IN vec2 make_vec2(ivec2 v) { return __builtin_convertvector(v, vec2); }
BUILT_IN vec3 make_vec3(f32 s) { return (vec3){s, s, s}; }
BUILT_IN vec3 make_vec3(f32 x, f32 y, f32 z) { return (vec3){x, y, z}; }
BUILT_IN vec3 make_vec3(vec2 v, f32 z) { return (vec3){v.x, v.y, z}; }
BUILT_IN vec4 make_vec4(f32 s) { return (vec4){s, s, s, s}; }
BUILT_IN vec4 make_vec4(f32 x, f32 y, f32 z, f32 w) { return (vec4){x, y, z, w}; }
BUILT_IN vec4 make_vec4(vec2 a, vec2 b) { return (vec4){a.x, a.y, b.x, b.y}; }
BUILT_IN vec4 make_vec4(vec3 v, f32 w) {
    vec4 wide = v.xyzz;
    wide.w = w;
    return wide;
}
BUILT_IN ivec2 make_ivec2(i32 x, i32 y) { return (ivec2){x, y}; }
BUILT_IN ivec2 make_ivec2(vec2 v) { return __builtin_convertvector(v, ivec2); }

/* A function-like macro expands only before "(", so each name is both a type and its constructor. */
#define f32(x) ((f32)(x))
#define i32(x) ((i32)(x))
#define u32(x) ((u32)(x))
#define vec2(...) make_vec2(__VA_ARGS__)
#define vec3(...) make_vec3(__VA_ARGS__)
#define vec4(...) make_vec4(__VA_ARGS__)
#define ivec2(...) make_ivec2(__VA_ARGS__)
#define uvec2(x, y) ((uvec2){x, y})
#define uvec4(x, y, z, w) ((uvec4){x, y, z, w})

#define ORDERED_BUILT_INS(T)                                                                                           \
    BUILT_IN T min(T a, T b) { return a < b ? a : b; }                                                                 \
    BUILT_IN T max(T a, T b) { return a > b ? a : b; }                                                                 \
    BUILT_IN T clamp(T x, T low, T high) { return min(max(x, low), high); }
#define ELEMENTWISE(T, name)                                                                                           \
    BUILT_IN T name(T x) { return __builtin_elementwise_##name(x); }
#define FLOAT_BUILT_INS(T)                                                                                             \
    ORDERED_BUILT_INS(T)                                                                                               \
    ELEMENTWISE(T, abs)                                                                                                \
    ELEMENTWISE(T, sqrt)                                                                                               \
    ELEMENTWISE(T, floor)                                                                                              \
    ELEMENTWISE(T, sin)                                                                                                \
    ELEMENTWISE(T, cos)                                                                                                \
    ELEMENTWISE(T, acos)                                                                                               \
    ELEMENTWISE(T, exp)                                                                                                \
    ELEMENTWISE(T, exp2)                                                                                               \
    ELEMENTWISE(T, log)                                                                                                \
    ELEMENTWISE(T, log2)                                                                                               \
    BUILT_IN T pow(T x, T y) { return __builtin_elementwise_pow(x, y); }                                               \
    BUILT_IN T fract(T x) { return x - floor(x); }                                                                     \
    BUILT_IN T mix(T a, T b, T t) { return a + (b - a) * t; }
#define VECTOR_BUILT_INS(T)                                                                                            \
    FLOAT_BUILT_INS(T)                                                                                                 \
    BUILT_IN T mix(T a, T b, f32 t) { return a + (b - a) * t; }                                                        \
    BUILT_IN T clamp(T x, f32 low, f32 high) { return clamp(x, (T)low, (T)high); }                                     \
    BUILT_IN f32 length(T v) { return sqrt(dot(v, v)); }                                                               \
    BUILT_IN T normalize(T v) { return v * (1.0f / length(v)); }

BUILT_IN f32 dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
BUILT_IN f32 dot(vec3 a, vec3 b) {
    vec3 product = a * b;
    return product.x + product.y + product.z;
}
BUILT_IN f32 dot(vec4 a, vec4 b) {
    vec4 product = a * b;
    vec2 pairs = product.xy + product.zw;
    return pairs.x + pairs.y;
}

/* "?:" selects each lane of a vector, in one instruction; clang 22 warns as if it made the lanes one bool. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wconversion"
ORDERED_BUILT_INS(i32)
ORDERED_BUILT_INS(u32)
ORDERED_BUILT_INS(ivec2)
FLOAT_BUILT_INS(f32)
VECTOR_BUILT_INS(vec2)
VECTOR_BUILT_INS(vec3)
VECTOR_BUILT_INS(vec4)
#pragma clang diagnostic pop

BUILT_IN f32 inversesqrt(f32 x) { return 1.0f / sqrt(x); }
BUILT_IN vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
BUILT_IN vec3 reflect(vec3 incident, vec3 normal) { return incident - normal * (2.0f * dot(normal, incident)); }
BUILT_IN f32 smoothstep(f32 low, f32 high, f32 x) {
    f32 t = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

BUILT_IN i32 findLSB(u32 bits) { return __builtin_ctz(bits); } /* of any but 0 */
BUILT_IN u32 bitfieldReverse(u32 bits) { return __builtin_bitreverse32(bits); }
BUILT_IN u32 floatBitsToUint(f32 x) { return __builtin_bit_cast(u32, x); }
BUILT_IN f32 uintBitsToFloat(u32 bits) { return __builtin_bit_cast(f32, bits); }

#include "math/atan2.h"
BUILT_IN f32 atan2(f32 y, f32 x) { return polynomial_atan2(y, x); }

typedef _Float16 Half2 __attribute__((ext_vector_type(2)));
typedef uint8_t Byte4 __attribute__((ext_vector_type(4)));
typedef uint16_t Short2 __attribute__((ext_vector_type(2)));

BUILT_IN u32 packHalf2x16(vec2 v) { return __builtin_bit_cast(u32, __builtin_convertvector(v, Half2)); }
BUILT_IN vec2 unpackHalf2x16(u32 bits) { return __builtin_convertvector(__builtin_bit_cast(Half2, bits), vec2); }
BUILT_IN u32 packUnorm2x16(vec2 v) {
    return __builtin_bit_cast(u32, __builtin_convertvector(clamp(v, 0.0f, 1.0f) * 65535.0f + 0.5f, Short2));
}
BUILT_IN vec2 unpackUnorm2x16(u32 bits) {
    return __builtin_convertvector(__builtin_bit_cast(Short2, bits), vec2) * (1.0f / 65535.0f);
}
BUILT_IN u32 packUnorm4x8(vec4 v) {
    return __builtin_bit_cast(u32, __builtin_convertvector(clamp(v, 0.0f, 1.0f) * 255.0f + 0.5f, Byte4));
}
BUILT_IN vec4 unpackUnorm4x8(u32 bits) {
    return __builtin_convertvector(__builtin_bit_cast(Byte4, bits), vec4) * (1.0f / 255.0f);
}

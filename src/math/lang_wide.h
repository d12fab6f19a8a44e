/* The kernel language's vec16, for arithmetic that should fill a CPU's widest registers. It has +, and * by a number.
 */
#ifndef MATH_LANG_WIDE_H
#define MATH_LANG_WIDE_H

#include "math/lang.h"

#ifdef VULKAN
#define vec16 mat4
#define WIDE_LOOP UNROLL
#define vec16_lane(v, lane) (v)[(lane) >> 2u][(lane) & 3u]

vec4 unpack_half4(uvec2 bits) { return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y)); }
#define unpack_half16(array, index)                                                                                    \
    mat4(unpack_half4(array[index].xy), unpack_half4(array[index].zw), unpack_half4(array[(index) + 1u].xy),           \
         unpack_half4(array[(index) + 1u].zw))
#else
typedef f32 vec16 __attribute__((ext_vector_type(16)));
typedef _Float16 Half16 __attribute__((ext_vector_type(16), aligned(16), may_alias));
#define vec16_lane(v, lane) ((const f32 *)&(v))[lane]
/* Marks a loop over lanes. A GPU must unroll it to keep them in registers; a CPU broadcasts them best from memory. */
#define WIDE_LOOP _Pragma("unroll 4")

/* The half floats in two uvec4s of an array. Macros, since a function could pass a vec16 only with AVX-512. */
#define unpack_half16(array, index) __builtin_convertvector(*(const Half16 *)&(array)[index], vec16)
#endif

#define vec16_quad(v, quad)                                                                                            \
    vec4(vec16_lane(v, 4u * (quad)), vec16_lane(v, 4u * (quad) + 1u), vec16_lane(v, 4u * (quad) + 2u),                 \
         vec16_lane(v, 4u * (quad) + 3u))

#endif

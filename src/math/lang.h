/* The kernel language: C that is also GLSL. clang compiles it for the CPU and glslang for Vulkan.
 *
 * - Pass and return structs by value. There are no pointers to locals, no enums and no initialiser lists.
 * - A struct that lives in a buffer holds no vec3 and no bool; the build checks its offsets on both sides.
 * - Casts are f32(x), i32(x) and u32(x); clamp a float before making it an integer. Use modulo on unsigned only.
 * - Guard every division, and keep pow() from negative bases: devices differ there in silence.
 * - These are reserved: sample filter input output half active buffer shared patch common smooth flat in out. */
#ifndef MATH_LANG_H
#define MATH_LANG_H

#ifdef VULKAN /* glslang defines this */
#include "math/lang_glsl.h"
#else
#include "math/lang_c.h"
#endif

CONST f32 PI = 3.14159265358979f;
CONST f32 INVERSE_PI = 0.318309886183791f;
CONST f32 ALMOST_ONE = 0.99999994f;
CONST f32 FAR = 1e30f;        /* the length of a ray that does not end */
CONST u32 NONE = 0xffffffffu; /* an index that names nothing */

KERNEL_FN f32 square(f32 x) { return x * x; }
KERNEL_FN f32 saturate(f32 x) { return clamp(x, 0.0f, 1.0f); }
KERNEL_FN f32 safe_sqrt(f32 x) { return sqrt(max(x, 0.0f)); }
/* A quotient that is 0 where the divisor is not positive. */
KERNEL_FN f32 ratio(f32 dividend, f32 divisor) { return divisor > 0.0f ? dividend / divisor : 0.0f; }
KERNEL_FN f32 max_component(vec3 v) { return max(v.x, max(v.y, v.z)); }
KERNEL_FN f32 average(vec3 v) { return (v.x + v.y + v.z) * (1.0f / 3.0f); }
/* Of linear Rec. 709 primaries. */
KERNEL_FN vec3 luminance_weights() { return vec3(0.2126f, 0.7152f, 0.0722f); }
KERNEL_FN f32 luminance(vec3 color) { return dot(color, luminance_weights()); }
KERNEL_FN bool has_flag(u32 flags, u32 flag) { return (flags & flag) != 0u; }
/* Looks at the bits, since GPU compilers fold comparisons with NaN away. */
KERNEL_FN bool is_finite(f32 x) { return (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u; }

KERNEL_FN vec3 normalize_or(vec3 v, vec3 fallback) {
    f32 length_squared = dot(v, v);
    return length_squared > 1e-36f && length_squared < 1e37f ? v * inversesqrt(length_squared) : fallback;
}

#endif

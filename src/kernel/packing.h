/* Narrow encodings of directions and colours. */
#ifndef KERNEL_PACKING_H
#define KERNEL_PACKING_H

#include "math/lang.h"

CONST f32 HALF_LIMIT = 65000.0f;

KERNEL_FN f32 sign_of(f32 x) { return x < 0.0f ? -1.0f : 1.0f; }

/* The octahedral map (Cigolle et al. 2014), onto the square from -1 to 1. `v` must not be zero. */
KERNEL_FN vec2 octahedral_encode(vec3 v) {
    vec2 p = v.xy / (abs(v.x) + abs(v.y) + abs(v.z));
    return v.z >= 0.0f ? p : vec2((1.0f - abs(p.y)) * sign_of(p.x), (1.0f - abs(p.x)) * sign_of(p.y));
}

KERNEL_FN vec3 octahedral_decode(vec2 p) {
    f32 z = 1.0f - abs(p.x) - abs(p.y), fold = max(-z, 0.0f);
    return normalize(vec3(p.x - fold * sign_of(p.x), p.y - fold * sign_of(p.y), z));
}

/* Keeps the axes exact. No direction gives NONE, which may so stand for "no direction". */
KERNEL_FN u32 pack_direction(vec3 v) {
    vec2 p = clamp(octahedral_encode(v), -1.0f, 1.0f) * 32767.0f + 32767.5f;
    return u32(p.x) | (u32(p.y) << 16u);
}

KERNEL_FN vec3 unpack_direction(u32 bits) {
    return octahedral_decode((vec2(f32(bits & 0xffffu), f32(bits >> 16u)) - 32767.0f) * (1.0f / 32767.0f));
}

/* Ten bits for each of three numbers from 0 to 1. */
KERNEL_FN u32 pack_fractions(vec3 v) {
    vec3 steps = clamp(v, 0.0f, 1.0f) * 1023.0f + 0.5f;
    return u32(steps.x) | (u32(steps.y) << 10u) | (u32(steps.z) << 20u);
}

KERNEL_FN vec3 unpack_fractions(u32 bits) {
    return vec3(f32(bits & 1023u), f32((bits >> 10u) & 1023u), f32((bits >> 20u) & 1023u)) * (1.0f / 1023.0f);
}

/* Each where it stands in the word, which spares the shifts. */
KERNEL_FN vec3 low_bytes(u32 bits) {
    return vec3(f32(i32(bits & 0xffu)), f32(i32(bits & 0xff00u)), f32(i32(bits & 0xff0000u)));
}

/* Three 8-bit mantissas and one exponent: any radiance, rounded to the nearest 0.4% of its largest channel. */
KERNEL_FN u32 pack_radiance(vec3 radiance) {
    vec3 color = clamp(radiance, 0.0f, 1e30f);
    u32 exponent = max(floatBitsToUint(max_component(color) * 1.002f) >> 23u, 16u);
    vec3 steps = min(color * uintBitsToFloat((261u - exponent) << 23u) + 0.5f, vec3(255.0f));
    return u32(steps.x) | (u32(steps.y) << 8u) | (u32(steps.z) << 16u) | (exponent << 24u);
}

/* That radiance is its low_bytes times these two. A filter can leave the first, which is constant, to the end. */
KERNEL_FN vec3 radiance_units() { return vec3(1.0f / 128.0f, 1.0f / 32768.0f, 1.0f / 8388608.0f); }
KERNEL_FN f32 radiance_scale(u32 bits) { return uintBitsToFloat((bits >> 1u) & 0x7f800000u); }

KERNEL_FN vec3 unpack_radiance(u32 bits) { return low_bytes(bits) * radiance_units() * radiance_scale(bits); }

/* A float without its sign and its last ten bits. Infinity and NaN stay what they are. */
KERNEL_FN u32 narrow_float(f32 x) { return (min(floatBitsToUint(x) & 0x7fffffffu, 0x7fc00000u) + 0x200u) >> 10u; }

/* Three such floats: any colour that is not negative, to four digits. */
KERNEL_FN uvec2 pack_color(vec3 color) {
    u32 green = narrow_float(color.y);
    return uvec2(narrow_float(color.x) | (green << 21u), (green >> 11u) | (narrow_float(color.z) << 10u));
}

KERNEL_FN vec3 unpack_color(uvec2 bits) {
    return vec3(uintBitsToFloat((bits.x & 0x1fffffu) << 10u),
                uintBitsToFloat(((bits.x >> 21u) << 10u) | ((bits.y & 0x3ffu) << 21u)),
                uintBitsToFloat(bits.y & ~0x3ffu));
}

KERNEL_FN uvec4 join_words(uvec2 first, uvec2 second) { return uvec4(first.x, first.y, second.x, second.y); }

KERNEL_FN uvec2 pack_halves(vec4 v) {
    vec4 limited = clamp(v, -HALF_LIMIT, HALF_LIMIT);
    return uvec2(packHalf2x16(limited.xy), packHalf2x16(limited.zw));
}

KERNEL_FN vec4 unpack_halves(uvec2 bits) { return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y)); }

/* The top halves of two floats: two digits each, at any scale. */
KERNEL_FN u32 pack_coarse(f32 a, f32 b) {
    return ((floatBitsToUint(a) + 0x8000u) >> 16u) | ((floatBitsToUint(b) + 0x8000u) & 0xffff0000u);
}

KERNEL_FN vec2 unpack_coarse(u32 bits) {
    return vec2(uintBitsToFloat(bits << 16u), uintBitsToFloat(bits & 0xffff0000u));
}

/* A vector and a word in one 16-byte load. */
KERNEL_FN uvec4 pack_vector(vec3 v, u32 word) {
    return uvec4(floatBitsToUint(v.x), floatBitsToUint(v.y), floatBitsToUint(v.z), word);
}

KERNEL_FN vec3 unpack_vector(uvec4 bits) {
    return vec3(uintBitsToFloat(bits.x), uintBitsToFloat(bits.y), uintBitsToFloat(bits.z));
}

#endif

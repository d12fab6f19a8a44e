/* Runs what the two halves of the kernel language each define in their own way, so that a test can compare devices. */
#ifndef KERNEL_DEBUG_LANGUAGE_CHECK_H
#define KERNEL_DEBUG_LANGUAGE_CHECK_H

#include "kernel/device.h"

STRUCT(CheckLanguage) {
    Vec4Buffer values;
    u32 width;
};

/* Threads leave nested loops at different times, and in each way that there is. */
KERNEL_FN vec4 leave_loops(u32 bits, u32 rounds) {
    vec4 tallies = vec4(0.0f);
    u32 first = 1u, second = 2u;
    for (u32 i = 0u; i < rounds; i++) {
        u32 swapped = first;
        first = second;
        second = swapped;
        if (has_flag(bits, 1u << i)) continue;
        for (u32 j = 0u; j <= i; j++) {
            if ((bits >> j) % 7u == 0u) break;
            if ((bits >> j) % 23u == 1u) return vec4(tallies.x, tallies.y, f32(i), f32(first));
            tallies[(bits + j) % 4u] += f32(second);
        }
        if (bits / (i + 1u) % 5u == 0u) break;
    }
    return tallies + f32(first);
}

/* Kernel: row y holds four numbers from -2 to 2 in each entry, and gets one group of results. */
KERNEL_FN void check_language(CheckLanguage pass, u32 x, u32 y) {
    u32 index = y * pass.width + x;
    vec4 v = pass.values.at[index], result;
    vec3 unit = normalize(v.xyz);
    switch (y) {
    case 0u: result = vec4(fract(v.x), floor(v.y), smoothstep(-1.0f, 1.0f, v.z), atan2(v.w, v.x)); break;
    case 1u:
        result = vec4(pow(abs(v.x) + 0.1f, v.y), exp2(v.z), log(abs(v.w) + 0.1f), inversesqrt(abs(v.x) + 0.1f));
        break;
    case 2u: result = vec4(reflect(cross(v.xyz, v.wzy), unit), dot(v, v)); break;
    case 3u: result = mix(min(v, v.yzwx), clamp(max(v, v.wxyz), -1.0f, 1.0f), 0.25f); break;
    case 4u: result = vec4(unpack_direction(pack_direction(unit)), unpack_coarse(pack_coarse(v.x, v.w)).y); break;
    case 5u: result = vec4(unpackHalf2x16(packHalf2x16(v.xy)), unpackUnorm2x16(packUnorm2x16(v.zw))); break;
    case 6u: result = unpackUnorm4x8(packUnorm4x8(v)); break;
    case 7u: result = vec4(unpack_radiance(pack_radiance(v.xyz)), unpack_fractions(pack_fractions(v.wzy)).x); break;
    case 8u: result = vec4(sampler_pair(sampler_start(floatBitsToUint(v.x), x), 3u), unit_circle(fract(v.y))); break;
    case 9u: result = vec4(unpack_color(pack_color(abs(v.xyz))), f32(findLSB(floatBitsToUint(v.w)))); break;
    case 10u: result = leave_loops(hash(floatBitsToUint(v.x)), pass.width % 16u); break;
    case 11u: result = leave_loops(hash(floatBitsToUint(v.x)), x % 13u); break;
    case 12u: result = vec4(log2(abs(v.x) + 1e-3f), exp(v.y), sin(v.z), pow(max(v.w, 0.0f), 2.4f)); break;
    default:
        result = vec4(vec2(clamp(ivec2(floor(v.xy * 3.0f)), ivec2(-4, -4), ivec2(4, 4))),
                      vec2(ratio(v.z, v.w), sign_of(v.z)));
    }
    pass.values.at[index] = result;
}

#endif

/* From linear radiance to a display's code values. */
#ifndef KERNEL_FILM_TONEMAP_H
#define KERNEL_FILM_TONEMAP_H

#include "kernel/film/color_program.h"
#include "math/acescg.h"

CONST u32 TONE_MAPPER_NONE = 0u;
CONST u32 TONE_MAPPER_REINHARD = 1u;
CONST u32 TONE_MAPPER_ACES = 2u;
CONST u32 TONE_MAPPER_AGX = 3u;
CONST u32 TONE_MAPPER_PBR_NEUTRAL = 4u;
CONST u32 TONE_MAPPER_OCIO = 5u; /* the program does all */

STRUCT(Display) {
    ColorProgram program; /* OpenColorIO's view, a look-up table, both or nothing; it runs last */
    f32 exposure_scale;   /* 2 to the power of the exposure */
    u32 tone_mapper;
    f32 gamma;         /* of a plain power curve; 0 selects the sRGB curve */
    u32 working_space; /* WORKING_*: that of the radiance */
    u32 has_16_bits;   /* only the host makes such pixels */
};

KERNEL_FN f32 srgb_encode(f32 x) { return x <= 0.0031308f ? 12.92f * x : 1.055f * pow(x, 1.0f / 2.4f) - 0.055f; }
KERNEL_FN f32 srgb_decode(f32 x) { return x <= 0.04045f ? x / 12.92f : pow((x + 0.055f) / 1.055f, 2.4f); }

KERNEL_FN vec3 encode_codes(vec3 color) {
    color = clamp(color, 0.0f, 1.0f);
    return vec3(srgb_encode(color.x), srgb_encode(color.y), srgb_encode(color.z));
}

/* The sRGB curve as a sum of roots (after Ian Taylor, 2012): no pow(), and within a quarter of an 8-bit step. */
KERNEL_FN vec3 srgb_encode_quickly(vec3 x) {
    vec3 second = sqrt(x), fourth = sqrt(second), eighth = sqrt(fourth);
    vec3 curve = second * 0.662002687f + fourth * 0.684122060f - eighth * 0.323583601f - x * 0.0225411470f;
    return min(x * 12.92f, max(curve, vec3(0.04045f)));
}

/* Narkowicz's 2016 fit to the curve of ACES 1, on each channel. */
KERNEL_FN vec3 tone_map_aces(vec3 x) { return x * (x * 2.51f + 0.03f) / (x * (x * 2.43f + 0.59f) + 0.14f); }

/* Sobotka's AgX, with Wrensch's 2023 polynomial for its contrast curve. */
KERNEL_FN vec3 tone_map_agx(vec3 color) {
    vec3 inset = vec3(0.84247906f, 0.04232824f, 0.04237565f) * color.x +
                 vec3(0.07843360f, 0.87846864f, 0.07843360f) * color.y +
                 vec3(0.07922375f, 0.07916613f, 0.87914297f) * color.z;
    vec3 x = clamp((log2(max(inset, vec3(1e-10f))) + 12.47393f) / 16.5f, 0.0f, 1.0f);
    vec3 y = (((((x * 15.5f - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
    vec3 outset = vec3(1.19687901f, -0.05289685f, -0.05297164f) * y.x +
                  vec3(-0.09802088f, 1.15190313f, -0.09804345f) * y.y +
                  vec3(-0.09902974f, -0.09896118f, 1.15107367f) * y.z;
    return pow(max(outset, vec3(1e-10f)), vec3(2.2f));
}

/* Khronos PBR Neutral: base colours under unit light come out as authored, and only highlights are compressed. */
KERNEL_FN vec3 tone_map_pbr_neutral(vec3 color) {
    f32 lowest = min(color.x, min(color.y, color.z));
    color -= lowest < 0.08f ? lowest - 6.25f * lowest * lowest : 0.04f;
    f32 peak = max_component(color), knee = 0.76f;
    if (peak < knee) return color;
    f32 new_peak = 1.0f - square(1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0f / (0.15f * (peak - new_peak) + 1.0f));
}

KERNEL_FN vec3 tone_map_and_encode(Display display, vec3 exposed) {
    vec3 color = clamp(from_working_space(display.working_space, exposed), 0.0f, 1e12f);
    if (display.tone_mapper == TONE_MAPPER_REINHARD) color = color / (color + 1.0f);
    if (display.tone_mapper == TONE_MAPPER_ACES) color = tone_map_aces(color);
    if (display.tone_mapper == TONE_MAPPER_AGX) color = tone_map_agx(color);
    if (display.tone_mapper == TONE_MAPPER_PBR_NEUTRAL) color = tone_map_pbr_neutral(color);
    color = clamp(color, 1e-12f, 1.0f);
    if (display.gamma > 0.0f) return pow(color, vec3(1.0f / display.gamma));
    return display.has_16_bits != 0u ? encode_codes(color) : srgb_encode_quickly(color);
}

/* Code values from 0 to 1. */
KERNEL_FN vec3 display_encode(Display display, vec3 radiance) {
    vec3 color = clamp(radiance * display.exposure_scale, -1e12f, 1e12f);
    if (display.tone_mapper != TONE_MAPPER_OCIO) color = tone_map_and_encode(display, color);
    return clamp(color_program_run(display.program, color), 0.0f, 1.0f);
}

#endif

/* The ACES 2.0 output transform, from ACES2065-1 to the linear light of a display. It works on the lightness J,
 * colourfulness M and hue of a simplified Hellwig 2022 model: a tone scale on J, a compression of M that follows it,
 * and a compression of both into the display's gamut. That gamut's edges are too sharp for a 3D table. */
#ifndef KERNEL_FILM_ACES2_H
#define KERNEL_FILM_ACES2_H

#include "kernel/buffers.h"
#include "math/transform.h"

/* What follows from the display's peak and primaries. Luminance is in units of 100 nits. */
STRUCT(Aces2) {
    Transform to_cones, from_cones; /* adapted to the white of each side */
    f32 tone_height, tone_middle;   /* of the Michaelis-Menten curve */
    f32 peak_lightness, middle_lightness;
    f32 saturation, saturation_threshold, compression, chroma_scale;
    f32 focus_distance, lower_hull_exponent;
    /* Where the two tables start. The cusps hold J, M, the upper hull's exponent and their own hue in degrees. The
     * reach is the M of AP1's edge at the peak's J, for each whole degree. Both begin one entry before 0 degrees. */
    u32 first_cusp, first_reach;
};

CONST u32 ACES2_TABLE_SIZE = 363u;
CONST f32 ACES2_ADAPTATION = 0.793700572f;     /* F_L, for a surround of 100 nits */
CONST f32 ACES2_WHITE_RESPONSE = 0.032368027f; /* the cone response to that */
CONST f32 ACES2_MODEL_GAMMA = 1.13705599f;     /* c z, for a dim surround */
CONST f32 ACES2_OPPONENT_SCALE = 15480.0f;     /* 43 N_c 400 */
CONST f32 ACES2_TONE_CONTRAST = 1.15f;
CONST f32 ACES2_FLARE = 0.04f;

KERNEL_FN f32 positive_pow(f32 x, f32 exponent) { return pow(max(x, 1e-30f), exponent); }

KERNEL_FN f32 cone_response(f32 light) {
    f32 compressed = positive_pow(abs(light), 0.42f);
    return (light < 0.0f ? -compressed : compressed) / (27.13f + compressed);
}

KERNEL_FN f32 cone_light(f32 response) {
    f32 limited = min(abs(response), 0.99f), light = positive_pow(27.13f * limited / (1.0f - limited), 1.0f / 0.42f);
    return response < 0.0f ? -light : light;
}

KERNEL_FN f32 aces2_lightness(f32 achromatic) { return 100.0f * positive_pow(achromatic, ACES2_MODEL_GAMMA); }
KERNEL_FN f32 aces2_achromatic(f32 lightness) { return positive_pow(0.01f * lightness, 1.0f / ACES2_MODEL_GAMMA); }
KERNEL_FN f32 achromatic_of_grey(f32 grey) { return cone_response(grey * ACES2_ADAPTATION) / ACES2_WHITE_RESPONSE; }

KERNEL_FN f32 aces2_tone_scale(Aces2 aces, f32 achromatic) {
    f32 grey = cone_light(achromatic * ACES2_WHITE_RESPONSE) / ACES2_ADAPTATION;
    f32 shoulder = aces.tone_height * positive_pow(grey / (grey + aces.tone_middle), ACES2_TONE_CONTRAST);
    return achromatic_of_grey(shoulder * shoulder / (shoulder + ACES2_FLARE));
}

KERNEL_FN f32 aces2_toe(f32 x, f32 limit, f32 strength, f32 softness) {
    f32 k2 = max(softness, 0.001f), k1 = length(vec2(strength, k2)), scaled = x * (limit + k1) / (limit + k2);
    return x > limit ? x : 0.5f * (scaled - k1 + safe_sqrt(square(scaled - k1) + 4.0f * k2 * scaled));
}

/* Raises M in the shadows and lowers it in the highlights. `hue` is a unit vector. */
KERNEL_FN f32 aces2_compress_chroma(Aces2 aces, vec2 jm, vec2 hue, f32 reach) {
    vec2 twice = vec2(hue.x * hue.x - hue.y * hue.y, 2.0f * hue.x * hue.y);
    vec2 thrice = vec2(twice.x * hue.x - twice.y * hue.y, twice.y * hue.x + twice.x * hue.y);
    f32 norm = aces.chroma_scale * (77.12896f + dot(hue, vec2(11.34072f, 14.66441f)) +
                                    dot(twice, vec2(16.46899f, -6.37224f)) + dot(thrice, vec2(7.88380f, 9.19364f)));
    f32 light = jm.x / aces.peak_lightness, shade = max(1.0f - light, 0.0f);
    f32 limit = positive_pow(light, 1.0f / ACES2_MODEL_GAMMA) * reach / norm;
    f32 raised = limit - aces2_toe(limit - jm.y / norm, limit - 0.001f, shade * aces.saturation,
                                   sqrt(light * light + aces.saturation_threshold));
    return norm * aces2_toe(raised, limit, light * aces.compression, shade);
}

/* Where the line along which `jm` is compressed meets the grey axis. */
KERNEL_FN f32 aces2_axis_lightness(vec2 jm, f32 focus, f32 gain, f32 peak) {
    f32 m = jm.y / gain, a = m / focus;
    f32 b = jm.x < focus ? 1.0f - m : -(1.0f + m + peak * a), c = jm.x < focus ? -jm.x : peak * m + jm.x;
    f32 root = safe_sqrt(b * b - 4.0f * a * c);
    return 2.0f * ratio(abs(c), jm.x < focus ? b + root : root - b);
}

KERNEL_FN vec2 aces2_compress_gamut(Aces2 aces, vec2 jm, vec3 cusp, f32 reach) {
    f32 peak = aces.peak_lightness, focus = mix(cusp.x, aces.middle_lightness, min(1.3f - cusp.x / peak, 1.0f));
    f32 knee = mix(cusp.x, peak, 0.3f), decades = log2(max((peak - knee) / max(peak - jm.x, 1e-4f), 1.0f)) * 0.30103f;
    f32 gain = peak * aces.focus_distance * (1.0f + decades * decades);
    f32 axis = aces2_axis_lightness(jm, focus, gain, peak),
        cusp_axis = aces2_axis_lightness(cusp.xy, focus, gain, peak);
    f32 slope = (axis < focus ? axis : peak - axis) * (axis - focus) / (focus * gain);

    /* The gamut's edge on that line: a smooth minimum of the hulls below and above the cusp. */
    f32 lower = cusp_axis * positive_pow(axis / cusp_axis, aces.lower_hull_exponent) / (cusp.x / cusp.y - slope);
    f32 upper = cusp.y * (peak - cusp_axis) * positive_pow((peak - axis) / (peak - cusp_axis), cusp.z) /
                (slope * cusp.y + peak - cusp.x);
    f32 width = 0.12f * cusp.y, nearness = max(1.0f - abs(lower - upper) / width, 0.0f);
    f32 edge = min(lower, upper) - nearness * nearness * nearness * width / 6.0f;
    if (jm.y <= 0.0f || jm.x > peak || edge <= 0.0f) return vec2(jm.x, 0.0f);

    /* Reinhard's curve takes AP1's edge to the gamut's, and leaves the inner colours alone. */
    f32 outer = peak * positive_pow(axis / peak, 1.0f / ACES2_MODEL_GAMMA) / (peak / reach - slope);
    f32 threshold = edge * max(edge / outer, 0.75f), m = jm.y;
    if (edge < outer && m > threshold) {
        f32 inverse_scale = 1.0f / (edge - threshold) - 1.0f / (outer - threshold);
        m = threshold + (m - threshold) / (1.0f + (m - threshold) * inverse_scale);
    }
    return vec2(axis + m * slope, m);
}

/* The cusps lie about a degree apart, and on each corner of the gamut. */
KERNEL_FN vec3 aces2_cusp(Vec4Input table, u32 first, f32 degrees) {
    u32 below = u32(degrees) + 1u;
    while (below > 0u && table.at[first + below].w > degrees) below--;
    while (below + 2u < ACES2_TABLE_SIZE && table.at[first + below + 1u].w < degrees) below++;
    vec4 a = table.at[first + below], b = table.at[first + below + 1u];
    return mix(a.xyz, b.xyz, ratio(degrees - a.w, b.w - a.w));
}

KERNEL_FN vec3 aces2_output(Aces2 aces, Vec4Input table, vec3 color) {
    vec3 light = transform_vector(aces.to_cones, color);
    vec3 cones = vec3(cone_response(light.x), cone_response(light.y), cone_response(light.z));
    f32 achromatic = dot(cones, vec3(2.0f, 1.0f, 0.05f)) / (3.05f * ACES2_WHITE_RESPONSE);
    if (!(achromatic > 0.0f)) return vec3(0.0f);
    vec2 opponents =
        vec2(cones.x - cones.y + (cones.z - cones.y) / 11.0f, (cones.x + cones.y - 2.0f * cones.z) / 9.0f) *
        ACES2_OPPONENT_SCALE;
    vec2 hue = normalize_or(vec3(opponents, 0.0f), vec3(1.0f, 0.0f, 0.0f)).xy;
    f32 degrees = clamp(360.0f * fract(atan2(hue.y, hue.x) * (0.5f * INVERSE_PI)), 0.0f, 359.9999f);
    u32 entry = aces.first_reach + 1u + u32(degrees);
    f32 reach = mix(table.at[entry].x, table.at[entry + 1u].x, fract(degrees));

    f32 toned = aces2_tone_scale(aces, achromatic);
    vec2 jm = vec2(aces2_lightness(toned), length(opponents) * toned / achromatic);
    jm.y = aces2_compress_chroma(aces, jm, hue, reach);
    jm = aces2_compress_gamut(aces, jm, aces2_cusp(table, aces.first_cusp, degrees), reach);

    opponents = hue * (jm.y / (1403.0f * ACES2_OPPONENT_SCALE));
    cones = vec3(451.0f, -891.0f, -220.0f) * opponents.x + vec3(288.0f, -261.0f, -6300.0f) * opponents.y +
            aces2_achromatic(jm.x) * ACES2_WHITE_RESPONSE;
    return transform_vector(aces.from_cones, vec3(cone_light(cones.x), cone_light(cones.y), cone_light(cones.z)));
}

#endif

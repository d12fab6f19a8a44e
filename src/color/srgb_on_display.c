#include "color/srgb_on_display.h"

#include "kernel/film/composite.h"

enum { TRANSFER_PQ = 16, TRANSFER_HLG = 18 }; /* of ITU-T H.273 */

static constexpr f32 HDR_WHITE_NITS = 203; /* ITU-R BT.2408 */

/* ITU-R BT.2100, tables 4 and 5. HLG is that of its reference display. */
static constexpr f32 PQ_PEAK_NITS = 10000, PQ_M1 = 0.1593017578125f, PQ_M2 = 78.84375f, PQ_C1 = 0.8359375f,
                     PQ_C2 = 18.8515625f, PQ_C3 = 18.6875f;
static constexpr f32 HLG_PEAK_NITS = 1000, HLG_GAMMA = 1.2f, HLG_A = 0.17883277f, HLG_B = 0.28466892f,
                     HLG_C = 0.55991073f;

static vec3 pq_encode(vec3 light) {
    vec3 y = pow(light * (HDR_WHITE_NITS / PQ_PEAK_NITS), vec3(PQ_M1));
    return pow((y * PQ_C2 + PQ_C1) / (y * PQ_C3 + 1), vec3(PQ_M2));
}

static vec3 pq_decode(vec3 codes) {
    vec3 e = pow(codes, vec3(1 / PQ_M2));
    return pow(max(e - PQ_C1, vec3(0)) / (PQ_C2 - e * PQ_C3), vec3(1 / PQ_M1)) * (PQ_PEAK_NITS / HDR_WHITE_NITS);
}

/* Raises a Rec. 2020 colour's luminance to a power, as HLG's OOTF does. */
static vec3 with_system_gamma(vec3 color, f32 gamma) {
    return color * pow(max(dot(color, vec3(0.2627f, 0.6780f, 0.0593f)), 1e-12f), gamma - 1);
}

static vec3 hlg_encode(vec3 light) {
    vec3 e = with_system_gamma(light * (HDR_WHITE_NITS / HLG_PEAK_NITS), 1 / HLG_GAMMA);
    for (int c = 0; c < 3; c++) e[c] = e[c] <= 1.0f / 12 ? sqrtf(3 * e[c]) : HLG_A * logf(12 * e[c] - HLG_B) + HLG_C;
    return e;
}

static vec3 hlg_decode(vec3 e) {
    for (int c = 0; c < 3; c++) e[c] = e[c] <= 0.5f ? square(e[c]) / 3 : (expf((e[c] - HLG_C) / HLG_A) + HLG_B) / 12;
    return with_system_gamma(e, HLG_GAMMA) * (HLG_PEAK_NITS / HDR_WHITE_NITS);
}

SrgbOnDisplay srgb_on_display(Encoding encoding) {
    SrgbOnDisplay display = {.encoding = encoding};
    Transform to_rec709;
    bool converts = encoding.primaries && (encoding.primaries != &REC709_PRIMARIES || encoding.gamma > 0) &&
                    primaries_to_rec709(*encoding.primaries, &to_rec709) &&
                    transform_invert(to_rec709, &display.from_rec709);
    return converts ? display : (SrgbOnDisplay){};
}

vec3 display_light_of_srgb(const SrgbOnDisplay *display, vec3 linear_rec709) {
    return transform_vector(display->from_rec709, clamp(linear_rec709, 0.0f, 1.0f));
}

vec3 display_light_of_codes(const SrgbOnDisplay *display, vec3 codes) {
    if (display->encoding.transfer_code == TRANSFER_PQ) return pq_decode(codes);
    if (display->encoding.transfer_code == TRANSFER_HLG) return hlg_decode(codes);
    return display->encoding.gamma > 0 ? pow(codes, vec3(display->encoding.gamma)) : decode_codes(codes);
}

vec3 display_codes_of_light(const SrgbOnDisplay *display, vec3 light) {
    const Encoding *encoding = &display->encoding;
    light = max(light, vec3(0));
    vec3 codes = encoding->transfer_code == TRANSFER_PQ    ? pq_encode(light)
                 : encoding->transfer_code == TRANSFER_HLG ? hlg_encode(light)
                 : encoding->gamma > 0                     ? pow(light, vec3(1 / encoding->gamma))
                                                           : encode_codes(light);
    return min(codes, vec3(1));
}

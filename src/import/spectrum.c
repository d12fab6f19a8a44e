#include "import/spectrum.h"

vec3 rgb_from_xyz(vec3 xyz) {
    return vec3(dot(xyz, vec3(3.240479f, -1.537150f, -0.498535f)), dot(xyz, vec3(-0.969256f, 1.875991f, 0.041556f)),
                dot(xyz, vec3(0.055648f, -0.204043f, 1.057311f)));
}

static f32 lobe(f32 nanometres, f32 peak, f32 width_below, f32 width_above) {
    return exp(-0.5f * square((nanometres - peak) / (nanometres < peak ? width_below : width_above)));
}

/* The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley, "Simple Analytic Approximations to the CIE XYZ Color
 * Matching Functions" (2013). */
static vec3 observer(f32 nm) {
    return vec3(1.056f * lobe(nm, 599.8f, 37.9f, 31.0f) + 0.362f * lobe(nm, 442.0f, 16.0f, 26.7f) -
                    0.065f * lobe(nm, 501.1f, 20.4f, 26.2f),
                0.821f * lobe(nm, 568.8f, 46.9f, 40.5f) + 0.286f * lobe(nm, 530.9f, 16.3f, 31.1f),
                1.217f * lobe(nm, 437.0f, 11.8f, 36.0f) + 0.681f * lobe(nm, 459.0f, 26.0f, 13.8f));
}

/* Planck's law, over its value at 560 nm. */
static f32 blackbody(f32 nanometres, f32 kelvin) {
    double scale = 1.4387769e7 / fmax(kelvin, 300);
    return f32(pow(560.0 / nanometres, 5.0) * expm1(scale / 560) / expm1(scale / nanometres));
}

/* Of pairs of wavelength and value; 0 outside them. `*next` only moves forward, as the wavelengths must. */
static f32 interpolate(const double *pairs, size_t count, f32 nanometres, size_t *next) {
    while (*next < count && pairs[2 * *next] < nanometres) ++*next;
    if (*next == count) return 0;
    const double *after = pairs + 2 * *next;
    if (*next == 0) return after[0] == nanometres ? f32(after[1]) : 0;
    return f32(after[-1] + (after[1] - after[-1]) * (nanometres - after[-2]) / (after[0] - after[-2]));
}

vec3 spectrum_to_rgb(const double *numbers, size_t count, SpectrumUse use) {
    vec3 sum = vec3(0), white = vec3(0);
    size_t next = 0;
    for (int step = 360; step <= 830; step += 2) {
        f32 nm = f32(step);
        /* A ratio is seen under daylight, and holds its end values: tables seldom cover all that the eye sees. */
        vec3 weight = observer(nm) * (use == SPECTRUM_ALBEDO ? blackbody(nm, 6504) : 1.0f);
        f32 held = use == SPECTRUM_ALBEDO && count > 1 ? clamp(nm, f32(numbers[0]), f32(numbers[count - 2])) : nm;
        sum += weight * (count == 1 ? blackbody(nm, f32(numbers[0])) : interpolate(numbers, count / 2, held, &next));
        white += weight;
    }
    return use == SPECTRUM_ALBEDO ? rgb_from_xyz(sum) / rgb_from_xyz(white) : rgb_from_xyz(sum * ratio(1, sum.y));
}

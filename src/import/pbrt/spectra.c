/* Spectra as linear Rec. 709 colours. */
#include "import/pbrt/pbrt.h"

#include <string.h>

/* The indices of a glass in the red, at the d line and in the blue, from its index and its Abbe number. */
#define GLASS(index, abbe) {index - 0.3f * (index - 1) / abbe, index, index + 0.7f * (index - 1) / abbe}

static const struct {
    const char *name;
    f32 rgb[3];
} named_spectra[] = {
    {"metal-Ag-eta", {0.155265f, 0.116723f, 0.138342f}},
    {"metal-Ag-k", {4.82835f, 3.12225f, 2.14696f}},
    {"metal-Al-eta", {1.65746f, 0.880369f, 0.521229f}},
    {"metal-Al-k", {9.22387f, 6.26952f, 4.837f}},
    {"metal-Au-eta", {0.143119f, 0.374957f, 1.44248f}},
    {"metal-Au-k", {3.98316f, 2.38572f, 1.60322f}},
    {"metal-Cu-eta", {0.200438f, 0.924033f, 1.10221f}},
    {"metal-Cu-k", {3.91295f, 2.45285f, 2.14219f}},
    {"metal-CuZn-eta", {0.444f, 0.527f, 1.094f}},
    {"metal-CuZn-k", {3.695f, 2.765f, 1.829f}},
    {"metal-MgO-eta", {1.736f, 1.741f, 1.751f}},
    {"metal-MgO-k", {0, 0, 0}},
    {"metal-TiO2-eta", {2.88f, 2.95f, 3.14f}},
    {"metal-TiO2-k", {0, 0, 0}},
    {"glass-BK7", GLASS(1.5168f, 64.17f)},
    {"glass-BAF10", GLASS(1.67f, 47.11f)},
    {"glass-FK51A", GLASS(1.4866f, 84.47f)},
    {"glass-LASF9", GLASS(1.8503f, 32.17f)},
    {"glass-F5", GLASS(1.6727f, 32.25f)},
    {"glass-F10", GLASS(1.7283f, 28.41f)},
    {"glass-F11", GLASS(1.7847f, 25.76f)},
};

/* The chromaticities of the CIE's illuminants. */
static const struct {
    const char *name;
    f32 x, y;
} illuminants[] = {
    {"stdillum-A", 0.44757f, 0.40745f},    {"stdillum-D50", 0.34567f, 0.35850f}, {"stdillum-D65", 0.31271f, 0.32902f},
    {"stdillum-F1", 0.31310f, 0.33727f},   {"stdillum-F2", 0.37208f, 0.37529f},  {"stdillum-F3", 0.40910f, 0.39430f},
    {"stdillum-F4", 0.44018f, 0.40329f},   {"stdillum-F5", 0.31379f, 0.34531f},  {"stdillum-F6", 0.37790f, 0.38835f},
    {"stdillum-F7", 0.31292f, 0.32933f},   {"stdillum-F8", 0.34588f, 0.35875f},  {"stdillum-F9", 0.37417f, 0.37281f},
    {"stdillum-F10", 0.34609f, 0.35986f},  {"stdillum-F11", 0.38052f, 0.37713f}, {"stdillum-F12", 0.43695f, 0.40441f},
    {"illum-acesD60", 0.32168f, 0.33767f},
};

static vec3 rgb_from_xyz(vec3 xyz) {
    return vec3(dot(xyz, vec3(3.240479f, -1.537150f, -0.498535f)), dot(xyz, vec3(-0.969256f, 1.875991f, 0.041556f)),
                dot(xyz, vec3(0.055648f, -0.204043f, 1.057311f)));
}

bool find_named_spectrum(const char *name, vec3 *rgb) {
    for (size_t i = 0; i < COUNT_OF(named_spectra); i++) {
        if (strcmp(name, named_spectra[i].name) != 0) continue;
        *rgb = vec3_load(named_spectra[i].rgb);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(illuminants); i++) {
        if (strcmp(name, illuminants[i].name) != 0) continue;
        *rgb = rgb_from_xyz(vec3(illuminants[i].x, illuminants[i].y, 1 - illuminants[i].x - illuminants[i].y) /
                            illuminants[i].y);
        return true;
    }
    return false;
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

/* `numbers` is a temperature if `count` is 1, else pairs. */
static vec3 integrate(const double *numbers, size_t count, SpectrumUse use) {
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

static bool read_spectrum_file(Pbrt *pbrt, const char *reference, SpectrumUse use, vec3 *rgb, Error *error) {
    char *path = pbrt_locate(pbrt, reference, error);
    Bytes text = {};
    Lexer lexer = {};
    ARRAY(double) numbers = {};
    bool ok = path && importer_read_file(pbrt->importer, path, &text, error) && lexer_start(&lexer, path, text, error);
    while (ok && lexer.token.kind == TOKEN_NUMBER)
        ok = ARRAY_PUSH(&numbers, error, lexer.token.number) && lexer_advance(&lexer, error);
    if (ok && (lexer.token.kind != TOKEN_END || !numbers.count || numbers.count % 2))
        ok = FAIL(error, ERROR_FORMAT, "%s does not hold pairs of wavelength and value.", path);
    if (ok) *rgb = integrate(numbers.at, numbers.count, use);
    free(numbers.at);
    free(text.at);
    free(path);
    return ok;
}

vec3 get_spectrum(Pbrt *pbrt, Statement *statement, const char *name, SpectrumUse use, vec3 fallback) {
    const Parameter *parameter = find_parameter(statement, name);
    if (!parameter || statement->failed) return fallback;
    ParameterType type = parameter->type;
    size_t count = parameter->numbers.count;
    vec3 rgb = fallback;
    if (type <= PARAMETER_INTEGER) {
        rgb = vec3(get_number(statement, name, 0));
    } else if (type == PARAMETER_RGB && count == 3) {
        vec3 stated = vec3_from_numbers(parameter->numbers.at);
        rgb = transform_vector(pbrt->state.to_rec709, stated);
        if (max_component(-stated) <= 0 && max_component(-rgb) > 1e-3f * max_component(rgb))
            pbrt_warn(pbrt, parameter->place,
                      "A colour of the ColorSpace lies outside Rec. 709, and is clipped to it.");
    } else if ((type == PARAMETER_BLACKBODY && count == 1) || (type == PARAMETER_SPECTRUM && count && count % 2 == 0)) {
        rgb = max(integrate(parameter->numbers.at, count, use), vec3(0));
    } else if (type == PARAMETER_SPECTRUM && parameter->strings.count == 1) {
        statement->failed =
            !find_named_spectrum(parameter->strings.at[0], &rgb) &&
            !read_spectrum_file(pbrt, parameter->strings.at[0], use, &rgb, statement->error) &&
            !FAIL_WITHIN(statement->error, "\"%s\" is neither a named spectrum nor a file", parameter->strings.at[0]);
        rgb = max(rgb, vec3(0));
    } else if (type == PARAMETER_TEXTURE) {
        pbrt_warn(pbrt, parameter->place, "\"%s\" cannot be a texture here; its default is used.", name);
    } else {
        statement_fault(statement, parameter, "must be three RGB numbers, one temperature, or a spectrum.");
    }
    return is_finite(rgb.x + rgb.y + rgb.z) ? rgb : fallback;
}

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
    if (ok) *rgb = spectrum_to_rgb(numbers.at, numbers.count, use);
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
        rgb = max(spectrum_to_rgb(parameter->numbers.at, count, use), vec3(0));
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

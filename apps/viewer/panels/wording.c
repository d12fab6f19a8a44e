/* Labels and units. A table that states them is followed; else they come from a field's key and its help. */
#include "viewer/panels/panels.h"

#include <ctype.h>
#include <stdio.h>

/* "skyHorizonColor" becomes "Sky horizon color", and "targetGpuMs" "Target GPU ms". */
static void name_of(const char *key, char *name, size_t size) {
    static const char *const capitals[] = {"GPU", "TAA",    "SPP",   "NEE", "ORM", "IOR", "DI", "GI", "UV",
                                           "FOV", "ReSTIR", "VSync", "M",   "K",   "U",   "V",  "Y"};
    name[0] = '\0';
    for (const char *word = key, *end; *word && strcmp(word, "Factor") != 0; word = end) {
        bool abbreviation =
            isupper((unsigned char)word[0]) && isupper((unsigned char)word[1]) && !islower((unsigned char)word[2]);
        for (end = word + 1; *end && (abbreviation || !isupper((unsigned char)*end));) end++;
        int length = (int)(end - word);
        size_t used = strlen(name);
        snprintf(name + used, size - used, "%s%c%.*s", used ? " " : "",
                 (used ? tolower : toupper)((unsigned char)*word), length - 1, word + 1);
        char *written = name + used + (used != 0);
        for (size_t i = 0; i < COUNT_OF(capitals); i++)
            if (strcasecmp(written, capitals[i]) == 0) memcpy(written, capitals[i], strlen(capitals[i]));
    }
}

static const char *look_up(const char *const (*table)[2], size_t count, const char *key) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i][0], key) == 0) return table[i][1];
    return NULL;
}

void field_label(const Field *field, char *label, size_t size) {
    static const char *const labels[][2] = {{"fovDegrees", "Field of view"},
                                            {"orthographicHeight", "Ortho height"},
                                            {"environmentEnabled", "On"},
                                            {"environmentIntensity", "Intensity"},
                                            {"environmentRotation", "Rotation"},
                                            {"environmentColorSpace", "Color space"},
                                            {"ocioConfig", "OCIO config"},
                                            {"dlssMode", "Upscaling"},
                                            {"lut", "LUT"},
                                            {"lutInput", "LUT input"},
                                            {"png16Bits", "16-bit PNG"},
                                            {"skyEnabled", "On"},
                                            {"skyIntensity", "Intensity"},
                                            {"skyColor", "Tint"},
                                            {"skyHorizonColor", "Horizon"},
                                            {"skyZenithColor", "Zenith"},
                                            {"skyGroundColor", "Ground"},
                                            {"sunIntensity", "Disc radiance"},
                                            {"sunSize", "Disc radius"},
                                            {"emissiveIntensity", "Emission"},
                                            {"proceduralAreaLights", "Three area lights"},
                                            {"areaLightIntensity", "Their radiance"},
                                            {"baseMoveSpeed", "Speed"},
                                            {"fastMoveSpeed", "With Shift"},
                                            {"translation", "Offset"},
                                            {"targeted", "Face the target"},
                                            {"targetGpuMs", "Frame time"},
                                            {"maxAccumSamples", "Frames to converge"},
                                            {"spp", "Samples"},
                                            {"seconds", "Time limit"},
                                            {"noise", "Noise limit"},
                                            {"uniform", "Uniform sampling"},
                                            {"half", "Half floats"},
                                            {"turntable", "Camera turntable"},
                                            {"spin", "Model turntable"},
                                            {"spinEnvironment", "HDRI turntable"},
                                            {"first", "First frame"},
                                            {"last", "Last frame"},
                                            {"fps", "Frames a second"},
                                            {"overwrite", "Redo finished frames"}};
    const char *given = field->label ? field->label : look_up(labels, COUNT_OF(labels), field->key);
    if (given) {
        snprintf(label, size, "%s", given);
    } else {
        name_of(field->key, label, size);
    }
    char *color = strcasestr(label, "color"); /* as the manual spells it */
    if (!color || strlen(label) + 1 >= size) return;
    char *last = color + strlen("colo");
    memmove(last + 1, last, strlen(last) + 1);
    *last = 'u';
}

const char *field_zero_text(const Field *field) {
    static const char *const texts[][2] = {
        {"gamma", "sRGB curve"}, {"width", "Auto"},          {"height", "Auto"},
        {"bounceLimit", "Auto"}, {"radianceClamp", "Off"},   {"sizeLimit", "Auto"},
        {"temperature", "None"}, {"baseMoveSpeed", "Auto"},  {"fastMoveSpeed", "Auto"},
        {"farClip", "None"},     {"range", "Endless"},       {"orthographicHeight", "Perspective"},
        {"seconds", "None"},     {"noise", "None"},          {"turntable", "Off"},
        {"spin", "Off"},         {"spinEnvironment", "Off"}, {"last", "The end"},
        {"spp", "No limit"},     {"fade", "Never"}};
    return look_up(texts, COUNT_OF(texts), field->key);
}

Unit field_unit(const Viewer *viewer, const Field *field) {
    static const char *const symbols[][2] = {{"fovDegrees", "°"},
                                             {"temperature", " K"},
                                             {"exposure", " EV"},
                                             {"targetGpuMs", " ms"},
                                             {"seconds", " s"},
                                             {"width", " px"},
                                             {"height", " px"},
                                             {"spatialRadius", " px"},
                                             {"textureSizeLimit", " px"},
                                             {"sizeLimit", " px"},
                                             {"turntable", " frames"},
                                             {"spin", " frames"},
                                             {"spinEnvironment", " frames"}};
    const char *symbol = look_up(symbols, COUNT_OF(symbols), field->key);
    Unit length = length_unit(viewer);
    if (symbol || field->type != FIELD_NUMBER) return (Unit){1, symbol ? symbol : ""};
    if (field->unit == UNIT_NANOMETERS) return (Unit){1, " nm"};
    if (field_is_in_radians(field)) return (Unit){180 / PI, strstr(field->help, "a second") ? "°/s" : "°"};
    if (strstr(field->key, "MoveSpeed")) return (Unit){document_metres_per_unit(&viewer->status.document), " m/s"};
    bool is_length = field->unit == UNIT_LENGTH || strcasestr(field->help, "scene units") ||
                     path_matches("position target translation size range", field->key);
    return is_length ? length : (Unit){1, ""};
}

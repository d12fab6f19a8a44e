/* The colour spaces that MaterialX and USD name, under their own names and those of ACES's configurations. */
#include "import/shading/shading.h"

#include "kernel/film/tonemap.h"

#include <strings.h>

static const Primaries ADOBE = {{0.640f, 0.330f}, {0.210f, 0.710f}, {0.150f, 0.060f}, {0.3127f, 0.3290f}};

static const struct {
    const char *names[7];
    f32 gamma; /* 0 for sRGB's curve */
    const Primaries *primaries;
} spaces[] = {
    {{"srgb_texture", "srgb_rec709_scene", "sRGB", "srgb_tx", "sRGB - Texture", "Utility - sRGB - Texture"}, 0, NULL},
    {{"lin_rec709", "lin_rec709_scene", "lin_srgb", "linear", "Linear Rec.709 (sRGB)", "Utility - Linear - sRGB"},
     1,
     NULL},
    {{"raw", "none", "data", "identity", "Non-Color", "Utility - Raw"}, 1, NULL},
    {{"g22_rec709", "g22_rec709_scene", "gamma22"}, 2.2f, NULL},
    {{"g18_rec709", "g18_rec709_scene", "gamma18"}, 1.8f, NULL},
    {{"rec709_display", "g24_rec709_scene", "gamma24"}, 2.4f, NULL},
    {{"acescg", "lin_ap1", "lin_ap1_scene", "ACES - ACEScg"}, 1, &AP1_PRIMARIES},
    {{"g22_ap1", "g22_ap1_scene"}, 2.2f, &AP1_PRIMARIES},
    {{"srgb_ap1_scene"}, 0, &AP1_PRIMARIES},
    {{"lin_ap0", "lin_ap0_scene", "ACES2065-1"}, 1, &AP0_PRIMARIES},
    {{"srgb_displayp3", "srgb_p3d65_scene"}, 0, &P3_PRIMARIES},
    {{"lin_displayp3", "lin_p3d65_scene"}, 1, &P3_PRIMARIES},
    {{"adobergb", "g22_adobergb_scene"}, 563.0f / 256, &ADOBE},
    {{"lin_adobergb", "lin_adobergb_scene"}, 1, &ADOBE},
    {{"lin_rec2020", "lin_rec2020_scene"}, 1, &REC2020_PRIMARIES},
};

bool color_space_find(const char *name, TextureNode *image) {
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        for (const char *const *known = spaces[i].names; *known; known++) {
            if (strcasecmp(name, *known) != 0) continue;
            image->gamma = spaces[i].gamma;
            image->primaries = spaces[i].primaries;
            return true;
        }
    return false;
}

vec3 color_space_convert(const TextureNode *image, vec3 color) {
    for (int i = 0; image->gamma != 1 && i < 3; i++)
        color[i] = image->gamma > 0 ? pow(max(color[i], 0.0f), image->gamma) : srgb_decode(color[i]);
    Transform conversion;
    return image->primaries && primaries_to_rec709(*image->primaries, &conversion) ? transform_vector(conversion, color)
                                                                                   : color;
}

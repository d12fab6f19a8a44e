/* Tells the maps of a PBR material apart by the words of their names, as texture libraries and painting programs write
 * them: "oak_planks_diff_2k.jpg", "Metal032_1K_NormalDX.png", "helmet_BaseColor.tif". */
#include "viewer/library/library.h"

#include <ctype.h>
#include <stdio.h>

enum { WORD_LIMIT = 32, WORD_SIZE = 24 };
static const f32 bump_metres = 0.001f;

typedef enum {
    MAP_COLOR,
    MAP_NORMAL,
    MAP_ROUGHNESS,
    MAP_METALLIC,
    MAP_PACKED,
    MAP_OCCLUSION,
    MAP_HEIGHT,
    MAP_ALPHA,
    MAP_EMISSION,
    MAP_UNUSED,
    MAP_COUNT
} Map;

static const struct {
    const char *slot, *words;
} maps[MAP_COUNT] = {
    {"baseColor", " basecolor albedo diffuse diff color colour col "},
    {"normal", " normal normals normalgl normaldx nor nrm norm "},
    {"roughness", " roughness rough rgh "},
    {"metallic", " metallic metalness metal mtl "},
    {"roughness", " orm arm "},
    {"occlusion", " ao occlusion ambientocclusion "},
    {"bump", " height bump disp displacement "},
    {"alpha", " opacity alpha "},
    {"emissive", " emissive emission emit "},
    {NULL, " specular spec gloss glossiness sheen coat scattering subsurface preview thumbnail "},
};

typedef struct {
    char at[WORD_LIMIT][WORD_SIZE];
    u32 count;
} Words;

/* Runs of letters, in lower case; a capital after a small letter starts a new one. The suffix is left out. */
static Words words_of(const char *name) {
    Words words = {};
    const char *end = strrchr(name, '.');
    for (const unsigned char *c = (const unsigned char *)name; *c && (const char *)c != end; c++) {
        if (!isalpha(*c)) continue;
        bool starts = !words.count || !isalpha(c[-1]) || (isupper(*c) && islower(c[-1]));
        if (starts && words.count == WORD_LIMIT) break;
        words.count += starts;
        char *word = words.at[words.count - 1];
        if (strlen(word) + 1 < WORD_SIZE) word[strlen(word)] = (char)tolower(*c);
    }
    return words;
}

static Map map_of_word(const char *word) {
    char spaced[WORD_SIZE + 2];
    snprintf(spaced, sizeof spaced, " %s ", word);
    Map map = 0;
    while (map < MAP_COUNT && !strstr(maps[map].words, spaced)) map++;
    return map;
}

static bool has_word(const Words *words, const char *word) {
    for (u32 i = 0; i < words->count; i++)
        if (strcmp(words->at[i], word) == 0) return true;
    return false;
}

typedef struct {
    const char *path;
    i32 rank;
    bool is_direct_x;
} Candidate;

/* The last word that names a map counts, since the earlier ones may be the material's name. */
static void consider(const char *path, Candidate best[MAP_COUNT]) {
    const char *name = path_name(path);
    Words words = words_of(name);
    for (u32 i = words.count; i-- > 0;) {
        Map map = map_of_word(words.at[i]), before = i ? map_of_word(words.at[i - 1]) : MAP_COUNT;
        if (map == MAP_COUNT) continue;
        if (i == 0 && strcmp(words.at[0], "metal") == 0 && name[strlen("metal")] != '.') return; /* only a name */
        if (map == MAP_COLOR && (before == MAP_EMISSION || before == MAP_UNUSED)) map = before;
        if (i >= 2 && map_of_word(words.at[i - 2]) == MAP_OCCLUSION && before == MAP_ROUGHNESS) map = MAP_PACKED;
        bool is_direct_x = has_word(&words, "dx") || has_word(&words, "normaldx") || has_word(&words, "direct") ||
                           has_word(&words, "directx");
        Candidate candidate = {path, 2 * i32(i) + !is_direct_x, is_direct_x};
        if (!best[map].path || candidate.rank > best[map].rank) best[map] = candidate;
        return;
    }
}

json_t *material_of_maps(const json_t *paths, f32 metres_per_unit, Error *error) {
    Candidate best[MAP_COUNT] = {};
    for (size_t i = 0; i < json_array_size(paths); i++) consider(json_string_value(json_array_get(paths, i)), best);
    if (best[MAP_ROUGHNESS].path) best[MAP_PACKED].path = NULL;
    if (best[MAP_PACKED].path) best[MAP_METALLIC].path = best[MAP_OCCLUSION].path = NULL;
    if (best[MAP_NORMAL].path) best[MAP_HEIGHT].path = NULL; /* they hold the same relief */
    json_t *textures = json_object(), *params = json_object();
    for (Map map = 0; map < MAP_UNUSED; map++)
        if (best[map].path) textures = json_with(textures, maps[map].slot, json_string_nocheck(best[map].path));
    bool is_empty = textures && !json_object_size(textures), is_packed = best[MAP_PACKED].path;
    params = json_with(params, "textures", textures);
    if (best[MAP_COLOR].path) params = json_with(params, "baseColor", json_pack("[iiii]", 1, 1, 1, 1));
    if (best[MAP_ROUGHNESS].path || is_packed) params = json_with(params, "roughness", json_integer(1));
    if (best[MAP_METALLIC].path || is_packed) params = json_with(params, "metallic", json_integer(1));
    if (is_packed) params = json_with(params, "packedORM", json_true());
    if (best[MAP_NORMAL].is_direct_x) params = json_with(params, "normalFlipY", json_true());
    if (best[MAP_HEIGHT].path) params = json_with(params, "bumpScale", json_float(bump_metres / metres_per_unit));
    if (best[MAP_ALPHA].path) params = json_with(params, "alphaMode", json_string("mask"));
    if (best[MAP_EMISSION].path) params = json_with(params, "emissive", json_pack("[iiii]", 1, 1, 1, 1));
    if (!is_empty) return json_checked(params, error);
    json_decref(params);
    error_set(
        error, ERROR_ARGUMENT,
        "No image there is named as a map of a material, such as oak_color.jpg, oak_roughness.jpg or oak_normal.png.");
    return NULL;
}

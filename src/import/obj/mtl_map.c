/* The options of an MTL texture map. */
#include "import/obj/obj.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static constexpr double OPTION_LIMIT = 1e9;

typedef struct {
    TextureBinding binding;
    double scale[3], offset[3], multiplier, base_and_gain[2];
    bool is_reflection; /* it has a `-type`, so it is a picture of the surroundings */
} Map;

/* Reads from one to `most` numbers. */
static bool read_numbers(char **line, const char *option, size_t most, double *numbers, Error *error) {
    size_t count = 0;
    while (count < most && line_try_number(line, &numbers[count]))
        if (!(fabs(numbers[count++]) < OPTION_LIMIT))
            return FAIL(error, ERROR_FORMAT, "\"%s\" is out of range.", option);
    return count || FAIL(error, ERROR_FORMAT, "\"%s\" needs a number, not \"%.40s\".", option, line_word(line));
}

static bool read_channel(const Mtl *mtl, const char *word, Map *map, Error *error) {
    static const char channels[] = "rgbm";
    const char *channel = *word ? strchr(channels, tolower((unsigned char)*word)) : NULL;
    if (channel) map->binding.channel = u32(channel - channels);
    return channel || strcasecmp(word, "l") == 0 || mtl_report(mtl, "-imfchan", "the image has no such channel", error);
}

static bool read_option(const Mtl *mtl, const char *option, char **line, Map *map, Error *error) {
    double unused[3] = {};
    if (strcasecmp(option, "-s") == 0) return read_numbers(line, option, 3, map->scale, error);
    if (strcasecmp(option, "-o") == 0) return read_numbers(line, option, 3, map->offset, error);
    if (strcasecmp(option, "-bm") == 0) return read_numbers(line, option, 1, &map->multiplier, error);
    if (strcasecmp(option, "-mm") == 0) return read_numbers(line, option, 2, map->base_and_gain, error);
    if (strcasecmp(option, "-t") == 0 || strcasecmp(option, "-boost") == 0 || strcasecmp(option, "-texres") == 0)
        return read_numbers(line, option, option[2] ? 1 : 3, unused, error) &&
               ((unused[0] == 0 && unused[1] == 0) || mtl_report(mtl, option, "", error));
    if (strcasecmp(option, "-imfchan") == 0) return read_channel(mtl, line_word(line), map, error);
    if (strcasecmp(option, "-type") == 0) {
        map->is_reflection = *line_word(line);
    } else if (strcasecmp(option, "-clamp") == 0) {
        map->binding.wrap[0] = map->binding.wrap[1] = strcasecmp(line_word(line), "on") == 0 ? WRAP_CLAMP : WRAP_REPEAT;
    } else if (strcasecmp(option, "-colorspace") == 0) {
        map->binding.linear = strcasecmp(line_word(line), "linear") == 0;
    } else if (strcasecmp(option, "-blendu") == 0 || strcasecmp(option, "-blendv") == 0) {
        map->binding.nearest |= strcasecmp(line_word(line), "off") == 0;
    } else if (strcasecmp(option, "-cc") == 0) {
        return strcasecmp(line_word(line), "off") == 0 || mtl_report(mtl, option, "", error);
    } else {
        while (line_try_number(line, unused)) continue;
        if (strncasecmp(*line, "on ", 3) == 0 || strncasecmp(*line, "off ", 4) == 0) line_word(line);
        return mtl_report(mtl, option, "", error);
    }
    return true;
}

static bool read_options(const Mtl *mtl, char **line, Map *map, Error *error) {
    while (**line == '-' && strpbrk(*line, " \t"))
        if (!read_option(mtl, line_word(line), line, map, error)) return false;
    return true;
}

/* Cuts off the file's name, which may hold blanks or be in quotes. Maya puts options after its suffix. */
static char *take_name(char **line) {
    char *name = line_rest(line), *end = *name == '"' ? strchr(name + 1, '"') : NULL;
    if (end) {
        name++;
    } else {
        const char *suffix = NULL;
        for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
            if (isalpha((unsigned char)dot[1])) suffix = dot;
        end = suffix ? strstr(suffix, " -") : NULL;
    }
    if (!end) return name;
    *line = end + 1 + strspn(end + 1, " \t");
    *end = '\0';
    return name;
}

bool mtl_read_map(const Mtl *mtl, char *line, u32 slot, SceneMaterial *material, Error *error) {
    Map map = {.binding = {.channel = NONE}, .scale = {1, 1}, .multiplier = 1, .base_and_gain = {0, 1}};
    if (!read_options(mtl, &line, &map, error)) return false;
    const char *name = take_name(&line);
    if (!read_options(mtl, &line, &map, error)) return false;
    if (!*name || strcmp(name, ".") == 0) return true; /* exporters write these for an empty slot */
    if (map.is_reflection) return mtl_report(mtl, "refl -type", "reflections are traced", error);
    if (slot == SLOT_NORMAL) {
        material->normal_strength = f32(map.multiplier);
    } else if (slot == SLOT_BUMP) {
        material->bump_scale = f32(map.multiplier * map.base_and_gain[1]);
    } else if (map.multiplier != 1 && !mtl_report(mtl, "-bm", "only bump and normal maps take it", error)) {
        return false;
    }
    if (slot != SLOT_BUMP && (map.base_and_gain[0] != 0 || map.base_and_gain[1] != 1) &&
        !mtl_report(mtl, "-mm", "", error))
        return false;
    binding_place(&map.binding, vec3_from_numbers(map.scale).xy, 0, vec3_from_numbers(map.offset).xy);
    map.binding.linear |= slot == SLOT_SHEEN_COLOR; /* the map is a weight */
    if (!maps_add_image(mtl->materials->importer, mtl->folder, name, &map.binding.image, error)) return false;
    material->textures[slot] = map.binding;
    return true;
}

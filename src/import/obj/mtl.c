/* The statements of an MTL file. A material's numbers are gathered first, since their meaning depends on each other. */
#include "import/obj/obj.h"

#include <string.h>
#include <strings.h>

/* X(name, keyword, whether it is a colour) */
#define FACTORS(X)                                                                                                     \
    X(AMBIENT, "Ka", true)                                                                                             \
    X(DIFFUSE, "Kd", true)                                                                                             \
    X(SPECULAR, "Ks", true)                                                                                            \
    X(EMISSION, "Ke", true)                                                                                            \
    X(FILTER, "Tf", true)                                                                                              \
    X(TRANSMITTANCE, "Kt", true)                                                                                       \
    X(SHININESS, "Ns", false)                                                                                          \
    X(IOR, "Ni", false)                                                                                                \
    X(DISSOLVE, "d", false)                                                                                            \
    X(TRANSPARENCY, "Tr", false)                                                                                       \
    X(MODEL, "illum", false)                                                                                           \
    X(ROUGHNESS, "Pr", false)                                                                                          \
    X(METALLIC, "Pm", false)                                                                                           \
    X(SHEEN, "Ps", false)                                                                                              \
    X(COAT, "Pc", false)                                                                                               \
    X(COAT_ROUGHNESS, "Pcr", false)                                                                                    \
    X(ANISOTROPY, "aniso", false)                                                                                      \
    X(ANISOTROPY_TURNS, "anisor", false)

#define FACTOR_NAME(name, keyword, is_color) FACTOR_##name,
typedef enum { FACTORS(FACTOR_NAME) FACTOR_COUNT } Factor;

#define FACTOR_ROW(name, keyword, is_color) {keyword, is_color},
static const struct {
    const char *keyword;
    bool is_color;
} factors[] = {FACTORS(FACTOR_ROW)};

static const struct {
    const char *keyword;
    u32 slot;
    bool gives_way; /* to another statement for the same slot */
} maps[] = {{"map_Kd", SLOT_BASE_COLOR, false},
            {"map_Ks", SLOT_SPECULAR_COLOR, false},
            {"map_Ke", SLOT_EMISSIVE, false},
            {"map_emissive", SLOT_EMISSIVE, true},
            {"map_d", SLOT_ALPHA, false},
            {"map_opacity", SLOT_ALPHA, true},
            {"map_Pr", SLOT_ROUGHNESS, false},
            {"map_Ns", SLOT_ROUGHNESS, true},
            {"map_Pm", SLOT_METALLIC, false},
            {"map_refl", SLOT_METALLIC, true},
            {"map_Ps", SLOT_SHEEN_COLOR, false},
            {"map_Pc", SLOT_CLEARCOAT, false},
            {"map_Pcr", SLOT_CLEARCOAT_ROUGHNESS, false},
            {"norm", SLOT_NORMAL, false},
            {"map_Kn", SLOT_NORMAL, true},
            {"map_norm", SLOT_NORMAL, true},
            {"map_normal", SLOT_NORMAL, true},
            {"bump", SLOT_BUMP, false},
            {"map_bump", SLOT_BUMP, false},
            {"disp", SLOT_BUMP, true},
            {"map_disp", SLOT_BUMP, true}};

/* The values of `illum` that say more than the other statements do. */
enum {
    MODEL_MIRROR = 3,
    MODEL_FRESNEL_MIRROR = 5,
    MODEL_GLASS = 6,
    MODEL_FRESNEL_GLASS = 7,
    MODEL_UNTRACED_MIRROR = 8
};

static constexpr f32 SMOOTHEST_SHININESS = 1000, FACTOR_LIMIT = 1e12f, SHEEN_ROUGHNESS = 0.5f;
/* A mirror model with less diffuse and more specular reflection than these is a metal of the specular colour. */
static constexpr f32 MIRROR_DIFFUSE = 0.1f, MIRROR_SPECULAR = 0.5f;

typedef struct {
    u32 material; /* NONE before the first `newmtl` */
    vec3 values[FACTOR_COUNT];
    size_t lines[FACTOR_COUNT]; /* 0 where the file is silent */
} Definition;

static bool has(const Definition *definition, Factor factor) { return definition->lines[factor] != 0; }

static vec3 color_or(const Definition *definition, Factor factor, vec3 fallback) {
    return has(definition, factor) ? definition->values[factor] : fallback;
}

static f32 number_or(const Definition *definition, Factor factor, f32 fallback) {
    return has(definition, factor) ? definition->values[factor].x : fallback;
}

static bool report_factor(const Mtl *mtl, const Definition *definition, Factor factor, const char *reason,
                          Error *error) {
    return obj_report(mtl->materials, mtl->path, definition->lines[factor], factors[factor].keyword, reason, error);
}

/* CIE XYZ to linear sRGB, from IEC 61966-2-1. */
static vec3 rgb_from_xyz(vec3 xyz) {
    return vec3(dot(xyz, vec3(3.2406f, -1.5372f, -0.4986f)), dot(xyz, vec3(-0.9689f, 1.8758f, 0.0415f)),
                dot(xyz, vec3(0.0557f, -0.2040f, 1.0570f)));
}

static bool take_word(char **line, const char *word) {
    if (strncasecmp(*line, word, strlen(word)) != 0) return false;
    line_word(line);
    return true;
}

static bool read_factor(const Mtl *mtl, char *line, Factor factor, Definition *definition, Error *error) {
    if (line_is_over(line)) return true;
    if (take_word(&line, "spectral")) return mtl_report(mtl, "spectral", "give the colour as RGB", error);
    if (take_word(&line, "-halo") && !mtl_report(mtl, "-halo", "", error)) return false;
    bool is_xyz = take_word(&line, "xyz");
    double numbers[3];
    size_t count;
    if (!line_numbers(&line, 1, factors[factor].is_color ? 3 : 1, numbers, &count, error)) return false;
    if (count == 2) return FAIL(error, ERROR_FORMAT, "A colour has one number or three.");
    vec3 value = count == 3 ? vec3_from_numbers(numbers) : vec3(f32(numbers[0]));
    if (!is_finite(value.x + value.y + value.z))
        return mtl_report(mtl, factors[factor].keyword, "it is not finite", error);
    definition->values[factor] = clamp(is_xyz ? rgb_from_xyz(value) : value, 0.0f, FACTOR_LIMIT);
    definition->lines[factor] = mtl->lines.number;
    return true;
}

static void settle_layers(const Mtl *mtl, const Definition *definition, SceneMaterial *material) {
    material->clearcoat = saturate(number_or(definition, FACTOR_COAT, 0) / mtl->whole_coat);
    material->clearcoat_roughness = saturate(number_or(definition, FACTOR_COAT_ROUGHNESS, 0));
    vec3_store(material->sheen_color, vec3(saturate(number_or(definition, FACTOR_SHEEN, 0))));
    if (material->sheen_color[0] > 0 || material->textures[SLOT_SHEEN_COLOR].image != NONE)
        material->sheen_roughness = SHEEN_ROUGHNESS;
    material->anisotropy = saturate(number_or(definition, FACTOR_ANISOTROPY, 0));
    material->anisotropy_rotation = 2 * PI * fract(number_or(definition, FACTOR_ANISOTROPY_TURNS, 0));
}

/* Without `Pm`, Blender writes a mirror model and keeps the metallic factor in `Ka`. */
static bool settle_metal(const Mtl *mtl, const Definition *definition, SceneMaterial *material, Error *error) {
    f32 model = number_or(definition, FACTOR_MODEL, 0),
        ambient = average(color_or(definition, FACTOR_AMBIENT, vec3(0)));
    vec3 specular = min(color_or(definition, FACTOR_SPECULAR, vec3(0)), vec3(1));
    bool mirrors = model == MODEL_MIRROR || model == MODEL_FRESNEL_MIRROR || model == MODEL_UNTRACED_MIRROR ||
                   (model == MODEL_GLASS && mtl->from_blender);
    material->metallic = saturate(number_or(definition, FACTOR_METALLIC, mirrors ? ambient : 0));
    if (mtl->from_blender) return true;
    if (mirrors && !has(definition, FACTOR_METALLIC)) {
        if (max_component(vec3_load(material->base_color)) < MIRROR_DIFFUSE &&
            max_component(specular) > MIRROR_SPECULAR && material->textures[SLOT_BASE_COLOR].image == NONE) {
            material->metallic = 1;
            vec3_store(material->base_color, specular);
        }
        return true;
    }
    return ambient == 0 || report_factor(mtl, definition, FACTOR_AMBIENT, "ambient light is traced", error);
}

/* Blender keeps the transmission weight in `Tf`. For others it is the colour of glass, and many write one for what is
 * opaque. */
static bool settle_transmission(const Mtl *mtl, const Definition *definition, SceneMaterial *material, Error *error) {
    f32 model = number_or(definition, FACTOR_MODEL, 0), ior = number_or(definition, FACTOR_IOR, material->ior);
    Factor factor = has(definition, FACTOR_FILTER) ? FACTOR_FILTER : FACTOR_TRANSMITTANCE;
    vec3 filter = min(color_or(definition, factor, vec3(mtl->from_blender ? 0 : 1)), vec3(1));
    bool is_glass = !mtl->from_blender && (model == MODEL_GLASS || model == MODEL_FRESNEL_GLASS);
    if (ior > 1 || is_glass || mtl->from_blender) material->ior = clamp(ior, 1.0f, 10.0f); /* 1 is a common blank */
    if (is_glass) {
        vec3_store(material->base_color, filter);
        material_set_specular_level(material, 0.5f);
    }
    material->transmission = is_glass ? 1 : mtl->from_blender ? average(filter) : 0;
    material->thickness = material->transmission > 0 ? 1.0f : 0.0f;
    if (is_glass) return true;
    f32 transparency = number_or(definition, FACTOR_TRANSPARENCY, 0);
    material->base_color[3] = saturate(number_or(definition, FACTOR_DISSOLVE, transparency < 1 ? 1 - transparency : 1));
    if (material->base_color[3] < 1) material->alpha_mode = ALPHA_BLEND;
    if (transparency >= 1 && !has(definition, FACTOR_DISSOLVE) &&
        !report_factor(mtl, definition, FACTOR_TRANSPARENCY, "some programs write 1 for what is opaque", error))
        return false;
    return mtl->from_blender || average(filter) == 0 || average(filter) >= 1 ||
           report_factor(mtl, definition, factor, "only illum 6 and 7 refract", error);
}

static bool finish_definition(const Mtl *mtl, const Definition *definition, Error *error) {
    if (definition->material == NONE) return true;
    SceneMaterial *material = &mtl->materials->importer->scene->materials.at[definition->material];
    vec3_store(material->base_color,
               min(color_or(definition, FACTOR_DIFFUSE, vec3_load(material->base_color)), vec3(1)));
    vec3_store(material->emissive, color_or(definition, FACTOR_EMISSION, vec3(0)));
    f32 roughness = roughness_from_shininess(number_or(definition, FACTOR_SHININESS, 0), SMOOTHEST_SHININESS);
    material->roughness = saturate(number_or(definition, FACTOR_ROUGHNESS, roughness));
    material_set_specular_level(material, average(color_or(definition, FACTOR_SPECULAR, vec3(0.5f))));
    settle_layers(mtl, definition, material);
    return settle_metal(mtl, definition, material, error) && settle_transmission(mtl, definition, material, error);
}

static bool start_definition(const Mtl *mtl, const char *name, Definition *definition, Error *error) {
    ObjMaterials *materials = mtl->materials;
    if (!finish_definition(mtl, definition, error)) return false;
    *definition = (Definition){};
    if (!obj_find_material(materials, name, &definition->material, error)) return false;
    if (definition->material && materials->defined.at[definition->material])
        importer_warn(materials->importer, "%s:%zu: The material \"%s\" is defined again.", mtl->path,
                      mtl->lines.number, name);
    materials->defined.at[definition->material] = true;
    materials->last_defined = definition->material;
    return true;
}

/* The image of an ignored map is still the artist's, so it counts among the inputs, which no output replaces. */
static bool ignore_map(const Mtl *mtl, const char *keyword, char *line, const char *reason, Error *error) {
    Importer *importer = mtl->materials->importer;
    const char *name = line_rest(&line);
    if (*name == '-' && strrchr(name, ' ')) name = strrchr(name, ' ') + 1; /* past its options */
    Error ignored;
    char *path = path_locate_cached(&importer->folders, mtl->folder, name, &ignored);
    bool ok = !path || !*name || !file_exists(path) || importer_note_file(importer, path, error);
    free(path);
    return ok && mtl_report(mtl, keyword, reason, error);
}

static bool read_map(const Mtl *mtl, char *line, size_t row, SceneMaterial *material, Error *error) {
    u32 slot = maps[row].slot;
    if (slot == SLOT_BUMP && mtl->from_blender) slot = SLOT_NORMAL; /* it writes no other kind */
    if (maps[row].gives_way && material->textures[slot].image != NONE)
        return ignore_map(mtl, maps[row].keyword, line, "another map has its place", error);
    if (strstr(maps[row].keyword, "disp"))
        importer_warn(mtl->materials->importer, "%s: \"%s\" is shown as a bump map.", mtl->path, maps[row].keyword);
    return mtl_read_map(mtl, line, slot, material, error);
}

/* From version 4 on, Blender writes four times its coat weight. */
static void read_signature(Mtl *mtl, const char *line) {
    static const char signature[] = "# Blender";
    mtl->from_blender = strncmp(line, signature, strlen(signature)) == 0;
    if (mtl->from_blender && strtol(line + strlen(signature), NULL, 10) >= 4) mtl->whole_coat = 4;
}

static bool read_statement(Mtl *mtl, char *line, Definition *definition, Error *error) {
    if (definition->material == NONE && !mtl->from_blender) read_signature(mtl, line);
    if (line_is_over(line)) return true;
    const char *keyword = line_word(&line);
    if (strcasecmp(keyword, "newmtl") == 0) return start_definition(mtl, line_rest(&line), definition, error);
    if (definition->material == NONE) return mtl_report(mtl, keyword, "it comes before any \"newmtl\"", error);
    for (Factor factor = 0; factor < FACTOR_COUNT; factor++)
        if (strcasecmp(keyword, factors[factor].keyword) == 0) return read_factor(mtl, line, factor, definition, error);
    for (size_t row = 0; row < COUNT_OF(maps); row++)
        if (strcasecmp(keyword, maps[row].keyword) == 0)
            return read_map(mtl, line, row, &mtl->materials->importer->scene->materials.at[definition->material],
                            error);
    return strncasecmp(keyword, "map_", 4) == 0 ? ignore_map(mtl, keyword, line, "", error)
                                                : mtl_report(mtl, keyword, "", error);
}

bool mtl_read(ObjMaterials *materials, const char *path, Bytes text, Error *error) {
    Mtl mtl = {.materials = materials, .path = path, .folder = path_folder(path, error), .whole_coat = 1};
    Definition definition = {.material = NONE};
    bool ok = mtl.folder && (lines_start(&mtl.lines, text, error) || FAIL_WITHIN(error, "%s", path));
    for (char *line; ok && (line = lines_next(&mtl.lines));)
        ok = read_statement(&mtl, line, &definition, error) || FAIL_WITHIN(error, "%s:%zu", path, mtl.lines.number);
    ok = ok && finish_definition(&mtl, &definition, error);
    free(mtl.folder);
    return ok;
}

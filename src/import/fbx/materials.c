/* Lambert and Phong materials, and over them a shader of shaders.h. What is not read is reported by name. */
#include "import/fbx/fbx.h"
#include "import/fbx/shaders.h"
#include "import/maps/maps.h"

#include <stdio.h>
#include <string.h>

enum { KEY_SIZE = 80 };
static constexpr f32 DEFAULT_GREY = 0.8f, SMOOTHEST_SHININESS = 100, FACTOR_LIMIT = 1e6f;

/* The first texture that a slot finds is kept. */
static const struct {
    const char *property;
    u32 slot;
} phong_maps[] = {{"DiffuseColor", SLOT_BASE_COLOR},
                  {"Diffuse", SLOT_BASE_COLOR},
                  {"3dsMax|maps|texmap_diffuse", SLOT_BASE_COLOR},
                  {"NormalMap", SLOT_NORMAL},
                  {"Bump", SLOT_BUMP},
                  {"3dsMax|maps|texmap_bump", SLOT_BUMP},
                  {"DisplacementColor", SLOT_BUMP},
                  {"ShininessExponent", SLOT_ROUGHNESS},
                  {"Shininess", SLOT_ROUGHNESS},
                  {"ReflectionFactor", SLOT_METALLIC},
                  {"ReflectionColor", SLOT_METALLIC},
                  {"3dsMax|maps|texmap_reflection", SLOT_METALLIC},
                  {"EmissiveColor", SLOT_EMISSIVE},
                  {"EmissiveFactor", SLOT_EMISSIVE},
                  {"TransparentColor", SLOT_ALPHA},
                  {"TransparencyFactor", SLOT_ALPHA},
                  {"SpecularColor", SLOT_SPECULAR_COLOR},
                  {"SpecularFactor", SLOT_SPECULAR}};

static const struct {
    ShaderInput input;
    u32 slot;
} shader_maps[] = {{INPUT_BASE_COLOR, SLOT_BASE_COLOR},
                   {INPUT_METALLIC, SLOT_METALLIC},
                   {INPUT_ROUGHNESS, SLOT_ROUGHNESS},
                   {INPUT_SPECULAR, SLOT_SPECULAR},
                   {INPUT_SPECULAR_COLOR, SLOT_SPECULAR_COLOR},
                   {INPUT_TRANSMISSION, SLOT_TRANSMISSION},
                   {INPUT_COAT, SLOT_CLEARCOAT},
                   {INPUT_COAT_ROUGHNESS, SLOT_CLEARCOAT_ROUGHNESS},
                   {INPUT_EMISSION_COLOR, SLOT_EMISSIVE},
                   {INPUT_OPACITY, SLOT_ALPHA},
                   {INPUT_NORMAL, SLOT_NORMAL},
                   {INPUT_BUMP, SLOT_BUMP},
                   {INPUT_OCCLUSION, SLOT_OCCLUSION}};

typedef struct {
    Fbx *fbx;
    const FbxObject *object, *geometry;
    const Shader *shader; /* may be NULL */
    SceneMaterial *material;
    const FbxObject *textures[SLOT_COUNT];
} Reading;

static vec3 get_color(const Reading *reading, const char *name, f32 fallback) {
    return clamp(vec3_from_numbers(fbx_vector(&reading->fbx->objects, reading->object, name, fallback).at), 0.0f,
                 FACTOR_LIMIT);
}

static f32 get_number(const Reading *reading, const char *name, f32 fallback) {
    return get_color(reading, name, fallback).x;
}

static bool states(const Reading *reading, const char *name) {
    return fbx_own_property(&reading->fbx->objects, reading->object, name);
}

/* Exporters disagree on the transparency's colour and factor, and write a whole transparency for what is opaque too. */
static f32 read_opacity(const Reading *reading) {
    f32 factor = get_number(reading, "TransparencyFactor", 0);
    f32 opacity = 1 - (factor == 1 ? average(get_color(reading, "TransparentColor", 0)) : factor);
    if (states(reading, "Opacity") && (factor == 0 || factor == 1)) opacity = get_number(reading, "Opacity", 1);
    return opacity > 0 || reading->fbx->from_blender ? saturate(opacity) : 1;
}

static void read_phong(const Reading *reading) {
    SceneMaterial *material = reading->material;
    vec3 diffuse = get_color(reading, "DiffuseColor", DEFAULT_GREY) * get_number(reading, "DiffuseFactor", 1);
    if (states(reading, "Diffuse") && !states(reading, "DiffuseColor"))
        diffuse = get_color(reading, "Diffuse", DEFAULT_GREY);
    vec3_store(material->base_color, min(diffuse, vec3(1)));
    material->base_color[3] = read_opacity(reading);
    vec3_store(material->emissive, get_color(reading, "EmissiveColor", 0));
    material->emissive[3] = get_number(reading, "EmissiveFactor", 1);
    material->normal_strength = material->bump_scale = get_number(reading, "BumpFactor", 1);
    if (strcasecmp(fbx_child_text(&reading->fbx->objects.document, reading->object->record, "ShadingModel"),
                   "lambert") == 0)
        return;
    const char *key =
        states(reading, "Shininess") && !states(reading, "ShininessExponent") ? "Shininess" : "ShininessExponent";
    material->roughness = roughness_from_shininess(get_number(reading, key, 0), SMOOTHEST_SHININESS);
    f32 specular = 2 * get_number(reading, "SpecularFactor", 0.25f),
        reflection = get_number(reading, "ReflectionFactor", 0);
    if (!reading->fbx->from_blender) { /* which writes the base colour for these two */
        specular = min(specular * max_component(get_color(reading, "SpecularColor", 1)), 0.5f);
        reflection *= max_component(get_color(reading, "ReflectionColor", 1));
    }
    material_set_specular_level(material, specular);
    material->metallic = saturate(reflection);
}

/* "" if the shader lacks that input. */
static const char *input_key(const Shader *shader, ShaderInput input, bool of_map, char key[KEY_SIZE]) {
    if (!shader->names[input]) return "";
    snprintf(key, KEY_SIZE, "%s%s%s%s", shader->prefix, of_map ? shader->map_prefix : "", shader->names[input],
             of_map ? shader->map_suffix : "");
    return key;
}

static vec3 input_color(const Reading *reading, ShaderInput input, f32 fallback) {
    return get_color(reading, input_key(reading->shader, input, false, (char[KEY_SIZE]){}), fallback);
}

static f32 input_share(const Reading *reading, ShaderInput input, f32 fallback) {
    return saturate(input_color(reading, input, fallback).x);
}

static const Shader *find_shader(const Reading *reading) {
    char key[KEY_SIZE];
    for (const Shader *shader = shaders; shader < shaders + COUNT_OF(shaders); shader++)
        if (states(reading, input_key(shader, INPUT_BASE_COLOR, false, key)) ||
            states(reading, input_key(shader, INPUT_ROUGHNESS, false, key)))
            return shader;
    return NULL;
}

static void read_shader(const Reading *reading, bool *glossy) {
    SceneMaterial *material = reading->material;
    vec3_store(material->base_color,
               min(input_color(reading, INPUT_BASE_COLOR, DEFAULT_GREY) * input_share(reading, INPUT_BASE_WEIGHT, 1),
                   vec3(1)));
    material->base_color[3] = input_share(reading, INPUT_OPACITY, 1);
    material->metallic = input_share(reading, INPUT_METALLIC, 0);
    *glossy = input_color(reading, INPUT_IS_GLOSSINESS, 0).x == 1;
    material->roughness =
        *glossy ? 1 - input_share(reading, INPUT_ROUGHNESS, 1) : input_share(reading, INPUT_ROUGHNESS, 0.5f);
    material->specular = input_share(reading, INPUT_SPECULAR, 1);
    vec3_store(material->specular_color, min(input_color(reading, INPUT_SPECULAR_COLOR, 1), vec3(1)));
    material->ior = clamp(input_color(reading, INPUT_IOR, material->ior).x, 1.0f, 10.0f);
    material->transmission = input_share(reading, INPUT_TRANSMISSION, 0);
    material->thickness = material->transmission > 0 && input_share(reading, INPUT_THIN_WALLED, 0) == 0 ? 1.0f : 0.0f;
    material->clearcoat = input_share(reading, INPUT_COAT, 0);
    material->clearcoat_roughness = input_share(reading, INPUT_COAT_ROUGHNESS, 0);
    vec3_store(material->sheen_color,
               min(input_color(reading, INPUT_SHEEN_COLOR, 1), vec3(1)) * input_share(reading, INPUT_SHEEN, 0));
    material->sheen_roughness = input_share(reading, INPUT_SHEEN_ROUGHNESS, 0);
    material->anisotropy = input_share(reading, INPUT_ANISOTROPY, 0);
    vec3_store(material->emissive, input_color(reading, INPUT_EMISSION_COLOR, 0));
    material->emissive[3] = input_color(reading, INPUT_EMISSION, 1).x;
    material->normal_strength = material->bump_scale = input_color(reading, INPUT_BUMP_AMOUNT, 1).x;
}

/* 3ds Max and Stingray each have a switch for a map. */
static bool is_switched_off(const Reading *reading, const char *property) {
    char key[KEY_SIZE];
    const char *name = strstr(property, "|TEX_");
    snprintf(key, sizeof key, name ? "Maya|use_%s" : "%s_on", name ? name + strlen("|TEX_") : property);
    return get_number(reading, key, 1) == 0;
}

static bool bind_texture(Reading *reading, const char *property, u32 slot, Error *error) {
    FbxObject *texture = *property ? fbx_property_child(reading->object, property) : NULL;
    if (!texture || reading->textures[slot] || is_switched_off(reading, property)) return true;
    reading->textures[slot] = texture;
    if (strstr(property, "Displacement")) fbx_warn(reading->fbx, "%s is shown as a bump map.", property);
    return fbx_read_texture(reading->fbx, texture, reading->geometry, &reading->material->textures[slot], error);
}

static bool bind_textures(Reading *reading, Error *error) {
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(base_color_maps); i++)
        ok = ok && bind_texture(reading, base_color_maps[i], SLOT_BASE_COLOR, error);
    for (size_t i = 0; reading->shader && i < COUNT_OF(shader_maps); i++)
        ok = ok && bind_texture(reading, input_key(reading->shader, shader_maps[i].input, true, (char[KEY_SIZE]){}),
                                shader_maps[i].slot, error);
    for (size_t i = 0; i < COUNT_OF(phong_maps); i++)
        ok = ok && bind_texture(reading, phong_maps[i].property, phong_maps[i].slot, error);
    return ok;
}

/* A map takes the place of the emission's colour and of the opacity. */
static void settle_factors(const Reading *reading) {
    SceneMaterial *material = reading->material;
    if (material->textures[SLOT_EMISSIVE].image == NONE) {
        vec3_store(material->emissive, vec3_load(material->emissive) * material->emissive[3]);
        material->emissive[3] = 1;
    } else if (reading->textures[SLOT_EMISSIVE] != fbx_property_child(reading->object, "EmissiveFactor")) {
        vec3_store(material->emissive, vec3(0));
    }
    if (material->textures[SLOT_ALPHA].image != NONE) material->base_color[3] = 1;
    if (material->base_color[3] < 1) material->alpha_mode = ALPHA_BLEND;
}

static bool is_shader_input(const Shader *shader, const char *property) {
    for (ShaderInput input = 0; shader && input < INPUT_COUNT; input++)
        if (strcmp(property, input_key(shader, input, false, (char[KEY_SIZE]){})) == 0) return true;
    return strstr(property, "_map") || strstr(property, "ClassID") || strstr(property, "TypeId");
}

static void report_ignored(const Reading *reading) {
    const FbxDocument *document = &reading->fbx->objects.document;
    FBX_EACH_LINK(link, reading->object) {
        bool used = !strstr(link->child->type, "Texture");
        for (u32 slot = 0; slot < SLOT_COUNT; slot++) used |= reading->textures[slot] == link->child;
        if (!used && !is_switched_off(reading, link->property))
            fbx_warn(reading->fbx, "The map of \"%.80s\" is ignored.", link->property);
    }
    if (max_component(get_color(reading, "AmbientColor", 0)) * get_number(reading, "AmbientFactor", 1) > 0 &&
        states(reading, "AmbientColor"))
        fbx_warn(reading->fbx, "AmbientColor is ignored: ambient light is traced.");
    char names[700] = "";
    FBX_EACH_CHILD(property, document, reading->object->properties) {
        const char *name = fbx_text(document, property, 0);
        size_t length = strlen(names);
        if (strchr(name, '|') && fbx_value(document, property, FBX_PROPERTY_VALUE).number != 0 &&
            !is_shader_input(reading->shader, name))
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                     length ? strrchr(name, '|') + 1 : name);
    }
    if (*names) fbx_warn(reading->fbx, "These properties of a shader are ignored: %s.", names);
}

bool fbx_find_material(Fbx *fbx, FbxObject *object, const FbxObject *geometry, u32 *index, Error *error) {
    u32 *known = object ? &object->index : &fbx->default_material;
    *index = *known;
    if (*known != NONE) return true;
    *index = *known = u32(fbx->scene->materials.count);
    if (!maps_add_material(fbx->importer, object ? object->name : DEFAULT_MATERIAL_NAME, DEFAULT_GREY, error) ||
        !ARRAY_PUSH(&fbx->glossy, error, false))
        return false;
    Reading reading = {
        .fbx = fbx, .object = object, .geometry = geometry, .material = &fbx->scene->materials.at[*index]};
    if (!object) {
        if (fbx_find(&fbx->objects.document, geometry->record, "LayerElementColor"))
            vec3_store(reading.material->base_color, vec3(1));
        return true;
    }
    reading.shader = find_shader(&reading);
    if (reading.shader)
        read_shader(&reading, &fbx->glossy.at[*index]);
    else
        read_phong(&reading);
    if (!bind_textures(&reading, error)) return FAIL_WITHIN(error, "material \"%s\"", object->name);
    settle_factors(&reading);
    report_ignored(&reading);
    return true;
}

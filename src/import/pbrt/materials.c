/* pbrt's materials as SceneMaterials. What may be a texture goes into the recipe, and is bound later. */
#include "import/pbrt/pbrt.h"

#include <stdio.h>
#include <string.h>

enum { MIX_DEPTH_LIMIT = 8 };

typedef struct {
    Pbrt *pbrt;
    Statement *statement;
    SceneMaterial material;
    Recipe recipe;
} Reading;

typedef struct {
    char at[40];
} ParameterName;

static ParameterName prefixed(const char *prefix, const char *name) {
    ParameterName joined;
    snprintf(joined.at, sizeof joined.at, "%s%s", prefix, name);
    return joined;
}

/* Ours is the root of GGX's alpha. pbrt's is alpha, or its square if it is remapped. */
static u32 get_roughness(Reading *reading, const char *prefix, const char *name) {
    ParameterName own = prefixed(prefix, name);
    if (!find_parameter(reading->statement, own.at)) own = prefixed(prefix, "roughness");
    TextureNode root = {.kind = NODE_POWER};
    TextureNode exponent = {.value = vec3(get_bool(reading->statement, "remaproughness", true) ? 0.25f : 0.5f)};
    root.inputs[1] = make_texture(reading->pbrt, reading->statement, exponent);
    root.inputs[0] = get_scalar_texture(reading->pbrt, reading->statement, own.at, 0);
    return make_texture(reading->pbrt, reading->statement, root);
}

/* KHR_materials_anisotropy widens alpha along the tangent to mix(alpha, 1, anisotropy squared). */
static void read_roughness(Reading *reading, const char *prefix, u32 slot) {
    u32 along_u = get_roughness(reading, prefix, "uroughness"), along_v = get_roughness(reading, prefix, "vroughness");
    const TextureNode *nodes = reading->pbrt->textures.nodes.at;
    vec3 u = nodes[along_u].value, v = nodes[along_v].value;
    bool constant = nodes[along_u].kind == NODE_CONSTANT && nodes[along_v].kind == NODE_CONSTANT;
    reading->recipe.textures[slot] = along_u;
    if (constant ? u.x == v.x : nodes[along_u].inputs[0] == nodes[along_v].inputs[0]) return;
    if (!constant || slot != SLOT_ROUGHNESS) {
        pbrt_warn(reading->pbrt, reading->statement->place, "\"%suroughness\" is used for both directions.", prefix);
        return;
    }
    f32 narrow = square(saturate(min(u.x, v.x))), wide = square(saturate(max(u.x, v.x)));
    reading->recipe.textures[slot] = u.x < v.x ? along_u : along_v;
    reading->material.anisotropy = sqrt(ratio(wide - narrow, 1 - narrow));
    reading->material.anisotropy_rotation = u.x < v.x ? PI / 2 : 0;
}

static vec3 get_index(Reading *reading, const char *name, vec3 fallback) {
    return clamp(get_spectrum(reading->pbrt, reading->statement, name, SPECTRUM_ALBEDO, fallback), 0.01f, 1e3f);
}

static void read_diffuse(Reading *reading) {
    reading->material.specular = 0;
    reading->recipe.textures[SLOT_BASE_COLOR] =
        get_color_texture(reading->pbrt, reading->statement, "reflectance", 0.5f);
}

static void read_coated_diffuse(Reading *reading) {
    read_diffuse(reading);
    read_roughness(reading, "", SLOT_ROUGHNESS);
    reading->material.specular = 1;
    reading->material.ior = get_index(reading, "eta", vec3(1.5f)).y;
    reading->material.internal_reflection = true;
}

static void read_metal(Reading *reading, const char *prefix) {
    SceneMaterial *material = &reading->material;
    vec3 eta, k;
    find_named_spectrum("metal-Cu-eta", &eta);
    find_named_spectrum("metal-Cu-k", &k);
    material->metallic = 1;
    read_roughness(reading, prefix, SLOT_ROUGHNESS);
    if (find_parameter(reading->statement, "reflectance")) {
        u32 texture = get_color_texture(reading->pbrt, reading->statement, "reflectance", 1);
        const TextureNode *node = &reading->pbrt->textures.nodes.at[texture];
        if (node->kind != NODE_CONSTANT) { /* then Schlick's curve stands in for Fresnel's */
            reading->recipe.textures[SLOT_BASE_COLOR] = texture;
            return;
        }
        vec3 reflectance = clamp(node->value, 0.0f, 0.9999f);
        eta = vec3(1);
        k = 2.0f * sqrt(reflectance / (1.0f - reflectance));
    } else {
        eta = get_index(reading, prefixed(prefix, "eta").at, eta);
        k = clamp(get_spectrum(reading->pbrt, reading->statement, prefixed(prefix, "k").at, SPECTRUM_ALBEDO, k), 0.0f,
                  1e4f);
    }
    material->conductor = true;
    vec3_store(material->conductor_eta, eta);
    vec3_store(material->conductor_k, k);
}

static void read_conductor(Reading *reading) { read_metal(reading, ""); }

static void read_coated_conductor(Reading *reading) {
    read_metal(reading, "conductor.");
    read_roughness(reading, "interface.", SLOT_CLEARCOAT_ROUGHNESS);
    reading->material.clearcoat = 1;
    reading->material.clearcoat_ior = get_index(reading, "interface.eta", vec3(1.5f)).y;
    pbrt_warn(reading->pbrt, reading->statement->place,
              "\"coatedconductor\" is approximated by a clear coat on metal.");
}

static void read_thin_dielectric(Reading *reading) {
    reading->material.ior = get_index(reading, "eta", vec3(1.5f)).y;
    reading->material.transmission = 1;
    reading->material.roughness = 0;
}

static void read_dielectric(Reading *reading) {
    vec3 eta = get_index(reading, "eta", vec3(1.5f));
    read_roughness(reading, "", SLOT_ROUGHNESS);
    reading->material.ior = eta.y;
    reading->material.transmission = reading->material.thickness = 1;
    reading->material.dispersion = clamp(20 * ratio(eta.z - eta.x, eta.y - 1), 0.0f, 1e3f);
}

/* Its share of transmission is set when its textures are bound. */
static void read_diffuse_transmission(Reading *reading) {
    const struct {
        const char *name;
        u32 slot;
    } colors[] = {{"reflectance", SLOT_BASE_COLOR}, {"transmittance", SLOT_DIFFUSE_TRANSMISSION_COLOR}};
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        TextureNode scaled = {.kind = NODE_PRODUCT};
        scaled.inputs[0] = get_color_texture(reading->pbrt, reading->statement, colors[i].name, 0.25f);
        scaled.inputs[1] = get_scalar_texture(reading->pbrt, reading->statement, "scale", 1);
        reading->recipe.textures[colors[i].slot] = make_texture(reading->pbrt, reading->statement, scaled);
    }
    reading->material.specular = 0;
}

static void read_mix(Reading *reading) {
    Pbrt *pbrt = reading->pbrt;
    const Parameter *names = get_list(reading->statement, "materials", PARAMETER_STRING, 2);
    if (!names)
        statement_fault(reading->statement, &(Parameter){.name = "materials", .place = reading->statement->place},
                        "is missing.");
    for (int i = 0; names && i < 2; i++) {
        u32 part = names_find(&pbrt->materials.indices, names->strings.at[i]);
        if (part == NONE || !pbrt->materials.definitions.at[part].defined) {
            statement_fault(reading->statement, names, "names \"%s\", which is not defined.", names->strings.at[i]);
            return;
        }
        reading->material.mix_materials[i] = part;
        reading->recipe.mix_depth = max(reading->recipe.mix_depth, pbrt->recipes.at[part].mix_depth + 1);
        if (reading->recipe.mix_depth > MIX_DEPTH_LIMIT)
            statement_fault(reading->statement, names, "nests mixes past the limit of %d.", MIX_DEPTH_LIMIT);
    }
    reading->material.kind = MATERIAL_MIX;
    reading->recipe.textures[SLOT_MIX] = get_scalar_texture(pbrt, reading->statement, "amount", 0.5f);
}

static void read_interface(Reading *reading) { reading->material.kind = MATERIAL_INTERFACE; }

static const struct {
    const char *type;
    void (*read)(Reading *reading);
    const char *stand_in; /* for a type that we lack */
} types[] = {
    {"diffuse", read_diffuse, NULL},
    {"coateddiffuse", read_coated_diffuse, NULL},
    {"conductor", read_conductor, NULL},
    {"coatedconductor", read_coated_conductor, NULL},
    {"dielectric", read_dielectric, NULL},
    {"thindielectric", read_thin_dielectric, NULL},
    {"diffusetransmission", read_diffuse_transmission, NULL},
    {"mix", read_mix, NULL},
    {"interface", read_interface, NULL},
    {"none", read_interface, NULL},
    {"", read_interface, NULL},
    {"subsurface", read_coated_diffuse, "coateddiffuse"},
    {"hair", read_diffuse, "diffuse"},
    {"measured", read_diffuse, "diffuse"},
};

static bool read_material(Reading *reading, const char *type, Error *error) {
    Pbrt *pbrt = reading->pbrt;
    Statement *statement = reading->statement;
    size_t i = 0;
    while (i < COUNT_OF(types) && strcmp(type, types[i].type) != 0) i++;
    if (i == COUNT_OF(types))
        return FAIL(error, ERROR_UNSUPPORTED,
                    "\"%s\" is not a material of pbrt-v4; `pbrt --upgrade` converts scenes of earlier versions.", type);
    if (types[i].stand_in)
        pbrt_warn(pbrt, statement->place, "The material \"%s\" is replaced by \"%s\".", type, types[i].stand_in);
    types[i].read(reading);
    reading->recipe.textures[SLOT_NORMAL] = get_image_texture(pbrt, statement, "normalmap", true);
    if (reading->recipe.textures[SLOT_NORMAL] == NONE && find_parameter(statement, "displacement"))
        reading->recipe.textures[SLOT_BUMP] = get_scalar_texture(pbrt, statement, "displacement", 0);
    if (statement->failed) return false;
    u32 normal_map = reading->recipe.textures[SLOT_NORMAL]; /* bound at once, since tangents depend on it */
    if (normal_map != NONE) reading->material.textures[SLOT_NORMAL] = pbrt->textures.nodes.at[normal_map].binding;
    reading->recipe.textures[SLOT_NORMAL] = NONE;
    return true;
}

static bool list_material(Pbrt *pbrt, const char *name, u32 index, Error *error) {
    return index < pbrt->recipes.count || pbrt_add_material(pbrt, name, material_default(), recipe_empty(), error);
}

static bool define_material(Pbrt *pbrt, Statement *statement, const char *name, const char *type, u32 *index,
                            Error *error) {
    Reading reading = {pbrt, statement, material_default(), recipe_empty()};
    reading.recipe.place = statement->place;
    if (!read_material(&reading, type, error) ||
        !namespace_define(&pbrt->materials, name, statement->place, index, error) ||
        !list_material(pbrt, name, *index, error))
        return false;
    SceneMaterial *material = &pbrt->scene->materials.at[*index];
    reading.material.name = material->name;
    reading.material.source_id = material->source_id;
    *material = reading.material;
    pbrt->recipes.at[*index] = reading.recipe;
    return true;
}

bool pbrt_material(Pbrt *pbrt, Statement *statement, Error *error) {
    return define_material(pbrt, statement, NULL, statement->names[0], &pbrt->state.surface.material, error);
}

bool pbrt_make_named_material(Pbrt *pbrt, Statement *statement, Error *error) {
    const char *type = get_string(statement, "type", NULL);
    u32 index;
    if (!type) return FAIL(error, ERROR_FORMAT, "A named material needs a \"string type\".");
    return define_material(pbrt, statement, statement->names[0], type, &index, error);
}

bool pbrt_named_material(Pbrt *pbrt, Statement *statement, Error *error) {
    u32 *index = &pbrt->state.surface.material;
    return namespace_use(&pbrt->materials, statement->names[0], statement->place, index, error) &&
           list_material(pbrt, statement->names[0], *index, error);
}

/* Materials and their extensions, as two tables: where each factor and each texture goes. */
#include "import/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

/* Where a member is: in the material itself, in one of its members, or in one of its extensions. */
#define TOP ""
#define CORE "pbrMetallicRoughness"
#define KHR(name) "KHR_materials_" #name
#define GLOSSY KHR(pbrSpecularGlossiness)

#define FIELD(member) offsetof(SceneMaterial, member)

static const struct {
    const char *group, *key;
    size_t offset, count;
    f32 low, high;
} factors[] = {
    {CORE, "baseColorFactor", FIELD(base_color), 4, 0, 1},
    {CORE, "metallicFactor", FIELD(metallic), 1, 0, 1},
    {CORE, "roughnessFactor", FIELD(roughness), 1, 0, 1},
    {TOP, "emissiveFactor", FIELD(emissive), 3, 0, 1e12f},
    {TOP, "alphaCutoff", FIELD(alpha_cutoff), 1, 0, FAR},
    {"normalTexture", "scale", FIELD(normal_strength), 1, -1e3f, 1e3f},
    {"occlusionTexture", "strength", FIELD(occlusion_strength), 1, 0, 1},
    {KHR(emissive_strength), "emissiveStrength", FIELD(emissive[3]), 1, 0, 1e12f},
    {KHR(ior), "ior", FIELD(ior), 1, 0, 1e3f},
    {KHR(specular), "specularFactor", FIELD(specular), 1, 0, 1},
    {KHR(specular), "specularColorFactor", FIELD(specular_color), 3, 0, 1e3f},
    {KHR(transmission), "transmissionFactor", FIELD(transmission), 1, 0, 1},
    {KHR(volume), "thicknessFactor", FIELD(thickness), 1, 0, FAR},
    {KHR(volume), "attenuationDistance", FIELD(attenuation_distance), 1, 0, INFINITY},
    {KHR(volume), "attenuationColor", FIELD(attenuation_color), 3, 0, 1},
    {KHR(dispersion), "dispersion", FIELD(dispersion), 1, 0, 1e3f},
    {KHR(clearcoat), "clearcoatFactor", FIELD(clearcoat), 1, 0, 1},
    {KHR(clearcoat), "clearcoatRoughnessFactor", FIELD(clearcoat_roughness), 1, 0, 1},
    {KHR(sheen), "sheenColorFactor", FIELD(sheen_color), 3, 0, 1},
    {KHR(sheen), "sheenRoughnessFactor", FIELD(sheen_roughness), 1, 0, 1},
    {KHR(anisotropy), "anisotropyStrength", FIELD(anisotropy), 1, 0, 1},
    {KHR(anisotropy), "anisotropyRotation", FIELD(anisotropy_rotation), 1, -1e4f, 1e4f},
    {KHR(iridescence), "iridescenceFactor", FIELD(iridescence), 1, 0, 1},
    {KHR(iridescence), "iridescenceIor", FIELD(iridescence_ior), 1, 1, 1e3f},
    {KHR(iridescence), "iridescenceThicknessMinimum", FIELD(iridescence_thickness[0]), 1, 0, 1e6f},
    {KHR(iridescence), "iridescenceThicknessMaximum", FIELD(iridescence_thickness[1]), 1, 0, 1e6f},
    {KHR(diffuse_transmission), "diffuseTransmissionFactor", FIELD(diffuse_transmission), 1, 0, 1},
    {KHR(diffuse_transmission), "diffuseTransmissionColorFactor", FIELD(diffuse_transmission_color), 3, 0, 1},
    {GLOSSY, "diffuseFactor", FIELD(base_color), 4, 0, 1},
    {GLOSSY, "specularFactor", FIELD(specular_color), 3, 0, 1},
    {GLOSSY, "glossinessFactor", FIELD(roughness), 1, 0, 1}, /* until gltf_bake_glossiness */
};

static const struct {
    const char *group, *key;
    u32 slot;
} textures[] = {
    {CORE, "baseColorTexture", SLOT_BASE_COLOR},
    {CORE, "metallicRoughnessTexture", SLOT_ROUGHNESS},
    {CORE, "metallicRoughnessTexture", SLOT_METALLIC},
    {TOP, "normalTexture", SLOT_NORMAL},
    {TOP, "occlusionTexture", SLOT_OCCLUSION},
    {TOP, "emissiveTexture", SLOT_EMISSIVE},
    {KHR(specular), "specularTexture", SLOT_SPECULAR},
    {KHR(specular), "specularColorTexture", SLOT_SPECULAR_COLOR},
    {KHR(transmission), "transmissionTexture", SLOT_TRANSMISSION},
    {KHR(volume), "thicknessTexture", SLOT_THICKNESS},
    {KHR(clearcoat), "clearcoatTexture", SLOT_CLEARCOAT},
    {KHR(clearcoat), "clearcoatRoughnessTexture", SLOT_CLEARCOAT_ROUGHNESS},
    {KHR(clearcoat), "clearcoatNormalTexture", SLOT_CLEARCOAT_NORMAL},
    {KHR(sheen), "sheenColorTexture", SLOT_SHEEN_COLOR},
    {KHR(sheen), "sheenRoughnessTexture", SLOT_SHEEN_ROUGHNESS},
    {KHR(anisotropy), "anisotropyTexture", SLOT_ANISOTROPY},
    {KHR(iridescence), "iridescenceTexture", SLOT_IRIDESCENCE},
    {KHR(iridescence), "iridescenceThicknessTexture", SLOT_IRIDESCENCE_THICKNESS},
    {KHR(diffuse_transmission), "diffuseTransmissionTexture", SLOT_DIFFUSE_TRANSMISSION},
    {KHR(diffuse_transmission), "diffuseTransmissionColorTexture", SLOT_DIFFUSE_TRANSMISSION_COLOR},
    {GLOSSY, "diffuseTexture", SLOT_BASE_COLOR},
    {GLOSSY, "specularGlossinessTexture", SLOT_SPECULAR_COLOR},
};

bool gltf_material_reads(const char *group, const char *key) {
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (strcmp(group, factors[i].group) == 0 && (!key || strcmp(key, factors[i].key) == 0)) return true;
    for (size_t i = 0; key && i < COUNT_OF(textures); i++)
        if (strcmp(group, textures[i].group) == 0 && strcmp(key, textures[i].key) == 0) return true;
    return false;
}

/* All else in an unlit material is a fallback for readers that lack the extension. */
static bool is_part_of_unlit(const char *key) {
    return strncmp(key, "baseColor", strlen("baseColor")) == 0 || strcmp(key, "alphaCutoff") == 0;
}

/* The object that holds a key; NULL if there is none, or if the key is only a fallback. */
static const json_t *find_group(const json_t *material, const char *group, const char *key) {
    bool unlit = gltf_extension(material, KHR(unlit));
    if (unlit && !is_part_of_unlit(key)) return NULL;
    if (!unlit && strcmp(group, CORE) == 0 && gltf_extension(material, GLOSSY)) return NULL;
    if (!*group) return material;
    return group[0] == 'K' ? gltf_extension(material, group) : json_object_get(material, group);
}

static bool read_factors(Gltf *gltf, const json_t *object, size_t index, SceneMaterial *material, Error *error) {
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        f32 *values = (f32 *)((char *)material + factors[i].offset);
        const json_t *group = find_group(object, factors[i].group, factors[i].key);
        if (!gltf_numbers(group, factors[i].key, factors[i].count, values, error)) return false;
        for (size_t c = 0; c < factors[i].count; c++) {
            f32 allowed = clamp(values[c], factors[i].low, factors[i].high);
            if (abs(allowed - values[c]) > 1e-3f && group)
                importer_warn(gltf->importer, "%s: materials[%zu]: \"%s\" is out of range, and is clamped.",
                              gltf->importer->path, index, factors[i].key);
            if (json_object_get(group, factors[i].key)) values[c] = allowed;
        }
    }
    const json_t *coat_normal = json_object_get(gltf_extension(object, KHR(clearcoat)), "clearcoatNormalTexture");
    return gltf_numbers(coat_normal, "scale", 1, &material->clearcoat_normal_scale, error);
}

static bool is_glossy(const json_t *material) { return find_group(material, GLOSSY, "glossinessFactor"); }

static bool read_material(Gltf *gltf, const json_t *object, size_t index, SceneMaterial *material, Error *error) {
    bool glossy = is_glossy(object);
    const char *alpha_mode = gltf_text(object, "alphaMode");
    *material = material_default();
    material->metallic = glossy ? 0 : 1;
    material->kind = gltf_extension(object, KHR(unlit)) ? MATERIAL_UNLIT : MATERIAL_LAYERED;
    material->culls_back = true;
    material->double_sided = json_is_true(json_object_get(object, "doubleSided"));
    if (strcmp(alpha_mode, "MASK") == 0) material->alpha_mode = ALPHA_MASK;
    if (strcmp(alpha_mode, "BLEND") == 0) material->alpha_mode = ALPHA_BLEND;
    if (material->alpha_mode == ALPHA_OPAQUE && *alpha_mode && strcmp(alpha_mode, "OPAQUE") != 0)
        importer_warn(gltf->importer, "%s: materials[%zu]: The alphaMode \"%s\" is replaced by OPAQUE.",
                      gltf->importer->path, index, alpha_mode);
    if (!read_factors(gltf, object, index, material, error)) return false;
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        if (!gltf_read_texture(gltf,
                               json_object_get(find_group(object, textures[i].group, textures[i].key), textures[i].key),
                               &material->textures[textures[i].slot], error))
            return FAIL_WITHIN(error, "%s", textures[i].key);
    if (material->ior > 0 && material->ior < 1)
        importer_warn(gltf->importer, "%s: materials[%zu]: An \"ior\" below 1 is taken as 1.", gltf->importer->path,
                      index);
    material->ior = material->ior == 0 ? 1e3f : max(material->ior, 1.0f); /* 0 stands for an infinite index */
    if (material->attenuation_distance > FAR) material->attenuation_distance = 0;
    const TextureBinding *slots = material->textures;
    material->packed_orm =
        slots[SLOT_ROUGHNESS].image != NONE && slots[SLOT_ROUGHNESS].image == slots[SLOT_OCCLUSION].image;
    if (glossy) { /* a dielectric whose reflectance head-on, 0.04, is tinted to the specular colour */
        vec3_store(material->specular_color, vec3_load(material->specular_color) / 0.04f);
        importer_warn(gltf->importer, "%s: %s is approximated by a tinted dielectric.", gltf->importer->path, GLOSSY);
    }
    return true;
}

static bool add_material(Gltf *gltf, const json_t *object, Error *error) {
    size_t index = gltf->scene->materials.count;
    SceneMaterial material;
    char name[40] = "Default", source_id[40] = "gltf:material/default";
    if (!read_material(gltf, object, index, &material, error)) return FAIL_WITHIN(error, "materials[%zu]", index);
    if (object) snprintf(name, sizeof name, "Material %zu", index);
    if (object) snprintf(source_id, sizeof source_id, "gltf:material/%zu", index);
    material.name = *gltf_text(object, "name") ? (char *)gltf_text(object, "name") : name;
    material.source_id = source_id;
    return scene_add_material(gltf->scene, material, error);
}

bool gltf_read_materials(Gltf *gltf, Error *error) {
    size_t count = json_array_size(gltf_list(gltf, "materials"));
    gltf->default_material = u32(count);
    bool ok = importer_spend(gltf->importer, BUDGET_MATERIALS, count, error) &&
              ALLOCATE(gltf->images, json_array_size(gltf_list(gltf, "images")), error);
    for (size_t i = 0; ok && i < count; i++) ok = add_material(gltf, gltf_element(gltf, "materials", i), error);
    return ok;
}

bool gltf_add_default_material(Gltf *gltf, Error *error) {
    return gltf->scene->materials.count > gltf->default_material || add_material(gltf, NULL, error);
}

bool gltf_bake_glossiness(Gltf *gltf, Error *error) {
    for (size_t i = 0; i < gltf->default_material; i++) {
        if (!is_glossy(gltf_element(gltf, "materials", i))) continue;
        SceneMaterial *material = &gltf->scene->materials.at[i];
        TextureBinding glossiness = material->textures[SLOT_SPECULAR_COLOR];
        glossiness.channel = 3;
        if (!importer_use_glossiness(gltf->importer, glossiness, material->roughness, material, error)) return false;
    }
    return true;
}

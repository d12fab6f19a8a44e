/* Materials and their extensions. */
#include "import/gltf/gltf.h"
#include "import/gltf/material_tables.h"

#include <stdio.h>
#include <string.h>

bool gltf_material_reads(const char *group, const char *key) {
    if (key && strcmp(group, OWN) == 0 && strcmp(key, "model") == 0) return true;
    for (size_t i = 0; i < COUNT_OF(gltf_factors); i++)
        if (strcmp(group, gltf_factors[i].group) == 0 && (!key || strcmp(key, gltf_factors[i].key) == 0)) return true;
    for (size_t i = 0; key && i < COUNT_OF(gltf_textures); i++)
        if (strcmp(group, gltf_textures[i].group) == 0 && strcmp(key, gltf_textures[i].key) == 0) return true;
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
    return gltf_is_extension(group) ? gltf_extension(material, group) : json_object_get(material, group);
}

static bool read_factors(Gltf *gltf, const json_t *object, size_t index, SceneMaterial *material, Error *error) {
    for (size_t i = 0; i < COUNT_OF(gltf_factors); i++) {
        f32 *values = (f32 *)((char *)material + gltf_factors[i].offset);
        const json_t *group = find_group(object, gltf_factors[i].group, gltf_factors[i].key);
        if (!gltf_numbers(group, gltf_factors[i].key, gltf_factors[i].count, values, error)) return false;
        for (size_t c = 0; c < gltf_factors[i].count; c++) {
            f32 allowed = clamp(values[c], gltf_factors[i].low, gltf_factors[i].high);
            if (abs(allowed - values[c]) > 1e-3f && group)
                importer_warn(gltf->importer, "%s: materials[%zu]: \"%s\" is out of range, and is clamped.",
                              gltf->importer->path, index, gltf_factors[i].key);
            if (json_object_get(group, gltf_factors[i].key)) values[c] = allowed;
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
    if (strcmp(gltf_text(gltf_extension(object, OWN), "model"), "openpbr") == 0) material->model = MODEL_OPENPBR;
    material->culls_back = true;
    material->double_sided = json_is_true(json_object_get(object, "doubleSided"));
    if (strcmp(alpha_mode, "MASK") == 0) material->alpha_mode = ALPHA_MASK;
    if (strcmp(alpha_mode, "BLEND") == 0) material->alpha_mode = ALPHA_BLEND;
    if (material->alpha_mode == ALPHA_OPAQUE && *alpha_mode && strcmp(alpha_mode, "OPAQUE") != 0)
        importer_warn(gltf->importer, "%s: materials[%zu]: The alphaMode \"%s\" is replaced by OPAQUE.",
                      gltf->importer->path, index, alpha_mode);
    if (!read_factors(gltf, object, index, material, error)) return false;
    for (size_t i = 0; i < COUNT_OF(gltf_textures); i++)
        if (!gltf_read_texture(
                gltf,
                json_object_get(find_group(object, gltf_textures[i].group, gltf_textures[i].key), gltf_textures[i].key),
                &material->textures[gltf_textures[i].slot], error))
            return FAIL_WITHIN(error, "%s", gltf_textures[i].key);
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

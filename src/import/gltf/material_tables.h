/* Where glTF has each of a material's factors and textures, for the reader and the writer. */
#ifndef IMPORT_GLTF_MATERIAL_TABLES_H
#define IMPORT_GLTF_MATERIAL_TABLES_H

#include "scene/material.h"

/* Where a member is: in the material itself, in one of its members, or in one of its extensions. */
#define TOP ""
#define CORE "pbrMetallicRoughness"
#define KHR(name) "KHR_materials_" #name
#define GLOSSY KHR(pbrSpecularGlossiness)

/* Our own extension, for what glTF has none for. Its keys are those of a project. */
#define OWN "LOOKDEV_materials_openpbr"

static inline bool gltf_is_extension(const char *group) { return group[0] >= 'A' && group[0] <= 'Z'; }

#define FIELD(member) offsetof(SceneMaterial, member)
#define OWN_COLOR(member, key, initial, low, high, ...) {OWN, key, FIELD(member), 3, low, high},
#define OWN_NUMBER(member, key, initial, low, high, ...) {OWN, key, FIELD(member), 1, (f32)(low), (f32)(high)},

static const struct {
    const char *group, *key;
    size_t offset, count;
    f32 low, high;
} gltf_factors[] = {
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
    OPENPBR_PARAMETERS(OWN_COLOR, OWN_NUMBER)                /* each row ends with its comma */
    PROJECTION_PARAMETERS(OWN_COLOR, OWN_NUMBER)             /* likewise */
    {OWN, "clearcoatIor", FIELD(clearcoat_ior), 1, 1, 3},
    /* These two replace what other readers are given. */
    {OWN, "baseColorFactor", FIELD(base_color), 4, 0, 1},
    {OWN, "specularFactor", FIELD(specular), 1, 0, 2},
};

static const struct {
    const char *group, *key;
    u32 slot;
} gltf_textures[] = {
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
    {OWN, "diffuseRoughnessTexture", SLOT_DIFFUSE_ROUGHNESS},
    {OWN, "metalEdgeColorTexture", SLOT_METAL_EDGE_COLOR},
    {OWN, "transmissionColorTexture", SLOT_TRANSMISSION_COLOR},
    {OWN, "subsurfaceWeightTexture", SLOT_SUBSURFACE},
    {OWN, "subsurfaceColorTexture", SLOT_SUBSURFACE_COLOR},
    {OWN, "subsurfaceRadiusScaleTexture", SLOT_SUBSURFACE_RADIUS},
    {OWN, "coatColorTexture", SLOT_COAT_COLOR},
    {OWN, "fuzzColorTexture", SLOT_FUZZ_COLOR},
    {OWN, "fuzzWeightTexture", SLOT_FUZZ},
};

#endif

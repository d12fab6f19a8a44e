/* The physically based shaders that Maya and 3ds Max keep in a material's own properties. */
#ifndef IMPORT_FBX_SHADERS_H
#define IMPORT_FBX_SHADERS_H

typedef enum {
    INPUT_BASE_COLOR,
    INPUT_BASE_WEIGHT,
    INPUT_METALLIC,
    INPUT_ROUGHNESS,
    INPUT_IS_GLOSSINESS, /* 1 if the roughness is glossiness */
    INPUT_SPECULAR,
    INPUT_SPECULAR_COLOR,
    INPUT_IOR,
    INPUT_TRANSMISSION,
    INPUT_THIN_WALLED,
    INPUT_COAT,
    INPUT_COAT_ROUGHNESS,
    INPUT_SHEEN,
    INPUT_SHEEN_COLOR,
    INPUT_SHEEN_ROUGHNESS,
    INPUT_ANISOTROPY,
    INPUT_EMISSION,
    INPUT_EMISSION_COLOR,
    INPUT_OPACITY,
    INPUT_NORMAL,
    INPUT_BUMP,
    INPUT_BUMP_AMOUNT,
    INPUT_OCCLUSION,
    INPUT_COUNT
} ShaderInput;

/* A material is of the first shader whose base colour or roughness it has. */
typedef struct {
    const char *prefix; /* of each property's name */
    /* A texture is connected to the input's name within these. */
    const char *map_prefix, *map_suffix;
    const char *names[INPUT_COUNT];
} Shader;

static const Shader shaders[] = {
    /* Standard Surface and Arnold */
    {"Maya|",
     "",
     "",
     {[INPUT_BASE_COLOR] = "baseColor",
      [INPUT_BASE_WEIGHT] = "base",
      [INPUT_METALLIC] = "metalness",
      [INPUT_ROUGHNESS] = "specularRoughness",
      [INPUT_SPECULAR] = "specular",
      [INPUT_SPECULAR_COLOR] = "specularColor",
      [INPUT_IOR] = "specularIOR",
      [INPUT_TRANSMISSION] = "transmission",
      [INPUT_THIN_WALLED] = "thinWalled",
      [INPUT_COAT] = "coat",
      [INPUT_COAT_ROUGHNESS] = "coatRoughness",
      [INPUT_SHEEN] = "sheen",
      [INPUT_SHEEN_COLOR] = "sheenColor",
      [INPUT_SHEEN_ROUGHNESS] = "sheenRoughness",
      [INPUT_ANISOTROPY] = "specularAnisotropy",
      [INPUT_EMISSION] = "emission",
      [INPUT_EMISSION_COLOR] = "emissionColor",
      [INPUT_OPACITY] = "opacity",
      [INPUT_BUMP] = "normalCamera"}},
    /* Stingray PBS */
    {"Maya|",
     "TEX_",
     "_map",
     {[INPUT_BASE_COLOR] = "base_color",
      [INPUT_METALLIC] = "metallic",
      [INPUT_ROUGHNESS] = "roughness",
      [INPUT_EMISSION] = "emissive_intensity",
      [INPUT_EMISSION_COLOR] = "emissive",
      [INPUT_OPACITY] = "opacity",
      [INPUT_NORMAL] = "normal",
      [INPUT_OCCLUSION] = "ao"}},
    /* Physical Material */
    {"3dsMax|Parameters|",
     "",
     "_map",
     {[INPUT_BASE_COLOR] = "base_color",
      [INPUT_BASE_WEIGHT] = "base_weight",
      [INPUT_METALLIC] = "metalness",
      [INPUT_ROUGHNESS] = "roughness",
      [INPUT_IS_GLOSSINESS] = "roughness_inv",
      [INPUT_SPECULAR] = "reflectivity",
      [INPUT_SPECULAR_COLOR] = "refl_color",
      [INPUT_IOR] = "trans_ior",
      [INPUT_TRANSMISSION] = "transparency",
      [INPUT_THIN_WALLED] = "thin_walled",
      [INPUT_COAT] = "coating",
      [INPUT_COAT_ROUGHNESS] = "coat_roughness",
      [INPUT_SHEEN] = "sheen",
      [INPUT_SHEEN_COLOR] = "sheen_color",
      [INPUT_SHEEN_ROUGHNESS] = "sheen_roughness",
      [INPUT_EMISSION] = "emission",
      [INPUT_EMISSION_COLOR] = "emit_color",
      [INPUT_OPACITY] = "cutout",
      [INPUT_BUMP] = "bump",
      [INPUT_BUMP_AMOUNT] = "bump_map_amt"}},
    /* PBR Material (Metal/Rough) */
    {"3dsMax|main|",
     "",
     "_map",
     {[INPUT_BASE_COLOR] = "basecolor",
      [INPUT_METALLIC] = "metalness",
      [INPUT_ROUGHNESS] = "roughness",
      [INPUT_IS_GLOSSINESS] = "useGlossiness",
      [INPUT_EMISSION_COLOR] = "emit_color",
      [INPUT_OPACITY] = "opacity",
      [INPUT_NORMAL] = "norm",
      [INPUT_BUMP_AMOUNT] = "bump_map_amt",
      [INPUT_OCCLUSION] = "ao"}},
};

/* Maps whose names do not follow their shader's rule. */
static const char *const base_color_maps[] = {"Maya|TEX_color_map", "3dsMax|main|base_color_map"};

#endif

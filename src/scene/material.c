#include "scene/material.h"

#include "math/acescg.h"
#include "math/affine.h"

SceneMaterial material_default(void) {
    SceneMaterial material = {.base_color = {1, 1, 1, 1},
                              .emissive = {0, 0, 0, 1},
                              .roughness = 1,
                              .occlusion_strength = 1,
                              .normal_strength = 1,
                              .bump_scale = 1,
                              .alpha_cutoff = 0.5f,
                              .ior = 1.5f,
                              .specular = 1,
                              .attenuation_color = {1, 1, 1},
                              .iridescence_thickness = {100, 400},
                              .mix_materials = {NONE, NONE},
                              .mix_amount = 0.5f,
                              .inside_medium = NONE,
                              .outside_medium = NONE,
#define BINDING(index, constant, key, label, use, read) [index] = {.image = NONE, .channel = read, .scale = {1, 1}},
                              .textures = {TEXTURE_SLOTS(BINDING)},
#define INITIAL_COLOR(member, key, initial, ...) .member = {initial, initial, initial},
#define INITIAL_NUMBER(member, key, initial, ...) .member = initial,
                              LAYER_PARAMETERS(INITIAL_COLOR, INITIAL_NUMBER)};
    vec3_store(material.subsurface_radius_scale, vec3(1, 0.5f, 0.25f)); /* OpenPBR's, in place of the table's grey */
    return material;
}

SceneMaterial material_in_space(SceneMaterial material, u32 space) {
#define LIST_COLOR(member, ...) material.member,
    f32 *colors[] = {material.base_color,    material.emissive,    material.attenuation_color,
                     material.conductor_eta, material.conductor_k, LAYER_PARAMETERS(LIST_COLOR, SKIP_PARAMETER)};
    for (size_t i = 0; space != WORKING_REC709 && i < sizeof colors / sizeof *colors; i++)
        vec3_store(colors[i], to_working_space(space, vec3_load(colors[i])));
    return material;
}

TextureUse slot_use(u32 slot) {
#define USE(index, constant, key, label, use, channel) use,
    static const TextureUse uses[] = {TEXTURE_SLOTS(USE)};
    return uses[slot];
}

TextureUse binding_use(const TextureBinding *binding, u32 slot) {
    return slot_use(slot) == TEXTURE_SRGB && binding->linear ? TEXTURE_LINEAR : slot_use(slot);
}

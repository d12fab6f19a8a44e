#include "export/glb.h"
#include "import/gltf/material_tables.h"

#include <string.h>

enum { GL_NEAREST = 9728, GL_LINEAR = 9729, GL_LINEAR_MIPMAP_LINEAR = 9987 };

static json_t *group_of(Glb *glb, json_t *material, const char *group) {
    return !*group                    ? material
           : gltf_is_extension(group) ? glb_extension(glb, material, group)
                                      : glb_member(glb, material, group);
}

static u32 add_texture(Glb *glb, u32 image, TextureBinding binding) {
    static const int wraps[] = {[WRAP_REPEAT] = 10497, [WRAP_CLAMP] = 33071, [WRAP_MIRROR] = 33648};
    u32 sampler = glb_append(glb, glb->root, "samplers",
                             json_pack("{s:i, s:i, s:i, s:i}", "magFilter", binding.nearest ? GL_NEAREST : GL_LINEAR,
                                       "minFilter", binding.no_mipmaps ? GL_LINEAR : GL_LINEAR_MIPMAP_LINEAR, "wrapS",
                                       wraps[binding.wrap[0]], "wrapT", wraps[binding.wrap[1]]));
    return glb_append(glb, glb->root, "textures", json_pack("{s:i, s:i}", "sampler", sampler, "source", image));
}

/* Gives what the slot's factor must be multiplied by. */
static f32 write_texture(Glb *glb, const Packing *packing, json_t *info) {
    u32 image;
    glb->failed = glb->failed || !packing_add(glb->exporter, packing, &image, glb->error);
    if (glb->failed) return 1;
    TextureBinding binding = packing->binding;
    glb_set(glb, info, "index", json_integer(add_texture(glb, image, binding)));
    if (binding.uv_set) glb_set(glb, info, "texCoord", json_integer(binding.uv_set));
    if (binding.scale[0] != 1 || binding.scale[1] != 1 || binding.rotation != 0 || binding.offset[0] != 0 ||
        binding.offset[1] != 0) {
        json_t *transform = glb_extension(glb, info, "KHR_texture_transform");
        glb_set(glb, transform, "scale", json_floats(binding.scale, 2));
        glb_set(glb, transform, "rotation", json_float(binding.rotation));
        glb_set(glb, transform, "offset", json_floats(binding.offset, 2));
    }
    return glb->exporter->packed.at[image].peak;
}

static void write_textures(Glb *glb, SceneMaterial *material, json_t *object) {
    for (size_t i = 0; i < COUNT_OF(gltf_textures); i++) {
        u32 slot = gltf_textures[i].slot, second = slot == SLOT_ROUGHNESS    ? SLOT_METALLIC
                                                   : slot == SLOT_BASE_COLOR ? SLOT_ALPHA
                                                                             : NONE;
        Packing packing;
        if (slot == SLOT_METALLIC || strcmp(gltf_textures[i].group, GLOSSY) == 0 ||
            !packing_plan(glb->exporter, material, slot, second, &packing))
            continue;
        json_t *info = glb_member(glb, group_of(glb, object, gltf_textures[i].group), gltf_textures[i].key);
        f32 peak = write_texture(glb, &packing, info);
        if (slot == SLOT_EMISSIVE) material->emissive[3] *= peak;
        if (slot == SLOT_SPECULAR_COLOR)
            vec3_store(material->specular_color, vec3_load(material->specular_color) * peak);
        if (slot == SLOT_SUBSURFACE_RADIUS) material->subsurface_radius *= peak;
        if (slot == SLOT_CLEARCOAT_NORMAL) glb_set(glb, info, "scale", json_float(material->clearcoat_normal_scale));
    }
}

/* The nearest material for a reader that lacks our extension. */
static SceneMaterial nearest_in_gltf(const SceneMaterial *material) {
    SceneMaterial nearest = *material, defaults = material_default();
#define RESET_PARAMETER(member, ...) memcpy(&nearest.member, &defaults.member, sizeof nearest.member);
    OPENPBR_PARAMETERS(RESET_PARAMETER, RESET_PARAMETER)
    PROJECTION_PARAMETERS(RESET_PARAMETER, RESET_PARAMETER)
    nearest.clearcoat_ior = defaults.clearcoat_ior;
    nearest.specular = min(material->specular, 1.0f);
    vec3 base = vec3_load(material->base_color), tint = vec3_load(material->transmission_color);
    vec3 dielectric = mix(mix(base, vec3_load(material->subsurface_color), material->subsurface),
                          material->model == MODEL_GLTF ? base * tint : tint, material->transmission);
    if (material->textures[SLOT_BASE_COLOR].image == NONE)
        vec3_store(nearest.base_color, mix(dielectric, base, material->metallic) *
                                           mix(vec3(1), vec3_load(material->coat_color), material->clearcoat));
    return nearest;
}

/* glTF's own factors where they differ from its defaults, and ours where they differ from those. */
static void write_factors(Glb *glb, const SceneMaterial *material, json_t *object) {
    SceneMaterial defaults = material_default(), nearest = nearest_in_gltf(material);
    defaults.metallic = 1;
    for (size_t i = 0; i < COUNT_OF(gltf_factors); i++) {
        const char *group = gltf_factors[i].group;
        bool is_own = strcmp(group, OWN) == 0;
        const f32 *values = (const f32 *)((const char *)(is_own ? material : &nearest) + gltf_factors[i].offset);
        const f32 *usual = (const f32 *)((const char *)(is_own ? &nearest : &defaults) + gltf_factors[i].offset);
        f32 held[4] = {};
        bool differs = false, clamped = false;
        for (size_t c = 0; c < gltf_factors[i].count; c++) {
            held[c] = clamp(values[c], gltf_factors[i].low, gltf_factors[i].high);
            differs |= values[c] != usual[c];
            clamped |= held[c] != values[c];
        }
        if (!differs || strcmp(group, GLOSSY) == 0 || (strstr(group, "Texture") && !json_object_get(object, group)))
            continue;
        if (clamped) material_warn(glb->exporter, material, "Its %s is clamped to glTF's range.", gltf_factors[i].key);
        glb_set(glb, group_of(glb, object, group), gltf_factors[i].key,
                gltf_factors[i].count == 1 ? json_float(held[0]) : json_floats(held, u32(gltf_factors[i].count)));
    }
}

void glb_add_material(Glb *glb, const SceneMaterial *source) {
    SceneMaterial material = *source;
    json_t *object = json_pack("{s:o, s:b, s:s}", "name", json_text(material.name), "doubleSided",
                               material.double_sided || !material.culls_back, "alphaMode",
                               (const char *[]){"OPAQUE", "MASK", "BLEND"}[material.alpha_mode]);
    glb_append(glb, glb->root, "materials", object);
    if (glb->failed) return;
    f32 brightest = max(max_component(vec3_load(material.emissive)), 1.0f);
    vec3_store(material.emissive, vec3_load(material.emissive) / brightest);
    material.emissive[3] *= brightest;
    if (material.alpha_mode != ALPHA_MASK) material.alpha_cutoff = material_default().alpha_cutoff;
    if (material.clearcoat == 0) material.clearcoat_ior = material_default().clearcoat_ior;
    if (material.kind == MATERIAL_UNLIT) glb_extension(glb, object, KHR(unlit));
    write_textures(glb, &material, object);
    write_factors(glb, &material, object);
    if (json_object_get(json_object_get(object, "extensions"), OWN))
        material_warn(glb->exporter, source,
                      "What glTF lacks of it is in the extension %s, which other programs ignore.", OWN);
    if (material.model == MODEL_OPENPBR) glb_set(glb, glb_extension(glb, object, OWN), "model", json_string("openpbr"));
}

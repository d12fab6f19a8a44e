#include "render/upload/materials.h"

#include "kernel/material/microfacet.h"
#include "render/upload/albedo_tables.h"

#include <string.h>

enum { MEDIUM_LIMIT = 0xffff };

static size_t medium_count(const Scene *scene) {
    size_t count = 1 + scene->media.count + scene->materials.count;
    return count < MEDIUM_LIMIT ? count : MEDIUM_LIMIT;
}

static u32 scene_medium(u32 index) { return index == NONE ? 0 : index + 1; }
static vec4 load_with(const f32 rgb[3], f32 w) { return vec4(max(vec3_load(rgb), vec3(0.0f)), w); }

static MaterialLayers convert_layers(const SceneMaterial *m) {
    return (MaterialLayers){.specular_color = load_with(m->specular_color, saturate(m->transmission)),
                            .coat = {saturate(m->clearcoat), saturate(m->clearcoat_roughness),
                                     m->clearcoat_normal_scale, max(m->clearcoat_ior, 1.0f)},
                            .sheen = min(load_with(m->sheen_color, m->sheen_roughness), vec4(1.0f)),
                            .iridescence = {saturate(m->iridescence), m->iridescence_ior, m->iridescence_thickness[0],
                                            m->iridescence_thickness[1]},
                            .diffuse_transmission =
                                clamp(load_with(m->diffuse_transmission_color, m->diffuse_transmission), 0.0f, 1.0f),
                            .conductor_eta = load_with(m->conductor_eta, m->dispersion),
                            .conductor_k = load_with(m->conductor_k, m->bump_scale),
                            .anisotropy = {saturate(m->anisotropy), cos(m->anisotropy_rotation),
                                           sin(m->anisotropy_rotation), m->mix_amount},
                            .media = {scene_medium(m->inside_medium), scene_medium(m->outside_medium)},
                            .mixed = {m->mix_materials[0], m->mix_materials[1]}};
}

static bool needs_layers(const SceneMaterial *m, u32 textured) {
    vec3 tint = vec3_load(m->specular_color) - 1.0f;
    return m->kind == MATERIAL_INTERFACE || m->kind == MATERIAL_MIX || m->transmission > 0 || m->clearcoat > 0 ||
           m->anisotropy > 0 || m->iridescence > 0 || m->diffuse_transmission > 0 ||
           max_component(vec3_load(m->sheen_color)) > 0 || m->conductor || m->internal_reflection ||
           dot(tint, tint) > 0 || has_flag(textured, 1u << SLOT_SPECULAR | 1u << SLOT_SPECULAR_COLOR | 1u << SLOT_BUMP);
}

/* Whether some of it may be smooth glass, or not there at all. */
static bool lets_shadows_through(const Scene *scene, const SceneMaterial *m, u32 depth) {
    if (m->kind == MATERIAL_MIX)
        return depth < 4 && (lets_shadows_through(scene, &scene->materials.at[m->mix_materials[0]], depth + 1) ||
                             lets_shadows_through(scene, &scene->materials.at[m->mix_materials[1]], depth + 1));
    bool smooth = square(m->roughness) < SMOOTH_ALPHA || m->textures[SLOT_ROUGHNESS].image != NONE ||
                  (m->thickness > 0 && m->ior < 1.001f);
    return m->kind == MATERIAL_INTERFACE || (m->kind == MATERIAL_LAYERED && m->transmission > 0 && smooth);
}

static bool is_clear_glass(const SceneMaterial *m) {
    f32 opacity = 1.0f - min(m->base_color[0], min(m->base_color[1], m->base_color[2])) * m->transmission;
    return m->kind == MATERIAL_LAYERED && m->thickness > 0 &&
           opacity + m->metallic + m->clearcoat + m->iridescence + m->attenuation_distance <= 0 &&
           m->alpha_mode == ALPHA_OPAQUE && m->inside_medium == NONE && m->outside_medium == NONE;
}

static bool shares_one_fetch(const Binding *bindings, u32 textured) {
    Binding roughness = bindings[SLOT_ROUGHNESS], metallic = bindings[SLOT_METALLIC];
    metallic.flags -= 1u << BINDING_CHANNEL_SHIFT;
    return has_flag(textured, 1u << SLOT_ROUGHNESS) && ((roughness.flags >> BINDING_CHANNEL_SHIFT) & 3) == 1 &&
           roughness.image == metallic.image && roughness.flags == metallic.flags &&
           length(roughness.matrix - metallic.matrix) + length(roughness.offset - metallic.offset) == 0;
}

static Material convert_core(const Scene *scene, const SceneMaterial *m, const Binding *bindings, u32 textured,
                             f32 emission_scale) {
    bool scatters = m->kind != MATERIAL_UNLIT;
    vec3 emission = clamp(vec3_load(m->emissive) * (m->emissive[3] * emission_scale), 0.0f, 1e20f);
    const struct {
        bool set;
        u32 flag;
    } flags[] = {
        {m->alpha_mode == ALPHA_MASK, MATERIAL_MASKED},
        {m->alpha_mode == ALPHA_BLEND, MATERIAL_BLENDED},
        {lets_shadows_through(scene, m, 0), MATERIAL_FILTERS_SHADOWS},
        {m->double_sided, MATERIAL_EMITS_BEHIND},
        {(m->packed_orm && has_flag(textured, 1u << SLOT_ROUGHNESS)) || shares_one_fetch(bindings, textured),
         MATERIAL_PACKED_ORM},
        {m->normal_flip_y, MATERIAL_FLIPS_GREEN},
        {scatters && needs_layers(m, textured), MATERIAL_HAS_LAYERS},
        {!scatters, MATERIAL_IS_UNLIT},
        {m->kind == MATERIAL_INTERFACE, MATERIAL_IS_INTERFACE},
        {m->kind == MATERIAL_MIX && max_component(emission) == 0, MATERIAL_IS_MIX},
        {m->kind == MATERIAL_LAYERED && m->thickness > 0 && (m->transmission > 0 || m->diffuse_transmission > 0),
         MATERIAL_IS_SOLID},
        {m->culls_back && !m->double_sided && m->transmission + m->diffuse_transmission <= 0, MATERIAL_CULLS_BACK},
        {!textured && is_clear_glass(m), MATERIAL_IS_CLEAR},
        {m->conductor, MATERIAL_IS_CONDUCTOR},
        {m->internal_reflection, MATERIAL_REFLECTS_INSIDE},
    };
    /* glTF's index of 0 stands for one so high that everything is reflected. */
    Material material = {.base_color = load_with(m->base_color, m->base_color[3]),
                         .emission = vec4(emission, m->normal_strength),
                         .roughness = m->roughness,
                         .metallic = scatters ? m->metallic : 0,
                         .specular = scatters ? max(m->specular, 0.0f) : 0,
                         .ior = m->ior > 0 ? clamp(m->ior, 0.25f, 100.0f) : 100.0f,
                         .alpha_cutoff = m->alpha_cutoff,
                         .textured = textured};
    for (size_t i = 0; i < COUNT_OF(flags); i++) material.flags |= flags[i].set ? flags[i].flag : 0;
    return material;
}

/* Beer and Lambert's law, from the colour that is left after the attenuation distance. */
static Medium inner_medium(const SceneMaterial *m) {
    if (!(m->attenuation_distance > 0)) return (Medium){};
    return (Medium){
        .extinction =
            vec4(min(-log(clamp(vec3_load(m->attenuation_color), 1e-6f, 1.0f)) / m->attenuation_distance, vec3(1e18f)),
                 0.0f)};
}

bool materials_create(Materials *materials, Device *device, const Scene *scene, Error *error) {
    size_t count = scene->materials.count + 1;
    materials->count = (u32)count;
    if (scene->media.count >= MEDIUM_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d media.", MEDIUM_LIMIT - 1);
    if (!ALLOCATE(materials->core, count, error) || !ALLOCATE(materials->layers, count, error) ||
        !ALLOCATE(materials->bindings, count * SLOT_COUNT, error) ||
        !ALLOCATE(materials->media, medium_count(scene), error))
        return false;
    materials->core[count - 1] = (Material){.roughness = 1, .ior = 1, .flags = MATERIAL_IS_LIGHT};
    for (size_t i = 0; i < scene->media.count; i++) {
        const SceneMedium *medium = &scene->media.at[i];
        vec4 scattering = load_with(medium->scattering, clamp(medium->asymmetry, -0.99f, 0.99f));
        materials->media[i + 1] =
            (Medium){vec4(load_with(medium->absorption, 0).xyz + scattering.xyz, 0.0f), scattering};
    }
    Store *stores = materials->stores;
    return store_upload(device, &stores[MATERIALS_CORE], materials->core, count * sizeof(Material), error) &&
           store_resize(device, &stores[MATERIALS_LAYERS], count * sizeof(MaterialLayers), error) &&
           store_resize(device, &stores[MATERIALS_BINDINGS], count * SLOT_COUNT * sizeof(Binding), error) &&
           store_upload(device, &stores[MATERIALS_MEDIA], materials->media, medium_count(scene) * sizeof(Medium),
                        error) &&
           store_upload(device, &stores[MATERIALS_ALBEDOS], albedo_table_bytes, sizeof albedo_table_bytes, error);
}

/* The bytes of a mirror that have to go to the device. */
typedef struct {
    void *mirror;
    size_t begin, end;
} Patch;

static bool patch_record(Patch *patch, size_t index, const void *record, size_t size) {
    char *place = (char *)patch->mirror + index * size;
    if (memcmp(place, record, size) == 0) return false;
    memcpy(place, record, size);
    if (!patch->end) patch->begin = index * size;
    patch->end = (index + 1) * size;
    return true;
}

/* Whether what the lights were made from has changed. */
static bool emits_differently(Material before, Material after, bool bindings_differ) {
    if (max_component(before.emission.xyz + after.emission.xyz) == 0) return false;
    return bindings_differ || length(before.emission.xyz - after.emission.xyz) > 0 ||
           has_flag(before.flags ^ after.flags, MATERIAL_EMITS_BEHIND | MATERIAL_MASKED | MATERIAL_BLENDED);
}

bool materials_update(Materials *materials, Device *device, const Scene *scene, const Textures *textures,
                      f32 emission_scale) {
    Patch patches[] = {[MATERIALS_CORE] = {.mirror = materials->core},
                       [MATERIALS_LAYERS] = {.mirror = materials->layers},
                       [MATERIALS_BINDINGS] = {.mirror = materials->bindings},
                       [MATERIALS_MEDIA] = {.mirror = materials->media}};
    bool emission_changed = false;
    for (size_t i = 0, next_medium = 1 + scene->media.count; i < scene->materials.count; i++) {
        const SceneMaterial *source = &scene->materials.at[i];
        Binding bindings[SLOT_COUNT] = {};
        u32 textured = 0;
        for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
            const Texture *texture = textures_find(textures, scene, source, slot);
            if (texture) bindings[slot] = texture_binding(texture, &source->textures[slot], slot);
            textured |= texture ? 1u << slot : 0;
        }
        Material before = materials->core[i], core = convert_core(scene, source, bindings, textured, emission_scale);
        MaterialLayers layers = convert_layers(source);
        /* Where a file names its media, glass without one leaves a ray in the medium that it was in. */
        if (has_flag(core.flags, MATERIAL_IS_SOLID) && !layers.media.x &&
            (source->attenuation_distance > 0 || !scene->media.count) && next_medium < medium_count(scene)) {
            Medium medium = inner_medium(source);
            layers.media.x = (u32)next_medium;
            patch_record(&patches[MATERIALS_MEDIA], next_medium++, &medium, sizeof medium);
        }
        patch_record(&patches[MATERIALS_CORE], i, &core, sizeof core);
        patch_record(&patches[MATERIALS_LAYERS], i, &layers, sizeof layers);
        emission_changed |=
            emits_differently(before, core, patch_record(&patches[MATERIALS_BINDINGS], i, bindings, sizeof bindings));
    }
    for (size_t i = 0; i < COUNT_OF(patches); i++)
        device_write(device, materials->stores[i].buffer, patches[i].begin,
                     (char *)patches[i].mirror + patches[i].begin, patches[i].end - patches[i].begin);
    return emission_changed;
}

void materials_free(Materials *materials, Device *device) {
    stores_free(device, materials->stores, MATERIALS_STORE_COUNT);
    free(materials->core);
    free(materials->layers);
    free(materials->bindings);
    free(materials->media);
    *materials = (Materials){};
}

static bool has_rare_layers(const Material *core, const MaterialLayers *layers) {
    u32 core_slots = (1u << (SLOT_ALPHA + 1)) - 1;
    return has_flag(core->flags, MATERIAL_HAS_LAYERS) &&
           (has_flag(core->flags, MATERIAL_IS_MIX) || has_flag(core->textured, ~(core_slots | 1u << SLOT_THICKNESS)) ||
            max_component(layers->sheen.xyz) + layers->iridescence.x + layers->anisotropy.x + layers->conductor_eta.w >
                0);
}

void materials_describe(const Materials *materials, const Scene *scene, SceneData *data) {
    data->materials.at = store_address(materials->stores[MATERIALS_CORE]);
    data->material_layers.at = store_address(materials->stores[MATERIALS_LAYERS]);
    data->bindings.at = store_address(materials->stores[MATERIALS_BINDINGS]);
    data->media.at = store_address(materials->stores[MATERIALS_MEDIA]);
    data->albedo_tables.at = store_address(materials->stores[MATERIALS_ALBEDOS]);
    data->camera_medium = scene_medium(scene->camera_medium);
    if (scene->media.count) data->features |= FEATURE_RARE_LAYERS;
    if (data->camera_medium) data->features |= FEATURE_LAYERS;
    for (u32 i = 0; i < materials->count; i++) {
        u32 flags = materials->core[i].flags;
        data->has_mirrors |= has_flag(flags, MATERIAL_FILTERS_SHADOWS) ||
                             square(materials->core[i].roughness) < SMOOTH_ALPHA ||
                             has_flag(materials->core[i].textured, 1u << SLOT_ROUGHNESS);
        data->has_culling |= has_flag(flags, MATERIAL_CULLS_BACK);
        data->has_tinted_glass |= has_flag(flags, MATERIAL_FILTERS_SHADOWS) && !has_flag(flags, MATERIAL_IS_CLEAR);
        data->has_glass |= has_flag(flags, MATERIAL_FILTERS_SHADOWS);
        if (has_flag(flags, MATERIAL_HAS_LAYERS)) data->features |= FEATURE_LAYERS;
        if (has_rare_layers(&materials->core[i], &materials->layers[i])) data->features |= FEATURE_RARE_LAYERS;
        if (has_flag(flags, MATERIAL_MASKED | MATERIAL_BLENDED | MATERIAL_FILTERS_SHADOWS))
            data->features |= FEATURE_ANY_HIT;
    }
}

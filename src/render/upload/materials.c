#include "render/upload/materials.h"

#include "device/cpu/prelude.h"
#include "render/upload/albedo_tables.h"

#include "kernel/closure/bsdf.h"

#include <string.h>

enum { MEDIUM_LIMIT = 0xffff, SPARE_MATERIALS = 32 };

static size_t medium_count(const Scene *scene) {
    size_t count = 1 + scene->media.count + scene->materials.count;
    return count < MEDIUM_LIMIT ? count : MEDIUM_LIMIT;
}

static u32 scene_medium(u32 index) { return index == NONE ? 0 : index + 1; }
static vec4 load_color(const f32 rgb[3], f32 w) { return vec4(max(vec3_load(rgb), vec3(0.0f)), w); }

/* Fills all of `layers`, padding too, so that records compare as bytes. */
static void convert_layers(const SceneMaterial *m, MaterialLayers *layers) {
    memset(layers, 0, sizeof *layers);
#define CONVERT_COLOR(member, key, initial, low, high, ...)                                                            \
    layers->member = vec4(clamp(vec3_load(m->member), (f32)(low), (f32)(high)), 0.0f);
#define CONVERT_NUMBER(member, key, initial, low, high, ...)                                                           \
    layers->member = (low) < 0 ? m->member : clamp(m->member, (f32)(low), (f32)(high));
    LAYER_PARAMETERS(CONVERT_COLOR, CONVERT_NUMBER)
    layers->conductor_eta = load_color(m->conductor_eta, 0);
    layers->conductor_k = load_color(m->conductor_k, 0);
    layers->iridescence_thickness = vec2(m->iridescence_thickness[0], m->iridescence_thickness[1]);
    layers->mix_materials = uvec2(m->mix_materials[0], m->mix_materials[1]);
    layers->mix_amount = m->mix_amount;
    layers->bump_scale = m->bump_scale;
    layers->inside_medium = scene_medium(m->inside_medium);
    layers->outside_medium = scene_medium(m->outside_medium);
#define FIND_CLOSURE(name, Type, constant, index, features)                                                            \
    layers->closures |= name##_is_present(*layers) ? constant : 0;
    SURFACE_CLOSURES(FIND_CLOSURE)
}

/* The closures that need a feature, or any of several. */
static u32 closures_needing(u32 wanted) {
#define IF_NEEDED(name, Type, constant, index, features) | (has_flag(features, wanted) ? constant : 0)
    return 0 SURFACE_CLOSURES(IF_NEEDED);
}

static bool is_white(vec4 color) { return length(color.xyz - 1.0f) == 0; }

/* A material of OpenPBR's model that has none of these is the same in glTF's. */
static bool needs_openpbr_model(const SceneMaterial *m, const MaterialLayers *layers, u32 textured) {
    return m->model == MODEL_OPENPBR &&
           (m->specular != 1 || !is_white(layers->specular_color) || m->clearcoat + m->anisotropy > 0 ||
            has_flag(textured, 1u << SLOT_SPECULAR | 1u << SLOT_SPECULAR_COLOR) ||
            (m->transmission > 0 &&
             (!is_white(load_color(m->base_color, 0)) || has_flag(textured, 1u << SLOT_BASE_COLOR))));
}

/* Whether it has an input that only FEATURE_OPENPBR reads. */
static bool has_openpbr_inputs(const MaterialLayers *layers, u32 textured) {
    return layers->diffuse_roughness + layers->fuzz > 0 || !is_white(layers->metal_edge_color) ||
           !is_white(layers->transmission_color) ||
           has_flag(textured, 1u << SLOT_METAL_EDGE_COLOR | 1u << SLOT_TRANSMISSION_COLOR | 1u << SLOT_COAT_COLOR) ||
           (layers->clearcoat > 0 &&
            (layers->coat_darkening + layers->coat_anisotropy > 0 || !is_white(layers->coat_color)));
}

static bool needs_layers(const SceneMaterial *m, const MaterialLayers *layers, u32 textured) {
    return m->kind == MATERIAL_INTERFACE || m->kind == MATERIAL_MIX ||
           has_flag(layers->closures, closures_needing(ALL_FEATURES)) || m->transmission > 0 || m->anisotropy > 0 ||
           m->iridescence > 0 || m->conductor || m->internal_reflection || !is_white(layers->specular_color) ||
           needs_openpbr_model(m, layers, textured) || has_openpbr_inputs(layers, textured) ||
           has_flag(textured, 1u << SLOT_SPECULAR | 1u << SLOT_SPECULAR_COLOR | 1u << SLOT_BUMP);
}

/* Whether some of it may be smooth glass, or not there at all. */
static bool lets_shadows_through(const Scene *scene, const SceneMaterial *m, u32 depth) {
    if (m->kind == MATERIAL_MIX)
        return depth < 4 && (lets_shadows_through(scene, &scene->materials.at[m->mix_materials[0]], depth + 1) ||
                             lets_shadows_through(scene, &scene->materials.at[m->mix_materials[1]], depth + 1));
    bool smooth = square(m->roughness) < DELTA_ALPHA || m->textures[SLOT_ROUGHNESS].image != NONE ||
                  (m->thickness > 0 && m->ior < 1.001f);
    return m->kind == MATERIAL_INTERFACE || (m->kind == MATERIAL_LAYERED && m->transmission > 0 && smooth);
}

static bool is_clear_glass(const SceneMaterial *m) {
    vec3 tint = vec3_load(m->transmission_color) * (m->model == MODEL_GLTF ? vec3_load(m->base_color) : vec3(1.0f));
    f32 opacity = 1.0f - min(tint.x, min(tint.y, tint.z)) * m->transmission;
    return m->kind == MATERIAL_LAYERED && m->thickness > 0 &&
           opacity + m->metallic + m->clearcoat + m->iridescence + m->fuzz + m->flake_coverage +
                   m->attenuation_distance <=
               0 &&
           m->alpha_mode == ALPHA_OPAQUE && m->inside_medium == NONE && m->outside_medium == NONE;
}

static bool shares_one_fetch(const Binding *bindings, u32 textured) {
    Binding roughness = bindings[SLOT_ROUGHNESS], metallic = bindings[SLOT_METALLIC];
    metallic.flags -= 1u << BINDING_CHANNEL_SHIFT;
    return has_flag(textured, 1u << SLOT_ROUGHNESS) && ((roughness.flags >> BINDING_CHANNEL_SHIFT) & 3) == 1 &&
           roughness.image == metallic.image && roughness.flags == metallic.flags &&
           length(roughness.matrix - metallic.matrix) + length(roughness.offset - metallic.offset) == 0;
}

static Material convert_core(const Scene *scene, const SceneMaterial *m, const MaterialLayers *layers,
                             const Binding *bindings, u32 textured, f32 emission_scale) {
    bool scatters = m->kind != MATERIAL_UNLIT;
    bool transmits = m->transmission > 0 || m->diffuse_transmission > 0,
         is_solid = m->kind == MATERIAL_LAYERED && m->thickness > 0 && transmits;
    vec3 emission =
        scatters ? clamp(vec3_load(m->emissive) * (m->emissive[3] * emission_scale), 0.0f, 1e20f) : vec3(0.0f);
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
        {scatters && needs_layers(m, layers, textured), MATERIAL_HAS_LAYERS},
        {!scatters, MATERIAL_IS_UNLIT},
        {m->kind == MATERIAL_INTERFACE, MATERIAL_IS_INTERFACE},
        {m->kind == MATERIAL_MIX && max_component(emission) == 0, MATERIAL_IS_MIX},
        {is_solid, MATERIAL_IS_SOLID},
        {is_solid && m->transmission > 0 && !scene->relative_iors && !scene->media.count, MATERIAL_NESTS},
        {transmits || m->kind == MATERIAL_INTERFACE, MATERIAL_TRANSMITS},
        {m->invisible, MATERIAL_IS_INVISIBLE},
        {m->culls_back && !m->double_sided && !transmits, MATERIAL_CULLS_BACK},
        {!textured && is_clear_glass(m), MATERIAL_IS_CLEAR},
        {m->conductor, MATERIAL_IS_CONDUCTOR},
        {m->internal_reflection, MATERIAL_REFLECTS_INSIDE},
        {needs_openpbr_model(m, layers, textured), MATERIAL_IS_OPENPBR},
        {m->kind == MATERIAL_LAYERED && m->subsurface > 0, MATERIAL_HAS_SUBSURFACE},
        {m->triplanar_size > 0, MATERIAL_IS_TRIPLANAR},
        {m->kind == MATERIAL_LAYERED && m->flake_coverage > 0, MATERIAL_HAS_FLAKES},
    };
    constexpr f32 LARGEST_IOR = 1e6f; /* which glTF's index of 0 stands for: everything is reflected */
    Material material = {.base_color = load_color(m->base_color, m->base_color[3]),
                         .emission = vec4(emission, 0.0f),
                         .roughness = m->roughness,
                         .metallic = scatters ? m->metallic : 0,
                         .specular = scatters ? max(m->specular, 0.0f) : 0,
                         .ior = m->ior > 0 ? clamp(m->ior, 1.0f / LARGEST_ETA, LARGEST_IOR) : LARGEST_IOR,
                         .alpha_cutoff = m->alpha_cutoff,
                         .normal_strength = m->normal_strength,
                         .textured = textured};
    for (size_t i = 0; i < COUNT_OF(flags); i++) material.flags |= flags[i].set ? flags[i].flag : 0;
    return material;
}

void material_convert(const Scene *scene, const SceneMaterial *source, const Binding *bindings, u32 textured,
                      f32 emission_scale, Material *core, MaterialLayers *layers) {
    convert_layers(source, layers);
    *core = convert_core(scene, source, layers, bindings, textured, emission_scale);
}

/* What fills a solid. Its extinction follows from the colour that is left after the attenuation distance. */
static void convert_interior(const SceneMaterial *m, const Material *core, Medium *medium) {
    bool nests = has_flag(core->flags, MATERIAL_NESTS);
    memset(medium, 0, sizeof *medium);
    medium->ior = nests ? clamp(core->ior, 1.0f, LARGEST_ETA) : 1.0f;
    medium->priority = nests ? m->priority : 0;
    if (!(m->attenuation_distance > 0)) return;
    vec3 scattering = clamp(vec3_load(m->transmission_scatter), 0.0f, 1.0f);
    vec3 absorption = -log(clamp(vec3_load(m->attenuation_color), 1e-6f, 1.0f)) - scattering;
    absorption += max(max_component(-absorption), 0.0f); /* OpenPBR adds grey until no channel is negative */
    medium->extinction.xyz = min((absorption + scattering) / m->attenuation_distance, vec3(1e18f));
    medium->scattering.xyz = min(scattering / m->attenuation_distance, vec3(1e18f));
    medium->asymmetry = clamp(m->transmission_scatter_anisotropy, -0.99f, 0.99f);
}

static void free_mirrors(Materials *materials) {
    void *mirrors[] = {materials->core, materials->layers, materials->bindings, materials->media};
    for (size_t i = 0; i < COUNT_OF(mirrors); i++) free(mirrors[i]);
    materials->core = NULL;
    materials->layers = NULL;
    materials->bindings = NULL;
    materials->media = NULL;
}

/* With room for a few more, since a new buffer makes the host wait for the device. */
static bool upload_records(Device *device, Buffer *buffer, const void *records, size_t count, size_t size,
                           Error *error) {
    return buffer_upload_within(device, buffer, records, count * size, (count + SPARE_MATERIALS) * size, error);
}

bool materials_create(Materials *materials, Device *device, const Scene *scene, u32 working_space, Error *error) {
    free_mirrors(materials);
    size_t count = scene->materials.count + 1;
    materials->working_space = working_space;
    materials->count = (u32)count;
    if (scene->media.count >= MEDIUM_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d media.", MEDIUM_LIMIT - 1);
    if (!ALLOCATE(materials->core, count, error) || !ALLOCATE(materials->layers, count, error) ||
        !ALLOCATE(materials->bindings, count * SLOT_COUNT, error) ||
        !ALLOCATE(materials->media, medium_count(scene), error))
        return false;
    materials->core[count - 1] = (Material){.roughness = 1, .ior = 1, .flags = MATERIAL_IS_LIGHT};
    materials->media[0].ior = 1;
    for (size_t i = 0; i < scene->media.count; i++) {
        const SceneMedium *medium = &scene->media.at[i];
        vec4 scattering = vec4(to_working_space(working_space, load_color(medium->scattering, 0).xyz), 0);
        vec4 absorption = vec4(to_working_space(working_space, load_color(medium->absorption, 0).xyz), 0);
        materials->media[i + 1] =
            (Medium){absorption + scattering, scattering, clamp(medium->asymmetry, -0.99f, 0.99f), 1, 0};
    }
    Buffer *buffers = materials->buffers;
    return upload_records(device, &buffers[MATERIALS_CORE], materials->core, count, sizeof(Material), error) &&
           upload_records(device, &buffers[MATERIALS_LAYERS], materials->layers, count, sizeof(MaterialLayers),
                          error) &&
           upload_records(device, &buffers[MATERIALS_BINDINGS], materials->bindings, count,
                          SLOT_COUNT * sizeof(Binding), error) &&
           upload_records(device, &buffers[MATERIALS_MEDIA], materials->media, medium_count(scene), sizeof(Medium),
                          error) &&
           (buffers[MATERIALS_ALBEDOS].buffer ||
            buffer_upload(device, &buffers[MATERIALS_ALBEDOS], albedo_table_bytes, sizeof albedo_table_bytes, error));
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
static bool emits_differently(Material before, Material after, bool rest_differs) {
    if (max_component(before.emission.xyz + after.emission.xyz) == 0) return false;
    return rest_differs || length(before.emission.xyz - after.emission.xyz) > 0 ||
           has_flag(before.flags ^ after.flags,
                    MATERIAL_EMITS_BEHIND | MATERIAL_IS_INVISIBLE | MATERIAL_MASKED | MATERIAL_BLENDED);
}

bool materials_update(Materials *materials, Device *device, const Scene *scene, const Textures *textures,
                      f32 emission_scale) {
    Patch patches[] = {[MATERIALS_CORE] = {.mirror = materials->core},
                       [MATERIALS_LAYERS] = {.mirror = materials->layers},
                       [MATERIALS_BINDINGS] = {.mirror = materials->bindings},
                       [MATERIALS_MEDIA] = {.mirror = materials->media}};
    bool emission_changed = false;
    for (size_t i = 0, next_medium = 1 + scene->media.count; i < scene->materials.count; i++) {
        const SceneMaterial converted = material_in_space(scene->materials.at[i], materials->working_space),
                            *source = &converted;
        Binding bindings[SLOT_COUNT] = {};
        u32 textured = 0;
        for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
            const Texture *texture = textures_find(textures, scene, source, slot);
            if (texture) bindings[slot] = texture_binding(texture, &source->textures[slot], slot);
            textured |= texture ? 1u << slot : 0;
        }
        MaterialLayers layers;
        Material before = materials->core[i], core;
        material_convert(scene, source, bindings, textured, emission_scale, &core, &layers);
        /* Where a file names its media, glass without one leaves a ray in the medium that it was in. */
        if (has_flag(core.flags, MATERIAL_IS_SOLID) && !layers.inside_medium &&
            (source->attenuation_distance > 0 || !scene->media.count) && next_medium < medium_count(scene)) {
            Medium medium;
            convert_interior(source, &core, &medium);
            layers.inside_medium = (u32)next_medium;
            patch_record(&patches[MATERIALS_MEDIA], next_medium++, &medium, sizeof medium);
        }
        bool coat_changed = (layers.clearcoat > 0) != (materials->layers[i].clearcoat > 0);
        patch_record(&patches[MATERIALS_CORE], i, &core, sizeof core);
        patch_record(&patches[MATERIALS_LAYERS], i, &layers, sizeof layers);
        emission_changed |= emits_differently(
            before, core, patch_record(&patches[MATERIALS_BINDINGS], i, bindings, sizeof bindings) || coat_changed);
    }
    for (size_t i = 0; i < COUNT_OF(patches); i++)
        device_write(device, materials->buffers[i].buffer, patches[i].begin,
                     (char *)patches[i].mirror + patches[i].begin, patches[i].end - patches[i].begin);
    return emission_changed;
}

void materials_free(Materials *materials, Device *device) {
    buffers_free(device, materials->buffers, MATERIALS_BUFFER_COUNT);
    free_mirrors(materials);
    *materials = (Materials){};
}

static bool has_rare_layers(const Material *core, const MaterialLayers *layers) {
    u32 core_slots = (1u << (SLOT_ALPHA + 1)) - 1;
    return has_flag(core->flags, MATERIAL_IS_MIX) || has_flag(core->textured, ~(core_slots | 1u << SLOT_THICKNESS)) ||
           has_flag(layers->closures, closures_needing(FEATURE_RARE_LAYERS)) ||
           layers->iridescence + layers->anisotropy + layers->dispersion > 0 ||
           (has_flag(core->flags, MATERIAL_IS_SOLID) && max_component(layers->transmission_scatter.xyz) > 0);
}

static u32 material_features(const Material *core, const MaterialLayers *layers) {
    u32 features = has_flag(core->flags, MATERIAL_IS_SOLID) ? FEATURE_MEDIA : 0;
    if (has_flag(core->flags, MATERIAL_NEEDS_ANY_HIT)) features |= FEATURE_ANY_HIT;
    if (has_flag(core->flags, MATERIAL_IS_TRIPLANAR | MATERIAL_HAS_FLAKES)) features |= FEATURE_PROJECTION;
    if (!has_flag(core->flags, MATERIAL_HAS_LAYERS)) return features;
    if (has_flag(core->flags, MATERIAL_HAS_SUBSURFACE)) features |= FEATURE_SUBSURFACE;
    if (has_flag(core->flags, MATERIAL_IS_OPENPBR) || has_openpbr_inputs(layers, core->textured))
        features |= FEATURE_OPENPBR | FEATURE_RARE_LAYERS;
    return features | FEATURE_LAYERS | (has_rare_layers(core, layers) ? FEATURE_RARE_LAYERS : 0);
}

u32 materials_features(const Materials *materials) {
    u32 features = materials->working_space == WORKING_ACESCG ? FEATURE_ACESCG : 0;
    for (u32 i = 0; i < materials->count; i++)
        features |= material_features(&materials->core[i], &materials->layers[i]);
    return features;
}

void materials_describe(const Materials *materials, const Scene *scene, SceneData *data) {
    data->materials.at = buffer_address(materials->buffers[MATERIALS_CORE]);
    data->material_layers.at = buffer_address(materials->buffers[MATERIALS_LAYERS]);
    data->bindings.at = buffer_address(materials->buffers[MATERIALS_BINDINGS]);
    data->media.at = buffer_address(materials->buffers[MATERIALS_MEDIA]);
    data->albedo_tables.at = buffer_address(materials->buffers[MATERIALS_ALBEDOS]);
    data->camera_medium = scene_medium(scene->camera_medium);
    data->features |= materials_features(materials);
    if (scene->media.count) data->features |= FEATURE_LAYERS | FEATURE_RARE_LAYERS | FEATURE_MEDIA;
    for (u32 i = 0; i < materials->count; i++) {
        u32 flags = materials->core[i].flags;
        data->has_mirrors |= has_flag(flags, MATERIAL_FILTERS_SHADOWS | MATERIAL_NESTS) ||
                             square(materials->core[i].roughness) < DELTA_ALPHA ||
                             has_flag(materials->core[i].textured, 1u << SLOT_ROUGHNESS);
        data->has_culling |= has_flag(flags, MATERIAL_CULLS_BACK);
        data->has_tinted_glass |= has_flag(flags, MATERIAL_FILTERS_SHADOWS) && !has_flag(flags, MATERIAL_IS_CLEAR);
        data->has_clear_glass |= has_flag(flags, MATERIAL_FILTERS_SHADOWS) && has_flag(flags, MATERIAL_IS_CLEAR);
        data->has_glass |= has_flag(flags, MATERIAL_FILTERS_SHADOWS | MATERIAL_NESTS);
    }
}

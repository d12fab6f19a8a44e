#include "project/materials.h"

#include "base/folders.h"
#include "original/params.h"
#include "project/color.h"

#include <stdio.h>
#include <string.h>

#define SLOT_CHOICE(index, constant, key, label, ...) {key, label, {}},
const Choice slot_choices[] = {TEXTURE_SLOTS(SLOT_CHOICE){}};
/* The three of TextureWrap, filtered and then not. */
const Choice sampler_choices[] = {{"linearRepeat", "Linear, repeat", {}},
                                  {"linearClamp", "Linear, clamp", {}},
                                  {"linearMirror", "Linear, mirror", {}},
                                  {"nearestRepeat", "Nearest, repeat", {}},
                                  {"nearestClamp", "Nearest, clamp", {}},
                                  {"nearestMirror", "Nearest, mirror", {}},
                                  {}};
const Choice resolution_policy_choices[] = {{"auto", "Auto", {}},
                                            {"source", "Source", {}},
                                            {"4k", "4K", {}},
                                            {"2k", "2K", {}},
                                            {"1k", "1K", {}},
                                            {"512", "512", {}},
                                            {}};
static const u32 policy_sizes[] = {0, IMAGE_SIZE_LIMIT, 4096, 2048, 1024, 512};
static const Choice wrap_choices[] = {{"repeat", "Repeat", {}}, {"clamp", "Clamp", {}}, {"mirror", "Mirror", {}}, {}};
static const Choice alpha_choices[] = {{"opaque", "Opaque", {}}, {"mask", "Mask", {}}, {"blend", "Blend", {}}, {}};
static const Choice model_choices[] = {{"gltf", "glTF", {}}, {"openpbr", "OpenPBR", {}}, {}};
static const Choice kind_choices[] = {
    {"layered", "Layered", {}}, {"unlit", "Unlit", {}}, {"interface", "Interface", {}}, {"mix", "Mix", {}}, {}};

/* A material starts as it was imported, so these tables have no defaults. */
#define KIND_RANGE(from, to) KIND_NUMBER(0, from, to)

#define INPUT(member, name, kind, measure, group, title, text)                                                         \
    PARAM(name, text, .offset = offsetof(SceneMaterial, member), KIND_##kind, .unit = measure, .section = group,       \
          .label = title)
#define LAYER_COLOR(member, key, initial, low, high, ...) INPUT(member, key, COLOR(3, high), __VA_ARGS__),
#define LAYER_NUMBER(member, key, initial, low, high, ...) INPUT(member, key, RANGE(low, high), __VA_ARGS__),

static const Field extension_fields[] = {
    INPUT(specular, "specularFactor", RANGE(0, 2), UNIT_NONE, "Specular", "Weight",
          "Scales the reflection of a non-metal."),
    INPUT(ior, "ior", RANGE(1, 3), UNIT_NONE, "Specular", "IOR",
          "The index of refraction: water 1.33, glass 1.5, diamond 2.42."),
    INPUT(thickness, "thicknessFactor", RANGE(0, UNBOUNDED), UNIT_LENGTH, "Transmission", "Thickness",
          "0 is a thin sheet; any more makes the mesh a solid."),
    INPUT(priority, "priority", INTEGER(0, 0, 15), UNIT_NONE, "Transmission", "Priority",
          "Where solids overlap, the one with the highest fills the space."),
    INPUT(attenuation_color, "attenuationColor", COLOR(3, 1), UNIT_NONE, "Transmission", "Attenuation color",
          "What white becomes over the attenuation distance."),
    INPUT(attenuation_distance, "attenuationDistance", RANGE(0, INFINITY), UNIT_LENGTH, "Transmission",
          "Attenuation distance", "In scene units; 0 absorbs nothing."),
    GLTF_PARAMETERS(LAYER_COLOR, LAYER_NUMBER) /* each row ends with its comma */
    INPUT(iridescence_thickness, "iridescenceThickness", VECTOR(2, 0, 10000), UNIT_NANOMETERS, "Thin film", "Thickness",
          "Nanometres at a texel of 0 and of 1."),
    ORIGINAL_FEATURE_MASK,
    {},
};

const Field material_fields[] = {
    INPUT(base_color, "baseColor", COLOR(4, 1), UNIT_NONE, "Base", "Color", "Linear red, green and blue, and alpha."),
    INPUT(roughness, "roughness", RANGE(0, 1), UNIT_NONE, "Base", "Roughness", "0 is a mirror and 1 is matte."),
    INPUT(metallic, "metallic", RANGE(0, 1), UNIT_NONE, "Base", "Metallic", "0 is a non-metal and 1 a metal."),
    INPUT(emissive, "emissive", COLOR(4, 1e9), UNIT_NONE, "Emission", "Emission",
          "Linear radiance, and a strength that multiplies it."),
    INPUT(normal_strength, "normalStrength", RANGE(0, 2), UNIT_NONE, "Geometry", "Normal strength",
          "Scales the normal map."),
    INPUT(normal_flip_y, "normalFlipY", BOOLEAN(false), UNIT_NONE, "Geometry", "Flip green",
          "The normal map's green points down, as in DirectX."),
    INPUT(bump_scale, "bumpScale", RANGE(-UNBOUNDED, UNBOUNDED), UNIT_LENGTH, "Geometry", "Bump height",
          "Scene units of height for a bump texel of 1."),
    INPUT(occlusion_strength, "occlusionStrength", RANGE(0, 2), UNIT_NONE, "Geometry", "Occlusion strength",
          "Kept for other tools: traced light needs none."),
    INPUT(alpha_mode, "alphaMode", CHOICE(AlphaMode, alpha_choices, 0), UNIT_NONE, "Geometry", "Alpha mode",
          "Whether alpha cuts holes or blends."),
    INPUT(alpha_cutoff, "alphaCutoff", RANGE(0, 1), UNIT_NONE, "Geometry", "Alpha cutoff",
          "The alpha below which a mask cuts a hole."),
    PARAM_FLAG("alphaMasked", "True sets alphaMode to mask; false makes a mask opaque."),
    INPUT(packed_orm, "packedORM", BOOLEAN(false), UNIT_NONE, "Model", "Packed ORM",
          "The roughness image holds occlusion, roughness and metallic."),
    INPUT(double_sided, "doubleSided", BOOLEAN(false), UNIT_NONE, "Geometry", "Double-sided",
          "The back emits too, and in a glTF scene the camera sees it."),
    INPUT(kind, "kind", CHOICE(MaterialKind, kind_choices, 0), UNIT_NONE, "Model", "Kind",
          "Only an imported mix of two materials can be a mix."),
    INPUT(model, "model", CHOICE(MaterialModel, model_choices, 0), UNIT_NONE, "Model", "Model",
          "Whose meaning the specular inputs, anisotropy and coat have."),
    INPUT(mix_amount, "mixAmount", RANGE(0, 1), UNIT_NONE, "Model", "Mix amount",
          "The share of a mix's second material."),
    INPUT(conductor, "conductor", BOOLEAN(false), UNIT_NONE, "Model", "Conductor",
          "The metal has the complex index of refraction below."),
    INPUT(conductor_eta, "conductorEta", VECTOR(3, 0, 100), UNIT_NONE, "Model", "Conductor eta",
          "Its real part, for red, green and blue."),
    INPUT(conductor_k, "conductorK", VECTOR(3, 0, 100), UNIT_NONE, "Model", "Conductor k", "Its imaginary part."),
    INPUT(internal_reflection, "internalReflection", BOOLEAN(false), UNIT_NONE, "Model", "Internal reflection",
          "The colour lies under a darkening varnish."),
    OPENPBR_PARAMETERS(LAYER_COLOR, LAYER_NUMBER)    /* each row ends with its comma */
    PROJECTION_PARAMETERS(LAYER_COLOR, LAYER_NUMBER) /* likewise */
    PARAM_GROUP("gltfExtensions", "Specular, glass, coat, sheen and film.", extension_fields),
    {},
};

#define BINDING(...) MEMBER(TextureBinding, __VA_ARGS__)
const Field binding_fields[] = {
    BINDING(uv_set, "uvSet", INTEGER(0, 0, 1), "Which texture coordinates."),
    BINDING(scale, "scale", VECTOR(2, -1e6, 1e6), "Repeats; applied first."),
    BINDING(rotation, "rotation", RANGE(-1e6, 1e6), "Radians; applied second."),
    BINDING(offset, "offset", VECTOR(2, -1e6, 1e6), "Applied last."),
    BINDING(channel, "channel", INTEGER(0, 0, 3), "Red, green, blue or alpha, for a slot that holds one number."),
    BINDING(wrap[0], "wrapU", CHOICE(TextureWrap, wrap_choices, 0), "Past the left and right edges."),
    BINDING(wrap[1], "wrapV", CHOICE(TextureWrap, wrap_choices, 0), "Past the top and bottom edges."),
    BINDING(nearest, "nearest", BOOLEAN(false), "Shows texels as squares."),
    BINDING(linear, "linear", BOOLEAN(false), "An 8-bit colour image is linear, not sRGB."),
    BINDING(color_space, "colorSpace", SYMBOL(NAME_LIMIT),
            "Its OpenColorIO colour space; empty leaves it to the file."),
    BINDING(size_limit, "sizeLimit", INTEGER(0, 0, IMAGE_SIZE_LIMIT), "Resident pixels; 0 is the project's limit."),
    PARAM_CHOICE("sampler", "Sets nearest, wrapU and wrapV.", sampler_choices),
    PARAM_CHOICE("resolutionPolicy", "Sets sizeLimit.", resolution_policy_choices),
    {},
};

static const Field binding_file_fields[] = {
    INCLUDE_FIELDS(binding_fields),
    PARAM_TEXT("path", "No effect: \"textures\" holds the path."),
    PARAM_FLAG("overridden", "False keeps the imported binding."),
    {},
};

#define SLOT_PATH(index, constant, key, label, ...) PARAM_TEXT(key, label),
#define SLOT_FLAG(index, constant, key, label, ...) PARAM_FLAG(key, label),
#define SLOT_BINDING(index, constant, key, label, ...)                                                                 \
    PARAM_GROUP(key, label, binding_file_fields, .offset = offsetof(SceneMaterial, textures[index])),
const Field texture_path_fields[] = {TEXTURE_SLOTS(SLOT_PATH){}};
static const Field texture_flag_fields[] = {TEXTURE_SLOTS(SLOT_FLAG){}};
static const Field texture_binding_fields[] = {TEXTURE_SLOTS(SLOT_BINDING){}};

const Field material_file_fields[] = {
    INCLUDE_FIELDS(material_fields),
    PARAM_GROUP("textures", "An image for each slot; an empty path clears it.", texture_path_fields),
    PARAM_GROUP("textureOverridesEnabled", "False keeps a slot's imported image.", texture_flag_fields),
    PARAM_GROUP("textureBindings", "How each slot's image is laid on.", texture_binding_fields),
    {},
};

void binding_read(const json_t *object, TextureBinding *binding) {
    u32 sampler = choice_read(sampler_choices, json_object_get(object, "sampler"));
    u32 policy = choice_read(resolution_policy_choices, json_object_get(object, "resolutionPolicy"));
    if (sampler != NONE) {
        binding->nearest = sampler >= 3;
        binding->wrap[0] = binding->wrap[1] = sampler % 3;
    }
    if (policy != NONE) binding->size_limit = policy_sizes[policy];
    fields_read(binding_fields, object, binding);
}

json_t *binding_write(const TextureBinding *binding) {
    u32 policy = 0;
    while (policy + 1 < COUNT_OF(policy_sizes) && binding->size_limit &&
           binding->size_limit <= policy_sizes[policy + 1])
        policy++;
    return json_merged(fields_write(binding_fields, binding, NULL),
                       json_pack("{s:s, s:s}", "sampler", sampler_choices[binding->wrap[0] + 3 * binding->nearest].name,
                                 "resolutionPolicy", resolution_policy_choices[policy].name));
}

static void retain_texture(const void *entry) { image_asset_retain(((const AddedTexture *)entry)->picture); }
static void release_texture(const void *entry) { image_asset_release(((const AddedTexture *)entry)->picture); }

static u32 add_texture(Document *document, ImageAsset *picture, Error *error) {
    const AddedTexture *held = table_find(document->textures, picture->last_image);
    if (held && held->picture == picture) return held->image;
    AddedTexture added = {asset_main(document->asset)->next_image++, picture};
    picture->last_image = added.image;
    EntryKind kind = {sizeof added, retain_texture, release_texture};
    return table_put(&document->textures, kind, &added, error) ? added.image : NONE;
}

static bool is_opaque(const Image *image) {
    return image_is_compressed(image) ? image->format == PIXEL_BC4 : image_is_opaque(image);
}

/* glTF's channel, unless the image cannot have the value there. */
static u32 channel_for(u32 slot, const Image *image) {
    u32 channel = slot == SLOT_ALPHA ? 3 : material_default().textures[slot].channel;
    return image->format == PIXEL_BC4 || (channel == 3 && is_opaque(image)) ? 0 : channel;
}

u32 draft_add_texture(Draft *draft, const char *reference, Error *error) {
    ImageAsset *picture = draft_load_image_asset(draft, reference, false, error);
    if (!picture) return NONE;
    u32 image = add_texture(&draft->document, picture, error);
    image_asset_release(picture);
    return image;
}

bool material_load_texture(Draft *draft, SceneMaterial *material, u32 slot, const char *reference, Error *error) {
    TextureBinding *binding = &material->textures[slot];
    binding->image = *reference ? draft_add_texture(draft, reference, error) : NONE;
    if (binding->image == NONE) return !*reference;
    binding->channel = channel_for(slot, &document_image(&draft->document, binding->image)->image);
    binding->linear = binding->space_is_stated = false;
    binding->color_space = 0;
    return true;
}

bool material_read(Draft *draft, const json_t *object, SceneMaterial *material, Error *error) {
    bool was_masked = material->alpha_mode == ALPHA_MASK, masked = json_flag_or(object, "alphaMasked", was_masked);
    fields_read(material_fields, object, material);
    if (masked != was_masked && material->alpha_mode != ALPHA_BLEND) material->alpha_mode = ALPHA_OPAQUE;
    if (masked && !was_masked) material->alpha_mode = ALPHA_MASK;
    if (material->attenuation_distance >= (f32)UNBOUNDED) material->attenuation_distance = 0;
    if (material->kind == MATERIAL_MIX && material->mix_materials[0] == NONE)
        return FAIL(error, ERROR_ARGUMENT, "kind can be mix only for a material that was imported as a mix.");
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        const char *key = slot_choices[slot].name, *path = json_text_or(json_object_get(object, "textures"), key, NULL);
        if (path && json_flag_or(json_object_get(object, "textureOverridesEnabled"), key, true) &&
            !material_load_texture(draft, material, slot, path, error))
            return FAIL_WITHIN(error, "textures.%s", key);
        const json_t *binding = json_object_get(json_object_get(object, "textureBindings"), key);
        if (binding && json_flag_or(binding, "overridden", true)) binding_read(binding, &material->textures[slot]);
    }
    return true;
}

json_t *path_write(const char *path, PathStyle style, Error *error) {
    json_t *substitute = json_object_get(style.substitutes, path);
    if (substitute) return json_incref(substitute);
    char *written = style.folder && *path ? path_reference(style.folder, path, error) : text_copy(path, error);
    json_t *value = written ? json_checked(json_text(written), error) : NULL;
    if (value && strcmp(json_string_value(value), written) != 0) {
        error_set(error, ERROR_UNSUPPORTED, "JSON cannot hold the path %s, which is not UTF-8.", path);
        json_decref(value);
        value = NULL;
    }
    free(written);
    return value;
}

json_t *material_write(const Document *document, const SceneMaterial *material, const SceneMaterial *source,
                       PathStyle style, Error *error) {
    SceneMaterial unlike = *source;
    json_t *paths = json_object();
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        const TextureBinding *binding = &material->textures[slot];
        if (binding->image == source->textures[slot].image) continue;
        const SceneImage *image = document_image(document, binding->image);
        json_t *path = path_write(image ? image->path : "", style, error);
        if (!path) {
            json_decref(paths);
            return NULL;
        }
        paths = json_with(paths, slot_choices[slot].name, path);
        if (!image) continue;
        /* Reading the path sets these, so they are written unless they are what it sets. */
        unlike.textures[slot].channel = NONE;
        unlike.textures[slot].linear = false;
        unlike.textures[slot].color_space = 0;
    }
    json_t *object = fields_write(material_file_fields, material, &unlike);
    if (!paths || json_object_size(paths)) object = json_with(object, "textures", json_incref(paths));
    json_decref(paths);
    return json_checked(object, error);
}

json_t *material_write_factors(const SceneMaterial *material) {
    return json_with(fields_write(material_fields, material, NULL), "alphaMasked",
                     json_boolean(material->alpha_mode == ALPHA_MASK));
}

bool draft_set_material(Draft *draft, u32 index, const SceneMaterial *material, Error *error) {
    MaterialEdit edit = {index, *material};
    return draft_check_spaces(draft, material, document_material(&draft->document, index), error) &&
           table_put(&draft->document.materials, PLAIN_ENTRY(MaterialEdit), &edit, error);
}

u32 draft_save_variant(Draft *draft, u32 index, const char *name, const SceneMaterial *material, Error *error) {
    Table **variants = &draft->document.variants;
    MaterialVariant variant = {.serial = table_next_key(*variants, 0), .material_index = index, .material = *material};
    snprintf(variant.name, sizeof variant.name, "%s", name);
    TABLE_EACH(MaterialVariant, held, *variants)
    if (held->material_index == index && strcmp(held->name, name) == 0) variant.serial = held->serial;
    if (table_count(*variants) >= VARIANT_LIMIT && !table_find(*variants, variant.serial)) {
        error_set(error, ERROR_LIMIT, "A project holds at most %d material variants.", VARIANT_LIMIT);
        return NONE;
    }
    return table_put(variants, PLAIN_ENTRY(MaterialVariant), &variant, error) ? variant.serial : NONE;
}

static void mark_textures(const Table *textures, const SceneMaterial *material, bool *used) {
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (table_find(textures, material->textures[slot].image))
            used[table_position(textures, material->textures[slot].image)] = true;
}

bool draft_drop_unused_textures(Draft *draft, Error *error) {
    Document *document = &draft->document;
    u32 count = table_count(document->textures);
    bool *used = NULL, ok = true;
    if (!count) return true;
    if (!ALLOCATE(used, count, error)) return false;
    TABLE_EACH(MaterialEdit, edit, document->materials) mark_textures(document->textures, &edit->material, used);
    TABLE_EACH(MaterialVariant, variant, document->variants)
    mark_textures(document->textures, &variant->material, used);
    TABLE_EACH(LightEdit, edit, document->lights) {
        if (edit->light.has_image && table_find(document->textures, edit->light.image))
            used[table_position(document->textures, edit->light.image)] = true;
    }
    while (ok && count--) {
        const AddedTexture *added = table_at(document->textures, count);
        ok = used[count] || table_remove(&document->textures, added->image, error);
    }
    free(used);
    return ok;
}

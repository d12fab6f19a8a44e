/* Phong materials and their later PBR fields. Where the formats leave a meaning open, it is the one that Blender gives.
 */
#include "import/assimp/assimp.h"

#include <assimp/material.h>
#include <stdio.h>
#include <string.h>

/* The first texture that a slot finds is kept. */
static const struct {
    enum aiTextureType type;
    u32 slot;
} textures[] = {
    {aiTextureType_BASE_COLOR, SLOT_BASE_COLOR},
    {aiTextureType_DIFFUSE, SLOT_BASE_COLOR},
    {aiTextureType_NORMALS, SLOT_NORMAL},
    {aiTextureType_NORMAL_CAMERA, SLOT_NORMAL},
    {aiTextureType_HEIGHT, SLOT_BUMP},
    {aiTextureType_DIFFUSE_ROUGHNESS, SLOT_ROUGHNESS},
    {aiTextureType_SHININESS, SLOT_ROUGHNESS},
    {aiTextureType_METALNESS, SLOT_METALLIC},
    {aiTextureType_EMISSION_COLOR, SLOT_EMISSIVE},
    {aiTextureType_EMISSIVE, SLOT_EMISSIVE},
    {aiTextureType_OPACITY, SLOT_ALPHA},
    {aiTextureType_SPECULAR, SLOT_SPECULAR_COLOR},
    {aiTextureType_AMBIENT_OCCLUSION, SLOT_OCCLUSION},
};

/* Assimp's keys are macros that stand for three arguments. */
static f32 get_number(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, f32 fallback) {
    f32 number;
    return aiGetMaterialFloatArray(source, key, type, index, &number, &(unsigned){1}) == aiReturn_SUCCESS &&
                   is_finite(number)
               ? number
               : fallback;
}

static vec3 get_color(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, vec3 fallback) {
    struct aiColor4D color;
    return aiGetMaterialColor(source, key, type, index, &color) == aiReturn_SUCCESS &&
                   is_finite(color.r + color.g + color.b)
               ? clamp(vec3(color.r, color.g, color.b), 0.0f, 1e12f)
               : fallback;
}

static void read_factors(const Assimp *assimp, const struct aiMaterial *source, SceneMaterial *material) {
    vec3 color = get_color(source, AI_MATKEY_BASE_COLOR, get_color(source, AI_MATKEY_COLOR_DIFFUSE, vec3(0.8f)));
    vec3_store(material->base_color, min(color, vec3(1)));
    vec3_store(material->emissive, get_color(source, AI_MATKEY_COLOR_EMISSIVE, vec3(0)));
    f32 shininess = get_number(source, AI_MATKEY_SHININESS, 0);
    f32 roughness = shininess > 0 ? 1 - sqrt(shininess / (assimp->is_fbx ? 100.0f : 1000.0f)) : 1;
    material->roughness = saturate(get_number(source, AI_MATKEY_ROUGHNESS_FACTOR, roughness));
    material->metallic = saturate(get_number(source, AI_MATKEY_METALLIC_FACTOR, 0));
    material->clearcoat = saturate(get_number(source, AI_MATKEY_CLEARCOAT_FACTOR, 0));
    material->clearcoat_roughness = saturate(get_number(source, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0));
    material->double_sided = true;
    f32 opacity = saturate(get_number(source, AI_MATKEY_OPACITY, 1)), model = get_number(source, "$mat.illum", 0, 0, 2);
    if (model == 6 || model == 7) { /* OBJ's models with refraction */
        vec3_store(material->base_color, min(get_color(source, AI_MATKEY_COLOR_TRANSPARENT, vec3(1)), vec3(1)));
        material->transmission = material->thickness = 1;
        material->ior = clamp(get_number(source, AI_MATKEY_REFRACTI, 1.5f), 1.0f, 10.0f);
    } else if (opacity < 1 && (opacity > 0 || !assimp->is_fbx)) { /* FBX exporters write 0 for opaque, too */
        material->base_color[3] = opacity;
        material->alpha_mode = ALPHA_BLEND;
    }
}

static bool read_material(Assimp *assimp, u32 index, Error *error) {
    const struct aiMaterial *source = assimp->source->mMaterials[index];
    SceneMaterial material = material_default();
    struct aiString name = {};
    char source_id[40];
    if (aiGetMaterialString(source, AI_MATKEY_NAME, &name) != aiReturn_SUCCESS || !name.length)
        snprintf(name.data, sizeof name.data, "Material %u", index);
    snprintf(source_id, sizeof source_id, "assimp:material/%u", index);
    material.name = name.data;
    material.source_id = source_id;
    read_factors(assimp, source, &material);
    for (size_t i = 0; i < COUNT_OF(textures); i++) {
        TextureBinding *binding = &material.textures[textures[i].slot];
        if (binding->image == NONE && !assimp_read_texture(assimp, source, textures[i].type, binding, error))
            return FAIL_WITHIN(error, "material \"%s\"", name.data);
    }
    return scene_add_material(assimp->scene, material, error);
}

bool assimp_read_materials(Assimp *assimp, Error *error) {
    bool ok = importer_spend(assimp->importer, BUDGET_MATERIALS, assimp->source->mNumMaterials, error) &&
              ALLOCATE(assimp->embedded_images, assimp->source->mNumTextures, error);
    for (u32 i = 0; ok && i < assimp->source->mNumMaterials; i++) ok = read_material(assimp, i, error);
    for (u32 i = 0; ok && i < assimp->source->mNumMeshes; i++) { /* a made-up material must not tint vertex colours */
        const struct aiMesh *mesh = assimp->source->mMeshes[i];
        if (!mesh->mColors[0] || mesh->mMaterialIndex >= assimp->scene->materials.count) continue;
        SceneMaterial *material = &assimp->scene->materials.at[mesh->mMaterialIndex];
        if (strcmp(material->name, AI_DEFAULT_MATERIAL_NAME) == 0) vec3_store(material->base_color, vec3(1));
    }
    return ok;
}

typedef struct {
    Assimp *assimp;
    ImageTraits *traits; /* for each image */
} Settling;

static bool survey_image(void *context, size_t index, Error *error) {
    const Settling *settling = context;
    return image_traits(&settling->assimp->scene->images.at[index].image, &settling->traits[index], error);
}

static bool is_shown(const Scene *scene, TextureBinding binding) {
    return binding.image != NONE && scene->images.at[binding.image].image.pixels;
}

static bool name_holds(const Scene *scene, TextureBinding binding, const char *word) {
    return binding.image != NONE && strcasestr(path_name(scene->images.at[binding.image].path), word);
}

static void settle_alpha(const Settling *settling, SceneMaterial *material) {
    TextureBinding *alpha = &material->textures[SLOT_ALPHA];
    u32 base = material->textures[SLOT_BASE_COLOR].image;
    if (alpha->image == base || !is_shown(settling->assimp->scene, *alpha)) alpha->image = NONE;
    u32 image = alpha->image != NONE ? alpha->image : base;
    if (image == NONE || (image == base && !settling->traits[image].has_holes)) return;
    ImageTraits traits = settling->traits[image];
    alpha->channel = traits.has_holes ? 3 : 0;
    bool soft = traits.translucent || !traits.has_holes; /* a grey opacity map may have any value */
    if (material->alpha_mode == ALPHA_OPAQUE) material->alpha_mode = soft ? ALPHA_BLEND : ALPHA_MASK;
}

/* The third channel of a unit normal follows from the other two. */
static bool restore_blue(Image *image, Error *error) {
    if (image->format != PIXEL_RGBA8) {
        Image expanded;
        if (!image_decompress(image, &expanded, error)) return false;
        image_free(image);
        *image = expanded;
    }
    uint8_t (*texels)[4] = image->pixels;
    for (size_t i = 0, count = image_level_offset(image, image->level_count) / 4; i < count; i++) {
        vec2 lean = vec2(texels[i][0], texels[i][1]) / 127.5f - 1.0f;
        texels[i][2] = (uint8_t)(128 + 127.5f * sqrt(saturate(1 - dot(lean, lean))));
    }
    return true;
}

/* Exporters put normal maps where the formats have bump maps. A real one has no unit, so it cannot be used. */
static bool settle_normals(const Settling *settling, SceneMaterial *material, Error *error) {
    const Scene *scene = settling->assimp->scene;
    TextureBinding *normal = &material->textures[SLOT_NORMAL], *bump = &material->textures[SLOT_BUMP];
    if (normal->image == NONE && is_shown(scene, *bump)) {
        if (settling->traits[bump->image].is_normal_map)
            *normal = *bump;
        else
            importer_warn(settling->assimp->importer,
                          "The bump map %s is ignored, since the format gives it no height.",
                          scene->images.at[bump->image].path);
    }
    bump->image = NONE;
    if (normal->image == NONE) return true;
    SceneImage *map = &scene->images.at[normal->image];
    ImageTraits *traits = &settling->traits[normal->image];
    material->normal_flip_y =
        abs(traits->green_down) > 0.15f ? traits->green_down > 0 : path_has_suffix(map->path, ".dds");
    if (!traits->lacks_blue || map->image.format == PIXEL_BC5 || map->image.format == PIXEL_RGBA16)
        return true; /* which the renderer completes */
    traits->lacks_blue = false;
    return restore_blue(&map->image, error);
}

/* Bistro, and scenes made for the same engines, keep occlusion, roughness and metallic in the specular map. */
static void settle_specular(const Scene *scene, SceneMaterial *material) {
    TextureBinding *slots = material->textures, packed = slots[SLOT_SPECULAR_COLOR];
    if (!name_holds(scene, packed, "_orm.") &&
        !(name_holds(scene, packed, "_Specular.") && name_holds(scene, slots[SLOT_BASE_COLOR], "_BaseColor.")))
        return;
    const u32 order[] = {SLOT_OCCLUSION, SLOT_ROUGHNESS, SLOT_METALLIC};
    for (packed.channel = 0; packed.channel < COUNT_OF(order); packed.channel++) slots[order[packed.channel]] = packed;
    slots[SLOT_SPECULAR_COLOR].image = NONE;
    material->packed_orm = true;
}

/* In these formats a texture takes the place of its factor. */
static bool settle_material(const Settling *settling, size_t index, Error *error) {
    const Scene *scene = settling->assimp->scene;
    SceneMaterial *material = &scene->materials.at[index];
    TextureBinding *slots = material->textures;
    settle_alpha(settling, material);
    if (!settle_normals(settling, material, error)) return false;
    settle_specular(scene, material);
    if (is_shown(scene, slots[SLOT_BASE_COLOR])) vec3_store(material->base_color, vec3(1));
    if (is_shown(scene, slots[SLOT_METALLIC])) material->metallic = 1;
    if (is_shown(scene, slots[SLOT_ROUGHNESS])) material->roughness = 1;
    if (is_shown(scene, slots[SLOT_EMISSIVE]) && max_component(vec3_load(material->emissive)) == 0)
        vec3_store(material->emissive, vec3(1));
    if (!is_shown(scene, slots[SLOT_ROUGHNESS]) || !name_holds(scene, slots[SLOT_ROUGHNESS], "gloss")) return true;
    return importer_use_glossiness(settling->assimp->importer, slots[SLOT_ROUGHNESS], 1, material, error);
}

bool assimp_settle_materials(Assimp *assimp, Error *error) {
    Settling settling = {.assimp = assimp};
    bool ok =
        ALLOCATE(settling.traits, assimp->scene->images.count, error) &&
        importer_parallel(assimp->importer, 0.8f, 0.8f, assimp->scene->images.count, survey_image, &settling, error);
    for (size_t i = 0; ok && i < assimp->scene->materials.count; i++) ok = settle_material(&settling, i, error);
    free(settling.traits);
    return ok;
}

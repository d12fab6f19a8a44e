/* What a material's maps mean, as far as only their content or their names can tell. */
#include "import/maps/maps.h"

#include <string.h>

static constexpr f32 IMAGE_PROGRESS[] = {0.5f, 0.8f};

typedef struct {
    Importer *importer;
    const bool *glossy;
    ImageTraits *traits; /* for each image */
} Settling;

static bool survey_image(void *context, size_t index, Error *error) {
    const Settling *settling = context;
    return image_traits(&settling->importer->scene->images.at[index].image, &settling->traits[index], error);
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
    bool reads_base_alpha = alpha->image == base && (alpha->channel == NONE || alpha->channel == 3);
    if (reads_base_alpha || !is_shown(settling->importer->scene, *alpha)) alpha->image = NONE;
    u32 image = alpha->image != NONE ? alpha->image : base;
    if (image == NONE || (alpha->image == NONE && !settling->traits[image].has_holes)) return;
    ImageTraits traits = settling->traits[image];
    if (alpha->channel == NONE) alpha->channel = traits.has_holes ? 3 : 0;
    /* A grey opacity map may have any value. */
    bool soft = traits.translucent || (alpha->image != NONE && alpha->channel != 3);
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

/* Exporters put normal maps where the formats have bump maps. */
static void settle_bump(const Settling *settling, SceneMaterial *material) {
    const Scene *scene = settling->importer->scene;
    TextureBinding *normal = &material->textures[SLOT_NORMAL], *bump = &material->textures[SLOT_BUMP];
    bool holds_heights =
        is_shown(scene, *bump) && bump->image != normal->image && !settling->traits[bump->image].is_normal_map;
    bool is_float = holds_heights && scene->images.at[bump->image].image.format == PIXEL_RGBA32F; /* so not surveyed */
    if (holds_heights && !(is_float && name_holds(scene, *bump, "nor"))) return;
    if (normal->image == NONE && is_shown(scene, *bump)) {
        *normal = *bump;
        material->normal_strength = material->bump_scale;
    } else if (is_shown(scene, *bump) && bump->image != normal->image) {
        importer_warn(settling->importer, "%s is ignored, since its material has another normal map.",
                      scene->images.at[bump->image].path);
    }
    bump->image = NONE;
    material->bump_scale = 1;
}

static bool settle_normals(const Settling *settling, SceneMaterial *material, Error *error) {
    const Scene *scene = settling->importer->scene;
    const TextureBinding *normal = &material->textures[SLOT_NORMAL];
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
    const Scene *scene = settling->importer->scene;
    SceneMaterial *material = &scene->materials.at[index];
    TextureBinding *slots = material->textures;
    settle_alpha(settling, material);
    settle_bump(settling, material);
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (slots[slot].channel == NONE) slots[slot].channel = 0;
    if (!settle_normals(settling, material, error)) return false;
    settle_specular(scene, material);
    if (is_shown(scene, slots[SLOT_BASE_COLOR])) vec3_store(material->base_color, vec3(1));
    if (is_shown(scene, slots[SLOT_SHEEN_COLOR])) vec3_store(material->sheen_color, vec3(1));
    if (is_shown(scene, slots[SLOT_SPECULAR_COLOR]) || is_shown(scene, slots[SLOT_SPECULAR]) || material->packed_orm)
        material_set_specular_level(material, 0.5f);
    f32 *const factors[SLOT_COUNT] = {[SLOT_METALLIC] = &material->metallic,
                                      [SLOT_ROUGHNESS] = &material->roughness,
                                      [SLOT_TRANSMISSION] = &material->transmission,
                                      [SLOT_CLEARCOAT] = &material->clearcoat,
                                      [SLOT_CLEARCOAT_ROUGHNESS] = &material->clearcoat_roughness};
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (factors[slot] && is_shown(scene, slots[slot])) *factors[slot] = 1;
    if (is_shown(scene, slots[SLOT_EMISSIVE]) && max_component(vec3_load(material->emissive)) == 0)
        vec3_store(material->emissive, vec3(1));
    bool glossy = (settling->glossy && settling->glossy[index]) || name_holds(scene, slots[SLOT_ROUGHNESS], "gloss");
    if (!glossy || !is_shown(scene, slots[SLOT_ROUGHNESS])) return true;
    return importer_use_glossiness(settling->importer, slots[SLOT_ROUGHNESS], 1, material, error);
}

bool maps_settle_materials(Importer *importer, const bool *glossy, Error *error) {
    Settling settling = {.importer = importer, .glossy = glossy};
    bool ok = importer_decode_images(importer, IMAGE_PROGRESS[0], IMAGE_PROGRESS[1], error) &&
              ALLOCATE(settling.traits, importer->scene->images.count, error) &&
              importer_parallel(importer, IMAGE_PROGRESS[1], IMAGE_PROGRESS[1], importer->scene->images.count,
                                survey_image, &settling, error);
    for (size_t i = 0; ok && i < importer->scene->materials.count; i++) ok = settle_material(&settling, i, error);
    free(settling.traits);
    return ok;
}

/* From a material's slots to PNG files of 8 bits. */
#include "base/parallel.h"
#include "export/exporter.h"
#include "import/textures/texture.h"
#include "kernel/film/tonemap.h"

#include <stdio.h>

bool slot_has_image(const Scene *scene, const SceneMaterial *material, u32 slot) {
    return slot != NONE && material->textures[slot].image != NONE &&
           scene->images.at[material->textures[slot].image].image.pixels;
}

u32 gltf_channel(u32 slot) {
#define CHANNEL(index, constant, key, label, use, channel) channel,
    static const u32 channels[] = {TEXTURE_SLOTS(CHANNEL)};
    return channels[slot];
}

/* A packed image holds roughness and metallic, whatever the bindings say. */
static TextureBinding binding_of(const SceneMaterial *material, u32 slot) {
    if (!material->packed_orm || (slot != SLOT_ROUGHNESS && slot != SLOT_METALLIC)) return material->textures[slot];
    TextureBinding binding = material->textures[SLOT_ROUGHNESS];
    binding.channel = gltf_channel(slot);
    return binding;
}

bool packing_plan(const Exporter *exporter, const SceneMaterial *material, u32 first, u32 second, Packing *packing) {
    *packing = (Packing){.material = material, .slots = {NONE, NONE}};
    size_t count = 0, length = 0;
    for (int i = 0; i < 2; i++) {
        u32 slot = i ? second : first;
        if (!slot_has_image(exporter->scene, material,
                            material->packed_orm && slot == SLOT_METALLIC ? SLOT_ROUGHNESS : slot))
            continue;
        TextureBinding binding = binding_of(material, slot);
        if (!count) packing->binding = binding;
        if (!mappings_are_equal(&packing->binding, &binding))
            material_warn(exporter, material, "Two maps that must share an image both take the first one's placement.");
        if (exporter->scene->images.at[binding.image].tile)
            material_warn(exporter, material, "Only the first UDIM tile of %s is written.",
                          path_name(exporter->scene->images.at[binding.image].path));
        packing->slots[count++] = slot;
        length += (size_t)snprintf(packing->key + length, sizeof packing->key - length, "%u %u %u %d %d;", slot,
                                   binding.image, binding.channel, binding.linear, material->normal_flip_y);
    }
    return count > 0;
}

static vec4 place_texel(const SceneMaterial *material, u32 slot, vec4 texel, vec4 packed) {
    if (slot_use(slot) == TEXTURE_SRGB) return vec4(texel.xyz, slot == SLOT_BASE_COLOR ? texel.w : 1);
    if (slot == SLOT_ANISOTROPY) return vec4(texel.xyz, 1);
    if (slot_use(slot) == TEXTURE_NORMAL) {
        vec2 lean = texel.xy * 2 - 1;
        return vec4(texel.x, material->normal_flip_y ? 1 - texel.y : texel.y,
                    texel.z > 0 ? texel.z : 0.5f + 0.5f * safe_sqrt(1 - dot(lean, lean)), 1);
    }
    packed[slot == SLOT_ALPHA ? 3 : gltf_channel(slot)] *= texel[binding_of(material, slot).channel];
    return packed;
}

/* One slot's image, uncompressed. */
typedef struct {
    u32 slot;
    Image pixels, decompressed; /* the first borrows from the scene, or from the second */
    const ImageNotes *notes;
    bool is_srgb;
} SlotImage;

static bool open_slot(const Scene *scene, const SceneMaterial *material, u32 slot, SlotImage *source, Error *error) {
    TextureBinding binding = binding_of(material, slot);
    const SceneImage *image = &scene->images.at[binding.image];
    *source = (SlotImage){slot, image_level(&image->image, 0), .notes = &image->notes};
    if (image_is_compressed(&source->pixels)) {
        if (!image_decompress(&source->pixels, &source->decompressed, error)) return false;
        source->pixels = source->decompressed;
    }
    source->is_srgb = source->pixels.format != PIXEL_RGBA32F && binding_use(&binding, slot) == TEXTURE_SRGB;
    return true;
}

/* As the file will have it: colours as sRGB code values, which most are already, and all else linear. */
static vec4 texel_to_write(const SlotImage *source, size_t index, f32 peak) {
    vec4 texel = image_pixel(&source->pixels, index);
    bool is_color = slot_use(source->slot) == TEXTURE_SRGB;
    for (int c = 0; is_color != source->is_srgb && c < 3; c++)
        texel[c] = is_color ? srgb_encode(saturate(texel[c] / peak)) : srgb_decode(texel[c]);
    if (source->notes->converted && !is_color) texel.xyz = transform_vector(source->notes->to_stored, texel.xyz);
    return texel;
}

/* A smaller source is repeated texel by texel. */
static void pack(const PackedImage *packed, const SlotImage *sources, u32 source_count, Image *codes) {
    for (u32 y = 0; y < codes->height; y++) {
        for (u32 x = 0; x < codes->width; x++) {
            vec4 texel = vec4(1);
            for (const SlotImage *source = sources; source < sources + source_count; source++) {
                u32 width = source->pixels.width, row = y * source->pixels.height / codes->height;
                size_t index = (size_t)row * width + (width == codes->width ? x : x * width / codes->width);
                texel =
                    place_texel(&packed->material, source->slot, texel_to_write(source, index, packed->peak), texel);
            }
            image_set_pixel(codes, (size_t)y * codes->width + x, texel);
        }
    }
}

static bool encode_image(void *context, size_t index, Error *error) {
    const Exporter *exporter = context;
    PackedImage *packed = &exporter->packed.at[index];
    SlotImage sources[2] = {};
    Image codes = {};
    u32 count = 0;
    bool ok = true;
    for (; ok && count < 2 && packed->slots[count] != NONE; count++)
        ok = open_slot(exporter->scene, &packed->material, packed->slots[count], &sources[count], error);
    ok = ok && image_create(&codes, max(sources[0].pixels.width, sources[1].pixels.width),
                            max(sources[0].pixels.height, sources[1].pixels.height), PIXEL_RGBA8, error);
    if (ok) pack(packed, sources, count, &codes);
    ok = ok && image_encode(".png", &codes, &packed->png, error);
    for (size_t i = 0; i < COUNT_OF(sources); i++) image_free(&sources[i].decompressed);
    image_free(&codes);
    return ok;
}

/* The brightest colour of a slot whose colours may pass 1. */
static bool find_peak(const Scene *scene, PackedImage *packed, Error *error) {
    u32 slot = packed->slots[0];
    SlotImage source;
    if (slot != SLOT_EMISSIVE && slot != SLOT_SPECULAR_COLOR) return true;
    if (!open_slot(scene, &packed->material, slot, &source, error)) return false;
    for (size_t i = 0; source.pixels.format == PIXEL_RGBA32F && i < image_pixel_count(&source.pixels); i++) {
        f32 brightest = max_component(image_pixel(&source.pixels, i).xyz);
        if (is_finite(brightest)) packed->peak = max(packed->peak, brightest);
    }
    image_free(&source.decompressed);
    return true;
}

bool packing_add(Exporter *exporter, const Packing *packing, u32 *index, Error *error) {
    *index = names_find(&exporter->images, packing->key);
    if (*index != NONE) return true;
    *index = u32(exporter->packed.count);
    PackedImage packed = {*packing->material, {packing->slots[0], packing->slots[1]}, .peak = 1};
    return find_peak(exporter->scene, &packed, error) && ARRAY_PUSH(&exporter->packed, error, packed) &&
           names_set(&exporter->images, packing->key, *index, error);
}

bool packings_encode(Exporter *exporter, Error *error) {
    return parallel_try(exporter->packed.count, encode_image, exporter, error);
}

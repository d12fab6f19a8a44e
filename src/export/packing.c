/* From a material's slots to PNG files of 8 bits. */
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

/* A smaller source is repeated texel by texel. */
static void place_image(const SceneMaterial *material, u32 slot, const Image *source, Image *packed) {
    vec4 *texels = packed->pixels;
    for (size_t y = 0; y < packed->height; y++)
        for (size_t x = 0; x < packed->width; x++, texels++) {
            size_t index = y * source->height / packed->height * source->width + x * source->width / packed->width;
            *texels = place_texel(material, slot, ((const vec4 *)source->pixels)[index], *texels);
        }
}

static bool pack(const Exporter *exporter, const Packing *packing, Image *packed, Error *error) {
    Image sources[2] = {};
    bool ok = true;
    for (int i = 0; ok && i < 2 && packing->slots[i] != NONE; i++) {
        TextureBinding binding = binding_of(packing->material, packing->slots[i]);
        const SceneImage *image = &exporter->scene->images.at[binding.image];
        ok =
            image_to_float(&image->image, binding_use(&binding, packing->slots[i]) == TEXTURE_SRGB, &sources[i], error);
        if (ok && image->notes.converted && slot_use(packing->slots[i]) != TEXTURE_SRGB)
            image_transform_colors(&sources[i], image->notes.to_stored);
    }
    ok = ok && image_create(packed, max(sources[0].width, sources[1].width), max(sources[0].height, sources[1].height),
                            PIXEL_RGBA32F, error);
    for (size_t i = 0; ok && i < image_pixel_count(packed); i++) ((vec4 *)packed->pixels)[i] = vec4(1);
    for (int i = 0; i < 2; i++) {
        if (ok && sources[i].pixels) place_image(packing->material, packing->slots[i], &sources[i], packed);
        image_free(&sources[i]);
    }
    return ok;
}

/* Gives what the colours were divided by. */
static f32 encode_colors(Image *image, bool is_unbounded) {
    vec4 *texels = image->pixels;
    f32 peak = 1;
    for (size_t i = 0; is_unbounded && i < image_pixel_count(image); i++)
        if (is_finite(max_component(texels[i].xyz))) peak = max(peak, max_component(texels[i].xyz));
    for (size_t i = 0; i < image_pixel_count(image); i++)
        for (int c = 0; c < 3; c++) texels[i][c] = srgb_encode(saturate(texels[i][c] / peak));
    return peak;
}

bool packing_encode(Exporter *exporter, const Packing *packing, u32 *index, Bytes *png, Error *error) {
    *png = (Bytes){};
    *index = names_find(&exporter->images, packing->key);
    if (*index != NONE) return true;
    *index = u32(exporter->peaks.count);
    u32 slot = packing->slots[0];
    Image packed = {}, codes = {};
    bool ok = pack(exporter, packing, &packed, error);
    f32 peak = ok && slot_use(slot) == TEXTURE_SRGB
                   ? encode_colors(&packed, slot == SLOT_EMISSIVE || slot == SLOT_SPECULAR_COLOR)
                   : 1;
    ok = ok && ARRAY_PUSH(&exporter->peaks, error, peak) && names_set(&exporter->images, packing->key, *index, error) &&
         image_to_8_bits(&packed, &codes, error) && image_encode(".png", &codes, png, error);
    image_free(&packed);
    image_free(&codes);
    return ok;
}

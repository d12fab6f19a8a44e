#include "render/upload/textures.h"

#include "base/parallel.h"

enum { THUMBNAIL_SIZE = 64, UPLOAD_GROUP = 32 };

static bool has_image(const Scene *scene, const TextureBinding *binding) {
    return binding->image < scene->images.count && scene->images.at[binding->image].image.pixels;
}

static TextureOptions slot_options(const Textures *textures, const SceneMaterial *material, u32 slot) {
#define X(index, constant, key, label, use, channel) use,
    static const TextureUse uses[] = {TEXTURE_SLOTS(X)};
#undef X
    const TextureBinding *binding = &material->textures[slot];
    TextureOptions options = {.use = uses[slot] == TEXTURE_SRGB && binding->linear ? TEXTURE_LINEAR : uses[slot],
                              .size_limit = binding->size_limit ? binding->size_limit : textures->size_limit};
    /* In steps, so that dragging the cutoff does not make new levels for each value. */
    if (material->alpha_mode == ALPHA_MASK &&
        (slot == SLOT_BASE_COLOR || (slot == SLOT_ALPHA && binding->channel == 3)))
        options.alpha_cutoff =
            floor(saturate(ratio(material->alpha_cutoff, material->base_color[3])) * 20.0f + 0.5f) / 20.0f;
    return options;
}

static Texture *find_form(const Textures *textures, u32 image, TextureOptions options) {
    for (u32 i = image < textures->first_forms.count ? textures->first_forms.at[image] : NONE; i != NONE;
         i = textures->all.at[i].next) {
        Texture *form = &textures->all.at[i];
        if (form->options.use == options.use && form->options.alpha_cutoff == options.alpha_cutoff &&
            form->options.size_limit == options.size_limit)
            return form;
    }
    return NULL;
}

const Texture *textures_find(const Textures *textures, const Scene *scene, const SceneMaterial *material, u32 slot) {
    if (!has_image(scene, &material->textures[slot])) return NULL;
    const Texture *texture =
        find_form(textures, material->textures[slot].image, slot_options(textures, material, slot));
    return texture && texture->number != NONE ? texture : NULL;
}

Binding texture_binding(const Texture *texture, const TextureBinding *source, u32 slot) {
    f32 c = cos(source->rotation), s = sin(source->rotation);
    f32 texels = abs(source->scale[0] * source->scale[1]) * (f32)texture->width * (f32)texture->height;
    Binding binding = {
        .matrix = {c * source->scale[0], s * source->scale[1], -s * source->scale[0], c * source->scale[1]},
        .offset = {source->offset[0], source->offset[1]},
        .image = texture->number,
        .flags = packHalf2x16(vec2(0.0f, 0.5f * log2(clamp(texels, 1e-20f, 1e30f))))};
    binding.flags |= (source->wrap[0] + 3 * source->wrap[1] + (source->nearest ? 9 : 0)) | (source->channel & 3)
                                                                                               << BINDING_CHANNEL_SHIFT;
    if (source->uv_set) binding.flags |= BINDING_SECOND_UV;
    if (texture->format == PIXEL_BC4) binding.flags |= BINDING_GREY;
    if (texture->format == PIXEL_BC5 && (slot == SLOT_NORMAL || slot == SLOT_CLEARCOAT_NORMAL))
        binding.flags |= BINDING_TWO_CHANNELS;
    return binding;
}

static bool mark_needed(Textures *textures, const Scene *scene, Error *error) {
    while (textures->first_forms.count < scene->images.count)
        if (!ARRAY_PUSH(&textures->first_forms, error, NONE)) return false;
    for (size_t i = 0; i < textures->all.count; i++) textures->all.at[i].used = false;
    for (size_t i = 0; i < scene->materials.count * SLOT_COUNT; i++) {
        const SceneMaterial *material = &scene->materials.at[i / SLOT_COUNT];
        u32 slot = i % SLOT_COUNT, image = material->textures[slot].image;
        if (!has_image(scene, &material->textures[slot])) continue;
        TextureOptions options = slot_options(textures, material, slot);
        Texture *form = find_form(textures, image, options);
        if (!form) {
            if (!ARRAY_PUSH(
                    &textures->all, error,
                    (Texture){
                        .image = image, .options = options, .number = NONE, .next = textures->first_forms.at[image]}))
                return false;
            textures->first_forms.at[image] = (u32)textures->all.count - 1;
            form = &textures->all.at[textures->all.count - 1];
        }
        form->used = true;
        form->emissive |= slot == SLOT_EMISSIVE;
    }
    return true;
}

static size_t needed_bytes(const Textures *textures, const Scene *scene) {
    size_t bytes = 0;
    for (size_t i = 0; i < textures->all.count; i++) {
        const Texture *texture = &textures->all.at[i];
        if (!texture->used) continue;
        const Image *image = &scene->images.at[texture->image].image;
        size_t size = image_level_offset(image, 1) * 4 / 3;
        for (u32 side = max(image->width, image->height); side > texture->options.size_limit; side /= 2) size /= 4;
        bytes += size;
    }
    return bytes;
}

static void release(Textures *textures, Device *device, Texture *texture) {
    if (texture->number != NONE) device_texture_free(device, texture->number);
    textures->bytes -= texture->bytes;
    texture->bytes = 0;
    texture->number = NONE;
    image_free(&texture->thumbnail);
}

typedef struct {
    const Scene *scene;
    Texture *textures[UPLOAD_GROUP];
    Image levels[UPLOAD_GROUP];
} Group;

static bool lacks_thumbnail(const Texture *texture) { return texture->emissive && !texture->thumbnail.pixels; }

static bool make_levels(void *context, size_t index, Error *error) {
    Group *group = context;
    Texture *texture = group->textures[index];
    const SceneImage *source = &group->scene->images.at[texture->image];
    Image small = {};
    bool ok = (texture->number != NONE ||
               image_make_texture(&source->image, texture->options, &group->levels[index], error)) &&
              (!lacks_thumbnail(texture) ||
               (image_make_texture(&source->image, (TextureOptions){texture->options.use, 0, THUMBNAIL_SIZE}, &small,
                                   error) &&
                image_to_float(&small, texture->options.use == TEXTURE_SRGB, &texture->thumbnail, error)));
    image_free(&small);
    return ok || FAIL_WITHIN(error, "%s", source->path);
}

static bool upload_group(Textures *textures, Device *device, Group *group, size_t count, Error *error) {
    bool ok = parallel_try(count, make_levels, group, error);
    for (size_t i = 0; i < count; i++) {
        Texture *texture = group->textures[i];
        Image *levels = &group->levels[i];
        if (ok && texture->number == NONE) {
            Texture made = *texture;
            made.width = levels->width;
            made.height = levels->height;
            made.level_count = levels->level_count;
            made.format = levels->format;
            ok = device_texture_create(device, levels, texture->options.use == TEXTURE_SRGB, &made.number, &made.bytes,
                                       error);
            if (ok) *texture = made;
            textures->bytes += texture->bytes;
        }
        image_free(levels);
    }
    return ok;
}

bool textures_update(Textures *textures, Device *device, const Scene *scene, u32 size_limit, Warnings *warnings,
                     Error *error) {
    enum { LEAST_BUDGET = 512 << 20, LEAST_SIZE = 256 };
    const DeviceInfo *info = device_info(device);
    textures->budget = info->kind == DEVICE_CPU || info->software ? (size_t)64 << 30
                       : info->memory_bytes / 2 > LEAST_BUDGET    ? info->memory_bytes / 2
                                                                  : LEAST_BUDGET;
    for (textures->size_limit = size_limit;; textures->size_limit /= 2) {
        if (!mark_needed(textures, scene, error)) return false;
        if (textures->size_limit <= LEAST_SIZE || needed_bytes(textures, scene) <= textures->budget) break;
    }
    if (textures->size_limit < size_limit)
        warnings_add(warnings, "Textures are reduced to %u pixels to fit in %zu MiB of this device's memory.",
                     textures->size_limit, textures->budget >> 20);
    for (size_t i = 0; i < textures->all.count; i++)
        if (!textures->all.at[i].used) release(textures, device, &textures->all.at[i]);

    Group group = {.scene = scene};
    size_t count = 0, group_size = min(2 * parallel_thread_count(), (u32)UPLOAD_GROUP);
    for (size_t i = 0; i < textures->all.count; i++) {
        Texture *texture = &textures->all.at[i];
        if (texture->used && (texture->number == NONE || lacks_thumbnail(texture))) group.textures[count++] = texture;
        if (count < group_size && i + 1 < textures->all.count) continue;
        if (!upload_group(textures, device, &group, count, error)) return false;
        count = 0;
    }
    return true;
}

void textures_free(Textures *textures, Device *device) {
    for (size_t i = 0; i < textures->all.count; i++) release(textures, device, &textures->all.at[i]);
    ARRAY_FREE(&textures->all);
    ARRAY_FREE(&textures->first_forms);
}

#include "render/upload/textures.h"

#include "base/parallel.h"
#include "base/platform/machine.h"
#include "color/spaces.h"

enum { THUMBNAIL_SIZE = 64, UPLOAD_GROUP = 32 };

static bool has_image(const Scene *scene, const TextureBinding *binding) {
    return binding->image < scene->images.count && scene->images.at[binding->image].image.pixels;
}

static TextureUndo slot_undo(const Scene *scene, const SceneMaterial *material, u32 slot) {
    const ImageNotes *notes = &scene->images.at[material->textures[slot].image].notes;
    if (notes->converted && slot_use(slot) != TEXTURE_SRGB) return UNDO_CONVERSION;
    return notes->premultiplied && slot == SLOT_BASE_COLOR && material->alpha_mode != ALPHA_OPAQUE
               ? UNDO_PREMULTIPLICATION
               : UNDO_NOTHING;
}

static TextureOptions slot_options(const Textures *textures, const SceneMaterial *material, u32 slot) {
    const TextureBinding *binding = &material->textures[slot];
    TextureOptions options = {.use = binding_use(binding, slot),
                              .size_limit = binding->size_limit ? binding->size_limit : textures->size_limit,
                              .one_level = binding->no_mipmaps};
    /* In steps, so that dragging the cutoff does not make new levels for each value. */
    if (material->alpha_mode == ALPHA_MASK &&
        (slot == SLOT_BASE_COLOR || (slot == SLOT_ALPHA && binding->channel == 3)))
        options.alpha_cutoff =
            floor(saturate(ratio(material->alpha_cutoff, material->base_color[3])) * 20.0f + 0.5f) / 20.0f;
    return options;
}

/* What decides the colour space that a slot reads its image in. */
static SpaceRequest slot_space(const Textures *textures, const SceneMaterial *material, u32 slot) {
    const TextureBinding *binding = &material->textures[slot];
    bool is_open = binding->color_space || (binding_use(binding, slot) == TEXTURE_SRGB && !binding->space_is_stated);
    return is_open ? (SpaceRequest){true, textures->color_config, binding->color_space} : (SpaceRequest){};
}

static Texture *find_form(const Textures *textures, u32 image, TextureOptions options, TextureUndo undo,
                          SpaceRequest space) {
    for (u32 i = image < textures->first_forms.count ? textures->first_forms.at[image] : NONE; i != NONE;
         i = textures->all.at[i].next) {
        Texture *form = &textures->all.at[i];
        if (form->options.use == options.use && form->options.alpha_cutoff == options.alpha_cutoff &&
            form->options.size_limit == options.size_limit && form->options.one_level == options.one_level &&
            form->undo == undo && form->space.is_open == space.is_open && form->space.config == space.config &&
            form->space.named == space.named)
            return form;
    }
    return NULL;
}

const Texture *textures_find(const Textures *textures, const Scene *scene, const SceneMaterial *material, u32 slot) {
    if (!has_image(scene, &material->textures[slot])) return NULL;
    const Texture *texture = find_form(textures, material->textures[slot].image, slot_options(textures, material, slot),
                                       slot_undo(scene, material, slot), slot_space(textures, material, slot));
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
    binding.flags |=
        texture->tile_numbers.count ? BINDING_TILED + SAMPLER_CLAMPS : source->wrap[0] + 3 * source->wrap[1];
    if (source->nearest) binding.flags += SAMPLER_NEAREST;
    binding.flags |= (source->channel & 3) << BINDING_CHANNEL_SHIFT;
    if (source->uv_set) binding.flags |= BINDING_SECOND_UV;
    if (texture->format == PIXEL_BC4) binding.flags |= BINDING_GREY;
    if (texture->format != PIXEL_BC4 && slot_use(slot) == TEXTURE_SRGB) binding.flags |= BINDING_IS_COLOR;
    if (texture->format == PIXEL_BC5 && (slot == SLOT_NORMAL || slot == SLOT_CLEARCOAT_NORMAL))
        binding.flags |= BINDING_TWO_CHANNELS;
    return binding;
}

/* A light reads its image as a material reads its emission: at full size. A profile holds no colours. */
static SceneMaterial material_of_light(const SceneLight *light) {
    SceneMaterial material = material_default();
    TextureBinding *binding = &material.textures[SLOT_EMISSIVE];
    binding->image = light->has_image ? light->image : NONE;
    binding->color_space = light->color_space;
    binding->no_mipmaps = true;
    binding->linear = light_takes_profile(light->type);
    binding->size_limit = binding->linear ? IMAGE_SIZE_LIMIT : 0;
    return material;
}

const Texture *textures_find_of_light(const Textures *textures, const Scene *scene, const SceneLight *light) {
    if (!light->has_image) return NULL;
    SceneMaterial material = material_of_light(light);
    const Texture *texture = textures_find(textures, scene, &material, SLOT_EMISSIVE);
    return texture && !texture->tile_numbers.count ? texture : NULL;
}

static bool mark_slot(Textures *textures, const Scene *scene, const SceneMaterial *material, u32 slot, Error *error) {
    u32 image = material->textures[slot].image;
    if (!has_image(scene, &material->textures[slot])) return true;
    TextureOptions options = slot_options(textures, material, slot);
    TextureUndo undo = slot_undo(scene, material, slot);
    Texture *form = find_form(textures, image, options, undo, slot_space(textures, material, slot));
    if (!form) {
        if (!ARRAY_PUSH(&textures->all, error,
                        (Texture){.image = image,
                                  .options = options,
                                  .undo = undo,
                                  .space = slot_space(textures, material, slot),
                                  .number = NONE,
                                  .next = textures->first_forms.at[image]}))
            return false;
        textures->first_forms.at[image] = (u32)textures->all.count - 1;
        form = &textures->all.at[textures->all.count - 1];
    }
    form->used = true;
    form->emissive |= slot == SLOT_EMISSIVE;
    return true;
}

static bool mark_needed(Textures *textures, const Scene *scene, Error *error) {
    while (textures->first_forms.count < scene->images.count)
        if (!ARRAY_PUSH(&textures->first_forms, error, NONE)) return false;
    for (size_t i = 0; i < textures->all.count; i++) textures->all.at[i].used = false;
    for (size_t i = 0; i < scene->materials.count * SLOT_COUNT; i++)
        if (!mark_slot(textures, scene, &scene->materials.at[i / SLOT_COUNT], i % SLOT_COUNT, error)) return false;
    for (size_t i = 0; i < scene->lights.count; i++) {
        if (!scene->lights.at[i].has_image) continue;
        SceneMaterial material = material_of_light(&scene->lights.at[i]);
        if (!mark_slot(textures, scene, &material, SLOT_EMISSIVE, error)) return false;
    }
    return true;
}

/* What the textures in use take at their present limits. */
typedef struct {
    size_t bytes, shrunk_count;
    const Texture *first_shrunk;
} Demand;

static Demand measure_demand(const Textures *textures, const Scene *scene) {
    Demand demand = {};
    for (size_t i = 0; i < textures->all.count; i++) {
        const Texture *texture = &textures->all.at[i];
        if (!texture->used) continue;
        const SceneImage *source = &scene->images.at[texture->image];
        bool shrunk = false;
        for (size_t tile = 0; tile < scene_image_tile_count(source); tile++) {
            Image image = scene_image_tile(source, tile).image;
            size_t size = image_level_offset(&image, 1) * 4 / 3;
            for (u32 side = max(image.width, image.height); side > texture->options.size_limit; side /= 2) {
                size /= 4;
                shrunk = true;
            }
            demand.bytes += size;
        }
        if (shrunk && !demand.shrunk_count++) demand.first_shrunk = texture;
    }
    return demand;
}

static void warn_of_shrinking(const Textures *textures, const Scene *scene, Demand demand, u32 wanted_limit,
                              Warnings *warnings) {
    const Texture *first = demand.first_shrunk;
    if (!first) return;
    if (textures->size_limit < wanted_limit)
        warnings_add(warnings, "Textures are reduced to %u pixels to fit in %zu MiB of this device's memory.",
                     textures->size_limit, textures->budget >> 20);
    else
        warnings_add(warnings, "%s is reduced to %u pixels, as %s asks. Textures that are reduced: %zu.",
                     scene->images.at[first->image].path, first->options.size_limit,
                     first->options.size_limit == wanted_limit ? "quality.textureSizeLimit" : "its slot's sizeLimit",
                     demand.shrunk_count);
}

static void release(Textures *textures, Device *device, Texture *texture) {
    if (texture->number != NONE) device_texture_free(device, texture->number);
    for (size_t i = 0; i < texture->tile_numbers.count; i++) device_texture_free(device, texture->tile_numbers.at[i]);
    ARRAY_FREE(&texture->tile_numbers);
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

static bool make_form(const Texture *texture, const SceneImage *source, const Image *image, Image *levels,
                      Error *error) {
    InputSpace space = {};
    Image converted = {};
    bool ok = (!texture->space.is_open || input_space_find(texture->space.config, texture->space.named, source->path,
                                                           &source->notes, &space, error)) &&
              (!space.name || input_space_convert(space, image, &source->notes, &converted, error)) &&
              image_make_texture(space.name ? &converted : image, texture->options, levels, error);
    image_free(&converted);
    if (!ok || levels->format != PIXEL_RGBA32F) return ok;
    if (texture->undo == UNDO_CONVERSION && !space.name) image_transform_colors(levels, source->notes.to_stored);
    if (texture->undo == UNDO_PREMULTIPLICATION) image_unpremultiply(levels);
    return true;
}

static bool lacks_thumbnail(const Texture *texture) { return texture->emissive && !texture->thumbnail.pixels; }

static bool make_thumbnail(Texture *texture, const Image *image, Error *error) {
    Image small = {};
    bool ok = image_make_texture(image, (TextureOptions){.use = texture->options.use, .size_limit = THUMBNAIL_SIZE},
                                 &small, error) &&
              image_to_float(&small, texture->options.use == TEXTURE_SRGB && small.format != PIXEL_RGBA16,
                             &texture->thumbnail, error);
    image_free(&small);
    if (!ok) return false;
    size_t count = image_pixel_count(&texture->thumbnail);
    f32 sum = 0;
    for (size_t i = 0; i < count; i++) sum += thumbnail_brightness(&texture->thumbnail, i);
    texture->mean_brightness = sum / (f32)count;
    return true;
}

static bool make_levels(void *context, size_t index, Error *error) {
    Group *group = context;
    Texture *texture = group->textures[index];
    const SceneImage *source = &group->scene->images.at[texture->image];
    bool ok = (texture->number != NONE || make_form(texture, source, &source->image, &group->levels[index], error)) &&
              (!lacks_thumbnail(texture) || make_thumbnail(texture, &source->image, error));
    return ok || FAIL_WITHIN(error, "%s", source->path);
}

/* Takes over `levels`, which are all or a part of the texture. */
static bool upload(Textures *textures, Device *device, Texture *texture, Image *levels, bool srgb, u32 *number,
                   Error *error) {
    if (!texture->bytes) {
        texture->width = levels->width;
        texture->height = levels->height;
        texture->level_count = levels->level_count;
        texture->format = levels->format;
    }
    u32 made;
    size_t bytes;
    if (!device_texture_create(device, levels, srgb, &made, &bytes, error)) return false;
    *number = made;
    texture->bytes += bytes;
    textures->bytes += bytes;
    return true;
}

static bool upload_group(Textures *textures, Device *device, Group *group, size_t count, Error *error) {
    bool ok = parallel_try(count, make_levels, group, error);
    for (size_t i = 0; i < count; i++) {
        Texture *texture = group->textures[i];
        if (ok && texture->number == NONE)
            ok = upload(textures, device, texture, &group->levels[i], texture->options.use == TEXTURE_SRGB,
                        &texture->number, error);
        image_free(&group->levels[i]);
    }
    return ok;
}

static bool upload_tile(Textures *textures, Device *device, Texture *texture, const SceneImage *source, size_t index,
                        Image *table, Error *error) {
    ImageTile tile = scene_image_tile(source, index);
    Image levels;
    if (!make_form(texture, source, &tile.image, &levels, error)) return false;
    f32 texels = (f32)image_pixel_count(&levels);
    u32 number, column = (tile.number - UDIM_FIRST) % UDIM_COLUMNS, row = (tile.number - UDIM_FIRST) / UDIM_COLUMNS;
    if (!upload(textures, device, texture, &levels, texture->options.use == TEXTURE_SRGB, &number, error)) return false;
    texture->tile_numbers.at[texture->tile_numbers.count++] = number;
    ((vec4 *)table->pixels)[(row + 1) * TILE_TABLE_WIDTH + column + 1] =
        vec4((f32)number, 0.5f * log2(texels / ((f32)texture->width * (f32)texture->height)), 0.0f, -1.0f);
    return true;
}

/* Where a tile is missing, a texture is black, as in USD, and a normal map is flat. The thumbnail is plain white, so
 * that the triangles of all tiles count as equally bright. */
static bool upload_tiles(Textures *textures, Device *device, Texture *texture, const SceneImage *source, Error *error) {
    static_assert(TILE_TABLE_WIDTH == UDIM_COLUMNS + 2 && TILE_TABLE_HEIGHT == UDIM_ROWS + 2);
    size_t count = scene_image_tile_count(source);
    Image table = {};
    bool ok = ARRAY_RESERVE(&texture->tile_numbers, count, error) &&
              image_create(&texture->thumbnail, 1, 1, PIXEL_RGBA32F, error) &&
              image_create(&table, TILE_TABLE_WIDTH, TILE_TABLE_HEIGHT, PIXEL_RGBA32F, error);
    if (ok) *(vec4 *)texture->thumbnail.pixels = vec4(1.0f);
    texture->mean_brightness = 1;
    for (size_t i = 0; i < image_pixel_count(&table); i++)
        ((vec4 *)table.pixels)[i] = texture->options.use == TEXTURE_NORMAL ? vec4(0.5f, 0.5f, 1, 1) : vec4(0, 0, 0, 1);
    for (size_t i = 0; ok && i < count; i++) ok = upload_tile(textures, device, texture, source, i, &table, error);
    ok = ok && upload(textures, device, texture, &table, false, &texture->number, error);
    image_free(&table);
    if (!ok) release(textures, device, texture);
    return ok || FAIL_WITHIN(error, "%s", source->path);
}

bool textures_update(Textures *textures, Device *device, const Scene *scene, u32 size_limit, Warnings *warnings,
                     Error *error) {
    enum { LEAST_BUDGET = 512 << 20, LEAST_SIZE = 256 };
    const DeviceInfo *info = device_info(device);
    size_t memory = info->kind == DEVICE_CPU || info->software ? machine_memory_bytes() : info->memory_bytes;
    textures->budget = memory / 2 > LEAST_BUDGET ? memory / 2 : LEAST_BUDGET;
    Demand demand;
    for (textures->size_limit = size_limit;; textures->size_limit /= 2) {
        if (!mark_needed(textures, scene, error)) return false;
        demand = measure_demand(textures, scene);
        if (textures->size_limit <= LEAST_SIZE || demand.bytes <= textures->budget) break;
    }
    warn_of_shrinking(textures, scene, demand, size_limit, warnings);
    for (size_t i = 0; i < textures->all.count; i++)
        if (!textures->all.at[i].used) release(textures, device, &textures->all.at[i]);

    Group group = {.scene = scene};
    size_t count = 0, group_size = min(2 * parallel_thread_count(), (u32)UPLOAD_GROUP);
    for (size_t i = 0; i < textures->all.count; i++) {
        Texture *texture = &textures->all.at[i];
        const SceneImage *source = texture->used ? &scene->images.at[texture->image] : NULL;
        if (source && source->tile && texture->number == NONE &&
            !upload_tiles(textures, device, texture, source, error))
            return false;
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

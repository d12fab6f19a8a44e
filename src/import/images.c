/* Images are listed while a file is read, and then decoded on all cores. */
#include "import/importer.h"

#include <stdio.h>

static bool add_pending_image(Importer *importer, const char *name, Bytes embedded, u32 *image, Error *error) {
    Scene *scene = importer->scene;
    *image = u32(scene->images.count);
    if (!scene_add_image(scene, name, &(Image){}, error)) return false;
    scene->images.at[*image].embedded = embedded.at != NULL;
    return ARRAY_PUSH(&importer->pending_images, error, (PendingImage){.image = *image, .embedded = embedded});
}

/* Lists the files of the last pending image among the scene's sources. */
static bool find_files(Importer *importer, const char *path, Error *error) {
    TileFiles *tiles = &importer->pending_images.at[importer->pending_images.count - 1].tiles;
    bool ok = tile_files_find(&importer->folders, path, importer->options.roots, tiles, error);
    for (size_t i = 0; ok && i < tiles->count; i++) ok = importer_note_file(importer, tiles->at[i].path, error);
    return ok && (tiles->count || importer_note_file(importer, path, error));
}

bool importer_add_image_file(Importer *importer, const char *path, u32 *image, Error *error) {
    char *resolved = path_resolve(path, error);
    if (!resolved && error->id == ERROR_OUT_OF_MEMORY) return false;
    const char *key = resolved ? resolved : path; /* reading it will say what is wrong with it */
    *image = names_find(&importer->images, key);
    bool ok = *image != NONE || (add_pending_image(importer, key, (Bytes){}, image, error) &&
                                 names_set(&importer->images, key, *image, error) && find_files(importer, key, error));
    free(resolved);
    return ok;
}

bool importer_add_image_bytes(Importer *importer, const char *name, Bytes bytes, u32 *image, Error *error) {
    if (add_pending_image(importer, name, bytes, image, error)) return true;
    free(bytes.at);
    return false;
}

static bool decode_image(void *context, size_t index, Error *error) {
    Importer *importer = context;
    PendingImage *pending = &importer->pending_images.at[index];
    SceneImage *image = &importer->scene->images.at[pending->image];
    bool ok = image->embedded ? image_decode_noting(pending->embedded.at, pending->embedded.size, image->path,
                                                    &image->image, &image->notes, error)
                              : scene_image_read(image, &pending->tiles, importer->options.roots, error);
    free(pending->embedded.at);
    pending->embedded = (Bytes){};
    tile_files_free(&pending->tiles);
    if (ok || error->id == ERROR_OUT_OF_MEMORY || error->id == ERROR_LIMIT) return ok;
    image->failure = text_copy(error->message, error);
    return image->failure != NULL;
}

bool importer_decode_images(Importer *importer, f32 progress_from, f32 progress_to, Error *error) {
    size_t count = importer->pending_images.count;
    if (!importer_parallel(importer, progress_from, progress_to, count, decode_image, importer, error)) return false;
    for (size_t i = 0; i < count; i++) {
        const char *failure = importer->scene->images.at[importer->pending_images.at[i].image].failure;
        if (failure) importer_warn(importer, "A texture is left out. %s", failure);
    }
    importer->pending_images.count = 0;
    return true;
}

bool importer_warn_of_images(Importer *importer, Error *error) {
    Scene *scene = importer->scene;
    bool *as_color;
    if (!ALLOCATE(as_color, scene->images.count, error)) return false;
    for (size_t i = 0; i < scene->materials.count * SLOT_COUNT; i++) {
        const TextureBinding *binding = &scene->materials.at[i / SLOT_COUNT].textures[i % SLOT_COUNT];
        if (binding->image != NONE && binding_use(binding, i % SLOT_COUNT) == TEXTURE_SRGB)
            as_color[binding->image] = true;
    }
    for (size_t i = 0; i < scene->images.count; i++)
        scene_image_warn(&scene->images.at[i], as_color[i], &scene->warnings);
    free(as_color);
    return true;
}

static bool bake_tile(Importer *importer, const Image *source, u32 channel, f32 factor, Image *baked, Error *error) {
    bool coarse = source->format == PIXEL_RGBA8 || image_is_compressed(source);
    Image values = {};
    bool ok = importer_spend(importer, BUDGET_BAKED_TEXELS, image_pixel_count(source), error) &&
              image_to_float(source, false, &values, error) &&
              image_create(baked, source->width, source->height, coarse ? PIXEL_RGBA8 : PIXEL_RGBA16, error);
    for (size_t i = 0; ok && i < image_pixel_count(source); i++)
        image_set_pixel(baked, i, vec4(vec3(1 - factor * image_pixel(&values, i)[channel]), 1));
    image_free(&values);
    return ok;
}

static bool bake_roughness(Importer *importer, TextureBinding glossiness, f32 factor, const char *name, Error *error) {
    Scene *scene = importer->scene;
    if (!scene_add_image(scene, name, &(Image){}, error)) return false;
    const SceneImage *source = &scene->images.at[glossiness.image];
    SceneImage *baked = &scene->images.at[scene->images.count - 1];
    baked->tile = source->tile;
    bool ok = bake_tile(importer, &source->image, glossiness.channel, factor, &baked->image, error);
    for (size_t i = 0; ok && i < source->other_tiles.count; i++) {
        const ImageTile *tile = &source->other_tiles.at[i];
        ok = ARRAY_PUSH(&baked->other_tiles, error, (ImageTile){.number = tile->number}) &&
             bake_tile(importer, &tile->image, glossiness.channel, factor, &baked->other_tiles.at[i].image, error);
    }
    return ok && names_set(&importer->images, name, u32(scene->images.count - 1), error);
}

bool importer_use_glossiness(Importer *importer, TextureBinding glossiness, f32 factor, SceneMaterial *material,
                             Error *error) {
    material->roughness = 1 - factor;
    if (glossiness.image == NONE || !importer->scene->images.at[glossiness.image].image.pixels) return true;
    char name[100];
    snprintf(name, sizeof name, "roughness from channel %u of image %u at glossiness %g", glossiness.channel,
             glossiness.image, factor);
    if (names_find(&importer->images, name) == NONE && !bake_roughness(importer, glossiness, factor, name, error))
        return false;
    glossiness.image = names_find(&importer->images, name);
    glossiness.channel = 1;
    material->textures[SLOT_ROUGHNESS] = glossiness;
    material->roughness = 1;
    return true;
}

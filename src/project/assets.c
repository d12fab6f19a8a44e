#include "project/assets.h"

#include "base/folders.h"
#include "project/sources.h"

#include <string.h>

static void mark_indirect_uses(const Scene *scene, MaterialUse *uses) {
    for (size_t v = 0; v < scene->variants.count; v++)
        for (size_t c = 0; c < scene->variants.at[v].choices.count; c++)
            uses[scene->variants.at[v].choices.at[c].material].is_used = true;
    for (size_t i = 0; i < scene->materials.count; i++)
        for (int m = 0; m < 2 && scene->materials.at[i].kind == MATERIAL_MIX; m++)
            uses[scene->materials.at[i].mix_materials[m]].is_used = true;
}

bool scene_asset_count(SceneAsset *asset, Error *error) {
    const Scene *scene = asset->scene;
    u32 *instance_counts = NULL;
    if (!ALLOCATE(asset->material_uses, scene->materials.count, error) ||
        !ALLOCATE(instance_counts, scene->meshes.count, error))
        return false;
    for (size_t i = 0; i < scene->instances.count; i++)
        instance_counts[scene->instances.at[i].mesh] += !instance_is_gap(&scene->instances.at[i]);
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const Mesh *mesh = &scene->meshes.at[i];
        asset->vertex_count += mesh->vertex_count;
        asset->triangle_count += mesh->triangle_count;
        asset->instanced_triangle_count += (uint64_t)mesh->triangle_count * instance_counts[i];
        for (size_t p = 0; p < mesh->parts.count; p++) {
            MaterialUse *use = &asset->material_uses[mesh->parts.at[p].material];
            use->part_count++;
            use->is_used |= instance_counts[i] > 0;
            use->triangle_count += (uint64_t)mesh->parts.at[p].triangle_count * instance_counts[i];
        }
    }
    free(instance_counts);
    mark_indirect_uses(scene, asset->material_uses);
    return true;
}

static bool has_lights(const Scene *scene) {
    bool found = scene->lights.count || scene->environment.pixels;
    for (size_t i = 0; i < scene->materials.count; i++) found |= material_emits(&scene->materials.at[i]);
    return found;
}

SceneAsset *scene_asset_create(const char *path, Scene *scene, Error *error) {
    SceneAsset *asset = NULL;
    if (!scene || !ALLOCATE(asset, 1, error)) {
        scene_free(scene);
        return NULL;
    }
    atomic_init(&asset->references, 1);
    atomic_init(&asset->next_image, u32(scene->images.count));
    atomic_init(&asset->metered_exposure, has_lights(scene) ? NAN : 0);
    asset->scene = scene;
    inputs_protect(&asset->inputs, scene->source_files.at, scene->source_files.count);
    asset->path = text_copy(path, error);
    asset->bounds = scene_bounds(scene);
    SceneObject root = object_of_asset(asset, *path ? path_name(path) : "Preview");
    if (!asset->path || !scene_asset_count(asset, error) ||
        !table_put(&asset->objects, PLAIN_ENTRY(SceneObject), &root, error)) {
        scene_asset_release(asset);
        return NULL;
    }
    uint64_t counts[] = {asset->vertex_count, asset->instanced_triangle_count, scene->materials.count};
    asset->fingerprint = hash_bytes(hash_bytes(0, asset->path, strlen(asset->path)), counts, sizeof counts);
    asset->files_stamp = scene_asset_files_stamp(asset);
    return asset;
}

SceneAsset *scene_asset_load(const char *path, ImportOptions options, Error *error) {
    return scene_asset_create(path, *path ? import_scene(path, options, error) : import_preview_scene(error), error);
}

SceneAsset *scene_asset_create_blank(Error *error) {
    SceneAsset *asset = scene_asset_create("", scene_create(error), error);
    if (asset) asset->is_blank = true;
    return asset;
}

SceneAsset *scene_asset_retain(SceneAsset *asset) {
    if (asset) asset->references++;
    return asset;
}

void scene_asset_release(SceneAsset *asset) {
    if (!asset || --asset->references) return;
    inputs_release(&asset->inputs);
    if (asset->assembly) {
        assembly_free(asset->assembly, asset->scene);
    } else {
        scene_free(asset->scene);
    }
    table_release(asset->objects);
    free(asset->material_uses);
    free(asset->path);
    free(asset);
}

/* A sum, so that an assembly's is that of its sources. */
static uint64_t files_stamp(char *const *paths, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) hash += hash_number(hash_text(0, paths[i]), file_stamp(paths[i]));
    return hash;
}

uint64_t scene_asset_files_stamp(const SceneAsset *asset) {
    return files_stamp(asset->scene->source_files.at, asset->scene->source_files.count);
}

uint64_t image_asset_files_stamp(const ImageAsset *picture) {
    return files_stamp(picture->files.at, picture->files.count);
}

static ImageAsset *image_asset_create(const char *path, bool is_environment, Error *error) {
    ImageAsset *picture = NULL;
    if (!ALLOCATE(picture, 1, error)) return NULL;
    atomic_init(&picture->references, 1);
    picture->is_environment = is_environment;
    picture->file.path = text_copy(path, error);
    if (picture->file.path) return picture;
    free(picture);
    return NULL;
}

static bool note_files(ImageAsset *picture, const TileFiles *tiles, Error *error) {
    size_t count = tiles->count ? tiles->count : 1;
    if (!ARRAY_RESERVE(&picture->files, count, error)) return false;
    for (size_t i = 0; i < count; i++) {
        picture->files.at[i] = text_copy(tiles->count ? tiles->at[i].path : picture->file.path, error);
        if (!picture->files.at[i]) return false;
        picture->files.count++;
    }
    inputs_protect(&picture->inputs, picture->files.at, count);
    picture->stamp = image_asset_files_stamp(picture);
    return true;
}

static bool read_pixels(ImageAsset *picture, Error *error) {
    Image *image = &picture->file.image;
    FolderCache folders = {};
    TileFiles tiles;
    bool read = tile_files_find(&folders, picture->file.path, NULL, &tiles, error) &&
                note_files(picture, &tiles, error) && scene_image_read(&picture->file, &tiles, NULL, error);
    tile_files_free(&tiles);
    folder_cache_free(&folders);
    if (!read) return false;
    if (!picture->is_environment || image->format == PIXEL_RGBA32F) return true;
    Image coded = *image;
    picture->file.notes.is_coded = coded.format != PIXEL_BC6H;
    *image = (Image){};
    bool ok = image_to_float(&coded, true, image, error);
    image_free(&coded);
    return ok;
}

ImageAsset *image_asset_load(const char *path, bool is_environment, Error *error) {
    ImageAsset *picture = image_asset_create(path, is_environment, error);
    if (!picture) return NULL;
    if (read_pixels(picture, error)) return picture;
    if (error->id != ERROR_OUT_OF_MEMORY) picture->file.failure = text_copy(error->message, error);
    if (picture->file.failure) return picture;
    image_asset_release(picture);
    return NULL;
}

ImageAsset *image_asset_of_color(vec3 color, Error *error) {
    ImageAsset *picture = image_asset_create("", true, error);
    if (!picture || !image_create(&picture->file.image, 1, 1, PIXEL_RGBA32F, error)) {
        image_asset_release(picture);
        return NULL;
    }
    *(vec4 *)picture->file.image.pixels = vec4(color, 1);
    return picture;
}

ImageAsset *image_asset_retain(ImageAsset *picture) {
    if (picture) picture->references++;
    return picture;
}

void image_asset_release(ImageAsset *picture) {
    if (!picture || --picture->references) return;
    inputs_release(&picture->inputs);
    for (size_t i = 0; i < picture->files.count; i++) free(picture->files.at[i]);
    ARRAY_FREE(&picture->files);
    scene_image_free(&picture->file);
    free(picture);
}

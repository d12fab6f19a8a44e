#include "project/assets.h"

#include "base/folders.h"

#include <string.h>

static void mark_indirect_uses(const Scene *scene, MaterialUse *uses) {
    for (size_t v = 0; v < scene->variants.count; v++)
        for (size_t c = 0; c < scene->variants.at[v].choices.count; c++)
            uses[scene->variants.at[v].choices.at[c].material].is_used = true;
    for (size_t i = 0; i < scene->materials.count; i++)
        for (int m = 0; m < 2 && scene->materials.at[i].kind == MATERIAL_MIX; m++)
            uses[scene->materials.at[i].mix_materials[m]].is_used = true;
}

static bool count_contents(Stage *stage, Error *error) {
    const Scene *scene = stage->scene;
    u32 *instance_counts = NULL;
    if (!ALLOCATE(stage->material_uses, scene->materials.count, error) ||
        !ALLOCATE(instance_counts, scene->meshes.count, error))
        return false;
    for (size_t i = 0; i < scene->instances.count; i++) instance_counts[scene->instances.at[i].mesh]++;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const Mesh *mesh = &scene->meshes.at[i];
        stage->vertex_count += mesh->vertex_count;
        stage->triangle_count += mesh->triangle_count;
        stage->instanced_triangle_count += (uint64_t)mesh->triangle_count * instance_counts[i];
        for (size_t p = 0; p < mesh->parts.count; p++) {
            MaterialUse *use = &stage->material_uses[mesh->parts.at[p].material];
            use->part_count++;
            use->is_used |= instance_counts[i] > 0;
            use->triangle_count += (uint64_t)mesh->parts.at[p].triangle_count * instance_counts[i];
        }
    }
    free(instance_counts);
    mark_indirect_uses(scene, stage->material_uses);
    return true;
}

static bool has_lights(const Scene *scene) {
    bool found = scene->lights.count || scene->environment.pixels;
    for (size_t i = 0; i < scene->materials.count; i++) found |= material_emits(&scene->materials.at[i]);
    return found;
}

/* Takes the scene, which is NULL if it failed to load. */
static Stage *stage_create(const char *path, Scene *scene, Error *error) {
    Stage *stage = NULL;
    if (!scene || !ALLOCATE(stage, 1, error)) {
        scene_free(scene);
        return NULL;
    }
    atomic_init(&stage->references, 1);
    atomic_init(&stage->next_image, u32(scene->images.count));
    atomic_init(&stage->metered_exposure, has_lights(scene) ? NAN : 0);
    stage->scene = scene;
    inputs_protect(&stage->inputs, scene->source_files.at, scene->source_files.count);
    stage->path = text_copy(path, error);
    if (!stage->path || !count_contents(stage, error)) {
        stage_release(stage);
        return NULL;
    }
    uint64_t counts[] = {stage->vertex_count, stage->instanced_triangle_count, scene->materials.count};
    stage->fingerprint = hash_bytes(hash_bytes(0, stage->path, strlen(stage->path)), counts, sizeof counts);
    stage->bounds = scene_bounds(scene);
    stage->files_stamp = stage_files_stamp(stage);
    return stage;
}

Stage *stage_load(const char *path, ImportOptions options, Error *error) {
    return stage_create(path, *path ? import_scene(path, options, error) : import_preview_scene(error), error);
}

Stage *stage_create_blank(Error *error) {
    Stage *stage = stage_create("", scene_create(error), error);
    if (stage) stage->is_blank = true;
    return stage;
}

Stage *stage_retain(Stage *stage) {
    if (stage) stage->references++;
    return stage;
}

void stage_release(Stage *stage) {
    if (!stage || --stage->references) return;
    inputs_release(&stage->inputs);
    scene_free(stage->scene);
    free(stage->material_uses);
    free(stage->path);
    free(stage);
}

static uint64_t files_stamp(char *const *paths, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) hash = hash_number(hash, file_stamp(paths[i]));
    return hash;
}

uint64_t stage_files_stamp(const Stage *stage) {
    return files_stamp(stage->scene->source_files.at, stage->scene->source_files.count);
}

uint64_t picture_files_stamp(const Picture *picture) { return files_stamp(picture->files.at, picture->files.count); }

static Picture *picture_create(const char *path, bool is_environment, Error *error) {
    Picture *picture = NULL;
    if (!ALLOCATE(picture, 1, error)) return NULL;
    atomic_init(&picture->references, 1);
    picture->is_environment = is_environment;
    picture->file.path = text_copy(path, error);
    if (picture->file.path) return picture;
    free(picture);
    return NULL;
}

static bool note_files(Picture *picture, const TileFiles *tiles, Error *error) {
    size_t count = tiles->count ? tiles->count : 1;
    if (!ARRAY_RESERVE(&picture->files, count, error)) return false;
    for (size_t i = 0; i < count; i++) {
        picture->files.at[i] = text_copy(tiles->count ? tiles->at[i].path : picture->file.path, error);
        if (!picture->files.at[i]) return false;
        picture->files.count++;
    }
    inputs_protect(&picture->inputs, picture->files.at, count);
    picture->stamp = picture_files_stamp(picture);
    return true;
}

static bool read_pixels(Picture *picture, Error *error) {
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
    *image = (Image){};
    bool ok = image_to_float(&coded, true, image, error);
    image_free(&coded);
    return ok;
}

Picture *picture_load(const char *path, bool is_environment, Error *error) {
    Picture *picture = picture_create(path, is_environment, error);
    if (!picture) return NULL;
    if (read_pixels(picture, error)) return picture;
    if (error->id != ERROR_OUT_OF_MEMORY) picture->file.failure = text_copy(error->message, error);
    if (picture->file.failure) return picture;
    picture_release(picture);
    return NULL;
}

Picture *picture_of_color(vec3 color, Error *error) {
    Picture *picture = picture_create("", true, error);
    if (!picture || !image_create(&picture->file.image, 1, 1, PIXEL_RGBA32F, error)) {
        picture_release(picture);
        return NULL;
    }
    *(vec4 *)picture->file.image.pixels = vec4(color, 1);
    return picture;
}

Picture *picture_retain(Picture *picture) {
    if (picture) picture->references++;
    return picture;
}

void picture_release(Picture *picture) {
    if (!picture || --picture->references) return;
    inputs_release(&picture->inputs);
    for (size_t i = 0; i < picture->files.count; i++) free(picture->files.at[i]);
    ARRAY_FREE(&picture->files);
    scene_image_free(&picture->file);
    free(picture);
}

#include "project/document.h"

#include "project/sources.h"

static const f32 diagonals_a_second = 0.12f, fast_speed_factor = 4; /* the default speeds of flying */

Document document_of_asset(SceneAsset *asset) {
    return (Document){.asset = scene_asset_retain(asset_main(asset)),
                      .objects = table_retain(asset_main(asset)->objects),
                      .next_id = MAIN_ID + 1,
                      .settings = settings_default(),
                      .scene_variant = NONE,
                      .animation = NONE,
                      .saved_metering = NAN};
}

#define DOCUMENT_TABLES(d)                                                                                             \
    {(d)->materials, (d)->variants, (d)->textures, (d)->lights,     (d)->instances,                                    \
     (d)->cameras,   (d)->objects,  (d)->sources,  (d)->assignments}

Document document_retain(const Document *document) {
    Table *tables[] = DOCUMENT_TABLES(document);
    for (size_t i = 0; i < COUNT_OF(tables); i++) table_retain(tables[i]);
    scene_asset_retain(document->asset);
    image_asset_retain(document->environment);
    image_asset_retain(document->backplate);
    json_incref(document->preserved);
    json_incref(document->warnings);
    json_incref(document->path);
    return *document;
}

void document_release(Document *document) {
    Table *tables[] = DOCUMENT_TABLES(document);
    for (size_t i = 0; i < COUNT_OF(tables); i++) table_release(tables[i]);
    scene_asset_release(document->asset);
    image_asset_release(document->environment);
    image_asset_release(document->backplate);
    json_decref(document->preserved);
    json_decref(document->warnings);
    json_decref(document->path);
    *document = (Document){};
}

static size_t own_picture_bytes(const ImageAsset *picture, bool is_shared) {
    const Image *image = picture && !is_shared ? &picture->file.image : NULL;
    return image && image->pixels ? image_level_offset(image, image->level_count) : 0;
}

size_t document_own_bytes(const Document *document, const Document *other) {
    const Table *tables[] = DOCUMENT_TABLES(document), *others[] = DOCUMENT_TABLES(other);
    size_t bytes = own_picture_bytes(document->environment, document->environment == other->environment) +
                   own_picture_bytes(document->backplate, document->backplate == other->backplate) +
                   assembly_own_bytes(document, other);
    for (size_t i = 0; i < COUNT_OF(tables); i++) bytes += tables[i] == others[i] ? 0 : table_bytes(tables[i]);
    if (document->textures == other->textures) return bytes;
    TABLE_EACH(AddedTexture, added, document->textures) {
        const AddedTexture *same = table_find(other->textures, added->image);
        bytes += own_picture_bytes(added->picture, same && same->picture == added->picture);
    }
    return bytes;
}

const SceneMaterial *document_material(const Document *document, u32 index) {
    const MaterialEdit *edit = table_find(document->materials, index);
    return edit ? &edit->material : &document->asset->scene->materials.at[index];
}

const SceneImage *document_image(const Document *document, u32 image) {
    const Scene *scene = document->asset->scene;
    const AddedTexture *added = table_find(document->textures, image);
    return added ? &added->picture->file : image < scene->images.count ? &scene->images.at[image] : NULL;
}

size_t document_image_count(const Document *document) {
    return document->asset->scene->images.count + table_count(document->textures);
}

const ImageAsset *document_image_asset_at(const Document *document, u32 position) {
    const AddedTexture *added = table_at(document->textures, position);
    if (added) return added->picture;
    position -= table_count(document->textures);
    if (position == 0 && document->environment) return document->environment;
    return position == (document->environment != NULL) ? document->backplate : NULL;
}

bool document_has_environment(const Document *document) {
    return (document->environment ? document->environment->file.image : document->asset->scene->environment).pixels;
}

static u32 added_light_count(const Document *document) {
    u32 imported = u32(document->asset->scene->lights.count);
    return table_count(document->lights) - table_position(document->lights, imported);
}

u32 document_light_count(const Document *document) {
    return u32(document->asset->scene->lights.count) + added_light_count(document);
}

u32 document_light_at(const Document *document, u32 position, SceneLight *light) {
    const Scene *scene = document->asset->scene;
    u32 imported = u32(scene->lights.count);
    if (position >= imported) {
        const LightEdit *added =
            table_at(document->lights, table_position(document->lights, imported) + position - imported);
        *light = added->light;
        light->name = (char *)added->name;
        return added->index;
    }
    const LightEdit *edit = table_find(document->lights, position);
    *light = edit ? edit->light : scene->lights.at[position];
    light->name = scene->lights.at[position].name;
    return edit && edit->removed ? NONE : position;
}

u32 document_camera_count(const Document *document) {
    return u32(document->asset->scene->cameras.count) + table_count(document->cameras);
}

SceneCamera document_camera_at(const Document *document, u32 position) {
    const Scene *scene = document->asset->scene;
    if (position < scene->cameras.count) return scene->cameras.at[position];
    const SavedCamera *saved = table_at(document->cameras, position - u32(scene->cameras.count));
    return (SceneCamera){(char *)saved->name, saved->camera};
}

u32 document_followed_camera(const Document *document) {
    const Scene *scene = document->asset->scene;
    for (u32 i = 0; document->animation != NONE && i < scene->cameras.count; i++) {
        const Camera *a = &document->settings.camera, *b = &scene->cameras.at[i].camera;
        if (length(vec3_load(a->position) - vec3_load(b->position)) == 0 && a->yaw == b->yaw && a->pitch == b->pitch)
            return i;
    }
    return NONE;
}

f32 document_move_speed(const Document *document, bool fast) {
    NavigationSettings speeds = document->settings.navigation;
    Bounds bounds = document->asset->bounds;
    f32 suited = bounds_are_empty(bounds) ? 1 : diagonals_a_second * length(bounds.high - bounds.low);
    f32 base = speeds.base_move_speed > 0 ? speeds.base_move_speed : suited;
    if (!fast) return base;
    return speeds.fast_move_speed > 0 ? speeds.fast_move_speed : fast_speed_factor * base;
}

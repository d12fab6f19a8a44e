#include "project/document.h"

static const f32 diagonals_a_second = 0.12f, fast_speed_factor = 4; /* the default speeds of flying */

Document document_of_asset(SceneAsset *asset) {
    return (Document){.asset = scene_asset_retain(asset),
                      .settings = settings_default(),
                      .scene_variant = NONE,
                      .animation = NONE,
                      .saved_metering = NAN};
}

#define DOCUMENT_TABLES(d) {(d)->materials, (d)->variants, (d)->textures, (d)->lights, (d)->instances, (d)->cameras}

Document document_retain(const Document *document) {
    Table *tables[] = DOCUMENT_TABLES(document);
    for (size_t i = 0; i < COUNT_OF(tables); i++) table_retain(tables[i]);
    scene_asset_retain(document->asset);
    image_asset_retain(document->environment);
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
    size_t bytes = own_picture_bytes(document->environment, document->environment == other->environment);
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
    if (image < scene->images.count) return &scene->images.at[image];
    const AddedTexture *added = table_find(document->textures, image);
    return added ? &added->picture->file : NULL;
}

const ImageAsset *document_image_asset_at(const Document *document, u32 position) {
    const AddedTexture *added = table_at(document->textures, position);
    return added ? added->picture : position == table_count(document->textures) ? document->environment : NULL;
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

InstanceEdit document_instance_edit(const Document *document, u32 index) {
    const InstanceEdit *edit = table_find(document->instances, index);
    return edit ? *edit : (InstanceEdit){.index = index, .scale = {1, 1, 1}, .visible = true};
}

static Transform turn_about(int axis, f32 radians) {
    vec4 quaternion = vec4(0, 0, 0, cos(radians / 2));
    quaternion[axis] = sin(radians / 2);
    return transform_compose(vec3(0), quaternion, vec3(1));
}

Transform instance_edit_apply(const InstanceEdit *edit, Transform to_world) {
    vec3 origin = transform_column(to_world, 3);
    vec4 no_turn = vec4(0, 0, 0, 1);
    to_world.x.w = to_world.y.w = to_world.z.w = 0;
    to_world = transform_multiply(transform_compose(vec3(0), no_turn, vec3_load(edit->scale)), to_world);
    for (int axis = 0; axis < 3; axis++)
        to_world = transform_multiply(turn_about(axis, edit->rotation[axis]), to_world);
    to_world = transform_multiply(transform_compose(origin + vec3_load(edit->translation), no_turn, vec3(1)), to_world);
    return edit->visible && transform_is_finite(to_world) ? to_world : (Transform){};
}

/* A deforming mesh may be posed at any time by whoever has the viewport, so its vertices are not read. */
static Bounds mesh_bounds(const Mesh *mesh, u32 material) {
    Bounds bounds = material == NONE ? mesh->bounds : bounds_empty();
    for (size_t p = 0; material != NONE && p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        if (part.material != material) continue;
        if (mesh->deforms || mesh->parts.count == 1) return mesh->bounds;
        for (u32 t = part.first_triangle; t < part.first_triangle + part.triangle_count; t++)
            for (int corner = 0; corner < 3; corner++)
                bounds = bounds_add(bounds, vec3_load(mesh->positions[mesh->triangles[t][corner]]));
    }
    return bounds;
}

Bounds document_bounds(const Document *document, u32 material) {
    if (material == NONE && !table_count(document->instances)) return document->asset->bounds;
    const Scene *scene = document->asset->scene;
    Bounds bounds = bounds_empty(), local = bounds_empty();
    for (u32 i = 0, mesh = NONE; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        if (instance->mesh != mesh) local = mesh_bounds(&scene->meshes.at[mesh = instance->mesh], material);
        const InstanceEdit *edit = table_find(document->instances, i);
        Transform to_world = edit ? instance_edit_apply(edit, instance->to_world) : instance->to_world, inverse;
        if (!bounds_are_empty(local) && transform_invert(to_world, &inverse))
            bounds = bounds_join(bounds, bounds_transform(local, to_world));
    }
    return bounds;
}

f32 document_move_speed(const Document *document, bool fast) {
    NavigationSettings speeds = document->settings.navigation;
    Bounds bounds = document->asset->bounds;
    f32 suited = bounds_are_empty(bounds) ? 1 : diagonals_a_second * length(bounds.high - bounds.low);
    f32 base = speeds.base_move_speed > 0 ? speeds.base_move_speed : suited;
    if (!fast) return base;
    return speeds.fast_move_speed > 0 ? speeds.fast_move_speed : fast_speed_factor * base;
}

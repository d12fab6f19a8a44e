#include "project/live_scene.h"

#include "scene/animation.h"

#include <string.h>

static const f32 dimmed_reflectance = 0.16f;

struct LiveScene {
    Document document;
    /* Copies of the imported Scene. `posed` has its own meshes, instances, lights and cameras, which the animation
     * moves. `scene` shares those meshes and cameras, and has its own instances, lights, materials and images. */
    Scene posed, scene;
    MeshPart *parts; /* of all meshes */
    PoseChanges changes;
    bool has_variant; /* what only a variant shows has been hidden */
};

static void tell(Renderer *renderer, SceneChange change, u32 index) {
    if (renderer) renderer_invalidate(renderer, change, index);
}

/* Replaces an array that belongs to the imported scene with a copy. */
#define DETACH(array, error)                                                                                           \
    ((array)->capacity = (array)->count,                                                                               \
     ((array)->at = memory_copy((array)->at, (array)->count, sizeof *(array)->at, error)) != NULL)

static bool detach_parts(LiveScene *live, Error *error) {
    size_t count = 0;
    for (size_t i = 0; i < live->posed.meshes.count; i++) count += live->posed.meshes.at[i].parts.count;
    if (!ALLOCATE(live->parts, count, error)) return false;
    count = 0;
    for (size_t i = 0; i < live->posed.meshes.count; i++) {
        Mesh *mesh = &live->posed.meshes.at[i];
        for (size_t p = 0; p < mesh->parts.count; p++) live->parts[count + p] = mesh->parts.at[p];
        mesh->parts.at = live->parts + count;
        count += mesh->parts.count;
    }
    return true;
}

static void free_arrays(LiveScene *live) {
    void *owned[] = {live->posed.meshes.at,    live->posed.instances.at, live->posed.lights.at,
                     live->posed.cameras.at,   live->scene.instances.at, live->scene.lights.at,
                     live->scene.materials.at, live->scene.images.at,    live->parts};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    pose_changes_free(&live->changes);
    document_release(&live->document);
    free(live);
}

LiveScene *live_scene_create(const Document *document, Error *error) {
    LiveScene *live = NULL;
    if (!ALLOCATE(live, 1, error)) return NULL;
    live->document = document_of_asset(document->asset);
    Scene *posed = &live->posed, *scene = &live->scene;
    *posed = *scene = *document->asset->scene;
    /* Every copy is tried, so that each array is then either ours or NULL. */
    int copied = DETACH(&posed->meshes, error) + DETACH(&posed->instances, error) + DETACH(&posed->lights, error) +
                 DETACH(&posed->cameras, error) + DETACH(&scene->instances, error) + DETACH(&scene->lights, error) +
                 DETACH(&scene->materials, error) + DETACH(&scene->images, error);
    scene->meshes = posed->meshes;
    scene->cameras = posed->cameras;
    if (copied == 8 && detach_parts(live, error) && live_scene_update(live, document, NULL, error)) return live;
    free_arrays(live);
    return NULL;
}

void live_scene_free(LiveScene *live) {
    if (!live) return;
    Error never; /* the next live scene of this asset expects the rest pose */
    if (live->document.animation != NONE) scene_pose(&live->posed, NONE, 0, NULL, &never);
    free_arrays(live);
}

const Scene *live_scene_scene(const LiveScene *live) { return &live->scene; }
const Document *live_scene_document(const LiveScene *live) { return &live->document; }

static void update_images(LiveScene *live, const Document *document) {
    Scene *scene = &live->scene;
    TABLE_EACH(AddedTexture, old, live->document.textures)
    scene->images.at[old->image] = (SceneImage){.path = "", .failure = "It is no longer used."};
    TABLE_EACH(AddedTexture, added, document->textures) {
        while (scene->images.count <= added->image)
            scene->images.at[scene->images.count++] = (SceneImage){.path = "", .failure = "It is not used."};
        scene->images.at[added->image] = added->picture->file;
    }
}

/* What the material focus multiplies a material's reflectance by. Emission stays, since it lights the selection. */
static f32 focus_scale(const Document *document, u32 material) {
    const ViewSettings *view = &document->settings.view;
    if (view->material_focus_mode == FOCUS_NORMAL || view->selected_material == material) return 1;
    return view->material_focus_mode == FOCUS_DIM ? dimmed_reflectance : 0;
}

static bool same_bytes(const void *a, const void *b, size_t size) { return a == b || memcmp(a, b, size) == 0; }

static void update_material(LiveScene *live, const Document *document, u32 index, Renderer *renderer) {
    const SceneMaterial *wanted = document_material(document, index);
    f32 scale = focus_scale(document, index);
    if (scale == focus_scale(&live->document, index) &&
        same_bytes(wanted, document_material(&live->document, index), sizeof *wanted))
        return;
    SceneMaterial *material = &live->scene.materials.at[index];
    *material = *wanted;
    material->specular *= scale;
    material->clearcoat *= scale;
    for (int i = 0; i < 3; i++) {
        material->base_color[i] *= scale;
        material->sheen_color[i] *= scale;
    }
    tell(renderer, CHANGED_MATERIAL, index);
}

static void update_materials(LiveScene *live, const Document *document, Renderer *renderer) {
    const ViewSettings *old = &live->document.settings.view, *view = &document->settings.view;
    if (document->materials == live->document.materials && old->material_focus_mode == view->material_focus_mode &&
        old->selected_material == view->selected_material)
        return;
    for (u32 i = 0; i < live->scene.materials.count; i++) update_material(live, document, i, renderer);
}

static void update_instance(LiveScene *live, const Document *document, u32 index, Renderer *renderer) {
    SceneInstance *instance = &live->scene.instances.at[index];
    const InstanceEdit *edit = table_find(document->instances, index);
    Transform posed = live->posed.instances.at[index].to_world;
    Transform to_world = edit ? instance_edit_apply(edit, posed) : posed;
    if (live->posed.instances.at[index].hidden) to_world = (Transform){};
    bool moves = edit || live->posed.instances.at[index].moves;
    if (moves == instance->moves && transforms_are_equal(to_world, instance->to_world)) return;
    tell(renderer, moves == instance->moves ? CHANGED_TRANSFORM : CHANGED_STRUCTURE, index);
    instance->to_world = to_world;
    instance->moves = moves;
}

static SceneLight studio_light(const Document *document, int which) {
    static const f32 places[][3] = {{-1.1f, 1.2f, -1}, {1.4f, 0.6f, -0.7f}, {0.3f, 1.3f, 1.3f}};
    static const f32 colors[][3] = {{1, 0.74f, 0.42f}, {0.55f, 0.78f, 1}, {1, 0.82f, 0.55f}};
    Bounds bounds = bounds_are_empty(document->asset->bounds) ? (Bounds){vec3(-1), vec3(1)} : document->asset->bounds;
    f32 radius = 0.5f * length(bounds.high - bounds.low);
    SceneLight light = {.name = "Studio light",
                        .type = LIGHT_RECTANGLE,
                        .intensity = document->settings.lighting.area_light_intensity,
                        .size = {0.5f * radius, 0.5f * radius}};
    vec3_store(light.position, (bounds.low + bounds.high) * 0.5f + vec3_load(places[which]) * radius);
    vec3_store(light.direction, -normalize(vec3_load(places[which])));
    vec3_store(light.color, vec3_load(colors[which]));
    return light;
}

static f32 studio_intensity(const Document *document) {
    const LightingSettings *lighting = &document->settings.lighting;
    return lighting->procedural_area_lights ? lighting->area_light_intensity : 0;
}

/* An edit that left a light where the file has it lets the animation move it. */
static void follow_animation(f32 value[3], const f32 imported[3], const f32 posed[3]) {
    if (same_bytes(value, imported, 3 * sizeof *value)) vec3_store(value, vec3_load(posed));
}

static void rebuild_lights(LiveScene *live, const Document *document) {
    const Scene *imported = document->asset->scene;
    Scene *scene = &live->scene;
    scene->lights.count = 0;
    for (u32 i = 0, count = document_light_count(document); i < count; i++) {
        SceneLight light;
        u32 index = document_light_at(document, i, &light);
        if (index == NONE || (index < imported->lights.count && live->posed.lights.at[index].hidden)) continue;
        if (index < imported->lights.count) {
            follow_animation(light.position, imported->lights.at[index].position,
                             live->posed.lights.at[index].position);
            follow_animation(light.direction, imported->lights.at[index].direction,
                             live->posed.lights.at[index].direction);
        }
        if (table_find(document->lights, index))
            vec3_store(light.direction, normalize_or(vec3_load(light.direction), vec3(0, -1, 0)));
        scene->lights.at[scene->lights.count++] = light;
    }
    for (int i = 0; i < STUDIO_LIGHT_COUNT && studio_intensity(document) > 0; i++)
        scene->lights.at[scene->lights.count++] = studio_light(document, i);
}

static void apply_scene_variant(LiveScene *live, const Document *document) {
    const Scene *imported = document->asset->scene;
    for (size_t i = 0; i < imported->meshes.count; i++)
        for (size_t p = 0; p < imported->meshes.at[i].parts.count; p++)
            live->scene.meshes.at[i].parts.at[p] = imported->meshes.at[i].parts.at[p];
    for (size_t i = 0; i < imported->instances.count; i++)
        live->posed.instances.at[i].hidden = imported->instances.at[i].hidden;
    for (size_t i = 0; i < imported->lights.count; i++) live->posed.lights.at[i].hidden = imported->lights.at[i].hidden;
    if (document->scene_variant != NONE) scene_apply_variant(&live->posed, document->scene_variant);
    for (u32 i = 0; i < imported->instances.count; i++) update_instance(live, document, i, NULL);
    rebuild_lights(live, document);
}

bool live_scene_update(LiveScene *live, const Document *document, Renderer *renderer, Error *error) {
    const Document *old = &live->document;
    Scene *scene = &live->scene;
    PoseChanges *changes = &live->changes;
    size_t image_count = table_next_key(document->textures, 0);
    size_t light_count = document_light_count(document) + STUDIO_LIGHT_COUNT;
    changes->instances.count = changes->meshes.count = changes->lights.count = 0;
    if (!ARRAY_RESERVE(&scene->images, image_count, error) || !ARRAY_RESERVE(&scene->lights, light_count, error))
        return false;
    if ((document->animation != old->animation || document->time != old->time) &&
        !scene_pose(&live->posed, document->animation, document->time, changes, error))
        return false;

    if (document->textures != old->textures) update_images(live, document);
    update_materials(live, document, renderer);
    for (size_t i = 0; i < changes->meshes.count; i++) tell(renderer, CHANGED_VERTICES, changes->meshes.at[i]);
    for (size_t i = 0; i < changes->instances.count; i++)
        update_instance(live, document, changes->instances.at[i], renderer);
    if (document->instances != old->instances) {
        TABLE_EACH(InstanceEdit, edit, old->instances) update_instance(live, document, edit->index, renderer);
        TABLE_EACH(InstanceEdit, edit, document->instances) update_instance(live, document, edit->index, renderer);
    }
    if (document->lights != old->lights || changes->lights.count ||
        studio_intensity(document) != studio_intensity(old)) {
        rebuild_lights(live, document);
        tell(renderer, CHANGED_LIGHTS, 0);
    }
    if (document->environment != old->environment) {
        scene->environment = document->environment ? document->environment->file.image : live->posed.environment;
        tell(renderer, CHANGED_ENVIRONMENT, 0);
    }
    if (document->scene_variant != old->scene_variant || !live->has_variant) {
        apply_scene_variant(live, document);
        live->has_variant = true;
        tell(renderer, CHANGED_LIGHTS, 0);
        tell(renderer, CHANGED_STRUCTURE, 0);
    }
    Document next = document_retain(document);
    document_release(&live->document);
    live->document = next;
    return true;
}

Settings live_scene_settings(const LiveScene *live) {
    Settings settings = live->document.settings;
    settings.lighting.environment_enabled &= document_has_environment(&live->document);
    settings.view.exposure += document_added_exposure(&live->document);
    u32 followed = document_followed_camera(&live->document);
    if (followed != NONE) /* its position and angles; the lens stays the project's */
        memcpy(&settings.camera, &live->posed.cameras.at[followed].camera, offsetof(Camera, fov_degrees));
    return settings;
}

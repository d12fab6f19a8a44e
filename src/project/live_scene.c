#include "project/live_state.h"

#include "color/spaces.h"

#include <string.h>

static const f32 dimmed_reflectance = 0.16f;

static void tell(Renderer *renderer, SceneChange change, u32 index) {
    if (renderer) renderer_invalidate(renderer, change, index);
}

/* Replaces an array that belongs to the imported scene with a copy. */
#define DETACH(array, error)                                                                                           \
    ((array)->capacity = (array)->count,                                                                               \
     ((array)->at = memory_copy((array)->at, (array)->count, sizeof *(array)->at, error)) != NULL)

static void free_arrays(LiveScene *live) {
    void *owned[] = {live->posed.meshes.at,  live->posed.instances.at,   live->posed.lights.at,
                     live->posed.cameras.at, live->scene.meshes.at,      live->scene.instances.at,
                     live->scene.lights.at,  live->scene.materials.at,   live->scene.images.at,
                     live->parts.at,         live->scene.light_groups.at};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    for (size_t i = 0; i < COUNT_OF(live->grounds); i++) mesh_free(&live->grounds[i]);
    image_free(&live->environment);
    pose_changes_free(&live->changes);
    document_release(&live->document);
    free(live);
}

LiveScene *live_scene_create(const Document *document, Error *error) {
    LiveScene *live = NULL;
    if (!ALLOCATE(live, 1, error)) return NULL;
    live->document.animation = NONE;
    Scene *posed = &live->posed;
    *posed = *asset_main(document->asset)->scene;
    /* Every copy is tried, so that each array is then either ours or NULL. */
    int copied = DETACH(&posed->meshes, error) + DETACH(&posed->instances, error) + DETACH(&posed->lights, error) +
                 DETACH(&posed->cameras, error);
    if (copied == 4 && ground_create_meshes(live->grounds, error) && live_scene_update(live, document, NULL, error))
        return live;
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
    TABLE_EACH(AddedTexture, old, live->document.textures) {
        if (old->image < scene->images.count)
            scene->images.at[old->image] = (SceneImage){.path = "", .failure = "It is no longer used."};
    }
    TABLE_EACH(AddedTexture, added, document->textures) {
        while (scene->images.count <= added->image)
            scene->images.at[scene->images.count++] = (SceneImage){.path = "", .failure = "It is not used."};
        scene->images.at[added->image] = added->picture->file;
    }
}

static bool environments_differ(const Document *a, const Document *b) {
    return a->environment != b->environment || a->settings.view.ocio_config != b->settings.view.ocio_config ||
           a->settings.lighting.environment_color_space != b->settings.lighting.environment_color_space;
}

/* Leaves `converted` empty if the picture is right as it was read. */
static bool convert_environment(const Document *document, Image *converted, Error *error) {
    const SceneImage *file = document->environment ? &document->environment->file : NULL;
    InputSpace space;
    if (!file || !file->image.pixels || !*file->path) return true;
    return input_space_find(document->settings.view.ocio_config, document->settings.lighting.environment_color_space,
                            file->path, &file->notes, &space, error) &&
           (!space.name || input_space_convert(space, &file->image, &file->notes, converted, error));
}

static void show_pictures(LiveScene *live, const Document *document) {
    live->scene.environment = document->environment ? document->environment->file.image : live->posed.environment;
    if (live->environment.pixels) live->scene.environment = live->environment;
    live->scene.backplate = document->backplate ? document->backplate->file.image : (Image){};
}

/* What the material focus multiplies a material's reflectance by. Emission stays, since it lights the selection. */
static f32 focus_scale(const Document *document, u32 material) {
    const ViewSettings *view = &document->settings.view;
    if (view->material_focus_mode == FOCUS_NORMAL || view->selected_material == material) return 1;
    return view->material_focus_mode == FOCUS_DIM ? dimmed_reflectance : 0;
}

static bool same_bytes(const void *a, const void *b, size_t size) { return a == b || memcmp(a, b, size) == 0; }

static void set_material(LiveScene *live, u32 index, const SceneMaterial *wanted, f32 scale) {
    SceneMaterial *material = &live->scene.materials.at[index];
    *material = *wanted;
    material->specular *= scale;
    material->clearcoat *= scale;
    for (int i = 0; i < 3; i++) {
        material->base_color[i] *= scale;
        material->sheen_color[i] *= scale;
        material->subsurface_color[i] *= scale;
        material->fuzz_color[i] *= scale;
        material->flake_color[i] *= scale;
    }
}

static void update_materials(LiveScene *live, const Document *document, Renderer *renderer) {
    const Document *old = &live->document;
    const ViewSettings *view = &document->settings.view;
    if (document->materials == old->materials && old->settings.view.material_focus_mode == view->material_focus_mode &&
        old->settings.view.selected_material == view->selected_material)
        return;
    for (u32 i = 0; i < document->asset->scene->materials.count; i++) {
        const SceneMaterial *wanted = document_material(document, i);
        if (focus_scale(document, i) == focus_scale(old, i) &&
            same_bytes(wanted, document_material(old, i), sizeof *wanted))
            continue;
        set_material(live, i, wanted, focus_scale(document, i));
        tell(renderer, CHANGED_MATERIAL, i);
    }
}

static void move_instance(LiveScene *live, u32 index, Transform to_world, bool moves, Renderer *renderer) {
    SceneInstance *instance = &live->scene.instances.at[index];
    if (moves == instance->moves && transforms_are_equal(to_world, instance->to_world)) return;
    tell(renderer, instance->moves && !moves ? CHANGED_OBJECTS : CHANGED_TRANSFORM, index);
    instance->to_world = to_world;
    instance->moves = moves;
}

static void update_instance(LiveScene *live, InstancePlacer *placer, u32 index, Renderer *renderer) {
    const SceneInstance *source = &placer->document->asset->scene->instances.at[index];
    const SceneObject *owner = document_instance_owner(placer->document, index);
    if (owner && owner->source == MAIN_ID)
        source = &live->posed.instances.at[owner->part == NONE ? index - owner->first_instance : owner->part];
    ObjectPose pose = place_instance(placer, index, source->to_world);
    move_instance(live, index, live->scene.instances.at[index].hidden ? (Transform){} : pose.to_world,
                  pose.edited || source->moves, renderer);
}

static void update_all_instances(LiveScene *live, const Document *document, Renderer *renderer) {
    InstancePlacer placer = {.document = document};
    for (u32 i = 0; i < document->asset->scene->instances.count; i++) update_instance(live, &placer, i, renderer);
}

static void update_instances(LiveScene *live, const Document *document, Renderer *renderer) {
    const Document *old = &live->document;
    const Indices *posed = &live->changes.instances;
    InstancePlacer placer = {.document = document};
    if (document->objects != old->objects || document->spin.is_on || old->spin.is_on) {
        update_all_instances(live, document, renderer);
        return;
    }
    TABLE_EACH(SceneObject, object, posed->count ? document->objects : NULL) {
        if (object->source != MAIN_ID) continue;
        for (size_t i = 0; i < (object->part == NONE ? posed->count : 1); i++)
            update_instance(live, &placer, object->first_instance + (object->part == NONE ? posed->at[i] : 0),
                            renderer);
    }
    if (document->instances == old->instances) return;
    TABLE_EACH(InstanceEdit, edit, old->instances) update_instance(live, &placer, edit->index, renderer);
    TABLE_EACH(InstanceEdit, edit, document->instances) update_instance(live, &placer, edit->index, renderer);
}

/* A mesh of the main scene shares its vertices with the copies that have other materials. */
static void follow_deformation(LiveScene *live, const Document *document, u32 posed, Renderer *renderer) {
    const Assembly *assembly = document->asset->assembly;
    for (u32 mesh = posed; mesh != NONE; mesh = assembly ? assembly->next_copies.at[mesh] : NONE) {
        live->scene.meshes.at[mesh].bounds = live->posed.meshes.at[posed].bounds;
        tell(renderer, CHANGED_VERTICES, mesh);
    }
}

static bool has_ground(const Document *document) { return document->settings.ground.mode != GROUND_OFF; }

static void update_ground(LiveScene *live, const Document *document, Renderer *renderer) {
    const Scene *assembled = document->asset->scene;
    SceneMaterial material = ground_material(&document->settings);
    SceneMaterial *held = &live->scene.materials.at[assembled->materials.count];
    if (!same_bytes(held->base_color, material.base_color, sizeof material.base_color) || held->ior != material.ior ||
        held->roughness != material.roughness)
        tell(renderer, CHANGED_MATERIAL, u32(assembled->materials.count));
    *held = material;
    move_instance(live, u32(assembled->instances.count), ground_transform(&document->settings.ground), true, renderer);
}

static bool variant_toggles_instances(const Document *document) {
    return document->scene_variant != NONE &&
           document->asset->scene->variants.at[document->scene_variant].toggled_instances.count;
}

/* Whether the renderer's BVHs fit both documents, but for where instances stand. */
static bool have_same_geometry(const Document *a, const Document *b) {
    const Scene *first = a->asset->scene, *second = b->asset->scene;
    bool same =
        a->settings.ground.mode == b->settings.ground.mode &&
        (a->scene_variant == b->scene_variant || !(variant_toggles_instances(a) || variant_toggles_instances(b))) &&
        first->meshes.count == second->meshes.count && first->instances.count == second->instances.count;
    for (size_t i = 0; same && i < first->meshes.count; i++)
        same = first->meshes.at[i].triangles == second->meshes.at[i].triangles;
    for (size_t i = 0; same && i < first->instances.count; i++)
        same = first->instances.at[i].mesh == second->instances.at[i].mesh;
    return same;
}

/* Makes room for all that an update writes, so that it cannot fail halfway. */
static bool reserve(LiveScene *live, const Document *document, bool rebuilds, Error *error) {
    const Scene *assembled = document->asset->scene;
    Scene *scene = &live->scene;
    size_t images = max(table_next_key(document->textures, 0), u32(assembled->images.count)), parts = 1;
    size_t lights = document_light_count(document) + STUDIO_LIGHT_COUNT;
    for (size_t i = 0; rebuilds && i < assembled->meshes.count; i++) parts += assembled->meshes.at[i].parts.count;
    return ARRAY_RESERVE(&scene->images, images, error) && ARRAY_RESERVE(&scene->lights, lights, error) &&
           ARRAY_RESERVE(&scene->light_groups, LIGHT_GROUP_LIMIT + 1, error) &&
           ARRAY_RESERVE(&scene->materials, assembled->materials.count + 1, error) &&
           ARRAY_RESERVE(&scene->instances, assembled->instances.count + 1, error) &&
           ARRAY_RESERVE(&live->parts, parts, error) &&
           ARRAY_RESERVE(&scene->meshes, assembled->meshes.count + 1, error);
}

static void append_mesh(LiveScene *live, Mesh mesh) {
    MeshPart *parts = live->parts.at + live->parts.count;
    for (size_t p = 0; p < mesh.parts.count; p++) live->parts.at[live->parts.count++] = mesh.parts.at[p];
    mesh.parts.at = parts;
    live->scene.meshes.at[live->scene.meshes.count++] = mesh;
}

static void append_ground(LiveScene *live, const Document *document, bool keeps_place) {
    Scene *scene = &live->scene;
    append_mesh(live, live->grounds[document->settings.ground.mode == GROUND_FLOOR]);
    live->parts.at[live->parts.count - 1].material = u32(scene->materials.count);
    scene->materials.at[scene->materials.count++] = ground_material(&document->settings);
    SceneInstance *ground = &scene->instances.at[scene->instances.count++];
    if (!keeps_place)
        *ground = (SceneInstance){.name = "Ground", .mesh = u32(scene->meshes.count - 1), .is_ground = true};
    ground->only_catches = document->settings.ground.mode == GROUND_SHADOW_CATCHER;
}

/* Copies the assembled scene again. With `keeps_places`, instances stay where the renderer has them. */
static void rebuild(LiveScene *live, const Document *document, bool keeps_places) {
    const Scene *assembled = document->asset->scene;
    Scene *scene = &live->scene, own = *scene;
    *scene = *assembled;
    scene->meshes = own.meshes;
    scene->instances = own.instances;
    scene->materials = own.materials;
    scene->images = own.images;
    scene->light_groups = own.light_groups;
    scene->cameras = live->posed.cameras;
    scene->meshes.count = live->parts.count = 0;
    for (size_t i = 0; i < assembled->meshes.count; i++) append_mesh(live, assembled->meshes.at[i]);
    for (u32 i = 0; i < live->posed.meshes.count; i++) follow_deformation(live, document, i, NULL);
    scene->instances.count = assembled->instances.count;
    for (size_t i = 0; i < scene->instances.count; i++) {
        SceneInstance instance = assembled->instances.at[i];
        if (keeps_places) {
            instance.to_world = own.instances.at[i].to_world;
            instance.moves = own.instances.at[i].moves;
        }
        scene->instances.at[i] = instance;
    }
    scene->materials.count = assembled->materials.count;
    for (u32 i = 0; i < scene->materials.count; i++)
        set_material(live, i, document_material(document, i), focus_scale(document, i));
    scene->images.count = assembled->images.count;
    for (size_t i = 0; i < scene->images.count; i++) scene->images.at[i] = assembled->images.at[i];
    if (has_ground(document)) append_ground(live, document, keeps_places);

    scene->lights = live->posed.lights; /* the variant shows and hides the imported ones */
    for (size_t i = 0; i < scene->lights.count; i++) scene->lights.at[i].hidden = assembled->lights.at[i].hidden;
    if (document->scene_variant != NONE) scene_apply_variant(scene, document->scene_variant);
    scene->lights = own.lights;
}

bool live_scene_update(LiveScene *live, const Document *document, Renderer *renderer, Error *error) {
    const Document *old = &live->document;
    PoseChanges *changes = &live->changes;
    bool rebuilds = document->asset != old->asset || document->scene_variant != old->scene_variant ||
                    document->settings.ground.mode != old->settings.ground.mode;
    bool reshapes = rebuilds && (!old->asset || !have_same_geometry(old, document));
    changes->instances.count = changes->meshes.count = changes->lights.count = 0;
    Image environment = {};
    if (!reserve(live, document, rebuilds, error) ||
        (environments_differ(old, document) && !convert_environment(document, &environment, error)) ||
        ((document->animation != old->animation || document->time != old->time) &&
         !scene_pose(&live->posed, document->animation, document->time, changes, error))) {
        image_free(&environment);
        if (rebuilds && old->asset) { /* its arrays may have moved */
            rebuild(live, old, true);
            update_images(live, old);
            show_pictures(live, old);
            tell(renderer, CHANGED_STRUCTURE, 0);
        }
        return false;
    }

    if (rebuilds) {
        rebuild(live, document, !reshapes);
        tell(renderer, reshapes ? CHANGED_OBJECTS : CHANGED_PARTS, 0);
        update_all_instances(live, document, reshapes ? NULL : renderer);
    } else {
        update_materials(live, document, renderer);
        update_instances(live, document, renderer);
    }
    if (has_ground(document)) update_ground(live, document, reshapes ? NULL : renderer);
    if (rebuilds || document->textures != old->textures) update_images(live, document);
    for (size_t i = 0; i < changes->meshes.count; i++)
        follow_deformation(live, document, changes->meshes.at[i], renderer);
    if (rebuilds || changes->lights.count || live_lights_differ(old, document)) {
        live_place_lights(live, document);
        tell(renderer, CHANGED_LIGHTS, 0);
    }
    if (environments_differ(old, document)) {
        image_free(&live->environment);
        live->environment = environment;
        tell(renderer, CHANGED_ENVIRONMENT, 0);
    }
    show_pictures(live, document);
    if (document->backplate != old->backplate) tell(renderer, CHANGED_BACKPLATE, 0);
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

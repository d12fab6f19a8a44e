#include "scene/scene.h"

#include "scene/mesh.h"
#include "scene/rig.h"

Scene *scene_create(Error *error) {
    Scene *scene = NULL;
    if (ALLOCATE(scene, 1, error)) scene->camera_medium = NONE;
    return scene;
}

static void free_material(SceneMaterial *material) {
    free(material->name);
    free(material->source_id);
}

static void free_variant(SceneVariant *variant) {
    free(variant->name);
    free(variant->choices.at);
    free(variant->toggled_instances.at);
    free(variant->toggled_lights.at);
}

#define FREE_NAME(item) free((item)->name)
#define FREE_TEXT(item) free(*(item))

void scene_free(Scene *scene) {
    if (!scene) return;
    ARRAY_FREE_EACH(&scene->meshes, mesh_free);
    ARRAY_FREE_EACH(&scene->instances, FREE_NAME);
    ARRAY_FREE_EACH(&scene->materials, free_material);
    ARRAY_FREE_EACH(&scene->images, scene_image_free);
    ARRAY_FREE_EACH(&scene->lights, FREE_NAME);
    ARRAY_FREE(&scene->media);
    ARRAY_FREE_EACH(&scene->cameras, FREE_NAME);
    ARRAY_FREE_EACH(&scene->variants, free_variant);
    rig_free(scene->rig);
    image_free(&scene->environment);
    ARRAY_FREE_EACH(&scene->extensions_used, FREE_TEXT);
    ARRAY_FREE_EACH(&scene->extensions_required, FREE_TEXT);
    ARRAY_FREE_EACH(&scene->extensions_unsupported, FREE_TEXT);
    ARRAY_FREE_EACH(&scene->source_files, FREE_TEXT);
    warnings_free(&scene->warnings);
    free(scene);
}

Bounds scene_bounds(const Scene *scene) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        Transform inverse;
        if (!instance->hidden && !instance->is_ground && transform_invert(instance->to_world, &inverse))
            bounds = bounds_join(bounds, bounds_transform(scene->meshes.at[instance->mesh].bounds, instance->to_world));
    }
    return bounds;
}

static bool copy_name(char **copy, const char *name, Error *error) {
    *copy = text_copy(name ? name : "", error);
    return *copy != NULL;
}

uint64_t mesh_new_id(void) {
    static _Atomic uint64_t last;
    return ++last;
}

bool scene_add_mesh(Scene *scene, const char *name, Mesh *mesh, Error *error) {
    mesh->id = mesh_new_id();
    mesh_update_bounds(mesh);
    bool ok = (mesh->name || copy_name(&mesh->name, name, error)) && ARRAY_PUSH(&scene->meshes, error, *mesh);
    if (!ok) mesh_free(mesh);
    *mesh = (Mesh){};
    return ok;
}

bool scene_add_instance(Scene *scene, const char *name, u32 mesh, Transform to_world, Error *error) {
    SceneInstance instance = {.mesh = mesh, .to_world = to_world};
    if ((!name || copy_name(&instance.name, name, error)) && ARRAY_PUSH(&scene->instances, error, instance))
        return true;
    free(instance.name);
    return false;
}

bool scene_add_object(Scene *scene, const char *name, Mesh *mesh, Transform to_world, Error *error) {
    return scene_add_mesh(scene, name, mesh, error) &&
           scene_add_instance(scene, name, u32(scene->meshes.count - 1), to_world, error);
}

bool scene_add_material(Scene *scene, SceneMaterial material, Error *error) {
    const char *name = material.name, *source_id = material.source_id;
    material.name = material.source_id = NULL;
    if (copy_name(&material.name, name, error) && copy_name(&material.source_id, source_id, error) &&
        ARRAY_PUSH(&scene->materials, error, material))
        return true;
    free_material(&material);
    return false;
}

SceneLight light_of_color(LightType type, const char *name, vec3 color) {
    SceneLight light = {.name = (char *)name, .type = type, .direction = {0, 0, 1}, .intensity = max_component(color)};
    vec3_store(light.color, light.intensity > 0 ? color / light.intensity : vec3(1));
    return light;
}

vec3 light_width_axis(vec3 normal, f32 roll) {
    vec3 level = normalize_or(cross(vec3(0, 1, 0), normal), vec3(1, 0, 0));
    return level * cos(roll) + cross(normal, level) * sin(roll);
}

SceneLight light_transform(SceneLight light, Transform transform) {
    if (transforms_are_equal(transform, transform_identity())) return light;
    f32 scale = cbrtf(abs(transform_determinant(transform)));
    vec3 before = normalize_or(vec3_load(light.direction), vec3(0, -1, 0));
    vec3 after = normalize_or(transform_vector(transform, before), before);
    vec3 width = transform_vector(transform, light_width_axis(before, light.roll));
    light.roll = atan2(dot(width, light_width_axis(after, PI / 2)), dot(width, light_width_axis(after, 0)));
    vec3_store(light.position, transform_point(transform, vec3_load(light.position)));
    vec3_store(light.direction, after);
    light.range *= scale;
    light.radius *= scale;
    light.size[0] *= scale;
    light.size[1] *= scale;
    return light;
}

bool scene_add_light(Scene *scene, SceneLight light, Error *error) {
    if (copy_name(&light.name, light.name, error) && ARRAY_PUSH(&scene->lights, error, light)) return true;
    free(light.name);
    return false;
}

bool scene_add_camera(Scene *scene, const char *name, Camera camera, Error *error) {
    SceneCamera named = {.camera = camera};
    if (copy_name(&named.name, name, error) && ARRAY_PUSH(&scene->cameras, error, named)) return true;
    free(named.name);
    return false;
}

bool scene_add_image(Scene *scene, const char *name, Image *image, Error *error) {
    SceneImage added = {.embedded = true, .image = *image};
    *image = (Image){};
    if (copy_name(&added.path, name, error) && ARRAY_PUSH(&scene->images, error, added)) return true;
    scene_image_free(&added);
    return false;
}

void scene_apply_variant(Scene *scene, u32 variant) {
    const SceneVariant *chosen = &scene->variants.at[variant];
    for (size_t i = 0; i < chosen->choices.count; i++) {
        VariantChoice choice = chosen->choices.at[i];
        scene->meshes.at[choice.mesh].parts.at[choice.part].material = choice.material;
    }
    for (size_t i = 0; i < chosen->toggled_instances.count; i++)
        scene->instances.at[chosen->toggled_instances.at[i]].hidden ^= true;
    for (size_t i = 0; i < chosen->toggled_lights.count; i++)
        scene->lights.at[chosen->toggled_lights.at[i]].hidden ^= true;
}

/* What hangs from nodes: instances, lights and cameras. */
#include "import/gltf/accessor.h"

#include <stdio.h>
#include <string.h>

static constexpr f32 ASPECT_LIMIT = 100;

static bool attach(Gltf *gltf, AttachmentKind kind, size_t index, u32 node, Transform local, Error *error) {
    return ARRAY_PUSH(&gltf->scene->rig->attachments, error,
                      (RigAttachment){kind, u32(index), gltf->nodes.at[node].rig_node, local});
}

/* The node's name, else that of what it holds. */
static const char *name_of(const json_t *node, const json_t *held) {
    return *gltf_text(node, "name") ? gltf_text(node, "name") : gltf_text(held, "name");
}

/* EXT_mesh_gpu_instancing. A node without it has one copy. */
typedef struct {
    Accessor properties[RIG_WEIGHTS];
    u32 count;
} Copies;

static bool open_copies(const Gltf *gltf, u32 node, Copies *copies, Error *error) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const json_t *extension = gltf_extension(gltf_element(gltf, "nodes", node), "EXT_mesh_gpu_instancing");
    u32 count = NONE;
    for (RigProperty i = 0; i < RIG_WEIGHTS; i++) {
        Accessor *accessor = &copies->properties[i];
        u32 width = i == RIG_ROTATION ? 4 : 3;
        if (!accessor_open(gltf, json_object_get(extension, "attributes"), names[i], width, width, accessor, error))
            return false;
        if (accessor->width && count != NONE && accessor->count != count)
            return FAIL(error, ERROR_FORMAT, "The attributes of EXT_mesh_gpu_instancing differ in length.");
        if (accessor->width) count = accessor->count;
    }
    copies->count = count == NONE ? 1 : count;
    return true;
}

static Transform place_copy(const Copies *copies, u32 index) {
    vec4 values[RIG_WEIGHTS] = {[RIG_ROTATION] = {0, 0, 0, 1}, [RIG_SCALE] = {1, 1, 1, 0}};
    for (RigProperty i = 0; i < RIG_WEIGHTS; i++) {
        accessor_read(&copies->properties[i], &index, 1, 4, (f32 *)&values[i]);
        values[i] *= left_handed_signs(i);
    }
    return rig_compose(values);
}

static bool count_instances(Gltf *gltf, u32 node, Error *error) {
    Copies copies;
    return gltf->nodes.at[node].mesh_build == NONE ||
           (open_copies(gltf, node, &copies, error) &&
            importer_spend(gltf->importer, BUDGET_INSTANCES, copies.count, error));
}

static bool add_instances(Gltf *gltf, u32 node, Error *error) {
    if (gltf->nodes.at[node].mesh_build == NONE) return true;
    const GltfBuild *build = &gltf->builds.at[gltf->nodes.at[node].mesh_build];
    const char *name = name_of(gltf_element(gltf, "nodes", node), gltf_element(gltf, "meshes", build->source));
    Copies copies;
    if (!open_copies(gltf, node, &copies, error)) return false;
    for (u32 i = 0; build->scene_mesh != NONE && i < copies.count; i++) {
        Transform local = place_copy(&copies, i);
        if (!transform_is_finite(local)) return FAIL(error, ERROR_FORMAT, "The place of instance %u is not finite.", i);
        if ((!build->skinned && !attach(gltf, ATTACHED_INSTANCE, gltf->scene->instances.count, node, local, error)) ||
            !scene_add_instance(gltf->scene, i == 0 && *name ? name : NULL, build->scene_mesh, local, error))
            return false;
    }
    return true;
}

static bool read_light(const json_t *object, SceneLight *light, Error *error) {
    const char *type = gltf_text(object, "type");
    const json_t *spot = json_object_get(object, "spot");
    *light = (SceneLight){.color = {1, 1, 1}, .intensity = 1, .outer_angle = PI / 4};
    light->type = strcmp(type, "spot") == 0 ? LIGHT_SPOT : strcmp(type, "point") == 0 ? LIGHT_POINT : LIGHT_DIRECTIONAL;
    if (light->type == LIGHT_DIRECTIONAL && strcmp(type, "directional") != 0)
        return FAIL(error, ERROR_FORMAT, "\"%.40s\" is not a type of light.", type);
    if (!gltf_numbers(object, "color", 3, light->color, error) ||
        !gltf_numbers(object, "intensity", 1, &light->intensity, error) ||
        !gltf_numbers(object, "range", 1, &light->range, error) ||
        !gltf_numbers(spot, "innerConeAngle", 1, &light->inner_angle, error) ||
        !gltf_numbers(spot, "outerConeAngle", 1, &light->outer_angle, error))
        return false;
    vec3_store(light->color, max(vec3_load(light->color), vec3(0)));
    light->intensity = max(light->intensity, 0.0f);
    light->range = max(light->range, 0.0f);
    light->outer_angle = clamp(light->outer_angle, 0.0f, PI);
    light->inner_angle = clamp(light->inner_angle, 0.0f, light->outer_angle);
    return true;
}

static bool add_light(Gltf *gltf, u32 node, Error *error) {
    const json_t *object = gltf_element(gltf, "nodes", node), *use = gltf_extension(object, "KHR_lights_punctual");
    const json_t *lights = json_object_get(gltf_extension(gltf->root, "KHR_lights_punctual"), "lights");
    if (!use || !gltf->nodes.at[node].visible) return true;
    u32 index;
    SceneLight light;
    if (!gltf_index_into(json_object_get(use, "light"), "light", lights, &index, error)) return false;
    if (!read_light(json_array_get(lights, index), &light, error)) return FAIL_WITHIN(error, "lights[%u]", index);
    light.name = (char *)name_of(object, json_array_get(lights, index));
    gltf->scene->has_own_lighting = true;
    return attach(gltf, ATTACHED_LIGHT, gltf->scene->lights.count, node, transform_identity(), error) &&
           scene_add_light(gltf->scene, light, error);
}

/* `aspect` is 0 where the file leaves it to the picture. */
static bool read_camera(const json_t *object, Camera *camera, f32 *aspect, Error *error) {
    f32 angle = PI / 3, half_width = 0, half_height = 1, near = 0, far = 0;
    bool orthographic = strcmp(gltf_text(object, "type"), "orthographic") == 0;
    const json_t *lens = json_object_get(object, orthographic ? "orthographic" : "perspective");
    *aspect = 0;
    if (!gltf_numbers(lens, "yfov", 1, &angle, error) || !gltf_numbers(lens, "aspectRatio", 1, aspect, error) ||
        !gltf_numbers(lens, "xmag", 1, &half_width, error) || !gltf_numbers(lens, "ymag", 1, &half_height, error) ||
        !gltf_numbers(lens, "znear", 1, &near, error) || !gltf_numbers(lens, "zfar", 1, &far, error))
        return false;
    if (!(angle > 0 && angle < PI) || half_height == 0 || abs(half_height) > FAR)
        return FAIL(error, ERROR_FORMAT, "\"yfov\" must lie between 0 and pi, and \"ymag\" must not be 0.");
    if (orthographic) *aspect = abs(half_width / half_height);
    *aspect = *aspect > 0 ? clamp(*aspect, 1 / ASPECT_LIMIT, ASPECT_LIMIT) : 0;
    *camera = (Camera){.fov_degrees = angle * (180 / PI),
                       .orthographic_height = orthographic ? 2 * abs(half_height) : 0,
                       .focus_distance = 1,
                       .near_clip = clamp(near, 0.0f, FAR),
                       .far_clip = far > max(near, 0.0f) && far < FAR ? far : 0};
    return true;
}

/* The first camera gives the picture its shape. */
static void use_aspect(Gltf *gltf, u32 camera, f32 aspect) {
    Scene *scene = gltf->scene;
    if (!scene->cameras.count) scene->film_aspect = aspect;
    if (aspect > 0 && abs(aspect - scene->film_aspect) > 0.01f * aspect)
        importer_warn(gltf->importer,
                      "%s: cameras[%u]: Its aspectRatio of %.3g is ignored, since the first camera sets "
                      "the picture's shape.",
                      gltf->importer->path, camera, aspect);
}

static bool add_camera(Gltf *gltf, u32 node, Error *error) {
    const json_t *object = gltf_element(gltf, "nodes", node);
    u32 index;
    Camera camera;
    f32 aspect;
    if (!gltf_index(gltf, object, "camera", "cameras", &index, error)) return false;
    if (index == NONE || !gltf->nodes.at[node].in_scene) return true;
    if (!read_camera(gltf_element(gltf, "cameras", index), &camera, &aspect, error))
        return FAIL_WITHIN(error, "cameras[%u]", index);
    use_aspect(gltf, index, aspect);
    const char *name = name_of(object, gltf_element(gltf, "cameras", index));
    char number[32];
    snprintf(number, sizeof number, "Camera %zu", gltf->scene->cameras.count);
    return attach(gltf, ATTACHED_CAMERA, gltf->scene->cameras.count, node, transform_identity(), error) &&
           scene_add_camera(gltf->scene, *name ? name : number, camera, error);
}

bool gltf_read_objects(Gltf *gltf, Error *error) {
    bool (*const steps[])(Gltf *, u32, Error *) = {count_instances, add_instances, add_light, add_camera};
    for (size_t step = 0; step < COUNT_OF(steps); step++)
        for (u32 node = 0; node < gltf->nodes.count; node++)
            if (!steps[step](gltf, node, error)) return FAIL_WITHIN(error, "nodes[%u]", node);
    return true;
}

/* The commands that list things: info and devices. */
#include "cli/commands.h"
#include "scene/animation.h"

static json_t *describe_counts(const Scene *scene) {
    json_int_t vertices = 0, unique = 0, triangles = 0;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        vertices += scene->meshes.at[i].vertex_count;
        unique += scene->meshes.at[i].triangle_count;
    }
    for (size_t i = 0; i < scene->instances.count; i++)
        triangles += scene->meshes.at[scene->instances.at[i].mesh].triangle_count;
    Bounds bounds = scene_bounds(scene);
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o}", "triangles", triangles, "uniqueTriangles", unique,
                     "vertices", vertices, "meshes", (json_int_t)scene->meshes.count, "instances",
                     (json_int_t)scene->instances.count, "textures", (json_int_t)scene->images.count, "lights",
                     (json_int_t)scene->lights.count, "media", (json_int_t)scene->media.count, "bounds",
                     bounds_are_empty(bounds)
                         ? json_null()
                         : json_pack("{s:o, s:o}", "min", json_vec3(bounds.low), "max", json_vec3(bounds.high)));
}

static json_t *named(size_t index, const char *name, json_t *details) {
    return json_merged(json_pack("{s:I, s:o}", "index", (json_int_t)index, "name", json_text(name)), details);
}

static json_t *describe_camera(const Camera *camera) {
    bool flat = camera->orthographic_height > 0.0f;
    return json_pack("{s:o, s:o, s:o, s:o}", "position", json_floats(camera->position, 3), "yaw",
                     json_float(camera->yaw), "pitch", json_float(camera->pitch),
                     flat ? "orthographicHeight" : "fovDegrees",
                     json_float(flat ? camera->orthographic_height : camera->fov_degrees));
}

static json_t *describe_material(const SceneMaterial *material) {
    int textures = 0;
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) textures += material->textures[slot].image != NONE;
    return json_pack("{s:o, s:o, s:o, s:i}", "baseColor", json_floats(material->base_color, 4), "roughness",
                     json_float(material->roughness), "metallic", json_float(material->metallic), "textures", textures);
}

static json_t *describe_scene(const Scene *scene) {
    json_t *cameras = json_array(), *materials = json_array(), *animations = json_array(), *variants = json_array();
    for (size_t i = 0; i < scene->cameras.count; i++)
        cameras =
            json_plus(cameras, named(i, scene->cameras.at[i].name, describe_camera(&scene->cameras.at[i].camera)));
    for (size_t i = 0; i < scene->materials.count; i++)
        materials =
            json_plus(materials, named(i, scene->materials.at[i].name, describe_material(&scene->materials.at[i])));
    for (u32 i = 0; i < scene_animation_count(scene); i++)
        animations =
            json_plus(animations, named(i, scene_animation_name(scene, i),
                                        json_pack("{s:o}", "seconds", json_float(scene_animation_duration(scene, i)))));
    for (size_t i = 0; i < scene->variants.count; i++)
        variants = json_plus(variants, json_text(scene->variants.at[i].name));
    return json_merged(describe_counts(scene),
                       json_pack("{s:o, s:o, s:o, s:o, s:o}", "cameras", cameras, "materials", materials, "animations",
                                 animations, "variants", variants, "extensions",
                                 json_texts(scene->extensions_used.at, scene->extensions_used.count)));
}

bool run_info(Invocation *invocation, Error *error) {
    Session *session = session_create(error);
    if (!session) return false;
    Viewport viewport;
    bool ok =
        options_load(session, &invocation->options, NULL, error) && session_take_viewport(session, &viewport, error);
    if (ok) {
        json_t *result = describe_scene(viewport.scene);
        session_release_viewport(session);
        Warnings warnings = {};
        session_warnings(session, &warnings);
        ok = print_result(&invocation->options, json_with(result, "warnings", json_texts(warnings.at, warnings.count)),
                          error);
        warnings_free(&warnings);
    }
    session_free(session);
    return ok;
}

bool run_export(Invocation *invocation, Error *error) {
    const char *path;
    Session *session = single_output(&invocation->options, NULL, &path, error) ? session_create(error) : NULL;
    if (!session) return false;
    json_t *params = json_checked(json_pack("{s:o}", "path", json_string_nocheck(path)), error), *result = NULL;
    if (params && options_load(session, &invocation->options, NULL, error))
        result = session_call(session, "export_scene", params, NULL, error);
    json_decref(params);
    session_free(session);
    return result && print_result(&invocation->options, result, error);
}

static json_t *describe_device(const DeviceInfo *device) {
    json_t *entry = json_pack("{s:s, s:o, s:b}", "device", device_kind_name(device->kind), "name",
                              json_text(device->name), "usable", device->usable);
    if (!device->usable) return json_with(entry, "reason", json_text(device->reason));
    entry = json_with(entry, "tracer", json_string(tracer_name(device->tracer)));
    if (device->kind == DEVICE_CPU) return entry;
    return json_merged(entry, json_pack("{s:b, s:b, s:b, s:I}", "software", device->software, "hasQuery",
                                        device->has_query, "hasPipeline", device->has_pipeline, "memoryMiB",
                                        (json_int_t)(device->memory_bytes >> 20)));
}

bool run_devices(Invocation *invocation, Error *error) {
    DeviceInfo devices[64];
    size_t count = device_list(devices, COUNT_OF(devices));
    json_t *list = json_array();
    const DeviceInfo *chosen = &devices[0];
    for (size_t i = 0; i < count; i++) {
        list = json_plus(list, describe_device(&devices[i]));
        if (chosen->kind == DEVICE_CPU && devices[i].usable && !devices[i].software) chosen = &devices[i];
    }
    return print_result(&invocation->options,
                        json_pack("{s:o, s:s}", "devices", list, "auto",
                                  chosen->kind == DEVICE_CPU ? "cpu, since no usable GPU was found" : "vulkan"),
                        error);
}

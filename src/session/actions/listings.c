/* Actions that list what the scene and the project hold. */
#include "session/internal.h"

#include "project/materials.h"
#include "project/objects.h"
#include "scene/animation.h"
#include "session/actions/page.h"

#include <string.h>

static json_t *describe_variants(const SessionStatus *status) {
    const Document *document = &status->document;
    const Scene *scene = document->asset->scene;
    json_t *saved = json_array(), *of_scene = json_array();
    for (u32 i = 0; i < table_count(document->variants); i++) {
        const MaterialVariant *variant = table_at(document->variants, i);
        json_t *entry = json_pack("{s:i, s:s, s:i, s:o, s:o}", "index", i, "name", variant->name, "materialIndex",
                                  variant->material_index, "materialName", json_text(variant->material.name),
                                  "sourceMaterialId", json_text(variant->material.source_id));
        saved = json_plus(saved, json_merged(entry, material_write_factors(&variant->material)));
    }
    for (u32 i = 0; i < scene->variants.count; i++)
        of_scene =
            json_plus(of_scene, json_pack("{s:i, s:o, s:b}", "index", i, "name", json_text(scene->variants.at[i].name),
                                          "active", document->scene_variant == i));
    return json_pack("{s:o, s:o}", "variants", saved, "sceneVariants", of_scene);
}

static json_t *describe_light(const Document *document, u32 position) {
    SceneLight light;
    u32 index = document_light_at(document, position, &light);
    if (index == NONE) return json_null();
    LightEdit edit = document_light_edit(document, index);
    return json_merged(
        json_pack("{s:I, s:o, s:b}", "index", (json_int_t)index, "name", json_text(light.name), "added",
                  index >= document->asset->scene->lights.count),
        with_light_image(light_write(document, &edit, true), document, &edit, true, (PathStyle){}, &(Error){}));
}

static json_t *describe_camera(const Document *document, u32 position) {
    SceneCamera named = document_camera_at(document, position);
    return json_merged(json_pack("{s:i, s:o, s:b, s:o, s:o}", "index", position, "name", json_text(named.name), "saved",
                                 position >= document->asset->scene->cameras.count, "focalLength",
                                 json_float(camera_focal_length(&named.camera)), "fStop",
                                 json_float(camera_f_stop(&named.camera, document_metres_per_unit(document)))),
                       fields_write(camera_fields, &named.camera, NULL));
}

static json_t *describe_instance(const Document *document, u32 index) {
    if (!document_has_instance(document, index)) return json_null();
    const Scene *scene = document->asset->scene;
    const SceneInstance *instance = &scene->instances.at[index];
    const Mesh *mesh = &scene->meshes.at[instance->mesh];
    NodeId id = document_node_of_instance(document, index);
    Node node = document_node(document, id);
    return json_merged(json_pack("{s:i, s:o, s:o, s:o, s:i, s:o}", "index", index, "id", node_id_json(id), "name",
                                 json_text(instance->name), "mesh", json_text(mesh->name), "triangleCount",
                                 mesh->triangle_count, "origin", json_vec3(transform_column(instance->to_world, 3))),
                       fields_write(node_fields, &node, NULL));
}

/* Values that are at their defaults are left out. */
static json_t *describe_node(const Document *document, NodeId id, const char *type) {
    Node node = document_node(document, id), usual = node_under(NONE);
    json_t *entry = json_pack("{s:o, s:o, s:s}", "id", node_id_json(id), "name",
                              json_text(document_node_name(document, id)), "type", type);
    if (node.parent != NONE) entry = json_with(entry, "parent", json_integer(node.parent));
    return json_merged(entry, fields_write(node_fields, &node, &usual));
}

static json_t *describe_object(const Document *document, u32 position) {
    const SceneObject *object = table_at(document->objects, position);
    json_t *entry = describe_node(document, node_of_object(object->id), object_kind_choices[object->kind].name);
    return object->kind == OBJECT_GROUP ? entry : json_with(entry, "partCount", json_integer(object->instance_count));
}

/* The objects, and then the parts with their materials. */
static json_t *describe_object_or_part(const Document *document, u32 position) {
    if (position < table_count(document->objects)) return describe_object(document, position);
    u32 index = position - table_count(document->objects);
    NodeId id = document_node_of_instance(document, index);
    if (id.part == NONE || !document_has_instance(document, index)) return json_null();
    const Scene *scene = document->asset->scene;
    const Mesh *mesh = &scene->meshes.at[scene->instances.at[index].mesh];
    json_t *materials = json_array();
    for (size_t p = 0; p < mesh->parts.count; p++)
        materials = json_plus(materials, json_integer(mesh->parts.at[p].material));
    return json_with(describe_node(document, id, "part"), "materials", materials);
}

static u32 object_count(const Document *document) { return table_count(document->objects); }
static u32 node_count(const Document *document) { return object_count(document) + instance_catalog(document).count; }
static u32 instance_count(const Document *document) { return instance_catalog(document).count; }

/* `describe` gives JSON's null for a position that holds nothing. */
static json_t *list_page(Call *call, const char *key, uint32_t (*count_of)(const Document *),
                         json_t *(*describe)(const Document *, u32), Error *error) {
    SessionStatus status;
    session_status(call->session, &status);
    u32 count = count_of(&status.document);
    Page page = page_of(call->params, count);
    json_t *list = json_array();
    for (u32 i = page.first; i < page.end; i++) {
        json_t *entry = describe(&status.document, i);
        if (!json_is_null(entry)) list = json_plus(list, entry);
    }
    session_status_free(&status);
    return json_checked(json_pack("{s:i, s:o}", "total", count, key, list), error);
}

static json_t *list_lights(Call *call, Error *error) {
    return list_page(call, "lights", document_light_count, describe_light, error);
}
static json_t *list_cameras(Call *call, Error *error) {
    return list_page(call, "cameras", document_camera_count, describe_camera, error);
}
static json_t *list_instances(Call *call, Error *error) {
    return list_page(call, "instances", instance_count, describe_instance, error);
}

static json_t *list_objects(Call *call, Error *error) {
    return list_page(call, "objects", json_flag_or(call->params, "parts", false) ? node_count : object_count,
                     describe_object_or_part, error);
}

static json_t *describe_scene(const SessionStatus *status) {
    const Document *document = &status->document;
    const SceneAsset *asset = document->asset;
    const Scene *scene = asset->scene;
    Bounds bounds = document_bounds(document, NONE);
    json_t *animations = json_array();
    for (u32 i = 0; i < scene_animation_count(scene); i++)
        animations = json_plus(animations, json_pack("{s:i, s:o, s:o}", "index", i, "name",
                                                     json_text(scene_animation_name(scene, i)), "duration",
                                                     json_float(scene_animation_duration(scene, i))));
    return json_pack(
        "{s:o, s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:i, s:i, s:o, s:o, s:o}", "scenePath", json_text(asset->path),
        "sceneFingerprint", json_hex(asset->fingerprint), "vertices", asset->vertex_count, "triangles",
        asset->instanced_triangle_count, "meshes", scene->meshes.count, "instances", scene->instances.count,
        "materials", scene->materials.count, "images", document_image_count(document), "lights",
        document_light_count(document), "cameras", document_camera_count(document), "bounds",
        bounds_are_empty(bounds) ? json_null()
                                 : json_pack("{s:o, s:o}", "min", json_vec3(bounds.low), "max", json_vec3(bounds.high)),
        "animations", animations, "warnings", json_texts(scene->warnings.at, scene->warnings.count));
}

STATUS_QUERY(list_material_variants, describe_variants)
STATUS_QUERY(get_scene_summary, describe_scene)

static json_t *list_choices(const Choice *choices, const char *list_key, const char *name_key, Error *error) {
    json_t *list = json_array();
    for (u32 i = 0; choices[i].name; i++)
        list = json_plus(list,
                         json_pack("{s:i, s:s, s:s}", "id", i, "label", choices[i].label, name_key, choices[i].name));
    return json_checked(json_pack("{s:o}", list_key, list), error);
}

static json_t *list_debug_views(Call *, Error *error) {
    return list_choices(debug_view_choices, "debugViews", "key", error);
}
static json_t *list_render_modes(Call *, Error *error) {
    return list_choices(mode_choices, "renderModes", "value", error);
}

static json_t *list_actions(Call *, Error *error) {
    json_t *list = json_array();
    const Action *action;
    for (size_t i = 0; (action = action_at(i)); i++)
        list = json_plus(list, json_pack("{s:s, s:s, s:b, s:o}", "method", action->name, "description", action->help,
                                         "isEdit", action->edit != NULL, "inputSchema", fields_schema(action->params)));
    return json_checked(json_pack("{s:o}", "actions", list), error);
}

static const Field object_list_params[] = {
    PARAM_FLAG("parts", "Also lists the parts of the models, with the indices of their materials."),
    INCLUDE_FIELDS(page_params),
    {}};

const Action listing_actions[] = {
    {"get_scene_summary", "Gives the scene's counts, bounds, animations and import warnings.", .run = get_scene_summary,
     .read_only = true},
    {"list_material_variants", "Lists the saved material variants, and a glTF or USD file's own.",
     .run = list_material_variants, .read_only = true},
    {"list_lights", "Lists the scene's lights and the added ones.", page_params, .run = list_lights, .read_only = true},
    {"list_cameras", "Lists the scene's cameras and the saved ones.", page_params, .run = list_cameras,
     .read_only = true},
    {"list_objects", "Lists the hierarchy: models, shapes and groups, with their ids.", object_list_params,
     .run = list_objects, .read_only = true},
    {"list_instances", "Lists the instances, with how each has been moved.", page_params, .run = list_instances,
     .read_only = true},
    {"list_debug_views", "Lists the debug views.", .run = list_debug_views, .read_only = true},
    {"list_render_modes", "Lists the render modes.", .run = list_render_modes, .read_only = true},
    {"list_actions", "Lists the session's actions, with the schema of each one's parameters.", .run = list_actions,
     .read_only = true},
    {},
};

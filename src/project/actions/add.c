/* Actions that add a model or a shape. */
#include "project/actions.h"

#include "project/arrange.h"
#include "project/studio.h"

enum { PLACE_AUTO, PLACE_FILE, PLACE_BESIDE };

static const Choice place_choices[] = {
    {"auto", "Auto", {}}, {"file", "As in its file", {}}, {"beside", "Beside", {}}, {}};
static const Choice unit_choices[] = {{"m", "Metres", {}},  {"cm", "Centimetres", {}}, {"mm", "Millimetres", {}},
                                      {"in", "Inches", {}}, {"ft", "Feet", {}},        {}};
static const f32 unit_metres[] = {1, 0.01f, 0.001f, 0.0254f, 0.3048f};
static const Choice axis_choices[] = {{"y", "Y", {}}, {"z", "Z", {}}, {}};

static const f32 gap_share = 0.1f;       /* between neighbours, of the larger one's diagonal */
static const f32 clash_share = 0.25f;    /* of the smaller box that lies in the other */
static const f32 room_size_ratio = 3;    /* a scene this many times as large as a model may be its room */
static const f32 narrowest_room = 2;     /* metres */
static const f32 new_shape_share = 0.6f; /* a new shape's side, in the scene's radius */

static f32 volume(Bounds box) {
    vec3 sides = max(box.high - box.low, vec3(0));
    return sides.x * sides.y * sides.z;
}

static f32 diagonal(Bounds box) { return length(box.high - box.low); }

/* A scene with a camera was laid out as a set. Any other must be wide and deep enough to stand in, as no chair is. */
static bool may_be_room(const Document *document, Bounds scene, Bounds added) {
    vec3 sides = (scene.high - scene.low) * document_metres_per_unit(document);
    return diagonal(scene) >= room_size_ratio * diagonal(added) &&
           (document->asset->scene->cameras.count || min(sides.x, sides.z) >= narrowest_room);
}

static bool clashes(const Document *document, Bounds scene, Bounds added) {
    return volume((Bounds){max(scene.low, added.low), min(scene.high, added.high)}) >
               clash_share * min(volume(scene), volume(added)) &&
           !may_be_room(document, scene, added);
}

/* Moves the object to the right of what was there, and level with it. */
static bool place_beside(Draft *draft, u32 id, Bounds scene, u32 place, Error *error) {
    const Document *document = &draft->document;
    Bounds added = document_node_bounds(document, node_of_object(id));
    if (place == PLACE_FILE || bounds_are_empty(scene) || bounds_are_empty(added) ||
        (place == PLACE_AUTO && !clashes(document, scene, added)))
        return true;
    vec3 shift = bounds_base(scene) - bounds_base(added);
    shift.x = scene.high.x + gap_share * max(diagonal(scene), diagonal(added)) - added.low.x;
    if (document->settings.ground.mode != GROUND_OFF) shift.y = document->settings.ground.position[1] - added.low.y;
    return draft_move_node(draft, node_of_object(id), transform_shift(shift), error);
}

/* Adds an object that shows all of a source. `node` holds the defaults of the parameters. */
static bool add_object(Draft *draft, u32 id, Source source, const char *name, Node node, json_t *params, u32 place,
                       Error *error) {
    const Document *document = &draft->document;
    Bounds scene = document_node_bounds(document, node_of_object(NONE));
    SceneObject object = object_of_asset(source.asset, "");
    object.id = id;
    object.kind = source.kind == SOURCE_SHAPE ? OBJECT_SHAPE : OBJECT_MODEL;
    object.source = source.id;
    vec3_store(object.pivot, vec3_load(object.pivot) * source_unit_scale(document, source));
    unique_name(document, object_catalog(document), name, object.name);
    /* Other units and axes act about the file's origin. */
    node_set_transform(&object.node, vec3_load(object.pivot), node_transform(&node, vec3(0)));
    fields_read(node_fields, params, &object.node);
    return document_find_parent(document, json_object_get(params, "parent"), &object.node.parent, error) &&
           draft_add_object(draft, object, error) && hierarchy_check(document, error) && draft_assemble(draft, error) &&
           (json_object_get(params, "translation") || place_beside(draft, id, scene, place, error)) &&
           draft_report(draft, json_pack("{s:i, s:o}", "object", id, "name", json_text(object.name)), error);
}

/* They become added lights that hang from the object. */
static bool add_model_lights(Draft *draft, u32 object, Source source, Error *error) {
    const Scene *scene = source.asset->scene;
    f32 scale = source_unit_scale(&draft->document, source);
    for (size_t i = 0; i < scene->lights.count; i++) {
        LightEdit edit = document_initial_light(&draft->document, NONE);
        edit.light = light_transform(scene->lights.at[i], transform_scaling(vec3(scale)));
        if (edit.light.type == LIGHT_POINT || edit.light.type == LIGHT_SPOT) edit.light.intensity *= square(scale);
        edit.options.visible_to_camera = true;
        edit.parent = object;
        if (!edit.light.hidden && !draft_add_light(draft, edit, edit.light.name, error)) return false;
    }
    return true;
}

/* A file that the project already has is not read again: its models share their meshes and materials. */
static bool find_or_load(Draft *draft, const char *reference, u32 id, Source *source, Error *error) {
    const Document *document = &draft->document;
    char *path = draft_locate(draft, reference, error);
    if (!path) return false;
    *source = strcmp(path, document->asset->path) == 0 ? document_source(document, MAIN_ID) : (Source){};
    TABLE_EACH(Source, held, document->sources) if (strcmp(path, held->asset->path) == 0) *source = *held;
    free(path);
    if (source->asset) return true;
    if (!draft_add_model_source(draft, id, reference, error)) return false;
    *source = document_source(document, id);
    const Warnings *imported = &source->asset->scene->warnings;
    for (size_t i = 0; i < imported->count; i++) warnings_add(&draft->warnings, "%s", imported->at[i]);
    return true;
}

static bool add_model(Draft *draft, json_t *params, Error *error) {
    const char *path = json_text_or(params, "path", "");
    u32 id = draft->document.next_id, unit = choice_read(unit_choices, json_object_get(params, "unit"));
    u32 place = choice_read(place_choices, json_object_get(params, "place"));
    Source source;
    if (!find_or_load(draft, path, id, &source, error)) return false;
    Node node = node_under(NONE);
    if (unit != NONE) vec3_store(node.scale, vec3(unit_metres[unit] / scene_metres_per_unit(source.asset->scene)));
    if (choice_read(axis_choices, json_object_get(params, "upAxis")) == 1) node.rotation[0] = PI / 2;
    SceneObject named = object_of_asset(source.asset, path_name(source.asset->path));
    return add_object(draft, id, source, json_text_or(params, "name", named.name), node, params,
                      place == NONE ? PLACE_AUTO : place, error) &&
           add_model_lights(draft, id, source, error);
}

static bool add_shape(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    u32 id = document->next_id, shape = choice_read(shape_choices, json_object_get(params, "shape"));
    const char *name = json_text_or(params, "name", shape_choices[shape].label);
    const json_t *wanted = json_object_get(params, "material");
    char material_name[NAME_LIMIT + 1];
    unique_name(document, material_catalog(document), name, material_name);
    Node node = node_under(NONE);
    vec3_store(node.scale, vec3(new_shape_share * document_subject(document).radius));
    if (!draft_add_shape_source(draft, id, shape, material_name, error) ||
        !add_object(draft, id, document_source(document, id), name, node, params, PLACE_BESIDE, error))
        return false;
    u32 material = document_source(document, id).first_material;
    if (wanted &&
        !(catalog_find(document, material_catalog(document), wanted, &material, error) &&
          draft_assign(draft, document_object(document, id)->first_instance, (SlotMaterial){NONE, material}, error) &&
          draft_assemble(draft, error)))
        return false;
    return draft_report(draft, json_pack("{s:i}", "material", material), error);
}

static const Field new_object_params[] = {
    PARAM_NAME("name", "Default: its file's or its shape's."),
    PARAM_ID("parent", "The object that it hangs from."),
    INCLUDE_FIELDS(node_fields),
    {},
};

static const Field model_params[] = {
    PARAM_TEXT("path", "A file that set_scene opens.", .required = true),
    PARAM_CHOICE("place", "With no translation. Auto is as in its file, or beside the scene if the two would clash.",
                 place_choices),
    PARAM_CHOICE("unit", "Of an OBJ, PLY or STL file, which states none. Default: m.", unit_choices),
    PARAM_CHOICE("upAxis", "Likewise. Default: y.", axis_choices),
    INCLUDE_FIELDS(new_object_params),
    {},
};

static const Field shape_params[] = {
    PARAM_CHOICE("shape", "At scale 1 it is 1 unit wide, and stands on its origin.", shape_choices, .required = true),
    PARAM_ID("material", "Its name or index. Default: a new one."),
    INCLUDE_FIELDS(new_object_params),
    {},
};

const Action adding_edits[] = {
    {"add_model", "Adds a model to the scene, at its real size.", model_params, .edit = add_model, .keeps_work = true},
    {"add_shape", "Adds a simple shape, by default beside the scene and sized to suit it.", shape_params,
     .edit = add_shape, .keeps_work = true},
    {},
};

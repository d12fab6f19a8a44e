/* Actions on the hierarchy, and on which materials its parts have. */
#include "project/actions.h"

#include "project/arrange.h"

static bool change_node(Draft *draft, NodeId id, const json_t *params, Error *error) {
    const Document *document = &draft->document;
    const json_t *parent_id = json_object_get(params, "parent");
    u32 parent;
    if (parent_id && !(document_find_parent(document, parent_id, &parent, error) &&
                       draft_set_parent(draft, id, parent, error) && hierarchy_check(document, error)))
        return false;
    Node node = document_node(document, id);
    if (json_flag_or(params, "reset", false)) {
        if (id.part != NONE && node.parent == id.object)
            return table_remove(&draft->document.instances, document_instance_of_node(document, id), error);
        node = node_under(node.parent);
    }
    fields_read(node_fields, params, &node);
    return draft_set_node(draft, id, node, error);
}

static bool set_object(Draft *draft, json_t *params, Error *error) {
    const char *name = json_text_or(params, "name", NULL);
    NodeId id;
    if (!document_find_node(&draft->document, json_object_get(params, "object"), &id, error) ||
        !change_node(draft, id, params, error))
        return false;
    if (!name) return true;
    if (id.part != NONE) return FAIL(error, ERROR_ARGUMENT, "A part keeps the name that its file gives it.");
    SceneObject object = *document_object(&draft->document, id.object);
    name_copy(object.name, name, strlen(name));
    return table_put(&draft->document.objects, PLAIN_ENTRY(SceneObject), &object, error);
}

static bool set_instance(Draft *draft, json_t *params, Error *error) {
    const Document *document = &draft->document;
    u32 index;
    return catalog_find(document, instance_catalog(document), json_object_get(params, "instance"), &index, error) &&
           change_node(draft, document_node_of_instance(document, index), params, error);
}

static bool move_nodes(Draft *draft, NodeList nodes, json_t *params, Error *error) {
    vec3 axis = normalize_or(json_vec3_or(params, "axis", vec3(0, 1, 0)), vec3(0));
    if (length(axis) == 0) return FAIL(error, ERROR_ARGUMENT, "axis must not be zero.");
    Transform linear = transform_multiply(transform_turn(axis, (f32)json_number_or(params, "angle", 0)),
                                          transform_scaling(json_vec3_or(params, "scale", vec3(1))));
    for (size_t i = 0; i < nodes.count; i++) {
        vec3 pivot = json_vec3_or(params, "about", document_node_pivot(&draft->document, nodes.at[i]));
        Transform shift = transform_shift(json_vec3_or(params, "translate", vec3(0)));
        if (!draft_move_node(draft, nodes.at[i], transform_multiply(shift, transform_about(linear, pivot)), error))
            return false;
    }
    return true;
}

static bool duplicate_nodes(Draft *draft, NodeList nodes, json_t *params, Error *error) {
    if (!draft_duplicate_nodes(draft, nodes, error) || !move_nodes(draft, nodes, params, error)) return false;
    json_t *ids = json_array();
    for (size_t i = 0; i < nodes.count; i++) ids = json_plus(ids, node_id_json(nodes.at[i]));
    return draft_report(draft, json_pack("{s:o}", "objects", ids), error);
}

static bool delete_nodes(Draft *draft, NodeList nodes, json_t *, Error *error) {
    return draft_delete_nodes(draft, nodes, error);
}

/* The group hangs where its members did, if that was one place. */
static bool group_nodes(Draft *draft, NodeList nodes, json_t *params, Error *error) {
    const Document *document = &draft->document;
    u32 parent = nodes.count ? document_node(document, nodes.at[0]).parent : NONE;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < nodes.count; i++) {
        if (document_node(document, nodes.at[i]).parent != parent) parent = NONE;
        bounds = bounds_join(bounds, document_node_bounds(document, nodes.at[i]));
    }
    SceneObject group = {.id = document->next_id, .node = node_under(parent), .source = NONE, .part = NONE};
    Transform to_parent;
    if (!bounds_are_empty(bounds) && transform_invert(document_object_pose(document, parent).to_world, &to_parent))
        vec3_store(group.pivot, clamp(transform_point(to_parent, bounds_base(bounds)), -1e17f, 1e17f));
    unique_name(document, object_catalog(document), json_text_or(params, "name", "Group"), group.name);
    bool ok = draft_add_object(draft, group, error);
    for (size_t i = 0; ok && i < nodes.count; i++) ok = draft_set_parent(draft, nodes.at[i], group.id, error);
    return ok && hierarchy_check(document, error) &&
           draft_report(draft, json_pack("{s:i, s:o}", "object", group.id, "name", json_text(group.name)), error);
}

static bool release_members(Draft *draft, const Document *before, const SceneObject *group, Error *error) {
    u32 above = group->node.parent;
    bool ok = group->kind == OBJECT_GROUP || FAIL(error, ERROR_ARGUMENT, "\"%s\" is not a group.", group->name);
    TABLE_EACH(SceneObject, object, before->objects)
    ok = ok && (object->node.parent != group->id || draft_set_parent(draft, node_of_object(object->id), above, error));
    TABLE_EACH(InstanceEdit, edit, before->instances)
    ok = ok && (edit->node.parent != group->id ||
                draft_set_parent(draft, document_node_of_instance(before, edit->index), above, error));
    Transform to_above = transform_multiply(group->node.frame, node_transform(&group->node, vec3_load(group->pivot)));
    TABLE_EACH(LightEdit, held, before->lights) {
        if (held->parent != group->id) continue;
        LightEdit edit = *held;
        edit.light = light_transform(edit.light, to_above);
        vec3_store(edit.options.target, transform_point(to_above, vec3_load(edit.options.target)));
        edit.parent = above;
        ok = ok && draft_set_light(draft, edit, NULL, error);
    }
    return ok;
}

static bool ungroup_nodes(Draft *draft, NodeList nodes, json_t *, Error *error) {
    Document before = document_retain(&draft->document);
    bool ok = true;
    for (size_t i = 0; ok && i < nodes.count; i++)
        ok = release_members(draft, &before, document_object(&before, nodes.at[i].object), error);
    document_release(&before);
    return ok && draft_delete_nodes(draft, nodes, error);
}

/* With the ground off, things drop to a height of 0. */
static bool drop_nodes(Draft *draft, NodeList nodes, json_t *, Error *error) {
    const GroundSettings *ground = &draft->document.settings.ground;
    f32 height = ground->mode == GROUND_OFF ? 0 : ground->position[1];
    for (size_t i = 0; i < nodes.count; i++) {
        Bounds bounds = document_node_bounds(&draft->document, nodes.at[i]);
        if (!bounds_are_empty(bounds) &&
            !draft_move_node(draft, nodes.at[i], transform_shift(vec3(0, height - bounds.low.y, 0)), error))
            return false;
    }
    return true;
}

static bool assign_to_instance(Draft *draft, u32 instance, SlotMaterial choice, Error *error) {
    const Scene *scene = draft->document.asset->scene;
    size_t slots = scene->meshes.at[scene->instances.at[instance].mesh].parts.count;
    if (choice.slot != NONE && choice.slot >= slots)
        return FAIL(error, ERROR_ARGUMENT, "slot must be below %zu, the number of that part's materials.", slots);
    return draft_assign(draft, instance, choice, error);
}

static bool assign_to_nodes(Draft *draft, NodeList nodes, json_t *params, Error *error) {
    const Document *document = &draft->document;
    const json_t *id = json_object_get(params, "material");
    SlotMaterial choice = {u32(json_number_or(params, "slot", NONE)), NONE};
    bool ok = (json_is_string(id) && !json_string_length(id)) ||
              catalog_find(document, material_catalog(document), id, &choice.material, error);
    for (u32 i = 0; ok && i < document->asset->scene->instances.count; i++) {
        InstanceEdit edit = document_instance_edit(document, i);
        ok = edit.removed || !document_lies_within(document, edit.node.parent, nodes) ||
             assign_to_instance(draft, i, choice, error);
    }
    for (size_t i = 0; ok && i < nodes.count; i++)
        ok = nodes.at[i].part == NONE ||
             assign_to_instance(draft, document_instance_of_node(document, nodes.at[i]), choice, error);
    return ok && draft_drop_unused_sources(draft, error) && draft_assemble(draft, error);
}

/* Defines an edit that works on the nodes which its parameter "objects" names. */
#define EDIT_OF_NODES(name, work)                                                                                      \
    static bool name(Draft *draft, json_t *params, Error *error) {                                                     \
        NodeList nodes;                                                                                                \
        bool ok = document_find_nodes(&draft->document, json_object_get(params, "objects"), &nodes, error) &&          \
                  work(draft, nodes, params, error);                                                                   \
        ARRAY_FREE(&nodes);                                                                                            \
        return ok;                                                                                                     \
    }

EDIT_OF_NODES(move_objects, move_nodes)
EDIT_OF_NODES(duplicate_objects, duplicate_nodes)
EDIT_OF_NODES(delete_objects, delete_nodes)
EDIT_OF_NODES(group_objects, group_nodes)
EDIT_OF_NODES(ungroup_objects, ungroup_nodes)
EDIT_OF_NODES(drop_to_ground, drop_nodes)
EDIT_OF_NODES(assign_material, assign_to_nodes)

#define OBJECTS(fewest)                                                                                                \
    PARAM_LIST("objects", "Ids or names, as in list_objects.", &(const Field)PARAM_ID("object", ""), fewest,           \
               OBJECT_LIMIT, .required = true)
#define POINT(name, text) PARAM(name, text, KIND_VECTOR(3, -UNBOUNDED, UNBOUNDED))
#define RESET PARAM_FLAG("reset", "Puts it back as its file has it.")

static const Field object_params[] = {
    PARAM_ID("object", "An id or a name, as in list_objects. 0 is the scene that was opened.", .required = true),
    INCLUDE_FIELDS(node_fields),
    PARAM_NAME("name", "A new name."),
    PARAM_ID("parent", "A new parent, or empty for none. It stays where it is."),
    RESET,
    {},
};

static const Field instance_params[] = {
    PARAM_ID("instance", "Its name or index, as in list_instances or a probe.", .required = true),
    INCLUDE_FIELDS(node_fields),
    RESET,
    {},
};

static const Field move_params[] = {
    OBJECTS(1),
    POINT("translate", "By this much, in world space."),
    PARAM_NUMBER("angle", "Radians to turn by.", -1e6, 1e6),
    POINT("axis", "Of that turn. Default: +Y."),
    PARAM("scale", "Factors along the world's axes.", KIND_VECTOR(3, -1e6, 1e6)),
    POINT("about", "The centre of the turn and the scaling. Default: each one's pivot."),
    {},
};

static const Field list_params[] = {OBJECTS(1), {}};
static const Field duplicate_params[] = {OBJECTS(1), POINT("translate", "Moves the copies by this much."), {}};
static const Field group_params[] = {OBJECTS(0), PARAM_NAME("name", "Default: Group."), {}};

static const Field assign_params[] = {
    OBJECTS(1),
    PARAM_ID("material", "Its name or index; empty goes back to the file's.", .required = true),
    PARAM_INDEX("slot", "Only this one of a part's materials: a probe's geometryId."),
    {},
};

const Action object_edits[] = {
    {"set_object", "Places, hides, renames or regroups a model, a shape, a group or a part.", object_params,
     .edit = set_object},
    {"set_instance", "Moves, turns, scales or hides one instance, from where the scene has it.", instance_params,
     .edit = set_instance},
    {"move_objects", "Moves, turns or scales objects from where they are.", move_params, .edit = move_objects},
    {"duplicate_objects", "Copies objects. The copies share their materials.", duplicate_params,
     .edit = duplicate_objects, .keeps_work = true},
    {"delete_objects", "Removes objects, with all that hangs from them.", list_params, .edit = delete_objects},
    {"group_objects", "Puts objects in a new group.", group_params, .edit = group_objects, .keeps_work = true},
    {"ungroup_objects", "Removes groups, and leaves their members where they are.", list_params,
     .edit = ungroup_objects},
    {"drop_to_ground", "Lowers or lifts each object until it stands on the ground.", list_params,
     .edit = drop_to_ground},
    {"assign_material", "Gives objects or parts a material.", assign_params, .edit = assign_material},
    {},
};

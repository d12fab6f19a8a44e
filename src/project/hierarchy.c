#include "project/hierarchy.h"

#include "project/objects.h"

#include <stdio.h>

const SceneObject *document_object(const Document *document, u32 id) { return table_find(document->objects, id); }

const SceneObject *document_instance_owner(const Document *document, u32 instance) {
    u32 low = 0, high = table_count(document->objects);
    while (low < high) {
        u32 middle = low + (high - low) / 2;
        const SceneObject *object = table_at(document->objects, middle);
        if (instance < object->first_instance) {
            high = middle;
        } else if (instance - object->first_instance >= object->instance_count) {
            low = middle + 1;
        } else {
            return object;
        }
    }
    return NULL;
}

NodeId document_node_of_instance(const Document *document, u32 instance) {
    const SceneObject *owner = document_instance_owner(document, instance);
    if (!owner) return node_of_object(NONE);
    return (NodeId){owner->id,
                    owner->kind == OBJECT_MODEL && owner->part == NONE ? instance - owner->first_instance : NONE};
}

u32 document_instance_of_node(const Document *document, NodeId id) {
    const SceneObject *object = document_object(document, id.object);
    return object && id.part < object->instance_count ? object->first_instance + id.part : NONE;
}

bool document_has_instance(const Document *document, u32 instance) {
    const InstanceEdit *edit = table_find(document->instances, instance);
    return edit ? !edit->removed : document_instance_owner(document, instance) != NULL;
}

bool document_has_node(const Document *document, NodeId id) {
    return id.part == NONE ? document_object(document, id.object) != NULL
                           : document_has_instance(document, document_instance_of_node(document, id));
}

/* Gives an object of NONE for any other text. */
static NodeId parse_node_id(const char *text) {
    const char *digits = "0123456789";
    size_t first = strspn(text, digits), second = text[first] == '/' ? strspn(text + first + 1, digits) : 0;
    if (!first || first > 9 || second > 9 || text[second ? first + 1 + second : first]) return node_of_object(NONE);
    return (NodeId){u32(strtoul(text, NULL, 10)), second ? u32(strtoul(text + first + 1, NULL, 10)) : NONE};
}

bool document_find_node(const Document *document, const json_t *id, NodeId *found, Error *error) {
    char number[16];
    snprintf(number, sizeof number, "%.0f", json_number_value(id));
    const char *text = json_is_string(id) ? json_string_value(id) : number;
    *found = parse_node_id(text);
    if (document_has_node(document, *found)) return true;
    Catalog objects = object_catalog(document), parts = instance_catalog(document);
    u32 position = json_is_string(id) ? catalog_match(document, objects, text, NONE) : NONE;
    if (position != NONE) {
        *found = node_of_object(objects.index_at(document, position));
        return catalog_check_name(document, objects, text, error);
    }
    position = json_is_string(id) && *text ? catalog_match(document, parts, text, NONE) : NONE;
    if (position == NONE)
        return FAIL(error, ERROR_ARGUMENT, "There is no object \"%s\"; list_objects names those that there are.", text);
    *found = document_node_of_instance(document, position);
    return catalog_check_name(document, parts, text, error) ||
           FAIL(error, ERROR_ARGUMENT, "Several parts are called \"%s\". Give the id of one, such as \"%u/%u\".", text,
                found->object, found->part == NONE ? 0 : found->part);
}

InstanceEdit document_instance_edit(const Document *document, u32 index) {
    const InstanceEdit *edit = table_find(document->instances, index);
    if (edit) return *edit;
    const SceneObject *owner = document_instance_owner(document, index);
    return (InstanceEdit){.index = index, .removed = !owner, .node = node_under(owner ? owner->id : NONE)};
}

Node document_node(const Document *document, NodeId id) {
    return id.part == NONE ? document_object(document, id.object)->node
                           : document_instance_edit(document, document_instance_of_node(document, id)).node;
}

static const SceneInstance *instance_of(const Document *document, NodeId id) {
    return &document->asset->scene->instances.at[document_instance_of_node(document, id)];
}

const char *document_node_name(const Document *document, NodeId id) {
    if (id.part == NONE) return document_object(document, id.object)->name;
    const SceneInstance *instance = instance_of(document, id);
    const char *name =
        instance->name && *instance->name ? instance->name : document->asset->scene->meshes.at[instance->mesh].name;
    return name ? name : "";
}

bool document_node_contains(const Document *document, NodeId ancestor, NodeId id) {
    if (ancestor.part != NONE) return ancestor.object == id.object && ancestor.part == id.part;
    u32 above = id.part == NONE ? id.object : document_node(document, id).parent;
    while (above != NONE && above != ancestor.object) above = document_object(document, above)->node.parent;
    return above == ancestor.object;
}

vec3 document_node_origin(const Document *document, NodeId id) {
    return id.part == NONE ? vec3_load(document_object(document, id.object)->pivot)
                           : transform_column(instance_of(document, id)->to_world, 3);
}

/* To the parent's space. */
static Transform node_to_parent(const Node *node, vec3 pivot) {
    return transform_multiply(node->frame, node_transform(node, pivot));
}

ObjectPose document_object_pose(const Document *document, u32 id) {
    ObjectPose pose = {transform_identity(), .visible = true};
    for (const SceneObject *object; (object = document_object(document, id)); id = object->node.parent) {
        Transform local = node_to_parent(&object->node, vec3_load(object->pivot));
        pose.to_world = transform_multiply(local, pose.to_world);
        pose.visible &= object->node.visible;
        pose.edited |= !object->node.visible || !transforms_are_equal(local, transform_identity());
    }
    return pose;
}

vec3 document_node_pivot(const Document *document, NodeId id) {
    Node node = document_node(document, id);
    vec3 origin = document_node_origin(document, id), point = origin;
    if (id.part != NONE) {
        const SceneInstance *instance = instance_of(document, id);
        Bounds box = document->asset->scene->meshes.at[instance->mesh].bounds;
        if (!bounds_are_empty(box)) point = transform_point(instance->to_world, bounds_center(box));
    }
    return transform_point(document_object_pose(document, node.parent).to_world,
                           transform_point(node_to_parent(&node, origin), point));
}

ObjectPose place_instance(InstancePlacer *placer, u32 instance, Transform posed) {
    const Document *document = placer->document;
    InstanceEdit edit = document_instance_edit(document, instance);
    if (edit.removed) return (ObjectPose){};
    if (!placer->has_parent || placer->parent != edit.node.parent)
        *placer = (InstancePlacer){document, true, edit.node.parent, document_object_pose(document, edit.node.parent)};
    ObjectPose pose = placer->pose;
    if (table_find(document->instances, instance)) {
        posed = transform_multiply(node_to_parent(&edit.node, transform_column(posed, 3)), posed);
        pose.edited = true;
    }
    pose.to_world = placer->pose.edited ? transform_multiply(pose.to_world, posed) : posed;
    if (document->spin.is_on) {
        Transform spin =
            transform_about(transform_turn(vec3(0, 1, 0), document->spin.angle), vec3_load(document->spin.pivot));
        pose.to_world = transform_multiply(spin, pose.to_world);
        pose.edited = true;
    }
    pose.visible &= edit.node.visible && transform_is_finite(pose.to_world);
    if (!pose.visible) pose.to_world = (Transform){};
    return pose;
}

/* `depths` has one for each object: 0 until it is known, and NONE on the way that is being followed. */
static bool measure_depth(const Table *objects, u32 position, u32 *depths, Error *error) {
    u32 count = 0, at = position, depth = 0;
    for (; at != NONE && !depths[at]; count++) {
        const SceneObject *object = table_at(objects, at);
        u32 parent = object->node.parent;
        if (parent != NONE && !table_find(objects, parent))
            return FAIL(error, ERROR_ARGUMENT, "The parent of \"%s\", object %u, does not exist.", object->name,
                        parent);
        depths[at] = NONE;
        at = parent == NONE ? NONE : table_position(objects, parent);
    }
    if (at != NONE) depth = depths[at];
    const SceneObject *named = table_at(objects, depth == NONE ? at : position);
    if (depth == NONE)
        return FAIL(error, ERROR_ARGUMENT, "\"%s\" (object %u) would lie inside itself: the groups form a cycle.",
                    named->name, named->id);
    if (depth + count > HIERARCHY_DEPTH_LIMIT)
        return FAIL(error, ERROR_LIMIT, "\"%s\" (object %u) would lie %u levels deep; the hierarchy has at most %d.",
                    named->name, named->id, depth + count, HIERARCHY_DEPTH_LIMIT);
    for (at = position; count; count--) {
        depths[at] = depth + count;
        at = table_position(objects, ((const SceneObject *)table_at(objects, at))->node.parent);
    }
    return true;
}

bool hierarchy_check(const Document *document, Error *error) {
    u32 *depths, count = table_count(document->objects);
    bool ok = ALLOCATE(depths, count, error);
    for (u32 i = 0; ok && i < count; i++) ok = measure_depth(document->objects, i, depths, error);
    free(depths);
    return ok;
}

#include "project/arrange.h"

#include <stdio.h>

static int compare_nodes(const void *left, const void *right) {
    const NodeId *a = left, *b = right;
    if (a->object != b->object) return a->object < b->object ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

bool document_lies_within(const Document *document, u32 object, NodeList sorted) {
    for (; object != NONE; object = document_object(document, object)->node.parent)
        if (sorted.count && bsearch(&(NodeId){object, NONE}, sorted.at, sorted.count, sizeof(NodeId), compare_nodes))
            return true;
    return false;
}

bool document_find_nodes(const Document *document, const json_t *ids, NodeList *nodes, Error *error) {
    NodeList given = {.count = json_array_size(ids)};
    *nodes = (NodeList){};
    bool ok = ALLOCATE(given.at, given.count, error);
    for (size_t i = 0; ok && i < given.count; i++)
        ok = document_find_node(document, json_array_get(ids, i), &given.at[i], error);
    if (ok) qsort(given.at, given.count, sizeof(NodeId), compare_nodes);
    for (size_t i = 0; ok && i < given.count; i++)
        ok = (i && compare_nodes(&given.at[i - 1], &given.at[i]) == 0) ||
             document_lies_within(document, document_node(document, given.at[i]).parent, given) ||
             ARRAY_PUSH(nodes, error, given.at[i]);
    free(given.at);
    return ok;
}

bool document_find_parent(const Document *document, const json_t *id, u32 *parent, Error *error) {
    NodeId found = node_of_object(NONE);
    if (id && (!json_is_string(id) || json_string_length(id)) && !document_find_node(document, id, &found, error))
        return false;
    *parent = found.object;
    return found.part == NONE || FAIL(error, ERROR_ARGUMENT, "A part of a model cannot be a parent; give an object.");
}

/* The length of a name without a number at its end. */
static size_t stem_length(const char *name) {
    const char *space = strrchr(name, ' ');
    return space && space[1] && !space[1 + strspn(space + 1, "0123456789")] ? (size_t)(space - name) : strlen(name);
}

void unique_name(const Document *document, Catalog catalog, const char *wanted, char name[NAME_LIMIT + 1]) {
    enum { NUMBER_LENGTH = 11, HIGHEST_NUMBER = 999999999 };
    name_copy(name, wanted, strlen(wanted));
    if (catalog_match(document, catalog, name, NONE) == NONE) return;
    size_t stem = stem_length(name);
    while (stem > NAME_LIMIT - NUMBER_LENGTH || (name[stem] & 0xc0) == 0x80) stem--;
    unsigned long highest = 1;
    for (u32 i = 0; i < catalog.count; i++) {
        const char *other = catalog.name_at(document, i);
        unsigned long number = other && strncmp(other, name, stem) == 0 ? strtoul(other + stem, NULL, 10) : 0;
        if (number > highest && number <= HIGHEST_NUMBER) highest = number;
    }
    snprintf(name + stem, NAME_LIMIT + 1 - stem, " %lu", highest + 1);
}

bool draft_add_object(Draft *draft, SceneObject object, Error *error) {
    Document *document = &draft->document;
    u32 count = table_count(document->objects);
    const SceneObject *last = table_at(document->objects, count - 1);
    object.first_instance = max(last ? last->first_instance + last->instance_count : 0,
                                u32(asset_main(document->asset)->scene->instances.count));
    object.instance_count = object.kind == OBJECT_GROUP ? 0
                            : object.part != NONE
                                ? 1
                                : u32(document_source(document, object.source).asset->scene->instances.count);
    if (count >= OBJECT_LIMIT || object.id >= INT32_MAX)
        return FAIL(error, ERROR_LIMIT, "A project holds at most %d objects.", OBJECT_LIMIT);
    if ((uint64_t)object.first_instance + object.instance_count > ASSEMBLED_INSTANCE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "A project holds at most %d instances.", ASSEMBLED_INSTANCE_LIMIT);
    document->next_id = max(document->next_id, object.id + 1);
    return table_put(&document->objects, PLAIN_ENTRY(SceneObject), &object, error);
}

static bool is_in_range(const Field *fields, const Node *node) {
    for (const Field *field = fields; field->key; field++)
        for (u32 i = 0; i < field->count; i++)
            if (field_get(field, node, i) != (double)(f32)field_nearest(field, field_get(field, node, i))) return false;
    return true;
}

bool draft_set_node(Draft *draft, NodeId id, Node node, Error *error) {
    Document *document = &draft->document;
    if (!is_in_range(node_fields, &node) || !is_in_range(node_frame_fields, &node))
        return FAIL(error, ERROR_LIMIT, "That would move or scale \"%s\" out of range.",
                    document_node_name(document, id));
    if (id.part != NONE) {
        InstanceEdit edit = {.index = document_instance_of_node(document, id), .node = node};
        return table_put(&document->instances, PLAIN_ENTRY(InstanceEdit), &edit, error);
    }
    SceneObject object = *document_object(document, id.object);
    object.node = node;
    return table_put(&document->objects, PLAIN_ENTRY(SceneObject), &object, error);
}

static bool invert_frame(Transform frame, Transform *inverse, Error *error) {
    return transform_invert(frame, inverse) ||
           FAIL(error, ERROR_ARGUMENT, "Nothing can be placed inside an object that has a scale of 0.");
}

bool draft_move_node(Draft *draft, NodeId id, Transform change, Error *error) {
    const Document *document = &draft->document;
    Node node = document_node(document, id);
    Transform frame = transform_multiply(document_object_pose(document, node.parent).to_world, node.frame), inverse;
    if (!invert_frame(frame, &inverse, error)) return false;
    vec3 shift = transform_column(change, 3), origin = document_node_origin(document, id);
    if (transforms_are_equal(change, transform_shift(shift))) { /* its angles and scale stay exactly as they are */
        vec3_store(node.translation, vec3_load(node.translation) + transform_vector(inverse, shift));
    } else {
        Transform local = transform_multiply(inverse, transform_multiply(change, frame));
        node_set_transform(&node, origin, transform_multiply(local, node_transform(&node, origin)));
    }
    return draft_set_node(draft, id, node, error);
}

bool draft_set_parent(Draft *draft, NodeId id, u32 parent, Error *error) {
    const Document *document = &draft->document;
    Node node = document_node(document, id);
    if (node.parent == parent) return true;
    if (document_node_contains(document, id, node_of_object(parent)))
        return FAIL(error, ERROR_ARGUMENT, "\"%s\" cannot lie inside itself: the groups would form a cycle.",
                    document_node_name(document, id));
    Transform inverse, old = document_object_pose(document, node.parent).to_world;
    if (!invert_frame(document_object_pose(document, parent).to_world, &inverse, error)) return false;
    node.frame = transform_multiply(inverse, transform_multiply(old, node.frame));
    node.parent = parent;
    return draft_set_node(draft, id, node, error);
}

static bool delete_part(Draft *draft, u32 instance, Error *error) {
    InstanceEdit edit = {instance, true, node_under(document_instance_owner(&draft->document, instance)->id)};
    return table_put(&draft->document.instances, PLAIN_ENTRY(InstanceEdit), &edit, error) &&
           draft_assign(draft, instance, (SlotMaterial){NONE, NONE}, error);
}

static bool delete_object(Draft *draft, const SceneObject *object, Error *error) {
    Document *document = &draft->document;
    u32 first = object->first_instance, count = object->instance_count;
    return draft_remove_entries(draft, &document->instances, "instances", first, count, error) &&
           draft_remove_entries(draft, &document->assignments, "assignments", first, count, error) &&
           draft_remove_entry(draft, &document->objects, "objects", object->id, error);
}

static bool delete_nodes(Draft *draft, const Document *before, NodeList nodes, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < nodes.count; i++)
        ok = nodes.at[i].part == NONE || delete_part(draft, document_instance_of_node(before, nodes.at[i]), error);
    TABLE_EACH(InstanceEdit, edit, before->instances)
    ok = ok && (!document_lies_within(before, edit->node.parent, nodes) || delete_part(draft, edit->index, error));
    for (u32 i = document_light_count(before); ok && i--;) {
        u32 light = document_light_at(before, i, &(SceneLight){});
        ok = light == NONE || !document_lies_within(before, document_light_edit(before, light).parent, nodes) ||
             draft_remove_light(draft, light, error);
    }
    for (u32 i = table_count(before->objects); ok && i--;) {
        const SceneObject *object = table_at(before->objects, i);
        ok = !document_lies_within(before, object->id, nodes) || delete_object(draft, object, error);
    }
    return ok;
}

bool draft_delete_nodes(Draft *draft, NodeList nodes, Error *error) {
    Document before = document_retain(&draft->document);
    bool ok = delete_nodes(draft, &before, nodes, error) && draft_drop_unused_sources(draft, error) &&
              draft_assemble(draft, error);
    document_release(&before);
    return ok;
}

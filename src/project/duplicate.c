/* Copying nodes, with all that hangs from them. */
#include "project/arrange.h"

typedef struct {
    Draft *draft;
    const Document *before;
    u32 *copies; /* for each of its objects: the id of the copy, or 0 */
    Error *error;
} Duplication;

/* NONE if the object is not copied. */
static u32 copy_of(const Duplication *work, u32 object) {
    u32 copy = object == NONE ? 0 : work->copies[table_position(work->before->objects, object)];
    return copy ? copy : NONE;
}

static bool add_copy(const Duplication *work, SceneObject object, const char *name) {
    const Document *document = &work->draft->document;
    if (copy_of(work, object.node.parent) != NONE) object.node.parent = copy_of(work, object.node.parent);
    unique_name(document, object_catalog(document), name, object.name);
    return draft_add_object(work->draft, object, work->error);
}

/* A part that has left the objects that are copied is left out of the copy. */
static bool copy_object(const Duplication *work, const SceneObject *original) {
    SceneObject object = *original;
    object.id = copy_of(work, original->id);
    if (!add_copy(work, object, original->name)) return false;
    Document *document = &work->draft->document;
    u32 first = document_object(document, object.id)->first_instance;
    for (u32 i = 0; i < original->instance_count; i++) {
        const InstanceEdit *held = table_find(work->before->instances, original->first_instance + i);
        InstanceEdit edit = held ? *held : (InstanceEdit){};
        edit.index = first + i;
        edit.node.parent = held ? copy_of(work, held->node.parent) : object.id;
        if (edit.node.parent == NONE) edit = (InstanceEdit){edit.index, true, node_under(object.id)};
        if ((held && !table_put(&document->instances, PLAIN_ENTRY(InstanceEdit), &edit, work->error)) ||
            (!edit.removed &&
             !draft_copy_assignment(work->draft, original->first_instance + i, first + i, work->error)))
            return false;
    }
    return true;
}

/* The copy is an object of its own, and gets the id Document.next_id. */
static bool copy_part(const Duplication *work, u32 instance) {
    const Document *before = work->before, *document = &work->draft->document;
    SceneObject object = *document_instance_owner(before, instance);
    NodeId id = {object.id, instance - object.first_instance};
    object.id = document->next_id;
    object.node = document_node(before, id);
    if (object.kind == OBJECT_MODEL && object.part == NONE) object.part = id.part;
    vec3_store(object.pivot, document_node_origin(before, id));
    return add_copy(work, object, *document_node_name(before, id) ? document_node_name(before, id) : "Part") &&
           draft_copy_assignment(work->draft, instance, document_object(document, object.id)->first_instance,
                                 work->error);
}

static bool copy_lights(const Duplication *work) {
    for (u32 i = 0; i < document_light_count(work->before); i++) {
        SceneLight light;
        u32 index = document_light_at(work->before, i, &light);
        if (index == NONE || light.hidden) continue;
        LightEdit edit = document_light_edit(work->before, index);
        edit.parent = copy_of(work, edit.parent);
        if (edit.parent != NONE && !draft_add_light(work->draft, edit, light.name, work->error)) return false;
    }
    return true;
}

static bool duplicate_nodes(const Duplication *work, NodeList nodes) {
    const Document *before = work->before;
    Document *document = &work->draft->document;
    for (u32 i = 0; i < table_count(before->objects); i++)
        if (document_lies_within(before, ((const SceneObject *)table_at(before->objects, i))->id, nodes))
            work->copies[i] = document->next_id++;
    bool ok = true;
    TABLE_EACH(SceneObject, object, before->objects)
    ok = ok && (copy_of(work, object->id) == NONE || copy_object(work, object));
    TABLE_EACH(InstanceEdit, edit, before->instances) { /* parts of other models that hang from what is copied */
        if (ok && copy_of(work, edit->node.parent) != NONE &&
            copy_of(work, document_instance_owner(before, edit->index)->id) == NONE)
            ok = copy_part(work, edit->index);
    }
    for (size_t i = 0; ok && i < nodes.count; i++) {
        NodeId id = nodes.at[i];
        nodes.at[i] = node_of_object(id.part == NONE ? copy_of(work, id.object) : document->next_id);
        ok = id.part == NONE || copy_part(work, document_instance_of_node(before, id));
    }
    return ok && copy_lights(work);
}

bool draft_duplicate_nodes(Draft *draft, NodeList nodes, Error *error) {
    Document before = document_retain(&draft->document);
    Duplication work = {draft, &before, .error = error};
    bool ok = ALLOCATE(work.copies, table_count(before.objects), error) && duplicate_nodes(&work, nodes) &&
              hierarchy_check(&draft->document, error) && draft_assemble(draft, error);
    free(work.copies);
    document_release(&before);
    return ok;
}

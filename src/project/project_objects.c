/* A project's sources and objects, read and written. */
#include "project/arrange.h"
#include "project/entries.h"
#include "project/materials.h"
#include "project/reader.h"

#include <stdio.h>

static const Field source_fields[] = {
    PARAM_INTEGER("id", "", MAIN_ID + 1, INT32_MAX - 1, .required = true),
    PARAM_TEXT("path", ""),
    PARAM_CHOICE("shape", "", shape_choices),
    PARAM_NAME("name", ""),
    PARAM_GROUP("copyOf", "", material_reference_fields),
    {},
};

static const Field part_fields[] = {PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), {}};

static const Field object_fields[] = {
    PARAM_INTEGER("id", "", MAIN_ID, INT32_MAX - 1, .required = true),
    PARAM_NAME("name", ""),
    PARAM_INDEX("source", ""),
    PARAM_GROUP("part", "", part_fields),
    PARAM_FLAG("removed", ""),
    PARAM("pivot", "", KIND_VECTOR(3, -UNBOUNDED, UNBOUNDED)),
    INCLUDE_FIELDS(node_file_fields),
    {},
};

const Field node_file_fields[] = {
    PARAM_ID("parent", ""), INCLUDE_FIELDS(node_fields), INCLUDE_FIELDS(node_frame_fields), {}};

const Field project_object_fields[] = {
    PARAM_LIST("sources", "", &(const Field)PARAM_GROUP("entry", "", source_fields), 0, SOURCE_LIMIT),
    PARAM_LIST("objects", "", &(const Field)PARAM_GROUP("entry", "", object_fields), 0, OBJECT_LIMIT),
    {},
};

json_t *node_write(const Node *node, u32 usual_parent) {
    Node usual = node_under(usual_parent);
    json_t *object = json_merged(fields_write(node_fields, node, NULL), fields_write(node_frame_fields, node, &usual));
    if (node->parent == usual_parent) return object;
    return json_with(object, "parent", node->parent == NONE ? json_string("") : json_integer(node->parent));
}

bool node_read(const json_t *entry, Node *node, Error *error) {
    const json_t *parent = json_object_get(entry, "parent");
    fields_read(node_file_fields, entry, node);
    if (parent) node->parent = json_is_number(parent) ? u32(json_number_value(parent)) : NONE;
    return !json_string_length(parent) ||
           FAIL(error, ERROR_FORMAT, "parent must be an object's id, or empty for none.");
}

json_t *source_write(const Document *document, const Source *source, PathStyle style, Error *error) {
    json_t *entry = json_pack("{s:i}", "id", source->id);
    if (source->kind == SOURCE_MODEL) return json_with(entry, "path", path_write(source->asset->path, style, error));
    entry = json_with(entry, "name", json_text(source->asset->scene->materials.at[0].name));
    if (source->kind == SOURCE_SHAPE) return json_with(entry, "shape", json_string(shape_choices[source->shape].name));
    return source->copy_of == NONE ? entry
                                   : json_with(entry, "copyOf", entry_names(document, &material_list, source->copy_of));
}

json_t *object_write(const Document *document, const SceneObject *object) {
    json_t *entry = json_pack("{s:i, s:o}", "id", object->id, "name", json_text(object->name));
    if (object->kind != OBJECT_GROUP) entry = json_with(entry, "source", json_integer(object->source));
    if (object->kind != OBJECT_GROUP && object->part != NONE) {
        json_t *part = entry_names(document, &instance_list, object->first_instance);
        json_object_del(part, "object");
        entry = json_with(entry, "part", part);
    }
    return json_merged(json_with(entry, "pivot", json_floats(object->pivot, 3)), node_write(&object->node, NONE));
}

static bool read_source(Reader *reader, const json_t *entry, u32 id, Error *error) {
    Draft *draft = reader->draft;
    const char *path = json_text_or(entry, "path", NULL), *name = json_text_or(entry, "name", "");
    const json_t *original = json_object_get(entry, "copyOf");
    u32 shape = choice_read(shape_choices, json_object_get(entry, "shape"));
    if (path) return draft_add_model_source(draft, id, path, error);
    if (shape != NONE) return draft_add_shape_source(draft, id, shape, name, error);
    u32 copy_of = original ? material_of_reference(&draft->document, original) : NONE;
    if (original && copy_of == NONE)
        warnings_add(&draft->warnings,
                     "%s: The material \"%s\" was a copy of \"%s\", which is gone; it keeps only its edits.",
                     reader->name, name, json_text_or(original, "name", ""));
    return draft_add_material_source(draft, id, name, copy_of, error);
}

/* Fills in what the object shows. The copy of a part that is gone becomes an empty group. */
static bool find_contents(Reader *reader, const json_t *entry, SceneObject *object, Error *error) {
    const Document *document = &reader->draft->document;
    const json_t *part = json_object_get(entry, "part");
    u32 id = u32(json_number_or(entry, "source", NONE));
    Source source = document_source(document, id);
    if (id != NONE && (!source.asset || source.kind == SOURCE_MATERIAL))
        return FAIL(error, ERROR_FORMAT, "Its source, %u, is no model or shape of this project.", id);
    u32 index = source.asset && part ? entity_of_reference(source.asset->scene, ENTITY_INSTANCE, part) : NONE;
    if (source.asset && part && index == NONE)
        warnings_add(&reader->draft->warnings,
                     "%s: Object %u was a copy of the part \"%s\", which is gone; it is now empty.", reader->name,
                     object->id, json_text_or(part, "name", ""));
    if (!source.asset || (part && index == NONE)) return true;
    object->kind = source.kind == SOURCE_SHAPE ? OBJECT_SHAPE : OBJECT_MODEL;
    object->source = id;
    object->part = index;
    vec3_store(object->pivot, vec3_load(object_of_asset(source.asset, "").pivot) * source_unit_scale(document, source));
    return true;
}

static bool read_object(Reader *reader, const json_t *entry, u32 id, Error *error) {
    Document *document = &reader->draft->document;
    if (json_flag_or(entry, "removed", false)) return table_remove(&document->objects, id, error);
    SceneObject object = {.id = id, .node = node_under(NONE), .source = NONE, .part = NONE};
    if (id == MAIN_ID) object = *document_object(document, MAIN_ID);
    if ((id != MAIN_ID && !find_contents(reader, entry, &object, error)) || !node_read(entry, &object.node, error))
        return false;
    const char *name = json_text_or(entry, "name", NULL);
    if (name) name_copy(object.name, name, strlen(name));
    vec3_store(object.pivot, json_vec3_or(entry, "pivot", vec3_load(object.pivot)));
    return id == MAIN_ID ? table_put(&document->objects, PLAIN_ENTRY(SceneObject), &object, error)
                         : draft_add_object(reader->draft, object, error);
}

typedef struct {
    u32 id, position;
} NumberedEntry;

static int compare_ids(const void *left, const void *right) {
    const NumberedEntry *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* In the order of their ids, which is that of their ranges of indices. */
static bool read_by_id(Reader *reader, const char *key, const Field *fields,
                       bool (*read)(Reader *, const json_t *entry, u32 id, Error *), Error *error) {
    json_t *entries = json_object_get(reader->project, key);
    size_t count = json_array_size(entries);
    NumberedEntry *order;
    if (!ALLOCATE(order, count, error)) return false;
    for (u32 i = 0; i < count; i++)
        order[i] = (NumberedEntry){u32(json_number_or(json_array_get(entries, i), "id", 0)), i};
    qsort(order, count, sizeof *order, compare_ids);
    json_t *unknown = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        json_t *entry = json_array_get(entries, order[i].position);
        ok = ((!i || order[i - 1].id != order[i].id ||
               FAIL(error, ERROR_FORMAT, "Another has the id %u too.", order[i].id)) &&
              read(reader, entry, order[i].id, error)) ||
             FAIL_WITHIN(error, "%s[%u]", key, order[i].position);
        char text[16];
        snprintf(text, sizeof text, "%u", order[i].id);
        unknown = json_with(unknown, text, fields_unknown(fields, entry));
    }
    free(order);
    ok = ok && keep_preserved(reader, key, json_incref(unknown), error);
    json_decref(unknown);
    return ok;
}

bool read_objects(Reader *reader, Error *error) {
    Draft *draft = reader->draft;
    if (!read_by_id(reader, "sources", source_fields, read_source, error) ||
        !read_by_id(reader, "objects", object_fields, read_object, error))
        return false;
    return (hierarchy_check(&draft->document, error) || FAIL_WITHIN(error, "objects")) && draft_assemble(draft, error);
}

#include "import/fbx/objects.h"

#include <string.h>

static constexpr double PROPERTY_LIMIT = 1e18;

bool fbx_is(const FbxObject *object, const char *type, const char *subtype) {
    return strcmp(object->type, type) == 0 && (!subtype || strcmp(object->subtype, subtype) == 0);
}

FbxObject *fbx_child(const FbxObject *parent, const char *type, const char *subtype) {
    FBX_EACH_LINK(link, parent) {
        if (fbx_is(link->child, type, subtype)) return link->child;
    }
    return NULL;
}

FbxObject *fbx_property_child(const FbxObject *parent, const char *property) {
    FBX_EACH_LINK(link, parent) {
        if (strcmp(link->property, property) == 0 && !fbx_is(link->child, "AnimationCurveNode", NULL))
            return link->child;
    }
    return NULL;
}

static const FbxRecord *find_named(const FbxDocument *document, const FbxRecord *list, const char *name) {
    FBX_EACH_CHILD(record, document, list) {
        if (strcmp(fbx_text(document, record, 0), name) == 0) return record;
    }
    return NULL;
}

const FbxRecord *fbx_own_property(const FbxObjects *objects, const FbxObject *object, const char *name) {
    return find_named(&objects->document, object->properties, name);
}

static const FbxRecord *find_property(const FbxObjects *objects, const FbxObject *object, const char *name) {
    const FbxRecord *own = fbx_own_property(objects, object, name);
    return own ? own : find_named(&objects->document, object->defaults, name);
}

Point fbx_vector(const FbxObjects *objects, const FbxObject *object, const char *name, double fallback) {
    const FbxRecord *record = find_property(objects, object, name);
    Point vector = {{fallback, fallback, fallback}};
    for (u32 i = 0; record && record->value_count > FBX_PROPERTY_VALUE && i < 3; i++) {
        u32 index = min(FBX_PROPERTY_VALUE + i, record->value_count - 1);
        double number = fbx_value(&objects->document, record, index).number;
        if (fabs(number) < PROPERTY_LIMIT) vector.at[i] = number;
    }
    return vector;
}

double fbx_number(const FbxObjects *objects, const FbxObject *object, const char *name, double fallback) {
    return fbx_vector(objects, object, name, fallback).at[0];
}

const char *fbx_string(const FbxObjects *objects, const FbxObject *object, const char *name) {
    return fbx_text(&objects->document, find_property(objects, object, name), FBX_PROPERTY_VALUE);
}

/* A file has one template for each type, so that of NodeAttribute fits only lights, or only cameras. Blender may give
 * it the name of one and the properties of the other. */
static const FbxRecord *find_defaults(const FbxDocument *document, const FbxRecord *definitions,
                                      const FbxObject *object) {
    const FbxRecord *template = fbx_find(document, find_named(document, definitions, object->type), "PropertyTemplate");
    const FbxRecord *defaults = fbx_find(document, template, "Properties70");
    if (!fbx_is(object, "NodeAttribute", NULL)) return defaults;
    return find_named(document, defaults, strcmp(object->subtype, "Light") == 0 ? "LightType" : "FieldOfView")
               ? defaults
               : NULL;
}

static bool list_objects(FbxObjects *objects, Error *error) {
    const FbxDocument *document = &objects->document;
    const FbxRecord *top = document->records.at, *definitions = fbx_find(document, top, "Definitions");
    FbxObject root = {.name = "", .type = "", .subtype = "", .index = NONE};
    root.properties = fbx_find(document, fbx_find(document, top, "GlobalSettings"), "Properties70");
    if (!ARRAY_PUSH(&objects->all, error, root)) return false;
    const FbxRecord *list = fbx_find(document, top, "Objects");
    FBX_EACH_CHILD(record, document, list) {
        FbxObject object = {.id = fbx_value(document, record, 0).integer,
                            .name = fbx_text(document, record, 1),
                            .type = record->name,
                            .subtype = fbx_text(document, record, 2),
                            .record = record,
                            .properties = fbx_find(document, record, "Properties70"),
                            .index = NONE};
        /* Text has the type before the name. Binary has it after a zero byte. */
        const char *separator = document->binary ? NULL : strstr(object.name, "::");
        if (separator) object.name = separator + 2;
        object.defaults = find_defaults(document, definitions, &object);
        if (object.id && !ARRAY_PUSH(&objects->all, error, object)) return false;
    }
    return true;
}

static int compare_ids(const void *first, const void *second) {
    int64_t a = (*(FbxObject *const *)first)->id, b = (*(FbxObject *const *)second)->id;
    return (a > b) - (a < b);
}

static int compare_links(const void *first, const void *second) {
    const FbxLink *a = first, *b = second;
    if (a->parent != b->parent) return a->parent < b->parent ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static FbxObject *find_object(FbxObject **sorted, size_t count, int64_t id) {
    FbxObject **found =
        bsearch(&(FbxObject *){&(FbxObject){.id = id}}, sorted, count, sizeof(FbxObject *), compare_ids);
    return found ? *found : NULL;
}

static bool list_links(FbxObjects *objects, FbxObject **sorted, Error *error) {
    const FbxDocument *document = &objects->document;
    const FbxRecord *list = fbx_find(document, document->records.at, "Connections");
    FBX_EACH_CHILD(record, document, list) {
        if (*fbx_text(document, record, 0) != 'O') continue; /* the child is a property */
        FbxLink link = {find_object(sorted, objects->all.count, fbx_value(document, record, 2).integer),
                        find_object(sorted, objects->all.count, fbx_value(document, record, 1).integer),
                        fbx_text(document, record, 3), objects->links.count};
        if (link.parent && link.child && !ARRAY_PUSH(&objects->links, error, link)) return false;
    }
    if (objects->links.count) qsort(objects->links.at, objects->links.count, sizeof *objects->links.at, compare_links);
    for (size_t i = 0; i < objects->links.count; i++) {
        const FbxLink *link = &objects->links.at[i];
        if (!link->parent->link_count++) link->parent->links = link;
        if (*link->property) link->child->target = link;
    }
    return list || objects->all.count == 1 ||
           FAIL(error, ERROR_FORMAT, "It has no \"Connections\", so it is cut short.");
}

bool fbx_read_objects(FbxObjects *objects, Bytes file, Error *error) {
    if (!fbx_parse(&objects->document, file, error) || !list_objects(objects, error)) return false;
    FbxObject **sorted = memory_allocate(objects->all.count, sizeof(FbxObject *), error);
    if (!sorted) return false;
    for (size_t i = 0; i < objects->all.count; i++) sorted[i] = &objects->all.at[i];
    qsort(sorted, objects->all.count, sizeof(FbxObject *), compare_ids);
    bool ok = list_links(objects, sorted, error);
    free(sorted);
    return ok;
}

void fbx_objects_free(FbxObjects *objects) {
    fbx_document_free(&objects->document);
    free(objects->all.at);
    free(objects->links.at);
}

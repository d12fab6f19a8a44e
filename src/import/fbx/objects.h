/* The objects of an FBX file, their properties, and the connections that make one the child of another. */
#ifndef IMPORT_FBX_OBJECTS_H
#define IMPORT_FBX_OBJECTS_H

#include "import/fbx/document.h"
#include "import/polygons/polygons.h"

typedef struct FbxObject FbxObject;

typedef struct {
    FbxObject *parent, *child;
    const char *property; /* of the parent; "" if the child belongs to the whole of it */
    size_t order;
} FbxLink;

struct FbxObject {
    int64_t id;
    const char *name, *type, *subtype; /* such as "Cube", "Model" and "Mesh" */
    const FbxRecord *record, *properties, *defaults;
    const FbxLink *links; /* to its children, in the file's order */
    size_t link_count;
    const FbxLink *target; /* the last link that makes it a property's child, or NULL */
    u32 index;             /* of what was made of it; NONE at first */
};

/* Released with fbx_objects_free. */
typedef struct {
    FbxDocument document;
    ARRAY(FbxObject) all; /* in the file's order, after the root, whose properties are the global settings */
    ARRAY(FbxLink) links;
} FbxObjects;

/* Takes the bytes, also on failure. */
bool fbx_read_objects(FbxObjects *objects, Bytes file, Error *error);
void fbx_objects_free(FbxObjects *objects);

/* `subtype` may be NULL for any. */
bool fbx_is(const FbxObject *object, const char *type, const char *subtype);
/* The first of that type, or NULL. */
FbxObject *fbx_child(const FbxObject *parent, const char *type, const char *subtype);
/* The first that is connected to that property, or NULL. */
FbxObject *fbx_property_child(const FbxObject *parent, const char *property);

#define FBX_EACH_LINK(link, object)                                                                                    \
    for (const FbxLink *link = (object)->links; link && link < (object)->links + (object)->link_count; link++)

/* A property's record has its name, two types and its flags before its values. */
enum { FBX_PROPERTY_FLAGS = 3, FBX_PROPERTY_VALUE };

/* The object's own record of a property, or NULL. */
const FbxRecord *fbx_own_property(const FbxObjects *objects, const FbxObject *object, const char *name);
/* These look in the file's defaults too. What is not finite counts as absent, and one number serves as three. */
Point fbx_vector(const FbxObjects *objects, const FbxObject *object, const char *name, double fallback);
double fbx_number(const FbxObjects *objects, const FbxObject *object, const char *name, double fallback);
const char *fbx_string(const FbxObjects *objects, const FbxObject *object, const char *name);

#endif

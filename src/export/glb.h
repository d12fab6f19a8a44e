/* A GLB file while it is built. */
#ifndef EXPORT_GLB_H
#define EXPORT_GLB_H

#include "base/json/values.h"
#include "export/exporter.h"

/* After a failure, which `error` holds, nothing more is added. */
typedef struct {
    Exporter *exporter;
    json_t *root;
    ARRAY(uint8_t) buffer;
    Error *error;
    bool failed;
} Glb;

/* Each takes the value, which may be NULL after memory ran out. */
void glb_set(Glb *glb, json_t *object, const char *key, json_t *value);
/* To the object's array of that name. Gives the value's index. */
u32 glb_append(Glb *glb, json_t *object, const char *key, json_t *value);
/* A member that is an object, made if need be. It is borrowed. */
json_t *glb_member(Glb *glb, json_t *object, const char *key);
/* The same for an extension, which is listed among those that are used. */
json_t *glb_extension(Glb *glb, json_t *object, const char *name);
/* Gives the index of the buffer view. */
u32 glb_add_view(Glb *glb, const void *data, size_t size);

void glb_add_material(Glb *glb, const SceneMaterial *source);

#endif

/* What the files that read and write a project share. */
#ifndef PROJECT_READER_H
#define PROJECT_READER_H

#include "project/sources.h"

typedef struct {
    Draft *draft;
    json_t *project; /* a copy, which is repaired in place */
    const char *name;
} Reader;

/* Of the materials, their variants, the lights, the instances, their assignments and the cameras. */
extern const Field project_list_fields[];
/* Of the sources and the objects, and of a Node in an entry. */
extern const Field project_object_fields[], node_file_fields[];

json_t *source_write(const Document *document, const Source *source, PathStyle style, Error *error);
json_t *object_write(const Document *document, const SceneObject *object);
json_t *node_write(const Node *node, u32 usual_parent);
bool node_read(const json_t *entry, Node *node, Error *error);

bool read_objects(Reader *reader, Error *error);
bool read_lists(Reader *reader, Error *error);
/* Takes `members`, an object, into Document.preserved under `key`. */
bool keep_preserved(Reader *reader, const char *key, json_t *members, Error *error);

#endif

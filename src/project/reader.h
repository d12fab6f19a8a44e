/* What the two files that read a project share. */
#ifndef PROJECT_READER_H
#define PROJECT_READER_H

#include "project/draft.h"

typedef struct {
    Draft *draft;
    json_t *project; /* a copy, which is repaired in place */
    const char *name;
} Reader;

/* Of the materials, their variants, the lights, the instances and the cameras. */
extern const Field project_list_fields[];

bool read_lists(Reader *reader, Error *error);
/* Takes `members`, an object, into Document.preserved under `key`. */
bool keep_preserved(Reader *reader, const char *key, json_t *members, Error *error);

#endif

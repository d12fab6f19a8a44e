/* A hash table from names to indices. */
#ifndef IMPORT_NAMES_H
#define IMPORT_NAMES_H

#include "base/memory.h"
#include "math/lang.h"

typedef struct {
    char *name;
    u32 index;
} NameEntry;

/* Zero is an empty table. Released with names_free. */
typedef struct {
    NameEntry *entries;
    size_t count, capacity;
} Names;

/* NONE if the name is not there. */
u32 names_find(const Names *names, const char *name);
/* Copies the name, or gives it a new index if it is there. */
bool names_set(Names *names, const char *name, u32 index, Error *error);
void names_free(Names *names);

#endif

/* A sorted table that documents share until one of them writes to it. NULL is the empty table. */
#ifndef PROJECT_TABLE_H
#define PROJECT_TABLE_H

#include "base/error.h"
#include "math/lang.h"

typedef struct Table Table;

/* An entry is a struct that starts with its key, a u32. */
typedef struct {
    size_t size;
    void (*retain)(const void *entry), (*release)(const void *entry); /* NULL for plain data */
} EntryKind;

#define PLAIN_ENTRY(Type) ((EntryKind){.size = sizeof(Type)})

Table *table_retain(Table *table);
void table_release(Table *table);

u32 table_count(const Table *table);
size_t table_bytes(const Table *table);
/* In the order of the keys; NULL past the end. */
const void *table_at(const Table *table, u32 position);
const void *table_find(const Table *table, u32 key);
/* Where the key is, or would go. */
u32 table_position(const Table *table, u32 key);
/* The lowest key, from `lowest` up, that lies above every key in the table. */
u32 table_next_key(const Table *table, u32 lowest);

/* Each changes only the caller's reference, and leaves it as it was on failure. `entry` is copied and retained, and
 * must not point into the table. */
bool table_put(Table **table, EntryKind kind, const void *entry, Error *error);
bool table_remove(Table **table, u32 key, Error *error);
bool table_remove_range(Table **table, u32 first, u32 count, Error *error);

#define TABLE_EACH(Type, entry, table)                                                                                 \
    for (const Type *entry = table_at(table, 0), *entry##_end = entry ? entry + table_count(table) : NULL;             \
         entry != entry##_end; entry++)

#endif

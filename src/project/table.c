#include "project/table.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

struct Table {
    atomic_uint references;
    u32 count, capacity;
    EntryKind kind;
    alignas(16) char entries[];
};

static char *entry_at(const Table *table, u32 position) { return (char *)table->entries + position * table->kind.size; }
static u32 key_at(const Table *table, u32 position) { return *(const u32 *)entry_at(table, position); }

Table *table_retain(Table *table) {
    if (table) table->references++;
    return table;
}

void table_release(Table *table) {
    if (!table || --table->references) return;
    for (u32 i = 0; table->kind.release && i < table->count; i++) table->kind.release(entry_at(table, i));
    free(table);
}

u32 table_count(const Table *table) { return table ? table->count : 0; }

size_t table_bytes(const Table *table) { return table ? table->capacity * table->kind.size : 0; }

const void *table_at(const Table *table, u32 position) {
    return position < table_count(table) ? entry_at(table, position) : NULL;
}

u32 table_position(const Table *table, u32 key) {
    u32 low = 0, high = table_count(table);
    while (low < high) {
        u32 middle = low + (high - low) / 2;
        if (key_at(table, middle) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const void *table_find(const Table *table, u32 key) {
    const u32 *entry = table_at(table, table_position(table, key));
    return entry && *entry == key ? entry : NULL;
}

u32 table_next_key(const Table *table, u32 lowest) {
    return table_count(table) ? max(lowest, key_at(table, table->count - 1) + 1) : lowest;
}

/* Copies a shared table on write, and makes space for one more entry. */
static Table *make_writable(Table **reference, EntryKind kind, Error *error) {
    Table *old = *reference;
    bool own = old && old->references == 1;
    if (own && old->count < old->capacity) return old;
    u32 count = table_count(old), capacity = own ? 2 * count + 1 : count + 1;
    Table *table = memory_allocate(1, sizeof(Table) + capacity * kind.size, error);
    if (!table) return NULL;
    atomic_init(&table->references, 1);
    table->count = count;
    table->capacity = capacity;
    table->kind = kind;
    if (old) memcpy(table->entries, old->entries, count * kind.size);
    for (u32 i = 0; kind.retain && i < count; i++) kind.retain(entry_at(table, i));
    table_release(old);
    return *reference = table;
}

bool table_put(Table **reference, EntryKind kind, const void *entry, Error *error) {
    Table *table = make_writable(reference, kind, error);
    if (!table) return false;
    u32 key = *(const u32 *)entry, position = table_position(table, key);
    char *place = entry_at(table, position);
    if (kind.retain) kind.retain(entry);
    if (!table_find(table, key)) {
        memmove(place + kind.size, place, (table->count++ - position) * kind.size);
    } else if (kind.release) {
        kind.release(place);
    }
    memcpy(place, entry, kind.size);
    return true;
}

static bool remove_at(Table **reference, u32 first, u32 end, Error *error) {
    if (first == end) return true;
    Table *table = make_writable(reference, (*reference)->kind, error);
    if (!table) return false;
    for (u32 i = first; table->kind.release && i < end; i++) table->kind.release(entry_at(table, i));
    memmove(entry_at(table, first), entry_at(table, end), (table->count - end) * table->kind.size);
    table->count -= end - first;
    return true;
}

bool table_remove(Table **reference, u32 key, Error *error) {
    u32 position = table_position(*reference, key);
    return remove_at(reference, position, position + (table_find(*reference, key) != NULL), error);
}

bool table_remove_range(Table **reference, u32 first, u32 count, Error *error) {
    return remove_at(reference, table_position(*reference, first), table_position(*reference, first + count), error);
}

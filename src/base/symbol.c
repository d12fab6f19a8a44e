#include "base/symbol.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

/* A hash table with open addressing, whose entries are only ever set once. A symbol is its entry's index. */
enum { ENTRY_COUNT = 1 << 16, PROBE_LIMIT = 256 };
static _Atomic(char *) entries[ENTRY_COUNT];

/* The entry that holds the text, else the empty one that would; 0 if the table is too full. */
static uint32_t find_entry(const char *text) {
    uint64_t hash = hash_text(0, text);
    for (uint32_t i = 0; *text && i < PROBE_LIMIT; i++) {
        uint32_t index = 1 + (uint32_t)((hash % ENTRY_COUNT + i) % (ENTRY_COUNT - 1));
        const char *held = entries[index];
        if (!held || strcmp(held, text) == 0) return index;
    }
    return 0;
}

bool symbol_create(const char *text, uint32_t *symbol, Error *error) {
    while (*text && !symbol_find(text)) {
        uint32_t index = find_entry(text);
        if (!index) return FAIL(error, ERROR_LIMIT, "This process has been given too many different names.");
        char *copy = text_copy(text, error), *empty = NULL;
        if (!copy) return false;
        if (!atomic_compare_exchange_strong(&entries[index], &empty, copy)) free(copy);
    }
    *symbol = symbol_find(text);
    return true;
}

uint32_t symbol_find(const char *text) {
    uint32_t index = find_entry(text);
    return strcmp(symbol_text(index), text) == 0 ? index : 0;
}

const char *symbol_text(uint32_t symbol) {
    const char *text = entries[symbol % ENTRY_COUNT];
    return text ? text : "";
}

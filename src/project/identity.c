#include "project/identity.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What an entity can be looked up by. The last TRAIT_COUNT each leave out one trait. */
enum { KEY_NAME, KEY_SOURCE_ID, KEY_LASTING_NAME, KEY_WHOLE, KEY_NEAR, KEY_COUNT = KEY_NEAR + TRAIT_COUNT };

const EntityList material_list = {ENTITY_MATERIAL, "name", "index"},
                 variant_list = {ENTITY_MATERIAL, "materialName", "materialIndex"},
                 light_list = {ENTITY_LIGHT, "name", "index"}, instance_list = {ENTITY_INSTANCE, "name", "index"};

const Field identity_fields[] = {
    PARAM_INDEX("namesakes", "How many things had its name, itself included."),
    PARAM_INDEX("twins", "How many had all its traits too, if more than one."),
    PARAM_TEXT("keys", "The whole key, and the near ones that no other thing had."),
    {},
};

typedef struct {
    uint64_t at[KEY_COUNT]; /* 0 for none */
} Keys;

typedef struct {
    uint64_t key;
    u32 count, first; /* the entities that have it */
} Tally;

/* A hash table of just the keys that the entries ask for, so that a huge scene takes no memory here. */
typedef struct {
    const Scene *scene;
    EntityKind kind;
    Traits *traits; /* NULL where only names are asked for */
    Tally *tallies;
    size_t capacity;
} KeyIndex;

static Keys name_keys(const char *name, const char *source_id) {
    Keys keys = {{[KEY_NAME] = hash_number(name_hash(name), KEY_NAME),
                  [KEY_LASTING_NAME] = hash_number(lasting_name_hash(name), KEY_LASTING_NAME)}};
    if (*source_id) keys.at[KEY_SOURCE_ID] = hash_number(name_hash(source_id), KEY_SOURCE_ID);
    return keys;
}

static Keys entity_keys(const KeyIndex *lookup, u32 index) {
    Keys keys = name_keys(entity_name(lookup->scene, lookup->kind, index),
                          lookup->kind == ENTITY_MATERIAL ? lookup->scene->materials.at[index].source_id : "");
    for (int key = KEY_WHOLE; lookup->traits && key < KEY_COUNT; key++) {
        keys.at[key] = hash_number(keys.at[KEY_LASTING_NAME], (uint64_t)(key - KEY_WHOLE));
        for (int trait = 0; trait < TRAIT_COUNT; trait++)
            if (key != KEY_NEAR + trait) keys.at[key] = hash_number(keys.at[key], lookup->traits[index].of[trait]);
    }
    return keys;
}

static Keys entry_keys(const EntityList *list, const json_t *entry) {
    Keys keys = name_keys(json_text_or(entry, list->name_key, ""), json_text_or(entry, "sourceMaterialId", ""));
    char *text = (char *)json_text_or(json_object_get(entry, "identity"), "keys", "");
    for (int key = KEY_WHOLE; key < KEY_COUNT; key++) keys.at[key] = strtoull(text, &text, 16);
    return keys;
}

static bool key_index_start(KeyIndex *lookup, const Scene *scene, EntityKind kind, size_t entry_count, bool with_traits,
                            Error *error) {
    *lookup = (KeyIndex){scene, kind, .capacity = (size_t)2 * KEY_COUNT * entry_count + 1};
    if (with_traits) lookup->traits = traits_find(scene, kind, error);
    return (lookup->traits || !with_traits) && ALLOCATE(lookup->tallies, lookup->capacity, error);
}

static void key_index_free(KeyIndex *lookup) {
    free(lookup->traits);
    free(lookup->tallies);
}

/* An empty one, if the key was not asked for. */
static Tally *tally_of(const KeyIndex *lookup, uint64_t key) {
    size_t place = hash_number(0, key) % lookup->capacity;
    while (lookup->tallies[place].key && lookup->tallies[place].key != key) place = (place + 1) % lookup->capacity;
    return &lookup->tallies[place];
}

static void key_index_ask(KeyIndex *lookup, Keys keys) {
    for (int key = 0; key < KEY_COUNT; key++) tally_of(lookup, keys.at[key])->key = keys.at[key];
}

static void key_index_count(KeyIndex *lookup) {
    for (u32 i = 0, count = entity_count(lookup->scene, lookup->kind); i < count; i++) {
        Keys keys = entity_keys(lookup, i);
        for (int key = 0; key < KEY_COUNT; key++) {
            Tally *tally = tally_of(lookup, keys.at[key]);
            if (tally->key && tally->count++ == 0) tally->first = i;
        }
    }
}

static u32 entry_index(const KeyIndex *lookup, const EntityList *list, const json_t *entry) {
    double index = json_number_or(entry, list->index_key, NONE);
    return index < entity_count(lookup->scene, lookup->kind) && !json_flag_or(entry, "added", false) ? u32(index)
                                                                                                     : NONE;
}

static json_t *describe(const KeyIndex *lookup, Keys keys) {
    char text[KEY_COUNT * 17] = "";
    for (int key = KEY_WHOLE; key < KEY_COUNT; key++)
        if (key == KEY_WHOLE || tally_of(lookup, keys.at[key])->count == 1)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%" PRIx64, *text ? " " : "", keys.at[key]);
    json_t *identity =
        json_pack("{s:i, s:s}", "namesakes", tally_of(lookup, keys.at[KEY_LASTING_NAME])->count, "keys", text);
    u32 twins = tally_of(lookup, keys.at[KEY_WHOLE])->count;
    return twins > 1 ? json_with(identity, "twins", json_integer(twins)) : identity;
}

bool identities_write(const Scene *scene, const EntityList *list, json_t *entries, Error *error) {
    size_t count = json_array_size(entries);
    if (!count) return true;
    KeyIndex lookup;
    bool ok = key_index_start(&lookup, scene, list->kind, count, true, error);
    for (size_t i = 0; ok && i < count; i++) {
        u32 index = entry_index(&lookup, list, json_array_get(entries, i));
        if (index != NONE) key_index_ask(&lookup, entity_keys(&lookup, index));
    }
    if (ok) key_index_count(&lookup);
    for (size_t i = 0; ok && i < count; i++) {
        json_t *entry = json_array_get(entries, i);
        u32 index = entry_index(&lookup, list, entry);
        ok = index == NONE ||
             json_object_set_new(entry, "identity", describe(&lookup, entity_keys(&lookup, index))) == 0 ||
             json_checked(NULL, error);
    }
    key_index_free(&lookup);
    return ok;
}

static bool has_key(const KeyIndex *lookup, u32 index, const Keys *keys, int key) {
    return index != NONE && entity_keys(lookup, index).at[key] == keys->at[key];
}

/* The entity that has the key: `hint` if that is one of them, else the only one, or with `any` the first. */
static u32 find_by_key(const KeyIndex *lookup, const Keys *keys, int key, u32 hint, bool any) {
    const Tally *tally = tally_of(lookup, keys->at[key]);
    if (!tally->count) return NONE;
    return has_key(lookup, hint, keys, key) ? hint : tally->count == 1 || any ? tally->first : NONE;
}

static u32 match_by_identity(const KeyIndex *lookup, const Keys *keys, const json_t *identity, u32 index) {
    const Tally *namesakes = tally_of(lookup, keys->at[KEY_LASTING_NAME]),
                *same = tally_of(lookup, keys->at[KEY_WHOLE]);
    double old_namesakes = json_number_or(identity, "namesakes", 1), old_twins = json_number_or(identity, "twins", 1);
    if (namesakes->count == 1 && old_namesakes == 1) return namesakes->first;
    if (same->count) return same->count == old_twins ? find_by_key(lookup, keys, KEY_WHOLE, index, false) : NONE;
    if (namesakes->count < old_namesakes) return NONE; /* it may be the one that is gone */
    u32 found = NONE;
    for (int key = KEY_NEAR; key < KEY_COUNT; key++) {
        const Tally *near = tally_of(lookup, keys->at[key]);
        if (near->count > 1 || (near->count && found != NONE && found != near->first)) return NONE;
        if (near->count) found = near->first;
    }
    return found;
}

/* For an entry that a person wrote, or a version that knew no identities. */
static u32 match_by_name(const KeyIndex *lookup, const Keys *keys, bool is_named, u32 index, bool by_source_id) {
    u32 by_id = find_by_key(lookup, keys, KEY_SOURCE_ID, index, true), hint = by_id != NONE ? by_id : index;
    if (!is_named || (by_source_id && by_id != NONE)) return hint;
    u32 by_name = find_by_key(lookup, keys, KEY_NAME, hint, false);
    return by_name == NONE && by_source_id ? index : by_name;
}

Match *identities_match(const Scene *scene, const EntityList *list, const json_t *entries, bool by_source_id,
                        Error *error) {
    size_t count = json_array_size(entries);
    bool with_traits = false;
    for (size_t i = 0; i < count; i++) with_traits |= json_object_get(json_array_get(entries, i), "identity") != NULL;
    KeyIndex lookup;
    Match *matches = NULL;
    if (key_index_start(&lookup, scene, list->kind, count, with_traits, error) && ALLOCATE(matches, count, error) &&
        count) {
        for (size_t i = 0; i < count; i++) key_index_ask(&lookup, entry_keys(list, json_array_get(entries, i)));
        key_index_count(&lookup);
    }
    for (size_t i = 0; matches && i < count; i++) {
        const json_t *entry = json_array_get(entries, i), *identity = json_object_get(entry, "identity");
        Keys keys = entry_keys(list, entry);
        u32 index = entry_index(&lookup, list, entry);
        matches[i].namesakes = tally_of(&lookup, keys.at[identity ? KEY_LASTING_NAME : KEY_NAME])->count;
        matches[i].index =
            json_flag_or(entry, "added", false) ? NONE
            : identity ? match_by_identity(&lookup, &keys, identity, index)
                       : match_by_name(&lookup, &keys, *json_text_or(entry, list->name_key, ""), index, by_source_id);
    }
    key_index_free(&lookup);
    return matches;
}

#include "project/entries.h"

const Field material_reference_fields[] = {
    PARAM_INDEX("source", ""), PARAM_TEXT("name", ""), PARAM_INDEX("index", ""), {}};

json_t *entry_names(const Document *document, const EntityList *list, u32 index) {
    json_t *names =
        json_pack("{s:o}", list->name_key, json_text(entity_name(document->asset->scene, list->kind, index)));
    if (list->kind == ENTITY_MATERIAL) {
        Source source = document_material_source(document, index);
        if (source.id != MAIN_ID) names = json_with(names, "source", json_integer(source.id));
        index -= source.first_material;
    } else if (list->kind == ENTITY_INSTANCE) {
        const SceneObject *owner = document_instance_owner(document, index);
        if (owner->id != MAIN_ID) names = json_with(names, "object", json_integer(owner->id));
        index = owner->part == NONE ? index - owner->first_instance : owner->part;
    }
    return json_with(names, list->index_key, json_integer(index));
}

static const SceneObject *object_of_entry(const Document *document, const json_t *entry) {
    return document_object(document, u32(json_number_or(entry, "object", MAIN_ID)));
}

static u32 source_of_entry(const Document *document, const EntityList *list, const json_t *entry) {
    if (list->kind == ENTITY_LIGHT) return MAIN_ID;
    if (list->kind == ENTITY_MATERIAL) return u32(json_number_or(entry, "source", MAIN_ID));
    return object_of_entry(document, entry) ? object_of_entry(document, entry)->source : NONE;
}

/* From an index within the entry's source. */
static u32 assembled_index(const Document *document, const EntityList *list, const json_t *entry, u32 index) {
    if (index == NONE || list->kind == ENTITY_LIGHT) return index;
    if (list->kind == ENTITY_MATERIAL)
        return document_source(document, source_of_entry(document, list, entry)).first_material + index;
    const SceneObject *object = object_of_entry(document, entry);
    return object->part == NONE    ? object->first_instance + index
           : object->part == index ? object->first_instance
                                   : NONE;
}

typedef struct {
    u32 source, position;
} Member;

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    if (a->source != b->source) return a->source < b->source ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

/* The entries of one source. Each of `members` gives one's position in the whole list. */
typedef bool SourceVisitor(void *context, const Scene *scene, json_t *entries, const Member *members, Error *error);

static bool visit_sources(const Document *document, const EntityList *list, const json_t *entries, SourceVisitor *visit,
                          void *context, Error *error) {
    size_t count = json_array_size(entries);
    Member *members;
    if (!ALLOCATE(members, count, error)) return false;
    for (u32 i = 0; i < count; i++)
        members[i] = (Member){source_of_entry(document, list, json_array_get(entries, i)), i};
    qsort(members, count, sizeof *members, compare_members);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        json_t *run = json_array();
        for (; end < count && members[end].source == members[first].source; end++)
            run = json_plus(run, json_incref(json_array_get(entries, members[end].position)));
        const SceneAsset *asset = document_source(document, members[first].source).asset;
        ok = json_checked(run, error) && (!asset || visit(context, asset->scene, run, members + first, error));
        json_decref(run);
    }
    free(members);
    return ok;
}

static bool identify(void *context, const Scene *scene, json_t *entries, const Member *, Error *error) {
    return identities_write(scene, context, entries, error);
}

bool entries_identify(const Document *document, const EntityList *list, json_t *entries, Error *error) {
    return visit_sources(document, list, entries, identify, (void *)list, error);
}

typedef struct {
    const Document *document;
    const EntityList *list;
    bool by_source_id;
    Match *matches;
} Matching;

static bool match(void *context, const Scene *scene, json_t *entries, const Member *members, Error *error) {
    const Matching *work = context;
    Match *found = identities_match(scene, work->list, entries, work->by_source_id, error);
    if (!found) return false;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        found[i].index = assembled_index(work->document, work->list, json_array_get(entries, i), found[i].index);
        work->matches[members[i].position] = found[i];
    }
    free(found);
    return true;
}

Match *entries_match(const Document *document, const EntityList *list, const json_t *entries, bool by_source_id,
                     Error *error) {
    Matching work = {document, list, by_source_id, NULL};
    if (!ALLOCATE(work.matches, json_array_size(entries), error)) return NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) work.matches[i].index = NONE;
    if (visit_sources(document, list, entries, match, &work, error)) return work.matches;
    free(work.matches);
    return NULL;
}

u32 entity_of_reference(const Scene *scene, EntityKind kind, const json_t *reference) {
    const char *name = json_text_or(reference, "name", NULL);
    u32 hint = u32(json_number_or(reference, "index", NONE)), count = entity_count(scene, kind);
    for (u32 i = 0; i <= count; i++) {
        u32 index = i ? i - 1 : hint;
        const char *held = index < count ? entity_name(scene, kind, index) : NULL;
        if (index < count && (name ? json_text_matches(held ? held : "", name) : index == hint)) return index;
    }
    return NONE;
}

u32 material_of_reference(const Document *document, const json_t *reference) {
    Source source = document_source(document, u32(json_number_or(reference, "source", MAIN_ID)));
    u32 index = source.asset ? entity_of_reference(source.asset->scene, ENTITY_MATERIAL, reference) : NONE;
    return index == NONE ? NONE : source.first_material + index;
}

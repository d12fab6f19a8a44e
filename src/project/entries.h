/* How a project's entries name materials, instances and lights. An index counts within one file, which the entry's
 * "source" names for a material and its "object" for an instance; with neither, that is the scene that was opened. So
 * one model may be exported again, and the edits of the others stay as they are. */
#ifndef PROJECT_ENTRIES_H
#define PROJECT_ENTRIES_H

#include "project/identity.h"
#include "project/sources.h"

/* The keys that name the entity with this index in the assembled scene. */
json_t *entry_names(const Document *document, const EntityList *list, u32 index);
/* identities_write, for entries of any source. */
bool entries_identify(const Document *document, const EntityList *list, json_t *entries, Error *error);
/* identities_match likewise, with indices of the assembled scene. */
Match *entries_match(const Document *document, const EntityList *list, const json_t *entries, bool by_source_id,
                     Error *error);

/* The keys with which one entry refers to a material: those of entry_names. */
extern const Field material_reference_fields[];
/* By "name", with "index" to choose among namesakes. Each gives NONE if nothing fits. */
u32 entity_of_reference(const Scene *scene, EntityKind kind, const json_t *reference);
u32 material_of_reference(const Document *document, const json_t *reference);

#endif

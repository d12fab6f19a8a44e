/* Which material, instance or light an entry of a project means, after the scene may have been exported again.
 *
 * A name that one entity alone had, and has, decides. Among namesakes, and entities with no name, the entry's
 * "identity" does: it holds a key made of all the entity's traits, and one for each way of leaving a trait out. So an
 * entity is found again if it is unchanged, or if just one of its look, shape, place and related names has changed and
 * no other entity comes as near. Otherwise the entry fits nothing, which is better than fitting the wrong entity.
 *
 * Both functions take whole lists, and their time grows with the list plus the scene. */
#ifndef PROJECT_IDENTITY_H
#define PROJECT_IDENTITY_H

#include "base/json/fields.h"
#include "project/traits.h"

/* A list of entries, and the keys under which they name their entities. An entry that is "added" names none. */
typedef struct {
    EntityKind kind;
    const char *name_key, *index_key;
} EntityList;

extern const EntityList material_list, variant_list, light_list, instance_list;
extern const Field identity_fields[];

/* Gives each entry the identity of the entity at its index. */
bool identities_write(const Scene *scene, const EntityList *list, json_t *entries, Error *error);

typedef struct {
    u32 index;     /* NONE if nothing fits for sure */
    u32 namesakes; /* entities that have the entry's name */
} Match;

/* One for each checked entry, or NULL. Released with free(). `by_source_id` makes
 * "sourceMaterialId" count first, then the name, and then the index. */
Match *identities_match(const Scene *scene, const EntityList *list, const json_t *entries, bool by_source_id,
                        Error *error);

#endif

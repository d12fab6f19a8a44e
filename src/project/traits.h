/* The traits that identify a scene's entities (materials, instances and lights) apart from their names and their order.
 */
#ifndef PROJECT_TRAITS_H
#define PROJECT_TRAITS_H

#include "scene/scene.h"

typedef enum { ENTITY_MATERIAL, ENTITY_INSTANCE, ENTITY_LIGHT } EntityKind;

/* Of a material, the last three are those of the instances that use it. */
enum { TRAIT_LOOK, TRAIT_SHAPE, TRAIT_PLACE, TRAIT_RELATED_NAMES, TRAIT_COUNT };

/* Hashes. Projects store keys that are made of them, so what goes into each must stay as it is. */
typedef struct {
    uint64_t of[TRAIT_COUNT];
} Traits;

u32 entity_count(const Scene *scene, EntityKind kind);
/* May give NULL. */
const char *entity_name(const Scene *scene, EntityKind kind, u32 index);
/* Of a name as a project file holds it. */
uint64_t name_hash(const char *name);
/* The same, but a name that an importer has made of a position, such as "Material 3", counts as none. */
uint64_t lasting_name_hash(const char *name);
/* Those of every entity of that kind, or NULL. Released with free(). */
Traits *traits_find(const Scene *scene, EntityKind kind, Error *error);

#endif

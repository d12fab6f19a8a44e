/* What a scene's materials, instances and lights are known by, apart from their names and their order. */
#ifndef PROJECT_TRAITS_H
#define PROJECT_TRAITS_H

#include "scene/scene.h"

typedef enum { THING_MATERIAL, THING_INSTANCE, THING_LIGHT } ThingKind;

/* Of a material, the last three are those of the instances that use it. */
enum { TRAIT_LOOK, TRAIT_SHAPE, TRAIT_PLACE, TRAIT_RELATED_NAMES, TRAIT_COUNT };

/* Hashes. Projects store keys that are made of them, so what goes into each must stay as it is. */
typedef struct {
    uint64_t of[TRAIT_COUNT];
} Traits;

u32 thing_count(const Scene *scene, ThingKind kind);
/* May give NULL. */
const char *thing_name(const Scene *scene, ThingKind kind, u32 index);
/* Of a name as a project file holds it. */
uint64_t name_hash(const char *name);
/* The same, but a name that an importer has made of a position, such as "Material 3", counts as none. */
uint64_t lasting_name_hash(const char *name);
/* Those of every thing of that kind, or NULL. Released with free(). */
Traits *traits_find(const Scene *scene, ThingKind kind, Error *error);

#endif

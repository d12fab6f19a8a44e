/* Turning "this lies on that" into heights. */
#ifndef RENDER_UPLOAD_COPLANAR_STACK_H
#define RENDER_UPLOAD_COPLANAR_STACK_H

#include "base/memory.h"
#include "math/lang.h"

/* The order of all layers from the bottom up, compared word by word. No two layers have the same. */
typedef struct {
    u32 words[3];
} Rank;

typedef struct {
    f32 height; /* along the layer's normal, in its mesh's units */
    u32 steps;  /* how many layers it has climbed */
} Level;

/* One layer must be a step above another of lower rank. */
typedef struct {
    vec3 normal; /* in the world */
    Rank rank;   /* of the upper layer */
    u32 upper_placement, lower_placement;
    u32 upper_patch, lower_patch;
    Level *level;
    const Level *base; /* the lower layer's; NULL if it faces the other way */
    f32 base_scale;    /* from the lower layer's units to the upper one's */
    f32 world_scale;   /* from the world's units to the upper layer's */
    f32 step;          /* in the upper layer's units */
} Contact;

typedef ARRAY(Contact) Contacts;

int rank_compare(const Rank *a, const Rank *b);
/* Merges it with a recent contact of the same two layers, if there is one. */
bool contacts_add(Contacts *contacts, Contact contact, Error *error);
/* Sorts them by rank, and sets every level. */
void contacts_stack(Contacts *contacts);

#endif

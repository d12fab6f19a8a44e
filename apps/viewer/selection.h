/* What is selected, and what follows from that. */
#ifndef VIEWER_SELECTION_H
#define VIEWER_SELECTION_H

#include "project/objects.h"
#include "viewer/picture/outline.h"

typedef enum {
    /* There is one of each of these. */
    SELECT_SCENE,
    SELECT_CAMERA,
    SELECT_ENVIRONMENT,
    SELECT_STUDIO,
    SELECT_IMAGE,
    /* Only these two can be selected together. */
    SELECT_NODE,
    SELECT_LIGHT,
    SELECT_MATERIAL,
    SELECT_VIEW, /* one of the scene's cameras, or a saved one */
} SelectableKind;

typedef struct {
    SelectableKind kind;
    u32 index, part; /* `part` is for a node, and else 0 */
} Selectable;

/* Zero is empty. Released with selection_free. */
typedef struct {
    ARRAY(Selectable) items;    /* the inspector shows the last */
    IndexList materials; /* of that one, if it is a node */
    uint64_t key;        /* of the items and the document that `materials` was made for */
} Selection;

static inline Selectable selectable_of_node(NodeId id) { return (Selectable){SELECT_NODE, id.object, id.part}; }
static inline NodeId selectable_node(Selectable item) { return (NodeId){item.index, item.part}; }
static inline bool selectables_match(Selectable a, Selectable b) {
    return a.kind == b.kind && a.index == b.index && a.part == b.part;
}

bool selection_has(const Selection *selection, Selectable item);
/* The scene, if nothing is selected. */
Selectable selection_active(const Selection *selection);
u32 selection_count(const Selection *selection, SelectableKind kind);
/* With `extends`, adds it or takes it away; a node then replaces those above and below it. */
void selection_choose(Selection *selection, const Document *document, Selectable item, bool extends);
/* Drops what is gone. Says whether the selection or the scene has changed, and then gives the instances to outline. */
bool selection_update(Selection *selection, const Document *document, IndexList *outlined);
void selection_free(Selection *selection);

/* A list of ids, for an action. */
json_t *selection_nodes_json(const Selection *selection);
/* The mean of the nodes' pivots and the lights' places. False if it has neither. */
bool selection_pivot(const Selection *selection, const Document *document, Bounds scene, vec3 *pivot);

/* In world space. A directional light stands outside the scene's bounds, on the side that it shines from. */
SceneLight light_in_world(const Document *document, u32 index, Bounds scene);
const char *light_name(const Document *document, u32 index);

#endif

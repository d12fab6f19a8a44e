/* Changing a draft's hierarchy. */
#ifndef PROJECT_ARRANGE_H
#define PROJECT_ARRANGE_H

#include "project/objects.h"
#include "project/sources.h"

typedef ARRAY(NodeId) NodeList;

/* The nodes of a checked list of ids, each once, without those that lie inside another. Released with ARRAY_FREE. */
bool document_find_nodes(const Document *document, const json_t *ids, NodeList *nodes, Error *error);
/* Whether such a list has this object, or one above it. */
bool document_lies_within(const Document *document, u32 object, NodeList sorted);
/* Of a checked id: an object, or NONE for the empty text. */
bool document_find_parent(const Document *document, const json_t *id, u32 *parent, Error *error);
/* `wanted`, or with a number after it if the catalog already has that name. */
void unique_name(const Document *document, Catalog catalog, const char *wanted, char name[NAME_LIMIT + 1]);

/* Gives the object, whose id lies above the others', its range of instances. The draft must then be assembled. */
bool draft_add_object(Draft *draft, SceneObject object, Error *error);
bool draft_set_node(Draft *draft, NodeId id, Node node, Error *error);
/* Applies a map in world space. */
bool draft_move_node(Draft *draft, NodeId id, Transform change, Error *error);
/* The node stays where it is. The hierarchy must then be checked. */
bool draft_set_parent(Draft *draft, NodeId id, u32 parent, Error *error);

/* Each takes what hangs from the nodes too, and assembles the draft. */
bool draft_delete_nodes(Draft *draft, NodeList nodes, Error *error);
/* Replaces each node in the list by its copy, which shares its materials. */
bool draft_duplicate_nodes(Draft *draft, NodeList nodes, Error *error);

#endif

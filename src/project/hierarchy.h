/* The hierarchy of a document: objects, which are groups, models and shapes, and the parts of the models, which are
 * their instances. A part hangs from its model until it is given another parent. */
#ifndef PROJECT_HIERARCHY_H
#define PROJECT_HIERARCHY_H

#include "project/document.h"

enum { OBJECT_LIMIT = 1 << 16, HIERARCHY_DEPTH_LIMIT = 256 };

/* Written as the object's id, or as "OBJECT/PART". */
typedef struct {
    u32 object;
    u32 part; /* counted within the object; NONE for the object itself */
} NodeId;

static inline NodeId node_of_object(u32 id) { return (NodeId){id, NONE}; }
json_t *node_id_json(NodeId id);

/* Of Node: what can be edited, and the frame. */
extern const Field node_fields[], node_frame_fields[];
extern const Choice object_kind_choices[];

Node node_under(u32 parent);
/* Its scale, rotation and translation. */
Transform node_transform(const Node *node, vec3 pivot);
/* Sets those three to the nearest that gives this map, and keeps any shear in the frame. */
void node_set_transform(Node *node, vec3 pivot, Transform transform);

/* As many whole UTF-8 characters of the first `length` bytes as fit. */
void name_copy(char name[NAME_LIMIT + 1], const char *text, size_t length);
/* A model of all the asset's instances, with the id and the source of the main scene. */
SceneObject object_of_asset(const SceneAsset *asset, const char *name);
/* Each gives NULL if there is none. */
const SceneObject *document_object(const Document *document, u32 id);
const SceneObject *document_instance_owner(const Document *document, u32 instance);

/* A shape, or the copy of one part, is its own node. */
NodeId document_node_of_instance(const Document *document, u32 instance);
u32 document_instance_of_node(const Document *document, NodeId id);
bool document_has_node(const Document *document, NodeId id);
/* False for what has been deleted. */
bool document_has_instance(const Document *document, u32 instance);
/* By a checked id, or by a name that only one object, or else only one part, has. */
bool document_find_node(const Document *document, const json_t *id, NodeId *found, Error *error);

/* These take nodes that exist. */
InstanceEdit document_instance_edit(const Document *document, u32 index);
Node document_node(const Document *document, NodeId id);
const char *document_node_name(const Document *document, NodeId id);
/* Also true for the node itself. */
bool document_node_contains(const Document *document, NodeId ancestor, NodeId id);
/* The point that node_transform acts about, in the node's own space. */
vec3 document_node_origin(const Document *document, NodeId id);
/* Where it is taken hold of, in the world: an object's pivot, or the middle of a part. */
vec3 document_node_pivot(const Document *document, NodeId id);

/* Where an object puts what hangs from it. */
typedef struct {
    Transform to_world;
    bool visible; /* it and all above it */
    bool edited;  /* it, or one above it, is moved or hidden */
} ObjectPose;

/* NONE gives the world's. */
ObjectPose document_object_pose(const Document *document, u32 id);

/* Places instances one after another, and remembers the last parent. Starts as {document}. */
typedef struct {
    const Document *document;
    bool has_parent;
    u32 parent;
    ObjectPose pose;
} InstancePlacer;

/* `posed` is where its model has the instance. One that is hidden or deleted gets a singular map. */
ObjectPose place_instance(InstancePlacer *placer, u32 instance, Transform posed);

/* Each of these is of what is shown, edited, in the rest pose and without the ground. */

/* Of the instances that use a material, or of all for NONE. It reads only boxes, so it is loose round what is turned.
 */
Bounds document_bounds(const Document *document, u32 material);
/* Tight. An object of NONE stands for the whole scene. */
Bounds document_node_bounds(const Document *document, NodeId id);
/* Visits the vertices of a node, in world space; of a mesh that deforms, the corners of its box. */
void document_visit_vertices(const Document *document, NodeId id, void (*visit)(void *context, vec3 point),
                             void *context);

/* Fails on a parent that is missing, on a cycle, and past HIERARCHY_DEPTH_LIMIT. */
bool hierarchy_check(const Document *document, Error *error);

#endif

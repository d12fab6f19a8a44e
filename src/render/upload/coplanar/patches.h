/* A mesh cut into patches: sets of triangles of one part that are joined by shared vertices. A patch is taken not to
 * overlap itself, which spares the search nearly all tests of neighbouring triangles. */
#ifndef RENDER_UPLOAD_COPLANAR_PATCHES_H
#define RENDER_UPLOAD_COPLANAR_PATCHES_H

#include "render/upload/coplanar/box_tree.h"
#include "render/upload/coplanar/stack.h"
#include "scene/scene.h"

#include <stdatomic.h>

typedef struct {
    u32 part;
    f32 area;
    Level level; /* of those of its triangles that are lifted */
} Patch;

/* Zero is an empty one. Released with patches_free. A vertex of the mesh that several parts use, or a triangle and
 * its twin on the same three vertices, is copied so that each can move alone. */
typedef struct {
    const Mesh *mesh;
    uint32_t (*triangles)[3]; /* the mesh's, renumbered to use the copies */
    ARRAY(u32) originals; /* of the copies, which are numbered after the mesh's vertices */
    u32 *vertex_patches; /* NONE for an unused vertex */
    ARRAY(Patch) patches;
    f32 *part_areas;
    BoxNode *tree; /* of runs of triangles, labelled by patch */
    u32 leaf_count;
    atomic_bool *lifted; /* for each triangle, whether it moves with its patch */
} Patches;

enum { LEAF_TRIANGLE_LIMIT = 8 };

/* The mesh has at least one triangle. */
bool patches_create(Patches *patches, const Mesh *mesh, Error *error);
void patches_free(Patches *patches);

static inline u32 triangle_patch(const Patches *patches, u32 triangle) {
    return patches->vertex_patches[patches->triangles[triangle][0]];
}

static inline vec3 corner_position(const Mesh *mesh, u32 triangle, u32 corner) {
    return vec3_load(mesh->positions[mesh->triangles[triangle][corner]]);
}

/* Its length is twice the area. */
static inline vec3 face_normal(const Mesh *mesh, u32 triangle) {
    vec3 origin = corner_position(mesh, triangle, 0);
    return cross(corner_position(mesh, triangle, 1) - origin, corner_position(mesh, triangle, 2) - origin);
}

#endif

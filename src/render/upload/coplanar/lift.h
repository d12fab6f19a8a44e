/* Moving some of a mesh's triangles along their normals without tearing it. */
#ifndef RENDER_UPLOAD_COPLANAR_LIFT_H
#define RENDER_UPLOAD_COPLANAR_LIFT_H

#include "render/upload/coplanar/patches.h"

/* Zero leaves a mesh as it is. Released with lift_free. */
typedef struct {
    uint32_t (*triangles)[3]; /* in place of the mesh's */
    u32 *originals;           /* of the vertices that are added after the mesh's own */
    u32 copy_count;
    f32 *heights;    /* for each triangle, in the mesh's units */
    u32 *leaders;    /* for each vertex, the one with which it moves */
    vec3 *offsets;   /* of the leaders */
    f32 *clearances; /* for each part, Part.clearance; NULL if all are 0 */
} MeshLift;

/* Two patches of one mesh that overlap, and so must part even where their vertices coincide. */
typedef struct {
    u32 low, high; /* their numbers, in order */
} PatchPair;

/* Takes what it needs from `patches`, and sorts `overlapping`. Stays zero if no triangle is lifted. */
bool lift_create(MeshLift *lift, Patches *patches, PatchPair *overlapping, size_t count, Error *error);
void lift_free(MeshLift *lift);
/* Finds the offsets for the mesh's present shape. */
void lift_update(MeshLift *lift, const Mesh *mesh);

static inline u32 lift_original(const MeshLift *lift, const Mesh *mesh, u32 vertex) {
    return vertex < mesh->vertex_count ? vertex : lift->originals[vertex - mesh->vertex_count];
}

/* The nearest offset that goes at least `height` along the unit vector `normal`. */
static inline vec3 offset_clearing(vec3 offset, vec3 normal, f32 height) {
    return offset + normal * max(height - dot(offset, normal), 0.0f);
}

#endif

/* Making and changing meshes. */
#ifndef SCENE_MESH_H
#define SCENE_MESH_H

#include "scene/scene.h"

typedef ARRAY(u32) Indices;

/* Flags for the arrays that a mesh has beside its positions. */
enum { MESH_NORMALS = 1, MESH_TANGENTS = 2, MESH_UV0 = 4, MESH_UV1 = 8, MESH_COLORS = 16 };

/* Zeroed arrays and one part. Released with mesh_free, unless a scene takes it. A failure leaves nothing to free. */
bool mesh_create(Mesh *mesh, u32 vertex_count, u32 triangle_count, unsigned attributes, u32 material, Error *error);
/* The copy has no name. */
bool mesh_copy(const Mesh *source, Mesh *copy, Error *error);
void mesh_free(Mesh *mesh);

void mesh_update_bounds(Mesh *mesh);
/* Moves the vertices. Each triangle keeps its front, even if the map mirrors. */
void mesh_transform(Mesh *mesh, Transform transform);
/* Turns the front of each triangle to the other side, and leaves the normals. */
void mesh_reverse_winding(Mesh *mesh);
/* Appends a copy of each listed vertex. */
bool mesh_repeat_vertices(Mesh *mesh, const u32 *vertices, u32 count, Error *error);

/* The UV set that the material's tangent frame follows, or NONE if it needs none. */
u32 tangent_uv_set(const SceneMaterial *material);
/* Gives tangents that agree with MikkTSpace to the vertices that lack them, in each part whose material (an index
 * into `materials`) has a normal map or anisotropy. Vertices on the seam of a mirrored texture are doubled, and
 * `origins`, unless it is NULL, receives the vertex that each new one copies. */
bool mesh_make_tangents(Mesh *mesh, const SceneMaterial *materials, Indices *origins, Error *error);

#endif

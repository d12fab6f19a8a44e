/* Parting faces that overlap in one plane. No tracer can tell which of two such faces a ray meets first, so before
 * geometry is uploaded one of them is moved towards its own front, by a little more than the tracers' rounding.
 *
 * Faces that lie back to back then each win from their own front, and solids that touch overlap slightly. Of two with
 * the same front, a masked or blended one wins over an opaque one, else the smaller, else the later.
 *
 * All instances of a mesh share its moved vertices. Only where a patch overlaps itself in another instance is a whole
 * instance shifted. */
#ifndef RENDER_UPLOAD_COPLANAR_COPLANAR_H
#define RENDER_UPLOAD_COPLANAR_COPLANAR_H

#include "render/upload/coplanar/lift.h"

/* A mesh in the world. */
typedef struct {
    Transform to_world; /* invertible */
    const Mesh *mesh;
    u32 mesh_index; /* into the lifts */
    vec3 *shift;    /* zero at first; set to how far the whole instance moves, in the mesh's space; may be NULL */
} Placement;

/* Fills the lift of each mesh that needs one; they are zero at first, and the caller frees them whatever the outcome.
 * Parts whose material is not one of the scene's count as opaque. */
bool coplanar_separate(const Scene *scene, const Placement *placements, u32 placement_count, MeshLift *lifts,
                       u32 mesh_count, Error *error);

#endif

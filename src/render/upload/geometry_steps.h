/* What making a geometry and patching it share. */
#ifndef RENDER_UPLOAD_GEOMETRY_STEPS_H
#define RENDER_UPLOAD_GEOMETRY_STEPS_H

#include "render/upload/geometry.h"

/* Embree takes no coordinate past 1.844e18. */
static constexpr f32 GEOMETRY_REACH = 1e18f;

/* For Standing.instance, until list_moving_instances says which. */
static constexpr u32 SOME_MOVING_INSTANCE = NONE - 1;

static inline bool light_has_shape(const SceneLight *light) {
    return light_is_flat(light->type) || light->type == LIGHT_SPHERE;
}

static inline u32 shape_place(const Geometry *geometry, const SceneLight *light) {
    return geometry->first_shape + (light->type == LIGHT_SPHERE ? SHAPE_SPHERE
                                    : light->type == LIGHT_DISC ? SHAPE_DISC
                                                                : SHAPE_RECTANGLE);
}

/* geometry_meshes.c */
/* Appends a place that has nothing in the arrays yet. */
bool add_place(Geometry *geometry, const Mesh *mesh, u32 original, Error *error);
/* Parts coplanar faces among the instances and the flat lights whose places have nothing in the arrays yet. */
bool separate_new_places(Geometry *geometry, const Scene *scene, Error *error);
/* Each gives the place the next stretch of some arrays, which may pass their capacity. */
void allot_vertices(Geometry *geometry, u32 place);
void allot_triangles(Geometry *geometry, MeshPlace *place);
/* Gives the place the next BLAS. */
void allot_blas(Geometry *geometry, MeshPlace *place);
/* Fills and uploads the vertices and triangles that have been allotted since the scene had these counts. The parts
 * follow once the lights have numbered their emitters. */
bool upload_meshes(Geometry *geometry, Device *device, const TracedScene *before, Error *error);

/* geometry_instances.c */
bool instance_is_shown(const Scene *scene, const SceneInstance *instance);
Transform shape_transform(const SceneLight *light);
/* Of the device instance for one of the scene's. */
Transform instance_transform(const Geometry *geometry, const Scene *scene, InstanceSource source);
void add_instance(Geometry *geometry, const Scene *scene, InstanceSource source);
/* Makes the moving instances anew: the scene's whose standing names one, and the lights' shapes. Says whether they fit.
 */
bool list_moving_instances(Geometry *geometry, const Scene *scene);
/* Uploads the instances from `first` on, as being at rest. */
bool upload_instances(Geometry *geometry, Device *device, u32 first, Error *error);

#endif

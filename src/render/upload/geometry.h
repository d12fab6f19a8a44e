/* A scene's meshes and instances on the device, with the shapes of its area lights. */
#ifndef RENDER_UPLOAD_GEOMETRY_H
#define RENDER_UPLOAD_GEOMETRY_H

#include "render/buffer.h"
#include "render/upload/coplanar/lift.h"

enum {
    GEOMETRY_VERTICES,
    GEOMETRY_PREVIOUS_VERTICES,
    GEOMETRY_SECOND_UVS,
    GEOMETRY_TRIANGLES,
    GEOMETRY_PARTS,
    GEOMETRY_PART_FRAMES,
    GEOMETRY_INSTANCES,
    GEOMETRY_PREVIOUS_TRANSFORMS,
    GEOMETRY_BUFFER_COUNT
};

enum { SHAPE_RECTANGLE, SHAPE_SPHERE, SHAPE_DISC, LIGHT_SHAPE_COUNT };

/* Where one of the scene's meshes lies in the arrays. */
typedef struct {
    const Mesh *mesh;
    u32 uses;  /* by instances */
    u32 owner; /* the instance that put it in the static batch, or NONE */
    bool moves;
    u32 blas, first_vertex, first_triangle, first_part;
} MeshPlace;

/* What a device instance stands for: one of the two, or neither for the static batch. */
typedef struct {
    u32 instance, light; /* into Scene.instances and Scene.lights, or NONE */
} InstanceSource;

/* Zero is an empty one. Released with geometry_free. The arrays mirror the device's. */
typedef struct {
    TracedScene traced;
    Vertex *vertices;
    uvec4 *triangles;
    Part *parts;
    TracedPart *traced_parts;
    TracedBlas *blases;
    uint8_t *blas_changes; /* BlasChange masks that the tracer has not yet followed */
    Instance *instances;   /* those that move come last */
    TracedInstance *traced_instances;
    InstanceSource *sources;
    MeshPlace *places; /* for each of the scene's meshes, then for the light shapes */
    MeshLift *lifts;   /* likewise: how coplanar faces are parted */
    vec3 *shifts;      /* the same for whole instances, in their meshes' space: one for each of the scene's */
    Mesh light_shapes[LIGHT_SHAPE_COUNT];
    u32 mesh_count, deforming_vertex_count;
    u32 first_light; /* the instances of light shapes are the last of those that move */
    bool has_second_uvs;
    bool previous_differs; /* the previous transforms and vertices are not the present ones */
    Acceleration *acceleration;
    Buffer buffers[GEOMETRY_BUFFER_COUNT];
} Geometry;

/* `materials` are the scene's, then that of the light shapes. The first geometry_commit builds the BVHs. */
bool geometry_create(Geometry *geometry, Device *device, const Scene *scene, const Material *materials, Error *error);
void geometry_free(Geometry *geometry, Device *device);

/* Whether that instance of the scene was uploaded as one that moves, or shows nothing. */
bool geometry_can_move(const Geometry *geometry, const Scene *scene, u32 instance);
/* Whether the scene's light shapes are those that have places here. */
bool geometry_fits_lights(const Geometry *geometry, const Scene *scene);
/* Makes the present pose the previous one. */
bool geometry_remember_pose(Geometry *geometry, Device *device, Error *error);
/* Both take their news from the scene, and reach the tracer at geometry_commit. */
void geometry_deform(Geometry *geometry, Device *device, u32 mesh);
void geometry_move(Geometry *geometry, Device *device, const Scene *scene);
/* Follows the materials of the meshes' parts. They reach the device with the lights. */
void geometry_set_materials(Geometry *geometry, const Scene *scene);
/* Follows the materials' flags. Says whether a part has changed. */
bool geometry_set_opacity(Geometry *geometry, const Material *materials);
bool geometry_commit(Geometry *geometry, Device *device, Error *error);

/* Fills in the geometry's part of `data`. */
void geometry_describe(const Geometry *geometry, SceneData *data);

#endif

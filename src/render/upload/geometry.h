/* A scene's meshes and instances on the device, with the shapes of its area lights.
 *
 * An edit *patches* a large scene: what it moves or removes is taken out of the fixed part, and what it adds goes into
 * spare room at the arrays' ends. A patched scene shows the same but for faces that an edit has put into the plane of
 * others, which only geometry_create parts. */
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

/* Where a mesh lies in the arrays. */
typedef struct {
    const Mesh *mesh; /* NULL once the scene no longer has it */
    uint64_t mesh_id;
    u32 blas;     /* NONE until an instance shows it */
    u32 owner;    /* the instance that put it in the static batch, or NONE */
    u32 original; /* the place of a mesh with the same id, whose vertices it shares; else NONE */
    u32 first_vertex, first_triangle, first_part;
    u32 vertex_count, triangle_count, part_count;
    bool is_baked;   /* its vertices are in world space, */
    Transform baked; /* where this took them */
} MeshPlace;

/* How one of the scene's instances is shown. */
typedef struct {
    u32 place, instance; /* into Geometry.places and Geometry.instances; both NONE if it shows nothing */
} Standing;

/* What a device instance stands for: one of the two, or neither for the static batch. */
typedef struct {
    u32 instance, light; /* into Scene.instances and Scene.lights, or NONE */
    u32 place;
} InstanceSource;

/* Zero is an empty one. Released with geometry_free. The arrays mirror the device's. */
typedef struct {
    TracedScene traced;
    TracedChanges changes; /* that the tracer has not yet followed */
    Vertex *vertices;
    uvec4 *triangles;
    Part *parts;
    TracedPart *traced_parts;
    TracedBlas *blases;
    Instance *instances; /* those that move come last */
    TracedInstance *traced_instances;
    InstanceSource *sources;
    ARRAY(MeshPlace) places;
    ARRAY(MeshLift) lifts; /* for each place: how coplanar faces are parted */
    ARRAY(u32) mesh_places; /* for each of the scene's meshes */
    ARRAY(Standing) standings; /* for each of the scene's instances */
    ARRAY(vec3) shifts; /* likewise: how far it is moved from coplanar faces, in its mesh's space */
    Mesh light_shapes[LIGHT_SHAPE_COUNT];
    u32 first_shape; /* the place of the first of those */
    u32 deforming_vertex_count;
    u32 first_light; /* the instances of light shapes are the last of those that move */
    bool has_second_uvs;
    bool takes_patches, is_patched;
    bool previous_differs; /* the previous transforms and vertices are not the present ones */
    Acceleration *acceleration;
    Buffer buffers[GEOMETRY_BUFFER_COUNT];
} Geometry;

/* `materials` are the scene's, then that of the light shapes. The first geometry_commit builds the BVHs. */
bool geometry_create(Geometry *geometry, Device *device, const Scene *scene, const Material *materials, Error *error);
void geometry_free(Geometry *geometry, Device *device);

/* Which of the scene's instances a patch must look at. It always looks at the lights' shapes. */
typedef struct {
    bool all; /* and at the meshes, which may be other ones too */
    const u32 *instances;
    size_t count;
} PatchScope;

/* If `fits` comes out false, only a new geometry will do. The parts' materials and opacity must be set afterwards. */
bool geometry_patch(Geometry *geometry, Device *device, const Scene *scene, PatchScope scope, bool *fits, Error *error);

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
/* Follows the materials' flags. Parts that change are listed in `changes`. */
bool geometry_set_opacity(Geometry *geometry, const Material *materials, Error *error);
bool geometry_commit(Geometry *geometry, Device *device, Error *error);

/* Whether a part is in a BLAS. One that has left the static batch is in that BLAS's range, but no longer in it. */
static inline bool geometry_holds_part(const Geometry *geometry, u32 blas, u32 part) {
    return blas != STATIC_BATCH || !geometry->traced_parts[part].left_batch;
}

/* Fills in the geometry's part of `data`. */
void geometry_describe(const Geometry *geometry, SceneData *data);

#endif
